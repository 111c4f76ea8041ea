"""What is wrong with a recipe."""

import textwrap
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.models.counting import (
    Bernoulli,
    Binomial,
    ExponentialRate,
    Multinomial,
    NegativeBinomial,
    Poisson,
)
from priorkit.bayes.models.custom import CustomModel
from priorkit.bayes.models.measuring import (
    NormalMean,
    NormalMeanPrecision,
    NormalScale,
    UniformUpper,
)
from priorkit.errors import BayesError, NotApplicable
from priorkit.teaching.authoring.unit import Recipe


def recipe_faults(recipe: Recipe) -> list[str]:
    """`compare` offers every recipe every model, so each kind is tried, with and without data."""
    if not recipe.summary.strip():
        return ["it has no summary: say in one line what prior it gives"]
    for model, sample in _trials():
        for data in (sample, None):
            if fault := _trial_fault(recipe, model, data):
                return [f"for {model!r} with {'no data' if data is None else data}, {fault}"]
    return []


def _trials() -> list[tuple[Any, Any]]:
    def logistic(theta: Any, data: Any) -> Any:
        return -2 * np.logaddexp((data - theta) / 2, (theta - data) / 2)

    measured = [0.5, 1.5, -0.7, 2.1]
    return [
        (Binomial(n=20), 7),
        (Binomial(n=[20, 12, 30, 25]), [2, 9, 14, 21]),
        (Bernoulli(), [1, 0, 0, 1, 1]),
        (NegativeBinomial(successes=3), 7),
        (Poisson(), [3, 0, 2, 9]),
        (ExponentialRate(), [0.5, 1.5, 4.0]),
        (NormalMean(sd=1), measured),
        (NormalScale(), measured),
        (UniformUpper(), [0.5, 1.5, 4.0]),
        (NormalMeanPrecision(), measured),
        (Multinomial(), [3, 1, 6]),
        (CustomModel(logistic, name="a custom model"), measured),
    ]


def _trial_fault(recipe: Recipe, model: Any, data: Any) -> str:
    advice = 'Where it does not apply, `raise pk.NotApplicable("the reason")`.'
    try:
        prior = recipe.build(model, data)
    except NotApplicable as reason:
        return "" if str(reason).strip() else "it raises NotApplicable without saying why"
    except Exception as error:
        return f"it raises {type(error).__name__}: {str(error).rstrip('.')}. {advice}"
    if not isinstance(prior, Distribution):
        return f"it returns {textwrap.shorten(repr(prior), 60)}, not a priorkit prior. {advice}"
    try:
        if data is not None:
            prior.update(model, data, allow_improper=True)
    except BayesError as error:
        return f"its prior {prior!r} cannot be updated: {str(error).rstrip('.')}. {advice}"
    return ""
