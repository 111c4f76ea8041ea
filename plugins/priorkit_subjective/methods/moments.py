"""A prior from a best guess, and a standard deviation or a number of imaginary observations."""

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.elicited import Elicited, Judgement, elicited
from priorkit_subjective.methods.families import fitter_for


def from_moments(
    family: type[pk.Distribution], *, mean: float, sd: float, df: float | None = None
) -> Elicited:
    """The member of `family` with this mean and standard deviation.

    For `pk.LogNormal` they are those of the quantity itself, not of its logarithm. A Student t
    has `df` degrees of freedom, 4 by default.

    >>> from_moments(pk.Gamma, mean=20, sd=10)
    Gamma(shape=4, rate=0.2)
    """
    fitter = fitter_for(family, df)
    mean, sd = fitter.inside("the mean", mean), toolkit.checked_number("sd", sd, "positive")
    prior = fitter.build(fitter.with_moments(mean, sd))
    judgements = [Judgement("mean", mean, prior.mean()), Judgement("sd", sd, prior.std())]
    return elicited(prior, judgements, "A mean and an sd fix its two parameters.")


def from_sample_size(
    family: type[pk.Distribution],
    *,
    size: float,
    mean: float | None = None,
    mode: float | None = None,
    observation_sd: float | None = None,
    df: float | None = None,
) -> Elicited:
    """The member of `family` with this mean or mode that is worth `size` observations.

    A Beta's size is `alpha + beta`, in trials. A Gamma's is its rate, in units of Poisson
    exposure. A Normal or a Student t has the sd of an average of `size` observations, each with
    `observation_sd`; for a LogNormal, that holds for the logarithms.

    >>> from_sample_size(pk.Beta, mean=0.2, size=10)
    Beta(2, 8)
    >>> from_sample_size(pk.Normal, mean=170, size=4, observation_sd=10)
    Normal(170, sd=5)
    """
    fitter = fitter_for(family, df)
    if (mean is None) == (mode is None):
        raise pk.BayesError("give either mean= or mode=, and not both")
    about = "mean" if mode is None else "mode"
    centre = fitter.inside(f"the {about}", mean if mode is None else mode)
    size = toolkit.checked_number("size", size, "positive")
    if observation_sd is not None:
        observation_sd = toolkit.checked_number("observation_sd", observation_sd, "positive")
    prior = fitter.build(fitter.with_size(centre, mode is not None, size, observation_sd))
    judgements = [
        Judgement(about, centre, prior.mean() if mode is None else prior.mode()),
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
