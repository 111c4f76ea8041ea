"""The Beta, uniform and flat distributions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import (
    Family,
    LogShape,
    SinglePeaked,
    everywhere,
    log_ratio,
    log_ratios,
)
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import checked, checked_interval
from priorkit.toolkit.arrays import EPS, REAL_LINE, UNIT_INTERVAL, Array, Interval, Values
from priorkit.toolkit.special import (
    beta_cdf,
    beta_entropy,
    beta_quantile,
    is_large_beta,
    log_beta_cdf,
    log_beta_front,
)


class Beta(SinglePeaked):
    """Density proportional to x^(alpha - 1) (1 - x)^(beta - 1). A zero makes it improper.

    >>> Beta(2, 8).mean()
    0.2
    """

    alpha: Values
    beta: Values
    _fields = ("alpha", "beta")
    _positional = 2
    _support = UNIT_INTERVAL

    def __init__(self, alpha: ArrayLike, beta: ArrayLike) -> None:
        rule = "zero or positive"
        self._set(alpha=checked("alpha", alpha, rule), beta=checked("beta", beta, rule))

    @property
    def is_proper(self) -> bool:
        return everywhere((self.alpha > 0) & (self.beta > 0))

    def complement(self) -> Beta:
        return Beta(self.beta, self.alpha)

    def _logpdf(self, x: Array) -> Values:
        a, b = self.alpha, self.beta
        unnormalised = scipy.special.xlogy(a - 1, x) + scipy.special.xlog1py(b - 1, -x)
        direct = unnormalised - np.where((a > 0) & (b > 0), scipy.special.betaln(a, b), 0)
        if everywhere(a + b < 1000):
            return direct
        centred = log_beta_front(a, b, x) - np.log(x) - np.log1p(-x)
        return np.where((a > 0) & (b > 0) & (x > 0) & (x < 1), centred, direct)

    def _tail(self, x: Values, upper: bool) -> Values:
        a, b = self.alpha, self.beta
        if is_large_beta(a, b):
            return beta_cdf(b, a, 1 - x, x) if upper else beta_cdf(a, b, x, 1 - x)
        if not upper:
            return scipy.special.betainc(a, b, x)
        return scipy.special.betaincc(a, b, x) if isinstance(x, float) else beta_cdf(b, a, 1 - x, x)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        if upper:
            return log_beta_cdf(self.beta, self.alpha, 1 - x, x)
        return log_beta_cdf(self.alpha, self.beta, x, 1 - x)

    def _quantile(self, q: Array, upper: bool) -> Values:
        x = beta_quantile(self.alpha, self.beta, q, upper=upper)
        trusted = (q > 1e-90) & (x == x)
        if not everywhere(trusted):
            x = self._solved_where(~trusted, x, q, upper)
        return x * (x > 2.3e-308)  # It also stops at the least normal float, where 0 is nearer.

    def _mean(self) -> Values:
        return self.alpha / (self.alpha + self.beta)

    def _typical(self) -> Values:
        return np.minimum(self._mean(), 1 - EPS)

    def _var(self) -> Values:
        total = self.alpha + self.beta
        return (self.alpha / total) * (self.beta / total) / (total + 1)

    def _entropy(self) -> Values:
        return beta_entropy(self.alpha, self.beta)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.beta(self.alpha, self.beta, shape)

    def _mode(self) -> float:
        if self.alpha > 1 and self.beta > 1:
            return float((self.alpha - 1) / (self.alpha + self.beta - 2))
        return 0.0 if self.alpha < self.beta else 1.0

    def _summit(self) -> Values:
        a, b = self.alpha, self.beta
        return np.where((a > 1) & (b > 1), np.divide(a - 1, a + b - 2), np.where(a < b, 0.0, 1.0))

    def _exponents(self) -> list[Values]:
        return [self.alpha - 1, self.beta - 1]

    def _statistics(self, x: Values) -> list[Values]:
        return [np.log(x), np.log1p(-x)]

    def _statistic_changes(self, x: Array, start: Array) -> list[Values]:
        return [log_ratios(x, start, x - start), log_ratios(1 - x, 1 - start, start - x)]

    def _log_shape(self) -> LogShape | None:
        a, b, mode = self.alpha - 1, self.beta - 1, self._mode()

        def shape(x: float) -> tuple[float, float]:
            fall = a * log_ratio(x, mode, x - mode) + b * log_ratio(1 - x, 1 - mode, mode - x)
            return fall, a / x - b / (1 - x)

        return shape

    def _peaks(self) -> list[Interval]:
        if self.alpha == self.beta == 1:
            return [UNIT_INTERVAL]
        return [(0, 0), (1, 1)] if max(self.alpha, self.beta) < 1 else super()._peaks()

    def _hdi(self, mass: float) -> list[Interval]:
        if self.alpha == self.beta >= 1:
            return [self.interval(mass)]
        if max(self.alpha, self.beta) < 1:
            return self._two_ends(mass) or Distribution._hdi(self, mass)
        return super()._hdi(mass)

    def _two_ends(self, mass: float) -> list[Interval] | None:
        """A U shape's region, by Newton's method on the logs of its pieces' widths."""
        a, b, inverse = self.alpha, self.beta, scipy.special.betaincinv
        left, right = (float(inverse(p, q, mass * q / (a + b))) for p, q in ((a, b), (b, a)))
        constant = float(scipy.special.betaln(a, b))
        for _ in range(20):
            if not (min(left, right) > 1e-300 and left + right < 1):
                break
            left_log = (a - 1) * math.log(left) + (b - 1) * math.log1p(-left) - constant
            right_log = (b - 1) * math.log(right) + (a - 1) * math.log1p(-right) - constant
            held = float(scipy.special.betainc(a, b, left) + scipy.special.betainc(b, a, right))
            tilt, spare = left_log - right_log, held - mass
            left_fall = 1 - a + (b - 1) * left / (1 - left)
            right_fall = 1 - b + (a - 1) * right / (1 - right)
            if min(left_fall, right_fall) <= 0:
                break
            if abs(tilt) < 1e-11 and abs(spare) < 1e-12 * mass:
                return [(0, left), (1 - right, 1)]
            left_gain, right_gain = left * math.exp(left_log), right * math.exp(right_log)
            determinant = left_fall * right_gain + right_fall * left_gain
            left *= math.exp(min((tilt * right_gain - spare * right_fall) / determinant, 30))
            right *= math.exp(min(-(tilt * left_gain + spare * left_fall) / determinant, 30))
        return None

    def _scipy(self, stats: Any) -> Any:
        return stats.beta(self.alpha, self.beta)


class Uniform(Family):
    """Equally likely anywhere between `low` and `high`."""

    low: Values
    high: Values
    _fields = ("low", "high")
    _positional = 2

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        self._set(low=checked("low", low), high=checked("high", high))
        if not everywhere(self.low < self.high):
            raise BayesError(f"{self!r} needs low < high")

    def support(self) -> tuple[Values, Values]:
        return self.low, self.high

    def _logpdf(self, x: Array) -> Values:
        return np.zeros(np.shape(x)) - (np.log(self.high - self.low) if self.is_proper else 0)

    def _tail(self, x: Values, upper: bool) -> Values:
        return (self.high - x if upper else x - self.low) / (self.high - self.low)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return np.log(self._tail(x, upper))

    def _quantile(self, q: Array, upper: bool) -> Values:
        stretch = q * (self.high - self.low)
        return self.high - stretch if upper else self.low + stretch

    def _mean(self) -> Values:
        return self.low / 2 + self.high / 2

    def _std(self) -> Values:
        return (self.high - self.low) / math.sqrt(12)

    def _var(self) -> Values:
        return np.square(self.high - self.low) / 12

    def _entropy(self) -> Values:
        return np.log(self.high - self.low)

    def _peaks(self) -> list[Interval]:
        return [self.support()]

    def _hdi(self, mass: float) -> list[Interval]:
        return [self.interval(mass)]

    def _truncate(self, low: float, high: float) -> Distribution | None:
        low, high = max(low, self.low), min(high, self.high)
        return type(self)(low, high) if low < high else None

    def _scipy(self, stats: Any) -> Any:
        return stats.uniform(self.low, self.high - self.low)


class Flat(Uniform):
    """A constant density, improper unless bounded. It takes on the range of the model it meets.

    >>> from priorkit import Binomial
    >>> Flat().update(Binomial(n=20), 7)
    Beta(8, 14)
    """

    def __init__(self, low: float = -math.inf, high: float = math.inf) -> None:
        low, high = checked_interval("Flat", (low, high))
        self._set(low=low, high=high)

    @property
    def is_proper(self) -> bool:
        return everywhere(self.high - self.low < math.inf)

    def __repr__(self) -> str:
        return "Flat()" if self.support() == REAL_LINE else super().__repr__()
