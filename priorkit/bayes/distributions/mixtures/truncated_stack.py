"""A stack that is cut to an interval, whose probabilities still come from its formulas."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.mixtures.quantiles import quantiles
from priorkit.bayes.distributions.mixtures.shared_grid import SharedGrid
from priorkit.bayes.distributions.numerical import Truncated, reweighted
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Function, Values, floats
from priorkit.toolkit.special import log_difference


class TruncatedStack(Truncated):
    """No integral is needed, so mass may lie nearer to an end than floats can follow."""

    # This is the log of the share of the stack's mass that is kept.
    _log_share: float
    is_proper = True

    def _logpdf(self, x: Array) -> Values:
        return self.base._logpdf(x) - self._log_share

    @cached_property
    def _ends(self) -> tuple[Array, Array]:
        """The base's log cdf at both ends, and its log sf."""
        return self.base.logcdf(self._support), self.base.logsf(self._support)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        # Of the base's two tails at the end in question, the smaller has the digits.
        below, above = (logs[int(upper)] for logs in self._ends)
        from_above = bool(above < below)
        at_end, at_x = min(below, above), self.base._tail_at(x, upper=from_above, log=True)
        pair = (at_x, at_end) if from_above == upper else (at_end, at_x)
        return log_difference(*pair) - self._log_share

    def _tail(self, x: Values, upper: bool) -> Values:
        return np.exp(self._log_tail(x, upper))

    def _quantile(self, q: Array, upper: bool) -> Values:
        return quantiles(self, q, upper)

    def _typical(self) -> Values:
        return self._middle

    @cached_property
    def _middle(self) -> float:
        return float(np.clip(self.median(), *np.nextafter(self._support, self._support[::-1])))

    @cached_property
    @np.errstate(all="ignore")
    def _landmarks(self) -> Array:
        marks = np.concatenate([self.base._landmarks, self._support])
        marks = marks[(marks >= self.low) & (marks <= self.high) & np.isfinite(marks)]
        # In a far tail the density falls away within a small share of the gap between two marks.
        ends = [end for end in self._support if math.isfinite(end)]
        near = np.outer(floats([-1, 1]), np.geomspace(1e-6, 1, 7)).ravel()
        width = np.ptp(marks) or abs(ends[0]) or 1.0
        marks = np.union1d(marks, np.add.outer(ends, width * near))
        return floats(marks[(marks >= self.low) & (marks <= self.high)])

    @np.errstate(all="ignore")
    def _grid(self) -> Array:
        x = SharedGrid(*self.base.support()).subdivided(self._landmarks, 8)
        return floats(np.unique(np.clip(x, *self._support)))

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        try:
            return Distribution._expect(self, fn, power=power, anchors=anchors, scrutiny=scrutiny)
        except AccuracyError:
            # What piles up at an end of the base counts through the function's value there.
            shared = [x for x in self._support if math.isfinite(x) and x in self.base.support()]
            at_end = float(fn(floats(shared))[0]) ** power if shared else math.nan
            if not math.isfinite(at_end):
                raise
        return at_end + Distribution._expect(
            self, lambda x: fn(x) ** power - at_end, anchors=anchors, scrutiny=scrutiny
        )

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        count, share = math.prod(shape), math.exp(self._log_share)
        if share < 0.01:
            whole = reweighted(self.base, None, self._support)
            return (self if whole is None else whole).ppf(rng.random(shape))
        kept = np.empty(0)
        while len(kept) < count:
            draws = self.base._draw((int(min(count / share, 1e6)) + 10,), rng)
            kept = np.append(kept, draws[(draws >= self.low) & (draws <= self.high)])
        return kept[:count].reshape(shape)

    def _truncate(self, low: float, high: float) -> Distribution | None:
        return self.base._truncate(max(low, self.low), min(high, self.high))
