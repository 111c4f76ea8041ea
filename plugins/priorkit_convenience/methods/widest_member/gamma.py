"""The widest Gamma and inverse Gamma."""

import math

import scipy
from scipy.special import cython_special as special  # These are quicker on single floats.

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.widest_member.search import (
    NORMAL_LIMIT,
    Masses,
    Member,
    best_split,
    normal_reach,
    one_sided,
    symmetric,
    unbounded,
)


def gamma_parameters(low: float, high: float, mass: float, power: int) -> tuple[float, float]:
    """The shape and rate of a Gamma with the mass inside, whose `power` (1 or -1) is widest."""

    def with_quantile(shape: float, point: float, below: float, above: float) -> Member:
        log_rate = (
            toolkit.log_gamma_quantile(shape, below, above) + math.log(shape) - math.log(point)
        )
        entropy = toolkit.gamma_entropy(shape) - (1 - power) * special.psi(shape) - power * log_rate
        return entropy, shape, log_rate

    if low == 0 or high == math.inf:
        point, below = one_sided(low, high, mass, math.inf)
        # As the shape falls to zero, the entropy goes like -power * (1 + log(below)) / shape.
        if power * (1 + math.log(below)) <= 0:
            raise unbounded("Gamma" if power == 1 else "InverseGamma")
        found = scipy.optimize.minimize_scalar(
            lambda log_shape: -with_quantile(math.exp(log_shape), point, below, 1 - below)[0],
            bounds=(-25, 8),
            options={"xatol": 1e-10},
        )
        _, shape, log_rate = with_quantile(math.exp(found.x), point, below, 1 - below)
        return shape, math.exp(log_rate)
    mean, sd = symmetric(low, high, normal_reach(mass), "Gamma")
    if sd < NORMAL_LIMIT * mean:
        return (mean / sd) ** 2, mean / sd / sd

    def member(masses: Masses) -> Member:
        shape, _ = toolkit.gamma_through(low, high, masses)  # Only the rate's log cannot underflow.
        return with_quantile(shape, high, masses[0] + mass, masses[2])

    _, shape, log_rate = best_split(member, mass, scan=mass < 0.7)
    return shape, math.exp(log_rate)


def widest_gamma(low: float, high: float, mass: float) -> pk.Gamma:
    shape, rate = gamma_parameters(low, high, mass, power=1)
    return pk.Gamma(shape, rate=rate)


def widest_inverse_gamma(low: float, high: float, mass: float) -> pk.InverseGamma:
    shape, scale = gamma_parameters(1 / high, 1 / low if low else math.inf, mass, power=-1)
    return pk.InverseGamma(shape, scale=scale)
