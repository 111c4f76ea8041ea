"""What a student's check has, and says, when an assignment withholds hints or verdicts."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from priorkit.teaching.authoring.comparators import Close
from priorkit.teaching.authoring.exercise import AnyExercise
from priorkit.teaching.authoring.unit import Checked
from priorkit.teaching.authoring.value_task import ValueTask
from priorkit.teaching.judging.key import Case, Group, Key, right_answers
from priorkit.teaching.judging.practice import Practice, make_practice, make_value_key
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.plain_data import Plain

HINTS, VERDICTS = "hints", "verdicts"
_RUNS = "Your function runs on the example, and returns the right kind of result."
_LATER = "You will learn whether it is right after grading."


def practice_without(task: Checked, withheld: Collection[str]) -> Practice:
    """What is withheld is left out, and not merely hidden."""
    if VERDICTS not in withheld:
        practice = make_practice(task)
    elif isinstance(task, ValueTask):
        practice = Practice(make_value_key(task).withheld(), tuple(task.hints), None)
    else:
        practice = Practice(_form_key(task), tuple(task.hints), None)
    hints = () if HINTS in withheld else practice.hints
    return replace(practice, hints=hints, withheld=tuple(sorted(withheld)))


def about_form_alone(verdict: Verdict, practice: Practice) -> Verdict:
    """Reword the verdict of a key that knows the form of an answer, but not the answer."""
    if verdict.status in ("grader-error", "interrupted"):
        return verdict
    verdict = replace(verdict, withheld=True, groups=(), diagnosis="", cause="")
    if verdict.status in ("passed", "wrong-values", "withheld"):
        seen = _RUNS if isinstance(practice.key, Key) else verdict.message
        return replace(
            verdict, status="withheld", message=f"{seen} {_LATER}".strip(), evidence=None
        )
    return replace(verdict, evidence=verdict.evidence and replace(verdict.evidence, expected=""))


def _form_key(exercise: AnyExercise) -> Key:
    """Its one case is the example in the statement, with every number of the result blanked."""
    inputs = exercise.ordered(exercise.example)
    (answer,) = right_answers(exercise, [inputs])
    group = Group("the example", 1, Close(), (Case(inputs, _blanked(answer), ()),))
    return Key(exercise.name, exercise.title, exercise.points, (group,), ())


def _blanked(value: Plain) -> Plain:
    if isinstance(value, tuple):
        return tuple(map(_blanked, value))
    return np.zeros_like(value) if isinstance(value, np.ndarray) else ""
