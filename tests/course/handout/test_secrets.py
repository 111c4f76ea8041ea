"""Every byte of the built-in course's handout, searched for what students may not have."""

import re
import zipfile

import numpy as np
import pytest

from priorkit.course.build.new_course import init_course
from priorkit.course.handout import comparators
from priorkit.course.handout.plugin_code import PluginCode
from priorkit.course.handout.secrets import Secrets
from priorkit.registry import installed
from priorkit.teaching.authoring.comparators import Optimum
from priorkit.teaching.authoring.unit import Question
from priorkit.teaching.judging.attempt import attempt_trusted
from priorkit.teaching.judging.case_studies.key import wrong_priors
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.judging.released_keys import pack, unpack
from tests.course.handout.opening import (
    body_of,
    every_text,
    hand_out,
    holders,
    letters,
    run_nothing,
    wheel_of,
)

UNITS = [each.unit for each in installed().units if each.distribution == "priorkit"]
EXERCISES = [exercise for unit in UNITS for exercise in unit.exercises]
# A shorter body, such as `return a / b`, is in any library.
FEWEST_LETTERS = 40


def test_nothing_secret_is_handed_out(course, monkeypatch):
    run_nothing(monkeypatch)
    settings = course.root / "priorkit.toml"
    exam = '[assignments.convenience]\nwithhold = ["hints", "verdicts"]'
    settings.write_text(settings.read_text().replace("[assignments.convenience]", exam))
    hand_out(course.root)  # There was no `priorkit init` since that change.
    texts = every_text(course.root / "handout")

    secrets = [course.seed(), "BEGIN SOLUTION"]
    for exercise in EXERCISES:
        for function in (exercise.reference, *(m.function for m in exercise.misconceptions)):
            secrets += [b for b in body_of(function) if len(letters(b)) >= FEWEST_LETTERS]
    for study in (each for unit in UNITS for each in unit.case_studies):
        priors = (each.function for each in wrong_priors(study))
        bodies = (body for function in (study.solution, *priors) for body in body_of(function))
        secrets += [body for body in bodies if len(letters(body)) >= FEWEST_LETTERS]
    for question in (t for unit in UNITS for t in unit.tasks if isinstance(t, Question)):
        secrets += [question.model_answer, *(criterion for _, criterion in question.rubric)]
    withheld = installed().unit("convenience").unit
    secrets += [hint for task in withheld.tasks for hint in getattr(task, "hints", ())]
    secrets += [m.sentence for each in withheld.exercises for m in each.misconceptions]
    secrets += [question.right.why for question in withheld.short_questions]
    texts = {"all": "|".join(texts.values())} | {"keys": texts["subjective.ipynb's keys"]}
    assert [secret for secret in secrets if holders(texts, secret)] == []
    # The search does see into the keys and the wheel.
    assert "keys" in holders(texts, EXERCISES[0].hints[0])
    assert holders(texts, "def empirical_bayes(")

    wheel = wheel_of(course.root)
    assert wheel.stat().st_size < 2_000_000
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0].split("-")[0] for name in names} == {
        "priorkit_student",
        "priorkit_student.pth",
    }
    of_tasks = r"priorkit_\w+/(exercises|case_studies|(short_)?questions)|/course/|/verify/"
    assert [name for name in names if re.search(of_tasks, name)] == []
    assert init_course(course.root) == []


@pytest.mark.parametrize(
    "exercise", [e for e in EXERCISES if isinstance(e.compare, Optimum)], ids=lambda e: e.name
)
def test_an_optimum_judges_the_same_from_its_released_key(exercise):
    code = PluginCode(installed().units, Secrets(UNITS))
    (practice,) = unpack(pack([comparators.without_its_plugin(exercise, code)]))
    key = make_key(exercise)
    right = exercise.reference
    answers = [right, *(each.function for each in exercise.misconceptions)]
    answers += [lambda f=f, **inputs: f * np.asarray(right(**inputs)) + 1 for f in (1, 1.37)]
    for answer in answers:
        outcomes = attempt_trusted(answer, key.inputs)
        assert judge(practice.key, outcomes) == judge(key, outcomes)
