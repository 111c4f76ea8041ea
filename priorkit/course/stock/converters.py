"""`nbgrader autograde` and `generate_feedback`, and their buttons in formgrader.

nbgrader has no setting for the class that does either job. It has one for the exporter, which the
job makes before it touches any file. So each of these exporters takes over the job that made it.
"""

import fnmatch
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import NbGraderException

from priorkit.course.feedback.refresh import refresh_feedback
from priorkit.course.grading import ADD_THE_FLAG, grade_assignment
from priorkit.course.layout import CONFIG_NAME, Course
from priorkit.course.settings import FILE_NAME
from priorkit.course.stock.courses import Priorkit, course_of, in_formgrader
from priorkit.course.submissions.folders import folders_to_grade
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import some


class _TakingOver:
    """Mixed into an exporter, whose parent is the job."""

    def __init__(self, parent: Any, **arguments: Any) -> None:
        super().__init__(parent=parent, **arguments)  # type: ignore[call-arg]
        self.job = parent
        self._stock_conversion = parent.convert_notebooks
        parent.convert_notebooks = self._convert

    def do(self, course: Course, assignment: str, students: Sequence[str]) -> None:
        raise NotImplementedError

    def _convert(self) -> None:
        try:
            self._convert_all(course_of(self.job, self.job.coursedir))
        except (PriorkitError, OSError) as error:
            self.job.log.error("%s", error)
            self.job.refused = True
            raise NbGraderException(str(error)) from None

    def _convert_all(self, course: Course) -> None:
        pattern = self.job.coursedir.assignment_id
        names = fnmatch.filter(course.assignments(), pattern) or [pattern]
        left = set(Priorkit(config=course.config).left_to_nbgrader).intersection(names)
        if ours := left.intersection(course.settings.assignments):
            raise PriorkitError(
                f"Only priorkit can mark the exercises of {some(sorted(ours))}. Take that out of "
                f"c.Priorkit.left_to_nbgrader in {CONFIG_NAME}."
            )
        if len(left) == len(names):
            self._stock_conversion()
            return
        if left:
            raise PriorkitError(f"{some(sorted(left))} is left to nbgrader, so name it alone.")
        for name in names:
            course.require(name)
            if students := self._students(course, name):
                self._between_hooks(course, name, students)

    def _students(self, course: Course, assignment: str) -> list[str]:
        """Also those with no file named like a notebook, whom nbgrader passes over."""
        wanted = self.job.coursedir.student_id
        found = folders_to_grade(course, assignment)
        return [wanted] if wanted in found else fnmatch.filter(found, wanted)

    def _between_hooks(self, course: Course, assignment: str, students: Sequence[str]) -> None:
        """nbgrader calls an instructor's hooks once for each submission."""
        job = self.job
        notebooks = defaultdict(list, {Path(at): each for at, each in job.assignments.items()})
        folders = [Path(job._format_source(assignment, student)) for student in students]
        for folder in folders:
            job.notebooks = sorted(notebooks[folder])
            job.run_pre_convert_hook()
        self.do(course, assignment, students)
        for folder in folders:
            job.notebooks = sorted(notebooks[folder])
            job.run_post_convert_hook()


class Autograder(_TakingOver, NotebookExporter):
    def do(self, course: Course, assignment: str, students: Sequence[str]) -> None:
        settings, force = Priorkit(config=course.config), self.job.force
        self._refuse_what_cannot_be_done(course, students, settings)
        try:
            if in_formgrader(self.job):
                said = _grade_in_new_process(course, assignment, students, settings, force)
            else:
                said = grade_assignment(
                    course,
                    assignment,
                    students=students,
                    confined=not settings.unconfined,
                    container=settings.container,
                    force=force,
                ).text()
        except PriorkitError as error:
            advice = f"put `c.Priorkit.unconfined = True` in {CONFIG_NAME}"
            raise PriorkitError(str(error).replace(ADD_THE_FLAG, advice)) from error
        self.job.log.info("%s", said)

    def _refuse_what_cannot_be_done(
        self, course: Course, students: Sequence[str], settings: Priorkit
    ) -> None:
        if settings.container and settings.unconfined:
            raise PriorkitError(
                f"Set c.Priorkit.container or c.Priorkit.unconfined in {CONFIG_NAME}, not both."
            )
        if course.config.Execute.get("enabled") is False:
            raise PriorkitError(
                f"In a course with a {FILE_NAME}, marks never come from the outputs that a student "
                "saved. Leave out --no-execute."
            )
        if not self.job.create_student:
            with course.gradebook() as gradebook:
                enrolled = {student.id for student in gradebook.students}
            if unknown := [student for student in students if student not in enrolled]:
                raise PriorkitError(
                    f"Autograde.create_student is off, and the roster lacks {some(unknown)}."
                )


class FeedbackWriter(_TakingOver, HTMLExporter):
    def do(self, course: Course, assignment: str, students: Sequence[str]) -> None:
        self.job.log.info("%s", refresh_feedback(course, assignment, students, self.job.force))


def _grade_in_new_process(
    course: Course, assignment: str, students: Sequence[str], settings: Priorkit, force: bool
) -> str:
    """A server would go on marking with the plugins as they were when it first loaded them."""
    options = [f"--student={student}" for student in students]
    if settings.container:
        options.append("--container")
    if settings.unconfined:
        options.append("--unconfined")
    if force:
        options.append("--force")
    command = [sys.executable, "-P", "-X", "utf8", "-m", "priorkit", "grade", *options]
    done = subprocess.run(
        [*command, "--", assignment], cwd=course.root, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        raise PriorkitError(f"\n{done.stderr}".split("\nError: ")[-1].strip())
    return done.stdout.strip()
