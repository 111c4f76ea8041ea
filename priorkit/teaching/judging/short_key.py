"""A short question's answer key, and its verdicts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from priorkit.teaching.authoring.short_question import LETTERS, ShortQuestion
from priorkit.teaching.judging.attempt import Outcome
from priorkit.teaching.judging.typed_answers import is_blank, read_choice, read_number
from priorkit.teaching.judging.value_key import ValueKey
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.plain_data import Plain, show

_ROUNDING = 1e-9
_NEAR_MISS = 0.05


@dataclass(frozen=True)
class Target:
    """A number, or an option's place in the list, and what is said to a student who gives it."""

    value: float
    within: float
    name: str
    sentence: str

    def fits(self, given: float) -> bool:
        return abs(given - self.value) <= self.within + _ROUNDING * (abs(self.value) or 1e-3)


@dataclass(frozen=True)
class ShortKey(ValueKey):
    """`right` is None where the verdict is withheld. `tells` gives it away after a wrong answer."""

    exercise: str
    title: str
    points: float
    options: tuple[str, ...]
    right: Target | None
    wrong: tuple[Target, ...]
    tells: bool = False

    @classmethod
    def of(cls, question: ShortQuestion) -> "ShortKey":
        def target(answer: float | str, name: str, sentence: str) -> Target:
            sentence = " ".join(sentence.split())
            if isinstance(answer, str):
                return Target(LETTERS.index(answer), 0, name, sentence)
            exact = isinstance(answer, int) and not name
            usual = 0 if exact else _usual_tolerance(answer)
            return Target(answer, question.within or usual, name, sentence)

        right = target(question.typed(question.right), "", question.right.why)
        wrong = (target(question.typed(e), e.name, e.diagnosis) for e in question.misconceptions)
        options = tuple(question.options)
        return cls(question.name, question.title, question.points, options, right, tuple(wrong))

    def withheld(self) -> "ShortKey":
        return replace(self, right=None, wrong=())

    def after_grading(self) -> "ShortKey":
        return replace(self, tells=True)

    def starting_with(self, shown: Sequence[str]) -> "ShortKey":
        """The same key, with these options first and in this order, if they are all its own."""
        if not (self.right and set(shown) <= set(self.options)):
            return self
        options = tuple(dict.fromkeys([*shown, *self.options]))

        def moved(target: Target) -> Target:
            return replace(target, value=options.index(self.options[int(target.value)]))

        return replace(
            self, options=options, right=moved(self.right), wrong=tuple(map(moved, self.wrong))
        )

    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        value = outcomes[0].value
        verdict = Verdict(self.exercise, self.title, "passed", self.points)
        if is_blank(value):
            message = f"Replace the dots in `{self.exercise} = ...` with {self._wanted()}."
            return self._told(replace(verdict, status="not-attempted", message=message))
        given = self._read(value, self.right)
        if given is None:
            message = f"Your answer is {show(value)}, which cannot be read as {self._wanted()}."
            return self._told(replace(verdict, status="wrong-shape", message=message))
        verdict = replace(verdict, message=f"You answered {self._shown(given)}.")
        if self.right is None:
            return verdict
        if self.right.fits(given):
            return replace(verdict, message=f"{verdict.message} {self.right.sentence}")
        for wrong in sorted(self.wrong, key=lambda each: abs(each.value - given)):
            if (meant := self._read(value, wrong)) is not None and wrong.fits(meant):
                verdict = replace(verdict, misconception=wrong.name, diagnosis=wrong.sentence)
                message = f"You answered {self._shown(meant)}."
                return self._told(replace(verdict, status="misconception", message=message))
        slip = _slip(given, self.right)
        return self._told(replace(verdict, status="wrong-values", diagnosis=slip))

    def _read(self, value: Plain, near: Target | None) -> float | None:
        if self.options:
            return read_choice(value, self.options)
        return read_number(value, near.value if near else None)

    def _wanted(self) -> str:
        if self.options:
            return f"one letter from A to {LETTERS[len(self.options) - 1]}"
        return "one number, such as 0.75, 3/4 or 75%"

    def _shown(self, answer: float) -> str:
        return (
            LETTERS[int(answer)]
            if self.options
            else f"{answer + 0.0:.{4 if abs(answer) < 1 else 8}g}"
        )

    def _told(self, verdict: Verdict) -> Verdict:
        if not (self.tells and self.right):
            return verdict
        answer = f"The answer is {self._shown(self.right.value)}. {self.right.sentence}"
        opening = "" if verdict.status == "not-attempted" else verdict.message
        return replace(verdict, message=f"{opening} {answer}".strip())


def _usual_tolerance(number: float) -> float:
    """1%, or more if rounding to two significant figures needs it."""
    if not (number and math.isfinite(number)):
        return 0.0
    return max(0.01 * abs(number), abs(float(f"{number:.2g}") - number))


def _slip(given: float, right: Target) -> str:
    """Only slips of notation, which leave the idea sound and give nothing else away."""
    if not right.value:
        return ""
    if abs(right.value) <= 1 and right.fits(given / 100):
        return "That looks like a percentage. Put the % sign after it, or divide it by 100."
    if abs(given - right.value) < _NEAR_MISS * abs(right.value):
        return "That is close, but not close enough. Keep more digits until the last step."
    return ""
