"""Interpolation in boxes, against the function itself."""

import numpy as np
from numpy.testing import assert_allclose

from priorkit_empirical.methods.numerics.patches import patches, spanning


def test_most_points_are_interpolated_from_few_values_and_a_jump_is_left_out():
    calls = []

    def function(points):
        return np.array([np.sin(3 * points[0]) * np.exp(points[1]) + (points[0] > 0.3)])

    def counted(points):
        calls.append(points.shape[1])
        return function(points)

    def is_right(chosen, values):
        return np.allclose(values, function(points[:, chosen]), rtol=0, atol=1e-8)

    points = np.random.default_rng(0).uniform(-1, 1, (2, 100_000))
    found = list(patches(counted, points, is_right))
    chosen = np.concatenate([indices for indices, _ in found])
    assert_allclose(np.hstack([v for _, v in found]), function(points[:, chosen]), atol=1e-7)
    assert 99_000 < np.unique(chosen).size == chosen.size < 100_000
    assert sum(calls) < 5000


def test_a_lone_outlier_is_among_the_spanning_points():
    points = np.random.default_rng(0).uniform(size=(2, 1000))
    points[:, 500] = 0.5, 3
    assert 500 in spanning(points)[0]
