"""Distributions known only by an unnormalised log density, which is integrated numerically."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.probabilities import smaller_tails
from priorkit.bayes.integration.audit import AuditedDensity
from priorkit.bayes.integration.integral import Integral, integrate
from priorkit.bayes.integration.integrand import Integrand, UserFunction
from priorkit.bayes.integration.scan import narrow_peaks
from priorkit.bayes.integration.tail_table import FLOOR, TailTable
from priorkit.bayes.likelihoods import Likelihood, log_product
from priorkit.errors import BayesError, ImproperError
from priorkit.toolkit.arguments import checked, checked_interval
from priorkit.toolkit.arrays import REAL_LINE, Array, Interval, Values, floats
from priorkit.toolkit.functions import Pinned, pinned
from priorkit.toolkit.pinning import FEW


class Numerical(Distribution):
    """A distribution whose every number comes from integrating `_unnormalised_logpdf`."""

    @property
    def _user_function(self) -> UserFunction | None:
        """What the search has to go by, if the density is in part a user's function."""
        return None

    def _probes(self) -> Array:
        return np.empty(0)

    @cached_property
    @np.errstate(all="ignore")
    def _integrand(self) -> Integrand:
        return Integrand(
            self._unnormalised_logpdf,
            self._support,
            self._anchors(),
            self._cheap_landmarks(),
            self._probes(),
            self._search_points,
            self._user_function,
        )

    @cached_property
    def _integral(self) -> Integral:
        return integrate(self._integrand)

    @cached_property
    def _audited(self) -> AuditedDensity | None:
        if self._integrand.user_function is None or not math.isfinite(self._integral.log_size):
            return None
        return AuditedDensity(self._integrand, self._integral)

    @cached_property
    def _table(self) -> TailTable:
        if self._audited is None:
            return TailTable(self._integrand, self._integral)
        audited = dataclasses.replace(self._integrand, log_density=self._audited)
        return TailTable(audited, self._integral)

    @property
    def _is_empty(self) -> bool:
        return self._integral.log_size == -math.inf

    @property
    def is_proper(self) -> bool:
        # Every summary asks this first, even one that has been worked out before.
        if self._audited is not None:
            self._audited.require_sound()
        return not self._integral.divergences

    def _logpdf(self, x: Array) -> Values:
        logs = (self._audited or self._unnormalised_logpdf)(floats(x))
        logs = logs - (0 if self._integral.divergences else self._integral.log_size)
        return np.where(np.isnan(logs), -np.inf, logs)

    def _tail(self, x: Values, upper: bool) -> Values:
        tails = self._table.tail(np.ravel(x), upper=upper)
        for index in np.flatnonzero(tails < FLOOR):
            tails[index] = np.exp(self._table.log_tail(np.ravel(x)[[index]], upper=upper)[0])
        return tails.reshape(np.shape(x))

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self._table.log_tail(np.ravel(x), upper=upper).reshape(np.shape(x))

    def _quantile(self, q: Array, upper: bool) -> Values:
        q = floats(q)
        x = np.empty(q.shape)
        for here, tails, side in smaller_tails(q, upper):
            x[here] = self._table.quantile(np.maximum(tails, FLOOR), upper=side)
        if (far := q < FLOOR).any():
            low, high = self._support
            x[far] = self._solve_quantile(
                q[far], upper, *((x[far], high) if upper else (low, x[far]))
            )
        return x

    def _typical(self) -> Values:
        return self._integral.middle()

    @cached_property
    def _landmarks(self) -> Array:
        if not self.is_proper:
            return self._cheap_landmarks()
        return self._integral.edges() if self._audited is None else self._integral.outskirts()

    def _grid(self) -> Array:
        return self._integral.nodes()


class LogDensity(Numerical):
    """The distribution that `from_logpdf` makes."""

    function: Callable[[Any], Any]
    points: tuple[float, ...]
    name: str | None
    _pinned: Pinned
    _search_points = 400
    _user_function = UserFunction()

    @property
    def parameters(self) -> dict[str, Any]:
        return {"function": self.function, "support": self._support, "points": self.points}

    def __repr__(self) -> str:
        return self.name or f"from_logpdf({getattr(self.function, '__name__', 'function')})"

    @cached_property
    @np.errstate(all="ignore")
    def _integral(self) -> Integral:
        integral = integrate(self._integrand)
        if integral.log_size == -math.inf:
            raise BayesError(
                f"{self!r} is zero wherever it was tried. If its mass is in a narrow range, "
                "give that range (support=) or a point in it (points=)"
            )
        if not integral.divergences:
            self._pinned.remember(integral.borders())
        return integral

    def _unnormalised_logpdf(self, x: Array) -> Values:
        return self._pinned(x)

    def _anchors(self) -> tuple[float, ...]:
        return self.points

    @cached_property
    def _narrow_peaks(self) -> Array:
        with np.errstate(all="ignore"):
            return narrow_peaks(self._pinned.if_quick, self._support)

    def _cheap_landmarks(self) -> Array:
        return self._narrow_peaks


def _ordinary_points(low: float, high: float) -> Array:
    if math.isfinite(high - low):
        return floats(low + (high - low) * np.linspace(0.013, 0.981, 2 * FEW))
    distances = floats(np.geomspace(0.07, 37, 2 * FEW))
    if math.isfinite(low):
        return low + distances
    return high - distances if math.isfinite(high) else floats(distances * np.tile([1, -1], FEW))


def from_logpdf(
    function: Callable[[Any], Any],
    support: Interval = REAL_LINE,
    *,
    points: Sequence[float] = (),
    name: str | None = None,
) -> Distribution:
    """A distribution from its log density, which need not be normalised, nor even proper.

    The function may take arrays or single numbers. Peaks and jumps are searched for, but a spike
    some thousands of times narrower than the rest can hide from the search: list it in `points`.

    >>> round(from_logpdf(lambda x: -abs(x - 3)).var(), 8)
    2.0
    """
    kept, (low, high) = pinned(function), checked_interval("support", support)
    # It is integrated only when first needed, and must then be what it is now.
    samples = _ordinary_points(low, high)
    with np.errstate(all="ignore"):
        kept.remember(samples[:FEW])
        kept.remember(samples[FEW:])
    return LogDensity._unchecked(
        function=function,
        _pinned=kept,
        _support=(low, high),
        points=tuple(np.ravel(checked("points", points)).tolist()),
        name=name,
    )


class Reweighted(Numerical):
    """The density of `base` on part of its support, times the `_likelihoods`."""

    base: Distribution
    _likelihoods: tuple[Likelihood, ...] = ()
    # It keeps the peaks of the distribution that it was made from, so that none is lost.
    _inherited: Array = np.empty(0)
    # It holds this many updates by a user's function.
    _updates = 0
    # In a chain of those, it is known to have mass at these points. With any, it is integrated
    # only when a number is asked of it.
    _footholds: tuple[float, ...] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return {"base": self.base, "likelihoods": self._likelihoods, "support": self._support}

    def __repr__(self) -> str:
        return f"<numerical posterior from {self.base!r}>"

    @property
    def _search_points(self) -> int:
        # A user's likelihood goes through all the data at each point, so it asks for fewer.
        return max(
            self.base._search_points,
            50 * any(likelihood.is_custom for likelihood in self._likelihoods),
        )

    @property
    def _user_function(self) -> UserFunction | None:
        if size := sum(likelihood.size for likelihood in self._likelihoods):
            return UserFunction(size, self.base._unnormalised_logpdf, self._objections)
        return self.base._user_function if isinstance(self.base, Numerical) else None

    def _objections(self, x: Array) -> Array:
        return floats(sum(likelihood.objections(x) for likelihood in self._likelihoods))

    def _probes(self) -> Array:
        if not self._updates or (user_function := self._user_function) is None:
            return np.empty(0)
        probes = np.concatenate([likelihood.probes() for likelihood in self._likelihoods])
        return probes[:: len(probes) // (2 * user_function.first_points) + 1]

    def _short_cuts_hold(self, integral: Integral) -> bool:
        points = np.empty(0)
        if math.isfinite(integral.log_size):
            points = np.append(integral.summits()[:1], integral.spread(20.0, [0, 0.6, 1]))
        confirmed = [likelihood.confirm(points) for likelihood in self._likelihoods]
        return all(confirmed)

    @cached_property
    @np.errstate(all="ignore")
    def _integral(self) -> Integral:
        integral = integrate(self._integrand)
        if self._updates > 1 and not self._short_cuts_hold(integral):
            integral = integrate(self._integrand)
        if self._updates and math.isfinite(integral.log_size):
            for likelihood in self._likelihoods:
                likelihood.remember(integral.borders())
        if self._footholds and integral.divergences:
            raise ImproperError(f"{self!r} is improper. It takes more data, or a proper prior")
        return integral

    @property
    def _is_integrated(self) -> bool:
        return "_integral" in self.__dict__

    @property
    def is_proper(self) -> bool:
        return (bool(self._footholds) and not self._is_integrated) or super().is_proper

    def _unnormalised_logpdf(self, x: Array) -> Values:
        logs = self.base._unnormalised_logpdf(x)
        for likelihood in self._likelihoods:
            logs = log_product(logs, likelihood(x))
        return logs

    def _anchors(self) -> tuple[float, ...]:
        return (
            *self.base._anchors(),
            *(x for likelihood in self._likelihoods for x in likelihood.anchors),
        )

    def _cheap_landmarks(self) -> Array:
        marks = [likelihood.landmarks() for likelihood in self._likelihoods]
        return np.concatenate(
            [self.base._cheap_landmarks(), self._inherited, self._footholds, *marks]
        )


class Truncated(Reweighted):
    """What `truncate` makes: `base`, given that the value lies between `low` and `high`."""

    @property
    def low(self) -> float:
        return self._support[0]

    @property
    def high(self) -> float:
        return self._support[1]

    def __repr__(self) -> str:
        return f"{self.base!r}.truncate({self.low:g}, {self.high:g})"


def reweighted(
    prior: Distribution, likelihood: Likelihood | None, within: Interval
) -> Reweighted | None:
    """The prior times a likelihood, inside an interval; None if no mass is left."""
    start, end = prior.support()
    low, high = max(within[0], start), min(within[1], end)
    if not low < high:
        return None
    # Unwrapping keeps a long chain of updates as cheap as one.
    base, likelihoods = (
        (prior.base, prior._likelihoods) if isinstance(prior, Reweighted) else (prior, ())
    )
    carried = _carried_over(prior, likelihood, (low, high)) if isinstance(prior, Reweighted) else {}
    if likelihood is not None:
        likelihoods = _with_one_more(likelihoods, likelihood)
        carried.setdefault("_updates", int(likelihood.is_custom))
    kind = Reweighted if likelihoods else Truncated
    result = kind._unchecked(base=base, _likelihoods=likelihoods, _support=(low, high), **carried)
    return result if result._footholds or not result._is_empty else None


def _with_one_more(
    likelihoods: tuple[Likelihood, ...], likelihood: Likelihood
) -> tuple[Likelihood, ...]:
    for place, earlier in enumerate(likelihoods):
        if (both := earlier.times(likelihood)) is not None:
            return (*likelihoods[:place], both, *likelihoods[place + 1 :])
    return (*likelihoods, likelihood)


def _carried_over(
    prior: Reweighted, likelihood: Likelihood | None, within: Interval
) -> dict[str, Any]:
    """What a posterior that rests on a user's function hands on to the next."""
    if not prior._updates:
        return {}
    peaks, footholds = prior._inherited, prior._footholds
    if prior._is_integrated:
        peaks, footholds = prior._integral.summits(), ()
        if prior.is_proper:
            footholds = tuple(prior._integral.spread(3.0, [0.3, 0.6]).tolist())
    is_custom = likelihood is not None and likelihood.is_custom
    carried = {"_inherited": peaks, "_updates": prior._updates + is_custom}
    if likelihood is not None and is_custom:
        inside = [x for x in footholds if within[0] < x < within[1]]
        logs = likelihood.remember(np.array(inside)).tolist()
        # The second update is still checked at once for an improper posterior.
        if prior._updates > 1:
            carried["_footholds"] = tuple(compress(inside, map(math.isfinite, logs)))
    return carried
