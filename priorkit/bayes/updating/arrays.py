"""Bayes' rule for an array of distributions, whose members may each see their own data."""

from __future__ import annotations

from typing import Any

import numpy as np

from priorkit.bayes.arguments import as_model
from priorkit.bayes.distributions.arrays import array_of
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.models.base import Model
from priorkit.bayes.updating import bayes_rule
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arrays import Array
from priorkit.toolkit.labels import in_order, is_labelled, labels_of


def _shares_of_data(
    array: Distribution, model: Model, data: Any, paired: bool | None
) -> list[tuple[Distribution, Model, Any]]:
    """Each member of an array, with the model and the data that it is to see."""
    if as_model(model)._ranges is not None and not isinstance(array._all_members()[0], Joint):
        raise BayesError(
            f"{model!r} needs one prior for all its parameters: put the array in pk.Independent"
        )
    members = array._all_members()
    length = len(data) if hasattr(data, "__len__") and getattr(data, "ndim", None) != 0 else None
    if paired is None:
        own = labels_of(data)
        paired = array._labels is not None and own is not None and set(own) == set(array._labels)
        if not paired and length == len(members) > 1:
            raise DataError(
                f"there are {length} distributions and {length} observations. Say paired=True to "
                "give each distribution its own, or paired=False to give every one all the data"
            )
    if not paired:
        return [(member, model, data) for member in members]
    if (length,) != array._batch_shape:
        raise DataError(
            f"paired=True needs one observation, or one list of them, for each of the "
            f"{len(members)} distributions, which must be in one row"
        )
    data = in_order(data, array._labels, ("the distributions", "the data"))
    model = model.in_order_of(data)
    known = model._per_observation()
    for name, values in known.items():
        if len(values) != length:
            raise DataError(
                f"the lengths do not match: {name} has {len(values)} values, but there are "
                f"{length} distributions"
            )

    def model_for(place: int) -> Model:
        own = {name: values[place] for name, values in known.items()}
        return type(model)(**(model.parameters | own)) if own else model

    rows = data.to_numpy() if is_labelled(data) else data
    return [(member, model_for(place), rows[place]) for place, member in enumerate(members)]


def update(
    array: Distribution, model: Model, data: Any, paired: bool | None, *, allow_improper: bool
) -> Distribution:
    shares = _shares_of_data(array, model, data, paired)
    posteriors = [bayes_rule.update(*share, allow_improper=allow_improper) for share in shares]
    return array_of(posteriors, array._batch_shape)._with(_labels=array._labels)


def log_marginal(array: Distribution, model: Model, data: Any, paired: bool | None) -> Array:
    shares = _shares_of_data(array, model, data, paired)
    return np.reshape([bayes_rule.log_marginal(*share) for share in shares], array._batch_shape)
