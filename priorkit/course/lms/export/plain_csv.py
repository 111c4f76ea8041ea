"""Marks as a plain CSV file, one row for each student."""

import csv
import io
from collections.abc import Collection

from priorkit.course.gradebook.class_marks import ClassMarks, Status, StudentResult
from priorkit.course.gradebook.marks import write_number
from priorkit.course.lms.export.comments import Comments
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.toolkit.wording import counted, printable

_COLUMNS = ["assignment", "student_id", "last_name", "first_name", "email", "lms_id", "score"]
_COLUMNS += ["max_score", "status", "points_so_far", "late", "late_penalty", "notes"]
_LAST_COLUMNS = ["group", "comments"]


def plain_csv(
    summary: ExportSummary, comments: Comments, final: Collection[Status], out_of: float | None
) -> tuple[bytes, str]:
    """The file and what it holds. Only those whose status is among `final` have a score."""
    marks, text = summary.marks, io.StringIO()
    scale = (out_of or marks.points) / marks.points
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *(formula_safe(cell.task) for cell in marks.cells), *_LAST_COLUMNS])
    for result in marks.results:
        if result.status in final:
            summary.give(result)
        else:
            summary.withhold(result)
        said = " | ".join(" ".join(each.split()) for each in comments.on(result))
        writer.writerow([*_row(marks, result, result.status in final, scale), formula_safe(said)])
    what = f"{counted(summary.given, 'mark')} out of {marks.points * scale:g}"
    # Excel needs the byte-order mark to show accents.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"), what


def _row(marks: ClassMarks, result: StudentResult, is_final: bool, scale: float) -> list[str]:
    def number(value: float | None, known: object = True) -> str:
        return write_number(value * scale) if known and value is not None else ""

    student = result.student
    own = result.receipt.submitter if result.receipt and not student.member else None
    lms_id = (own and (own.user_id or own.number)) or student.lms_id
    who = [marks.assignment, student.id, student.last_name, student.first_name, student.email]
    has_marks = any(mark.score is not None for mark in result.marks.values())
    return [
        *map(formula_safe, [*who, lms_id]),
        number(result.totals.score, is_final),
        number(marks.points),
        result.status,
        number(result.totals.earned, has_marks),
        "yes" if result.late else "",
        number(result.totals.penalty, has_marks),
        formula_safe(" ".join(result.attention)),
        *(number(result.score_of(cell)) for cell in marks.cells),
        formula_safe(result.receipt.group if result.receipt else ""),
    ]


def formula_safe(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons.

    >>> formula_safe("=1+1"), formula_safe("a;@b"), formula_safe("Jean-Luc")
    ("'=1+1", "a;'@b", 'Jean-Luc')
    """
    pieces = printable(text).split(";")
    return ";".join(
        f"'{piece}" if piece.lstrip('" ').startswith(tuple("=+-@＝＋－＠")) else piece
        for piece in pieces
    )
