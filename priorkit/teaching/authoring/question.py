"""A written question, which a person marks."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """A written question. Its rubric of `(points, criterion)` and model answer are not released."""

    name: str
    title: str
    prompt: str
    rubric: Sequence[tuple[float, str]]
    model_answer: str

    @property
    def points(self) -> float:
        return float(sum(points for points, _ in self.rubric))
