"""The distribution of a monotone function of the parameter."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.changes_of_variable import ChangeOfVariable, from_functions, named
from priorkit.bayes.distributions.discrete import Atomic, Discrete
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.bayes.distributions.families.bounded import Beta, Flat, Uniform
from priorkit.bayes.distributions.families.positive import Gamma, InverseGamma, LogNormal
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.stack import Stack, stacked
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arrays import UNIT_INTERVAL, Array, Function, Interval, Values, floats
from priorkit.toolkit.functions import vectorized
from priorkit.toolkit.special import log_one_minus_exp

_UNDOES = {"log": "exp", "logit": "expit", "sqrt": "square", "reciprocal": "reciprocal"}
_UNDOES |= {after: before for before, after in _UNDOES.items()} | {"complement": "complement"}


class Transformed(Distribution):
    """What `transform` makes: a function of a value drawn from `base`."""

    base: Distribution
    _change: ChangeOfVariable

    @property
    def parameters(self) -> dict[str, Any]:
        return {"base": self.base, "change": self._change}

    def __repr__(self) -> str:
        return f"{self.base!r}.transform({self._change.name!r})"

    @property
    def is_proper(self) -> bool:
        return self.base.is_proper

    @cached_property
    def _support(self) -> Interval:  # type: ignore[override]
        return self._change.image(self.base.support())

    @property
    def _limits(self) -> tuple[float, ...]:
        """Where the base's lowest and highest values go."""
        return self._support if self._change.increasing else self._support[::-1]

    def _preimage(self, y: Values) -> Values:
        return np.clip(self._change.inverse(y), *self.base.support())

    def _logpdf(self, x: Array) -> Values:
        logs = self.base.logpdf(self._preimage(x))
        for end, limit in zip(self.base.support(), self._limits, strict=True):
            if np.isinf(end):  # Whatever rounds to the limit, no value of the base reaches it.
                logs = np.where(x == limit, -np.inf, logs)
        return np.where(logs == -np.inf, logs, logs + self._change.log_jacobian(x))

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self.base._tail_at(
            self._preimage(x), upper=upper == self._change.increasing, log=True
        )

    def _quantile(self, q: Array, upper: bool) -> Values:
        return self._change.forward(self.base._quantile(q, upper == self._change.increasing))

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        forward, (low, high) = self._change.forward, self._support
        inside = [float(self._preimage(y)) for y in anchors if low < y < high]
        return self.base._expect(
            lambda x: fn(forward(x)), power=power, anchors=inside, scrutiny=scrutiny
        )

    def _entropy(self) -> Values:
        return self.base._entropy() - self.base._expect(self._change.log_jacobian_at)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self._change.forward(self.base._draw(shape, rng))

    def _truncate(self, low: float, high: float) -> Distribution | None:
        start, end = self._change.preimage((low, high))
        base = self.base._truncate(start, end) if start < end else None
        return None if base is None else self._on_base(base)

    def _on_base(self, base: Distribution) -> Distribution:
        """The same function of another distribution."""
        return mapped(base, self._change)

    @property
    def _search_points(self) -> int:
        return self.base._search_points

    def _image(self, x: Values) -> Array:
        y = floats(self._change.forward(floats(x)))
        return floats(np.unique(y[np.isfinite(y)]))

    def _anchors(self) -> tuple[float, ...]:
        return tuple(self._image(self.base._anchors()).tolist())

    def _typical(self) -> Values:
        return self._change.forward(self.base._typical())

    @cached_property
    def _landmarks(self) -> Array:
        return self._image(self.base._landmarks)

    def _cheap_landmarks(self) -> Array:
        return self._image(self.base._cheap_landmarks())

    def _grid(self) -> Array:
        return self._image(self.base._grid())


def _continued(function: Function, y: Array, low: float, high: float) -> Values:
    """The function inside [low, high], and the straight lines that continue it outside."""
    values = function(np.clip(y, low, high))
    for edge, beyond in ((low, y < low), (high, y > high)):
        if np.any(beyond):
            inner, middle, outer = function(edge * floats([0.8, 0.9, 1]))
            rise = outer - middle
            slope = 0 if abs(rise) < 1e-11 else rise / (0.1 * edge)
            if abs(rise - (middle - inner)) < 1e-7 * (1 + abs(rise)):
                line = outer + slope * (y - edge)
            else:
                line = -np.inf if outer < -700 else np.nan
            values = np.where(beyond, line, values)
    return values


class LogOrLogit(Transformed):
    """A log or a logit, whose tails reach further than floats can follow on the original scale.

    There the original density is a power law, which is a straight line on this scale.
    """

    _REACH = 600.0

    @cached_property
    def _mirror(self) -> Distribution | None:
        """1 - theta, if it is known more precisely than by subtraction."""
        family = self.base.array if isinstance(self.base, Stack) else self.base
        if self._change.name == "logit" and isinstance(family, Beta | Uniform):
            return self.base.complement()
        return None

    @cached_property
    def _reach(self) -> Interval:
        rounds_to_one = self._change.name == "logit" and self._mirror is None
        return -self._REACH, 34.0 if rounds_to_one else self._REACH

    @property
    def _precise_range(self) -> Interval:
        return -self._REACH, 15.0 if self._change.name == "logit" else self._REACH

    def _direct_logpdf(self, y: Array) -> Array:
        x = self._preimage(y)
        if self._change.name == "log":
            return floats(self.base.logpdf(x) + y)
        if self._mirror is not None:
            mirrored = self._mirror.logpdf(self._change.inverse(-y))
            return floats(
                np.where(y > 0, mirrored, self.base.logpdf(x)) + self._change.log_jacobian(y)
            )

        def at(theta: Array) -> Values:
            return self.base.logpdf(theta) + np.log(theta) + np.log1p(-theta)

        # Next to 1 floats are sparse, so interpolate between the two that are nearest.
        other = np.nextafter(x, 0)
        share = (y - self._change.forward(x)) / (
            self._change.forward(other) - self._change.forward(x)
        )
        correction = np.where(y > 5, share * (at(other) - at(x)), 0)
        return floats(at(x) + np.where(np.isfinite(correction), correction, 0))

    def _logpdf(self, x: Array) -> Values:
        return _continued(self._direct_logpdf, x, *self._reach)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        def tail(y: Array, side: bool) -> Array:
            direct = Transformed._log_tail(self, y, side)
            if self._mirror is None:
                return floats(direct)
            mirrored = self._mirror._tail_at(self._change.inverse(-y), upper=not side, log=True)
            return floats(np.where(y > 0, mirrored, direct))

        low, high = self._reach
        values = tail(np.clip(x, low, high), upper)
        for side, beyond in ((False, x < low), (True, x > high)):
            if np.any(beyond):
                # Along a straight line, the tail falls just as the density does.
                edge = floats(high if side else low)
                outer = tail(edge, side) + self._logpdf(x) - self._logpdf(edge)
                outer = np.where(tail(edge, side) == -np.inf, -np.inf, outer)
                values = np.where(
                    beyond, outer if side == upper else log_one_minus_exp(outer), values
                )
        return values

    def _quantile(self, q: Array, upper: bool) -> Values:
        y = np.array(super()._quantile(q, upper))
        low, high = self._precise_range
        lost = (y < low) | (y > high)
        if lost.any():
            y[lost] = self._solve_quantile(floats(q)[lost], upper, *self._support)
        return y

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        if not isinstance(self.base, Stack):
            return Distribution._draw(self, shape, rng)
        # Its quantiles are costly, so they only replace the draws that have lost their digits.
        y = np.array(super()._draw(shape, rng))
        for upper, edge in zip((False, True), self._precise_range, strict=True):
            if (lost := y > edge if upper else y < edge).any():
                tail = self._tail_at(edge, upper=upper, log=False)
                y[lost] = self._quantile(tail * (1 - rng.random(int(lost.sum()))), upper)
        return y

    _expect = Distribution._expect
    _entropy = Distribution._entropy

    def _grid(self) -> Array:
        by_quantiles = self._mirror is not None and not isinstance(self.base, Stack)
        return Distribution._grid(self) if by_quantiles else super()._grid()


def _point_by_point(base: Simulated | Atomic, function: Function) -> Distribution:
    if isinstance(base, Simulated):
        return base._mapped(function)
    x, logs = base._atoms(-700.0)
    return Discrete.from_log_weights(function(x), logs)


def mapped(base: Distribution, change: ChangeOfVariable) -> Distribution:
    """The distribution of change.forward(theta), as a named family where it is one."""
    match change.name, base:
        case name, Transformed() if _UNDOES.get(name) == base._change.name:
            return base.base
        case _, Mixture():
            return base._each_group(lambda part: mapped(part, change))
        case _, Simulated() | Atomic():
            return _point_by_point(base, change.forward)
        case _, Stack() if isinstance(mapped(base.array[0], change), Family):
            array: list[Any] = [mapped(part, change) for part in base.members]
            return stacked(joined(array), base.log_weights)
        case "exp", Normal():
            return LogNormal(base.mu, sigma=base.sd)
        case "log", LogNormal():
            return Normal(base.mu, sd=base.sigma)
        case "reciprocal", Gamma():
            return InverseGamma._unchecked(shape=base.shape, scale=base.rate)
        case "reciprocal", InverseGamma():
            return Gamma._unchecked(shape=base.shape, rate=base.scale)
        case "complement", Uniform():
            return type(base)(1 - base.high, 1 - base.low)
        case "expit", Flat() if base == Flat():
            return Beta(0, 0)
        case "exp", Flat() if base == Flat():
            return Gamma(0, rate=0)
        case "log" | "logit", _:
            return LogOrLogit._unchecked(base=base, _change=change)
    return Transformed._unchecked(base=base, _change=change)


def _mass_between(base: Distribution, lows: Array, highs: Array) -> Values:
    return np.subtract(*(base._tail_at(x, upper=False, log=False) for x in (highs, lows)))


def _mass_beyond_floats(base: Distribution, change: ChangeOfVariable) -> float:
    """The mass between the last float and each end that the change sends to infinity."""
    if not base.is_proper or base.has_point_masses:
        return 0.0
    low, high = base.support()
    tails = (
        base._tail_at(max(np.nextafter(low, high), -1e300), upper=False, log=False),
        base._tail_at(min(np.nextafter(high, low), 1e300), upper=True, log=False),
    )
    limits = change.image((low, high))[:: 1 if change.increasing else -1]
    return float(np.sum(tails, where=np.isinf(limits)))


def _name_of(change: ChangeOfVariable) -> str | None:
    """The named transformation that the user's function is, of those that reach past floats."""
    low, high = change.domain
    x = np.union1d(np.geomspace(1e-300, 1e300, 601), np.linspace(0, 1, 201))
    x = np.union1d(x, -x)
    x = x[(x > low) & (x < high)]
    forms = {"expit": named("expit").forward(x), "exp": np.exp(x)}
    if low >= 0:
        forms |= {"log": np.log(x), "logit": np.log(x / (1 - x)), "odds": x / (1 - x)}
    own = change.forward(x)
    # A formula for the expit may overflow to nan, far from any mass.
    known = ~np.isnan(own)
    for name, values in forms.items() if known.sum() > 50 else ():
        if np.allclose(own[known], values[known], rtol=1e-12, atol=1e-14):
            return name
    return None


@np.errstate(all="ignore")
def transform(
    base: Distribution,
    forward: str | Callable[[Any], Any],
    inverse: Callable[[Any], Any] | None,
    log_jacobian: Callable[[Any], Any] | None,
) -> Distribution:
    base._require_single("transformation")
    base = base._with(derivation=None)
    if forward == "odds":
        return base.transform("logit").transform("exp")
    if not isinstance(forward, str):
        if isinstance(base, Simulated | Atomic):
            return _point_by_point(base, vectorized(forward))
        domain, typical = base.support(), base._landmarks
        mass = partial(_mass_between, base) if base.is_proper else None
        change = from_functions(forward, inverse, log_jacobian, domain, typical, mass)
        lost = _mass_beyond_floats(base, change)
        if (lost > 1e-12 or change.rounds_off) and (name := _name_of(change)):
            return base.transform(name)
        if lost > 1e-6:
            raise AccuracyError(
                f"{base!r} has {lost:.2g} of its mass nearer an end than floating point can "
                "follow, and the transformation would spread that out. Build it from named "
                "transformations and complement(), which are exact there, or use expect()"
            )
        return mapped(base, change)
    change = named(forward)
    if isinstance(base, Flat) and not base.is_proper:
        base = base.truncate(*change.domain)
    (low, high), (start, end) = base.support(), change.domain
    if low < start or high > end:
        where = "between 0 and 1" if change.domain == UNIT_INTERVAL else "positive"
        raise BayesError(f"{forward!r} needs a value that is {where}: truncate {base!r} first")
    return mapped(base, change)
