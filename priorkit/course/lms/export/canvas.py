"""A gradebook that Canvas exported."""

import re

from priorkit.course.lms.csv_file import Row, Table
from priorkit.course.lms.export.columns import Heading, WantedColumn, choose_column
from priorkit.course.lms.export.numbers import is_scientific, plain_id, read_number
from priorkit.course.lms.export.sheet import GradeSheet, Person
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

_TITLE_AND_ID = re.compile(r"(.*?)[ _]*\(([0-9]+)\)", re.DOTALL)
_NAMES = ("student", "lastname", "firstname")
_LOGINS = ("sisuserid", "sisloginid", "integrationid")
_TOTAL = re.compile(r"\b(current|final|override) (score|points|grade)\b")


def is_header(row: Row) -> bool:
    headings = row.headings
    return "id" in headings and ("student" in headings or "lastname" in headings)


def read_sheet(table: Table, header: Row, wanted: WantedColumn) -> GradeSheet:
    headings = header.headings
    identifier = headings.index("id")
    names = [headings.index(each) for each in _NAMES if each in headings]
    logins = [headings.index(each) for each in _LOGINS if each in headings]
    people, points = [], None
    for row in table.rows:
        if row.line <= header.line or row[identifier] == header[identifier]:
            continue
        name = ", ".join(filter(None, (row[column] for column in names)))
        if is_scientific(row[identifier]):
            raise PriorkitError(
                f"Line {row.line}: a spreadsheet has shortened the ID to {row[identifier]}. "
                "Use the file as Canvas exported it."
            )
        ids = tuple(filter(None, (row[column] for column in logins)))
        if row[identifier] or ids:
            people.append(Person(row, plain_id(row[identifier]), printable(name), ids))
        elif words(name) == ("points", "possible"):
            points = row
    known = {identifier, *names, *logins}
    column, doubt = choose_column(
        header, _assignments(header, points, known, wanted), people, wanted
    )
    maximum = points[column] if points else ""
    return GradeSheet("canvas", table, header, people, column, maximum, doubt=doubt)


def _assignments(
    header: Row, points: Row | None, known: set[int], wanted: WantedColumn
) -> dict[int, Heading]:
    found = {}
    for column, heading in enumerate(header.cells):
        titled = _TITLE_AND_ID.fullmatch(heading)
        title = words(titled[1] if titled else heading)
        has_points = points and read_number(points[column])
        is_total = _TOTAL.search(" ".join(title))
        asked_for = wanted.column and words(wanted.column) == title
        if title and column not in known and not is_total and (titled or has_points or asked_for):
            found[column] = Heading(title, titled[2] if titled else "")
    return found
