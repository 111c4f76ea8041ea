"""A prior from chips laid in bins: the roulette method."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.elicited import Elicited, Judgement, elicited
from priorkit_subjective.methods.families import FamilyFitter, Pair, fitter_for
from priorkit_subjective.methods.quantiles import member_through

_MOST_BINS = 1000
_RESTARTS = 6


def from_chips(
    family: type[pk.Distribution], edges: ArrayLike, chips: ArrayLike, *, df: float | None = None
) -> Elicited:
    """The member of `family` under which the chips' bins are most likely.

    Args:
        family: `pk.Beta`, `pk.Gamma`, `pk.Normal`, `pk.LogNormal` or `pk.StudentT`.
        edges: The bins' edges, in rising order. The outermost may be infinite.
        chips: How many lie in each bin. Only their shares count, and three bins must have some.
        df: A Student t's degrees of freedom, which are not fitted; 4 by default.

    >>> prior = from_chips(pk.Beta, edges=[0, 0.25, 0.5, 0.75, 1], chips=[1, 3, 5, 7])
    >>> round(prior.alpha, 4), round(prior.beta, 4)
    (2.0, 1.0)
    """
    fitter = fitter_for(family, df)
    cuts = toolkit.checked_list("edges", edges, "a number")
    shares = toolkit.checked_shares("chips", chips)
    shares = shares[_order_of_bins(toolkit.labels_of(chips), cuts)]
    _check(fitter, cuts, shares)
    used = np.flatnonzero(shares)
    lows, highs = cuts[used], cuts[used + 1]
    with np.errstate(all="ignore"):
        # Start from the two innermost splits that are sure to differ.
        below = np.clip(np.cumsum(shares[used])[:-1], 1e-6, 1 - 1e-6)
        below[0], below[-1] = 0.99 * below[0], 0.99 * below[-1] + 0.01
        start = member_through(fitter, below, highs[:-1])
        prior = fitter.build(_likeliest(fitter, start, lows, highs, shares[used]))
        fitted = np.exp(_log_masses(prior, cuts[:-1], cuts[1:]))
    judgements = [
        Judgement(f"P({low:.10g} < θ ≤ {high:.10g})", share, mass, (low, high))
        for low, high, share, mass in np.column_stack(
            [cuts[:-1], cuts[1:], shares, fitted]
        ).tolist()
    ]
    if cuts[0] > fitter.support[0] or cuts[-1] < fitter.support[1]:
        outside = float(prior.cdf(cuts[0]) + prior.sf(cuts[-1]))
        judgements.append(Judgement("P(θ is in no bin)", 0.0, outside))
    return elicited(prior, judgements, "It is the one under which the chips are most likely.")


def _order_of_bins(labels: toolkit.Labels | None, edges: pk.Array) -> pk.Values:
    """Chips that are labelled by intervals, as by `pd.cut(...).value_counts()`, are sorted."""
    bins: pk.Values = labels or ()
    if not bins or not all(hasattr(each, "mid") for each in bins):
        if bins and all(isinstance(each, int | float) for each in bins) and [*bins] != sorted(bins):
            raise pk.DataError("the chips' labels are out of order: use sort_index(), or a list")
        return slice(None)
    places = np.searchsorted(edges, [each.mid for each in bins]).clip(1, len(edges) - 1) - 1
    if sorted(places) != list(range(len(edges) - 1)):
        raise pk.DataError("the chips are labelled by other intervals than those between the edges")
    return np.argsort(places)


def _log_masses(prior: pk.Distribution, lows: pk.Array, highs: pk.Array) -> pk.Values:
    """Each bin's log probability, from the nearer tail so that a stray chip still counts."""
    ends, left = np.stack([lows, highs]), prior.cdf(lows) < 0.5
    smaller, larger = np.hstack([prior.logcdf(ends[:, left]), prior.logsf(ends[::-1, ~left])])
    return toolkit.log_difference(larger, smaller)


def _likeliest(
    family: FamilyFitter, pair: Pair, lows: pk.Array, highs: pk.Array, shares: pk.Array
) -> Pair:
    from scipy.optimize import minimize

    def surprise(step: pk.Array, start: Pair) -> float:
        try:
            member = family.build(family.nudged(start, *step))
        except pk.BayesError:  # The step overflowed a parameter.
            return math.inf
        return float(np.nan_to_num(-shares @ _log_masses(member, lows, highs), nan=math.inf))

    options = {"initial_simplex": [[0, 0], [0.3, 0], [0, 0.3]], "xatol": 1e-6, "fatol": 1e-10}
    for _ in range(_RESTARTS):
        found = minimize(surprise, [0, 0], args=(pair,), method="Nelder-Mead", options=options)
        pair = family.nudged(pair, *found.x)
        # A long step means that the search was badly scaled, so it starts again from there.
        if found.success and np.abs(found.x).max() < 1:
            return pair
    raise pk.AccuracyError(f"the search for the likeliest {family.name} did not settle")


def _check(family: FamilyFitter, edges: pk.Array, shares: pk.Array) -> None:
    if len(shares) > _MOST_BINS:
        raise pk.BayesError(
            f"{len(shares):,} bins are too many: merge them to {_MOST_BINS:,} or fewer"
        )
    if len(edges) != len(shares) + 1:
        raise pk.BayesError(
            f"{len(shares)} bins of chips need {len(shares) + 1} edges, not {len(edges)}"
        )
    if not (edges[:-1] < edges[1:]).all():
        raise pk.BayesError("the edges must be in rising order, with none repeated")
    low, high = family.support
    used = np.flatnonzero(shares)
    for index in used[[0, -1]]:
        if edges[index + 1] <= low or edges[index] >= high:
            raise pk.InfeasibleError(
                f"there are chips between {edges[index]:g} and {edges[index + 1]:g}, but a "
                f"{family.name} lies between {low:g} and {high:g}"
            )
    if len(used) == 1:
        raise pk.BayesError(
            f"all the chips are in one bin, from {edges[used[0]]:g} to {edges[used[0] + 1]:g}. "
            "That says where the value is but not how the belief spreads, since any narrow enough "
            "prior would fit. Split that bin into at least three and lay the chips again"
        )
    if len(used) == 2:
        raise pk.BayesError(
            "the chips are in only two bins. That gives one split of the belief, which cannot fix "
            "both a centre and a spread. Use narrower bins, so that at least three get chips"
        )
