"""Chebyshev panels, each evenly spread in the log of the distance from its anchor."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from priorkit.bayes.integration.breaks import find_breaks
from priorkit.bayes.integration.integrand import Evaluator
from priorkit.toolkit.arrays import EPS, Array, Mask, Values
from priorkit.toolkit.chebyshev import chebyshev_rule

DEGREE = 16
# The nodes include both ends, so no jump can hide between a panel's last node and its edge.
NODES = (1 + chebyshev_rule(DEGREE + 1).nodes) / 2
_TO_SERIES = chebyshev_rule(DEGREE + 1).to_series.T
ANTIDERIVATIVE = chebyshev.chebint(np.eye(DEGREE + 1), lbnd=-1, scl=0.5).T
_AREA = ANTIDERIVATIVE.sum(axis=1)
_QUARTERS = np.linspace(0, 1, 5)


def polynomials(t: Array, count: int) -> Values:
    """A row for each share t of a panel, with the first `count` Chebyshev polynomials there."""
    return np.cos(np.arccos(np.clip(2 * t - 1, -1, 1))[:, None] * np.arange(count))


def _frame(low: Array, high: Array, anchor: Array) -> tuple[Values, Values, Values]:
    """The end nearer the anchor, its offset from it, and the log of the ends' distance ratio."""
    near = np.where(low > anchor, low, high)
    offset = near - anchor
    return near, offset, np.log1p((high - low) / np.abs(offset))


def place(low: Array, high: Array, anchor: Array, t: Values) -> Values:
    """The point a share t of the way out from the anchor's side; exact for narrow panels too."""
    near, offset, span = _frame(low, high, anchor)
    return np.minimum(np.maximum(near + offset * np.expm1(t * span), low), high)


def locate(low: Array, high: Array, anchor: Array, x: Values) -> Values:
    """The inverse of `place`."""
    near, offset, span = _frame(low, high, anchor)
    return np.log1p((x - near) / offset) / span


def _spread(low: Array, high: Array, anchor: Array, shares: Array) -> Values:
    """A row of points for each panel, whose first and last are exactly its ends."""
    x = place(low[:, None], high[:, None], anchor[:, None], shares)
    x[:, -1] = np.where(low > anchor, high, low)
    return x


def _fit_where_rounded(basis: Array, values: Array, crowded: Mask) -> Array:
    series = np.zeros(values.shape)
    series[~crowded] = np.linalg.solve(basis[~crowded], values[~crowded, :, None])[..., 0]
    if crowded.any():
        # Some nodes are the same float, so fit fewer terms; the misfit stands in for the rest.
        few, targets = basis[crowded, :, :7], values[crowded, :, None]
        fit = np.linalg.solve(few.mT @ few, few.mT @ targets)
        series[crowded, :7] = fit[..., 0]
        series[crowded, -2] = np.abs(few @ fit - targets).max(axis=(1, 2))
    return series


@dataclass(frozen=True)
class Panels:
    """One row per panel. `series`, `mass`, `size` and `error` are in units of exp(log_unit).

    A panel that has not been evaluated has no mass, and an upper bound as its error.
    """

    low: Array
    high: Array
    anchor: Array
    log_unit: Array
    series: Array
    mass: Array
    # The mass of the absolute value.
    size: Array
    error: Array
    evaluated: Mask
    # False once only rounding is left, which splitting does not reduce.
    improvable: Mask

    @classmethod
    def bounded(cls, low: Array, high: Array, anchor: Array, log_bound: Array) -> Panels:
        zeros, count = np.zeros(len(low)), len(low)
        series, no = np.zeros((count, DEGREE + 1)), np.zeros(count, dtype=bool)
        return cls(low, high, anchor, log_bound, series, zeros, zeros, zeros + 1, no, ~no)

    @classmethod
    def fitted(cls, low: Array, high: Array, anchor: Array, evaluate: Evaluator) -> Panels:
        x = _spread(low, high, anchor, NODES)
        logs, signs = evaluate(x.ravel())
        logs = logs.reshape(x.shape)
        heights = logs + np.log(np.abs(x - anchor[:, None]))
        top = np.maximum(heights.max(axis=1), -1e308)
        values = np.exp(heights - top[:, None])
        size = values @ (_TO_SERIES @ _AREA)
        if signs is not None:
            values = np.where(values > 0, values * signs.reshape(x.shape), 0.0)
        series = values @ _TO_SERIES

        # In a narrow panel the nodes were rounded to floats: fit to where they really are.
        floats_inside = (high - low) / np.spacing(np.maximum(np.abs(low), np.abs(high)))
        narrow = (floats_inside < 1e12) & (floats_inside > 12)
        if narrow.any():
            t = locate(low[narrow, None], high[narrow, None], anchor[narrow, None], x[narrow])
            basis = chebyshev.chebvander(2 * t - 1, DEGREE)
            series[narrow] = _fit_where_rounded(basis, values[narrow], floats_inside[narrow] < 400)

        mass, error = series @ _AREA, np.abs(series[:, -3:]).sum(axis=1)
        size = mass if signs is None else size
        improvable = (floats_inside > 8) & (error > size * np.minimum(2 * EPS * np.abs(top), 1e-3))
        log_unit = top + np.log(_frame(low, high, anchor)[2])
        evaluated = np.ones(len(low), dtype=bool)
        return cls(low, high, anchor, log_unit, series, mass, size, error, evaluated, improvable)

    def __len__(self) -> int:
        return len(self.low)

    def _columns(self) -> list[Values]:
        return list(vars(self).values())

    def take(self, rows: Values) -> Panels:
        return Panels(*(column[rows] for column in self._columns()))

    def nodes(self) -> Values:
        return _spread(self.low, self.high, self.anchor, NODES)

    def _cut_at_breaks(self, cuts: Array, evaluate: Evaluator) -> Array:
        """Two of each panel's cuts moved to either side of its jump or kink, if it has one."""
        # The series of a smooth function falls off quickly.
        sizes = np.abs(self.series)
        rows = np.flatnonzero(sizes[:, -4:].sum(axis=1) > 0.03 * sizes[:, 5:9].sum(axis=1))
        if len(rows):
            nodes = np.sort(self.take(rows).nodes())
            logs = evaluate(nodes.ravel())[0].reshape(nodes.shape)
            found, before, after = find_breaks(nodes, logs, lambda x: evaluate(x)[0])
            cuts[rows[found], 1], cuts[rows[found], 3] = before[found], after[found]
        return np.sort(cuts)

    def refined(self, chosen: Mask, evaluate: Evaluator) -> Panels:
        """Evaluate the chosen panels, or split them in four if they have been evaluated."""
        fresh, split = chosen & ~self.evaluated, chosen & self.evaluated
        low, high, anchor = self.low[fresh], self.high[fresh], self.anchor[fresh]
        if split.any():
            cuts = np.sort(
                _spread(self.low[split], self.high[split], self.anchor[split], _QUARTERS)
            )
            if evaluate.integrand.user_function is not None:
                cuts = self.take(split)._cut_at_breaks(cuts, evaluate)
            wide = (cuts[:, 1:] > cuts[:, :-1]).ravel()
            low = np.concatenate([low, cuts[:, :-1].ravel()[wide]])
            high = np.concatenate([high, cuts[:, 1:].ravel()[wide]])
            anchor = np.concatenate([anchor, np.repeat(self.anchor[split], 4)[wide]])
        new, kept = Panels.fitted(low, high, anchor, evaluate), np.flatnonzero(~chosen)
        pairs = zip(self._columns(), new._columns(), strict=True)
        return Panels(*(np.concatenate([old[kept], added]) for old, added in pairs))
