"""Numbers in and out: array types, checked parameters and immutable holders."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priorkit.bayes.errors import BayesError
from priorkit.toolkit.arguments import as_number, as_numbers
from priorkit.toolkit.labels import Labels, aligned, is_labelled, labels_of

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

_RULES: dict[str, Callable[[Any], Any]] = {
    "a finite number": lambda v: abs(v) < math.inf,
    "positive": lambda v: (v > 0) & (v < math.inf),
    "zero or positive": lambda v: (v >= 0) & (v < math.inf),
    "zero, positive or infinite": lambda v: v >= 0,
    "between 0 and 1": lambda v: (v >= 0) & (v <= 1),
    "a whole number, zero or more": lambda v: (v >= 0) & (v < math.inf) & (v == np.floor(v)),
}


def floats(values: ArrayLike) -> Array:
    array = np.asarray(values)
    if array.dtype.kind in "fiub":
        return array.astype(float, copy=False)
    return as_numbers("each value", values)


def unwrap(values: Any) -> Values:
    """A plain float in place of a zero-dimensional result."""
    return values if getattr(values, "ndim", 0) else float(values)


def checked(name: str, value: ArrayLike, rule: str = "a finite number") -> Values:
    """A parameter as a float or a read-only array of its own, once it has met `rule`."""
    if isinstance(value, float | int | np.bool_):
        value = float(value) if type(value) is int else as_number(name, value)
        if _RULES[rule](value):
            return value
    array = as_numbers(name, value).copy()
    allowed = _RULES[rule](array)
    if not np.all(allowed):
        raise BayesError(f"{name} must be {rule}, not {array[~allowed].flat[0]:g}")
    array.flags.writeable = False
    return unwrap(array)


def single(name: str, value: ArrayLike, rule: str = "a finite number") -> float:
    return float(checked(name, as_number(name, value), rule))


def checked_interval(name: str, ends: tuple[float, float]) -> Interval:
    low, high = (as_number(f"each end of {name}", end) for end in ends)
    if not low < high:
        raise BayesError(f"{name} needs low < high, not ({low:g}, {high:g})")
    return low, high


def log_proportions(name: str, weights: ArrayLike | None, count: int) -> Array:
    """The logs of `count` weights that must sum to one; equal if none are given."""
    if weights is None:
        return np.full(count, -math.log(count))
    shares = np.atleast_1d(checked(name, weights, "zero or positive"))
    if shares.shape != (count,):
        raise BayesError(f"expected {count} {name}, got {shares.size}")
    if abs(shares.sum() - 1) > 1e-6:
        raise BayesError(f"{name} must sum to 1, not {shares.sum():.7g}")
    with np.errstate(divide="ignore"):
        return floats(np.log(shares / shares.sum()))


def read_only(values: ArrayLike) -> Array:
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array


def show(value: Any) -> str:
    """A parameter as people would write it; rounding is for display only."""
    if isinstance(value, np.ndarray | list | tuple):
        if len(value) > 8:
            return f"[{', '.join(map(show, value[:3]))}, ... {len(value)} values]"
        return f"[{', '.join(map(show, value))}]"
    if not isinstance(value, float):
        return repr(value)
    return f"{value + 0.0:.10g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"


def _constructor(build: Callable[..., None]) -> Callable[..., None]:
    """`build`, with labelled arguments aligned, and advice on too many positional ones."""
    code = build.__code__
    if code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        return build
    positional = code.co_varnames[1 : code.co_argcount]
    named = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
    known = {*positional, *named}

    @functools.wraps(build)
    def construct(self: Frozen, *values: Any, **options: Any) -> None:
        if len(values) > len(positional) and (named or self._advice):
            by_name = ", ".join(f"{name}=" for name in named)
            advice = self._advice or f"What could be misread goes by name: {by_name}"
            raise TypeError(f"too many positional arguments for {type(self).__name__}. {advice}")
        if options and (unknown := options.keys() - known) and self._advice:
            raise TypeError(f"{type(self).__name__} takes no {min(unknown)}=. {self._advice}")
        for value in (*values, *options.values()):
            if type(value) not in (float, int) and is_labelled(value):
                given = aligned(**dict(zip(positional, values, strict=False)), **options)
                options = dict(zip(options, given[len(values) :], strict=True))
                build(self, *given[: len(values)], **options)
                self.__dict__.setdefault("_labels", labels_of(value))
                return
        build(self, *values, **options)

    return construct


class Frozen:
    """An immutable object that is shown and compared by its `parameters`."""

    # How many leading parameters are unambiguous enough to be shown without their names.
    _positional = 0
    # The labels of the first pandas object among its arguments, whose order the others follow.
    _labels: Labels | None = None

    def __init_subclass__(cls) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = _constructor(cls.__init__)  # type: ignore[method-assign]

    @property
    def _advice(self) -> str:
        """What to tell someone who has mistaken this for something of a similar name."""
        return ""

    @property
    def parameters(self) -> dict[str, Any]:
        """The keyword arguments that would build this object."""
        return {}

    @classmethod
    def _unchecked(cls, **attributes: Any) -> Self:
        """Build from attributes that our own arithmetic produced."""
        instance = object.__new__(cls)
        instance.__dict__.update(attributes)
        return instance

    def _set(self, **attributes: Any) -> None:
        self.__dict__.update(attributes)

    def _with(self, **attributes: Any) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, **attributes)
        return twin

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable: make a new one instead")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickling makes arrays writeable again.
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(state)

    def _key(self) -> tuple[Any, ...]:
        return tuple(
            (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value
            for value in self.parameters.values()
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Frozen) and type(other) is type(self) and self._key() == other._key()
        )

    def __hash__(self) -> int:
        return hash((type(self), self._key()))

    def __repr__(self) -> str:
        arguments = (
            show(value) if position < self._positional else f"{name}={show(value)}"
            for position, (name, value) in enumerate(self.parameters.items())
        )
        return f"{type(self).__name__}({', '.join(arguments)})"


def normalised_logs(log_weights: ArrayLike, count: int) -> Array:
    logs = np.atleast_1d(floats(log_weights))
    if logs.shape != (count,):
        raise BayesError(f"expected {count} log weights, got {logs.size}")
    if not math.isfinite(logs.max()):
        raise BayesError("log weights must not be nan or +inf, nor all -inf")
    shifted = logs - logs.max()
    return floats(shifted - np.log(np.exp(shifted).sum()))
