"""Telling whether an assignment has changed does none of the work of diagnosing a slip."""

from dataclasses import replace
from unittest.mock import patch

from priorkit.course.grading.assignment import Assignment
from priorkit.teaching.judging.misreadings import Misreadings
from tests.course.grading.classroom import classroom


def test_the_digest_works_out_no_answer_to_a_misread_input(tmp_path):
    with classroom(tmp_path) as room, patch.object(Misreadings, "_answer") as worked_out:
        worked_out.return_value = None
        assignment = Assignment.of(room.course, "trio")
        assert assignment.digest == replace(assignment).digest
        assert assignment.digest != replace(assignment, seed="another").digest
    worked_out.assert_not_called()
