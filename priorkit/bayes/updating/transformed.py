"""Bayes' rule for a transformed prior, which is applied on the original scale."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from priorkit.bayes.distributions.changes_of_variable import ChangeOfVariable
from priorkit.bayes.distributions.transformed import LogOrLogit, Transformed
from priorkit.bayes.likelihoods import GammaLikelihood, Likelihood
from priorkit.bayes.updating.bayes_rule import Step, condition, density_step
from priorkit.toolkit.arrays import (
    Array,
    Interval,
    Values,
    floats,
)


@dataclass(frozen=True)
class TransformedLikelihood(Likelihood):
    """A likelihood for y = change.forward(theta), as a function of theta."""

    likelihood: Likelihood
    change: ChangeOfVariable

    def __call__(self, theta: Array) -> Values:
        return self.likelihood(self._image(theta))

    def _image(self, theta: Array) -> Array:
        return floats(np.clip(self.change.forward(theta), *self.likelihood.support))

    def _preimage(self, y: Values) -> Array:
        low, high = self.change.image(self.change.domain)
        inside = floats(y)[(floats(y) > low) & (floats(y) < high)]
        return floats(self.change.inverse(inside)) if len(inside) else inside

    @property
    def support(self) -> Interval:
        return self.change.preimage(self.likelihood.support)

    @property
    def anchors(self) -> tuple[float, ...]:
        return tuple(self._preimage(self.likelihood.anchors).tolist())

    @property
    def is_custom(self) -> bool:
        return self.likelihood.is_custom

    def landmarks(self) -> Array:
        return self._preimage(self.likelihood.landmarks())

    @property
    def size(self) -> int:
        return self.likelihood.size

    def probes(self) -> Array:
        return self._preimage(self.likelihood.probes())

    def objections(self, theta: Array) -> Array:
        return self.likelihood.objections(self._image(theta))

    def remember(self, theta: Array) -> Array:
        return self.likelihood.remember(self._image(theta))

    def confirm(self, theta: Array) -> bool:
        return self.likelihood.confirm(self._image(theta))

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, TransformedLikelihood) or other.change != self.change:
            return None
        both = self.likelihood.times(other.likelihood)
        return None if both is None else TransformedLikelihood(both, self.change)


@condition.register(Transformed)
def _transformed_step(prior: Transformed, likelihood: Likelihood) -> Step | None:
    """On the original scale no Jacobian is needed, and conjugacy may survive."""
    if isinstance(prior, LogOrLogit):  # Its tails reach further than floats do on that scale.
        return density_step(prior, likelihood)
    change = prior._change
    if isinstance(likelihood, GammaLikelihood) and change.power is not None:
        likelihood = dataclasses.replace(likelihood, power=likelihood.power * change.power)
    else:
        likelihood = TransformedLikelihood(likelihood, change)
    if (step := condition(prior.base, likelihood)) is None:
        return None
    return dataclasses.replace(step, posterior=prior._on_base(step.posterior))
