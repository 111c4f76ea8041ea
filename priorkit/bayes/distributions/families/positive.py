"""Families on a half-line."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.families.base import (
    LogShape,
    SinglePeaked,
    everywhere,
    log_ratio,
    log_ratios,
    rate_or_scale,
)
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import checked
from priorkit.toolkit.arrays import POSITIVE, Array, Interval, Values
from priorkit.toolkit.roots import crossing
from priorkit.toolkit.special import (
    LOG_2PI,
    gamma_entropy,
    gamma_quantile,
    log_gamma_cdf,
    log_gamma_sf,
    log_one_minus_exp,
    log_poisson,
)


def _checked_shape(shape: ArrayLike, decay: Values) -> Values:
    """Without the exponential factor any power is as improper as any other, so all are allowed."""
    return checked(
        "shape", shape, "a finite number" if everywhere(decay == 0) else "zero or positive"
    )


def _log_gamma_density(shape: Values, decay: Values, y: Values, x: Array, sign: int) -> Values:
    """The log density of x, where y = decay * x**sign is Gamma(shape, 1); or its kernel."""
    proper = (shape > 0) & (decay > 0)
    constant = np.where(proper, scipy.special.xlogy(shape, decay) - scipy.special.gammaln(shape), 0)
    decayed = np.where(decay > 0, y, 0)
    logs = scipy.special.xlogy(sign * shape - 1, x) - decayed + constant
    if not everywhere(shape < 300):
        centred = log_poisson(shape, y) + np.log(shape) - np.log(x)
        logs = np.where(proper & (y > 1e-300), centred, logs)
    return np.where(decayed == np.inf, -np.inf, logs)


class Gamma(SinglePeaked):
    """Density proportional to x^(shape - 1) exp(-rate x).

    With `rate=0` it is the improper power x^(shape - 1): `Gamma(0, rate=0)` is 1 / x.

    >>> Gamma(shape=2, rate=0.5).mean()
    4.0
    """

    shape: Values
    rate: Values
    _fields = ("shape", "rate")
    _support = POSITIVE

    def __init__(
        self, shape: ArrayLike, *, rate: ArrayLike | None = None, scale: ArrayLike | None = None
    ) -> None:
        rate = rate_or_scale(type(self).__name__, rate, scale)
        self._set(shape=_checked_shape(shape, rate), rate=rate)

    @property
    def is_proper(self) -> bool:
        return everywhere((self.shape > 0) & (self.rate > 0))

    def _logpdf(self, x: Array) -> Values:
        return _log_gamma_density(self.shape, self.rate, self.rate * x, x, 1)

    def _tail(self, x: Values, upper: bool) -> Values:
        if not everywhere(self.shape < 1e5):
            return super()._tail(x, upper)
        return (scipy.special.gammaincc if upper else scipy.special.gammainc)(
            self.shape, self.rate * x
        )

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return (log_gamma_sf if upper else log_gamma_cdf)(self.shape, self.rate * x)

    def _quantile(self, q: Array, upper: bool) -> Values:
        return gamma_quantile(self.shape, q, upper=upper) / self.rate

    def _mean(self) -> Values:
        return self.shape / self.rate

    _typical = _mean

    def _var(self) -> Values:
        return self.shape / self.rate / self.rate

    def _std(self) -> Values:
        return np.sqrt(self.shape) / self.rate

    def _entropy(self) -> Values:
        return gamma_entropy(self.shape) - np.log(self.rate)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.standard_gamma(self.shape, shape) / self.rate

    def _mode(self) -> float:
        return float(max(self.shape - 1, 0) / self.rate)

    def _summit(self) -> Values:
        return np.maximum(self.shape - 1, 0) / self.rate

    def _exponents(self) -> list[Values]:
        return [self.shape - 1, -self.rate]

    def _statistics(self, x: Values) -> list[Values]:
        return [np.log(x), x]

    def _statistic_changes(self, x: Array, start: Array) -> list[Values]:
        return [log_ratios(x, start, x - start), x - start]

    def _log_shape(self) -> LogShape | None:
        power, mode = self.shape - 1, self._mode()
        return lambda x: (
            power * (log_ratio(x, mode, x - mode) - (x - mode) / mode),
            power * (1 / x - 1 / mode),
        )

    def _scipy(self, stats: Any) -> Any:
        return stats.gamma(self.shape, scale=1 / self.rate)


class Exponential(Gamma):
    """A Gamma with shape 1."""

    def __init__(self, *, rate: ArrayLike | None = None, scale: ArrayLike | None = None) -> None:
        super().__init__(1, rate=rate, scale=scale)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"rate": self.rate}

    def _scipy(self, stats: Any) -> Any:
        return stats.expon(scale=1 / self.rate)


class InverseGamma(SinglePeaked):
    """Density proportional to x^(-shape - 1) exp(-scale / x); improper with `scale=0`."""

    shape: Values
    scale: Values
    _fields = ("shape", "scale")
    _support = POSITIVE

    def __init__(self, shape: ArrayLike, *, scale: ArrayLike) -> None:
        scale = checked("scale", scale, "zero or positive")
        self._set(shape=_checked_shape(shape, scale), scale=scale)

    @property
    def is_proper(self) -> bool:
        return everywhere((self.shape > 0) & (self.scale > 0))

    def _logpdf(self, x: Array) -> Values:
        return _log_gamma_density(self.shape, self.scale, np.divide(self.scale, x), x, -1)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return (log_gamma_cdf if upper else log_gamma_sf)(self.shape, np.divide(self.scale, x))

    def _quantile(self, q: Array, upper: bool) -> Values:
        return self.scale / gamma_quantile(self.shape, q, upper=not upper)

    def _mean(self) -> Values:
        return self.scale / np.maximum(self.shape - 1, 0)

    def _typical(self) -> Values:
        return self.scale / self.shape

    def _std(self) -> Values:
        return self._mean() / np.sqrt(np.maximum(self.shape - 2, 0))

    def _entropy(self) -> Values:
        return (
            gamma_entropy(self.shape) + np.log(self.scale) - 2 * scipy.special.digamma(self.shape)
        )

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self.scale / rng.standard_gamma(self.shape, shape)

    def _summit(self) -> Values:
        return self.scale / (self.shape + 1)

    def _scipy(self, stats: Any) -> Any:
        return stats.invgamma(self.shape, scale=self.scale)


class LogNormal(SinglePeaked):
    """A positive value whose logarithm has mean `mu` and standard deviation `sigma`."""

    mu: Values
    sigma: Values
    _fields = ("mu", "sigma")
    _support = POSITIVE

    def __init__(self, mu: ArrayLike = 0.0, *, sigma: ArrayLike) -> None:
        self._set(mu=checked("mu", mu), sigma=checked("sigma", sigma, "positive"))

    def _logpdf(self, x: Array) -> Values:
        z = (np.log(x) - self.mu) / self.sigma
        return np.where(x > 0, -(z * z + LOG_2PI) / 2 - np.log(x) - np.log(self.sigma), -np.inf)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        z = (np.log(x) - self.mu) / self.sigma
        return scipy.special.log_ndtr(-z if upper else z)

    def _quantile(self, q: Array, upper: bool) -> Values:
        return np.exp(self.mu + (-self.sigma if upper else self.sigma) * scipy.special.ndtri(q))

    def _mean(self) -> Values:
        return np.exp(self.mu + self.sigma**2 / 2)

    def _std(self) -> Values:
        return np.exp(self.mu + self.sigma**2) * np.sqrt(-np.expm1(-(self.sigma**2)))

    def _entropy(self) -> Values:
        return self.mu + (1 + LOG_2PI) / 2 + np.log(self.sigma)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.lognormal(self.mu, self.sigma, shape)

    def _summit(self) -> Values:
        return np.exp(self.mu - self.sigma**2)

    def _hdi(self, mass: float) -> list[Interval]:
        # The density is symmetric about its mode on the log scale.
        sigma = self.sigma

        def excess(reach: float) -> float:
            return float(
                1 - mass - scipy.special.ndtr(-sigma - reach) - scipy.special.ndtr(sigma - reach)
            )

        reach = crossing(excess, 0, sigma + 40) if mass < 1 else math.inf
        return [tuple(np.exp(self.mu - sigma**2 + sigma * np.array([-reach, reach])))]

    def _scipy(self, stats: Any) -> Any:
        return stats.lognorm(self.sigma, scale=np.exp(self.mu))


class Lomax(SinglePeaked):
    """A power-law tail from `start`: the chance of passing x is (1 + (x - start) / scale)^-shape.

    With a negative scale it runs to the left.
    """

    shape: Values
    start: Values
    scale: Values
    _fields = ("shape", "start", "scale")

    def __init__(self, shape: ArrayLike, *, start: ArrayLike = 0.0, scale: ArrayLike) -> None:
        shape, scale = checked("shape", shape, "positive"), checked("scale", scale)
        if not everywhere(scale != 0):
            raise BayesError("scale must not be zero")
        self._set(shape=shape, start=checked("start", start), scale=scale)

    def support(self) -> tuple[Values, Values]:
        if everywhere(self.scale > 0):
            return self.start, math.inf
        if everywhere(self.scale < 0):
            return -math.inf, self.start
        raise BayesError("the scales of an array of Lomax distributions must share a sign")

    def _log_distance(self, x: Array) -> Values:
        ratio = (x - self.start) / self.scale
        return np.where(ratio < 1e300, np.log1p(ratio), np.log(abs(x)) - np.log(abs(self.scale)))

    def _logpdf(self, x: Array) -> Values:
        constant = np.where(self.shape > 0, np.log(self.shape) - np.log(abs(self.scale)), 0)
        return constant - (self.shape + 1) * self._log_distance(x)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        beyond = -self.shape * self._log_distance(x)
        return beyond if upper == everywhere(self.scale > 0) else log_one_minus_exp(beyond)

    def _quantile(self, q: Array, upper: bool) -> Values:
        beyond = np.log(q) if upper == everywhere(self.scale > 0) else np.log1p(-q)
        return self.start + self.scale * np.expm1(-beyond / self.shape)

    def _mean(self) -> Values:
        return self.start + self.scale / np.maximum(self.shape - 1, 0)

    def _typical(self) -> Values:
        return self.start + self.scale / self.shape

    def _var(self) -> Values:
        excess = self.scale / np.maximum(self.shape - 1, 0)
        return excess**2 * self.shape / np.maximum(self.shape - 2, 0)

    def _entropy(self) -> Values:
        return np.log(abs(self.scale) / self.shape) + 1 / self.shape + 1

    def _summit(self) -> Values:
        return self.start

    def _scipy(self, stats: Any) -> Any:
        return (
            stats.lomax(self.shape, self.start, self.scale) if everywhere(self.scale > 0) else None
        )


class Pareto(Lomax):
    """Density proportional to x^(-shape - 1) above `minimum`; improper with `shape=0`."""

    def __init__(self, shape: ArrayLike, *, minimum: ArrayLike) -> None:
        minimum = checked("minimum", minimum, "positive")
        self._set(shape=checked("shape", shape, "zero or positive"), start=minimum, scale=minimum)

    @property
    def minimum(self) -> Values:
        return self.start

    @property
    def parameters(self) -> dict[str, Any]:
        return {"shape": self.shape, "minimum": self.minimum}

    @property
    def is_proper(self) -> bool:
        return everywhere(self.shape > 0)

    def _scipy(self, stats: Any) -> Any:
        return stats.pareto(self.shape, scale=self.minimum)
