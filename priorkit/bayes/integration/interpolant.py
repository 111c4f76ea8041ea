"""A polynomial that stands in for a smooth function which is costly to call."""

from __future__ import annotations

import numpy as np
from numpy.polynomial import Chebyshev

from priorkit.toolkit.arrays import Array, Function, floats
from priorkit.toolkit.chebyshev import chebyshev_rule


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
