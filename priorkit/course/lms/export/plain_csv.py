"""Marks as a plain CSV file, one row for each student."""

import csv
import io
from collections.abc import Collection

from priorkit.course.gradebook.class_marks import ClassMarks, Standing, Status, task_name
from priorkit.course.lms.export.summary import Summary
from priorkit.course.lms.numbers import write_number
from priorkit.course.lms.text import counted, printable

_COLUMNS = ["assignment", "student_id", "last_name", "first_name", "email", "lms_id", "score"]
_COLUMNS += ["max_score", "status", "points_so_far", "late", "late_penalty", "notes"]


def plain_csv(
    marks: ClassMarks, final: Collection[Status], out_of: float | None
) -> tuple[bytes, Summary]:
    """Only those whose status is among `final` have a score."""
    summary, text = Summary(marks), io.StringIO()
    scale = (out_of or marks.points) / marks.points
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *(inert(task_name(cell)) for cell in marks.cells)])
    for standing in marks.standings:
        if standing.status in final:
            summary.give(standing)
        else:
            summary.withhold(standing)
        writer.writerow(_row(marks, standing, standing.status in final, scale))
    summary.headline = f"{counted(summary.given, 'mark')} out of {marks.points * scale:g}"
    # Excel needs the byte-order mark to show accents.
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"), summary


def _row(marks: ClassMarks, standing: Standing, is_final: bool, scale: float) -> list[str]:
    def number(value: float | None, known: object = True) -> str:
        return write_number(value * scale) if known and value is not None else ""

    student = standing.student
    lms_id = (standing.receipt and standing.receipt.sender.number) or student.lms_id
    who = [marks.assignment, student.id, student.last_name, student.first_name, student.email]
    has_marks = any(mark.score is not None for mark in standing.marks.values())
    return [
        *map(inert, [*who, lms_id]),
        number(standing.score, is_final),
        number(marks.points),
        standing.status,
        number(standing.earned, has_marks),
        "yes" if standing.late else "",
        number(standing.penalty, has_marks),
        inert(" ".join(standing.attention)),
        *(number(standing.score_of(cell)) for cell in marks.cells),
    ]


def inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons.

    >>> inert("=1+1"), inert("a;@b"), inert("Jean-Luc")
    ("'=1+1", "a;'@b", 'Jean-Luc')
    """
    pieces = printable(text).split(";")
    return ";".join(
        f"'{piece}" if piece.lstrip('" ').startswith(tuple("=+-@＝＋－＠")) else piece
        for piece in pieces
    )
