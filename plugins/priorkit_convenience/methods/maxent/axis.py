"""A continuous support, stretched so that 1e-300 to 1e300 from an end is -700 to 700."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from priorkit_convenience.methods.maxent.dual import Array

REACH = 700.0


@dataclass(frozen=True)
class Axis:
    """The problem as a function of the stretched coordinate u.

    `terms(x)` has the log base density in row 0 and each constraint's gap below it. `centre` is
    used on the whole line, and `scale` wherever an end is infinite.
    """

    terms: Callable[[Array], Array]
    low: float
    high: float
    centre: float
    scale: float

    def position(self, u: Array) -> tuple[Array, Array]:
        """x, and log dx/du."""
        if math.isfinite(width := self.high - self.low):
            inset = width * special.expit(-np.abs(u))
            x = np.where(u < 0, self.low + inset, self.high - inset)
            return x, math.log(width) + special.log_expit(u) + special.log_expit(-u)
        if math.isfinite(self.low):
            return self.low + self.scale * np.exp(u), math.log(self.scale) + u
        if math.isfinite(self.high):
            return self.high - self.scale * np.exp(-u), math.log(self.scale) - u
        return self.centre + self.scale * np.sinh(u), math.log(self.scale / 2) + np.logaddexp(u, -u)

    def without(self, row: int) -> "Axis":
        """The same problem with one constraint left out."""
        return replace(self, terms=lambda x: np.delete(self.terms(x), row, axis=0))

    def coordinate(self, points: Sequence[float]) -> Array:
        """The u of each point that is inside the support."""
        x = np.array([point for point in points if self.low < point < self.high])
        if math.isinf(self.low) and math.isinf(self.high):
            return np.asarray(np.arcsinh((x - self.centre) / self.scale))
        above = x - self.low if math.isfinite(self.low) else self.scale
        below = self.high - x if math.isfinite(self.high) else self.scale
        return np.asarray(np.log(above) - np.log(below))

    def __call__(self, u: Array) -> Array:
        """The terms at u, with the base as a density in u."""
        x, log_slope = self.position(u)
        x = np.clip(x, np.nextafter(self.low, self.high), np.nextafter(self.high, self.low))
        terms = self.terms(x)
        # Floats run out 1e-16 from an end such as 1, where a term like log(1 - x) has mass still
        # to come. Such a term is linear in the log of the distance, so it can be carried on.
        for end, side, slopes in self._logarithmic_ends:
            near = side * u > 12
            terms[:, near] += np.outer(
                slopes,
                log_slope[near] - np.log(np.abs(x[near] - end)) - self._log_shortfall(u[near]),
            )
        terms[0] += log_slope
        return terms

    def _log_shortfall(self, u: Array) -> Array:
        """log(dx/du) less the log of the exact distance to the nearer finite end."""
        bounded = math.isfinite(self.high - self.low)
        return np.asarray(special.log_expit(np.abs(u)) * bounded)

    @cached_property
    def _logarithmic_ends(self) -> list[tuple[float, int, Array]]:
        ends = []
        for end, side in ((self.low, -1), (self.high, 1)):
            if end != 0 and math.isfinite(end):
                x = end - side * abs(end) * 2.0 ** np.array([-50, -45, -40])
                inner, outer = (np.diff(self.terms(x)) / np.diff(np.log(np.abs(x - end)))).T
                ends.append((end, side, np.where(abs(inner / outer - 1) < 1e-6, inner, 0.0)))
        return ends


def stretched(terms: Callable[[Array], Array], low: float, high: float, centre: float) -> Axis:
    """An axis on the scale of the problem: the distance within which every gap changes sign."""
    anchor = low if math.isfinite(low) else high if math.isfinite(high) else centre
    distances = 2.0 ** np.arange(-1000, 1001)
    nearest: float | Array = math.inf
    for side in [side for side, end in ((-1, low), (1, high)) if math.isinf(end)]:
        signs = np.sign(terms(anchor + side * distances)[1:])
        flipped = signs * signs[:, :1] < 0
        nearest = np.minimum(nearest, np.where(flipped, distances, np.inf).min(axis=1))
    found = np.extract(np.isfinite(nearest), nearest)
    return Axis(terms, low, high, centre, float(found.max()) if found.size else 1.0)
