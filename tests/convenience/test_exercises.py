"""What students are told, and that the library gives the answers that they are marked against."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

import priorkit as pk
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.key import make_key
from priorkit_convenience import DirichletProcess, conflict, max_entropy, widest
from priorkit_convenience.exercises import (
    conflict_log_p_value,
    max_entropy_die,
    max_entropy_solver,
    median_posterior_cdf,
    widest_gamma,
)


def cases(exercise):
    return list(exercise.cases[0].draw(np.random.default_rng(0)))


def marked(exercise, function, seed="0"):
    key = make_key(exercise, seed, reveal=True)
    return judge(key, attempt(function, key.inputs))


def test_the_methods_agree_with_the_references():
    for case in cases(conflict_log_p_value):
        mean, sd, data, noise = case.values()
        found = conflict(pk.Normal(mean, sd=sd), pk.NormalMean(sd=noise), data)
        assert found.log_p_value == approx(conflict_log_p_value(**case))
    for case in cases(max_entropy_die):
        die = max_entropy(case["faces"], mean=case["mean"])
        assert die.pmf(case["faces"]) == approx(max_entropy_die(**case))
    for case in cases(widest_gamma):
        gamma = widest(pk.Gamma, **case)
        assert (gamma.shape, gamma.rate) == approx(widest_gamma(**case), rel=1e-3)
    guess = pk.Normal(33, sd=5)
    for case in cases(median_posterior_cdf):
        process = DirichletProcess(case["concentration"], guess).update(case["data"])
        expected = median_posterior_cdf(**case | {"guess_cdf": guess.cdf})
        assert process.quantile().cdf(case["t"]) == approx(expected)


@pytest.mark.parametrize("log", [np.log, math.log])
@pytest.mark.parametrize("tail", [stats.norm.sf, lambda z: 1 - stats.norm.cdf(z)])
def test_each_way_of_losing_a_tail_gets_a_remark(log, tail):
    def answer(mean, sd, data, noise):
        return log(2 * tail(abs(data.mean() - mean) / math.hypot(sd, noise / len(data) ** 0.5)))

    assert "`stats.norm.logsf`" in marked(conflict_log_p_value, answer).remark


@pytest.mark.parametrize(
    ("exercise", "answer", "remark"),
    [
        (widest_gamma, lambda *_: (1, 1000), "puts 0 in the interval"),
        (widest_gamma, lambda *_: (1, -1), "positive and finite"),
        (max_entropy_solver, lambda f, t, base: base, "they sum to"),
        (max_entropy_solver, lambda f, t, base: base / base.sum(), "averages"),
        (max_entropy_solver, lambda f, t, base: base * np.nan, "overflows"),
    ],
)
def test_a_broken_constraint_is_named(exercise, answer, remark):
    assert remark in marked(exercise, answer).message


@pytest.mark.parametrize("shape", [2, 5])
def test_the_optimiser_that_the_statement_describes_passes(shape):
    def answer(low, high, mass):
        def narrowness(logs):
            a = np.exp(logs[0])
            return logs[1] - a - special.gammaln(a) - (1 - a) * special.digamma(a)

        def miss(logs):
            a, rate = np.exp(logs)
            return special.gammainc(a, rate * high) - special.gammainc(a, rate * low) - mass

        start = np.log([shape, 2 * shape / (low + high)])
        bounds, constraint = [(0, np.log(30)), (None, None)], {"type": "eq", "fun": miss}
        return np.exp(optimize.minimize(narrowness, start, bounds=bounds, constraints=constraint).x)

    assert {marked(widest_gamma, answer, str(seed)).score for seed in range(8)} == {6}
