"""Models for normal and uniform measurements."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.bounded import Uniform
from priorkit.bayes.distributions.symmetric import Normal
from priorkit.bayes.errors import BayesError, DataError
from priorkit.bayes.models.base import Model, per_observation, refuse
from priorkit.bayes.models.kernels import (
    EndpointKernel,
    GammaKernel,
    Kernel,
    NormalKernel,
    NormalSampleKernel,
    RangeKernel,
)
from priorkit.bayes.values import POSITIVE, Array, Values


def _sum_of_squares(deviations: Array) -> float:
    total = float(deviations @ deviations)
    if not 1e-290 < total < 1e300 and deviations.any():
        raise DataError("the squares of the data do not fit in a float: change its units")
    return total


def _pair(model: Model, theta: Values) -> tuple[Values, Values]:
    if np.shape(theta)[-1:] != (2,):
        raise BayesError(f"theta needs two numbers: {model.parameter}")
    return theta[..., 0], theta[..., 1]


class NormalMean(Model):
    """Normal observations with a known `sd`, which may be a list with one for each."""

    sd: Values
    parameter = "mean"

    def __init__(self, *, sd: ArrayLike) -> None:
        self._set(sd=per_observation("sd", sd, "positive"))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"sd": self.sd}

    def _given(self, theta: Values) -> Distribution:
        return Normal._unchecked(mu=theta, sd=self.sd)

    def _kernel(self, data: Array) -> Kernel:
        sds = np.broadcast_to(self.sd, data.shape)
        best = np.argmin(sds)
        weights = (sds[best] / sds) ** 2
        centre = data[best] + weights @ (data - data[best]) / weights.sum()
        return NormalKernel(float(centre), float(sds[best] / np.sqrt(weights.sum())))


class NormalSpread(Model):
    """Normal observations around a known `mean`."""

    mean: Values
    support = POSITIVE
    # The precision is the parameter to this power.
    _power: float

    def __init__(self, mean: ArrayLike = 0.0) -> None:
        self._set(mean=per_observation("mean", mean, "a finite number"))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"mean": self.mean}

    def _given(self, theta: Values) -> Distribution:
        return Normal._unchecked(mu=self.mean, sd=np.power(theta, -self._power / 2))

    def _kernel(self, data: Array) -> Kernel:
        return GammaKernel(len(data) / 2, _sum_of_squares(data - self.mean) / 2, self._power)


class NormalPrecision(NormalSpread):
    """Normal observations around a known `mean`. The unknown is 1 / variance."""

    parameter = "precision"
    _power = 1.0


class NormalVariance(NormalSpread):
    """Normal observations around a known `mean`. The unknown is the variance."""

    parameter = "variance"
    _power = -1.0


class NormalScale(NormalSpread):
    """Normal observations around a known `mean`. The unknown is the standard deviation."""

    parameter = "standard deviation"
    _power = -2.0


class NormalMeanPrecision(Model):
    """Normal observations of which neither the mean nor the precision is known."""

    parameter = "mean and precision"
    dimension = 2

    def _given(self, theta: Values) -> Distribution:
        mean, precision = _pair(self, theta)
        return Normal._unchecked(mu=mean, sd=1 / np.sqrt(precision))

    def _kernel(self, data: Array) -> Kernel:
        shifted = data - data[0]
        squares = _sum_of_squares(shifted - shifted.mean())
        return NormalSampleKernel(float(len(data)), float(data[0] + shifted.mean()), squares)


class UniformUpper(Model):
    """Observations that are uniform between 0 and an unknown upper end."""

    support = POSITIVE
    parameter = "upper end"

    def _check(self, data: Array) -> None:
        refuse(data < 0, data, "a value from Uniform(0, theta) cannot be negative")

    def _given(self, theta: Values) -> Distribution:
        return Uniform._unchecked(low=0.0, high=theta)

    def _kernel(self, data: Array) -> Kernel:
        return EndpointKernel(float(len(data)), float(data.max()))


class UniformEndpoints(Model):
    """Observations that are uniform between two unknown ends."""

    parameter = "lower and upper end"
    dimension = 2

    def _given(self, theta: Values) -> Distribution:
        low, high = _pair(self, theta)
        return Uniform._unchecked(low=low, high=high)

    def _kernel(self, data: Array) -> Kernel:
        return RangeKernel(float(len(data)), float(data.min()), float(data.max()))
