"""The exercise "The mass of a neighbourhood"."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import optimize, special

import priorkit as pk


def _neighbourhood(rng: Generator, theta: float, alpha: ArrayLike, beta: ArrayLike) -> pk.Inputs:
    radius = round(rng.uniform(0.03, 0.09), 3)
    return {"theta": round(theta, 2), "radius": radius, "alpha": alpha, "beta": beta}


def _inner_coins(rng: Generator) -> Iterator[pk.Inputs]:
    yield _neighbourhood(rng, rng.uniform(0.3, 0.7), 1, 1)
    yield _neighbourhood(rng, rng.uniform(0.15, 0.4), 0.5, 0.5)
    # Priors that rise steeply across the neighbourhood show which way it leans.
    yield _neighbourhood(rng, rng.uniform(0.12, 0.2), rng.integers(3, 5), 2)
    yield _neighbourhood(rng, rng.uniform(0.8, 0.88), 1, rng.integers(3, 5))


def _certain_coins(rng: Generator) -> Iterator[pk.Inputs]:
    yield _neighbourhood(rng, 0.0, 1, rng.integers(1, 9))
    yield _neighbourhood(rng, 1.0, rng.integers(1, 9), 1)
    yield _neighbourhood(rng, float(rng.integers(2)), 2, rng.integers(1, 3))


def _reverses_the_divergence(theta: float, radius: float, alpha: float, beta: float) -> float:
    """You have the two coins the wrong way round. The divergence is not symmetric: the
    logarithms are weighted by the probabilities of the centre, `theta`."""

    def excess(t: float) -> float:
        return t * math.log(t / theta) + (1 - t) * math.log((1 - t) / (1 - theta)) - radius

    ends = [optimize.brentq(excess, theta, end) for end in (1e-15, 1 - 1e-15)]
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _uses_the_quadratic(theta: float, radius: float, alpha: float, beta: float) -> float:
    """That is the neighbourhood of the quadratic approximation, which holds only as the radius
    shrinks to 0. The true one is lopsided: solve for each end."""
    reach = math.sqrt(2 * radius * theta * (1 - theta))
    ends = np.clip([theta - reach, theta + reach], 0, 1)
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _measures_in_bits(theta: float, radius: float, alpha: float, beta: float) -> float:
    """Your divergence is in bits, so your neighbourhood is too small. Use natural logarithms."""

    def excess(t: float) -> float:
        return (
            theta * math.log2(theta / t) + (1 - theta) * math.log2((1 - theta) / (1 - t)) - radius
        )

    ends = [optimize.brentq(excess, theta, end) for end in (1e-15, 1 - 1e-15)]
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _returns_the_width(theta: float, radius: float, alpha: float, beta: float) -> float:
    """That is the neighbourhood's width, which is its mass only under the flat prior. Ask the
    Beta prior how much probability lies between the two ends."""

    def excess(t: float) -> float:
        return theta * math.log(theta / t) + (1 - theta) * math.log((1 - theta) / (1 - t)) - radius

    return float(optimize.brentq(excess, theta, 1 - 1e-15) - optimize.brentq(excess, 1e-15, theta))


@pk.exercise(
    title="The mass of a neighbourhood",
    points=4,
    example={"theta": 0.2, "radius": 0.02, "alpha": 0.5, "beta": 0.5},
    cases=[
        pk.Cases("coins that can land either way", _inner_coins, share=3),
        pk.Cases("coins that cannot", _certain_coins),
    ],
    hints=[
        "Plot the divergence against t. It is 0 at t = theta and rises on both sides, so the "
        "neighbourhood is an interval.",
        "Find each end with `optimize.brentq`, once on each side of theta, stopping just short of "
        "0 and 1. Then use the prior's distribution function.",
        "`special.rel_entr(a, b)` is a * log(a / b), and is 0 when a is 0. When theta is 0 or 1, "
        "one end of the interval is theta itself.",
    ],
    misconceptions=[
        _reverses_the_divergence,
        _uses_the_quadratic,
        _measures_in_bits,
        _returns_the_width,
    ],
    compare=pk.Close(rtol=3e-3),
    curve=pk.Curve("theta", np.linspace(0.04, 0.96, 24), "centre θ", "prior mass"),
)
def kl_neighbourhood_mass(theta: float, radius: float, alpha: float, beta: float) -> float:
    r"""The Kullback–Leibler divergence says how easily one flip tells a coin whose chance of heads
    is $\theta$ from a coin whose chance is $t$. With natural logarithms, it is

    $$K(\theta, t) = \theta\log\frac{\theta}{t} + (1-\theta)\log\frac{1-\theta}{1-t}.$$

    The *neighbourhood* of $\theta$ is the set of all $t$ with $K(\theta, t) \le$ `radius`. Return
    the probability that a $\mathrm{Beta}(\alpha, \beta)$ prior on $t$ gives to it. Use the exact
    divergence, not an approximation, and do not simulate: the probability can be too small for
    that. `radius` is between 0.01 and 0.1.

    *Edge case.* `theta` may be exactly 0 or 1. Take $0 \log 0 = 0$.
    """

    def excess(t: float) -> float:
        return float(special.rel_entr(theta, t) + special.rel_entr(1 - theta, 1 - t)) - radius

    # The divergence rises on each side of theta, so it crosses the radius once on each.
    low = optimize.brentq(excess, 1e-300, theta) if theta > 0 else 0.0
    high = optimize.brentq(excess, theta, 1 - 1e-15) if theta < 1 else 1.0
    return float(special.betainc(alpha, beta, high) - special.betainc(alpha, beta, low))
