"""The lesson's worked examples, in reading order."""

from priorkit_convenience.examples import conjugacy, entropy, robustness

EXAMPLES = [
    conjugacy.imaginary_sample,
    conjugacy.conjugate_pairs,
    conjugacy.weighted_average,
    robustness.prior_data_conflict,
    robustness.fatter_tails,
    robustness.three_risks,
    entropy.most_spread_out,
    entropy.widest_in_the_family,
    robustness.median_two_ways,
]
