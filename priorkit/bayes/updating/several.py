"""Bayes' rule for several parameters: in closed form for a linear model, or else by integration."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Flat
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.integrated import Integrated, OnSimplex, integrated
from priorkit.bayes.distributions.several.least_squares import LeastSquares
from priorkit.bayes.distributions.several.marginal import Marginal
from priorkit.bayes.distributions.several.normal import NormalCoefficients, normal_coefficients
from priorkit.bayes.likelihoods import DirichletLikelihood, GammaLikelihood, Likelihood
from priorkit.bayes.models.regression_likelihoods import LinearLikelihood, LogisticLikelihood
from priorkit.bayes.updating.bayes_rule import Step, by_bayes_rule, condition, density_step
from priorkit.bayes.updating.conjugate import conjugate_posterior
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import POSITIVE, REAL_LINE, Array, Values, floats


@dataclass(frozen=True, eq=False)
class _NoiseLikelihood(Likelihood):
    """What data says of the sd, once the coefficients are integrated out."""

    before: LeastSquares
    after: LeastSquares
    count: int
    support = POSITIVE

    def __call__(self, theta: Array) -> Values:
        added = max(self.after.leftover - self.before.leftover, 0)
        own = GammaLikelihood(self.count / 2, added / 2, -2)(theta)
        return own + self.after.log_integral(theta) - self.before.log_integral(theta)

    def landmarks(self) -> Array:
        # A conflict with the prior can be explained by more noise, which makes a second peak.
        after, free = self.after, max(self.count - self.after.rank, 1)
        squares = after.leftover + np.append(
            0, np.cumsum(np.sort(after.conflicts**2)[::-1][:8]) * after.unit**2
        )
        steps = np.exp(np.arange(-8, 9, 2) / math.sqrt(2 * free + 2))
        wider = after.unit * np.geomspace(1e-3, 1e6, 200)
        return floats(np.append(np.outer(np.sqrt(squares / free), steps), wider))


def as_normal(prior: Joint, count: int) -> NormalCoefficients | None:
    """The same prior in a form that is conjugate to `count` coefficients, if it has one."""
    if isinstance(prior, NormalCoefficients):
        return prior if prior._squares.count == count else None
    if not isinstance(prior, Independent):
        return None
    rows = np.zeros((count, count + 1))
    for index, part in enumerate(prior.parts[:count]):
        if isinstance(part, Normal):
            rows[index, [index, count]] = 1 / part.sd, part.mu / part.sd
        elif not (isinstance(part, Flat) and part.support() == REAL_LINE):
            return None
    sd = prior.parts[count] if len(prior.parts) > count else None
    return normal_coefficients(LeastSquares.of(count, fixed=rows), sd)


def _linear_step(
    prior: NormalCoefficients, data: LinearLikelihood
) -> tuple[Distribution | None, str]:
    before = prior._squares
    after = before.with_rows(data.rows, scaled=not data.knows_sd)
    if prior.sd is None:
        return normal_coefficients(after, None), "conjugate"
    noise: Likelihood = _NoiseLikelihood(before, after, data.count)
    if not len(after.fixed):
        free, added = (
            data.count - after.rank + before.rank,
            max(after.leftover - before.leftover, 0),
        )
        if not free:
            return normal_coefficients(after, prior.sd), "conjugate"
        noise = GammaLikelihood(free / 2, added / 2, -2)
    if (step := condition(prior.sd._with(derivation=None), noise)) is None:
        return None, ""
    route = "conjugate" if step.route == "conjugate" else "conditional"
    return normal_coefficients(after, step.posterior), route


def _foreseen_trouble(posterior: Integrated) -> str | None:
    """Why a logistic regression's posterior is improper, where that can be proved beforehand."""
    match posterior.base, posterior._likelihoods:
        case Independent(parts=parts), [LogisticLikelihood() as likelihood]:
            flat = {
                i: p.support()
                for i, p in enumerate(parts)
                if isinstance(p, Flat) and not p.is_proper
            }
            return likelihood.why_improper(flat) if flat else None
    return None


@condition.register(Marginal)
def _marginal_step(prior: Marginal, likelihood: Likelihood) -> Step | None:
    """Data may land far out in a marginal's tail, so its deepest table is used."""
    step = density_step(prior._deep, likelihood)
    if (
        step
        and step.posterior.is_proper
        and not prior._deep._covers(step.posterior._spread(floats([1e-9]))).all()
    ):
        raise prior._beyond_reach("this update")
    return step


@condition.register(Joint)
def _joint_step(prior: Joint, likelihood: Likelihood) -> Step | None:
    if (exact := conjugate_posterior(prior, likelihood)) is not None:
        return by_bayes_rule(prior, likelihood, exact, "conjugate")
    if isinstance(likelihood, DirichletLikelihood) and not isinstance(prior, OnSimplex):
        raise BayesError(f"proportions that sum to 1 need a Dirichlet prior, not {prior!r}")
    if isinstance(likelihood, LinearLikelihood) and (
        normal := as_normal(prior, likelihood.rows.shape[1] - 1)
    ):
        result, route = _linear_step(normal, likelihood)
        if result is None:
            return None
        return by_bayes_rule(prior, likelihood, result._with(_names=prior.names), route)
    posterior = integrated(prior, likelihood)
    if reason := _foreseen_trouble(posterior):
        posterior = posterior._with(_outcome=reason)
    if posterior._outcome is None:
        return None
    return Step(posterior, "numerical", lambda: posterior._log_size - prior._log_size)
