"""Calling users' functions on arrays, whether or not they were written for arrays."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.errors import BayesError
from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.pinning import FEW, Snapshot, Steady

# Small enough to stay in the processor's cache.
_TERMS_AT_ONCE = 2**14
# What a function that was written for arrays only raises when it is given one number.
_NEEDS_ARRAYS = (TypeError, IndexError, AttributeError, np.exceptions.AxisError)


def _spots(values: Array) -> list[int]:
    """Where to check: the extremes, the last value, and the borders of the finite ones."""
    finite = np.isfinite(values)
    highest, lowest = np.where(finite, values, -np.inf), np.where(finite, values, np.inf)
    borders = np.flatnonzero(finite[1:] != finite[:-1])[-2:]
    spots = {int(highest.argmax()), int(lowest.argmin()), len(values) - 1}
    return sorted(spots.union(borders.tolist(), (borders + 1).tolist()))


@dataclass(frozen=True)
class Vectorized:
    """A function of one number, applied to each element of an array.

    Calls with whole arrays are tried first. They are believed only if they agree with calls on
    single elements, because a function written for scalars can broadcast into nonsense.
    """

    function: Callable[[Any], Any]
    # A log-likelihood may return one term per observation.
    sum_terms: bool = False
    # One that broadcasts its input against this many numbers must not fill the memory.
    data_size: int = 1

    def __call__(self, x: ArrayLike) -> Array:
        points = floats(x)
        flat = points.flatten()
        with warnings.catch_warnings(action="ignore"):
            values = self._all_at_once(flat) if len(flat) > FEW else None
            if values is None:
                values = self._one_by_one(flat)
        return values.reshape(points.shape)

    def if_quick(self, points: Array) -> Array | None:
        """The values, if they can be had without a call for each."""
        with warnings.catch_warnings(action="ignore"):
            return self._all_at_once(points)

    def _total(self, x: float) -> float:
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
        if terms.size == 1:
            return terms.item()
        if not self.sum_terms:
            raise BayesError(
                f"the function must return one number for each input, not {terms.size}"
            )
        return float(terms.sum())

    def _in_one_call(self, points: Array, *, as_column: bool) -> Array | None:
        """A row of terms for each point."""
        try:
            values = floats(self.function(points[:, None].copy() if as_column else points.copy()))
        except Exception:
            return None  # A fault that is not about arrays will show again, one point at a time.
        if values.ndim != 1 + as_column or len(values) != len(points):
            return None
        return values if as_column else values[:, None]

    def _in_pieces(self, points: Array, *, as_column: bool) -> Array | None:
        # Points as many as the data would be paired with it. Two lengths cannot both be.
        first = self._in_one_call(points[:2], as_column=as_column)
        if first is None or first.shape[1] > _TERMS_AT_ONCE // 8:
            return None
        if as_column:
            count = 1 + len(points) * first.shape[1] // _TERMS_AT_ONCE
        else:
            count = 1 + len(points) * min(self.data_size, 500_000) // 2_000_000
        pieces = [points[:2], *np.array_split(points[2:], count)]
        totals = [first.sum(axis=1)]
        for piece in pieces[1:]:
            if (terms := self._in_one_call(piece, as_column=as_column)) is None:
                return None
            totals.append(terms.sum(axis=1))
        if self.sum_terms:
            # A test such as np.all(data < theta) turns a whole array into -inf for one bad theta.
            pairs = zip(pieces, totals, strict=True)
            totals = [t if np.isfinite(t).any() else self._one_by_one(p) for p, t in pairs]
        return np.concatenate(totals)

    def _all_at_once(self, points: Array) -> Array | None:
        # A column of parameters against a row of data gives a row of terms for each.
        for as_column in (False, True) if self.sum_terms else (False,):
            values = self._in_pieces(points, as_column=as_column)
            if values is not None and self._agrees(points, values):
                return values
        return None

    def _agrees(self, points: Array, values: Array) -> bool:
        spots = _spots(values)
        return all(
            math.isclose(alone, together, rel_tol=1e-9, abs_tol=1e-300)
            or not (math.isfinite(together) or math.isfinite(alone))
            for alone, together in zip(self._one_by_one(points[spots]), values[spots], strict=True)
        )

    def _one_by_one(self, points: Array) -> Array:
        return np.array([self.at(x) for x in points.tolist()], dtype=float)

    def at(self, x: float) -> float:
        """The value at one point, or nan. It is for the caller to silence warnings."""
        try:
            return self._total(x)
        except (OverflowError, ZeroDivisionError):
            return math.nan
        except ValueError as error:
            # The math module raises where numpy returns nan; other errors are real.
            if any(words in str(error) for words in ("math domain error", "expected a ")):
                return math.nan
            raise


def vectorized(function: Callable[[Any], Any]) -> Callable[[ArrayLike], Array]:
    """Make a function of one number work on arrays, with nan where it is undefined.

    >>> import math
    >>> vectorized(math.sqrt)([4, 9, -1])
    array([ 2.,  3., nan])
    """
    if not callable(function):
        raise wrong_argument("function", "something that can be called", function)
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
