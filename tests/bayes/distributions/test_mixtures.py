"""The components, draws and quantiles of a small mixture."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk


def test_a_mixtures_draws_come_in_random_order():
    draws = pk.Mixture([pk.Normal(-9, sd=1), pk.Normal(9, sd=1)], [0.3, 0.7]).rvs(4000, rng=0) > 0
    assert abs(draws.mean() - 0.7) < 0.03
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.06


def test_the_median_between_distant_components():
    assert_allclose(pk.Mixture([pk.Normal(-50, sd=1), pk.Normal(52, sd=1)]).median(), 1, 1e-9)


def test_components_may_come_from_scipy():
    mixture = pk.Mixture([stats.beta(2, 8), stats.triang(0.5)], [0.25, 0.75])
    assert_allclose(mixture.mean(), 0.25 * 0.2 + 0.75 * 0.5, 1e-9)


@pytest.mark.parametrize("components", [[], 3, pk.Beta(2, 8), stats.beta(2, 8)])
def test_components_must_be_listed(components):
    with pytest.raises(pk.BayesError, match="components must be a list of distributions"):
        pk.Mixture(components)


def test_a_remembered_density_gives_each_average_its_own_answer():
    means = np.linspace(-1, 1, 2000)
    mixture = pk.Mixture(pk.Normal(means, sd=1))
    for action in (0.3, 0.31, 0.3):
        gaps = means - action
        exact = np.mean(2 * stats.norm.pdf(gaps) + gaps * special.erf(gaps / np.sqrt(2)))
        assert_allclose(mixture.expected_loss("absolute", action), exact, 1e-9)
