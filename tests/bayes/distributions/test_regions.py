"""Modes and highest-density regions, also where they come in pieces."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import special, stats

import priorkit as pk

COIN = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], weights=[0.8, 0.15, 0.05])


def test_ties_in_a_discrete_region_go_to_the_shortest_span():
    assert pk.Discrete([0, 10, 11, 12, 30]).hdi(0.6) == [(10, 12)]
    assert pk.Discrete([0, 5, 6], [0.25, 0.5, 0.25]).hdi(0.7) == [(5, 6)]
    evenly = pk.Discrete(stats.norm.ppf((np.arange(2000) + 0.5) / 2000))
    assert evenly.hdi(0.95) == [approx((-1.96, 1.96), abs=0.01)]


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.3, 0.8), (0.95, 0.4), (0.05, 0.07)])
@pytest.mark.parametrize("mass", [0.7, 0.9, 0.999])
def test_the_region_of_a_u_shape(a, b, mass):
    (zero, left), (right, one) = pk.Beta(a, b).hdi(mass)
    assert (zero, one) == (0, 1)
    assert_allclose(float(mpmath.betainc(a, b, left, right, regularized=True)), 1 - mass, 1e-8)
    assert_allclose(*stats.beta.logpdf([left, right], a, b), atol=1e-7)


@pytest.mark.parametrize("mass", np.linspace(0.3, 0.5, 21))
def test_the_region_as_a_second_peak_comes_in(mass):
    belief = pk.Mixture([pk.Normal(0, sd=1), pk.Normal(40, sd=1)], [0.6, 0.4])
    ends = np.array(belief.hdi(mass))
    heights = 0.6 * stats.norm.pdf(ends) + 0.4 * stats.norm.pdf(ends - 40)
    below = 0.6 * special.ndtr(ends) + 0.4 * special.ndtr(ends - 40)
    assert_allclose(np.diff(below).sum(), mass, 1e-8)
    assert_allclose(heights, heights[0, 0], 1e-8)
    assert len(ends) == 1 + (heights[0, 0] < 0.4 * stats.norm.pdf(0))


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
