"""The widest Gamma and inverse Gamma."""

import math

import scipy
from scipy.special import cython_special as special  # scalar calls, without ufunc overhead

import priorkit as pk
from priorkit_convenience.methods.widest_member.search import (
    NORMAL_LIMIT,
    Member,
    best_split,
    log_ratio,
    normal_reach,
    one_sided,
    probit,
    symmetric,
    unbounded,
)


def gamma_entropy(shape: float) -> float:
    """Of Gamma(shape, rate=1). For a large shape the usual formula cancels, so use its series."""
    if shape < 60:
        return shape + math.lgamma(shape) + (1 - shape) * float(special.psi(shape))
    x = 1 / shape
    series = x * (1 / 3 + x * (1 / 12 + x * (1 / 90 - x * (1 / 120 + x / 210))))
    return 0.5 * math.log(2 * math.pi * math.e * shape) - series


def _log_gamma_quantile(shape: float, below: float, above: float) -> float:
    """Of Gamma(shape, rate=1), also where the quantile itself underflows."""
    if (tiny := (math.log(below) + math.lgamma(shape + 1)) / shape) < -50:
        return tiny
    if shape > 1e5 and below < 1e-4:  # scipy's lower tail stops short of converging here
        return math.log(pk.Gamma(shape, rate=1).ppf(below))
    inverse, tail = (special.gammaincinv, below) if below < 0.5 else (special.gammainccinv, above)
    return math.log(inverse(shape, tail))


def gamma_parameters(low: float, high: float, mass: float, power: int) -> tuple[float, float]:
    """The shape and rate of a Gamma with the mass inside, whose `power` (1 or -1) is widest."""

    def with_quantile(shape: float, point: float, below: float, above: float) -> Member:
        log_rate = _log_gamma_quantile(shape, below, above) - math.log(point)
        entropy = gamma_entropy(shape) - (1 - power) * special.psi(shape) - power * log_rate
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
    span = log_ratio(low, high)

    def member(lower: float, upper: float) -> Member:
        def excess(log_shape: float) -> float:
            shape = math.exp(log_shape)
            top = _log_gamma_quantile(shape, lower + mass, upper)
            return math.log((top - _log_gamma_quantile(shape, lower, upper + mass)) / span)

        # log X is nearly normal with variance 1 / shape, and never less spread than that says.
        reach = -probit(upper, lower + mass) - probit(lower, upper + mass)
        least = 2 * math.log(reach / span) - 0.1
        most = least + 0.5
        while excess(least) < 0:
            least, most = least - 2, least
        while excess(most) > 0:
            least, most = most, most + 2
        shape = math.exp(scipy.optimize.brentq(excess, least, most, xtol=1e-13))
        return with_quantile(shape, high, lower + mass, upper)

    _, shape, log_rate = best_split(member, mass, scan=mass < 0.7)
    return shape, math.exp(log_rate)


def widest_gamma(low: float, high: float, mass: float) -> pk.Gamma:
    shape, rate = gamma_parameters(low, high, mass, power=1)
    return pk.Gamma(shape, rate=rate)


def widest_inverse_gamma(low: float, high: float, mass: float) -> pk.InverseGamma:
    shape, scale = gamma_parameters(1 / high, 1 / low if low else math.inf, mass, power=-1)
    return pk.InverseGamma(shape, scale=scale)
