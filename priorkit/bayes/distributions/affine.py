"""Shifting and scaling: the distribution of slope * theta + intercept."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.changes_of_variable import ChangeOfVariable
from priorkit.bayes.distributions.discrete import Atomic, Discrete
from priorkit.bayes.distributions.families.bounded import Beta, Flat, Uniform
from priorkit.bayes.distributions.families.half_normal import HalfNormal
from priorkit.bayes.distributions.families.positive import (
    Exponential,
    Gamma,
    InverseGamma,
    LogNormal,
    Lomax,
    Pareto,
)
from priorkit.bayes.distributions.families.symmetric import Cauchy, Laplace, Normal, StudentT
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.stack import Stack, stacked
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.distributions.transformed import Transformed, mapped
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import checked_number
from priorkit.toolkit.arrays import REAL_LINE, Interval, Values
from priorkit.toolkit.wording import show


@dataclass(frozen=True)
class _Line:
    slope: float
    intercept: float

    def __call__(self, x: Values) -> Values:
        divisor = round(1 / self.slope) if 1e-15 < abs(self.slope) < 1 else 0
        # A point mass at 35 / 100 must land on 0.35, which 35 * 0.01 misses.
        if divisor and 1 / divisor == self.slope:
            return x / divisor + self.intercept
        return self.slope * x + self.intercept


class _LineUndone(_Line):
    def __call__(self, y: Values) -> Values:
        return (y - self.intercept) / self.slope


def _change(slope: float, intercept: float) -> ChangeOfVariable:
    return ChangeOfVariable(
        "affine",
        _Line(slope, intercept),
        _LineUndone(slope, intercept),
        _Constant(-math.log(abs(slope))),
        REAL_LINE,
        increasing=slope > 0,
    )


@dataclass(frozen=True)
class _Constant:
    value: float

    def __call__(self, y: Values) -> Values:
        return np.full(np.shape(y), self.value)


class Affine(Transformed):
    """`slope * base + intercept`, where that is no member of a named family."""

    slope: float
    intercept: float

    def __repr__(self) -> str:
        factor = {1.0: "", -1.0: "-"}.get(self.slope, f"{show(self.slope)} * ")
        sign = "+" if self.intercept > 0 else "-"
        term = f" {sign} {show(abs(self.intercept))}" if self.intercept else ""
        return f"({factor}{self.base!r}{term})"

    def _mean(self) -> Values:
        return self._change.forward(self.base._mean())

    def _std(self) -> Values:
        return abs(self.slope) * self.base._std()

    def _entropy(self) -> Values:
        return self.base._entropy() + math.log(abs(self.slope))

    def _tail(self, x: Values, upper: bool) -> Values:
        return self.base._tail_at(self._preimage(x), upper=upper == (self.slope > 0), log=False)

    def _moved(self, pieces: list[Interval]) -> list[Interval]:
        return sorted(self._change.image(piece) for piece in pieces)

    def _peaks(self) -> list[Interval]:
        return self._moved(self.base._peaks())

    def _hdi(self, mass: float) -> list[Interval]:
        return self._moved(self.base._hdi(mass))

    def _on_base(self, base: Distribution) -> Distribution:
        return _moved(base, self.slope, self.intercept)


def _scaled_in_family(base: Distribution, factor: float) -> Distribution | None:
    match base:
        case Exponential():
            return Exponential(rate=base.rate / factor)
        case Gamma():
            return Gamma(base.shape, rate=base.rate / factor)
        case InverseGamma():
            return InverseGamma(base.shape, scale=base.scale * factor)
        case LogNormal():
            return LogNormal(base.mu + math.log(factor), sigma=base.sigma)
        case HalfNormal():
            return HalfNormal(scale=base.scale * factor)
        case Pareto():
            return Pareto(base.shape, minimum=base.minimum * factor)
    return None


def _in_family(base: Distribution, slope: float, intercept: float) -> Any:
    line, size = _Line(slope, intercept), abs(slope)
    if slope > 0 and not intercept and (scaled := _scaled_in_family(base, slope)) is not None:
        return scaled
    match base:
        case Normal():
            return Normal(line(base.mu), sd=size * base.sd)
        case Cauchy():
            return Cauchy(line(base.loc), scale=size * base.scale)
        case StudentT():
            return StudentT(base.df, line(base.loc), scale=size * base.scale)
        case Laplace():
            return Laplace(line(base.loc), scale=size * base.scale)
        case Uniform():
            kind = Flat if isinstance(base, Flat) else Uniform
            return kind(*[line(base.low), line(base.high)][:: 1 if slope > 0 else -1])
        case Lomax() if base.is_proper:
            return Lomax(base.shape, start=line(base.start), scale=slope * base.scale)
        case Beta() if (slope, intercept) == (-1, 1):
            return base.complement()
    return None


def _moved(base: Distribution, slope: float, intercept: float) -> Distribution:
    if (slope, intercept) == (1, 0):
        return base
    if (member := _in_family(base, slope, intercept)) is not None:
        return member  # type: ignore[no-any-return]
    if base._batch_shape:
        return base._each_changed(lambda each: _moved(each, slope, intercept))
    match base:
        case Affine():
            return _moved(base.base, slope * base.slope, slope * base.intercept + intercept)
        case Mixture():
            return base._each_group(lambda part: _moved(part, slope, intercept))
        case Atomic() | Simulated():
            return mapped(base, _change(slope, intercept))
        case Stack() if (array := _in_family(base.array, slope, intercept)) is not None:
            return stacked(array, base.log_weights)
    return Affine._unchecked(
        base=base, _change=_change(slope, intercept), slope=slope, intercept=intercept
    )


@np.errstate(all="ignore")
def affine(base: Distribution, slope: Any, intercept: Any) -> Distribution:
    """The distribution of slope * theta + intercept, as a named family where it is one."""
    if isinstance(slope, Distribution) or isinstance(intercept, Distribution):
        raise BayesError(
            "arithmetic on a distribution takes a number. For two independent quantities use "
            "pk.difference(b, a) or pk.ratio(b, a); their sum is pk.difference(b, -a)"
        )
    slope, intercept = checked_number("the factor", slope), checked_number("the shift", intercept)
    base.support()  # A distribution of several numbers refuses here.
    if slope == 0 and not base._batch_shape:
        return Discrete([intercept])
    if slope == 0:
        return base._each_changed(lambda _: Discrete([intercept]))
    moved = _moved(base._with(derivation=None), slope, intercept)
    return moved if base._labels is None else moved._with(_labels=base._labels)
