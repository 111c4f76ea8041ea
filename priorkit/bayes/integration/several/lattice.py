"""The trapezoid rule, on a lattice that follows the peaks' shape and grows to cover the mass.

For a smooth density its error falls exponentially with the number of points along each axis.
"""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from priorkit.bayes.integration.several.peaks import Peaks
from priorkit.bayes.integration.several.target import Rule, Target
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Values, floats
from priorkit.toolkit.special import log_sum_exp

# A cell's three indices are packed into one integer.
_BITS = 20
_MIDDLE = 2 ** (_BITS - 1)


def triangular(frame: Array) -> Array:
    """The lower triangular frame that describes the same ellipsoid."""
    lower = floats(np.linalg.qr(frame.mT, mode="r")).mT
    return floats(lower * np.sign(np.diagonal(lower, axis1=-2, axis2=-1))[..., None, :])


def _distinct(keys: Values) -> Values:
    keys = np.sort(keys, axis=None)
    return keys[np.append(True, keys[1:] != keys[:-1])] if len(keys) else keys


@dataclass(frozen=True)
class Grid:
    """Cells of one `step`. Beyond `bend` standard deviations they grow, to reach long tails.

    The frame is triangular, so all the cells of a row share their value of one parameter. Arrays of
    cells and places are stored column by column, since numpy is slow along a short last axis.
    """

    centre: Array
    frame: Array
    bend: float
    step: float
    # How many times as long the step is within a row.
    length: float = 1.0

    @classmethod
    def around(cls, peaks: Peaks, step: float, first: int) -> Grid:
        count = peaks.places.shape[1]
        order = np.roll(np.arange(count), -first)
        # Adding the peaks' precisions gives cells that are small enough for each of them.
        relative = np.linalg.solve(peaks.frames, peaks.frames[0]).reshape(-1, count)
        shared = peaks.frames[0] @ np.linalg.inv(np.linalg.qr(relative, mode="r"))
        frame = triangular(shared[order])[np.argsort(order)]
        apart = np.abs(np.linalg.solve(frame, (peaks.places - peaks.places[0]).T)).max()
        return cls(peaks.places[0], frame, 3.5 * len(peaks) ** 0.5 + 2 * apart, step)

    @cached_property
    def offset(self) -> Array:
        return floats((np.arange(1, len(self.centre) + 1) * 0.618 + 7.3 * self.step) % 1 - 0.5)

    @cached_property
    def _steps(self) -> Array:
        return self.step * floats([1, self.length, self.length][: len(self.centre)])

    @cached_property
    def _shifts(self) -> Values:
        return _BITS * np.arange(len(self.centre))[::-1]

    @cached_property
    def units(self) -> Values:
        return 1 << self._shifts

    @cached_property
    def _log_volume(self) -> float:
        return float(np.linalg.slogdet(self.frame * self._steps)[1])

    def cells(self, keys: Values) -> Values:
        return ((keys >> self._shifts[:, None]) & (2**_BITS - 1)).T - _MIDDLE

    def keys_at(self, places: Array) -> Values:
        straight = np.linalg.solve(self.frame, (places - self.centre).T).T
        cells = np.rint(self.bend * np.arcsinh(straight / self.bend) / self._steps - self.offset)
        return (cells.clip(-_MIDDLE + 9, _MIDDLE - 9).astype(np.int64) + _MIDDLE) @ self.units

    def locate(self, cells: Values) -> tuple[Array, Array]:
        """The place of each cell, and the log of its volume."""
        angles = (cells + self.offset) * (self._steps / self.bend)
        places = self.centre + (self.frame @ (self.bend * np.sinh(angles.T))).T
        return places, np.log(np.cosh(angles).prod(axis=1)) + self._log_volume

    def neighbours(self, *, corners: bool) -> Values:
        if not corners:
            return np.concatenate([self.units, -self.units])
        return np.array(list(itertools.product([-1, 0, 1], repeat=len(self.units)))) @ self.units


@dataclass(frozen=True)
class Lattice(Rule):
    grid: Grid
    keys: Values

    def heavy_places(self, depth: float) -> Array:
        """Those whose mass is within `depth` factors of e of the heaviest."""
        return floats(self.places[self.weights > math.exp(-depth) * self.weights.max()])

    def draw(self, target: Target, count: int, rng: np.random.Generator) -> Array:
        """Independent places, by rejection under a roof that is level over each cell."""
        order = np.argsort(self.keys)
        keys, logs = self.keys[order], np.log(self.weights[order])
        roof = logs
        for shift in self.grid.neighbours(corners=True):
            found = np.searchsorted(keys, keys + shift).clip(max=len(keys) - 1)
            roof = np.maximum(roof, np.where(keys[found] == keys + shift, logs[found], -np.inf))
        roof = roof + 0.3 * self.grid.step**2 * len(self.grid.centre) / 2
        room, kept = np.exp(roof).sum(), [self.places[:0]]
        while (wanted := count - sum(map(len, kept))) > 0:
            size = min(math.ceil(1.05 * room * wanted) + 20, 200_000)
            chosen = rng.choice(len(keys), size, p=np.exp(roof) / room)
            cells = self.grid.cells(keys[chosen])
            places, volumes = self.grid.locate(cells + rng.random(cells.shape) - 0.5)
            target.effort = 0
            chances = np.exp(target(places) + volumes - self.log_size - roof[chosen])
            if (chances - 1).clip(min=0).sum() > 0.5 + 1e-5 * size:
                raise AccuracyError(
                    f"the density has a spike near {target.shown(places[chances.argmax()])} that "
                    "its integral missed: name that place with points="
                )
            kept.append(places[rng.random(size) < chances])
        return np.concatenate(kept)[:count]


def fill(target: Target, grid: Grid, seeds: Array, depth: float, most: int) -> Lattice | None:
    """Spread from the seeds until the mass is `depth` factors of e down; None past `most` cells."""
    spread = np.linalg.norm(grid.frame, axis=1)
    centre, above, below = target.values(grid.centre + np.outer([0, 1, -1], spread))
    steps = grid.neighbours(corners=False)
    fresh = _distinct(np.add.outer(np.append(steps, 0), grid.keys_at(seeds)))
    visited, top, parts = fresh, -math.inf, []
    while len(fresh):
        cells = grid.cells(fresh)
        if len(visited) > most or np.abs(cells).max() > min(12 * grid.bend / grid.step, 5e5):
            return None
        places, volumes = grid.locate(cells)
        logs = target(places)
        parts.append((fresh, places, logs, masses := logs + volumes))
        top = max(top, masses.max())
        # A far cell counts for more, since the variance must be right too.
        far = np.log1p((((target.values(places) - centre) / (above - below)) ** 2).sum(axis=1))
        near = _distinct(np.add.outer(steps, fresh[masses + far > top - depth]))
        fresh = near[visited[np.searchsorted(visited, near).clip(max=len(visited) - 1)] != near]
        visited = np.sort(np.concatenate([visited, fresh]))
    keys, places, logs, masses = map(np.concatenate, zip(*parts, strict=True))
    if top == -math.inf:
        return None
    log_size = float(log_sum_exp(masses))
    return Lattice(log_size, places, np.exp(masses - log_size), logs, grid, keys)
