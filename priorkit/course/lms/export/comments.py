"""A student's comments, as a cell of a spreadsheet or of an LMS's file."""

import html
import re
from collections.abc import Iterator

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.course.gradebook.marks import write_number
from priorkit.toolkit.wording import printable

_OPENING = "Comments on your notebook"
_OURS = re.compile(rf"(<p[^>]*>\s*)?{_OPENING}.*", re.DOTALL)


def comments_on(result: StudentResult) -> list[str]:
    return [f"{task}: {text}" for task, text in result.comments]


def lost_marks(marks: ClassMarks, result: StudentResult) -> Iterator[str]:
    """Where the marks went, for an LMS that cannot be given the feedback pages."""
    totals = result.totals
    late = f", after a late penalty of {write_number(totals.penalty)}" if totals.penalty else ""
    yield f"Total: {write_number(totals.score)} of {write_number(marks.points)}{late}."
    for cell in marks.cells:
        if (score := result.score_of(cell) or 0.0) < cell.points:
            verdict = result.verdicts.get(cell.task)
            why = verdict.diagnosis if verdict and not result.marks[cell.key].by_hand else ""
            title = verdict.title if verdict else cell.task.replace("_", " ").capitalize()
            yield f"{title}: {write_number(score)} of {write_number(cell.points)}. {why}".strip()


def with_comments(held: str, comments: list[str]) -> str:
    """A cell of HTML. What somebody typed into the LMS stays, and an earlier export's text goes.

    >>> with_comments("Well done.", ["x < 1"])
    'Well done.<p>Comments on your notebook:</p><p>x &lt; 1</p>'
    """
    paragraphs = [f"{_OPENING}:", *comments] if comments else []
    lines = ([html.escape(printable(line)) for line in each.splitlines()] for each in paragraphs)
    return _OURS.sub("", held) + "".join(f"<p>{'<br>'.join(each)}</p>" for each in lines)
