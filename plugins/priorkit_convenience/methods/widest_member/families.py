"""The widest member of each family."""

import math

import scipy
from scipy.special import cython_special as special  # These are quicker on single floats.

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.widest_member.search import (
    NORMAL_LIMIT,
    Masses,
    Member,
    best_shape,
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


def widest_half_normal(low: float, high: float, mass: float) -> pk.HalfNormal:
    if low == 0 or high == math.inf:
        reach = normal_reach(mass) if low == 0 else -special.ndtri(mass / 2)
        return pk.HalfNormal(scale=(low or high) / reach)

    def inside(scale: float) -> float:
        return 2 * float(special.ndtr(-low / scale) - special.ndtr(-high / scale))

    # As for the exponential, two scales give the mass. The larger is wider.
    peak = high * math.sqrt((1 - (low / high) ** 2) / (2 * toolkit.log_ratio(high, low)))
    if inside(peak) < mass:
        raise pk.InfeasibleError(
            f"infeasible: a HalfNormal has at most {inside(peak):.4g} in ({low:g}, {high:g})"
        )
    scale = toolkit.crossing(lambda each: mass - inside(each), peak, peak + (high - low) / mass)
    return pk.HalfNormal(scale=scale)


def _gamma_parameters(low: float, high: float, mass: float, power: int) -> tuple[float, float]:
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
        _, shape, log_rate = best_shape(lambda a: with_quantile(a, point, below, 1 - below), -25)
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
    shape, rate = _gamma_parameters(low, high, mass, power=1)
    return pk.Gamma(shape, rate=rate)


def widest_inverse_gamma(low: float, high: float, mass: float) -> pk.InverseGamma:
    shape, scale = _gamma_parameters(1 / high, 1 / low if low else math.inf, mass, power=-1)
    return pk.InverseGamma(shape, scale=scale)


def _beta_member(a: float, b: float) -> Member:
    return toolkit.beta_entropy(a, b), a, b


def _beta_parameters(low: float, high: float, mass: float) -> tuple[float, float]:
    if low == 0 or high == 1:
        point, below = one_sided(low, high, mass, 1)
        mirrored = below < point  # The search needs the mass to lean towards zero.
        if mirrored:
            point, below = 1 - point, 1 - below
        least = math.log(-math.log(below) / 600) if point < 1e-200 else -8
        _, a, b = best_shape(
            lambda a: _beta_member(a, scipy.special.btdtrib(a, below, point)), least
        )
        return (b, a) if mirrored else (a, b)
    if low > 0.5:
        b, a = _beta_parameters(1 - high, 1 - low, mass)
        return a, b
    mean, sd = symmetric(low, high, normal_reach(mass), "Beta")
    if sd < NORMAL_LIMIT * min(mean, 1 - mean):
        size = (mean / sd) * ((1 - mean) / sd) - 1
        return size * mean, size * (1 - mean)
    if high < 1e-20 and mass > 0.5:  # So near to zero, a Beta is a Gamma to every digit.
        return _gamma_parameters(low, high, mass, power=1)
    _, a, b = best_split(
        lambda masses: _beta_member(*toolkit.beta_through(low, high, masses)),
        mass,
        scan=mass < max(0.7, high - low),
    )
    return a, b


def widest_beta(low: float, high: float, mass: float) -> pk.Beta:
    if math.isclose(mass, high - low, rel_tol=1e-14):
        return pk.Beta(1, 1)
    return pk.Beta(*_beta_parameters(low, high, mass))
