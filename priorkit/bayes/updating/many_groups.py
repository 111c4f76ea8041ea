"""The evidence of many groups, each with a parameter of its own from the same prior."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Binomial
from priorkit.bayes.models.measuring import NormalMean
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.special import log_beta_binomial

Groups = Sequence[tuple[Model, Any]]


def log_marginals(prior: Distribution, groups: Groups) -> Array:
    """One for each group. The two usual conjugate pairs are done for all the groups at once."""
    if isinstance(prior, Beta) and prior.is_proper and _each_is_one_number(groups, Binomial):
        trials, successes = _columns(groups, Binomial, "n")
        return floats(log_beta_binomial(successes, trials, prior.alpha, prior.beta))
    if isinstance(prior, Normal) and _each_is_one_number(groups, NormalMean):
        errors, estimates = _columns(groups, NormalMean, "sd")
        if np.isfinite(sds := np.hypot(prior.sd, errors)).all():
            return floats(Normal(prior.mu, sd=sds).logpdf(estimates))
    return floats([prior.log_marginal(*group) for group in groups])


def _each_is_one_number(groups: Groups, kind: type[Model]) -> bool:
    return all(
        type(model) is kind and np.isscalar(observed) and not model._per_observation()
        for model, observed in groups
    )


def _columns(groups: Groups, kind: type[Model], setting: str) -> tuple[Array, Array]:
    """Each group's setting, and its observation once the model has checked it."""
    settings = floats([getattr(model, setting) for model, _ in groups])
    model = kind(**{setting: settings})
    return settings, model.validate([observed for _, observed in groups])
