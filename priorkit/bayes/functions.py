"""Calling users' functions on arrays, whether or not they were written for arrays."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.errors import BayesError
from priorkit.bayes.pinning import Snapshot, Steady
from priorkit.bayes.values import Array, floats


# Fewer points than this are not worth the calls that check an answer for a whole array.
_FEW = 6
# What a function that was written for arrays only raises when it is given one number.
_NEEDS_ARRAYS = (TypeError, IndexError, AttributeError, np.exceptions.AxisError)


def _spots(values: Array) -> list[int]:
    """Where to check: the extremes, a value that is not finite, and one in the middle."""
    finite = np.isfinite(values)
    highest, lowest = np.where(finite, values, -np.inf), np.where(finite, values, np.inf)
    spots = (highest.argmax(), lowest.argmin(), finite.argmin(), 2 * len(values) // 3)
    return sorted(set(map(int, spots)))


@dataclass(frozen=True)
class Vectorized:
    """A function of one number, applied to each element of an array.

    Calls with whole arrays are tried first. They are believed only if they agree with calls on
    single elements, because a function written for scalars can broadcast into nonsense.
    """

    function: Callable[[Any], Any]
    # A log-likelihood may return one term per observation.
    sum_terms: bool = False

    def __call__(self, x: ArrayLike) -> Array:
        points = floats(x)
        flat = points.flatten()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            values = self._all_at_once(flat) if len(flat) >= _FEW else None
            if values is None:
                values = self._one_by_one(flat)
        return values.reshape(points.shape)

    def if_quick(self, points: Array) -> Array | None:
        """The values, if they can be had without a call for each."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self._all_at_once(points)

    def _at(self, x: float) -> float:
        try:
            result = self.function(np.float64(x))
        except _NEEDS_ARRAYS as error:
            try:
                result = self.function(np.array([x]))
            except _NEEDS_ARRAYS:
                raise error from None
        if isinstance(result, float):
            return result
        if result is None:
            raise BayesError("the function returned None: is a `return` missing?")
        terms = floats(result)
        if terms.size != 1 and not self.sum_terms:
            raise BayesError(
                f"the function must return one number for each input, not {terms.size}"
            )
        return float(terms.sum())

    def _in_one_call(self, points: Array, *, as_column: bool) -> Array | None:
        try:
            values = floats(self.function(points[:, None].copy() if as_column else points.copy()))
        except Exception:
            return None  # A fault that is not about arrays will show again, one point at a time.
        if as_column:
            return values.sum(axis=1) if values.ndim == 2 and len(values) == len(points) else None
        return values if values.shape == points.shape else None

    def _all_at_once(self, points: Array) -> Array | None:
        # A column of parameters against a row of data gives a row of terms for each.
        for as_column in (False, True) if self.sum_terms else (False,):
            # Points as many as the data would be paired with it. Two lengths cannot both be.
            few = self._in_one_call(points[:2], as_column=as_column)
            rest = None if few is None else self._in_one_call(points[2:], as_column=as_column)
            if few is not None and rest is not None:
                values = np.concatenate([few, rest])
                if self._agrees(points, values):
                    return values
        return None

    def _agrees(self, points: Array, values: Array) -> bool:
        # A test such as np.all(data < theta) turns a whole array into -inf for one bad theta.
        if self.sum_terms and not np.isfinite(values[2:]).any():
            return False
        spots = _spots(values)
        return all(
            math.isclose(alone, together, rel_tol=1e-9, abs_tol=1e-300)
            or not (math.isfinite(together) or math.isfinite(alone))
            for alone, together in zip(self._one_by_one(points[spots]), values[spots], strict=True)
        )

    def _one_by_one(self, points: Array) -> Array:
        values = np.full(len(points), np.nan)
        for index, x in enumerate(points):
            try:
                values[index] = self._at(x)
            except (OverflowError, ZeroDivisionError):
                pass
            except ValueError as error:
                # The math module raises where numpy returns nan; other errors are real.
                if not any(words in str(error) for words in ("math domain error", "expected a ")):
                    raise
        return values


def vectorized(function: Callable[[Any], Any]) -> Callable[[ArrayLike], Array]:
    """Make a function of one number work on arrays, with nan where it is undefined.

    >>> import math
    >>> vectorized(math.sqrt)([4, 9, -1])
    array([ 2.,  3., nan])
    """
    if not callable(function):
        raise BayesError(f"expected a function, not {function!r}")
    return function if isinstance(function, Vectorized) else Vectorized(function)


class Pinned(Steady):
    """A function of one number that is kept for later, as it is now. See `pinning`."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.snapshot = Snapshot(function)
        super().__init__(self._evaluate)

    def _evaluate(self, x: Array) -> Array:
        return Vectorized(self.snapshot.call)(x)

    def if_quick(self, points: Array) -> Array | None:
        return Vectorized(self.snapshot.call).if_quick(points)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Pinned)
            and self.snapshot.original == other.snapshot.original
            and repr(self.answers[:2]) == repr(other.answers[:2])
        )

    def __hash__(self) -> int:
        return hash(self.snapshot.original)


def pinned(function: Callable[[Any], Any]) -> Pinned:
    """As `vectorized`, for a function that is stored: later changes to its variables are ignored.

    A change that cannot be ignored raises ChangedFunctionError, once it has been called.
    """
    vectorized(function)
    return function if isinstance(function, Pinned) else Pinned(function)
