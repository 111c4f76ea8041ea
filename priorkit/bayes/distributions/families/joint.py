"""Conjugate priors for several parameters at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.families.positive import Gamma, Lomax
from priorkit.bayes.distributions.families.symmetric import StudentT
from priorkit.bayes.distributions.joint import Joint
from priorkit.errors import BayesError, NotUniqueError
from priorkit.toolkit.arguments import checked, checked_number
from priorkit.toolkit.arrays import Array, Values, floats
from priorkit.toolkit.labels import Labels, are_names, labels_of
from priorkit.toolkit.special import LOG_2PI, gamma_entropy, log_poisson
from priorkit.toolkit.wording import show


class Dirichlet(Joint):
    """Proportions that sum to one, with pseudo-counts `alpha`. A zero makes it improper.

    >>> from priorkit import Multinomial
    >>> Dirichlet([1, 2, 3]).update(Multinomial(), [5, 0, 2])
    Dirichlet([6, 2, 5])
    """

    alpha: Array
    _positional = 1
    _fields = ("alpha",)

    def __init__(self, alpha: ArrayLike, *, labels: Iterable[Hashable] | None = None) -> None:
        self._set(alpha=checked("alpha", alpha, "zero or positive"))
        if np.ndim(self.alpha) != 1 or len(self.alpha) < 2:
            raise BayesError("alpha must list a pseudo-count for each of two or more categories")
        if labels is not None:
            if labels_of(alpha) is not None or len(labels := tuple(labels)) != len(self.alpha):
                raise BayesError("give labels= only beside a plain alpha, one for each category")
            self._set(_labels=labels)

    @property
    def labels(self) -> Labels | None:
        """The categories' labels, from `labels=` or from a pandas Series as alpha or as data."""
        return self._labels

    def __repr__(self) -> str:
        if not are_names(self._labels):
            return super().__repr__()
        return f"Dirichlet({show(self.alpha)}, labels={show(self._labels)})"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"proportion {label}" for label in self._labels or range(len(self.alpha)))

    @property
    def is_proper(self) -> bool:
        return bool(np.all(self.alpha > 0))

    def _betas(self) -> Beta:
        before = np.concatenate([[0], np.cumsum(self.alpha[:-1])])
        after = np.concatenate([np.cumsum(self.alpha[:0:-1])[::-1], [0]])
        return Beta(self.alpha, before + after)

    def _marginal(self, index: int) -> Distribution:
        return self._betas()[index]

    def _mean(self) -> Values:
        return self.alpha / self.alpha.sum()

    _typical = _mean

    def _var(self) -> Values:
        return self._betas().var()

    def _logpdf(self, x: Array) -> Values:
        alpha, total = self.alpha, self.alpha.sum()
        logs = scipy.special.xlogy(alpha - 1, x).sum(axis=-1)
        if self.is_proper:
            terms = log_poisson(alpha, total * x) + np.log(alpha) - np.log(x)
            centred = terms.sum(axis=-1) - log_poisson(total, total) - np.log(total)
            direct = logs + scipy.special.gammaln(total) - scipy.special.gammaln(alpha).sum()
            logs = np.where((x > 0).all(axis=-1), centred, direct)
        return np.where((x >= 0).all(axis=-1) & (abs(x.sum(axis=-1) - 1) < 1e-9), logs, -np.inf)

    def _entropy(self) -> Values:
        total, free = self.alpha.sum(), len(self.alpha) - 1
        return (
            gamma_entropy(self.alpha).sum()
            - gamma_entropy(total)
            - free * scipy.special.digamma(total)
        )

    def _mode(self) -> Values:
        if np.any(self.alpha < 1) or np.all(self.alpha == 1):
            raise NotUniqueError(
                f"{self!r} has no single mode: it is flat, or infinite along an edge"
            )
        return (self.alpha - 1) / (self.alpha - 1).sum()

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return rng.dirichlet(self.alpha, shape)

    def _scipy(self, stats: Any) -> Any:
        return stats.dirichlet(self.alpha)


class NormalGamma(Joint):
    """(mu, precision): precision is Gamma(shape, rate); mu is Normal(mean, 1 / (kappa precision)).

    `kappa=0` or `rate=0` makes it improper. The density 1 / sigma in (mu, sigma) is
    `NormalGamma(0, kappa=0, shape=-0.5, rate=0)`.
    """

    mu: float
    kappa: float
    shape: float
    rate: float
    _positional = 1
    names = ("mean", "precision")

    def __init__(self, mean: float, *, kappa: float, shape: float, rate: float) -> None:
        precision = Gamma(checked_number("shape", shape), rate=checked_number("rate", rate))
        kappa = checked_number("kappa", kappa, "zero or positive")
        self._set(
            mu=checked_number("mean", mean), kappa=kappa, shape=precision.shape, rate=precision.rate
        )

    @property
    def parameters(self) -> dict[str, Any]:
        return {"mean": self.mu, "kappa": self.kappa, "shape": self.shape, "rate": self.rate}

    @property
    def is_proper(self) -> bool:
        return min(self.kappa, self.shape, self.rate) > 0

    def _precision(self) -> Gamma:
        return Gamma._unchecked(shape=self.shape, rate=self.rate)

    def _marginal(self, index: int) -> Distribution:
        if index:
            return self._precision()
        return StudentT(2 * self.shape, self.mu, scale=np.sqrt(self.rate / self.shape / self.kappa))

    def _typical(self) -> Values:
        return floats([self.mu, self.shape / self.rate])

    def _logpdf(self, x: Array) -> Values:
        mu, precision = x[..., 0], x[..., 1]
        constant = np.log(self.kappa) - LOG_2PI if self.kappa else 0
        normal = (constant + np.log(precision) - self.kappa * precision * (mu - self.mu) ** 2) / 2
        return np.where(precision > 0, self._precision().logpdf(precision) + normal, -np.inf)

    def _entropy(self) -> Values:
        mean_log_precision = scipy.special.digamma(self.shape) - np.log(self.rate)
        normal = (1 + LOG_2PI - np.log(self.kappa) - mean_log_precision) / 2
        return self._precision()._entropy() + normal

    def _mode(self) -> Values:
        if self.shape <= 0.5:
            raise NotUniqueError(f"{self!r} is highest at zero precision, whatever the mean")
        return floats([self.mu, (self.shape - 0.5) / self.rate])

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        precision = self._precision()._draw(shape, rng)
        mu = self.mu + rng.normal(size=shape) / np.sqrt(self.kappa * precision)
        return np.stack([mu, precision], axis=-1)


class BilateralPareto(Joint):
    """The ends (a, b) of a uniform: density proportional to (b - a)^-(alpha + 2), a < r1, b > r2.

    `alpha=0` or `r1 == r2` makes it improper. `r1=inf, r2=-inf` asks only that a < b.
    """

    r1: float
    r2: float
    alpha: float
    _fields = ("r1", "r2", "alpha")
    names = ("lower end", "upper end")

    def __init__(self, r1: float, r2: float, alpha: float) -> None:
        alpha = checked_number("alpha", alpha, "zero or positive")
        if (r1, r2) == (np.inf, -np.inf):
            self._set(r1=r1, r2=r2, alpha=alpha)
            return
        self._set(r1=checked_number("r1", r1), r2=checked_number("r2", r2), alpha=alpha)
        if self.r1 > self.r2:
            raise BayesError(f"{self!r} needs r1 <= r2")

    @property
    def is_proper(self) -> bool:
        return self.alpha > 0 and self.r1 < self.r2

    def _marginal(self, index: int) -> Distribution:
        start, other = (self.r2, self.r1) if index else (self.r1, self.r2)
        return Lomax(self.alpha, start=start, scale=start - other)

    def _mode(self) -> Values:
        return floats([self.r1, self.r2])

    _typical = _mode

    def _logpdf(self, x: Array) -> Values:
        a, b, alpha = x[..., 0], x[..., 1], self.alpha
        width = self.r2 - self.r1 if self.is_proper else 1.0
        constant = np.log(alpha * (alpha + 1)) - 2 * np.log(width) if self.is_proper else 0
        logs = constant - (alpha + 2) * np.log((b - a) / width)
        return np.where((a <= self.r1) & (b >= self.r2) & (a <= b), logs, -np.inf)

    def _entropy(self) -> Values:
        alpha = self.alpha
        mean_log_stretch = 1 / alpha + 1 / (alpha + 1)
        return (alpha + 2) * mean_log_stretch - self._logpdf(self._mode())

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        above = (self.r2 - self.r1) * rng.pareto(self.alpha, shape)
        below = (self.r2 - self.r1 + above) * rng.pareto(self.alpha + 1, shape)
        return np.stack([self.r1 - below, self.r2 + above], axis=-1)
