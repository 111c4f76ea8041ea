"""The three models for many groups, each with its conjugate population."""

from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.group_models.base import Centre, Groups
from priorkit_empirical.methods.group_models.beta_binomial import BinomialGroups
from priorkit_empirical.methods.group_models.gamma_poisson import PoissonGroups
from priorkit_empirical.methods.group_models.normal_normal import NormalGroups


def groups_for(model: pk.Model, data: ArrayLike, centre: Centre) -> Groups:
    """Each observation as a group of its own, in the order of the data."""
    if not isinstance(model, pk.Binomial | pk.Poisson | pk.NormalMean):
        raise pk.NotApplicable(
            "a population is fitted only for Binomial, Poisson and NormalMean models, "
            f"not {model!r}"
        )
    model = model.in_order_of(data)
    observed = model.validate(data)
    groups: Groups
    if isinstance(model, pk.Binomial):
        groups = BinomialGroups(observed, model.n, centre)
    elif isinstance(model, pk.Poisson):
        groups = PoissonGroups(observed, model.exposure, centre)
    else:
        groups = NormalGroups(observed, model.sd, centre)
    groups.labels = model.labels or toolkit.labels_of(data)
    return groups
