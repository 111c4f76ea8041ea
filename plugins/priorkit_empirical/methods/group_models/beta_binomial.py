"""Binomial groups from a Beta population: the centre is logit(mean), the spread alpha + beta."""

import numpy as np
from scipy import special

import priorkit as pk
from priorkit_empirical.methods.group_models.base import (
    COMPLETE_POOLING,
    COULD_ALL_BE_THE_SAME,
    NO_POOLING,
    Centre,
    Limit,
    Pair,
    Populations,
    UnidentifiedError,
)
from priorkit_empirical.methods.group_models.counts import (
    POINT_LIKE,
    CoefficientSum,
    CountGroups,
    drawn_in,
    row_mean,
)
from priorkit_empirical.methods.numerics.tally import Tally


class BinomialGroups(CountGroups):
    """A population is (alpha, beta, the variance of its mean m as a share of m (1 - m))."""

    spread_name = "alpha + beta"
    population_text = r"\theta_i \sim \mathrm{Beta}(\alpha, \beta)"
    mean_text = r"(\alpha + x_i) / (\alpha + \beta + n_i)"
    default_text = "density (alpha + beta)^(-5/2) in (alpha, beta)"
    to_line = staticmethod(special.logit)
    from_line = staticmethod(special.expit)

    def __init__(self, successes: pk.Array, trials: pk.Values, centre: Centre) -> None:
        super().__init__(successes, trials, centre, pk.Beta, (0, 1))
        failures = self.sizes - successes
        self.total_count, total = float(self.sizes.sum()), float(successes.sum())
        self._sums = [
            CoefficientSum(Tally(successes), total),
            CoefficientSum(Tally(failures), self.total_count - total),
            CoefficientSum(self.size_tally, self.total_count),
        ]
        self.pooled_mean = total / max(self.total_count, 1)
        self.information = min(total, self.total_count - total)
        self._mixed = int(np.count_nonzero(successes * failures))
        # The three sums cancel if the counts are huge. A few such groups can be done one by one.
        self._one_by_one = successes.size <= 300 and self.total_count > 1e7

    def log_likelihood(self, centre: pk.Array, log_spread: pk.Array) -> pk.Array:
        spread = np.minimum(np.exp(log_spread), POINT_LIKE)
        alpha, beta = spread * special.expit(centre), spread * special.expit(-centre)
        if self._one_by_one:
            shapes = np.maximum([alpha, beta], 1e-300)
            groups = zip(self.observed, self.sizes, strict=True)
            return np.asarray(sum(pk.log_beta_binomial(x, n, *shapes) for x, n in groups))
        of_successes, of_failures, of_trials = self._sums
        return of_successes(alpha) + of_failures(beta) - of_trials(spread)

    def noise(self, log_spread: pk.Values) -> pk.Values:
        if self._one_by_one:
            return np.full(np.shape(log_spread), 1e-11 * self.observed.size)
        return super().noise(log_spread)

    def log_centre_prior(self, centre: pk.Array) -> pk.Values:
        a, b = (self.centre_prior.alpha, self.centre_prior.beta) if self.centre_prior else (1, 1)
        return a * special.log_expit(centre) + b * special.log_expit(-centre)

    def scan_range(self) -> tuple[float, float]:
        # Below `low` the slope is surely positive; a peak above `high` gains less than 1e-8.
        low = max(self._mixed, 0.1) / self.observed.size / (1 + np.log1p(self.sizes.max()))
        high = 1e4 * (1 + np.linalg.norm(self.sizes))
        return float(np.log(low)) - self.scan_step, float(np.log(high))

    def evident_limit(self) -> Limit | None:
        if self._mixed:
            return None
        if self.known is None and not self.information:
            super().require_identified()
            return Limit(COMPLETE_POOLING, pk.Discrete([self.pooled_mean]), 0.0)
        self.require_identified()
        ones, groups = np.count_nonzero(self.observed), np.count_nonzero(self.sizes)
        mean = ones / groups if self.known is None else self.known
        height = ones * np.log(mean) + (groups - ones) * np.log1p(-mean)
        return Limit(NO_POOLING, pk.Discrete([0, 1], [1 - mean, mean]), float(height))

    def require_identified(self) -> None:
        if self.sizes.max() < 2:
            raise UnidentifiedError(
                "alpha + beta is not identified: no group has more than one trial, so every "
                "population with the same mean fits equally well"
            )
        super().require_identified()

    def tail_powers(self) -> tuple[float, float]:
        return self._mixed, 0

    def improper_advice(self, at_zero: bool) -> str:
        if not at_zero:
            return COULD_ALL_BE_THE_SAME
        how_many = f"only {self._mixed} of the groups have" if self._mixed else "no group has"
        return f"{how_many} both a success and a failure"

    def hyper_means(
        self, centres: pk.Array, spreads: pk.Array, weights: pk.Array, spread_mean: float
    ) -> dict[str, float]:
        shares = special.expit([centres, -centres])
        alpha, beta = spread_mean * np.average(shares, axis=1, weights=weights * spreads)
        return {"mean": weights @ shares[0], "alpha": alpha, "beta": beta}

    def populations(self, centres: pk.Array, log_spread: pk.Array) -> Populations:
        spread = np.minimum(np.exp(log_spread), POINT_LIKE)
        shapes = np.maximum(spread * special.expit([centres, -centres]), 1e-300)
        return np.array([*shapes, np.zeros(centres.shape)])

    def overlapping(
        self, populations: Populations, shares: pk.Array, coarseness: int = 1
    ) -> Populations:
        spread = populations[0] + populations[1]
        p, q = populations[:2] / spread
        shrink, moved = self._blurred(p, p * q / (spread + 1), shares, coarseness)
        p, q = drawn_in(p, shrink, shares), drawn_in(q, shrink, shares)
        doubt = np.broadcast_to(moved / row_mean(p * q, shares), p.shape)
        return np.array([spread * p, spread * q, doubt])

    def to_plane(self, observed: pk.Array, sizes: pk.Array) -> pk.Array:
        return np.asarray(np.log1p([observed, sizes - observed]))

    def from_plane(self, points: pk.Array) -> Pair:
        successes, failures = np.expm1(points)
        return successes, successes + failures

    def mean_line(self, populations: Populations, sizes: pk.Values) -> Pair:
        alpha, beta, _ = populations
        total = alpha + beta + sizes
        return alpha / total, 1 / total

    def posterior(
        self, populations: Populations, observed: pk.Values, sizes: pk.Values
    ) -> pk.Distribution:
        alpha, beta, doubt = populations
        a, b = alpha + observed, beta + (sizes - observed)
        # The Beta with the same mean, and the variance that the doubt adds, as a share of its own.
        added = doubt * (alpha / a) * (beta / b) * (a + b + 1)
        kept = (1 - added / (a + b)) / (1 + added)
        return pk.Beta(kept * a, kept * b)
