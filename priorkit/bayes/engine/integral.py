"""The integral itself: refine until it is accurate, or say why it cannot be."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from priorkit.bayes.engine.caps import Cap
from priorkit.bayes.engine.integrand import Evaluator, Integrand
from priorkit.bayes.engine.panels import NODES, Panels
from priorkit.bayes.engine.scan import Scan, lay_out
from priorkit.bayes.errors import AccuracyError
from priorkit.bayes.values import EPS, Array, floats

TOLERANCE = 1e-8
_TARGET = 1e-10
MOST_PANELS = 20_000
# In floats. Narrow caps follow sharp features; wide ones forgive rounding in the user's formula.
_NARROW_CAP, _WIDE_CAP = 2**10, 2**26


@dataclass(frozen=True)
class Integral:
    """The value is `balance * exp(log_size)`, where log_size is that of the absolute value.

    If it diverges, `log_size` is inf and `divergences` holds (where, with which sign).
    """

    log_size: float
    balance: float
    error: float
    panels: Panels
    caps: tuple[Cap, ...]
    divergences: tuple[tuple[float, float], ...] = ()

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

    def middle(self) -> float:
        """A point near the median at which the function is finite and not zero."""
        order = np.argsort(self.panels.low)
        below = np.cumsum(self.shares()[order])
        panel = self.panels.take(order[[np.searchsorted(below, below[-1] / 2)]])
        heights = chebyshev.chebval(2 * NODES[1:-1] - 1, panel.series[0])
        return float(panel.nodes()[0, 1 + np.argmax(heights)])

    def nodes(self) -> Array:
        return floats(np.unique(self.panels.take(self.shares() > 1e-18).nodes()))


def _diverging(panels: Panels, *divergences: tuple[float, float]) -> Integral:
    return Integral(math.inf, 1.0, 0.0, panels, (), divergences)


def _refine(scan: Scan) -> Integral:
    panels, least = scan.panels()
    caps, evaluate = tuple(scan.caps), scan.evaluate
    if endless := [(cap.limit, cap.sign) for cap in caps if cap.log_mass == math.inf]:
        return _diverging(panels, *endless)
    chosen = panels.log_unit > least - 30
    cap_top = max(cap.log_mass for cap in caps)
    if not chosen.any() and cap_top == -math.inf:
        return Integral(-math.inf, 0.0, 0.0, panels, caps)
    # No panel of an unknown function may hold much, so that its nodes double as a dense search.
    largest_share = 1 / 40 if evaluate.integrand.opaque else math.inf
    for _ in range(200):
        if chosen.any():
            panels = panels.refined(chosen, evaluate)
        top = max(np.max(panels.log_unit, where=panels.evaluated, initial=-1e308), cap_top)
        units = np.exp(np.minimum(panels.log_unit - top, 99))
        total = units @ panels.size + sum(math.exp(cap.log_mass - top) for cap in caps)
        if total == 0:
            return Integral(-math.inf, 0.0, 0.0, panels, caps)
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
        if not chosen.any() or len(panels) > MOST_PANELS:
            break
    log_size = top + math.log(total)
    signed = units @ panels.mass + sum(
        c.sign * math.exp(c.log_mass - top) for c in caps if c.log_mass > -math.inf
    )
    error += sum(math.exp(min(cap.log_error - log_size, 0)) for cap in caps)
    # A log density in the billions has lost the digits that matter, however smooth it looks.
    error = max(error, EPS * abs(log_size) / 30)
    return Integral(log_size, signed / total, error, panels, caps)


def _check_undefined(integral: Integral, scan: Scan) -> Integral:
    """Nan and overflow counted as zero, which is right only if the mass had already run out."""
    x, logs = scan.evaluate.history()
    undefined = ~(logs < np.inf)
    alone = np.concatenate([[False], ~undefined[:-2] & ~undefined[2:], [False]])
    undefined &= ~alone
    if undefined.all():
        raise AccuracyError("the function is nan or infinite everywhere")
    divergences = []
    for before in np.flatnonzero(undefined[1:] != undefined[:-1]):
        good, bad = (before + 1, before) if undefined[before] else (before, before + 1)
        if any(min(c.edge, c.limit) <= x[bad] <= max(c.edge, c.limit) for c in integral.caps):
            continue
        anchor = scan.layout.anchor_of(x[good : good + 1])[0]
        if not logs[good] + math.log(abs(x[good] - anchor)) > integral.log_size - 21:
            continue
        # Growth that has not slowed by the time it overflows is taken to go on for ever.
        (far, middle, near), signs = scan.evaluate(
            anchor + (x[good] - anchor) * floats([1, 0.75, 0.5])
        )
        if logs[bad] == np.inf and far - middle > max(0.97 * (middle - near), -1e-9):
            divergences.append((float(x[bad]), 1.0 if signs is None else signs[0]))
            continue
        raise AccuracyError(
            f"the function {'overflows' if logs[bad] == np.inf else 'is nan'} at {x[bad]:.6g}, where "
            "there is still mass. If that is outside its range, give the range (support=)"
        )
    return _diverging(integral.panels, *divergences) if divergences else integral


def _attempt(integrand: Integrand, anchors: tuple[float, ...], cap_width: int) -> Integral:
    scan = Scan(lay_out(integrand.support, anchors, cap_width), Evaluator(integrand))
    scan.add(floats(integrand.landmarks))
    if len(integrand.probes):
        scan.probe(floats(integrand.probes))
    if integrand.opaque:
        scan.probe_densely()
    scan.zoom()
    integral = _refine(scan)
    if integral.divergences or scan.evaluate.all_defined():
        return integral
    return _check_undefined(integral, scan)


def _obstacle(integral: Integral, integrand: Integrand) -> float | None:
    """The jump or spike at which the panels ran out of floats, if they did."""
    panels = integral.panels
    stuck = np.flatnonzero(
        panels.evaluated & (panels.high - panels.low < 64 * EPS * np.abs(panels.low))
    )
    if not len(stuck):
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
    integral = _attempt(integrand, anchors, _NARROW_CAP)
    for _ in range(12):
        if accurate(integral):
            return integral
        obstacle = _obstacle(integral, integrand)
        if obstacle is None or obstacle in anchors:
            break
        anchors += (obstacle,)
        integral = _attempt(integrand, anchors, _NARROW_CAP)
    if any(cap.limit and math.isfinite(cap.limit) for cap in integral.caps):
        forgiving = _attempt(integrand, anchors, _WIDE_CAP)
        if accurate(forgiving):
            return forgiving
    raise AccuracyError(
        f"could not integrate to a relative error of {TOLERANCE:g} (reached "
        f"{min(integral.error, 1):.0e}): {_diagnosis(integral)}"
    )


def _diagnosis(integral: Integral) -> str:
    cap = max(integral.caps, key=lambda cap: cap.log_error)
    if cap.log_error - integral.log_size > math.log(min(integral.error, 1) / 4):
        return f"too much mass lies closer to {cap.limit:g} than floating point can follow"
    if EPS * abs(integral.log_size) > TOLERANCE / 10:
        return (
            f"the log density is about {integral.log_size:.1e}, so rounding hides its shape. "
            "Centre it, so that no large terms cancel"
        )
    panels = integral.panels
    worst = np.argmax(panels.log_unit + np.log(panels.error))
    return f"the function is noisy, oscillates or is too narrow near {panels.low[worst]:.6g}"
