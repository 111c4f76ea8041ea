"""Likelihoods, reduced to their sufficient statistics.

Calling one gives the log-likelihood up to a constant. Where it can, it is measured from its
maximum, so that a billion observations still leave digits for its shape.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy

from priorkit.toolkit.arrays import (
    POSITIVE,
    REAL_LINE,
    UNIT_INTERVAL,
    Array,
    Interval,
    Values,
    floats,
)
from priorkit.toolkit.special import binomial_deviance, deviance

_STANDARD_ERRORS = floats([-8, -5, -3, -1.5, 0, 1.5, 3, 5, 8])


def log_product(first: Values, second: Values) -> Array:
    """The sum of two logs, where zero times anything, even an overflow, is zero."""
    return np.where(np.fmin(first, second) == -np.inf, -np.inf, first + second)


class Likelihood:
    """What a model makes of its data, and all that Bayes' rule needs to know of either."""

    def __call__(self, theta: Array) -> Values:
        raise NotImplementedError

    @property
    def support(self) -> Interval:
        """Outside this the likelihood is zero."""
        return REAL_LINE

    @property
    def anchors(self) -> tuple[float, ...]:
        """Places inside the support where it may jump."""
        return ()

    @property
    def is_custom(self) -> bool:
        """Whether it calls a user's function, of whose shape nothing is known."""
        return False

    @property
    def is_log_concave(self) -> bool:
        """Whether that is known of it. Under a normal prior the posterior then has one peak."""
        return False

    def reference(self) -> Values:
        """A parameter at which the likelihood is positive and finite: its maximum, if possible."""
        raise NotImplementedError

    def landmarks(self) -> Array:
        """A few points that mark out where it is high."""
        return np.empty(0)

    def times(self, other: Likelihood) -> Likelihood | None:
        """Both likelihoods as one, if their statistics add up."""
        return None

    # The rest matters only for a user's own likelihood.

    @property
    def size(self) -> int:
        """How many numbers a call goes through for each theta."""
        return 0

    def probes(self) -> Array:
        """More places at which it may have a peak."""
        return np.empty(0)

    def objections(self, theta: Array) -> Array:
        """Where it is zero: a count that falls toward the values at which it is not."""
        return np.zeros(len(theta))

    def remember(self, theta: Array) -> Array:
        """Its values at a few points, to which it is held from now on."""
        return floats(self(theta))

    def confirm(self, theta: Array) -> bool:
        """Whether its short cuts are right at these points. Any not shown to be is given up."""
        return True


@dataclass(frozen=True)
class BetaLikelihood(Likelihood):
    """theta^successes (1 - theta)^failures."""

    successes: float
    failures: float
    support = UNIT_INTERVAL

    def __call__(self, theta: Array) -> Values:
        if self.successes + self.failures < 1000:
            return scipy.special.xlogy(self.successes, theta) + scipy.special.xlog1py(
                self.failures, -theta
            )
        return -binomial_deviance(self.successes, self.failures, theta)

    def reference(self) -> Values:
        return (self.successes + 0.5) / (self.successes + self.failures + 1)

    def landmarks(self) -> Array:
        p = self.reference()
        error = math.sqrt(p * (1 - p) / (self.successes + self.failures + 1))
        return floats(p + error * _STANDARD_ERRORS)

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, BetaLikelihood):
            return None
        return BetaLikelihood(self.successes + other.successes, self.failures + other.failures)


@dataclass(frozen=True)
class GammaLikelihood(Likelihood):
    """r^count exp(-total r), where r = theta^power: -1 for a variance, -2 for a scale."""

    count: float
    total: float
    power: float = 1.0
    support = POSITIVE

    def __call__(self, theta: Array) -> Values:
        if self.total == 0:
            return scipy.special.xlogy(self.count * self.power, theta)
        return -deviance(self.count, self.total * np.power(theta, self.power))

    def reference(self) -> Values:
        return ((self.count + 0.5) / self.total) ** (1 / self.power) if self.total else 1.0

    def landmarks(self) -> Array:
        error = 1 / math.sqrt(self.count + 1) / self.power
        return floats(self.reference() * np.exp(error * _STANDARD_ERRORS))

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, GammaLikelihood) or other.power != self.power:
            return None
        return GammaLikelihood(self.count + other.count, self.total + other.total, self.power)


@dataclass(frozen=True)
class NormalLikelihood(Likelihood):
    """A bell around the estimate `centre`, whose standard error is `sd`."""

    centre: float
    sd: float

    def __call__(self, theta: Array) -> Values:
        z = (theta - self.centre) / self.sd
        return -0.5 * z * z

    def reference(self) -> Values:
        return self.centre

    def landmarks(self) -> Array:
        return self.centre + self.sd * _STANDARD_ERRORS

    def times(self, other: Likelihood) -> NormalLikelihood | None:
        if not isinstance(other, NormalLikelihood):
            return None
        sharp, vague = (self, other) if self.sd <= other.sd else (other, self)
        both = math.hypot(sharp.sd, vague.sd)
        pull = (sharp.sd / both) ** 2 * (vague.centre - sharp.centre)
        return NormalLikelihood(sharp.centre + pull, sharp.sd * (vague.sd / both))


@dataclass(frozen=True)
class EndpointLikelihood(Likelihood):
    """theta^-count, for theta at least the `largest` observation."""

    count: float
    largest: float

    def __call__(self, theta: Array) -> Values:
        logs = -self.count * (np.log(theta) - math.log(self.reference()))
        near = -self.count * np.log1p((theta - self.reference()) / self.reference())
        logs = np.where(np.abs(logs) < self.count, near, logs)
        return np.where(theta >= self.largest, logs, -np.inf)

    @property
    def support(self) -> Interval:
        return self.largest, math.inf

    def reference(self) -> Values:
        return self.largest or 1.0

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, EndpointLikelihood):
            return None
        return EndpointLikelihood(self.count + other.count, max(self.largest, other.largest))


@dataclass(frozen=True)
class DirichletLikelihood(Likelihood):
    counts: tuple[float, ...]

    def __call__(self, theta: Array) -> Values:
        counts = floats(self.counts)
        logs = -deviance(counts, counts.sum() * theta).sum(axis=-1)
        on_simplex = (theta >= 0).all(axis=-1) & (abs(theta.sum(axis=-1) - 1) < 1e-9)
        return np.where(on_simplex, logs, -np.inf)

    def reference(self) -> Values:
        return (floats(self.counts) + 0.5) / (sum(self.counts) + len(self.counts) / 2)


@dataclass(frozen=True)
class NormalSampleLikelihood(Likelihood):
    """For (mean, precision): a sample's size, mean, and sum of squares about that mean."""

    count: float
    centre: float
    squares: float

    def __call__(self, theta: Array) -> Values:
        mean, precision = theta[..., 0], theta[..., 1]
        offset = self.count * precision * (mean - self.centre) ** 2 / 2
        logs = GammaLikelihood(self.count / 2, self.squares / 2)(precision) - offset
        return np.where(precision > 0, logs, -np.inf)

    def reference(self) -> Values:
        return floats([self.centre, self.count / self.squares if self.squares else 1])

    @property
    def points(self) -> list[Array]:
        return [self.reference()]


@dataclass(frozen=True)
class RangeLikelihood(Likelihood):
    """For both ends of a uniform: a sample's size, least value and greatest value."""

    count: float
    least: float
    greatest: float

    def __call__(self, theta: Array) -> Values:
        a, b = theta[..., 0], theta[..., 1]
        logs = -self.count * np.log((b - a) / (self.greatest - self.least or 1))
        return np.where((a <= self.least) & (b >= self.greatest), logs, -np.inf)

    def reference(self) -> Values:
        margin = 0 if self.least < self.greatest else 1 + abs(self.least)
        return floats([self.least - margin, self.greatest + margin])

    @property
    def points(self) -> list[Array]:
        return [self.reference() + floats([-1, 1]) * (self.greatest - self.least) / self.count]
