"""Each built-in model's sufficient statistic, and what a prior predicts for it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import toolkit

# A positive statistic is followed no further from 1 than this, so that its square fits a float.
_FARTHEST = 1e140
# A range is narrow if it has this many counts, or is this share of the statistic's sd.
_FEW_COUNTS, NARROW = 30, 0.02


@dataclass(frozen=True)
class Statistic(ABC):
    name: str
    observed: float
    prior: pk.Distribution
    model: pk.Model

    @property
    @abstractmethod
    def limits(self) -> tuple[float, float]:
        """The range in which its values are searched."""

    @abstractmethod
    def log_density(self, t: pk.Array) -> pk.Array:
        """For counts, the log probability."""

    def log_height(self, t: pk.Array) -> pk.Array:
        """The log of how probable each value is, up to a constant."""
        return self.log_density(t)

    @abstractmethod
    def log_tail(self, t: float, upper: bool) -> float:
        """log P(T > t), or log P(T <= t)."""

    @abstractmethod
    def log_tails_given(self, theta: pk.Array, t: float) -> tuple[pk.Array, pk.Array]:
        """log P(T <= t | theta) and log P(T > t | theta)."""

    @abstractmethod
    def spread_given(self, theta: pk.Array) -> tuple[pk.Array, pk.Array]:
        """The statistic's mean and sd at each theta."""

    @abstractmethod
    def estimate(self, t: float) -> float:
        """The theta at which t is typical."""

    def allowed(self, theta: pk.Array) -> pk.Array:
        """Each theta, moved if need be to where the model is defined and its square is a float."""
        low, high = self.model.support
        return np.clip(theta, max(low, -1e150) or 1e-150, min(high, 1e150))

    def blur(self, t: float) -> float:
        """The statistic's sd at the theta where t is typical."""
        return float(self.spread_given(self.allowed(np.array([self.estimate(t)])))[1][0])

    def log_between(self, low: float, high: float) -> float:
        """log P(low < T <= high), with all its digits even in a deep gap between two humps."""
        if low == -math.inf:
            return 0.0 if high == math.inf else self.log_tail(high, upper=False)
        if high == math.inf:
            return self.log_tail(low, upper=True)
        if self.model.is_discrete and high - low <= _FEW_COUNTS:
            return float(toolkit.log_sum_exp(self.log_density(np.arange(low, high) + 1)))
        if not self.model.is_discrete and high - low < NARROW * self.blur(low):
            nodes, weights = special.roots_sh_legendre(4)
            logs = self.log_density(low + (high - low) * nodes)
            return float(toolkit.log_sum_exp(logs + np.log(weights)) + np.log(high - low))
        larger, smaller = self.log_tail(high, upper=False), self.log_tail(low, upper=False)
        if smaller > -math.log(2):
            larger, smaller = self.log_tail(low, upper=True), self.log_tail(high, upper=True)
        if smaller < larger - 1e-3:
            return float(toolkit.log_difference(larger, smaller))

        def log_chance(theta: pk.Array) -> pk.Values:
            (below, not_below), (not_above, above) = (
                self.log_tails_given(theta, end) for end in (low, high)
            )
            from_left = toolkit.log_difference(not_above, below)
            return np.where(below < above, from_left, toolkit.log_difference(not_below, above))

        return self._log_average(log_chance, [low, high])

    def _log_average(self, log_chance: pk.Values, ends: list[float]) -> float:
        """log E[chance(theta)]. As a marginal likelihood it is found in logs, however small."""
        low, high = self.model.support
        points = [theta for theta in map(self.estimate, ends) if low < theta < high]
        inside = np.nextafter([low, high], [high, low]).clip(-1e300, 1e300)
        chance = pk.CustomModel(
            lambda theta, _: log_chance(np.clip(theta, *inside)), (low, high), points=points
        )
        return float(self.prior.log_marginal(chance, 0))


@dataclass(frozen=True)
class Pooled(Statistic):
    """A total or a mean, which is itself one observation from `model`."""

    @cached_property
    def predictive(self) -> pk.Distribution:
        return self.prior.predictive(self.model)

    @property
    def limits(self) -> tuple[float, float]:
        if isinstance(self.model, pk.Binomial):
            return 0.0, self.model.n
        return (0.0, max(1e15, self.observed)) if self.model.is_discrete else (-1e150, 1e150)

    def log_density(self, t: pk.Array) -> pk.Array:
        return np.asarray(self.predictive.logpdf(t))

    def log_tail(self, t: float, upper: bool) -> float:
        return float(self.predictive.logsf(t) if upper else self.predictive.logcdf(t))

    def log_tails_given(self, theta: pk.Array, t: float) -> tuple[pk.Array, pk.Array]:
        given = self.model.given(theta)
        return given.logcdf(t), given.logsf(t)

    def spread_given(self, theta: pk.Array) -> tuple[pk.Array, pk.Array]:
        given = self.model.given(theta)
        return given.mean(), given.std()

    def estimate(self, t: float) -> float:
        if isinstance(self.model, pk.NegativeBinomial):
            return float(self.model.successes / (self.model.successes + t + 0.5))
        if isinstance(self.model, pk.Binomial):
            return float((t + 0.5) / self.model.n)
        return float((t + 0.5) / self.model.exposure) if isinstance(self.model, pk.Poisson) else t


@dataclass(frozen=True)
class Scaled(Statistic):
    """A statistic of `count` observations which, times theta**power, is distributed as `unit`.

    Its height is that of its `degree`-th root, which is in the data's own units. This is Evans and
    Jang's correction, under which the check does not depend on how the statistic is written.
    """

    count: int
    unit: pk.Distribution
    power: int
    degree: int = 1

    @property
    def limits(self) -> tuple[float, float]:
        return min(1 / _FARTHEST, self.observed), max(_FARTHEST, self.observed)

    def _height_under(self, prior: pk.Distribution, t: float) -> float:
        # All samples with one statistic are equally probable, so any of them will do. Together
        # they make a surface in `count` dimensions, whose area grows as size ** (count - 1).
        shared_by = 1 if isinstance(self.model, pk.UniformUpper) else self.count
        size = (t / shared_by) ** (1 / self.degree)
        one_sample = prior.log_marginal(self.model, np.full(self.count, size))
        return float(one_sample + (self.count - 1) * math.log(size))

    def log_height(self, t: pk.Array) -> pk.Array:
        return np.array([self._height_under(self.prior, each) for each in t])

    def log_density(self, t: pk.Array) -> pk.Array:
        # The constant is the same for every prior, and is known when theta is 1.
        at = self.unit.mean()
        constant = self.unit.logpdf(at) - self._height_under(pk.Discrete([1]), at)
        return np.asarray(self.log_height(t) + constant + (1 / self.degree - 1) * np.log(t / at))

    def log_tail(self, t: float, upper: bool) -> float:
        tail = self.unit.logsf if upper else self.unit.logcdf
        return self._log_average(lambda theta: tail(t * theta ** float(self.power)), [t])

    def log_tails_given(self, theta: pk.Array, t: float) -> tuple[pk.Array, pk.Array]:
        scaled = t * theta ** float(self.power)
        return self.unit.logcdf(scaled), self.unit.logsf(scaled)

    def spread_given(self, theta: pk.Array) -> tuple[pk.Array, pk.Array]:
        scale = theta ** float(-self.power)
        return self.unit.mean() * scale, self.unit.std() * scale

    def estimate(self, t: float) -> float:
        typical = 1 if isinstance(self.model, pk.UniformUpper) else self.unit.mean()
        return float((typical / t) ** (1 / self.power))

    @np.errstate(all="ignore")
    def draws(self) -> pk.Array:
        generator = np.random.default_rng(0)
        theta = self.prior.rvs(20_000, generator)
        return np.asarray(self.unit.rvs(20_000, generator) / theta ** float(self.power))


def sufficient_statistic(prior: pk.Distribution, model: pk.Model, x: pk.Array) -> Pooled | Scaled:
    def total(known: pk.Values) -> float:
        return float(np.broadcast_to(known, x.shape).sum())

    if isinstance(model, pk.Binomial):
        return Pooled("number of successes", total(x), prior, pk.Binomial(total(model.n)))
    if isinstance(model, pk.NegativeBinomial):
        failures = pk.NegativeBinomial(total(model.successes))
        return Pooled("number of failures", total(x), prior, failures)
    if isinstance(model, pk.Poisson):
        return Pooled("total count", total(x), prior, pk.Poisson(exposure=total(model.exposure)))
    if isinstance(model, pk.NormalMean):
        if not 0 < (least := float(np.min(model.sd))) < math.inf:
            raise pk.BayesError("a check for conflict needs an sd that is finite, and none of 0")
        weights = np.broadcast_to((least / model.sd) ** 2, x.shape)
        pooled = pk.NormalMean(sd=least / math.sqrt(weights.sum()))
        return Pooled("sample mean", float(np.average(x, weights=weights)), prior, pooled)
    if isinstance(model, pk.ExponentialRate):
        return Scaled("total time", total(x), prior, model, len(x), pk.Gamma(len(x), rate=1), 1)
    if isinstance(model, pk.UniformUpper):
        return Scaled("largest value", float(x.max()), prior, model, len(x), pk.Beta(len(x), 1), -1)
    if isinstance(model, pk.NormalPrecision | pk.NormalVariance | pk.NormalScale):
        power = {pk.NormalPrecision: 1, pk.NormalVariance: -1, pk.NormalScale: -2}[type(model)]
        squares, chi_squared = total((x - model.mean) ** 2), pk.Gamma(len(x) / 2, rate=0.5)
        return Scaled(
            "sum of squares", squares, prior, type(model)(), len(x), chi_squared, power, 2
        )
    raise pk.BayesError(
        f"{model!r} has no one statistic to check: choose one, as in statistic=np.mean"
    )
