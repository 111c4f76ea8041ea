"""A first look at an integrand at every scale, closing in on each peak."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorkit.bayes.integration.end_pieces import EndPiece, far_piece, logarithmic_piece, near_piece
from priorkit.bayes.integration.integrand import Evaluator, Integrand, UserFunction
from priorkit.bayes.integration.panels import Panels, place
from priorkit.bayes.integration.search import Search
from priorkit.bayes.integration.windows import find_windows
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Interval, Values, floats

_EXPONENTS = np.concatenate([np.arange(0.5, 6, 0.5), np.arange(6, 30, 2), np.arange(30, 301, 10)])
_DISTANCES = 10.0 ** np.concatenate([-_EXPONENTS[::-1], [0], _EXPONENTS])
# Formulas that break down beyond this are taken to have overflowed, not to have ended.
_EXTREME = 1e29
_NO_POWER_LAW = -1e5
_ZOOM = np.arange(1, 12) / 12
_MOST_PEAKS = 300


@dataclass(frozen=True)
class Arm:
    """Points that run outward from an anchor, halfway to the next or toward infinity."""

    anchor: float
    points: Array
    # How many leading points serve only to fit the end piece at the anchor.
    inside_piece: int
    endless: bool


@dataclass(frozen=True)
class Layout:
    anchors: Array
    arms: tuple[Arm, ...]
    points: Array

    def anchor_of(self, low: Array) -> Values:
        """The anchor of each interval that starts at `low`."""
        return self.anchors[np.searchsorted(_halfway(self.anchors), low, side="right")]


def _halfway(anchors: Array) -> Values:
    return anchors[:-1] / 2 + anchors[1:] / 2


def _arm(anchor: float, end: float, piece_width: int) -> Arm:
    direction, reach = math.copysign(1, end - anchor), abs(end - anchor)
    distances = _DISTANCES[0.7 * reach > _DISTANCES]
    if anchor:
        edge = piece_width * math.ulp(anchor)
        distances = np.concatenate([edge / floats([64, 16, 4, 1]), distances[distances > 2 * edge]])
    if len(distances) < 3 or distances[3 if anchor else 2] >= reach:
        raise AccuracyError(f"the range beside {anchor:.17g} holds too few floating-point numbers")
    points = anchor + direction * distances
    endless = math.isinf(end)
    return Arm(anchor, points if endless else np.append(points, end), 3 if anchor else 0, endless)


@functools.lru_cache(maxsize=64)
def lay_out(support: Interval, wanted: tuple[float, ...], piece_width: int) -> Layout:
    low, high = support
    anchors = [end for end in support if math.isfinite(end)]
    for point in (0.0, *wanted):
        room = max(8 * piece_width * math.ulp(point), 1e-270)
        if low < point < high and all(abs(point - other) > room for other in anchors):
            anchors.append(point)
    anchors.sort()
    arms = [_arm(anchors[0], low, piece_width)] if math.isinf(low) else []
    for left, right in itertools.pairwise(anchors):
        arms += [_arm(end, left / 2 + right / 2, piece_width) for end in (left, right)]
    if math.isinf(high):
        arms.append(_arm(anchors[-1], high, piece_width))
    return Layout(floats(anchors), tuple(arms), np.concatenate([arm.points for arm in arms]))


@functools.cache
def _dense_distances(per_decade: int) -> Array:
    """Round numbers, where people put narrow peaks, and an even spread between them."""
    round_numbers = np.outer(10.0 ** np.arange(-4, 5), np.arange(10, 100)).ravel()
    far_round_numbers = np.outer(10.0 ** np.arange(-12, 16), np.arange(1, 10)).ravel()
    even = np.geomspace(1.01e-2, 1.01e5, 7 * per_decade)
    return floats(np.concatenate([round_numbers, far_round_numbers, even]))


def _peaks(logs: Array) -> Values:
    """The places of the values that stand above their neighbours by more than rounding."""
    middle, rounding = logs[1:-1], 1e-12 * (1 + np.abs(logs[1:-1]))
    lower, higher = np.minimum(logs[:-2], logs[2:]), np.maximum(logs[:-2], logs[2:])
    return 1 + np.flatnonzero((middle >= higher) & (middle > lower + rounding))


def narrow_peaks(quick: Callable[[Array], Array | None], support: Interval) -> Array:
    """The highest peaks of a very fine search, and their neighbours; none if `quick` declines."""
    distances = np.geomspace(1e-2, 1e5, 7 * 4000)
    x = np.concatenate([-distances[::-1], distances])
    x = x[(x > support[0]) & (x < support[1])]
    pieces = []
    for piece in np.array_split(x, len(x) // 8000 + 1):
        if len(piece) < 3 or (logs := quick(piece)) is None:
            return np.empty(0)
        pieces.append(np.where(logs < np.inf, logs, -np.inf))
    logs = np.concatenate(pieces)
    peaks = _peaks(logs)
    peaks = peaks[np.argsort(-logs[peaks])[:_MOST_PEAKS]]
    return floats(x[np.concatenate([peaks - 1, peaks, peaks + 1])])


def _has_run_out(integrand: Integrand, x: Array) -> bool:
    """Whether the density under a factor falls faster than any heavy tail at these points."""
    if integrand.factor is None:
        return False
    logs = integrand.log_density(x)
    return bool(np.any((logs > -np.inf) & (logs < _NO_POWER_LAW)))


def _outermost_piece(
    integrand: Integrand, x: Array, logs: Array, signs: Array, anchor: float, limit: float
) -> tuple[EndPiece, int]:
    """The piece toward zero or infinity, which x runs to, and how many points it replaces."""

    def piece_from(stop: int) -> EndPiece:
        last = slice(stop - 3, stop)
        return far_piece(x[last].tolist(), logs[last].tolist(), anchor, limit, signs[stop - 1])

    if math.isfinite(logs[-1]):
        return piece_from(len(x)), 0
    finite = np.flatnonzero(np.isfinite(logs))
    # A light tail has long since vanished when its formula breaks down.
    if len(finite) and finite[-1] >= 4 and logs[finite[-1] - 2] > -2e9:
        distance = abs(x[finite[-1]] - anchor)
        if distance > _EXTREME if math.isinf(limit) else distance < 1 / _EXTREME:
            # Step back from the breakdown, where digits are already being lost.
            stop = int(finite[-1]) - 1
            piece = piece_from(stop)
            settled = piece.log_mass == math.inf or piece.log_error < piece.log_mass - 1
            if settled and not _has_run_out(integrand, x[finite[-1] :][:3]):
                return piece, len(x) - stop
    return EndPiece(x[-1], limit), 0


def _allowing_for_logs(piece: EndPiece, integrand: Integrand) -> EndPiece:
    """The piece, or a better one if the factor grows like a log where the density is steep."""
    settled = piece.power > 0.7 and math.isfinite(piece.log_mass)
    if integrand.factor is None or settled or max(piece.log_mass, piece.log_error) == -math.inf:
        return piece
    if piece.limit and math.isfinite(piece.limit):
        x = piece.limit + (piece.edge - piece.limit) / 4.0 ** np.arange(6)
        if x[-1] == piece.limit:
            return piece
        logs = integrand.log_density(x)
        density = near_piece(x[:4].tolist(), logs[:4].tolist(), piece.limit, 1)
    else:
        x = piece.edge * (1e-5 if piece.limit else 1e5) ** np.arange(6)
        if not (np.abs(x) > 1e20 if piece.limit else np.abs(x) < 1e-20).all():
            return piece
        logs = integrand.log_density(x)
        density = far_piece(x[2::-1].tolist(), logs[2::-1].tolist(), 0.0, piece.limit, 1)
    log_sizes, signs = integrand.factor(x, logs)
    other = logarithmic_piece(density, x, signs * np.exp(log_sizes))
    if other is None or (piece.log_mass < math.inf and piece.log_error < other.log_error):
        return piece
    return other


def _first_look(layout: Layout, evaluate: Evaluator) -> tuple[Array, Array, list[EndPiece]]:
    all_logs, all_signs = evaluate(layout.points)
    all_signs = np.ones(len(all_logs)) if all_signs is None else all_signs
    kept, end_pieces, start = np.ones(len(all_logs), dtype=bool), [], 0
    for arm in layout.arms:
        x, stop = arm.points, start + len(arm.points)
        logs, signs = all_logs[start:stop], all_signs[start:stop]
        if arm.inside_piece:
            piece = near_piece(x[3::-1].tolist(), logs[3::-1].tolist(), arm.anchor, signs[0])
            replaced = arm.inside_piece
        else:
            piece, replaced = _outermost_piece(
                evaluate.integrand, x[::-1], logs[::-1], signs[::-1], 0.0, 0.0
            )
        end_pieces.append(piece)
        kept[start : start + replaced] = False
        if arm.endless:
            infinity = math.copysign(math.inf, x[-1] - arm.anchor)
            piece, replaced = _outermost_piece(
                evaluate.integrand, x, logs, signs, arm.anchor, infinity
            )
            end_pieces.append(piece)
            kept[stop - replaced : stop] = False
        start = stop
    points, first = np.unique(layout.points[kept], return_index=True)
    end_pieces = [_allowing_for_logs(piece, evaluate.integrand) for piece in end_pieces]
    return points, all_logs[kept][first], end_pieces


class Scan:
    """Ordered points with the integrand's log at each, and end pieces over what they leave out."""

    def __init__(self, layout: Layout, evaluate: Evaluator) -> None:
        self.layout, self.evaluate = layout, evaluate
        self.x, self.logs, self.end_pieces = _first_look(layout, evaluate)
        # The log of a lower bound on the total, from points that were not kept.
        self.least = -math.inf

    def _open(self) -> Values:
        """Which intervals between neighbouring points do not straddle an anchor."""
        side = np.searchsorted(self.layout.anchors, self.x)
        return side[1:] == side[:-1]

    def _outside_end_pieces(self, points: Array) -> Array:
        usable = np.concatenate([[False], self._open(), [False]])
        return floats(points[usable[np.searchsorted(self.x, points)]])

    def _merge(self, points: Array, logs: Array) -> None:
        self.x, first = np.unique(np.concatenate([self.x, points]), return_index=True)
        self.logs = np.concatenate([self.logs, logs])[first]

    def add(self, points: Array) -> None:
        points = self._outside_end_pieces(points)
        if len(points):
            self._merge(points, self.evaluate(points)[0])

    def probe(self, points: Array) -> None:
        """Look at many points, and keep each peak or trough among them with its two neighbours."""
        points = self._outside_end_pieces(np.unique(points))
        if len(points) > 2:
            logs = self.evaluate(points)[0]
            # A notch takes mass away as surely as a spike adds it.
            turns = np.concatenate([_peaks(logs), _peaks(-np.maximum(logs, logs.max() - 50))])
            around = np.concatenate([turns - 1, turns, turns + 1])
            self._merge(points[around], logs[around])

    def probe_densely(self, per_decade: int, stride: int = 1) -> None:
        distances = _dense_distances(per_decade)[::stride]
        self.probe(np.concatenate([distances, -distances]))

    def search(self, user_function: UserFunction, skeleton: Array) -> None:
        """Search a user's function, and keep the peaks and troughs that are found."""
        search = Search(self.evaluate, user_function, skeleton, self.panels()[1])
        find_windows(search, self.x[self.logs > -np.inf])
        search.resolve()
        logs = np.maximum(search.logs, -1e300)
        turns = np.concatenate([_peaks(logs), _peaks(-logs)])
        kept = np.isin(search.x, self._outside_end_pieces(search.x[turns]))
        self._merge(search.x[kept], search.logs[kept])
        self.least = search.least

    def zoom(self, most: int = _MOST_PEAKS) -> None:
        """Add points around the highest peaks until their neighbours are nearly as high."""
        for _ in range(40):
            x, logs = self.x, self.logs
            middle = logs[1:-1]
            lower, higher = np.minimum(logs[:-2], logs[2:]), np.maximum(logs[:-2], logs[2:])
            sharp = (middle >= higher) & (middle - lower > 1 + 1e-13 * np.abs(middle))
            if not sharp.any():
                return
            is_open = self._open()
            peaks = np.flatnonzero(sharp & is_open[:-1] & is_open[1:])
            if not len(peaks):
                return
            if most < _MOST_PEAKS and len(rivals := logs[_peaks(logs)]) > most:
                peaks = peaks[middle[peaks] >= np.sort(rivals)[-most]]
                if not len(peaks):
                    return
            peaks = peaks[np.argsort(-middle[peaks])[:most]]
            starts = np.concatenate([peaks, peaks + 1])
            low, high = x[starts, None], x[starts + 1, None]
            points = place(low, high, self.layout.anchor_of(low), _ZOOM).ravel()
            self._merge(points, self.evaluate(points)[0])
            if len(self.x) == len(x):
                return

    def panels(self) -> tuple[Panels, float]:
        """The intervals as panels with upper bounds, and the log of a lower bound on the total."""
        is_open = self._open()
        low, high = self.x[:-1][is_open], self.x[1:][is_open]
        left, right = self.logs[:-1][is_open], self.logs[1:][is_open]
        log_width = np.log(high - low)
        bounds = np.maximum(left, right) + log_width + 1
        least = max(float(np.max(np.minimum(left, right) + log_width)), self.least)
        return Panels.bounded(low, high, self.layout.anchor_of(low), bounds), least
