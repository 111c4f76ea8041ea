"""The Beta or the Gamma that has two given quantiles.

`masses` are the probabilities below the lower value, between the two, and above the higher. All
three are given, because any of them may be too small to be found by subtraction.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

from priorkit.errors import AccuracyError
from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.roots import crossing_near
from priorkit.toolkit.special import beta_score, is_large_beta, large_gamma_quantile

Masses = tuple[float, float, float]

_LOG_SHAPES = (-700.0, 700.0)


@functools.cache
def _special() -> Any:
    """scipy's special functions for single floats, which skip the overhead of arrays."""
    from scipy.special import cython_special

    return cython_special


def normal_scores(masses: Masses) -> tuple[float, float]:
    """The two quantiles of the standard normal that divide it into these masses."""
    (below, between, above), ndtri = masses, _special().ndtri
    return (
        ndtri(below) if below < 0.5 else -ndtri(above + between),
        -ndtri(above) if above < 0.5 else ndtri(below + between),
    )


def log_ratio(high: float, low: float) -> float:
    """log(high / low), with all its digits however close or far apart the two are."""
    return math.log1p((high - low) / low) if high < 2 * low else math.log(high) - math.log(low)


def _check(low: float, high: float, masses: Masses, end: float) -> None:
    if not 0 < low < high < end:
        raise wrong_argument("low and high", f"rising values between 0 and {end:g}", (low, high))
    if not (min(masses) > 0 and abs(sum(masses) - 1) < 1e-9):
        raise wrong_argument("masses", "three positive probabilities that sum to 1", masses)


def _shape_where_zero(
    increasing: Callable[[float], float], log_guess: float, tolerance: float
) -> float:
    """The shape at which a function of its logarithm passes zero."""
    with contextlib.suppress(ArithmeticError, ValueError):
        found = crossing_near(increasing, log_guess, 0.5, limits=_LOG_SHAPES, tolerance=tolerance)
        if not math.isnan(found):
            return math.exp(found)
    raise AccuracyError("floating point can hold no distribution with these quantiles")


def _beta_above(a: float, b: float, x: float) -> float:
    """P(Beta(a, b) > x). scipy's betaincc is slow, so it is kept for where others lose digits."""
    special = _special()
    if x > 0.01:
        return float(special.betainc(b, a, 1 - x))
    rest = 1 - float(special.betainc(a, b, x))
    return rest if rest > 1e-3 else float(special.betaincc(a, b, x))


def _second_shape(a: float, below: float, x: float) -> float:
    """The b for which Beta(a, b) has this much below x."""
    b = float(_special().btdtrib(a, below, x))
    if is_large_beta(a, b):  # scipy's answer is then only a start for Newton's method.
        for _ in range(3):
            miss = float(beta_score(a, b, b * x - a * (1 - x)) - _special().ndtri(below))
            b -= miss * math.sqrt(a / (a + b) * b) / x
    return b


def beta_through(low: float, high: float, masses: Masses) -> tuple[float, float]:
    """Alpha and beta of the Beta that `low` and `high` divide into these masses.

    >>> [round(shape, 3) for shape in beta_through(0.05, 0.45, (0.05, 0.9, 0.05))]
    [2.191, 7.901]
    """
    _check(low, high, masses, end=1)
    if low > 0.5:  # Floats are finer near 0, so the problem is mirrored.
        return beta_through(1 - high, 1 - low, masses[::-1])[::-1]
    special, (below, _, above) = _special(), masses

    # Of the Betas with the lower quantile, one with a larger alpha has less mass above `high`.
    def excess(log_a: float) -> float:
        a = math.exp(log_a)
        b = _second_shape(a, below, low)
        if is_large_beta(a, b):
            score = float(beta_score(a, b, b * high - a * (1 - high)))
        elif above > 0.5:
            score = special.ndtri(special.betainc(a, b, high))
        else:
            score = -special.ndtri(_beta_above(a, b, high))
        # On this scale it is nearly a straight line, which is solved in a few steps.
        return math.log(max((min(score, 40) - bottom) / (top - bottom), 1e-9))

    # The log-odds are nearly normal, with variance 1 / alpha + 1 / beta.
    bottom, top = normal_scores(masses)
    sd = (log_ratio(high, low) + math.log1p((high - low) / (1 - high))) / (top - bottom)
    odds = math.exp(min(special.logit(high) - top * sd, 30))
    a = _shape_where_zero(excess, math.log((1 + odds) / sd**2 + 0.5 / sd), 1e-12)
    return a, _second_shape(a, below, low)


def log_gamma_quantile(shape: float, below: float, above: float) -> float:
    """The log of a quantile of the Gamma with this shape and mean 1, even if it would underflow."""
    if (tiny := (math.log(below) + math.lgamma(shape + 1)) / shape) < -50:
        return tiny - math.log(shape)
    if below >= 0.5:
        return math.log(_special().gammainccinv(shape, above) / shape)
    if shape > 1e5 and below < 1e-4:  # scipy's lower tail stops short of converging here.
        return math.log(large_gamma_quantile(shape, _special().ndtri(below)))
    return math.log(_special().gammaincinv(shape, below) / shape)


def gamma_through(low: float, high: float, masses: Masses) -> tuple[float, float]:
    """The shape and rate of the Gamma that `low` and `high` divide into these masses.

    >>> [round(each, 6) for each in gamma_through(math.log(2), math.log(4), (0.5, 0.25, 0.25))]
    [1.0, 1.0]
    """
    _check(low, high, masses, end=math.inf)
    (below, between, above), span = masses, log_ratio(high, low)

    def narrowness(log_shape: float) -> float:
        shape = math.exp(log_shape)
        top = log_gamma_quantile(shape, below + between, above)
        return math.log(span / (top - log_gamma_quantile(shape, below, above + between)))

    # log X is nearly normal with variance 1 / shape, and never less spread than that says.
    bottom, top = normal_scores(masses)
    shape = _shape_where_zero(narrowness, 2 * math.log((top - bottom) / span) - 0.1, 1e-13)
    return shape, shape * math.exp(log_gamma_quantile(shape, below + between, above)) / high
