"""The density of one parameter, with the others integrated out, as a table of polynomials."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.polynomial import chebyshev

from priorkit.bayes.integration.several.lattice import Lattice
from priorkit.bayes.integration.several.lines import FITTED_SHARES, SHARP, TO_SERIES, roughness
from priorkit.bayes.integration.several.nested import Pass
from priorkit.bayes.integration.several.target import Axis
from priorkit.toolkit.arrays import Array, Mask, Values, floats
from priorkit.toolkit.coordinates import Coordinate


@dataclass(frozen=True)
class Tail:
    """Beyond the table, the log density goes on in a straight line."""

    log: float
    decay: float
    # Whether it was seen to be straight, or to end. If not, the line is only a stand-in.
    known: bool


@dataclass(frozen=True)
class Profile:
    """Each panel's polynomial gives the density of the `coordinate`, or its log, below `tops`."""

    coordinate: Coordinate
    edges: Array
    series: Array
    tops: Array
    in_logs: Mask
    known: Mask
    tails: tuple[Tail, Tail]

    @classmethod
    def through(
        cls, coordinate: Coordinate, edges: Array, logs: Array, known: Mask, *, ended: Mask
    ) -> Profile:
        tops = logs.max(axis=1, initial=-1e308)
        falls = logs - tops[:, None]
        rough = roughness(falls)
        in_logs = (rough < 1e-7) | ((rough < SHARP) & (tops < tops.max() - 7))
        in_logs |= rough * np.exp(falls).mean(axis=1) < roughness(np.exp(falls))
        # Where it is not known the mass is negligible, and a wavy polynomial would add false peaks.
        level = np.where(known[:, None], falls, falls.min(axis=1, keepdims=True).clip(min=-1e4))
        in_logs |= ~known
        series = np.where(in_logs[:, None], level, np.exp(falls)) @ TO_SERIES
        tails = []
        for side, row in enumerate((0, -1)):
            end, width = 2 * side - 1, np.diff(edges)[row]
            slopes = chebyshev.chebval(end * floats([0.5, 0.75, 1]), chebyshev.chebder(series[row]))
            decays = -end * slopes * 2 / width
            straight = in_logs[row] and np.ptp(decays) < 1e-4 * min(width, 1)
            decay = float(decays[1 if straight else 2])
            # Whether a moment exists can turn on an exact power.
            if straight and abs(decay - round(decay)) < 1e-4:
                decay = round(decay)
            goes_on = in_logs[row] and decay > 0 and not ended[side]
            log = logs[row, -side] if goes_on else -math.inf
            tails.append(Tail(log, decay if goes_on else 1, bool(straight or ended[side])))
        return cls(coordinate, edges, series, tops, in_logs, known, (tails[0], tails[1]))

    def _rows(self, u: Array) -> Values:
        return (np.searchsorted(self.edges, u) - 1).clip(0, len(self.series) - 1)

    def __call__(self, x: Array) -> Array:
        """The log density of the parameter itself."""
        u = self.coordinate.to_line(self.coordinate.strictly_inside(np.ravel(x))).clip(-800, 800)
        rows = self._rows(u)
        t = 2 * (u - self.edges[rows]) / (self.edges[rows + 1] - self.edges[rows]) - 1
        logs: Values = chebyshev.chebval(t.clip(-1, 1), self.series[rows].T, tensor=False)
        logs = self.tops[rows] + np.where(self.in_logs[rows], logs, np.log(logs.clip(min=0)))
        for tail, gap in zip(self.tails, (self.edges[0] - u, u - self.edges[-1]), strict=True):
            logs = np.where(gap > 0, tail.log - tail.decay * gap, logs)
        return floats(logs - self.coordinate.log_stretch(u)).reshape(np.shape(x))

    def covers(self, x: Array) -> Mask:
        """Where the density is known to a small relative error. Elsewhere it is negligible."""
        u = self.coordinate.to_line(x)
        inside = np.where(u < self.edges[0], self.tails[0].known, self.known[self._rows(u)])
        return np.where(u > self.edges[-1], self.tails[1].known, inside) | ~np.isfinite(u)

    @property
    def breaks(self) -> Array:
        """The values at which the density jumps."""
        signs = (-1.0) ** np.arange(self.series.shape[1])
        ends = np.stack([self.series @ signs, self.series.sum(axis=1)])
        starts, stops = np.where(self.in_logs, np.exp(ends), ends) * np.exp(self.tops)
        jumps = np.abs(np.append(starts, 0) - np.append(0, stops)) > 1e-6 * starts.max()
        return self.coordinate.from_line(self.edges[jumps])


def profile_of_pass(done: Pass) -> Profile:
    panels = done.outer
    first, last = np.flatnonzero(panels.known & (panels.log_mass > -np.inf))[[0, -1]]
    empty = np.concatenate([[False], panels.log_mass == -np.inf, [False]])
    narrow = np.concatenate([[False], panels.high - panels.low < 1e-8, [False]])
    ended = (empty | narrow)[[first, last + 2]]
    panels = panels.take(slice(first, last + 1))
    coordinate = done.nested.layout.coordinates[done.nested.order[0]]
    edges = np.append(panels.low, panels.high[-1])
    return Profile.through(
        coordinate, edges, panels.logs - done.rule.log_size, panels.known, ended=ended
    )


def profile_of_lattice(lattice: Lattice, index: int, axis: Axis) -> Profile | None:
    """A spline through the sums of the lattice's rows; None if they are not good enough."""
    grid, cells = lattice.grid, lattice.grid.cells(lattice.keys)
    rows = cells[:, 0] - cells[:, 0].min()
    sums = np.bincount(rows, lattice.weights)
    first, last = np.flatnonzero(sums > 3e-11)[[0, -1]]
    # Every other cell of a row is a rule too, whose error is about the root of the whole row's.
    halves = [np.bincount(rows, lattice.weights * (-1.0) ** column) for column in cells.T[1:]]
    doubts = (np.abs(halves).max(axis=0, initial=0) / sums)[first : last + 1]
    if (
        not (doubts**2 < np.clip(3e-8 / sums[first : last + 1], 1e-6, 1e-3)).all()
        or last - first < 20
    ):
        return None
    angles = (
        (np.arange(first, last + 1) + cells[:, 0].min() + grid.offset[0]) * grid.step / grid.bend
    )
    sums, centre, scale = (
        sums[first : last + 1],
        grid.centre[index],
        grid.frame[index, 0] * grid.bend,
    )
    logs = np.log(sums * grid.bend / grid.step)
    if not np.isfinite(logs).all():
        return None
    coordinate, u = Coordinate(-math.inf, math.inf, centre, scale), angles
    if axis.coordinate is not None:
        coordinate, u = axis.coordinate, centre + scale * np.sinh(angles)
        logs -= np.log(scale * np.cosh(angles))
    sparse = scipy.interpolate.make_interp_spline(angles[::2], logs[::2], 9)
    if np.abs(sparse(angles) - logs) @ sums > 3e-6:
        return None
    spline = scipy.interpolate.make_interp_spline(angles, logs, 9)
    edges = np.append(u[:-1:2], u[-1])
    nodes = edges[:-1, None] + np.diff(edges)[:, None] * FITTED_SHARES
    values = spline(nodes if axis.coordinate is None else np.arcsinh((nodes - centre) / scale))
    known, ended = np.ones(len(values), bool), np.zeros(2, bool)
    return Profile.through(coordinate, edges, values, known, ended=ended)
