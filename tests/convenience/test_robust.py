import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_convenience import robustify, sensitivity

STANDARD, ONE_SD = pk.Normal(0, sd=1), pk.NormalMean(sd=1)


@pytest.mark.parametrize(
    ("prior", "model", "usual", "surprising", "truth"),
    [
        (pk.Normal(5e6, sd=1e3), pk.NormalMean(sd=1e3), 5.001e6, 5.1e6, 5.1e6),
        (pk.Beta(40, 60), pk.Binomial(50), 21, 48, 49 / 52),
        (pk.Gamma(20, rate=10), pk.Poisson(), 2, 300, 299),
    ],
)
def test_the_hedge_matters_only_in_a_conflict(prior, model, usual, surprising, truth):
    hedged = robustify(prior)
    plain = prior.update(model, usual)
    assert hedged.support() == prior.support()
    assert hedged.update(model, usual).mean() == approx(plain.mean(), abs=0.05 * plain.std())
    assert hedged.update(model, surprising).mean() == approx(truth, rel=1e-3)


def test_a_given_fallback_is_weighed_by_its_prediction():
    posterior = robustify(STANDARD, 0.2, fallback=pk.Normal(0, sd=10)).update(ONE_SD, 4)
    shares = np.array([0.8, 0.2]) * stats.norm.pdf(4, scale=np.sqrt([2, 101]))
    assert posterior.weights == approx(shares / shares.sum())


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.floats(-8, 8), st.floats(0.01, 0.9), st.integers(-30, 30))
def test_bounds_agree_with_a_fine_grid_in_any_unit(x, doubt, exponent):
    theta = np.linspace(-20, 20, 200_001)
    kept, moved = (1 - doubt) * stats.norm.pdf(x, scale=2**0.5), doubt * stats.norm.pdf(x - theta)
    means = (kept * x / 2 + moved * theta) / (kept + moved)
    unit = 10.0**exponent
    found = sensitivity(pk.Normal(0, sd=unit), pk.NormalMean(sd=unit), x * unit, doubt=doubt)
    assert (found.low / unit, found.high / unit) == approx((means.min(), means.max()), abs=1e-6)


def test_a_bound_is_reached_by_the_point_that_it_names():
    prior, model = pk.Beta(2, 8), pk.Binomial(20)
    found = sensitivity(prior, model, 7)
    worst = robustify(prior, fallback=pk.Discrete([found.high_at]))
    assert worst.update(model, 7).mean() == approx(found.high, rel=1e-9)


def test_bounds_on_a_probability():
    found = sensitivity(STANDARD, ONE_SD, 2, of=lambda mu: mu > 0)
    estimate, kept = stats.norm.cdf(2**0.5), 0.9 * stats.norm.pdf(2, scale=2**0.5)
    against, towards = 0.1 * stats.norm.pdf([2, 0])
    assert found.low == approx(kept * estimate / (kept + against), rel=1e-7)
    assert found.high == approx((kept * estimate + towards) / (kept + towards), rel=1e-7)


def test_a_narrow_likelihood_far_from_the_posterior_is_found():
    found = sensitivity(pk.Normal(0, sd=1e-3), pk.NormalMean(sd=1e-3), 1000)
    assert found.high == approx(1000 + 1000 / 2**0.5, rel=1e-6)


def test_an_estimate_without_bound():
    found = sensitivity(pk.Gamma(3, rate=3), pk.NormalScale(), 1.0, of=np.square)
    assert found.high == found.high_at == math.inf
    assert 0 < found.low < found.estimate


def test_bad_input_is_named():
    with pytest.raises(pk.ImproperError):
        robustify(pk.Flat())
    with pytest.raises(pk.BayesError, match="fallback="):
        robustify(pk.Uniform(0, 1))
    with pytest.raises(pk.BayesError, match="between 0 and 1"):
        sensitivity(STANDARD, ONE_SD, 1, doubt=10)
    with pytest.raises(pk.BayesError, match="one parameter"):
        sensitivity(pk.Dirichlet([1, 1]), pk.Multinomial(), [2, 3])


@pytest.mark.parametrize(
    ("x", "low", "high", "marked"),
    [(10, 9.5, 10.5, False), (10, 11.2, 11.3, False), (30, 29, 31, False), (4, 5, 5.00001, True)],
)
def test_a_window_in_the_likelihood_is_found_far_from_the_posterior(x, low, high, marked):
    found = sensitivity(
        pk.Normal(0, sd=1),
        pk.NormalMean(sd=1),
        x,
        of=lambda mu: (low < mu) & (mu < high),
        points=[low, high] * marked,
    )
    kept = 0.9 * stats.norm.pdf(x, 0, 2**0.5)
    moved = 0.1 * stats.norm.pdf(x - np.clip(x, low, high))
    estimate = -np.diff(stats.norm.sf([low, high], x / 2, 0.5**0.5))[0]
    assert found.high == approx((kept * estimate + moved) / (kept + moved), rel=1e-6)
    against = 0.1 * stats.norm.pdf(min(x - low, high - x) if low < x < high else 0)
    assert 0 <= found.low == approx(kept * estimate / (kept + against), rel=1e-5, abs=1e-20)


def test_a_prior_piled_up_at_its_end_needs_a_fallback():
    with pytest.raises(pk.BayesError, match="piled up at 0"):
        robustify(pk.Gamma(0.001, rate=0.001))


def test_sensitivity_finds_a_narrow_window_away_from_the_posterior():
    found = sensitivity(
        pk.Normal(0, sd=0.1), pk.NormalMean(sd=1), 3, of=lambda t: (t > 2.34567) & (t < 2.34577)
    )
    kept, moved = 0.9 * stats.norm.pdf(3, 0, 1.01**0.5), 0.1 * stats.norm.pdf(3 - 2.34577)
    assert found.high == approx(moved / (kept + moved), rel=1e-6)


def test_sensitivity_finds_a_likelihoods_far_and_narrow_peak():
    days = np.arange(365)
    cycle = pk.CustomModel(
        lambda f, y: -((y - 0.3 * np.sin(2 * np.pi * f * days)) ** 2) / 2, (0.05, 0.45)
    )
    y = np.sin(2 * np.pi * days / 7)
    f = np.linspace(0.05, 0.45, 20_001)
    likelihood = np.exp(cycle.function(f[:, None], y).sum(axis=1))
    inside = slice(12_500, 17_501)
    kept, total = (9 * np.trapezoid((x * likelihood)[inside], f[inside]) for x in (f, 1))
    least = np.min((kept + 0.1 * f * likelihood) / (total + 0.1 * likelihood))
    assert sensitivity(pk.Uniform(0.3, 0.4), cycle, y).low == approx(least, rel=1e-4)
