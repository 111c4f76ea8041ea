"""The recipe that takes a prior from the data's own groups."""

from numpy.typing import ArrayLike

import priorkit as pk
from priorkit_empirical.methods.empirical import empirical_bayes
from priorkit_empirical.methods.group_models.base import PARTIAL_POOLING, UnidentifiedError

# Two groups can be fitted, but their two numbers are used up on the prior's two parameters.
_FEWEST_GROUPS = 3


def _fitted_population(model: pk.Model, data: ArrayLike | None) -> pk.Distribution:
    if data is None:
        raise pk.NotApplicable("it learns the prior from data on several groups, and has none")
    if len(model.validate(data)) < _FEWEST_GROUPS:
        raise pk.NotApplicable(
            f"it learns the prior from at least {_FEWEST_GROUPS} groups, one observation from each"
        )
    try:
        fit = empirical_bayes(model, data)
    except UnidentifiedError as error:
        raise pk.NotApplicable(str(error)) from None
    if fit.status != PARTIAL_POOLING:
        raise pk.NotApplicable(
            f"the best fit is {fit.status}, with the prior {fit.prior!r}, which is certain of too "
            "much to be updated"
        )
    return fit.prior


RECIPES = [
    pk.Recipe(
        "empirical-bayes",
        "The population fitted to the observations, each taken as a group of its own. It suits a "
        "new group; updating it on the same data counts them twice.",
        _fitted_population,
    ),
]
