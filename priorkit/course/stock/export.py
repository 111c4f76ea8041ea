"""`nbgrader export`: its own columns, with the marks that `priorkit export` gives."""

import csv
from pathlib import Path
from typing import Any

from nbgrader.plugins import CsvExportPlugin
from traitlets.utils.importstring import import_item

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult, read_class_marks
from priorkit.course.gradebook.marks import write_number
from priorkit.course.layout import Course
from priorkit.course.lms.export.plain_csv import formula_safe
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.stock.courses import course_of
from priorkit.errors import PriorkitError

_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class FinalMarks(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's own exporter counts a mark that has yet to be given as 0."""

    def export(self, gradebook: Any) -> None:
        try:
            course = course_of(self, self.parent.coursedir)
            if (chosen := _chosen_exporter(course)) is not FinalMarks:
                chosen(parent=self.parent).export(gradebook)
                return
            self._write(course, gradebook)
        except (PriorkitError, OSError) as error:
            self.parent.fail("%s", error)

    def _write(self, course: Course, gradebook: Any) -> None:
        rows: list[Any] = [_COLUMNS]
        students = set(map(str, self.student))
        for assignment in gradebook.assignments:
            if self.assignment and assignment.name not in map(str, self.assignment):
                continue
            marks = read_class_marks(course, assignment.name).by_student()
            times = {each.student_id: each.timestamp for each in assignment.submissions}
            summary = ExportSummary(marks)
            for result in marks.results:
                if students and result.student.id not in students:
                    continue
                rows.append(_row(marks, result, times.get(result.student.id)))
                if result.status not in ("marked", "no submission"):
                    summary.withhold(result)
            if summary.lists:
                self.log.warning("%s:\n%s", assignment.name, "\n".join(summary.listed()))
        out = Path(self.to or "grades.csv")
        with out.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
        self.log.info("Exported grades to %s", out)


def _chosen_exporter(course: Course) -> Any:
    """`nbgrader_config.json` wins over the Python file, in which an instructor may name another."""
    chosen = Course(course.root).config.ExportApp.get("plugin_class", FinalMarks)
    return import_item(chosen) if isinstance(chosen, str) else chosen


def _row(marks: ClassMarks, result: StudentResult, timestamp: object) -> list[object]:
    student = result.student
    who = (student.id, student.last_name, student.first_name, student.email)
    scores: list[object] = ["", "", ""]
    # As in any nbgrader course, a student who handed in nothing has 0.
    if result.status in ("marked", "no submission"):
        totals = result.totals
        scores = [float(write_number(e)) for e in (totals.earned, totals.penalty, totals.score)]
    return [marks.assignment, marks.due, timestamp, *map(formula_safe, who), *scores, marks.points]
