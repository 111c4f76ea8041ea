"""The data of a `CustomModel` when it has several columns: a DataFrame, a dict or a tuple."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from priorkit.bayes.models.base import finite_data
from priorkit.errors import DataError
from priorkit.toolkit.arrays import Array, as_numbers, read_only
from priorkit.toolkit.labels import aligned, is_labelled


class Columns:
    """A private copy of such data. The user's function is given `table`."""

    def __init__(self, table: Any) -> None:
        self.table = table

    # These let it stand in for an array of observations.

    @property
    def size(self) -> int:
        return len(self)

    def copy(self) -> Columns:
        return self

    def __len__(self) -> int:
        return max((len(column) for column in parts(self) if np.ndim(column)), default=1)


def is_frame(data: Any) -> bool:
    return is_labelled(data) and data.ndim == 2


def parts(data: Array | Columns) -> list[Any]:
    if not isinstance(data, Columns):
        return [data]
    if is_frame(data.table):
        return [column.to_numpy() for _, column in data.table.items()]
    if isinstance(data.table, np.ndarray):
        return [data.table[name] for name in data.table.dtype.names or ()]
    return list(data.table.values() if isinstance(data.table, dict) else data.table)


def count_of(data: Array | Columns) -> int:
    """How many observations there are. In (x, y), they run along the rows."""
    return len(data) if isinstance(data, Columns) else max(data.shape)


def _column(name: Any, values: Any) -> Any:
    """A read-only copy. Whole numbers stay whole, as they may be indices. None may be missing."""
    array = np.array(values)
    missing = np.ma.is_masked(values) or (is_labelled(values) and values.isna().to_numpy().any())
    is_text = any(isinstance(value, str) for value in array.flat[:1])
    if not missing and (array.dtype.kind in "biuMm" or is_text):
        array.flags.writeable = False
        return array[()]
    if missing or not np.isfinite(array := as_numbers(f"{name!r}", values, error=DataError)).all():
        raise DataError(
            f"{name!r} in the data has missing or infinite values: drop or fill them in first, "
            "or leave it out"
        )
    return read_only(array)[()]


def _has_columns(data: Sequence[Any]) -> bool:
    if hasattr(data, "_fields"):
        return True
    # A long list of lists is a matrix, with a row for each observation.
    return len(data) <= 32 and any(np.ndim(part) for part in data)


def validated(data: Any) -> Array | Columns:
    """An array of floats where the data is one, and otherwise its columns, paired by label."""
    if isinstance(data, Columns):
        return data
    if isinstance(data, float) and math.isfinite(data):
        return np.array([data])  # This short cut speeds up a long chain of updates.
    if is_frame(data):
        for name, values in data.items():
            _column(name, values)
        return Columns(data.copy())
    if isinstance(data, np.ndarray) and data.dtype.names:
        for name in data.dtype.names:
            _column(name, data[name])
        return Columns(data.copy())
    if isinstance(data, Mapping):
        if not data:
            raise DataError("the data is an empty dict")
        ordered = aligned(**{repr(name): values for name, values in data.items()})
        return Columns({name: _column(name, v) for name, v in zip(data, ordered, strict=True)})
    if isinstance(data, tuple | list) and _has_columns(data):
        ordered = aligned(**{f"part {place}": values for place, values in enumerate(data)})
        columns = [_column(place, values) for place, values in enumerate(ordered)]
        if hasattr(data, "_fields"):
            return Columns(type(data)(*columns))
        if len({c.shape for c in columns}) > 1 or any(c.dtype.kind not in "fbiu" for c in columns):
            return Columns(tuple(columns))
        data = columns
    return finite_data(data)


def first_rows(data: Array | Columns, count: int) -> Array | Columns:
    if not isinstance(data, Columns):
        return data[:, :count] if data.ndim == 2 and len(data) < data.shape[1] else data[:count]
    if is_frame(data.table):
        return Columns(data.table.iloc[:count])
    columns = [column[:count] if np.ndim(column) else column for column in parts(data)]
    is_dict = isinstance(data.table, dict)
    return Columns(dict(zip(data.table, columns, strict=True)) if is_dict else tuple(columns))


def concatenated(batches: Sequence[Any], *, side_by_side: bool) -> Array | Columns:
    """Several batches as one. `side_by_side` is for (x, y) pairs, whose rows are columns."""
    if not isinstance(batches[0], Columns):
        return read_only(np.column_stack(batches) if side_by_side else np.concatenate(batches))
    tables = [batch.table for batch in batches]
    if is_frame(tables[0]):
        return Columns(sys.modules["pandas"].concat(tables))
    if isinstance(tables[0], dict):
        return Columns({name: np.hstack([table[name] for table in tables]) for name in tables[0]})
    return Columns(tuple(np.hstack(column) for column in zip(*tables, strict=True)))
