"""The work that is the same for every student is done once for the class, and no sooner."""

import sys
from dataclasses import replace
from unittest.mock import patch

import pytest

from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.teaching.judging.misreadings import Misreadings
from tests.course.classroom import FULL, TRIO, classroom

# A plugin that counts how often it is asked for cases, and is slow enough for threads to overlap.
COUNTING = TRIO.replace(
    "def _numbers(rng):",
    "DRAWN = []\n\n\ndef _numbers(rng):\n    DRAWN.append(1)\n    __import__('time').sleep(0.02)",
)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("assignment"), plugin=COUNTING) as room:
        yield room


def test_a_larger_class_draws_no_more_cases_and_the_terminal_is_left_alone(room):
    drawn, terminal, counts = sys.modules["priorkit_trio"].DRAWN, (sys.stdout, sys.stderr), []
    for students in (["al"], ["bo", "cy", "di"]):
        for student in students:
            room.hand_in(student, room.worked())
        drawn.clear()
        room.grade(jobs=3)
        counts.append(len(drawn))
        assert [room.marks(student) for student in students] == [FULL] * len(students)
    assert 0 < counts[1] <= counts[0]
    assert (sys.stdout, sys.stderr) == terminal


def test_the_digest_works_out_no_answer_to_a_misread_input(room):
    with patch.object(Misreadings, "_answer", return_value=None) as worked_out:
        assignment = ReleasedAssignment.of(room.course, "trio")
        assert assignment.digest == replace(assignment).digest
        assert assignment.digest != replace(assignment, seed="another").digest
    worked_out.assert_not_called()
