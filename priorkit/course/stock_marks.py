"""The step of `nbgrader autograde` that records a check's mark from its report."""

from dataclasses import replace
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.preprocessors import SaveAutoGrades

from priorkit.teaching.cells import checked_exercise
from priorkit.teaching.report import reports_in


class SaveReportedGrades(SaveAutoGrades):  # type: ignore[misc]
    """Left to itself, nbgrader gives full marks to a silent test cell, and 0 to a grader error."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        exercise = checked_exercise(cell)
        score = _restate_mark(cell, exercise) if exercise else 0.0
        super().preprocess_cell(cell, resources, cell_index)
        if score is None:
            grade = self.gradebook.find_grade(
                cell.metadata.nbgrader.grade_id,
                self.notebook_id,
                self.assignment_id,
                self.student_id,
            )
            grade.auto_score, grade.needs_manual_grade = None, True
            self.gradebook.db.commit()
            self.log.error("Grader error: %s of %s is left unmarked", exercise, self.student_id)
        return cell, resources


def _restate_mark(cell: NotebookNode, exercise: str) -> float | None:
    """Leave the cell with outputs from which nbgrader reads exactly the report's score."""
    reports = [report for report in reports_in(cell) if report.exercise == exercise]
    if not reports and any(output.output_type == "error" for output in cell.outputs):
        return 0.0
    points = float(cell.metadata.nbgrader.points)
    score = replace(reports[-1], points=points).score if reports else 0.0
    cell.outputs = [output for output in cell.outputs if output.output_type == "display_data"]
    if score is not None:
        mark = {"text/plain": repr(score)}
        cell.outputs.append(
            new_output("execute_result", mark, execution_count=cell.execution_count)
        )
    return score
