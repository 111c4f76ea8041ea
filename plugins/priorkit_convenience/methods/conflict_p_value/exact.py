"""The values of a sufficient statistic that are no more probable than the observed one.

The predictive is the prior, blurred by sampling. So it has no peak that the prior lacks and no
detail finer than the blur, and a few dozen well-placed values show its whole shape.
"""

import itertools
import math

import numpy as np
import scipy
from scipy import special

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.conflict_p_value.statistics import NARROW, Scaled, Statistic

Range = tuple[float, float]

_TAILS = special.ndtr([-6, -4.5, -3, -2, -1.2, -0.5])
_FEW_COMPONENTS = 100


@np.errstate(all="ignore")
def improbable_ranges(statistic: Statistic) -> list[Range]:
    """Those values, as ranges (low, high] in rising order. The outermost ends may be infinite."""
    if isinstance(statistic, Scaled) and statistic.observed == 0:
        # Nothing is more probable than one observation of 0, and nothing less than several.
        return [(-math.inf, math.inf)] if statistic.count == 1 else []
    curve = _Curve(statistic)
    curve.add(_starting_points(statistic))
    curve.reach_the_tails()
    curve.settle_turns()
    t, above = curve.sampled()[0], curve.above()
    changes = np.flatnonzero(above[1:] != above[:-1])
    edges = [curve.crossing(t[index], t[index + 1]) for index in changes]
    if not above[0]:
        edges.insert(0, -math.inf)
    if not above[-1]:
        edges.append(math.inf)
    ranges = [curve.without_ties(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]
    if above[-1] and not isinstance(statistic.model, pk.Binomial):
        ranges.append((t[-1], math.inf))  # Its tail falls that low only beyond the range of floats.
    return ranges


class _Curve:
    """The log height at the values tried so far, measured from that of the observed value."""

    def __init__(self, statistic: Statistic) -> None:
        self._statistic, self._whole = statistic, statistic.model.is_discrete
        self._in_logs = isinstance(statistic, Scaled)
        self._level = float(statistic.log_height(np.array([statistic.observed]))[0])
        if not math.isfinite(self._level):
            raise pk.AccuracyError("the probability of the data is beyond the range of a float")
        # Heights that differ by no more than their own error are tied.
        self._tie = 1e-8 + 1e-13 * abs(self._level)
        self._heights = {statistic.observed: 0.0}

    def add(self, values: pk.Values) -> bool:
        """Try these values, and say whether any was new."""
        values = np.clip(np.round(values) if self._whole else values, *self._statistic.limits)
        new = [t for t in np.unique(values).tolist() if t not in self._heights]
        if new:
            heights = self._statistic.log_height(np.array(new)) - self._level
            if np.isnan(heights).any():
                raise pk.AccuracyError("the prior predictive cannot be followed far enough out")
            self._heights.update(zip(new, heights.clip(-1e300, 1e300).tolist(), strict=True))
        return bool(new)

    def sampled(self) -> pk.Array:
        return np.array(sorted(self._heights.items())).T

    def above(self) -> pk.Array:
        return np.asarray(self.sampled()[1] > self._tie)

    def _middle(self, low: pk.Values, high: pk.Values) -> pk.Values:
        return np.sqrt(low) * np.sqrt(high) if self._in_logs else low / 2 + high / 2

    def reach_the_tails(self) -> None:
        """Step outward, ever faster, until the curve is falling below the observed height."""
        for end, inner, outward in ((0, 1, -1), (-1, -2, 1)):
            for factor in 2.0 ** np.arange(1, 64):
                t, heights = self.sampled()
                if len(t) > 1 and heights[end] < min(heights[inner], -self._tie):
                    break
                if self._in_logs:
                    further = t[end] * factor**outward
                else:
                    further = t[end] + outward * (np.ptp(t) or 1) * factor / 2
                if not self.add([further]):
                    break

    def settle_turns(self) -> None:
        """Close in on each peak and trough that could yet prove to cross the observed height."""
        for _ in range(60):
            t, heights = self.sampled()
            # Each point's distance from crossing; a turn is where that is least.
            sign = np.where(self.above(), 1, -1)
            padded = np.pad(heights, 1, mode="edge")
            rises = sign * (np.array([padded[:-2], padded[2:]]) - heights)
            room = np.maximum(np.abs(heights), self._tie)
            turns = np.flatnonzero((rises.min(axis=0) >= 0) & (2 * rises.max(axis=0) > room))
            sides = np.concatenate([turns - 1, turns + 1]).clip(0, len(t) - 1)
            if not self.add(self._middle(np.tile(t[turns], 2), t[sides])):
                return

    def without_ties(self, low: float, high: float) -> Range:
        """The range; but at the bottom of a trough, where ties widen it, that of a parabola."""
        observed = self._statistic.observed
        if self._whole or not low <= observed <= high:
            return low, high
        step = NARROW * self._statistic.blur(observed) / 20
        if high - low > step:
            return low, high
        left, right = self._statistic.log_height(observed + np.array([-step, step])) - self._level
        if not 0 < left + right < NARROW:
            return low, high
        other = observed - step * (right - left) / (right + left)
        return min(observed, other), max(observed, other)

    def crossing(self, low: float, high: float) -> float:
        """The last value on the side of `low`, between two that are on different sides."""
        starts_above = self._heights[low] > self._tie
        if self._whole:
            while high - low > 1:
                self.add([middle := (low + high) // 2])
                same_side = (self._heights[middle] > self._tie) == starts_above
                low, high = (middle, high) if same_side else (low, middle)
            return low
        lower = high if starts_above else low
        if lower == self._statistic.observed:
            return lower
        goal = self._tie if self._heights[lower] >= -self._tie else 0

        def excess(t: float) -> float:
            self.add([t])
            return math.asinh(self._heights[t] - goal)

        while self._in_logs and high > 8 * low:
            middle = float(self._middle(low, high))
            low, high = (middle, high) if (excess(middle) > 0) == starts_above else (low, middle)
        return float(scipy.optimize.brentq(excess, low, high, xtol=1e-12 * (high - low)))


def _starting_points(statistic: Statistic) -> pk.Array:
    """The statistic's typical values across the prior, and those just beside the observed one."""
    prior = statistic.prior
    turns = np.unique(_turning_points(prior))
    thetas = [prior.ppf([*_TAILS, 0.5]), prior.isf(_TAILS), turns, turns[1:] / 2 + turns[:-1] / 2]
    means, sds = statistic.spread_given(statistic.allowed(np.concatenate(thetas)))
    kept = toolkit.spaced_out(zip(means.tolist(), (sds / 2).tolist(), strict=True))
    observed, step = statistic.observed, 1.0
    if not statistic.model.is_discrete:
        step = max(1e-4 * statistic.blur(observed), 4 * math.ulp(observed))
    return np.array([*kept, observed - step, observed + step])


def _turning_points(prior: pk.Distribution) -> pk.Array:
    """The prior's peaks and troughs, with its spikes and the middles of its components."""
    if isinstance(prior, pk.Discrete):
        return prior.values
    if isinstance(prior, pk.Mixture) and len(prior.weights) <= _FEW_COMPONENTS:
        return np.concatenate([_turning_points(part) for part in prior.components])
    grid = prior.plot_grid()
    if prior.is_discrete:
        return grid
    slopes = np.sign(np.nan_to_num(np.diff(prior.logpdf(grid))))
    return np.append(grid[1:-1][slopes[1:] != slopes[:-1]], prior.median())


@np.errstate(all="ignore")
def log_chance_of(ranges: list[Range], statistic: Statistic) -> float:
    logs = list(itertools.starmap(statistic.log_between, ranges))
    return min(float(toolkit.log_sum_exp(logs)), 0.0)
