"""Each family on the whole real line, by its centre there and its firmness.

The firmness is about the log of its precision. A log density comes with its slopes in both.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import scipy

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.families.half_normal import HalfNormal
from priorkit.bayes.distributions.families.positive import (
    Exponential,
    Gamma,
    InverseGamma,
    LogNormal,
)
from priorkit.bayes.distributions.families.symmetric import Cauchy, Normal, StudentT
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import checked_number
from priorkit.toolkit.arrays import POSITIVE, REAL_LINE, UNIT_INTERVAL, Array, Interval, Values
from priorkit.toolkit.special import LOG_2PI, log_rising

Terms = tuple[Values, Values, Values]
_DEFAULT_DF = 4.0


class Shape(ABC):
    support: Interval = POSITIVE
    # This names the transformation that takes the support to the line, if one is needed.
    to_line: str = "log"
    # Only a target with a finite average of this power is at a finite distance from the family.
    needed_power = 0
    # A family of one parameter has this firmness always.
    fixed_firmness: float | None = None

    @abstractmethod
    def terms(self, y: Array, centre: Array, firmness: Array) -> Terms: ...

    @abstractmethod
    def member(self, centre: float, firmness: float) -> Distribution: ...

    def firmness_for(self, sd: Values) -> Values:
        return -2 * np.log(sd)


class _Beta(Shape):
    support, to_line = UNIT_INTERVAL, "logit"

    def _parameters(self, centre: Values, firmness: Values) -> tuple[Values, Values]:
        return np.exp(firmness) * (1 + np.exp(centre)), np.exp(firmness) * (1 + np.exp(-centre))

    def terms(self, y: Array, centre: Array, firmness: Array) -> Terms:
        (a, b), digamma = self._parameters(centre, firmness), scipy.special.digamma
        log_x = -np.logaddexp(0, -y)
        by_a, by_b = (
            log_x + (digamma(a + b) - digamma(a)),
            log_x - y + (digamma(a + b) - digamma(b)),
        )
        logs = a * log_x + b * (log_x - y) - scipy.special.betaln(a, b)
        least = np.exp(firmness)
        return logs, (a - least) * by_a - (b - least) * by_b, a * by_a + b * by_b

    def member(self, centre: float, firmness: float) -> Distribution:
        return Beta(*self._parameters(centre, firmness))

    def firmness_for(self, sd: Values) -> Values:
        return np.log(1 / sd**2 + 1 / sd)


class _Gamma(Shape):
    """The value to this `needed_power` is a Gamma."""

    needed_power = 1

    def terms(self, y: Array, centre: Array, firmness: Array) -> Terms:
        shape, z = np.exp(firmness), self.needed_power * (y - centre)
        rise = np.expm1(np.minimum(z, 300))
        constant = shape * (firmness - 1) - scipy.special.gammaln(shape)
        by_shape = z - rise + (firmness - scipy.special.digamma(shape))
        logs = shape * (z - rise) + (constant + math.log(abs(self.needed_power)))
        return logs, self.needed_power * shape * rise, shape * by_shape

    def member(self, centre: float, firmness: float) -> Distribution:
        return Gamma(math.exp(firmness), rate=math.exp(firmness - centre))

    def firmness_for(self, sd: Values) -> Values:
        return np.log(1 / sd**2 + 1 / sd)


class _InverseGamma(_Gamma):
    needed_power = -1

    def member(self, centre: float, firmness: float) -> Distribution:
        return InverseGamma(math.exp(firmness), scale=math.exp(firmness + centre))


class _Exponential(_Gamma):
    fixed_firmness = 0.0

    def member(self, centre: float, firmness: float) -> Distribution:
        return Exponential(scale=math.exp(centre))


class _HalfNormal(_Gamma):
    needed_power, fixed_firmness = 2, math.log(0.5)

    def member(self, centre: float, firmness: float) -> Distribution:
        return HalfNormal(scale=math.exp(centre))


class _LogNormal(Shape):
    def terms(self, y: Array, centre: Array, firmness: Array) -> Terms:
        pull = (y - centre) * np.exp(firmness)
        squares = pull * (y - centre)
        return (firmness - LOG_2PI - squares) / 2, pull, (1 - squares) / 2

    def member(self, centre: float, firmness: float) -> Distribution:
        return LogNormal(centre, sigma=math.exp(-firmness / 2))


class _Normal(_LogNormal):
    support, to_line, needed_power = REAL_LINE, "", 2

    def member(self, centre: float, firmness: float) -> Distribution:
        return Normal(centre, sd=math.exp(-firmness / 2))


class _StudentT(Shape):
    support, to_line = REAL_LINE, ""

    def __init__(self, df: float) -> None:
        self.df = df
        self._constant = log_rising(df / 2, 0.5) - math.log(math.pi * df) / 2

    def terms(self, y: Array, centre: Array, firmness: Array) -> Terms:
        squares = (y - centre) ** 2 * np.exp(firmness)
        weights = (self.df + 1) / (self.df + squares)
        logs = self._constant + firmness / 2 - (self.df + 1) / 2 * np.log1p(squares / self.df)
        return logs, weights * (y - centre) * np.exp(firmness), (1 - weights * squares) / 2

    def member(self, centre: float, firmness: float) -> Distribution:
        scale = math.exp(-firmness / 2)
        return (
            Cauchy(centre, scale=scale) if self.df == 1 else StudentT(self.df, centre, scale=scale)
        )


_SHAPES: dict[type, Shape] = {
    Beta: _Beta(),
    Gamma: _Gamma(),
    InverseGamma: _InverseGamma(),
    Exponential: _Exponential(),
    HalfNormal: _HalfNormal(),
    LogNormal: _LogNormal(),
    Normal: _Normal(),
}


def shape_of(family: Any, df: float | None) -> Shape:
    if family is StudentT:
        return _StudentT(_DEFAULT_DF if df is None else checked_number("df", df, "positive"))
    if not isinstance(family, type) or family not in (*_SHAPES, Cauchy):
        names = ", ".join(f"pk.{each.__name__}" for each in (*_SHAPES, Cauchy))
        shown = getattr(family, "__name__", None) or repr(family)
        raise BayesError(f"family must be {names} or pk.StudentT, without brackets, not {shown}")
    if df is not None:
        raise BayesError(f"df applies to pk.StudentT, not to a {family.__name__}")
    return _StudentT(1) if family is Cauchy else _SHAPES[family]
