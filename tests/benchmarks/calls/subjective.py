"""Calls of the subjective plugin."""

from functools import partial

import numpy as np
from scipy import special

import priorkit as pk
import priorkit_subjective as ps

from .inputs import (
    COMPONENTS,
    ONE,
    POINTS,
    Call,
    function,
    methods,
    mixture,
    shares,
)


def quantiles(n):
    return {p: special.gammaincinv(3, p) ** 1.1 for p in shares(n)}


def elicited(n):
    return ps.from_quantiles(pk.Gamma, quantiles(n))


subjective = partial(function, ps)

CALLS = [
    subjective(
        "from_quantiles Judgement", "n quantiles", (3, 99), lambda n: (pk.Gamma, quantiles(n))
    ),
    subjective(
        "from_chips",
        "n bins",
        (5, 500),
        lambda n: (pk.Beta, np.linspace(0, 1, n + 1), 1 + np.arange(n)),
    ),
    subjective(
        "from_moments", "a Gamma", ONE, lambda _: [pk.Gamma], lambda _: {"mean": 9, "sd": 2}
    ),
    subjective(
        "from_sample_size",
        "n trials",
        POINTS,
        lambda _: [pk.Beta],
        lambda n: {"mean": 0.2, "size": n},
    ),
    subjective(
        "from_proportions", "n categories", POINTS, lambda n: [shares(n)], lambda _: {"size": 9}
    ),
    subjective("linear_pool", "n experts", COMPONENTS, lambda n: [mixture(n).components]),
    Call(
        "log_pool",
        "n experts of two families, and the mean",
        (4, 40),
        lambda n: lambda: ps.log_pool([pk.Normal(0.4, sd=1), *mixture(n).components]).mean(),
    ),
    Call(
        "log_pool",
        "two mixtures of n, and the mean",
        COMPONENTS,
        lambda n: lambda: ps.log_pool([mixture(n), mixture(n, seed=1)]).mean(),
    ),
    subjective(
        "prior_predictive",
        "n weeks",
        POINTS,
        lambda _: (pk.Gamma(5, rate=0.25), pk.Poisson()),
        lambda n: {"size": 7, "draws": n},
    ),
    subjective(
        "prior_predictive",
        "two parameters, n samples",
        (100, 10_000),
        lambda _: (pk.NormalGamma(0, kappa=1, shape=2, rate=1), pk.NormalMeanPrecision()),
        lambda n: {"size": 7, "draws": n},
    ),
    subjective(
        "effective_sample_size", "moments, n components", COMPONENTS, lambda n: [mixture(n)]
    ),
    *methods("Elicited", "n quantiles", (3, 99), elicited, explain=(), plot=()),
]
