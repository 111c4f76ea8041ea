"""The data set that the lesson and the assignment use."""

import numpy as np

import priorkit as pk

# fmt: off
_NEWCOMB = (
    28, 26, 33, 24, 34, -44, 27, 16, 40, -2, 29, 22, 24, 21, 25, 30, 23, 29, 31, 19, 24, 20,
    36, 32, 36, 28, 25, 21, 28, 29, 37, 25, 28, 26, 30, 32, 36, 26, 30, 22, 36, 23, 27, 27,
    28, 27, 31, 27, 26, 33, 26, 32, 32, 24, 39, 28, 24, 25, 32, 25, 29, 27, 28, 29, 16, 23,
)
# fmt: on


def newcomb() -> pk.Array:
    """Simon Newcomb's 66 timings of light in 1882, in nanoseconds beyond 24,800.

    The measurements are in the public domain. Stigler (1977) made them well known.

    >>> len(newcomb()), float(np.median(newcomb()))
    (66, 27.0)
    """
    return np.array(_NEWCOMB, dtype=float)
