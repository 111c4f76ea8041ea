"""Whether a posterior exists."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

import priorkit as pk


@dataclass(frozen=True)
class Propriety:
    """True if the posterior is proper. `reason` says why, or where its integral diverges."""

    is_proper: bool
    reason: str

    def __bool__(self) -> bool:
        return self.is_proper

    def __repr__(self) -> str:
        return f"{'Proper' if self.is_proper else 'Improper'}: {self.reason}"


def posterior_is_proper(prior: pk.Distribution, model: pk.Model, data: ArrayLike) -> Propriety:
    """Whether prior times likelihood has a finite integral.

    >>> bool(posterior_is_proper(pk.Beta(0, 0), pk.Binomial(n=20), 0))
    False
    """
    prior = pk.as_prior(prior)
    try:
        prior.update(model, data)
    except pk.ImproperError as error:
        return Propriety(False, str(error))
    if prior.is_proper:
        return Propriety(True, "the prior is proper, and so is its product with the likelihood")
    return Propriety(True, "the prior is improper, but its product with the likelihood is not")
