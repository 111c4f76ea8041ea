"""A smooth density from a sample, with no peak that chance alone could have made.

The log density is smoothed against the normal score of the rank, not against the value. It is then
nearly a parabola or a constant for any usual shape, however heavy its tails or abrupt its ends. A
sample with several peaks is first cut at the troughs between them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from priorkit.toolkit.arrays import Array, Interval, Values, floats
from priorkit.toolkit.roots import first_reaching

_FEWEST_IN_A_BIN = 4
_NODES = 401


class _Hump(NamedTuple):
    """A log density that rises to its `top` node and then falls."""

    x: Array
    logs: Array
    top: int
    is_level: bool


def _binned(draws: Array, edges: Values) -> tuple[Array, Array]:
    """The log of the draws per unit of length between these ranks, and how many there are."""
    counts = floats(np.diff(edges))
    return floats(scipy.special.digamma(counts) - np.log(np.diff(draws[edges]))), counts


def _trough(draws: Array) -> int | None:
    """The rank just before the clearest trough, if there is one that is beyond chance."""
    best, found, size = 1.0, None, 12
    while 4 * size <= len(draws):
        edges = np.linspace(0, len(draws) - 1, min(len(draws) // size, 4000) + 1).astype(int)
        logs, counts = _binned(draws, edges)
        walls = np.minimum(np.maximum.accumulate(logs), np.maximum.accumulate(logs[::-1])[::-1])
        chance = (2 * math.sqrt(2 * math.log(len(logs))) + 1.5) / math.sqrt(counts.mean())
        deepest = int(np.argmax(walls - logs))
        if (clarity := (walls - logs)[deepest] / chance) > best:
            best, found = clarity, edges[deepest : deepest + 2]
        size *= 2
    if found is None:
        return None
    return int(found[0] + np.argmax(np.diff(draws[found[0] : found[1] + 1])))


def _clusters(draws: Array) -> list[Array]:
    waiting, done = [draws], []
    while waiting:
        part = waiting.pop()
        cut = _trough(part)
        if cut is None or not 8 <= cut < len(part) - 9:
            done.append(part)
        else:
            waiting += [part[cut + 1 :], part[: cut + 1]]
    return done


def _smoothed(z: Array, logs: Array, counts: Array) -> tuple[Array, Array]:
    """The curve with the roughness that the bins make likeliest, and its standard errors."""
    if len(z) < 5:
        return np.full(len(z), np.average(logs, weights=counts)), counts**-0.5
    roughness = np.eye(len(z))
    for order in (1, 2, 3):
        roughness = np.diff(roughness, axis=0) / (z[order:] - z[:-order])[:, None]
    roughness *= np.sqrt(z[3:] - z[:-3])[:, None]
    root = np.sqrt(counts)
    _, strengths, shapes = np.linalg.svd(roughness / root, full_matrices=False)
    amounts = shapes @ (root * logs)
    penalties = np.geomspace(1e-2 / strengths[0] ** 2, 1e3 / strengths[-1] ** 2, 80)[:, None]
    removed = 1 - 1 / (1 + penalties * strengths**2)
    removed = removed[np.argmax(np.sum(np.log(removed) - removed * amounts**2, axis=1))]
    variances = 1 - removed @ shapes**2
    return logs - (removed * amounts) @ shapes / root, floats(np.sqrt(variances) / root)


def _hump(draws: Array) -> _Hump:
    last = len(draws) - 1
    reach = -scipy.special.ndtri(min(_FEWEST_IN_A_BIN / last, 0.3))
    inner = np.round(last * scipy.special.ndtr(np.linspace(-reach, reach, 61)) / _FEWEST_IN_A_BIN)
    inner = inner.astype(int) * _FEWEST_IN_A_BIN
    edges = np.union1d(inner[inner <= last - _FEWEST_IN_A_BIN], [0, last])
    z = scipy.special.ndtri((edges[1:] + edges[:-1]) / 2 / last)
    logs, counts = _binned(draws, edges)
    curve, errors = _smoothed(z, logs, counts)

    misfit = counts @ (logs - np.average(logs, weights=counts)) ** 2
    is_level = bool(
        misfit < len(z) + 3 * math.sqrt(2 * len(z)) and np.ptp(curve) < 6 * errors.max()
    )
    scores = np.linspace(-1, 1, _NODES) * -scipy.special.ndtri(1 / (last + 1))
    ranks = np.concatenate([[0], last * scipy.special.ndtr(scores[1:-1]), [last]])
    x = np.interp(ranks, np.arange(last + 1), draws)
    if is_level or len(z) < 5:
        return _Hump(x, np.full(_NODES, math.log(last / (x[-1] - x[0]))), _NODES // 2, is_level)

    from scipy.interpolate import CubicSpline

    heights = CubicSpline(z, curve, bc_type="natural")(scores)
    # The top is sought where the curve is surely high. An end that may be as high is the top.
    best = int(np.argmax(curve - 2 * errors))
    top = int(np.argmax(np.where(np.abs(scores - z[best]) < 0.5, heights, -np.inf)))
    for side, end in ((slice(best + 1), 0), (slice(best, None), _NODES - 1)):
        is_nearer = (z[best] < 0) == (end == 0)
        if is_nearer and np.all(curve[side] + 3 * errors[side] > curve[best] - errors[best]):
            top = end
    weights = np.gradient(ranks)
    rising, falling = slice(top + 1), slice(top, None)
    for part, increasing in ((rising, True), (falling, False)):
        heights[part] = scipy.optimize.isotonic_regression(
            heights[part], weights=weights[part], increasing=increasing
        ).x
    heights[top] = heights.max()
    # A slope that no one could see decides between the points of a level stretch.
    return _Hump(x, heights - 1e-7 * np.abs(np.arange(_NODES) - top), top, False)


class SampleDensity:
    """The density of distinct `draws`, which must be in order."""

    def __init__(self, draws: Array) -> None:
        self._humps = []
        for part in _clusters(draws):
            hump = _hump(part)
            area = np.trapezoid(np.exp(hump.logs - hump.logs.max()), hump.x)
            shift = math.log(len(part) / len(draws) / area) - hump.logs.max()
            self._humps.append(hump._replace(logs=hump.logs + shift))
        x, logs = [self._humps[0].x], [self._humps[0].logs]
        for before, after in itertools.pairwise(self._humps):
            start, end = before.x[-1], after.x[0]
            # Between two humps lies the weight of one draw, unless the gap is no more than chance.
            floor = -math.log(len(draws) * (end - start))
            if floor < min(before.logs[-1], after.logs[0]) - 3:
                x.append(start + (end - start) * floats([0.001, 0.999]))
                logs.append(floats([floor, floor]))
            x.append(after.x)
            logs.append(after.logs)
        self.nodes, self._logs = np.concatenate(x), np.concatenate(logs)

    def logpdf(self, x: Array) -> Values:
        return np.interp(x, self.nodes, self._logs)

    def quantile(self, q: Array) -> Values:
        heights = np.exp(self._logs - self._logs.max())
        below = np.append(0, np.cumsum((heights[1:] + heights[:-1]) * np.diff(self.nodes)))
        return np.interp(q * below[-1], below, self.nodes)

    def peaks(self) -> list[Interval]:
        return [
            (hump.x[0], hump.x[-1]) if hump.is_level else (hump.x[hump.top],) * 2
            for hump in self._humps
        ]

    def _above(self, level: float) -> list[Interval]:
        pieces: list[Interval] = []
        for x, logs, top, is_level in self._humps:
            if is_level:
                logs = logs - 1e-7 * np.abs(np.arange(_NODES) - top)
            if logs[top] > level:
                low = np.interp(level, logs[: top + 1], x[: top + 1])
                high = np.interp(-level, -logs[top:], x[top:])
                pieces.append((float(low), float(high)))
        return pieces

    def region(self, mass: float, cdf: Callable[[Array], Array]) -> list[Interval]:
        """Where the density is highest, out to where the draws' own `cdf` gives this mass."""

        def left_out(level: Array) -> Array:
            return floats(1 - np.diff(cdf(floats(self._above(float(level))).reshape(-1, 2))).sum())

        level = float(
            first_reaching(left_out, floats(1 - mass), self._logs.min() - 1, self._logs.max())
        )
        pieces = self._above(level) or self._above(math.nextafter(level, -math.inf))
        # Humps that are both taken right up to the cut between them are one piece.
        joined = pieces[:1]
        for low, high in pieces[1:]:
            between = self.logpdf(floats(joined[-1][1] / 2 + low / 2))
            if between > level:
                joined[-1] = joined[-1][0], high
            else:
                joined.append((low, high))
        return joined
