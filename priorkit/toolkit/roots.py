"""Root finding that works at any scale, from 1e-300 to 1e300."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import scipy

from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.arrays import REAL_LINE, Array, Function, Interval, Values

_SIGN_BIT = np.int64(-(2**63))


def _rank(x: Array) -> Values:
    """Each float's place among all floats, so that neighbouring floats differ by one."""
    bits = np.array(x, dtype=float).view(np.int64)
    return np.where(bits < 0, _SIGN_BIT - bits, bits)


def _unrank(rank: Values) -> Values:
    return np.where(rank < 0, _SIGN_BIT - rank, rank).view(float)


def _middle_rank(below: Values, above: Values) -> Values:
    return (below >> 1) + (above >> 1) + (below & above & 1)  # Their sum could overflow.


def float_between(low: Array, high: Array) -> Values:
    """The float that has as many floats between it and `low` as between it and `high`."""
    return _unrank(_middle_rank(_rank(low), _rank(high)))


def first_reaching(increasing: Function, target: Array, low: Values, high: Values) -> Values:
    """For each target, the least float in [low, high] at which the function reaches it."""
    below = _rank(np.broadcast_to(low, target.shape)) - 1
    above = _rank(np.broadcast_to(high, target.shape))
    while np.any(below + 1 < above):
        middle = np.where(below + 1 < above, _middle_rank(below, above), above)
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


def _between(
    function: Callable[[float], float], ends: dict[float, float], tolerance: float
) -> float:
    """Brent's method, which is spared the function's known values at the bracket's two ends."""
    return float(
        scipy.optimize.brentq(
            lambda x: ends[x] if x in ends else function(x), *ends, xtol=tolerance, maxiter=500
        )
    )


def crossing(increasing: Callable[[float], float], low: float, high: float) -> float:
    """Where an increasing function passes zero; the nearer end if it does not.

    >>> math.isclose(crossing(lambda x: x - 3e-200, 0, math.inf), 3e-200)
    True
    """
    if not low < high or (at_low := increasing(low)) >= 0:
        return low
    if (at_high := increasing(high)) <= 0:
        return high
    # Interpolation is no use across many orders of magnitude, so halve the exponent first.
    while not high - low < 1e3 * min(abs(low), abs(high)):
        middle = _between_scales(low, high)
        if not low < middle < high or (value := increasing(middle)) == 0:
            return middle
        if value < 0:
            low, at_low = middle, value
        else:
            high, at_high = middle, value
    unit = max(abs(low), abs(high))
    return _between(increasing, {low: at_low, high: at_high}, max(1e-20 * unit, 5e-324))


def crossing_near(
    increasing: Callable[[float], float],
    guess: float,
    step: float,
    *,
    limits: Interval = REAL_LINE,
    tolerance: float = 1e-13,
) -> float:
    """Where an increasing function passes zero, bracketed by steps from `guess` that double.

    The result is NaN if the function reaches one of the `limits`, or is NaN, before it passes zero.

    >>> round(crossing_near(lambda x: x**3 - 1000, 0, step=1), 10)
    10.0
    """
    if not step > 0:
        raise wrong_argument("step", "positive", step)
    low, high = limits
    near = float(min(max(guess, low), high))
    at_near = increasing(near)
    if at_near == 0:
        return near
    direction = 1 if at_near < 0 else -1
    while not math.isnan(near + at_near) and near != (high if direction > 0 else low):
        far = min(max(near + direction * step, low), high)
        at_far = increasing(far)
        if direction * at_far >= 0:
            return _between(increasing, {near: at_near, far: at_far}, tolerance)
        near, at_near, step = far, at_far, 2.0 * step
    return math.nan
