"""The exercise "Vague about each, sure about all"."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _districts(rng: Generator, count: int, correlation: float) -> pk.Inputs:
    alpha, beta = rng.integers(1, 13, 2)
    return {"alpha": alpha, "beta": beta, "count": count, "correlation": correlation}


def _correlated_districts(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(2, 6), (10, 60), (100, 900), (1000, 9000)]:
        yield _districts(rng, int(rng.integers(low, high)), round(rng.uniform(0.05, 0.7), 2))


def _extreme_districts(rng: Generator) -> Iterator[pk.Inputs]:
    yield _districts(rng, int(rng.integers(100, 9000)), 0.0)
    yield _districts(rng, int(rng.integers(100, 9000)), 1.0)
    yield _districts(rng, 1, round(rng.uniform(0.05, 0.7), 2))
    yield _districts(rng, 10**9, round(rng.uniform(0.05, 0.7), 2))


def _assumes_independence(alpha: float, beta: float, count: int, correlation: float) -> float:
    """That holds for independent unknowns. The variance of a sum also has a covariance for every
    pair, and there are far more pairs than unknowns."""
    return math.sqrt(alpha * beta / (alpha + beta) ** 2 / (alpha + beta + 1) / count)


def _counts_pairs_once(alpha: float, beta: float, count: int, correlation: float) -> float:
    """You have half of the covariance terms. Expand the variance of `X + Y` and count how often
    the covariance appears."""
    variance = alpha * beta / (alpha + beta) ** 2 / (alpha + beta + 1)
    return math.sqrt(variance * (1 + (count - 1) * correlation / 2) / count)


def _gives_the_variance(alpha: float, beta: float, count: int, correlation: float) -> float:
    """That is the variance of the average. The question asks for its standard deviation."""
    variance = alpha * beta / (alpha + beta) ** 2 / (alpha + beta + 1)
    return variance * (1 + (count - 1) * correlation) / count


def _gives_the_spread_of_the_total(
    alpha: float, beta: float, count: int, correlation: float
) -> float:
    """That is the standard deviation of the total. The average is `count` times smaller."""
    variance = alpha * beta / (alpha + beta) ** 2 / (alpha + beta + 1)
    return math.sqrt(variance * (1 + (count - 1) * correlation) * count)


@pk.exercise(
    title="Vague about each, sure about all",
    points=3,
    example={"alpha": 2, "beta": 2, "count": 100, "correlation": 0.1},
    cases=[
        pk.Cases("correlated districts", _correlated_districts, 3),
        pk.Cases("extreme counts and correlations", _extreme_districts),
    ],
    hints=[
        "The variance of a sum is the sum of all the entries of the covariance matrix.",
        "That matrix has `count` equal entries on its diagonal. How many are off it, and what is "
        "each one worth?",
        "Dividing a sum by `count` divides its variance by `count**2`.",
    ],
    misconceptions=[
        _assumes_independence,
        _counts_pairs_once,
        _gives_the_variance,
        _gives_the_spread_of_the_total,
    ],
    curve=pk.Curve("count", np.arange(1, 41), xlabel="districts", ylabel="sd of the average"),
)
def spread_of_average(alpha: float, beta: float, count: int, correlation: float) -> float:
    r"""You are unsure of the turnout $\theta_i$ in each of $d$ = `count` districts. Your prior for
    each one is $\mathrm{Beta}(\alpha, \beta)$, whose variance is
    $\alpha\beta / [(\alpha+\beta)^2(\alpha+\beta+1)]$. Under your joint prior, any two different
    districts have the correlation `correlation`, from 0 to 1.

    Return the prior standard deviation of the average, $(\theta_1 + \dots + \theta_d)/d$.

    *Edge cases.* `correlation` may be exactly 0 or 1. `count` may be 1, or a billion, so look for
    a formula that needs no loop and no matrix.
    """
    variance = alpha * beta / ((alpha + beta) ** 2 * (alpha + beta + 1))
    # The sum has `count` variances and count * (count - 1) covariances.
    of_sum = count * variance + count * (count - 1) * correlation * variance
    return math.sqrt(of_sum) / count
