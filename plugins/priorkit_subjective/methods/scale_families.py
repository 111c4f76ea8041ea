"""The families that suit a standard deviation or a variance."""

import math

import numpy as np
from scipy import special

import priorkit as pk
from priorkit_subjective.methods.families import FamilyFitter, GammaFitter, Pair, needs_no_sd


class InverseGammaFitter(GammaFitter):
    name = "InverseGamma"

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.InverseGamma(pair[0], scale=pair[1])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        if 1e5 < pair[0] < math.inf:
            return 1 - super().cdf(pair, 1 / x)
        return special.gammaincc(pair[0], pair[1] / x)

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        return super().through(
            (1 - probabilities[1], 1 - probabilities[0]), (1 / values[1], 1 / values[0])
        )

    def with_moments(self, mean: float, sd: float) -> Pair:
        shape = 2 + (mean / sd) ** 2
        return shape, mean * (shape - 1)

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        needs_no_sd(sd, self.name, "normal observations")
        if not is_mode and size <= 2:
            raise pk.InfeasibleError("an InverseGamma has a mean only if its size is above 2")
        return size / 2, centre * (size / 2 + (1 if is_mode else -1))

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        firmness = (centre / spread) ** 2
        if is_mode:
            return firmness, centre * (firmness + 1)
        return firmness + 1, centre * firmness


class _ScaleOnly(FamilyFitter):
    """A family of one parameter, which is the first of its pair."""

    support = (0.0, math.inf)
    has_shape = False

    def with_scale(self, scale: float) -> Pair:
        return scale, 0.0

    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        return pair[0] * np.exp(shift), 0.0

    def _refusal(self, what: str) -> pk.BayesError:
        return pk.BayesError(f"a {self.name} has one parameter, so it cannot meet {what}")

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        raise self._refusal("two quantiles")

    def with_moments(self, mean: float, sd: float) -> Pair:
        raise self._refusal("both a mean and an sd: give one")

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        raise self._refusal("both a centre and a sample size")


class ExponentialFitter(_ScaleOnly):
    name = "Exponential"

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.Exponential(scale=pair[0])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return -np.expm1(-x / pair[0])


class HalfNormalFitter(_ScaleOnly):
    name = "HalfNormal"

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.HalfNormal(scale=pair[0])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return special.erf(x / pair[0] / math.sqrt(2))
