"""Modes and highest-density regions of any density, read off a grid and then polished."""

from __future__ import annotations

import itertools
import math

import numpy as np

from priorkit.bayes.distributions.probabilities import BaseDistribution
from priorkit.toolkit.arrays import Array, Function, Interval, floats
from priorkit.toolkit.peaks import zoom_in
from priorkit.toolkit.roots import crossing, crossing_near, first_reaching

_SLIVER = 1e-4


def _profile(distribution: BaseDistribution) -> tuple[Array, Array]:
    """The log density on the distribution's grid, at its anchors, and just beside them."""
    low, high = distribution.support()
    grid, special = distribution._grid(), floats([low, high, *distribution._anchors()])
    special = special[np.isfinite(special)]
    beside = [np.nextafter(special, side) for side in (-np.inf, np.inf)]
    x = np.unique(np.concatenate([grid, grid[:-1] / 2 + grid[1:] / 2, special, *beside]))
    x = x[(x >= low) & (x <= high) & ((x == 0) | (np.abs(x) > 1e-300))]
    logs = distribution.logpdf(x)
    # An end at which the formula breaks down takes its neighbour's value.
    for end, inner in ((0, 1), (-1, -2)):
        if x[end] in (low, high) and not logs[end] > -np.inf:
            outward = np.sign(x[end] - x[inner])
            nearest = x[inner] if x[end] else -outward * 1e-100
            logs[end] = distribution.logpdf(nearest)
    known = ~np.isnan(logs)
    return x[known], logs[known]


def _turning_points(logs: Array) -> list[int]:
    """The places of the peaks and troughs, in turn, that stand out from rounding error."""
    heights = np.clip(logs, -1e300, 1e300).tolist()
    turns, best, rising = [], 0, True
    for index, height in enumerate(heights):
        gain = height - heights[best] if rising else heights[best] - height
        if gain > 0:
            best = index
        elif -gain > 1e-9 * (1 + abs(heights[best])):
            turns.append(best)
            best, rising = index, not rising
    return [*turns, best] if rising else turns


def _summit(height: Function, points: Array, heights: Array) -> float:
    """The highest point among three: by zooming in, and then by the slope if it is smooth."""
    near = zoom_in(height, points, heights, fall=1e-4)
    nearest = zoom_in(height, *near, fall=1e-13 * (1 + abs(near.heights[1])))
    best, top = nearest.position, nearest.heights[1]
    if not near.fall < 1e-4:
        return best
    step = near.width / 2 * math.sqrt(1e-5 / max(near.fall, 1e-9))
    # Heights place a smooth peak to only half the digits. Its slope does better.
    for h in (step, step / 10):
        a, b, c, d, e = height(best + h * np.arange(-2.0, 3))
        bend, wider_bend = b - 2 * c + d, (a - 2 * c + e) / 4
        if bend < 0 and abs(bend - wider_bend) < 1e-4 * -bend:
            polished = best - h * (8 * (d - b) - (e - a)) / 12 / bend
            if height(floats([polished]))[0] > top - 1e-10 * (1 + abs(top)):
                return float(polished)
    return best


def _level_run(logs: Array, index: int, tolerance: float) -> tuple[int, int]:
    """The first and last of the neighbouring points that are as high as this one."""
    height, first, last = logs[index], index, index
    slack = tolerance * (1 + abs(height))
    while first > 0 and abs(logs[first - 1] - height) <= slack:
        first -= 1
    while last < len(logs) - 1 and abs(logs[last + 1] - height) <= slack:
        last += 1
    return first, last


def _plateau(distribution: BaseDistribution, x: Array, logs: Array, index: int) -> Interval | None:
    """The stretch over which the density is as high as at this peak, if it is truly level."""

    def stretch(drop: float) -> Interval:
        level = logs[index] - drop * (1 + abs(logs[index]))
        lower = np.flatnonzero(logs < level)
        after = np.searchsorted(lower, index)
        start, end = x[0], x[-1]
        if after > 0:
            start = _level_crossing(
                distribution, level, x[lower[after - 1]], x[lower[after - 1] + 1], 1
            )
        if after < len(lower):
            end = _level_crossing(distribution, level, x[lower[after] - 1], x[lower[after]], -1)
        return start, end

    if not math.isfinite(logs[index]):
        return None
    first, last = _level_run(logs, index, 1e-13)
    if (x[last] - x[first]) * math.exp(min(logs[index], 700)) < 1e-4:
        return None
    (start, end), (wide_start, wide_end) = stretch(1e-13), stretch(1e-7)
    bulge = distribution.logpdf(start / 2 + end / 2) - logs[index]
    level = abs(bulge) <= 1e-13 * (1 + abs(logs[index]))
    return (start, end) if level and end - start > 0.9 * (wide_end - wide_start) else None


def _polished(
    distribution: BaseDistribution, x: Array, logs: Array, index: int, sign: int
) -> float:
    """The exact place of the peak at this grid point or, if `sign` is -1, of the trough."""
    if logs[index] == np.inf:
        return float(x[index])
    # Grid points can be so close that only rounding tells them apart, so bracket more widely.
    first, last = _level_run(logs, index, 1e-9)
    for end in (0, len(x) - 1):
        if end in (first, last) and x[end] in distribution.support():
            return float(x[end])
    around = [max(first - 1, 0), index, min(last + 1, len(x) - 1)]
    return _summit(
        lambda points: sign * distribution.logpdf(points), x[around], sign * logs[around]
    )


def peaks(distribution: BaseDistribution) -> list[Interval]:
    """Each peak as an interval, which is a single point unless the density is level there."""
    x, logs = _profile(distribution)
    found = []
    for index in _turning_points(logs)[::2]:
        if logs[index] == -np.inf:
            continue
        if (plateau := _plateau(distribution, x, logs, index)) is None:
            plateau = (_polished(distribution, x, logs, index, 1),) * 2
        found.append(plateau)
    return found


def peaks_that_hold_mass(distribution: BaseDistribution) -> list[Interval]:
    """The peaks, less those that lie in a tail which is a mere sliver."""
    found = peaks(distribution)
    places = floats([start / 2 + end / 2 for start, end in found])
    heights, below = distribution.logpdf(places), distribution._tail(places, False)
    kept = np.minimum(below, 1 - below) > _SLIVER
    highest = np.max(heights, where=kept, initial=-np.inf)
    # A peak at an end counts if it is still the highest once the sliver is left out.
    for index in np.flatnonzero(~kept & (heights > highest)):
        inside = distribution._quantile(floats(_SLIVER), bool(below[index] > 0.5))
        kept[index] = distribution.logpdf(inside) > highest
    return list(itertools.compress(found, kept)) or found


def _level_crossing(
    distribution: BaseDistribution, level: float, low: float, high: float, sign: int
) -> float:
    def excess(point: float) -> float:
        gap = float(distribution.logpdf(point)) - level
        return sign * (9 if math.isnan(gap) else min(max(gap, -9), 9))

    return crossing(excess, float(low), float(high))


def _above(distribution: BaseDistribution, x: Array, logs: Array, level: float) -> list[Interval]:
    """Where the log density is at least `level`."""
    inside, (low, high) = logs >= level, distribution.support()
    cells = np.flatnonzero(inside[1:] != inside[:-1])
    signs = np.where(inside[cells], -1, 1)
    if len(cells) > 6:
        cuts = first_reaching(
            lambda points: signs * (distribution.logpdf(points) - level),
            np.zeros(len(cells)),
            x[cells],
            x[cells + 1],
        ).tolist()
    else:
        cuts = [
            _level_crossing(distribution, level, x[cell], x[cell + 1], sign)
            for cell, sign in zip(cells, signs, strict=True)
        ]
    if inside[0]:
        cuts.insert(0, _level_crossing(distribution, level, low, x[0], 1))
    if inside[-1]:
        cuts.append(_level_crossing(distribution, level, x[-1], high, -1))
    return list(zip(cuts[::2], cuts[1::2], strict=True))


def _mass(distribution: BaseDistribution, pieces: list[Interval]) -> float:
    return float(np.diff(distribution.cdf(floats(pieces))).sum()) if pieces else 0.0


def _part_of_plateau(inner: list[Interval], outer: list[Interval], share: float) -> list[Interval]:
    """The inner region, with this share of each level stretch that the outer one adds to it."""
    pieces = []
    for start, end in outer:
        within = [piece for piece in inner if start <= piece[0] and piece[1] <= end]
        if not within:
            middle, half = start / 2 + end / 2, share * (end - start) / 2
            pieces.append((middle - half, middle + half))
            continue
        gaps = [(after[0] - before[1]) / 2 for before, after in itertools.pairwise(within)]
        room = [within[0][0] - start, *gaps, end - within[-1][1]]
        for index, (low, high) in enumerate(within):
            pieces.append((low - share * room[index], high + share * room[index + 1]))
    return pieces


def _by_secants(
    distribution: BaseDistribution, x: Array, logs: Array, level: float, mass: float
) -> list[Interval] | None:
    """Move the level and every cut at once, which is quick on smooth slopes; None if in doubt."""
    inside, (low, high) = logs >= level, distribution.support()
    cells = np.flatnonzero(inside[1:] != inside[:-1])
    if not len(cells) or (inside[0] and x[0] != low) or (inside[-1] and x[-1] != high):
        return None
    signs = np.where(inside[cells], 1, -1)
    slopes = (logs[cells + 1] - logs[cells]) / (x[cells + 1] - x[cells])
    cuts = x[cells] + (level - logs[cells]) / slopes
    heights = distribution.logpdf(cuts)
    for _ in range(12):
        if not np.isfinite(np.stack([cuts, heights, slopes])).all():
            return None
        missing = mass - signs @ distribution.cdf(cuts) - inside[-1]
        if abs(missing) < 1e-11 * min(mass, 1 - mass) and np.ptp(heights) < 1e-10:
            break
        gains = signs * np.exp(heights) / slopes
        moved = cuts + ((missing + gains @ heights) / gains.sum() - heights) / slopes
        new = distribution.logpdf(moved)
        slopes = np.where(np.abs(new - heights) > 1e-8, (new - heights) / (moved - cuts), slopes)
        cuts, heights = moved, new
    else:
        return None
    ends = cuts.tolist()
    if inside[0]:
        ends.insert(0, low)
    if inside[-1]:
        ends.append(high)
    # The level has moved, so a peak may have come in or gone out.
    covered = (np.searchsorted(cuts, x) % 2 == 1) != inside[0]
    if np.any(np.diff(ends) <= 0) or np.any(covered != (logs >= heights[0])):
        return None
    return list(zip(ends[::2], ends[1::2], strict=True))


def _rough_level(distribution: BaseDistribution, x: Array, logs: Array, mass: float) -> float:
    """The log density above which the grid's cells hold this much mass."""
    lower, higher = np.minimum(logs[1:], logs[:-1]), np.maximum(logs[1:], logs[:-1])
    middles = np.where(np.isfinite(lower + higher), lower / 2 + higher / 2, lower)
    cells = np.nan_to_num(np.exp(middles + np.log(np.diff(x))), nan=0, posinf=0)
    if not abs(cells.sum() - 1) < 0.02 * mass:
        # The cdf also sees spikes, but costs more, so it only corrects whole runs of cells.
        edges = np.union1d(np.linspace(0, len(cells), 40).astype(int), [1, len(cells) - 1])
        cells += 1e-300
        masses = np.diff([0, *distribution.cdf(x[edges[1:-1]]), 1])
        cells *= np.repeat(masses / np.add.reduceat(cells, edges[:-1]), np.diff(edges))
    order = np.argsort(middles)
    left_out = np.searchsorted(np.cumsum(cells[order]), 1 - mass)
    return float(np.clip(middles[order[min(int(left_out), len(order) - 1)]], -1500, 1500))


def _without_slivers(
    distribution: BaseDistribution, x: Array, logs: Array, level: float, sliver: float
) -> tuple[Array, Array]:
    """The profile, less an end that rises above the level but holds next to no mass there."""
    lower = np.flatnonzero(logs < level - 0.1)
    if not len(lower):
        return x, logs
    first = lower[0] if distribution.cdf(x[lower[0]]) < sliver else 0
    last = lower[-1] if distribution.sf(x[lower[-1]]) < sliver else len(x) - 1
    return x[first : last + 1], logs[first : last + 1]


def highest_density_region(
    distribution: BaseDistribution, mass: float, *, without_slivers: bool = False
) -> list[Interval]:
    if mass == 1:
        return [distribution.support()]
    x, logs = _profile(distribution)
    guess = _rough_level(distribution, x, logs, mass)
    if without_slivers:
        x, logs = _without_slivers(distribution, x, logs, guess, _SLIVER * mass)
    turns = [
        _polished(distribution, x, logs, index, -1 if order % 2 else 1)
        for order, index in enumerate(_turning_points(logs))
        if math.isfinite(logs[index])
    ]
    x, first = np.unique(np.concatenate([x, turns]), return_index=True)
    logs = np.concatenate([logs, distribution.logpdf(floats(turns))])[first]

    if (quick := _by_secants(distribution, x, logs, guess, mass)) is not None:
        return quick

    # Failing that, the level is bracketed and solved for.
    def shortfall(level: float) -> float:
        return mass - _mass(distribution, _above(distribution, x, logs, level))

    level = crossing_near(shortfall, guess, 0.05, limits=(guess - 5000, guess + 5000))
    if math.isnan(level):
        level = guess - 5000 if shortfall(guess) > 0 else guess - 0.05
    region = _above(distribution, x, logs, level)
    if abs(_mass(distribution, region) - mass) < 1e-9:
        return region
    margin = 1e-11 * (1 + abs(level))
    inner, outer = (_above(distribution, x, logs, level + side) for side in (margin, -margin))
    least, most = _mass(distribution, inner), _mass(distribution, outer)
    return (
        _part_of_plateau(inner, outer, min(max((mass - least) / (most - least), 0), 1))
        if most > least
        else region
    )
