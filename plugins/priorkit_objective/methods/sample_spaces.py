"""Sample spaces, each of which turns a distribution of data into outcomes with probabilities.

Fisher information needs several expectations at each of hundreds of thetas, from a function that
may be slow. So the distribution at a theta is reduced once to a few hundred weighted outcomes. Its
total is known to be 1, which proves that no mass was missed without a dense search.
"""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre
from scipy import special

import priorkit as pk
from priorkit.toolkit import Coordinate, peak_indices, zoom_in

# Maps N outcomes to their log densities as each of m observations, in an array of shape (N, m).
LogDensities = Callable[[pk.Array], pk.Array]
_Block = tuple[float, float]

_ORDER = 20
_SUMMED_IN_FULL = 64
_BLOCK_ERROR = 1e-9
_NEGLIGIBLE = -55.0
_MASS_ERROR = 1e-7


@dataclass(frozen=True)
class Weighted:
    """Outcomes, with a column of log-densities and of probabilities for each observation."""

    outcomes: pk.Array
    logs: pk.Array
    probabilities: pk.Array
    # Whether it was still rough when the halving of blocks had to stop.
    noisy: bool = False

    @property
    def totals_one(self) -> bool:
        # Where one outcome is nearly certain, the information lies in what little is left.
        allowed = _MASS_ERROR * (1 - self.probabilities.max(axis=0).clip(0, 1)) + 4e-15
        return bool((np.abs(self.probabilities.sum(axis=0) - 1) <= allowed).all())


class SampleSpace(ABC):
    @abstractmethod
    def weigh(self, log_densities: LogDensities, hints: pk.Array) -> Weighted:
        """Outcomes that stand for the distributions. There may be mass near the `hints`."""


@dataclass(frozen=True)
class Listed(SampleSpace):
    outcomes: tuple[float, ...]

    def weigh(self, log_densities: LogDensities, hints: pk.Array) -> Weighted:
        outcomes = np.array(self.outcomes)
        logs = log_densities(outcomes)
        return Weighted(outcomes, logs, np.exp(logs))


class _Unlisted(SampleSpace):
    """A space that is cut into blocks along a coordinate u, finest where the mass is."""

    @abstractmethod
    def first_look(self, hints: pk.Array) -> pk.Array:
        """Sorted values of u at every scale, from one end of the space to the other."""

    @abstractmethod
    def outcomes_at(self, u: pk.Array) -> tuple[pk.Array, pk.Array]:
        """The outcomes at u, and the log of their number per unit of u."""

    @abstractmethod
    def _rule(self, low: float, high: float) -> tuple[pk.Array, pk.Array, pk.Array]:
        """A block's nodes and weights, and rows that measure how rough a function is on it."""

    def snap(self, u: pk.Array) -> pk.Array:
        return u

    def weigh(self, log_densities: LogDensities, hints: pk.Array) -> Weighted:
        def heights(u: pk.Array) -> pk.Array:
            outcomes, log_stretch = self.outcomes_at(u)
            return log_densities(outcomes) + log_stretch[:, None]

        def surrounding(peak: float, width: float, column: int) -> pk.Array:
            steps = width * 2.0 ** np.arange(np.log2(np.ptp(look) / width) + 1)
            around = np.concatenate([peak - steps, [peak], peak + steps])
            edges = np.unique(self.snap(around.clip(look[0], look[-1])))
            logs = heights(edges)[:, column]
            sizes = np.maximum(logs[:-1], logs[1:]) + np.log(np.diff(edges))
            held = np.flatnonzero(sizes >= min(_NEGLIGIBLE, sizes.max()))
            # One block more on each side: a rare count can hold all the information.
            return edges[max(held[0] - 1, 0) : held[-1] + 3]

        look = self.first_look(hints)
        seen, edges = heights(look), np.empty(0)
        # Start from the first and last observations' peaks, which often serve for the rest.
        lacking = np.unique([0, seen.shape[1] - 1])
        for attempt in range(3):
            for column in lacking:
                for peak, width in self._peaks(heights, look, seen, column):
                    edges = np.union1d(edges, surrounding(peak, width, column))
            blocks = list(itertools.pairwise((edges if edges.size else look[:2]).tolist()))
            weighted = self._refined(log_densities, blocks)
            lacking = np.flatnonzero(weighted.probabilities.sum(axis=0) < 1 - _MASS_ERROR)
            if not lacking.size or weighted.noisy:
                break
            if attempt == 1:
                look = np.unique(self.snap(np.linspace(look[:-1], look[1:], 16)))
                seen = heights(look)
        return weighted

    def _peaks(
        self, heights: LogDensities, look: pk.Array, seen: pk.Array, column: int
    ) -> Iterator[tuple[float, float]]:
        """The place and width of the highest few peaks of one observation's density."""
        for top in peak_indices(seen[:, column], ends=True)[:4]:
            near = slice(max(top - 1, 0), top + 2)
            peak = zoom_in(
                lambda u: heights(u)[:, column],
                look[near],
                seen[near, column],
                fall=1,
                parts=4,
                snap=self.snap,
            )
            yield peak.position, peak.width

    def _refined(self, log_densities: LogDensities, blocks: list[_Block]) -> Weighted:
        """Halve each block until the densities are smooth on it."""
        done: list[tuple[pk.Array, pk.Array, pk.Array]] = []
        allowed = 150 + 8 * len(blocks)
        while blocks:
            rules = [self._rule(*block) for block in blocks]
            outcomes, log_stretch = self.outcomes_at(np.concatenate([rule[0] for rule in rules]))
            logs = log_densities(outcomes)
            densities = np.exp(logs + log_stretch[:, None])
            allowed -= len(blocks)
            halves, stop = [], 0
            for (low, high), (_, weights, roughness) in zip(blocks, rules, strict=True):
                part = slice(stop, stop := stop + len(weights))
                masses = weights[:, None] * densities[part]
                rough = np.abs(roughness @ densities[part]).max() > _BLOCK_ERROR
                # Far more mass than 1 will not go away: this is the wrong space.
                if rough and allowed > 0 and masses.sum(axis=0).max() < 1e3:
                    middle = float(self.snap(np.array((low + high) / 2)))
                    halves += [(low, middle), (middle, high)]
                else:
                    done.append((outcomes[part], logs[part], masses))
            blocks = halves
        outcomes, logs, masses = map(np.concatenate, zip(*done, strict=True))
        return Weighted(outcomes, logs, masses, noisy=allowed <= 0)


@dataclass(frozen=True)
class Continuum(_Unlisted):
    coordinate: Coordinate

    def first_look(self, hints: pk.Array) -> pk.Array:
        u = np.concatenate([np.sinh(np.linspace(-7.3, 7.3, 41)), self.coordinate.to_line(hints)])
        return np.unique(u[np.isfinite(u)].clip(*self.coordinate.limits(700, floats=1)))

    def outcomes_at(self, u: pk.Array) -> tuple[pk.Array, pk.Array]:
        return self.coordinate.from_line(u), self.coordinate.log_stretch(u)

    def _rule(self, low: float, high: float) -> tuple[pk.Array, pk.Array, pk.Array]:
        nodes, weights, roughness = _gauss_rule()
        half = (high - low) / 2
        return low + half * (nodes + 1), half * weights, half * roughness


@dataclass(frozen=True)
class Counts(_Unlisted):
    """The whole numbers from `first` upward. A block holds its lower edge, but not its upper."""

    first: int

    def first_look(self, hints: pk.Array) -> pk.Array:
        return self.first + np.concatenate([np.arange(4), 2.0 ** np.arange(2, 51)])

    def outcomes_at(self, u: pk.Array) -> tuple[pk.Array, pk.Array]:
        return u, np.zeros(u.shape)

    def snap(self, u: pk.Array) -> pk.Array:
        return np.round(u)

    def _rule(self, low: float, high: float) -> tuple[pk.Array, pk.Array, pk.Array]:
        offsets, weights, roughness = _summation_rule(round(high - low))
        return low + offsets, weights, roughness


@functools.cache
def _gauss_rule() -> tuple[pk.Array, pk.Array, pk.Array]:
    nodes, weights = special.roots_legendre(_ORDER)
    return nodes, weights, np.linalg.inv(legendre.legvander(nodes, _ORDER - 1))[-2:]


@functools.lru_cache(maxsize=4096)
def _summation_rule(length: int) -> tuple[pk.Array, pk.Array, pk.Array]:
    """A few of 0, ..., length - 1, with weights that sum any polynomial over all of them."""
    if length <= _SUMMED_IN_FULL:
        return np.arange(float(length)), np.ones(length), np.zeros((1, length))
    # Gauss's rule for a sum, from the recurrence of the discrete Chebyshev polynomials.
    k = np.arange(1.0, _ORDER)
    nodes, vectors = np.linalg.eigh(
        np.diag(k * np.sqrt((1 - (k / length) ** 2) / (4 * k**2 - 1)), -1)
    )
    sums = length * vectors[0] ** 2 @ legendre.legvander(nodes, _ORDER - 1)
    # A mass function is known only at whole numbers, so move the nodes there and weigh them anew.
    offsets = np.round((nodes * length + length - 1) / 2)
    coefficients = np.linalg.inv(legendre.legvander((2 * offsets + 1) / length - 1, _ORDER - 1))
    return offsets, sums @ coefficients, length / 2 * coefficients[-2:]


@functools.cache
def doubling_rule() -> tuple[pk.Array, pk.Array]:
    """Counts and weights that sum masses which change ever more slowly as the count grows."""
    edges = [0, *(2**power for power in range(6, 51))]
    blocks = [(low, _summation_rule(high - low)) for low, high in itertools.pairwise(edges)]
    counts = np.concatenate([low + offsets for low, (offsets, _, _) in blocks])
    return counts, np.concatenate([weights for _, (_, weights, _) in blocks])


def holds(outer: SampleSpace, inner: SampleSpace) -> bool:
    """Whether one of the common spaces has all the outcomes of another."""
    if isinstance(outer, Continuum) and isinstance(inner, Continuum):
        wide, narrow = outer.coordinate, inner.coordinate
        return wide.low <= narrow.low and narrow.high <= wide.high
    return outer == inner or (outer == Counts(0) and not isinstance(inner, Continuum))


COMMON_SPACES: tuple[SampleSpace, ...] = (
    Listed((0.0, 1.0)),
    Counts(0),
    Continuum(Coordinate(0, np.inf)),
    Continuum(Coordinate(-np.inf, np.inf)),
    Continuum(Coordinate(0, 1)),
    Counts(1),
)
