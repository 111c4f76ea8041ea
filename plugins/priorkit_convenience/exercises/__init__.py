"""The assignment's exercises, in the order in which they are set."""

from typing import Any

import priorkit as pk
from priorkit_convenience.exercises import conjugacy, entropy, median, robustness

EXERCISES: list[pk.Exercise[..., Any]] = [
    conjugacy.precision_weighted_posterior,
    conjugacy.natural_prior_posterior,
    conjugacy.normal_gamma_update,
    conjugacy.uniform_endpoints_evidence,
    robustness.conflict_log_p_value,
    robustness.cauchy_posterior_mean,
    robustness.squared_error_risk,
    entropy.max_entropy_die,
    entropy.widest_gamma,
    entropy.max_entropy_solver,
    median.median_posterior_cdf,
]
