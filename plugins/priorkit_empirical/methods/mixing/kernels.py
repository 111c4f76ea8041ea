"""Each model's likelihood on a scale t where a group's standard error is 1 / sqrt(its size).

A likelihood is divided by its own peak. On this scale it is smooth at the ends of the range too.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from scipy import special

import priorkit as pk
from priorkit_empirical.methods.group_models.base import Groups, Pair
from priorkit_empirical.methods.group_models.beta_binomial import BinomialGroups
from priorkit_empirical.methods.group_models.gamma_poisson import PoissonGroups

# This stands in for 0, whose logarithm cannot be multiplied by a count of 0.
_ALL_BUT_ZERO = 1e-100


class Kernel(ABC):
    """Groups are given by what they `observed` and their `sizes`; tables have a row for each t."""

    ends: ClassVar[tuple[float, float]]
    # This many standard errors from its peak, a likelihood is below 1e-20.
    reach: ClassVar[float] = 14.0

    @abstractmethod
    def estimates(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        """The t at which each likelihood peaks."""

    @abstractmethod
    def parameter(self, t: pk.Array) -> pk.Array: ...

    @abstractmethod
    def log_peaks(self, observed: pk.Array, sizes: pk.Array) -> pk.Values: ...

    @abstractmethod
    def logs(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> pk.Values: ...

    @abstractmethod
    def derivatives(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> Pair:
        """The first and second of `logs`, by t."""

    def rounding(self, observed: pk.Array, sizes: pk.Array) -> float:
        """A bound on the rounding error of `logs` near a peak."""
        return float(2e-15 * observed.max())


class _Normal(Kernel):
    ends, reach = (-math.inf, math.inf), 10.0

    def estimates(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return observed

    def parameter(self, t: pk.Array) -> pk.Array:
        return t

    def log_peaks(self, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        return np.log(sizes / (2 * np.pi)) / 2

    def logs(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        logs = observed - t[:, None]
        logs *= logs
        logs *= -sizes / 2
        return logs

    def derivatives(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> Pair:
        return (observed - t[:, None]) * sizes, -sizes

    def rounding(self, observed: pk.Array, sizes: pk.Array) -> float:
        return float(np.max(sizes * np.spacing(observed) ** 2))


class _Poisson(Kernel):
    """t is twice the square root of the rate."""

    ends = (0.0, math.inf)

    def estimates(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return 2 * np.sqrt(observed / sizes)

    def parameter(self, t: pk.Array) -> pk.Array:
        return np.square(t / 2)

    def log_peaks(self, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        return pk.PoissonCount(observed).logpmf(observed)

    def logs(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        rate = self.parameter(np.maximum(t, _ALL_BUT_ZERO))
        peaks = special.xlogy(observed, observed / np.maximum(sizes, 1e-300)) - observed
        terms = np.column_stack([np.log(rate), -rate, -np.ones(len(t))])
        return terms @ np.array([observed, sizes, peaks])

    def derivatives(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> Pair:
        t, counts = np.maximum(t, _ALL_BUT_ZERO), np.array([observed, sizes])
        first, second = [2 / t, -t / 2], [-2 / t**2, np.full(len(t), -0.5)]
        return np.column_stack(first) @ counts, np.column_stack(second) @ counts


class _Binomial(Kernel):
    """t is twice the arcsine of the square root of the proportion."""

    ends = (0.0, math.pi)

    def estimates(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return 2 * np.arctan2(np.sqrt(observed), np.sqrt(sizes - observed))

    def parameter(self, t: pk.Array) -> pk.Array:
        return np.square(np.sin(t / 2))

    def log_peaks(self, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        return pk.BinomialCount(sizes, observed / sizes).logpmf(observed)

    def _sine_and_cosine(self, t: pk.Array) -> Pair:
        sine, cosine = np.maximum(np.sin([t / 2, (np.pi - t) / 2]), _ALL_BUT_ZERO)
        return sine, cosine

    def logs(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        counts = np.array([observed, sizes - observed])
        peaks = special.xlogy(counts, counts / np.maximum(sizes, 1)).sum(axis=0)
        sine, cosine = self._sine_and_cosine(t)
        log_failure = np.where(t < 1, np.log1p(-(np.minimum(sine, 0.9) ** 2)), 2 * np.log(cosine))
        terms = np.column_stack([2 * np.log(sine), log_failure, -np.ones(len(t))])
        return terms @ np.vstack([counts, peaks])

    def derivatives(self, t: pk.Array, observed: pk.Array, sizes: pk.Array) -> Pair:
        (sine, cosine), counts = self._sine_and_cosine(t), np.array([observed, sizes - observed])
        first, second = [cosine / sine, -sine / cosine], [-0.5 / sine**2, -0.5 / cosine**2]
        return np.column_stack(first) @ counts, np.column_stack(second) @ counts


def kernel_for(groups: Groups) -> Kernel:
    if isinstance(groups, BinomialGroups):
        return _Binomial()
    return _Poisson() if isinstance(groups, PoissonGroups) else _Normal()
