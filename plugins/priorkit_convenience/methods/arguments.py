"""Checks on what users pass."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import priorkit as pk
from priorkit import toolkit


def number(name: str, value: Any, *, finite: bool = True) -> float:
    """`value` as one float, never NaN."""
    result = toolkit.as_number(name, value)
    if math.isnan(result) or (finite and math.isinf(result)):
        raise pk.BayesError(f"{name} must be a {'finite ' * finite}number, not {result}")
    return result


def fraction(name: str, value: Any) -> float:
    """`value` as a float strictly between 0 and 1."""
    result = number(name, value)
    if not 0 < result < 1:
        raise pk.BayesError(f"{name} must be strictly between 0 and 1, as in 0.9, not {result:g}")
    return result


def interval(name: str, ends: Any) -> tuple[float, float]:
    """`ends` as a pair of floats in increasing order; either may be infinite."""
    try:
        low, high = ends
    except (TypeError, ValueError):
        raise pk.BayesError(f"{name} must be a pair (low, high), not {ends!r}") from None
    low, high = (number(f"each end of {name}", end, finite=False) for end in (low, high))
    if not low < high:
        raise pk.BayesError(f"{name} needs low < high, not ({low:.15g}, {high:.15g})")
    return low, high


def proper_prior(prior: Any, purpose: str) -> pk.Distribution:
    """`prior`, if it is a proper distribution. `purpose` completes "... needs a proper prior"."""
    if not isinstance(prior, pk.Distribution):
        raise pk.BayesError(f"expected a distribution such as pk.Normal(0, sd=1), not {prior!r}")
    if not prior.is_proper:
        raise pk.ImproperError(f"{purpose} needs a proper prior, and {prior!r} is improper")
    if not isinstance(prior, pk.Joint) and np.ndim(prior.logpdf(0.5)):
        raise pk.BayesError(f"{prior!r} is an array of priors: pick one by its index")
    return prior


def finite_array(name: str, values: Any) -> NDArray[np.float64]:
    """`values` as an array of its own, free of NaN and infinity."""
    array = toolkit.as_numbers(name, values, error=pk.DataError).copy()
    if not np.isfinite(array).all():
        raise pk.DataError(f"{name} must be finite, but holds {array[~np.isfinite(array)][0]}")
    return array


def count(name: str, value: Any) -> int:
    """`value` as a whole number, one or more."""
    result = number(name, value)
    if result < 1 or not result.is_integer():
        raise pk.BayesError(f"{name} must be a whole number, one or more, not {result:g}")
    return int(result)
