"""Averages over spikes, narrow intervals, heavy tails and truncations."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import integrate, special, stats

import priorkit as pk

CAUCHY = pk.Cauchy(0, scale=1)


@pytest.mark.parametrize("df", [3, 300, 3000])
def test_an_exponential_outgrows_any_t(df):
    t = pk.StudentT(df, 0, scale=0.01)
    assert t.transform("exp").mean() == t.transform("exp").std() == np.inf
    assert t.transform(lambda x: 2**-x).mean() == t.expect(np.cosh) == np.inf
    below = 2 * integrate.quad(lambda z: np.exp(z / 100) * stats.t.pdf(z, df), -np.inf, 0)[0]
    assert t.truncate(high=0).transform("exp").mean() == approx(below)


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
    belief, mass = pk.Normal(0, sd=1), special.ndtr(start + width) - special.ndtr(start)
    assert_allclose(belief.expect(lambda x: (start < x) & (x < start + width)), mass, 1e-8)
    assert_allclose(belief.expect(lambda x: (x < start) | (x > start + width)), 1 - mass, 1e-9)


def test_means_after_truncation():
    assert CAUCHY.truncate(0).mean() == np.inf
    assert CAUCHY.truncate(high=0).mean() == -np.inf
    assert_allclose(pk.Normal(1000, sd=1).truncate(0).mean(), 1000, 1e-12)
    assert_allclose(
        pk.Normal(0, sd=1).truncate(40).mean(),
        np.sqrt(2 / np.pi) / special.erfcx(40 / np.sqrt(2)),
        1e-12,
    )
