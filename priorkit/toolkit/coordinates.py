"""Placing points along an interval, which may be infinite or have mass very near an end."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Interval


@dataclass(frozen=True)
class Coordinate:
    """A coordinate u that stretches the interval (low, high) over the whole real line.

    It is logarithmic toward both ends, so a power law is a straight line in it. `scale` is the
    unit wherever an end is infinite, and `centre` is where u is 0 if both are.

    >>> float(Coordinate(2, 4).from_line(0))
    3.0
    """

    low: float
    high: float
    centre: float = 0.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise BayesError(f"a range needs low < high, not ({self.low:g}, {self.high:g})")

    def to_line(self, values: ArrayLike) -> Array:
        """The u of each value."""
        x = np.asarray(values, dtype=float)
        if math.isinf(self.low) and math.isinf(self.high):
            return np.asarray(np.arcsinh((x - self.centre) / self.scale))
        above = np.log(x - self.low) if math.isfinite(self.low) else math.log(self.scale)
        below = np.log(self.high - x) if math.isfinite(self.high) else math.log(self.scale)
        return np.asarray(above - below)

    def from_line(self, coordinates: ArrayLike) -> Array:
        """The value at each u. Far enough out, it rounds to an end."""
        u = np.asarray(coordinates, dtype=float)
        if math.isinf(self.low) and math.isinf(self.high):
            return np.asarray(self.centre + self.scale * np.sinh(u))
        if math.isinf(self.low):
            return np.asarray(self.high - self.scale * np.exp(-u))
        if math.isinf(self.high):
            return np.asarray(self.low + self.scale * np.exp(u))
        odds = np.exp(-np.abs(u))
        gap = (self.high - self.low) * odds / (1 + odds)
        return np.asarray(np.where(u < 0, self.low + gap, self.high - gap))

    def strictly_inside(self, values: Array) -> Array:
        """The values, with any that has rounded to an end moved to the nearest float inside."""
        return values.clip(math.nextafter(self.low, self.high), math.nextafter(self.high, self.low))

    def log_stretch(self, u: Array) -> Array:
        """log dx/du, which turns a log density in x into one in u."""
        if math.isinf(self.low) and math.isinf(self.high):
            return np.logaddexp(u, -u) + math.log(self.scale / 2)
        if math.isinf(self.low):
            return math.log(self.scale) - u
        if math.isinf(self.high):
            return math.log(self.scale) + u
        size = np.abs(u)
        return np.asarray(math.log(self.high - self.low) - size - 2 * np.log1p(np.exp(-size)))

    def limits(self, reach: float, floats: int) -> Interval:
        """The range of u within `reach` of 0 that stays `floats` roundings clear of each end."""
        low, high = -reach, reach
        if math.isfinite(self.low):
            low = max(low, float(self.to_line(self.low + floats * math.ulp(self.low))))
        if math.isfinite(self.high):
            high = min(high, float(self.to_line(self.high - floats * math.ulp(self.high))))
        return low, high


def spaced_out(points: Iterable[tuple[float, float]]) -> list[float]:
    """Of pairs (point, spacing), the finite points that are their spacing beyond the last one kept.

    >>> spaced_out([(3, 1), (0, 1), (0.5, 1)])
    [0, 3]
    """
    kept: list[float] = []
    for point, spacing in sorted(pair for pair in points if math.isfinite(pair[0])):
        if not kept or point - kept[-1] >= spacing:
            kept.append(point)
    return kept
