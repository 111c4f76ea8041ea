"""The types of arrays, and the conversion to floats, which refuses what only looks numeric."""

from __future__ import annotations

import datetime
import math
import reprlib
from collections.abc import Callable, Iterator, Mapping, Set as AbstractSet, ValuesView
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priorkit.errors import BayesError, DataError
from priorkit.toolkit.labels import is_labelled

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
# A float for scalar input and an Array for array input, as in scipy.stats.
Values: TypeAlias = Any
Seed: TypeAlias = "int | np.random.Generator | None"
Size: TypeAlias = int | tuple[int, ...] | None
Interval: TypeAlias = tuple[float, float]
Function: TypeAlias = Callable[[Array], Array]

REAL_LINE: Interval = (-math.inf, math.inf)
POSITIVE: Interval = (0.0, math.inf)
UNIT_INTERVAL: Interval = (0.0, 1.0)
EPS = float(np.finfo(float).eps)

# pandas is never imported, so its missing value is known by the name of its type.
_MISSING = ("NoneType", "NAType", "MaskedConstant")


def _objection(value: Any) -> str | None:
    """What this is and what to do about it, if it must not be read as numbers."""
    if isinstance(value, str | bytes):
        text = str(value) if isinstance(value, str) else bytes(value)
        return f"text ({reprlib.repr(text)}): convert it first, as with float()"
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return "a timedelta: divide by the unit that you mean, as in x / np.timedelta64(1, 'D')"
    if isinstance(value, datetime.date | datetime.time | np.datetime64):
        return (
            "a datetime: subtract a starting time and divide by the unit that you mean, as in "
            "(x - start) / np.timedelta64(1, 'D')"
        )
    if isinstance(value, complex | np.complexfloating):
        return "a complex number"
    if isinstance(value, Mapping):
        return "a dict: give the values themselves, as a list or a pandas Series"
    if isinstance(value, AbstractSet):
        return "a set, which has no order and no repeats: give a list"
    if isinstance(value, Iterator | ValuesView):
        return "an iterator or a view: wrap it in list()"
    return None


def as_numbers(name: str, value: Any, *, error: type[BayesError] = BayesError) -> Array:
    """`value` as an array of floats, with NaN wherever an entry is missing or masked.

    Text, times, dicts and sets raise `error`, which calls the argument `name`. A DataFrame of
    one column stands for that column. The result may share its memory with `value`.

    >>> as_numbers("sd", [1, None, True])
    array([ 1., nan,  1.])
    """

    def refusal(what: str) -> BayesError:
        wanted = "numbers" if issubclass(error, DataError) else "a number"
        return error(f"{name} must be {wanted}, not {what}")

    def converted(entry: Any) -> float:
        if type(entry) in (float, int) and abs(entry) < 1e308:
            return float(entry)
        if objection := _objection(entry):
            raise refusal(objection)
        if type(entry).__name__ in _MISSING:
            return np.nan
        try:
            return float(entry)
        except (TypeError, ValueError, OverflowError):
            raise refusal(reprlib.repr(entry)) from None

    if value is None:
        raise refusal("None")
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        raise refusal(f"rows of different lengths: {reprlib.repr(value)}") from None
    if array.dtype.kind in "fiub":
        numbers = array.astype(float, copy=False)
    else:
        # Among numbers, one string turns them all to text, so look at the entries as given.
        entries = np.asarray(value, dtype=object) if array.dtype.kind in "US" else array
        numbers = np.array([converted(entry) for entry in entries.flat]).reshape(array.shape)
    if hasattr(value, "filled"):
        return np.where(np.ma.getmaskarray(value), np.nan, numbers)
    return numbers[:, 0] if is_labelled(value) and numbers.shape[1:] == (1,) else numbers


def as_number(name: str, value: Any) -> float:
    """`value` as one float, which may be infinite or NaN. It refuses what `as_numbers` does.

    >>> as_number("sd", "2")
    Traceback (most recent call last):
    priorkit.errors.BayesError: sd must be a number, not text ('2'): convert it first, ...
    """
    if isinstance(value, float) or (type(value) is int and abs(value) < 1e308):
        return float(value)
    if isinstance(value, bool | np.bool_):
        raise BayesError(f"{name} must be a number, not {value}")
    number = as_numbers(name, value)
    if number.ndim:
        raise BayesError(f"{name} must be one number, not {number.size} in a list or an array")
    return float(number)


def floats(values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype.kind in "fiub":
        return array.astype(float, copy=False)
    return as_numbers("each value", values)


def unwrap(values: Any) -> Values:
    """A plain float in place of a zero-dimensional result."""
    return values if getattr(values, "ndim", 0) else float(values)


def read_only(values: ArrayLike) -> Array:
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array
