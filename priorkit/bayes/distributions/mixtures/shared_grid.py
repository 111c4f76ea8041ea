"""The grids of many distributions as one, no finer anywhere than the finest of them is there."""

import math
from dataclasses import dataclass

import numpy as np

from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.coordinates import Coordinate


@dataclass(frozen=True)
class SharedGrid:
    """Points between `low` and `high`, on a scale that is logarithmic toward a finite end.

    Each point is rounded to a multiple of a power of two, which is about the distance to its
    neighbours. Distributions that overlap then share their points, so that a thousand of them
    need hardly more than one.
    """

    low: float
    high: float

    def to_line(self, x: Array) -> Array:
        if math.isinf(self.low) and math.isinf(self.high):
            return floats(np.clip(x, -1e300, 1e300))
        return floats(np.clip(Coordinate(self.low, self.high).to_line(x), -690, 690))

    def from_line(self, u: Array) -> Array:
        is_whole_line = math.isinf(self.low) and math.isinf(self.high)
        return u if is_whole_line else Coordinate(self.low, self.high).from_line(u)

    def _is_faithful(self, x: Array) -> Array:
        """Whether each row survives the change of scale, which a narrow one far out does not."""
        error = np.abs(self.from_line(self.to_line(x)) - x).max(axis=-1, keepdims=True)
        return np.asarray(error < 1e-3 * np.ptp(x, axis=-1, keepdims=True))

    def rounded(self, rows: Array) -> Array:
        """Each row, which must be in order, with its points moved on to the lattice."""
        if rows.shape[-1] < 2:
            return rows
        u = self.to_line(rows)
        gaps = np.diff(u)
        gaps = np.where(gaps > 0, gaps, np.inf)
        before, after = (
            np.concatenate(sides, axis=-1)
            for sides in ([gaps[..., :1], gaps], [gaps, gaps[..., -1:]])
        )
        step = 2.0 ** np.floor(np.log2(np.minimum(before, after)))
        moved = self.from_line(np.round(u / step) * step)
        return floats(np.where(np.isfinite(moved) & self._is_faithful(rows), moved, rows))

    def subdivided(self, x: Array, pieces: int) -> Array:
        """The points, with each gap between them cut into this many pieces."""
        places = np.arange((len(x) - 1) * pieces + 1) / pieces
        between = self.from_line(np.interp(places, np.arange(len(x)), self.to_line(x)))
        between[::pieces] = x
        return floats(np.unique(between))
