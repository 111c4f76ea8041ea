"""The expectation of a function under a normalised density."""

from __future__ import annotations

import dataclasses

import numpy as np

from priorkit.bayes.integration.integral import integrate
from priorkit.bayes.integration.integrand import Integrand
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Function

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
