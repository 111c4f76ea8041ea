"""What a function returned, reduced to plain data that runs none of the student's code."""

import numbers
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_NUMBERS = 200_000
_MAX_PARTS = 1_000
_MAX_DEPTH = 4
_MAX_TEXT = 200


@dataclass(frozen=True)
class Opaque:
    """A value that is not numbers or text. It equals no answer."""

    description: str


Plain: TypeAlias = "NDArray[Any] | str | tuple[Plain, ...] | Opaque | None"


def to_plain(value: Any, depth: int = 0) -> Plain:
    """Numbers in any regular container become one array; ragged ones become a tuple."""
    if value is None:
        return None
    if isinstance(value, str):
        return str.__str__(value)[:_MAX_TEXT]
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        return np.array(float(value))
    if not isinstance(value, numbers.Number | list | tuple) and not hasattr(value, "__array__"):
        return Opaque(f"an object of type {type(value).__name__[:_MAX_TEXT]}")
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        return _parts(value, depth)
    if array.size > MAX_NUMBERS:
        return Opaque(f"an array of {array.size:,} values")
    if array.dtype.kind in "biuf":
        return array.astype(bool if array.dtype.kind == "b" else float)
    if array.dtype.kind == "c":
        return Opaque("a complex number")
    if array.ndim == 0:
        return to_plain(array.item(), depth + 1) if depth < _MAX_DEPTH else Opaque("an object")
    return _parts(value, depth)


def _parts(value: Any, depth: int) -> Plain:
    if depth >= _MAX_DEPTH or len(value) > _MAX_PARTS:
        return Opaque("an irregular sequence")
    return tuple(to_plain(part, depth + 1) for part in value)


def conform(got: Plain, expected: Plain) -> Plain:
    """`got` in the form of `expected`, or None if its type or shape differs."""
    if isinstance(expected, str):
        return got if isinstance(got, str) else None
    if isinstance(expected, np.ndarray) and isinstance(got, np.ndarray):
        if got.shape == expected.shape or got.size == expected.size <= 1:
            return got.reshape(expected.shape)
        return None
    got_parts, expected_parts = _split(got), _split(expected)
    if got_parts is None or expected_parts is None or len(got_parts) != len(expected_parts):
        return None
    parts = tuple(map(conform, got_parts, expected_parts))
    if any(part is None for part in parts):
        return None
    return parts if isinstance(expected, tuple) else np.array(parts)


def _split(value: Plain) -> tuple[Plain, ...] | None:
    if isinstance(value, np.ndarray) and value.ndim:
        return tuple(np.asarray(row) for row in value)
    return value if isinstance(value, tuple) else None


def leaves(value: Plain) -> list[Plain]:
    """The arrays and texts inside a value, in order."""
    if isinstance(value, tuple):
        return [leaf for part in value for leaf in leaves(part)]
    return [value]


def numbers_in(value: Plain) -> NDArray[np.float64]:
    """Every number inside a value, as one flat array."""
    arrays = [leaf.ravel() for leaf in leaves(value) if isinstance(leaf, np.ndarray)]
    return np.concatenate([np.empty(0), *arrays])


def describe(value: Plain) -> str:
    """A value's type and shape, in words."""
    if isinstance(value, np.ndarray):
        if value.ndim == 0:
            return "True or False" if value.dtype == bool else "one number"
        if value.ndim == 1:
            return f"a sequence of {value.size} number{'s' * (value.size != 1)}"
        return f"an array of shape {value.shape}"
    if isinstance(value, tuple):
        return f"{len(value)} parts ({', '.join(map(describe, value[:6]))})"
    if isinstance(value, Opaque):
        return value.description
    return "None" if value is None else "text"


def show(value: Plain, digits: int = 8) -> str:
    """A value on one line, rounded for reading."""
    if isinstance(value, np.ndarray):
        text = np.array2string(
            value,
            separator=", ",
            threshold=16,
            formatter={"float": lambda number: f"{number + 0.0:.{digits}g}", "bool": str},
        )
        return " ".join(text.split())
    if isinstance(value, tuple):
        parts = [show(part, digits) for part in value[:16]] + ["..."] * (len(value) > 16)
        return f"({', '.join(parts)})"
    return value.description if isinstance(value, Opaque) else repr(value)
