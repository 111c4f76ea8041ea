"""Distributions known only by an unnormalised log density, which the engine integrates."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.engine.integral import Integral, integrate
from priorkit.bayes.engine.integrand import Integrand
from priorkit.bayes.engine.scan import narrow_peaks
from priorkit.bayes.engine.table import FLOOR, Table
from priorkit.bayes.errors import BayesError
from priorkit.bayes.functions import Vectorized, vectorized
from priorkit.bayes.models.kernels import Kernel
from priorkit.bayes.values import (
    REAL_LINE,
    Array,
    Interval,
    Values,
    checked,
    checked_interval,
    floats,
)


class Numerical(Distribution):
    _support: Interval

    def support(self) -> Interval:
        return self._support

    @cached_property
    def _integrand(self) -> Integrand:
        with np.errstate(all="ignore"):
            landmarks = self._kernel_landmarks()
        return Integrand(
            self._kernel, self._support, self._anchors(), landmarks, search=self._search
        )

    @cached_property
    def _integral(self) -> Integral:
        return integrate(self._integrand)

    @cached_property
    def _table(self) -> Table:
        return Table(self._integrand, self._integral)

    @property
    def _is_empty(self) -> bool:
        return self._integral.log_size == -math.inf

    @property
    def is_proper(self) -> bool:
        return not self._integral.divergences

    def _logpdf(self, x: Array) -> Values:
        logs = self._kernel(floats(x)) - (self._integral.log_size if self.is_proper else 0)
        return np.where(np.isnan(logs), -np.inf, logs)

    def _tail(self, x: Values, upper: bool) -> Values:
        tails = self._table.tail(np.ravel(x), upper=upper)
        for index in np.flatnonzero(tails < FLOOR):
            tails[index] = np.exp(self._table.log_tail(np.ravel(x)[[index]], upper=upper)[0])
        return tails.reshape(np.shape(x))

    def _log_tail(self, x: Array, upper: bool) -> Values:
        return self._table.log_tail(np.ravel(x), upper=upper).reshape(np.shape(x))

    def _quantile(self, q: Array, upper: bool) -> Values:
        q = floats(q)
        x, smaller = np.empty(q.shape), np.minimum(q, 1 - q)
        for side in (False, True):
            here = ((q > 0.5) != upper) == side
            if here.any():
                x[here] = self._table.quantile(np.maximum(smaller[here], FLOOR), upper=side)
        if (far := q < FLOOR).any():
            low, high = self._support
            x[far] = self._solve_quantile(
                q[far], upper, *((x[far], high) if upper else (low, x[far]))
            )
        return x

    def _typical(self) -> Values:
        return self._integral.middle()

    @cached_property
    def _landmarks(self) -> Array:
        return self._integral.edges() if self.is_proper else self._kernel_landmarks()

    def _grid(self) -> Array:
        return self._integral.nodes()


class LogDensity(Numerical):
    """The distribution that `from_logpdf` makes."""

    function: Callable[[Any], Any]
    points: tuple[float, ...]
    name: str | None

    @property
    def parameters(self) -> dict[str, Any]:
        return {"function": self.function, "support": self._support, "points": self.points}

    def __repr__(self) -> str:
        return self.name or f"from_logpdf({getattr(self.function, '__name__', 'function')})"

    @cached_property
    def _integral(self) -> Integral:
        integral = integrate(self._integrand)
        if integral.log_size == -math.inf:
            raise BayesError(
                f"{self!r} is zero wherever it was tried. If its mass is in a narrow range, "
                "give that range (support=) or a point in it (points=)"
            )
        return integral

    @property
    def _search(self) -> int:
        return 400

    def _kernel(self, x: Array) -> Values:
        return vectorized(self.function)(x)

    def _anchors(self) -> tuple[float, ...]:
        return self.points

    @cached_property
    def _narrow_peaks(self) -> Array:
        with np.errstate(all="ignore"):
            return narrow_peaks(Vectorized(self.function).if_quick, self._support)

    def _kernel_landmarks(self) -> Array:
        return self._narrow_peaks


def from_logpdf(
    function: Callable[[Any], Any],
    support: Interval = REAL_LINE,
    *,
    points: Sequence[float] = (),
    name: str | None = None,
) -> Distribution:
    """A distribution from its log density, which need not be normalised, nor even proper.

    The function may take arrays or single numbers. Peaks and jumps are searched for, but a spike
    some thousands of times narrower than the rest can hide from the search: list it in `points`.

    >>> round(from_logpdf(lambda x: -abs(x - 3)).var(), 8)
    2.0
    """
    vectorized(function)
    return LogDensity._unchecked(
        function=function,
        _support=checked_interval("support", support),
        points=tuple(np.ravel(checked("points", points)).tolist()),
        name=name,
    )


class Reweighted(Numerical):
    """The density of `base` on part of its support, times the likelihoods in `_kernels`."""

    base: Distribution
    _kernels: tuple[Kernel, ...] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return {"base": self.base, "likelihoods": self._kernels, "support": self._support}

    def __repr__(self) -> str:
        return f"<numerical posterior from {self.base!r}>"

    @property
    def _search(self) -> int:
        # A user's likelihood goes through all the data at each point, so it asks for fewer.
        return max(self.base._search, 50 * any(kernel.opaque for kernel in self._kernels))

    def _kernel(self, x: Array) -> Values:
        logs = self.base._kernel(x)
        for kernel in self._kernels:
            likelihood = kernel(x)
            # Zero times anything, even an overflow, is zero.
            logs = np.where(np.fmin(logs, likelihood) == -np.inf, -np.inf, logs + likelihood)
        return logs

    def _anchors(self) -> tuple[float, ...]:
        return (*self.base._anchors(), *(x for kernel in self._kernels for x in kernel.anchors))

    def _kernel_landmarks(self) -> Array:
        marks = [kernel.landmarks() for kernel in self._kernels]
        return np.concatenate([self.base._kernel_landmarks(), *marks])


class Truncated(Reweighted):
    """What `truncate` makes: `base`, given that the value lies between `low` and `high`."""

    @property
    def low(self) -> float:
        return self._support[0]

    @property
    def high(self) -> float:
        return self._support[1]

    def __repr__(self) -> str:
        return f"{self.base!r}.truncate({self.low:g}, {self.high:g})"


def reweighted(prior: Distribution, kernel: Kernel | None, within: Interval) -> Reweighted | None:
    """The prior times a likelihood, inside an interval; None if no mass is left."""
    low, high = max(within[0], prior.support()[0]), min(within[1], prior.support()[1])
    if not low < high:
        return None
    # Unwrapping keeps a long chain of updates as cheap as one.
    base, kernels = (prior.base, prior._kernels) if isinstance(prior, Reweighted) else (prior, ())
    if kernel is not None:
        merged = kernels[-1].times(kernel) if kernels else None
        kernels = (*kernels, kernel) if merged is None else (*kernels[:-1], merged)
    kind = Reweighted if kernels else Truncated
    result = kind._unchecked(base=base, _kernels=kernels, _support=(low, high))
    return None if result._is_empty else result
