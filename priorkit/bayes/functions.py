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
from priorkit.bayes.values import Array, floats


@dataclass(frozen=True)
class Vectorized:
    """A function of one number, applied to each element of an array.

    One call with the whole array is tried first. It is believed only if it agrees with calls on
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
            values = self._all_at_once(flat)
            if values is None:
                values = self._one_by_one(flat)
        return values.reshape(points.shape)

    def if_quick(self, points: Array) -> Array | None:
        """The values, if they can be had in one call."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return self._all_at_once(points)

    def _at(self, x: float) -> float:
        result = self.function(np.float64(x))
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

    def _all_at_once(self, points: Array) -> Array | None:
        try:
            values = floats(self.function(points.copy()))
        except Exception:
            return None  # A fault that is not about arrays will show again, one point at a time.
        if values.shape != points.shape:
            return None
        finite = np.flatnonzero(np.isfinite(values))
        spots = finite[[len(finite) // 3, -1]] if len(finite) else np.arange(len(points))[:1]
        for spot in spots:
            try:
                alone = self._at(points[spot])
            except (TypeError, IndexError, ArithmeticError, np.exceptions.AxisError):
                continue  # It was written for arrays only.
            except ValueError:
                return None
            both_nan = math.isnan(alone) and math.isnan(values[spot])
            if not (both_nan or math.isclose(alone, values[spot], rel_tol=1e-9, abs_tol=1e-300)):
                return None
        return values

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
