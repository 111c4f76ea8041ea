"""The exercise "The same prior, in log-odds"."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special

import priorkit as pk


def _beta_at(rng: Generator, eta: pk.Array, least: float = 1.1) -> pk.Inputs:
    alpha, beta = rng.uniform(least, 6, 2).round(1)
    return {"eta": eta, "alpha": alpha, "beta": beta}


def _moderate_log_odds(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(4):
        yield _beta_at(rng, np.sort(rng.uniform(-6, 6, 4)).round(1), least=0.3)


def _extreme_log_odds(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        yield _beta_at(rng, rng.uniform([-999, -90, 40, 750], [-750, -40, 90, 999]).round())


def _forgets_the_jacobian(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """That is the density of theta, read off at the matching point. A density is mass per unit
    length, and a unit of eta is not a unit of theta: you need the factor d theta / d eta."""
    kernel: pk.Array = (alpha - 1) * special.log_expit(eta) + (beta - 1) * special.log_expit(-eta)
    return kernel - float(special.betaln(alpha, beta))


def _inverts_the_jacobian(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your Jacobian is upside down. Matching masses gives p(eta) d eta = p(theta) d theta, so
    check which derivative multiplies p(theta)."""
    kernel: pk.Array = (alpha - 2) * special.log_expit(eta) + (beta - 2) * special.log_expit(-eta)
    return kernel - float(special.betaln(alpha, beta))


def _drops_the_constant(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """The shape is right, but this density does not integrate to 1. Keep the Beta density's
    normalising constant."""
    kernel: pk.Array = alpha * special.log_expit(eta) + beta * special.log_expit(-eta)
    return kernel


def _rounds_theta_to_one(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your formula is right, but far out theta rounds to exactly 0 or 1 and its logarithm is
    lost. Get log(theta) and log(1 - theta) straight from eta, without forming theta."""
    theta = special.expit(eta)
    kernel: pk.Array = alpha * np.log(theta) + beta * np.log(1 - theta)
    return kernel - float(special.betaln(alpha, beta))


def _overflows_the_odds(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your formula is right, but `exp(eta)` overflows once eta passes 709. `np.logaddexp` takes
    the logarithm of a sum of exponentials without forming them."""
    kernel: pk.Array = alpha * eta - (alpha + beta) * np.log(1 + np.exp(eta))
    return kernel - float(special.betaln(alpha, beta))


@pk.exercise(
    title="The same prior, in log-odds",
    points=3,
    example={"eta": np.array([-2.0, 0.0, 2.0]), "alpha": 2.0, "beta": 3.0},
    cases=[
        pk.Cases("moderate log-odds", _moderate_log_odds, share=3),
        pk.Cases("extreme log-odds", _extreme_log_odds),
    ],
    hints=[
        "Solve for theta in terms of eta. A short interval of eta must get the same mass as the "
        "interval of theta that it comes from.",
        "d theta / d eta can be written in terms of theta and 1 - theta, and then it merges with "
        "the powers in the Beta density.",
        "`special.betaln` is the logarithm of B(alpha, beta), and `special.log_expit(eta)` is "
        "log(theta) without rounding. What is 1 - theta in terms of -eta?",
    ],
    misconceptions=[
        _forgets_the_jacobian,
        _inverts_the_jacobian,
        _drops_the_constant,
        _rounds_theta_to_one,
        _overflows_the_odds,
    ],
    compare=pk.Close(rtol=1e-5, atol=1e-5),
    curve=pk.Curve("eta", np.linspace(-6, 6, 61), "log-odds η", "log-density", at_once=True),
)
def log_odds_log_density(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    r"""A probability $\theta$ has the prior $\mathrm{Beta}(\alpha, \beta)$, with density
    $\theta^{\alpha-1}(1-\theta)^{\beta-1}/B(\alpha, \beta)$ and $\alpha, \beta > 0$. Its log-odds
    are $\eta = \log\frac{\theta}{1-\theta}$.

    Return the natural logarithm of the normalised prior density **of $\eta$** at each entry of the
    array `eta`, as an array of the same length.

    *Edge case.* $|\eta|$ may be as large as 1000, where the answer is still finite.
    """
    log_theta, log_complement = special.log_expit(eta), special.log_expit(-eta)
    # The Jacobian, theta (1 - theta), raises each exponent by one.
    kernel: pk.Array = alpha * log_theta + beta * log_complement
    return kernel - float(special.betaln(alpha, beta))
