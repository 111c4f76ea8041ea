import pytest

import priorkit as pk
from priorkit_objective.plugin import UNIT
from tests.objective.second_solutions import SOLUTIONS


def name(part):
    return part.name


@pytest.mark.parametrize("seeds", [3, pytest.param(200, marks=pytest.mark.sweep)])
@pytest.mark.parametrize("exercise", UNIT.exercises, ids=name)
def test_exercise_is_fair(exercise, seeds):
    pk.verify(exercise, seeds=seeds, solutions=SOLUTIONS)


def test_every_exercise_has_a_second_solution():
    assert list(SOLUTIONS) == [exercise.name for exercise in UNIT.exercises]


@pytest.mark.parametrize("part", [*UNIT.examples, *UNIT.recipes], ids=name)
def test_example_or_recipe_is_sound(part):
    pk.verify(part)
