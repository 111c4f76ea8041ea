"""The numerical route on hostile densities: right to 1e-8, or a named error."""

import math

import numpy as np
import pytest
from numpy import exp, inf, log
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

STANDARD = pk.Normal(0, sd=1)


@pytest.mark.parametrize(
    ("mean", "sd"),
    [
        (0.3, 1),
        (1.7e9, 0.01),
        (-1e6, 1e-3),
        (12345.678, 1e-7),
        (1e12, 1),
        (1e-200, 1e-202),
        (1e200, 1e198),
    ],
)
def test_a_peak_at_any_place_and_scale(mean, sd):
    distribution = pk.from_logpdf(lambda x: -(((x - mean) / sd) ** 2) / 2)
    assert_allclose(
        [distribution.mean(), distribution.std(), distribution.mode()], [mean, sd, mean], 1e-8
    )
    assert_allclose(distribution.cdf(mean + sd), special.ndtr((mean + sd - mean) / sd), 1e-8)


@pytest.mark.parametrize(
    ("a", "b"), [(0.1, 0.1), (0.01, 0.01), (5, 0.001), (1e7, 0.1), (1e6, 1e6), (1.5, 3)]
)
def test_spikes_at_the_boundary(a, b):
    distribution = pk.from_logpdf(lambda x: (a - 1) * log(x) + (b - 1) * np.log1p(-x), (0, 1))
    exact, x, q = pk.Beta(a, b), [0.3, 0.9, 1 - 1e-9, 1 - 1e-15], [1e-25, 1e-6, 0.2, 0.7]
    assert_allclose([distribution.mean(), distribution.std()], [exact.mean(), exact.std()], 1e-8)
    assert_allclose(distribution.logsf(x), exact.logsf(x), 1e-8, atol=1e-9)
    assert_allclose(distribution.ppf(q), exact.ppf(q), 1e-7)
    assert_allclose(distribution.hdi(0.9), exact.hdi(0.9), 1e-7)
    assert_allclose(distribution.modes(), exact.modes(), 1e-8)


@pytest.mark.parametrize("df", [0.05, 1, 1.01, 2, 2.02, 30])
def test_heavy_tails(df):
    distribution = pk.from_logpdf(lambda x: -(df + 1) / 2 * log(1 + x * x / df))
    half_mean = 2 * df * stats.t(df).pdf(0) / (df - 1) if df > 1 else inf
    assert_allclose(distribution.truncate(0).mean(), half_mean, 1e-8)
    assert_allclose(distribution.var(), df / (df - 2) if df > 2 else inf, 1e-8)
    assert_allclose(distribution.ppf([1e-3, 0.2]), stats.t(df).ppf([1e-3, 0.2]), 1e-8)


@pytest.mark.parametrize(
    "distribution", [pk.Cauchy(0, scale=1), pk.from_logpdf(lambda x: -np.log1p(x * x))]
)
def test_a_mean_that_does_not_exist(distribution):
    with pytest.warns(RuntimeWarning, match="has no mean"):
        assert math.isnan(distribution.mean())


@pytest.mark.parametrize(
    ("function", "support"),
    [
        (lambda x: 0, (-inf, inf)),
        (lambda x: x * x, (-inf, inf)),
        (lambda x: -log(x), (0, 1)),
        (lambda x: math.log(1 / x), (1, inf)),
        (lambda x: -log(1 - x * x), (-1, 1)),
        (lambda x: -log(abs(x - 0.3)), (0, 1)),
        (lambda x: -0.5 * log(1 + x * x), (-inf, inf)),
        (lambda x: np.logaddexp(-x * x, -500), (-inf, inf)),
    ],
)
def test_improper_densities_are_recognised(function, support):
    distribution = pk.from_logpdf(function, support)
    assert not distribution.is_proper
    with pytest.raises(pk.ImproperError):
        distribution.mean()


@pytest.mark.parametrize(
    ("function", "support", "cause"),
    [
        (lambda x: x - log(1 + exp(x)), (-inf, inf), "overflows or underflows at 709"),
        (lambda x: log(exp(x) / (1 + exp(x))), (-inf, inf), "undefined at 709"),
        (lambda x: -log(x) - 2 * log(log(x)), (2, inf), "closer to inf"),
        (lambda x: -(((x - 5) / 1e-14) ** 2), (-inf, inf), "could not integrate"),
        (lambda x: 1e13 - x * x, (-inf, inf), "rounding hides its shape"),
        (lambda x: 0 if 3.0011 < x < 3.0012 else -inf, (-inf, inf), "support="),
        (lambda x: None, (0, 1), "return"),
    ],
)
def test_it_says_when_it_cannot(function, support, cause):
    with pytest.raises(pk.BayesError, match=cause):
        pk.from_logpdf(function, support).mean()


def test_a_fault_in_the_users_function_is_not_swallowed():
    with pytest.raises(ValueError, match="could not convert"):
        pk.from_logpdf(lambda x: float("one")).mean()


def test_jumps():
    box = pk.from_logpdf(lambda x: 0 if 2 < x < 3.7 else -inf)
    assert_allclose(
        [box.mean(), box.std(), *box.hdi(0.5)[0]], [2.85, 1.7 / 12**0.5, 2.425, 3.275], 1e-8
    )
    with pytest.raises(pk.NotUniqueError, match="flat on top"):
        box.mode()
    stairs = pk.from_logpdf(lambda x: log(1 + np.floor(x)), (0, 100))
    assert_allclose(stairs.cdf(50), 1275 / 5050, 1e-8)
    cliff = pk.from_logpdf(lambda x: 7 - x if x > 7 else -inf)
    assert_allclose([cliff.mode(), *cliff.hdi(0.9)[0]], [7, 7, 7 + log(10)], 1e-8)


def test_an_infinite_spike_that_nobody_mentioned():
    distribution = pk.from_logpdf(lambda x: -0.9 * log(abs(x - 1 / 3)), (0, 1))
    assert_allclose(distribution.cdf(1 / 3), 1 / (1 + 2**0.1), 1e-8)


@pytest.mark.parametrize(("place", "sd"), [(50, 0.1), (-333.3, 0.01), (1.2345, 1e-3), (1e9, 1e3)])
def test_a_second_mode_far_off_or_narrow(place, sd):
    def log_density(x):
        return np.logaddexp(log(0.7) - x * x / 2, log(0.3 / sd) - ((x - place) / sd) ** 2 / 2)

    distribution = pk.from_logpdf(log_density)
    assert_allclose(distribution.mean(), 0.3 * place, 1e-8)


def test_a_spike_too_narrow_to_find_can_be_named():
    def log_density(x):
        return np.logaddexp(-x * x / 2, log(1e8) - ((x - 0.123456) / 1e-8) ** 2 / 2)

    assert_allclose(pk.from_logpdf(log_density, points=[0.123456]).mean(), 0.061728, 1e-8)


def test_functions_written_for_one_number():
    assert_allclose(pk.from_logpdf(lambda x: 2 * math.log(x) - x).mean(), 3, 1e-9)
    assert_allclose(pk.from_logpdf(lambda x: x - math.exp(x)).mean(), -np.euler_gamma, 1e-9)
    data = np.array([1.0, 2, 6])
    model = pk.CustomModel(lambda mu, x: -((x - mu) ** 2))
    # Three thetas against three observations broadcast without complaint, into nonsense.
    assert_allclose(model.log_likelihood(data, data), [-26, -17, -41])


@pytest.mark.parametrize(
    ("distribution", "function", "expected"),
    [
        (STANDARD, lambda x: exp(10 * x), exp(50)),
        (STANDARD, lambda x: x > 10, special.ndtr(-10)),
        (STANDARD, lambda x: 1 < x < 1.01, special.ndtr(1.01) - special.ndtr(1)),
        (STANDARD, lambda x: 0, 0),
        (STANDARD, lambda x: 1 / (x - 0.3) ** 2, inf),
        (STANDARD, lambda x: inf if x > 2 else 0, inf),
        (pk.Cauchy(0, scale=1), np.exp, inf),
        (pk.Gamma(3, rate=1), np.exp, inf),
        (pk.Exponential(rate=1), lambda x: math.exp(x / 2), 2),
        (pk.Gamma(1, scale=1e50), lambda x: 1 + 0 * x, 1),
        (pk.Gamma(2, scale=1e56), np.sqrt, 0.75e28 * math.pi**0.5),
        (pk.InverseGamma(2, scale=1e-50), lambda x: 1 / x, 2e50),
        (pk.LogNormal(sigma=10), np.square, exp(200)),
        (pk.Beta(2, 1), lambda x: x / (1 - x), inf),
        (pk.Beta(2, 1.5), lambda x: x / (1 - x), 4),
        (pk.PoissonCount(3), np.exp, exp(3 * (math.e - 1))),
    ],
)
def test_expectations(distribution, function, expected):
    assert_allclose(distribution.expect(function), expected, 1e-8)


def test_expectations_that_have_no_answer():
    with pytest.raises(pk.BayesError, match="undefined at -"):
        STANDARD.expect(np.log)
    # Half of this prior's mass is below the least float, where only a whole power of the log
    # or of the value itself can be extrapolated.
    with pytest.raises(pk.AccuracyError):
        pk.Gamma(0.001, rate=0.001).expect(lambda x: np.log1p(np.log(x) ** 2))


def test_log_tails_beyond_any_float():
    distribution, x = pk.from_logpdf(lambda x: -x * x / 2), np.array([5, 12, 100, 3000])
    assert_allclose(distribution.logsf(x), special.log_ndtr(-x), 1e-9)
    assert_allclose(distribution.ppf(1e-100), special.ndtri(1e-100), 1e-9)
