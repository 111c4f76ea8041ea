"""Each way of summing log C(a + k - 1, k), against the sum of the logs of its factors."""

import math

import numpy as np
import pytest
from pytest import approx

from priorkit_empirical.methods.group_models.counts import CoefficientSum
from priorkit_empirical.methods.numerics.tally import Tally


@pytest.mark.parametrize("most", [3, 1000, 1001, 5000])
def test_every_size_of_shape_gives_the_exact_sum(most):
    counts, shapes = np.array([0.0, 1, 2, most]), np.array([0.01, 7, 999, 1001, 1998, 3e5, 1e20])
    exact = [
        math.fsum(math.log((a + j) / (j + 1)) for k in counts for j in range(int(k)))
        for a in shapes
    ]
    found = CoefficientSum(Tally(counts), counts.sum())(shapes)
    assert found == approx(exact, rel=1e-13, abs=1e-11)
