"""Maxima of smooth functions, found in a few large vectorised calls and not many small ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

import priorkit as pk
from priorkit import toolkit

Curve = Callable[[pk.Array], pk.Array]

_POINTS, _TO_COEFFICIENTS, _ = toolkit.chebyshev_rule(13, ends=False)
_MOST_PEAKS = 4
_MOST_STEPS = 200


class Peak(NamedTuple):
    """`width` is the sd of the normal curve that fits exp(function) there, but at most 1."""

    position: pk.Values
    height: pk.Values
    width: pk.Values


def climb(
    function: Callable[[pk.Array, pk.Array], pk.Array],
    start: float,
    settings: pk.Array,
    noise: pk.Array,
    probe: pk.Array,
) -> Peak:
    """For each setting, the one peak of `function(x, setting)`, by Newton's method.

    `noise` is the function's rounding error, and `probe` the step of its finite differences.
    """
    peak = Peak(np.full(settings.shape, start), np.empty(settings.shape), np.empty(settings.shape))
    active = np.arange(settings.size)
    for _ in range(_MOST_STEPS):
        gap = probe[active]
        stencil = peak.position[active, None] + gap[:, None] * [-1, 0, 1]
        left, middle, right = function(stencil, settings[active, None]).T
        slope, bend = (right - left) / (2 * gap), (2 * middle - left - right) / gap**2
        step = slope / np.maximum(bend, np.abs(slope) / 1.5 + 1e-12)
        gain = slope * step / 2
        peak.position[active] += step
        peak.height[active] = middle + gain
        peak.width[active] = np.maximum(bend, 1) ** -0.5
        active = active[~(gain < 1e-9 + noise[active])]
        if not active.size:
            return peak
    raise pk.AccuracyError("the search for the population's centre did not settle")


def peaks(
    function: Curve, low: float, high: float, step: float, level: float = -np.inf, noise: float = 0
) -> list[Peak]:
    """The highest local maxima, best first, from a scan that grows while it is best at an edge.

    Ripples within `noise` of `level`, where the function levels off, are not peaks.
    """
    grid = np.arange(low, high + step, step)
    heights = function(grid)
    while (best := int(heights.argmax())) in (0, grid.size - 1) and heights[best] > level + noise:
        if grid.size > _MOST_STEPS * 4:
            raise pk.AccuracyError("no best spread between the groups was found")
        more = grid[best] + step * (np.arange(1, 9) if best else np.arange(-8, 0))
        at = grid.size if best else 0
        grid, heights = np.insert(grid, at, more), np.insert(heights, at, function(more))
    found = toolkit.peak_indices(heights)
    highest = found[np.abs(heights[found] - level) > noise][:_MOST_PEAKS]
    refined = (_summit(function, grid[index], step) for index in highest)
    return sorted(refined, key=lambda peak: -peak.height)


def _summit(function: Curve, near: float, reach: float) -> Peak:
    """The top of an interpolating polynomial, whose wide stencil also averages out rounding."""
    heights = function(near + reach * _POINTS)
    if not np.isfinite(heights).all():
        raise pk.AccuracyError("the hyperprior is not smooth and positive around the peak")
    curve = _TO_COEFFICIENTS @ (heights - heights.max())
    slope = chebyshev.chebder(curve)
    candidates = np.clip(np.append(chebyshev.chebroots(slope).real, 0), -1, 1)
    tops = chebyshev.chebval(candidates, curve)
    top = candidates[tops.argmax()]
    bend = -chebyshev.chebval(top, chebyshev.chebder(slope)) / reach**2
    return Peak(near + reach * top, heights.max() + tops.max(), max(bend, 1) ** -0.5)
