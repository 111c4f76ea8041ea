"""A prior used as an estimator: its posterior mean for many sets of data, at the price of a few."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.likelihoods import GammaLikelihood, Likelihood, NormalLikelihood
from priorkit.bayes.models.base import Model
from priorkit.bayes.updating.bayes_rule import condition, matched_to_model
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Function, floats
from priorkit.toolkit.chebyshev import fitted

# A polynomial costs up to 65 posteriors, so a stretch with fewer points is not worth one.
_WORTH_FITTING = 40


class MeanCurve:
    """The posterior mean as a function of a statistic, fitted a stretch at a time.

    Under these likelihoods it is analytic whatever the prior, so polynomials follow it closely.
    """

    def __init__(self, prior: Distribution, likelihood: NormalLikelihood | GammaLikelihood) -> None:
        self.prior, self.likelihood = prior, likelihood
        self.known: dict[float, float] = {}
        self.pieces: dict[tuple[float, float], Function | None] = {}

    def _exactly(self, statistics: Array) -> Array:
        for value in set(statistics.tolist()) - self.known.keys():
            if isinstance(self.likelihood, NormalLikelihood):
                likelihood: Likelihood = dataclasses.replace(self.likelihood, centre=value)
            else:
                likelihood = dataclasses.replace(self.likelihood, total=math.exp(value))
            if (step := condition(self.prior, likelihood)) is None:
                raise BayesError(f"some of the data is impossible under {self.prior!r}")
            self.known[value] = step.posterior.mean()
        return floats([self.known[value] for value in statistics.tolist()])

    def _piece(self, low: float, high: float) -> Function | None:
        if (low, high) not in self.pieces:
            # A mean that hardly moves, as near a spike, must keep its own digits.
            means = self._exactly(np.linspace(low, high, 5))
            tolerance = 1e-8 * np.abs(np.diff(means)).min() + 1e-14 * np.abs(means).max()
            self.pieces[low, high] = fitted(self._exactly, low, high, tolerance)
        return self.pieces[low, high]

    def _within(self, x: Array, low: float, high: float, splits: int) -> Array:
        if len(x) < _WORTH_FITTING and (low, high) not in self.pieces:
            return self._exactly(x)
        if (piece := self._piece(low, high)) is not None:
            return floats(piece(x))
        if not splits:
            return self._exactly(x)
        middle, means = low / 2 + high / 2, np.empty(len(x))
        means[x < middle] = self._within(x[x < middle], low, middle, splits - 1)
        means[x >= middle] = self._within(x[x >= middle], middle, high, splits - 1)
        return means

    def __call__(self, statistics: Array, around: float | None = None) -> Array:
        """The stretches lie on a lattice, which every call shares, with one centred on `around`."""
        likelihood = self.likelihood
        width = 8 * (
            likelihood.sd
            if isinstance(likelihood, NormalLikelihood)
            else min(likelihood.count**-0.5, 1)
        )
        start = (around or 0.0) - width / 2
        cells, means = np.floor((statistics - start) / width), np.empty(len(statistics))
        for cell in np.unique(cells).tolist():
            low = start + cell * width
            means[cells == cell] = self._within(statistics[cells == cell], low, low + width, 3)
        return means


class PosteriorMeans:
    """The posterior mean under one prior and model, for each of many sets of data."""

    def __init__(self, prior: Distribution, model: Model) -> None:
        self.prior, self.model = prior, model
        self._curves: dict[Likelihood, MeanCurve] = {}
        self._known: dict[Likelihood, Any] = {}

    def _likelihood(self, data: Any) -> Likelihood | None:
        """The likelihood, unless the model must treat this data in a way of its own."""
        model, observations = self.model._informative_data(self.prior, data)
        if not len(observations) or model._exact_value(self.prior, observations):
            return None
        return model._likelihood(observations)

    def _once(self, likelihood: Likelihood | None, data: Any) -> Any:
        """Counts recur, and so do their posteriors."""
        if likelihood is None or likelihood.is_custom:
            return self.prior.update(self.model, data).mean()
        if likelihood not in self._known:
            self._known[likelihood] = self.prior.update(self.model, data).mean()
        return self._known[likelihood]

    def __call__(self, samples: Sequence[Any] | Array, *, centred: bool = False) -> list[Any]:
        means: list[Any] = [None] * len(samples)
        families: dict[NormalLikelihood | GammaLikelihood, dict[int, float]] = {}
        smooth = not self.model.is_discrete and not self.prior._batch_shape
        for place, data in enumerate(samples):
            likelihood = self._likelihood(data)
            if smooth and isinstance(likelihood, NormalLikelihood):
                families.setdefault(NormalLikelihood(0.0, likelihood.sd), {})[place] = (
                    likelihood.centre
                )
            elif (
                smooth
                and isinstance(likelihood, GammaLikelihood)
                and 0 < likelihood.total < math.inf
            ):
                unit = GammaLikelihood(likelihood.count, 1.0, likelihood.power)
                families.setdefault(unit, {})[place] = math.log(likelihood.total)
            else:
                means[place] = self._once(likelihood, data)
        for family, members in families.items():
            if family not in self._curves:
                self._curves[family] = MeanCurve(matched_to_model(self.prior, self.model), family)
            statistics = floats(list(members.values()))
            values = self._curves[family](statistics, np.median(statistics) if centred else None)
            for place, value in zip(members, values.tolist(), strict=True):
                means[place] = value
        return means
