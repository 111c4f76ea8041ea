"""Groups' intervals, from their posteriors as mixtures over a quadrature rule's populations."""

from __future__ import annotations

import numpy as np
from scipy import special

import priorkit as pk
from priorkit_empirical.methods.group_models.base import Groups, Populations
from priorkit_empirical.methods.numerics.patches import patches, spanning

_BLOCK = 300_000
_PROBES = 17
# Thinning a rule, or interpolating, may move a tail probability by this multiple of its root.
_TOLERANCE = 3e-6
# Nearer to 0 than this, an end has all but underflowed and its logarithm is not smooth.
_UNDERFLOW = 1e-280


class GroupMixtures:
    """Each group's posterior as one mixture over the same weighted populations."""

    def __init__(self, groups: Groups, populations: Populations, weights: pk.Array) -> None:
        self._groups, self._populations, self._weights = groups, populations, weights

    def intervals(self, observed: pk.Array, sizes: pk.Array, tail: float) -> pk.Array:
        """The lower ends and the upper ends, as two rows."""
        kept = self._weights > 1e-9 * tail
        rule = self._part(kept, self._weights[kept])
        ends, some = np.full((2, observed.size), np.nan), sizes > 0
        if some.sum() > 15 * _PROBES:
            seen = observed[some], sizes[some], tail
            ends[:, some] = rule._thinned_for_ends(*seen)._many_ends(*seen)
        rest = np.isnan(ends[0])
        ends[:, rest] = rule._ends(observed[rest], sizes[rest], tail)
        return ends

    def _part(self, kept: pk.Values, weights: pk.Array) -> GroupMixtures:
        return GroupMixtures(self._groups, self._populations[:, kept], weights / weights.sum())

    def _tails(self, observed: pk.Array, sizes: pk.Array, at: pk.Array, upper: bool) -> pk.Array:
        """The mass beyond `at`, with a row for each group and a column for each population."""
        parts = self._groups.posterior(self._populations, observed[:, None], sizes[:, None])
        below = np.asarray(parts.cdf(at[:, None]))
        return 1 - below if upper else below  # scipy's upper Beta tail is many times slower.

    def _thinned_for_ends(self, observed: pk.Array, sizes: pk.Array, tail: float) -> GroupMixtures:
        """A rule that is fitted on groups that span the data, and checked on the groups between."""
        offset, slope = self._groups.mean_line(self._populations[:, self._weights.argmax()], sizes)
        ranks = np.linspace(0, observed.size - 1, 2 * _PROBES - 1).round().astype(int)
        keys = [sizes, observed, offset + slope * observed]
        ranked = np.array([np.argsort(key)[ranks] for key in keys])
        firsts, lasts = spanning(self._groups.to_plane(observed, sizes))
        probes = np.union1d(ranked, [firsts, lasts])
        fitted = np.tile(np.isin(probes, np.append(ranked[:, ::2], firsts)), 2)
        observed, sizes = observed[probes], sizes[probes]
        ends = self._ends(observed, sizes, tail)
        tails = np.vstack([self._tails(observed, sizes, ends[side], side == 1) for side in (0, 1)])
        return self._thinned(tails[fitted] / np.sqrt(tail), tails[~fitted] / np.sqrt(tail))

    def _many_ends(self, observed: pk.Array, sizes: pk.Array, tail: float) -> pk.Array:
        """Ends are smooth in a group's data, so most can be interpolated between solved ones."""

        def solved(points: pk.Array) -> pk.Array:
            with np.errstate(divide="ignore"):
                return self._on_line(self._ends(*self._groups.from_plane(points), tail))

        def is_right(chosen: pk.Values, on_line: pk.Array) -> bool:
            groups = observed[chosen], sizes[chosen]
            with np.errstate(over="ignore"):
                guess, exact = self._groups.from_line(on_line), self._ends(*groups, tail)
            moved = [
                (self._tails(*groups, one, False) - self._tails(*groups, other, False))
                @ self._weights
                for one, other in zip(guess, exact, strict=True)
            ]
            rounded = np.abs(guess - exact) <= _UNDERFLOW + 2 * np.spacing(np.abs(exact))
            return bool(np.all(rounded | (np.abs(moved) < _TOLERANCE * np.sqrt(tail))))

        ends = np.full((2, observed.size), np.nan)
        for chosen, on_line in patches(solved, self._groups.to_plane(observed, sizes), is_right):
            ends[:, chosen] = self._groups.from_line(on_line)
        rest = np.isnan(ends[0])
        ends[:, rest] = self._ends(observed[rest], sizes[rest], tail)
        return np.where(np.abs(ends) < _UNDERFLOW, 0, ends)

    def _thinned(self, fitted: pk.Array, unseen: pk.Array) -> GroupMixtures:
        """A few of the populations, reweighted so that each row of `fitted` keeps its average.

        If the rows of `unseen` do not then keep theirs too, all the populations stay.
        """
        from scipy import optimize

        root, checked = np.sqrt(self._weights), np.vstack([fitted, unseen])
        _, strengths, directions = np.linalg.svd(np.vstack([root, fitted * root]), False)
        for floor in (1e-5, 1e-7, 1e-9):
            basis = directions[strengths > floor]
            weights = optimize.nnls(basis, basis @ root, maxiter=100 * root.size)[0] * root
            if np.abs(checked @ (weights / weights.sum() - self._weights)).max() < _TOLERANCE:
                return self._part(weights > 0, weights[weights > 0])
        return self

    def _on_line(self, theta: pk.Array) -> pk.Array:
        """Values that have rounded to an end of the range go to where rounding starts."""
        return np.asarray(np.nan_to_num(self._groups.to_line(theta), posinf=36, neginf=-700))

    def _ends(self, observed: pk.Array, sizes: pk.Array, tail: float) -> pk.Array:
        ends = np.empty((2, observed.size))
        typical = self._populations[:, self._weights.argmax()]
        count = max(1, _BLOCK // self._weights.size)
        for start in range(0, observed.size, count):
            block = slice(start, start + count)
            guess = self._groups.posterior(typical, observed[block], sizes[block])
            with np.errstate(all="ignore"):
                near = self._on_line(np.array([guess.ppf(tail), guess.ppf(1 - tail)]))
                scale = (near[1] - near[0]) / (-2 * special.ndtri(tail))
                scale = np.where(scale > 0, scale, 1.0)
                for side in (0, 1):
                    ends[side, block] = self._solve(
                        observed[block], sizes[block], tail, side == 1, near[side], scale.copy()
                    )
        return ends

    def _solve(
        self,
        observed: pk.Array,
        sizes: pk.Array,
        tail: float,
        upper: bool,
        point: pk.Array,
        scale: pk.Array,
    ) -> pk.Values:
        """Bracketed secant steps, on scales where a distribution function is nearly a line.

        A good slope is known at the start, so this needs a third of a general solver's calls.
        """
        result, active = point.copy(), np.arange(point.size)
        low, high = np.full(point.size, -np.inf), np.full(point.size, np.inf)
        last_point = last_miss = np.full(point.size, np.nan)
        for turn in range(300):
            at = self._groups.from_line(point)
            mass = self._tails(observed[active], sizes[active], at, upper) @ self._weights
            miss = np.clip(special.ndtri(np.minimum(mass, 1)) - special.ndtri(tail), -9, 9)
            miss = -miss if upper else miss
            low, high = np.where(miss < 0, point, low), np.where(miss < 0, high, point)
            secant = (point - last_point) / (miss - last_miss)
            if turn:
                scale = np.where(secant > 0, np.minimum(secant, 4 * scale), 4 * scale)
            proposal, middle = point - miss * scale, (low + high) / 2
            close = np.abs(miss) < 1e-7
            stalling = turn > 8 and turn % 2 == 0
            halve = np.isfinite(middle) & (stalling | (proposal <= low) | (proposal >= high))
            result[active] = proposal = np.where(halve & ~close, middle, proposal)
            # An end may lie between two floats, as when it rounds to 0 or to 1.
            gap = self._groups.from_line(high) - self._groups.from_line(low)
            pinned = (gap <= 2 * np.spacing(np.abs(at))) | (
                high - low <= 2 * np.spacing(abs(point))
            )
            going = ~close & ~pinned
            if not going.any():
                return self._groups.from_line(result)
            active, point, last_point, last_miss, low, high, scale = (
                each[going] for each in (active, proposal, point, miss, low, high, scale)
            )
        raise pk.AccuracyError("the ends of a group's interval could not be found")
