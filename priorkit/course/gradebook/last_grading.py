"""What grading found in a submission, and whether that was the work that is there now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from priorkit.course.gradebook import records
from priorkit.course.gradebook.marks import CellKey, GradedCell, Mark
from priorkit.course.layout import Course
from priorkit.course.submissions.folders import TIMESTAMP_NAME
from priorkit.course.submissions.reading import cells_in, grading_of
from priorkit.course.submissions.receipts import RECEIPT_NAME
from priorkit.teaching.judging.verdict import LOOKS, Verdict, verdicts_in
from priorkit.teaching.notebooks.cells import CHECK, checked_exercise

_Cells = list[dict[str, Any]]


@dataclass(frozen=True)
class LastGrading:
    """`current`: the marks are of the files in `submitted/`. `verdicts` are by exercise.

    `record` is None where it was nbgrader that graded last.
    """

    current: bool
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    record: records.Record | None = None
    attention: Sequence[str] = ()


def read_last_grading(
    course: Course,
    assignment: str,
    student: str,
    cells: Sequence[GradedCell],
    marks: Mapping[CellKey, Mark],
) -> LastGrading:
    """From the record of `priorkit grade`, or else from what `nbgrader autograde` left."""
    submitted = course.folder("submitted", assignment, student)
    autograded = course.folder("autograded", assignment, student)
    record = records.read_record(course, assignment, student)
    if record is None:
        return _left_by_nbgrader(submitted, autograded, cells, marks)
    verdicts = {verdict.exercise: verdict for verdict in record.reports}
    current = not submitted.exists() or records.is_current(course, assignment, record)
    has_marks = any(mark.auto is not None for mark in marks.values())
    agrees = current and record.graded == has_marks and _agree(verdicts, cells, marks)
    if not (agrees or record.interrupted):
        recorded = records.record_path(course, assignment, student).stat().st_mtime_ns
        if any(path.stat().st_mtime_ns > recorded for path in autograded.glob("*.ipynb")):
            # nbgrader has graded it again since.
            return _left_by_nbgrader(submitted, autograded, cells, marks)
    return LastGrading(current, verdicts, record)


def _left_by_nbgrader(
    submitted: Path, autograded: Path, cells: Sequence[GradedCell], marks: Mapping[CellKey, Mark]
) -> LastGrading:
    names = {cell.notebook for cell in cells}
    graded = {name: cells_in(_bytes_of(autograded / f"{name}.ipynb")) for name in names}
    verdicts = {each.exercise: each for found in graded.values() for each in _verdicts(found)}
    if not submitted.exists():
        return LastGrading(current=True, verdicts=verdicts)
    current = (
        any(graded.values())
        and _agree(verdicts, cells, marks)
        and all(_same_answers(submitted / f"{name}.ipynb", graded[name]) for name in graded)
        # nbgrader copies every file that is not a notebook.
        and all(
            _bytes_of(submitted / name) == _bytes_of(autograded / name)
            for name in (RECEIPT_NAME, TIMESTAMP_NAME)
            if name == TIMESTAMP_NAME or (autograded / name).exists()
        )
    )
    return LastGrading(current, verdicts, attention=_unrecognised(graded, cells))


def _unrecognised(graded: Mapping[str, _Cells], cells: Sequence[GradedCell]) -> list[str]:
    found = {
        (name, str(grading_of(cell).get("grade_id"))) for name in graded for cell in graded[name]
    }
    if lost := [cell.id for cell in cells if cell.key not in found]:
        return [f"nbgrader did not find {len(lost)} of the graded cells. `priorkit grade` can."]
    return []


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _same_answers(submitted: Path, graded: _Cells) -> bool:
    """nbgrader restores locked cells, and leaves the others as the student wrote them."""

    def restored(cell: dict[str, Any]) -> bool:
        grading = grading_of(cell)
        return not grading.get("solution") and any(map(grading.get, ("locked", "grade", "task")))

    ids = {str(grading_of(cell).get("grade_id")) for cell in graded if restored(cell)}
    cells = cells_in(_bytes_of(submitted))
    theirs = [cell for cell in cells if str(grading_of(cell).get("grade_id")) not in ids]
    return [c["source"] for c in theirs] == [c["source"] for c in graded if not restored(c)]


def _verdicts(cells: _Cells) -> list[Verdict]:
    """Under nbgrader these come from the student's kernel, so they may be malformed."""
    found = []
    for cell in cells:
        try:
            exercise = checked_exercise(cell)  # type: ignore[arg-type]
            for verdict in verdicts_in(cell) if exercise else []:
                marked = replace(verdict, points=float(grading_of(cell)["points"]))
                sound = marked.status in LOOKS and (marked.score or 0.0) >= 0
                texts = (marked.misconception, marked.diagnosis, marked.message, marked.remark)
                if sound and marked.exercise == exercise and all(type(t) is str for t in texts):
                    found.append(marked)
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
            continue
    return found


def _agree(
    verdicts: Mapping[str, Verdict], cells: Sequence[GradedCell], marks: Mapping[CellKey, Mark]
) -> bool:
    """Whether the gradebook holds these reports' scores: an interrupted run may not have."""
    for cell in cells:
        mark, verdict = marks.get(cell.key), verdicts.get(cell.id.removeprefix(CHECK))
        if verdict and mark and mark.auto is not None:
            # Changing an exercise's points rescales its marks, which rounds them a second time.
            score = replace(verdict, points=cell.points).score
            if score is None or abs(score - mark.auto) > 0.011 + 0.01 * cell.points:
                return False
    return True
