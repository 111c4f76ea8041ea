"""Families whose quantiles have a closed form."""

import math

import scipy
from scipy.special import cython_special as special  # These are quicker on single floats.

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.widest_member.search import (
    Masses,
    Member,
    best_split,
    normal_reach,
    one_sided,
    symmetric,
    unbounded,
)


def widest_normal(low: float, high: float, mass: float) -> pk.Normal:
    mean, sd = symmetric(low, high, normal_reach(mass), "Normal")
    return pk.Normal(mean, sd=sd)


def widest_cauchy(low: float, high: float, mass: float) -> pk.Cauchy:
    loc, scale = symmetric(low, high, math.tan(math.pi * mass / 2), "Cauchy")
    return pk.Cauchy(loc, scale=scale)


def widest_student(low: float, high: float, mass: float, df: float) -> pk.StudentT:
    loc, scale = symmetric(low, high, pk.StudentT(df).isf((1 - mass) / 2), "StudentT")
    return pk.StudentT(df, loc, scale=scale)


def widest_lognormal(low: float, high: float, mass: float) -> pk.LogNormal:
    if low == 0 or high == math.inf:
        point, below = one_sided(low, high, mass, math.inf)
        if below <= 0.5:
            raise unbounded("LogNormal")
        return pk.LogNormal(math.log(point) - 1, sigma=1 / special.ndtri(below))
    span = toolkit.log_ratio(high, low)

    def member(masses: Masses) -> Member:
        bottom, top = toolkit.normal_scores(masses)
        sigma = span / (top - bottom)
        return math.log(sigma) - top * sigma, math.log(high) - top * sigma, sigma

    _, mu, sigma = best_split(member, mass, scan=mass < 0.7)
    return pk.LogNormal(mu, sigma=sigma)


def widest_exponential(low: float, high: float, mass: float) -> pk.Exponential:
    if low == 0 or high == math.inf:
        return pk.Exponential(rate=-math.log1p(-mass) / high if low == 0 else -math.log(mass) / low)

    def inside(log_rate: float) -> float:
        rate = math.exp(log_rate)
        return -math.exp(-rate * low) * math.expm1(-rate * (high - low))

    # Two rates give the mass, either side of the one that gives the most. The smaller is wider.
    peak = math.log(toolkit.log_ratio(high, low) / (high - low))
    if inside(peak) < mass:
        raise pk.InfeasibleError(
            f"infeasible: an Exponential has at most {inside(peak):.4g} in ({low:g}, {high:g})"
        )
    least = math.log(mass / (high - low)) - 1
    log_rate = scipy.optimize.brentq(lambda each: inside(each) - mass, least, peak, xtol=1e-14)
    return pk.Exponential(rate=math.exp(log_rate))
