"""The frequentist risk of an estimator, by an exact sum or integral."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.arguments import as_model, as_prior
from priorkit.bayes.decisions.actions import Loss, loss_function
from priorkit.bayes.decisions.posterior_means import PosteriorMeans
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.integration.expectation import expectation
from priorkit.bayes.integration.features import require_repeatable, sharp_features
from priorkit.bayes.integration.integrand import Integrand
from priorkit.bayes.models.base import Model
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import (
    Array,
    Function,
    Values,
    floats,
    unwrap,
)
from priorkit.toolkit.functions import vectorized


def as_estimator(value: Any) -> Distribution | Callable[[Any], Any]:
    """A function of the data, or else a prior, which stands for its posterior mean."""
    if callable(value) and not hasattr(value, "support"):
        return value  # type: ignore[no-any-return]
    return as_prior(value, "an estimator that is no function")


def _trapezoid_mean(sampling: Normal, function: Function) -> float | None:
    """E[function(X)] by the trapezoid rule, on points that every theta shares; None if in doubt.

    For an analytic function, such as a posterior mean, each halving doubles the digits.
    """
    previous = math.inf
    for per_sd in (2, 4, 8, 16, 32):
        step = sampling.sd / per_sd
        if abs(sampling.mu) > 1e6 * step:
            break
        x = step * (round(sampling.mu / step) + np.arange(-9.0 * per_sd, 9 * per_sd + 1))
        terms = step * sampling.pdf(x) * function(x)
        total = float(terms.sum())
        if abs(total - previous) <= 1e-9 * total and terms[0] + terms[-1] <= 1e-12 * total:
            return total
        previous = total
    return None


@np.errstate(all="ignore")
def risk(estimator: Any, model: Model, thetas: ArrayLike, *, loss: Loss = "squared") -> Values:
    """The expected loss of `estimator(x)` at each true theta, for one observation x.

    It is an exact sum or integral over x. A prior in place of the estimator stands for its
    posterior mean. For larger samples, or a vector parameter, see `simulate_risk`.

    >>> from priorkit import NormalMean
    >>> risk(lambda x: x / 2, NormalMean(sd=1), [0, 1, 2]).round(8)
    array([0.25, 0.5 , 1.25])
    """
    estimator, model = as_estimator(estimator), as_model(model)
    if model.dimension != 1 or model._per_observation():
        raise BayesError("risk is for one observation and one parameter: use simulate_risk")
    function = loss_function(loss)
    means = PosteriorMeans(estimator, model) if isinstance(estimator, Distribution) else None
    # An estimate can be a whole posterior's worth of work, and the same x recurs between thetas.
    known: dict[float, float] = {}

    def estimates(x: Array) -> Array:
        new = np.unique([point for point in x.tolist() if point not in known])
        if len(new):
            values = vectorized(estimator)(new) if means is None else means(new)
            known.update(zip(new.tolist(), values, strict=True))
        return floats([known[point] for point in x.tolist()])

    def features(sampling: Distribution, theta: float, penalty: Function) -> Array:
        """Where the estimator, or the loss of its estimate, is not smooth."""
        grid = sampling._grid()
        if not isinstance(estimator, Distribution):
            return sharp_features(lambda x: function(estimator(x), theta), grid)
        # A posterior mean is smooth, so the loss is searched by itself and traced back.
        grid = grid[:: len(grid) // 160 + 1]
        guesses = estimates(grid)
        actions = floats([theta]) if isinstance(loss, str) else sharp_features(penalty, guesses)
        which, cells = np.nonzero(np.diff(guesses >= actions[:, None]))
        low, high, rises = grid[cells], grid[cells + 1], guesses[cells + 1] > guesses[cells]
        for _ in range(30 if len(cells) else 0):
            middle = low / 2 + high / 2
            passed = (estimates(middle) >= actions[which]) == rises
            low, high = np.where(passed, low, middle), np.where(passed, middle, high)
        return floats(high)

    def risk_at(theta: float) -> float:
        sampling, penalty = model.given(theta), vectorized(lambda action: function(action, theta))
        if sampling.is_discrete:
            if not isinstance(estimator, Distribution):
                require_repeatable(vectorized(estimator), sampling._landmarks)
            return sampling._expect(lambda x: penalty(estimates(x)))

        smooth = isinstance(estimator, Distribution) and loss == "squared"
        if smooth and isinstance(sampling, Normal):
            quick = _trapezoid_mean(sampling, lambda x: np.square(estimates(x) - theta))
            if quick is not None:
                return quick
        # Landmarks on a lattice let neighbouring thetas share their panels, and so their estimates.
        step = 2.0 ** np.floor(np.log2(sampling.std()))
        marks = step * (np.round(sampling.mean() / step) + np.arange(-12, 13))
        if not smooth:
            marks = np.concatenate([marks, features(sampling, theta, penalty)])
        density = Integrand(sampling._logpdf, sampling.support(), (), marks)
        return expectation(density, lambda x: penalty(estimates(x)), 1, opaque=True)

    points = floats(thetas)
    return unwrap(floats([risk_at(theta) for theta in points.ravel()]).reshape(points.shape))
