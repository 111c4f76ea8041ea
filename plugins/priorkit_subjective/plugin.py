"""The subjective unit."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_subjective import questions
from priorkit_subjective.exercises import belief, mixtures, pseudo_counts, shop

UNIT = pk.Unit(
    name="subjective",
    title="Priors from belief",
    exercises=[
        belief.decay_chance,
        pseudo_counts.kernel_posterior_mean,
        belief.belief_after_glimpses,
        belief.dutch_book,
        pseudo_counts.beta_from_mean_sd,
        pseudo_counts.spread_of_average,
        belief.credible_coverage,
        mixtures.draw_head_counts,
        shop.gamma_from_quantiles,
        mixtures.update_coin_mixture,
        shop.best_stock,
    ],
    questions=[questions.justify_remedy_prior, questions.justify_rigged_coin],
)


@pk.hookimpl
def priorkit_subjective_units() -> Iterator[pk.Unit]:
    yield UNIT
