"""The exercise "Is there a posterior at all?"."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _mixed_results(rng: Generator) -> Iterator[pk.Inputs]:
    for p, q in [(0, 0), (-0.5, -0.5), (-1, -1), rng.uniform(-1.9, 3, 2).round(1).tolist()]:
        trials = int(rng.integers(9, 90))
        successes = rng.integers(2, trials // 2)
        yield {"p": p, "q": q, "successes": successes, "trials": trials}


def _one_sided_results(rng: Generator) -> Iterator[pk.Inputs]:
    # Each prior meets the data that leave its posterior improper, or only just proper.
    for p, q, share in [(-1, -1, 0), (-1, -1, 1), (-0.5, -0.5, 0), (-1.5, 0, 0), (-1.5, -0.8, 1)]:
        trials = int(rng.integers(3, 900))
        yield {"p": p, "q": q, "successes": share * trials, "trials": trials}


def _trusts_the_formula(p: float, q: float, successes: int, trials: int) -> float:
    """The formula for a Beta mean gives a number even when there is no Beta distribution behind
    it. Check first that the posterior has a finite integral near 0 and near 1."""
    return (p + successes + 1) / (p + q + trials + 2)


def _rejects_improper_priors(p: float, q: float, successes: int, trials: int) -> float:
    """You give up whenever the prior is improper. The likelihood can tame it: what matters is
    whether prior times likelihood has a finite integral."""
    return (p + successes + 1) / (p + q + trials + 2) if min(p, q) > -1 else math.nan


def _reads_exponents_as_parameters(p: float, q: float, successes: int, trials: int) -> float:
    """You took the exponents for the Beta's parameters. They differ by one: the flat prior has
    exponents 0 and is Beta(1, 1)."""
    alpha, beta = p + successes, q + trials - successes
    return alpha / (alpha + beta) if min(alpha, beta) > 0 else math.nan


def _lets_the_boundary_through(p: float, q: float, successes: int, trials: int) -> float:
    """Look again at the borderline. The integral of 1 / theta near 0 is infinite, so a Beta
    parameter of exactly 0 is already improper."""
    alpha, beta = p + successes + 1, q + trials - successes + 1
    return alpha / (alpha + beta) if min(alpha, beta) >= 0 else math.nan


@pk.exercise(
    title="Is there a posterior at all?",
    points=3,
    example={"p": -0.5, "q": -0.5, "successes": 7, "trials": 20},
    cases=[
        pk.Cases("some successes and some failures", _mixed_results, share=2),
        pk.Cases("no successes, or no failures", _one_sided_results),
    ],
    hints=[
        "Multiply the prior by the likelihood and collect the powers of theta and of 1 - theta.",
        "The integral of theta**c from 0 is finite only if c > -1. Apply that at both ends, then "
        "match the exponents to those of a Beta density.",
    ],
    misconceptions=[
        _trusts_the_formula,
        _rejects_improper_priors,
        _reads_exponents_as_parameters,
        _lets_the_boundary_through,
    ],
    compare=pk.Close(rtol=1e-5),
    curve=pk.Curve("successes", np.arange(21), xlabel="successes in 20", ylabel="posterior mean"),
)
def improper_prior_mean(p: float, q: float, successes: int, trials: int) -> float:
    r"""A success probability $\theta$ has a prior proportional to $\theta^p(1-\theta)^q$ on
    $(0, 1)$. The exponents are any real numbers, so the prior may be improper: $p = q = 0$ is the
    flat prior, $-\tfrac12$ is Jeffreys' and $-1$ is Haldane's.

    Return the posterior mean of $\theta$ after `successes` in `trials` independent trials.

    *Edge case.* If the posterior is improper, it has no mean: return `math.nan`.
    """
    alpha = p + successes + 1
    beta = q + trials - successes + 1
    # theta^(alpha - 1) has a finite integral near 0 only if alpha > 0, and likewise at 1.
    if alpha <= 0 or beta <= 0:
        return math.nan
    return alpha / (alpha + beta)
