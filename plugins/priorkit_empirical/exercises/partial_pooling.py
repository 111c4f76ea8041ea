"""The exercise "Partial pooling"."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _studies(rng: Generator, size: int, scatter: float) -> dict[str, pk.Array]:
    """Effects that scatter `scatter` times as much as their own errors would explain."""
    errors = np.round(rng.permutation(np.linspace(3, 12, size)) + rng.uniform(0, 1, size), 1)
    scores = rng.normal(size=size)
    scores = (scores - scores.mean()) / scores.std()
    effects = np.round(rng.uniform(5, 20) + scatter * errors * scores, 1)
    return {"effects": effects, "errors": errors}


def _some_spread(rng: Generator) -> Iterator[pk.Inputs]:
    for size in (3, 4, 6, 8):
        yield _studies(rng, size, 1.3) | {"tau": round(rng.uniform(2, 9), 1)}


def _no_spread(rng: Generator) -> Iterator[pk.Inputs]:
    for size in (3, 5, 7):
        yield _studies(rng, size, 1) | {"tau": 0.0}


def _centre_taken_as_known(
    effects: pk.Array, errors: pk.Array, tau: float
) -> tuple[pk.Array, pk.Array]:
    """Your means are right, but your standard deviations treat the estimated centre as the truth.
    Its uncertainty reaches each group in proportion to how far that group is shrunk."""
    precisions = 1 / (errors**2 + tau**2)
    centre, zeta = np.average(effects, weights=precisions), errors**2 * precisions
    return effects + zeta * (centre - effects), np.sqrt(zeta) * tau


def _plain_average(effects: pk.Array, errors: pk.Array, tau: float) -> tuple[pk.Array, pk.Array]:
    """You shrink towards the plain average. A noisy group says less about mu than a precise one,
    so the centre is a weighted average."""
    precisions = 1 / (errors**2 + tau**2)
    zeta = errors**2 * precisions
    variances = zeta * tau**2 + zeta**2 / np.sum(precisions)
    return effects + zeta * (np.mean(effects) - effects), np.sqrt(variances)


def _weights_without_tau(
    effects: pk.Array, errors: pk.Array, tau: float
) -> tuple[pk.Array, pk.Array]:
    """Your centre weights each group by its standard error alone. As a measurement of mu, a
    group's effect is off for two reasons: its noise, and the spread between groups."""
    zeta = errors**2 / (errors**2 + tau**2)
    centre = np.average(effects, weights=1 / errors**2)
    variances = zeta * tau**2 + zeta**2 / np.sum(1 / errors**2)
    return effects + zeta * (centre - effects), np.sqrt(variances)


def _returns_variances(
    effects: pk.Array, errors: pk.Array, tau: float
) -> tuple[pk.Array, pk.Array]:
    """Your second array holds the variances. The statement asks for standard deviations."""
    precisions = 1 / (errors**2 + tau**2)
    centre, zeta = np.average(effects, weights=precisions), errors**2 * precisions
    return effects + zeta * (centre - effects), zeta * tau**2 + zeta**2 / np.sum(precisions)


@pk.exercise(
    title="Partial pooling",
    points=5,
    example={
        "effects": np.array([20.0, 5.0, -1.0]),
        "errors": np.array([10.0, 4.0, 6.0]),
        "tau": 5,
    },
    cases=[
        pk.Cases("groups that differ", _some_spread, share=4),
        pk.Cases(
            "complete pooling",
            _no_spread,
            advice="Rearrange your formulas so that nothing is divided by `tau`.",
        ),
    ],
    hints=[
        "Start with mu. With theta_j integrated out, y_j is normal around mu with variance "
        "errors[j]**2 + tau**2, so the posterior of mu is normal with a precision-weighted mean.",
        "Given mu, theta_j is normal, and its mean moves y_j towards mu by the fraction "
        "zeta_j = errors[j]**2 / (errors[j]**2 + tau**2).",
        "By the law of total variance, add the variance given mu to the variance of that "
        "conditional mean, which depends on mu only through zeta_j * mu.",
    ],
    misconceptions=[
        _centre_taken_as_known,
        _plain_average,
        _weights_without_tau,
        _returns_variances,
    ],
    compare=pk.Close(rtol=1e-5, atol=1e-5),
)
def partial_pooling(effects: pk.Array, errors: pk.Array, tau: float) -> tuple[pk.Array, pk.Array]:
    r"""Study $j$ reports an effect $y_j \sim N(\theta_j, \sigma_j^2)$ with a known standard error
    $\sigma_j$. The true effects are independent, $\theta_j \sim N(\mu, \tau^2)$. Here $\tau$ is
    known, but $\mu$ is not and has a flat prior.

    `effects` ($y_j$) and `errors` ($\sigma_j$) are numpy arrays with one entry per study, and
    `tau` is the standard deviation $\tau$. Return a pair of arrays `(means, sds)`: the posterior
    mean and standard deviation of each $\theta_j$ given all the effects, with $\mu$ integrated
    out.

    *Edge case:* `tau` may be 0, so that every $\theta_j$ equals $\mu$.
    """
    precisions = 1 / (errors**2 + tau**2)
    centre = np.average(effects, weights=precisions)
    centre_variance = 1 / np.sum(precisions)
    zeta = errors**2 * precisions  # the fraction by which each study is shrunk
    means = effects + zeta * (centre - effects)
    # The variance given mu, plus what the doubt about mu adds.
    variances = zeta * tau**2 + zeta**2 * centre_variance
    return means, np.sqrt(variances)
