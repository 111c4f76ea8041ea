"""One of the two densities, made quick to evaluate and exact next to its ends."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.numerical import Numerical
from priorkit.bayes.distributions.tabulated import has_formula, quick_to_evaluate
from priorkit.toolkit.arrays import EPS, Array, Function, Values, floats
from priorkit.toolkit.chebyshev import chebyshev_rule
from priorkit.toolkit.special import log_one_minus_exp

_TAILS, _MORE_TAILS = floats([1e-15, 1e-3, 0.5]), floats([1e-15, 1e-7, 1e-3, 0.1, 0.5])


class Nodes(NamedTuple):
    """Points as mark + offset, a sum that would round, with the log of each offset's size."""

    marks: Array
    offsets: Array
    log_offsets: Array


class _End(NamedTuple):
    """Nearer to `end` than `edge` is, the density is the distance to this power."""

    end: float
    edge: float
    power: float


def _needed_marks(belief: Distribution) -> Array:
    """A few quantiles, and its own landmarks only where one rule cannot find the mass between."""
    edges, rule = belief._spread(_MORE_TAILS), chebyshev_rule(49, ends=False)
    halves = np.diff(edges) / 2
    found = (
        belief.pdf(edges[:-1, None] + halves[:, None] * (1 + rule.nodes)) @ rule.weights * halves
    )
    masses = belief.probability(edges[:-1], edges[1:])
    rough = np.pad(~(np.abs(found - masses) < 1e-9 * masses + 1e-16), 1)
    marks = belief._landmarks
    return np.union1d(edges, marks[rough[np.searchsorted(edges, marks)]])


class Operand:
    """A density, with the `marks` between which it is smooth."""

    def __init__(self, belief: Distribution) -> None:
        self.belief = belief = quick_to_evaluate(belief)
        self.low, self.high = belief.support()
        marks = belief._spread(_TAILS) if has_formula(belief) else _needed_marks(belief)
        self.anchors = floats([x for x in belief._anchors() if self.low < x < self.high])
        marks = marks[(marks > self.low) & (marks < self.high)]
        self.marks = floats(np.unique([self.low, *marks, *self.anchors, self.high]))
        left, middle, right = belief._quantile(floats([0.25, 0.5, 0.75]), False)
        self.ends = [end for side in (1, -1) if (end := self._end(side))]
        # This is the share of its width by which rounding moves a point.
        self.grain = (
            0.0
            if any(end.power < -0.5 for end in self.ends)
            else EPS * abs(middle) / (right - left)
        )

    def _end(self, inward: int) -> _End | None:
        end = self.low if inward > 0 else self.high
        if math.isinf(end):
            return None
        # Only a family's own formula keeps every digit of the distance from its end.
        floats_away = 2**4 if isinstance(self.belief, Family) else 2**22
        x = end + inward * max(floats_away * math.ulp(end), 1e-290) * floats([1, 16])
        near, far = self.belief.logpdf(x)
        power = (far - near) / math.log((x[1] - end) / (x[0] - end))
        # Next to 0 nothing is rounded, so only a pole holds mass that floats cannot reach.
        return _End(end, x[0], power) if -1 < power < (1e9 if end else -1e-4) else None

    def _rounded(self, nodes: Nodes) -> tuple[Array, list[Array]]:
        """The nearest safe floats, and for each end the log of true over rounded distance."""
        x, shifts = nodes.marks + nodes.offsets, []
        inside = np.clip(
            x, math.nextafter(self.low, math.inf), math.nextafter(self.high, -math.inf)
        )
        for end, edge, _ in self.ends:
            inside = np.maximum(inside, edge) if edge > end else np.minimum(inside, edge)
        for end, _, _ in self.ends:
            gaps = nodes.marks - end
            true = np.where(gaps == 0, nodes.log_offsets, np.log(np.abs(gaps + nodes.offsets)))
            shifts.append(np.nan_to_num(true - np.log(np.abs(inside - end)), neginf=0, posinf=0))
        return inside, shifts

    def _between_floats(self, function: Function, x: Array, nodes: Nodes) -> Values:
        """The function at x, interpolated to the true points if the density is that narrow."""
        values = function(x)
        if self.grain < 1e-12 or self.ends:
            return values
        step = np.spacing(x)
        change = (function(x + step) - values) * (nodes.marks - x + nodes.offsets) / step
        return values + np.where(np.abs(change) < 1, change, 0)

    def log_density(self, nodes: Nodes) -> Array:
        x, shifts = self._rounded(nodes)
        logs = self._between_floats(self.belief._logpdf, x, nodes)
        for end, shift in zip(self.ends, shifts, strict=True):
            logs = logs + end.power * shift
        return floats(logs)

    @property
    def has_rough_far_tails(self) -> bool:
        return isinstance(self.belief, Numerical)

    def _log_tail(self, x: Array, upper: bool) -> Array:
        if isinstance(self.belief, Numerical):  # Its exact far tails take an integral each.
            return floats(np.log(self.belief._table.tail(x.ravel(), upper=upper)).reshape(x.shape))
        return floats(self.belief._log_tail(x, upper))

    def log_tail(self, nodes: Nodes, upper: bool) -> Array:
        """The log of the mass above or below points that are inside the support."""
        x, shifts = self._rounded(nodes)
        logs = np.array(self._between_floats(lambda at: self._log_tail(at, upper), x, nodes))
        for (end, edge, power), shift in zip(self.ends, shifts, strict=True):
            near, is_top = np.abs(shift) > 1e-12, end > edge
            near &= np.abs(x - end) < (self.high - self.low) / 2
            toward = self._log_tail(x[near], is_top) + (power + 1) * shift[near]
            logs[near] = toward if is_top == upper else log_one_minus_exp(toward)
        return logs
