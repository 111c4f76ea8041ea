"""Distributions that come from scipy.stats."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

UNIT_NORMAL = pk.NormalMean(sd=1)


def test_a_circular_distribution_goes_round_once():
    belief = pk.from_scipy(stats.vonmises(2, loc=1))
    assert_allclose(belief.expect(lambda x: np.cos(x - 1)), special.i1(2) / special.i0(2), 1e-9)


def test_a_scipy_prior_whose_density_underflows():
    assert_allclose(pk.from_scipy(stats.laplace()).update(UNIT_NORMAL, 1000).mean(), 999, 1e-12)
    with pytest.raises(pk.AccuracyError, match="overflows or underflows"):
        pk.from_scipy(stats.hypsecant()).update(UNIT_NORMAL, 1000)
