"""Sums over a million groups at the cost of a few hundred terms.

Every sum that a fit needs has the form sum(weight * f(value)), with f smooth in log(value). Equal
values are merged. If many remain, f is interpolated at Chebyshev points, panel by panel, and the
interpolation is moved from f on to the weights, once, before any f is known.
"""

import numpy as np

import priorkit as pk
from priorkit import toolkit

# Our functions have no singularity within pi of the real line in log(value), so panels of this
# width and order are good to about 1e-14.
_WIDTH, _ORDER = 2.0, 18
_POINTS, _TO_COEFFICIENTS, _ = toolkit.chebyshev_rule(_ORDER, ends=False)
# Zero has no logarithm, so it gets a panel far below every other.
_ZERO = 1e-300
# Each value is passed over once for every order, so they go in blocks that stay in the cache.
_BLOCK = 16_384


class Tally:
    """Non-negative `values`, stood in for by a few `nodes`."""

    def __init__(self, values: pk.Array) -> None:
        self._index: pk.Values = None
        self._panel: pk.Values = None
        whole = values.astype(np.intp) if values.max() < 4 * values.size + 50_000 else None
        if whole is not None and (whole == values).all():
            self._repeats = np.bincount(whole).astype(float)
            self._index, self._present = whole, np.flatnonzero(self._repeats)
            values = self._present.astype(float)
        elif values.min() == values.max():
            self._repeats = np.array([float(values.size)])
            self._index, self._present = np.zeros(values.size, np.intp), np.array([0])
            values = values[:1]
        self._distinct = values.size
        scaled = np.log(np.maximum(values, _ZERO)) / _WIDTH
        floors = np.floor(scaled)
        offsets = (floors - floors.min()).astype(np.intp)
        occupied = np.bincount(offsets) > 0
        self.nodes = values
        if values.size > _ORDER * occupied.sum():
            self._panel = (np.cumsum(occupied) - 1)[offsets]
            self._position = 2 * (scaled - floors) - 1
            starts = floors.min() + np.flatnonzero(occupied)
            nodes = np.exp(_WIDTH * (starts[:, None] + (_POINTS + 1) / 2)).ravel()
            self.nodes = np.where(nodes < 10 * _ZERO, 0.0, nodes)

    def weights(self, each: pk.Array | None = None) -> pk.Array:
        """w such that w @ f(nodes) is sum(each * f(values)); `each` is 1 by default."""
        if self._index is not None:
            merged = self._repeats if each is None else np.bincount(self._index, each)
            each = merged[self._present].astype(float)
        elif each is None:
            each = np.ones(self._distinct)
        if self._panel is None:
            return each
        moments = np.zeros((_ORDER, self.nodes.size // _ORDER))
        for block in self._blocks():
            panel, term = self._panel[block], each[block]
            twice, before = 2 * self._position[block], term * self._position[block]
            for row in moments:
                row += np.bincount(panel, term, row.size)
                term, before = twice * term - before, term
        return np.asarray(moments.T @ _TO_COEFFICIENTS).ravel()

    def _blocks(self) -> list[slice]:
        return [slice(start, start + _BLOCK) for start in range(0, self._distinct, _BLOCK)]

    def expand(self, at_nodes: pk.Array) -> pk.Array:
        """f(values), from f(nodes)."""
        result = at_nodes
        if self._panel is not None:
            coefficients = _TO_COEFFICIENTS @ at_nodes.reshape(-1, _ORDER).T
            result = np.zeros(self._distinct)
            for block in self._blocks():
                panel, before = self._panel[block], self._position[block]
                twice, term = 2 * before, np.ones(before.size)
                for row in coefficients:
                    result[block] += row.take(panel) * term
                    term, before = twice * term - before, term
        if self._index is None:
            return result
        table = np.zeros(self._repeats.size)
        table[self._present] = result
        return np.asarray(table[self._index])
