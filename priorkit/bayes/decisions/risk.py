"""The frequentist risk of an estimator, by an exact sum or integral, or by simulation."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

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
from priorkit.bayes.models.counting import Multinomial
from priorkit.bayes.models.custom import CustomModel
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import as_generator, checked_count
from priorkit.toolkit.arrays import (
    Array,
    Function,
    Seed,
    Values,
    floats,
    unwrap,
)
from priorkit.toolkit.axes import label_axes, new_axes
from priorkit.toolkit.explanations import Explanation
from priorkit.toolkit.frames import data_frame
from priorkit.toolkit.functions import vectorized
from priorkit.toolkit.wording import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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


@dataclass(frozen=True)
class SimulatedRisk:
    """An estimate of the risk at each theta, and how far off it may be."""

    risk: Values
    standard_error: Values
    thetas: Values = field(repr=False)
    draws: int = field(repr=False)

    def explain(self) -> Explanation:
        """How the estimates were made, and how far to trust them."""
        return Explanation(
            "Risk by simulation",
            [
                f"At each true parameter, {self.draws:,} sets of data were simulated, and the "
                "estimator's loss was averaged over them.",
                f"At {show(self.thetas)} that gives a risk of {show(self.risk)}.",
                f"The standard error is {show(self.standard_error)}. Four times as many draws "
                "would halve it.",
            ],
        )

    def to_frame(self) -> Any:
        """A pandas DataFrame of the risk and its standard error, with a row for each theta."""
        thetas = np.atleast_1d(self.thetas).tolist()
        columns = {"risk": np.ravel(self.risk), "standard_error": np.ravel(self.standard_error)}
        labels = list(map(tuple, thetas)) if np.ndim(self.thetas) > 1 else thetas
        return data_frame(columns, labels, "theta")

    def plot(self, ax: Axes | None = None) -> Axes:
        """The risk at each theta, with bars of two standard errors either way."""
        ax, are_vectors = new_axes(ax), np.ndim(self.thetas) > 1
        places = [f"row {i}" for i in range(len(self.thetas))] if are_vectors else self.thetas
        ax.errorbar(places, self.risk, 2 * self.standard_error, fmt="o", capsize=3)
        title = f"Risk from {self.draws:,} simulations, ± 2 standard errors"
        return label_axes(ax, title, "true parameter", "risk")


def simulate_risk(
    estimator: Any,
    model: Model,
    thetas: ArrayLike,
    *,
    size: int | None = None,
    loss: Loss = "squared",
    draws: int = 10_000,
    rng: Seed = 0,
) -> SimulatedRisk:
    """The risk by simulation, for samples of `size` observations or for vector parameters.

    Each row of a two-dimensional `thetas` is one vector, and the loss is summed over its parts.
    """
    estimator, model = as_estimator(estimator), as_model(model)
    function, draws = loss_function(loss), checked_count("draws", draws, least=2)
    generator, points = as_generator(rng), floats(thetas)
    means, errors = [], []
    for theta in np.atleast_1d(points):
        if isinstance(model, CustomModel | Multinomial):
            samples = [model.sample(theta, size, generator) for _ in range(draws)]
        else:
            sampling = model.given(theta)
            one = np.shape(sampling.rvs(size, generator))
            samples = sampling.rvs((draws, *one), generator)
        if isinstance(estimator, Distribution):
            estimates = PosteriorMeans(estimator, model)(samples, centred=True)
        else:
            estimates = list(map(estimator, samples))
        losses = floats([np.sum(function(estimate, theta)) for estimate in estimates])
        means.append(losses.mean())
        errors.append(losses.std(ddof=1) / math.sqrt(draws))
    risk, error = (unwrap(np.reshape(each, points.shape[:1])) for each in (means, errors))
    return SimulatedRisk(risk, error, unwrap(points.copy()), draws)
