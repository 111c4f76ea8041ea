"""A costly smooth function at a million points of a plane, from a few thousand of its values."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.polynomial import chebyshev

import priorkit as pk
from priorkit import toolkit

_ORDER = 10
_FEWEST = 400
_CELLS = 8


def spanning(points: pk.Array) -> tuple[pk.Values, pk.Values]:
    """The indices of the first and last point in each cell of a grid over the two rows `points`.

    A lone outlier has a cell to itself, where a sample by rank would pass over it.
    """
    cells = np.minimum((_in_box(points, points) + 1) / 2 * _CELLS, _CELLS - 1).astype(np.uint8)
    labels = cells[0] * _CELLS + cells[1]
    firsts, lasts = (np.unique(each, return_index=True)[1] for each in (labels, labels[::-1]))
    return firsts, labels.size - 1 - lasts


def patches(
    function: Callable[[pk.Array], pk.Array],
    points: pk.Array,
    is_right: Callable[[pk.Values, pk.Array], bool],
) -> Iterator[tuple[pk.Values, pk.Array]]:
    """(indices of points, interpolated values), for each box in which a polynomial will do.

    `function` maps two rows of coordinates to rows of values, and `is_right(indices, values)`
    judges a sample from the box. A box that fails is halved. Points in boxes that are too small to
    repay interpolation are left out.
    """
    boxes = [np.arange(points.shape[1])]
    while boxes:
        box = boxes.pop()
        if box.size < _FEWEST:
            continue
        inside = points[:, box]
        nodes = [_nodes(axis) for axis in inside]
        grid = np.array(np.meshgrid(*nodes, indexing="ij"))
        table = function(grid.reshape(2, -1)).reshape(-1, *grid.shape[1:])
        sample = np.union1d(*spanning(inside))
        if is_right(box[sample], _interpolated(nodes, table, inside[:, sample])):
            for part in np.array_split(np.arange(box.size), 1 + box.size // 20_000):
                yield box[part], _interpolated(nodes, table, inside[:, part])
            continue
        axis = inside[int(_roughness(nodes[1], table.mT) > _roughness(nodes[0], table))]
        lower = axis <= (axis.min() + axis.max()) / 2
        if not lower.all():
            boxes += [box[lower], box[~lower]]


def _in_box(values: pk.Array, of: pk.Array) -> pk.Array:
    """`values`, on the scale where each row of `of` runs from -1 to 1."""
    low, width = of.min(axis=-1, keepdims=True), np.ptp(of, axis=-1, keepdims=True)
    return np.asarray(2 * (values - low) / np.where(width > 0, width, 1) - 1)


def _nodes(values: pk.Array) -> pk.Array:
    """Chebyshev points, or the values themselves if they are few: counts of 0, 1 and 2, say."""
    distinct = np.unique(values)
    if distinct.size <= _ORDER:
        return distinct
    return np.asarray(np.interp(toolkit.chebyshev_rule(_ORDER).nodes, [-1, 1], distinct[[0, -1]]))


def _to_coefficients(nodes: pk.Array) -> pk.Array:
    return np.asarray(np.linalg.pinv(chebyshev.chebvander(_in_box(nodes, nodes), nodes.size - 1)))


def _interpolated(nodes: list[pk.Array], table: pk.Array, points: pk.Array) -> pk.Array:
    first, second = (
        chebyshev.chebvander(_in_box(at, axis), axis.size - 1) @ _to_coefficients(axis)
        for axis, at in zip(nodes, points, strict=True)
    )
    return np.asarray(np.sum(first @ table * second, axis=-1))


def _roughness(nodes: pk.Array, table: pk.Array) -> float:
    """The size of the last Chebyshev coefficients along the table's middle axis."""
    if nodes.size < _ORDER:
        return 0.0
    return float(np.abs(_to_coefficients(nodes)[-2:] @ table).max())
