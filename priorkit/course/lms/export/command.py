"""`priorkit export`: marks and feedback out of the course, in the files that an LMS takes."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from priorkit.course import files
from priorkit.course.feedback.catching_up import catch_feedback_up
from priorkit.course.gradebook.class_marks import ClassMarks, Status, read_class_marks
from priorkit.course.gradebook.lateness import late_policy_notice
from priorkit.course.gradebook.people import People, typed
from priorkit.course.gradebook.roster import rename, spaced_names
from priorkit.course.layout import Course
from priorkit.course.lms.export.columns import WantedColumn
from priorkit.course.lms.export.comments import Comments
from priorkit.course.lms.export.feedback_zip import (
    WHERE_TO_UPLOAD,
    ZIP_COMMENT,
    FeedbackZip,
    lms_of,
)
from priorkit.course.lms.export.filling import fill, read_sheet
from priorkit.course.lms.export.import_rules import WHERE_TO_IMPORT
from priorkit.course.lms.export.match_rows import Matches, match
from priorkit.course.lms.export.plain_csv import plain_csv
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.lock import course_lock, is_read_only
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import some

_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Wanted:
    """The options of the command. `students` narrows the zip of feedback."""

    out: Path | None = None
    into: Path | None = None
    feedback: Path | None = None
    students: Sequence[str] = ()
    column: str | None = None
    out_of: float | None = None
    unmarked_as_zero: bool = False


def export(course: Course, assignment: str, wanted: Wanted) -> ExportSummary:
    """A student whose mark is not final gets none, never a zero. A refusal writes neither file."""
    _check_names(wanted)
    marks = read_class_marks(course, assignment)
    marks.require_submissions()
    if not marks.points:
        raise PriorkitError(f"{assignment} carries no points.")
    each_student = marks.by_student()
    final: list[Status] = ["marked", "unmarked"] if wanted.unmarked_as_zero else ["marked"]
    summary, sheet, matches = ExportSummary(each_student), None, None
    if wanted.into:
        others = [name for name in course.settings.assignments if name != assignment]
        sheet = read_sheet(
            wanted.into, WantedColumn(assignment, marks.title, others, wanted.column)
        )
        matches = match(sheet, each_student.handed_in)
    if notice := late_policy_notice(course, assignment, marks.due):
        summary.notices.append(notice)
    with ExitStack() as stack:
        if wanted.out:
            comments = Comments(course, marks)
            data, what = (
                fill(sheet, matches, summary, comments, final, wanted.out_of)
                if sheet and matches
                else plain_csv(summary, comments, final, wanted.out_of)
            )
            stack.enter_context(_replacing(course, wanted.out, summary)).write_bytes(data)
            summary.written.append(f"Wrote {wanted.out}: {what}.")
            if sheet:
                where = WHERE_TO_IMPORT[sheet.layout]
                summary.uploads.append(f"Upload {wanted.out} to {sheet.layout.title()}: {where}")
        if wanted.feedback:
            lms = lms_of(marks, sheet)
            only = {_submission_of(each, marks) for each in wanted.students}
            if matches and lms == "canvas" and _learn_names(course, marks, matches):
                marks = read_class_marks(course, assignment)
            path = stack.enter_context(_replacing(course, wanted.feedback, summary))
            what = FeedbackZip(marks, lms, matches, summary).write(course, path, only)
            summary.written.append(f"Wrote {wanted.feedback}: {what}.")
            where = WHERE_TO_UPLOAD[lms]
            summary.uploads.append(f"Upload {wanted.feedback} to {lms.title()}: {where}")
    summary.notices += catch_feedback_up(course, marks).splitlines()
    return summary


def _learn_names(course: Course, marks: ClassMarks, matches: Matches) -> bool:
    """Canvas's zip runs a name's words together, and feedback should not. Says if any changed."""
    roster = {each.student.id: each.student for each in marks.handed_in}
    rows = {student: found[0].name for student, found in matches.rows.items() if student in roster}
    names = spaced_names(rows, roster)
    if not names or not os.access(course.root, os.W_OK):
        return False
    with course_lock(course), course.gradebook() as gradebook:
        rename(gradebook, names)
    return True


def _check_names(wanted: Wanted) -> None:
    out, feedback = wanted.out, wanted.feedback
    # Blackboard gives its tab-separated text the name of a workbook.
    suffixes = (*_SUFFIXES, wanted.into.suffix.lower()) if wanted.into else _SUFFIXES
    if out and out.suffix.lower() not in suffixes:
        raise PriorkitError(f"The marks are written as CSV: give --out a name like {out.stem}.csv.")
    if feedback and feedback.suffix.lower() != ".zip":
        raise PriorkitError(f"Give --feedback a name like {feedback.stem}.zip.")


def _submission_of(student: str, marks: ClassMarks) -> str:
    known = {
        (result.student.id, each.id): each.member or each.known_as(result.receipt)
        for result in marks.handed_in
        for each in (result.student, *result.members)
    }
    found = sorted({owner for owner, _ in People(known).find(typed(student))})
    if len(found) != 1:
        fault = f"could be any of {some(found)}" if found else "has handed in nothing"
        raise PriorkitError(f"{student!r} {fault}. Give --student an id from submitted/.")
    return found[0]


@contextmanager
def _replacing(course: Course, out: Path, summary: ExportSummary) -> Iterator[Path]:
    """A file to write in place of `out`. One that was there is kept, unless it is our own zip."""
    with files.replacing(target := out.resolve()) as partial:
        yield partial
        if target.exists():
            shutil.copymode(target, partial)
            if not filecmp.cmp(target, partial, shallow=False):
                before = target.read_bytes()
                if before and not before.endswith(ZIP_COMMENT):
                    name = f"{out.stem}-{hashlib.sha256(before).hexdigest()[:8]}{out.suffix}"
                    summary.notices.append(
                        f"The earlier {out} is now {_keep(course, target, name)}."
                    )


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
