import math

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_convenience import conflict, newcomb

X = np.array([2.0, -3.5, 4.0])
T_TAIL = stats.f(3, 8).sf(np.mean(X**2) * 4 / 6)


@pytest.mark.parametrize(
    ("prior", "model", "data", "tail", "side"),
    [
        (pk.Beta(2, 8), pk.Binomial([10, 20]), [7, 9], stats.betabinom(30, 2, 8).sf(15), "high"),
        (pk.Beta(8, 2), pk.Bernoulli(), [0, 0, 1], stats.betabinom(3, 8, 2).cdf(1), "low"),
        (pk.Beta(5, 3), pk.NegativeBinomial(2), [9, 4], stats.betanbinom(4, 5, 3).sf(12), "high"),
        (
            pk.Gamma(20, rate=10),
            pk.Poisson([1, 2]),
            [0, 1],
            stats.nbinom(20, 10 / 13).cdf(1),
            "low",
        ),
        (pk.Normal(0, sd=1), pk.NormalMean(sd=[1, 2]), [3, 8], stats.norm.sf(4 / 1.8**0.5), "high"),
        (pk.Gamma(3, rate=2), pk.ExponentialRate(), [5, 9], stats.betaprime(2, 3).sf(7), "high"),
        (pk.Gamma(4, rate=6), pk.NormalPrecision(), X, T_TAIL, "high"),
        (pk.InverseGamma(4, scale=6), pk.NormalVariance(), X, T_TAIL, "high"),
        (pk.InverseGamma(4, scale=6).transform("sqrt"), pk.NormalScale(), X, T_TAIL, "high"),
        (pk.Pareto(3, minimum=1), pk.UniformUpper(), [4, 1], 2 / 5 / 4**3, "high"),
        (pk.Pareto(3, minimum=1), pk.UniformUpper(), [1e9, 1], 2 / 5 / 1e27, "high"),
        (pk.Discrete([0.5, 0.9]), pk.Binomial(5), 0, (0.5**5 + 0.1**5) / 2, "low"),
    ],
)
def test_each_model_against_its_known_predictive(prior, model, data, tail, side):
    checked = conflict(prior, model, data)
    assert (checked.p_value, checked.side) == (approx(2 * tail, rel=1e-7, abs=0), side)


def test_a_prior_that_is_not_conjugate_against_mpmath():
    tail = mpmath.quad(
        lambda e: mpmath.npdf(e) * (0.5 - mpmath.atan(20 - e) / mpmath.pi), [-9, 0, 9]
    )
    checked = conflict(pk.Cauchy(0, scale=1), pk.NormalMean(sd=1), 20)
    assert checked.p_value == approx(2 * float(tail), rel=1e-7)


def test_a_conflict_too_gross_for_a_float():
    checked = conflict(pk.Gamma(500, rate=1), pk.ExponentialRate(), 99)
    assert checked.log_p_value == approx(math.log(2) - 500 * math.log(100), rel=1e-9)
    assert "exp(-2301.89)" in str(checked)


def test_typical_data_are_no_surprise():
    checked = conflict(pk.Beta(5, 5), pk.Binomial(10), 5)
    assert checked.p_value == 1
    assert "no surprise" in str(checked)
    assert conflict(pk.Gamma(2, rate=1), pk.ExponentialRate(), 0).p_value == 0


def test_simulation_agrees_with_the_exact_answer():
    arguments = pk.Gamma(4, rate=2), pk.Poisson(), [5, 2, 6]
    simulated = conflict(*arguments, statistic=np.mean, draws=4000)
    assert simulated.p_value == approx(conflict(*arguments).p_value, abs=0.03)
    assert "4,000 simulations" in str(simulated)


def test_a_chosen_statistic_finds_outliers_under_a_model_with_two_parameters():
    arguments = pk.NormalGamma(30, kappa=1, shape=2, rate=50), pk.NormalMeanPrecision(), newcomb()
    with pytest.raises(pk.BayesError, match="statistic="):
        conflict(*arguments)
    checked = conflict(*arguments, statistic=lambda x: (x.min() - x.mean()) / x.std(), draws=999)
    assert (checked.p_value, checked.side) == (approx(2 / 1000), "low")


def test_bad_input_is_named():
    with pytest.raises(pk.ImproperError):
        conflict(pk.Flat(), pk.NormalMean(sd=1), 4)
    with pytest.raises(pk.DataError):
        conflict(pk.Beta(1, 1), pk.Binomial(10), 12)
    with pytest.raises(pk.DataError):
        conflict(pk.Beta(1, 1), pk.Bernoulli(), [])
    with pytest.raises(pk.BayesError, match="one number"):
        conflict(pk.Beta(1, 1), pk.Bernoulli(), [1, 0], statistic=np.sort)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"statistic": "mean"}, "a function"), ({"statistic": np.mean, "draws": 20}, "at least 100")],
)
def test_a_simulation_that_could_find_nothing_is_refused(options, cause):
    with pytest.raises(pk.BayesError, match=cause):
        conflict(pk.Normal(0, sd=1), pk.NormalMean(sd=1), [100, 100], **options)
