"""Random histories of marking, resubmitting, regrading and interruption, against a plain model."""

import errno
import random

import pytest

from priorkit.course import files
from priorkit.course.feedback.pages import Pages
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.grade_submission import GradedSubmission
from priorkit.course.grading.graded_notebook import GradedNotebook
from priorkit.course.grading.store_results import ResultStore
from priorkit.course.submissions.folders import submission_digest

CHECK, ESSAY = "check-sample_mean", "written-sample_why"
# For each version of the function: its automatic mark, and why the grader holds that back.
FUNCTIONS = {"right": (4.0, ""), "wrong": (0.0, ""), "scipy": (0.0, "No."), "sympy": (1.0, "No.")}


class Student:
    """`settled` is the model: for each cell, the version that the instructor last looked at."""

    def __init__(self, course, gradebook, result_store, name):
        self.course, self.gradebook = course, gradebook
        self.result_store, self.name = result_store, name
        self.work = {CHECK: "scipy", ESSAY: "first"}
        self.settled = {}

    def grade(self):
        folder = self.course.folder("submitted", "sample", self.name)
        files.write_text(folder / "work.txt", str(self.work))
        score, cause = FUNCTIONS[self.work[CHECK]]
        result = GradedNotebook(
            scores={CHECK: score, ESSAY: 0.0 if self.work[ESSAY] == "blank" else None},
            held={CHECK: cause} if cause else {},
            answers=dict(self.work),
        )
        return self.result_store.save(
            self.name, submission_digest(folder), GradedSubmission({"sample": result})
        )[1]

    def mark(self, cell, score):
        grade = self.gradebook.find_grade(cell, "sample", "sample", self.name)
        grade.manual_score, grade.needs_manual_grade = score, False
        self.gradebook.db.commit()
        self.settled[cell] = self.work[cell]

    def is_held(self, cell):
        if cell in self.settled:
            return self.settled[cell] != self.work[cell]
        return cell == CHECK and bool(FUNCTIONS[self.work[cell]][1])


def grade_until_the_disk_fills(student, step):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(*step, full)
        student.grade()


@pytest.mark.parametrize("histories", [12, pytest.param(60, marks=pytest.mark.sweep)])
def test_a_mark_is_held_exactly_while_nobody_has_looked_at_this_version(
    sample_course, monkeypatch, histories
):
    monkeypatch.setattr(Pages, "write", lambda *arguments: None)
    rng, course = random.Random(histories), sample_course
    with course.gradebook() as gradebook:
        mark_store = MarkStore(gradebook, "sample", course)
        result_store = ResultStore(course, ReleasedAssignment.of(course, "sample"), mark_store)
        for number in range(histories):
            student = Student(course, gradebook, result_store, f"student-{number}")
            student.grade()
            for _ in range(10):
                if rng.random() < 0.4:
                    student.mark(rng.choice([CHECK, ESSAY]), rng.choice([0, 2, 3]))
                for _ in range(rng.choice([1, 1, 2])):
                    if rng.random() < 0.4:
                        student.work[CHECK] = rng.choice(list(FUNCTIONS))
                    if rng.random() < 0.4:
                        student.work[ESSAY] = rng.choice(["first", "second", "blank"])
                    if rng.random() < 0.3:
                        step = rng.choice([(MarkStore, "save"), (Pages, "write")])
                        grade_until_the_disk_fills(student, step)
                marks = student.grade().marks
                held = {cell: bool(marks["sample", cell].hold) for cell in student.work}
                assert held == {cell: student.is_held(cell) for cell in student.work}
