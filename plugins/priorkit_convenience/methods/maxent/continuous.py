"""Maximum entropy on an interval.

The dual is solved on quadrature nodes that are refined as the density takes shape, inside a window
that grows until the density has died away beyond it. If it never does, there is no maximiser.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import priorkit as pk
from priorkit.toolkit import Array, chebyshev_rule, log_sum_exp, peak_indices, zoom_in
from priorkit_convenience.methods.errors import NoMaximiserError
from priorkit_convenience.methods.maxent import dual
from priorkit_convenience.methods.maxent.stretched import REACH, StretchedProblem

# Clenshaw-Curtis nodes include a panel's ends, so a spike against the window's edge is seen.
_NODES, _TO_SERIES, _WEIGHTS = chebyshev_rule(21)
_MAX_PANELS = 3000
_MARGINS = (3, 4.5, 6, 9, 14, 25, 45, 90, 180, 350, 2 * REACH)
_LADDER = np.concatenate([np.arange(8.0), 8 * 1.3 ** np.arange(18)])
_LOG_NEGLIGIBLE = math.log(1e-14)


class _InfeasibleHere(Exception):
    """The multipliers `eta` prove that nothing inside the window meets the constraints."""

    def __init__(self, eta: Array) -> None:
        self.eta = eta


class _Grid:
    """Panels of quadrature nodes across a window of the line."""

    def __init__(self, problem: StretchedProblem, window: Array, marks: Array) -> None:
        cuts = np.concatenate([_LADDER, -_LADDER, marks])
        edges = np.unique([*window, *cuts[(window[0] < cuts) & (cuts < window[1])]])
        self.problem, self.window = problem, window
        self.panels = np.column_stack([edges[:-1], edges[1:]])
        self.terms = self._evaluated(self.panels)

    def _evaluated(self, panels: Array) -> Array:
        half = np.diff(panels) / 2
        # Just inside the ends, so that a jump at an edge belongs to the right panel.
        u = panels[:, :1] + half * (1 + _NODES * (1 - 1e-12))
        terms = self.problem(u.ravel()).reshape(-1, *u.shape)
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
        return np.asarray(self.terms[0].ravel() + eta @ self.gaps)

    def log_probabilities(self, eta: Array) -> Array:
        log_masses = self.log_masses(eta)
        return log_masses - float(log_sum_exp(log_masses))

    def resolve(self, eta: Array, tolerance: float) -> Array:
        """Split panels until they integrate this tilt well; the nodes' log probabilities."""
        while len(self.panels) < _MAX_PANELS:
            log_p = self.log_probabilities(eta)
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

    def solve(self, start: Array) -> Array:
        """The multipliers, from `start` if that is better than zero."""
        zero = np.zeros_like(start)
        eta = min(start, zero, key=lambda each: log_sum_exp(self.log_masses(each)))
        previous = 1.0
        for _ in range(dual.MAX_STEPS):
            log_p = self.resolve(eta, 1e-11 if previous < 1e-6 else 1e-4)
            if dual.proves_infeasible((eta @ self.gaps)[np.isfinite(log_p)]):
                raise _InfeasibleHere(eta)
            step, distance = dual.newton_step(self.gaps, log_p)
            if previous < 1e-6 and dual.has_converged(self.gaps, log_p, distance, previous):
                return eta
            # A longer step than the nodes can follow would lose the density between them.
            length = dual.step_length(log_p, step @ self.gaps, most_at_a_point=0.25)
            eta, previous = eta + length * step, distance
        raise pk.AccuracyError("the maximum-entropy problem did not converge")


@dataclass(frozen=True)
class _Survey:
    """The terms at coarse steps along all of the line on which floats can hold them."""

    u: Array
    terms: Array

    @classmethod
    def of(cls, problem: StretchedProblem, marks: Array) -> "_Survey":
        # Steps of an odd size miss round numbers, where a feature may be singular.
        u = np.sort([*np.arange(-REACH, REACH, 0.2499), *(marks[1:] + marks[:-1]) / 2])
        terms = problem(u)
        undefined = np.isnan(terms).any(axis=0)
        if (nearby := undefined & (np.abs(u) < 3)).any():
            x = problem.coordinate.from_line(u[nearby][0])
            raise pk.BayesError(f"a constraint is undefined at {x:.4g}, which is in the support")
        usable = (np.abs(terms[1:]) < 1e140).all(axis=0) & (terms[0] < np.inf)
        usable &= np.isfinite(problem.coordinate.from_line(u))
        if not (usable & np.isfinite(terms[0])).any():
            raise pk.AccuracyError("the base is zero, or a constraint beyond 1e140, everywhere")
        return cls(u[usable], terms[:, usable])

    @property
    def limits(self) -> Array:
        return self.u[[0, -1]]

    def open_sides(self, importance: Array, window: Array) -> NDArray[np.bool_]:
        """On each side of the window, whether the density swells or never dies away."""
        swells = [np.any(importance[side] > 3) for side in (self.u < window[0], self.u > window[1])]
        return np.asarray(swells | (importance[[0, -1]] > _LOG_NEGLIGIBLE))

    def core(self, marks: Array) -> Array:
        """The least window that holds the marks, and in which every gap takes both signs."""
        allowed = np.isfinite(self.terms[0])
        u = self.u[allowed]
        spots = [u[np.argmin(np.abs(u))], *np.clip(marks, *self.limits)]
        for gap in self.terms[1:, allowed]:
            crossings = u[1:][np.diff(np.sign(gap)) != 0]
            spots += sorted(crossings, key=abs)[:1]
        return np.array([min(spots), max(spots)])

    def counterexample(self, problem: StretchedProblem, eta: Array) -> float | None:
        """A u that spoils a proof of infeasibility, which may be hiding between the steps."""

        def tilt(terms: Array) -> Array:
            return np.where(np.isfinite(terms).all(axis=0), eta @ terms[1:], -np.inf)

        if not dual.proves_infeasible(surveyed := tilt(self.terms)):
            return float(min(self.u[surveyed >= -0.5], key=abs))
        peak = zoom_in(lambda u: tilt(problem(u)), self.u, surveyed)
        return None if dual.proves_infeasible(peak.heights) else peak.position

    def log_importance(self, grid: _Grid, eta: Array) -> Array:
        """How much each step adds to the total mass or to a constraint, under this tilt."""
        log_masses = grid.log_masses(eta)
        log_total = log_sum_exp(log_masses)
        units = dual.spreads(grid.gaps, log_masses - log_total)
        leverage = np.log1p(np.abs(self.terms[1:]).T @ (1 / units))
        return np.asarray(self.terms[0] + eta @ self.terms[1:] - log_total + leverage)


@np.errstate(all="ignore")
def solve_on_interval(
    problem: StretchedProblem, points: Sequence[float]
) -> tuple[Array, list[float], Array]:
    """The multipliers, the places where the solution peaks, and the unit for each miss."""
    marks = np.sort(problem.marks(points))
    survey = _Survey.of(problem, marks)
    core = window = survey.core(marks)
    eta, growing, escaping = np.zeros(len(survey.terms) - 1), np.array([True, True]), False
    for margin in _MARGINS:
        wider = np.clip(core + np.array([-margin, margin]), *survey.limits)
        window = np.where(growing, [min(window[0], wider[0]), max(window[1], wider[1])], window)
        try:
            grid, eta, importance = _solve_in_window(problem, survey, window, marks, eta)
        except _InfeasibleHere as proof:
            if (overlooked := survey.counterexample(problem, proof.eta)) is None:
                raise pk.InfeasibleError(dual.NO_DISTRIBUTION) from None
            core = np.array([min(core[0], overlooked), max(core[1], overlooked)])
            marks, growing = np.append(marks, overlooked), np.array([True, True])
            continue
        except pk.AccuracyError:
            if not escaping:
                raise
            raise pk.AccuracyError(
                "the constraints push a sliver of mass too far out to follow: the maximiser has a "
                "distant bump, or there is none. Bound the support"
            ) from None
        window, growing = grid.window, survey.open_sides(importance, grid.window)
        if not growing.any():
            return eta, _peaks(grid, eta), dual.miss_units(grid.gaps, grid.log_probabilities(eta))
        at_edges = np.interp(window, survey.u, importance)
        just_inside = np.interp(window + np.array([1e-3, -1e-3]), survey.u, importance)
        not_falling = growing & (at_edges > just_inside - 1e-7)
        if not_falling.any():
            if margin >= 25 or (not escaping and _escape_is_free(problem, survey, points)):
                raise _no_maximiser(
                    np.array([problem.coordinate.low, problem.coordinate.high])[not_falling]
                )
            escaping = True
    raise pk.AccuracyError("the maximum-entropy density spreads beyond the range of floats")


def _solve_in_window(
    problem: StretchedProblem, survey: _Survey, window: Array, marks: Array, eta: Array
) -> tuple[_Grid, Array, Array]:
    """Solve, taking in the whole of any side on which the density dies away."""
    while True:
        grid = _Grid(problem, window, marks)
        eta, importance = _without_noise(survey, grid, grid.solve(eta))
        needed = np.append(window, survey.u[importance > _LOG_NEGLIGIBLE])
        whole = np.where(
            survey.open_sides(importance, window), window, [needed.min(), needed.max()]
        )
        if np.all(whole == window):
            return grid, eta, importance
        window = np.clip(whole + (whole != window) * np.array([-1, 1]), *survey.limits)


def _escape_is_free(problem: StretchedProblem, survey: _Survey, points: Sequence[float]) -> bool:
    """Whether one constraint can be met by a vanishing mass far out, at no cost in entropy.

    That is so if its feature outgrows every other term at an end, and the solution without it falls
    short in that direction. The entropy then approaches that solution's, and never reaches it.
    """
    for end in survey.terms[:, [0, -1]].T:
        row = int(np.argmax(np.abs(end)))
        if row == 0 or abs(end[row]) < 1e6 * np.abs(np.delete(end, row)).max():
            continue
        try:
            eta, peaks, _ = solve_on_interval(problem.without(row), points)
            grid = _Grid(problem, survey.limits, problem.marks([*points, *peaks]))
            log_p = grid.resolve(np.insert(eta, row - 1, 0.0), 1e-10)
        except pk.BayesError:
            continue
        misses = grid.gaps @ np.exp(log_p) / dual.spreads(grid.gaps, log_p)
        if misses[row - 1] * np.sign(end[row]) < -1e-8:
            return True
    return False


def _without_noise(survey: _Survey, grid: _Grid, eta: Array) -> tuple[Array, Array]:
    """Zero a multiplier that is only rounding error, if its sign would blow up the tails."""
    importance = survey.log_importance(grid, eta)
    if max(importance[0], importance[-1]) > _LOG_NEGLIGIBLE:
        effects = np.abs(eta) * dual.spreads(grid.gaps, grid.log_probabilities(eta))
        cleaned = np.where(effects < 1e-9, 0.0, eta)
        if dual.largest_miss(grid.gaps, grid.log_probabilities(cleaned)) < 1e-9:
            return cleaned, survey.log_importance(grid, cleaned)
    return eta, importance


def _peaks(grid: _Grid, eta: Array) -> list[float]:
    half = np.diff(grid.panels) / 2
    u = (grid.panels[:, :1] + half * (1 + _NODES))[:, 1:-1].ravel()
    log_masses = grid.log_masses(eta).reshape(len(half), -1)
    order = np.argsort(u)
    heights = (log_masses - np.log(half * _WEIGHTS))[:, 1:-1].ravel()[order]
    tops = peak_indices(heights)[:20]
    tops = tops[heights[tops] > heights.max() - 60]
    return [float(x) for x in grid.problem.coordinate.from_line(u[order][tops])]


def _no_maximiser(ends: Array) -> NoMaximiserError:
    return NoMaximiserError(
        "no maximiser: the entropy keeps rising as mass is sent further towards "
        f"{' and '.join(f'{end:g}' for end in ends)}. Bound the support, or add a constraint that "
        "holds the tails in"
    )
