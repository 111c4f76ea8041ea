"""Monotone changes of variable."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from priorkit.bayes.errors import BayesError
from priorkit.bayes.functions import vectorized
from priorkit.bayes.roots import crossing, first_reaching
from priorkit.bayes.values import (
    EPS,
    POSITIVE,
    REAL_LINE,
    UNIT_INTERVAL,
    Array,
    Interval,
    Values,
    floats,
)


@dataclass(frozen=True)
class Map:
    """y = forward(x) on `domain`. Named maps are compared and pickled by their names."""

    name: str
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    # log |dx/dy|, as a function of y.
    log_jacobian: Callable[[Any], Any]
    domain: Interval
    increasing: bool = True
    # Set if the map is x ** power.
    power: float | None = None
    # Where the ends of the domain go, if plugging them in does not tell.
    limits: Interval | None = None

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (
            (named, (self.name,))
            if NAMED.get(self.name) is self
            else super().__reduce_ex__(protocol)
        )

    @np.errstate(all="ignore")
    def image(self, ends: Interval) -> Interval:
        y = floats(self.forward(floats(ends)))
        if self.limits is not None:
            y = np.where(floats(ends) == self.domain, self.limits, y)
        return float(y.min()), float(y.max())

    def preimage(self, ends: Interval) -> Interval:
        low, high = self.image(self.domain)
        start, end = self.domain if self.increasing else self.domain[::-1]
        first = (
            start if ends[0] <= low else end if ends[0] >= high else float(self.inverse(ends[0]))
        )
        last = end if ends[1] >= high else start if ends[1] <= low else float(self.inverse(ends[1]))
        return (first, last) if self.increasing else (last, first)


def _power(name: str, power: float) -> Map:
    return Map(
        name,
        lambda x: np.power(x, power),
        lambda y: np.power(y, 1 / power),
        lambda y: scipy.special.xlogy(1 / power - 1, y) - math.log(abs(power)),
        POSITIVE,
        increasing=power > 0,
        power=power,
    )


NAMED = {
    change.name: change
    for change in (
        Map("log", np.log, np.exp, lambda y: y, POSITIVE),
        Map("exp", np.exp, np.log, lambda y: -np.log(y), REAL_LINE),
        Map(
            "logit",
            lambda x: scipy.special.logit(x),
            lambda y: scipy.special.expit(y),
            lambda y: scipy.special.log_expit(y) + scipy.special.log_expit(-y),
            UNIT_INTERVAL,
        ),
        Map(
            "expit",
            lambda x: scipy.special.expit(x),
            lambda y: scipy.special.logit(y),
            lambda y: -np.log(y) - np.log1p(-y),
            REAL_LINE,
        ),
        Map("complement", lambda x: 1 - x, lambda y: 1 - y, np.zeros_like, REAL_LINE, False),
        _power("sqrt", 0.5),
        _power("square", 2.0),
        _power("reciprocal", -1.0),
    )
}


def named(name: str) -> Map:
    if name not in NAMED:
        raise BayesError(f"unknown transformation {name!r}: choose from odds, {', '.join(NAMED)}")
    return NAMED[name]


@dataclass(frozen=True)
class _Inverse:
    forward: Callable[[Any], Array]
    domain: Interval
    increasing: bool

    def __call__(self, y: Values) -> Values:
        sign = 1 if self.increasing else -1

        def rising(x: Array) -> Array:
            values = sign * self.forward(x)
            # A formula that overflows to nan has reached the end that it was heading for.
            return np.where(np.isnan(values), np.where(np.abs(x) > 1, x * np.inf, -np.inf), values)

        targets = sign * floats(y)
        if targets.ndim or not np.isfinite(targets):
            return first_reaching(rising, targets, *self.domain)

        def excess(x: float) -> float:
            return float(np.clip(rising(floats(x)) - targets, -1e308, 1e308))

        return floats(crossing(excess, *self.domain))


# Five-point differences, as (offsets, weights): one centred, and one for use next to an end.
_CENTRED = floats([-2, -1, 1, 2]), floats([1, -8, 8, -1]) / 12
_ONE_SIDED = floats([0, 1, 2, 3, 4]), floats([-25, 48, -36, 16, -3]) / 12
_STEP_SHARES = 2.0 ** -np.arange(3, 35, 2)


@dataclass(frozen=True)
class _LogJacobian:
    """From differences of the forward map, at whichever step gives the most consistent slope."""

    forward: Callable[[Any], Array]
    inverse: Callable[[Any], Array]
    domain: Interval

    def _slopes(self, x: Array, reach: Array, stencil: tuple[Array, Array]) -> tuple[Array, Array]:
        """The slope at ever smaller steps, and the relative doubt about each."""
        # Powers of two make x + step exact.
        steps = np.copysign(2.0 ** np.floor(np.log2(np.abs(reach))), reach) * _STEP_SHARES
        values = self.forward(x[..., None] + steps[..., None] * stencil[0])
        slopes = values @ stencil[1] / steps
        rounding = EPS * (np.abs(values).max(axis=-1) + np.abs(x * slopes)) / np.abs(steps)
        doubts = (np.abs(np.diff(slopes)) / 100 + 3 * rounding[..., 1:]) / np.abs(slopes[..., 1:])
        return np.abs(slopes[..., 1:]), np.where(np.isnan(doubts), np.inf, doubts)

    def __call__(self, y: Values) -> Values:
        x, (low, high) = np.clip(self.inverse(y), *self.domain)[..., None], self.domain
        room, size = np.minimum(x - low, high - x), np.maximum(np.abs(x), 1)
        inward = np.where(x - low < high - x, 1, -1) * np.minimum(size, (high - low) / 2)
        # Next to zero the right scale for a step may be |x| or 1.
        tries = [
            self._slopes(x, np.minimum(room, np.abs(x) + 1e-300), _CENTRED),
            self._slopes(x, np.minimum(room, size), _CENTRED),
            self._slopes(x, inward, _ONE_SIDED),
        ]
        slopes, doubts = (np.concatenate(column, axis=-1) for column in zip(*tries, strict=True))
        best = np.argmin(doubts, axis=-1)[..., None]
        slope, doubt = (np.take_along_axis(v, best, -1)[..., 0] for v in (slopes, doubts))
        # At an end a slope that will not settle is heading for zero or for infinity.
        at_end = np.isin(y, self.forward(floats(self.domain))) & np.isfinite(x[..., 0])
        unsettled = np.where(
            tries[2][0][..., 4] > 1.5 * tries[2][0][..., 0] + 1e-9, -np.inf, np.inf
        )
        return np.where(doubt < 1e-8, -np.log(slope), np.where(at_end, unsettled, np.nan))


def _probe_points(domain: Interval) -> Array:
    distances = np.geomspace(1e-300, 1e300, 1201)
    low, high = domain
    x = np.concatenate([low + distances, high - distances, distances, -distances])
    return floats(np.unique(x[(x > low) & (x < high)]))


def _limit(at_end: float, approach: Array) -> float:
    """Where values that run toward an end are heading, if the end itself gives nan."""
    if not math.isnan(at_end):
        return at_end
    settled = abs(approach[-1] - approach[-2]) <= 1e-9 * max(1, abs(approach[-1]))
    return float(approach[-1]) if settled else math.copysign(math.inf, approach[-1] - approach[0])


def from_functions(
    forward: Callable[[Any], Any],
    inverse: Callable[[Any], Any] | None,
    log_jacobian: Callable[[Any], Any] | None,
    domain: Interval,
    typical: Array,
    mass_between: Callable[[Array, Array], Values] | None,
) -> Map:
    """A map from the user's functions, checked at `typical` points and across the domain."""
    apply = vectorized(forward)
    typical = typical[(typical > domain[0]) & (typical < domain[1])]
    x = np.union1d(_probe_points(domain), typical)
    y = apply(x)
    ordinary = np.isin(x, typical) | ((np.abs(x) > 1e-3) & (np.abs(x) < 100))
    if np.isnan(y[ordinary]).any():
        where = x[ordinary & np.isnan(y)][-1]
        raise BayesError(f"the transformation is undefined at {where:g}: truncate the prior first")
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    rises, rounding = np.diff(y), 1e-9 * (np.abs(y[1:]) + np.median(np.abs(y)))
    increasing = bool(y[-1] > y[0])
    if y[-1] == y[0] or np.any((-rises if increasing else rises) > rounding):
        raise BayesError(
            "the transformation must be monotone where the distribution has mass: "
            "truncate it first, or use expect() or rvs()"
        )
    flat = (rises == 0) & (np.diff(x) > 1e-9 * (1 + np.abs(x[1:])))
    if mass_between and flat.any() and mass_between(x[:-1][flat], x[1:][flat]).sum() > 1e-6:
        raise BayesError(
            "the transformation is constant over a stretch that has mass, so the result has no "
            "density: use expect() or rvs()"
        )
    undo = _Inverse(apply, domain, increasing) if inverse is None else vectorized(inverse)
    if inverse is not None:
        middle = y[len(y) // 2 :][:1] if not len(typical) else apply(typical[[len(typical) // 2]])
        if not np.allclose(apply(undo(middle)), middle, rtol=1e-6, atol=1e-9):
            raise BayesError("the inverse does not undo the transformation")
    slope = _LogJacobian(apply, undo, domain) if log_jacobian is None else vectorized(log_jacobian)
    at_low, at_high = apply(floats(domain)).tolist()
    limits = _limit(at_low, y[::-1]), _limit(at_high, y)
    name = getattr(forward, "__name__", "function")
    return Map(f"<{name.strip('<>')}>", apply, undo, slope, domain, increasing, limits=limits)
