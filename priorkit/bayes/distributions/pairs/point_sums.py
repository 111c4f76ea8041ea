"""The density and the tails of b - a or b / a, where just one of the two sits on points."""

from __future__ import annotations

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.pairs.operand import Operand
from priorkit.toolkit.arrays import Array, Values, floats
from priorkit.toolkit.special import log_difference, log_sum_exp

_TERMS_AT_ONCE = 500_000


class PointSums:
    """`upper` is None for the density, and otherwise says which tail is wanted."""

    def __init__(self, b: Distribution, a: Distribution, *, is_ratio: bool) -> None:
        self._points_first, self._is_ratio = isinstance(b, Discrete), is_ratio
        points: Values = b if self._points_first else a
        self._values: Array = points.values[:, None]
        self._logs: Array = points.log_probabilities[:, None]
        self._operand = Operand(a if self._points_first else b)
        self.marks = (np.empty(0), self._operand.marks)[:: 1 if self._points_first else -1]
        self.has_rough_far_tails = self._operand.has_rough_far_tails

    def _at(self, x: Array, upper: bool | None) -> Values:
        density = self._operand
        if upper is None:
            return density.belief.logpdf(x)
        below, above = x <= density.low, x >= density.high
        logs = density._log_tail(np.where(below | above, density.belief._typical(), x), upper)
        return np.where(below | above, np.where(below == upper, 0, -np.inf), logs)

    def _point_over_density(self, z: Array, upper: bool | None) -> Values:
        c = self._values
        z = floats(np.where(z == 0, 1e-150 * np.abs(c), z))
        t = c / z
        if upper is None:
            return self._at(t, None) + np.log(np.abs(t)) - np.log(np.abs(z))
        # The ratio is further from zero than z just when the denominator is between 0 and t.
        low, high = np.minimum(t, 0), np.maximum(t, 0)
        below, above = self._at(low, False), self._at(high, True)
        between: Values = np.where(
            below < above,
            log_difference(self._at(high, False), below),
            log_difference(self._at(low, True), above),
        )
        sliver = ~(between > np.minimum(below, above) - 14)
        between = np.where(sliver, self._at(t / 2, None) + np.log(np.abs(t)), between)
        return np.where((z > 0) == upper, between, np.logaddexp(below, above))

    def _given_each_point(self, z: Array, upper: bool | None) -> Values:
        c = self._values
        if not self._is_ratio and self._points_first:
            return self._at(c - z, None if upper is None else not upper)
        if not self._is_ratio:
            return self._at(z + c, upper)
        if self._points_first:
            return self._point_over_density(z, upper)
        if upper is None:
            return self._at(z * c, None) + np.log(np.abs(c))
        return np.where(c > 0, self._at(z * c, upper), self._at(z * c, not upper))

    def logs(self, z: Array, upper: bool | None, *, roughly: bool = False) -> Array:
        """The log density or log tail at each of a flat array of values."""
        blocks = np.array_split(z, min(len(z) * len(self._values) // _TERMS_AT_ONCE, len(z)) + 1)
        sums = [log_sum_exp(self._logs + self._given_each_point(part, upper)) for part in blocks]
        return floats(np.concatenate(sums))
