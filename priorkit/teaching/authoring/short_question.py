"""A short question, whose answer is a number or one of a few options."""

import numbers
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from priorkit.teaching.authoring.value_task import ValueTask

LETTERS = "ABCDEFGH"


@dataclass(frozen=True)
class Right:
    """The right number or option. A student reads `why` once they have it, or after grading."""

    answer: float | str
    why: str


@dataclass(frozen=True)
class Wrong:
    """What a misconception leads to, and what a good tutor would say, short of the right answer."""

    name: str
    answer: float | str
    diagnosis: str


@dataclass(frozen=True)
class ShortQuestion(ValueTask):
    """A question on an idea, which the judge marks.

    Attributes:
        name: Also the variable that holds the student's answer.
        prompt: The question, in Markdown.
        answers: One `Right` and any number of `Wrong`. Texts are shown as options A, B, ... in
            this order. Numbers are not shown, and the student types one.
        hints: From a nudge to nearly the method.
        within: How far from a number an answer may be. By default an `int` must be met exactly,
            and any other number to 1% or to two significant figures.
    """

    name: str
    title: str
    prompt: str
    answers: Sequence[Right | Wrong]
    _: KW_ONLY
    hints: Sequence[str] = ()
    points: float = 1
    within: float | None = None

    @property
    def right(self) -> Right:
        return next(each for each in self.answers if isinstance(each, Right))

    @property
    def misconceptions(self) -> list[Wrong]:
        return [each for each in self.answers if isinstance(each, Wrong)]

    @property
    def options(self) -> list[str]:
        """Empty where the answer is a number."""
        return [" ".join(a.answer.split()) for a in self.answers if isinstance(a.answer, str)]

    def typed(self, answer: Right | Wrong) -> float | str:
        """What a student who believes this answer gives: its letter, or its number."""
        if isinstance(answer.answer, str):
            return LETTERS[list(self.answers).index(answer)]
        whole = isinstance(answer.answer, numbers.Integral)
        return int(answer.answer) if whole else float(answer.answer)

    def __post_init__(self) -> None:
        object.__setattr__(self, "answers", tuple(self.answers))
        where = f"the answers of {self.name!r}"
        if not all(isinstance(each, Right | Wrong) for each in self.answers):
            raise TypeError(f"{where} must each be a pk.Right(...) or a pk.Wrong(...)")
        if sum(isinstance(each, Right) for each in self.answers) != 1:
            raise ValueError(f"{where} must hold exactly one pk.Right(...)")
        values = [each.answer for each in self.answers]
        if not any(all(isinstance(v, kind) for v in values) for kind in (str, numbers.Real)):
            raise TypeError(f"{where} must be all numbers, or all texts to choose from")
        if self.options and not 2 <= len(self.options) <= len(LETTERS):
            raise ValueError(f"{where} must offer from 2 to {len(LETTERS)} options")
