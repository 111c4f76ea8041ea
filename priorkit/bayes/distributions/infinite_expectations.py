"""Expectations that are infinite only because of what lies beyond the range of a float."""

from __future__ import annotations

import math

import numpy as np

from priorkit.toolkit.arrays import Function, Interval, floats

_FAR = 1e100
_DISTANCES = 2.0 ** np.arange(-20, 44)


def infinite_tails(
    log_density: Function, support: Interval, function: Function, power: int
) -> float:
    """The sum of ±inf for each tail in which the function outgrows the density; else 0.

    A t with many degrees of freedom is as thin as a normal until long after exp(x) has overflowed,
    so no integral can see that its power law loses in the end.
    """
    total = 0.0
    for side, end in zip((-1, 1), support, strict=True):
        if math.isfinite(end):
            continue
        fall = -float(log_density(floats([side * _FAR]))[0])
        # An integral sees the heaviest tails for itself, and the lightest outrun any exponential.
        if not 700 < fall < 1e90:
            continue
        x = side * _DISTANCES
        x = x[(x > support[0]) & (x < support[1])]
        values = function(x)
        overflows = np.flatnonzero(np.isinf(values) & (np.abs(x) > 1))
        if not len(overflows) or overflows[0] < 3 or np.isfinite(values[overflows[0] :]).any():
            continue
        last = slice(overflows[0] - 3, overflows[0])
        rises = np.diff(np.log(np.abs(values[last])))
        # The log of the function grows like x to this power.
        growth = np.log2(rises[1] / rises[0])
        if rises[0] > 5 and growth * math.log(_FAR) > math.log(fall) + 20:
            total += float(values[overflows[0]]) ** power
    return total
