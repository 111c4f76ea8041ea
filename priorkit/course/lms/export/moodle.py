"""A grading worksheet that Moodle exported, in any language.

Its headings are translated, but its shape is not: each row begins with a word and the participant
id, and the grade stands just before the maximum, which is the same on every row.
"""

import re
from collections.abc import Iterator, Sequence

from priorkit.course.lms.csv_file import Row, Table
from priorkit.course.lms.export.numbers import plain_id, read_number
from priorkit.course.lms.export.sheet import GradeSheet, Person
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

_PARTICIPANT = re.compile(r"([^0-9@=]*[^0-9@=\s.,+-])\s*([0-9]+)")
_DATE = re.compile(r"^-$|\d{4}.*\d\D{1,3}\d\d")
_FEWEST_COLUMNS = 4
_STATUS = {(word,) for word in ("status", "statut", "estado", "estatus", "stato", "estat", "stav")}
_NO = {"no", "nein", "non", "nee", "não", "nej", "nei", "ei", "nie", "ne", "nem", "nu", "hayır"}
_NO |= {"нет", "ні", "όχι", "לא", "لا", "否", "いいえ", "아니오"}


def find_header(table: Table) -> tuple[Row, int] | None:
    """The header, and the column of participant ids."""
    rows = [row for row in table.rows if not row.is_blank]
    for index, header in enumerate(rows[:50]):
        headings = [words(cell) for cell in header.cells]
        if ("identifier",) in headings and ("grade",) in headings:
            return header, headings.index(("identifier",))
        if sum(map(bool, headings)) >= _FEWEST_COLUMNS and rows[index + 1 :]:
            first = next(column for column, heading in enumerate(headings) if heading)
            if _PARTICIPANT.fullmatch(rows[index + 1][first]):
                return header, first
    return None


def read_sheet(table: Table, header: Row, identifier: int, asked: str | None) -> GradeSheet:
    found = [
        (row, match[2])
        for row in table.rows
        if row.line > header.line and (match := _PARTICIPANT.fullmatch(row[identifier]))
    ]
    # A footer such as "Page 1" has the look of an id, but nothing beside it.
    found = [(row, number) for row, number in found if sum(map(bool, row.cells)) > 1]
    if not found:
        raise PriorkitError(f"No cell under {header[identifier]!r} is like 'Participant 123'.")
    rows = [row for row, _ in found]
    grade, maximum = _grade_columns(header, rows, identifier, asked)
    headings = [words(cell) for cell in header.cells]
    name = headings.index(("full", "name")) if ("full", "name") in headings else identifier + 1
    details = [column for column in range(grade) if column != name]
    status = next((column for column in range(grade) if headings[column] in _STATUS), grade - 1)
    people = [
        Person(
            row,
            plain_id(number),
            "" if name == status else printable(row[name]),  # Anonymous marking shows none.
            tuple(filter(None, (row[column] for column in details))),
            row[identifier],
            tuple(_cautions(row, status, maximum)),
        )
        for row, number in found
    ]
    comments = _comments_column(header, rows, maximum)
    sheet = GradeSheet("moodle", table, header, people, grade, rows[0][maximum], comments)
    sheet.refuse_shifted_rows()
    for row in rows:
        if _value(row[maximum]) != _value(sheet.maximum):
            raise PriorkitError(
                f"The maximum is {sheet.maximum!r} on line {rows[0].line} but {row[maximum]!r} on "
                f"line {row.line}. Download the worksheet again."
            )
    return sheet


def _comments_column(header: Row, rows: Sequence[Row], maximum: int) -> int | None:
    """In any language it comes last, after "Last modified (grade)", which is never empty."""
    headings = header.headings
    if "identifier" in headings:
        return headings.index("feedbackcomments") if "feedbackcomments" in headings else None

    def holds_dates(column: int) -> bool:
        return all(_DATE.search(row[column]) for row in rows)

    last = max(column for column, heading in enumerate(headings) if heading)
    return last if last > maximum + 3 and holds_dates(last - 1) and not holds_dates(last) else None


def _cautions(row: Row, status: int, maximum: int) -> Iterator[tuple[str, str]]:
    """In any language, a draft's status has brackets, and a late one's says by how much."""
    said = printable(row[status])
    state, _, rest = said.partition(" - ")
    if re.search("[(（]", state) or words(state)[:1] in (("draft",), ("reopened",)):
        yield "Not handed in for marking, as far as Moodle knows", said
    if re.search(r"\d", rest):
        yield "Late or given an extension, as Moodle says", said
    # "Grade can be changed" follows the maximum, or the state of the marking workflow after that.
    if any(row[column].casefold() in _NO for column in (maximum + 1, maximum + 2)):
        yield "Locked in Moodle, which will skip these marks", ""


def _value(text: str) -> float | None:
    number = read_number(text)
    return number.value if number else None


def _grade_columns(
    header: Row, rows: Sequence[Row], identifier: int, asked: str | None
) -> tuple[int, int]:
    headings = [words(cell) for cell in header.cells]
    if ("scale",) in headings:
        raise PriorkitError("It is graded on a scale. Set the grade's type to Point in Moodle.")
    name = words(asked or "grade")
    if headings.count(name) == 1:
        grade, english = headings.index(name), ("maximum", "grade")
        return grade, headings.index(english) if english in headings else grade + 1
    candidates = [
        column
        for column in range(identifier + 1, len(headings) - 1)
        if headings[column] and _is_grade_column(column, rows)
    ]
    if len(candidates) == 1 and asked is None:
        return candidates[0], candidates[0] + 1
    listed = ", ".join(repr(printable(cell)) for cell in header.cells if cell)
    fault = f"No one column is named {asked!r}" if asked else "Its grade column is not clear"
    raise PriorkitError(
        f"{fault}. A Moodle worksheet has it just before the maximum grade, which is a number. "
        f"Name it with --column, from: {listed}."
    )


def _is_grade_column(column: int, rows: Sequence[Row]) -> bool:
    maxima = {_value(row[column + 1]) for row in rows}
    if len(maxima) > 1 or not next(iter(maxima)):
        return False
    holds_marks = all(row[column] in ("", "-") or read_number(row[column]) for row in rows)
    # Were everyone's grade the same, an empty column before it would pass the tests above.
    return holds_marks and not any(read_number(row[column + 2]) for row in rows)
