"""Maximum entropy on an interval.

The dual is solved on quadrature nodes that are refined as the density takes shape, inside a window
that grows until the density has died away beyond it. If it never does, there is no maximiser.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

import priorkit as pk
from priorkit_convenience.errors import NoMaximiserError
from priorkit_convenience.maxent import dual
from priorkit_convenience.maxent.axis import REACH, Axis
from priorkit_convenience.maxent.dual import Array

# Clenshaw-Curtis nodes include a panel's ends, so a spike against the window's edge is seen.
_NODES = chebyshev.chebpts2(21)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, 20))
_WEIGHTS = np.array([2 / (1 - k * k) if k % 2 == 0 else 0.0 for k in range(21)]) @ _TO_SERIES
_MAX_PANELS = 3000
_MARGINS = (3, 4.5, 6, 9, 14, 25, 45, 90, 180, 350, 2 * REACH)
_LADDER = np.concatenate([np.arange(8.0), 8 * 1.3 ** np.arange(18)])
_LOG_NEGLIGIBLE = math.log(1e-14)


class _Grid:
    """Panels of quadrature nodes across a window of the axis."""

    def __init__(self, axis: Axis, window: Array, marks: Array) -> None:
        cuts = np.concatenate([_LADDER, -_LADDER, marks])
        edges = np.unique([*window, *cuts[(window[0] < cuts) & (cuts < window[1])]])
        self.axis = axis
        self.panels = np.column_stack([edges[:-1], edges[1:]])
        self.terms = self._evaluated(self.panels)

    def _evaluated(self, panels: Array) -> Array:
        half = np.diff(panels) / 2
        # Just inside the ends, so that a jump at an edge belongs to the right panel.
        u = panels[:, :1] + half * (1 + _NODES * (1 - 1e-12))
        terms = self.axis(u.ravel()).reshape(-1, *u.shape)
        if np.isnan(terms).any() or np.isposinf(terms[0]).any():
            raise pk.AccuracyError("a constraint or the base is not a number inside the support")
        # A feature may be infinite at a single point, as log|x| is; that point has no mass.
        terms[0, ~np.isfinite(terms[1:]).all(axis=0)] = -np.inf
        terms[1:, np.isneginf(terms[0])] = 0
        terms[0] += np.log(half * _WEIGHTS)
        return terms

    @property
    def gaps(self) -> Array:
        return self.terms[1:].reshape(len(self.terms) - 1, self.terms[0].size)

    def log_masses(self, eta: Array) -> Array:
        return self.terms[0].ravel() + eta @ self.gaps

    def resolve(self, eta: Array, tolerance: float) -> Array:
        """Split panels until they integrate this tilt well; the nodes' log probabilities."""
        while len(self.panels) < _MAX_PANELS:
            log_p = self.log_masses(eta)
            log_p -= dual.log_total(log_p)
            density = np.exp(log_p).reshape(len(self.panels), -1) / _WEIGHTS
            standard = self.terms[1:] / dual.spreads(self.gaps, log_p)[:, None, None]
            integrands = np.concatenate([density[None], density * standard])
            errors = np.abs(integrands @ _TO_SERIES[-2:].T).sum(axis=2).max(axis=0)
            rough = errors > tolerance
            if not rough.any():
                return log_p
            left, right = self.panels[rough].T
            if np.any(right - left < 4 * np.spacing(np.abs(left))):
                break
            cuts = np.linspace(left, right, 5)
            parts = np.column_stack([cuts[:-1].ravel(), cuts[1:].ravel()])
            self.panels = np.concatenate([self.panels[~rough], parts])
            self.terms = np.concatenate([self.terms[:, ~rough], self._evaluated(parts)], axis=1)
        raise pk.AccuracyError(
            "the maximum-entropy density is too sharp to integrate: the constraints are at or very "
            "near the edge of what is feasible, where only point masses meet them"
        )

    def solve(self, start: Array) -> tuple[Array, bool]:
        """The multipliers and True, or multipliers that prove infeasibility and False."""
        zero = np.zeros_like(start)
        eta = min(start, zero, key=lambda each: dual.log_total(self.log_masses(each)))
        previous = 1.0
        for _ in range(dual.MAX_STEPS):
            log_p = self.resolve(eta, 1e-11 if previous < 1e-6 else 1e-4)
            if dual.proves_infeasible((eta @ self.gaps)[np.isfinite(log_p)]):
                return eta, False
            step, distance = dual.newton_step(self.gaps, log_p)
            if previous < 1e-6 and dual.has_converged(distance, previous):
                return eta, True
            # A longer step than the nodes can follow would lose the density between them.
            length = dual.step_length(log_p, step @ self.gaps, most_at_a_point=0.25)
            eta, previous = eta + length * step, distance
        raise pk.AccuracyError("the maximum-entropy problem did not converge")


@dataclass(frozen=True)
class _Survey:
    """The terms at coarse steps along all of the axis on which floats can hold them."""

    u: Array
    terms: Array

    @classmethod
    def of(cls, axis: Axis, marks: Array) -> "_Survey":
        # Steps of an odd size miss round numbers, where a feature may be singular.
        u = np.sort([*np.arange(-REACH, REACH, 0.2499), *(marks[1:] + marks[:-1]) / 2])
        terms = axis(u)
        undefined = np.isnan(terms).any(axis=0)
        if (nearby := undefined & (np.abs(u) < 3)).any():
            x = axis.position(u[nearby])[0][0]
            raise pk.BayesError(f"a constraint is undefined at {x:.4g}, which is in the support")
        usable = (np.abs(terms[1:]) < 1e140).all(axis=0) & (terms[0] < np.inf)
        usable &= np.isfinite(axis.position(u)[0])
        if not (usable & np.isfinite(terms[0])).any():
            raise pk.AccuracyError("the base is zero, or a constraint beyond 1e140, everywhere")
        return cls(u[usable], terms[:, usable])

    def core(self) -> Array:
        """The least window in which every gap takes both signs, as a solution needs."""
        allowed = np.isfinite(self.terms[0])
        u = self.u[allowed]
        spots = [u[np.argmin(np.abs(u))]]
        for gap in self.terms[1:, allowed]:
            crossings = u[1:][np.diff(np.sign(gap)) != 0]
            spots += sorted(crossings, key=abs)[:1]
        return np.array([min(spots), max(spots)])

    def log_importance(self, grid: _Grid, eta: Array) -> Array:
        """How much each step adds to the total mass or to a constraint, under this tilt."""
        log_masses = grid.log_masses(eta)
        log_total = dual.log_total(log_masses)
        units = dual.spreads(grid.gaps, log_masses - log_total)
        leverage = np.log1p(np.abs(self.terms[1:]).T @ (1 / units))
        return np.asarray(self.terms[0] + eta @ self.terms[1:] - log_total + leverage)


@np.errstate(all="ignore")
def solve_on_interval(axis: Axis, points: Sequence[float]) -> tuple[Array, list[float]]:
    """The multipliers, and the places where the solution peaks."""
    marks = np.sort(axis.coordinate(points))
    survey = _Survey.of(axis, marks)
    core, limits = survey.core(), survey.u[[0, -1]]
    eta = np.zeros(len(survey.terms) - 1)
    window, escaped = core, np.empty(0)
    growing = np.array([True, True])
    for margin in _MARGINS:
        wider = np.clip(core + np.array([-margin, margin]), *limits)
        window = np.where(growing, [min(window[0], wider[0]), max(window[1], wider[1])], window)
        while True:
            grid = _Grid(axis, window, marks)
            try:
                eta, feasible = grid.solve(eta)
            except pk.AccuracyError:
                if escaped.size:
                    raise _no_maximiser(axis, escaped) from None
                raise
            if not feasible:
                if dual.proves_infeasible((eta @ survey.terms[1:])[np.isfinite(survey.terms[0])]):
                    raise pk.InfeasibleError(dual.NO_DISTRIBUTION)
                eta, growing = np.zeros_like(eta), np.array([True, True])
                break
            eta, importance = _without_noise(survey, grid, eta)
            beyond = (survey.u < window[0], survey.u > window[1])
            growing = np.array(
                [
                    importance[end] > _LOG_NEGLIGIBLE or np.any(importance[outside] > 3)
                    for end, outside in zip((0, -1), beyond, strict=True)
                ]
            )
            if growing.any():
                # Only a density that is not falling at the edge of a wide window is escaping.
                edges = np.interp(window, survey.u, importance)
                inside = np.interp(window + np.array([1e-3, -1e-3]), survey.u, importance)
                escaped = window[growing & (edges > inside - 1e-7) & (margin >= 4.5)]
                break
            needed = survey.u[importance > _LOG_NEGLIGIBLE]
            if not needed.size or window[0] <= needed[0] <= needed[-1] <= window[1]:
                return eta, _peaks(grid, eta)
            window = np.array([min(window[0], needed[0] - 0.25), max(window[1], needed[-1] + 0.25)])
    if escaped.size:
        raise _no_maximiser(axis, escaped)
    raise pk.AccuracyError("the maximum-entropy density spreads beyond the range of floats")


def _without_noise(survey: _Survey, grid: _Grid, eta: Array) -> tuple[Array, Array]:
    """Zero a multiplier that is only rounding error, if its sign would blow up the tails."""
    importance = survey.log_importance(grid, eta)
    if max(importance[0], importance[-1]) > _LOG_NEGLIGIBLE:
        log_p = grid.log_masses(eta)
        effects = np.abs(eta) * dual.spreads(grid.gaps, log_p - dual.log_total(log_p))
        cleaned = np.where(effects < 1e-9, 0.0, eta)
        log_p = grid.log_masses(cleaned)
        if dual.newton_step(grid.gaps, log_p - dual.log_total(log_p))[1] < 1e-17:
            return cleaned, survey.log_importance(grid, cleaned)
    return eta, importance


def _peaks(grid: _Grid, eta: Array) -> list[float]:
    half = np.diff(grid.panels) / 2
    u = (grid.panels[:, :1] + half * (1 + _NODES))[:, 1:-1].ravel()
    log_masses = grid.log_masses(eta).reshape(len(half), -1)
    order = np.argsort(u)
    heights = (log_masses - np.log(half * _WEIGHTS))[:, 1:-1].ravel()[order]
    middle = heights[1:-1]
    tops = (middle > heights[:-2]) & (middle >= heights[2:]) & (middle > heights.max() - 60)
    return [float(x) for x in grid.axis.position(u[order][1:-1][tops])[0][:20]]


def _no_maximiser(axis: Axis, edges: Array) -> NoMaximiserError:
    ends = " and ".join(f"{axis.low if u < 0 else axis.high:g}" for u in edges)
    return NoMaximiserError(
        "no maximiser: however wide a range was tried, the entropy rose by sending mass further "
        f"towards {ends}. Bound the support, or add a constraint that holds the tails in, such as sd="
    )
