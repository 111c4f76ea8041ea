"""Ordinary inputs on which other tools, or the obvious recipe, are silently wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

COIN = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], weights=[0.8, 0.15, 0.05])
CAUCHY, UNIT_NORMAL = pk.Cauchy(0, scale=1), pk.NormalMean(sd=1)


def cauchy_mean(x, sd):
    """The posterior mean under a standard Cauchy prior, from the Faddeeva function."""
    w = special.wofz((x + 1j) / (sd * np.sqrt(2)))
    return w.imag / w.real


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


def test_a_mixtures_draws_come_in_random_order():
    draws = pk.Mixture([pk.Normal(-9, sd=1), pk.Normal(9, sd=1)], [0.3, 0.7]).rvs(4000, rng=0) > 0
    assert abs(draws.mean() - 0.7) < 0.03
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.06


def test_highest_density_regions_in_pieces():
    edge = np.sin(0.475 * np.pi / 2) ** 2
    assert_allclose(pk.Beta(0.5, 0.5).hdi(0.95), [(0, edge), (1 - edge, 1)], 1e-9)
    reach = special.ndtri(0.75)
    twins = pk.Mixture([pk.Normal(-5, sd=1), pk.Normal(5, sd=1)])
    assert_allclose(twins.hdi(0.5), [(-5 - reach, -5 + reach), (5 - reach, 5 + reach)], 1e-9)


def test_modes():
    assert pk.Beta(0.5, 2).mode() == 0
    assert pk.Beta(0.1, 0.1).modes() == COIN.modes() == (0, 1)
    assert COIN.update(pk.Binomial(n=10), 10).mode() == 1
    with pytest.raises(pk.NotUniqueError, match=r"2 modes, \[0, 1\]"):
        pk.Beta(0.1, 0.1).mode()
    spiked = pk.Mixture([pk.Normal(0, sd=1), pk.Normal(50, sd=0.1)], [0.7, 0.3])
    assert_allclose(spiked.mode(), 50, 1e-10)
    assert_allclose(spiked.modes(local=True), [0, 50], atol=1e-8)


def test_means_after_truncation():
    assert CAUCHY.truncate(0).mean() == np.inf
    assert CAUCHY.truncate(high=0).mean() == -np.inf
    assert_allclose(pk.Normal(1000, sd=1).truncate(0).mean(), 1000, 1e-12)
    assert_allclose(
        pk.Normal(0, sd=1).truncate(40).mean(),
        np.sqrt(2 / np.pi) / special.erfcx(40 / np.sqrt(2)),
        1e-12,
    )


def test_more_successes_than_trials():
    with pytest.raises(pk.DataError, match="12 successes in 10 trials"):
        pk.Beta(5, 5).update(pk.Binomial(n=10), 12)


def test_a_sum_of_squares_far_from_zero():
    reference = pk.NormalGamma(0, kappa=0, shape=-0.5, rate=0)
    assert 2 * reference.update(pk.NormalMeanPrecision(), 1e8 + np.arange(1, 6)).rate == 10


def test_a_vanishing_component_is_explained():
    prior = pk.Mixture([pk.Beta(1.05, 1.95), pk.Beta(44, 7.764706)], [0.1, 0.9])
    posterior = prior.update(pk.Binomial(n=30), 12)
    assert_allclose(posterior.weights, [0.99715, 0.00285], atol=1e-5)
    assert (
        "Beta(44, 7.76471) has all but vanished, because the data is 3148.9 times"
        in posterior.explain()
    )


def test_the_median_between_distant_components():
    assert_allclose(pk.Mixture([pk.Normal(-50, sd=1), pk.Normal(52, sd=1)]).median(), 1, 1e-9)


def test_a_scipy_prior_whose_density_underflows():
    assert_allclose(pk.from_scipy(stats.laplace()).update(UNIT_NORMAL, 1000).mean(), 999, 1e-12)
    with pytest.raises(pk.AccuracyError, match="overflows or underflows"):
        pk.from_scipy(stats.hypsecant()).update(UNIT_NORMAL, 1000)
