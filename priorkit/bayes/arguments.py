"""The checks that every function applies to a prior or a model that it is given."""

from __future__ import annotations

import reprlib
from typing import Any

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.scipy_bridge import as_distribution
from priorkit.bayes.models.base import Model
from priorkit.errors import BayesError, ImproperError


def as_prior(
    value: Any, name: str = "prior", *, proper: bool = False, single: bool = False
) -> Distribution:
    """`value` as a priorkit distribution. One from scipy.stats is converted.

    Anything else raises a `BayesError` that calls the argument `name`. With `proper` an improper
    distribution is refused too, and with `single` an array of distributions.

    >>> from scipy import stats
    >>> as_prior(stats.beta(2, 8))
    Beta(2, 8)
    """
    prior = as_distribution(value, name)
    if single and prior._batch_shape:
        raise BayesError(
            f"{name} must be one distribution, not an array of them: pick one by its index"
        )
    if proper and not prior.is_proper:
        raise ImproperError(f"{name} must be proper, not {prior!r}, which is improper")
    return prior


def as_model(value: Any) -> Model:
    """`value`, if it is a model. Anything else raises a `BayesError` that says what to do."""
    if isinstance(value, Model):
        return value
    shown = repr(value) if isinstance(value, Distribution) else reprlib.repr(value)
    if isinstance(value, type):
        shown = f"the class {value.__name__}: call it, as in {value.__name__}(...)"
    elif callable(value):
        shown += ": wrap a log-likelihood in pk.CustomModel(...)"
    raise BayesError(f"model must be a model such as pk.Binomial(n=10), not {shown}")
