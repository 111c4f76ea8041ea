"""Bayes' rule and prediction for a distribution that is known through its draws."""

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.likelihoods import Likelihood
from priorkit.bayes.models.base import Model
from priorkit.bayes.updating.bayes_rule import Step, condition
from priorkit.bayes.updating.predictive import predictive_by_parts


@condition.register(Simulated)
def _weighted_draws(prior: Simulated, likelihood: Likelihood) -> Step:
    step = condition(prior._sample, likelihood)
    logs = step.posterior.logpdf(prior.values) if step else np.full(len(prior.values), -np.inf)
    posterior = prior._reweighted(logs, "this data")
    assert step is not None  # Data that leaves no draw has just been refused.
    return Step(posterior, "simulated", step.log_evidence)


@predictive_by_parts.register(Simulated)
def _pooled_predictive(prior: Simulated, model: Model) -> Distribution:
    # Neighbouring draws predict alike, so each run of them is pooled at its mean.
    weights, runs = prior.probabilities, np.arcsin(np.sqrt(prior._levels)) // (np.pi / 2000)
    starts = np.unique(runs, return_index=True)[1]
    shares = np.add.reduceat(weights, starts)
    return Mixture(model.given(np.add.reduceat(weights * prior.values, starts) / shares), shares)
