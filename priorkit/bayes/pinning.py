"""Holding a user's function to what it meant when it was handed over.

A posterior calls its likelihood long after `update` has returned. By then a loop may have moved
on, so the variables that the function reads are copied, and its answers are checked as well.
"""

from __future__ import annotations

import functools
import math
import types
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.errors import ChangedFunctionError
from priorkit.bayes.values import Array, floats

_MOST_REMEMBERED = 12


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


def _copied(value: Any, home: dict[str, Any], copies: dict[int, Any]) -> Any:
    """Arrays and tables are copied, and so are the helper functions of the module `home`."""
    if id(value) in copies:
        return copies[id(value)]
    if isinstance(value, np.ndarray):
        return value.copy() if value.flags.writeable or value.base is not None else value
    if type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "iloc"):
        return value.copy()
    if type(value) is functools.partial:
        named = {name: _copied(part, home, copies) for name, part in value.keywords.items()}
        parts = [_copied(part, home, copies) for part in (value.func, *value.args)]
        return functools.partial(*parts, **named)
    if not isinstance(value, types.FunctionType) or value.__globals__ is not home:
        return value
    return value if _assigns_outside(value.__code__) else _copied_function(value, copies)


def _copied_function(function: types.FunctionType, copies: dict[int, Any]) -> types.FunctionType:
    home, code = function.__globals__, function.__code__
    variables, cells = dict(home), tuple(types.CellType() for _ in code.co_freevars)
    twin = copies[id(function)] = types.FunctionType(code, variables, function.__name__, (), cells)
    for name in _names_in(code):
        if name in home:
            variables[name] = _copied(home[name], home, copies)
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        if original != types.CellType():
            cell.cell_contents = _copied(original.cell_contents, home, copies)
    twin.__defaults__ = tuple(_copied(v, home, copies) for v in function.__defaults__ or ())
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


class Snapshot:
    """A function that goes on reading its variables as they were when this was made."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.original = function
        inner = function.func if isinstance(function, functools.partial) else function
        self.call = _copied(function, getattr(inner, "__globals__", {}), {})

    def __getstate__(self) -> Callable[..., Any]:
        # Pickle finds a function by its name, which the copy does not own.
        return self.original

    def __setstate__(self, function: Callable[..., Any]) -> None:
        self.original = self.call = function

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
        """The values at these points, which it will be held to."""
        values = floats([self.function(points[i : i + 1])[0] for i in range(len(points))])
        self.answers += zip(points.tolist(), values.tolist(), strict=True)
        del self.answers[2:-_MOST_REMEMBERED]
        return values

    def verify(self, count: int = 2 + _MOST_REMEMBERED) -> None:
        for x, before in self.answers[-count:]:
            if not same(before, now := float(self.function(floats([x]))[0])):
                raise changed(x, before, now)

    def __call__(self, x: ArrayLike) -> Array:
        points = floats(x)
        flat = points.ravel()
        values = self.function(flat)
        # Each new summit is remembered, so that the check is made where the mass is.
        finite = np.flatnonzero(np.isfinite(values))
        if len(finite) and values[best := finite[np.argmax(values[finite])]] > self._highest + 1:
            self._highest = float(values[best])
            others = finite[:: len(finite) // 3 + 1][1:] if len(self.answers) < 4 else finite[:0]
            self.remember(flat[np.append(others, best)])
        self.verify(1 + len(flat) // 32)
        return values.reshape(points.shape)
