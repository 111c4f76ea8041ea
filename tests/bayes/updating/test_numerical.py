"""Updates with no closed form, on which the obvious recipe is silently wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

CAUCHY = pk.Cauchy(0, scale=1)
UNIT_NORMAL = pk.NormalMean(sd=1)


def cauchy_mean(x, sd):
    """The posterior mean under a standard Cauchy prior, from the Faddeeva function."""
    w = special.wofz((x + 1j) / (sd * np.sqrt(2)))
    return w.imag / w.real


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


def test_an_observation_far_from_a_cauchy_prior():
    assert_allclose(
        [CAUCHY.update(UNIT_NORMAL, x).mean() for x in (20, 50)], [19.899495, 49.959968], 1e-7
    )
    for x in [*np.geomspace(0.01, 1e9, 45), -37.7]:
        assert_allclose(CAUCHY.update(UNIT_NORMAL, x).mean(), cauchy_mean(x, 1), 1e-9)


def test_a_large_sample_under_a_cauchy_prior():
    data = np.random.default_rng(0).normal(3, 1, 1000)
    by_hand = pk.CustomModel(lambda mu, x: -0.5 * (x - mu) ** 2)
    means = [CAUCHY.update(model, data).mean() for model in (UNIT_NORMAL, by_hand)]
    assert_allclose(means, cauchy_mean(data.mean(), 1000**-0.5), 1e-9)


@pytest.mark.parametrize("flat", [pk.Flat(), pk.from_logpdf(lambda theta: 0, (0, 1))])
def test_a_needle_of_a_likelihood(flat):
    assert_allclose(flat.update(pk.Binomial(n=350_757), 105_227).mean(), 105_228 / 350_759, 1e-10)
    assert_allclose(
        flat.update(pk.Binomial(n=350_757), 178_079).interval(), (0.506044, 0.509353), 1e-6
    )
