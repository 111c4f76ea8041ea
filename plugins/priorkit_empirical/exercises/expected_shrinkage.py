"""The exercise "How much to shrink, on average"."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special

import priorkit as pk


def _moderate_dimensions(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.3, 0.7), (0.8, 1.2), (1.3, 2), (3, 6)]:
        d = rng.integers(4, 25)
        yield {
            "sum_of_squares": round(d * rng.uniform(low, high), 1),
            "d": d,
            "k": rng.integers(1, 6),
            "s": rng.integers(1, 6),
        }


def _thousands_of_dimensions(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.03, 0.08), (0.95, 1.05), (1.5, 3)]:
        d = rng.integers(1500, 2500)
        yield {"sum_of_squares": round(d * rng.uniform(low, high)), "d": d, "k": 2, "s": 2}


def _ignores_the_truncation(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """That is the mean under the untruncated prior, and it can exceed 1, which no value of tau
    allows. Average over 0 < zeta < 1 only."""
    return (k + d) / (s + sum_of_squares)


def _clips_the_mean(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """You have clipped the mean at 1, but it is the distribution that is cut off. The mean of what
    remains is strictly below 1, and below the untruncated mean."""
    return min(1, (k + d) / (s + sum_of_squares))


def _not_renormalised(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """You integrate over (0, 1) against the whole Gamma density, which has less than all its mass
    there. Divide by the mass that is left."""
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    return float(shape / rate * special.gammainc(shape + 1, rate))


def _underflows(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """The formula is right, but when the sum of squares is far below d, the Gamma's mass below 1
    underflows and you get 0/0. Work with the log-density on a grid, less its maximum."""
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    return float(shape / rate * special.gammainc(shape + 1, rate) / special.gammainc(shape, rate))


@pk.exercise(
    title="How much to shrink, on average",
    points=5,
    example={"sum_of_squares": 9.0, "d": 8, "k": 2, "s": 2},
    cases=[
        pk.Cases("moderate dimensions", _moderate_dimensions, share=4),
        pk.Cases(
            "thousands of dimensions",
            _thousands_of_dimensions,
            advice="Here the density underflows. Work with its logarithm on a fine grid, and "
            "subtract the maximum before you exponentiate.",
        ),
    ],
    hints=[
        "As a function of zeta the likelihood is zeta**(d/2) * exp(-zeta * sum_of_squares / 2). "
        "Times the prior, that is a Gamma density cut off at 1.",
        "The mean is a ratio of two integrals over (0, 1). For moderate d, `integrate.quad` or "
        "`special.gammainc` will do them.",
        "In high dimensions both integrals underflow. On a fine grid, work with the log-density "
        "and subtract its maximum before you exponentiate.",
    ],
    misconceptions=[_ignores_the_truncation, _clips_the_mean, _not_renormalised, _underflows],
    compare=pk.Close(rtol=1e-3),
    curve=pk.Curve("sum_of_squares", np.linspace(2, 40, 39), "sum of squares", "mean of zeta"),
)
def expected_shrinkage(sum_of_squares: pk.Values, d: int, k: float, s: float) -> pk.Values:
    r"""If $\theta_i \sim N(0, \tau^2)$ and $X_i \sim N(\theta_i, 1)$, then marginally
    $X_1, \dots, X_d$ are independent $N(0, 1/\zeta)$, where $\zeta = 1/(1 + \tau^2)$ is the
    fraction by which the Bayes estimate shrinks. Since $\zeta$ cannot exceed 1, give it a scaled
    chi-squared prior *truncated* to that range:
    $$\pi(\zeta) \propto \zeta^{k/2 - 1} e^{-s\zeta/2}, \qquad 0 < \zeta < 1.$$

    `sum_of_squares` is the number $\|x\|^2$; `d`, `k` and `s` are positive numbers. Return the
    posterior mean $E[\zeta \mid x]$.

    *Edge case:* $d$ may be in the thousands, with $\|x\|^2$ far below $d$ or far above it. Then
    the obvious integrals underflow to $0/0$.
    """
    # The posterior is Gamma(shape, rate), cut off at 1.
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    # Its mean is a ratio of incomplete gamma functions, which can underflow if rate < shape.
    high, low = np.maximum(rate, shape), np.minimum(rate, shape)
    direct = shape / high * special.gammainc(shape + 1, high) / special.gammainc(shape, high)
    # There, use the same ratio with the tiny common factor cancelled (Kummer's series).
    series = special.hyp1f1(1, shape + 2, low) / special.hyp1f1(1, shape + 1, low)
    return np.where(rate < shape, shape / (shape + 1) * series, direct)[()]
