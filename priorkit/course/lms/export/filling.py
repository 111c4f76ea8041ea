"""Marks into the instructor's own Canvas gradebook or Moodle worksheet."""

from collections.abc import Collection
from pathlib import Path

from priorkit.course.gradebook.class_marks import ClassMarks, Status, StudentResult
from priorkit.course.gradebook.marks import write_number
from priorkit.course.lms.export import canvas, moodle
from priorkit.course.lms.export.csv_file import DELIMITERS, Table, read_text
from priorkit.course.lms.export.import_rules import advice_on_importing, importable
from priorkit.course.lms.export.match_rows import Matches, match
from priorkit.course.lms.export.numbers import decimal_mark, read_number
from priorkit.course.lms.export.sheet import EXEMPT, GradeSheet, Person
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted, some

_HEADER_WITHIN = 50
_BEGINNING = 2**18


def read_sheet(path: Path, wanted: canvas.WantedColumn) -> GradeSheet:
    text = read_text(path)
    try:
        sheet = _understood(text, wanted)
        if not sheet.people:
            raise PriorkitError("It lists no students.")
        sheet.refuse_shifted_rows()
    except PriorkitError as error:
        raise PriorkitError(f"{path}: {error}") from error
    return sheet


def _understood(text: str, wanted: canvas.WantedColumn) -> GradeSheet:
    beginnings = [Table.parse(text[:_BEGINNING], delimiter) for delimiter in DELIMITERS]
    for table in beginnings:
        if header := next(filter(canvas.is_header, table.rows[:_HEADER_WITHIN]), None):
            return canvas.read_sheet(Table.parse(text, table.delimiter), header, wanted)
    found = [(table, place) for table in beginnings if (place := moodle.find_header(table))]
    if found:
        table, place = max(found, key=lambda each: len(each[1][0].raw))
        return moodle.read_sheet(Table.parse(text, table.delimiter), *place, wanted.column)
    raise PriorkitError(
        "It is neither a Canvas gradebook, which has the columns Student and ID, nor a Moodle "
        "grading worksheet, whose rows begin like 'Participant 123'. In Moodle, switch on the "
        "assignment's offline grading worksheet, download that, and keep its columns in order."
    )


def fill(
    sheet: GradeSheet, marks: ClassMarks, final: Collection[Status], out_of: float | None
) -> tuple[bytes, ExportSummary]:
    """The file with the marks of everyone whose status is among `final`."""
    maximum, stated = out_of or sheet.out_of(), sheet.stated_maximum
    if sheet.layout == "moodle" and stated and maximum > stated:
        raise PriorkitError(
            f"The worksheet is out of {stated:g}, and Moodle skips any mark above that. Leave out "
            f"--out-of, or set the maximum to {maximum:g} in Moodle and download it again."
        )
    matches = match(sheet, marks.handed_in)
    if not matches.rows:
        raise PriorkitError(_nobody_matches(sheet, matches))
    mark, padded = _style(sheet)
    summary, values = ExportSummary(marks), {}
    for result in marks.results:
        if result.student.id in matches.unmatched:
            heading = "Unmatched, so not in the file"
            summary.add(heading, f"{result.label}: {matches.unmatched[result.student.id]}")
        for person in matches.rows.get(result.student.id, []):
            held = person.row[sheet.column]
            for heading, quoted in person.cautions:
                summary.add(heading, f"{person.label}: {quoted}" if quoted else person.label)
            if words(held) in EXEMPT:
                summary.add("Excused or not assigned, so left alone", f"{person.label}: {held}")
            elif result.status not in final:
                summary.withhold(
                    result, f"The file still shows {held}." if read_number(held) else ""
                )
            else:
                value = _scaled(sheet, marks, result, maximum, summary)
                text = write_number(value, mark, padded)
                if _differs(person, sheet.column, text, summary):
                    values[person.row.line] = text
                summary.give(result)
                if result.student.id in matches.by_name:
                    summary.add("Matched by name alone", f"{result.label}: {person.label}")
    taken = {person.row.line for people in matches.rows.values() for person in people}
    for person in sheet.people:
        if person.row.line not in taken and words(person.row[sheet.column]) not in EXEMPT:
            summary.add("No submission for these rows, so left alone", person.label)
    scaling = "" if maximum == marks.points else f", scaled from {marks.points:g}"
    summary.headline = (
        f"{counted(summary.given, 'mark')} out of {maximum:g}{scaling}, "
        f"in the {sheet.layout.title()} column {sheet.heading!r}"
    )
    if stated and maximum != stated:
        summary.notices.append(
            f"The marks are out of {maximum:g}, but {sheet.layout.title()} will show them as out "
            f"of {stated:g}, which is the file's maximum."
        )
    table = importable(sheet)
    summary.notices += advice_on_importing(sheet, table)
    return table.with_column(sheet.column, values), summary


def _scaled(
    sheet: GradeSheet,
    marks: ClassMarks,
    result: StudentResult,
    maximum: float,
    summary: ExportSummary,
) -> float:
    value = result.totals.score * maximum / marks.points
    if sheet.layout == "moodle" and round(value, 2) > maximum:
        summary.add("Cut to the maximum, as Moodle skips more", f"{result.label}: {value:.2f}")
        return maximum
    if sheet.layout == "canvas" and result.totals.penalty:
        heading = "Late penalty taken off; Canvas's own late policy, if it is on, takes off more"
        summary.add(heading, result.label)
    return value


def _differs(person: Person, column: int, text: str, summary: ExportSummary) -> bool:
    held = person.row[column]
    before, after = read_number(held), read_number(text)
    if before and after and before.value == after.value:
        return False
    if held not in ("", "-"):
        summary.add("Replaced another mark", f"{person.label}: {held} is now {text}")
    return True


def _style(sheet: GradeSheet) -> tuple[str, bool]:
    """The file's decimal mark, and whether it writes 10 as 10.00."""
    nearest = [sheet.maximum, *(person.row[sheet.column] for person in sheet.people)]
    last = max(sheet.column, 1) - 1
    others = (cell for row in sheet.table.rows for cell in row.cells[last:])
    mark = decimal_mark(nearest) or decimal_mark(others)
    maximum = read_number(sheet.maximum)
    padded = bool(maximum and maximum.mark and sheet.maximum.endswith("0"))
    return mark or ("," if sheet.table.delimiter == ";" else "."), padded


def _nobody_matches(sheet: GradeSheet, matches: Matches) -> str:
    advice = (
        " Participant ids differ between assignments: is it this assignment's worksheet?"
        if sheet.layout == "moodle"
        else " Is it this course's gradebook?"
    )
    reasons = some((f"{student}: {why}" for student, why in matches.unmatched.items()), 2)
    return f"No student matches a row of this {sheet.layout.title()} file ({reasons}).{advice}"
