"""Bell-shaped families on the whole real line."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.families.base import Family
from priorkit.toolkit.arguments import checked
from priorkit.toolkit.arrays import Array, Interval, Values
from priorkit.toolkit.special import LOG_2PI, log_beta_cdf, log_one_minus_exp, log_rising

# In an array, these degrees of freedom stand for infinitely many.
_AS_GOOD_AS_NORMAL = 1e20


class Symmetric(Family):
    def _peaks(self) -> list[Interval]:
        return [(self._typical(), self._typical())]

    def _hdi(self, mass: float) -> list[Interval]:
        return [self.interval(mass)]


class Normal(Symmetric):
    """The normal distribution. Its mean is the attribute `mu`, as `mean` is a method.

    >>> Normal(1, sd=2).var()
    4.0
    """

    mu: Values
    sd: Values
    _fields = ("mu", "sd")
    _positional = 1

    def __init__(self, mean: ArrayLike = 0.0, *, sd: ArrayLike) -> None:
        self._set(mu=checked("mean", mean), sd=checked("sd", sd, "positive"))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"mean": self.mu, "sd": self.sd}

    def _logpdf(self, x: Array) -> Values:
        z = (x - self.mu) / self.sd
        return -0.5 * z * z - (LOG_2PI / 2 + np.log(self.sd))

    def _tail(self, x: Values, upper: bool) -> Values:
        return scipy.special.ndtr((self.mu - x if upper else x - self.mu) / self.sd)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return scipy.special.log_ndtr((self.mu - x if upper else x - self.mu) / self.sd)

    def _quantile(self, q: Array, upper: bool) -> Values:
        return self.mu + (-self.sd if upper else self.sd) * scipy.special.ndtri(q)

    def _mean(self) -> Values:
        return self.mu

    _typical = _mean

    def _std(self) -> Values:
        return self.sd

    def _entropy(self) -> Values:
        return (1 + LOG_2PI) / 2 + np.log(self.sd)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.normal(self.mu, self.sd, shape)

    def _scipy(self, stats: Any) -> Any:
        return stats.norm(self.mu, self.sd)


class Laplace(Symmetric):
    """Density proportional to exp(-|x - loc| / scale)."""

    loc: Values
    scale: Values
    _fields = ("loc", "scale")
    _positional = 1

    def __init__(self, loc: ArrayLike = 0.0, *, scale: ArrayLike) -> None:
        self._set(loc=checked("loc", loc), scale=checked("scale", scale, "positive"))

    # scipy's logpdf and tails for it are -inf beyond 745 scales.
    def _logpdf(self, x: Array) -> Values:
        return -np.abs(x - self.loc) / self.scale - np.log(2 * self.scale)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        smaller = -np.abs(x - self.loc) / self.scale - np.log(2)
        return np.where((x > self.loc) == upper, smaller, log_one_minus_exp(smaller))

    def _quantile(self, q: Array, upper: bool) -> Values:
        z = -np.log(2 * np.minimum(q, 1 - q))
        return self.loc + self.scale * np.where((q < 0.5) == upper, z, -z)

    def _mean(self) -> Values:
        return self.loc

    _typical = _mean

    def _std(self) -> Values:
        return np.sqrt(2) * self.scale

    def _entropy(self) -> Values:
        return 1 + np.log(2 * self.scale)

    def _scipy(self, stats: Any) -> Any:
        return stats.laplace(self.loc, self.scale)


class StudentT(Symmetric):
    """Student's t. Its `scale` is not its standard deviation, which is larger.

    With an infinite `df` it is a `Normal`.
    """

    df: Values
    loc: Values
    scale: Values
    _fields = ("df", "loc", "scale")

    def __new__(cls, *values: Any, **options: Any) -> Any:
        df = options.get("df", values[0] if values else None)
        if cls is StudentT and isinstance(df, float) and df == np.inf:
            twin = super().__new__(cls)
            StudentT.__init__(twin, *values, **options)
            return Normal(twin.loc, sd=twin.scale)
        return super().__new__(cls)

    def __init__(self, df: ArrayLike, loc: ArrayLike = 0.0, *, scale: ArrayLike = 1.0) -> None:
        degrees = checked("df", df, "zero, positive or infinite")
        self._set(
            df=checked("df", np.where(degrees == np.inf, _AS_GOOD_AS_NORMAL, degrees), "positive"),
            loc=checked("loc", loc),
            scale=checked("scale", scale, "positive"),
        )

    def _log_peak(self) -> Values:
        return log_rising(self.df / 2, 0.5) - np.log(np.pi * self.df) / 2

    def _log_falloff(self, x: Array) -> Values:
        """log(1 + z^2 / df), without overflow."""
        distance, width = np.abs(x - self.loc), self.scale * np.sqrt(self.df)
        return np.logaddexp(0, 2 * (np.log(distance) - np.log(width)))

    def _unnormalised_logpdf(self, x: Array) -> Values:
        return -(self.df + 1) / 2 * self._log_falloff(x)

    def _logpdf(self, x: Array) -> Values:
        return self._unnormalised_logpdf(x) + (self._log_peak() - np.log(self.scale))

    def _log_tail(self, x: Array, upper: bool) -> Values:
        falloff, half = self._log_falloff(x), self.df / 2
        near = log_beta_cdf(half, 0.5, np.exp(-falloff), -np.expm1(-falloff)) - np.log(2)
        power_law = self._log_peak() - np.log(self.df) / 2 - half * falloff
        smaller = np.where(falloff > 500, power_law, near)
        return np.where((x > self.loc) == upper, smaller, log_one_minus_exp(smaller))

    def _quantile(self, q: Array, upper: bool) -> Values:
        tail = np.minimum(q, 1 - q)
        falloff = (self._log_peak() - np.log(self.df) / 2 - np.log(tail)) * 2 / self.df
        # scipy's inverse gives up in the far tail, where the power law is exact.
        z = np.where(
            falloff > 40,
            np.sqrt(self.df) * np.exp(falloff / 2),
            -scipy.special.stdtrit(self.df, tail),
        )
        return self.loc + self.scale * np.where((q < 0.5) == upper, z, -z)

    def _typical(self) -> Values:
        return self.loc

    def _mean(self) -> Values:
        return np.where(self.df > 1, self.loc, np.nan)

    def _std(self) -> Values:
        return self.scale * np.sqrt(self.df / np.maximum(self.df - 2, 0))

    def _entropy(self) -> Values:
        df = self.df
        gap = scipy.special.digamma((df + 1) / 2) - scipy.special.digamma(df / 2)
        gap = np.where(df > 1e4, (1 + 0.5 / df) / df, gap)
        return (df + 1) / 2 * gap - self._log_peak() + np.log(self.scale)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self.loc + self.scale * rng.standard_t(self.df, shape)

    def _scipy(self, stats: Any) -> Any:
        return stats.t(self.df, self.loc, self.scale)


class Cauchy(StudentT):
    """Student's t with one degree of freedom: half its mass is within `scale` of `loc`."""

    _positional = 1

    def __init__(self, loc: ArrayLike = 0.0, *, scale: ArrayLike) -> None:
        super().__init__(1, loc, scale=scale)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"loc": self.loc, "scale": self.scale}

    def _log_peak(self) -> Values:
        return -np.log(np.pi)

    def _tail(self, x: Values, upper: bool) -> Values:
        return np.arctan2(self.scale, x - self.loc if upper else self.loc - x) / np.pi

    def _quantile(self, q: Array, upper: bool) -> Values:
        tail = np.minimum(q, 1 - q)
        z = np.where(tail < 0.25, 1 / np.tan(np.pi * tail), np.tan(np.pi * (0.5 - tail)))
        return self.loc + self.scale * np.where((q < 0.5) == upper, z, -z)

    def _scipy(self, stats: Any) -> Any:
        return stats.cauchy(self.loc, self.scale)
