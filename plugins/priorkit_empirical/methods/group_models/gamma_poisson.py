"""Poisson groups from a Gamma population: the centre is log(mean), the spread its shape."""

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.group_models.base import (
    COMPLETE_POOLING,
    COULD_ALL_BE_THE_SAME,
    NO_POOLING,
    Centre,
    Limit,
    Pair,
    Populations,
)
from priorkit_empirical.methods.group_models.counts import (
    POINT_LIKE,
    CoefficientSum,
    CountGroups,
    drawn_in,
    row_mean,
)
from priorkit_empirical.methods.numerics.tally import Tally

_LARGEST_LOG = 300


class PoissonGroups(CountGroups):
    """A population is (shape, rate, the variance of its mean m as a share of m^2)."""

    spread_name = "shape"
    population_text = r"\theta_i \sim \mathrm{Gamma}(\text{shape}, \text{rate})"
    mean_text = r"(\text{shape} + x_i) / (\text{rate} + \text{exposure}_i)"
    default_text = "flat on log(mean) and on the coefficient of variation, shape^(-1/2)"
    to_line = staticmethod(np.log)
    from_line = staticmethod(np.exp)

    def __init__(self, counts: pk.Array, exposure: pk.Values, centre: Centre) -> None:
        super().__init__(counts, exposure, centre, pk.Gamma, (0, np.inf))
        if not 1e-40 <= (self.sizes.max() or 1) <= 1e40:
            raise pk.DataError("rescale the exposures: the largest must lie between 1e-40 and 1e40")
        self.total_count = self.information = float(counts.sum())
        self._coefficients = CoefficientSum(Tally(counts), self.total_count)
        exposed = self.size_tally.nodes > 0
        self._log_exposures = np.log(self.size_tally.nodes[exposed])
        self._groups = self.size_tally.weights()[exposed]
        self._counts = self.size_tally.weights(counts)[exposed]
        self._counts *= self.total_count / (self._counts.sum() or 1)  # CoefficientSum says why.
        self.pooled_mean = self.total_count / (float(self.sizes.sum()) or 1)
        self._nonzero = int(np.count_nonzero(counts))

    def log_likelihood(self, centre: pk.Array, log_spread: pk.Array) -> pk.Array:
        shape = np.exp(log_spread)
        log_odds = (centre - log_spread)[..., None] + self._log_exposures  # exposure / rate
        shared = np.log1p(np.exp(-np.abs(log_odds)))
        of_groups = (np.maximum(log_odds, 0) + shared) @ self._groups
        of_counts = (np.maximum(-log_odds, 0) + shared) @ self._counts
        return np.asarray(self._coefficients(shape) - shape * of_groups - of_counts)

    def log_centre_prior(self, centre: pk.Array) -> pk.Values:
        if self.centre_prior is None:
            return 0.0
        mean = np.exp(np.minimum(centre, 300))
        return self.centre_prior.shape * centre - self.centre_prior.rate * mean

    def scan_range(self) -> tuple[float, float]:
        low = max(self._nonzero, 1) / self.observed.size / 200
        high = 1e4 * (1 + (self.known or self.pooled_mean) * np.linalg.norm(self.sizes))
        return float(np.log(low)), float(np.log(high))

    def evident_limit(self) -> Limit | None:
        if self._nonzero:
            return None
        self.require_identified()
        return Limit(COMPLETE_POOLING if self.known is None else NO_POOLING, pk.Discrete([0]), 0.0)

    def tail_powers(self) -> tuple[float, float]:
        if self.vague_centre and not self._nonzero:
            raise pk.ImproperError(
                "the posterior is improper: every count is 0, so nothing keeps the population's "
                "mean away from 0. Give centre= a proper Gamma prior."
            )
        return self._nonzero - self.vague_centre, 0

    def improper_advice(self, at_zero: bool) -> str:
        if at_zero:
            return f"too few groups ({self._nonzero}) have a count above 0"
        return COULD_ALL_BE_THE_SAME

    def heavy_moments(self, least_spread: float, tails: Pair) -> dict[str, float]:
        # Given the shape, the likelihood of a large mean falls only like mean^(-groups * shape).
        decay = least_spread * np.count_nonzero(self.sizes) if self.vague_centre else np.inf
        if decay <= 1:
            return {"mean": np.inf, "var": np.inf}
        return {"var": np.inf} if decay <= 2 or tails[0] <= 0 else {}

    def hyper_means(
        self, centres: pk.Array, spreads: pk.Array, weights: pk.Array, spread_mean: float
    ) -> dict[str, pk.Values]:
        return {"mean": weights @ np.exp(np.minimum(centres, 700)), "shape": spread_mean}

    def populations(self, centres: pk.Array, log_spread: pk.Array) -> Populations:
        log_spread = np.minimum(log_spread, np.log(POINT_LIKE))
        rate = np.exp(np.clip(log_spread - centres, -_LARGEST_LOG, _LARGEST_LOG))
        return np.array(np.broadcast_arrays(np.exp(log_spread), rate, 0.0))

    def overlapping(
        self, populations: Populations, shares: pk.Array, coarseness: int = 1
    ) -> Populations:
        narrow = populations[0, :, 0] > max(self.total_count, 4)
        (shape, rate, _), shares = populations[:, narrow], shares[narrow]
        means = shape / rate
        shrink, moved = self._blurred(means, means / rate, shares, coarseness)
        means, result = drawn_in(means, shrink, shares), populations.copy()
        # Doubt in proportion to the mean also keeps the row's skewness.
        result[1:, narrow] = shape / means, moved / (means * row_mean(means, shares))
        return result

    def within_floats(
        self, populations: Populations, centres: pk.Array, logs: pk.Array, share: float
    ) -> Pair:
        # Populations that are both faint and absurdly large would only make a ragged tail.
        likeliest = centres.flat[np.argmax(logs)]
        logs = np.where((centres > likeliest + 50) & (logs < -100), -np.inf, logs)
        # Far below its scale a Gamma is in proportion to rate^shape. So one whose rate was raised
        # gives up weight, to a population that stands for all that lies beyond any data.
        shapes = populations[0]
        kept = shapes * np.minimum(np.log(shapes) - centres + _LARGEST_LOG, 0)
        if not kept.any():
            return populations, logs
        beyond = toolkit.log_sum_exp(np.ravel(logs + np.log(-np.expm1(kept))))
        far = [[1.0], [np.exp(-share * _LARGEST_LOG)], [0.0]]
        return np.hstack([populations.reshape(3, -1), far]), np.append(logs + kept, beyond)

    def to_plane(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return np.array([np.log1p(observed), np.log(sizes)])

    def from_plane(self, points: pk.Array) -> Pair:
        return np.expm1(points[0]), np.exp(points[1])

    def mean_line(self, populations: Populations, sizes: pk.Values) -> Pair:
        shape, rate, _ = populations
        return shape / (rate + sizes), 1 / (rate + sizes)

    def posterior(
        self, populations: Populations, observed: pk.Values, sizes: pk.Values
    ) -> pk.Distribution:
        shape, rate, doubt = populations
        a, b = shape + observed, rate + sizes
        # The Gamma with the same mean, and the variance that the doubt adds, as a share of its own.
        added = doubt * (rate / b) ** 2 * a
        return pk.Gamma(a / (1 + added), rate=b / (1 + added))
