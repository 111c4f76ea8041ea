"""A distribution's mean, sd and interval, shown to as many digits as its spread deserves."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Interval


def to_resolution(value: float | None, spread: float) -> str:
    """The value to a hundredth of `spread` or better; a word if it is not a finite number."""
    if value is None:
        return "not computable"
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "infinite" if value > 0 else "-infinite"
    if not 0 < spread < math.inf:
        return f"{value:.6g}"
    decimals = 2 - math.floor(math.log10(spread))
    if -6 < decimals <= 8:
        return f"{value:z.{max(decimals, 0)}f}"
    digits = decimals + math.floor(math.log10(abs(value))) + 1 if value else 1
    return f"{value:.{min(max(digits, 2), 16)}g}"


@dataclass(frozen=True)
class Summary:
    """A moment is inf if infinite, nan if undefined, and None if it could not be computed."""

    mean: float | None
    sd: float | None
    median: float
    interval: Interval

    @property
    def spread(self) -> float:
        return (self.interval[1] - self.interval[0]) / 4

    def cells(self, spread: float | None = None) -> tuple[str, str, str]:
        spread = self.spread if spread is None else spread
        mean, sd, low, high = (
            to_resolution(v, spread) for v in (self.mean, self.sd, *self.interval)
        )
        return mean, sd, f"[{low}, {high}]"


@np.errstate(all="ignore")
def summarise(distribution: Distribution) -> Summary:
    def attempt(moment: Callable[[], float]) -> float | None:
        try:
            return float(moment())
        except AccuracyError:
            return None

    return Summary(
        attempt(distribution._mean),
        attempt(distribution._std),
        distribution.median(),
        distribution.interval(0.95),
    )
