"""Many integrals along lines at once, each on panels of its own.

A panel's polynomial follows the log of the function where it can, since that is nearly a parabola,
and the function itself where it cannot, as beside a zero.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre

from priorkit.toolkit.arrays import EPS, Array, Interval, Mask, Values, floats

_DEGREE = 12
# The end nodes are just inside, so that a jump at the very end belongs to the right panel.
FITTED_SHARES = (1 + chebyshev.chebpts2(_DEGREE + 1) * (1 - 1e-10)) / 2
# One more node beside each end shows the slope there, so no peak can hide in the last gap.
SHARES = np.insert(FITTED_SHARES, [1, _DEGREE], [1e-8, 1 - 1e-8])
FITTED = np.delete(np.arange(len(SHARES)), [1, _DEGREE + 1])
TO_SERIES = floats(np.linalg.inv(chebyshev.chebvander(2 * FITTED_SHARES - 1, _DEGREE)).T)
_GAUSS_NODES, _GAUSS_WEIGHTS = legendre.leggauss(48)
_TO_GAUSS = TO_SERIES @ chebyshev.chebvander(_GAUSS_NODES, _DEGREE).T
_WEIGHTS = _TO_GAUSS @ _GAUSS_WEIGHTS / 2
# Gauss's rule is exact for the exponential of a polynomial that falls no further than this.
_STEEPEST = 80.0
SHARP = 1e-5


class Found(NamedTuple):
    """A function's logs at some points, and their errors."""

    logs: Array
    errors: Values
    # Each value may be the integral along another line, which has this number.
    inner: Values


# This maps the numbers of some lines, and a row of points on each, to what is found there.
Evaluate = Callable[[Values, Array], Found]


@dataclass(frozen=True)
class Panels:
    line: Values
    low: Array
    high: Array
    logs: Array
    inner: Values
    # These share the panel's mass among its nodes.
    weights: Array
    in_logs: Mask
    log_mass: Array
    log_error: Array
    # Whether its density is known to a small relative error, or it is too narrow to matter.
    known: Mask

    def take(self, rows: Values) -> Panels:
        return Panels(*(column[rows] for column in vars(self).values()))

    def nodes(self) -> Array:
        return self.low[:, None] + (self.high - self.low)[:, None] * FITTED_SHARES

    def draw(self, lines: Values, rng: np.random.Generator) -> Array:
        """A point on each of these lines, in proportion to the function."""
        own = self.take(np.argsort(self.line, kind="stable"))
        totals = log_totals(own.line, own.log_mass, own.line.max() + 1)
        below = np.append(0, np.cumsum(np.exp(own.log_mass - totals[own.line])))
        first, after = (np.searchsorted(own.line, lines, side) for side in ("left", "right"))
        levels = below[first] + rng.random(len(lines)) * (below[after] - below[first])
        own = own.take((np.searchsorted(below, levels) - 1).clip(first, after - 1))
        logs = own.logs - own.logs.max(axis=1, keepdims=True)
        series = np.where(own.in_logs[:, None], logs, np.exp(logs)) @ TO_SERIES
        shares, waiting = np.empty(len(lines)), np.arange(len(lines))
        while len(waiting):
            shares[waiting] = rng.random(len(waiting))
            heights = chebyshev.chebval(2 * shares[waiting] - 1, series[waiting].T, tensor=False)
            heights = np.where(own.in_logs[waiting], np.exp(heights), heights)
            waiting = waiting[4 * rng.random(len(waiting)) > heights]
        return own.low + shares * (own.high - own.low)


def joined(parts: list[Panels]) -> Panels:
    return Panels(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def log_totals(line: Values, logs: Array, count: int) -> Array:
    tops = np.full(count, -1e308)
    np.maximum.at(tops, line, logs)
    return floats(tops + np.log(np.bincount(line, np.exp(logs - tops[line]), count)))


def roughness(values: Array) -> Array:
    """How far each row's polynomial may be from the function; inf if that is not known."""
    return floats(np.fmin(np.abs(values @ TO_SERIES[:, -2:]).sum(axis=1), np.inf))


@dataclass(frozen=True)
class Demands:
    limits: Interval
    tolerance: float
    # A line whose log is below this is of no account.
    floor: float
    most_panels: int
    # The mass is followed until it is this many factors of e down.
    depth: float = 21.0
    # For a table of the density: panels wider than this must have a small relative error.
    resolution: float = np.inf
    # For a table: the log of a weight, which says how much each place counts in a variance.
    leverage: Callable[[Array], Array] | None = None
    # This is told of a line that runs level or uphill far out, and on which side.
    on_endless: Callable[[int], None] | None = None


class Lines:
    """The integrals along lines, each of which starts as the panels between its row of `cuts`."""

    def __init__(self, evaluate: Evaluate, cuts: Array, demands: Demands) -> None:
        self.evaluate, self.demands, self.count = evaluate, demands, len(cuts)
        cuts = np.sort(cuts.clip(*demands.limits), axis=1)
        self.reach = np.stack([cuts[:, 0], np.fmax.reduce(cuts, axis=1)], axis=1)
        self.first_reach = self.reach.copy()
        # At these sides a line reached the limit of floats: the log of the mass that is left out.
        self.left_out = np.full((self.count, 2), -np.inf)
        # Each cliff is a line, the point beyond it, and the log just before it.
        self.cliffs: list[tuple[Values, Array, Array]] = []
        self._least = np.full(self.count, demands.floor)
        self._done = np.full(self.count, -np.inf)
        self._spent = np.zeros(self.count)
        line, column = np.nonzero(cuts[:, 1:] > cuts[:, :-1])
        waiting: tuple[Values, ...] = (line, cuts[line, column], cuts[line, column + 1])
        parts: list[Panels] = []
        while len(waiting[0]) or not parts:
            accepted, waiting = self._round(*waiting)
            parts.append(accepted)
        self.panels = panels = joined(parts)
        self.logs = log_totals(panels.line, panels.log_mass, self.count)
        errors = log_totals(panels.line, panels.log_error, self.count)
        errors = np.logaddexp(errors, self.left_out.max(axis=1))
        self.errors = np.where(self.logs > -np.inf, np.exp(np.fmin(errors - self.logs, 0)), 0)

    def _round(self, line: Values, low: Array, high: Array) -> tuple[Panels, tuple[Values, ...]]:
        width, demands = high - low, self.demands
        x = low[:, None] + width[:, None] * SHARES
        found = self.evaluate(line, x)
        logs, top = found.logs[:, FITTED], found.logs.max(axis=1, initial=-1e308)
        falls, unit = logs - top[:, None], top + np.log(width)
        heights, rough = np.exp(falls), roughness(falls)
        weights, error = heights * _WEIGHTS, roughness(heights)
        mass = weights.sum(axis=1)
        in_logs = (falls.min(axis=1) > -_STEEPEST) & (rough * mass < error) & (rough < 0.01)
        dense = np.exp(falls[in_logs] @ _TO_GAUSS) * (_GAUSS_WEIGHTS / 2)
        weights[in_logs], mass[in_logs] = dense @ _TO_GAUSS.T, dense.sum(axis=1)
        error = np.where(
            in_logs, rough * mass, error + (heights.max(axis=1) < 0.5) * (top > -1e308)
        )
        inherited = np.broadcast_to(found.errors, x.shape)[:, FITTED]
        noise = (heights * _WEIGHTS * inherited).sum(axis=1) + 4 * EPS * np.abs(top) * mass

        # Errors are judged against mass that is surely there, which a spike's weight overstates.
        sure = np.exp(np.minimum(falls[:, 1:], falls[:, :-1])) @ np.diff(FITTED_SHARES)
        sure = unit + np.log(np.where(error < 0.1 * mass, mass, sure))
        now = np.logaddexp(self._done, log_totals(line, sure, self.count))
        self._least = np.maximum(self._least, now)
        total = self._least[line]
        split = (unit + np.log(error) > total + np.log(demands.tolerance)) & (error > 2 * noise)
        split |= ~in_logs & _hides_a_peak(found.logs, total - np.log(width) - demands.depth)
        doubt, is_plain = inherited.max(axis=1), (width < demands.resolution) | (top == -1e308)
        known = ((rough < SHARP) & (doubt < SHARP / 5)) | is_plain
        if demands.leverage is not None:
            weighted = (found.logs + demands.leverage(x).clip(max=80)).max(axis=1)
            # Splitting parts high nodes from doubtful low ones, but cannot mend their noise.
            is_noisy = inherited.max(axis=1, where=falls > -5, initial=0) > SHARP / 5
            split |= ~known & ~is_noisy & (weighted > total - demands.depth)
        self._spent += np.bincount(line, minlength=self.count)
        split &= (self._spent[line] < demands.most_panels) & (width > 500 * EPS * np.abs(low))

        log_mass = unit + np.log(mass)
        everything = Panels(
            line, low, high, logs, np.broadcast_to(found.inner, x.shape)[:, FITTED],
            weights / np.maximum(mass, 1e-300)[:, None], in_logs, log_mass,
            unit + np.log(np.minimum(error + noise, 1)), known,
        )  # fmt: skip
        kept = ~split & ((top > -1e308) | (demands.leverage is not None))
        self._done = np.logaddexp(self._done, log_totals(line[kept], sure[kept], self.count))
        waiting = [self._beyond(everything, side, x, found.logs, total) for side in (0, 1)]
        if split.any():
            ends = low[split], high[split]
            cuts = np.column_stack(
                [ends[0], *self._cuts(line[split], x[split], found.logs[split]), ends[1]]
            )
            rows, column = np.nonzero(cuts[:, 1:] > cuts[:, :-1])
            waiting.append((line[split][rows], cuts[rows, column], cuts[rows, column + 1]))
        return everything.take(kept), tuple(map(np.concatenate, zip(*waiting, strict=True)))

    def _beyond(
        self, panels: Panels, side: int, x: Array, logs: Array, total: Array
    ) -> tuple[Values, Array, Array]:
        """A further panel on this side, for each line whose mass has not run out there."""
        demands, end, inner = self.demands, -side, (2, -3)[side]
        edge = panels.high if side else panels.low
        rows = np.flatnonzero((edge == self.reach[panels.line, side]) & (logs[:, end] > -np.inf))
        line, edge, logs, x, total = panels.line[rows], edge[rows], logs[rows], x[rows], total[rows]
        span = self.reach[line, 1] - self.reach[line, 0]
        decay = (logs[:, inner] - logs[:, end]) / np.abs(x[:, inner] - x[:, end])
        rest = logs[:, end] - np.log(np.fmax(decay, 1e-3 / span))
        rising = (decay < 0) & (logs[:, end] > demands.floor - 1e4 * np.abs(decay) * span)
        more = (rest > total - demands.depth) | rising
        if demands.leverage is not None:
            more |= rest + demands.leverage(edge).clip(max=80) > total - demands.depth
            # A power law that has set in where little mass is left is taken to go on.
            half = len(SHARES) // 2
            chord = (logs[:, half] - logs[:, end]) / np.abs(x[:, half] - x[:, end])
            more &= ~((np.abs(chord - decay) < 2e-6) & (rest < total - 25) & (span > 30))
        if demands.on_endless is not None:
            far = np.abs(edge - self.first_reach[line, side]) > 12
            middle = logs[:, len(SHARES) // 2]
            gains = logs[:, end] - middle, middle - logs[:, side - 1]
            if (more & far & (gains[0] > -1e-5) & (np.abs(gains[0] - gains[1]) < 1e-2)).any():
                demands.on_endless(side)
        stuck = more & (edge == demands.limits[side])
        self.left_out[line[stuck], side] = rest[stuck]
        more &= ~stuck
        stride = np.where(decay > 0, 1, 3) * np.minimum(
            span, 4 + np.abs(edge - self.first_reach[line, side])
        )
        further = (edge + (2 * side - 1) * stride).clip(*demands.limits)[more]
        self.reach[line[more], side] = further
        return line[more], np.minimum(edge[more], further), np.maximum(edge[more], further)

    def _cuts(self, line: Values, x: Array, logs: Array) -> tuple[Array, Array]:
        """Where to cut each panel: around its cliff, its jump or its mass, or else in half."""
        rows, last = np.arange(len(line)), len(SHARES) - 1
        live = logs > logs.max(axis=1, keepdims=True) - 30
        before = (live.argmax(axis=1) - 1).clip(min=0)
        after = (last - live[:, ::-1].argmax(axis=1) + 1).clip(max=last)
        steps = np.abs(np.diff(np.exp(logs - logs.max(axis=1, keepdims=True))))
        jump = steps.max(axis=1) > 0.8 * steps.sum(axis=1)
        jump &= (before == 0) & (after == last)
        before, after = (
            np.where(jump, steps.argmax(axis=1) + k, n) for k, n in enumerate((before, after))
        )
        narrow = SHARES[after] - SHARES[before] < 0.7
        middle = x[:, last // 2]
        left = np.where(narrow, np.where(before > 0, x[rows, before], x[rows, after]), middle)
        right = np.where(narrow & (after < last), x[rows, after], left)
        # A cliff that is at the panel's very end has been placed already.
        edges = np.diff(logs > -np.inf, axis=1)
        if len(cliffs := np.flatnonzero(edges.any(axis=1))):
            gap = edges[cliffs].argmax(axis=1)
            pairs = cliffs[:, None], gap[:, None] + np.arange(2)
            left[cliffs], right[cliffs] = self._cliff(line[cliffs], x[pairs], logs[pairs])
        return left, right

    def _cliff(self, line: Values, x: Array, logs: Array) -> tuple[Array, Array]:
        """Close in on the place between each pair of points at which the function becomes zero."""
        parts, rounds = (8, 10) if len(line) < 100 else (2, 30)
        rows = np.arange(len(line))[:, None]
        for _ in range(rounds):
            between = x[:, :1] + np.diff(x) * np.arange(1, parts) / parts
            found = self.evaluate(line, between).logs
            x = np.column_stack([x[:, 0], between, x[:, 1]])
            logs = np.column_stack([logs[:, 0], found, logs[:, 1]])
            pairs = rows, np.diff(logs > -np.inf, axis=1).argmax(axis=1)[:, None] + np.arange(2)
            x, logs = x[pairs], logs[pairs]
        self.cliffs.append((line, x[rows[:, 0], logs.argmin(axis=1)], logs.max(axis=1)))
        return x[:, 0], x[:, 1]


def _hides_a_peak(logs: Array, matters: Array) -> Mask:
    """Whether a node stands so far above a neighbour that the peak beside it may matter."""
    middle, sides = logs[:, 1:-1], np.stack([logs[:, :-2], logs[:, 2:]])
    drop = middle - np.where(sides > -np.inf, sides, sides[::-1]).min(axis=0)
    summit = (middle >= sides.max(axis=0)) & (drop > 1 + 1e-12 * np.abs(middle))
    return np.asarray((summit & (middle + 30 * drop > matters[:, None])).any(axis=1))
