"""Normal approximations to a posterior."""

import math

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit_objective.methods.numerical_information import NotRegularError

_CURVATURE_ERROR = 1e-5


def normal_approximation(model: pk.Model, data: ArrayLike) -> pk.Normal:
    """The Bernstein-von Mises normal, in which no prior appears.

    Its mean is the maximum likelihood estimate, and its precision the observed information there.

    >>> normal_approximation(pk.Binomial(n=100), 20)
    Normal(0.2, sd=0.04)
    """
    model = pk.as_model(model)
    if model.dimension != 1:
        raise pk.BayesError(f"the normal approximation is for one parameter, unlike {model!r}")
    if not model.validate(data).size:
        raise pk.DataError("the normal approximation needs at least one observation")
    try:
        likelihood = pk.Flat(*model.support).update(model, data)
    except pk.ImproperError as error:
        raise NotRegularError(
            "the likelihood does not die away on both sides, so no normal curve is like it"
        ) from error
    return laplace_approximation(likelihood)


def laplace_approximation(distribution: pk.Distribution) -> pk.Normal:
    """The normal with the same mode, and the same curvature of the log-density there.

    >>> laplace_approximation(pk.Gamma(shape=5, rate=2))
    Normal(2, sd=1)
    """
    distribution = pk.as_prior(distribution, "distribution")
    if isinstance(distribution, pk.Joint) or distribution.is_discrete:
        raise pk.BayesError("a normal approximation needs a density in one parameter")
    if isinstance(distribution, pk.Simulated):
        raise pk.AccuracyError(
            f"{distribution!r} is too rough to have a curvature: use a normal with its mean and sd"
        )
    mode, (low, high) = distribution.mode(), distribution.support()
    if not low < mode < high:
        raise NotRegularError(
            f"the peak is at {mode:g}, an end of the range, so there is no normal approximation"
        )
    match distribution:
        case pk.Normal():
            return pk.Normal(mode, sd=distribution.sd)
        case pk.Beta():
            variance = mode * (1 - mode) / (distribution.alpha + distribution.beta - 2)
        case pk.Gamma():
            variance = mode / distribution.rate
        case _:
            variance = 1 / _curvature(distribution, mode, min(mode - low, high - mode))
    return pk.Normal(mode, sd=math.sqrt(variance))


@np.errstate(all="ignore")
def _curvature(distribution: pk.Distribution, mode: float, room: float) -> float:
    """Second differences at shrinking steps, extrapolated, where they agree best."""
    top = distribution.logpdf(mode)
    # A peak of height h is at most about 1 / h wide.
    steps = min(np.exp(-top), room / 2) / 2.0 ** np.arange(40)
    drops = 2 * top - distribution.logpdf(mode - steps) - distribution.logpdf(mode + steps)
    estimates = plain = (drops / steps**2)[drops > 1e-8]
    for order in (4, 16):
        estimates = (order * estimates[1:] - estimates[:-1]) / (order - 1)
    errors = np.where(estimates[1:] > 0, np.abs(np.diff(estimates)) / estimates[1:], np.nan)
    # On a flat top the extrapolation agrees with itself, but not with the finest difference.
    settled = (errors < _CURVATURE_ERROR) & (estimates[1:] > plain[-1:] / 2)
    if not settled.any():
        raise NotRegularError(
            f"the peak at {mode:g} is pointed, flat or too noisy to have a curvature, so there is "
            "no normal approximation"
        )
    return float(estimates[1 + np.argmin(np.where(settled, errors, np.inf))])
