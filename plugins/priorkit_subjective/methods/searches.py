"""Searching a family for the member that best meets the judgements."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy

import priorkit as pk
from priorkit_subjective.methods.families import FamilyFitter, Pair

_FAR = 40.0  # No float probability has a larger normal score.
# These are the logs of the spreads that are tried, as multiples of the judgements' own.
_LOG_SPREADS = np.sinh(np.linspace(-4, 4, 81))


def settled(family: FamilyFitter, start: Pair, misses: Callable[[Pair], pk.Values]) -> Pair:
    """The member near `start` with the least sum of squared misses."""
    count = len(misses(start))

    # MINPACK sizes its steps by the starting point, so `start` is at (1, 1) and not at (0, 0).
    def member(step: pk.Array) -> Pair:
        return family.nudged(start, step[0] - 1, step[1] - 1)

    def residuals(step: pk.Array) -> pk.Values:
        try:
            found = misses(member(step))
        except pk.BayesError:  # The step has left the family.
            found = np.full(count, np.nan)
        return np.nan_to_num(found, nan=-_FAR, posinf=_FAR, neginf=-_FAR)

    step, *_, status = scipy.optimize.leastsq(
        residuals, [1.0, 1.0], full_output=True, ftol=1e-12, epsfcn=1e-11, factor=1, diag=[1, 1]
    )
    if status == 5 and not family.is_cut:  # It ran out of evaluations.
        raise pk.AccuracyError(
            f"the search for the closest {family.name} did not settle: these quantiles are far "
            "from any member of that family"
        )
    return member(step)


@dataclass(frozen=True)
class SpreadSearch:
    """The members that differ only in spread: all of a family of one parameter, or all that have
    this `centre` as their mean or mode."""

    family: FamilyFitter
    # This is "mean", "mode" or, with no centre, empty.
    about: str
    centre: float
    unit: float

    def member(self, log_spread: float) -> Pair:
        spread = self.unit * math.exp(log_spread)
        if not self.about:
            return self.family.with_scale(spread)
        return self.family.around(self.centre, self.about == "mode", spread)

    @property
    def name(self) -> str:
        return self.family.name + (f" with {self.about} {self.centre:g}" if self.about else "")

    def _scan(self, function: Callable[[Pair], float]) -> pk.Array:
        return np.array([function(self.member(each)) for each in _LOG_SPREADS])

    def least(self, loss: Callable[[Pair], float]) -> Pair:
        """The member with the least loss."""
        losses = np.nan_to_num(self._scan(loss), nan=np.inf)
        best = int(np.argmin(losses))
        if not losses[best] < min(losses[0], losses[-1]) - 1e-9:
            raise pk.InfeasibleError(
                f"no {self.name} comes closest to these judgements: an ever wider or ever narrower "
                "one always does better"
            )
        return self.member(self._lowest(loss, best))

    def _lowest(self, loss: Callable[[Pair], float], near: int, sign: float = 1) -> float:
        found = scipy.optimize.minimize_scalar(
            lambda each: min(1e300, sign * loss(self.member(each))),
            bounds=_LOG_SPREADS[[near - 1, near + 1]],
            options={"xatol": 1e-10},
        )
        return float(found.x)

    def through(self, probability: float, value: float) -> list[Pair]:
        """Every member that has this quantile, the narrowest first."""

        def excess(pair: Pair) -> float:
            return float(self.family.cdf(pair, np.array([value]))[0] - probability)

        excesses = self._scan(excess)
        if np.all(np.abs(excesses[30:50]) < 1e-12):
            raise pk.NotUniqueError(f"every {self.name} has that quantile: state another")
        tried = dict(zip(_LOG_SPREADS.tolist(), excesses.tolist(), strict=True))
        # Two answers can lie between one pair of steps, either side of a turn.
        for turn in np.flatnonzero(np.diff(excesses)[1:] * np.diff(excesses)[:-1] < -1e-20) + 1:
            sign = np.sign(excesses[turn - 1] - excesses[turn])
            place = self._lowest(excess, int(turn), sign)
            tried[place] = excess(self.member(place))
        places = sorted(each for each in tried if abs(tried[each]) > 1e-13 * probability)
        found = [
            scipy.optimize.brentq(lambda each: excess(self.member(each)), low, high, xtol=1e-14)
            for low, high in pairwise(places)
            if tried[low] * tried[high] < 0
        ]
        if not found:
            reach = probability + np.nanquantile(list(tried.values()), [0, 1])
            raise pk.InfeasibleError(
                f"a {self.name} has between {reach[0]:.4g} and {reach[1]:.4g} below {value:g}, "
                f"so none has {probability:g}"
            )
        return [self.member(each) for each in found]


def spread_search(
    family: FamilyFitter, mean: float | None, mode: float | None, values: pk.Array
) -> SpreadSearch | None:
    """The search for a spread, unless there are two parameters to fit."""
    if mean is not None and mode is not None:
        raise pk.BayesError("give either mean= or mode=, and not both")
    about = "mean" if mean is not None else "mode" if mode is not None else ""
    if about and not family.has_shape:
        raise pk.BayesError(
            f"a {family.name} has one parameter, so its {about} cannot be fixed as well: state "
            "quantiles alone, or use from_moments"
        )
    if about:
        centre = family.inside(f"the {about}", mode if mean is None else mean)
    elif family.has_shape:
        return None
    else:
        centre = next(end for end in family.support if math.isfinite(end))
    gaps = np.abs(values[np.isfinite(values)] - centre)
    return SpreadSearch(family, about, centre, float(gaps.max()) or abs(centre) or 1.0)
