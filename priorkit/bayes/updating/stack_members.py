"""The components of a stack, also once it has been updated, cut or transformed as a whole."""

from __future__ import annotations

import math

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.mixtures.stack import Stack
from priorkit.bayes.distributions.numerical import Reweighted
from priorkit.bayes.distributions.transformed import Transformed, mapped
from priorkit.bayes.updating.bayes_rule import condition
from priorkit.toolkit.arguments import normalised_logs


def _comes_from_a_stack(part: Distribution) -> bool:
    while isinstance(part, Reweighted | Transformed):
        part = part.base
    return isinstance(part, Stack)


def _reweighted_like(whole: Reweighted, member: Distribution) -> tuple[float, Distribution]:
    """The log of the factor by which a member's weight has changed, and what it has become."""
    log_factor = member._log_mass(*whole.support())
    if log_factor == -math.inf:
        return log_factor, member
    member = member.truncate(*whole.support())
    for likelihood in whole._likelihoods:
        if (step := condition(member, likelihood)) is None:
            return -math.inf, member
        log_factor, member = log_factor + step.log_evidence(), step.posterior
    return log_factor, member


@np.errstate(all="ignore")
def members_of(part: Distribution) -> list[tuple[float, Distribution]]:
    """Each member with its log weight. Anything that is not made of a stack is its only member."""
    if isinstance(part, Stack):
        return list(zip(part.log_weights.tolist(), part.members, strict=True))
    if isinstance(part, Transformed) and _comes_from_a_stack(part):
        return [(log, mapped(member, part._change)) for log, member in members_of(part.base)]
    if isinstance(part, Reweighted) and _comes_from_a_stack(part):
        logs, members = zip(*members_of(part.base), strict=True)
        factors, members = zip(*(_reweighted_like(part, one) for one in members), strict=True)
        weights = normalised_logs(np.add(logs, factors), len(logs))
        return list(zip(weights.tolist(), members, strict=True))
    return [(0.0, part)]
