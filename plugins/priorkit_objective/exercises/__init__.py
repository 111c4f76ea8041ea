"""The unit's exercises, from the simplest to the hardest."""

from typing import Any

import priorkit as pk
from priorkit_objective.exercises import agreement, dimensions, indifference, information

EXERCISES: list[pk.Exercise[..., Any]] = [
    indifference.indifference_probability,
    indifference.flat_normal_interval,
    indifference.log_odds_log_density,
    indifference.improper_prior_mean,
    dimensions.soft_threshold_bound,
    dimensions.squared_length_error,
    agreement.bernstein_von_mises_tails,
    information.kl_neighbourhood_mass,
    information.jeffreys_from_likelihood,
    dimensions.soft_threshold_risk,
    agreement.posterior_disagreement,
]
