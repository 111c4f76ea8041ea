"""The widest Beta."""

import math
from typing import Any

import numpy as np
import scipy
from scipy.special import cython_special as special  # scalar calls, without ufunc overhead

import priorkit as pk
from priorkit_convenience.methods.widest_member.gamma import gamma_entropy, gamma_parameters
from priorkit_convenience.methods.widest_member.search import (
    NORMAL_LIMIT,
    Member,
    best_split,
    normal_reach,
    one_sided,
    probit,
    symmetric,
)


def _beta_member(a: float, b: float) -> Member:
    """A Beta is one Gamma's share of a sum of two, which gives its entropy without cancellation."""
    entropy = gamma_entropy(a) + gamma_entropy(b) - gamma_entropy(a + b) - special.psi(a + b)
    return entropy, a, b


def _over(a: float, b: float, x: float) -> float:
    """P(X > x). scipy's betaincc is slow, so it is kept for where the others lose digits."""
    if x > 0.01:
        return float(special.betainc(b, a, 1 - x))
    rest = 1 - float(special.betainc(a, b, x))
    return rest if rest > 1e-3 else float(special.betaincc(a, b, x))


def _beta_through(x: float, below: float, above: float, a: float) -> float:
    """The b at which Beta(a, b) has the mass `below` under x."""

    def excess(log_b: float) -> float:
        b = math.exp(log_b)
        if below < 0.5:
            return float(special.betainc(a, b, x) - below)
        return float(above - _over(a, b, x))

    guess = math.log(a * (1 - x) / x)
    step = min(1.0, math.sqrt(1 / a + math.exp(-guess)))
    least, most = guess - step, guess + step
    while excess(least) > 0:
        least, most, step = least - 2 * step, least, 2 * step
    while excess(most) < 0:
        least, most, step = most, most + 2 * step, 2 * step
    return math.exp(scipy.optimize.brentq(excess, least, most, xtol=1e-15))


def _beta_with_tails(low: float, high: float, mass: float, lower: float, upper: float) -> Member:
    bottom, top = probit(lower, upper + mass), -probit(upper, lower + mass)
    # The log-odds are nearly normal, with mean log(a / b) and variance 1 / a + 1 / b.
    sd = (special.logit(high) - special.logit(low)) / (top - bottom)
    centre = special.logit(high) - top * sd

    def parameters(x: Any) -> tuple[float, float]:
        odds, size = math.exp(centre + sd * (x[0] - 1)), math.exp(x[1] - 1) / sd**2
        return size * (1 + odds), size * (1 + 1 / odds)

    def misses(x: Any) -> tuple[float, float]:
        a, b = parameters(x)
        over = _over(a, b, high)
        return special.ndtri(special.betainc(a, b, low)) - bottom, special.ndtri(over) + top

    try:
        x, report, *_ = scipy.optimize.fsolve(
            misses, (1.0, 1.0), xtol=1e-12, epsfcn=1e-14, full_output=True
        )
        if np.abs(report["fvec"]).max() < 1e-11:
            return _beta_member(*parameters(x))
    except ArithmeticError:
        pass

    # Far from normal, bracket a: along the Betas that fit one tail, the other thins as a grows.
    def excess(log_a: float) -> float:
        a = math.exp(log_a)
        return float(special.betainc(a, _beta_through(high, lower + mass, upper, a), low) - lower)

    least = most = math.log1p(math.exp(centre)) - 2 * math.log(sd)
    while excess(least) < 0:
        least, most = least - 1, least
    while excess(most) > 0:
        least, most = most, most + 1
    a = math.exp(scipy.optimize.brentq(excess, least, most, xtol=1e-14))
    return _beta_member(a, _beta_through(high, lower + mass, upper, a))


def _beta_parameters(low: float, high: float, mass: float) -> tuple[float, float]:
    if low == 0 or high == 1:
        point, below = one_sided(low, high, mass, 1)
        if below < point:  # mirror it, so that the mass leans towards zero
            point, below, mirrored = 1 - point, 1 - below, True
        else:
            mirrored = False

        def member(log_a: float) -> Member:
            return _beta_member(a := math.exp(log_a), _beta_through(point, below, 1 - below, a))

        least = math.log(-math.log(below) / 600) if point < 1e-200 else -8
        found = scipy.optimize.minimize_scalar(
            lambda log_a: -member(log_a)[0], bounds=(least, 8), options={"xatol": 1e-10}
        )
        _, a, b = member(found.x)
        return (b, a) if mirrored else (a, b)
    if low > 0.5:
        b, a = _beta_parameters(1 - high, 1 - low, mass)
        return a, b
    mean, sd = symmetric(low, high, normal_reach(mass), "Beta")
    if sd < NORMAL_LIMIT * min(mean, 1 - mean):
        size = (mean / sd) * ((1 - mean) / sd) - 1
        return size * mean, size * (1 - mean)
    if high < 1e-20 and mass > 0.5:  # so near to zero, a Beta is a Gamma to every digit
        return gamma_parameters(low, high, mass, power=1)
    _, a, b = best_split(
        lambda lower, upper: _beta_with_tails(low, high, mass, lower, upper),
        mass,
        scan=mass < max(0.7, high - low),
    )
    return a, b


def widest_beta(low: float, high: float, mass: float) -> pk.Beta:
    if math.isclose(mass, high - low, rel_tol=1e-14):
        return pk.Beta(1, 1)
    return pk.Beta(*_beta_parameters(low, high, mass))
