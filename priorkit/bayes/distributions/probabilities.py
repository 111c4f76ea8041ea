"""The densities, tails, quantiles, moments and draws of any distribution.

The public methods check their arguments and deal with the ends of the support. A new kind of
distribution supplies `_support`, `_logpdf` and `_log_tail`, and overrides the other underscored
methods where it has a formula.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.integration.expectation import expectation, infinite_tails
from priorkit.bayes.integration.features import require_repeatable, sharp_features
from priorkit.bayes.integration.integrand import Integrand
from priorkit.errors import BayesError, ImproperError
from priorkit.toolkit.arguments import as_generator, checked
from priorkit.toolkit.arrays import (
    REAL_LINE,
    Array,
    Function,
    Interval,
    Mask,
    Seed,
    Size,
    Values,
    floats,
    unwrap,
)
from priorkit.toolkit.frozen import Frozen
from priorkit.toolkit.functions import vectorized
from priorkit.toolkit.labels import aligned, in_order
from priorkit.toolkit.roots import crossing, first_reaching
from priorkit.toolkit.special import log_difference

# A tail that is short of its target by rounding alone still reaches it.
ROUNDING = 1e-12
_LANDMARK_TAILS = floats([1e-14, 1e-7, 1e-3, 0.05, 0.25, 0.5])
_GRID_TAILS = floats([math.erfc(z / math.sqrt(2)) / 2 for z in np.linspace(8, 0, 321)])


def smaller_tails(q: Array, upper: bool) -> Iterator[tuple[Mask, Array, bool]]:
    """Split quantiles by which tail is the smaller, since that tail has the digits.

    Each part comes as its places in q, its tail probabilities, and whether they are upper tails.
    """
    for side in (False, True):
        here = ((q > 0.5) != upper) == side
        if here.any():
            yield here, np.minimum(q, 1 - q)[here], side


class BaseDistribution(Frozen):
    """The part of `Distribution` that needs no model, loss or picture."""

    _support: Interval = REAL_LINE

    @property
    def is_proper(self) -> bool:
        """Whether its total mass is finite."""
        return True

    @property
    def is_discrete(self) -> bool:
        """Whether all its mass sits on separate points."""
        return False

    @property
    def has_point_masses(self) -> bool:
        """Whether some single value has a probability above 0, as in a spike and slab."""
        return self.is_discrete

    def support(self) -> tuple[Values, Values]:
        """The least and the greatest possible value."""
        return self._support

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Values:
        """The log density; for a discrete distribution, the log probability."""
        points, (low, high) = floats(self._matched(x)), self.support()
        outside = (points < low) | (points > high) | np.isinf(points)
        logs = self._logpdf(np.minimum(np.maximum(points, low), high))
        return unwrap(np.where(outside, -np.inf, np.where(np.isnan(points), np.nan, logs)))

    @np.errstate(over="ignore")
    def pdf(self, x: ArrayLike) -> Values:
        return unwrap(np.exp(self.logpdf(x)))

    def cdf(self, x: ArrayLike) -> Values:
        """P(X <= x)."""
        return self._tail_at(x, upper=False, log=False)

    def sf(self, x: ArrayLike) -> Values:
        """P(X > x)."""
        return self._tail_at(x, upper=True, log=False)

    def logcdf(self, x: ArrayLike) -> Values:
        """log P(X <= x), finite even where the probability is too small for a float."""
        return self._tail_at(x, upper=False, log=True)

    def logsf(self, x: ArrayLike) -> Values:
        """log P(X > x), finite even where the probability is too small for a float."""
        return self._tail_at(x, upper=True, log=True)

    def probability(self, low: ArrayLike, high: ArrayLike) -> Values:
        """P(low < X <= high)."""
        low, high = aligned(low=self._matched(low), high=self._matched(high))
        if np.any(floats(low) > floats(high)):
            raise BayesError("probability(low, high) needs low <= high")
        below = self.cdf(low)
        return unwrap(np.where(below < 0.5, self.cdf(high) - below, self.sf(low) - self.sf(high)))

    def ppf(self, q: ArrayLike) -> Values:
        """The value with probability q at or below it."""
        return self._quantile_at(q, upper=False)

    def isf(self, q: ArrayLike) -> Values:
        """The value with probability q above it."""
        return self._quantile_at(q, upper=True)

    def median(self) -> Values:
        return self.ppf(0.5)

    def mean(self) -> Values:
        """The mean: inf if it is infinite, and nan, with a warning, if there is none."""
        return self._warn_if_undefined(self._summary("mean", self._mean), "mean")

    def var(self) -> Values:
        """The variance: inf if the second moment is infinite."""
        return self._summary("variance", self._var)

    def std(self) -> Values:
        return unwrap(self._summary("standard deviation", self._std))

    def entropy(self) -> Values:
        """The entropy in nats."""
        return self._summary("entropy", self._entropy)

    def interval(self, mass: float = 0.95) -> tuple[Values, Values]:
        """The interval that leaves out equal tails."""
        tail = (1 - checked("mass", mass, "between 0 and 1")) / 2
        return self.ppf(tail), self.isf(tail)

    @np.errstate(all="ignore")
    def rvs(self, size: Size = None, rng: Seed = None, *, random_state: Seed = None) -> Values:
        """Independent draws. `rng`, or `random_state` as in scipy, is a seed or a Generator."""
        self._require_proper("draws")
        generator = as_generator(random_state if rng is None else rng)
        shape = self._batch_shape if size is None else tuple(np.atleast_1d(size).tolist())
        return self._present_draws(self._draw(shape, generator))

    # These checks and edge cases are the same for every subclass.

    @property
    def _batch_shape(self) -> tuple[int, ...]:
        return ()

    def _matched(self, values: Any) -> Any:
        """Labelled values, in the order of an array of distributions that has labels too."""
        if self._labels is None or not self._batch_shape:
            return values
        return in_order(values, self._labels, ("the distribution", "the values"))

    def _require_proper(self, wanted: str) -> None:
        if not self.is_proper:
            raise ImproperError(
                f"{self!r} is improper (its total mass is infinite), so it has no {wanted}"
            )

    def _require_single(self, wanted: str) -> None:
        if self._batch_shape:
            raise BayesError(
                f"this {type(self).__name__} holds an array of distributions: "
                f"pick one by its index for its {wanted}"
            )

    def _require_one_proper(self, wanted: str) -> None:
        self._require_single(wanted)
        self._require_proper(wanted)

    @np.errstate(all="ignore")
    def _summary(self, name: str, compute: Callable[[], Values]) -> Values:
        self._require_proper(name)
        value, shape = compute(), self._batch_shape
        return unwrap(value + np.zeros(shape) if shape else value)

    def _warn_if_undefined(self, value: Values, name: str) -> Values:
        if np.any(np.isnan(value)):
            message = f"{self!r} has no {name}: both its positive and negative parts are infinite"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        return value

    @np.errstate(all="ignore")
    def _tail_at(self, x: ArrayLike, *, upper: bool, log: bool) -> Values:
        self._require_proper("probabilities")
        points, (low, high) = floats(self._matched(x)), self.support()
        before, after = (points < low) | (points == -np.inf), points >= high
        plain = before | after | np.isnan(points)
        inside = np.where(plain, self._typical(), points) if plain.any() else points
        values = self._log_tail(inside, upper) if log else self._tail(inside, upper)
        nothing, everything = (-np.inf, 0.0) if log else (0.0, 1.0)
        values = np.where(after if upper else before, nothing, np.minimum(values, everything))
        values = np.where(before if upper else after, everything, values)
        return unwrap(np.where(np.isnan(points), np.nan, values))

    @np.errstate(all="ignore")
    def _quantile_at(self, q: ArrayLike, *, upper: bool) -> Values:
        self._require_proper("quantiles")
        tails = checked("a probability", self._matched(q), "between 0 and 1")
        if isinstance(tails, float) and 0 < tails < 1:
            return unwrap(self._quantile(floats(tails), upper))
        low, high = self.support()[:: -1 if upper else 1]
        values = self._quantile(np.where((tails == 0) | (tails == 1), 0.5, tails), upper)
        return unwrap(np.where(tails == 0, low, np.where(tails == 1, high, values)))

    def _present_draws(self, draws: Values) -> Values:
        return unwrap(draws)

    # Subclasses override these. They are called with numpy's warnings off, and x in the support.

    def _logpdf(self, x: Array) -> Values:
        raise NotImplementedError

    def _log_tail(self, x: Array, upper: bool) -> Values:
        raise NotImplementedError

    def _tail(self, x: Values, upper: bool) -> Values:
        return np.exp(self._log_tail(x, upper))

    def _log_mass(self, low: float, high: float) -> float:
        """log P(low <= X <= high)."""
        before = math.nextafter(low, -math.inf)
        if self.cdf(before) < 0.5:
            return float(log_difference(self.logcdf(high), self.logcdf(before)))
        return float(log_difference(self.logsf(before), self.logsf(high)))

    def _quantile(self, q: Array, upper: bool) -> Values:
        return self._solve_quantile(q, upper, *self.support())

    def _solve_quantile(self, q: Array, upper: bool, low: Values, high: Values) -> Values:
        low, high = np.broadcast_to(low, q.shape), np.broadcast_to(high, q.shape)
        x = np.empty(q.shape)
        for here, tails, side in smaller_tails(q, upper):
            x[here] = self._invert_tail(tails, side, low[here], high[here])
        return x

    def _invert_tail(self, tails: Array, upper: bool, low: Array, high: Array) -> Values:
        sign = -1 if upper else 1
        goals = sign * np.log(tails)

        def rising(x: Values) -> Values:
            return sign * self._tail_at(x, upper=upper, log=True)

        def solve(goal: float, start: float, end: float) -> float:
            return crossing(lambda x: max(min(rising(x) - goal, 1e9), -1e9), start, end)

        if self.has_point_masses:
            return first_reaching(rising, goals - ROUNDING, low, high)
        if len(goals) > 4:
            return first_reaching(rising, goals, low, high)
        return list(map(solve, goals, low, high))

    @cached_property
    def _mean_in_parts(self) -> tuple[float, float]:
        """A typical value and the mean's distance from it, which has digits that the sum loses."""
        centre = float(self._typical())
        return centre, self._expect(lambda x: x - centre)

    def _mean(self) -> Values:
        return sum(self._mean_in_parts)

    @cached_property
    def _integrated_std(self) -> float:
        centre, offset = self._mean_in_parts
        if not math.isfinite(offset):
            return math.inf
        # The variance may be beyond the range of a float when the standard deviation is not.
        size = max(abs(centre), abs(offset))
        unit = 1.0 if 1e-100 < size < 1e100 or not size else size
        return unit * math.sqrt(self._expect(lambda x: (x - centre - offset) / unit, power=2))

    def _std(self) -> Values:
        own_formula = type(self)._var is not BaseDistribution._var
        return np.sqrt(self._var()) if own_formula else self._integrated_std

    def _var(self) -> Values:
        return np.square(self._std())

    def _entropy(self) -> Values:
        return -self._expect(self.logpdf)

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        """E[fn(X) ** power].

        A user's function may do anything. With a `scrutiny` of 1 it is tried at each point of the
        grid, and with more it is searched between them.
        """
        probes = self._grid_for_averages if scrutiny else np.empty(0)
        marks = self._landmarks
        if scrutiny > 1:
            marks = np.concatenate([marks, sharp_features(fn, probes)])
        density = Integrand(
            self._logpdf_for_averages, self.support(), (*self._anchors(), *anchors), marks, probes
        )
        value = expectation(density, fn, power, opaque=scrutiny > 0)
        return value + infinite_tails(self._logpdf, self.support(), fn, power)

    @cached_property
    def _grid_for_averages(self) -> Array:
        return self._grid()

    def _logpdf_for_averages(self, x: Array) -> Values:
        """The log density at an integral's points, most of which the next one asks for again."""
        return self._logpdf(x)

    def _expect_users(
        self, function: Callable[[Any], Any], anchors: Sequence[float], *, search: bool
    ) -> float:
        """The expectation of a function that may be random, or have narrow features."""
        evaluate = vectorized(function)
        if search and self.is_discrete:
            require_repeatable(evaluate, self._landmarks)
        return self._expect(evaluate, anchors=anchors, scrutiny=16 if search else 1)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self.ppf(rng.random(shape))

    # These tell the integrator in advance where to look.

    @property
    def _search_points(self) -> int:
        """How densely to look for peaks that nobody has told us about; 0 if there are none."""
        return 0

    def _unnormalised_logpdf(self, x: Array) -> Values:
        """The log density up to a constant, which never needs an integral."""
        return self._logpdf(x)

    def _anchors(self) -> tuple[float, ...]:
        """Places inside the support where the density may jump or be infinite."""
        return ()

    def _typical(self) -> Values:
        """A point well inside the mass, at which the density is finite."""
        return self._quantile(floats(0.5), False)

    def _spread(self, tails: Array) -> Array:
        x = np.concatenate([self._quantile(tails, False), self._quantile(tails, True)])
        return floats(np.unique(x[np.isfinite(x)]))

    @cached_property
    def _landmarks(self) -> Array:
        """A few points that mark out where the mass is."""
        return self._spread(_LANDMARK_TAILS) if self.is_proper else np.empty(0)

    def _cheap_landmarks(self) -> Array:
        """As `_landmarks`, but never at the price of an integral."""
        return self._landmarks

    def _grid(self) -> Array:
        """Points, in order, dense enough to show every feature of the density."""
        return self._spread(_GRID_TAILS)
