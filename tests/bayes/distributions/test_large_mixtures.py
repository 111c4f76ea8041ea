"""Mixtures of many components, against sums over scipy's distributions."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk
from priorkit.bayes.distributions.mixtures.stack import Stack

COUNT = 100
RNG = np.random.default_rng(0)
A, B = RNG.uniform(2, 60, (2, COUNT))
WEIGHTS = RNG.dirichlet(np.ones(COUNT))
FAMILIES = {
    "beta": (pk.Beta(A, B), stats.beta(A, B)),
    "spiky beta": (pk.Beta(A / 30, B / 30), stats.beta(A / 30, B / 30)),
    "sharp beta": (pk.Beta(A**4, B**4), stats.beta(A**4, B**4)),
    "gamma": (pk.Gamma(A, rate=B), stats.gamma(A, scale=1 / B)),
    "normal": (pk.Normal(A, sd=B / 500), stats.norm(A, B / 500)),
    "t": (pk.StudentT(A + 1, B, scale=2), stats.t(A + 1, B, 2)),
    "lognormal": (pk.LogNormal(A / 20, sigma=B / 50), stats.lognorm(B / 50, scale=np.exp(A / 20))),
    "uniform": (pk.Uniform(A, A + B / 9), stats.uniform(A, B / 9)),
    "pareto": (pk.Pareto(A + 1, minimum=B), stats.pareto(A + 1, scale=B)),
}


def summed(method, x):
    return method(np.asarray(x)[..., None]) @ WEIGHTS


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=pytest.mark.sweep) if " " in name else name for name in FAMILIES],
)
def test_densities_tails_quantiles_and_moments(name):
    laws, exact = FAMILIES[name]
    mixture = pk.Mixture(laws, WEIGHTS)
    assert mixture == pk.Mixture(list(laws), WEIGHTS) == pickle.loads(pickle.dumps(mixture))
    levels = np.array([1e-9, *np.linspace(0.01, 0.9, 350)])
    x = mixture.ppf(levels)
    assert_allclose(summed(exact.cdf, x), levels, rtol=1e-8, atol=1e-13)
    assert_allclose(mixture.cdf(x), summed(exact.cdf, x), rtol=1e-9, atol=1e-16)  # scipy rounds
    assert_allclose(mixture.sf(x), summed(exact.sf, x), rtol=1e-9)
    assert_allclose(mixture.pdf(x), summed(exact.pdf, x), rtol=1e-8)
    assert mixture.mean() == pytest.approx(exact.mean() @ WEIGHTS)
    square = (exact.var() + exact.mean() ** 2) @ WEIGHTS
    assert mixture.var() + mixture.mean() ** 2 == pytest.approx(square)
    assert mixture.expect(np.square) == pytest.approx(square, rel=1e-8)
    assert stats.kstest(mixture.rvs(500, rng=1), lambda x: summed(exact.cdf, x)).pvalue > 0.001


@pytest.mark.parametrize("name", ["beta", "gamma", "normal", "t"])
def test_regions_modes_and_entropy(name):
    laws, exact = FAMILIES[name]
    mixture = pk.Mixture(laws, WEIGHTS)
    ends = np.array(mixture.hdi(0.8))
    assert np.diff(summed(exact.cdf, ends)).sum() == pytest.approx(0.8, abs=1e-9)
    heights = summed(exact.pdf, ends).ravel()
    assert_allclose(heights, heights[0], rtol=1e-7)
    x = np.linspace(*mixture.interval(1 - 1e-9), 12_000)
    density = summed(exact.pdf, x)
    assert np.array_equal(np.searchsorted(ends.ravel(), x) % 2 == 1, density > heights[0])
    assert summed(exact.pdf, mixture.mode()) >= density.max()
    assert mixture.entropy() == pytest.approx(np.trapezoid(special.entr(density), x), rel=1e-4)


def test_the_median_between_far_components_is_halfway():
    assert pk.Mixture(pk.Normal(100.0 * np.arange(50), sd=1)).median() == pytest.approx(2450)


def test_components_keep_their_order_through_every_change():
    parts = [pk.Beta(a, b) for a, b in zip(A[:20], B[:20], strict=True)]
    parts[3:3] = [pk.Discrete([0.5]), pk.Uniform(0.2, 0.4)]
    mixture, own = pk.Mixture(parts), pk.CustomModel(lambda p, x: -30 * (p - x) ** 2, (0, 1))
    for model, data in [(pk.Binomial(n=10), 3), (own, 0.3)]:
        posterior = mixture.update(model, data)
        fits = [part.log_marginal(model, data) for part in parts]
        assert_allclose(posterior.weights, special.softmax(fits), rtol=1e-7)
        means = [part.update(model, data).mean() for part in parts]
        assert_allclose([part.mean() for part in posterior.components], means, rtol=1e-7)
    cut = mixture.truncate(0.3, 0.6).transform("logit")
    masses = np.array([part.probability(0.3, 0.6) for part in parts])
    assert_allclose(cut.weights, masses / masses.sum(), rtol=1e-7)
    assert cut.components[3] == pk.Discrete([0])


def test_predictives():
    k = np.arange(41)
    rates = pk.Mixture(FAMILIES["gamma"][0], WEIGHTS).predictive(pk.Poisson())
    assert_allclose(rates.pmf(k), summed(stats.nbinom(A, B / (B + 1)).pmf, k), rtol=1e-9)
    assert rates.ppf(0.99) == np.searchsorted(np.cumsum(rates.pmf(k)), 0.99)
    coins = pk.Mixture(FAMILIES["beta"][0], WEIGHTS).predictive(pk.Binomial(n=40))
    assert_allclose(coins.pmf(k), summed(stats.betabinom(40, A, B).pmf, k), rtol=1e-9)


def test_the_grid_hardly_grows_with_components_that_overlap():
    def points(count):
        mixture = pk.Mixture(pk.Beta(*np.random.default_rng(0).uniform(2, 50, (2, count))))
        assert isinstance(mixture._parts[0][1], Stack)
        return len(mixture._grid())

    assert points(10_000) < 3 * points(100)


def test_the_mass_of_a_spike_and_slab_is_at_the_spike_alone():
    prior = pk.Mixture([pk.Discrete([0]), pk.Normal(0, sd=2)])
    posterior = prior.update(pk.NormalMean(sd=1), 2)
    spike, slab = stats.norm.pdf(2), stats.norm.pdf(2, scale=5**0.5)
    assert posterior.pmf([0, 2]) == pytest.approx([spike / (spike + slab), 0])
    assert posterior.logpmf(2) == -np.inf
    assert posterior.truncate(1).pmf(2) == pk.Normal(0, sd=1).pmf(0) == 0
