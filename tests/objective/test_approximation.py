import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx

import priorkit as pk
from priorkit_objective import (
    NotRegularError,
    fisher_information,
    flat,
    laplace_approximation,
    normal_approximation,
)


@pytest.mark.parametrize(
    ("n", "gap"), [(10, 0.0695623388), (100, 0.023088441342762018), (1000, 0.0073372186677394405)]
)
def test_the_gap_at_the_estimate(n, gap):
    model, successes = pk.Binomial(n=n), 3 * n // 10
    exact = flat(model).update(model, successes)
    assert normal_approximation(model, successes).cdf(0.3) - exact.cdf(0.3) == approx(gap, rel=1e-8)


def test_the_sd_is_not_the_bound():
    normal = normal_approximation(pk.Binomial(n=10_000), 3_000)
    assert normal.sd == approx(0.00458257569495584, rel=1e-10)


@pytest.mark.parametrize(
    ("model", "estimate"),
    [
        (pk.Poisson(), 11 / 4),
        (pk.ExponentialRate(), 4 / 11),
        (pk.NegativeBinomial(successes=2), 8 / 19),
        (pk.NormalMean(sd=2), 11 / 4),
        (pk.NormalPrecision(), 4 / 39),
        (pk.NormalVariance(), 39 / 4),
        (pk.NormalScale(), math.sqrt(39 / 4)),
    ],
    ids=repr,
)
def test_it_is_the_estimate_with_the_inverse_information(model, estimate):
    normal = normal_approximation(model, [3, 1, 2, 5])
    assert normal.mu == approx(estimate, rel=1e-7)
    assert normal.sd**-2 == approx(4 * fisher_information(model, estimate), rel=1e-6)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(shift=st.floats(-1e3, 1e3), log_scale=st.floats(-3, 6))
def test_shifting_and_scaling_the_data_changes_nothing_else(shift, log_scale):
    scale = math.exp(log_scale)
    model = pk.CustomModel(lambda theta, x: -np.log1p(((x - theta) / scale) ** 2))
    normal = normal_approximation(model, shift + scale * np.array([-0.5, 0, 0.5]))
    assert (normal.mu - shift) / scale == approx(0, abs=1e-6)
    assert normal.sd / scale == approx((2 + 2 * 0.96) ** -0.5, rel=1e-5)


def test_laplace_on_a_numerical_posterior():
    def log_density(mu):
        return -((4 - mu) ** 2) / 2 - mpmath.log(1 + mu**2)

    mode = mpmath.findroot(lambda mu: mpmath.diff(log_density, mu), 3.5)
    normal = laplace_approximation(pk.Cauchy(0, scale=1).update(pk.NormalMean(sd=1), 4))
    assert normal.mu == approx(float(mode), rel=1e-7)
    assert normal.sd**-2 == approx(-float(mpmath.diff(log_density, mode, 2)), rel=1e-6)


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        (pk.Binomial(n=10), 0, "an end of the range"),
        (pk.UniformUpper(), [1, 2, 3], "an end of the range"),
        (pk.NormalScale(), [1], "does not die away"),
        (pk.CustomModel(lambda t, x: -abs(x - t)), [1, 2, 4], "pointed"),
        (pk.CustomModel(lambda t, x: -((x - t) ** 4)), [1], "flat"),
    ],
)
def test_irregular_peaks_are_named(model, data, words):
    with pytest.raises(NotRegularError, match=words):
        normal_approximation(model, data)


def test_two_equal_peaks_have_no_one_approximation():
    with pytest.raises(pk.NotUniqueError):
        laplace_approximation(pk.Mixture([pk.Normal(-5, sd=1), pk.Normal(5, sd=1)]))
