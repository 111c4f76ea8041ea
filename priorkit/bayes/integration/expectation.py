"""The expectation of a function under a normalised density."""

from __future__ import annotations

import dataclasses
import math

import numpy as np

from priorkit.bayes.integration.integral import integrate
from priorkit.bayes.integration.integrand import Integrand
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Function, Interval, floats

_FAR = 1e100
_DISTANCES = 2.0 ** np.arange(-20, 44)
# In log mass per unit of log x. Below the first no float could make up for the density, so a
# user's function is not troubled; above the second, what the function returns there matters.
_UNREACHABLE, _MATTERS = -800.0, -25.0


class _InfiniteWhereThereIsMass(Exception):
    def __init__(self, value: float) -> None:
        self.value = value


def expectation(density: Integrand, function: Function, power: int, *, opaque: bool) -> float:
    """E[function(X) ** power]: ±inf if it diverges, and nan if it does so in both directions."""

    def user_values(x: Array, log_density: Array) -> Array:
        log_mass = log_density + np.log(np.abs(x))
        values, reachable = np.full(len(x), np.nan), log_mass > _UNREACHABLE
        if reachable.any():
            values[reachable] = function(x[reachable])
        # A bad point or two is a removable singularity; more is a stretch.
        bad = np.flatnonzero((log_mass > _MATTERS) & ~np.isfinite(values))
        if len(np.unique(x[bad].astype(np.float32))) > 4:
            if np.isnan(values[bad]).any():
                where = bad[np.argmax(np.where(np.isnan(values[bad]), log_mass[bad], -np.inf))]
                raise BayesError(
                    f"the function is undefined at {x[where]:.6g}, where there is mass"
                )
            raise _InfiniteWhereThereIsMass(float(np.sum(values[bad] ** power)))
        return values

    def factor(x: Array, log_density: Array) -> tuple[Array, Array]:
        values = user_values(x, log_density) if opaque else function(x)
        return power * np.log(np.abs(values)), np.sign(values) if power % 2 else np.ones(len(x))

    try:
        integral = integrate(dataclasses.replace(density, factor=factor))
    except _InfiniteWhereThereIsMass as infinite:
        return infinite.value
    return integral.value


def infinite_tails(
    log_density: Function, support: Interval, function: Function, power: int
) -> float:
    """The sum of ±inf for each tail in which the function outgrows the density; else 0.

    A t with many degrees of freedom is as thin as a normal until long after exp(x) has overflowed,
    so no integral can see that its power law loses in the end.
    """
    total = 0.0
    for side, end in zip((-1, 1), support, strict=True):
        if math.isfinite(end):
            continue
        fall = -float(log_density(floats([side * _FAR]))[0])
        # An integral sees the heaviest tails for itself, and the lightest outrun any exponential.
        if not 700 < fall < 1e90:
            continue
        x = side * _DISTANCES
        x = x[(x > support[0]) & (x < support[1])]
        values = function(x)
        overflows = np.flatnonzero(np.isinf(values) & (np.abs(x) > 1))
        if not len(overflows) or overflows[0] < 3 or np.isfinite(values[overflows[0] :]).any():
            continue
        last = slice(overflows[0] - 3, overflows[0])
        rises = np.diff(np.log(np.abs(values[last])))
        # The log of the function grows like x to this power.
        growth = np.log2(rises[1] / rises[0])
        if rises[0] > 5 and growth * math.log(_FAR) > math.log(fall) + 20:
            total += float(values[overflows[0]]) ** power
    return total
