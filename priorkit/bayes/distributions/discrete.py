"""Distributions whose mass sits on separate points."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.probabilities import ROUNDING
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arguments import checked, log_proportions, normalised_logs
from priorkit.toolkit.arrays import Array, Function, Interval, Values, floats, read_only
from priorkit.toolkit.special import log_sum_exp

# Log masses that are this close differ by rounding alone.
_TIE = 1e-10


def _closest_together(x: Array, sure: Values, tied: Values, count: int) -> Values:
    """Which `count` of the tied points to add to the sure ones, to span as little as possible."""
    firsts, lasts = x[tied[: len(tied) - count + 1]], x[tied[count - 1 :]]
    if len(sure):
        firsts, lasts = np.minimum(firsts, x[sure[0]]), np.maximum(lasts, x[sure[-1]])
    spans = lasts - firsts
    shortest = np.flatnonzero(spans <= spans.min() * (1 + _TIE))
    start = shortest[(len(shortest) - 1) // 2]
    return tied[start : start + count]


def likeliest_runs(atoms: Callable[[float], tuple[Array, Array]], mass: float) -> list[Interval]:
    """Runs of the likeliest points that together hold at least this mass.

    Of equally likely points, those are taken that make the shortest span.
    """
    for depth in (2, 5, 10):
        log_tail = math.log(max(1 - mass, 1e-20)) - depth
        x, logs = atoms(log_tail)
        order = np.argsort(-logs, kind="stable")
        count = min(
            int(np.searchsorted(np.cumsum(np.exp(logs[order])), mass - ROUNDING)) + 1, len(x)
        )
        least = logs[order[count - 1]]
        if least > log_tail:  # No point that was left off the list can be likelier.
            break
    sure = np.flatnonzero(logs > least + _TIE)
    tied = np.flatnonzero((logs >= least - _TIE) & (logs <= least + _TIE))
    chosen = np.union1d(sure, _closest_together(x, sure, tied, count - len(sure)))
    runs = np.split(chosen, np.flatnonzero(np.diff(chosen) > 1) + 1)
    return [(x[run[0]], x[run[-1]]) for run in runs]


def checked_points(name: str, values: ArrayLike) -> Array:
    points = np.atleast_1d(checked(name, values))
    if points.ndim != 1 or not len(points):
        raise BayesError(f"{name} must be a flat list of at least one number")
    return floats(points)


class Atomic(Distribution):
    """A distribution whose mass sits on separate points, which are called its atoms."""

    is_discrete = True

    def _atoms(self, log_tail: float = -70.0) -> tuple[Array, Array]:
        """The points in order, with their log masses, out to where the tails are this small."""
        raise NotImplementedError

    def _check_nothing_left_out(self, x: Array, log_terms: Array) -> None:
        """A sum over a window of the support must have died away at the window's edges."""
        total = log_sum_exp(log_terms)
        for edge, end in zip((0, -1), self.support(), strict=True):
            cut_short = x[edge] > end if edge == 0 else x[edge] < end
            if cut_short and log_terms[edge] + math.log(len(x)) > total - 21:
                raise AccuracyError(f"a sum over {self!r} had not converged by {x[edge]:g}")

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        x, logs = self._atoms_for_sums()
        values, possible = np.zeros(len(x)), logs > -np.inf
        values[possible] = fn(x[possible]) ** power
        if np.isnan(values).any():
            where = x[np.isnan(values)][0]
            raise BayesError(f"the function is undefined at {where:g}, where there is mass")
        if np.isinf(values).any():
            return float(values[np.isinf(values)].sum())
        self._check_nothing_left_out(x, logs + np.log(np.abs(values)))
        return float(np.exp(logs) @ values)

    def _atoms_for_sums(self) -> tuple[Array, Array]:
        """As many as is affordable, for a sum that `_check_nothing_left_out` will then check."""
        return self._atoms()

    def _peaks(self) -> list[Interval]:
        x, logs = self._atoms(-20.0)
        padded = np.concatenate([[-np.inf], logs, [-np.inf]])
        top = (logs >= np.maximum(padded[:-2], padded[2:]) - ROUNDING) & (logs > -np.inf)
        return [(point, point) for point in x[top]]

    def _hdi(self, mass: float) -> list[Interval]:
        return likeliest_runs(self._atoms, mass)

    def _truncate(self, low: float, high: float) -> Distribution | None:
        x, logs = self._atoms()
        kept = (x >= low) & (x <= high) & (logs > -np.inf)
        return Discrete.from_log_weights(x[kept], logs[kept]) if kept.any() else None

    def _grid(self) -> Array:
        return self._atoms(-20.0)[0]


class Discrete(Atomic):
    """Finitely many values, equally likely unless `probabilities` are given.

    >>> from priorkit import Bernoulli
    >>> Discrete([0.5, 1.0]).update(Bernoulli(), [1, 1]).probabilities
    array([0.2, 0.8])
    """

    values: Array
    log_probabilities: Array
    _positional = 2
    _fields = ("values", "probabilities")

    def __init__(self, values: ArrayLike, probabilities: ArrayLike | None = None) -> None:
        points = checked_points("values", values)
        self._fill(points, log_proportions("probabilities", probabilities, len(points)))

    @classmethod
    def from_log_weights(cls, values: ArrayLike, log_weights: ArrayLike) -> Discrete:
        """From the logs of weights that need not sum to one."""
        points, instance = checked_points("values", values), cls._unchecked()
        instance._fill(points, normalised_logs(log_weights, len(points)))
        return instance

    def _fill(self, points: Array, logs: Array) -> None:
        order = np.argsort(points)
        distinct, starts = np.unique(points[order], return_index=True)
        merged = np.logaddexp.reduceat(logs[order], starts)
        self._set(values=read_only(distinct), log_probabilities=read_only(merged))

    @property
    def probabilities(self) -> Array:
        return read_only(np.exp(self.log_probabilities))

    def support(self) -> Interval:
        possible = self.values[self.log_probabilities > -np.inf]
        return float(possible[0]), float(possible[-1])

    def _atoms(self, log_tail: float = -70.0) -> tuple[Array, Array]:
        return self.values, self.log_probabilities

    def _logpdf(self, x: Array) -> Values:
        index = np.minimum(np.searchsorted(self.values, x), len(self.values) - 1)
        return np.where(self.values[index] == x, self.log_probabilities[index], -np.inf)

    @cached_property
    def _log_tails(self) -> tuple[Array, Array]:
        """The log mass of the first i values, and that of the rest, for every i."""
        logs = self.log_probabilities
        below = np.concatenate([[-np.inf], np.logaddexp.accumulate(logs)])
        return below, np.concatenate([np.logaddexp.accumulate(logs[::-1])[::-1], [-np.inf]])

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self._log_tails[upper][np.searchsorted(self.values, x, side="right")]

    def _quantile(self, q: Array, upper: bool) -> Values:
        tails = self._log_tails[upper][1:]
        target = (-np.log(q) if upper else np.log(q)) - ROUNDING
        index = np.searchsorted(-tails if upper else tails, target)
        return self.values[np.minimum(index, len(tails) - 1)]
