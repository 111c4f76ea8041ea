"""Every update that has a closed form."""

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Beta, Flat
from priorkit.bayes.distributions.families.counts import NegativeBinomialCount
from priorkit.bayes.distributions.families.joint import BilateralPareto, Dirichlet, NormalGamma
from priorkit.bayes.distributions.families.positive import Gamma, InverseGamma, Pareto
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.likelihoods import (
    BetaLikelihood,
    DirichletLikelihood,
    EndpointLikelihood,
    GammaLikelihood,
    Likelihood,
    NormalLikelihood,
    NormalSampleLikelihood,
    RangeLikelihood,
)
from priorkit.errors import DataError
from priorkit.toolkit.arrays import Values, floats, unwrap
from priorkit.toolkit.special import binomial_deviance, factorial_remainder, log_beta_evidence


def _exponent(prior: Distribution) -> float | None:
    """p, if the prior's density is just theta^p."""
    match prior:
        case Flat():
            return 0.0
        case Gamma() if not prior.is_proper and prior.rate == 0:
            return float(prior.shape - 1)
        case InverseGamma() if not prior.is_proper and prior.scale == 0:
            return float(-prior.shape - 1)
    return None


def _from_power_law(exponent: float, likelihood: Likelihood) -> Distribution | None:
    match likelihood:
        case GammaLikelihood(count, total, power) if power in (1, -1, -2):
            # The precision, or the rate itself, is Gamma.
            gamma = Gamma._unchecked(shape=count + (exponent + 1) / power, rate=total)
            if power == 1:
                return gamma
            variance = gamma.transform("reciprocal")
            return variance if power == -1 else variance.transform("sqrt")
        case EndpointLikelihood(count, largest) if largest > 0:
            return Pareto._unchecked(shape=count - exponent - 1, start=largest, scale=largest)
    return None


def _normal_gamma(prior: NormalGamma, sample: NormalSampleLikelihood) -> NormalGamma:
    kappa, gap = prior.kappa + sample.count, sample.centre - prior.mu
    conflict = prior.kappa * sample.count / kappa * gap**2
    return NormalGamma._unchecked(
        mu=sample.centre - gap * prior.kappa / kappa,
        kappa=kappa,
        shape=prior.shape + sample.count / 2,
        rate=prior.rate + (sample.squares + conflict) / 2,
    )


def conjugate_posterior(prior: Distribution, likelihood: Likelihood) -> Distribution | None:
    """The posterior, proper or not, if it has a formula. A Flat prior is taken as unbounded."""
    match prior, likelihood:
        case Beta(), BetaLikelihood(successes, failures):
            return Beta(prior.alpha + successes, prior.beta + failures)
        case Flat(), BetaLikelihood(successes, failures):
            return Beta(1 + successes, 1 + failures)
        case Gamma(), GammaLikelihood(count, total, 1):
            return Gamma._unchecked(shape=prior.shape + count, rate=prior.rate + total)
        case InverseGamma(), GammaLikelihood(count, total, -1):
            return InverseGamma._unchecked(shape=prior.shape + count, scale=prior.scale + total)
        case Normal(), NormalLikelihood(centre, sd) if prior._batch_shape:
            both = np.hypot(prior.sd, sd)
            # Starting from the sharper of the two keeps its digits.
            from_prior = prior.mu + (prior.sd / both) ** 2 * (centre - prior.mu)
            from_data = centre + (sd / both) ** 2 * (prior.mu - centre)
            return Normal(np.where(prior.sd < sd, from_prior, from_data), sd=prior.sd * (sd / both))
        case Normal(), NormalLikelihood():
            product = likelihood.times(NormalLikelihood(prior.mu, prior.sd))
            assert isinstance(product, NormalLikelihood)
            return Normal(product.centre, sd=product.sd)
        case Flat(), NormalLikelihood(centre, sd):
            return Normal(centre, sd=sd)
        case Pareto(), EndpointLikelihood(count, largest):
            minimum = unwrap(np.maximum(prior.minimum, largest))
            return Pareto._unchecked(shape=prior.shape + count, start=minimum, scale=minimum)
        case Dirichlet(), DirichletLikelihood(counts):
            if len(counts) != len(prior.alpha):
                raise DataError(
                    f"the lengths do not match: the prior has {len(prior.alpha)} categories, "
                    f"but the data has {len(counts)}"
                )
            return Dirichlet(prior.alpha + counts)
        case Flat(), DirichletLikelihood(counts):
            return Dirichlet(np.add(counts, 1))
        case NormalGamma(), NormalSampleLikelihood():
            return _normal_gamma(prior, likelihood)
        case Flat(), NormalSampleLikelihood():
            return _normal_gamma(NormalGamma(0, kappa=0, shape=0.5, rate=0), likelihood)
        case BilateralPareto(), RangeLikelihood(count, least, greatest):
            r1, r2 = min(prior.r1, least), max(prior.r2, greatest)
            return BilateralPareto._unchecked(r1=r1, r2=r2, alpha=prior.alpha + count)
        case Flat(), RangeLikelihood(count, least, greatest):
            return BilateralPareto._unchecked(r1=least, r2=greatest, alpha=count - 2)
    exponent = _exponent(prior)
    return None if exponent is None else _from_power_law(exponent, likelihood)


def conjugate_log_evidence(prior: Distribution, likelihood: Likelihood) -> Values | None:
    """The log of the likelihood's prior mean, for priors narrower than a float's step."""
    match prior, likelihood:
        case Beta(), BetaLikelihood(successes, failures) if successes + failures:
            theta = floats(likelihood.reference())
            top = likelihood(theta) + binomial_deviance(successes, failures, theta)
            return unwrap(top + log_beta_evidence(successes, failures, prior.alpha, prior.beta))
        case Gamma(), GammaLikelihood(count, total, 1) if total:
            p, q = prior.rate / (prior.rate + total), total / (prior.rate + total)
            if np.min([p, q]) > 1e-200:
                counts = NegativeBinomialCount._unchecked(successes=prior.shape, p=p, _q=q)
                return unwrap(counts._log_pmf(floats(count)) + factorial_remainder(count))
    return None
