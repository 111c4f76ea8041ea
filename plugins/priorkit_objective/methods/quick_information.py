"""Fisher information at many values of the parameters at once, where the data's density is smooth.

The density is summed on a fixed pattern of outcomes about its peak, so every theta can share each
call of the user's function. Each result is checked, and is nan if it is in doubt:
`Likelihood.information` then takes the slow and general way.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

import priorkit as pk
from priorkit.toolkit import Coordinate
from priorkit_objective.methods.sample_spaces import (
    Continuum,
    Counts,
    Listed,
    SampleSpace,
    doubling_rule,
)

# Maps T rows of parameters and outcomes of shape (T, N, m), for m observations, to their logs.
LogDensitiesAtThetas = Callable[[pk.Array, pk.Array], pk.Array]

_MASS_ERROR, _SCORE_ERROR = 2e-8, 1e-7
# Halving a trapezoid rule's step doubles its digits, so every other node need only give half.
_COARSE_ERROR = 1e-4
# The step is chosen to move the log-likelihood by about this much.
_CHANGE = 0.03
_NEGLIGIBLE = 1e-24
_BESIDE = np.array([[-1], [0], [1]])
_ZOOM = np.linspace(0, 1, 5)[:, None]


class _Rule(NamedTuple):
    """Outcomes and their weights. `halves` says that every other one is a rule too."""

    outcomes: pk.Array
    weights: pk.Values
    halves: pk.Values
    # If only its total vouches for it, the information must lie in this much of the mass.
    least_mass: float = 0


@np.errstate(all="ignore")
def quick_information(
    log_densities: LogDensitiesAtThetas,
    thetas: pk.Array,
    ranges: Sequence[Coordinate],
    space: SampleSpace,
    observations: int,
) -> pk.Array:
    """A matrix for each row of `thetas`."""
    found = np.full((len(thetas), len(ranges), len(ranges)), np.nan)
    waiting = np.ones(len(thetas), bool)
    for rule_for in _rules(log_densities, thetas, space, observations):
        rows = np.flatnonzero(waiting)
        if not rows.size:
            break
        rule = rule_for(rows)
        shape = (rows.size, rule.outcomes.shape[-2], observations)
        outcomes = np.broadcast_to(rule.outcomes, shape)
        logs = log_densities(thetas[rows], outcomes)
        masses = rule.weights * np.exp(logs)
        masses[~np.isfinite(masses)] = 0
        # Where one outcome is nearly certain, the information lies in what little is left.
        allowed = _MASS_ERROR * (1 - masses.max(axis=1).clip(0, 1)) + 4e-15
        miss = np.abs(masses.sum(axis=1) - 1)
        whole = (miss <= allowed).all(axis=1)
        if isinstance(space, Counts):  # The next rule is for mass that starts at the first count.
            waiting[rows] = outcomes[:, 0].max(axis=1) == space.first
        else:
            waiting[rows] = miss.max(axis=1) < 0.5
        if not whole.any():
            continue
        # The likeliest outcome may be so certain that it says nothing, so rarity goes by the next.
        sizes = np.abs(masses[whole])
        runner_up = np.sort(sizes, axis=1)[:, -2:][:, :1]
        masses[whole] *= sizes > _NEGLIGIBLE * runner_up
        held = (masses[whole] != 0).any(axis=(0, 2))
        kept = np.ix_(whole, held)
        scores = np.zeros((len(ranges), *masses[whole].shape))
        for axis, within in enumerate(ranges):
            scores[axis][:, held] = _scores(
                log_densities,
                thetas[rows[whole]],
                axis,
                within,
                outcomes[kept],
                logs[kept],
                masses[kept],
            )
        terms = masses[whole] * scores * scores
        total = terms.sum(axis=(2, 3))
        coarse = np.abs(2 * terms[:, :, ::2].sum(axis=(2, 3)) - total) <= _COARSE_ERROR * total
        sound = coarse | ~np.broadcast_to(rule.halves, rows.shape)[whole]
        if not isinstance(space, Listed):
            sound &= terms[:, :, -1].sum(axis=2) <= 1e-10 * total
        if rule.least_mass:
            fourth_moment = np.nansum(terms**2 / np.abs(masses[whole]), axis=(2, 3))
            sound &= total**2 > rule.least_mass * fourth_moment
        sound = sound.all(axis=0)
        matrices = np.einsum("itnm,jtnm->tij", masses[whole] * scores, scores)
        found[rows[whole]] = np.where(sound[:, None, None], matrices, np.nan)
        # A finer rule will not help a function that is too noisy to differentiate.
        waiting[rows[whole]] &= ~sound & ~np.isnan(total).any(axis=0)
    return found


def _rules(
    log_densities: LogDensitiesAtThetas, thetas: pk.Array, space: SampleSpace, observations: int
) -> Iterator[Callable[[pk.Values], _Rule]]:
    """Ever costlier rules, each as a function of the rows that still need one."""
    if isinstance(space, Listed):
        yield lambda _: _Rule(np.array(space.outcomes)[:, None], 1.0, False)
        return
    assert isinstance(space, Continuum | Counts)
    peak, width = _peaks(log_densities, thetas, space, observations)
    if isinstance(space, Counts):
        stride = np.fmax(np.floor(width / 3), 1)
        start = np.fmax(peak - 32 * stride, space.first)
        counts = start + stride * np.arange(80)[:, None]
        strided = np.asarray((stride > 1).any(axis=(1, 2)))
        yield lambda rows: _Rule(counts[rows], stride[rows], strided[rows])
        offsets, weights = doubling_rule()
        yield lambda _: _Rule(space.first + offsets[:, None], weights[:, None], False, 0.01)
        return
    on_line = space.coordinate == Coordinate(-math.inf, math.inf)
    if on_line:
        peak, width = np.sinh(peak), width * np.cosh(peak)

    def trapezoid(step: float) -> Callable[[pk.Values], _Rule]:
        # Stretched twice over, the nodes reach even a Cauchy's tails, which logs need not.
        reach = 7.5 if on_line else 4
        s = np.arange(-reach, reach + step, step)[:, None]
        offsets = 2 * np.sinh(2 * np.sinh(s / 2))
        spacing = 2 * step * np.cosh(2 * np.sinh(s / 2)) * np.cosh(s / 2)

        def rule(rows: pk.Values) -> _Rule:
            u, weights = peak[rows] + width[rows] * offsets, width[rows] * spacing
            if on_line:
                return _Rule(u, weights, True)
            inside = u.clip(*space.coordinate.limits(700, floats=1))
            x, log_stretch = space.outcomes_at(inside)
            return _Rule(x, weights * np.exp(log_stretch) * (u == inside), True)

        return rule

    yield from map(trapezoid, (1 / 12 if on_line else 1 / 16, 1 / 48))


def _peaks(
    log_densities: LogDensitiesAtThetas,
    thetas: pk.Array,
    space: Continuum | Counts,
    observations: int,
) -> tuple[pk.Array, pk.Array]:
    """The place and the width of each density's highest peak, in the space's coordinate."""

    def heights(rows: pk.Values, u: pk.Array) -> pk.Array:
        outcomes, log_stretch = space.outcomes_at(u)
        return np.asarray(log_densities(thetas[rows], outcomes) + log_stretch)

    def around_the_top(u: pk.Array, logs: pk.Array) -> pk.Array:
        places = (logs.argmax(axis=1, keepdims=True) + _BESIDE).clip(0, u.shape[1] - 1)
        return np.array([np.take_along_axis(each, places, 1) for each in (u, logs)])

    rows, look = np.arange(len(thetas)), space.first_look(np.empty(0))
    u = np.tile(look, (len(thetas), 1))
    if isinstance(space, Continuum):  # A location parameter puts the mass at theta itself.
        hints = np.nan_to_num(space.coordinate.to_line(thetas)).clip(look[0], look[-1])
        apart = 0.01 * np.arange(1, thetas.shape[1] + 1)
        u = np.sort(np.column_stack([u, np.where(np.isin(hints, look), apart, hints)]))
    u = np.repeat(u[..., None], observations, axis=2)
    near, logs = around_the_top(u, heights(rows, u))
    # Counts so large that they need more zooming have no digits left to differentiate.
    for _ in range(9 if isinstance(space, Counts) else 24):
        steep = logs[:, 1] - logs.min(axis=1) > 1
        room = np.diff(near, axis=1).max(axis=1) > (1 if isinstance(space, Counts) else 1e-14)
        if not (rows := np.flatnonzero((steep & room).any(axis=1))).size:
            break
        left, middle, right = np.split(near[rows], 3, axis=1)
        sides = left + (middle - left) * _ZOOM[:-1], middle + (right - middle) * _ZOOM
        u = space.snap(np.concatenate(sides, axis=1))
        near[rows], logs[rows] = around_the_top(u, heights(rows, u))
    slopes = np.diff(logs, axis=1) / np.diff(near, axis=1)
    bend = 2 * (slopes[:, :1] - slopes[:, 1:]) / (near[:, 2:] - near[:, :1])
    return near[:, 1:2], bend**-0.5


def _scores(
    log_densities: LogDensitiesAtThetas,
    points: pk.Array,
    axis: int,
    within: Coordinate,
    outcomes: pk.Array,
    logs: pk.Array,
    masses: pk.Array,
) -> pk.Array:
    """Each outcome's score for one parameter, by central differences at three steps."""

    def mean(values: pk.Array) -> pk.Array:
        return np.asarray(np.sum(masses * values, axis=(1, 2)))

    thetas, along = points[:, axis], np.eye(points.shape[1])[axis]
    steps = _steps(log_densities, points, axis, within, outcomes, logs, np.abs(masses))
    # All six shifts share a call, which in scipy.stats costs more than its arithmetic does.
    shifts = steps / np.array([[1], [2], [4]])
    moved = points + np.multiply.outer([shifts, -shifts], along)
    shifted = log_densities(moved.reshape(-1, len(along)), np.tile(outcomes, (6, 1, 1)))
    above, below = shifted.reshape(2, 3, *outcomes.shape)
    coarse, middle, fine = np.where(masses != 0, (above - below) / (2 * shifts[..., None, None]), 0)
    good = fine + (fine - middle) / 3
    best = good + (good - middle - (middle - coarse) / 3) / 15
    size = np.sqrt(mean(best * best))
    error = np.abs(size - np.sqrt(mean(good * good))) + np.abs(mean(best - good))
    # A likelihood that keeps its total of 1 has a score of mean 0.
    drift = np.abs(mean(best)) - 4e-14 / steps
    sound = (error < _SCORE_ERROR * size) & (drift < _SCORE_ERROR * mean(np.abs(best)))
    sound &= steps >= 16 * np.abs(np.spacing(thetas))
    return np.where(sound[:, None, None], best, np.nan)


def _steps(
    log_densities: LogDensitiesAtThetas,
    points: pk.Array,
    axis: int,
    within: Coordinate,
    outcomes: pk.Array,
    logs: pk.Array,
    masses: pk.Array,
) -> pk.Array:
    """Steps that suit the model's own scale. They are powers of 2, so adding them is exact."""
    if outcomes.shape[1] > 12:  # The likeliest few show the scale well enough.
        few = np.argsort(masses, axis=1)[:, -12::2]
        outcomes, logs, masses = (np.take_along_axis(x, few, 1) for x in (outcomes, logs, masses))
    thetas, along = points[:, axis], np.eye(points.shape[1])[axis]
    room = np.minimum(thetas - within.low, within.high - thetas).clip(max=1e100) / 32
    steps, rows = np.minimum(room, np.maximum(np.abs(thetas), 1) / 32), np.arange(len(thetas))
    too_long = np.full(len(thetas), np.inf)
    for _ in range(12):
        ahead = points[rows] + np.outer(steps[rows], along)
        moved = np.abs(log_densities(ahead, outcomes[rows]) - logs[rows])
        largest = np.fmin(moved, np.inf).max(axis=(1, 2), where=masses[rows] > 0, initial=0)
        long = largest > 2 * _CHANGE
        too_long[rows[long]] = steps[rows[long]]
        # Where the likelihood is flat and then steep, no step is right, so none is tried twice.
        may_grow = steps[rows] < np.minimum(room[rows], too_long[rows] / 16)
        off = long | ((largest < _CHANGE / 16) & may_grow)
        rows = rows[off]
        if not rows.size:
            break
        factor = np.clip(_CHANGE / largest[off], 1 / 4096, 16)
        steps[rows] = np.minimum(steps[rows] * factor, room[rows])
    return np.asarray(2 ** np.floor(np.log2(steps)))
