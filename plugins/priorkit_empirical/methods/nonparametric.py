"""Empirical Bayes with a population of no assumed shape."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_empirical.methods.fit import Fit
from priorkit_empirical.methods.group_models.base import (
    COMPLETE_POOLING,
    PARTIAL_POOLING,
    Groups,
    UnidentifiedError,
)
from priorkit_empirical.methods.group_models.beta_binomial import BinomialGroups
from priorkit_empirical.methods.group_models.normal_normal import NormalGroups
from priorkit_empirical.methods.mixing.kernels import Kernel, kernel_for
from priorkit_empirical.methods.mixing.sample import Population, Sample, cells
from priorkit_empirical.methods.mixing.search import most_likely_population

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NOT_UNIQUE = "not unique"
# No population may be more likely than the fit by this much, in all or for the average group.
_GAP, _GAP_PER_GROUP = 0.01, 1e-7
_TABLE = 60_000

_MEANING = {
    PARTIAL_POOLING: "The atoms are a device, not a finding: quite different populations fit "
    "nearly as well. Posterior means hardly depend on which is used. Intervals and false-sign "
    "rates do, and they treat this prior as known, so they claim too much.",
    COMPLETE_POOLING: "The groups differ no more than chance would make them, so the best prior is "
    "a single point, and intervals of no width understate the doubt.",
    NOT_UNIQUE: "With so few trials in a group, many populations fit the data exactly, and this is "
    "just one. The others give other estimates, so assume a shape: use the default population.",
}


@dataclass(frozen=True)
class _Posteriors:
    """The groups' posterior probabilities of the atoms, a few groups at a time."""

    kernel: Kernel
    population: Population

    @np.errstate(under="ignore")
    def logs(self, observed: pk.Array, sizes: pk.Array) -> pk.Values:
        logs = self.kernel.logs(self.population.atoms, observed, sizes)
        logs += np.log(self.population.weights)[:, None]
        return logs - logs.max(axis=0)

    def each(
        self, summary: Callable[[pk.Array], pk.Values], observed: pk.Array, sizes: pk.Array
    ) -> pk.Array:
        """A summary of the probabilities, which have a row for each atom and a column a group."""
        step, parts = _TABLE // len(self.population.atoms) + 1, []
        for start in range(0, len(observed), step):
            masses = np.exp(self.logs(observed[start : start + step], sizes[start : start + step]))
            parts.append(summary(masses / masses.sum(axis=0)))
        return np.concatenate(parts, axis=-1)


@dataclass(frozen=True, eq=False, repr=False)
class NonparametricFit(Fit):
    """What `empirical_bayes(..., population="nonparametric")` returns.

    Attributes:
        prior: The most likely population of all, which is always discrete.
        status: "partial pooling", "complete pooling" or "not unique".
        log_marginal: The log-probability of all the data under `prior`, constants included.
        optimality_gap: No population whatever has a log marginal that is higher by more.
    """

    method = "Nonparametric empirical Bayes"
    prior: pk.Discrete
    status: str
    log_marginal: float
    optimality_gap: float
    _posteriors: _Posteriors
    # The parameter's value at each of the population's atoms.
    _values: pk.Array

    def _posterior(self, observed: float, size: float) -> pk.Distribution:
        logs = self._posteriors.logs(np.array([observed]), np.array([size]))
        return pk.Discrete.from_log_weights(self._values, logs[:, 0])

    def _ends(self, observed: pk.Array, sizes: pk.Array, tail: float) -> pk.Array:
        def ends(masses: pk.Array) -> pk.Values:
            lows = np.sum(np.cumsum(masses, axis=0) < tail * (1 - 1e-12), axis=0)
            highs = np.sum(np.cumsum(masses[::-1], axis=0) <= tail * (1 + 1e-12), axis=0)
            return self._values[np.array([lows, -1 - highs])]

        return self._posteriors.each(ends, observed, sizes)

    def false_sign_rates(self, threshold: float | None = None, *, margin: float = 0) -> pk.Array:
        """For each group, the chance that it is not on its likelier side of `threshold`.

        The threshold is 0 for normal means, unless you give one. A value within `margin` of it is
        on neither side. Give a margin if many groups may be exactly at the threshold, since the
        atom that stands for them will fall a little to one side.
        """
        if threshold is None and not isinstance(self._groups, NormalGroups):
            raise pk.BayesError("a rate or a proportion has no sign: give a threshold")
        gaps = self._values - toolkit.checked_number("threshold", threshold or 0)
        margin = toolkit.checked_number("margin", margin, "zero or positive")
        sides = np.array([gaps <= margin, gaps >= -margin], dtype=float)
        groups = self._groups
        return self._posteriors.each(
            lambda p: (sides @ p).min(axis=0), groups.observed, groups.sizes
        )

    def explain(self) -> pk.Explanation:
        atoms = toolkit.counted(len(self.prior.values), "atom")
        heaviest = np.sort(np.argsort(-self.prior.probabilities)[:12])
        pairs = zip(self.prior.values[heaviest], self.prior.probabilities[heaviest], strict=True)
        table = toolkit.markdown_table(
            [[f"{x:.4g}", f"{p:.3g}"] for x, p in pairs], ["atom", "weight"]
        )
        which = "" if len(heaviest) == len(self.prior.values) else " These are the heaviest."
        steps = [
            r"Each group has its own parameter, $\theta_i \sim G$, and $G$ may have any shape.",
            f"The data are most probable under a $G$ with {atoms}, where the log marginal "
            f"likelihood is {self.log_marginal:.6g}.{which}\n\n{table}",
            r"Moving weight to a point $\theta$ would help only if the groups' average of "
            r"$p(x_i \mid \theta) / p(x_i \mid G)$ were above 1 there. Its highest value "
            f"shows that no $G$ gains more than {self.optimality_gap:.1g}.",
            "A group's posterior reweights the atoms by its own likelihood. The means run from "
            f"{self.means.min():.4g} to {self.means.max():.4g}.",
            *self._labelled_table(),
            _MEANING[self.status],
        ]
        return pk.Explanation(self._headline(), steps)

    def plot(self, ax: Axes | None = None, *, mass: float = 0.95) -> Axes:
        """As for any fit, with a line at each atom that is darker the more weight it has."""
        ax = super().plot(ax, mass=mass)
        shares = self.prior.probabilities / self.prior.probabilities.max()
        for value, share in zip(self.prior.values, shares, strict=True):
            if share > 0.01:
                ax.axhline(value, color=pk.COLORS["grey"], alpha=0.15 + 0.6 * share, lw=1, zorder=0)
        return ax

    def _headline(self) -> str:
        return f"{super()._headline()}: {self.status}"

    def __repr__(self) -> str:
        atoms = toolkit.counted(len(self.prior.values), "atom")
        return f"<{self._headline()}, {atoms}, log marginal {self.log_marginal:.6g}>"


def _distinct(groups: Groups, kernel: Kernel) -> tuple[Sample, float]:
    """The groups that have data, with equal ones merged, and how many there are."""
    counts = np.ones(len(groups.observed)) if groups.frequencies is None else groups.frequencies
    seen = (groups.sizes > 0) & (counts > 0)
    observed, sizes, counts = groups.observed[seen], groups.sizes[seen], counts[seen]
    if counts.sum() < 2:
        raise UnidentifiedError("it takes at least two groups with data to show how groups differ")
    if isinstance(groups, BinomialGroups) and sizes.max() < 2:
        raise UnidentifiedError("one trial in each group cannot show how groups differ")
    if not isinstance(groups, NormalGroups):
        order, starts = cells(sizes, observed)
        observed, sizes = observed[order[starts]], sizes[order[starts]]
        counts = np.add.reduceat(counts[order], starts)
    return Sample(kernel, observed, sizes, counts / counts.sum()), float(counts.sum())


def nonparametric_fit(groups: Groups) -> NonparametricFit:
    kernel = kernel_for(groups)
    sample, count = _distinct(groups, kernel)
    rounding = kernel.rounding(sample.observed, sample.sizes)
    if rounding > 1e-4:
        raise pk.AccuracyError(
            "the groups are measured so precisely that rounding hides the best population. For "
            "counts above 1e10, use NormalMean with each group's estimate and standard error"
        )
    tolerance = max(min(_GAP / count, _GAP_PER_GROUP), 1e-9, rounding)
    solution = most_likely_population(sample, tolerance)
    atoms, weights = solution.population
    # An atom that is heading for an end of the range stops only within rounding of it.
    for end in kernel.ends:
        atoms = np.where(np.abs(atoms - end) < 1e-5 * sample.errors.min(), end, atoms)
    posteriors = _Posteriors(kernel, Population(atoms, weights))
    values = groups.origin + kernel.parameter(atoms)
    means = posteriors.each(lambda masses: values @ masses, groups.observed, groups.sizes)
    peaks = sample.shares @ kernel.log_peaks(sample.observed, sample.sizes)
    log_marginal = float(count * (solution.mean_log_likelihood + peaks))
    prior = pk.Discrete(values, weights)
    status = COMPLETE_POOLING if len(prior.values) == 1 else PARTIAL_POOLING
    if isinstance(groups, BinomialGroups) and solution.lowest > 1 - 1e-5 and len(atoms) > 1:
        status = NOT_UNIQUE
    return NonparametricFit(
        groups,
        np.where(groups.exact, groups.raw, means),
        prior,
        status,
        math.inf if np.any(groups.exact) else log_marginal,
        count * max(math.log(solution.highest), rounding, 1e-11),
        posteriors,
        values,
    )
