"""The exercise "From the natural parameter to the usual one"."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _samples_of(family: str, rng: Generator) -> Iterator[pk.Inputs]:
    for size in (3, 4, 7):
        m = rng.integers(4, 30)
        s = round(m * rng.uniform(0.15, 0.85), 1)
        if family == "bernoulli":
            data = rng.permutation([1, *rng.integers(0, 2, size - 1)])
        elif family == "exponential":
            data = (0.1 + rng.exponential(2, size)).round(1)
        else:
            data = rng.permutation([rng.integers(1, 6), *rng.poisson(2, size - 1)])
        yield {"family": family, "m": m, "s": s, "data": data}


def _drops_the_jacobian(family: str, m: float, s: float, data: pk.Array) -> tuple[float, float]:
    """You substituted for `eta` and read off the powers. But the prior is a density in `eta`, so
    it picks up the factor `|d eta / d theta|` on the way to the usual parameter."""
    m, s = m + len(data), s + data.sum()
    return {
        "bernoulli": (s + 1, m - s + 1),
        "poisson": (s + 1, m),
        "exponential": (m + 1, s),
        "geometric": (m + 1, s + 1),
    }[family]


def _adds_the_sample_mean(family: str, m: float, s: float, data: pk.Array) -> tuple[float, float]:
    """You add the sample's mean to `s`. But `s` is the imaginary sample's total, so it takes
    the real sample's total."""
    m, s = m + len(data), s + data.mean()
    return {
        "bernoulli": (s, m - s),
        "poisson": (s, m),
        "exponential": (m + 1, s),
        "geometric": (m + 1, s),
    }[family]


def _always_loses_a_power(family: str, m: float, s: float, data: pk.Array) -> tuple[float, float]:
    """Bernoulli and Poisson are right, but their pattern does not carry over. Work out
    `|d eta / d theta|` afresh for each family: it does not always take one from every power."""
    m, s = m + len(data), s + data.sum()
    return {
        "bernoulli": (s, m - s),
        "poisson": (s, m),
        "exponential": (m, s),
        "geometric": (m, s),
    }[family]


@pk.exercise(
    title="From the natural parameter to the usual one",
    points=4,
    example={"family": "bernoulli", "m": 10, "s": 2, "data": np.array([1, 0, 0, 1, 1])},
    cases=[
        pk.Cases("Bernoulli", partial(_samples_of, "bernoulli")),
        pk.Cases("Poisson", partial(_samples_of, "poisson")),
        pk.Cases("exponential", partial(_samples_of, "exponential")),
        pk.Cases("geometric", partial(_samples_of, "geometric")),
    ],
    hints=[
        "The update of `m` and `s` is the same in all four families. Do that first; the rest is "
        "pencil and paper.",
        "Write `eta` in terms of `theta`, substitute it into `exp(s * eta - m * A(eta))`, and "
        "multiply by `|d eta / d theta|`.",
        "For Poisson, `eta = log(theta)`, which gives `theta**s * exp(-m * theta) / theta`. Match "
        "that with `theta**(shape - 1) * exp(-rate * theta)`, and treat the others likewise.",
    ],
    misconceptions=[_drops_the_jacobian, _adds_the_sample_mean, _always_loses_a_power],
)
def natural_prior_posterior(family: str, m: float, s: float, data: pk.Array) -> tuple[float, float]:
    r"""Each family below has the density $h(x)\exp\{\eta x - A(\eta)\}$. Give the natural
    parameter $\eta$ the conjugate prior whose density **in $\eta$** is proportional to
    $\exp\{s\eta - mA(\eta)\}$. You then see the independent observations in the array `data`.

    Return the pair of parameters of the posterior of the usual parameter $\theta$.

    | `family` | $A(\eta)$ | $\theta$ | return |
    |:--|:--|:--|:--|
    | `"bernoulli"` | $\log(1 + e^\eta)$ | $e^\eta/(1 + e^\eta)$ | a Beta's `(alpha, beta)` |
    | `"poisson"` | $e^\eta$ | $e^\eta$ | a Gamma's `(shape, rate)` |
    | `"exponential"` | $-\log(-\eta)$ | $-\eta$ | a Gamma's `(shape, rate)` |
    | `"geometric"` | $-\log(1 - e^\eta)$ | $1 - e^\eta$ | a Beta's `(alpha, beta)` |

    The Beta density is proportional to $\theta^{\alpha - 1}(1 - \theta)^{\beta - 1}$, and the
    Gamma density to $\theta^{\mathrm{shape} - 1}e^{-\mathrm{rate}\cdot\theta}$.
    """
    m, s = m + len(data), s + data.sum()
    # Each comment is the kernel in theta, times the Jacobian |d eta / d theta|.
    if family == "bernoulli":  # theta^s (1 - theta)^(m - s) / (theta (1 - theta))
        return s, m - s
    if family == "poisson":  # theta^s exp(-m theta) / theta
        return s, m
    if family == "exponential":  # theta^m exp(-s theta)
        return m + 1, s
    return m + 1, s  # geometric: theta^m (1 - theta)^s / (1 - theta)
