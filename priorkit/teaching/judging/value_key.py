"""The answer key of a task whose answer is a value, and not a function."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from priorkit.teaching.authoring.inputs import Inputs
from priorkit.teaching.judging.attempt import PART, Outcome
from priorkit.teaching.judging.verdict import Verdict


class ValueKey(ABC):
    """Each kind is a dataclass of plain data, which a released key can carry. None has secret
    cases, so a student's check and grading give the same verdict."""

    exercise: str
    title: str
    points: float

    @property
    def inputs(self) -> list[Inputs]:
        """What to read from the answer: the whole value, unless a kind asks for its parts."""
        return [{PART: ""}]

    @abstractmethod
    def withheld(self) -> "ValueKey":
        """A key without the right answers, which passes any answer that has the right form."""

    def after_grading(self) -> "ValueKey":
        """A key whose verdicts may give the answer away, since no more tries can follow."""
        return self

    @abstractmethod
    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        """`judge` calls this with one outcome for each of `inputs`, "returned" or "raised"."""
