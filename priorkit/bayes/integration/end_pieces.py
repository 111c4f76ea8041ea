"""The slivers beside an anchor, or out to infinity, that floats cannot resolve."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy

from priorkit.toolkit.arrays import EPS, Array, Values

# A power law that decays more slowly than this cannot be told from one that diverges.
_LEAST_POWER = 1e-9


@dataclass(frozen=True)
class EndPiece:
    """The stretch from `edge` to `limit`, whose mass per unit of log r is r^power exp(tilt r).

    r is the distance from a finite limit, or its reciprocal for an infinite one, with r = 1 at
    the edge. `log_mass` is inf if it diverges.
    """

    edge: float
    limit: float
    log_mass: float = -math.inf
    log_error: float = -math.inf
    power: float = 1.0
    tilt: float = 0.0
    sign: float = 1.0

    def log_share_beyond(self, x: Array) -> Values:
        """The log of the share of its mass that lies between x and the limit."""
        r = self.edge / x if math.isinf(self.limit) else (x - self.limit) / (self.edge - self.limit)
        bend = scipy.special.hyp1f1(self.power, self.power + 1, self.tilt * r)
        bend /= scipy.special.hyp1f1(self.power, self.power + 1, self.tilt)
        return self.power * np.log(r) + np.log(bend)

    def place(self, share_beyond: Array) -> Values:
        r = share_beyond ** (1 / self.power)
        return (
            self.edge / r if math.isinf(self.limit) else self.limit + r * (self.edge - self.limit)
        )


def _power_law_piece(
    edge: float, limit: float, height: float, power: float, tilt: float, doubt: float, sign: float
) -> EndPiece:
    if abs(height) > 1e9 and height < 0:
        return EndPiece(edge, limit)  # So small that rounding has wiped out its slope.
    if power < _LEAST_POWER and (doubt < 1e-6 or power < -3 * doubt):
        return EndPiece(edge, limit, math.inf, sign=sign)
    if power < _LEAST_POWER or abs(tilt) > 600:
        return EndPiece(edge, limit, log_error=height + max(-tilt, 0) - math.log(_LEAST_POWER))
    log_mass = height + math.log(scipy.special.hyp1f1(1, power + 1, -tilt) / power)
    log_error = log_mass + math.log(doubt / power + EPS)
    return EndPiece(edge, limit, log_mass, log_error, power, tilt, sign)


def far_piece(
    x: list[float], logs: list[float], anchor: float, limit: float, sign: float
) -> EndPiece:
    """Extrapolate three points, many orders of magnitude apart, toward zero or infinity."""
    if not math.isfinite(sum(logs)):
        return EndPiece(x[2], limit)
    u = [math.log(abs(point - anchor)) for point in x]
    heights = [log + distance for log, distance in zip(logs, u, strict=True)]
    earlier, power = ((heights[i] - heights[i + 1]) / abs(u[i + 1] - u[i]) for i in (0, 1))
    if power <= earlier < 0:
        return _power_law_piece(
            x[2], limit, heights[2], power, 0.0, 0.0, sign
        )  # It grows ever faster.
    # A drifting power suggests a logarithmic factor, which has all the rest of the way to act.
    step = abs(u[2] - u[1])
    leverage = max(1.0, 1 / (step * power)) if power > _LEAST_POWER else abs(u[2]) / step / 2.5
    return _power_law_piece(
        x[2], limit, heights[2], power, 0.0, abs(power - earlier) * leverage, sign
    )


def near_piece(x: list[float], logs: list[float], anchor: float, sign: float) -> EndPiece:
    """Extrapolate four points, each a quarter as far from the anchor as the one before."""
    heights = [log + math.log(abs(point - anchor)) for point, log in zip(x, logs, strict=True)]
    if not math.isfinite(sum(heights)):
        known = [height for height in heights if math.isfinite(height)]
        return EndPiece(x[0], anchor, log_error=max(known, default=-math.inf))
    first, second, third = (heights[i] - heights[i + 1] for i in range(3))
    tilt = (first - second) * 16 / 9
    power = (second - tilt * 3 / 16) / math.log(4)
    doubt = abs(third - power * math.log(4) - tilt * 3 / 64)
    if power < 0 and doubt > 1e-6:
        doubt *= 10  # A logarithmic factor can pass for a slight divergence this near.
    return _power_law_piece(x[0], anchor, heights[0], power, tilt, doubt, sign)


def logarithmic_piece(density: EndPiece, x: Array, factor: Array) -> EndPiece | None:
    """A density's end piece times a factor, or None if that is no polynomial in log r at x."""
    if not math.isfinite(density.log_mass) or not np.isfinite(factor).all():
        return None
    edge, limit = density.edge, density.limit
    u = np.log(edge / x if math.isinf(limit) else (x - limit) / (edge - limit))
    # Under the density, -log r is exponential, and these are the moments of log r.
    moments = np.cumprod([1, *(-np.arange(1, len(x)) / density.power)])

    def average(start: int, terms: int) -> float:
        used = slice(start, start + terms)
        series = np.linalg.solve(np.vander(u[used], increasing=True), factor[used])
        return float(series @ moments[:terms])

    if len(np.unique(u)) < len(u) or not np.isfinite(u).all():
        return None
    fits = [(average(0, terms), average(1, terms)) for terms in range(2, len(x))]
    doubt, mean = min((abs(b / a - 1) if a else math.inf, a) for a, b in fits)
    doubt += 4 * math.exp(density.log_error - density.log_mass) + abs(density.tilt)
    if not doubt < 1e-5:
        return None
    log_mass = density.log_mass + math.log(abs(mean))
    return EndPiece(edge, limit, log_mass, log_mass + math.log(doubt), sign=math.copysign(1, mean))
