"""The widest Beta."""

import math

import scipy
from scipy import special

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.widest_member.gamma import gamma_parameters
from priorkit_convenience.methods.widest_member.search import (
    NORMAL_LIMIT,
    Member,
    best_split,
    normal_reach,
    one_sided,
    symmetric,
)


def _member(a: float, b: float) -> Member:
    return toolkit.beta_entropy(a, b), a, b


def _beta_parameters(low: float, high: float, mass: float) -> tuple[float, float]:
    if low == 0 or high == 1:
        point, below = one_sided(low, high, mass, 1)
        mirrored = below < point  # The search needs the mass to lean towards zero.
        if mirrored:
            point, below = 1 - point, 1 - below

        def member(log_a: float) -> Member:
            a = math.exp(log_a)
            return _member(a, special.btdtrib(a, below, point))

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
    if high < 1e-20 and mass > 0.5:  # So near to zero, a Beta is a Gamma to every digit.
        return gamma_parameters(low, high, mass, power=1)
    _, a, b = best_split(
        lambda masses: _member(*toolkit.beta_through(low, high, masses)),
        mass,
        scan=mass < max(0.7, high - low),
    )
    return a, b


def widest_beta(low: float, high: float, mass: float) -> pk.Beta:
    if math.isclose(mass, high - low, rel_tol=1e-14):
        return pk.Beta(1, 1)
    return pk.Beta(*_beta_parameters(low, high, mass))
