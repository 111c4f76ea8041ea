"""Finite mixtures."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Atomic, Discrete, likeliest_runs
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.mixtures.groups import (
    FEWEST_STACKED,
    Components,
    Group,
    grouped,
    mixture_attributes,
)
from priorkit.bayes.distributions.mixtures.quantiles import (
    Valleys,
    quantile_of_formulas,
    quantiles,
    quantiles_beside_spikes,
)
from priorkit.bayes.distributions.mixtures.shared_grid import SharedGrid
from priorkit.bayes.distributions.mixtures.stack import CountStack, Stack, average
from priorkit.bayes.distributions.regions import highest_density_region, peaks_that_hold_mass
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arguments import log_proportions, normalised_logs
from priorkit.toolkit.arrays import (
    UNIT_INTERVAL,
    Array,
    Function,
    Interval,
    Values,
    floats,
    read_only,
)
from priorkit.toolkit.special import log_sum_exp
from priorkit.toolkit.wording import show

_MOST_SINGLY = 3000


class Mixture(Distribution):
    """One of several `components`, chosen with these `weights` (equal if left out).

    Data reweights the components by how well each predicted it. A `Discrete` among continuous
    components makes a spike-and-slab prior. The components may be an array of distributions.

    >>> from priorkit import Beta, Binomial
    >>> coin = Mixture([Beta(400, 400), Beta(1, 1)], weights=[0.9, 0.1])
    >>> coin.update(Binomial(n=10), 10).weights.round(3)
    array([0.093, 0.907])
    """

    _fields = ("components", "weights")

    def __init__(self, components: Components, weights: ArrayLike | None = None) -> None:
        self._set(
            **mixture_attributes(
                components, lambda count: log_proportions("weights", weights, count)
            )
        )

    @classmethod
    def from_log_weights(cls, components: Components, log_weights: ArrayLike) -> Mixture:
        """From the logs of weights that need not sum to one."""
        state = mixture_attributes(components, lambda count: normalised_logs(log_weights, count))
        return Mixture._unchecked(**state)

    @staticmethod
    def _from_groups(groups: Sequence[Group]) -> Mixture:
        logs = normalised_logs([group.log_weight for group in groups], len(groups)).tolist()
        pairs = zip(groups, logs, strict=True)
        return Mixture._unchecked(_groups=[group._replace(log_weight=log) for group, log in pairs])

    # A mixture is made either from its components or from its groups, and finds the other when
    # it is asked for.

    @cached_property
    def components(self) -> tuple[Distribution, ...]:
        return tuple(group.part for group in self._single_groups)

    @cached_property
    def log_weights(self) -> Array:
        return read_only([group.log_weight for group in self._single_groups])

    @cached_property
    def _single_groups(self) -> list[Group]:
        """Each component on its own, in order."""
        singles = [
            Group(group.log_weight + log, part, [place])
            for group in self._groups
            for place, (log, part) in zip(group.places, group.part._as_components(), strict=True)
        ]
        return sorted(singles, key=lambda group: group.places[0])

    @cached_property
    def _groups(self) -> list[Group]:
        return grouped(self.components, self.log_weights)

    @property
    def _changeable_groups(self) -> list[Group]:
        """Groups that can still be taken apart once they are updated, cut or transformed."""
        counted = any(isinstance(group.part, CountStack) for group in self._groups)
        return self._single_groups if counted else self._groups

    def _each_group(self, change: Callable[[Distribution], Distribution]) -> Mixture:
        """The same weights, with each component changed."""
        return Mixture._from_groups(
            [g._replace(part=change(g.part)) for g in self._changeable_groups]
        )

    @property
    def weights(self) -> Array:
        return read_only(np.exp(self.log_weights))

    @property
    def _count(self) -> int:
        return sum(len(group.places) for group in self._groups)

    @property
    def _can_go_singly(self) -> bool:
        """Whether its components are worth trying one by one, where their sum has failed."""
        return len(self._groups) < self._count <= _MOST_SINGLY

    def __repr__(self) -> str:
        if self._count > 100:
            return f"<Mixture of {self._count:,} components>"
        return f"Mixture({show(self.components)}, weights={show(self.weights)})"

    @cached_property
    def _parts(self) -> list[tuple[float, Distribution]]:
        """The groups that have any weight, with its log."""
        return [(log, part) for log, part, _ in self._groups if log > -math.inf]

    @cached_property
    def is_discrete(self) -> bool:
        return all(part.is_discrete for _, part in self._parts)

    @cached_property
    def has_point_masses(self) -> bool:
        return any(part.has_point_masses for _, part in self._parts)

    @cached_property
    def _has_slivers(self) -> bool:
        """Whether it rests on a quadrature rule, whose faintest components make features that hold
        next to no mass: ripples in a far tail, or an infinite density at an end."""
        return any(isinstance(part, Mixture) and part._has_slivers for _, part in self._parts)

    @property
    def _is_sampled(self) -> bool:
        return any(part._is_sampled for _, part in self._parts)

    @cached_property
    def _support(self) -> Interval:  # type: ignore[override]
        lows, highs = zip(*(part.support() for _, part in self._parts), strict=True)
        return min(lows), max(highs)

    def complement(self) -> Mixture:
        return self._each_group(lambda part: part.complement())

    def _log_average(self, log_value: Callable[[Distribution], Values]) -> Values:
        return log_sum_exp([log + log_value(part) for log, part in self._parts])

    def _average(self, value: Callable[[Distribution], Values]) -> float:
        def over(parts: list[tuple[float, Distribution]]) -> float:
            weights = np.exp([log for log, _ in parts])
            return average(weights, floats([float(value(part)) for _, part in parts]))

        try:
            return over(self._parts)
        except AccuracyError:  # Different power laws that pile up at an end are taken singly.
            if not self._can_go_singly:
                raise
            return over([(log, part) for log, part, _ in self._single_groups if log > -math.inf])

    def _logpdf(self, x: Array) -> Values:
        if len(self._parts) == 1 and isinstance(self._parts[0][1], Stack):
            return self._parts[0][1]._logpdf(x)

        def log_density(part: Distribution) -> Values:
            logs = part.logpdf(x)
            beside_a_density = part.is_discrete and not self.is_discrete
            return np.where(logs > -np.inf, np.inf, logs) if beside_a_density else logs

        return self._log_average(log_density)

    def _log_point_mass(self, x: Array) -> Values:
        return self._log_average(lambda part: part._log_point_mass(x))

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
    def _valleys(self) -> Valleys:
        return Valleys(
            [
                (log + part.log_weights, part.array)
                if isinstance(part, Stack)
                else (floats([log]), part)
                for log, part in self._parts
            ]
        )

    def _quantile(self, q: Array, upper: bool) -> Values:
        if len(self._parts) == 1 and not isinstance(self._parts[0][1], Stack):
            return self._parts[0][1]._quantile(q, upper)
        if self.has_point_masses and not self.is_discrete:
            return quantiles_beside_spikes(self, self._as_discrete().values, q, upper)
        if self.has_point_masses:
            # The mixture's quantile lies among those of its components.
            ends = np.array([part._quantile(q, upper) for _, part in self._parts])
            return self._solve_quantile(q, upper, ends.min(axis=0), ends.max(axis=0))
        if q.ndim or self._formulas is None:
            return self._valleys.settle(self, quantiles(self, q, upper), q, upper)
        x = quantile_of_formulas(self._formulas, float(q), upper)
        return self._valleys.settle(self, x, q, upper)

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
        if (
            self._support == UNIT_INTERVAL
            and self._tail_at(1 - 1e-9, upper=True, log=False) > 1e-12
        ):
            return sum(half._entropy_below(0.5) for half in (self, self.complement()))
        return self._entropy_below(math.inf)

    def _entropy_below(self, end: float) -> float:
        def surprise(x: Array) -> Array:
            return floats(np.where(x < end, -self._logpdf(x), 0))

        if self._is_sampled:
            return self._expect(surprise, anchors=(end,))
        return Distribution._expect(self, surprise, anchors=(end,))

    def _require_density(self, wanted: str) -> None:
        if self.has_point_masses:
            raise BayesError(f"a mixture of point masses and a density has no {wanted}")

    def _leaves(self) -> Iterator[tuple[float, Distribution]]:
        """The components that are not mixtures themselves, with their overall log weights."""
        for log, part in self._parts:
            inner = part._leaves() if isinstance(part, Mixture) else [(0.0, part)]
            yield from ((log + inner_log, leaf) for inner_log, leaf in inner)

    def _as_discrete(self, log_tail: float = -40.0) -> Discrete:
        """The point masses alone, out to where each component's tails are this small."""
        leaves = [(log, leaf) for log, leaf in self._leaves() if isinstance(leaf, Atomic)]
        try:
            atoms = [(log, *leaf._atoms(log_tail)) for log, leaf in leaves]
        except AccuracyError:  # Components that lie far apart have too many counts between them.
            if not self._can_go_singly:
                raise
            singles = [
                (log, part) for log, part, _ in self._single_groups if isinstance(part, Atomic)
            ]
            atoms = [(log, *part._atoms(log_tail)) for log, part in singles]
        values = np.concatenate([x for _, x, _ in atoms])
        return Discrete.from_log_weights(
            values, np.concatenate([log + logs for log, _, logs in atoms])
        )

    def _atoms(self, log_tail: float) -> tuple[Array, Array]:
        x = self._as_discrete(log_tail).values
        return x, self._log_point_mass(x)

    @cached_property
    def _visible_atoms(self) -> Discrete:
        """Those among which a peak is sought, or which a picture shows."""
        if self._has_slivers:  # Its tails may be too heavy to list.
            return Discrete.from_log_weights(*self._atoms(-7.0))
        return self._as_discrete()

    def _peaks(self) -> list[Interval]:
        if self.has_point_masses:
            return self._visible_atoms._peaks()
        return peaks_that_hold_mass(self) if self._has_slivers else super()._peaks()

    def _hdi(self, mass: float) -> list[Interval]:
        if self.is_discrete:
            return likeliest_runs(self._atoms, mass)
        self._require_density("highest-density region: use interval()")
        return highest_density_region(self, mass, without_slivers=self._has_slivers)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        weights = np.exp([group.log_weight for group in self._groups])
        chosen = np.ravel(rng.choice(len(weights), shape, p=weights))
        draws, counts = np.empty(len(chosen)), np.bincount(chosen).tolist()
        drawn = [g.part._draw((n,), rng) for g, n in zip(self._groups, counts, strict=False) if n]
        draws[np.argsort(chosen, kind="stable")] = np.concatenate([np.empty(0), *drawn])
        return draws.reshape(shape)

    def _truncate(self, low: float, high: float) -> Distribution | None:
        kept = [
            Group(log + log_mass, part.truncate(low, high), places)
            for log, part, places in self._changeable_groups
            if log > -math.inf and (log_mass := part._log_mass(low, high)) > -math.inf
        ]
        return Mixture._from_groups(kept) if kept else None

    def _anchors(self) -> tuple[float, ...]:
        points = {x for _, part in self._parts for x in (*part.support(), *part._anchors())}
        return tuple(sorted(points))

    def _typical(self) -> Values:
        return max(self._parts, key=lambda pair: pair[0])[1]._typical()

    @np.errstate(all="ignore")
    def _merged(self, grids: list[Array]) -> Array:
        if len(grids) >= FEWEST_STACKED and not self.has_point_masses:
            shared = SharedGrid(*self._support)
            grids = [shared.rounded(grid) for grid in grids]
        return floats(np.unique(np.concatenate(grids)))

    @cached_property
    def _landmarks(self) -> Array:
        return self._merged([part._landmarks for _, part in self._parts])

    @np.errstate(all="ignore")
    def _grid(self) -> Array:
        if len(self._parts) >= FEWEST_STACKED and not self.has_point_masses:
            return SharedGrid(*self._support).subdivided(self._landmarks, 8)
        return self._merged([part._grid() for _, part in self._parts])
