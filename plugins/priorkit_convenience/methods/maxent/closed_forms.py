"""The textbook solutions on an interval: a flat base, and at most a mean and a variance."""

import math
from functools import partial

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.errors import NoMaximiserError

# A prior, and its multipliers for x and (x - mean)^2.
Solved = tuple[pk.Distribution, list[float]]


def closed_form(
    low: float, high: float, mean: float | None, variance: float | None
) -> Solved | None:
    """None where the answer has to be found numerically."""
    bounded, whole_line = math.isfinite(high - low), math.isinf(low) and math.isinf(high)
    if mean is None:
        if bounded:
            return pk.Uniform(low, high), []
        missing = "mean= and sd=" if whole_line else "mean="
        raise NoMaximiserError(
            "no maximiser: on an unbounded range a wider distribution always has more entropy. "
            f"Give {missing}, or bound the support"
        )
    room = min(mean - low, high - mean)
    if variance is None:
        if whole_line:
            raise NoMaximiserError(
                "no maximiser: a mean alone does not limit the spread on the real line, so the "
                "entropy can be made as large as you like. Give sd= too, or bound the support"
            )
        return _exponential(low, high, mean)
    sd = math.sqrt(variance)
    if room > 9 * sd:  # Cutting a normal so far out changes no digit of its mean or variance.
        normal = pk.Normal(mean, sd=sd)
        return normal if whole_line else normal.truncate(low, high), [0.0, -0.5 / variance]
    if not bounded and math.isclose(sd, room, rel_tol=1e-12):
        prior, multipliers = _exponential(low, high, mean)
        return prior, [*multipliers, 0.0]
    if not bounded and sd > room:
        raise NoMaximiserError(
            f"no maximiser: on a half-line the sd may be at most {room:g}, the distance from the "
            "mean to the end. A larger one is met by ever less mass ever further out, and the "
            "entropy approaches that of the exponential without reaching it"
        )
    return None


def _exponential(low: float, high: float, mean: float) -> Solved:
    """The density falls away exponentially from the end that is nearer to the mean."""
    end, side = (low, 1) if mean - low <= high - mean else (high, -1)
    room, width = abs(mean - end), high - low
    rate = 1 / room if width > 45 * room else _unit_rate(room / width) / width
    if rate == 0:
        return pk.Uniform(low, high), [0.0]
    if end == 0 and side == 1:
        exponential = pk.Exponential(rate=rate)
        return exponential if math.isinf(high) else exponential.truncate(0, high), [-rate]
    name = f"MaxEntropy(support=({low:g}, {high:g}), mean={mean:.10g})"
    prior = pk.from_logpdf(partial(_decay, end, rate), (low, high), points=[mean], name=name)
    return prior, [-side * rate]


def _decay(end: float, rate: float, x: float) -> float:
    return -rate * abs(x - end)


def _unit_rate(mean: float) -> float:
    """The rate at which an exponential cut to (0, 1) has this mean, which is at most 1/2."""

    def below_half(rate: float) -> float:
        if rate < 0.05:  # The two large terms would cancel.
            return rate / 12 - rate**3 / 720 + rate**5 / 30240 - rate**7 / 1209600
        return 0.5 - 1 / rate + 1 / math.expm1(rate)

    return toolkit.crossing_near(
        lambda rate: below_half(rate) - (0.5 - mean), 0, 50, limits=(0, 50), tolerance=1e-30
    )
