"""The unit's recipes."""

from collections.abc import Callable
from typing import Any

import priorkit as pk
from priorkit_objective.methods.defaults import flat, haldane, jeffreys


def _recipe(rule: Callable[..., pk.Distribution], summary: str) -> pk.Recipe:
    def build(model: pk.Model, data: Any) -> pk.Distribution:
        # The data say only how many categories there are.
        counted = isinstance(model, pk.Multinomial) and data is not None
        categories = model.validate(data).shape[-1] if counted else None
        try:
            return rule(model, categories=categories)
        except pk.BayesError as error:
            raise pk.NotApplicable(str(error)) from error

    return pk.Recipe(rule.__name__, summary, build)


RECIPES = [
    _recipe(flat, "Constant over the parameter, as the model writes it."),
    _recipe(jeffreys, "The square root of the Fisher information: the same in any parameter."),
    _recipe(haldane, "Flat in log-odds, so the posterior mean is the observed proportion."),
]
