"""Quantiles of a mixture, whose tails are costly and may be level between its components."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from priorkit.bayes.distributions.probabilities import ROUNDING, BaseDistribution, smaller_tails
from priorkit.toolkit.arrays import EPS, Array, Values, floats
from priorkit.toolkit.roots import crossing, float_between


def quantiles(mixture: BaseDistribution, q: Array, upper: bool) -> Values:
    """The quantiles of a mixture that has a density."""
    x = np.empty(np.shape(q))
    for here, tails, side in smaller_tails(floats(q), upper):
        x[here] = _inverted(mixture, np.log(tails), side)
    return x


def quantile_of_formulas(
    formulas: Sequence[tuple[float, BaseDistribution]], tail: float, upper: bool
) -> float:
    """One quantile of a few weighted formulas, which is quickest in plain floats."""
    if tail > 0.5:
        tail, upper = 1 - tail, not upper
    sign, target = -1 if upper else 1, math.log(tail)

    def excess(x: float) -> float:
        total = 0.0
        for weight, part in formulas:
            total += weight * part._tail(x, upper)
        return sign * (math.log(total + 5e-324) - target)

    ends = [float(part._quantile(floats(tail), upper)) for _, part in formulas]
    return crossing(excess, min(ends), max(ends))


def quantiles_beside_spikes(
    mixture: BaseDistribution, spikes: Array, q: Array, upper: bool
) -> Values:
    """The quantiles of a mixture that also has point masses, at the sorted `spikes`."""
    sign, q = -1 if upper else 1, floats(q)
    before, at = (
        sign * mixture._tail_at(x, upper=upper, log=False)
        for x in (np.nextafter(spikes, -np.inf), spikes)
    )
    goals = q * (sign - ROUNDING)
    nearest = np.minimum(np.searchsorted(at, goals), len(spikes) - 1)
    x, between = np.array(spikes[nearest]), (goals <= before[nearest]) | (goals > at[nearest])
    x[between] = quantiles(mixture, sign * goals[between], upper)
    return x


def _inverted(mixture: BaseDistribution, goals: Array, upper: bool) -> Array:
    """Bisect among the landmarks, and then take Newton's steps while they stay in the bracket."""
    sign = -1 if upper else 1
    marks = np.union1d(mixture._landmarks, mixture.support())
    below, above = np.zeros(len(goals), dtype=int), np.full(len(goals), len(marks) - 1)
    while np.any(below + 1 < above):
        middle = (below + above) // 2
        distinct, where = np.unique(middle, return_inverse=True)
        logs = mixture._tail_at(marks[distinct], upper=upper, log=True)[where]
        reached = (sign * (logs - goals) >= 0) & (middle > below)
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)

    low, high, active = marks[below], marks[above], np.arange(len(goals))
    x = np.where(np.isfinite(high - low), low / 2 + high / 2, float_between(low, high))
    result, last_miss = x.copy(), np.full(len(goals), np.inf)
    while len(active):
        logs = mixture._tail_at(x, upper=upper, log=True)
        miss = sign * (logs - goals[active])
        low, high = np.where(miss < 0, x, low), np.where(miss < 0, high, x)
        reach = np.exp(logs - mixture.logpdf(x))
        newton = x - miss * reach
        inside = (newton >= low) & (newton <= high) & (reach > 0)
        close = inside & ((np.abs(miss) < 1e-10) | ((newton == x) & (np.abs(miss) < 1e-3)))
        halfway = float_between(low, high)
        result[active] = np.where(close, newton, high)
        going = ~close & (halfway > low) & (halfway < high)
        x = np.where(inside & (np.abs(miss) < last_miss / 2) & (newton != x), newton, halfway)
        active, x, low, high, last_miss = (v[going] for v in (active, x, low, high, np.abs(miss)))
    return floats(result)


class Valleys:
    """The quantiles that fall between two components, where the cdf is level to every digit.

    `parts` holds log weights with their distribution, or with their array of distributions.
    """

    def __init__(self, parts: Sequence[tuple[Array, BaseDistribution]]) -> None:
        self._parts = parts
        centres = np.hstack([part._typical() for _, part in parts])
        self._order = np.argsort(centres, kind="stable")
        self._widths = np.diff(centres[self._order])
        self._logs = np.hstack([logs for logs, _ in parts])[self._order]
        weights = np.exp(self._logs).astype(np.longdouble)
        # These are the weights to the left of each valley, and to its right.
        self._tails = floats(np.cumsum(weights)[:-1]), floats(np.cumsum(weights[::-1])[-2::-1])
        self._rounding = 4 * EPS * max(1, math.log(len(weights)))

    def settle(self, mixture: BaseDistribution, x: Values, q: Array, upper: bool) -> Values:
        """The mixture's quantiles x, with those that lie in a valley found afresh."""
        tails = self._tails[upper]
        if not len(tails) or (len(tails) < 8 and not q.ndim and self._is_clear(float(q), tails)):
            return x
        sign = -1 if upper else 1
        valleys = np.minimum(
            np.searchsorted(sign * tails, q * (sign - self._rounding)), len(tails) - 1
        )
        level = np.abs(q - tails[valleys]) <= self._rounding * q
        if level.any():
            # Where components overlap, the cdf is steep enough to have told already.
            level &= ~(mixture.pdf(x) * np.maximum(self._widths[valleys], 1e-3 * np.abs(x)) > 1e-7)
            for valley in np.unique(valleys[level]):
                here = level & (valleys == valley)
                x = np.where(here, self._balance(valley + 1), x)
        return x

    def _is_clear(self, q: float, tails: Array) -> bool:
        """Whether one quantile is in none of a few valleys, which plain floats tell soonest."""
        return all(abs(q - tail) > self._rounding * q for tail in tails.tolist())

    def _balance(self, count: int) -> float:
        """The point that `count` components spill past as much as the others spill before it."""

        def log_tails(x: float, upper: bool) -> Array:
            tails = [part._tail_at(x, upper=upper, log=True) for _, part in self._parts]
            return floats(self._logs + np.hstack(tails)[self._order])

        def excess(x: float) -> float:
            before = np.logaddexp.reduce(log_tails(x, False)[count:])
            past = np.logaddexp.reduce(log_tails(x, True)[:count])
            return float(np.clip(before - past, -1e9, 1e9)) if past > -math.inf else 1e9

        lows, highs = zip(*(part.support() for _, part in self._parts), strict=True)
        return crossing(excess, np.hstack(lows).min(), np.hstack(highs).max())
