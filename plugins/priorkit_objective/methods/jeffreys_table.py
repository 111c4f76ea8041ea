"""Jeffreys' log-density for one parameter, tabulated so that updating it is quick."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.polynomial.chebyshev import chebvander
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit.toolkit import Coordinate, chebyshev_rule
from priorkit_objective.methods.numerical_information import Likelihood

_Stretch = tuple[float, float]

_EDGES = np.array([0.0, 2, 5, 10, 20, 40, 80])
_FIT_ERROR = 1e-7
_TAIL_ERROR = 1e-4
_BESIDE_A_ZERO = 0.01
_MOST_ATTEMPTS = 300
# Chebyshev's points for degree 16, outermost first. Those of each lower degree are among them.
_SHARES = (1 - chebyshev_rule(17).nodes) / 2


@dataclass(frozen=True)
class _Piece:
    """A polynomial in u for the log of the information or, near a zero, for the information."""

    curve: Chebyshev
    in_logs: bool

    @property
    def is_straight(self) -> bool:
        """Whether it is a power law."""
        return bool(self.in_logs and np.abs(self.curve.coef[2:]).max() < _FIT_ERROR)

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
        u = self.coordinate.to_line(theta)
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


class _Information:
    """The information at each theta, found once, and by the quick way wherever that is sound."""

    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood = likelihood
        self._middle = float(likelihood.ranges[0].from_line(0.0))
        self._known: dict[float, float] = {}
        # The sides of the middle on which the slow way has failed, and on which it has worked.
        self._failed: set[bool] = set()
        self._helped: set[bool] = set()
        # Whether a failure would only end a power law's stretch, which its tail then continues.
        self.hurried = False
        at = np.array([self._middle])
        value = float(likelihood.information(at)[0, 0])  # A fault in the model shows here, by name.
        if not likelihood.settle_space(at):
            self.be_thorough()
        self._known[self._middle] = value

    def be_thorough(self) -> None:
        """From now on, try the slow way wherever the quick one is in doubt."""
        self._helped = {False, True}

    def survey(self, nodes: pk.Array) -> None:
        """Try together those of each stretch's nodes that are likeliest to be wanted."""
        if self._likelihood.takes_thetas:
            # With two outcomes, more points cost next to nothing.
            self._try_quickly(nodes[:, :: 1 if self._likelihood.has_two_outcomes else 4].ravel())
        elif self._likelihood.takes_outcomes:
            # Each theta costs its own calls, so try only what a power law needs.
            beside_middle = nodes[:, -1] == self._middle
            self._try_quickly(np.append(nodes[beside_middle, ::4], nodes[:, ::8]))

    def foresee(self, thetas: pk.Array) -> None:
        """These may be wanted, and cost next to nothing if they can all share one call."""
        if self._likelihood.takes_thetas:
            self._try_quickly(thetas)

    def _try_quickly(self, thetas: pk.Array) -> None:
        if new := [theta for theta in dict.fromkeys(thetas.tolist()) if theta not in self._known]:
            found = self._likelihood.quick_information(np.array(new))
            self._known.update(zip(new, found.tolist(), strict=True))

    def __call__(self, thetas: pk.Array) -> pk.Array:
        for index, theta in enumerate(thetas.tolist()):
            # The first is the likeliest to fail, and then the rest are not wanted.
            if theta not in self._known:
                together = index or self._likelihood.takes_thetas
                self._try_quickly(thetas[index:] if together else thetas[:1])
            if math.isnan(self._known[theta]):
                self._known[theta] = self._slowly(theta)
        return np.array([self._known[theta] for theta in thetas.tolist()])

    def _slowly(self, theta: float) -> float:
        side = theta > self._middle
        # If the slow way has added nothing but a failure, it is no help in closing in on that.
        if side not in self._helped and (self.hurried or side in self._failed):
            raise pk.AccuracyError("the information cannot be computed this far out")
        try:
            value = float(self._likelihood.information(np.array([theta]))[0, 0])
        except pk.BayesError:
            self._failed.add(side)
            raise
        self._helped.add(side)
        return value


@np.errstate(all="ignore")
def tabulate(likelihood: Likelihood) -> JeffreysTable:
    """Walk out from the middle of the parameter's range for as long as the information is sound."""
    (coordinate,) = likelihood.ranges
    information = _Information(likelihood)
    below, above = map(_stretches, coordinate.limits(80, 2**16))
    information.survey(np.array([_nodes(coordinate, *ends) for ends in below + above]))
    table = _table(information, coordinate, below, above)
    if None in table.tails:
        information.be_thorough()
        table = _table(information, coordinate, below, above)
    return table


def _table(
    information: _Information, coordinate: Coordinate, below: list[_Stretch], above: list[_Stretch]
) -> JeffreysTable:
    lower, upper = (_walk(information, coordinate, stretches) for stretches in (below, above))
    pieces = (*reversed(lower), *upper)
    if not pieces:
        raise pk.BayesError("the likelihood holds no information: does it depend on the parameter?")
    edges = np.unique([piece.curve.domain for piece in pieces])
    table = JeffreysTable(coordinate, edges, pieces)
    return JeffreysTable(coordinate, edges, pieces, (_tail(table, -1), _tail(table, 1)))


def _stretches(end: float) -> list[_Stretch]:
    edges = np.copysign([*_EDGES[abs(end) > _EDGES], end], end)
    return list(itertools.pairwise(edges.tolist()))


def _walk(
    information: _Information, coordinate: Coordinate, stretches: list[_Stretch]
) -> list[_Piece]:
    waiting = stretches[::-1]
    pieces: list[_Piece] = []
    for _ in range(_MOST_ATTEMPTS):
        if not waiting:
            break
        inner, outer = waiting.pop()
        line = pieces[-1] if pieces and pieces[-1].is_straight else None
        information.hurried = line is not None and abs(inner) >= 20
        try:
            piece, narrowest = _fit(information, coordinate, inner, outer, line), 1e-5
        except pk.BayesError:
            # Closing in on the breakdown is slow, and pointless once a power law has set in.
            if abs(inner) >= 10 and line:
                break
            piece, narrowest = None, 0.05
        if piece:
            pieces.append(piece)
        elif abs(outer - inner) < max(narrowest * abs(inner), 1e-12):
            break
        else:
            middle = (inner + outer) / 2
            waiting += [(middle, outer), (inner, middle)]
            information.foresee(_nodes(coordinate, inner, middle))
    return pieces


def _nodes(coordinate: Coordinate, inner: float, outer: float) -> pk.Array:
    return coordinate.from_line(inner + _SHARES * (outer - inner))


def _fit(
    information: _Information,
    coordinate: Coordinate,
    inner: float,
    outer: float,
    line: _Piece | None,
) -> _Piece | None:
    """A polynomial on one stretch of u, if one of modest degree is accurate there."""
    domain, nodes = sorted([inner, outer]), _nodes(coordinate, inner, outer)
    # A power law that runs on from the last stretch takes fewer points to confirm.
    for degree in (2, 4, 8, 16) if line else (4, 8, 16):
        thetas = nodes[:: 16 // degree]
        if degree == 8:
            information.foresee(nodes)
        values = information(thetas)
        if not 1e-290 < values.max() < 1e290 or max(values[0], values[1]) == 0:
            raise pk.AccuracyError("the information is beyond the range of floating point")
        # The logarithm has no polynomial beside a zero, which shows on a stretch this short.
        in_logs = abs(outer - inner) > _BESIDE_A_ZERO or values.min() > 0.05 * values.max()
        if in_logs and not values.all():
            return None
        heights, unit = (np.log(values), 1.0) if in_logs else (values, values.max())
        # The nodes have been rounded, so the coefficients are solved for at their true places.
        places = (2 * coordinate.to_line(thetas) - inner - outer) / abs(outer - inner)
        coefficients = np.linalg.lstsq(chebvander(places, degree), heights)[0]
        errors = coefficients[-2:]
        if line and degree == 2:
            if not in_logs:
                continue
            errors = heights - line(coordinate.to_line(thetas))
        if np.abs(errors).max() < _FIT_ERROR * unit:
            return _Piece(Chebyshev(coefficients, domain), bool(in_logs))
    return None


def _tail(table: JeffreysTable, side: int) -> _Tail | None:
    """The power law or exponential that the table's last stretch follows, if it follows one."""
    coordinate, edge = table.coordinate, table.edges[0 if side < 0 else -1]

    def last_points(spacing: float) -> pk.Array:
        steps = min(spacing, abs(edge) / 16) * np.arange(4)
        return coordinate.from_line(edge * (1 - 1e-6) - side * steps)

    near, far = last_points(0.03), last_points(0.5)
    u, logs = coordinate.to_line(far), 2 * table(far)
    if math.isinf(coordinate.low if side < 0 else coordinate.high):
        return _exponential_tail(near, 2 * table(near)) or _power_law_tail(u, logs)
    # Neither is needed for a sliver beside a finite end, if it holds no mass to speak of.
    both = np.array([u[0], 0])
    outer, middle = table(coordinate.from_line(both)) + coordinate.log_stretch(both)
    sliver = _Tail(u[0], logs[0], (logs[1] - logs[0]) / (u[1] - u[0]))
    return _power_law_tail(u, logs) or (sliver if abs(edge) > 15 and outer < middle - 12 else None)


def _exponential_tail(theta: pk.Array, logs: pk.Array) -> _Tail | None:
    slopes = np.diff(logs) / np.diff(theta)
    straight = np.ptp(slopes) < _TAIL_ERROR * abs(slopes[0]) and np.ptp(logs) > _TAIL_ERROR
    return _Tail(theta[0], logs[0], slopes[0], in_theta=True) if straight else None


def _power_law_tail(u: pk.Array, logs: pk.Array) -> _Tail | None:
    slopes = np.diff(logs) / np.diff(u)
    # Whether a prior is proper can turn on an exact power, such as 1 / sigma.
    power = np.round(2 * slopes[0]) / 2
    # The first correction to a power law is another power, so its steps shrink geometrically.
    first, second, third = np.diff(logs - power * u)
    ratio = first / second
    closing, gap = -np.log(ratio) / abs(u[1] - u[0]), first * ratio / (1 - ratio)
    if 0.4 < closing < 4.5 and abs(ratio * third / second - 1) < min(0.05, _TAIL_ERROR / abs(gap)):
        return _Tail(u[0], logs[0], power, gap=gap, closing=closing)
    if np.ptp(slopes) < _TAIL_ERROR:
        return _Tail(u[0], logs[0], power if abs(slopes[0] - power) < _TAIL_ERROR else slopes[0])
    return None
