"""Exercises on reading a Beta prior: its pseudo-counts, its spread, and what many of them imply."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _whole_exponents(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(4):
        flips = int(rng.integers(10, 40))
        heads = rng.integers(flips * 3 // 4, flips)
        yield {"a": rng.integers(1, 6), "b": rng.integers(9, 16), "heads": heads, "flips": flips}
    a = rng.integers(3, 20)
    yield {"a": a, "b": a, "heads": rng.integers(1, 8), "flips": 20}


def _no_flips_or_spikes(rng: Generator) -> Iterator[pk.Inputs]:
    yield {"a": rng.integers(1, 9), "b": rng.integers(10, 30), "heads": 0, "flips": 0}
    a, b = rng.uniform(-0.9, -0.1, 2).round(1)
    flips = rng.integers(3, 12)
    yield {"a": a, "b": b, "heads": 0, "flips": flips}
    yield {"a": a, "b": 0, "heads": flips, "flips": flips}


def _takes_exponents_for_counts(a: float, b: float, heads: int, flips: int) -> float:
    """You took the exponents for the Beta's parameters, which gives the posterior's mode in place
    of its mean. The flat prior has exponents of 0: which Beta is that?"""
    return (a + heads) / (a + b + flips)


def _keeps_the_prior_mean(a: float, b: float, heads: int, flips: int) -> float:
    """That is the prior's mean. Even a prior that is symmetric about one half is moved by the
    flips."""
    return (a + 1) / (a + b + 2)


def _counts_flips_as_tails(a: float, b: float, heads: int, flips: int) -> float:
    """You count the heads twice in the total. `flips` is heads and tails together, and only the
    tails join the second parameter."""
    return (a + 1 + heads) / (a + b + 2 + heads + flips)


@pk.exercise(
    title="Exponents and pseudo-counts",
    points=2,
    example={"a": 4, "b": 4, "heads": 9, "flips": 10},
    cases=[
        pk.Cases("whole exponents", _whole_exponents, 3),
        pk.Cases("no flips, or negative exponents", _no_flips_or_spikes),
    ],
    hints=[
        "Multiply the prior by the likelihood. What are the powers of `theta` and `1 - theta` now?",
        "Match those powers to a Beta density, whose exponents are each one less than its "
        "parameters.",
    ],
    misconceptions=[_takes_exponents_for_counts, _keeps_the_prior_mean, _counts_flips_as_tails],
    curve=pk.Curve(
        "heads",
        np.arange(11),
        xlabel="heads in 10 flips",
        ylabel="posterior mean",
        fixed={"a": 1, "b": 0},
    ),
)
def kernel_posterior_mean(a: float, b: float, heads: int, flips: int) -> float:
    r"""Your prior density for a coin's chance of heads $\theta$ is proportional to
    $\theta^a (1-\theta)^b$. You then see `heads` heads in `flips` independent flips.

    Return the posterior mean of $\theta$. Recall that $\mathrm{Beta}(\alpha, \beta)$ has density
    proportional to $\theta^{\alpha-1}(1-\theta)^{\beta-1}$ and mean $\alpha/(\alpha+\beta)$.

    *Edge cases.* `flips` may be 0. The exponents may be any numbers above $-1$.
    """
    alpha = a + 1 + heads
    beta = b + 1 + (flips - heads)
    return alpha / (alpha + beta)


def _modest_spreads(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9)]:
        yield {"mean": round(rng.uniform(low, high), 2), "sd": round(rng.uniform(0.03, 0.2), 2)}


def _spreads_near_the_limit(rng: Generator) -> Iterator[pk.Inputs]:
    for fraction in (0.9, 1.1, 0.95, 1.5):
        mean = round(rng.uniform(0.05, 0.95), 2)
        yield {"mean": mean, "sd": round(fraction * math.sqrt(mean * (1 - mean)), 3)}
    yield {"mean": 0.5, "sd": 0.5}  # the limit itself, where no arithmetic rounds


def _uses_the_binomial_variance(mean: float, sd: float) -> tuple[float, float]:
    """Your pseudo-counts add up to one too many. The variance of a Beta has `alpha + beta + 1`
    below the line, unlike that of a sample proportion."""
    size = mean * (1 - mean) / sd**2
    return mean * size, (1 - mean) * size


def _takes_sd_for_variance(mean: float, sd: float) -> tuple[float, float]:
    """You put `sd` where the formula has the variance."""
    size = mean * (1 - mean) / sd - 1
    return (mean * size, (1 - mean) * size) if size > 0 else (math.nan, math.nan)


def _allows_negative_counts(mean: float, sd: float) -> tuple[float, float]:
    """When `sd` is too large your pseudo-counts come out negative, and no Beta has those. Such a
    pair of judgements cannot both be met, and the answer must say so."""
    size = mean * (1 - mean) / sd**2 - 1
    return mean * size, (1 - mean) * size


def _allows_counts_of_zero(mean: float, sd: float) -> tuple[float, float]:
    """When `sd` is exactly at its limit you return pseudo-counts of 0. That density has no finite
    integral, so it is not a Beta distribution: both parameters must be above 0."""
    size = mean * (1 - mean) / sd**2 - 1
    return (mean * size, (1 - mean) * size) if size >= 0 else (math.nan, math.nan)


@pk.exercise(
    title="From a guess and a doubt to a prior",
    points=3,
    example={"mean": 0.2, "sd": 0.1},
    cases=[
        pk.Cases("modest spreads", _modest_spreads, 3),
        pk.Cases("spreads near or past the limit", _spreads_near_the_limit),
    ],
    compare=pk.Close(rtol=1e-4),
    hints=[
        "Solve for the total `alpha + beta` first: the variance gives it directly.",
        "The mean says how that total is split between `alpha` and `beta`.",
        "Both parameters must be positive. What does that demand of the total?",
    ],
    misconceptions=[
        _uses_the_binomial_variance,
        _takes_sd_for_variance,
        _allows_negative_counts,
        _allows_counts_of_zero,
    ],
    curve=pk.Curve("sd", np.linspace(0.08, 0.38, 31), xlabel="sd", ylabel="alpha", pick=0),
)
def beta_from_mean_sd(mean: float, sd: float) -> tuple[float, float]:
    r"""A pharmacist's belief about the share of cold remedies that work has mean `mean`, strictly
    between 0 and 1, and standard deviation `sd`, which is positive.

    Return the pair `(alpha, beta)` for which $\mathrm{Beta}(\alpha, \beta)$ has that mean and
    standard deviation. Its mean is $m = \alpha/(\alpha+\beta)$ and its variance is
    $m(1-m)/(\alpha+\beta+1)$.

    *Edge cases.* A share can be only so uncertain. If no Beta with $\alpha > 0$ and $\beta > 0$ has
    this mean and standard deviation, return `(math.nan, math.nan)`.
    """
    size = (mean / sd) * ((1 - mean) / sd) - 1  # alpha + beta
    if size <= 0:
        return math.nan, math.nan
    return mean * size, (1 - mean) * size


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
