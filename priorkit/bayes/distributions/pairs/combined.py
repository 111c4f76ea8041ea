"""The distributions of b - a and of b / a, where at least one of the two has a density."""

from __future__ import annotations

import contextlib
import math
from functools import cached_property
from typing import ClassVar

import numpy as np
import scipy

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.positive import Gamma, InverseGamma, LogNormal
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.pairs.convolution import Convolution
from priorkit.bayes.distributions.pairs.point_sums import PointSums
from priorkit.bayes.distributions.probabilities import smaller_tails
from priorkit.bayes.distributions.tabulated import Tabulated, tabulated
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Interval, Values, floats
from priorkit.toolkit.explanations import Explanation, as_code
from priorkit.toolkit.roots import float_between

# For more values than this, it is quicker to make a table of the density and read them from it.
_MANY = 1000
_SCORES = np.linspace(0, 8, 25)
_LANDMARK_TAILS = floats([1e-14, 1e-7, 1e-3, 0.05, 0.25, 0.5])
_MOST_CORNERS = 300
_LOG_FLOOR = math.log(1e-17)


def _stand_ins(belief: Distribution) -> tuple[Array, Array]:
    """A few weighted points that are roughly the distribution, far tails included."""
    if isinstance(belief, Discrete) and len(belief.values) < 1000:
        return belief.values, belief.probabilities
    belief = belief._fine if isinstance(belief, QuadratureMixture) else belief
    tails, weights = scipy.special.ndtr(-_SCORES), np.exp(-(_SCORES**2) / 2)
    points = np.append(belief._quantile(tails[:0:-1], False), belief._quantile(tails, True))
    return points, np.append(weights[:0:-1], weights)


def _corners(belief: Distribution) -> Array:
    """The finite places at which it starts, stops, jumps or has a pole."""
    if isinstance(belief, Discrete):
        return belief.values[np.argsort(-belief.log_probabilities)[:_MOST_CORNERS]]
    corners = floats([*belief.support(), *belief._anchors()])
    return floats(corners[np.isfinite(corners)])


class Combined(Distribution):
    """A function of two independent quantities, `b` and `a`."""

    b: Distribution
    a: Distribution
    _fields = ("b", "a")
    _of: ClassVar[np.ufunc]
    _name: ClassVar[str]
    _formula: ClassVar[str]
    # The value that the result has when the two are equal.
    _neutral: ClassVar[float]

    def __repr__(self) -> str:
        return f"{self._name}({self.b!r}, {self.a!r})"

    @cached_property
    def _direct(self) -> Convolution | PointSums:
        kind = PointSums if self.b.is_discrete or self.a.is_discrete else Convolution
        return kind(self.b, self.a, is_ratio=self._of is np.divide)

    @cached_property
    def _table(self) -> Tabulated | None:
        with contextlib.suppress(AccuracyError):
            return tabulated(self, lambda z: self._direct.logs(z, None, roughly=True))
        return None

    def _logpdf(self, x: Array) -> Values:
        z = np.ravel(x)
        logs, known = np.full(len(z), -np.inf), ~np.isfinite(z)
        if len(z) > _MANY and self._table is not None:
            logs, known = self._table._logs(z), known | self._table._logs.covers(z)
        logs[~known] = self._direct.logs(z[~known], None)
        return logs.reshape(np.shape(x))

    def _unnormalised_logpdf(self, x: Array) -> Values:
        if self._table is not None:
            return self._table._logs(x)
        if isinstance(self._direct, Convolution):
            raise AccuracyError(
                f"{self!r} has too much mass at a pole to be averaged over or updated: use its "
                "probabilities and quantiles, or from_draws on its draws"
            )
        return self._logpdf(x)

    def _logpdf_for_averages(self, x: Array) -> Values:
        return np.fmax(self._unnormalised_logpdf(x), -np.inf)

    def _entropy(self) -> Values:
        return -self._expect(self._logpdf_for_averages)

    def _tail(self, x: Values, upper: bool) -> Values:
        return np.exp(self._log_tail(x, upper, roughly=True))

    def _log_tail(self, x: Array, upper: bool, *, roughly: bool = False) -> Values:
        z = np.ravel(x)
        logs = np.full(len(z), -np.inf)
        if len(z) > _MANY and self._table is not None:
            logs = np.log(self._table._table.tail(z, upper=upper))
        far = logs < _LOG_FLOOR
        logs[far] = np.fmax(self._direct.logs(z[far], upper, roughly=roughly), -np.inf)
        far &= (logs < _LOG_FLOOR) & self._direct.has_rough_far_tails
        if roughly:
            far &= logs > -800
        if far.any():
            if self._table is None:
                raise AccuracyError(f"a tail of {self!r} below 1e-17 cannot be worked out")
            logs[far] = self._table._log_tail(z[far], upper)
        return logs.reshape(np.shape(x))

    @cached_property
    def _rough(self) -> tuple[Array, Array, Array]:
        """Every pair of stand-ins, in order, with the mass below and the mass above each."""
        (b, b_weights), (a, a_weights) = _stand_ins(self.b), _stand_ins(self.a)
        z, weights = self._of.outer(b, a).ravel(), np.outer(b_weights, a_weights).ravel()
        order = np.argsort(z)[: np.count_nonzero(~np.isnan(z))]
        z, weights = np.clip(z[order], -1e300, 1e300), weights[order] / weights[order].sum()
        return z, np.cumsum(weights) - weights / 2, np.cumsum(weights[::-1]) - weights[::-1] / 2

    def _rough_quantile(self, tails: Array, upper: bool) -> Array:
        z, below, above = self._rough
        return floats(np.interp(tails, above, z[::-1]) if upper else np.interp(tails, below, z))

    def _quantile(self, q: Array, upper: bool) -> Values:
        q = floats(q)
        if q.size > _MANY / 10 and self._table is not None:
            return self._table._quantile(q, upper)
        x = np.empty(q.shape)
        for here, tails, side in smaller_tails(q, upper):
            x[here] = self._newton(tails, side)
        return x

    def _newton(self, tails: Array, upper: bool) -> Array:
        """Newton's method on the log tail, with bisection whenever it strays or dawdles."""
        sign, goals = -1 if upper else 1, np.log(tails)
        low, high = (np.full(len(tails), end) for end in self._support)
        x, active = self._rough_quantile(tails, upper), np.arange(len(tails))
        x = np.clip(x, np.nextafter(low, high), np.nextafter(high, low))
        for attempt in range(150):
            now = x[active]
            logs = self._log_tail(now, upper)
            excess = sign * (logs - goals[active])
            left = low[active] = np.where(excess < 0, now, low[active])
            right = high[active] = np.where(excess < 0, high[active], now)
            guess = now - excess * np.exp(logs - self._logpdf(now))
            sound = (guess > left) & (guess < right) & (attempt < 12 or attempt % 2 == 0)
            middle = float_between(left, right)
            # The last step of Newton's squares an error that is already this small.
            close = np.abs(excess) < np.where(sound & (attempt < 6), 1e-6, 1e-11)
            stuck = (middle == left) | (middle == right)
            x[active] = np.where(sound, guess, np.where(close, now, np.where(stuck, right, middle)))
            active = active[~(close | stuck)]
            if not len(active):
                break
        return x

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self._of(self.b._draw(shape, rng), self.a._draw(shape, rng))

    def _inside(self, z: Values) -> Array:
        low, high = self._support
        return floats(np.unique(z[(z > low) & (z < high)]))

    @np.errstate(all="ignore")
    def _anchors(self) -> tuple[float, ...]:
        return tuple(self._inside(self._of.outer(_corners(self.b), _corners(self.a))).tolist())

    def _typical(self) -> Values:
        return self._rough_quantile(floats(0.47), False)

    @cached_property
    @np.errstate(all="ignore")
    def _landmarks(self) -> Array:
        """Rough quantiles, and the marks of each quantity beside the corners of the other."""
        marks = [self._rough_quantile(_LANDMARK_TAILS, upper) for upper in (False, True)]
        b, a = (np.append(_corners(each), each._typical()) for each in (self.b, self.a))
        of_b, of_a = self._direct.marks
        marks += [self._of.outer(of_b, a), self._of.outer(b, of_a)]
        return self._inside(np.concatenate(marks, axis=None))

    @np.errstate(all="ignore")
    def _grid(self) -> Array:
        rough = [self._rough_quantile(scipy.special.ndtr(-_SCORES), up) for up in (False, True)]
        marks = np.union1d(self._landmarks, self._inside(np.concatenate(rough)))
        return floats(np.unique(np.linspace(marks[:-1], marks[1:], 3)))

    def _moment_notes(self) -> list[str]:
        return []

    @np.errstate(all="ignore")
    def explain(self) -> Explanation:
        usual, level = super().explain(), self._neutral
        steps = [
            f"$B$ is {as_code(self.b)} and $A$ is {as_code(self.a)}, and they are independent.",
            f"Averaging over one of them gives the density ${self._formula}$. Nothing is sampled.",
            f"The {self._name} is above {level:g} with probability {self.sf(level):.4g}.",
            *self._moment_notes(),
        ]
        return Explanation(f"The {self._name} of two quantities", [*steps, *usual.steps[1:]])


class Difference(Combined):
    _of, _name, _neutral = np.subtract, "difference", 0.0
    _formula = r"p(z) = E[p_B(z + A)]"

    @cached_property
    def _support(self) -> Interval:  # type: ignore[override]
        (b_low, b_high), (a_low, a_high) = self.b.support(), self.a.support()
        return float(b_low - a_high), float(b_high - a_low)

    def _mean(self) -> Values:
        return np.subtract(self.b._mean(), self.a._mean())

    def _std(self) -> Values:
        return np.hypot(self.b._std(), self.a._std())


def _has_both_signs(belief: Distribution) -> bool:
    low, high = belief.support()
    return bool(low < 0 < high)


class Ratio(Combined):
    _of, _name, _neutral = np.divide, "ratio", 1.0
    _formula = r"p(z) = E[|A| \, p_B(z A)]"

    @cached_property
    @np.errstate(all="ignore")
    def _support(self) -> Interval:  # type: ignore[override]
        low, high = self.a.support()
        divisors = [low or 0.0, high or -0.0]
        if isinstance(self.a, Discrete):
            divisors = self.a.values.tolist()
        elif low < 0 < high:
            divisors += [-0.0, 0.0]
        corners = np.divide.outer(floats(self.b.support()), divisors)
        return float(np.nanmin(corners)) + 0.0, float(np.nanmax(corners)) + 0.0

    def _anchors(self) -> tuple[float, ...]:
        return (*super()._anchors(), *self._inside(floats([0.0])).tolist())

    @cached_property
    def _reciprocal(self) -> tuple[float, float]:
        """The mean and the variance of 1 / a."""
        a = self.a
        if isinstance(a, Gamma | InverseGamma):
            return float((own := a.transform("reciprocal"))._mean()), float(own._var())
        if isinstance(a, LogNormal):
            return float((own := LogNormal(-a.mu, sigma=a.sigma))._mean()), float(own._var())
        # However low the density is at zero, it makes the mean infinite.
        beside_zero = a.logpdf(floats([-1e-300, 0, 1e-300]))
        sides = [s for s in (-1, 1) if beside_zero[1 + s] > -np.inf and beside_zero[1] > -np.inf]
        mean = sum(s * math.inf for s in sides) if sides else a._expect(lambda x: 1 / x)
        if not math.isfinite(mean):
            return mean, math.inf
        return mean, a._expect(lambda x: 1 / x - mean, power=2)

    def _mean(self) -> Values:
        top, bottom = float(self.b._mean()), self._reciprocal[0]
        if (math.isinf(bottom) and _has_both_signs(self.b)) or (
            math.isinf(top) and _has_both_signs(self.a)
        ):
            return math.nan
        return top * bottom

    def _var(self) -> Values:
        top, spread, (bottom, scatter) = self.b._mean(), self.b._var(), self._reciprocal
        if math.isinf(spread) or math.isinf(scatter):
            return math.inf
        return spread * scatter + spread * bottom**2 + top**2 * scatter

    def _moment_notes(self) -> list[str]:
        if math.isfinite(self._reciprocal[0]):
            return []
        return ["$A$ can come so near 0 that the ratio has no finite mean: report its median."]
