"""The exercise "One atom"."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _everyday_times(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.05, 0.3), (0.4, 0.8), (1.3, 2.0), (2.5, 5.0)]:
        half_life = int(rng.integers(30, 6000))
        yield {"half_life": half_life, "years": round(half_life * rng.uniform(low, high))}


def _brief_times(rng: Generator) -> Iterator[pk.Inputs]:
    for exponent in (5, 8, 11):
        yield {
            "half_life": float(f"{rng.uniform(1, 9):.2f}e9"),
            "years": float(f"{rng.uniform(1, 9):.1f}e-{exponent}"),
        }


def _gives_survival(half_life: float, years: float) -> float:
    """That is the chance that the atom survives. The question asks for the chance that it does
    not."""
    return math.pow(2, -years / half_life)


def _takes_half_life_for_mean_life(half_life: float, years: float) -> float:
    """You used the half-life as the mean lifetime. Test your formula at `years = half_life`: it
    should give exactly one half."""
    return -math.expm1(-years / half_life)


def _assumes_linear_decay(half_life: float, years: float) -> float:
    """That makes the chance grow in a straight line, so it would pass 1 after two half-lives.
    Each half-life removes half of what is left."""
    return 0.5 * years / half_life


def _loses_digits_in_subtraction(half_life: float, years: float) -> float:
    """Your formula is right, but over a brief time the chance of survival rounds to 1, and
    subtracting it from 1 leaves few digits or none. Look up `expm1`."""
    return 1 - math.pow(2, -years / half_life)


@pk.exercise(
    title="One atom",
    points=2,
    example={"half_life": 1600, "years": 100},
    cases=[pk.Cases("everyday times", _everyday_times, 3), pk.Cases("brief times", _brief_times)],
    compare=pk.Close(rtol=1e-4, atol=0),
    hints=[
        "Start with survival. What is its chance after one half-life? After two? After `years`?",
        "A power of 2 is an exponential: `2**x` equals `exp(x * log(2))`.",
        "For brief times, `math.expm1(x)` computes `exp(x) - 1` without losing digits.",
    ],
    misconceptions=[
        _gives_survival,
        _takes_half_life_for_mean_life,
        _assumes_linear_decay,
        _loses_digits_in_subtraction,
    ],
    curve=pk.Curve("years", np.linspace(0, 6400, 33), xlabel="years", ylabel="chance of decay"),
)
def decay_chance(half_life: float, years: float) -> float:
    r"""A radioactive atom does not age: however long it has lasted, it survives the next
    `half_life` years with probability $1/2$.

    Return the probability that it **decays** within the next `years` years. Both arguments are
    positive numbers.

    *Edge cases.* For a long-lived atom and a brief time the answer may be as small as $10^{-21}$.
    It must still have the right leading digits, so 0 will not do.
    """
    log_survival = -math.log(2) * years / half_life
    return -math.expm1(log_survival)  # 1 - exp(x), without the cancellation
