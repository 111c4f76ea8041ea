"""Bayes' rule and prediction for a mixture, in time that is linear in its components."""

import dataclasses
import functools
import math

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.mixtures.groups import Group
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.mixtures.stack import CountStack, Stack, stacked
from priorkit.bayes.distributions.mixtures.truncated_stack import TruncatedStack
from priorkit.bayes.distributions.numerical import Reweighted, reweighted
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.distributions.transformed import Transformed, mapped
from priorkit.bayes.integration.integral import integrate
from priorkit.bayes.integration.integrand import Integrand
from priorkit.bayes.likelihoods import Likelihood
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Binomial, Poisson
from priorkit.bayes.models.measuring import NormalMean
from priorkit.bayes.updating.bayes_rule import Step, condition
from priorkit.bayes.updating.conjugate import conjugate_log_evidence, conjugate_posterior
from priorkit.bayes.updating.predictive import (
    Predictive,
    integrated_predictive,
    predictive,
    predictive_by_parts,
)
from priorkit.errors import AccuracyError
from priorkit.toolkit.arguments import normalised_logs
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.special import log_beta_binomial, log_sum_exp

# Up to this many, each component's predictive is worth keeping apart.
_FEW_COMPONENTS = 20
_MOST_TERMS = 50_000_000


def _rough_log_evidence(prior: Distribution, likelihood: Likelihood) -> float:
    """To eight digits of the logarithm only, which is enough to rule a component out."""
    low, high = (
        max(prior.support()[0], likelihood.support[0]),
        min(prior.support()[1], likelihood.support[1]),
    )
    marks = np.concatenate([prior._landmarks, likelihood.landmarks()])
    joint = Integrand(
        lambda x: prior._logpdf(x) + likelihood(x), (low, high), prior._anchors(), marks
    )
    return integrate(joint, log_only=True).log_size


def _is_ruled_out(group: Group, likelihood: Likelihood, best: float) -> bool:
    """Whether a component that could not be updated has no weight left beside the `best` one."""
    part = group.part
    if isinstance(part, Simulated):
        step = condition(part._sample, likelihood)
        return step is None or group.log_weight + step.log_evidence() < best + math.log(1e-3)
    if part.has_point_masses:
        return False
    rough = _rough_log_evidence(part, likelihood)
    if isinstance(part, QuadratureMixture):
        # What its rule has left out is too light to count, even where the likelihood is highest.
        top = np.nanmax(
            likelihood(np.clip(likelihood.landmarks(), *likelihood.support)), initial=-np.inf
        )
        return bool(top > -np.inf and max(rough, top - 600) < best - 40)
    return rough < best - 1e4


def _group_steps(groups: list[Group], likelihood: Likelihood) -> list[Step | None]:
    """Each group's own update; None for one that has no weight left."""
    steps: list[Step | None] = [None] * len(groups)
    failures = []
    for index, group in enumerate(groups):
        if group.log_weight > -math.inf:
            try:
                steps[index] = condition(group.part, likelihood)
            except AccuracyError as error:
                failures.append((group, error))
    if failures:
        # A component in extreme conflict with the data is hard to integrate, and does not matter.
        pairs = zip(groups, steps, strict=True)
        best = max((g.log_weight + s.log_evidence() for g, s in pairs if s), default=-math.inf)
        for group, failure in failures:
            if best == -math.inf or not _is_ruled_out(group, likelihood, best):
                raise failure
    return steps


@condition.register(Mixture)
def _mixture_step(prior: Mixture, likelihood: Likelihood) -> Step | None:
    try:
        return _step_by_groups(prior._changeable_groups, likelihood)
    except AccuracyError:
        if not prior._can_go_singly:
            raise
        # Different power laws that pile up at one end can only be followed singly.
        return _step_by_groups(prior._single_groups, likelihood)


def _step_by_groups(before: list[Group], likelihood: Likelihood) -> Step | None:
    after = []
    for group, step in zip(before, _group_steps(before, likelihood), strict=True):
        if step is None:
            after.append(Group(-math.inf, group.part, group.places))
        elif step.posterior.is_proper:
            after.append(
                Group(group.log_weight + step.log_evidence(), step.posterior, group.places)
            )
        else:
            return step
    evidence = float(log_sum_exp([group.log_weight for group in after]))
    if evidence == -math.inf:
        return None
    return Step(Mixture._from_groups(after), "mixture", lambda: evidence)


def _conjugate_step(prior: Stack, likelihood: Likelihood) -> Step | None:
    """Every member at once; None if they are not conjugate."""
    array = conjugate_posterior(prior.array, likelihood)
    if not isinstance(array, Family):
        return None
    fits = conjugate_log_evidence(prior.array, likelihood)
    if fits is None:
        theta = floats(array._typical())
        fits = prior.array.logpdf(theta) + likelihood(theta) - array.logpdf(theta)
    logs = prior.log_weights + fits
    posterior = stacked(array, normalised_logs(logs, len(logs)))
    return Step(posterior, "conjugate", lambda: float(log_sum_exp(logs)))


def _integrated_step(
    prior: Distribution, likelihood: Likelihood, log_share: float = 0.0
) -> Step | None:
    """One integral for all the members, of whose mass a truncation has left this log share."""
    whole = reweighted(prior, likelihood, likelihood.support)
    if whole is None:
        return None
    return Step(whole, "numerical", lambda: whole._integral.log_size - log_share)


@condition.register(Stack)
@condition.register(CountStack)
def _stack_step(prior: Stack, likelihood: Likelihood) -> Step | None:
    return _conjugate_step(prior, likelihood) or _integrated_step(prior, likelihood)


@condition.register(TruncatedStack)
def _truncated_stack_step(prior: TruncatedStack, likelihood: Likelihood) -> Step | None:
    assert isinstance(prior.base, Stack)
    if (uncut := _conjugate_step(prior.base, likelihood)) is None:
        return _integrated_step(prior, likelihood, prior._log_share)
    posterior = uncut.posterior._truncate(*prior.support())
    if posterior is None:
        return None
    gain = uncut.posterior._log_mass(*prior.support()) - prior._log_share
    return Step(posterior, "truncated", lambda: uncut.log_evidence() + gain)


@condition.register(QuadratureMixture)
def _quadrature_step(prior: QuadratureMixture, likelihood: Likelihood) -> Step | None:
    fine, coarse = condition(prior._fine, likelihood), condition(prior._coarse, likelihood)
    if fine is None or not fine.posterior.is_proper:
        return fine
    what = "the answer for such surprising data"
    if coarse is None:
        raise prior._refusal(what)
    prior._require_close_logs([fine.log_evidence(), coarse.log_evidence()], what)
    return dataclasses.replace(fine, posterior=prior._successor(fine.posterior, coarse.posterior))


@predictive_by_parts.register(QuadratureMixture)
def _quadrature_predictive(prior: QuadratureMixture, model: Model) -> Distribution:
    result = prior._successor(
        *(_mixture_predictive(r, model) for r in (prior._fine, prior._coarse))
    )
    # These observations are centred on the parameter, so they share its infinite moments.
    return (
        result._with(_moments=prior._moments) if isinstance(model, NormalMean | Poisson) else result
    )


@predictive_by_parts.register(Mixture)
def _mixture_predictive(prior: Mixture, model: Model) -> Distribution:
    groups = prior._single_groups if prior._count <= _FEW_COMPONENTS else prior._changeable_groups
    groups = [group for group in groups if group.log_weight > -math.inf]
    parts = [predictive(group.part, model) for group in groups]
    if len(parts) == 1 and isinstance(parts[0], Mixture):
        return parts[0]
    return Mixture.from_log_weights(parts, [group.log_weight for group in groups])


def _beta_binomial_table(array: Beta, log_weights: Array, trials: int) -> Array:
    """The log probability of each count, from the ratios of neighbouring terms."""
    k, sums = np.arange(trials), []
    rows = max(1, 200_000 // (trials + 1))
    for start in range(0, len(log_weights), rows):
        a, b = (shape[start : start + rows, None] for shape in (array.alpha, array.beta))
        ratios = np.log((a + k) / (b + (trials - 1 - k)) * ((trials - k) / (k + 1)))
        first = log_weights[start : start + rows, None] + log_beta_binomial(0, trials, a, b)
        logs = np.cumsum(np.hstack([first, ratios]), axis=1)
        top = logs.max(axis=0)
        sums.append(top + np.log(np.exp(np.maximum(logs - top, -100)).sum(axis=0)))
    return floats(functools.reduce(np.logaddexp, sums))


@predictive_by_parts.register(Stack)
def _stack_predictive(prior: Stack, model: Model) -> Distribution:
    count = len(prior.log_weights)
    if isinstance(prior.array, Beta) and isinstance(model, Binomial):
        if model.n * count <= _MOST_TERMS and model.n <= 20_000:
            table = _beta_binomial_table(prior.array, prior.log_weights, int(model.n))
            return Discrete.from_log_weights(np.arange(len(table)), table)
    elif not isinstance(predictive(prior.array[0], model), Predictive):
        parts = [predictive(part, model) for part in prior.members]
        return Mixture.from_log_weights(parts, prior.log_weights)
    return integrated_predictive(prior, model)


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
