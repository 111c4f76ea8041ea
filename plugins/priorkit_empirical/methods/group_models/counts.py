"""What the two count models share: neither can fit or integrate out its centre in closed form."""

from abc import abstractmethod

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.group_models.base import COMPLETE_POOLING, Groups, Limit, Pair, Rows
from priorkit_empirical.methods.numerics.peaks import Peak, climb
from priorkit_empirical.methods.numerics.stretching import even_then_stretched
from priorkit_empirical.methods.numerics.tally import Tally

# The trapezoid rule over the centre takes steps that grow geometrically beyond this many sds.
_EVEN_REACH = 4.0
_NEGLIGIBLE = 21.0
# The rule for far tails keeps this many even steps on each side.
_EVEN_COLUMNS = 70
# Populations on that grid overlap smoothly if their variance is this multiple of the step squared.
_OVERLAP = 0.875
# Each term is passed over many times, so they go in blocks that stay in the cache.
_BLOCK = 16_000
# A population this concentrated is a single point, to the precision of any data.
POINT_LIKE = 1e20


class CoefficientSum:
    """a -> the sum over `counts` of log C(a + count - 1, count)."""

    def __init__(self, counts: Tally, total: float) -> None:
        some = counts.nodes > 0
        self._counts, self._weights = counts.nodes[some], counts.weights()[some]
        # For a huge a the sum is about total * log(a), which has to cancel to the last digit.
        self._weights *= total / (self._weights @ self._counts or 1)
        self._log_factorials = special.gammaln(self._counts + 1)
        # The plain difference is the quicker, but starts to lose digits for an a beyond this.
        self._most_plain = 2000 - self._counts.max(initial=0)

    def __call__(self, a: pk.Array) -> pk.Array:
        column = np.maximum(a, 1e-300).reshape(-1, 1)
        rows = _BLOCK // (self._counts.size + 1)
        if a.size <= rows:
            return (self._terms(column) @ self._weights).reshape(a.shape)
        blocks = (column[start : start + rows] for start in range(0, a.size, rows))
        return np.concatenate([self._terms(b) @ self._weights for b in blocks]).reshape(a.shape)

    def _terms(self, a: pk.Array) -> pk.Array:
        if (plain := a[:, 0] <= self._most_plain).all():
            return self._plain_terms(a)
        terms = np.empty((a.size, self._counts.size))
        terms[plain] = self._plain_terms(a[plain])
        terms[~plain] = self._far_terms(a[~plain])
        return terms

    def _far_terms(self, a: pk.Array) -> pk.Array:
        if self._most_plain < 1000:
            return np.asarray(toolkit.log_multichoose(a, self._counts))
        # Every count is small and every a is large, so Stirling's series is exact in two terms.
        end = a + self._counts
        rising = (a - 0.5) * np.log1p(self._counts / a) + self._counts * (np.log(end) - 1)
        rest = (1 / end - 1 / a) / 12 - (end**-3 - a**-3) / 360
        return np.asarray(rising + rest - self._log_factorials)

    def _plain_terms(self, a: pk.Array) -> pk.Array:
        rising = special.gammaln(a + self._counts) - special.gammaln(a)
        return np.asarray(rising - self._log_factorials)


class CountGroups(Groups):
    """Groups whose observations are counts."""

    variance_power = -1
    most_refinement = 3
    # Each model sets the pooled estimate, and the counts that rounding and precision scale by.
    pooled_mean: float
    total_count: float
    information: float

    @abstractmethod
    def log_likelihood(self, centre: pk.Array, log_spread: pk.Array) -> pk.Array: ...

    @abstractmethod
    def log_centre_prior(self, centre: pk.Array) -> pk.Values:
        """On the unbounded scale, up to a constant."""

    def noise(self, log_spread: pk.Values) -> pk.Values:
        groups = self.observed.size
        return 6e-14 * np.minimum(self.total_count, groups * np.exp(log_spread)) + 1e-11 * groups

    def _log_posterior(self, centre: pk.Array, log_spread: pk.Array) -> pk.Array:
        return np.asarray(self.log_likelihood(centre, log_spread) + self.log_centre_prior(centre))

    def _best_centre(self, log_spread: pk.Array, with_prior: bool) -> Peak:
        if self.known is not None:
            centre = np.full(log_spread.shape, self.to_line(self.known))
            return Peak(centre, self.log_likelihood(centre, log_spread), np.ones(log_spread.shape))
        noise = self.noise(log_spread)
        probe = np.clip(np.cbrt(noise / max(self.information, 1)), 1e-4, 0.3)
        function = self._log_posterior if with_prior else self.log_likelihood
        start = (
            self.to_line(self.pooled_mean) if self.information else -np.log(self.sizes.sum() + 1)
        )
        return climb(function, start, log_spread, noise, probe)

    def profile(self, log_spread: pk.Array) -> Pair:
        return self._best_centre(log_spread, with_prior=False)[:2]

    def pooled(self) -> Limit:
        mean = self.pooled_mean if self.known is None else self.known
        # So far out that the difference from the limit is below rounding.
        far = np.array([self.scan_range()[1] + 30])
        height = self.log_likelihood(np.array([self.to_line(mean)]), far)
        return Limit(COMPLETE_POOLING, pk.Discrete([mean]), float(height[0]))

    def rough_log_mass(self, log_spread: pk.Array) -> pk.Array:
        peak = self._best_centre(log_spread, with_prior=True)
        return np.asarray(peak.height + np.log(peak.width))

    @property
    def _step(self) -> float:
        """In posterior sds of the centre; few counts make a skewed posterior, which needs less."""
        return min(0.4, 0.055 * float(np.cbrt(self.information + 1)))

    def rows(self, log_spread: pk.Array) -> Rows:
        peak = self._best_centre(log_spread, with_prior=True)
        if self.known is not None:
            return Rows(peak.height, peak.position[:, None], np.ones((log_spread.size, 1)))

        def columns(steps: pk.Values, rows: pk.Values) -> Pair:
            stretch, width = steps * self._step / _EVEN_REACH, peak.width[rows, None]
            centres = peak.position[rows, None] + width * _EVEN_REACH * np.sinh(stretch)
            logs = self._log_posterior(centres, log_spread[rows, None]) - peak.height[rows, None]
            return centres, np.exp(logs) * np.cosh(stretch) * width

        reach = round(6 / self._step)
        centres, masses = columns(np.arange(-reach, reach + 1), slice(None))
        while (
            unfinished := masses[:, [0, -1]].max(axis=1) > peak.width / np.exp(_NEGLIGIBLE)
        ).any():
            if reach * self._step > 1200:
                raise pk.AccuracyError(
                    "the posterior of the population's centre has too long a tail"
                )
            more = reach // 3
            outer = np.arange(reach + 1, reach + more + 1)
            centres = np.pad(centres, [(0, 0), (more, more)], mode="edge")
            masses = np.pad(masses, [(0, 0), (more, more)])
            for side, steps in [(slice(more), -outer[::-1]), (slice(-more, None), outer)]:
                centres[unfinished, side], masses[unfinished, side] = columns(steps, unfinished)
            reach += more
        totals = masses.sum(axis=1)
        return Rows(peak.height + np.log(totals), centres, masses / totals[:, None])

    def even_columns(
        self, log_spread: pk.Array, log_mass: pk.Array
    ) -> tuple[pk.Array, pk.Array, pk.Array]:
        if self.known is not None:
            return super().even_columns(log_spread, log_mass)
        peak = self._best_centre(log_spread, with_prior=True)
        # The less concentrated the population, the less the data say about its centre.
        reach = max(600, 40 * np.exp(-log_spread[log_mass > -_NEGLIGIBLE].min()))
        numbers, offsets, stretch = even_then_stretched(
            _EVEN_COLUMNS, _EVEN_COLUMNS, reach / self._step
        )
        centres = peak.position[:, None] + peak.width[:, None] * self._step * offsets
        logs = self._log_posterior(centres, log_spread[:, None]) + np.log(stretch)
        return numbers, centres, np.where(logs < np.inf, logs, -np.inf)

    def default_hyperprior(self) -> pk.Distribution:
        return pk.Gamma(-0.5, rate=0)

    def varying_range(self) -> tuple[float, float]:
        # Below this, nearly all of a population is nearer to an end than a float can be.
        pooled = self.scan_range()[1]
        return -8.0, pooled - 4 if self.known is None else max(pooled + 4, 25.0)

    def _blurred(
        self, means: pk.Array, variances: pk.Array, shares: pk.Array, coarseness: int
    ) -> Pair:
        """How much of each row's variance to move from between its populations to within them.

        Near complete pooling they are narrower than the grid of their centres, so their mixture
        would be a comb. Returns the factor that shrinks the gaps between their means, and the
        variance that this removes, which the model puts back as doubt about each centre.
        """
        between = row_mean((means - row_mean(means, shares)) ** 2, shares)
        step = coarseness * self._step
        moved = np.maximum(_OVERLAP * step**2 * between - row_mean(variances, shares), 0)
        return np.sqrt(1 - moved / np.maximum(between, 1e-300)), moved


def drawn_in(means: pk.Array, shrink: pk.Array, shares: pk.Array) -> pk.Array:
    return shrink * means + (1 - shrink) * row_mean(means, shares)


def row_mean(values: pk.Array, shares: pk.Array) -> pk.Array:
    return np.asarray(np.sum(shares * values, axis=1, keepdims=True))
