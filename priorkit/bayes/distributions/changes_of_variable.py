"""Monotone changes of variable."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from priorkit.errors import BayesError
from priorkit.toolkit.arrays import (
    EPS,
    POSITIVE,
    REAL_LINE,
    UNIT_INTERVAL,
    Array,
    Function,
    Interval,
    Mask,
    Values,
    floats,
)
from priorkit.toolkit.functions import pinned
from priorkit.toolkit.roots import crossing, first_reaching


@dataclass(frozen=True)
class ChangeOfVariable:
    """y = forward(x) on `domain`. Named changes are compared and pickled by their names."""

    name: str
    forward: Callable[[Any], Any]
    inverse: Callable[[Any], Any]
    # This gives log |dx/dy| as a function of y.
    log_jacobian: Callable[[Any], Any]
    domain: Interval
    increasing: bool = True
    # This is set if the change is x ** power.
    power: float | None = None
    # These are where the ends of the domain go, if plugging them in does not tell.
    limits: Interval | None = None
    # This says whether values that have mass round to one of those limits.
    rounds_off: bool = False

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

    def log_jacobian_at(self, x: Array) -> Values:
        """As `log_jacobian`, from the original value, which keeps digits that its image loses."""
        if isinstance(self.log_jacobian, _LogJacobian):
            return self.log_jacobian.at(x)
        if self.name == "expit":
            return -NAMED["logit"].log_jacobian(x)
        return -x if self.name == "exp" else self.log_jacobian(self.forward(x))

    def preimage(self, ends: Interval) -> Interval:
        low, high = self.image(self.domain)
        start, end = self.domain if self.increasing else self.domain[::-1]
        first = (
            start if ends[0] <= low else end if ends[0] >= high else float(self.inverse(ends[0]))
        )
        last = end if ends[1] >= high else start if ends[1] <= low else float(self.inverse(ends[1]))
        return (first, last) if self.increasing else (last, first)


def _power(name: str, power: float) -> ChangeOfVariable:
    return ChangeOfVariable(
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
        ChangeOfVariable("log", np.log, np.exp, lambda y: y, POSITIVE),
        ChangeOfVariable("exp", np.exp, np.log, lambda y: -np.log(y), REAL_LINE),
        ChangeOfVariable(
            "logit",
            lambda x: scipy.special.logit(x),
            lambda y: scipy.special.expit(y),
            lambda y: scipy.special.log_expit(y) + scipy.special.log_expit(-y),
            UNIT_INTERVAL,
        ),
        ChangeOfVariable(
            "expit",
            lambda x: scipy.special.expit(x),
            lambda y: scipy.special.logit(y),
            lambda y: -np.log(y) - np.log1p(-y),
            REAL_LINE,
        ),
        ChangeOfVariable(
            "complement", lambda x: 1 - x, lambda y: 1 - y, np.zeros_like, REAL_LINE, False
        ),
        _power("sqrt", 0.5),
        _power("square", 2.0),
        _power("reciprocal", -1.0),
    )
}


def named(name: str) -> ChangeOfVariable:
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


# These five-point differences are (offsets, weights). The second is for use next to an end.
_CENTRED = floats([-2, -1, 1, 2]), floats([1, -8, 8, -1]) / 12
_ONE_SIDED = floats([0, 1, 2, 3, 4]), floats([-25, 48, -36, 16, -3]) / 12
_STEP_SHARES = 2.0 ** -np.arange(3, 35, 2)


@dataclass(frozen=True)
class _LogJacobian:
    """The log Jacobian from differences, at whichever step gives the most consistent slope."""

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
        x = np.clip(self.inverse(y), *self.domain)
        logs = self.at(x)
        if np.isnan(logs).any():
            # No value lands in the gap that a jump leaves.
            before, after = (self.forward(np.nextafter(x, side)) for side in REAL_LINE)
            further = self.forward(x + 1e6 * np.spacing(np.abs(x) + 1e-300))
            leaps = np.abs(after - before) > 1e3 * np.abs(further - after)
            logs = np.where(
                np.isnan(logs) & leaps & (np.abs(after - before) > 1e-9 * np.abs(after)),
                -np.inf,
                logs,
            )
        return logs

    def at(self, places: Array) -> Values:
        """The same, as a function of the original value."""
        x, (low, high) = places[..., None], self.domain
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
        ends = floats([end for end in self.domain if math.isfinite(end)])
        y = self.forward(places)
        at_end = np.isin(y, self.forward(ends)) & np.isfinite(places)
        # Where the function creeps up to a limit, its values have fewer digits to go by.
        allowed = np.minimum(1e-8 + 1e4 * EPS * np.abs(y) / (slope * size[..., 0]), 0.01)
        unsettled = np.where(
            tries[2][0][..., 4] > 1.5 * tries[2][0][..., 0] + 1e-9, -np.inf, np.inf
        )
        return np.where(
            doubt < np.where(at_end, 1e-8, allowed),
            -np.log(slope),
            np.where(at_end, unsettled, np.nan),
        )


def _probe_points(domain: Interval) -> Array:
    distances = np.geomspace(1e-300, 1e300, 1201)
    low, high = domain
    x = np.concatenate([low + distances, high - distances, distances, -distances])
    return floats(np.unique(x[(x > low) & (x < high)]))


def _limit(apply: Function, end: float, approach: Array, width: float) -> float:
    """Where the values `approach`, which run toward an end of the domain, are heading.

    The end itself may give nan, a huge number for a pole, or the value beyond a jump.
    """
    at_end, heading = float(apply(floats(end))), approach[-1] - approach[0]
    if math.isfinite(end) and math.isfinite(width):
        near = apply(end + width * floats([1e-6, 1e-9, 1e-12]))
        steps = np.abs(np.diff(near))
        if steps[1] > 3 * steps[0] > 1e-6 * abs(near[0]):
            return math.copysign(math.inf, heading)
    if (at_end - approach[-1]) * heading >= 0 or math.isclose(at_end, approach[-1], rel_tol=1e-9):
        return at_end
    settled = abs(approach[-1] - approach[-2]) <= 1e-9 * max(1, abs(approach[-1]))
    return float(approach[-1]) if settled else math.copysign(math.inf, heading)


def _only_rounds_off(apply: Function, x: Array, y: Array, flat: Mask, increasing: bool) -> bool:
    """Whether it is level only where it has crept to within rounding of a limit, as a cdf does."""
    at_a_limit = [np.isclose(y[1:], limit, rtol=1e-15, atol=1e-300) for limit in y[[0, -1]]]
    if np.any(flat & ~at_a_limit[0] & ~at_a_limit[1]):
        return False
    sign = 1 if increasing else -1
    # Find where it leaves the first limit, and where it arrives at the last.
    targets = floats([np.nextafter(sign * y[0], np.inf), sign * y[-1]])
    start, end = first_reaching(lambda t: sign * apply(t), targets, x[0], x[-1])
    for limit, place, inward in ((y[0], start, 1), (y[-1], end, -1)):
        step = inward * 0.002 * min(end - start, max(abs(place), 1))
        moved = abs(float(apply(floats(place + step))) - limit)
        if np.any(flat & (y[1:] == limit)) and moved > 1e-14 * abs(limit) + 1e-280:
            return False
    return True


def _check_inverse(apply: Function, undo: Function, x: Array, domain: Interval) -> None:
    y, back = apply(x), undo(apply(x))
    slack = 1e-6 * np.abs(np.gradient(y)) + 1e-11 * np.abs(y)
    inside = np.abs(back - np.clip(back, *domain)) <= 1e-6 * np.abs(np.gradient(x))
    if not np.all(right := inside & (np.abs(apply(back) - y) <= slack)):
        bad = np.flatnonzero(~right)[np.count_nonzero(~right) // 2]
        raise BayesError(
            f"the inverse does not undo the transformation: {x[bad]:.10g} goes there and comes "
            f"back as {back[bad]:.10g}. Leave it out, and it is found numerically"
        )


def _check_log_jacobian(given: Function, found: Function, y: Array) -> None:
    claimed, true = given(y), found(y)
    if np.any(wrong := np.isfinite(true) & ~(np.abs(claimed - true) < 1e-5)):
        bad = np.flatnonzero(wrong)[np.count_nonzero(wrong) // 2]
        raise BayesError(
            f"log_jacobian must be log |d inverse / dy|, which at y = {y[bad]:g} is "
            f"{true[bad]:.7g}, not {claimed[bad]:.7g}. Leave it out, and it is found numerically"
        )


def _test_points(apply: Function, x: Array) -> Array:
    """Up to fifty of these points, at which the function still has most of its digits."""
    x = x[:: len(x) // 50 + 1]
    if len(x) < 2:
        return x
    y = apply(x)
    rises = np.abs(np.diff(y))
    apart = np.minimum(np.append(rises, np.inf), np.append(np.inf, rises)) > 1e-6 * np.abs(y)
    sound = apart & np.isfinite(y) & (np.abs(y) > 1e-100)
    return floats(x[sound] if sound.sum() > 1 else x[len(x) // 2 - 1 :][:2])


def from_functions(
    forward: Callable[[Any], Any],
    inverse: Callable[[Any], Any] | None,
    log_jacobian: Callable[[Any], Any] | None,
    domain: Interval,
    typical: Array,
    mass_between: Callable[[Array, Array], Values] | None,
) -> ChangeOfVariable:
    """The user's change of variable, checked at `typical` points and across the domain."""
    apply = pinned(forward)
    typical = typical[(typical > domain[0]) & (typical < domain[1])]
    x = np.union1d(_probe_points(domain), typical)
    y = apply(x)
    ordinary = np.isin(x, typical) | ((np.abs(x) > 1e-3) & (np.abs(x) < 100))
    if np.isnan(y[ordinary]).any():
        where = x[ordinary & np.isnan(y)][-1]
        raise BayesError(f"the transformation is undefined at {where:g}: truncate the prior first")
    tested = _test_points(apply, typical if len(typical) > 4 else x[ordinary])
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    rises, rounding = np.diff(y), 1e-9 * (np.abs(y[1:]) + np.median(np.abs(y)))
    increasing = bool(y[-1] > y[0])
    if y[-1] == y[0] or np.any((-rises if increasing else rises) > rounding):
        raise BayesError(
            "the transformation must be monotone where the distribution has mass: "
            "truncate it first, or use expect() or rvs()"
        )
    flat = (rises == 0) & (np.diff(x) > 1e-9 * (1 + np.abs(x[1:])))
    level = mass_between(x[:-1][flat], x[1:][flat]).sum() if mass_between and flat.any() else 0
    if level > 1e-6 and not _only_rounds_off(apply, x, y, flat, increasing):
        raise BayesError(
            "the transformation is constant over a stretch that has mass, so the result has no "
            "density: use expect() or rvs()"
        )
    undo = _Inverse(apply, domain, increasing) if inverse is None else pinned(inverse)
    if inverse is not None and len(tested) > 1:
        _check_inverse(apply, undo, tested, domain)
    slope: Function = _LogJacobian(apply, undo, domain)
    if log_jacobian is not None:
        _check_log_jacobian(pinned(log_jacobian), slope, apply(tested))
        slope = pinned(log_jacobian)
    inside = float(np.median(tested)) if len(tested) else x[len(x) // 2]
    low, high = domain
    limits = _limit(apply, low, y[::-1], inside - low), _limit(apply, high, y, inside - high)
    name = f"<{getattr(forward, '__name__', 'function').strip('<>')}>"
    return ChangeOfVariable(
        name, apply, undo, slope, domain, increasing, limits=limits, rounds_off=level > 1e-12
    )
