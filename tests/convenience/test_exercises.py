"""What students are told about answers that are nearly right."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

import priorkit as pk
from priorkit_convenience.exercises import (
    conflict_log_p_value,
    max_entropy_solver,
    widest_gamma,
)


@pytest.mark.parametrize("log", [np.log, math.log])
@pytest.mark.parametrize("tail", [stats.norm.sf, lambda z: 1 - stats.norm.cdf(z)])
def test_each_way_of_losing_a_tail_gets_a_remark(log, tail):
    def answer(mean, sd, data, noise):
        return log(2 * tail(abs(data.mean() - mean) / math.hypot(sd, noise / len(data) ** 0.5)))

    assert "`stats.norm.logsf`" in pk.mark(conflict_log_p_value, answer, seed=0).remark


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
    assert remark in pk.mark(exercise, answer, seed=0).message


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

    assert {pk.mark(widest_gamma, answer, seed=seed).score for seed in range(8)} == {6}
