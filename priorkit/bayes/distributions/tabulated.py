"""A density kept as a table of numbers, in place of the function that it came from.

The log density is a polynomial on each piece of the line that `Coordinate` stretches the support
over. Past the outermost pieces it goes on straight, which is a power law in the value itself.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.numerical import Numerical
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import EPS, Array, Function, Interval, Mask, floats
from priorkit.toolkit.chebyshev import chebyshev_rule
from priorkit.toolkit.coordinates import Coordinate

NODES, MOST_PIECES, MOST_BREAKS = 12, 4000, 200
_RULE = chebyshev_rule(NODES, ends=False)
_TOLERANCE = 1e-10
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

    @property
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

    def covers(self, x: Array) -> Mask:
        """Whether each value is on a piece, and not on the straight lines beyond them."""
        u = self.line.to_line(x)
        return (u >= self.edges[0]) & (u <= self.edges[-1])

    def __call__(self, x: Array) -> Array:
        u = np.clip(self.line.to_line(x), -1e3, 1e3)
        inside = np.clip(u, self.edges[0], self.edges[-1])
        row = np.clip(np.searchsorted(self.edges, inside) - 1, 0, len(self.logs) - 1)
        start, end = self.edges[row], self.edges[row + 1]
        t = (2 * inside - start - end) / (end - start)
        logs = chebyshev.chebval(t, self._series[:, row], tensor=False)
        return floats(logs + (u - inside) * self.outer_slopes[(u > inside).astype(int)])


def _first_edges(line: Coordinate, marks: Array) -> Array:
    # Nearer to an end than this, the rounding of the value itself would show.
    first, last = line.limits(600, 2**24)
    u = line.to_line(marks)
    u = np.unique(np.append(u[(u > first) & (u < last)], min(max(0.0, first), last)))
    edges = np.concatenate([u[0] - _LADDER, u, u[-1] + _LADDER])
    edges = np.unique(np.clip(edges, first, last))
    return floats(edges[np.append(True, np.diff(edges) > 1e-13 * np.abs(edges[1:]))])


@np.errstate(all="ignore")
def log_table(log_density: Function, line: Coordinate, marks: Array) -> LogTable:
    """Halve the pieces between `marks` until each follows the function."""
    edges = _first_edges(line, marks)
    starts, ends, top, heaviest = edges[:-1], edges[1:], -math.inf, -math.inf
    done: list[tuple[Array, Array]] = []
    count = len(starts)
    while len(starts):
        middles, halves = (starts + ends) / 2, (ends - starts) / 2
        u = middles[:, None] + halves[:, None] * _RULE.nodes
        x = line.from_line(u)
        logs = floats(log_density(x.ravel())).reshape(x.shape)
        unknown = ~(logs < np.inf)
        logs[unknown] = -np.inf
        heights = (logs + line.log_stretch(u)).max(axis=1)
        top, heaviest = max(top, heights.max()), max(heaviest, (heights + np.log(halves)).max())
        depths, finite = top - heights, np.isfinite(logs).all(axis=1)
        misses = np.abs((logs - logs[:, :1]) @ _RULE.to_series[-2:].T).sum(axis=1)
        graininess = EPS * (np.abs(x).max(axis=1) / np.ptp(x, axis=1) + np.abs(middles) / halves)
        rounding = 20 * graininess * np.ptp(logs, axis=1) + 100 * EPS * np.abs(logs).max(axis=1)
        # A function that has needed many pieces is noisy, and more would not follow it better.
        allowed = _TOLERANCE * (1 + depths) * 10 ** min(count / 500, 3) + rounding
        # A piece that is both narrow and light, as beside a jump, may miss by more.
        allowed += 1e-12 / np.maximum(halves, np.exp(heights + np.log(halves) - heaviest))
        too_fine = ~(graininess < 1e-3) | (halves < 1e-14)
        too_fine |= (depths > _DEEP) & (halves < 0.01) & ~(misses <= allowed)
        abandoned = unknown.any(axis=1) & ~(depths < _DEEP)
        settled = (finite & (misses <= allowed)) | ~(depths < _DEEPEST) | too_fine | abandoned
        rough = ~(misses <= np.maximum(allowed, 1e-3 * np.ptp(logs, axis=1)))
        logs[rough] = np.sort(logs[rough], axis=1)[:, NODES // 2, None] * finite[rough, None]
        logs[~finite] = -np.inf
        logs[abandoned] = top - 2 * _DEEPEST
        done.append((starts[settled], logs[settled]))
        count += np.count_nonzero(~settled)
        if count > MOST_PIECES:
            raise AccuracyError(
                f"the density has too much detail to tabulate, near {x[~settled][0, 0]:.6g}"
            )
        starts = np.concatenate([starts[~settled], middles[~settled]])
        ends = np.concatenate([middles[~settled], ends[~settled]])
    starts, rows = (np.concatenate(column) for column in zip(*done, strict=True))
    order = np.argsort(starts)
    return _trimmed(LogTable(line, np.append(starts[order], edges[-1]), rows[order]), top)


def _trimmed(table: LogTable, top: float) -> LogTable:
    """Without the outer pieces that are too deep to have been followed."""
    middles, halves = (table.edges[1:] + table.edges[:-1]) / 2, np.diff(table.edges) / 2
    u = middles[:, None] + halves[:, None] * _RULE.nodes
    followed = np.flatnonzero((table.logs + table.line.log_stretch(u)).max(axis=1) > top - _DEEPEST)
    if not len(followed):
        raise AccuracyError("the density is zero wherever it was tried")
    first, last = followed[0], followed[-1]
    # A density that has come to a stop must not be continued.
    first -= first > 0 and table.logs[first - 1, 0] == -np.inf
    last += last + 1 < len(middles) and table.logs[last + 1, 0] == -np.inf
    return LogTable(table.line, table.edges[first : last + 2], table.logs[first : last + 1])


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
