"""An LMS's gradebook file, once it is understood: who is on each row, and where marks go."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from priorkit.course.lms.csv_file import Row, Table
from priorkit.course.lms.export.numbers import is_scientific, read_number
from priorkit.course.submissions.receipts import Layout
from priorkit.errors import PriorkitError

# The words of a cell that says that a student is excused, or was not set the assignment.
EXEMPT = (("ex",), ("excused",), ("exempt",), ("n", "a"))
# Those of one that has no mark yet.
UNGRADED = ((), ("needs", "grading"), ("needs", "marking"), ("in", "progress"))


@dataclass(frozen=True)
class Person:
    """One row. `number` is the LMS's own id, and `logins` are the other ids, as they are spelled.

    `cautions` are what the row says that an instructor should know, as headings and quotations.
    """

    row: Row
    number: str
    name: str
    logins: tuple[str, ...]
    identifier: str = ""
    cautions: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        return f"{self.name or self.number} (line {self.row.line})"


@dataclass(frozen=True)
class GradeSheet:
    """`maximum` is the cell that says what the assignment is out of, as it is spelled.

    `comments` is the column for the student's comments, and `comment_format` Blackboard's for their
    format. `doubt` is the refusal to give if the column, which is only a guess, holds other marks
    than ours.
    """

    layout: Layout
    table: Table
    header: Row
    people: Sequence[Person]
    column: int
    maximum: str
    comments: int | None = None
    comment_format: int | None = None
    doubt: str = ""
    encoding: str = "utf-8"

    @property
    def heading(self) -> str:
        return self.header[self.column]

    @property
    def stated_maximum(self) -> float | None:
        number = read_number(self.maximum)
        # Moodle never groups thousands, so its 100.000 is a hundred.
        clear = number and (self.layout == "moodle" or not number.ambiguous)
        return number.value if number and clear and number.value > 0 else None

    def out_of(self) -> float:
        if self.stated_maximum:
            return self.stated_maximum
        number = read_number(self.maximum)
        if number and number.ambiguous:
            fault = f"is {self.maximum!r}, which could have decimals or thousands"
        else:
            fault = f"is {self.maximum!r}, not a positive number" if self.maximum else "is missing"
        raise PriorkitError(
            f"The maximum of {self.heading!r} {fault}. Give it with --out-of, such as --out-of 100."
        )

    def refuse_shifted_rows(self) -> None:
        """A cell that was split at a comma would put the mark in its neighbour's column."""
        widths = Counter(len(person.row.raw) for person in self.people)
        columns = len(self.header.raw)
        usual = max(
            columns, min(width for width in widths if widths[width] == max(widths.values()))
        )
        for row in (person.row for person in self.people):
            if len(row.raw) > usual or any(row[extra] for extra in range(columns, len(row.raw))):
                raise PriorkitError(
                    f"Line {row.line} has {len(row.raw)} cells and the header has {columns}. "
                    f"A cell that holds {self.table.delimiter!r} needs quotes around it."
                )


def people_rows(table: Table, header: Row, keys: Sequence[int]) -> Iterator[Row]:
    """The rows below the header that have an id in one of the columns `keys`."""
    for row in table.rows:
        ids = [row[column].removeprefix("#") for column in keys]
        is_header_again = row[keys[0]] == header[keys[0]]
        # A footer has nothing beside it.
        if row.line <= header.line or is_header_again or not any(ids) or len(row.raw) == 1:
            continue
        for shortened in filter(is_scientific, ids):
            if "+" in shortened:
                raise PriorkitError(
                    f"Line {row.line}: a spreadsheet has shortened an id to {shortened}. "
                    "Use the file as it was exported."
                )
        yield row
