import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_objective import NotRegularError, fisher_information, reparameterise
from tests.objective.test_defaults import LINE, POSITIVE, REGULAR, UNIT, coin, normal, poisson

COVARIATES = np.array([1.0, 20, 500])
# Each is a log-likelihood, its parameter's range, its information, and where to compare them.
MODELS = {
    "coin": (coin, UNIT, lambda t: 1 / (t * (1 - t)), [1e-200, 1e-6, 0.3, 1 - 1e-9]),
    "huge binomial": (
        lambda t, x: stats.binom.logpmf(x, 350_757, t),
        UNIT,
        lambda t: 350_757 / (t * (1 - t)),
        [1e-9, 0.3, 0.999],
    ),
    "poisson": (poisson, POSITIVE, lambda t: 1 / t, [1e-40, 1e-5, 3, 1e5]),
    "geometric from 1": (
        lambda t, x: np.log(t) + (x - 1) * np.log1p(-t),
        UNIT,
        lambda t: 1 / (t**2 * (1 - t)),
        [1e-9, 0.5],
    ),
    "summed": (lambda t, x: stats.norm.logpdf(x, t, 2).sum(), LINE, lambda t: 0.25, [3]),
    "math module": (
        lambda t, x: sum(math.log(t) - t * each for each in x),
        POSITIVE,
        lambda t: t**-2,
        [1e-8, 1e8],
    ),
    "narrow": (lambda t, x: stats.norm.logpdf(x, t, 1e-7), LINE, lambda t: 1e14, [0, 1e-3]),
    "wide": (lambda t, x: stats.norm.logpdf(x, t, 1e9), LINE, lambda t: 1e-18, [0, 1e10]),
    "log of a pdf": (lambda t, x: np.log(stats.norm.pdf(x, t, 0.1)), LINE, lambda t: 100, [500]),
    "heavy tails": (lambda t, x: stats.cauchy.logpdf(x, t), LINE, lambda t: 0.5, [0, 1e4]),
    "a kink": (lambda t, x: -abs(x - t) - np.log(2), LINE, lambda t: 1, [0, 7.3]),
    "gamma shape": (
        lambda t, x: stats.gamma.logpdf(x, t),
        POSITIVE,
        lambda t: float(mpmath.psi(1, t)),
        [0.1, 1, 1e4],
    ),
    "beta shape": (
        lambda t, x: np.log(t) + (t - 1) * np.log(x),
        POSITIVE,
        lambda t: t**-2,
        [1, 30],
    ),
    "distant components": (
        lambda t, x: np.log((1 - t) * stats.norm.pdf(x) + t * stats.norm.pdf(x, 30)),
        UNIT,
        lambda t: 1 / (t * (1 - t)),
        [1e-4, 0.3],
    ),
    "curved mean": (
        lambda t, x: stats.norm.logpdf(x, (t - 1) ** 3),
        LINE,
        lambda t: 9 * (t - 1) ** 4,
        [-2, 0.6, 1.01],
    ),
    "logistic regression": (
        lambda t, x: special.log_expit((2 * x - 1) * t * COVARIATES),
        LINE,
        lambda t: COVARIATES**2 @ stats.logistic.pdf(t * COVARIATES),
        [0, 0.001, -5],
    ),
    "linear regression": (
        lambda t, x: stats.norm.logpdf(x, t * COVARIATES),
        LINE,
        lambda t: COVARIATES @ COVARIATES,
        [0, 50],
    ),
}


def test_the_binomial_in_two_parameters():
    model = pk.Binomial(n=10)
    assert fisher_information(model, 0.3) == approx(47.61904761904762, rel=1e-10)
    in_log_odds = reparameterise(model, special.expit)
    assert fisher_information(in_log_odds, special.logit(0.3)) == approx(2.1, rel=1e-10)


@pytest.mark.parametrize("name", MODELS)
def test_information_from_a_log_likelihood(name):
    function, support, exact, thetas = MODELS[name]
    found = fisher_information(function, thetas, support=support)
    assert found == approx([exact(theta) for theta in thetas], rel=1e-6, abs=0)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(model=st.sampled_from(REGULAR), u=st.floats(-9, 9))
def test_numerical_information_equals_the_closed_form(model, u):
    theta = special.expit(u) if model.support == UNIT else math.exp(u)
    opaque = reparameterise(model, lambda same: same, model.support)
    assert fisher_information(opaque, theta) == approx(fisher_information(model, theta), 1e-6, 0)


def test_data_on_a_range_or_in_a_list_of_its_own():
    exact = mpmath.quad(lambda x: x**2 / (2 * (1 + 0.9 * x)), [-1, 1])
    tilted = fisher_information(lambda t, x: np.log((1 + t * x) / 2), 0.9, data_range=(-1, 1))
    assert tilted == approx(float(exact), rel=1e-7)

    def genotypes(p, x):
        return np.log([p**2, 2 * p * (1 - p), (1 - p) ** 2])[x.astype(int)]

    assert fisher_information(genotypes, 0.2, outcomes=[0, 1, 2]) == approx(12.5, rel=1e-7)


def test_matrices_agree_with_the_closed_forms():
    points = [[1.0, 4.0], [-30, 0.01]]
    by_precision = fisher_information(
        lambda t, x: normal([t[0], t[1] ** -0.5], x), points, support=[LINE, POSITIVE]
    )
    assert by_precision == approx(fisher_information(pk.NormalMeanPrecision(), points), 1e-7, 1e-8)

    def category(p, x):
        return np.log([p[0], p[1], 1 - p[0] - p[1]])[x.astype(int)]

    one_draw = fisher_information(category, [0.2, 0.3], support=[UNIT] * 2, outcomes=range(3))
    assert 7 * one_draw == approx(fisher_information(pk.Multinomial(n=7), [0.2, 0.3, 0.5]), 1e-7)


def test_a_regression_has_the_weighted_cross_product():
    design = np.column_stack([np.ones(4), [-1, 0, 1, 2.5]])
    found = fisher_information(
        lambda beta, y: poisson(np.exp(design @ beta), y), [0.5, 1], support=[LINE] * 2
    )
    assert found == approx(design.T * np.exp(design @ [0.5, 1]) @ design, rel=1e-7)


@pytest.mark.parametrize("theta", [0.5, 1, 2])
def test_a_moving_endpoint_has_no_information(theta):
    for model in (pk.UniformUpper(), lambda t, x: stats.uniform.logpdf(x, 0, t)):
        with pytest.raises(NotRegularError):
            fisher_information(model, theta)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fisher_information(pk.Bernoulli(), [0.5, 1]), "strictly inside"),
        (lambda: fisher_information(coin, math.nan), "not nan"),
        (lambda: fisher_information(pk.Multinomial(), [0.5, 0.2]), "sum to 1"),
        (lambda: fisher_information(normal, 1.0, support=[LINE, POSITIVE]), "2 parameters"),
        (lambda: fisher_information(poisson, 3, outcomes=range(5)), "does not total 1"),
        (lambda: fisher_information(poisson, 3, outcomes=range(10**12)), "at most"),
        (lambda: fisher_information(coin, 0.3, outcomes=[0, 1], data_range=UNIT), "not both"),
        (lambda: fisher_information(lambda z, x: coin(special.expit(z), x), 30), "in logs"),
    ],
)
def test_bad_requests_name_their_cause(call, words):
    with pytest.raises(pk.BayesError, match=words):
        call()


@pytest.mark.parametrize(
    ("function", "right"),
    [
        (lambda a, x: stats.gamma.logpdf(x, a), lambda a: special.polygamma(1, a)),
        (lambda mu, x: stats.cauchy.logpdf(x, mu), lambda mu: 0.5 + 0 * mu),
        (lambda r, x: stats.poisson.logpmf(x, r * np.array([1, 5, 9])), lambda r: 15 / r),
        (lambda m, x: stats.nbinom.logpmf(x, 2, 2 / (2 + m)), lambda m: 2 / m / (2 + m)),
        (lambda r, x: np.sum(np.log(r) - r * x), lambda r: r**-2),
        (lambda r, x: np.log(np.max(r)) - np.max(r) * x, lambda r: r**-2),
        (lambda mu, x: stats.laplace.logpdf(x, mu), lambda mu: 1 + 0 * mu),
    ],
)
def test_many_values_at_once_against_known_formulas(function, right):
    theta = np.geomspace(0.1, 3000, 12)
    assert fisher_information(function, theta, support=(0, np.inf)) == approx(right(theta), 1e-6)


def test_information_that_lies_in_a_rare_and_distant_hump():
    def hurdle(w, x):
        return np.where(x == 0, np.log1p(-w), np.log(w) + stats.poisson.logpmf(x, 300))

    w = np.array([0.5, 1e-3, 1e-8, 1e-12, 1e-14])
    assert fisher_information(hurdle, w, support=(0, 1)) == approx(1 / w / (1 - w), rel=1e-6)


def summed_waiting(rate, x):
    return np.sum(np.log(rate) - rate * x)


@pytest.mark.parametrize(
    ("model", "to_original", "exact"),
    [
        (pk.Binomial(n=20), special.expit, lambda t: 20 * stats.logistic.pdf(t)),
        (pk.Binomial(n=[10, 20]), special.expit, lambda t: 30 * stats.logistic.pdf(t)),
        (pk.Poisson(), math.exp, np.exp),
        (pk.CustomModel(summed_waiting, POSITIVE), np.exp, np.ones_like),
    ],
)
def test_a_new_parameter_is_right_at_many_values_together(model, to_original, exact):
    thetas = np.array([0.5, -6, 3, 3, -1, 6])
    found = fisher_information(reparameterise(model, to_original), thetas)
    assert found == approx(exact(thetas), rel=1e-6)


def test_a_new_parameter_that_overflows_spoils_no_other_value():
    # The rate is 0 at the first value, and too large for a float at the last.
    thetas, counts = np.array([-800.0, 1, 2, 800]), np.array([3.0, 3, 5, 3])
    logs = reparameterise(pk.Poisson(), math.exp).function.terms(thetas, counts)
    assert logs[1:3] == approx(stats.poisson.logpmf([3, 5], np.exp([1, 2])))
    assert not np.isfinite(logs[[0, 3]]).any()


def test_a_likelihood_that_is_flat_and_then_steep_ends_the_search_for_a_step():
    thetas = []

    def logistic(t, y):
        thetas.append(t)
        return special.log_expit((2 * y - 1) * t)

    assert fisher_information(logistic, -10_000.0, outcomes=[0, 1]) == 0
    assert len(thetas) < 40
