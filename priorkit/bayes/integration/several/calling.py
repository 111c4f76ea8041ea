"""Calling a user's function of several parameters on many points, however it was written."""

from __future__ import annotations

import contextvars
import math
import types
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from priorkit.errors import BayesError, ChangedFunctionError
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.pinning import FEW, Snapshot, same
from priorkit.toolkit.wording import show

_TERMS_AT_ONCE = 2**15
# A call in Python costs as much as this many terms in an array.
_CALL = 1500
_STACKING = contextvars.ContextVar("stacking", default=False)


class Stacked(np.ndarray[Any, Any]):
    """Values for many points, which a formula that was written for one point keeps apart.

    Each parameter is a column, so it broadcasts against a row of data. A sum over everything is a
    sum over that row, and `X @ theta` is a row for each point.
    """

    def sum(self, axis: Any = None, *rest: Any, **options: Any) -> Any:
        if axis is None and self.ndim > 1:
            rows = np.asarray(self).sum(axis=(0, 2) if self.ndim == 3 else 1)
            return rows[:, None].view(Stacked)
        return super().sum(axis, *rest, **options)

    def __rmatmul__(self, other: Any) -> Any:
        if self.ndim == 3:
            return (self[..., 0].T @ np.atleast_2d(other).T).view(Stacked)
        return (self * other).sum()

    def __array_function__(self, function: Any, types: Any, values: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, values, options)
        return result.view(Stacked) if function is np.where and len(values) == 3 else result


class _KeepsStacked:
    """Stands in for scipy.stats or one of its distributions, which would return plain arrays."""

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._inner, name)
        return (
            _KeepsStacked(found)
            if name in ("logpdf", "logpmf", "pdf", "pmf", "logsf", "logcdf")
            else _stand_in(found)
        )

    def __call__(self, *values: Any, **options: Any) -> Any:
        result = self._inner(*values, **options)
        is_table = type(result) is np.ndarray and result.ndim == 2
        return result.view(Stacked) if is_table and _STACKING.get() else _stand_in(result)


def _stand_in(value: Any) -> Any:
    if isinstance(value, types.ModuleType):
        return _KeepsStacked(value) if value.__name__ in ("scipy", "scipy.stats") else value
    is_scipys = type(value).__module__.startswith("scipy.stats") and hasattr(value, "rvs")
    return _KeepsStacked(value) if is_scipys else value


def stackable(function: Callable[..., Any]) -> Snapshot:
    """A snapshot in which `stats.norm.logpdf(...).sum()` can take many points at once."""
    snapshot = Snapshot(function)
    for twin in snapshot._twins.values():
        for name in twin.__code__.co_names:
            if name in twin.__globals__:
                twin.__globals__[name] = _stand_in(twin.__globals__[name])
    return snapshot


class PointFunction:
    """`function(theta)` at each row of an array. It is held to some of its earlier answers.

    Calls with many points are believed only if they agree with calls on single ones.
    """

    def __init__(self, function: Callable[[Any], Any], *, terms: int | None = None) -> None:
        """A log-likelihood may return `terms`, which are added up."""
        self.function, self.terms = function, terms
        self._ways = [self._as_columns, self._as_rows]
        self._answers: list[tuple[Array, float]] = []
        self._calls = 0
        # Some of the points of its latest long call.
        self.sample = np.empty((0, 0))

    @property
    def is_slow(self) -> bool:
        return not self._ways

    @property
    def size(self) -> int:
        return (self.terms or 1) + _CALL * self.is_slow

    def at(self, point: Array) -> float:
        try:
            result = self.function(point.copy())
        except (OverflowError, ZeroDivisionError):
            return math.nan
        except ValueError as error:
            # The math module raises where numpy returns nan; other errors are real.
            if any(words in str(error) for words in ("math domain error", "expected a ")):
                return math.nan
            raise
        if isinstance(result, float):
            return result
        if result is None:
            raise BayesError("the function returned None: is a `return` missing?")
        values = floats(result)
        if values.size != 1 and self.terms is None:
            raise BayesError(
                f"the function must return one number for each point, not {values.size}"
            )
        return float(values.sum())

    def _one_by_one(self, points: Array) -> Array:
        return floats([self.at(point) for point in points])

    def _as_columns(self, points: Array) -> Array | None:
        before = _STACKING.set(True)
        try:
            values = floats(self.function(points.T[..., None].copy().view(Stacked)))
        finally:
            _STACKING.reset(before)
        fits = values.ndim == 2 and len(values) == len(points)
        return floats(values.sum(axis=1)) if fits and (self.terms or values.shape[1] == 1) else None

    def _as_rows(self, points: Array) -> Array | None:
        values = floats(self.function(points.T.copy()))
        return values if values.shape == (len(points),) else None

    def _together(self, points: Array) -> Array | None:
        pieces = np.array_split(
            points, min(1 + len(points) * self.size // _TERMS_AT_ONCE, len(points) // 3)
        )
        # Points as many as the data would be paired with it. Two lengths cannot both be.
        if self._calls < 2:
            pieces[:1] = pieces[0][:2], pieces[0][2:]
        parts = []
        for piece in pieces:
            try:
                part = self._ways[0](piece)
            except Exception:
                return (
                    None  # A fault that is not about arrays will show again, one point at a time.
                )
            if part is None:
                return None
            # A test such as np.all(data < theta[1]) makes a whole array -inf for one bad point.
            if (
                not np.isfinite(part).any()
                and np.isfinite(self._one_by_one(piece[:: len(piece) // 8 + 1])).any()
            ):
                return None
            parts.append(part)
        values = np.concatenate(parts)
        finite = np.isfinite(values)
        spots = {
            int(np.where(finite, values, -np.inf).argmax()),
            int(finite.argmin()),
            len(values) - 1,
        }
        for spot in spots:
            alone = self.at(points[spot])
            # Far from the mass, the order of a sum decides what is left of terms that cancel.
            close = math.isclose(alone, values[spot], rel_tol=1e-9, abs_tol=1e-9 * bool(self.terms))
            if not close and (finite[spot] or math.isfinite(alone)):
                return None
        return values

    def __call__(self, points: Array) -> Array:
        flat = points.reshape(-1, points.shape[-1])
        values = None
        with warnings.catch_warnings(action="ignore"):
            while values is None and self._ways and len(flat) > FEW:
                if (values := self._together(flat)) is None:
                    del self._ways[0]
                self._calls += values is not None
            if values is None:
                values = self._one_by_one(flat)
            self._hold_steady(flat, values)
        if len(flat) > 200:
            self.sample = flat[:: len(flat) // 24].copy()
        return values.reshape(points.shape[:-1])

    def _hold_steady(self, points: Array, values: Array) -> None:
        """Ask again for an earlier answer, and remember one more at each new summit."""
        if len(finite := np.flatnonzero(np.isfinite(values))):
            best = finite[values[finite].argmax()]
            if not self._answers or values[best] > self._answers[-1][1] + 1:
                self._answers[1:-1] = []
                self._answers.append((points[best].copy(), self.at(points[best])))
        for point, before in self._answers[-1 if len(points) < 2000 else 0 :]:
            if not same(before, now := self.at(point)):
                raise ChangedFunctionError(
                    f"your function gave {before:.10g} at {show(point)}, and now gives {now:.10g} "
                    "there. Either it draws random numbers, or something that it reads has been "
                    "changed since, such as a list, a dict or an object's attribute. Draw once "
                    "outside the function, and give each distribution its own copy of what it reads"
                )
