"""A gradebook that Canvas exported."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from priorkit.course.lms.export.csv_file import Row, Table
from priorkit.course.lms.export.numbers import is_scientific, plain_id, read_number
from priorkit.course.lms.export.sheet import EXEMPT, GradeSheet, Person
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

_TITLE_AND_ID = re.compile(r"(.*?)[ _]*\(([0-9]+)\)", re.DOTALL)
_NAMES = ("student", "lastname", "firstname")
_LOGINS = ("sisuserid", "sisloginid", "integrationid")
_TOTAL = re.compile(r"\b(current|final|override) (score|points|grade)\b")


@dataclass(frozen=True)
class WantedColumn:
    """The assignment to find a column for. `others` are the course's other assignments."""

    name: str
    title: str
    others: Sequence[str] = ()
    column: str | None = None


def _headings(row: Row) -> list[str]:
    return ["".join(words(cell)) for cell in row.cells]


def is_header(row: Row) -> bool:
    headings = _headings(row)
    return "id" in headings and ("student" in headings or "lastname" in headings)


def read_sheet(table: Table, header: Row, wanted: WantedColumn) -> GradeSheet:
    headings = _headings(header)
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
        ids = frozenset(filter(None, (plain_id(row[column]) for column in logins)))
        if row[identifier] or ids:
            people.append(Person(row, plain_id(row[identifier]), printable(name), ids))
        elif words(name) == ("points", "possible"):
            points = row
    known = {identifier, *names, *logins}
    column = _column(header, points, people, known, wanted)
    return GradeSheet("canvas", table, header, people, column, points[column] if points else "")


def _column(
    header: Row, points: Row | None, people: Sequence[Person], known: set[int], wanted: WantedColumn
) -> int:
    titles, ids = {}, {}
    for column, heading in enumerate(header.cells):
        titled = _TITLE_AND_ID.fullmatch(heading)
        title = words(titled[1] if titled else heading)
        has_points = points and read_number(points[column])
        is_total = _TOTAL.search(" ".join(title))
        asked_for = wanted.column and words(wanted.column) == title
        if title and column not in known and not is_total and (titled or has_points or asked_for):
            titles[column], ids[column] = title, titled and titled[2]

    if wanted.column is not None:
        asked = words(wanted.column)
        found = [c for c in titles if asked in (words(header[c]), (ids[c],))]
        found = found or [c for c in titles if asked == titles[c]]
    else:
        ours = [name for name in (words(wanted.name), words(wanted.title)) if name]
        found = [column for column, title in titles.items() if title in ours]
        if not found:
            found = _guesses(titles, ours, wanted)
            # A guess is safe only if it can overwrite nothing.
            if len(found) == 1 and any(_is_mark(each.row[found[0]]) for each in people):
                raise PriorkitError(
                    f"No column is named {wanted.name!r}, and {printable(header[found[0]])!r} "
                    f"already holds marks. {_choice(header, ids, list(titles))}"
                )
    if len(found) == 1:
        return found[0]
    if not titles:
        raise PriorkitError(
            "It has no assignment columns. Make and publish the assignment in Canvas, then export "
            "the gradebook again."
        )
    fault = "More than one column could be" if found else "No column is named"
    choice = _choice(header, ids, found or list(titles))
    raise PriorkitError(f"{fault} {wanted.column or wanted.name!r}. {choice}")


def _choice(header: Row, ids: Mapping[int, str | None], columns: Sequence[int]) -> str:
    listed = "".join(f"\n  {printable(header[column])}" for column in columns)
    example = ids[columns[0]] or "TITLE"
    return f"Choose one by its title or its number, such as --column {example}:{listed}"


def _is_mark(cell: str) -> bool:
    """Letter grades and "complete" are marks too."""
    return bool(words(cell)) and words(cell) not in EXEMPT


def _guesses(
    titles: Mapping[int, tuple[str, ...]], ours: Sequence[tuple[str, ...]], wanted: WantedColumn
) -> list[int]:
    """The columns whose titles hold one of our names, or else the file's only assignment."""
    others = list(map(words, wanted.others))
    # `objective-extra` is another assignment of the course, not a way to write `objective`.
    longer = [other for other in others if _holds(other, words(wanted.name))]
    holding = [
        column
        for column, title in titles.items()
        if any(_holds(title, name) for name in ours)
        and not any(_holds(title, other) for other in longer)
    ]
    if holding or len(titles) > 1:
        return holding
    return [c for c, title in titles.items() if not any(_holds(title, other) for other in others)]


def _holds(title: Sequence[str], part: Sequence[str]) -> bool:
    """By whole words: "Subjective" does not hold "objective", nor "hw 12" "hw 1"."""
    return f" {' '.join(part)} " in f" {' '.join(title)} "
