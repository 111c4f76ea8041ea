"""Finding the most likely population, and showing that no other is more likely.

The gradient function D(t) is the groups' average ratio of their likelihood at t to their likelihood
under the population. By Jensen's inequality no population at all has a mean log-likelihood that is
higher by more than log(max D), so the search ends when D is nowhere above 1 (Lindsay, 1983).

Each round adds atoms at the humps of D and solves for the weights (Wang, 2007). It then merges the
atoms that share a hump, and moves them by Newton's method, if that does better.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import scipy

import priorkit as pk
from priorkit_empirical.methods.mixing.sample import Expansion, Population, Sample

_MOST_ATOMS = 3000
_MOST_ROUNDS, _MOST_MOVES = 200, 12
# More groups than this are first fitted in bins.
_MOST_UNBINNED = 5000
_ROUNDING = 1e-14


class _State(NamedTuple):
    population: Population
    likelihoods: pk.Array
    # The mean log-likelihood.
    height: float


class Solution(NamedTuple):
    population: Population
    mean_log_likelihood: float
    # The highest and the lowest value of the gradient function.
    highest: float
    lowest: float


def _state(sample: Sample, atoms: pk.Array, weights: pk.Array) -> _State:
    kept = weights > 0
    atoms, index = np.unique(np.clip(atoms[kept], sample.low, sample.high), return_inverse=True)
    population = Population(atoms, np.bincount(index, weights[kept]) / weights[kept].sum())
    likelihoods = sample.likelihoods(population)
    return _State(population, likelihoods, float(sample.shares @ np.log(likelihoods)))


def _improves(sample: Sample, new: _State, old: _State) -> bool:
    # At the best, no group's likelihood is below its share. One far below is slow to recover.
    floor = np.minimum(sample.shares, old.likelihoods) / 10
    return new.height >= old.height - _ROUNDING and bool(np.all(new.likelihoods > floor))


def _humps(sample: Sample, state: _State) -> tuple[pk.Array, pk.Array, float]:
    """The place and height of each local maximum of the gradient function, and its least value."""
    function, grid = sample.gradient_function(state.likelihoods), sample.grid
    values = function(grid)
    padded = np.concatenate([[-np.inf], values, [-np.inf]])
    tops = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]))
    around = np.clip(tops + np.array([[-1], [0], [1]]), 0, len(grid) - 1)
    t, heights, columns = grid[around], values[around], np.arange(len(tops))
    # Each look is five times closer, and the last leaves a height short by about 1e-12.
    for _ in range(7):
        t = np.vstack([np.linspace(t[0], t[1], 5, endpoint=False), np.linspace(t[1], t[2], 6)])
        order = np.argsort(t, axis=None)
        heights = function(t.ravel()[order])[np.argsort(order)].reshape(t.shape)
        # At an end of the grid the first points coincide, and the last of them is wanted.
        best = np.where(t[0] == t[5], 10 - heights[::-1].argmax(axis=0), heights.argmax(axis=0))
        rows = np.clip(best, 1, 9) + np.array([[-1], [0], [1]])
        t, heights = t[rows, columns], heights[rows, columns]
    best = heights.argmax(axis=0)
    return t[best, columns], heights[best, columns], float(values.min())


def _best_weights(information: pk.Array, gradient: pk.Array, weights: pk.Array) -> pk.Array:
    """The weights, none negative, that are best if the log-likelihood is quadratic."""
    scales = np.sqrt(np.maximum(np.diag(information), 1e-200))
    scaled = information / scales / scales[:, None] + 1e-14 * len(scales) * np.eye(len(scales))
    # Runs of atoms that share no group are separate problems, and much quicker so.
    furthest = len(scales) - np.argmax(scaled[:, ::-1] > 1e-14, axis=1)
    ends = np.flatnonzero(np.maximum.accumulate(furthest) == np.arange(1, len(scales) + 1)) + 1
    best = np.empty(len(scales))
    for run in map(slice, [0, *ends[:-1]], ends):
        root = scipy.linalg.cholesky(scaled[run, run])
        pull = scipy.linalg.solve_triangular(root, (gradient[run] - 1) / scales[run], trans="T")
        target = root @ (weights * scales)[run] + pull
        best[run] = scipy.optimize.nnls(root, target, maxiter=30 * len(target) + 100)[0]
    return best / scales


def _reweighted(sample: Sample, state: _State, candidates: pk.Array) -> _State:
    atoms = np.union1d(state.population.atoms, candidates)
    if len(atoms) > _MOST_ATOMS:
        raise pk.AccuracyError(
            f"the search for this population needs more than {_MOST_ATOMS:,} atoms. The groups "
            "differ by so many standard errors that they have little to borrow from one another: "
            "use their own estimates, or the default population"
        )
    weights = np.zeros(len(atoms))
    weights[np.searchsorted(atoms, state.population.atoms)] = state.population.weights
    gradient, information, _ = sample.expansion(atoms, state.likelihoods, moving=False)
    best = _best_weights(information, gradient, weights)
    for share in 0.5 ** np.arange(12):
        if _improves(
            sample, new := _state(sample, atoms, (1 - share) * weights + share * best), state
        ):
            return new
    return _state(sample, atoms, weights * gradient)  # This step of EM never does harm.


def _newton_step(expansion: Expansion, weights: pk.Array) -> pk.Values:
    """The change in each weight, and then each atom's move times its new weight."""
    gradient, information, bends = expansion
    count = len(weights)
    pull = gradient - np.repeat([1, 0], count)

    def solved(curvatures: pk.Array) -> pk.Values:
        matrix = information + np.diag(np.append(np.zeros(count), curvatures / weights))
        scales = np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-200))
        scaled = matrix / scales / scales[:, None] + 1e-14 * count * np.eye(2 * count)
        return scipy.linalg.cho_solve(scipy.linalg.cho_factor(scaled), pull / scales) / scales

    try:
        return solved(-bends)
    except np.linalg.LinAlgError:  # Away from a maximum, only this is sure to lead uphill.
        return solved(np.abs(bends))


def _moved(sample: Sample, state: _State, tolerance: float) -> _State:
    """Newton's method on the atoms' places and weights together, for as long as it gains."""
    for _ in range(_MOST_MOVES):
        atoms, weights = state.population
        expansion = sample.expansion(atoms, state.likelihoods, moving=True)
        change, shifts = _newton_step(expansion, weights).reshape(2, -1)
        # A step that would make a weight negative stops where it is zero.
        room = np.where(change < 0, weights / -change, np.inf)
        for share in min(room.min(), 1.0) * 0.4 ** np.arange(5):
            new_weights = (weights + share * change) * (room > share)
            moves = share * shifts / np.maximum(new_weights, weights / 2)
            if _improves(sample, new := _state(sample, atoms + moves, new_weights), state):
                break
        else:
            break
        gain, state = new.height - state.height, new
        # What is left after a whole step is about the square of what it gained.
        if share == 1 and gain < tolerance / 1e4:
            break
    return state


def _merged(sample: Sample, population: Population, humps: pk.Array) -> _State:
    atoms, weights = population
    hump = np.searchsorted((humps[1:] + humps[:-1]) / 2, atoms)
    totals: pk.Values = np.bincount(hump, weights)
    return _state(sample, np.bincount(hump, weights * atoms) / totals, totals)


def _solved(sample: Sample, state: _State, tolerance: float) -> Solution:
    for _ in range(_MOST_ROUNDS):
        humps, heights, lowest = _humps(sample, state)
        if heights.max() <= 1 + tolerance:
            break
        state = _reweighted(sample, state, humps[heights > 1])
        merged = _merged(sample, state.population, humps)
        if np.all(merged.likelihoods > state.likelihoods / 1000):
            moved = _moved(sample, merged, tolerance)
            state = moved if _improves(sample, moved, state) else state
    return Solution(state.population, state.height, float(heights.max()), lowest)


def _tidied(sample: Sample, solution: Solution, tolerance: float) -> Solution:
    """With the two closest atoms made one, for as long as the result is still the most likely."""
    while len(atoms := solution.population.atoms) > 1:
        first = int(np.argmin(np.diff(atoms)))
        if atoms[first + 1] - atoms[first] > 0.2 * np.median(sample.errors):
            break
        state = _merged(sample, solution.population, np.delete(atoms, first))
        state = _moved(sample, state, tolerance) if math.isfinite(state.height) else state
        if not state.height > solution.mean_log_likelihood - _ROUNDING:
            break
        _, heights, lowest = _humps(sample, state)
        if not heights.max() <= 1 + tolerance:
            break
        solution = Solution(state.population, state.height, float(heights.max()), lowest)
    return solution


def _start(sample: Sample, tolerance: float) -> _State:
    count = len(sample.shares)
    if count > _MOST_UNBINNED:
        # How the number of bins falls with their width is seen from the widest.
        bins = len(sample.binned(0.5).shares)
        power = 1 if sample.sizes.min() == sample.sizes.max() else 0.5
        binned = sample.binned(0.5 * min(bins / _MOST_UNBINNED, 1) ** power)
        if len(binned.shares) < count / 2:
            rough = _solved(binned, _on_lattice(binned), tolerance).population
            return _moved(sample, _state(sample, *rough), tolerance)
    return _on_lattice(sample)


def _on_lattice(sample: Sample) -> _State:
    return _state(sample, *sample.lattice(1, 0))


@np.errstate(all="ignore")
def most_likely_population(sample: Sample, tolerance: float) -> Solution:
    """The population under which the gradient function is nowhere above 1 + `tolerance`."""
    solution = _solved(sample, _start(sample, tolerance), tolerance)
    if not solution.highest <= 1 + tolerance:
        raise pk.AccuracyError(
            "no population could be shown to be the most likely: the gradient is still "
            f"{solution.highest - 1:.1e} above 1. Use the default population"
        )
    return _tidied(sample, solution, tolerance)
