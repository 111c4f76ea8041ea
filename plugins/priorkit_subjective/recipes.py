"""Stated beliefs that `pk.prior` and `pk.compare` can run by name."""

import priorkit as pk


def _maybe_rigged(model: pk.Model, data: object) -> pk.Distribution:
    if not isinstance(model, pk.Binomial | pk.NegativeBinomial):
        raise pk.NotApplicable(
            "it is a belief about a coin's chance of heads. State your own belief about this "
            "parameter with priorkit_subjective.from_quantiles"
        )
    ordinary, trick, anything = pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)
    return pk.Mixture([ordinary, trick, anything], weights=[0.80, 0.15, 0.05])


RECIPES = [
    pk.Recipe(
        "maybe-rigged",
        "One person's belief about a coin: 80% nearly fair, 15% a trick coin, 5% anything.",
        _maybe_rigged,
    ),
]
