"""The id that a student typed for their personal data, and whether it is the sender's."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from priorkit.course.names import spellings
from priorkit.course.submissions.match_cells import Cell
from priorkit.teaching.judging.case_studies.variants import normal_id
from priorkit.teaching.notebooks.cells import DATA
from priorkit.toolkit.wording import printable

NOT_THEIRS = "The id in the notebook is not one that the course knows for its sender"
MISSING = "No id is typed in the notebook"

_LITERAL = r"""("[^"\n]{0,200}"|'[^'\n]{0,200}'|\d{1,40})"""
_ASSIGNED = re.compile(
    rf"^ *student_id *(?:: *\w+ *)?= *(?:str)?\(?{_LITERAL}\)? *(?:[;#].*)?\r?$", re.MULTILINE
)
_PASSED = re.compile(
    rf"^[^#\n]{{0,200}}open_case\([^,()\n]{{1,80}}, *(?:\w+=)?{_LITERAL} *\)", re.M
)


@dataclass(frozen=True)
class Identity:
    """Ids as `normal_id` gives them. The data are those of `used`, which is `typed` if any is."""

    typed: str
    used: str
    notice: str = ""


def identity_of(cells: Sequence[Cell], sender: Sequence[str]) -> Identity:
    """`sender` holds every id and name that is known for them, the main one first.

    The id is read and not run, so that a student's code cannot choose other data unnoticed.
    """
    opened = next((at for at, cell in enumerate(cells) if _opens_data(cell)), len(cells))
    above, below = (_ids(_ASSIGNED, part) for part in (cells[:opened], cells[opened:]))
    typed = [*above[-1:], *below, *_ids(_PASSED, cells)]
    if not typed:
        used = normal_id(next(iter(sender), "")) or "unknown"
        return Identity(
            "", used, f"{MISSING}, so its case studies got the data for {_quoted(used)}."
        )
    foreign = next((each for each in typed if sender and not is_one_of(each, sender)), "")
    notice = (
        f"{NOT_THEIRS}: {_quoted(foreign)}. They were marked on the data for {_quoted(typed[0])}."
    )
    return Identity(typed[0], typed[0], notice if foreign else "")


def is_one_of(typed: str, known: Iterable[str]) -> bool:
    """Whatever its punctuation and leading zeros, and with or without an address's domain."""
    return any(_spellings(typed) & _spellings(each) for each in known)


def _spellings(name: str) -> set[str]:
    return {normal_id(name), *(each.lstrip("0") for each in spellings(name.partition("@")[0]))} - {
        ""
    }


def _opens_data(cell: Cell) -> bool:
    return cell.original is not None and cell.original.label.startswith(DATA)


def _ids(pattern: re.Pattern[str], cells: Sequence[Cell]) -> list[str]:
    code = (cell.content.source for cell in cells if cell.content.kind == "code")
    wanted = (source for source in code if "student_id" in source or "open_case" in source)
    found = (_value(literal) for source in wanted for literal in pattern.findall(source))
    return [each for each in map(normal_id, found) if each]


def _value(literal: str) -> object:
    try:
        return ast.literal_eval(literal)
    except (SyntaxError, ValueError):  # Such as a number with a leading zero.
        return literal.strip("\"'")


def _quoted(student_id: str) -> str:
    return f'"{printable(student_id[:80])}"'
