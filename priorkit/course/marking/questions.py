"""What a marker needs to know of each task: its prompt, its model answer and its rubric.

They are read from `source/`, so an instructor's edits count, and no plugin is needed.
"""

import hashlib
import itertools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from priorkit.course.feedback.tasks import Cell, Task, label_of, tasks_in
from priorkit.course.gradebook.marks import Criterion, GradedCell
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.submissions.reading import grading_of
from priorkit.teaching.notebooks.cells import STATEMENT

_CRITERION = re.compile(
    r"^[-*] +(\d+(?:\.\d+)?) +(?:points?|marks?): *(.+(?:\n[ \t]+\S.*)*)\n?", re.M | re.I
)
_HEADINGS = re.compile(r"\*\*(Model answer|Rubric)[.:]?\*\*:?")
_DELIMITER = re.compile(r"^.*\b(BEGIN|END) (SOLUTION|MARK SCHEME)\b.*\n?", re.MULTILINE)
_MARK_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME(?s:.*?)END MARK SCHEME.*", re.MULTILINE)
_CONSONANTS = "BCDFGHJKLMNPQRSTVWXZ"


@dataclass(frozen=True)
class Question:
    """A cell that carries points. `answers` are the nbgrader ids of the cells that answer it."""

    cell: GradedCell
    name: str
    title: str
    prompt: Sequence[Cell] = ()
    model: Sequence[Cell] = ()
    rubric: Rubric = field(default_factory=Rubric)
    answers: Sequence[str] = ()

    @property
    def commented(self) -> str:
        """The cell that formgrader shows the comment under."""
        return self.answers[-1] if self.answers else self.cell.id


def letters(count: int, *things: Any) -> str:
    """A digest that no spreadsheet takes for a number or a date, and that spells no word."""
    digest = hashlib.sha256(json.dumps(things).encode()).digest()
    return "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in digest[:count])


def alias(submission_id: str) -> str:
    """What stands for a student's name in one assignment."""
    code = letters(8, submission_id)
    return f"{code[:4]}-{code[4:]}"


def read_questions(
    cells: Sequence[GradedCell], sources: Mapping[str, Sequence[Cell]]
) -> list[Question]:
    """In the notebooks' order. `sources` has each notebook's cells, by its name."""
    tasks = {
        (notebook, task.label): task
        for notebook in sorted(sources)
        for task in tasks_in(sources[notebook])
    }
    order = {key: place for place, key in enumerate(tasks)}
    questions = []
    for cell in sorted(cells, key=lambda each: (order.get(each.key, len(order)), each.key)):
        unique = sum(each.task == cell.task for each in cells) == 1
        name = cell.task if unique else f"{cell.notebook}/{cell.id}"
        if task := tasks.get(cell.key):
            questions.append(_question(cell, name, task, sources[cell.notebook]))
        else:
            questions.append(Question(cell, name, name))
    return questions


def _question(cell: GradedCell, name: str, task: Task, source: Sequence[Cell]) -> Question:
    model: list[Cell] = [each | {"outputs": []} for each in task.answers]
    prompt = _prompt(source, next(iter(task.answers), task.cell))
    if grading_of(task.cell).get("task"):
        text = task.cell["source"]
        prompt = [task.cell | {"source": _MARK_SCHEME.sub("", text)}]
        model = [task.cell | {"source": "\n".join(_MARK_SCHEME.findall(text))}]
    criteria = _criteria(model[0]["source"], cell.points) if cell.written else ()
    for each in model:
        text = _CRITERION.sub("", each["source"]) if criteria else each["source"]
        each["source"] = _DELIMITER.sub("", _HEADINGS.sub("", text)).strip()
    title = name if task.title == task.label else task.title
    rubric = Rubric(criteria, letters(12, criteria))
    return Question(cell, name, title, prompt, model, rubric, list(map(label_of, task.answers)))


def _prompt(source: Sequence[Cell], answer: Cell) -> list[Cell]:
    """The task's statement, or else the text just above its answer."""
    above = list(itertools.takewhile(lambda each: each is not answer, source))

    def is_text(cell: Cell) -> bool:
        is_task = any(map(grading_of(cell).get, ("solution", "grade", "task")))
        return cell["cell_type"] == "markdown" and not is_task

    statement = STATEMENT + label_of(answer).partition("-")[2]
    stated = [each for each in above if label_of(each) == statement]
    return stated or list(itertools.takewhile(is_text, reversed(above)))[::-1]


def _criteria(text: str, points: float) -> tuple[Criterion, ...]:
    criteria: list[Criterion] = []
    for worth, words in _CRITERION.findall(text):
        criteria.append(new_criterion(words, float(worth), criteria))
    # Worths are written to two decimals, and three thirds must still earn the whole point.
    short = points - sum(each.worth for each in criteria)
    if criteria and abs(short) <= 0.005 * len(criteria):
        criteria[-1] = criteria[-1]._replace(worth=round(criteria[-1].worth + short, 6))
    return tuple(criteria)


def new_criterion(text: str, worth: float, others: Sequence[Criterion]) -> Criterion:
    words, taken = " ".join(text.split()), {each.id for each in others}
    ids = (letters(6, words, attempt) for attempt in itertools.count())
    return Criterion(next(each for each in ids if each not in taken), words, worth)
