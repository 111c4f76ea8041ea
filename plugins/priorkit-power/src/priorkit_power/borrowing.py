"""The power prior, with a fixed weight or an uncertain one."""

import numbers
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit

_UNCERTAIN = "a discrete prior such as pk.Discrete(np.linspace(0, 1, 21))"


@dataclass(frozen=True, init=False)
class HistoricalTrial:
    """Earlier `data` from `model`, and the `initial` prior that was held before them.

    >>> old = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))
    >>> old.power_prior(0.5) == pk.Beta(29.5, 72.5)
    True
    """

    model: pk.Model
    data: Any
    initial: pk.Distribution

    def __init__(self, model: pk.Model, data: ArrayLike, *, initial: pk.Distribution) -> None:
        if pk.as_model(model).dimension != 1:
            raise toolkit.wrong_argument("model", "a model with one parameter", model)
        object.__setattr__(self, "model", model)
        observed = model.validate(data)
        is_list = isinstance(observed, np.ndarray) and observed.ndim == 1
        object.__setattr__(self, "data", tuple(observed.tolist()) if is_list else observed.copy())
        object.__setattr__(self, "initial", pk.as_prior(initial, "initial"))

    def power_prior(self, weight: float | pk.Discrete) -> pk.Distribution:
        """The initial prior times the historical likelihood to the power `weight`, from 0 to 1.

        Given a `Discrete` prior for the weight, this is the normalised power prior: the mixture
        of each weight's power prior.
        """
        if isinstance(weight, pk.Discrete):
            return pk.Mixture(self._proper_priors(weight), weight.probabilities)
        if not isinstance(weight, numbers.Real):
            raise toolkit.wrong_argument("weight", f"one number, or {_UNCERTAIN}", weight)
        weight = toolkit.checked_number("weight", weight, "between 0 and 1")
        return self._discounted(weight) if weight else self.initial.truncate(*self.model.support)

    def weight_posterior(
        self, weight: pk.Discrete, model: pk.Model, data: ArrayLike
    ) -> pk.Discrete:
        """What new `data` from `model` say about an uncertain weight."""
        if not isinstance(weight, pk.Discrete):
            raise toolkit.wrong_argument("a weight that is to be learnt", _UNCERTAIN, weight)
        evidence = [prior.log_marginal(model, data) for prior in self._proper_priors(weight)]
        return pk.Discrete.from_log_weights(weight.values, weight.log_probabilities + evidence)

    def _proper_priors(self, weight: pk.Discrete) -> list[pk.Distribution]:
        priors = [self.power_prior(float(value)) for value in weight.values]
        for value, prior in zip(weight.values, priors, strict=True):
            if not prior.is_proper:
                raise pk.ImproperError(
                    f"The power prior is improper at the weight {value:g}, so it cannot be "
                    "normalised. Leave that weight out, or start from a proper initial prior."
                )
        return priors

    def _discounted(self, weight: float) -> pk.Distribution:
        model, initial, data = self.model, self.initial, self.model.validate(self.data)
        if isinstance(model, pk.Binomial) and isinstance(initial, pk.Beta):
            successes, failures = data.sum(), (model.n - data).sum()
            return pk.Beta(initial.alpha + weight * successes, initial.beta + weight * failures)
        if isinstance(model, pk.Poisson) and isinstance(initial, pk.Gamma):
            events, exposure = data.sum(), np.broadcast_to(model.exposure, data.shape).sum()
            return pk.Gamma(initial.shape + weight * events, rate=initial.rate + weight * exposure)
        if isinstance(model, pk.NormalMean):
            return initial.update(pk.NormalMean(sd=model.sd / np.sqrt(weight)), data)
        points = model.points if isinstance(model, pk.CustomModel) else ()
        tempered = pk.CustomModel(partial(_tempered, model, weight), model.support, points=points)
        return initial.update(tempered, data, allow_improper=True)


def _tempered(model: pk.Model, weight: float, theta: Any, data: Any) -> Any:
    return weight * model.log_likelihood(theta, data)
