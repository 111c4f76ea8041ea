"""A prior from chips laid in bins: the roulette method."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.elicited import Elicited, Judgement, centre_judgement, elicited
from priorkit_subjective.methods.families import FamilyFitter, Pair
from priorkit_subjective.methods.fitters import fitter_for
from priorkit_subjective.methods.quantiles import member_through
from priorkit_subjective.methods.searches import spread_search

_MOST_BINS = 1000
_RESTARTS = 6


def from_chips(
    family: type[pk.Distribution],
    edges: ArrayLike,
    chips: ArrayLike,
    *,
    mean: float | None = None,
    mode: float | None = None,
    bounds: Pair | None = None,
    df: float | None = None,
) -> Elicited:
    """The member of `family` under which the chips' bins are most likely.

    Args:
        edges: The bins' edges, in rising order. The outermost may be infinite.
        chips: How many lie in each bin. Only their shares count, and three bins must have some.

    The other arguments are those of `from_quantiles`.

    >>> prior = from_chips(pk.Beta, edges=[0, 0.25, 0.5, 0.75, 1], chips=[1, 3, 5, 7])
    >>> round(prior.alpha, 4), round(prior.beta, 4)
    (2.0, 1.0)
    """
    fitter = fitter_for(family, df, bounds)
    cuts = toolkit.checked_list("edges", edges, "a number")
    shares = toolkit.checked_shares("chips", chips)
    shares = shares[_order_of_bins(toolkit.labels_of(chips), cuts)]
    _check(fitter, cuts, shares, spread_only=not fitter.has_shape or (mean, mode) != (None, None))
    used = np.flatnonzero(shares)
    lows, highs = cuts[used], cuts[used + 1]
    search = spread_search(fitter, mean, mode, cuts)
    if fitter.is_cut and mean is not None:
        raise pk.BayesError("chips cannot fix the mean of a family that is cut short: use pk.Beta")

    def surprise(pair: Pair) -> float:
        try:
            logs = fitter.log_masses(pair, lows, highs)
        except pk.BayesError:  # A parameter has overflowed.
            return math.inf
        return float(np.nan_to_num(-shares[used] @ logs, nan=math.inf))

    with np.errstate(all="ignore"):
        if search is None:
            # Start from the two innermost splits that are sure to differ.
            below = np.clip(np.cumsum(shares[used])[:-1], 1e-6, 1 - 1e-6)
            below[0], below[-1] = 0.99 * below[0], 0.99 * below[-1] + 0.01
            pair = _likeliest(fitter, member_through(fitter, below, highs[:-1]), surprise)
        else:
            pair = search.least(surprise)
        prior, fitted = fitter.build(pair), np.exp(fitter.log_masses(pair, cuts[:-1], cuts[1:]))
    judgements = [
        Judgement(f"P({low:.10g} < θ ≤ {high:.10g})", share, mass, (low, high))
        for low, high, share, mass in np.column_stack(
            [cuts[:-1], cuts[1:], shares, fitted]
        ).tolist()
    ]
    if cuts[0] > fitter.support[0] or cuts[-1] < fitter.support[1]:
        outside = float(prior.cdf(cuts[0]) + prior.sf(cuts[-1]))
        judgements.append(Judgement("P(θ is in no bin)", 0.0, outside))
    if search is not None and search.about:
        judgements.append(centre_judgement(prior, search.about, search.centre))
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


def _likeliest(family: FamilyFitter, pair: Pair, surprise: Callable[[Pair], float]) -> Pair:
    from scipy.optimize import minimize

    def after(step: pk.Array, start: Pair) -> float:
        return surprise(family.nudged(start, *step))

    options = {"initial_simplex": [[0, 0], [0.3, 0], [0, 0.3]], "xatol": 1e-6, "fatol": 1e-10}
    for _ in range(_RESTARTS):
        found = minimize(after, [0, 0], args=(pair,), method="Nelder-Mead", options=options)
        pair = family.nudged(pair, *found.x)
        # A long step means that the search was badly scaled, so it starts again from there.
        if found.success and np.abs(found.x).max() < 1:
            return pair
    raise pk.AccuracyError(f"the search for the likeliest {family.name} did not settle")


def _check(family: FamilyFitter, edges: pk.Array, shares: pk.Array, *, spread_only: bool) -> None:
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
    if len(used) == 2 and not spread_only:
        raise pk.BayesError(
            "the chips are in only two bins. That gives one split of the belief, which cannot fix "
            "both a centre and a spread. Use narrower bins, so that at least three get chips"
        )
