"""What the named families share: parameters that may be arrays, and a single peak."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.errors import BayesError
from priorkit.bayes.roots import crossing
from priorkit.bayes.values import Interval, Values, checked, unwrap


def rate_or_scale(family: str, rate: Values, scale: Values) -> Values:
    if (rate is None) == (scale is None):
        raise BayesError(f"{family} needs either rate= or scale= (which is 1 / rate), by name")
    if rate is None:
        return checked("1 / scale", 1 / checked("scale", scale, "positive"))
    return checked("rate", rate, "zero or positive")


def everywhere(condition: Values) -> bool:
    """np.all, without its cost on a plain bool."""
    return condition if isinstance(condition, bool) else bool(np.all(condition))


class Family(Distribution):
    """A distribution with a formula. Array parameters make it an array of distributions."""

    # The attributes that hold its parameters.
    _fields: tuple[str, ...] = ()

    def _set(self, **attributes: Any) -> None:
        super()._set(**attributes)
        try:
            self._batch_shape  # noqa: B018
        except ValueError:
            lengths = " and ".join(str(np.shape(value)) for value in attributes.values())
            raise BayesError(f"the parameters' shapes do not match: {lengths}") from None

    @cached_property
    def _batch_shape(self) -> tuple[int, ...]:
        values = [self.__dict__[name] for name in self._fields]
        shapes = [value.shape for value in values if isinstance(value, np.ndarray)]
        return np.broadcast_shapes(*shapes) if shapes else ()

    @property
    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._fields}

    def __getitem__(self, index: Any) -> Self:
        if not self._batch_shape:
            raise TypeError(f"{self!r} is one distribution, not an array of them")
        shape = self._batch_shape
        return self._unchecked(
            **{n: unwrap(np.broadcast_to(getattr(self, n), shape)[index]) for n in self._fields}
        )

    def _scipy(self, stats: Any) -> Any:
        """The frozen scipy.stats equivalent, if there is one."""
        return None


class SinglePeaked(Family):
    def _mode(self) -> float:
        raise NotImplementedError

    def _log_shape(self) -> Callable[[float], float]:
        """The log density up to a constant, in plain floats for speed."""
        return self.logpdf

    def _peaks(self) -> list[Interval]:
        return [(self._mode(), self._mode())]

    def _hdi(self, mass: float) -> list[Interval]:
        from scipy.optimize import brentq

        (low, high), mode, outside = self.support(), self._mode(), 1 - mass
        quantile: Callable[..., Values] = self._quantile
        if mass == 1:
            return [(low, high)]
        if mode == low:
            return [(low, quantile(mass, False))]
        if mode == high:
            return [(quantile(mass, True), high)]
        log_shape = self._log_shape()

        def imbalance(below: float) -> float:
            left, right = quantile(below, False), quantile(outside - below, True)
            if left <= low or right >= high:
                return -1.0 if left <= low else 1.0
            # Bounded, and close to linear in `below`, so that few steps are needed.
            return math.tanh((log_shape(left) - log_shape(right)) / 2)

        below = brentq(imbalance, 0, outside, xtol=1e-13 * outside)
        left, right = quantile(below, False), quantile(outside - below, True)
        if below < 1e-5 * outside:
            # So little is left out on this side that only the density can place its end.
            level = log_shape(right)
            left = crossing(lambda x: log_shape(x) - level, low + 1e-300, mode)
        return [(left if left > 1e-300 else low, right)]
