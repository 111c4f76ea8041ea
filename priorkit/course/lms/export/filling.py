"""Marks and comments into the instructor's own file from the LMS."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from priorkit.course.gradebook.class_marks import Status, StudentResult
from priorkit.course.gradebook.marks import write_number
from priorkit.course.lms.csv_file import DELIMITERS, Table, read_text
from priorkit.course.lms.export import blackboard, brightspace, canvas, moodle
from priorkit.course.lms.export.columns import WantedColumn
from priorkit.course.lms.export.comments import Comments, with_comments
from priorkit.course.lms.export.import_rules import (
    NO_COLUMN_FOR_COMMENTS,
    advice_on_importing,
    encoded,
    importable,
)
from priorkit.course.lms.export.match_rows import Matches
from priorkit.course.lms.export.numbers import decimal_mark, read_number
from priorkit.course.lms.export.sheet import EXEMPT, UNGRADED, GradeSheet, Person
from priorkit.course.lms.export.summary import ExportSummary
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted, some

_HEADER_WITHIN = 50
_BEGINNING = 2**18
_DIFFERENT_MARKS, _SHARE = 4, 0.8
_GRADEBOOKS = [
    (brightspace.is_header, brightspace.read_sheet),
    (canvas.is_header, canvas.read_sheet),
    (blackboard.is_header, blackboard.read_sheet),
]


def read_sheet(path: Path, wanted: WantedColumn) -> GradeSheet:
    text, encoding = read_text(path)
    try:
        sheet = _understood(text, wanted)
        if not sheet.people:
            raise PriorkitError("It lists no students.")
        sheet.refuse_shifted_rows()
    except PriorkitError as error:
        raise PriorkitError(f"{path}: {error}") from error
    return replace(sheet, encoding=encoding)


def _understood(text: str, wanted: WantedColumn) -> GradeSheet:
    beginnings = []
    for delimiter in DELIMITERS:
        beginnings.append(Table.parse(text[:_BEGINNING], delimiter))
        for row in beginnings[-1].rows[:_HEADER_WITHIN]:
            for is_header, read in _GRADEBOOKS:
                if is_header(row):
                    return read(Table.parse(text, delimiter), row, wanted)
    found = [(table, place) for table in beginnings if (place := moodle.find_header(table))]
    if found:
        table, place = max(found, key=lambda each: len(each[1][0].raw))
        return moodle.read_sheet(Table.parse(text, table.delimiter), *place, wanted.column)
    raise PriorkitError(
        "It is neither a Canvas gradebook, which has the columns Student and ID, nor a Moodle "
        "grading worksheet, whose rows begin like 'Participant 123', nor the grades of Blackboard "
        "or Brightspace, which have a Username. Give the file as it was downloaded. In Moodle, "
        "that is the assignment's offline grading worksheet."
    )


def fill(
    sheet: GradeSheet,
    matches: Matches,
    summary: ExportSummary,
    comments: Comments,
    final: Collection[Status],
    out_of: float | None,
) -> tuple[bytes, str]:
    """The file with the marks of everyone whose status is among `final`, and what it holds."""
    if not matches.rows:
        raise PriorkitError(_nobody_matches(sheet, matches))
    filler = _Filler(sheet, summary, comments, out_of)
    for result in summary.marks.results:
        if result.student.id in matches.unmatched:
            heading = "Unmatched, so not in the file"
            summary.add(heading, f"{result.label}: {matches.unmatched[result.student.id]}")
        for person in matches.rows.get(result.student.id, []):
            written = filler.fill_row(person, result, result.status in final)
            # In Brightspace that is how everyone is matched.
            if written and result.student.id in matches.by_name and sheet.layout != "brightspace":
                summary.add("Matched by name alone", f"{result.label}: {person.label}")
    if sheet.doubt and not filler.found_our_marks():
        raise PriorkitError(sheet.doubt)
    taken = {person.row.line for people in matches.rows.values() for person in people}
    taken |= matches.in_doubt
    for person in sheet.people:
        if person.row.line not in taken and words(person.row[sheet.column]) not in EXEMPT:
            summary.add("No submission for these rows, so left alone", person.label)
    table = importable(sheet)
    summary.notices += advice_on_importing(sheet, table)
    if filler.has_comments_left:
        summary.notices.append(NO_COLUMN_FOR_COMMENTS[sheet.layout])
    return encoded(sheet, table.with_cells(filler.cells)), filler.description()


class _Filler:
    """`cells` are the new texts, by line and column."""

    def __init__(
        self, sheet: GradeSheet, summary: ExportSummary, comments: Comments, out_of: float | None
    ) -> None:
        self.comments = comments
        self.sheet, self.summary, self.points = sheet, summary, summary.marks.points
        self.maximum, stated = out_of or sheet.out_of(), sheet.stated_maximum
        if sheet.layout == "moodle" and stated and self.maximum > stated:
            raise PriorkitError(
                f"The worksheet is out of {stated:g}, and Moodle skips any mark above that. Leave "
                f"out --out-of, or set the maximum to {self.maximum:g} in Moodle and download it "
                "again."
            )
        if stated and self.maximum != stated:
            summary.notices.append(
                f"The marks are out of {self.maximum:g}, but {sheet.layout.title()} will show them "
                f"as out of {stated:g}, which is the file's maximum."
            )
        self.style = _style(sheet)
        self.cells: dict[int, dict[int, str]] = {}
        self.unchanged: list[float] = []
        self.commented, self.has_comments_left = 0, False

    def fill_row(self, person: Person, result: StudentResult, is_final: bool) -> bool:
        """Says whether the row got a mark."""
        summary, held = self.summary, person.row[self.sheet.column]
        for heading, quoted in person.cautions:
            summary.add(heading, f"{person.label}: {quoted}" if quoted else person.label)
        if words(held) in EXEMPT:
            summary.add("Excused or not assigned, so left alone", f"{person.label}: {held}")
            return False
        if not is_final:
            summary.withhold(result, f"The file still shows {held}." if read_number(held) else "")
            return False
        cells = self.cells.setdefault(person.row.line, {})
        text = write_number(self._scaled(result), *self.style)
        before, after = read_number(held), read_number(text)
        if before and after and before.value == after.value:
            self.unchanged.append(after.value)
        else:
            cells[self.sheet.column] = text
            if words(held) not in UNGRADED:
                summary.add("Replaced another mark", f"{person.label}: {held} is now {text}")
        cells |= self._comments(person, result)
        summary.give(result)
        return True

    def found_our_marks(self) -> bool:
        """Whether the column's marks agree with ours too well for chance, as after an export."""
        held = [e for e in self.sheet.people if read_number(e.row[self.sheet.column])]
        return len(set(self.unchanged)) >= _DIFFERENT_MARKS and len(self.unchanged) >= _SHARE * len(
            held
        )

    def _scaled(self, result: StudentResult) -> float:
        layout, add = self.sheet.layout, self.summary.add
        value = result.totals.score * self.maximum / self.points
        if layout == "moodle" and round(value, 2) > self.maximum:
            add("Cut to the maximum, as Moodle skips more", f"{result.label}: {value:.2f}")
            return self.maximum
        if layout == "brightspace" and round(value, 2) > (self.sheet.stated_maximum or value):
            add("Brightspace cuts these to the maximum, unless the item Can Exceed", result.label)
        if result.totals.penalty:
            twice = "; Canvas's own late policy, if it is on, takes off more"
            add("Late penalty taken off" + (twice if layout == "canvas" else ""), result.label)
        return value

    def _comments(self, person: Person, result: StudentResult) -> dict[int, str]:
        sheet, comments = self.sheet, self.comments.on(result)
        if sheet.layout == "blackboard":
            comments = [*self.comments.lost_marks(result), *comments]
        if sheet.comments is None:
            self.has_comments_left |= bool(comments) and sheet.layout in NO_COLUMN_FOR_COMMENTS
            return {}
        self.commented += bool(comments)
        held = person.row[sheet.comments]
        if (text := with_comments(held, comments)) == held:
            return {}
        if sheet.comment_format is None or person.row[sheet.comment_format] == "HTML":
            return {sheet.comments: text}
        return {sheet.comments: text, sheet.comment_format: "SMART_TEXT"}

    def description(self) -> str:
        scaling = "" if self.maximum == self.points else f", scaled from {self.points:g}"
        comments = f", with comments for {self.commented:,}" if self.commented else ""
        return (
            f"{counted(self.summary.given, 'mark')} out of {self.maximum:g}{scaling}{comments}, "
            f"in the {self.sheet.layout.title()} column {self.sheet.heading!r}"
        )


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
    if not any("--groups" in why for why in matches.unmatched.values()):
        advice += " If it is group work, collect it again with --groups FILE."
    reasons = some((f"{student}: {why}" for student, why in matches.unmatched.items()), 2)
    return f"No student matches a row of this {sheet.layout.title()} file ({reasons}).{advice}"
