"""Condensed sums equal the sums in full."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from priorkit_empirical.methods.numerics.tally import Tally

RNG = np.random.default_rng(0)
SAMPLES = {
    "few whole numbers": RNG.integers(0, 9, 500).astype(float),
    "many whole numbers": RNG.integers(0, 15_000, 5000).astype(float),
    "huge whole numbers": RNG.integers(0, 10**12, 5000).astype(float),
    "equal": np.full(100, 0.37),
    "few": np.array([0.5, 0.0, 7.25]),
    "wide, with zeros": np.exp(RNG.uniform(-30, 30, 5000)) * (RNG.random(5000) < 0.9),
}


@pytest.mark.parametrize("values", SAMPLES.values(), ids=SAMPLES)
@pytest.mark.parametrize("function", [np.log1p, lambda v: 1 / (1e-3 + v), lambda v: v / (v + 1e4)])
def test_sums_and_values_are_kept(values, function):
    tally, each = Tally(values), np.linspace(1, 2, values.size)
    at_nodes = function(tally.nodes)
    assert tally.nodes.size < 600
    assert tally.weights() @ at_nodes == pytest.approx(function(values).sum(), rel=1e-13)
    assert tally.weights(each) @ at_nodes == pytest.approx(each @ function(values), rel=1e-13)
    assert_allclose(tally.expand(at_nodes), function(values), rtol=1e-12)
