"""The exercise "Bayes without a prior"."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _full_tables(rng: Generator) -> Iterator[pk.Inputs]:
    for length in (3, 4, 6, 7):
        falls = np.cumprod(rng.uniform(0.2, 0.6, length))
        yield {"frequencies": (2 + 20_000 * falls).astype(int)}


def _tables_with_a_gap(rng: Generator) -> Iterator[pk.Inputs]:
    for length in (5, 6, 8):
        frequencies = np.sort(rng.integers(1, 400, length))[::-1].copy()
        frequencies[rng.integers(2, length - 1)] = 0
        yield {"frequencies": frequencies}


def _ratio_alone(frequencies: pk.Array) -> pk.Array:
    """That is only the ratio of neighbouring frequencies. When you rewrite theta times the Poisson
    mass at x as a mass at x + 1, the factorials leave a factor behind."""
    return frequencies[1:] / np.where(frequencies > 0, frequencies, np.nan)[:-1]


def _multiplies_by_x(frequencies: pk.Array) -> pk.Array:
    """Your factor is one too small, so customers with no claims get a rate of exactly 0. Compare
    x! with (x + 1)! again."""
    x = np.arange(len(frequencies) - 1)
    return x * frequencies[1:] / np.where(frequencies > 0, frequencies, np.nan)[:-1]


def _divides_by_zero(frequencies: pk.Array) -> pk.Array:
    """The formula is right, but where nobody made x claims you divide by zero and report an
    infinite rate. The statement asks for `np.nan` there."""
    return np.arange(1, len(frequencies)) * frequencies[1:] / frequencies[:-1]


@pk.exercise(
    title="Bayes without a prior",
    points=3,
    example={"frequencies": np.array([800, 160, 30, 10])},
    cases=[
        pk.Cases("full tables", _full_tables, share=4),
        pk.Cases("a count that nobody had", _tables_with_a_gap),
    ],
    hints=[
        "Write the posterior mean as a ratio of two integrals over the unknown prior. The one "
        "below is f(x).",
        "In the one above, theta * theta**x / x! is a multiple of theta**(x + 1) / (x + 1)!, so "
        "that integral is a multiple of f(x + 1).",
        "The total number of customers cancels. `frequencies[1:]` and `frequencies[:-1]` line up "
        "each count with the next.",
    ],
    misconceptions=[_ratio_alone, _multiplies_by_x, _divides_by_zero],
)
def robbins_estimates(frequencies: pk.Array) -> pk.Array:
    r"""Each customer of an insurer makes $X \sim \mathrm{Poisson}(\theta)$ claims in a year. The
    rates $\theta$ vary between customers by a distribution that nobody knows. Let $f(x)$ be the
    marginal probability that a random customer makes $x$ claims.

    Express $E[\theta \mid X = x]$ through $f$ alone, and estimate $f$ by the observed shares.

    `frequencies` is an integer numpy array: `frequencies[x]` customers made exactly $x$ claims,
    for $x = 0, \dots, m$. Return an array of the $m$ estimates for $x = 0, \dots, m - 1$.

    *Edge case:* if nobody made $x$ claims, the estimate for that $x$ is `np.nan`.
    """
    # E[theta | x] = (x + 1) f(x + 1) / f(x), and the number of customers cancels.
    x = np.arange(len(frequencies) - 1)
    at_x = np.where(frequencies[:-1] > 0, frequencies[:-1], np.nan)
    return (x + 1) * frequencies[1:] / at_x
