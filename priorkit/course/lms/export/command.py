"""`priorkit export`: marks out of the course, as a plain CSV file or in an LMS's own."""

import hashlib
import shutil
from pathlib import Path

from priorkit.course import files
from priorkit.course.feedback.catching_up import catch_feedback_up
from priorkit.course.gradebook.class_marks import Status, read_class_marks
from priorkit.course.gradebook.lateness import late_policy_notice
from priorkit.course.layout import Course
from priorkit.course.lms.export.canvas import WantedColumn
from priorkit.course.lms.export.filling import fill, read_sheet
from priorkit.course.lms.export.plain_csv import plain_csv
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.lock import is_read_only
from priorkit.errors import PriorkitError

_SUFFIXES = (".csv", ".tsv", ".txt")


def export(
    course: Course,
    assignment: str,
    out: Path,
    *,
    into: Path | None = None,
    column: str | None = None,
    out_of: float | None = None,
    unmarked_as_zero: bool = False,
) -> ExportSummary:
    """Write `out`. A student whose mark is not final gets none, never a zero."""
    if out.suffix.lower() not in _SUFFIXES:
        raise PriorkitError(f"The marks are written as CSV: give --out a name like {out.stem}.csv.")
    marks = read_class_marks(course, assignment)
    marks.require_submissions()
    if not marks.points:
        raise PriorkitError(f"{assignment} carries no points.")
    final: list[Status] = ["marked", "unmarked"] if unmarked_as_zero else ["marked"]
    if into is None:
        data, summary = plain_csv(marks, final, out_of)
    else:
        others = [name for name in course.settings.assignments if name != assignment]
        sheet = read_sheet(into, WantedColumn(assignment, marks.title, others, column))
        data, summary = fill(sheet, marks, final, out_of)
    if notice := late_policy_notice(course, assignment, marks.due):
        summary.notices.append(notice)
    kept = _write(course, out, data)
    summary.notices += catch_feedback_up(course, marks).splitlines()
    summary.headline = f"Wrote {out}: {summary.headline}."
    if kept:
        summary.headline += f" The file that it replaces is now {kept}."
    return summary


def _write(course: Course, out: Path, data: bytes) -> Path | None:
    """Write `out`, and return where a file that was already there is kept."""
    out, kept = out.resolve(), None
    with files.replacing(out) as partial:
        partial.write_bytes(data)
        if out.exists():
            shutil.copymode(out, partial)
            if (before := out.read_bytes()) and before != data:
                name = f"{out.stem}-{hashlib.sha256(before).hexdigest()[:8]}{out.suffix}"
                kept = _keep(course, out, name)
    return kept


def _keep(course: Course, out: Path, name: str) -> Path:
    """Copy `out` into the course, or beside itself if the course is read-only."""
    kept = course.state / "replaced" / name
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(out, kept)
    except OSError as error:
        if not is_read_only(error):
            raise
        return Path(shutil.copy2(out, out.with_name(name)))
    return kept.relative_to(course.root)
