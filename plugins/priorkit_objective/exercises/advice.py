"""Advice for a numerical fault, which gives too many different answers to be a misconception."""

from dataclasses import dataclass
from typing import Any

import priorkit as pk


@dataclass(frozen=True)
class Advised(pk.Comparator):
    """Judges as `compare` does, and adds `advice` to a rejection.

    A report describes the first group that fails, so the advice on a later group can take it
    that the ordinary cases have passed.
    """

    compare: pk.Comparator
    advice: str

    def accepts(self, got: Any, expected: Any, inputs: pk.Inputs) -> bool:
        return self.compare.accepts(got, expected, inputs)

    def standard(self) -> str:
        return self.compare.standard()

    def remark(self, got: Any, expected: Any, inputs: pk.Inputs) -> str:
        return f"{self.compare.remark(got, expected, inputs)} {self.advice}".strip()
