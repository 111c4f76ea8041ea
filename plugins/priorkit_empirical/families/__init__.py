"""The three models for many groups, each with its conjugate population."""

from __future__ import annotations

from numpy.typing import ArrayLike

import priorkit as pk
from priorkit_empirical.families.base import Centre, Groups
from priorkit_empirical.families.beta_binomial import BetaBinomial
from priorkit_empirical.families.gamma_poisson import GammaPoisson
from priorkit_empirical.families.normal_normal import NormalNormal


def groups_for(model: pk.Model, data: ArrayLike, centre: Centre) -> Groups:
    """Each observation as a group of its own."""
    if isinstance(model, pk.Binomial):
        return BetaBinomial(model.validate(data), model.n, centre)
    if isinstance(model, pk.Poisson):
        return GammaPoisson(model.validate(data), model.exposure, centre)
    if isinstance(model, pk.NormalMean):
        return NormalNormal(model.validate(data), model.sd, centre)
    raise pk.NotApplicable(
        f"a population is fitted only for Binomial, Poisson and NormalMean models, not {model!r}"
    )
