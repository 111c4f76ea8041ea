"""The half-normal distribution."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.families.base import SinglePeaked
from priorkit.toolkit.arguments import checked
from priorkit.toolkit.arrays import POSITIVE, Array, Values


class HalfNormal(SinglePeaked):
    """The size of a normal value with mean 0, whose standard deviation is `scale`.

    >>> round(HalfNormal(scale=1).sf(1.96), 3)
    0.05
    """

    scale: Values
    _fields = ("scale",)
    _support = POSITIVE

    def __init__(self, *, scale: ArrayLike) -> None:
        self._set(scale=checked("scale", scale, "positive"))

    def _logpdf(self, x: Array) -> Values:
        return -np.square(x / self.scale) / 2 - np.log(self.scale) - math.log(math.pi / 2) / 2

    def _log_tail(self, x: Array, upper: bool) -> Values:
        if upper:
            return scipy.special.log_ndtr(-x / self.scale) + math.log(2)
        return np.log(scipy.special.erf(x / self.scale / math.sqrt(2)))

    def _quantile(self, q: Array, upper: bool) -> Values:
        inverse = scipy.special.erfcinv if upper else scipy.special.erfinv
        return self.scale * math.sqrt(2) * inverse(q)

    def _mean(self) -> Values:
        return self.scale * math.sqrt(2 / math.pi)

    _typical = _mean

    def _std(self) -> Values:
        return self.scale * math.sqrt(1 - 2 / math.pi)

    def _entropy(self) -> Values:
        return np.log(self.scale) + (1 + math.log(math.pi / 2)) / 2

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self.scale * np.abs(rng.standard_normal(shape))

    def _summit(self) -> Values:
        return 0 * self.scale

    def _scipy(self, stats: Any) -> Any:
        return stats.halfnorm(scale=self.scale)
