"""Finding where the mass is: many starts climb at once, each by Newton's method.

About 1,000 points from the prior, the data and every scale start some twenty climbers. A peak's
mirror images, and its surroundings out to 150 sd, are tried too. If there are several peaks, the
search is widened until it finds no more.
"""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from priorkit.bayes.integration.several.target import Axis, Target
from priorkit.errors import AccuracyError, ImproperError
from priorkit.toolkit.arrays import Array, Mask, Values, floats

_STEP = 0.3
_STRIDES = floats([1 / 256, 1 / 32, 1 / 4, 1, 2, 8, 64])
# A peak with less mass than the heaviest by this many factors of e is left out.
_LIGHT = 32.0
_MOST_PEAKS = 40
_CLIMBING, _ARRIVED, _STALLED, _MERGED = range(4)


@dataclass(frozen=True)
class Peaks:
    """A row for each peak. Its frame's columns are steps of about one standard deviation."""

    places: Array
    logs: Array
    frames: Array
    # False where a climber stopped at a cliff, on a curved ridge or in a funnel.
    smooth: Mask
    # How many climbers found it.
    votes: Array

    def __len__(self) -> int:
        return len(self.logs)

    def take(self, rows: Values) -> Peaks:
        return Peaks(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Peaks) -> Peaks:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Peaks(*map(np.concatenate, pairs))

    @property
    def log_masses(self) -> Array:
        return floats(self.logs + np.linalg.slogdet(self.frames)[1])

    @property
    def spreads(self) -> Array:
        return floats(np.linalg.norm(self.frames, axis=2))

    def distances(self, places: Array) -> Array:
        """From each peak to each place, in that peak's standard deviations."""
        gaps = (places - self.places[:, None]) / self.spreads[:, None]
        inverses = np.linalg.pinv(self.frames / self.spreads[..., None])
        return floats(np.linalg.norm(gaps @ inverses.mT, axis=2))


@functools.cache
def _stencil(count: int) -> tuple[Array, Array, Array]:
    """Steps around a point, and the maps from the rises there to the slope and the bend."""
    unit = np.eye(count)
    half = floats([*unit, *(a + b for a, b in itertools.combinations(unit, 2))])
    steps = _STEP * np.concatenate([half, -half])
    squares = (steps[:, :, None] * steps[:, None]).reshape(len(steps), -1)
    return steps, floats(np.linalg.pinv(steps).T), floats(-2 * np.linalg.pinv(squares).T)


def _advance(target: Target, places: Array, logs: Array, frames: Array) -> tuple[Values, ...]:
    """Each climber's next place, height and frame, and whether its frame fitted a peak."""
    steps, to_slope, to_bend = _stencil(places.shape[1])
    around = places[:, None] + steps @ frames.mT
    heights = target(around)
    clear: Values = np.isfinite(heights).all(axis=1)
    # Far from the peak, the steps must be long enough to show above the rounding.
    rises = (heights - logs[:, None]) / (1 + 1e-9 * np.abs(logs[:, None]))
    rises = np.where(clear[:, None], rises.clip(-1e100, 1e100), 0)
    bends, turns = np.linalg.eigh((rises @ to_bend).reshape(frames.shape))
    sizes = np.maximum(np.abs(bends), 1 / 64)
    turned = frames @ turns
    newton = turned @ (turns.mT @ (rises @ to_slope)[..., None] / sizes[..., None])
    ahead = places[:, None] + _STRIDES[:, None] * newton.mT
    tried = np.concatenate([places[:, None], around, ahead], axis=1)
    heights = np.concatenate([logs[:, None], heights, target(ahead)], axis=1)
    best = np.arange(len(logs)), heights.argmax(axis=1)
    # Beside a steep wall, the slight bends are only its rounding.
    sizes = np.where(sizes.max(axis=1, keepdims=True) > 1e6, np.maximum(sizes, 1), sizes)
    scales = np.where(clear[:, None], np.minimum(sizes, 2500) ** -0.5, 0.25)
    fitted = clear & (bends[:, 0] > 0.5) & (bends[:, -1] < 2)
    return tried[best], heights[best], turned * scales[:, None], fitted, clear


def _climb(target: Target, places: Array, logs: Array, known: Peaks | None) -> Peaks:
    count = len(logs)
    is_real = np.array([axis.coordinate is None for axis in target.axes])
    first = np.where(is_real, 0.05 * np.abs(places) + 1e-3, 0.3)
    frames = first[:, None] * np.eye(len(is_real))
    everyone = Peaks(places, logs, frames, np.zeros(count, bool), np.ones(count))
    state, idle, blocked = np.full(count, _CLIMBING), np.zeros(count), np.zeros(count)
    if known is not None:
        everyone += known
        state = np.append(state, np.where(known.smooth, _ARRIVED, _STALLED))
    places, logs, frames, smooth, _ = vars(everyone).values()
    for _ in range(60):
        if not len(rows := np.flatnonzero(state == _CLIMBING)):
            break
        before = logs[rows]
        places[rows], logs[rows], frames[rows], fitted, clear = _advance(
            target, places[rows], before, frames[rows]
        )
        still = logs[rows] - before < 0.02 + 1e-13 * np.abs(before)
        idle[rows] = np.where(still, idle[rows] + 1, 0)
        blocked[rows] = np.where(clear, blocked[rows] / 2, 1)
        state[rows[idle[rows] >= 10]] = _STALLED
        state[rows[still & fitted]] = _ARRIVED
        smooth[:] = state == _ARRIVED
        if smooth.any():
            _merge(everyone, np.flatnonzero(smooth), state)
    _refuse_a_level_ridge(target, everyone.take((state == _STALLED) & (logs > logs.max() - 1)))
    # A stalled climber's frame has shrunk to fit a cliff or a kink, and says little of the mass.
    rough = np.flatnonzero((state[:count] != _MERGED) & ~smooth[:count])
    rough = rough[(blocked[rough] > 0.01) | (state[rough] == _STALLED)]
    rough = rough[np.argsort(-logs[rough])]
    state[rough[6:]] = _MERGED
    rough = rough[:6][logs[rough[:6]] > logs.max() - 1e4]
    if len(rough):
        places[rough], logs[rough], frames[rough] = _settle(target, everyone.take(rough))
    _merge(everyone, np.flatnonzero(state != _MERGED), state)
    smooth[:] = state == _ARRIVED
    if len(rows := np.flatnonzero(smooth[:count])):
        smooth[rows] = _is_parabolic(target, everyone.take(rows))
    return everyone.take(state != _MERGED)


def _is_parabolic(target: Target, peaks: Peaks) -> Mask:
    """Whether short steps show the same bend as long ones. At a kink or on a ridge they do not."""
    steps, _, to_bend = _stencil(peaks.places.shape[1])
    long, short = (
        (target(peaks.places[:, None] + steps @ peaks.frames.mT / n) - peaks.logs[:, None]) * n**2
        for n in (1, 8)
    )
    return np.asarray(np.abs((long - short) @ to_bend).max(axis=1) < 0.3)


def _merge(everyone: Peaks, tops: Values, state: Values) -> None:
    """Stop each climber that is on one of the `tops` already, and count its vote there."""
    if len(everyone) == 1:
        return
    tops = tops[np.lexsort((-everyone.logs[tops], ~everyone.smooth[tops]))]
    near = everyone.take(tops).distances(everyone.places) < 1.5
    for top, close in zip(tops, near, strict=True):
        if state[top] != _MERGED:
            close &= (state != _MERGED) & (everyone.logs < everyone.logs[top] + 0.1)
            close &= everyone.smooth[top] | ~everyone.smooth
            close[top] = False
            everyone.votes[top] += everyone.votes[close].sum()
            state[close] = _MERGED


def _settle(target: Target, rough: Peaks) -> tuple[Array, Array, Array]:
    """Fit each frame to the mass around it, by weighting a cloud of points again and again."""
    places, logs, frames = rough.places, rough.logs, rough.frames
    rng, rows = np.random.default_rng(0), np.arange(len(rough))
    for _ in range(24):
        cloud = rng.normal(size=(40 * places.shape[1], places.shape[1]))
        cloud[0] = 0
        tried = places[:, None] + 2 * cloud @ frames.mT
        heights = target(tried)
        gains = heights + (cloud**2).sum(axis=1) / 2
        gains -= gains.max(axis=1, keepdims=True)
        # Tempering leaves enough points with some weight to show a shape.
        tenth = np.sort(gains, axis=1)[:, -10:-9]
        weights = np.exp(gains / np.where(tenth > -np.inf, np.maximum(-tenth / 2, 1), 1))
        weights /= weights.sum(axis=1, keepdims=True)
        middle = weights @ cloud
        gaps = cloud - middle[:, None]
        shape = 4 * (gaps * weights[..., None]).mT @ gaps + 0.05 * np.eye(len(cloud[0]))
        # The mean itself may be off a curved ridge, so the nearest heavy point stands for it.
        nearest = rows, (np.log(weights) - (gaps**2).sum(axis=2)).argmax(axis=1)
        places, logs = tried[nearest], heights[nearest]
        frames = frames @ np.linalg.cholesky(shape)
    return places, logs, frames


def _guesses(axis: Axis, probes: Array, count: int, rng: np.random.Generator) -> Array:
    """Places on one axis: from the prior, from the data, and at every scale."""
    if axis.coordinate is None:
        scales = np.copysign(10 ** (1 + 2.5 * rng.normal(size=count)), rng.random(count) - 0.5)
        pools = [scales, 3 * rng.normal(size=count)]
    else:
        pools = [5 * rng.normal(size=count), 1.5 * rng.normal(size=count)]
    for values, jitter in ((probes, 0), (axis.likely, 1)):
        if len(
            own := np.sort(axis.to_line(values[(values > axis.ends[0]) & (values < axis.ends[1])]))
        ):
            steps = rng.random(count) * len(own) - jitter / 2
            chosen = np.interp(steps if jitter else np.floor(steps), np.arange(len(own)), own)
            pools += [chosen] * (1 + 4 * jitter)
    return floats(np.choose(rng.integers(len(pools), size=count), pools))


def _relatives(target: Target, place: Array) -> Array:
    """The same values with their labels switched, their signs changed or their shares swapped."""
    count = len(place)
    orders = np.array(list(itertools.permutations(range(count))))
    signs = floats(list(itertools.product([1, -1], repeat=count)))
    return floats((place[orders][:, None] * signs).reshape(-1, count)[1:])


def _suspects(
    target: Target, peaks: Peaks, tries: int, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Places up to 150 sd from the peaks that are highest for their distance, as near a hump."""
    homes, steps = (
        rng.integers(len(peaks), size=tries),
        rng.normal(size=(tries, len(target.axes), 1)),
    )
    radii = 150 ** rng.uniform(0.4, 1, (tries, 1, 1))
    steps *= radii / np.linalg.norm(steps, axis=1, keepdims=True)
    places = peaks.places[homes] + (peaks.frames[homes] @ steps)[..., 0]
    logs = target(places)
    falls = (peaks.logs.max() + 10 - logs) / peaks.distances(places).min(axis=0) ** 2
    # Each band of distances has its own suspect, or a heavy tail would supply them all.
    bands = np.array_split(np.argsort(radii.ravel()), max(count, 1))
    chosen = np.array([band[falls[band].argmin()] for band in bands])
    chosen = chosen[falls[chosen] < 0.45]
    return places[chosen], logs[chosen]


@dataclass(frozen=True)
class Survey:
    """The peaks that matter, heaviest first, and every other place that was tried."""

    peaks: Peaks
    places: Array
    logs: Array


def _heavy(peaks: Peaks) -> Peaks:
    masses = peaks.log_masses
    # A climber that has not arrived may have any frame, so it cannot rule out a smooth peak.
    least = np.where(peaks.smooth, masses.max(where=peaks.smooth, initial=-np.inf), masses.max())
    kept = (masses >= least - _LIGHT) | (peaks.logs >= peaks.logs.max() - 5)
    kept &= peaks.logs >= peaks.logs.max() - 300
    return peaks.take(np.flatnonzero(kept)[np.lexsort((-masses[kept], ~peaks.smooth[kept]))])


def survey(target: Target, *, has_one_peak: bool = False) -> Survey | None:
    """None if the density is zero wherever it was tried.

    Where it is known to have one peak, one climber sets out, and the search ends if it arrives.
    """
    rng, count = np.random.default_rng(0), len(target.axes)
    found: Peaks | None = None
    seen: list[tuple[Array, Array]] = []
    heavy_counts: list[int] = []
    climbers, each = 6 * count + 4, 12 if has_one_peak else 48
    starts = target.places(target.starts) if len(target.starts) else np.empty((0, count))
    for _ in range(4):
        if target.cost > 4000:
            climbers, each = climbers // 2, each * 2 // 3
        total = climbers * each
        places = np.stack([_guesses(axis, target.probes, total, rng) for axis in target.axes], -1)
        if found is not None:
            # Along a line through a peak, the other parameters are already about right.
            through = found.places[rng.integers(min(len(found), 8), size=total // 2)]
            kept = np.arange(count) != rng.integers(count, size=(total // 2, 1))
            places[: total // 2][kept] = through[kept]
        places = np.concatenate([places, starts])
        seen.append((places, logs := target(places)))
        best = logs[:total].reshape(climbers, each).argmax(axis=1) + each * np.arange(climbers)
        best = np.append(best, np.arange(total, len(places)))
        best, starts = best[logs[best] > -np.inf], starts[:0]
        if len(best):
            if has_one_peak and found is None:
                best = best[[logs[best].argmax()]]
            found = _climb(target, places[best], logs[best], found)
            if has_one_peak and len(found) == 1 and found.smooth[0]:
                break
            others = _relatives(target, _heavy(found).places[0])
            seen.append((others, heights := target(others)))
            high = heights > found.logs.max() - 60
            places, logs = _suspects(target, _heavy(found), total, climbers // 3, rng)
            places, logs = np.concatenate([others[high], places]), np.append(heights[high], logs)
            found = _climb(target, places, logs, found)
        heavy_counts.append(0 if found is None else len(_heavy(found)))
        if found is not None and _is_complete(found, heavy_counts):
            break
        climbers, each = 2 * climbers, 4 * each
    else:
        if found is None:
            return None
        raise AccuracyError(
            "could not integrate: each wider search finds more peaks, last near "
            f"{target.shown(_heavy(found).places[0])}. Narrow the ranges, or name the peaks with "
            "points="
        )
    assert found is not None
    places, logs = map(np.concatenate, zip(*seen, strict=True))
    return Survey(
        _heavy(found).take(slice(_MOST_PEAKS)), places[logs > -np.inf], logs[logs > -np.inf]
    )


def _is_complete(found: Peaks, heavy_counts: list[int]) -> bool:
    """Whether another peak is unlikely to be hiding, after searches that had found so many."""
    heavy, searches = _heavy(found), len(heavy_counts)
    if searches == 1:
        return bool(found.smooth.sum() <= 1 and (len(found) > 3 or found.votes.max() > 3))
    if (~heavy.smooth).sum() > max(heavy.smooth.sum(), 2):
        return True  # These lie along a ridge, which the integral will follow.
    votes, is_rugged = heavy.votes[heavy.smooth], found.smooth.sum() > 8
    if is_rugged:
        return bool(searches > 2 and len(votes) <= _MOST_PEAKS and (votes >= 3).all())
    is_steady = heavy_counts[-1] <= heavy_counts[-2]
    return searches == 4 or (is_steady and (searches == 3 or len(heavy) == 1))


def _refuse_a_level_ridge(target: Target, stalled: Peaks) -> None:
    """A straight ridge that is ten million times as long as it is wide is taken to be endless."""
    for place, log, frame, spreads in zip(
        stalled.places, stalled.logs, stalled.frames, stalled.spreads, strict=True
    ):
        turn, sizes, _ = np.linalg.svd(frame / spreads[:, None])
        along = spreads * turn[:, 0]
        tied = [
            axis for axis, share in zip(target.axes, turn[:, 0], strict=True) if abs(share) > 1e-3
        ]
        if sizes[0] > 1e7 * sizes[-1] and all(axis.may_be_improper for axis in tied):
            heights = target(place + np.outer([-0.3, 0.3], along))
            if (np.abs(heights - log) < 1e-3).all():
                names = " and ".join(axis.name for axis in tied)
                raise ImproperError(f"it is level along an endless ridge, where {names} trade off")


def refuse_if_endless(target: Target, peaks: Peaks) -> None:
    """Look far along each axis, since a plateau has infinite mass however low it is."""
    place, frame = peaks.places[0], peaks.frames[0]
    beside = place + floats([[0.6, -0.4, 0.3], [-0.5, 0.7, -0.8]])[:, : len(place)] @ frame.T
    distances = np.log([1e6, 1e8, 1e10, 1e12])
    for index, axis in enumerate(target.axes):
        if not axis.may_be_improper:
            continue
        is_real = axis.coordinate is None
        steps = (peaks.spreads[0, index] + abs(place[index])) * np.exp(distances)
        rays = np.tile(beside[None, :, None], (2, 1, len(distances), 1))
        rays[..., index] += floats([-1, 1])[:, None, None] * (steps if is_real else distances)
        gains = np.diff(target(rays) + is_real * distances)
        level = (gains[..., 0] > -1e-4) | (gains[..., 2] > -1e-4)
        for side in np.flatnonzero((level & (gains > -0.1).all(axis=2)).all(axis=1)):
            raise axis.endless(int(side))
