"""A density kept as a table of numbers, in place of the function that it came from.

The log density is a polynomial on each piece of the line that `Coordinate` stretches the support
over. Past the outermost pieces it goes on straight, which is a power law in the value itself.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.numerical import Numerical
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import EPS, Array, Function, Interval, Mask, Values, floats
from priorkit.toolkit.chebyshev import chebyshev_rule
from priorkit.toolkit.coordinates import Coordinate

NODES, MOST_PIECES, MOST_BREAKS = 12, 4000, 200
_RULE = chebyshev_rule(NODES, ends=False)
# The function is also tried here, so that nothing hides between a piece's last node and its edge.
_PROBES = floats([-0.99999, 0.99999])
_TOLERANCE = 2e-10
# How far below the highest a piece's log mass may be, before it is past any float's probability,
# and before not even data in flagrant conflict could bring it to light.
_DEEP, _DEEPEST = 700.0, 1e5
_LADDER = floats([1, 2, 4, 6, 9, 13, 18, 25, 35, 50, 80, 130, 200])
_CHECKED_TAILS = floats([1e-6, 1e-3, 0.02, 0.1, 0.25, 0.4, 0.5])


@dataclass(frozen=True, eq=False)
class LogTable:
    """A row of `logs` at the Chebyshev nodes between each two `edges`; -inf where it is zero."""

    line: Coordinate
    edges: Array
    logs: Array

    @cached_property
    def _series(self) -> Array:
        logs = np.where(self.logs > -np.inf, self.logs, 0)
        series = (logs - logs[:, :1]) @ _RULE.to_series.T
        series[:, 0] += self.logs[:, 0]
        return floats(series.T)

    @cached_property
    def powers(self) -> Array:
        """For each piece, a column of coefficients by the powers of the place in it, -1 to 1."""
        basis = [np.pad(chebyshev.cheb2poly(row), (0, NODES))[:NODES] for row in np.eye(NODES)]
        series = np.nan_to_num(self._series, neginf=0)
        powers = np.transpose(basis) @ series
        powers[0, self.logs[:, 0] == -np.inf] = -np.inf
        return floats(powers)

    @cached_property
    def outer_slopes(self) -> Array:
        """Those of the straight lines before the first piece and after the last."""
        # A whole piece's rise has less rounding in it than a derivative at its end.
        rises = 2 * self._series[1::2, [0, -1]].sum(axis=0)
        slopes = rises / np.diff(self.edges)[[0, -1]]
        # Whether a moment exists turns on a power being exactly whole.
        return floats(np.where(np.abs(slopes - slopes.round()) < 1e-7, slopes.round(), slopes))

    @cached_property
    def _ends_unknown(self) -> Mask:
        """For each end, whether the table stops deep in a tail that is no power law.

        The density beyond is NaN, which an integral refuses only if it has mass there.
        """
        outer = self._series[:, [0, -1]]
        is_curved = np.abs(outer[2]) > 1e-6 * (1 + np.abs(outer[1]))
        heights = self.heights()
        return np.asarray(is_curved & (heights[[0, -1]].min(axis=1) < heights.max() - _DEEP / 2))

    def heights(self) -> Array:
        """The log density of the coordinate itself, at each node."""
        u = self.edges[:-1, None] + np.diff(self.edges)[:, None] * (1 + _RULE.nodes) / 2
        return self.logs + self.line.log_stretch(u)

    def roughness(self) -> int:
        """How many pieces with mass to speak of swing about, or do not meet the next."""
        masses = self.heights().max(axis=1) + np.log(np.diff(self.edges))
        starts, ends = (-1.0) ** np.arange(NODES) @ self.powers, self.powers.sum(axis=0)
        faults = np.abs(self._series[-1]) + np.append(np.abs(starts[1:] - ends[:-1]), 0)
        return int(np.count_nonzero(np.minimum(faults, 1) * np.exp(masses - masses.max()) > 1e-6))

    def covers(self, x: Array) -> Mask:
        """Whether each value is on a piece, and not on the straight lines beyond them."""
        u = self.line.to_line(x)
        return np.asarray((u >= self.edges[0]) & (u <= self.edges[-1]))

    def __call__(self, x: Array) -> Array:
        u = np.clip(self.line.to_line(x), -1e3, 1e3)
        inside = np.clip(u, self.edges[0], self.edges[-1])
        row = np.clip(np.searchsorted(self.edges, inside) - 1, 0, len(self.logs) - 1)
        start, end = self.edges[row], self.edges[row + 1]
        t = (2 * inside - start - end) / (end - start)
        logs = self.powers[-1].take(row)
        for coefficients in self.powers[-2::-1]:
            logs = logs * t + coefficients.take(row)
        side = (u > inside).astype(int)
        logs += (u - inside) * self.outer_slopes[side]
        return floats(np.where((u != inside) & self._ends_unknown[side], np.nan, logs))


def _first_edges(line: Coordinate, marks: Array) -> Array:
    # Nearer to an end than this, the rounding of the value itself would show.
    first, last = line.limits(600, 2**24)
    u = line.to_line(marks)
    u = np.unique(np.append(u[(u > first) & (u < last)], min(max(0.0, first), last)))
    edges = np.concatenate([u[0] - _LADDER, u, u[-1] + _LADDER])
    edges = np.unique(np.clip(edges, first, last))
    return floats(edges[np.append(True, np.diff(edges) > 1e-13 * np.abs(edges[1:]))])


class _Pieces(NamedTuple):
    """A function's values on some pieces. `heights` is the highest log density of u on each."""

    x: Array
    logs: Array
    heights: Array
    # How far the polynomial may be from the function, and how much of that is rounding.
    misses: Array
    rounding: Array
    # The share of the piece by which rounding moves a point.
    grain: Array
    is_partly_unknown: Values


def _evaluated(log_density: Function, line: Coordinate, middles: Array, halves: Array) -> _Pieces:
    u = middles[:, None] + halves[:, None] * np.append(_RULE.nodes, _PROBES)
    x = line.from_line(u)
    values = floats(log_density(x.ravel())).reshape(x.shape)
    unknown = ~(values < np.inf)
    values = np.where(unknown, -np.inf, values)
    series = (values[:, :NODES] - values[:, :1]) @ _RULE.to_series.T
    at_probes = series @ chebyshev.chebvander(_PROBES, NODES - 1).T + values[:, :1]
    misses = np.abs(np.hstack([series[:, -2:], at_probes - values[:, NODES:]])).sum(axis=1)
    grain = EPS * (np.abs(x).max(axis=1) / np.ptp(x, axis=1) + np.abs(middles) / halves)
    rounding = 40 * grain * np.ptp(values, axis=1) + 200 * EPS * np.abs(values).max(axis=1)
    heights = (values + line.log_stretch(u)).max(axis=1)
    return _Pieces(x, values[:, :NODES], heights, misses, rounding, grain, unknown.any(axis=1))


def _rows_to_keep(pieces: _Pieces, followed: Mask) -> Array:
    """The values, levelled where the polynomial through them would swing about."""
    logs, finite = pieces.logs.copy(), np.isfinite(pieces.logs).all(axis=1)
    rough = ~followed & ~(pieces.misses <= 1e-3 * np.ptp(logs, axis=1))
    logs[rough] = np.sort(logs[rough], axis=1)[:, NODES // 2, None]
    logs[~finite] = -np.inf
    return logs


@np.errstate(all="ignore")
def log_table(log_density: Function, line: Coordinate, marks: Array) -> LogTable:
    """Halve the pieces between `marks` until each follows the function."""
    edges = _first_edges(line, marks)
    starts, ends, top, heaviest = edges[:-1], edges[1:], -math.inf, -math.inf
    done: list[tuple[Array, Array, Array]] = []
    count = len(starts)
    while len(starts):
        middles, halves = (starts + ends) / 2, (ends - starts) / 2
        pieces = _evaluated(log_density, line, middles, halves)
        log_masses = pieces.heights + np.log(halves)
        top, heaviest = max(top, pieces.heights.max()), max(heaviest, log_masses.max())
        depths = top - pieces.heights
        # A function that has needed many pieces is noisy, and more would not follow it better.
        allowed = _TOLERANCE * (1 + depths) * 10 ** min(count / 500, 3) + pieces.rounding
        # A piece that is both narrow and light, as beside a jump, may miss by more.
        allowed += 1e-12 / np.maximum(halves, np.exp(log_masses - heaviest))
        followed = np.isfinite(pieces.misses) & (pieces.misses <= allowed)
        given_up = ~followed & (depths > _DEEP) & (halves < 0.1)
        too_fine = ~(pieces.grain < 1e-3) | (halves < 1e-14)
        settled = followed | given_up | too_fine | ~(depths < _DEEPEST)
        is_lost = pieces.is_partly_unknown & ~(depths < _DEEP)
        heights = np.where(is_lost, np.nan, pieces.heights)
        done.append((starts[settled], _rows_to_keep(pieces, followed)[settled], heights[settled]))
        count += int(np.count_nonzero(~settled))
        if count > MOST_PIECES:
            near = pieces.x[~settled][0, 0]
            raise AccuracyError(f"the density has too much detail to tabulate, near {near:.6g}")
        starts = np.concatenate([starts[~settled], middles[~settled]])
        ends = np.concatenate([middles[~settled], ends[~settled]])
    starts, rows, heights = (np.concatenate(column) for column in zip(*done, strict=True))
    order = np.argsort(starts)
    table = LogTable(line, np.append(starts[order], edges[-1]), rows[order])
    return _trimmed(table, top - heights[order])


def _trimmed(table: LogTable, depths: Array) -> LogTable:
    """Without the outer pieces that are too deep to have been followed, or are unknown."""
    followed = np.flatnonzero(depths < _DEEPEST)
    if not len(followed):
        raise AccuracyError("the density is zero wherever it was tried")
    first, last, logs = followed[0], followed[-1], table.logs.copy()
    lowest = table.heights().min(axis=1) - table.heights().max()

    def stops_at(outer: int, inner: int) -> bool:
        """Whether the density comes to a stop here, so that it must not be continued."""
        if not 0 <= outer < len(logs):
            return False
        return bool(depths[outer] == np.inf or lowest[inner] > -_DEEP / 2)

    if stops_at(first - 1, first):
        logs[first := first - 1] = -np.inf
    if stops_at(last + 1, last):
        logs[last := last + 1] = -np.inf
    return LogTable(table.line, table.edges[first : last + 2], logs[first : last + 1])


class Tabulated(Numerical):
    """A distribution that is read from a table of its log density."""

    _logs: LogTable
    # These are where the density may jump.
    _breaks: tuple[float, ...]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"line": self._logs.line, "edges": self._logs.edges, "logs": self._logs.logs}

    def __repr__(self) -> str:
        return f"<tabulated density on ({self._support[0]:g}, {self._support[1]:g})>"

    def _unnormalised_logpdf(self, x: Array) -> Array:
        return self._logs(x)

    def _anchors(self) -> tuple[float, ...]:
        return self._breaks

    def _cheap_landmarks(self) -> Array:
        return self._logs.line.from_line(self._logs.edges)


def from_table(table: LogTable, breaks: Sequence[float]) -> Tabulated:
    support = table.line.low, table.line.high
    return Tabulated._unchecked(_logs=table, _breaks=tuple(breaks), _support=support)


def line_through(support: Interval, marks: Array) -> Coordinate:
    """The coordinate whose unit and centre suit a distribution with its mass among `marks`."""
    low, high = support
    marks = marks[(marks > low) & (marks < high)]
    if len(marks) < 2:
        return Coordinate(low, high)
    first, middle, last = np.quantile(marks, [0.4, 0.5, 0.6]).tolist()
    gap = min(middle - low, high - middle)
    return Coordinate(low, high, middle, gap if gap < math.inf else (last - first) or 1.0)


@np.errstate(all="ignore")
def tabulated(source: Distribution, log_density: Function | None = None) -> Tabulated:
    """A table of this density, once its probabilities have been held to the original's."""
    source = source._fine if isinstance(source, QuadratureMixture) else source
    low, high = source.support()
    breaks = sorted({float(x) for x in source._anchors() if low < x < high})[:MOST_BREAKS]
    marks = source._landmarks
    marks = marks[:: len(marks) // 500 + 1]
    line = line_through((low, high), marks)
    table = log_table(log_density or source._logpdf, line, np.append(marks, breaks))
    result = from_table(table, breaks)
    faithful = result.is_proper == source.is_proper
    if faithful and source.is_proper:
        x = result._spread(_CHECKED_TAILS)
        faithful = bool(np.abs(result.cdf(x) - source.cdf(x)).max() < 1e-6)
    if not faithful:
        raise AccuracyError(
            f"no table of the density of {source!r} gives its probabilities to 1e-6"
        )
    return result


def has_formula(belief: Distribution) -> bool:
    if isinstance(belief, Transformed):
        return not belief._change.name.startswith("<") and has_formula(belief.base)
    return isinstance(belief, Family)


def quick_to_evaluate(belief: Distribution) -> Distribution:
    """The density itself, or a table of it if each of its values is costly."""
    belief = belief._fine if isinstance(belief, QuadratureMixture) else belief
    if has_formula(belief) or (isinstance(belief, Numerical) and belief._user_function is None):
        return belief
    try:
        return tabulated(belief)
    except AccuracyError:
        return belief
