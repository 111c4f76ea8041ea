"""Checks on arguments. Every refusal reads "NAME must be WHAT, not VALUE"."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.errors import BayesError
from priorkit.toolkit.arrays import (
    Array,
    Interval,
    Seed,
    Values,
    as_number,
    as_numbers,
    floats,
    unwrap,
)
from priorkit.toolkit.wording import counted, show

# A rule is named by the words that complete "must be". NaN fails every one.
_RULES: dict[str, Callable[[Any], Any]] = {
    "a number": lambda v: abs(v) <= math.inf,
    "a finite number": lambda v: abs(v) < math.inf,
    "positive": lambda v: (v > 0) & (v < math.inf),
    "zero or positive": lambda v: (v >= 0) & (v < math.inf),
    "zero, positive or infinite": lambda v: v >= 0,
    "between 0 and 1": lambda v: (v >= 0) & (v <= 1),
    "strictly between 0 and 1": lambda v: (v > 0) & (v < 1),
    "a whole number, zero or more": lambda v: (v >= 0) & (v < math.inf) & (v == np.floor(v)),
}


def wrong_argument(
    name: str, wanted: str, value: Any, *, error: type[BayesError] = BayesError
) -> BayesError:
    """The error to raise for an argument that is not what is wanted.

    >>> wrong_argument("side", "'left' or 'right'", "up")
    BayesError("side must be 'left' or 'right', not 'up'")
    """
    # Six digits would show 1.0000001 as 1, which may be allowed.
    shown = f"{value:.15g}" if isinstance(value, float) else show(value)
    return error(f"{name} must be {wanted}, not {shown}")


def checked_number(name: str, value: Any, rule: str = "a finite number") -> float:
    """`value` as one float that meets `rule`."""
    number = as_number(name, value)
    if not _RULES[rule](number):
        raise wrong_argument(name, rule, number)
    return number


def checked_numbers(
    name: str, values: Any, rule: str = "a finite number", *, error: type[BayesError] = BayesError
) -> Array:
    """`values` as a new array of floats, each of which meets `rule`."""
    array = as_numbers(name, values, error=error).copy()
    allowed = _RULES[rule](array)
    if not np.all(allowed):
        each = f"each value in {name}" if array.ndim else name
        raise wrong_argument(each, rule, array[~allowed].flat[0], error=error)
    return array


def checked_list(
    name: str, values: Any, rule: str = "a finite number", *, error: type[BayesError] = BayesError
) -> Array:
    """As `checked_numbers`, in one dimension. A single number is a list of one."""
    array = np.atleast_1d(checked_numbers(name, values, rule, error=error))
    if array.ndim > 1:
        raise error(f"{name} must be a flat list of numbers, not an array of shape {array.shape}")
    return array


def checked_shares(name: str, values: Any) -> Array:
    """Amounts in any unit, as shares of their total."""
    amounts = checked_list(name, values, "zero or positive")
    if not amounts.any():
        raise BayesError(f"{name} must be amounts with a positive total, not all zero")
    amounts /= amounts.max()  # Otherwise the total could overflow.
    return amounts / float(amounts.sum())


def checked(name: str, value: ArrayLike, rule: str = "a finite number") -> Values:
    """A parameter as a float or a read-only array of its own, once it has met `rule`."""
    if isinstance(value, float | int | np.bool_ | np.integer):
        return checked_number(name, value, rule)
    array = checked_numbers(name, value, rule)
    array.flags.writeable = False
    return unwrap(array)


def checked_count(name: str, value: Any, least: int = 1) -> int:
    """`value` as a whole number that is `least` or more."""
    number = as_number(name, value)
    if not (number >= least and number.is_integer()):
        raise wrong_argument(name, f"a whole number, {least} or more", number)
    return int(number)


def checked_interval(name: str, ends: Any) -> Interval:
    """`ends` as a pair of floats in increasing order. Either may be infinite."""
    try:
        low, high = ends
    except (TypeError, ValueError):
        raise wrong_argument(name, "a pair (low, high)", ends) from None
    low, high = (as_number(f"each end of {name}", end) for end in (low, high))
    if not low < high:
        raise BayesError(f"{name} must be a pair with low < high, not ({low:.15g}, {high:.15g})")
    return low, high


def as_generator(rng: Seed) -> np.random.Generator:
    """The generator that an `rng` argument stands for. None gives fresh draws each time."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise wrong_argument("rng", "a seed such as 0, a numpy Generator or None", rng) from None


def log_proportions(name: str, weights: ArrayLike | None, count: int) -> Array:
    """The logs of `count` weights that must sum to one; equal if none are given."""
    if weights is None:
        return np.full(count, -math.log(count))
    shares = np.atleast_1d(checked(name, weights, "zero or positive"))
    if shares.shape != (count,):
        raise BayesError(f"{name} must be {counted(count, 'number')}, not {shares.size}")
    if abs(shares.sum() - 1) > 1e-6:
        raise BayesError(f"{name} must sum to 1, not {shares.sum():.7g}")
    with np.errstate(divide="ignore"):
        return floats(np.log(shares / shares.sum()))


def normalised_logs(log_weights: ArrayLike, count: int) -> Array:
    logs = np.atleast_1d(floats(log_weights))
    if logs.shape != (count,):
        raise BayesError(f"log weights must be {counted(count, 'number')}, not {logs.size}")
    if not math.isfinite(logs.max()):
        raise BayesError("log weights must not be nan or +inf, nor all -inf")
    shifted = logs - logs.max()
    return floats(shifted - np.log(np.exp(shifted).sum()))
