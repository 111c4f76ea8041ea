"""Jeffreys' log-density for one parameter, tabulated so that updating it is quick."""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit_objective.coordinate import Coordinate
from priorkit_objective.scores import Likelihood

_Information = Callable[[float], float]

_EDGES = np.array([0.0, 2, 5, 10, 20, 40, 80])
_FIT_ERROR = 1e-7
_LAW_ERROR = 1e-4
_BESIDE_A_ZERO = 0.01
_MOST_ATTEMPTS = 300


@dataclass(frozen=True)
class _Piece:
    """A polynomial in u for the log of the information or, near a zero, for the information."""

    curve: Chebyshev
    in_logs: bool

    def __call__(self, u: pk.Array) -> pk.Array:
        values = self.curve(u)
        return np.asarray(values if self.in_logs else np.log(np.maximum(values, 0)))


@dataclass(frozen=True)
class _Tail:
    """Past the table, log information nears a straight line in u (a power law) or in theta."""

    start: float
    height: float
    slope: float
    in_theta: bool = False
    # How far it still is from that line at the start, and the rate at which the gap closes.
    gap: float = 0.0
    closing: float = 0.0

    def __call__(self, u: pk.Array, theta: pk.Array) -> pk.Array:
        distance = np.clip((theta if self.in_theta else u) - self.start, -1e300, 1e300)
        bend = self.gap * np.expm1(-self.closing * np.abs(distance))
        return np.asarray(self.height + self.slope * distance + bend)


@dataclass(frozen=True)
class JeffreysTable:
    """Half the log information. It is nan where that could neither be computed nor continued."""

    coordinate: Coordinate
    edges: pk.Array
    pieces: tuple[_Piece, ...]
    tails: tuple[_Tail | None, _Tail | None] = (None, None)

    @np.errstate(all="ignore")
    def __call__(self, values: ArrayLike) -> pk.Array:
        theta = np.asarray(values, dtype=float)
        u = self.coordinate.of(theta)
        logs = np.full(theta.shape, np.nan)
        place = np.searchsorted(self.edges[1:-1], u)
        beyond = (u < self.edges[0], u > self.edges[-1])
        inside = ~(beyond[0] | beyond[1])
        for index in np.unique(place[inside]):
            chosen = inside & (place == index)
            logs[chosen] = self.pieces[index](u[chosen])
        for tail, chosen in zip(self.tails, beyond, strict=True):
            if tail:
                logs[chosen] = tail(u[chosen], theta[chosen])
        return np.asarray(logs / 2)


@np.errstate(all="ignore")
def tabulate(likelihood: Likelihood) -> JeffreysTable:
    """Walk out from the middle of the parameter's range for as long as the information is sound."""
    (coordinate,) = likelihood.ranges

    @functools.cache
    def information(theta: float) -> float:
        return float(likelihood.information(np.array([theta]))[0, 0])

    information(float(coordinate.point(0.0)))  # A fault in the model shows here, by name.
    lower, upper = (_walk(information, coordinate, end) for end in coordinate.limits(80, 2**16))
    pieces = (*reversed(lower), *upper)
    if not pieces:
        raise pk.BayesError("the likelihood holds no information: does it depend on the parameter?")
    edges = np.unique([piece.curve.domain for piece in pieces])
    table = JeffreysTable(coordinate, edges, pieces)
    return JeffreysTable(coordinate, edges, pieces, (_tail(table, -1), _tail(table, 1)))


def _walk(information: _Information, coordinate: Coordinate, end: float) -> list[_Piece]:
    edges = np.copysign([*_EDGES[abs(end) > _EDGES], end], end)
    waiting = list(itertools.pairwise(edges.tolist()))[::-1]
    pieces: list[_Piece] = []
    for _ in range(_MOST_ATTEMPTS):
        if not waiting:
            break
        inner, outer = waiting.pop()
        try:
            piece, narrowest = _fit(information, coordinate, inner, outer), 1e-5
        except pk.BayesError:
            # Closing in on the breakdown is slow, and pointless once a power law has set in.
            if abs(inner) >= 10 and np.abs(pieces[-1].curve.coef[2:]).max() < _FIT_ERROR:
                break
            piece, narrowest = None, 0.05
        if piece:
            pieces.append(piece)
        elif abs(outer - inner) < max(narrowest * abs(inner), 1e-12):
            break
        else:
            middle = (inner + outer) / 2
            waiting += [(middle, outer), (inner, middle)]
    return pieces


def _fit(
    information: _Information, coordinate: Coordinate, inner: float, outer: float
) -> _Piece | None:
    """A polynomial on one stretch of u, if one of modest degree is accurate there."""
    domain = sorted([inner, outer])
    for degree in (4, 8, 16):
        # Each set of nodes holds the last. The outermost comes first, being likeliest to fail.
        shares = (1 + np.cos(np.pi * np.arange(degree + 1) / degree)) / 2
        thetas = coordinate.point(inner + shares * (outer - inner))
        values = np.array([information(theta) for theta in thetas.tolist()])
        if not 1e-290 < values.max() < 1e290 or max(values[0], values[1]) == 0:
            raise pk.AccuracyError("the information is beyond the range of floating point")
        # The logarithm has no polynomial beside a zero, which shows on a stretch this short.
        in_logs = abs(outer - inner) > _BESIDE_A_ZERO or values.min() > 0.05 * values.max()
        if in_logs and not values.all():
            return None
        heights, unit = (np.log(values), 1.0) if in_logs else (values, values.max())
        curve = Chebyshev.fit(coordinate.of(thetas), heights, degree, domain)
        if np.abs(curve.coef[-2:]).max() < _FIT_ERROR * unit:
            return _Piece(curve, bool(in_logs))
    return None


def _tail(table: JeffreysTable, side: int) -> _Tail | None:
    """The law that the table's last stretch follows, if it follows one."""
    coordinate, edge = table.coordinate, table.edges[0 if side < 0 else -1]

    def last_points(spacing: float) -> pk.Array:
        steps = min(spacing, abs(edge) / 16) * np.arange(4)
        return coordinate.point(edge * (1 - 1e-6) - side * steps)

    near, far = last_points(0.03), last_points(0.5)
    u, logs = coordinate.of(far), 2 * table(far)
    if math.isinf(coordinate.low if side < 0 else coordinate.high):
        return _exponential_law(near, 2 * table(near)) or _power_law(u, logs)
    # No law is needed for a sliver beside a finite end, if it holds no mass to speak of.
    both = np.array([u[0], 0])
    outer, middle = table(coordinate.point(both)) + coordinate.log_stretch(both)
    sliver = _Tail(u[0], logs[0], (logs[1] - logs[0]) / (u[1] - u[0]))
    return _power_law(u, logs) or (sliver if abs(edge) > 15 and outer < middle - 12 else None)


def _exponential_law(theta: pk.Array, logs: pk.Array) -> _Tail | None:
    slopes = np.diff(logs) / np.diff(theta)
    straight = np.ptp(slopes) < _LAW_ERROR * abs(slopes[0]) and np.ptp(logs) > _LAW_ERROR
    return _Tail(theta[0], logs[0], slopes[0], in_theta=True) if straight else None


def _power_law(u: pk.Array, logs: pk.Array) -> _Tail | None:
    slopes = np.diff(logs) / np.diff(u)
    # Whether a prior is proper can turn on an exact power, such as 1 / sigma.
    power = np.round(2 * slopes[0]) / 2
    # The first correction to a power law is another power, so its steps shrink geometrically.
    first, second, third = np.diff(logs - power * u)
    ratio = first / second
    closing, gap = -np.log(ratio) / abs(u[1] - u[0]), first * ratio / (1 - ratio)
    if 0.4 < closing < 4.5 and abs(ratio * third / second - 1) < min(0.05, _LAW_ERROR / abs(gap)):
        return _Tail(u[0], logs[0], power, gap=gap, closing=closing)
    if np.ptp(slopes) < _LAW_ERROR:
        return _Tail(u[0], logs[0], power if abs(slopes[0] - power) < _LAW_ERROR else slopes[0])
    return None
