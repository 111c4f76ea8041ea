"""A mixture's components of one family, evaluated together as an array of distributions."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.families.counts import Counts
from priorkit.bayes.distributions.mixtures.quantiles import quantiles
from priorkit.bayes.distributions.mixtures.shared_grid import SharedGrid
from priorkit.bayes.distributions.mixtures.truncated_stack import TruncatedStack
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Function, Interval, Mask, Values, floats

# Points are taken this many at a time, in order, with only the members that matter among them.
_CHUNK = 48
_FEW_POINTS = 8
_SMALL_TABLE = 30_000
# Members that are this far below a sum, in logs, add less than its rounding error.
_NEGLIGIBLE = 37.0
# A member that is this far below the sum, in logs, makes no feature of its own.
_SLIGHT = 27.0
_TAILS = floats([1e-14, 1e-7, 1e-3, 0.05, 0.25])
# These distances from the middle, in spreads, start close together and reach into a heavy tail.
_DISTANCES = np.append(np.sinh(1.5 * np.sinh(np.linspace(0, 3, 61))), np.exp(np.arange(16, 230, 2)))
_MOST_TERMS = 30_000_000
# With this many members the density costs far more than looking it up, so it is remembered.
_COSTLY, _MOST_REMEMBERED = 1500, 100_000


def _log_row_sums(logs: Array) -> Array:
    """Works in place, as fresh memory costs more than the arithmetic."""
    top = logs.max(axis=1, initial=-np.inf)
    logs -= top[:, None]
    # Numbers that underflow are many times slower to compute.
    np.exp(np.maximum(logs, -100, out=logs), out=logs)
    return floats(np.where(np.isfinite(top), top + np.log(logs.sum(axis=1)), top))


def average(weights: Array, values: Values) -> float:
    """An infinite value counts, however small its weight."""
    return float(np.sum(np.where(np.isfinite(values), weights * values, values)))


class _LinearForm(NamedTuple):
    """Members' log weights plus log densities, as sums over their family's statistics."""

    # The first row multiplies 1, and each of the others a statistic.
    coefficients: Array
    # Terms of these sizes cancel at each member's centre, and leave these heights.
    sizes: Array
    centres: Array
    heights: Array


class Stack(Distribution):
    """One member of `array`, chosen with these log weights. Users see only its members."""

    array: Family
    log_weights: Array
    _fields = ("array", "log_weights")

    def __repr__(self) -> str:
        return f"a mixture of {len(self.log_weights):,} {type(self.array).__name__} distributions"

    @cached_property
    def members(self) -> list[Distribution]:
        return self.array._all_members()

    @cached_property
    def _weights(self) -> Array:
        return floats(np.exp(self.log_weights))

    @cached_property
    def _support(self) -> Interval:  # type: ignore[override]
        lows, highs = self.array.support()
        return float(np.min(lows)), float(np.max(highs))

    @cached_property
    def _shares_its_support(self) -> bool:
        return all(not np.ndim(end) or np.ptp(end) == 0 for end in self.array.support())

    def _in_chunks(self, evaluate: Callable[[Array], Array], x: Values) -> Values:
        flat = np.ravel(x)
        if not len(flat):
            return np.empty(np.shape(x))
        if len(flat) * len(self.log_weights) <= _SMALL_TABLE:
            return evaluate(flat).reshape(np.shape(x))
        order, values = np.argsort(flat), np.empty(len(flat))
        size = max(_CHUNK, _SMALL_TABLE // len(self.log_weights))
        for start in range(0, len(flat), size):
            here = order[start : start + size]
            values[here] = evaluate(flat[here])
        return values.reshape(np.shape(x))

    def _is_worth_pruning(self, x: Array) -> bool:
        many = len(x) > _FEW_POINTS and len(x) * len(self.log_weights) > _SMALL_TABLE
        return many and not np.isnan(x[-1])

    @cached_property
    def _linear_form(self) -> _LinearForm | None:
        if (exponents := self.array._exponents()) is None:
            return None
        centres = np.maximum(self.array._typical(), 1e-300)
        heights = self.log_weights + self.array._logpdf(centres)
        terms = floats(exponents) * floats(self.array._statistics(centres))
        coefficients = np.vstack([heights - terms.sum(axis=0), *exponents])
        return _LinearForm(coefficients, np.abs(terms).sum(axis=0), centres, heights)

    def _log_terms(self, x: Array, chosen: Values) -> Array:
        """Each chosen member's log weight plus its log density, with a row for each point."""

        def by_formula(points: Array, members: Values) -> Values:
            array = self.array[members]
            density = array._logpdf if self._shares_its_support else array.logpdf
            return self.log_weights[members] + density(points[:, None])

        if (form := self._linear_form) is None:
            return floats(by_formula(x, chosen))
        statistics = np.column_stack([np.ones(len(x)), *self.array._statistics(x)])
        terms = statistics @ form.coefficients[:, chosen]
        # The larger the terms that cancel, the more careful the formula must be.
        members, sizes = np.arange(len(form.sizes))[chosen], form.sizes[chosen]
        if (sharp := (sizes > 1e5) & (sizes < 1e11)).any():
            which = members[sharp]
            changes = self.array._statistic_changes(x[:, None], form.centres[which])
            falls = map(np.multiply, changes, form.coefficients[1:, which])
            terms[:, sharp] = form.heights[which] + sum(falls)
        if (sharpest := ~(sizes < 1e11)).any():
            terms[:, sharpest] = by_formula(x, members[sharpest])
        if (extreme := ~(np.abs(statistics).max(axis=1) < 1e200)).any():
            terms[extreme] = by_formula(x[extreme], chosen)
        return floats(terms)

    @cached_property
    def _summits(self) -> tuple[Array, Array]:
        """Where each member is highest, and its log weight plus its log density there."""
        places = floats(self.array._summit())
        return places, floats(self.log_weights + self.array.logpdf(places))

    def _log_density_of_run(self, x: Array) -> Array:
        chosen: Values = slice(None)
        if self._is_worth_pruning(x):
            # A member is highest at its summit or at an end, and is lowest at an end unless it
            # is U-shaped.
            ends, (places, heights) = self._log_terms(x[[0, -1]], chosen), self._summits
            tops = np.where((places >= x[0]) & (places <= x[-1]), heights, ends.max(axis=0))
            floor = np.max(ends.min(axis=0), where=heights < np.inf, initial=-np.inf)
            chosen = np.flatnonzero(~(tops <= floor - _NEGLIGIBLE - math.log(len(tops))))
        return _log_row_sums(self._log_terms(x, chosen))

    def _logpdf(self, x: Array) -> Values:
        return self._in_chunks(self._log_density_of_run, x)

    def _logpdf_for_averages(self, x: Array) -> Values:
        if len(self.log_weights) < _COSTLY:
            return self._logpdf(x)
        known, points = self.__dict__.get("_known_logs", {}), np.ravel(x).tolist()
        new = [point for point in points if point not in known]
        known.update(zip(new, self._logpdf(floats(new)).tolist(), strict=True))
        self._set(_known_logs=known if len(known) < _MOST_REMEMBERED else {})
        return np.reshape([known[point] for point in points], np.shape(x))

    def _members_that_matter(self) -> Mask:
        """Those that have some weight, or that show in the density however far out in a tail."""
        shared = SharedGrid(*self._support)
        middles = np.sort(shared.to_line(floats(self.array._typical()))[self.log_weights > -12])
        heaviest = self.array[int(np.argmax(self.log_weights))]
        quartiles = shared.to_line(floats(heaviest.interval(0.5)))
        spread = max(np.ptp(quartiles), np.ptp(middles) / 8 if len(middles) else 0)
        x = shared.from_line(quartiles.mean() + spread * np.append(-_DISTANCES, _DISTANCES))
        kept = self.log_weights > -_SLIGHT
        for run in np.array_split(np.unique(x[(x > shared.low) & (x < shared.high)]), 10):
            terms = self._log_terms(run, slice(None))
            kept |= np.any(terms > terms.max(axis=1, keepdims=True) - _SLIGHT, axis=0)
        return kept

    def _member_tails(self, x: Array, chosen: Values, upper: bool) -> Array:
        array = self.array[chosen]
        if self._shares_its_support:
            return floats(array._tail(x[:, None], upper))
        return floats(array._tail_at(x[:, None], upper=upper, log=False))

    def _tail_of_run(self, x: Array, upper: bool, chosen: Values) -> Array:
        """The chosen members' share of the tail."""
        weights = self._weights[chosen]
        if not self._is_worth_pruning(x):
            return self._member_tails(x, chosen, upper) @ weights
        ends = self._member_tails(x[[0, -1]], chosen, upper) * weights
        least = ends.min(axis=0)
        moving = np.ptp(ends, axis=0) > least.sum() * math.exp(-_NEGLIGIBLE) / len(least)
        changing = self._member_tails(x, chosen[moving], upper) @ weights[moving]
        return floats(changing + least[~moving].sum())

    def _tail(self, x: Values, upper: bool) -> Values:
        tails, wanted = np.zeros(np.shape(x)), np.ones(np.shape(x), dtype=bool)
        for chosen, weight_left in self._tiers:
            add = functools.partial(self._tail_of_run, upper=upper, chosen=chosen)
            tails[wanted] += self._in_chunks(add, floats(x)[wanted])
            wanted = np.asarray(tails * 1e-14 < weight_left)
        return tails

    @cached_property
    def _tiers(self) -> list[tuple[Values, float]]:
        """The members from heavy to light, and after each tier the weight of those still left."""
        depths = np.searchsorted([42, 55, 100], -self.log_weights)
        return [
            (np.flatnonzero(depths == depth), float(self._weights[depths > depth].sum()))
            for depth in np.unique(depths)
        ]

    def _log_tail(self, x: Array, upper: bool) -> Values:
        def in_logs(run: Array) -> Array:
            logs = self.array._tail_at(run[:, None], upper=upper, log=True)
            return _log_row_sums(self.log_weights + logs)

        logs = np.array(np.log(self._tail(x, upper)))
        if (far := logs < -600).any():
            logs[far] = self._in_chunks(in_logs, floats(x)[far])
        return logs

    def _quantile(self, q: Array, upper: bool) -> Values:
        return quantiles(self, q, upper)

    def _mean(self) -> Values:
        return average(self._weights, self.array._mean())

    def _var(self) -> Values:
        mean = self._mean()
        if not math.isfinite(mean):
            return math.inf
        return average(self._weights, self.array._var() + (self.array._mean() - mean) ** 2)

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        try:
            return super()._expect(fn, power=power, anchors=anchors, scrutiny=scrutiny)
        except AccuracyError:
            # Different power laws may pile up nearer to an end than floats can follow. They
            # count through a line, whose average is known, and which leaves nothing at the ends.
            ends = floats([end for end in self._support if math.isfinite(end)])
            values = fn(ends) ** power if len(ends) else ends
            if not len(ends) or not np.isfinite(values).all():
                raise
        slope = np.diff(values)[0] / np.diff(ends)[0] if len(ends) == 2 else 0.0

        def rest(x: Array) -> Array:
            return floats(fn(x) ** power - (values[0] + slope * (x - ends[0])))

        line = values[0] + (slope * (self._mean() - ends[0]) if slope else 0)
        return float(line + super()._expect(rest, anchors=anchors, scrutiny=scrutiny))

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        chosen = rng.choice(len(self._weights), math.prod(shape), p=self._weights)
        return np.reshape(self.array[chosen]._draw(chosen.shape, rng), shape)

    def _truncate(self, low: float, high: float) -> Distribution | None:
        low, high = max(low, self._support[0]), min(high, self._support[1])
        if (low, high) == self._support:
            return self
        if not low < high or (log_share := self._log_mass(low, high)) == -math.inf:
            return None
        return TruncatedStack._unchecked(base=self, _support=(low, high), _log_share=log_share)

    def complement(self) -> Distribution:
        if isinstance(self.array, Beta):
            return stacked(self.array.complement(), self.log_weights)
        return super().complement()

    def _anchors(self) -> tuple[float, ...]:
        if self._shares_its_support:
            return ()
        return tuple(np.union1d(*self.array.support()).tolist())

    def _typical(self) -> Values:
        return self.array[int(np.argmax(self.log_weights))]._typical()

    @cached_property
    @np.errstate(all="ignore")
    def _landmarks(self) -> Array:
        shared = SharedGrid(*self._support)
        # Quantiles are costly, so of the members whose quartiles are alike only one is asked.
        quartiles = np.stack([self.array._quantile(floats(0.25), side) for side in (False, True)])
        alike = shared.rounded(quartiles.T)
        heaviest_first = np.argsort(-self.log_weights)
        kinds = (alike[:, 0] + 1j * alike[:, 1])[heaviest_first]
        chosen = heaviest_first[np.unique(kinds, return_index=True)[1]]
        array = self.array[chosen]
        lower, upper = (array._quantile(_TAILS[:, None], side) for side in (False, True))
        x = np.vstack([lower, array._quantile(floats(0.5), False), upper[::-1]])
        x = shared.rounded(x.T).T
        # A member needs no marks where it is drowned by the others.
        marks, where = np.unique(x, return_inverse=True)
        shares = self.log_weights[chosen] + array.logpdf(x) - self.logpdf(marks)[where]
        shows = ~(shares < -_SLIGHT)
        needed = shows.copy()
        needed[1:] |= shows[:-1]
        needed[:-1] |= shows[1:]
        return floats(np.unique(x[needed & np.isfinite(x)]))

    @np.errstate(all="ignore")
    def _grid(self) -> Array:
        marks = self._landmarks
        return SharedGrid(*self._support).subdivided(marks, max(6, 640 // len(marks)))


class CountStack(Counts, Stack):
    """A stack of distributions of counts."""

    def _log_pmf(self, k: Array) -> Values:
        return self._in_chunks(lambda run: _log_row_sums(self._log_terms(run, slice(None))), k)

    def _log_count_tail(self, k: Array, upper: bool) -> Values:
        return Stack._log_tail(self, k, upper)

    def _affordable(self, log_tail: float) -> Interval:
        """The first count that matters, and the last that there is time to list."""
        first = float(self._first_count(log_tail, False))
        return first, min(first + _MOST_TERMS // len(self.log_weights), self._support[1])

    def _window(self, log_tail: float) -> Interval:
        if self.logsf(self._affordable(log_tail)[1]) > log_tail:
            raise AccuracyError(f"{self!r} spreads over too many values to sum")
        return super()._window(log_tail)

    def _atoms_for_sums(self) -> tuple[Array, Array]:
        first, last = self._affordable(-70.0)
        return self._listed_between(first, last) if self.logsf(last) > -70 else self._atoms()


def stacked(array: Family, log_weights: Array) -> Stack:
    """The stack of an array of distributions, whose log weights must already be normalised."""
    columns = {
        name: np.broadcast_to(getattr(array, name), log_weights.shape) for name in array._fields
    }
    kind = CountStack if array.is_discrete else Stack
    return kind._unchecked(array=array._unchecked(**columns), log_weights=log_weights)
