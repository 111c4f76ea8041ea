"""What each family needs to be fitted. A member is a bare pair of numbers, which is quick."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import toolkit

Pair = tuple[float, float]

# scipy's Gamma functions are quicker than priorkit's, but above this shape their lower tail is off.
_LARGE_SHAPE = 1e5
# An sd typed at its limit leaves a Beta a size of about 1e-16, where exact arithmetic leaves none.
_ROUNDING = 1e-12


class FamilyFitter(ABC):
    """Finds the member of one family that has given quantiles, moments or sample size."""

    name: str
    support: Pair = (-math.inf, math.inf)
    # Whether it has a second parameter, and whether its members are truncated.
    has_shape, is_cut = True, False

    def inside(self, what: str, value: Any) -> float:
        """`value` as a float, if it is strictly inside the support."""
        result, (low, high) = toolkit.checked_number(what, value), self.support
        if not low < result < high:
            raise pk.InfeasibleError(
                f"{what} of a {self.name} must lie strictly between {low:g} and {high:g}, "
                f"not at {result:g}"
            )
        return result

    @abstractmethod
    def build(self, pair: Pair) -> pk.Distribution: ...

    @abstractmethod
    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values: ...

    def misses(self, pair: Pair, probabilities: pk.Array, values: pk.Array) -> pk.Values:
        """How far the member is from each quantile, in normal scores."""
        return special.ndtri(self.cdf(pair, values)) - special.ndtri(probabilities)

    def log_masses(self, pair: Pair, lows: pk.Array, highs: pk.Array) -> pk.Values:
        """Each bin's log probability, from the nearer tail so that a stray chip still counts."""
        member, ends = self.build(pair), np.stack([lows, highs])
        left, logs = member.cdf(lows) < 0.5, np.empty(ends.shape)
        logs[:, left] = member.logcdf(ends[:, left])
        logs[:, ~left] = member.logsf(ends[::-1, ~left])
        return toolkit.log_difference(logs[1], logs[0])

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        """A member with this mean or mode. If it is narrow, its sd is about `spread`."""
        return centre, spread

    def with_scale(self, scale: float) -> Pair:
        """The member of a family that has no other parameter."""
        raise NotImplementedError

    @abstractmethod
    def through(self, probabilities: Pair, values: Pair) -> Pair:
        """The member with these two quantiles."""

    @abstractmethod
    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        """A member about `shift` spreads to the right, and `exp(firmness)` times as precise.

        A search in these terms is well scaled however narrow or lopsided the member is.
        """

    @abstractmethod
    def with_moments(self, mean: float, sd: float) -> Pair: ...

    @abstractmethod
    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        """The member worth `size` observations, each of standard deviation `sd`."""


def _through(
    solve: Callable[[float, float, tuple[float, float, float]], Pair],
    probabilities: Pair,
    values: Pair,
) -> Pair:
    """What one of the toolkit's solvers gives, or NaN if floats cannot hold it."""
    below, up_to_high = map(float, probabilities)
    try:
        return solve(
            float(values[0]), float(values[1]), (below, up_to_high - below, 1 - up_to_high)
        )
    except (ArithmeticError, pk.BayesError):
        return math.nan, math.nan


def needs_no_sd(sd: float | None, family: str, unit: str) -> None:
    if sd is not None:
        raise pk.BayesError(
            f"a {family}'s size is counted in {unit}, so it takes no observation_sd"
        )


class BetaFitter(FamilyFitter):
    name = "Beta"
    support = (0.0, 1.0)

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.Beta(*pair)

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return special.betainc(*pair, x)

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        return _through(toolkit.beta_through, probabilities, values)

    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        alpha, beta = pair
        return (
            alpha * np.exp(firmness + shift / math.sqrt(1 + alpha)),
            beta * np.exp(firmness - shift / math.sqrt(1 + beta)),
        )

    def with_moments(self, mean: float, sd: float) -> Pair:
        size = (mean / sd) * ((1 - mean) / sd) - 1  # alpha + beta
        if not size > _ROUNDING:
            raise pk.InfeasibleError(
                f"a Beta with mean {mean:g} has an sd below {math.sqrt(mean * (1 - mean)):.6g}, "
                f"so none has sd {sd:g}"
            )
        return mean * size, (1 - mean) * size

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        needs_no_sd(sd, self.name, "trials")
        if not is_mode:
            return centre * size, (1 - centre) * size
        if size <= 2:
            raise pk.InfeasibleError(
                f"a Beta has a peak between 0 and 1 only if its size, alpha + beta, is above 2, "
                f"and {size:g} is not"
            )
        return 1 + centre * (size - 2), 1 + (1 - centre) * (size - 2)

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        size = (centre / spread) * ((1 - centre) / spread)
        return is_mode + centre * size, is_mode + (1 - centre) * size


class GammaFitter(FamilyFitter):
    name = "Gamma"
    support = (0.0, math.inf)

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.Gamma(pair[0], rate=pair[1])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        shape, rate = pair
        if _LARGE_SHAPE < shape < math.inf:
            return pk.Gamma(shape, rate=1).cdf(rate * x)
        return special.gammainc(shape, rate * x)

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        return _through(toolkit.gamma_through, probabilities, values)

    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        shape, rate = pair
        spread = math.sqrt(1 + shape) / shape  # about the sd of the logarithm
        return shape * np.exp(firmness), rate * np.exp(firmness - shift * spread)

    def with_moments(self, mean: float, sd: float) -> Pair:
        ratio = mean / sd
        return ratio * ratio, ratio / sd

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        needs_no_sd(sd, self.name, "units of Poisson exposure")
        return centre * size + (1 if is_mode else 0), size

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        return self.with_size(centre, is_mode, centre / spread / spread, None)


class NormalFitter(FamilyFitter):
    name = "Normal"

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.Normal(pair[0], sd=pair[1])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return special.ndtr((x - pair[0]) / pair[1])

    def _standard_quantiles(self, probabilities: Pair) -> pk.Values:
        return special.ndtri(probabilities)

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        low, high = self._standard_quantiles(probabilities)
        scale = (values[1] - values[0]) / (high - low)
        return (values[0] * high - values[1] * low) / (high - low), scale

    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        location, scale = pair
        return location + shift * scale, scale * np.exp(-firmness / 2)

    def with_moments(self, mean: float, sd: float) -> Pair:
        return mean, sd

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        return self.with_moments(centre, self._standard_error(size, sd))

    def _standard_error(self, size: float, sd: float | None) -> float:
        if sd is None:
            raise pk.BayesError(
                f"what a sample size means for a {self.name} depends on how noisy one observation "
                "is: give observation_sd"
            )
        return sd / math.sqrt(size)


class LogNormalFitter(NormalFitter):
    name = "LogNormal"
    support = (0.0, math.inf)

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.LogNormal(pair[0], sigma=pair[1])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return super().cdf(pair, np.log(x))

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        return super().through(probabilities, (math.log(values[0]), math.log(values[1])))

    def with_moments(self, mean: float, sd: float) -> Pair:
        variance = float(np.logaddexp(0, 2 * (math.log(sd) - math.log(mean))))
        return math.log(mean) - variance / 2, math.sqrt(variance)

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        sigma = self._standard_error(size, sd)
        return math.log(centre) + sigma * sigma * (1 if is_mode else -0.5), sigma

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        return self.with_size(centre, is_mode, 1, math.log1p(spread / centre))


class StudentTFitter(NormalFitter):
    name = "StudentT"

    def __init__(self, df: float) -> None:
        self.df = df

    def build(self, pair: Pair) -> pk.Distribution:
        return pk.StudentT(self.df, pair[0], scale=pair[1])

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        return special.stdtr(self.df, (x - pair[0]) / pair[1])

    def _standard_quantiles(self, probabilities: Pair) -> pk.Values:
        return special.stdtrit(self.df, probabilities)

    def with_moments(self, mean: float, sd: float) -> Pair:
        if self.df <= 2:
            raise pk.InfeasibleError(
                f"a StudentT with df={self.df:g} has no finite sd: raise df above 2, or state "
                "quantiles"
            )
        return mean, sd * math.sqrt(1 - 2 / self.df)

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        if self.df <= 1 and not is_mode:
            raise pk.InfeasibleError(f"a StudentT with df={self.df:g} has no mean: fix its mode")
        return centre, spread
