"""The summary at the end of an assignment."""

from collections.abc import Sequence
from typing import NamedTuple

from priorkit.teaching.judging.verdict import LOOKS, Status, panel, paragraph
from priorkit.toolkit.tables import html_table, text_table

CHANGED = "Changed since its check"
_NAME_REUSED = (
    "If an answer still shows as changed after that, a later cell reuses its name, or the name of "
    "a helper or variable that it needs. Rename one of the two."
)


class ExerciseProgress(NamedTuple):
    """How one exercise stands. Its `score` is None if no check of it counts."""

    name: str
    symbol: str
    words: str
    score: float | None
    points: float
    status: Status | None = None


def progress_table(rows: Sequence[ExerciseProgress]) -> dict[str, str]:
    headline = _headline(rows)
    cells = [(f"{row.symbol} {row.name}", row.words, _marks(row)) for row in rows]
    finished = rows and all(row.status == "passed" for row in rows)
    colour = LOOKS["passed" if finished else "not-attempted"][2]
    notes = [_NAME_REUSED] if any(row.words == CHANGED for row in rows) else []
    html = panel(f"<b>{headline}</b>" + "".join(map(paragraph, notes)), colour)
    html += html_table(cells)
    return {
        "text/plain": "\n".join([headline, *notes, text_table(cells)]).rstrip(),
        "text/html": html,
    }


def _marks(row: ExerciseProgress) -> str:
    return f"{'?' if row.score is None else format(row.score, 'g')} / {row.points:g}"


def _headline(rows: Sequence[ExerciseProgress]) -> str:
    unknown = [row for row in rows if row.score is None]
    if unknown and all(row.status == "grader-error" for row in unknown):
        return "There is no total, because of a grader error. Please tell your instructor."
    if unknown or not rows:
        return "No total yet: run the checks again, with Run → Run All Cells."
    solved = sum(row.status == "passed" for row in rows)
    score, points = sum(row.score or 0.0 for row in rows), sum(row.points for row in rows)
    return (
        f"{solved} of {len(rows)} exercises solved: "
        f"{score:g} of {points:g} points, as last checked."
    )
