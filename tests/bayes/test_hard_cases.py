"""Narrow features, logarithms in spikes, regions in pieces, and slips that students make."""

import inspect
import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk


@pytest.mark.parametrize("shape", [0.5, 0.1, 0.02, 0.001])
def test_logarithms_under_a_spike_that_floats_cannot_follow(shape):
    gap = special.digamma(shape) - special.digamma(2 * shape)
    u_shaped, spiked = pk.Beta(shape, shape), pk.Beta(1, shape)
    assert_allclose(u_shaped.expect(lambda t: math.log(1 - t)), gap, 1e-8)
    assert_allclose(u_shaped.expect(np.log), gap, 1e-8)
    spread = 2 * special.polygamma(1, shape)
    assert_allclose(u_shaped.expect(lambda t: special.logit(t) ** 2), spread, 1e-8)
    assert_allclose(spiked.expect(lambda t: np.log(1 - t) ** 3), -6 / shape**3, 1e-8)
    assert_allclose(pk.Gamma(shape, rate=1).expect(np.log), special.digamma(shape), 1e-8)
    assert_allclose(pk.Pareto(shape, minimum=1).expect(np.log), 1 / shape, 1e-8)
    by_hand = pk.from_logpdf(lambda t: (shape - 1) * np.log(1 - t), (0, 1))
    assert_allclose(by_hand.entropy(), 1 - 1 / shape - math.log(shape), 1e-8)
    assert spiked.expect(lambda t: (1 - t) ** -shape) == np.inf


def test_a_slow_convergence_is_not_called_infinite():
    with pytest.raises(pk.AccuracyError, match="closer to 1"):
        pk.Beta(1, 0.01).expect(lambda t: np.sqrt(-np.log(1 - t)))


@pytest.mark.parametrize(("start", "width"), [(1.2345, 1e-4), (-0.377, 3e-3), (2.71, 1e-3)])
def test_the_chance_of_a_narrow_interval(start, width):
    law, mass = pk.Normal(0, sd=1), special.ndtr(start + width) - special.ndtr(start)
    assert_allclose(law.expect(lambda x: (start < x) & (x < start + width)), mass, 1e-8)
    assert_allclose(law.expect(lambda x: (x < start) | (x > start + width)), 1 - mass, 1e-9)


@pytest.mark.parametrize("place", [1.23456, -37.318, 777.77])
def test_a_second_mode_ten_thousand_times_narrower_than_its_distance(place):
    spike = stats.norm(place, 1e-4 * abs(place))
    prior = pk.from_logpdf(lambda x: np.logaddexp(stats.cauchy.logpdf(x), spike.logpdf(x)))
    assert_allclose(prior.cdf(0), 0.25 + spike.cdf(0) / 2, 1e-8)
    exact = pk.Mixture([pk.Cauchy(0, scale=1), pk.from_scipy(spike)])
    assert_allclose(*(p.update(pk.NormalMean(sd=500), 3).mean() for p in (prior, exact)), 1e-8)


def test_a_likelihood_that_is_zero_at_every_observation():
    window = pk.CustomModel(lambda mu, x: np.where(abs(x - mu) < 0.5, 0, -np.inf))
    assert_allclose(pk.Flat().update(window, [103.2, 103.9]).interval(0.5), (103.475, 103.625))


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.3, 0.8), (0.95, 0.4), (0.05, 0.07)])
@pytest.mark.parametrize("mass", [0.7, 0.9, 0.999])
def test_the_region_of_a_u_shape(a, b, mass):
    (zero, left), (right, one) = pk.Beta(a, b).hdi(mass)
    assert (zero, one) == (0, 1)
    assert_allclose(float(mpmath.betainc(a, b, left, right, regularized=True)), 1 - mass, 1e-8)
    assert_allclose(*stats.beta.logpdf([left, right], a, b), atol=1e-7)


@pytest.mark.parametrize("mass", np.linspace(0.3, 0.5, 21))
def test_the_region_as_a_second_peak_comes_in(mass):
    law = pk.Mixture([pk.Normal(0, sd=1), pk.Normal(40, sd=1)], [0.6, 0.4])
    ends = np.array(law.hdi(mass))
    heights = 0.6 * stats.norm.pdf(ends) + 0.4 * stats.norm.pdf(ends - 40)
    below = 0.6 * special.ndtr(ends) + 0.4 * special.ndtr(ends - 40)
    assert_allclose(np.diff(below).sum(), mass, 1e-8)
    assert_allclose(heights, heights[0, 0], 1e-8)
    assert len(ends) == 1 + (heights[0, 0] < 0.4 * stats.norm.pdf(0))


def test_a_loss_that_cannot_tell_actions_apart():
    with pytest.raises(pk.NotUniqueError, match=r"same expected loss, 1\..*mode"):
        pk.Normal(3, sd=1).bayes_action(lambda action, theta: action != theta)
    assert pk.Discrete([1, 2], [0.3, 0.7]).bayes_action(lambda action, theta: action != theta) == 2


def test_slips_are_told_what_to_write():
    with pytest.raises(TypeError, match="by name: sd="):
        pk.Normal(0, 1)
    with pytest.raises(TypeError, match="by name: rate=, scale="):
        pk.Gamma(2, 3)
    assert "sd" in inspect.signature(pk.Normal).parameters
    with pytest.raises(pk.BayesError, match="CustomModel"):
        pk.Flat().update(lambda mu, x: -((x - mu) ** 2), 2)


def test_extreme_parameters():
    assert_allclose(pk.Gamma(1e22, rate=1e22).cdf([0.997, 1, 1.003]), [0, 0.5, 1], 1e-9)
    pooled = stats.binom.logpmf(7, 20, 0.3)
    assert_allclose(pk.Beta(3e60, 7e60).log_marginal(pk.Binomial(20), 7), pooled, 1e-10)
    noncentral = stats.ncx2(10_000, 10_000)
    assert_allclose(pk.from_scipy(noncentral).pdf(20_000), noncentral.pdf(20_000), 1e-9)


def test_a_users_transformation_of_mass_that_floats_cannot_follow():
    spiked = pk.Beta(0.1, 0.1)
    log_odds = spiked.transform(lambda t: math.log(t / (1 - t)))
    assert_allclose(log_odds.sf(40), special.betainc(0.1, 0.1, special.expit(-40)), 1e-9)
    assert_allclose(log_odds.ppf(0.999), -special.logit(special.betaincinv(0.1, 0.1, 0.001)), 1e-9)
    with pytest.raises(pk.AccuracyError, match=r"nearer an end.*complement"):
        spiked.transform(special.ndtri)


def test_a_circular_distribution_goes_round_once():
    law = pk.from_scipy(stats.vonmises(2, loc=1))
    assert_allclose(law.expect(lambda x: np.cos(x - 1)), special.i1(2) / special.i0(2), 1e-9)
