"""The unit's worked examples, in the order of the lesson."""

from priorkit_subjective.examples import coins, meaning, practice

EXAMPLES = [
    meaning.atom_and_patient,
    meaning.coin_in_the_air,
    meaning.betting_prices,
    meaning.two_guarantees,
    coins.pseudo_counts,
    coins.rigged_coin,
    coins.cold_remedies,
    practice.two_experts,
    practice.many_unknowns,
    practice.shopkeeper,
]
