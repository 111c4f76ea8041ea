"""Placing a jump or a kink to the last digit, so that the panels on each side of it are smooth."""

import numpy as np

from priorkit.toolkit.arrays import Array, Function, Mask, Values


def _miss(x: Values, y: Values, far: int, near: int, at: Values, height: Values) -> Values:
    """How far `height` is from the line through two of the points."""
    slope = (y[near] - y[far]) / (x[near] - x[far])
    return np.abs(y[near] + np.where(np.isfinite(slope), slope, 0) * (at - x[near]) - height)


def _bracket_miss(x: Values, y: Values) -> Values:
    """How badly two points on each side of a gap predict the point across it."""
    return np.minimum(_miss(x, y, 0, 1, x[2], y[2]), _miss(x, y, 3, 2, x[1], y[1]))


def find_breaks(nodes: Array, logs: Array, log_density: Function) -> tuple[Mask, Array, Array]:
    """For each row of ordered nodes: whether it has a break, and a point on each side of that."""
    top, rows = logs.max(axis=1), np.arange(len(nodes))
    # Where the density is zero on one side, it is enough that the log drops a long way.
    heights = np.maximum(logs - top[:, None], -60.0)
    # An end has no outer neighbour, and is given itself.
    gaps = np.clip(np.arange(nodes.shape[1] - 1) + np.arange(-1, 3)[:, None], 0, nodes.shape[1] - 1)
    every_x, every_y = nodes.T[gaps], heights.T[gaps]
    misses = _bracket_miss(every_x, every_y) / np.sqrt(every_x[2] - every_x[1])
    worst = np.argmax(np.nan_to_num(misses), axis=0)
    x, y = every_x[:, worst, rows], every_y[:, worst, rows]
    first_miss, found, active = _bracket_miss(x, y), np.ones(len(rows), dtype=bool), rows
    for step in range(70):
        middle = x[1, active] / 2 + x[2, active] / 2
        roomy = (middle > x[1, active]) & (middle < x[2, active])
        active, middle = active[roomy], middle[roomy]
        if not len(active):
            break
        height = np.maximum(log_density(middle) - top[active], -60.0)
        xs, ys = x[:, active], y[:, active]
        on_left = _miss(xs, ys, 0, 1, middle, height) <= _miss(xs, ys, 3, 2, middle, height)
        for state, old, new in ((x, xs, middle), (y, ys, height)):
            state[:, active] = np.where(on_left, [old[1], new, *old[2:]], [*old[:2], new, old[2]])
        miss = _bracket_miss(x[:, active], y[:, active])
        # The miss stays as it is at a jump, halves at a kink, and quarters on a smooth curve.
        smooth = (step == 7) & (miss < first_miss[active] / 4**6)
        found[active[smooth]] = False
        active = active[~smooth & (miss > 1e-13 * (1 + np.abs(top[active])))]
    return found, x[1], x[2]
