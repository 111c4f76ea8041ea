"""The exercise "Shrinking towards an unknown centre"."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _scattered(rng: Generator, size: int, sd: float) -> pk.Values:
    deviations = rng.normal(size=size)
    deviations = (deviations - deviations.mean()) / deviations.std()
    return np.round(rng.uniform(10, 40) + sd * rng.uniform(2, 3) * deviations, 1)


def _proper_hyperpriors(rng: Generator) -> Iterator[pk.Inputs]:
    for size in (4, 5, 7, 10):
        sd = round(rng.uniform(1.5, 4), 1)
        nu, lam = rng.integers(1, 6), rng.integers(2, 30)
        yield {"x": _scattered(rng, size, sd), "sd": sd, "nu": nu, "lam": lam}


def _lindleys_hyperprior(rng: Generator) -> Iterator[pk.Inputs]:
    for size in (4, 6, 9):
        sd = round(rng.uniform(1.5, 4), 1)
        yield {"x": _scattered(rng, size, sd), "sd": sd, "nu": -4, "lam": 0}


def _centre_costs_nothing(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your posterior shape is a half too large, as if mu were known. Integrating mu out leaves a
    factor of sqrt(B) behind: estimating the centre uses up one observation."""
    deviations = x - float(np.mean(x))
    return x - sd**2 * (len(x) + nu + 2) / (lam + float(np.sum(deviations**2))) * deviations


def _misreads_the_shape(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your posterior shape is 1 too small. Either you read the prior as having shape nu / 2 (its
    exponent is -nu/2 - 2), or you used 1 / E[B] where the rule needs E[1 / B]."""
    deviations = x - float(np.mean(x))
    return x - sd**2 * (len(x) + nu - 1) / (lam + float(np.sum(deviations**2))) * deviations


def _keeps_what_it_should_remove(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your weights are the wrong way round. sd**2 / B is the share of each deviation that is
    noise, so it is the share to remove, not the share to keep."""
    deviations = x - float(np.mean(x))
    zeta = sd**2 * (len(x) + nu + 1) / (lam + float(np.sum(deviations**2)))
    return float(np.mean(x)) + zeta * deviations


@pk.exercise(
    title="Shrinking towards an unknown centre",
    points=4,
    example={"x": np.array([12.0, 15.0, 19.0, 26.0]), "sd": 3.0, "nu": 2, "lam": 10},
    cases=[
        pk.Cases("proper priors on B", _proper_hyperpriors, share=3),
        pk.Cases("an improper prior on B", _lindleys_hyperprior),
    ],
    hints=[
        "Given B, the estimate moves x_i towards the mean of x by the fraction sd**2 / B. That is "
        "linear in 1 / B, so you need only E[1 / B | x].",
        "Integrating mu out leaves the likelihood B**(-(n - 1)/2) * exp(-Q / (2B)), where Q is the "
        "sum of squared deviations from the mean. Multiply it by the prior.",
        "A density proportional to B**(-a - 1) * exp(-b / B) is inverse gamma: 1 / B is then Gamma "
        "with shape a and rate b.",
    ],
    misconceptions=[_centre_costs_nothing, _misreads_the_shape, _keeps_what_it_should_remove],
    curve=pk.Curve("sd", np.linspace(0.2, 4, 20), "noise sd", "estimate of the first mean", pick=0),
)
def shrink_to_grand_mean(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    r"""Suppose $\theta_i \sim N(\mu, \tau^2)$ and $X_i \sim N(\theta_i, \sigma^2)$, independently
    for $i = 1, \dots, n$. Marginally $X_i \sim N(\mu, B)$ with $B = \tau^2 + \sigma^2$, and
    $$E[\theta_i \mid x, \mu, B] = x_i - \frac{\sigma^2}{B}(x_i - \mu).$$
    Give $\mu$ a flat prior and, independently, give $B$ the prior density
    $$\pi(B) \propto B^{-\nu/2 - 2} e^{-\lambda / (2B)} \quad \text{on all of } B > 0.$$
    Do not restrict $B$ to $B \ge \sigma^2$, and do not clip the result.

    `x` is a numpy array of $n \ge 4$ observations, `sd` is $\sigma$, `nu` is $\nu$ and `lam` is
    $\lambda$. Average the formula above over the posterior of $(\mu, B)$, and return the array
    of the $n$ results. Do the integrals by hand: they have a closed form, and their values are so
    tiny that `quad` with its default tolerances is not accurate enough.

    *Edge case:* the prior may be the improper $\nu = -4$, $\lambda = 0$. The posterior is still
    proper.
    """
    deviations = x - float(np.mean(x))
    # B | x is inverse gamma, so 1 / B is Gamma with this shape and rate.
    shape = (len(x) + nu + 1) / 2
    rate = (lam + float(np.sum(deviations**2))) / 2
    return x - sd**2 * shape / rate * deviations
