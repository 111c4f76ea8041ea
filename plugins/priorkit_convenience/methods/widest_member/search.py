"""The search that the families share.

Choosing how the remaining mass is split between the two tails fixes two quantiles, and so one
member of a two-parameter family. That leaves a search over one number, at any scale.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy
from scipy.special import cython_special as special  # These are quicker on single floats.

import priorkit as pk
from priorkit_convenience.methods.errors import NoMaximiserError

# A candidate's entropy, then its two parameters.
Member = tuple[float, float, float]
# The probabilities below, inside and above the interval.
Masses = tuple[float, float, float]

# The log-odds of the lower tail against the upper, out to the smallest tail that a float holds.
_SPLITS = np.sinh(np.linspace(-1, 1, 29) * math.asinh(670)).tolist()
# With an sd this small beside the distance to a boundary, every family is normal to 9 digits.
NORMAL_LIMIT = 2e-5


def unbounded(family: str) -> NoMaximiserError:
    return NoMaximiserError(
        f"no maximiser: ever wider {family} distributions have that mass on one side of a point. "
        "Give the interval two ends inside the family's range"
    )


def best_split(member: Callable[[Masses], Member], mass: float, scan: bool) -> Member:
    """The best member over all splits: by climbing, or by a `scan` for every peak."""
    tried: dict[float, Member] = {}

    def narrowness(split: float) -> float:
        if split not in tried:
            below, above = special.expit(float(split)), special.expit(float(-split))
            tried[split] = member(((1 - mass) * below, mass, (1 - mass) * above))
        return -tried[split][0]

    def around(index: int) -> list[int]:
        return [index, max(index - 1, 0), min(index + 1, len(_SPLITS) - 1)]

    def climb(index: int) -> int:
        better = min(around(index), key=lambda each: narrowness(_SPLITS[each]))
        return index if better == index else climb(better)

    def polish(index: int) -> Member:
        middle, left, right = (_SPLITS[each] for each in around(index))
        if narrowness(middle) < min(narrowness(left), narrowness(right)):
            # Shifted, because Brent's tolerance is relative and the best split may be zero.
            bracket = (left + 50, middle + 50, right + 50)
            for end, split in zip(bracket, (left, middle, right), strict=True):
                tried[end - 50] = tried[split]
            middle = (
                scipy.optimize.brent(lambda x: narrowness(x - 50), brack=bracket, tol=1e-8) - 50
            )
        return tried[middle]

    centre = len(_SPLITS) // 2
    starts = range(centre - 8, centre + 9) if scan else [centre]
    best, *others = sorted(map(polish, {climb(start) for start in starts}), reverse=True)
    for other in others:
        if best[0] - other[0] < 1e-10 and not np.allclose(best[1:], other[1:], rtol=1e-3, atol=0):
            raise pk.NotUniqueError(
                f"two members are equally wide, with parameters ({best[1]:.6g}, {best[2]:.6g}) and "
                f"({other[1]:.6g}, {other[2]:.6g}): so little mass inside does not say on which "
                "side the rest lies"
            )
    return best


def best_shape(member: Callable[[float], Member], least_log: float) -> Member:
    """The best of the members that have one given quantile, each of which is known by a shape."""
    found = scipy.optimize.minimize_scalar(
        lambda log: -member(math.exp(log))[0], bounds=(least_log, 8), options={"xatol": 1e-10}
    )
    return member(math.exp(found.x))


def symmetric(low: float, high: float, reach: float, family: str) -> tuple[float, float]:
    """The centre and scale that put the ends `reach` standard units either side."""
    if math.isinf(low) or math.isinf(high):
        raise unbounded(family)
    return low / 2 + high / 2, (high / 2 - low / 2) / reach


def normal_reach(mass: float) -> float:
    return math.sqrt(2) * float(special.erfinv(mass))


def one_sided(low: float, high: float, mass: float, end: float) -> tuple[float, float]:
    """An interval that reaches an end of the range, as a point and the mass below it."""
    return (low, 1 - mass) if high == end else (high, mass)
