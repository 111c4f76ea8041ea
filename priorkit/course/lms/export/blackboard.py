"""A Grade Center or Gradebook that Blackboard exported for working offline."""

import re

from priorkit.course.lms.csv_file import Row, Table
from priorkit.course.lms.export.columns import Heading, WantedColumn, choose_column
from priorkit.course.lms.export.sheet import GradeSheet, Person, people_rows
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

# Such as `Week 1 [Total Pts: 10 Score] |664617`, whose words follow the site's language.
_COLUMN = re.compile(
    r"(?P<title>.*)\[[^\[\]:]+:\s*(?P<about>[^\[\]]*)\]\s*(?:\|\s*(?P<number>[0-9]+))?", re.DOTALL
)
_POINTS = re.compile(r"([0-9][0-9.,]*)\s*(.*)")
_NOT_POINTS = {"percentage", "letter", "text", "complete"}
_USUAL_PLACES = {"lastname": 0, "firstname": 1, "username": 2, "studentid": 3}


def is_header(row: Row) -> bool:
    columns = list(filter(None, map(_COLUMN.fullmatch, row.cells)))
    if any(each["number"] for each in columns) and len(row.raw) > 1:
        return True
    return {"username", "lastaccess"} <= set(row.headings) or bool(
        columns and "username" in row.headings
    )


def read_sheet(table: Table, header: Row, wanted: WantedColumn) -> GradeSheet:
    titles = header.headings
    matches = {
        c: found for c, cell in enumerate(header.cells) if (found := _COLUMN.fullmatch(cell))
    }
    places = {each: titles.index(each) for each in _USUAL_PLACES if each in titles}
    if not places and min(matches) >= len(_USUAL_PLACES):
        start = next(column for column, title in enumerate(titles) if title)
        places = {each: start + place for each, place in _USUAL_PLACES.items()}
    if "username" not in places:
        raise PriorkitError("It has no column Username, by which Blackboard knows each row.")
    people = []
    for row in people_rows(table, header, [places["username"]]):
        last, first, username, number = (
            row[places[each]] if each in places else "" for each in _USUAL_PLACES
        )
        name = printable(", ".join(filter(None, (last, first))))
        people.append(Person(row, username, name, (username, number)))
    # A total has words before its points, as in "up to 100".
    points = {c: found for c in matches if (found := _POINTS.fullmatch(matches[c]["about"]))}
    headings = {c: Heading(words(matches[c]["title"]), matches[c]["number"] or "") for c in points}
    column, doubt = choose_column(header, headings, people, wanted)
    maximum, kind = points[column].groups()
    if _NOT_POINTS.intersection(words(kind)):
        raise PriorkitError(
            f"{printable(header[column])!r} is shown as {kind}, not as points. Set the column's "
            "primary display to Score in Blackboard, and download it again."
        )
    return GradeSheet(
        "blackboard",
        table,
        header,
        people,
        column,
        maximum,
        *_feedback_columns(header, column),
        doubt,
    )


def _feedback_columns(header: Row, column: int) -> tuple[int | None, int | None]:
    """The comment for the student and its format. Two columns of private notes come first."""
    for place in range(column + 1, len(header.raw)):
        if _COLUMN.fullmatch(header[place]):
            break
        if header.headings[place] == "feedbacktolearner":
            return place, place + 1 if words(header[place + 1]) == ("feedback", "format") else None
    return None, None
