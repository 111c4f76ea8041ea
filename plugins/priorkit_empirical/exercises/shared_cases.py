"""Inputs that more than one exercise draws."""

import numpy as np
from numpy.random import Generator
from scipy import special

import priorkit as pk


def unequal_successes(rng: Generator, trials: pk.Values, mean: float, size: float) -> pk.Values:
    """Counts whose true rates are evenly spaced quantiles, so that the groups surely differ."""
    levels = rng.permutation(np.arange(len(trials)) + 0.5) / len(trials)
    return rng.binomial(trials, special.betaincinv(mean * size, (1 - mean) * size, levels))


def scattered_studies(rng: Generator, size: int, scatter: float) -> dict[str, pk.Array]:
    """Effects that scatter `scatter` times as much as their own errors would explain."""
    errors = np.round(rng.permutation(np.linspace(3, 12, size)) + rng.uniform(0, 1, size), 1)
    scores = rng.normal(size=size)
    scores = (scores - scores.mean()) / scores.std()
    effects = np.round(rng.uniform(5, 20) + scatter * errors * scores, 1)
    return {"effects": effects, "errors": errors}
