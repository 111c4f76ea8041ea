"""The grades that Brightspace exported."""

import re

from priorkit.course.lms.csv_file import Row, Table
from priorkit.course.lms.export.columns import Heading, WantedColumn, choose_column
from priorkit.course.lms.export.sheet import GradeSheet, Person, people_rows
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

LAST_HEADING = "endoflineindicator"
_KEYS = ("orgdefinedid", "username")
_COLUMN = re.compile(r"(.*?)[\s_]+Points[\s_]+Grade\s*(<.*>)?", re.DOTALL | re.IGNORECASE)
_MAXIMUM = re.compile(r"Max[\s_]*Points:\s*([0-9][0-9.,]*)", re.IGNORECASE)


def is_header(row: Row) -> bool:
    has_key = bool(set(_KEYS).intersection(row.headings))
    return has_key and (LAST_HEADING in row.headings or any(map(_COLUMN.fullmatch, row.cells)))


def read_sheet(table: Table, header: Row, wanted: WantedColumn) -> GradeSheet:
    def places(*wanted_titles: str) -> list[int]:
        return [titles.index(each) for each in wanted_titles if each in titles]

    titles = header.headings
    keys, names, emails = places(*_KEYS), places("lastname", "firstname"), places("email")
    people = []
    for row in people_rows(table, header, keys):
        ids = tuple(filter(None, (row[column].removeprefix("#") for column in keys + emails)))
        name = printable(", ".join(filter(None, (row[column] for column in names))))
        people.append(Person(row, ids[0], name, ids))
    matches = {
        c: found for c, cell in enumerate(header.cells) if (found := _COLUMN.fullmatch(cell))
    }
    if not matches:
        raise PriorkitError(
            "No column's heading ends in 'Points Grade'. Export the grades again from "
            "Brightspace, with Points grade and the assignment's grade item ticked."
        )
    headings = {column: Heading(words(found[1])) for column, found in matches.items()}
    column, doubt = choose_column(header, headings, people, wanted)
    maximum = _MAXIMUM.search(matches[column][2] or "")
    return GradeSheet(
        "brightspace", table, header, people, column, maximum[1] if maximum else "", doubt=doubt
    )
