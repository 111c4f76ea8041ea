"""Nodes for the trapezoid rule that are evenly spaced in the middle and far apart outside it."""

import numpy as np

import priorkit as pk

# Outside the middle, the gaps grow by a factor of e in this many steps.
_GROWTH = 6.0


def even_then_stretched(
    below: float, above: float, reach: float
) -> tuple[pk.Array, pk.Array, pk.Array]:
    """The nodes' numbers, their places and their weights, out to `reach` on either side of 0.

    They are about 1 apart for `below` steps to the left and `above` steps to the right.
    """
    extra = _GROWTH * np.log(max(reach / _GROWTH, 1))
    numbers = np.arange(-np.ceil(below + extra), np.ceil(above + extra) + 1)
    left, right = np.exp(-(numbers + below) / _GROWTH), np.exp((numbers - above) / _GROWTH)
    places = numbers + _GROWTH * (right - left)
    kept = np.abs(places) <= reach
    return numbers[kept], places[kept], (1 + left + right)[kept]
