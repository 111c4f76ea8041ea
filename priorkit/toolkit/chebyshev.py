"""Chebyshev points, from whose values a smooth function is interpolated or integrated."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, chebyshev

from priorkit.toolkit.arrays import Array, Function, floats


class ChebyshevRule(NamedTuple):
    """`to_series @ f(nodes)` is f's Chebyshev series, and `weights @ f(nodes)` its integral."""

    nodes: Array
    to_series: Array
    weights: Array


@functools.cache
def chebyshev_rule(count: int, *, ends: bool = True) -> ChebyshevRule:
    """The rule of `count` rising nodes on (-1, 1), which with `ends` include -1 and 1.

    >>> rule = chebyshev_rule(5)
    >>> round(float(rule.weights @ rule.nodes**4), 12)
    0.4
    """
    nodes = chebyshev.chebpts2(count) if ends else chebyshev.chebpts1(count)
    to_series = floats(np.linalg.inv(chebyshev.chebvander(nodes, count - 1)))
    areas = np.array([0.0 if degree % 2 else 2 / (1 - degree**2) for degree in range(count)])
    rule = ChebyshevRule(nodes, to_series, areas @ to_series)
    for array in rule:
        array.flags.writeable = False  # Every caller shares them.
    return rule


def fitted(function: Function, low: float, high: float, tolerance: float) -> Chebyshev | None:
    """A polynomial within `tolerance` of the function, or None if 65 values do not give one."""

    def at(t: Array) -> Array:
        return floats(function(low + (high - low) * (t + 1) / 2))

    t = chebyshev_rule(65).nodes
    values = np.empty(len(t))
    values[::4] = at(t[::4])
    for stride in (4, 2, 1):
        if stride < 4:
            values[stride :: 2 * stride] = at(t[stride :: 2 * stride])
        if not np.isfinite(values[::stride]).all():
            return None
        series = chebyshev_rule(64 // stride + 1).to_series @ (values[::stride] - values[32])
        series[0] += values[32]  # A large common height would add its rounding to every term.
        if np.abs(series[-4:]).sum() < tolerance:
            return Chebyshev(series, domain=[low, high])
    return None
