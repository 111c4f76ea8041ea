"""The summary at the end of an assignment."""

from collections.abc import Sequence
from typing import NamedTuple

from priorkit.teaching.judging.verdict import LOOKS, Status, panel, paragraph
from priorkit.toolkit.tables import html_table, text_table
from priorkit.toolkit.wording import counted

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
    withheld: bool = False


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
    unknown = [row for row in rows if row.score is None and not row.withheld]
    if unknown and all(row.status == "grader-error" for row in unknown):
        return "There is no total, because of a grader error. Please tell your instructor."
    if unknown or not rows:
        return "No total yet: run the checks again, with Run → Run All Cells."
    sentences = []
    if marked := [row for row in rows if not row.withheld]:
        solved = sum(row.status == "passed" for row in marked)
        score, points = sum(row.score or 0.0 for row in marked), sum(row.points for row in marked)
        sentences.append(
            f"{solved} of {len(marked)} exercises solved: "
            f"{score:g} of {points:g} points, as last checked."
        )
    if later := [row.status for row in rows if row.withheld]:
        sentences.append(withheld_total(later))
    return " ".join(sentences)


def withheld_total(statuses: Sequence[Status | None]) -> str:
    """How the tasks whose verdicts are withheld stand."""
    return (
        f"Verdicts are withheld until after grading for {counted(len(statuses), 'task')}, of which "
        f"you have answered {statuses.count('withheld')} in a form that can be marked."
    )
