"""Allowing that the prior may be wrong: hedge it, or see how much that could matter."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

import priorkit as pk
from priorkit_convenience.arguments import fraction, proper_prior
from priorkit_convenience.conflict_check import observations

Array = NDArray[np.float64]

_LADDER = 2.0 ** np.arange(-1000, 1000, 0.5)


def robustify(
    prior: pk.Distribution, doubt: float = 0.1, *, fallback: pk.Distribution | None = None
) -> pk.Mixture:
    """The prior with probability `1 - doubt`, and otherwise a vague `fallback`.

    When the data conflict with the prior, the fallback takes over. By default it has the prior's
    support: it is uniform on an interval, a half-Cauchy with the prior's median on a half-line,
    and on the real line a Cauchy with the prior's median, whose scale is the prior's
    interquartile range.

    >>> hedged = robustify(pk.Beta(40, 60)).update(pk.Binomial(n=30), 29)
    >>> round(hedged.mean(), 3), round(float(hedged.weights[1]), 3)
    (0.937, 1.0)
    """
    proper_prior(prior, "a mixture")
    doubt = fraction("doubt", doubt)
    vague = _fallback(prior) if fallback is None else proper_prior(fallback, "a mixture")
    return pk.Mixture([prior, vague], weights=[1 - doubt, doubt])


def _fallback(prior: pk.Distribution) -> pk.Distribution:
    if isinstance(prior, pk.Joint):
        raise pk.BayesError("only a prior for one parameter can be robustified")
    if prior.is_discrete or isinstance(prior, pk.Uniform | pk.Flat) or prior == pk.Beta(1, 1):
        raise pk.BayesError(
            f"{prior!r} does not say what to believe if it is wrong: give a fallback= prior"
        )
    low, high = prior.support()
    if math.isfinite(high - low):
        return pk.Beta(1, 1) if (low, high) == (0, 1) else pk.Uniform(low, high)
    first, median, third = map(float, prior.ppf([0.25, 0.5, 0.75]))
    if math.isinf(low) and math.isinf(high):
        return pk.Cauchy(median, scale=third - first)
    end = low if math.isfinite(low) else high
    return pk.Cauchy(end, scale=abs(median - end)).truncate(low, high)


@dataclass(frozen=True)
class Sensitivity:
    """A posterior expectation, and its bounds when a share `doubt` of the prior may be anything.

    Each bound is reached, or approached, by moving that share to the point `low_at` or `high_at`.
    """

    estimate: float
    low: float
    high: float
    low_at: float
    high_at: float
    doubt: float

    def __str__(self) -> str:
        width = self.high - self.low
        ratio = abs(self.estimate) / width if 0 < width < math.inf else 1
        digits = 4 + int(math.log10(max(ratio, 1)))
        estimate, low, high = (f"{x:.{digits}g}" for x in (self.estimate, self.low, self.high))
        return (
            f"The estimate is {estimate}. If {100 * self.doubt:g}% of the prior "
            f"were wrong, it could be anywhere from {low} to {high}."
        )


def sensitivity(
    prior: pk.Distribution,
    model: pk.Model,
    data: ArrayLike,
    *,
    doubt: float = 0.1,
    of: Callable[[Any], Any] | None = None,
) -> Sensitivity:
    """The range of a posterior mean over every prior `(1 - doubt) * prior + doubt * anything`.

    `of` is the function of the parameter to average, by default the parameter itself. Use
    `of=lambda theta: theta > 0` for a posterior probability.

    >>> print(sensitivity(pk.Normal(0, sd=1), pk.NormalMean(sd=1), 4))
    The estimate is 2. If 10% of the prior were wrong, it could be anywhere from 1.863 to 4.597.
    """
    proper_prior(prior, "a sensitivity analysis")
    doubt = fraction("doubt", doubt)
    values = observations(model, data)
    if model.dimension != 1:
        raise pk.BayesError("a sensitivity analysis needs a model with one parameter")
    posterior = prior.update(model, values)
    estimand = pk.vectorized(of or (lambda theta: theta))
    estimate = float(posterior.mean() if of is None else posterior.expect(of))
    if not math.isfinite(estimate):
        raise pk.BayesError(f"the posterior expectation is {estimate} even under the prior itself")
    log_odds = special.logit(doubt) - prior.log_marginal(model, values)
    candidates = _candidates(posterior, model.support)

    # The expectation is a ratio of two linear functions of the contamination, so a point mass is
    # the worst. It moves the estimate towards its own value, by its posterior weight.
    def log_pulls(theta: Array) -> Array:
        """The log of the move downwards (row 0) and upwards (row 1)."""
        weight = special.log_expit(log_odds + model.log_likelihood(theta, values))
        gap = estimand(theta) - estimate
        logs = weight + np.log(np.maximum([-gap, gap], 0))
        return np.where(np.isnan(logs), -np.inf, logs)

    with np.errstate(all="ignore"):
        pulls = log_pulls(candidates)
        down, low_at = _strongest(lambda theta: log_pulls(theta)[0], candidates, pulls[0])
        up, high_at = _strongest(lambda theta: log_pulls(theta)[1], candidates, pulls[1])
    return Sensitivity(estimate, estimate - down, estimate + up, low_at, high_at, doubt)


def _candidates(posterior: pk.Distribution, support: tuple[float, float]) -> Array:
    """Points through the posterior, and at every scale from its median and from each end."""
    low, high = support
    inside = np.asarray(posterior.ppf(special.ndtr(np.linspace(-6, 6, 121))))
    anchors = {float(inside[60]), *(end for end in support if math.isfinite(end))}
    points = np.unique([*inside, *(x for a in anchors for x in (*(a - _LADDER), *(a + _LADDER)))])
    return np.asarray(points[(low < points) & (points < high)])


def _strongest(
    log_pull: Callable[[Array], Array], theta: Array, logs: Array
) -> tuple[float, float]:
    """The largest pull and its place, found by zooming in on the best few peaks of the scan."""
    if logs.max() == -np.inf:
        return 0.0, math.nan
    if logs.max() == np.inf:  # the estimand overflows, so leave out all from there on
        first = np.abs(theta[logs == np.inf]).min()
        theta, logs = theta[np.abs(theta) < first], logs[np.abs(theta) < first]
    for end, inward in ((0, 20), (-1, -21)):
        if logs[end] == logs.max() and logs[end] > logs[inward] + 1e-3:  # still growing at the end
            return math.inf, float(theta[end] * math.inf if abs(theta[end]) > 1e30 else theta[end])
    padded = np.pad(logs, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((logs > padded[:-2]) & (logs >= padded[2:]))
    best = peaks[np.argsort(logs[peaks])[-4:]]
    # One row for each peak: its left neighbour, itself and its right neighbour.
    around = np.array([-1, 0, 1])
    brackets = theta[np.clip(best[:, None] + around, 0, len(theta) - 1)]
    for _ in range(6):
        left, middle, right = brackets.T
        grid = np.vstack([np.linspace(left, middle, 65)[:-1], np.linspace(middle, right, 65)]).T
        heights = log_pull(grid.ravel()).reshape(grid.shape)
        best = np.clip(heights.argmax(axis=1, keepdims=True) + around, 0, grid.shape[1] - 1)
        brackets = np.take_along_axis(grid, best, axis=1)
    return float(np.exp(heights.max())), float(grid.flat[heights.argmax()])
