"""An answer of the wrong shape that holds the right numbers, or some of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from priorkit.teaching.authoring.comparators import Close
from priorkit.teaching.judging.slips.miss import Miss
from priorkit.teaching.judging.slips.parts import ORDINALS
from priorkit.teaching.plain_data import Plain, agrees, numbers_in, parts_of, to_plain

_Change = Callable[[Any], Any]

_RANGE = "Check where your range or slice starts and ends."
_FORM = "Check the form that the statement asks for."
_WITHOUT_AN_END = {"last": slice(-1), "first": slice(1, None)}


def _part(index: int | slice, value: Plain) -> Plain:
    return (parts_of(value) or ())[index]


def _read_number(value: Plain) -> float | None:
    return float(value) if isinstance(value, str) else None


def _mean(numbers: Any) -> Any:
    return np.sum(numbers) / np.size(numbers)  # np.mean warns of an empty array.


def _repairs() -> Iterator[tuple[_Change, str]]:
    """What would make the returned value right."""
    yield _read_number, "your answer is the right number, but as text. Return the number itself."
    yield np.transpose, f"your answer is the right one, transposed. {_FORM}"
    yield np.squeeze, f"your answer has the right numbers, with brackets to spare. {_FORM}"
    backwards = slice(None, None, -1)
    yield partial(_part, backwards), f"your answer has the right parts, reversed. {_FORM}"
    for index, name in enumerate(ORDINALS[:3]):
        yield partial(_part, index), f"the {name} part of your answer is all that is asked for."
    for end, rest in _WITHOUT_AN_END.items():
        yield partial(_part, rest), f"your answer is right but for an extra {end} entry. {_RANGE}"
    yield np.sum, "your numbers add up to the right answer. Check for a missing sum."
    yield _mean, "your numbers average to the right answer. Check for a missing mean."
    yield np.prod, "your numbers multiply to the right answer. Check for a missing product."


def _damage() -> Iterator[tuple[_Change, str]]:
    """What would turn the right value into the returned one."""
    for index, name in enumerate(ORDINALS[:3]):
        yield (
            partial(_part, index),
            f"your answer is only the {name} part of the right one. {_FORM}",
        )
    for end, rest in _WITHOUT_AN_END.items():
        yield partial(_part, rest), f"your answer lacks only its {end} entry. {_RANGE}"
    yield numbers_in, f"your answer has the right numbers, but in one flat sequence. {_FORM}"
    yield np.sum, "your answer is the sum of the right numbers. Return them all."
    yield _mean, "your answer is the mean of the right numbers. Return them all."


def find(misses: Sequence[Miss]) -> str | None:
    if any(miss.outcome.value is None for miss in misses):
        return None
    if len({numbers_in(miss.case.expected).tobytes() for miss in misses}) < 2:
        return None
    if all(miss.shaped is not None for miss in misses):
        return None
    for repair, sentence in _repairs():
        if all(miss.accepts(_changed(miss.outcome.value, repair)) for miss in misses):
            return sentence
    for damage, sentence in _damage():
        if all(_damaged(miss, damage) for miss in misses):
            return sentence
    return None


def _changed(value: Plain, change: _Change) -> Plain:
    try:
        return to_plain(change(value))
    except (IndexError, TypeError, ValueError):
        return None


def _damaged(miss: Miss, damage: _Change) -> bool:
    damaged = _changed(miss.case.expected, damage)
    same = Close(rtol=1e-4, atol=0).accepts
    return numbers_in(damaged).size > 0 and agrees(same, miss.outcome.value, damaged, {})
