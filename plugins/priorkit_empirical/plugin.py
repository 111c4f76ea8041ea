"""The empirical unit."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_empirical import questions
from priorkit_empirical.exercises import counts, fitting, schools, stein


@pk.hookimpl
def priorkit_empirical_units() -> Iterator[pk.Unit]:
    yield pk.Unit(
        name="empirical",
        title="Priors learned from data",
        exercises=[
            counts.shrunken_averages,
            counts.robbins_estimates,
            stein.james_stein_positive_part,
            stein.shrink_to_grand_mean,
            counts.beta_binomial_log_marginal,
            stein.simulate_shrinkage_risk,
            schools.partial_pooling,
            stein.expected_shrinkage,
            fitting.fit_beta_population,
            schools.hierarchical_normal_means,
            fitting.forecast_by_class,
        ],
        questions=[questions.HOSPITALS, questions.HYPERPRIOR],
    )
