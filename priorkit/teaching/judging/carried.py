"""Comparators that need a plugin's code, in forms that a handout's released key can carry."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from priorkit.teaching.authoring.comparators import Close, Comparator
from priorkit.teaching.authoring.inputs import Inputs, call_text
from priorkit.teaching.plain_data import Plain, numbers_in
from priorkit.toolkit.arrays import Array

_NEAR_A_CHOICE = 1e-6

# An answer, whether it passes, and the remark on it.
Ruling = tuple[float, bool, str]


@dataclass(frozen=True)
class Definition:
    """A function or class: `source` defines it as `name`, and runs only when it is needed."""

    source: str
    name: str

    def value(self) -> Any:
        namespace: dict[str, Any] = {"__name__": __name__}
        exec(compile(self.source, "<comparator>", "exec", dont_inherit=True), namespace)
        return namespace[self.name]


@dataclass(frozen=True)
class Rebuilt(Comparator):
    """A comparator as its class and its attributes, which are plain data or definitions."""

    kind: Definition
    attributes: Mapping[str, Any]

    @cached_property
    def _original(self) -> Comparator:
        original: Comparator = object.__new__(self.kind.value())
        for name, value in self.attributes.items():
            vars(original)[name] = value.value() if isinstance(value, Definition) else value
        return original

    def accepts(self, got: Plain, expected: Plain, inputs: Inputs) -> bool:
        return self._original.accepts(got, expected, inputs)

    def resembles(self, got: Plain, mistaken: Plain, inputs: Inputs) -> bool:
        return self._original.resembles(got, mistaken, inputs)

    def remark(self, got: Plain, expected: Plain, inputs: Inputs) -> str:
        return self._original.remark(got, expected, inputs)

    def aligned(self, got: Array, expected: Array) -> Array:
        return self._original.aligned(got, expected)

    def standard(self) -> str:
        return self._original.standard()


@dataclass(frozen=True)
class Tabulated(Comparator):
    """An `Optimum` with `choices`, as its ruling on each. NaN stands for any other answer."""

    cases: Sequence[tuple[Inputs, Sequence[Ruling]]]
    likeness: Close
    wording: str

    @cached_property
    def _by_call(self) -> dict[str, Sequence[Ruling]]:
        return {call_text("", inputs): rulings for inputs, rulings in self.cases}

    def _ruling(self, got: Plain, inputs: Inputs) -> Ruling:
        answer, rulings = float(numbers_in(got)[0]), self._by_call[call_text("", inputs)]
        near = (each for each in rulings if abs(each[0] - answer) <= _NEAR_A_CHOICE)
        return next(near, None) or next(each for each in rulings if math.isnan(each[0]))

    def accepts(self, got: Plain, expected: Plain, inputs: Inputs) -> bool:
        return self._ruling(got, inputs)[1]

    def resembles(self, got: Plain, mistaken: Plain, inputs: Inputs) -> bool:
        return self.likeness.accepts(got, mistaken, inputs)

    def remark(self, got: Plain, expected: Plain, inputs: Inputs) -> str:
        return self._ruling(got, inputs)[2]

    def standard(self) -> str:
        return self.wording
