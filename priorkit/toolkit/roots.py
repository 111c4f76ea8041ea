"""Root finding that works at any scale, from 1e-300 to 1e300."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from priorkit.toolkit.arrays import EPS, Array, Function, Values

_SIGN_BIT = np.int64(-(2**63))


def _rank(x: Array) -> Values:
    """Each float's place among all floats, so that neighbouring floats differ by one."""
    bits = np.array(x, dtype=float).view(np.int64)
    return np.where(bits < 0, _SIGN_BIT - bits, bits)


def _unrank(rank: Values) -> Values:
    return np.where(rank < 0, _SIGN_BIT - rank, rank).view(float)


def float_between(low: Array, high: Array) -> Values:
    """The float that has as many floats between it and `low` as between it and `high`."""
    below, above = _rank(low), _rank(high)
    return _unrank((below >> 1) + (above >> 1) + (below & above & 1))


def first_reaching(increasing: Function, target: Array, low: Values, high: Values) -> Values:
    """For each target, the least float in [low, high] at which the function reaches it."""
    below = _rank(np.broadcast_to(low, target.shape)) - 1
    above = _rank(np.broadcast_to(high, target.shape))
    while np.any(below + 1 < above):
        middle = np.where(
            below + 1 < above, (below >> 1) + (above >> 1) + (below & above & 1), above
        )
        reached = increasing(_unrank(middle)) >= target
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
        below = np.minimum(below, above - 1)
    return _unrank(above)


def _between_scales(low: float, high: float) -> float:
    if low < 0 < high:
        return 0.0
    near, far = sorted((abs(low), abs(high)))
    if far == math.inf:
        size = max(near * near * 100, 1.0) if near < 1e150 else near * 1e20
    elif near == 0:
        size = min(far * far / 100, 1.0) if far > 1e-150 else far / 1e20
    else:
        size = math.sqrt(near) * math.sqrt(far)
    return size if high > 0 else -size


def crossing(function: Callable[[float], float], low: float, high: float) -> float:
    """Where an increasing function passes zero; the nearer end if it does not."""
    from scipy.optimize import brentq

    if not low < high or function(low) >= 0:
        return low
    if function(high) <= 0:
        return high
    # Interpolation is no use across many orders of magnitude, so halve the exponent first.
    while not high - low < 1e3 * min(abs(low), abs(high)):
        middle = _between_scales(low, high)
        if not low < middle < high:
            return middle
        value = function(middle)
        if value == 0:
            return middle
        low, high = (middle, high) if value < 0 else (low, middle)
    unit = max(abs(low), abs(high))
    return float(
        brentq(function, low, high, xtol=max(1e-20 * unit, 5e-324), rtol=4 * EPS, maxiter=500)
    )
