"""Finite mixtures."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Atomic, Discrete
from priorkit.bayes.distributions.family import Family
from priorkit.bayes.errors import BayesError, ImproperError
from priorkit.bayes.roots import crossing
from priorkit.bayes.special import log_sum_exp
from priorkit.bayes.values import (
    EPS,
    UNIT_INTERVAL,
    Array,
    Function,
    Interval,
    Values,
    floats,
    log_proportions,
    normalised_logs,
    read_only,
    show,
)


def _checked_components(components: Iterable[Distribution]) -> tuple[Distribution, ...]:
    parts = tuple(components)
    if not parts or not all(isinstance(part, Distribution) for part in parts):
        raise BayesError("a mixture needs a list of priorkit distributions (see from_scipy)")
    for part in parts:
        part._require_single("place in a mixture")
        part.support()  # Refuses a distribution of several parameters.
        if not part.is_proper:
            raise ImproperError(f"{part!r} is improper, so its weight in a mixture means nothing")
    return parts


class Mixture(Distribution):
    """One of several `components`, chosen with these `weights` (equal if left out).

    Data reweights the components by how well each predicted it. A `Discrete` among continuous
    components makes a spike-and-slab prior.

    >>> from priorkit import Beta, Binomial
    >>> coin = Mixture([Beta(400, 400), Beta(1, 1)], weights=[0.9, 0.1])
    >>> coin.update(Binomial(n=10), 10).weights.round(3)
    array([0.093, 0.907])
    """

    components: tuple[Distribution, ...]
    log_weights: Array

    def __init__(
        self, components: Iterable[Distribution], weights: ArrayLike | None = None
    ) -> None:
        parts = _checked_components(components)
        logs = log_proportions("weights", weights, len(parts))
        self._set(components=parts, log_weights=read_only(logs))

    @classmethod
    def from_log_weights(
        cls, components: Iterable[Distribution], log_weights: ArrayLike
    ) -> Mixture:
        """From the logs of weights that need not sum to one."""
        parts = _checked_components(components)
        logs = read_only(normalised_logs(log_weights, len(parts)))
        return cls._unchecked(components=parts, log_weights=logs)

    @property
    def weights(self) -> Array:
        return read_only(np.exp(self.log_weights))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"components": self.components, "weights": self.weights}

    def __repr__(self) -> str:
        return f"Mixture({show(self.components)}, weights={show(self.weights)})"

    @cached_property
    def _parts(self) -> list[tuple[float, Distribution]]:
        """The components that have any weight, with its log."""
        pairs = zip(self.log_weights.tolist(), self.components, strict=True)
        return [(log, part) for log, part in pairs if log > -math.inf]

    @cached_property
    def is_discrete(self) -> bool:
        return all(part.is_discrete for _, part in self._parts)

    @cached_property
    def _has_atoms(self) -> bool:
        return any(part._has_atoms for _, part in self._parts)

    @cached_property
    def _support(self) -> Interval:
        lows, highs = zip(*(part.support() for _, part in self._parts), strict=True)
        return min(lows), max(highs)

    def support(self) -> Interval:
        return self._support

    def complement(self) -> Mixture:
        parts = [part.complement() for part in self.components]
        return Mixture.from_log_weights(parts, self.log_weights)

    def _log_average(self, log_value: Callable[[Distribution], Values]) -> Values:
        return log_sum_exp([log + log_value(part) for log, part in self._parts])

    def _average(self, value: Callable[[Distribution], Values]) -> float:
        # An infinite value counts, however small its weight.
        pairs = [(math.exp(log), float(value(part))) for log, part in self._parts]
        return sum(weight * term if math.isfinite(term) else term for weight, term in pairs)

    def _logpdf(self, x: Array) -> Values:
        def log_density(part: Distribution) -> Values:
            logs = part.logpdf(x)
            beside_a_density = part.is_discrete and not self.is_discrete
            return np.where(logs > -np.inf, np.inf, logs) if beside_a_density else logs

        return self._log_average(log_density)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self._log_average(lambda part: part._tail_at(x, upper=upper, log=True))

    def _tail(self, x: Values, upper: bool) -> Values:
        parts = self._parts
        return sum(math.exp(log) * part._tail_at(x, upper=upper, log=False) for log, part in parts)

    @cached_property
    def _formulas(self) -> list[tuple[float, Distribution]] | None:
        """Weights and components, if all are densities with formulas on the whole support."""
        plain = all(
            isinstance(part, Family) and not part.is_discrete and part.support() == self._support
            for _, part in self._parts
        )
        return [(math.exp(log), part) for log, part in self._parts] if plain else None

    @cached_property
    def _in_order(self) -> list[tuple[float, Distribution]]:
        return sorted(self._parts, key=lambda pair: float(pair[1]._typical()))

    @cached_property
    def _splits(self) -> list[float]:
        """The weight of the first one, two, ... components from the left."""
        weights = [math.exp(log) for log, _ in self._in_order[:-1]]
        return [] if self._has_atoms else [*itertools.accumulate(weights)]

    def _balance(self, count: int) -> float:
        """The point that `count` components spill past just as much as the others spill before it.

        Between well-separated components the cdf itself is constant to every digit.
        """
        left, right = self._in_order[:count], self._in_order[count:]

        def excess(x: float) -> float:
            before = log_sum_exp([log + part.logcdf(x) for log, part in right])
            past = log_sum_exp([log + part.logsf(x) for log, part in left])
            return float(np.clip(before - past, -1e9, 1e9)) if past > -math.inf else 1e9

        return crossing(excess, *self._support)

    def _quantile(self, q: Array, upper: bool) -> Values:
        x = self._search_quantile(q, upper)
        for count, split in enumerate(self._splits, 1):
            tail = 1 - split if upper else split
            if (on_split := abs(q - tail) < 4 * EPS * tail).any():
                x = np.where(on_split, self._balance(count), x)
        return x

    def _many_quantiles(self, q: Array, upper: bool) -> Values:
        """Newton's method from a shared table, leaving to bisection only what does not settle."""
        grid, x = self._grid(), np.empty(q.shape)
        for side, sign in ((False, 1), (True, -1)):
            here = ((q > 0.5) != upper) == side
            goal = np.log(np.minimum(q, 1 - q)[here])
            table = sign * self._log_tail(grid, side)
            guess = np.interp(sign * goal, table[np.isfinite(table)], grid[np.isfinite(table)])
            unsettled = np.arange(len(goal))
            for _ in range(6):
                at = guess[unsettled]
                log_tail = self._log_tail(at, side)
                miss = log_tail - goal[unsettled]
                step = sign * miss * np.exp(log_tail - self._logpdf(at))
                guess[unsettled] = np.where(
                    np.isfinite(step), np.clip(at - step, *self._support), at
                )
                unsettled = unsettled[~(np.abs(miss) < 1e-9)]
            guess[unsettled] = self._solve_quantile(q[here][unsettled], upper, *self._support)
            x[here] = guess
        return x

    def _search_quantile(self, q: Array, upper: bool) -> Values:
        # The mixture's quantile lies among those of its components.
        if q.size > 30 and self._formulas is not None:
            return self._many_quantiles(q, upper)
        if q.ndim or self._formulas is None:
            ends = np.array([part._quantile(q, upper) for _, part in self._parts])
            return self._solve_quantile(q, upper, ends.min(axis=0), ends.max(axis=0))
        tail, formulas = float(q), self._formulas
        if tail > 0.5:
            tail, upper = 1 - tail, not upper
        sign, target = -1 if upper else 1, math.log(tail)

        def excess(x: float) -> float:
            total = 0.0
            for weight, part in formulas:
                total += weight * part._tail(x, upper)
            return sign * (math.log(total + 5e-324) - target)

        quantiles = [float(part._quantile(floats(tail), upper)) for _, part in formulas]
        return crossing(excess, min(quantiles), max(quantiles))

    def _mean(self) -> Values:
        return self._average(lambda part: part._mean())

    def _var(self) -> Values:
        mean = self._mean()
        if not math.isfinite(mean):
            return math.inf
        return self._average(lambda part: part._var() + (part._mean() - mean) ** 2)

    def _expect(
        self, fn: Function, *, power: int = 1, anchors: Sequence[float] = (), scrutiny: int = 0
    ) -> float:
        return self._average(
            lambda p: p._expect(fn, power=power, anchors=anchors, scrutiny=scrutiny)
        )

    def _entropy(self) -> Values:
        if self.is_discrete:
            return self._as_discrete()._entropy()
        self._require_density("entropy")
        # Floats are too coarse next to 1 for a spike there, so the upper half is mirrored.
        halves = (self, self.complement()) if self._support == UNIT_INTERVAL else ()
        if halves:
            return sum(half._entropy_below(0.5) for half in halves)
        return self._entropy_below(math.inf)

    def _entropy_below(self, end: float) -> float:
        def surprise(x: Array) -> Array:
            return floats(np.where(x < end, -self.logpdf(x), 0))

        return Distribution._expect(self, surprise, anchors=(end,))

    def _require_density(self, wanted: str) -> None:
        if self._has_atoms:
            raise BayesError(f"a mixture of point masses and a density has no {wanted}")

    def _leaves(self) -> Iterator[tuple[float, Distribution]]:
        """The components that are not mixtures themselves, with their overall log weights."""
        for log, part in self._parts:
            inner = part._leaves() if isinstance(part, Mixture) else [(0.0, part)]
            yield from ((log + inner_log, leaf) for inner_log, leaf in inner)

    def _as_discrete(self) -> Discrete:
        """The point masses alone."""
        atoms = [
            (log, *leaf._atoms(-40.0)) for log, leaf in self._leaves() if isinstance(leaf, Atomic)
        ]
        values = np.concatenate([x for _, x, _ in atoms])
        return Discrete.from_log_weights(
            values, np.concatenate([log + logs for log, _, logs in atoms])
        )

    def _peaks(self) -> list[Interval]:
        return self._as_discrete()._peaks() if self._has_atoms else super()._peaks()

    def _hdi(self, mass: float) -> list[Interval]:
        if self.is_discrete:
            return self._as_discrete()._hdi(mass)
        self._require_density("highest-density region: use interval()")
        return super()._hdi(mass)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        chosen, draws = rng.choice(len(self.components), shape, p=self.weights), np.empty(shape)
        for index in np.unique(chosen):
            here = chosen == index
            draws[here] = self.components[index]._draw((int(here.sum()),), rng)
        return draws

    def _truncate(self, low: float, high: float) -> Distribution | None:
        parts, logs = [], []
        for log, part in self._parts:
            if (log_mass := part._log_mass(low, high)) > -math.inf:
                parts.append(part.truncate(low, high))
                logs.append(log + log_mass)
        return Mixture.from_log_weights(parts, logs) if parts else None

    def _anchors(self) -> tuple[float, ...]:
        points = {x for _, part in self._parts for x in (*part.support(), *part._anchors())}
        return tuple(sorted(points))

    def _typical(self) -> Values:
        return max(self._parts, key=lambda pair: pair[0])[1]._typical()

    @cached_property
    def _landmarks(self) -> Array:
        return floats(np.unique(np.concatenate([part._landmarks for _, part in self._parts])))

    def _grid(self) -> Array:
        return floats(np.unique(np.concatenate([part._grid() for _, part in self._parts])))
