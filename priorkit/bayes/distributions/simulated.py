"""Distributions that are known only through a sample of their draws."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete, checked_points
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.sample_density import SampleDensity
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arrays import Array, Function, Interval, Values, floats
from priorkit.toolkit.special import log_sum_exp

# An update or a truncation must leave the worth of this many draws.
_FEWEST = 50
# A tail that falls like 1/x has no mean. One that comes this near leaves the average unsettled.
_HEAVIEST_TAIL = 0.85
# Squares of quite ordinary quantities, such as a lognormal, look that heavy in a sample.
_HEAVIEST_SQUARES = 1.35


def _effective_count(weights: Array) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


def _is_heavy_tailed(values: Array, weights: Array, limit: float) -> bool:
    """Whether the largest values fall off so slowly that their average may not exist.

    This is Hill's estimate, from many of the largest values and again from a few.
    """
    sizes = np.abs(values - np.median(values)) * weights
    largest = np.sort(sizes[sizes > 0])[::-1]
    many = int(3 * math.sqrt(len(values)))
    if len(values) < 200 or len(largest) < len(values) / 4 or largest[0] < 0.01 * largest.sum():
        return False
    index, of_few = (np.log(largest[:k] / largest[k]).mean() for k in (many, many // 8))
    return bool(index > limit and of_few > 0.7 * limit)


class Simulated(Distribution):
    """A continuous distribution, estimated from `draws` of it. See also `from_draws`.

    Probabilities, quantiles and averages are those of the draws, and the density is smoothed. All
    have the sampling error of that many draws.

    >>> draws = np.random.default_rng(0).normal(5, 2, 10_000)
    >>> np.round(Simulated(draws).hdi(0.95)).tolist()
    [[1.0, 9.0]]
    """

    # This holds the distinct draws in order, with the share of each.
    _sample: Discrete
    _fields = ("values", "probabilities")
    _is_sampled = True

    def __init__(self, draws: ArrayLike) -> None:
        sample = Discrete(checked_points("draws", draws))
        if len(sample.values) < 2:
            raise BayesError("a continuous distribution needs at least two different draws")
        self._set(_sample=sample)

    @property
    def values(self) -> Array:
        """The distinct draws, in order."""
        return self._sample.values

    @property
    def probabilities(self) -> Array:
        """The weight of each of the `values`, which an update makes unequal."""
        return self._sample.probabilities

    @cached_property
    def effective_draws(self) -> float:
        """How many equally weighted draws these are worth."""
        return _effective_count(self.probabilities)

    def __repr__(self) -> str:
        return f"<simulated from {self.effective_draws:,.0f} draws>"

    def support(self) -> Interval:
        return self._sample.support()

    @cached_property
    def _levels(self) -> Array:
        """The cdf at each value. Half of a draw's weight is spread on each side of it."""
        weights = self.probabilities
        gaps = np.cumsum((weights[1:] + weights[:-1]) / 2)
        return floats(np.concatenate([[0], gaps / gaps[-1]]))

    def _tail(self, x: Values, upper: bool) -> Values:
        below = np.interp(x, self.values, self._levels)
        return 1 - below if upper else below

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return np.log(self._tail(x, upper))

    def _quantile(self, q: Array, upper: bool) -> Values:
        return np.interp(1 - q if upper else q, self._levels, self.values)

    @cached_property
    @np.errstate(all="ignore")
    def _density(self) -> SampleDensity:
        draws = self.values
        if self.effective_draws < 0.99 * len(draws):
            # Use equally weighted draws with the same cdf, which are as noisy as they seem.
            count = max(int(self.effective_draws / 2), 2)
            draws = np.unique(self._quantile((np.arange(count) + 0.5) / count, False))
        if len(draws) < 20:
            raise AccuracyError(f"{self!r} has too few draws to show a density: simulate more")
        return SampleDensity(draws)

    def _logpdf(self, x: Array) -> Values:
        return self._density.logpdf(x)

    def _peaks(self) -> list[Interval]:
        return self._density.peaks()

    def _hdi(self, mass: float) -> list[Interval]:
        if mass == 1:
            return [self.support()]
        return self._density.region(mass, lambda x: floats(self._tail(x, False)))

    def _entropy(self) -> Values:
        logs = self.logpdf(self.values)
        return -np.average(logs[logs > -np.inf], weights=self.probabilities[logs > -np.inf])

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        average = self._sample._expect(fn, power=power)
        limit = _HEAVIEST_TAIL if power == 1 else _HEAVIEST_SQUARES
        if math.isfinite(average) and _is_heavy_tailed(
            fn(self.values) ** power, self.probabilities, limit
        ):
            raise AccuracyError(
                f"a few extreme draws of {self!r} decide this average, which may well be infinite "
                "or undefined: use median() and interval()"
            )
        return average

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        # Draws from the sample itself would show its chance clumps as if they were real.
        smooth = self.effective_draws >= _FEWEST
        levels = rng.random(shape)
        return self._density.quantile(levels) if smooth else self._quantile(levels, False)

    def _log_mass(self, low: float, high: float) -> float:
        inside = (self.values >= low) & (self.values <= high)
        return float(log_sum_exp(self._sample.log_probabilities[inside]))

    def _reweighted(self, logs: Array, cause: str) -> Simulated:
        """The same draws with these log weights, if enough of them still count."""
        kept = logs > logs.max() - 40
        left = _effective_count(np.exp(logs[kept] - logs.max())) if kept.any() else 0
        if left < max(min(_FEWEST, self.effective_draws / 4), 2):
            raise AccuracyError(
                f"{cause} leaves {self!r} with the worth of only {left:.0f} of them: simulate more"
            )
        return Simulated._unchecked(
            _sample=Discrete.from_log_weights(self.values[kept], logs[kept])
        )

    def _truncate(self, low: float, high: float) -> Distribution | None:
        inside = (self.values >= low) & (self.values <= high)
        logs = np.where(inside, self._sample.log_probabilities, -np.inf)
        return self._reweighted(logs, "this truncation")

    def _mapped(self, function: Callable[[Array], Values]) -> Distribution:
        """The distribution of any function of the value, which need not be monotone."""
        values = floats(function(self.values))
        if not np.isfinite(values).all():
            where = self.values[~np.isfinite(values)][0]
            raise BayesError(f"the transformation is undefined or infinite at the draw {where:g}")
        return _classified(values, self._sample.log_probabilities, values)

    @cached_property
    def _landmarks(self) -> Array:
        return floats(np.union1d(self._density.nodes[::8], self.support()))

    def _grid(self) -> Array:
        return self._density.nodes


class SimulatedCounts(Discrete):
    """Draws of a count or a rounded value, whose chance ups and downs do not break up a region."""

    _draws: int

    def __repr__(self) -> str:
        return repr(
            Discrete._unchecked(values=self.values, log_probabilities=self.log_probabilities)
        )

    def _hdi(self, mass: float) -> list[Interval]:
        pieces, x = super()._hdi(mass), self.values
        if len(pieces) == 1 or len(x) < 12 or self._draws < _FEWEST:
            return pieces
        # The draws of each value are spread evenly over its own step.
        step, counts = np.diff(x).min(), np.round(self.probabilities * self._draws).astype(int)
        places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        spread = np.repeat(x, counts) + step * ((places + 0.5) / np.repeat(counts, counts) - 0.5)
        edges = np.column_stack([x - step / 2, x + step / 2]).ravel()
        levels = np.repeat(np.append(0, np.cumsum(self.probabilities)), 2)[1:-1]
        region = SampleDensity(spread).region(mass, lambda at: floats(np.interp(at, edges, levels)))
        touched = [x[(x + step / 2 > low) & (x - step / 2 < high)] for low, high in region]
        smooth = [(run[0], run[-1]) for run in touched if len(run)]
        is_apart = all(before[1] < after[0] for before, after in itertools.pairwise(smooth))
        return smooth if is_apart and len(smooth) < len(pieces) else pieces


def _without_rounding_noise(draws: Array) -> Array:
    """One value for those that differ by rounding alone, as 0.3 - 0.2 and 0.2 - 0.1 do."""
    values, where = np.unique(draws, return_inverse=True)
    starts = np.append(True, np.diff(values) > np.minimum(1e-12 * np.abs(values[1:]), 0.5))
    return floats(values[starts][np.cumsum(starts) - 1][where])


def _classified(draws: Array, log_weights: Array, independent: Array) -> Distribution:
    """Point masses at the values that `independent` draws repeat, and a density for the rest."""
    values, counts = np.unique(independent, return_counts=True)
    lone, rare = np.count_nonzero(counts == 1), np.count_nonzero((counts > 1) & (counts < 4))
    # On a lattice the values that were drawn once have as company those drawn two or three times.
    if (
        np.all(values == np.floor(values))
        or lone <= 10 * rare
        or lone < min(20, len(draws) / 2 + 1)
    ):
        draws = _without_rounding_noise(draws)
        if np.ptp(log_weights) > 0:
            return Discrete.from_log_weights(draws, log_weights)
        return SimulatedCounts.from_log_weights(draws, log_weights)._with(_draws=len(draws))
    # A few values recur only because floats are coarse, or have run out.
    gaps = np.concatenate([[np.inf], np.diff(values), [np.inf]])
    crowded = np.minimum(gaps[1:], gaps[:-1]) < 1e-290 + 1e-13 * np.abs(values)
    recurring = (counts > (3 if rare > 3 else 1)) & ~(crowded & (counts < 0.01 * len(draws)))
    repeated = np.isin(draws, values[recurring])
    slab = Simulated._unchecked(
        _sample=Discrete.from_log_weights(draws[~repeated], log_weights[~repeated])
    )
    if not repeated.any():
        return slab
    spikes = Discrete.from_log_weights(draws[repeated], log_weights[repeated])
    shares = [log_sum_exp(log_weights[part]) for part in (repeated, ~repeated)]
    return Mixture.from_log_weights([spikes, slab], shares)


def from_draws(draws: ArrayLike) -> Distribution:
    """The distribution of a simulated quantity, of whichever kind its draws show it to be.

    A continuous quantity is `Simulated`, a count or an indicator is `Discrete`, and one that is
    continuous but for some values that recur, such as max(x, 0), is a `Mixture` of the two.

    >>> from_draws([0, 1, 1, 0, 1])
    Discrete([0, 1], [0.4, 0.6])
    """
    values = checked_points("draws", draws)
    steps = np.diff(values)
    in_order = np.all(steps >= 0) or np.all(steps <= 0)
    # A Markov chain repeats a draw whenever it stays put, which makes no point mass.
    moves = values if in_order else values[np.append(True, steps != 0)]
    return _classified(values, np.zeros(len(values)), moves)
