"""Holding a user's function to what it meant when it was handed over.

A posterior calls its likelihood long after `update` has returned. By then a loop may have moved
on, so the variables that the function reads are copied, and its answers are checked as well.
"""

from __future__ import annotations

import contextlib
import functools
import math
import types
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.errors import ChangedFunctionError
from priorkit.toolkit.arrays import Array, floats

# So few points are not worth the calls that check an answer for a whole array.
FEW = 5
_MOST_REMEMBERED = 12
_FILLING = frozenset({"append", "extend", "insert", "pop", "setdefault", "update"})
_LATEST_COPIES: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


@functools.lru_cache(maxsize=256)
def _names_in(code: types.CodeType) -> tuple[str, ...]:
    inner = [_names_in(part) for part in code.co_consts if isinstance(part, types.CodeType)]
    return tuple(sorted(set(code.co_names).union(*inner)))


@functools.lru_cache(maxsize=256)
def _assigns_outside(code: types.CodeType) -> bool:
    """Whether it keeps state of its own through `global` or `nonlocal`."""
    import dis

    return any(
        step.opname == "STORE_GLOBAL"
        or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in dis.get_instructions(code)
    )


@functools.lru_cache(maxsize=256)
def _fills_containers(code: types.CodeType) -> bool:
    """Whether it may write to a list or a dict, such as a log of calls, that its author reads."""
    import dis

    inner = [part for part in code.co_consts if isinstance(part, types.CodeType)]
    return (
        not _FILLING.isdisjoint(code.co_names)
        or any(step.opname == "STORE_SUBSCR" for step in dis.get_instructions(code))
        or any(map(_fills_containers, inner))
    )


def _is_table(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "iloc")


def _equal(first: Any, second: Any) -> bool:
    if _is_table(first):
        return bool(first.equals(second))
    alike = first.dtype == second.dtype and first.shape == second.shape
    return bool(alike and first.tobytes() == second.tobytes())


def _shared_copy(value: Any) -> Any:
    """A copy of an array or a table. A chain of updates shares one for as long as it is right."""
    last = _LATEST_COPIES.get(id(value))
    if last is not None and type(last) is type(value) and _equal(value, last):
        return last
    _LATEST_COPIES[id(value)] = copy = value.copy()
    return copy


class Snapshot:
    """A function that goes on reading its variables as they were when this was made.

    Arrays and tables are copied, and so are the helper functions of its own module, and the
    short lists and dicts that it only reads.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.original = function
        inner = function.func if isinstance(function, functools.partial) else function
        self._home = getattr(inner, "__globals__", None)
        self._twins: dict[Any, Any] = {}
        # All the code and the values that it is made of.
        self._reads: list[Any] = []
        self.call = self._copied(function)

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for two snapshots of the same code with the same variables."""
        return tuple(v if isinstance(v, float | int | str) else (id(v),) for v in self._reads)

    @property
    def arrays(self) -> list[Array]:
        return [v for v in self._reads if type(v) is np.ndarray and v.dtype.kind in "fiu"]

    def _copied(self, value: Any) -> Any:
        if type(value) is functools.partial:
            named = {name: self._copied(part) for name, part in value.keywords.items()}
            self._reads += named
            inner = self._copied(value.func)
            return functools.partial(inner, *map(self._copied, value.args), **named)
        own = isinstance(value, types.FunctionType) and value.__globals__ is self._home
        if own and not _assigns_outside(value.__code__):
            return self._twins.get(value) or self._copied_function(value)
        if type(value) is np.ndarray or _is_table(value):
            value = _shared_copy(value)
        self._reads.append(value)
        return value

    def _variable(self, value: Any, code: types.CodeType) -> Any:
        if type(value) not in (list, dict) or len(value) > 100 or _fills_containers(code):
            return self._copied(value)
        if isinstance(value, list):
            return list(map(self._copied, value))
        self._reads += value
        return {name: self._copied(part) for name, part in value.items()}

    def _copied_function(self, function: types.FunctionType) -> types.FunctionType:
        home, code = function.__globals__, function.__code__
        variables, cells = dict(home), tuple(types.CellType() for _ in code.co_freevars)
        twin = types.FunctionType(code, variables, function.__name__, (), cells)
        self._twins[function] = twin
        self._reads.append(code)
        for name in _names_in(code):
            if name in home:
                variables[name] = self._variable(home[name], code)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # The variable has no value yet.
                cell.cell_contents = self._variable(original.cell_contents, code)
        twin.__defaults__ = tuple(map(self._copied, function.__defaults__ or ()))
        named = function.__kwdefaults__ or {}
        twin.__kwdefaults__ = {name: self._copied(value) for name, value in named.items()}
        twin.__dict__.update(function.__dict__)
        return twin

    def __getstate__(self) -> list[Callable[..., Any]]:
        # Pickle finds a function by its name, which the copy does not own.
        return [self.original]

    def __setstate__(self, state: list[Callable[..., Any]]) -> None:
        self.original = self.call = state[0]
        self._reads = state

    def __deepcopy__(self, memo: dict[int, Any]) -> Snapshot:
        return self


def same(first: float, second: float) -> bool:
    """Whether two answers differ by no more than the order of a sum can explain."""
    both_nan = math.isnan(first) and math.isnan(second)
    return both_nan or math.isclose(first, second, rel_tol=1e-11, abs_tol=1e-10)


def changed(x: float, before: float, now: float) -> ChangedFunctionError:
    return ChangedFunctionError(
        f"your function gave {before:.10g} at {x:.6g}, and now gives {now:.10g} there. Either it "
        "draws random numbers, or something that it reads has been changed since, such as a list, "
        "a dict or an object's attribute. Draw once outside the function, and give each "
        "distribution its own copy of what it reads"
    )


class Steady:
    """A function on arrays that must go on giving some of its earlier answers."""

    def __init__(self, function: Callable[[Array], Array]) -> None:
        self.function = function
        self.answers: list[tuple[float, float]] = []
        self._highest = -math.inf

    def remember(self, points: Array) -> Array:
        """The values at these few points, which it will be held to."""
        values = self.function(points)
        self.answers += zip(points.tolist(), values.tolist(), strict=True)
        del self.answers[3:-_MOST_REMEMBERED]
        return values

    def verify(self, count: int = 3 + _MOST_REMEMBERED) -> None:
        answers = self.answers[::-1][:count]
        # So few at a time are called one by one, just as they were at first.
        for start in range(0, len(answers), FEW):
            x, before = zip(*answers[start : start + FEW], strict=True)
            for point, old, new in zip(x, before, self.function(floats(x)).tolist(), strict=True):
                if not same(old, new):
                    raise changed(point, old, new)

    def __call__(self, x: ArrayLike) -> Array:
        points = floats(x)
        flat = points.ravel()
        # The first look of every new integral is long enough to check them all.
        self.verify(1 if len(flat) < 100 else len(self.answers))
        values = self.function(flat)
        # Each new summit is remembered, so that the check is made where the mass is.
        finite = np.flatnonzero(np.isfinite(values))
        if len(finite) and values[best := finite[np.argmax(values[finite])]] > self._highest + 1:
            self._highest = float(values[best])
            others = finite[:: len(finite) // 3 + 1][1:] if len(self.answers) < 4 else finite[:0]
            self.remember(flat[np.append(others, best)])
            self.verify(1 + len(others))
        return values.reshape(points.shape)
