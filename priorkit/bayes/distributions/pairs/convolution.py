"""The density and the tails of b - a or b / a, for two densities, at many values z at once.

Each is an integral along the line on which the result is z. The line is cut at the marks of both
densities, so that neither can be too narrow to see, and each cell gets the tanh-sinh rule, which
is untroubled by a pole at its ends. A node is an offset from its cell's nearer end, in a and in b
alike, so neither loses digits to the other. What does not settle goes to the general integrator.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.pairs.operand import Nodes, Operand
from priorkit.bayes.integration.integral import integrate
from priorkit.bayes.integration.integrand import Integrand
from priorkit.toolkit.arrays import EPS, Array, Mask, Values, floats

# Two successive rules must agree this well. The finer one is then much better still.
_AGREEMENT = 3e-9
_FIRST_STEP, _LAST_STEP = 2.0**-2, 2.0**-9
_CELLS_AT_ONCE = 2000
# A table can do without a log density below the first, and has no use for one below the second.
_BEYOND_FLOATS, _UNTABULATED = -800.0, -2e5


class _Cells(NamedTuple):
    """A row for each cell. `a` and `b` have a column for each end."""

    owner: Values
    a: Array
    b: Array
    # How fast b moves with a.
    slope: Array
    # The width in a, or for an infinite cell the unit of its rule.
    width: Array
    # -1 below the support of b, 0 inside it and 1 above it.
    side: Values

    def take(self, rows: Values) -> _Cells:
        return _Cells(*(column[rows] for column in self))


class Convolution:
    """`upper` is None for the density, and otherwise says which tail is wanted."""

    def __init__(self, b: Distribution, a: Distribution, *, is_ratio: bool) -> None:
        self.b, self.a, self.is_ratio = Operand(b), Operand(a), is_ratio
        if is_ratio and self.a.low < 0 < self.a.high:
            self.a.marks = np.union1d(self.a.marks, [0.0])
        self.marks = self.b.marks, self.a.marks
        self.has_rough_far_tails = self.b.has_rough_far_tails
        grain = sum(each.grain if each.ends else each.grain**2 for each in (self.a, self.b))
        self._tolerance = _AGREEMENT + min(10 * grain, 1e-6)

    def _cells(self, z: Array, upper: bool | None) -> _Cells:
        own, other, column = self.a.marks, self.b.marks, z[:, None]
        slope = z if self.is_ratio else np.ones(len(z))
        b_at, a_at = (
            (own * column, other / column) if self.is_ratio else (own + column, other - column)
        )
        a = np.hstack([np.broadcast_to(own, b_at.shape), a_at])
        b = np.hstack([b_at, np.broadcast_to(other, a_at.shape)])
        order = np.lexsort((b * np.sign(slope)[:, None], a))
        a, b = np.take_along_axis(a, order, 1), np.take_along_axis(b, order, 1)
        # Counting the marks passed tells where a cell lies, whatever rounding did to its ends.
        passed = np.cumsum(order < len(own), axis=1)[:, :-1]
        others_passed = np.arange(1, a.shape[1]) - passed
        side = (others_passed == len(other)).astype(int) - (others_passed == 0)
        side *= np.sign(slope).astype(int)[:, None]
        a, b = (np.stack([ends[:, :-1], ends[:, 1:]], axis=-1) for ends in (a, b))
        in_b = b / slope[:, None, None]
        finer = np.abs(in_b).max(axis=-1) < np.abs(a).max(axis=-1)
        width = np.where(finer, in_b[..., 1] - in_b[..., 0], a[..., 1] - a[..., 0])
        kept = (passed > 0) & (passed < len(own)) & (width > 0)
        if upper is None:
            kept &= side == 0
        unit = np.max(width, axis=1, where=width < np.inf, initial=1e-300, keepdims=True)
        width, owner = np.where(width < np.inf, width, unit), np.nonzero(kept)[0]
        return _Cells(owner, a[kept], b[kept], slope[owner], width[kept], side[kept])

    def _log_terms(self, cells: _Cells, t: Array, upper: bool | None) -> Array:
        """The logs of the integrand times dx/dt, with a row for each cell."""
        s, endless = np.pi * np.sinh(t), np.isinf(cells.a)
        log_share, bounded = -np.logaddexp(0, np.abs(s)), ~endless.any(axis=1, keepdims=True)
        from_end = np.where(bounded, s > 0, endless[:, :1])
        log_offsets = np.log(cells.width)[:, None] + np.where(bounded, log_share, s)
        logs = log_offsets + np.log(np.pi * np.cosh(t)) + bounded * (log_share + np.abs(s))
        offsets, slope = np.where(from_end, -1, 1) * np.exp(log_offsets), cells.slope[:, None]
        a = Nodes(np.where(from_end, cells.a[:, 1:], cells.a[:, :1]), offsets, log_offsets)
        b_marks = np.where(from_end, cells.b[:, 1:], cells.b[:, :1])
        b = Nodes(b_marks, offsets * slope, log_offsets + np.log(np.abs(slope)))
        logs += self.a.log_density(a)
        if upper is None:
            logs += self.b.log_density(b)
            if self.is_ratio:
                logs += np.where(a.marks == 0, log_offsets, np.log(np.abs(a.marks + offsets)))
        else:
            # Dividing by a negative number turns an inequality round.
            above = (self.is_ratio & (cells.a[:, 0] < 0)) != upper
            for tail in (False, True):
                if (rows := (above == tail) & (cells.side == 0)).any():
                    logs[rows] += self.b.log_tail(Nodes(*(part[rows] for part in b)), tail)
            logs[cells.side == np.where(above, 1, -1)] = -np.inf
        return floats(np.where(logs < np.inf, logs, -np.inf))

    def _reach(self, cells: _Cells) -> float:
        """How far t must go to see, from the end of the widest cell, as fine a scale as any."""
        powers = [1 + end.power for end in (*self.a.ends, *self.b.ends)]
        # Where two poles meet, their powers add up.
        powers += [1 + one.power + other.power for one in self.a.ends for other in self.b.ends]
        gentlest = min([1.0, *(power for power in powers if power > 1e-6)])
        depth = 36 / gentlest + np.ptp(np.log(cells.width))
        return math.ceil(2 * math.asinh(depth / math.pi)) / 2

    def _rounding(self, cells: _Cells) -> Values:
        """The share of each cell by which rounding may have moved its ends."""
        sizes = np.abs([cells.a, cells.b / cells.slope[:, None]]).min(axis=-1)
        size = sizes.min(axis=0)
        # Beside an end of its range, even the coarser of the two coordinates matters.
        for operand, x, own in zip((self.a, self.b), (cells.a, cells.b), sizes, strict=True):
            for end, _, _ in operand.ends:
                size = np.where(
                    np.abs(x - end).max(axis=1) < 1e-4 * abs(end), np.maximum(own, size), size
                )
        return np.minimum(10 * EPS * size / cells.width, 1)

    def _by_rule(self, z: Array, upper: bool | None, floor: float) -> tuple[Array, Mask]:
        """The logs, and which of them are in doubt."""
        cells, totals = self._cells(z, upper), np.full(len(z), -np.inf)
        if not len(cells.owner):
            return totals, totals > 0
        reach, step = self._reach(cells), _FIRST_STEP
        terms = self._log_terms(cells, np.arange(-reach, reach + step, step), upper)
        sums, before = _log_sums(terms, step), _log_sums(terms[:, ::2], 2 * step)
        outermost = np.maximum(terms[:, 0], terms[:, -1])
        rounding = self._rounding(cells)
        while True:
            totals[:] = -np.inf
            np.logaddexp.at(totals, cells.owner, sums)
            total = totals[cells.owner]
            shares = np.exp(sums - total)
            allowed = self._tolerance + rounding * shares + _AGREEMENT * np.abs(total) / 10
            open_ = (np.abs(shares - np.exp(before - total)) > allowed) & (total > floor)
            if not open_.any() or step <= _LAST_STEP:
                break
            step /= 2
            terms = self._log_terms(
                cells.take(open_), np.arange(step - reach, reach, 2 * step), upper
            )
            before[open_] = sums[open_]
            sums[open_] = np.logaddexp(sums[open_] - math.log(2), _log_sums(terms, step))
        open_ |= (outermost > total + math.log(_AGREEMENT)) & (total > floor)
        return totals, np.bincount(cells.owner, open_, len(z)) > 0

    def _by_integrator(self, z: float, upper: bool | None) -> float:
        a, b = self.a, self.b

        def log_integrand(x: Array) -> Values:
            other = x * z if self.is_ratio else x + z
            if upper is None:
                factor = b.belief.logpdf(other) + (np.log(np.abs(x)) if self.is_ratio else 0)
            else:
                inside = np.clip(other, b.low, b.high)
                flipped = self.is_ratio & (x < 0)
                factor = np.where(flipped, *(b._log_tail(inside, up) for up in (not upper, upper)))
            return a.belief.logpdf(x) + factor

        def mapped(values: Values) -> Array:
            return floats(values) / z if self.is_ratio else floats(values) - z

        anchors = [*a.anchors, *mapped([b.low, *b.anchors, b.high])]
        marks = np.concatenate([a.marks, mapped(b.marks)])
        integrand = Integrand(log_integrand, (a.low, a.high), anchors, marks[np.isfinite(marks)])
        return integrate(integrand, log_only=True).log_size

    def _ratio_at_zero(self, upper: bool | None) -> float:
        a, b = self.a.belief, self.b.belief
        if upper is None:
            log_height = b.logpdf(0.0)
            return float(
                log_height if math.isinf(log_height) else log_height + np.log(a._expect(np.abs))
            )
        signs = a.logsf(0.0), a.logcdf(0.0)
        tails = b.logsf(0.0), b.logcdf(0.0)
        return float(np.logaddexp(*np.add(signs, tails if upper else tails[::-1])))

    def logs(self, z: Array, upper: bool | None, *, roughly: bool = False) -> Array:
        """The log density or log tail at each of a flat array of values.

        With `roughly`, one that is too small for a float to hold may be NaN.
        """
        result, plain = np.empty(len(z)), np.arange(len(z))
        if self.is_ratio and (zero := z == 0).any():
            result[zero], plain = self._ratio_at_zero(upper), plain[~zero]
        count = max(_CELLS_AT_ONCE // (len(self.a.marks) + len(self.b.marks)), 1)
        for start in range(0, len(plain), count):
            places = plain[start : start + count]
            floor = _UNTABULATED if roughly else -np.inf
            result[places], doubtful = self._by_rule(z[places], upper, floor)
            if roughly:
                result[places[doubtful & (result[places] < _BEYOND_FLOATS)]] = np.nan
            for place in places[doubtful & ~np.isnan(result[places])]:
                result[place] = self._by_integrator(float(z[place]), upper)
        return result


def _log_sums(terms: Array, step: float) -> Array:
    top = np.maximum(terms.max(axis=1), -1e308)
    return floats(top + np.log(step * np.exp(terms - top[:, None]).sum(axis=1)))
