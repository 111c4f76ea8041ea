"""A student's comments, as a cell of a spreadsheet or of an LMS's file."""

import html
import re
from collections.abc import Iterator
from functools import cached_property

from priorkit.course.feedback.tasks import tasks_in
from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.course.gradebook.marks import write_number
from priorkit.course.layout import Course
from priorkit.course.submissions.reading import cells_in
from priorkit.toolkit.wording import printable

_OPENING = "Comments on your notebook"
_OURS = re.compile(rf"(<p[^>]*>\s*)?{_OPENING}.*", re.DOTALL)


class Comments:
    """Each task is named by its title, as the student's notebook has it."""

    def __init__(self, course: Course, marks: ClassMarks) -> None:
        self._course, self._marks = course, marks

    def on(self, result: StudentResult) -> list[str]:
        return [f"{self._titles.get(task, task)}: {text}" for task, text in result.comments]

    def lost_marks(self, result: StudentResult) -> Iterator[str]:
        """Where the marks went, for an LMS that cannot be given the feedback pages."""
        totals = result.totals
        late = f", after a late penalty of {write_number(totals.penalty)}" if totals.penalty else ""
        yield f"Total: {write_number(totals.score)} of {write_number(self._marks.points)}{late}."
        for cell in self._marks.cells:
            if (score := result.score_of(cell) or 0.0) < cell.points:
                verdict = result.verdicts.get(cell.task)
                why = verdict.diagnosis if verdict and not result.marks[cell.key].by_hand else ""
                worth = f"{write_number(score)} of {write_number(cell.points)}"
                yield f"{self._titles.get(cell.task, cell.task)}: {worth}. {why}".strip()

    @cached_property
    def _titles(self) -> dict[str, str]:
        paths = self._course.folder("release", self._marks.assignment).glob("*.ipynb")
        tasks = (task for path in paths for task in tasks_in(cells_in(path.read_bytes())))
        titles = {task.label: task.title for task in tasks}
        return {cell.task: titles.get(cell.id, cell.task) for cell in self._marks.cells}


def with_comments(held: str, comments: list[str]) -> str:
    """A cell of HTML. What somebody typed into the LMS stays, and an earlier export's text goes.

    >>> with_comments("Well done.", ["x < 1"])
    'Well done.<p>Comments on your notebook:</p><p>x &lt; 1</p>'
    """
    paragraphs = [f"{_OPENING}:", *comments] if comments else []
    lines = ([html.escape(printable(line)) for line in each.splitlines()] for each in paragraphs)
    return _OURS.sub("", held) + "".join(f"<p>{'<br>'.join(each)}</p>" for each in lines)
