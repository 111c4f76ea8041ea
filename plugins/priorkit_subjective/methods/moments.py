"""A prior from a best guess, and a standard deviation or a number of imaginary observations."""

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.elicited import Elicited, Judgement, centre_judgement, elicited
from priorkit_subjective.methods.families import FamilyFitter, Pair
from priorkit_subjective.methods.fitters import fitter_for


def from_moments(
    family: type[pk.Distribution],
    *,
    mean: float | None = None,
    sd: float | None = None,
    bounds: Pair | None = None,
    df: float | None = None,
) -> Elicited:
    """The member of `family` with this mean and standard deviation.

    For `pk.LogNormal` they are those of the quantity itself, not of its logarithm. An
    Exponential or a HalfNormal takes just one of them. `bounds` and `df` are as in
    `from_quantiles`.

    >>> from_moments(pk.Gamma, mean=20, sd=10)
    Gamma(shape=4, rate=0.2)
    """
    fitter = fitter_for(family, df, bounds)
    if not fitter.has_shape and (mean is None) != (sd is None):
        return _from_one_moment(fitter, mean, sd)
    if mean is None or sd is None:
        raise pk.BayesError("give mean= and sd=, or one of them for a family of one parameter")
    mean, sd = fitter.inside("the mean", mean), toolkit.checked_number("sd", sd, "positive")
    prior = fitter.build(fitter.with_moments(mean, sd))
    judgements = [Judgement("mean", mean, prior.mean()), Judgement("sd", sd, prior.std())]
    return elicited(prior, judgements, "A mean and an sd fix its two parameters.")


def _from_one_moment(fitter: FamilyFitter, mean: float | None, sd: float | None) -> Elicited:
    if fitter.is_cut:
        raise pk.BayesError(f"state a quantile of a {fitter.name}, with from_quantiles")
    standard = fitter.build(fitter.with_scale(1))
    if mean is None:
        about, stated = "sd", toolkit.checked_number("sd", sd, "positive")
        prior = fitter.build(fitter.with_scale(stated / standard.std()))
    else:
        about, stated = "mean", fitter.inside("the mean", mean)
        end = min(fitter.support, key=abs)
        prior = fitter.build(fitter.with_scale((stated - end) / (standard.mean() - end)))
    judgement = Judgement(about, stated, prior.std() if mean is None else prior.mean())
    return elicited(prior, [judgement], f"The {about} fixes its one parameter.")


def from_sample_size(
    family: type[pk.Distribution],
    *,
    size: float,
    mean: float | None = None,
    mode: float | None = None,
    observation_sd: float | None = None,
    bounds: Pair | None = None,
    df: float | None = None,
) -> Elicited:
    """The member of `family` with this mean or mode that is worth `size` observations.

    A Beta's size is `alpha + beta`, in trials. A Gamma's is its rate, in units of Poisson
    exposure. A Normal or a Student t has the sd of an average of `size` observations, each with
    `observation_sd`; for a LogNormal, that holds for the logarithms. An InverseGamma's is twice
    its shape, in normal observations.

    >>> from_sample_size(pk.Beta, mean=0.2, size=10)
    Beta(2, 8)
    >>> from_sample_size(pk.Normal, mean=170, size=4, observation_sd=10)
    Normal(170, sd=5)
    """
    fitter = fitter_for(family, df, bounds)
    if (mean is None) == (mode is None):
        raise pk.BayesError("give either mean= or mode=, and not both")
    about = "mean" if mode is None else "mode"
    centre = fitter.inside(f"the {about}", mean if mode is None else mode)
    size = toolkit.checked_number("size", size, "positive")
    if observation_sd is not None:
        observation_sd = toolkit.checked_number("observation_sd", observation_sd, "positive")
    prior = fitter.build(fitter.with_size(centre, mode is not None, size, observation_sd))
    judgements = [
        centre_judgement(prior, about, centre),
        Judgement("sample size", size, size),
    ]
    return elicited(prior, judgements, f"A {about} and a sample size fix its two parameters.")


def from_proportions(proportions: ArrayLike, *, size: float) -> pk.Dirichlet:
    """The Dirichlet prior whose mean is `proportions` and that is worth `size` observations.

    The proportions may be in any unit, such as percentages: only their shares count.

    >>> from_proportions([50, 30, 20], size=10).alpha.round(9)
    array([5., 3., 2.])
    """
    shares = toolkit.checked_shares("proportions", proportions)
    if len(shares) < 2:
        raise pk.BayesError("give the proportions of at least two categories")
    if not shares.all():
        raise pk.InfeasibleError(
            f"the proportion at position {np.argmin(shares)} is 0, and no Dirichlet has that mean: "
            "give that category a small share, or leave it out"
        )
    return pk.Dirichlet(
        shares * toolkit.checked_number("size", size, "positive"),
        labels=toolkit.labels_of(proportions),
    )
