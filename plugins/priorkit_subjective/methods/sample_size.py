"""How many observations a prior is worth."""

import math
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.mixture_information import ConjugateMixture

_BULK = 0.99


def effective_sample_size(
    prior: pk.Distribution,
    model: pk.Model | None = None,
    *,
    method: Literal["moments", "elir"] = "moments",
) -> float:
    """The number of observations that carry as much information as `prior`.

    It is in trials for binomial, negative binomial and multinomial models, in units of exposure
    for a Poisson model, and otherwise in observations. The two methods agree for a conjugate
    prior, where the answer is its pseudo-sample size.

    Args:
        prior: Any prior with a finite variance, mixtures included.
        model: Binomial, Bernoulli, NegativeBinomial, Multinomial, Poisson, ExponentialRate,
            NormalMean or NormalPrecision. A Beta, a mixture of Betas or a Dirichlet needs none.
        method: "moments" gives the size of the conjugate prior with the same mean and variance.
            "elir" gives the expected ratio of the prior's local information to one observation's,
            for mixtures of conjugate priors. It gives a sharp component more credit, and on
            average it grows by exactly one with each observation. The information is on the logit
            scale for a Beta and the log scale for a Gamma. For a prior from `hierarchical_bayes`,
            whose far tails would make it minus infinity, it is the average over the central 99%.

    >>> effective_sample_size(pk.Beta(2, 8))
    10.0
    >>> robust = pk.Mixture([pk.Beta(20, 80), pk.Beta(2, 2)], weights=[0.9, 0.1])
    >>> round(effective_sample_size(robust), 1), round(effective_sample_size(robust, method="elir"))
    (11.2, 83)
    """
    prior = pk.as_prior(prior, single=True)
    if model is not None:
        model = pk.as_model(model)
    if method not in ("moments", "elir"):
        raise toolkit.wrong_argument("method", '"moments" or "elir"', method)
    if isinstance(prior, pk.Dirichlet) and isinstance(model, pk.Multinomial | None):
        return float(prior.alpha.sum())
    weights, parts = zip(*_components(prior), strict=True)
    if model is None:
        if not all(isinstance(part, pk.Beta) for part in parts):
            raise pk.BayesError(
                "what this prior is worth depends on what is observed: give a model, such as "
                "pk.Poisson() or pk.NormalMean(sd=1)"
            )
        model = pk.Bernoulli()
    family = _conjugate_family(model)
    if isinstance(prior, family):
        return _conjugate_size(prior, model)
    if method == "moments":
        return _size_by_moments(prior, model, family)
    if not all(isinstance(part, family) for part in parts):
        raise pk.BayesError(
            f'"elir" needs a mixture of {family.__name__} priors for this model: use "moments"'
        )
    sizes = np.array([_conjugate_size(part, model) for part in parts])
    mixture = ConjugateMixture(np.array(weights), parts, sizes, model)
    # A hierarchical prior always allows for populations that pile up at an end of the range.
    if mixture.diverges and _is_hierarchical(prior):
        size = mixture.elir_between(*prior.interval(_BULK), _BULK)
    else:
        size = mixture.elir()
    if size < 0:
        raise pk.BayesError(
            '"elir" is negative or infinitely so for this mixture, as happens when unlike '
            'components pile up at an end of the range: use "moments"'
        )
    return size


def _components(prior: pk.Distribution, weight: float = 1) -> Iterator[tuple[float, Any]]:
    if not isinstance(prior, pk.Mixture):
        yield weight, prior
        return
    for share, component in zip(prior.weights, prior.components, strict=True):
        if share > 0:
            yield from _components(component, weight * share)


def _is_hierarchical(prior: pk.Distribution) -> bool:
    if isinstance(prior, pk.QuadratureMixture):
        return True
    return isinstance(prior, pk.Mixture) and any(map(_is_hierarchical, prior.components))


def _conjugate_family(model: pk.Model) -> type[pk.Distribution]:
    if isinstance(model, pk.Binomial | pk.NegativeBinomial):
        return pk.Beta
    if isinstance(model, pk.Poisson | pk.ExponentialRate | pk.NormalPrecision):
        return pk.Gamma
    if not isinstance(model, pk.NormalMean):
        raise pk.BayesError(f"there is no effective sample size for this prior and {model!r}")
    if not np.all((model.sd > 0) & (model.sd < math.inf)):
        raise pk.BayesError("no number of observations with an sd of 0 or infinity matches a prior")
    if np.ptp(model.sd):
        raise pk.BayesError("these observations differ in sd: give a model with a single sd")
    return pk.Normal


def _conjugate_size(prior: Any, model: pk.Model) -> float:
    if isinstance(prior, pk.Beta):
        return float(prior.alpha + prior.beta)
    if isinstance(model, pk.NormalMean):
        return float((np.max(model.sd) / prior.sd) ** 2)
    if isinstance(model, pk.Poisson):
        return float(prior.rate)
    return float(prior.shape * (2 if isinstance(model, pk.NormalPrecision) else 1))


def _size_by_moments(prior: pk.Distribution, model: pk.Model, family: type) -> float:
    if isinstance(prior, pk.Joint):
        raise pk.BayesError(f"{prior!r} is about several parameters, and {model!r} has one")
    low, high = model.support
    if prior.support()[0] < low or prior.support()[1] > high:
        if not isinstance(prior, pk.Flat):
            raise pk.BayesError(
                f"the prior reaches outside the {model.parameter}'s range: cut it first, with "
                f".truncate({low:g}, {high:g})"
            )
        prior = prior.truncate(low, high)
    if not prior.is_proper or not math.isfinite(variance := prior.var()):
        raise pk.BayesError("this prior has no finite variance, so no conjugate prior matches it")
    if variance == 0:
        return math.inf
    mean = prior.mean()
    if family is pk.Beta:
        return max(float(mean * prior.complement().mean() / variance - 1), 0.0)
    if family is pk.Gamma:
        return _conjugate_size(pk.Gamma(mean / variance * mean, rate=mean / variance), model)
    return _conjugate_size(pk.Normal(mean, sd=math.sqrt(variance)), model)
