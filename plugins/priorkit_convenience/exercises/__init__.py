"""The unit's exercises, one to a module, in the order in which they are set."""

from typing import Any

import priorkit as pk
from priorkit_convenience.exercises.cauchy_posterior_mean import cauchy_posterior_mean
from priorkit_convenience.exercises.conflict_log_p_value import conflict_log_p_value
from priorkit_convenience.exercises.max_entropy_die import max_entropy_die
from priorkit_convenience.exercises.max_entropy_solver import max_entropy_solver
from priorkit_convenience.exercises.median_posterior_cdf import median_posterior_cdf
from priorkit_convenience.exercises.natural_prior_posterior import natural_prior_posterior
from priorkit_convenience.exercises.normal_gamma_update import normal_gamma_update
from priorkit_convenience.exercises.precision_weighted_posterior import precision_weighted_posterior
from priorkit_convenience.exercises.squared_error_risk import squared_error_risk
from priorkit_convenience.exercises.uniform_endpoints_evidence import uniform_endpoints_evidence
from priorkit_convenience.exercises.widest_gamma import widest_gamma

EXERCISES: list[pk.Exercise[..., Any]] = [
    precision_weighted_posterior,
    natural_prior_posterior,
    normal_gamma_update,
    uniform_endpoints_evidence,
    conflict_log_p_value,
    cauchy_posterior_mean,
    squared_error_risk,
    max_entropy_die,
    widest_gamma,
    max_entropy_solver,
    median_posterior_cdf,
]
