"""Normal groups from a normal population: the centre is mu, the spread tau."""

from functools import cached_property

import numpy as np

import priorkit as pk
from priorkit_empirical.methods.group_models.base import (
    COMPLETE_POOLING,
    COULD_ALL_BE_THE_SAME,
    Centre,
    Groups,
    Limit,
    Pair,
    Populations,
    Rows,
    UnidentifiedError,
)

_LARGEST = 1e40
# An exact group is given an sd of this share of the data's finest scale, which no result shows.
_AS_GOOD_AS_EXACT = 1e-10


class NormalGroups(Groups):
    """A population is (mu, tau^2, the variance of mu), since mu integrates out exactly."""

    spread_name = "tau"
    population_text = r"\theta_i \sim N(\mu, \tau^2)"
    mean_text = r"x_i - (x_i - \mu)\,\sigma_i^2 / (\sigma_i^2 + \tau^2)"
    default_text = "flat on (mu, tau)"
    scan_step = 0.35
    variance_power = 2
    most_refinement = 20
    to_line = from_line = staticmethod(np.asarray)

    def __init__(self, effects: pk.Array, errors: pk.Values, centre: Centre) -> None:
        errors = np.broadcast_to(errors, effects.shape)
        seen, self.exact = errors < np.inf, errors == 0
        if effects.size and not seen.any():
            raise UnidentifiedError("every sd is infinite, so no group has any data")
        if self.exact.any():
            scales = np.append(errors[seen], np.diff(np.unique(effects[self.exact])))
            finest = scales.min(where=scales > 0, initial=np.ptp(effects[seen]) or 1.0)
            errors = np.where(self.exact, _AS_GOOD_AS_EXACT * finest, errors)
        extremes = [np.max(each, where=seen, initial=0) for each in (errors, np.abs(effects))]
        if max(*extremes, 1 / errors.min(initial=1)) > _LARGEST:
            raise pk.DataError("rescale the data: each sd must lie between 1e-40 and 1e40")
        super().__init__(effects, errors**-2.0, centre, pk.Normal, (-np.inf, np.inf))
        self._count, self.raw = int(seen.sum()), np.where(seen, effects, np.nan)
        self.origin = self.known if self.known is not None else self._pooled_mean(effects)
        self.observed = np.where(seen, effects - self.origin, 0)
        some = self.size_tally.nodes > 0
        self._variances = 1 / self.size_tally.nodes[some]
        powers = None, self.observed, self.observed**2
        self._sums = np.array([self.size_tally.weights(each)[some] for each in powers])

    def _pooled_mean(self, effects: pk.Array) -> float:
        sharpest = effects[self.sizes.argmax()]
        return float(sharpest + np.average(effects - sharpest, weights=self.sizes))

    @cached_property
    def _exact_groups_agree(self) -> bool:
        """Whether there are exact groups, and one point could be the population of them all."""
        values = np.append(self.raw[self.exact], [] if self.known is None else [self.known])
        return bool(self.exact.any() and not np.ptp(values))

    def _given(self, log_spread: pk.Array) -> tuple[pk.Array, pk.Array, pk.Array]:
        """For each tau: the best mu, its precision, and the log-likelihood there."""
        variances = self._variances + np.exp(2 * log_spread)[:, None]
        precision, first, second = self._sums @ (1 / variances).T
        mu = first / precision if self.known is None else np.zeros(len(first))
        height = -(np.log(2 * np.pi * variances) @ self._sums[0] + second - mu * first) / 2
        return mu, precision, height

    def scan_range(self) -> tuple[float, float]:
        return self._scan_range

    @cached_property
    def _scan_range(self) -> tuple[float, float]:
        # A peak below `low` gains less than 1e-8; none lies beyond the range of the data.
        low = 0.01 / np.sqrt(np.linalg.norm(self.sizes))
        high = 2 * np.abs(self.observed).max() + 2 / np.sqrt(self.sizes[self.sizes > 0].min())
        return float(np.log(low)), float(np.log(high)) + self.scan_step

    def varying_range(self) -> tuple[float, float]:
        return self.scan_range()[0] if self.known is None else -np.inf, np.inf

    def noise(self, log_spread: pk.Values) -> pk.Values:
        return 1e-13 * self.observed.size * (1 + np.abs(self.scan_range()[0]))

    def profile(self, log_spread: pk.Array) -> Pair:
        mu, _, height = self._given(log_spread)
        return mu, height

    def pooled(self) -> Limit:
        height = float(self._given(np.array([-np.inf]))[2][0])
        if self.exact.any():
            height = np.inf if self._exact_groups_agree else -np.inf
        return Limit(COMPLETE_POOLING, pk.Discrete([self.origin]), height)

    def rows(self, log_spread: pk.Array) -> Rows:
        mu, precision, height = self._given(log_spread)
        if self.centre_prior is not None:
            gap, variance = self.centre_prior.mu - self.origin - mu, self.centre_prior.sd**2
            inflation = 1 + precision * variance
            height = height - (np.log(inflation) + precision * gap**2 / inflation) / 2
            mu = mu + gap / inflation
        elif self.known is None:
            height = height - np.log(precision) / 2
        return Rows(height, mu[:, None], np.ones((mu.size, 1)))

    def tail_powers(self) -> tuple[float, float]:
        at_zero = (self.known is None) - int(self.exact.sum()) if self._exact_groups_agree else 0
        return at_zero, self.vague_centre - self._count

    def default_hyperprior(self) -> pk.Distribution:
        return pk.Flat(0, np.inf)

    def improper_advice(self, at_zero: bool) -> str:
        if at_zero and self._exact_groups_agree:
            return "the groups with an sd of 0 all have the same value"
        if at_zero:
            return COULD_ALL_BE_THE_SAME
        return f"too few groups ({self._count}) to rule out a huge spread"

    def heavy_moments(self, least_spread: float, tails: Pair) -> dict[str, float]:
        if tails[1] >= -2:
            return {"mean": np.nan, "var": np.inf}
        return {"var": np.inf} if tails[1] >= -3 else {}

    def hyper_means(
        self, centres: pk.Array, spreads: pk.Array, weights: pk.Array, spread_mean: float
    ) -> dict[str, pk.Values]:
        # Under a flat prior mu's posterior is as wide as tau's, and has a mean only if tau's does.
        undefined = self.vague_centre and spread_mean == np.inf
        return {"mu": np.nan if undefined else self.origin + weights @ centres, "tau": spread_mean}

    def populations(self, centres: pk.Array, log_spread: pk.Array) -> Populations:
        return np.array(np.broadcast_arrays(centres, np.exp(2 * log_spread), 0.0))

    def overlapping(
        self, populations: Populations, shares: pk.Array, coarseness: int = 1
    ) -> Populations:
        if self.known is not None:
            return populations
        mu, variance, _ = populations
        precision = self._given(np.log(variance[:, 0]) / 2)[1][:, None]
        if self.centre_prior is not None:
            precision = precision + self.centre_prior.sd**-2
        return np.array([mu, variance, 1 / precision])

    def to_plane(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return np.array([observed, np.log(sizes)])

    def from_plane(self, points: pk.Array) -> Pair:
        return points[0], np.exp(points[1])

    def mean_line(self, populations: Populations, sizes: pk.Values) -> Pair:
        mu, variance, _ = populations
        shrinkage = 1 / (1 + variance * sizes)
        return shrinkage * mu, shrinkage * variance * sizes

    def posterior(
        self, populations: Populations, observed: pk.Values, sizes: pk.Values
    ) -> pk.Distribution:
        _, variance, doubt = populations
        offset, slope = self.mean_line(populations, sizes)
        shrinkage = 1 / (1 + variance * sizes)
        sd = np.sqrt(shrinkage * (variance + shrinkage * doubt))
        return pk.Normal(self.origin + (offset + slope * observed), sd=sd)
