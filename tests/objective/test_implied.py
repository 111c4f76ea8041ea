import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_objective import implied_prior, simulate_implied_prior

STANDARD = pk.Normal(0, sd=1)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(mean=st.floats(-3, 3), sd=st.floats(0.8, 10), centre=st.floats(-2, 2))
def test_a_squared_distance_is_noncentral_chi_squared(mean, sd, centre):
    implied = implied_prior(pk.Normal(mean, sd=sd), lambda x: (x - centre) ** 2)
    exact = stats.ncx2(1, ((mean - centre) / sd) ** 2 + 1e-30, scale=sd**2)
    points = exact.ppf([0.05, 0.5, 0.99])
    assert implied.cdf(points) == approx([0.05, 0.5, 0.99], rel=1e-8)
    assert implied.pdf(points) == approx(exact.pdf(points), rel=1e-7)


def test_kinks_and_several_turns():
    assert implied_prior(pk.Normal(1, sd=2), abs).std() == approx(stats.foldnorm.std(0.5, scale=2))
    assert implied_prior(pk.Uniform(0, 10), math.sin).cdf(0) == approx(1 - math.pi / 5)


def test_an_infinite_mean_stays_infinite():
    assert implied_prior(pk.Cauchy(0, scale=1), np.square).mean() == math.inf


def test_atoms_are_counted_once():
    spike_and_slab = pk.Mixture([pk.Discrete([0.0]), STANDARD], [0.3, 0.7])
    expected = [0.3, 0.3 + 0.7 * stats.chi2.cdf(1, 1)]
    assert implied_prior(spike_and_slab, np.square).cdf([0, 1]) == approx(expected)
    assert implied_prior(pk.Discrete([-1, 0, 1]), abs).pmf(1) == approx(2 / 3)


def test_an_improper_prior_implies_an_improper_one():
    implied = implied_prior(pk.Flat(0, math.inf), np.square)
    assert not implied.is_proper
    assert implied.pdf(1) / implied.pdf(9) == approx(3)


@pytest.mark.parametrize(
    ("quantity", "words"),
    [(lambda x: max(x, 0), "constant over"), (np.sin, "simulate"), (np.log, "undefined")],
)
def test_what_has_no_exact_density_is_refused(quantity, words):
    with pytest.raises(pk.BayesError, match=words):
        implied_prior(STANDARD, quantity)


def test_simulation_takes_one_prior_or_several_and_is_seeded():
    largest = simulate_implied_prior(pk.Dirichlet([1, 1, 1]), max)
    assert largest.mean() == approx(11 / 18, abs=0.006)
    assert largest == simulate_implied_prior(pk.Dirichlet([1, 1, 1]), max)
    assert simulate_implied_prior([STANDARD] * 4, sum).std() == approx(2, abs=0.06)
    assert simulate_implied_prior(STANDARD, lambda x: max(x, 0)).pmf(0) == approx(0.5, abs=0.02)


def test_simulation_needs_a_proper_prior_and_one_number():
    with pytest.raises(pk.ImproperError):
        simulate_implied_prior([pk.Flat()] * 2, sum)
    with pytest.raises(pk.BayesError, match="one finite number"):
        simulate_implied_prior([STANDARD] * 2, np.square)


@pytest.mark.sweep
def test_the_region_of_a_function_with_a_pole_is_in_one_piece():
    assert implied_prior(pk.Uniform(0, np.pi), np.tan).hdi(0.5) == [approx((-1, 1))]


def test_a_function_with_a_pole():
    tangent = implied_prior(pk.Uniform(0, np.pi), np.tan)
    assert tangent.cdf([-30, 1]) == approx(stats.cauchy.cdf([-30, 1]))
    reciprocal = implied_prior(pk.Normal(1, sd=1), lambda x: 1 / x)
    assert reciprocal.cdf(1) == approx(stats.norm.cdf(-1) + 0.5)
    with pytest.warns(RuntimeWarning, match="no mean"):
        assert np.isnan(reciprocal.mean())


def test_a_simulated_difference_has_a_two_sided_region():
    arms = [pk.Beta(121, 881), pk.Beta(146, 856)]
    difference = simulate_implied_prior(arms, lambda p: p[1] - p[0])
    # From the convolution of the two densities.
    assert difference.hdi(0.95) == [approx((-0.0048, 0.0547), abs=0.001)]
