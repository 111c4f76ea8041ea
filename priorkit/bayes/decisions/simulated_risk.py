"""The frequentist risk of an estimator, by simulation."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.arguments import as_model
from priorkit.bayes.decisions.actions import Loss, loss_function
from priorkit.bayes.decisions.posterior_means import PosteriorMeans
from priorkit.bayes.decisions.risk import as_estimator
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Multinomial
from priorkit.bayes.models.custom import CustomModel
from priorkit.toolkit.arguments import as_generator, checked_count
from priorkit.toolkit.arrays import (
    Seed,
    Values,
    floats,
    unwrap,
)
from priorkit.toolkit.axes import label_axes, new_axes
from priorkit.toolkit.explanations import Explanation
from priorkit.toolkit.wording import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
