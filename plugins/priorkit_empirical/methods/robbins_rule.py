"""Robbins' rule for counts, from each group's count or from a frequency table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit

# A longer Series is taken for a column of counts, even if it is named as value_counts names one.
_LONGEST_TABLE = 50


def robbins(counts: ArrayLike | Mapping[int, float]) -> dict[int, float]:
    """`{x: estimate of E[theta | x]}` for Poisson counts, with no assumption about the prior.

    `counts` has one count for each group, or is a frequency table `{x: N(x)}`, where N(x) groups
    had the count x. The estimate is (x + 1) N(x + 1) / N(x). It is erratic where N is small, and 0
    wherever nobody had x + 1, as for the largest count.

    >>> robbins([0, 0, 0, 0, 1, 1, 2])
    {0: 0.5, 1: 1.0, 2: 0.0}
    >>> robbins({0: 400, 1: 200, 2: 100})
    {0: 0.5, 1: 1.0, 2: 0.0}
    """
    groups = _checked_table(counts) if isinstance(counts, Mapping) else _tabulated(counts)
    return {x: (x + 1) * groups.get(x + 1, 0) / number for x, number in groups.items()}


def _checked_table(table: Mapping[Any, Any]) -> dict[int, float]:
    try:
        seen = pk.Poisson().validate(list(table))
    except pk.DataError as error:
        raise pk.DataError(f"a frequency table is {{count: number of groups}}: {error}") from None
    numbers = toolkit.checked_list(
        "the frequency table", list(table.values()), "zero or positive", error=pk.DataError
    )
    return {int(x): n for x, n in sorted(zip(seen, numbers.tolist(), strict=True)) if n}


def _tabulated(counts: ArrayLike) -> dict[int, float]:
    """The table of the groups' counts, unless they are one already."""
    values = toolkit.as_numbers("the data", counts, error=pk.DataError)
    labels = toolkit.labels_of(counts)
    name = str(getattr(counts, "name", ""))
    # This is what a Series' value_counts() gives, but a column may well be called "count" too.
    from_value_counts = (
        name in ("count", "proportion")
        and labels is not None
        and all(isinstance(label, int | float) for label in labels)
        and bool(np.all(values > 0))
    )
    if from_value_counts and (name == "proportion" or _looks_like_a_table(values)):
        return _checked_table(dict(zip(labels or (), values, strict=True)))
    if (
        (from_value_counts and values.size <= _LONGEST_TABLE)
        or (values.ndim == 2 and 2 in values.shape and 1 not in values.shape)
        or _looks_like_a_table(values)
    ):
        raise pk.DataError(
            "this looks like a frequency table, not one count for each group. Give a table as "
            "{count: number of groups}, as in dict(enumerate(table)) or table.to_dict(). If these "
            "are the groups' own counts, give collections.Counter(counts)"
        )
    seen, repeats = np.unique(pk.Poisson().validate(values), return_counts=True)
    return dict(zip(map(int, seen), map(int, repeats), strict=True))


def _looks_like_a_table(values: pk.Array) -> bool:
    """Whether most of the total is in entries that are like no other, as a table's largest are."""
    if not np.isfinite(values).all():
        return False
    seen, repeats = np.unique(values, return_counts=True)
    gaps = np.diff(seen, prepend=-np.inf, append=np.inf)
    alone = seen[(repeats == 1) & (gaps[:-1] > 1) & (gaps[1:] > 1)]
    many = alone.size >= max(2, values.size / 10)
    return bool(many and values.size > 2 and alone.sum() > max(values.sum() / 2, 20))
