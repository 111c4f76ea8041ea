"""Which column of a gradebook is the assignment's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from priorkit.course.lms.csv_file import Row
from priorkit.course.lms.export.sheet import EXEMPT, UNGRADED, Person
from priorkit.course.names import words
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable


@dataclass(frozen=True)
class WantedColumn:
    """The assignment to find a column for. `others` are the course's other assignments."""

    name: str
    title: str
    others: Sequence[str] = ()
    column: str | None = None


@dataclass(frozen=True)
class Heading:
    """A column of marks: the words of its title, and the LMS's number for it if it shows one."""

    title: tuple[str, ...]
    number: str = ""


def choose_column(
    header: Row, headings: Mapping[int, Heading], people: Sequence[Person], wanted: WantedColumn
) -> tuple[int, str]:
    """The column, and the `doubt` of a `GradeSheet`."""
    if not headings:
        raise PriorkitError(
            "It has no column of points for any assignment. Make and publish the assignment in "
            "the LMS, then export the gradebook again."
        )
    titles = {column: heading.title for column, heading in headings.items()}
    if wanted.column is not None:
        asked = words(wanted.column)
        found = [c for c in titles if asked in (words(header[c]), (headings[c].number,))]
        found = found or [c for c in titles if asked == titles[c]]
    else:
        ours = [name for name in (words(wanted.name), words(wanted.title)) if name]
        found = [column for column, title in titles.items() if title in ours]
        if not found:
            found = _guesses(titles, ours, wanted)
            if len(found) == 1 and any(_is_mark(each.row[found[0]]) for each in people):
                return found[0], (
                    f"No column is named {wanted.name!r}, and {printable(header[found[0]])!r} "
                    f"already holds marks. {_choice(header, headings, list(titles))}"
                )
    if len(found) == 1:
        return found[0], ""
    fault = "More than one column could be" if found else "No column is named"
    choice = _choice(header, headings, found or list(titles))
    raise PriorkitError(f"{fault} {wanted.column or wanted.name!r}. {choice}")


def _choice(header: Row, headings: Mapping[int, Heading], columns: Sequence[int]) -> str:
    listed = "".join(f"\n  {printable(header[column])}" for column in columns)
    or_number = " or --column NUMBER" if headings[columns[0]].number else ""
    return f'Choose one with --column "TITLE"{or_number}:{listed}'


def _is_mark(cell: str) -> bool:
    """Letter grades and "complete" are marks too."""
    return words(cell) not in (*EXEMPT, *UNGRADED)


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
