"""The integral itself: refine until it is accurate, or say why it cannot be."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from priorkit.bayes.integration.end_pieces import EndPiece
from priorkit.bayes.integration.integrand import Evaluator, Integrand, UserFunction
from priorkit.bayes.integration.panels import NODES, Panels, locate, polynomials
from priorkit.bayes.integration.scan import Scan, lay_out
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import EPS, Array, Mask, floats
from priorkit.toolkit.peaks import peak_indices

TOLERANCE = 1e-8
_TARGET = 1e-10
MOST_PANELS = 8000
# A user's likelihood may have a jump, a kink or a wave for every observation.
_MOST_USER_PANELS = 40_000
# An end piece is this many floats wide. A narrow one follows sharp features, and a wide one
# forgives rounding in the user's formula.
_PIECE_WIDTH, _OTHER_WIDTHS = 2**10, (2**6, 2**26)
_AT_INNER_NODES = polynomials(NODES[1:-1], len(NODES))


@dataclass(frozen=True)
class Integral:
    """The value is `balance * exp(log_size)`, where log_size is that of the absolute value.

    If it diverges, `log_size` is inf and `divergences` holds (where, with which sign).
    """

    log_size: float
    balance: float
    error: float
    panels: Panels
    end_pieces: tuple[EndPiece, ...]
    divergences: tuple[tuple[float, float], ...] = ()
    # For a user's function: every point that was tried, in order, and its log.
    history: tuple[Array, Array] = field(default=(np.empty(0), np.empty(0)), repr=False)

    @property
    def value(self) -> float:
        """nan if it diverges in both directions."""
        if self.divergences:
            return sum(math.copysign(math.inf, sign) for _, sign in self.divergences)
        with np.errstate(over="ignore"):
            return float(self.balance * np.exp(self.log_size))

    def shares(self) -> Array:
        """Each panel's share of the total size."""
        return floats(
            self.panels.size * np.exp(np.minimum(self.panels.log_unit - self.log_size, 99))
        )

    def edges(self) -> Array:
        """Points that mark out where the mass is, for later integrals to start from."""
        heavy = self.shares() > 1e-13
        return np.union1d(self.panels.low[heavy], self.panels.high[heavy])

    def outskirts(self) -> Array:
        """The edges of slight peaks too, which count in a moment if they are far enough away."""
        seen = self.panels.log_unit > self.log_size - 70
        return np.union1d(self.panels.low[seen], self.panels.high[seen])

    def middle(self) -> float:
        """A point near the median at which the function is finite and not zero."""
        order = np.argsort(self.panels.low)
        below = np.cumsum(self.shares()[order])
        panel = self.panels.take(order[[np.searchsorted(below, below[-1] / 2)]])
        heights = _AT_INNER_NODES @ panel.series[0]
        return float(panel.nodes()[0, 1 + np.argmax(heights)])

    def nodes(self) -> Array:
        return floats(np.unique(self.panels.take(self.shares() > 1e-18).nodes()))

    def summits(self) -> Array:
        """The highest points that were seen on each of the heaviest peaks, best first."""
        x, logs = self.history
        return x[peak_indices(np.where(logs < np.inf, logs, -np.inf), ends=True)[:50]]

    def spread(self, drop: float, shares: list[float]) -> Array:
        """Points seen within `drop` of the log density at the median: these shares of the way."""
        x, logs = self.history
        level = logs[min(int(np.searchsorted(x, self.middle())), len(x) - 1)]
        heavy = self.edges()
        x = x[(logs >= level - drop) & (logs < np.inf) & (x >= heavy[0]) & (x <= heavy[-1])]
        return floats(x[(floats(shares) * (len(x) - 1)).astype(int)]) if len(x) else x

    def borders(self) -> Array:
        """The two points on each side between which the mass ends, where a change would show."""
        x, logs = self.history
        level = logs[min(int(np.searchsorted(x, self.middle())), len(x) - 1)]
        first, last = np.flatnonzero(logs >= level - 30)[[0, -1]]
        return floats(x[np.unique(np.clip([first - 1, first, last, last + 1], 0, len(x) - 1))])

    @cached_property
    def _in_order(self) -> Panels:
        return self.panels.take(np.argsort(self.panels.low))

    def surprises(self, x: Array, logs: Array) -> Array:
        """The points at which the density is not what was integrated, by enough to matter."""
        panels = self._in_order
        rows = np.maximum(np.searchsorted(panels.low, x, side="right") - 1, 0)
        low, high, anchor = panels.low[rows], panels.high[rows], panels.anchor[rows]
        # As a share of the total, if the density were so all across the panel.
        span = np.log1p((high - low) / np.minimum(np.abs(low - anchor), np.abs(high - anchor)))
        found = np.exp(np.minimum(logs + np.log(np.abs(x - anchor) * span) - self.log_size, 99))
        unit = np.exp(np.minimum(panels.log_unit[rows] - self.log_size, 99))
        matters = (x > low) & (x < high) & (logs < np.inf) & (np.maximum(found, unit) > _TARGET)
        rows, found, unit = rows[matters], found[matters], unit[matters]
        t = locate(low[matters], high[matters], anchor[matters], x[matters])
        expected = unit * np.einsum("ij,ij->i", polynomials(t, len(NODES)), panels.series[rows])
        rounding = 100 * EPS * abs(self.log_size) * expected
        excess = np.abs(found - expected) - 100 * unit * panels.error[rows] - rounding
        order = np.argsort(-excess)
        return floats(x[matters][order[excess[order] > TOLERANCE / 10]])


def _diverging(panels: Panels, *divergences: tuple[float, float]) -> Integral:
    return Integral(math.inf, 1.0, 0.0, panels, (), divergences)


def _refine(scan: Scan) -> Integral:
    panels, least = scan.panels()
    end_pieces, evaluate = tuple(scan.end_pieces), scan.evaluate
    if endless := [(piece.limit, piece.sign) for piece in end_pieces if piece.log_mass == math.inf]:
        return _diverging(panels, *endless)
    chosen = (panels.log_unit >= least - 30) & (panels.log_unit > -np.inf)
    end_top = max(piece.log_mass for piece in end_pieces)
    if not chosen.any() and end_top == -math.inf:
        return Integral(-math.inf, 0.0, 0.0, panels, end_pieces)
    # No panel of a user's function may hold much, so that its nodes double as a dense search.
    user_function = evaluate.integrand.user_function
    searching = evaluate.integrand.search and not (user_function and user_function.costly)
    largest_share = 1 / 40 if searching else math.inf
    most = len(panels) + (MOST_PANELS if user_function is None else _MOST_USER_PANELS)
    for _ in range(200):
        if chosen.any():
            panels = panels.refined(chosen, evaluate)
        top = max(np.max(panels.log_unit, where=panels.evaluated, initial=-1e308), end_top)
        units = np.exp(np.minimum(panels.log_unit - top, 99))
        total = units @ panels.size + sum(math.exp(piece.log_mass - top) for piece in end_pieces)
        if total == 0:
            return Integral(-math.inf, 0.0, 0.0, panels, end_pieces)
        errors = units * panels.error / total
        error = math.sqrt(errors @ errors)
        chosen = (errors > _TARGET / 10) & panels.improvable
        # Beyond a few hundred panels what is left is usually the noise in the user's formula.
        if error < (_TARGET if len(panels) < 1500 else TOLERANCE / 4):
            chosen[:] = False
        chosen |= ~panels.evaluated & (errors > 1e-14)
        if largest_share < 1:
            roomy = panels.high - panels.low > 1e4 * EPS * np.abs(panels.low)
            chosen |= (units * panels.size > largest_share * total) & roomy
        if not chosen.any() or len(panels) > most:
            break
    log_size = top + math.log(total)
    signed = units @ panels.mass + sum(
        piece.sign * math.exp(piece.log_mass - top)
        for piece in end_pieces
        if piece.log_mass > -math.inf
    )
    error += sum(math.exp(min(piece.log_error - log_size, 0)) for piece in end_pieces)
    # A log density in the billions has lost the digits that matter, however smooth it looks.
    error = max(error, EPS * abs(log_size) / 10)
    return Integral(log_size, float(signed / total), error, panels, end_pieces)


def _cliffs(
    integral: Integral, scan: Scan, x: Array, logs: Array, gone: Mask
) -> Iterator[tuple[int, int]]:
    """Neighbouring points (good, gone) at which mass that matters comes to a sudden end."""
    for before in np.flatnonzero(gone[1:] != gone[:-1]):
        good, bad = (before + 1, before) if gone[before] else (before, before + 1)
        if any(
            min(piece.edge, piece.limit) <= x[bad] <= max(piece.edge, piece.limit)
            for piece in integral.end_pieces
        ):
            continue
        anchor = scan.layout.anchor_of(x[good : good + 1])[0]
        if -np.inf < logs[good] + math.log(abs(x[good] - anchor)) >= integral.log_size - 21:
            yield int(good), int(bad)


def _endless_growth(scan: Scan, last: float) -> float:
    """The sign of the function if it plainly goes on growing past its overflow, or else 0."""
    anchor, shares = scan.layout.anchor_of(floats([last]))[0], np.linspace(0.5, 1, 5)
    logs, signs = scan.evaluate(anchor + (last - anchor) * shares)
    if not np.isfinite(logs).all() or logs[-1] < logs[-2] - 1e-9:
        return 0
    basis = np.stack([shares**0, shares, np.log(shares)], axis=1)
    misfit = np.abs(basis @ np.linalg.lstsq(basis, logs)[0] - logs).max()
    # Either it is not slowing, or it is a power times an exponential.
    if np.all(np.diff(logs, 2) >= 0) or misfit < 1e-3:
        return 1.0 if signs is None else float(signs[-1])
    return 0


def _check_undefined(integral: Integral, scan: Scan) -> Integral:
    """Nan and overflow counted as zero, which is right only if the mass had already run out."""
    x, logs = scan.evaluate.history()
    undefined = ~(logs < np.inf)
    alone = np.concatenate([[False], ~undefined[:-2] & ~undefined[2:], [False]])
    undefined &= ~alone
    if undefined.all():
        raise AccuracyError("the function is nan or infinite everywhere")
    divergences = []
    for good, bad in _cliffs(integral, scan, x, logs, undefined):
        if logs[bad] == np.inf and (sign := _endless_growth(scan, x[good])):
            divergences.append((float(x[bad]), sign))
            continue
        fault = "overflows" if logs[bad] == np.inf else "is undefined"
        raise AccuracyError(
            f"the function {fault} at {x[bad]:.6g}, "
            "before its mass has run out. If its range ends there, say so with support=; if not, "
            "work in logs throughout, and check that its total is finite"
        )
    return _diverging(integral.panels, *divergences) if divergences else integral


def _check_zeros(integral: Integral, scan: Scan) -> None:
    """A density may end suddenly, but not because a float on the way to it ran out of range."""
    x, logs = scan.evaluate.history()
    for _, bad in itertools.islice(_cliffs(integral, scan, x, logs, logs == -np.inf), 20):
        if scan.evaluate.out_of_range(x[bad]):
            raise AccuracyError(
                f"the density overflows or underflows at {x[bad]:.6g}, before its mass has run "
                "out. Write it in logs throughout, and check that it is not improper"
            )


def _search_and_refine(scan: Scan, user_function: UserFunction, skeleton: Array) -> Integral:
    """Integrate a user's function, and again for as long as any point seen contradicts it."""
    if user_function.prior is None:
        scan.zoom()
    else:
        scan.zoom(most=24)
    if all(piece.log_mass < math.inf for piece in scan.end_pieces):
        scan.search(user_function, skeleton)
    for _ in range(8):
        integral = _refine(scan)
        history = scan.evaluate.history()
        settled = not math.isfinite(integral.log_size) or integral.error > 1e-3
        if settled or not len(surprises := integral.surprises(*history)):
            return dataclasses.replace(integral, history=history)
        scan.add(np.concatenate([integral.edges(), surprises[:: len(surprises) // 500 + 1]]))
    raise AccuracyError(
        f"could not integrate: each closer look finds more detail, last near {surprises[0]:.6g}. "
        "If the function has narrow features, list them in points="
    )


def _attempt(integrand: Integrand, anchors: tuple[float, ...], piece_width: int) -> Integral:
    scan = Scan(lay_out(integrand.support, anchors, piece_width), Evaluator(integrand))
    scan.add(floats(integrand.landmarks))
    skeleton, user_function = scan.x, integrand.user_function
    if len(integrand.probes):
        scan.probe(floats(integrand.probes))
    if integrand.search:
        scan.probe_densely(
            integrand.search, 1 if user_function is None else 1 + user_function.size // 2500
        )
    if user_function is None:
        scan.zoom()
        integral = _refine(scan)
    else:
        integral = _search_and_refine(scan, user_function, skeleton)
    if not integral.divergences and not scan.evaluate.all_defined():
        integral = _check_undefined(integral, scan)
    if not integral.divergences and integrand.factor is None and scan.evaluate.ever_zero():
        _check_zeros(integral, scan)
    return integral


def _obstacle(integral: Integral, integrand: Integrand) -> float | None:
    """The jump or spike at which the panels ran out of floats, if they did."""
    panels = integral.panels
    stuck = np.flatnonzero(
        panels.evaluated & (panels.high - panels.low < 64 * EPS * np.abs(panels.low))
    )
    if not len(stuck) or len(panels) > MOST_PANELS or EPS * abs(integral.log_size) > 10 * TOLERANCE:
        return None
    worst = stuck[np.argmax(panels.log_unit[stuck] + np.log(panels.error[stuck]))]
    x = np.unique(panels.low[worst] + math.ulp(panels.low[worst]) * np.arange(-64, 128))
    logs = Evaluator(integrand).raw(x)[0]
    if not logs.max() < np.inf:
        return float(x[np.argmin(logs < np.inf)])
    step = np.argmax(np.abs(np.diff(np.exp(logs - logs.max()))))
    return float(x[step] if logs[step] > logs[step + 1] else x[step + 1])


@np.errstate(all="ignore")
def integrate(integrand: Integrand, *, log_only: bool = False) -> Integral:
    """Integrate to a relative error of 1e-8, or raise AccuracyError.

    With `log_only`, it is the logarithm of the result that must be that accurate.
    """

    def accurate(result: Integral) -> bool:
        allowance = max(1.0, abs(result.log_size)) if log_only else 1.0
        return result.error <= min(TOLERANCE * allowance, 0.5)

    anchors = tuple(integrand.anchors)
    integral = _attempt(integrand, anchors, _PIECE_WIDTH)
    while not accurate(integral) and len(anchors) < len(integrand.anchors) + 12:
        obstacle = _obstacle(integral, integrand)
        if obstacle is None or obstacle in anchors:
            break
        anchors += (obstacle,)
        integral = _attempt(integrand, anchors, _PIECE_WIDTH)
    if accurate(integral):
        return integral
    if any(piece.limit and math.isfinite(piece.limit) for piece in integral.end_pieces):
        for width in _OTHER_WIDTHS:
            with contextlib.suppress(AccuracyError):
                if accurate(other := _attempt(integrand, anchors, width)):
                    return other
    raise AccuracyError(
        f"could not integrate to a relative error of {TOLERANCE:g} (reached "
        f"{min(integral.error, 1):.0e}): {_diagnosis(integral)}"
    )


def _diagnosis(integral: Integral) -> str:
    piece = max(integral.end_pieces, key=lambda piece: piece.log_error)
    if piece.log_error - integral.log_size > math.log(min(integral.error, 1) / 4):
        return f"too much mass lies closer to {piece.limit:g} than floating point can follow"
    if EPS * abs(integral.log_size) > TOLERANCE / 10:
        return (
            f"the log density is about {integral.log_size:.1e}, so rounding hides its shape. "
            "Either prior and data are in extreme conflict, or a formula needs centring"
        )
    panels = integral.panels
    worst = np.argmax(panels.log_unit + np.log(panels.error))
    return (
        f"the function is noisy, oscillates or is too narrow near {panels.low[worst]:.6g}. "
        "If no plausible value is that extreme, narrow the range with support= or truncate()"
    )
