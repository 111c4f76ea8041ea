"""All that a student needs to practise one exercise: its public key, hints and picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from priorkit.errors import GraderError
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.authoring.exercise import AnyExercise
from priorkit.teaching.authoring.inputs import Inputs
from priorkit.teaching.authoring.short_question import ShortQuestion
from priorkit.teaching.authoring.unit import Checked
from priorkit.teaching.authoring.value_task import ValueTask
from priorkit.teaching.judging.case_studies.key import CaseKey
from priorkit.teaching.judging.key import Key, make_key, right_answers
from priorkit.teaching.judging.short_key import ShortKey
from priorkit.teaching.judging.value_key import ValueKey
from priorkit.teaching.plain_data import Plain, numbers_in
from priorkit.toolkit.arrays import Array


@dataclass(frozen=True)
class Picture:
    """A `Curve` with the right answers filled in."""

    xlabel: str
    ylabel: str
    x: Array
    y: Array
    calls: tuple[Inputs, ...]
    pick: int | None


@dataclass(frozen=True)
class Practice:
    key: Key | ValueKey
    hints: tuple[str, ...]
    picture: Picture | None
    withheld: tuple[str, ...] = ()


def heights(answers: Sequence[Plain], pick: int | None) -> Array:
    """The numbers to plot from the answers to a picture's calls."""
    chosen = slice(None) if pick is None else slice(pick, pick + 1 or None)
    return np.concatenate([numbers_in(answer)[chosen] for answer in answers])


def make_picture(exercise: AnyExercise) -> Picture | None:
    curve = exercise.curve
    if curve is None:
        return None
    x = np.asarray(curve.over)
    calls = tuple(
        exercise.ordered({**exercise.example, **curve.fixed, curve.vary: value})
        for value in ([x] if curve.at_once else x.tolist())
    )
    y = heights(right_answers(exercise, calls), curve.pick)
    if y.shape != x.shape:
        raise GraderError(
            f"the curve of {exercise.name} has {x.size} points but gets {y.size} numbers: "
            "set `pick` or `at_once`"
        )
    return Picture(curve.xlabel, curve.ylabel, x.astype(float), y, calls, curve.pick)


def make_value_key(task: ValueTask) -> ValueKey:
    if isinstance(task, ShortQuestion):
        return ShortKey.of(task)
    if isinstance(task, CaseStudy):
        return CaseKey.of(task)
    raise GraderError(f"{task.name} is of no kind that priorkit can mark")


def make_practice(task: Checked) -> Practice:
    if isinstance(task, ValueTask):
        return Practice(make_value_key(task), tuple(task.hints), None)
    return Practice(make_key(task), tuple(task.hints), make_picture(task))
