"""Beta tails and quantiles where scipy's are wrong, against mpmath's quadrature."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

import priorkit as pk


@mp.workdps(45)
def smaller_tail(a, b, x):
    a, b, x = map(mp.mpf, (a, b, x))
    mean, sd = a / (a + b), mp.sqrt(a * b / (a + b) ** 3)
    width = (sd if x > mean else -sd) / max(1, abs(x - mean) / sd)

    def log_density(t):
        return (a - 1) * mp.log(t) + (b - 1) * mp.log1p(-t)

    top = log_density(x)
    cuts = [min(max(x + width * k, 0), 1) for k in (0, 3, 10, 40)]
    area = mp.quad(lambda t: mp.exp(log_density(t) - top), cuts, method="gauss-legendre")
    return float(abs(area) * mp.exp(top + mp.loggamma(a + b) - mp.loggamma(a) - mp.loggamma(b)))


@pytest.mark.parametrize(
    ("a", "b"),
    [(1.1e6, 1.1e6), (1.1e6, 1e15), (3e8, 7e8), (9e12, 1e12), (1e15, 2e15), (1000, 1e9)],
)
def test_tails_and_quantiles(a, b):
    beta = pk.Beta(a, b)
    for tail in (1e-80, 0.025, 0.45, 0.47, 0.49):
        for x, area in ((beta.ppf(tail), beta.cdf), (beta.isf(tail), beta.sf)):
            exact = smaller_tail(a, b, x)
            # Moving x to a neighbouring float changes the tail by this much.
            rounding = 2 * np.spacing(x) * beta.pdf(x) / tail
            assert_allclose([area(x), tail], exact, rtol=3e-10 + rounding)


def test_large_and_small_members_of_one_array():
    a, b = np.array([2.0, 3e13, 1000]), np.array([8.0, 7e13, 1e9])
    members = [pk.Beta(*pair) for pair in zip(a, b, strict=True)]
    x = pk.Beta(a, b).ppf(0.1)
    assert_allclose(x, [each.ppf(0.1) for each in members], rtol=1e-15)
    assert_allclose(pk.Beta(a, b).cdf(x), 0.1, rtol=1e-8)
    assert list(members[1].cdf([0, 1e-9, 0.9, 1])) == [0, 0, 1, 1]
