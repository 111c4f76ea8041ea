"""Finding the peaks among a function's values, and zooming in on one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from priorkit.toolkit.arrays import Array, Function

# Even in four parts at a time, this many rounds reach the last digits of a float.
_MOST_ROUNDS = 24


def peak_indices(heights: Array, *, ends: bool = False) -> NDArray[np.intp]:
    """The indices of the local maxima, highest first. With `ends`, the first and last may be one.

    >>> peak_indices(np.array([5, 1, 2, 0, 3, 3, 1]))
    array([4, 2])
    """
    padded = np.concatenate([[-np.inf], heights, [-np.inf]]) if ends else heights
    middle = padded[1:-1]
    found = np.flatnonzero((middle > padded[:-2]) & (middle >= padded[2:]))
    found = found[np.argsort(-middle[found], kind="stable")]
    return found if ends else found + 1


class Zoom(NamedTuple):
    """Three points, of which the middle one is the highest found, and the heights at them."""

    points: Array
    heights: Array

    @property
    def position(self) -> float:
        return float(self.points[1])

    @property
    def width(self) -> float:
        return float(self.points[2] - self.points[0])

    @property
    def fall(self) -> float:
        """How far the lower neighbour is below the top."""
        return float(self.heights[1]) - float(self.heights.min())


def zoom_in(
    function: Function,
    points: Array,
    heights: Array,
    *,
    fall: float = 0.0,
    parts: int = 16,
    snap: Function | None = None,
) -> Zoom:
    """Close in on the highest of some rising `points`, at which the function has these `heights`.

    The function need not be smooth. Each round is one call, which cuts both sides of the top into
    `parts`. It stops once the top's neighbours are within `fall` of it, or floats can tell no more.
    `snap` moves points to where the function is defined, as `np.round` does for counts.

    >>> kink, x = lambda x: -abs(x - 0.3), np.array([0.0, 0.5, 1.0])
    >>> round(zoom_in(kink, x, kink(x)).position, 14)
    0.3
    """
    shares = np.arange(parts) / parts
    for rounds_left in range(_MOST_ROUNDS, -1, -1):
        heights = np.fmax(heights, -np.inf)  # NaN counts as lowest.
        tops = np.flatnonzero(heights == heights.max())
        around = [max(tops[0] - 1, 0), tops[len(tops) // 2], min(tops[-1] + 1, len(points) - 1)]
        zoom = Zoom(points[around], heights[around])
        if zoom.fall < fall or not rounds_left:
            break
        low, top, high = zoom.points.tolist()
        # Zero is where a peak most often is, and no cut would land on it.
        exact = [0.0, high] if low < 0 < high else [high]
        closer = np.concatenate([low + (top - low) * shares, top + (high - top) * shares, exact])
        points = np.unique(closer if snap is None else snap(closer))
        if len(points) <= around[2] - around[0] + 1:
            break
        heights = function(points)
    return zoom
