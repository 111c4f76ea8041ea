"""Work out a case study's quantities from one prior and one student's data."""

import math
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.pairs.arithmetic import difference
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.models.base import Model
from priorkit.bayes.updating.many_groups import log_marginals
from priorkit.errors import GraderError
from priorkit.teaching.authoring.case_parts import (
    Chance,
    Conclusion,
    Expression,
    Fit,
    Interval,
    Linear,
    Mean,
    Quantile,
    Quantity,
)
from priorkit.teaching.judging.case_studies.variants import Data, as_arrays
from priorkit.toolkit.arrays import Array, Values

CHANCE_WITHIN = 0.01
RELATIVE_WITHIN = 0.02
# A quantile of counts jumps, so either side of a jump this near to its probability is right.
_JUMP_WITHIN = 0.005

Band = tuple[float, float]


@lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "<expression>", "eval")


class Expressions:
    """An author's expressions, on one variant. They come from a plugin, never from a student."""

    def __init__(self, data: Data) -> None:
        self.data = data
        self._names = {"pk": sys.modules["priorkit"], "np": np, **as_arrays(data)}
        self._values: dict[str, Any] = {}

    def __call__(self, expression: Expression) -> Any:
        if not isinstance(expression, str):
            return expression
        if expression not in self._values:
            try:
                self._values[expression] = eval(_compiled(expression), self._names)
            except Exception as error:
                raise GraderError(f"the expression {expression!r} raised {error!r}") from error
        return self._values[expression]

    def pairs(self, sample: str) -> Sequence[tuple[Model, Any]]:
        """Each model with its observations. The empty text is no sample."""
        value = self(sample) if sample else []
        return value if isinstance(value, list) else [value]


class Analysis:
    """What follows from `prior` and `sample`. With no sample, quantities are of the prior.

    `predicting` takes the place of the model in every prediction, or maps some to others.
    """

    def __init__(
        self,
        prior: Distribution,
        expressions: Expressions,
        sample: str = "",
        predicting: str | Mapping[str, str] = "",
    ) -> None:
        self.prior, self.evaluate, self.sample = prior, expressions, sample
        self._predicting = predicting
        self._laws: dict[tuple[object, ...], Distribution] = {}
        self._updated: dict[tuple[str, str], Distribution] = {}
        self._values: dict[Quantity | Fit, list[float]] = {}

    def belief(self, quantity: Quantity) -> Distribution:
        """The distribution of the parameter that a quantity rests on."""
        which = quantity.rival, quantity.after or self.sample
        if which not in self._updated:
            belief = self.evaluate(quantity.rival) if quantity.rival else self.prior
            for model, observed in self.evaluate.pairs(which[1]):
                belief = belief.update(model, observed)
            self._updated[which] = belief
        return self._updated[which]

    def distribution(self, quantity: Quantity) -> Distribution:
        """The distribution of the one number that a quantity summarises."""
        which = quantity.rival, quantity.after, quantity.predicting, quantity.of
        if which not in self._laws:
            law = self.belief(quantity)
            if quantity.predicting:
                law = law.predictive(self._predicted(quantity))
            elif quantity.of:
                law = self._linear(law, quantity.of)
            elif isinstance(law, Joint):
                raise GraderError(f"the model has several parameters, so {quantity} needs of=")
            self._laws[which] = law
        return self._laws[which]

    def _predicted(self, quantity: Quantity) -> Any:
        """The model of the new observation that a quantity is about."""
        right, instead = quantity.predicting, self._predicting
        if isinstance(instead, str):
            return self.evaluate(instead or right)
        return self.evaluate(instead.get(right, right))

    def _linear(self, belief: Distribution, of: Linear) -> Distribution:
        weights = np.array(self.evaluate(of.weights), dtype=float)
        if not isinstance(belief, Joint) or weights.shape != (len(belief.names),):
            raise GraderError(f"{of.called} needs a weight for each of several parameters")
        law = _weighted_sum(belief, weights)
        return law.transform(of.then) if of.then else law

    def values(self, quantity: Quantity | Fit) -> list[float]:
        """One number, or two for an interval."""
        if quantity not in self._values:
            if isinstance(quantity, Fit):
                self._values[quantity] = [self._fit(quantity)]
            else:
                self._values[quantity] = self.summary(self.distribution(quantity), quantity)
        return self._values[quantity]

    def _fit(self, fit: Fit) -> float:
        logs = log_marginals(self.prior, self.evaluate.pairs(fit.groups))
        return float(np.exp(math.fsum(logs) - self.evaluate(fit.best)))

    def summary(self, distribution: Distribution, quantity: Quantity) -> list[float]:
        match quantity:
            case Chance():
                return [_chance(distribution, *self.bounds(quantity))]
            case Mean():
                return [float(quiet_mean(distribution))]
        return [float(distribution.ppf(level)) for level in _levels(quantity)]

    def bounds(self, chance: Chance) -> Band:
        return float(self.evaluate(chance.above)), float(self.evaluate(chance.at_most))

    def accepts(self, conclusion: Conclusion, stated: Sequence[float]) -> bool:
        quantity = conclusion.quantity
        if isinstance(quantity, Chance | Mean):
            low, high = self.band(conclusion)
            return low <= stated[0] <= high
        # It is much quicker to see whether the quantile is near a number than to find it.
        law = self.distribution(quantity)
        slack = _JUMP_WITHIN if law.has_point_masses else 1e-9
        for value, level in zip(stated, _levels(quantity), strict=True):
            low, high = _truths_for(conclusion, value)
            below, up_to = law.cdf([np.nextafter(low, -np.inf), high])
            if not below - slack <= level <= up_to + slack:
                return False
        return True

    def band(self, conclusion: Conclusion) -> Band:
        """The range of right answers to a conclusion that is one number."""
        quantity = conclusion.quantity
        low = high = self.values(quantity)[0]
        law = self.distribution(quantity)
        if isinstance(quantity, Chance) and not quantity.predicting and law.has_point_masses:
            # A prior on a grid may have a point on the threshold, which is on neither side.
            above, at_most = self.bounds(quantity)
            step = 1e-9 * max(abs(each) for each in (above, at_most, 0) if math.isfinite(each))
            low, high = (_chance(law, above + by, at_most - by) for by in (step, -step))
        return widened(conclusion, (low, high))


def quiet_mean(law: Distribution) -> Values:
    """It is nan if there is none. A warning of the judge's own would show in a student's check."""
    return law._summary("mean", law._mean)


def _weighted_sum(joint: Joint, weights: Array) -> Distribution:
    used = np.flatnonzero(weights).tolist()
    # Each independent part is judged by itself, even if another is improper.
    part = joint.parts.__getitem__ if isinstance(joint, Independent) else joint.marginal
    if len(used) == 1 or (len(used) == 2 and isinstance(joint, Independent)):
        first, *rest = (part(at) if weights[at] == 1 else part(at) * weights[at] for at in used)
        return difference(first, -rest[0]) if rest else first
    return joint.transform(lambda theta: sum(weights[at] * theta[at] for at in used))


def _truths_for(conclusion: Conclusion, stated: float) -> Band:
    """The values for which a stated quantile is right."""
    if conclusion.within is not None:
        return widened(conclusion, (stated, stated))
    low, high = sorted(stated / (1 + sign * RELATIVE_WITHIN) for sign in (1, -1))
    return low, high


def widened(conclusion: Conclusion, band: Band) -> Band:
    low, high = band
    return low - tolerance(conclusion, low), high + tolerance(conclusion, high)


def tolerance(conclusion: Conclusion, value: float) -> float:
    """With a hair to spare, so that a number rounded to just that much is inside."""
    within = conclusion.within
    if within is None:
        is_chance = isinstance(conclusion.quantity, Chance)
        within = CHANCE_WITHIN if is_chance else RELATIVE_WITHIN * abs(value)
    return within * (1 + 1e-9) if math.isfinite(within) else 0.0


def _chance(distribution: Distribution, above: float, at_most: float) -> float:
    if at_most == math.inf:
        return float(distribution.sf(above))
    below = 0.0 if above == -math.inf else distribution.cdf(above)
    return max(0.0, float(distribution.cdf(at_most) - below))


def _levels(quantity: Quantity) -> list[float]:
    if isinstance(quantity, Interval):
        return [(1 - quantity.mass) / 2, (1 + quantity.mass) / 2]
    assert isinstance(quantity, Quantile)
    return [quantity.probability]
