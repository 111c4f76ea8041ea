"""A coordinate that stretches any interval over the whole real line."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

import priorkit as pk


@dataclass(frozen=True)
class Coordinate:
    """u is logarithmic toward both ends of (low, high), so a power law is a straight line in it."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise pk.BayesError(f"a range needs low < high, not ({self.low:g}, {self.high:g})")

    def of(self, values: ArrayLike) -> pk.Array:
        x = np.asarray(values, dtype=float)
        if math.isinf(self.low) and math.isinf(self.high):
            return np.asarray(np.arcsinh(x))
        above = np.log(x - self.low) if math.isfinite(self.low) else 0.0
        below = np.log(self.high - x) if math.isfinite(self.high) else 0.0
        return np.asarray(above - below)

    def point(self, coordinates: ArrayLike) -> pk.Array:
        u = np.asarray(coordinates, dtype=float)
        if math.isinf(self.low):
            return np.asarray(np.sinh(u) if math.isinf(self.high) else self.high - np.exp(-u))
        if math.isinf(self.high):
            return np.asarray(self.low + np.exp(u))
        gap = (self.high - self.low) * special.expit(-np.abs(u))
        return np.asarray(np.where(u < 0, self.low + gap, self.high - gap))

    def log_stretch(self, u: pk.Array) -> pk.Array:
        """log dx/du."""
        if math.isinf(self.low):
            return np.logaddexp(u, -u) - math.log(2) if math.isinf(self.high) else -u
        if math.isinf(self.high):
            return u
        return math.log(self.high - self.low) - np.logaddexp(0, u) - np.logaddexp(0, -u)

    def limits(self, reach: float, floats: int) -> tuple[float, float]:
        """The range of u within `reach` of 0 that stays `floats` roundings clear of each end."""
        low, high = -reach, reach
        if math.isfinite(self.low):
            low = max(low, float(self.of(self.low + floats * math.ulp(self.low))))
        if math.isfinite(self.high):
            high = min(high, float(self.of(self.high - floats * math.ulp(self.high))))
        return low, high
