"""Models for normal and uniform measurements."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Uniform
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.likelihoods import (
    EndpointLikelihood,
    GammaLikelihood,
    Likelihood,
    NormalLikelihood,
    NormalSampleLikelihood,
    RangeLikelihood,
)
from priorkit.bayes.models.base import Exact, Model, per_observation, refuse
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arrays import POSITIVE, REAL_LINE, Array, Values

_NORMAL = "Normal(mean, sd=...)"
_UNIFORM = "Uniform(low, high)"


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
    """Normal observations with a known `sd`, which may be a list with one for each.

    An observation with an infinite `sd` says nothing, and one with an `sd` of 0 is exact.
    """

    sd: Values
    _fields = ("sd",)
    parameter = "mean"
    _namesake = _NORMAL

    def __init__(self, *, sd: ArrayLike) -> None:
        self._set(sd=per_observation("sd", sd, "zero, positive or infinite"))

    @cached_property
    def _has_density(self) -> bool:
        return bool(np.all((self.sd > 0) & (self.sd < np.inf)))

    def _require_density(self) -> None:
        if not self._has_density:
            raise BayesError(
                f"{self!r} can update a prior, but an observation whose sd is 0 or infinite has "
                "no density, and this needs one"
            )

    def _only(self, kept: Values, data: Array) -> tuple[NormalMean, Array]:
        kept = np.broadcast_to(kept, data.shape)
        return NormalMean(sd=np.broadcast_to(self.sd, data.shape)[kept]), data[kept]

    def _informative_data(self, prior: Distribution | None, data: Any) -> tuple[Model, Array]:
        observations = self.validate(data)
        if self._has_density:
            return self, observations
        return self._only(self.sd < np.inf, observations)

    def _exact_value(self, prior: Distribution, data: Array) -> Exact | None:
        if self._has_density or not len(exact := self._only(self.sd == 0, data)[1]):
            return None
        value = float(exact[0])
        if np.ptp(exact):
            raise DataError(
                f"{exact.min():g} and {exact.max():g} both have an sd of 0, so they cannot be "
                "observations of one mean"
            )
        rest, others = self._only(self.sd > 0, data)
        log_marginal = float(prior.logpdf(value) + rest.log_likelihood(value, others))
        if log_marginal > -np.inf and (len(exact) > 1 or prior.is_discrete):
            log_marginal = np.inf  # The data have a probability, so their density is infinite.
        return Exact(value, log_marginal)

    def _given(self, theta: Values) -> Distribution:
        self._require_density()
        return Normal._unchecked(mu=theta, sd=self.sd)

    def _likelihood(self, data: Array) -> Likelihood:
        self._require_density()
        sds = np.broadcast_to(self.sd, data.shape)
        best = np.argmin(sds)
        weights = (sds[best] / sds) ** 2
        centre = data[best] + weights @ (data - data[best]) / weights.sum()
        return NormalLikelihood(float(centre), float(sds[best] / np.sqrt(weights.sum())))


class NormalSpread(Model):
    """Normal observations around a known `mean`."""

    mean: Values
    _fields = ("mean",)
    support = POSITIVE
    _namesake = _NORMAL
    # The precision is the parameter to this power.
    _power: float

    def __init__(self, mean: ArrayLike = 0.0) -> None:
        self._set(mean=per_observation("mean", mean, "a finite number"))

    def _given(self, theta: Values) -> Distribution:
        return Normal._unchecked(mu=self.mean, sd=np.power(theta, -self._power / 2))

    def _likelihood(self, data: Array) -> Likelihood:
        return GammaLikelihood(len(data) / 2, _sum_of_squares(data - self.mean) / 2, self._power)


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
    _ranges = (REAL_LINE, POSITIVE)
    _names = ("mean", "precision")
    _namesake = _NORMAL

    def _given(self, theta: Values) -> Distribution:
        mean, precision = _pair(self, theta)
        return Normal._unchecked(mu=mean, sd=1 / np.sqrt(precision))

    def _likelihood(self, data: Array) -> Likelihood:
        shifted = data - data[0]
        squares = _sum_of_squares(shifted - shifted.mean())
        return NormalSampleLikelihood(float(len(data)), float(data[0] + shifted.mean()), squares)


class UniformUpper(Model):
    """Observations that are uniform between 0 and an unknown upper end."""

    support = POSITIVE
    parameter = "upper end"
    _namesake = _UNIFORM

    def _check(self, data: Array) -> None:
        refuse(data < 0, data, "a value from Uniform(0, theta) cannot be negative")

    def _given(self, theta: Values) -> Distribution:
        return Uniform._unchecked(low=0.0, high=theta)

    def _likelihood(self, data: Array) -> Likelihood:
        return EndpointLikelihood(float(len(data)), float(data.max()))


class UniformEndpoints(Model):
    """Observations that are uniform between two unknown ends."""

    parameter = "lower and upper end"
    dimension = 2
    _ranges = (REAL_LINE, REAL_LINE)
    _names = ("lower end", "upper end")
    _namesake = _UNIFORM

    def _given(self, theta: Values) -> Distribution:
        low, high = _pair(self, theta)
        return Uniform._unchecked(low=low, high=high)

    def _likelihood(self, data: Array) -> Likelihood:
        return RangeLikelihood(float(len(data)), float(data.min()), float(data.max()))
