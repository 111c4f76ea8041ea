"""The right answers to misread inputs: two arguments swapped, say, or a variance for an sd."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from itertools import combinations, pairwise
from types import FrameType
from typing import Any

import numpy as np

from priorkit.teaching.authoring.inputs import Inputs, normalise, realise
from priorkit.teaching.plain_data import Plain, parts_of, to_plain

_Change = Callable[[Any], Any]

# A larger number may be a size, whose square would fill the memory.
_LARGEST_SQUARED, _LARGEST_SQUARED_COUNT = 1_000, 100
_LARGEST_MOVED_COUNT = 10_000
# The reference was not written for these inputs, so it may loop for ever on them.
_MOST_STEPS = 100_000
# The grader judges in several threads, and they share one set of warning filters.
_ONE_AT_A_TIME = threading.Lock()


def _modest(numbers: Any) -> Any:
    largest = _LARGEST_SQUARED if numbers.dtype.kind == "f" else _LARGEST_SQUARED_COUNT
    if np.any(np.isfinite(numbers) & (np.abs(numbers) > largest)):
        raise OverflowError
    return numbers


# These are tried on each input, and on each two neighbours such as `alpha` and `beta`.
_ON_ONE_OR_TWO: dict[str, _Change] = {
    "squared": lambda numbers: _modest(numbers) ** 2,
    "under a square root": np.sqrt,
    "1 larger": lambda numbers: numbers + 1,
    "1 smaller": lambda numbers: numbers - 1,
    "2 larger": lambda numbers: numbers + 2,
    "2 smaller": lambda numbers: numbers - 2,
    "taken as 0": lambda numbers: numbers * 0,
    "taken as 1": lambda numbers: numbers * 0 + 1,
}
_ON_ONE: dict[str, _Change] = {
    "turned into its reciprocal": lambda numbers: 1 / numbers,
    "taken away from 1": lambda numbers: 1 - numbers,
    "negated": np.negative,
    "doubled": lambda numbers: numbers * 2,
    "halved": lambda numbers: numbers / 2,
    "10 times larger": lambda numbers: _modest(numbers) * 10,
    "taken as a percentage": lambda numbers: numbers / 100,
    "stripped of its sign": np.abs,
    "cut to a whole number": np.trunc,
}
# These are tried on all the sequences of one length together, so that they stay in step.
_ON_SEQUENCES: dict[str, _Change] = {
    "without the last entry": lambda entries: entries[:-1],
    "without the first entry": lambda entries: entries[1:],
    "cut down to the last entry": lambda entries: entries[-1:],
    "cut down to the first entry": lambda entries: entries[:1],
}
_ON_ONE_SEQUENCE: dict[str, _Change] = {
    "reversed": lambda entries: entries[::-1],
    "sorted": np.sort,
    "made equal in every entry": lambda entries: np.full(entries.shape, entries.mean()),
    "cut down to its mean alone": lambda entries: entries.mean(keepdims=True),
}


class Misreadings(Mapping[str, Plain]):
    """Maps words such as "`sd` squared" to the reference's answer then, or to None if it has none.

    Each is worked out when it is first asked for, so a right answer never waits for them.
    """

    def __init__(self, reference: Callable[..., Any], inputs: Inputs) -> None:
        self._reference, self._inputs = reference, inputs
        self._answers: dict[str, Plain] = {}

    @cached_property
    def _changes(self) -> dict[str, Callable[[], Inputs]]:
        return dict(_changes(self._inputs))

    def __iter__(self) -> Iterator[str]:
        return iter(self._changes)

    def __len__(self) -> int:
        return len(self._changes)

    def __getitem__(self, words: str) -> Plain:
        if words not in self._answers:
            self._answers[words] = self._answer(self._changes[words])
        return self._answers[words]

    def _answer(self, changed: Callable[[], Inputs]) -> Plain:
        steps = iter(range(_MOST_STEPS))

        def count(frame: FrameType, event: str, argument: Any) -> Any:
            if next(steps, None) is None:
                raise TimeoutError
            return count

        tracer = sys.gettrace()
        with _ONE_AT_A_TIME, warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                inputs = realise({**self._inputs, **changed()})
                sys.settrace(count)
                return to_plain(self._reference(**inputs))
            except Exception:  # Anything may happen outside the exercise's domain.
                return None
            finally:
                sys.settrace(tracer)


def numeric(inputs: Inputs) -> dict[str, Any]:
    """The inputs that are numbers or regular sequences of numbers, each as an array."""
    found = {}
    for name, value in inputs.items():
        plain = to_plain(value)
        if isinstance(plain, np.ndarray) and plain.dtype.kind == "f":
            found[name] = np.asarray(value)
    return found


def _changes(inputs: Inputs) -> Iterator[tuple[str, Callable[[], Inputs]]]:
    numbers = numeric(inputs)

    def each(names: list[str], changes: dict[str, _Change]) -> Iterator[tuple[str, Any]]:
        listed = " and ".join(f"`{name}`" for name in names) + (" each" if names[1:] else "")
        for words, change in changes.items():
            yield f"{listed} {words}", partial(_changed, inputs, names, change)

    for first, second in combinations(numbers, 2):
        if numbers[first].shape == numbers[second].shape:
            swap = {first: second, second: first}
            yield f"`{first}` and `{second}` swapped", partial(_mixed_up, inputs, swap)
            for name, other in swap.items():
                yield f"`{other}` in place of `{name}`", partial(_mixed_up, inputs, {name: other})
    for name, value in numbers.items():
        yield from each([name], _ON_ONE_OR_TWO | _ON_ONE)
        if value.ndim == 1:
            yield from each([name], _ON_ONE_SEQUENCE)
    spreads = [name for name in numbers if "sd" in name.split("_")]
    for names in [*map(list, pairwise(numbers)), spreads]:
        if len(names) > 1:
            yield from each(names, _ON_ONE_OR_TWO)
    lengths = {name: len(parts) for name in inputs if (parts := parts_of(to_plain(inputs[name])))}
    for length in dict.fromkeys(lengths.values()):
        names = [name for name in lengths if lengths[name] == length]
        listed = " and ".join(f"`{name}`" for name in names)
        for words, cut in _ON_SEQUENCES.items():
            yield f"{listed} {words}", partial(_cut, inputs, names, cut)


def _changed(inputs: Inputs, names: list[str], change: _Change) -> Inputs:
    changed = {}
    for name in names:
        value = change(np.asarray(inputs[name]))
        if np.any(np.isnan(value) | (np.isinf(value) & np.isfinite(inputs[name]).all())):
            raise ValueError("outside the domain")
        changed[name] = normalise(value) if isinstance(inputs[name], np.ndarray) else value.tolist()
    return changed


def _cut(inputs: Inputs, names: list[str], cut: _Change) -> Inputs:
    return {name: cut(inputs[name]) for name in names}


def _mixed_up(inputs: Inputs, sources: dict[str, str]) -> Inputs:
    moved = {name: inputs[source] for name, source in sources.items()}
    if any(isinstance(value, int) and value > _LARGEST_MOVED_COUNT for value in moved.values()):
        raise OverflowError
    return moved
