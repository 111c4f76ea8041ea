"""A prior from stated quantiles."""

import math
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.elicited import Elicited, Judgement, elicited
from priorkit_subjective.methods.families import FamilyFitter, Pair, fitter_for

_SMALLEST_TAIL = 1e-9
_MET = 1e-6  # This is measured in normal scores.
_FAR = 40.0  # No float probability has a larger normal score.


def from_quantiles(
    family: type[pk.Distribution], quantiles: Mapping[float, float], *, df: float | None = None
) -> Elicited:
    """The member of `family` that best meets `quantiles`, given as `{probability: value}`.

    Two quantiles are met exactly. With more, the fit is by least squares on the normal scores of
    the probabilities, so that 2% for 1% counts as a larger miss than 51% for 50%.

    Args:
        family: `pk.Beta`, `pk.Gamma`, `pk.Normal`, `pk.LogNormal` or `pk.StudentT`.
        quantiles: Each probability, with the value below which that much belief lies.
        df: A Student t's degrees of freedom, which are not fitted; 4 by default.

    >>> prior = from_quantiles(pk.Beta, {0.05: 0.05, 0.95: 0.45})
    >>> round(prior.alpha, 3), round(prior.beta, 3)
    (2.191, 7.901)
    >>> prior.largest_miss < 1e-9
    True
    """
    fitter = fitter_for(family, df)
    probabilities, values = _checked(fitter, quantiles)
    with np.errstate(all="ignore"):
        pair = member_through(fitter, probabilities, values)
        if len(values) > 2:
            pair = _closest(fitter, pair, probabilities, values)
    judgements = [
        Judgement(f"P(θ ≤ {value:.10g})", stated, fitted, (-math.inf, value))
        for value, stated, fitted in zip(
            values.tolist(), probabilities.tolist(), fitter.cdf(pair, values).tolist(), strict=True
        )
    ]
    method = (
        "Two quantiles fix its two parameters."
        if len(values) == 2
        else "It is the closest to the quantiles, by least squares on their normal scores."
    )
    return elicited(fitter.build(pair), judgements, method)


def member_through(family: FamilyFitter, probabilities: pk.Array, values: pk.Array) -> Pair:
    """The member that has the first and the last of these quantiles."""
    probabilities, values = probabilities[[0, -1]], values[[0, -1]]
    pair = family.through(tuple(probabilities), tuple(values))
    if not np.abs(_misses(family, pair, probabilities, values)).max() <= _MET:
        raise pk.AccuracyError(
            f"no {family.name} that floating point can hold has {probabilities[0]:g} below "
            f"{values[0]:.17g} and {probabilities[1]:g} below {values[1]:.17g}: the values are too "
            "close together or too far apart. Try another scale, such as the logarithm"
        )
    return pair


def _misses(
    family: FamilyFitter, pair: Pair, probabilities: pk.Array, values: pk.Array
) -> pk.Values:
    return special.ndtri(family.cdf(pair, values)) - special.ndtri(probabilities)


def _closest(family: FamilyFitter, start: Pair, probabilities: pk.Array, values: pk.Array) -> Pair:
    from scipy.optimize import leastsq

    # MINPACK sizes its steps by the starting point, so `start` is at (1, 1) and not at (0, 0).
    def member(step: pk.Array) -> Pair:
        return family.nudged(start, step[0] - 1, step[1] - 1)

    def misses(step: pk.Array) -> pk.Values:
        return np.fmin(np.fmax(_misses(family, member(step), probabilities, values), -_FAR), _FAR)

    step, *_, status = leastsq(
        misses, [1.0, 1.0], full_output=True, ftol=1e-12, epsfcn=1e-11, factor=1, diag=[1, 1]
    )
    if status == 5:  # It ran out of evaluations.
        raise pk.AccuracyError(
            f"the search for the closest {family.name} did not settle: these quantiles are far "
            "from any member of that family"
        )
    return member(step)


def _checked(family: FamilyFitter, quantiles: Mapping[float, float]) -> tuple[pk.Array, pk.Array]:
    if not hasattr(quantiles, "items"):
        raise toolkit.wrong_argument(
            "quantiles", "{probability: value}, such as {0.05: 1, 0.95: 4}", quantiles
        )
    stated = []
    for key, value in quantiles.items():
        name = "each probability in {probability: value}"
        if not 0 < (probability := toolkit.as_number(name, key)) < 1:
            raise toolkit.wrong_argument(
                name, "strictly between 0 and 1 (0.05 for 5%)", probability
            )
        if not _SMALLEST_TAIL <= probability <= 1 - _SMALLEST_TAIL:
            raise pk.BayesError(
                f"the probability {probability!r} is too extreme: leave at least "
                f"{_SMALLEST_TAIL:g} in each tail"
            )
        stated.append((probability, family.inside("a quantile", value)))
    if len(stated) < 2:
        raise pk.BayesError(f"a {family.name} needs at least two quantiles, not {len(stated)}")
    stated.sort()
    for (p, low), (q, high) in pairwise(stated):
        if not (p < q and low < high):
            raise pk.InfeasibleError(
                f"a larger probability needs a larger value, but {p:g} is below {low:g} and "
                f"{q:g} is below {high:g}"
            )
    probabilities, values = np.array(stated).T
    return probabilities, values
