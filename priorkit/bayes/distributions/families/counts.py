"""Distributions of counts."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Atomic, Discrete
from priorkit.bayes.distributions.families.base import Family
from priorkit.bayes.distributions.probabilities import ROUNDING
from priorkit.errors import AccuracyError
from priorkit.toolkit.arguments import checked
from priorkit.toolkit.arrays import POSITIVE, Array, Values, floats
from priorkit.toolkit.special import (
    binomial_deviance,
    log_beta_cdf,
    log_beta_front,
    log_binomial_peak,
    log_gamma_cdf,
    log_gamma_sf,
    log_poisson,
)

WHOLE = "a whole number, zero or more"
_MOST_ATOMS = 5_000_000
_LARGEST_WHOLE = 2.0**53


class Counts(Atomic):
    """A distribution on the whole numbers."""

    def _log_pmf(self, k: Array) -> Values:
        raise NotImplementedError

    def _log_count_tail(self, k: Array, upper: bool) -> Values:
        """log P(X > k) or log P(X <= k), for whole k below the top of the support."""
        raise NotImplementedError

    def _logpdf(self, x: Array) -> Values:
        return np.where(x == np.floor(x), self._log_pmf(np.floor(x)), -np.inf)

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self._log_count_tail(np.floor(x), upper)

    def _typical(self) -> Values:
        return np.maximum(self.support()[0], np.minimum(0.0, self.support()[1]))

    def _quantile(self, q: Array, upper: bool) -> Values:
        return self._first_count(np.log(q), upper)

    def _first_count(self, log_q: Values, upper: bool) -> Values:
        """The least count whose lower tail has risen, or upper tail has fallen, to exp(log_q)."""

        def reached(k: Values) -> Values:
            tail = self._tail_at(k, upper=upper, log=True)
            slack = ROUNDING * np.minimum(1, np.abs(log_q))
            return tail <= log_q + slack if upper else tail >= log_q - slack

        low, high = self.support()
        zeros = np.zeros(np.broadcast_shapes(np.shape(log_q), self._batch_shape))
        below = np.maximum(low, -_LARGEST_WHOLE) - 1 + zeros
        above, step = np.minimum(below + 1, high), 4.0
        while not np.all(enough := reached(above) | (above == np.inf)):
            below = np.where(enough, below, above)
            above, step = np.where(enough, above, np.minimum(above + step, high)), step * 4
        while True:
            middle = np.floor(below / 2 + above / 2)
            undecided = (middle > below) & (middle < above)
            if not undecided.any():
                return above
            enough = reached(np.where(undecided, middle, above))
            below = np.where(undecided & ~enough, middle, below)
            above = np.where(undecided & enough, middle, above)

    def _window(self, log_tail: float) -> tuple[float, float]:
        low, high = self.support()
        if high - low < 200:
            return low, high
        return float(self._first_count(log_tail, False)), float(self._first_count(log_tail, True))

    def _listed_between(self, first: float, last: float) -> tuple[Array, Array]:
        if not last - first < _MOST_ATOMS:
            raise AccuracyError(f"{self!r} spreads over too many values to sum")
        k = floats(np.arange(first, last + 1))
        return k, floats(self._log_pmf(k))

    def _atoms(self, log_tail: float = -70.0) -> tuple[Array, Array]:
        return self._listed_between(*self._window(log_tail))

    def _atoms_for_sums(self) -> tuple[Array, Array]:
        first, last = self._window(-700.0)
        if last - first > _MOST_ATOMS / 50:
            first, last = self._window(-70.0)
        return self._listed_between(first, min(last, first + _MOST_ATOMS / 5))

    def _truncate(self, low: float, high: float) -> Distribution | None:
        start, end = self.support()
        first, last = np.ceil(max(low, start)), np.floor(min(high, end))
        if not first <= last or (log_mass := self._log_mass(first, last)) == -np.inf:
            return None
        if last - first > _MOST_ATOMS / 50:
            lowest, highest = self._window(log_mass - 70)
            first, last = max(first, lowest), min(last, highest)
        return Discrete.from_log_weights(*self._listed_between(first, last))

    def _present_draws(self, draws: Values) -> Values:
        whole = np.asarray(draws)
        whole = whole.astype(np.int64) if np.all(np.abs(whole) < 2**62) else whole
        return whole if whole.ndim else whole.item()


class BinomialCount(Counts, Family):
    """The number of successes in `n` trials that each succeed with probability `p`."""

    n: Values
    p: Values
    _fields = ("n", "p")

    def __init__(self, n: ArrayLike, p: ArrayLike) -> None:
        self._set(n=checked("n", n, WHOLE), p=checked("p", p, "between 0 and 1"))

    def support(self) -> tuple[Values, Values]:
        return 0.0, self.n

    def _log_pmf(self, k: Array) -> Values:
        return log_binomial_peak(k, self.n - k) - binomial_deviance(k, self.n - k, self.p)

    def _log_count_tail(self, k: Array, upper: bool) -> Values:
        if upper:
            return log_beta_cdf(k + 1, self.n - k, self.p, 1 - self.p)
        return log_beta_cdf(self.n - k, k + 1, 1 - self.p, self.p)

    def _mean(self) -> Values:
        return self.n * self.p

    def _var(self) -> Values:
        return self.n * self.p * (1 - self.p)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.binomial(np.asarray(self.n, dtype=np.int64), self.p, shape)

    def _scipy(self, stats: Any) -> Any:
        return stats.binom(np.asarray(self.n, dtype=np.int64), self.p)


class PoissonCount(Counts, Family):
    """A Poisson count with this mean, which is its attribute `mu`."""

    mu: Values
    _fields = ("mu",)
    _support = POSITIVE
    _positional = 1

    def __init__(self, mean: ArrayLike) -> None:
        self._set(mu=checked("mean", mean, "zero or positive"))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"mean": self.mu}

    def _log_pmf(self, k: Array) -> Values:
        return log_poisson(k, self.mu)

    def _log_count_tail(self, k: Array, upper: bool) -> Values:
        return (log_gamma_cdf if upper else log_gamma_sf)(k + 1, self.mu)

    def _mean(self) -> Values:
        return self.mu

    _var = _mean

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        # numpy refuses a mean past 9e18, by when the normal approximation is exact in floats.
        huge = self.mu > 1e18
        counts = rng.poisson(np.where(huge, 0, self.mu), shape)
        if np.any(huge):
            return np.where(huge, self.mu * (1 + rng.normal(size=shape) / np.sqrt(self.mu)), counts)
        return counts

    def _scipy(self, stats: Any) -> Any:
        return stats.poisson(self.mu)


class NegativeBinomialCount(Counts, Family):
    """The number of failures before this many `successes`, each with probability `p`."""

    successes: Values
    p: Values
    # 1 - p is kept apart, because a Gamma-Poisson predictive knows it more precisely.
    _q: Values
    _fields = ("successes", "p", "_q")
    _support = POSITIVE

    def __init__(self, successes: ArrayLike, p: ArrayLike) -> None:
        chance = checked("p", checked("p", p, "positive"), "between 0 and 1")
        self._set(successes=checked("successes", successes, "positive"), p=chance, _q=1 - chance)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"successes": self.successes, "p": self.p}

    def _log_pmf(self, k: Array) -> Values:
        none = self.successes * np.where(self.p < 0.5, np.log(self.p), np.log1p(-self._q))
        return np.where(k > 0, log_beta_front(self.successes, k, self.p, self._q) - np.log(k), none)

    def _log_count_tail(self, k: Array, upper: bool) -> Values:
        if upper:
            return log_beta_cdf(k + 1, self.successes, self._q, self.p)
        return log_beta_cdf(self.successes, k + 1, self.p, self._q)

    def _mean(self) -> Values:
        return np.divide(self.successes * self._q, self.p)

    def _var(self) -> Values:
        return self._mean() / self.p

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        means = rng.standard_gamma(self.successes, shape) * self._q / self.p
        return PoissonCount._unchecked(mu=means)._draw(shape, rng)

    def _scipy(self, stats: Any) -> Any:
        return stats.nbinom(self.successes, self.p)
