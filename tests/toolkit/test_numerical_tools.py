"""The toolkit's coordinates, peaks, roots and rules, against closed forms, scipy and mpmath."""

import math

import mpmath as mp
import numpy as np
import pytest
from numpy import inf
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk
from priorkit import toolkit


@pytest.mark.parametrize("ends", [(2, 5), (2, inf), (-inf, 5), (-inf, inf)])
def test_a_coordinate_is_undone_by_its_inverse_and_knows_its_slope(ends):
    coordinate, u = toolkit.Coordinate(*ends, centre=7, scale=3), np.linspace(-5, 5, 11)
    assert_allclose(coordinate.to_line(coordinate.from_line(u)), u, atol=1e-12)
    slope = (coordinate.from_line(u + 1e-5) - coordinate.from_line(u - 1e-5)) / 2e-5
    assert_allclose(np.exp(coordinate.log_stretch(u)), slope, 1e-7)


def test_the_ends_are_peaks_only_if_asked():
    heights = np.array([5, 1, 2, 0, 3, 3, 1, 4])
    assert toolkit.peak_indices(heights).tolist() == [4, 2]
    assert toolkit.peak_indices(heights, ends=True).tolist() == [0, 7, 4, 2]


@pytest.mark.parametrize(
    ("function", "top"),
    [
        (lambda x: -abs(x - 0.3), 0.3),
        (lambda x: -abs(x), 0),
        (lambda x: np.where(x < 0.7, x, np.nan), 0.7),
        (lambda x: x, 1),
    ],
)
def test_zooming_in_finds_a_kink_a_cliff_or_an_end(function, top):
    x = np.array([-0.9, 0.1, 1])
    assert_allclose(toolkit.zoom_in(function, x, function(x)).position, top, 1e-15)


def test_zooming_in_on_counts_stays_on_whole_numbers():
    x, log_mass = np.array([0.0, 1e3, 1e4]), stats.poisson(1234.5).logpmf
    assert toolkit.zoom_in(log_mass, x, log_mass(x), snap=np.round).position == 1234


@pytest.mark.parametrize("guess", [-1e6, 0, 10, 1e6])
def test_a_crossing_is_found_from_either_side(guess):
    assert_allclose(toolkit.crossing_near(lambda x: x**3 - 1000, guess, 0.1), 10, 1e-13)


def test_a_crossing_that_is_out_of_reach_is_nan():
    assert math.isnan(toolkit.crossing_near(lambda x: x - 10, 0, 1, limits=(-5, 5)))
    assert math.isnan(toolkit.crossing_near(lambda x: -1 if x < 3 else math.nan, 0, 1))
    assert math.isnan(toolkit.crossing_near(lambda x: -1, 0, 1))


@pytest.mark.parametrize("ends", [True, False])
def test_a_chebyshev_rule_integrates_and_interpolates(ends):
    nodes, to_series, weights = toolkit.chebyshev_rule(17, ends=ends)
    assert_allclose(weights @ np.exp(nodes), 2 * math.sinh(1), 1e-14)
    assert_allclose((to_series @ np.exp(nodes))[1:4], 2 * special.iv([1, 2, 3], 1), 1e-12)


@pytest.mark.parametrize("masses", [(0.05, 0.9, 0.05), (1e-30, 0.4, 0.6), (0.7, 0.3, 1e-12)])
@pytest.mark.parametrize("shapes", [(0.2, 3), (2, 8), (900, 4), (3e5, 7e5)])
def test_a_beta_and_a_gamma_are_recovered_from_two_quantiles(shapes, masses):
    beta, gamma = stats.beta(*shapes), stats.gamma(shapes[1], scale=1 / shapes[0])
    ends = beta.ppf(masses[0]), beta.isf(masses[2])
    assert_allclose(toolkit.beta_through(*ends, masses), shapes, 1e-6)
    if shapes[1] < 1e5:  # Beyond that, scipy's lower tail is no reference.
        ends = gamma.ppf(masses[0]), gamma.isf(masses[2])
        assert_allclose(toolkit.gamma_through(*ends, masses), shapes[::-1], 1e-9)


@pytest.mark.parametrize("solve", [toolkit.beta_through, toolkit.gamma_through])
@pytest.mark.parametrize(
    ("low", "high", "masses"),
    [(0.4, 0.2, (0.1, 0.8, 0.1)), (0, 0.2, (0.1, 0.8, 0.1)), (0.1, 0.2, (0, 0.9, 0.1))],
)
def test_quantiles_that_no_member_has_are_refused(solve, low, high, masses):
    with pytest.raises(pk.BayesError, match="must be"):
        solve(low, high, masses)


@mp.workdps(350)
def test_gamma_entropy_of_one_shape_and_of_many():
    shapes = [1e-9, 0.5, 3.0, 59.9, 60.0, 200.0, 1e9, 1e300]
    exact = [float(a + mp.loggamma(a) + (1 - a) * mp.psi(0, a)) for a in map(mp.mpf, shapes)]
    assert_allclose(toolkit.gamma_entropy(np.array(shapes)), exact, 5e-14)
    assert_allclose([toolkit.gamma_entropy(shape) for shape in shapes], exact, 5e-14)


@pytest.mark.parametrize("shape", [(3,), (500,), (500, 2)])
def test_log_sum_exp_of_few_and_of_many(shape):
    logs = np.random.default_rng(0).normal(-2000, 30, shape)
    assert_allclose(toolkit.log_sum_exp(logs), special.logsumexp(logs, axis=0), 1e-14)
    assert np.all(toolkit.log_sum_exp(np.full(shape, -inf)) == -inf)
