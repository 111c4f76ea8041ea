"""A maximum-entropy problem on an interval, restated on the whole line."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from priorkit.toolkit import Array, Coordinate

# In the stretched coordinate, this is 1e-300 or 1e300 from an end.
REACH = 700.0


@dataclass(frozen=True)
class StretchedProblem:
    """The problem as a function of the stretched coordinate u.

    `terms(x)` has the log base density in row 0 and each constraint's gap below it.
    """

    terms: Callable[[Array], Array]
    coordinate: Coordinate

    def without(self, row: int) -> "StretchedProblem":
        """The same problem with one constraint left out."""
        return replace(self, terms=lambda x: np.delete(self.terms(x), row, axis=0))

    def marks(self, points: Sequence[float]) -> Array:
        """The u of each point that is inside the support."""
        low, high = self.coordinate.low, self.coordinate.high
        return self.coordinate.to_line([point for point in points if low < point < high])

    def __call__(self, u: Array) -> Array:
        """The terms at u, with the base as a density in u."""
        x = self.coordinate.strictly_inside(self.coordinate.from_line(u))
        log_stretch = self.coordinate.log_stretch(u)
        terms = self.terms(x)
        # Floats run out 1e-16 from an end such as 1, where a term like log(1 - x) has mass still
        # to come. Such a term is linear in the log of the distance, so it can be carried on.
        for end, side, slopes in self._logarithmic_ends:
            near = side * u > 12
            log_distance = log_stretch[near]
            if math.isfinite(self.coordinate.high - self.coordinate.low):
                log_distance -= special.log_expit(np.abs(u[near]))
            terms[:, near] += np.outer(slopes, log_distance - np.log(np.abs(x[near] - end)))
        terms[0] += log_stretch
        return terms

    @cached_property
    def _logarithmic_ends(self) -> list[tuple[float, int, Array]]:
        ends = []
        for end, side in ((self.coordinate.low, -1), (self.coordinate.high, 1)):
            if end != 0 and math.isfinite(end):
                x = end - side * abs(end) * 2.0 ** np.array([-50, -45, -40])
                inner, outer = (np.diff(self.terms(x)) / np.diff(np.log(np.abs(x - end)))).T
                ends.append((end, side, np.where(abs(inner / outer - 1) < 1e-6, inner, 0.0)))
        return ends


def stretched(
    terms: Callable[[Array], Array], low: float, high: float, centre: float
) -> StretchedProblem:
    """The problem on its own scale: the distance within which every gap changes sign."""
    anchor = low if math.isfinite(low) else high if math.isfinite(high) else centre
    distances = 2.0 ** np.arange(-1000, 1001)
    nearest: float | Array = math.inf
    for side in [side for side, end in ((-1, low), (1, high)) if math.isinf(end)]:
        signs = np.sign(terms(anchor + side * distances)[1:])
        flipped = signs * signs[:, :1] < 0
        nearest = np.minimum(nearest, np.where(flipped, distances, np.inf).min(axis=1))
    found = np.extract(np.isfinite(nearest), nearest)
    scale = float(found.max()) if found.size else 1.0
    return StretchedProblem(terms, Coordinate(low, high, centre, scale))
