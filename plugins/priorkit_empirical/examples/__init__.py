"""The unit's worked examples, in the order of the lesson."""

from priorkit_empirical.examples import cautions, normal_means, proportions

EXAMPLES = [
    proportions.batting_averages,
    proportions.coin_flippers,
    normal_means.prior_on_shrinkage,
    normal_means.plugging_in,
    normal_means.unknown_centre,
    normal_means.risk_of_shrinking,
    cautions.coaching_in_eight_schools,
    cautions.insurance_claims,
]
