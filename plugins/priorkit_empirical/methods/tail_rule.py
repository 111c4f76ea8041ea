"""A rule over populations that follows a group's distribution far into its tails.

The fit's own rule takes long steps away from the likeliest populations, which suits means and
intervals. A surprising new group is explained by the unlikely ones, so here the steps stay even.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

import priorkit as pk
from priorkit_empirical.methods.group_models.base import Populations
from priorkit_empirical.methods.hyperposterior import Hyperposterior
from priorkit_empirical.methods.numerics.stretching import even_then_stretched

# How far the log weights fall toward wide populations, and toward narrow ones.
_DEPTH, _NARROW_DEPTH = 720.0, 45.0
# No spread is further from the mode than this, in logs.
_FARTHEST = 200.0
# The coarse rule has this share of that depth and reach, so that it fails first.
_SOONER = 0.9
_MOST_EVEN_ROWS = 1200


class Rule(NamedTuple):
    populations: Populations
    log_weights: pk.Array


def _even_range(hyper: Hyperposterior, step: float, outward: int) -> tuple[float, float]:
    """How far from the mode the steps must stay even, and the step that the wide side needs."""
    groups = hyper.groups
    widening = outward * groups.variance_power > 0
    distances = step * 1.25 ** np.arange(np.log(_FARTHEST / step) / np.log(1.25))
    points = hyper.mode + outward * distances
    falls = hyper.rough_log_mass(np.array([hyper.mode])) - hyper.rough_log_mass(points)
    matters = falls < (_DEPTH if widening else _NARROW_DEPTH)
    low, high = groups.varying_range()
    log_spread = np.log(hyper.prior.spread(points))
    varies = (log_spread > low if outward < 0 else log_spread < high) & (
        np.abs(np.diff(log_spread, append=np.inf)) > 1e-6
    )
    count = min(np.flatnonzero(matters & varies).max(initial=0) + 1, len(points) - 1)
    if widening and count > 2:
        slopes = np.diff(falls[:count]) / np.diff(distances[:count])
        # A surprising group makes a peak where it offsets the slope, and adds to the bend there.
        added = abs(groups.variance_power) * slopes[1:]
        bend = np.max(np.diff(slopes) / np.diff(distances[1:count]) + added)
        step = float(np.clip(0.75 / np.sqrt(max(bend, 1e-9)), step / groups.most_refinement, step))
    return float(distances[count]), step


@np.errstate(all="ignore")
def tail_rules(hyper: Hyperposterior) -> tuple[Rule, Rule]:
    """A fine rule, and a coarse one made of every other row and column, to check it by."""
    groups = hyper.groups
    longest = min(hyper.finest_step, groups.scan_step * 0.55)
    (below, first), (above, second) = (_even_range(hyper, longest, side) for side in (-1, 1))
    step = min(first, second)
    counts = np.minimum(np.array([below, above]) / step + 6, _MOST_EVEN_ROWS)
    places, offsets, stretch = even_then_stretched(counts[0], counts[1], _FARTHEST / step)

    points = hyper.mode + step * offsets
    rough = hyper.rough_log_mass(points)
    kept = rough > np.nanmax(rough) - _DEPTH
    places, points, stretch = places[kept], points[kept], stretch[kept]
    log_spread = np.log(hyper.prior.spread(points))
    log_mass = groups.rows(log_spread).log_mass + hyper.prior.log_density(points) + np.log(stretch)
    log_mass -= log_mass.max()
    if groups.known is not None:  # Narrower populations would all be one point.
        log_spread = np.minimum(log_spread, groups.varying_range()[1])
    columns, centres, logs = groups.even_columns(log_spread, log_mass)

    def rule(coarseness: int, share: float) -> Rule:
        rows = (places % coarseness == 0) & (np.abs(points - hyper.mode) < share * _FARTHEST)
        chosen = np.ix_(rows, columns % coarseness == 0)
        log_shares = special.log_softmax(logs[chosen], axis=1)
        populations = groups.populations(centres[chosen], log_spread[rows, None])
        populations = groups.overlapping(populations, np.exp(log_shares), coarseness)
        log_weights = log_mass[rows, None] + log_shares
        populations, log_weights = groups.within_floats(
            populations, centres[chosen], log_weights, share
        )
        heavy = log_weights > -share * _DEPTH
        return Rule(populations[:, heavy], log_weights[heavy])

    return rule(1, 1.0), rule(2, _SOONER)
