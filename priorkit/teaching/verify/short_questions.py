"""What is wrong with a short question."""

import builtins
import keyword
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from priorkit.teaching.authoring.short_question import Right, ShortQuestion, Wrong
from priorkit.teaching.authoring.unit import NAME
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.short_key import ShortKey
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.notebooks.listings import SETUP
from priorkit.teaching.verify.notebook_code import escape_faults

_LETTER_STYLES = ("{}", "({})", "{})", "{}.", " {} ", "Option {}")


def short_question_faults(question: ShortQuestion, seeds: int, others: Sequence[Any]) -> list[str]:
    """`others` are second routes to the answer: values, or functions that work one out."""
    if found := list(_written_faults(question)):
        return found
    key = ShortKey.of(question)
    for other in others:
        value = other() if callable(other) else other
        if _verdict(key, value).status != "passed":
            found.append(f"the second solution gives {value!r}, which is not marked right")
    rng = np.random.default_rng(0)
    for answer in question.answers:
        ways = _ways_to_type(question, answer, rng, seeds)
        found += list(filter(None, (_fault(key, answer, typed) for typed in ways)))[:1]
    return found


def _written_faults(question: ShortQuestion) -> Iterator[str]:
    name = question.name
    taken = keyword.iskeyword(name) or hasattr(builtins, name)
    if taken or not name.isidentifier() or name in SETUP.replace(",", " ").split():
        yield "its name holds the student's answer: choose one that is free as a Python variable"
    said = [question.right.why, *(each.diagnosis for each in question.misconceptions)]
    if not all(map(str.strip, [question.title, question.prompt, *said, *question.options])):
        yield "its title, prompt, options, reason and diagnoses must not be empty"
    texts = [each.answer for each in question.answers if isinstance(each.answer, str)]
    yield from escape_faults(question.prompt, *texts)
    if isinstance(question.hints, str):
        yield "its hints must be a list of sentences"
    if not 0 < question.points < math.inf:
        yield "its points must be positive"
    if question.within is not None and (question.options or not 0 < question.within < math.inf):
        yield "`within` is a positive distance, for a question whose answer is a number"
    names = [each.name for each in question.misconceptions]
    if len(set(names)) < len(names) or not all(map(NAME.fullmatch, names)):
        yield "give each wrong answer a short name of its own, such as 'ignores_the_prior'"
    if len({option.casefold() for option in question.options}) < len(question.options):
        yield "two of its options are the same"
    if not (texts or all(math.isfinite(float(each.answer)) for each in question.answers)):
        yield "its numbers must be finite"


def _ways_to_type(
    question: ShortQuestion, answer: Right | Wrong, rng: np.random.Generator, seeds: int
) -> Iterator[Any]:
    """The answer itself, and then one way for each seed in which a student might give it."""
    exact = question.typed(answer)
    yield exact
    whole = isinstance(question.typed(question.right), int) and not question.within
    for _ in range(seeds):
        if isinstance(exact, str):
            typed = _LETTER_STYLES[rng.integers(len(_LETTER_STYLES))].format(exact)
            yield typed.lower() if rng.random() < 0.5 else typed
        elif question.within:
            yield exact + question.within * rng.uniform(-1, 1)
        else:
            digits = 15 if whole and isinstance(answer, Right) else rng.integers(2, 7)
            rounded = float(f"{exact:.{digits}g}")
            ways = (rounded, str(rounded).replace(".", ","), f"{100 * rounded:.15g}%")
            yield ways[rng.integers(len(ways))]


def _fault(key: ShortKey, answer: Right | Wrong, typed: Any) -> str:
    verdict = _verdict(key, typed)
    if isinstance(answer, Right):
        return "" if verdict.status == "passed" else f"the right answer fails, typed as {typed!r}"
    if verdict.misconception == answer.name:
        return ""
    other = "the right answer" if verdict.score else verdict.misconception or "no known mistake"
    return (
        f"a student with the misconception {answer.name!r} may give {typed!r}, which is taken for "
        f"{other}: choose numbers that keep them apart, or set a smaller `within`"
    )


def _verdict(key: ShortKey, value: Any) -> Verdict:
    return judge(key, attempt(value, key.inputs))
