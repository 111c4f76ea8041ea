"""Sums over the groups, in blocks that each meet only the atoms within their reach."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import priorkit as pk
from priorkit_empirical.methods.mixing.kernels import Kernel

# A table of this many numbers stays in the cache.
_TABLE = 60_000
# A block holds groups of like size whose estimates lie within this many standard errors.
_WINDOW = 8
# With this many groups, it is quicker to interpolate a block's sum than to take it every time.
_CROWDED = 400
_NODES_PER_ERROR = 3


class Population(NamedTuple):
    """Atoms, in order on the kernel's scale, and their weights."""

    atoms: pk.Array
    weights: pk.Array


class Expansion(NamedTuple):
    """What Newton's method needs, by each atom's weight and then by its weight times its move."""

    gradient: pk.Array
    information: pk.Array
    # The second derivative of the gradient function at each atom.
    bends: pk.Array


class _Block(NamedTuple):
    rows: slice
    low: float
    high: float
    # How many Chebyshev nodes follow its sum, or 0 if it is not interpolated.
    nodes: int


def cells(*keys: pk.Values) -> tuple[pk.Values, pk.Values]:
    """The order that sorts by these keys, and where in it each distinct row starts."""
    varying = [key for key in keys if key.min() < key.max()] or [keys[0]]
    order = np.lexsort(varying[::-1]) if len(varying) > 1 else np.argsort(varying[0])
    changes = np.any([np.diff(key[order]) != 0 for key in varying], axis=0)
    return order, np.flatnonzero(np.append(True, changes))


def _interpolated(nodes: pk.Array, values: pk.Array, t: pk.Array) -> pk.Values:
    """The barycentric formula, on Chebyshev nodes that include both ends."""
    signs = (-1.0) ** np.arange(len(nodes))
    signs[[0, -1]] /= 2
    gaps = t[:, None] - nodes
    terms = signs / np.where(gaps == 0, 1e-100 * (nodes[-1] - nodes[0]), gaps)
    return terms @ values / terms.sum(axis=1)


class Sample:
    """Groups with data, and the share of all the groups that each stands for."""

    def __init__(self, kernel: Kernel, observed: pk.Array, sizes: pk.Array, shares: pk.Array):
        estimates, classes = kernel.estimates(observed, sizes), np.round(np.log2(sizes))
        self.kernel, self.low, self.high = kernel, estimates.min(), estimates.max()
        order, starts = cells(classes, np.floor(estimates * 2 ** (classes / 2) / _WINDOW))
        counts = np.diff(starts, append=len(order))
        crowded = np.repeat(counts >= _CROWDED, counts)
        rest = order[~crowded]
        order = np.append(order[crowded], rest[np.argsort(estimates[rest])])
        self.observed, self.sizes, self.shares = observed[order], sizes[order], shares[order]
        self.estimates, self.errors = estimates[order], sizes[order] ** -0.5
        edges = np.append(0, np.cumsum(counts[counts >= _CROWDED])).tolist()
        self._blocks = [self._block(*pair, True) for pair in pairwise(edges)]
        for start in range(edges[-1], len(order), _CROWDED):
            self._blocks.append(self._block(start, min(start + _CROWDED, len(order)), False))

    def _block(self, start: int, stop: int, crowded: bool) -> _Block:
        rows = slice(start, stop)
        reach = self.kernel.reach * self.errors[rows]
        low = max((self.estimates[rows] - reach).min(), self.low)
        high = min((self.estimates[rows] + reach).max(), self.high)
        width = (high - low) / self.errors[rows].min()
        # Nodes that floats cannot tell apart would be no use.
        crowded &= high - low > 1e-4 * max(abs(low), abs(high))
        return _Block(rows, low, high, crowded * (math.ceil(_NODES_PER_ERROR * width) + 16))

    def binned(self, width: float) -> Sample:
        """One average group for all that lie within this many standard errors of one another."""
        classes = np.round(np.log(self.sizes) / width)
        order, starts = cells(
            classes, np.round(self.estimates * np.exp(classes * width / 2) / width)
        )
        shares, observed, sizes = (
            np.add.reduceat((self.shares * each)[order], starts)
            for each in (1, self.observed, self.sizes)
        )
        return Sample(self.kernel, observed / shares, sizes / shares, shares)

    def lattice(self, per_error: int, reach: int) -> tuple[pk.Array, pk.Array]:
        """Points in even steps around each estimate, and the share of groups that each is near."""
        steps = 2.0 ** np.floor(np.log2(self.errors))
        order, starts = cells(steps, np.round(self.estimates / steps))
        step, estimates = steps[order[starts], None], self.estimates[order[starts], None]
        offsets = np.arange(-reach * per_error, reach * per_error + 1) / per_error
        points = np.clip((np.round(estimates / step) + offsets) * step, self.low, self.high)
        distinct, index = np.unique(points, return_inverse=True)
        shares = np.repeat(np.add.reduceat(self.shares[order], starts), len(offsets))
        return distinct, np.bincount(index.ravel(), shares) / len(offsets)

    @cached_property
    def grid(self) -> pk.Array:
        """Points that show every hump of the gradient function, each of which is near a group."""
        return self.lattice(8, 3)[0]

    def _tables(self, block: _Block, t: pk.Array) -> Iterator[tuple[slice, pk.Array]]:
        step = max(_TABLE // max(len(t), 1), 50)
        for start in range(block.rows.start, block.rows.stop, step):
            rows = slice(start, min(start + step, block.rows.stop))
            logs = self.kernel.logs(t, self.observed[rows], self.sizes[rows])
            # Arithmetic on the very smallest floats is slow.
            yield rows, np.exp(np.maximum(logs, -150, out=logs), out=logs)

    def _within(self, block: _Block, t: pk.Array) -> slice:
        return slice(np.searchsorted(t, block.low), np.searchsorted(t, block.high, "right"))

    def _all_tables(self, t: pk.Array) -> Iterator[tuple[slice, slice, pk.Array]]:
        for block in self._blocks:
            near = self._within(block, t)
            for rows, table in self._tables(block, t[near]):
                yield rows, near, table

    def likelihoods(self, population: Population) -> pk.Array:
        """Each group's likelihood under the population."""
        result = np.empty(len(self.shares))
        for rows, near, table in self._all_tables(population.atoms):
            result[rows] = population.weights[near] @ table
        return result

    def expansion(self, atoms: pk.Array, likelihoods: pk.Array, *, moving: bool) -> Expansion:
        count, roots = len(atoms), np.sqrt(self.shares)
        size = 2 * count if moving else count
        gradient, information, bends = np.zeros(size), np.zeros((size, size)), np.zeros(count)
        for rows, near, table in self._all_tables(atoms):
            table *= roots[rows] / likelihoods[rows]
            places = np.arange(count)[near]
            if moving:
                slope, bend = self.kernel.derivatives(
                    atoms[near], self.observed[rows], self.sizes[rows]
                )
                moved = table * slope
                bends[near] += (moved * slope + table * bend) @ roots[rows]
                table, places = np.vstack([table, moved]), np.append(places, places + count)
            gradient[places] += table @ roots[rows]
            information[np.ix_(places, places)] += table @ table.T
        return Expansion(gradient, information, bends)

    def gradient_function(self, likelihoods: pk.Array) -> Callable[[pk.Array], pk.Array]:
        """For points in order: the groups' average ratio of their likelihood there to this one."""
        factors = self.shares / likelihoods

        def summed(block: _Block, t: pk.Array) -> pk.Values:
            return sum(table @ factors[rows] for rows, table in self._tables(block, t))

        fitted = {}
        for place, block in enumerate(self._blocks):
            if block.nodes:
                shares = (1 - np.cos(np.linspace(0, np.pi, block.nodes))) / 2
                nodes = block.low + (block.high - block.low) * shares
                fitted[place] = nodes, summed(block, nodes)

        def function(t: pk.Array) -> pk.Array:
            total = np.zeros(len(t))
            for place, block in enumerate(self._blocks):
                here = t[near := self._within(block, t)]
                total[near] += (
                    _interpolated(*fitted[place], here) if block.nodes else summed(block, here)
                )
            return total

        return function
