"""The labels on pandas objects, by which two of them are paired. pandas is never imported."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np

from priorkit.errors import DataError
from priorkit.toolkit.wording import some

Labels: TypeAlias = tuple[Hashable, ...]

_BY_POSITION = "To pair them by position, pass one of them through .to_numpy()"


def is_labelled(values: Any) -> bool:
    """Whether it is a pandas Series or DataFrame."""
    return hasattr(values, "iloc") and not isinstance(values, type)


def labels_of(values: Any) -> Labels | None:
    """The index of a pandas Series or DataFrame, or None for anything else."""
    if not is_labelled(values):
        return None
    index = values.index
    if index.nlevels == 1 and index.hasnans:
        # A missing label is equal to nothing, not even to itself, so None stands in for it.
        pairs = zip(index.tolist(), index.isna(), strict=True)
        return tuple(None if missing else label for label, missing in pairs)
    return tuple(index.tolist())


def _listed(labels: Sequence[Hashable]) -> str:
    return some(map(repr, labels), most=3)


def positions(wanted: Labels, among: Labels, names: tuple[str, str]) -> Any:
    """An index that puts values labelled `among` in the order `wanted`. `names` name the two."""
    if wanted == among:
        return slice(None)
    places = dict(zip(among, range(len(among)), strict=True))
    order = np.fromiter(map(places.get, wanted, itertools.repeat(-1)), int, len(wanted))
    if np.array_equal(np.sort(order), np.arange(len(among))):
        return order
    opening = f"the labels of {names[0]} and of {names[1]} do not match"
    for name, own, others in ((names[0], wanted, set(among)), (names[1], among, set(wanted))):
        if alone := [label for label in own if label not in others]:
            raise DataError(f"{opening}: only {name} has {_listed(alone)}. {_BY_POSITION}")
    repeated = [label for label, count in Counter(wanted + among).items() if count > 2]
    raise DataError(
        f"{opening}: they are in different orders, and repeat {_listed(repeated)}. {_BY_POSITION}"
    )


def in_order(values: Any, labels: Labels | None, names: tuple[str, str]) -> Any:
    """`values` in the order of `labels`, if it has labels too. `names` starts with their owner."""
    own = None if labels is None else labels_of(values)
    if labels is None or own is None:
        return values
    return values.iloc[positions(labels, own, names)]


def aligned(**arguments: Any) -> list[Any]:
    """The arguments, with every pandas object put in the order of the first one's labels.

    Labels that do not match raise `DataError`. Lists and arrays stay as they are.
    """
    first = next((name for name, value in arguments.items() if is_labelled(value)), "")
    labels = labels_of(arguments.get(first))
    return [
        value if name == first else in_order(value, labels, (first, name))
        for name, value in arguments.items()
    ]


def labelled_like(original: Any, values: Any) -> Any:
    """`values`, with the labels of `original` if that is a pandas Series or DataFrame."""
    if not is_labelled(original):
        return values
    axes = dict(zip(("index", "columns"), original.axes, strict=False))
    return type(original)(np.reshape(values, original.shape), **axes)


def are_names(labels: Labels | None) -> bool:
    """Whether the labels say more than 0, 1, 2 and so on, which pandas gives by default."""
    return labels is not None and any(label != place for place, label in enumerate(labels))


def position_of(key: Any, labels: Labels | None, count: int | None, thing: str) -> int:
    """The place of the `thing` that has this label, or this position among `count` of them.

    A key that could mean two things is refused. With no `count`, it can only be a label.
    """
    whole = isinstance(key, int | np.integer)
    position = int(key) % count if whole and count and -count <= key < count else None
    places = [place for place, label in enumerate(labels or ()) if label == key]
    if position is not None and places in ([], [position]):
        return position
    if places and position is not None:
        raise LookupError(
            f"{key} is the label of one {thing} and the position of another: say which you mean, "
            "with label= or position="
        )
    if len(places) > 1:
        raise LookupError(f"the label {key!r} is on more than one {thing}")
    if places:
        return places[0]
    known = [f"they are numbered 0 to {count - 1}"] if count else []
    if labels and (are_names(labels) or not count):
        known.append(f"the labels are {_listed(labels)}")
    message = f"there is no {thing} {key!r}: {', and '.join(known)}"
    raise IndexError(message) if whole else KeyError(message)
