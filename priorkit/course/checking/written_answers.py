"""Find the written questions that a student has not answered."""

import re
from itertools import takewhile
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader import utils

from priorkit.course.checking.running_order import as_released, label_of
from priorkit.teaching.notebooks import cells

_PLACEHOLDER = "YOUR ANSWER HERE"
_SECTION = re.compile(r"## (\d+\. .*\n\n\*[\d.]+ points?\*|Your progress)")


class Unanswered(NamedTuple):
    """`question` is its heading, and `problem` is a sentence."""

    question: str
    problem: str

    def text(self) -> str:
        return f"○ Not answered: {self.question}\n  {self.problem}"


def unanswered(notebook: NotebookNode) -> list[Unanswered]:
    """Also for a hand-marked cell that an instructor has added."""
    _restore_ids(notebook)
    found = []
    for label in _labels(notebook):
        copies = [cell for cell in notebook.cells if label_of(cell) == label]
        if any(map(_has_words, copies)):
            continue
        if not copies:
            problem = "Its answer cell has been deleted."
        elif any(cell.source.strip() for cell in copies):
            problem = "Its answer cell still holds only the placeholder."
        else:
            problem = "Its answer cell is empty."
        if _text_nearby(notebook, label):
            if not copies:
                continue  # Grading takes that text as the answer.
            problem += " If your answer is in a cell beside it, move it into the answer cell."
        elif not copies:
            problem += " Write your answer in a new Markdown cell just below the question."
        found.append(Unanswered(_heading(notebook, label), problem))
    return found


def _restore_ids(notebook: NotebookNode) -> None:
    """Where an editor has dropped the ids, know a question by its wording."""
    for at, cell in enumerate(notebook.cells):
        if cells.HOW_TO_ANSWER in cell.source and not label_of(cell).startswith(cells.STATEMENT):
            cell.id = f"{cells.STATEMENT}{at}"
            for below in notebook.cells[at + 1 : at + 2]:
                if below.cell_type == "markdown" and not _starts_a_section(below):
                    below.id = f"{cells.WRITTEN}{at}"


def _starts_a_section(cell: NotebookNode) -> bool:
    return bool(_SECTION.match(cell.source))


def _labels(notebook: NotebookNode) -> list[str]:
    """The hand-marked cells, with those whose question alone is left."""
    labels = []
    for cell in notebook.cells:
        label = label_of(cell)
        if label.startswith(cells.WRITTEN) or (utils.is_grade(cell) and utils.is_solution(cell)):
            labels.append(label)
        elif label.startswith(cells.STATEMENT) and cells.HOW_TO_ANSWER in cell.source:
            labels.append(cells.WRITTEN + label.removeprefix(cells.STATEMENT))
    return list(dict.fromkeys(labels))


def _has_words(cell: NotebookNode) -> bool:
    rest = "".join(cell.source.upper().split()).replace(_PLACEHOLDER.replace(" ", ""), "")
    return any(map(str.isalnum, rest)) and not as_released(cell)


def _start(notebook: NotebookNode, label: str) -> int:
    """Where the question's statement is, or else its answer cell."""
    own = (cells.STATEMENT + label.removeprefix(cells.WRITTEN), label)
    return next(at for at, cell in enumerate(notebook.cells) if label_of(cell) in own)


def _text_nearby(notebook: NotebookNode, label: str) -> bool:
    """Whether the student has a text cell of their own between this question and the next."""
    between = takewhile(
        lambda cell: (
            label_of(cell) == label or not ("nbgrader" in cell.metadata or _starts_a_section(cell))
        ),
        notebook.cells[_start(notebook, label) + 1 :],
    )
    return any(cell.cell_type != "code" and _has_words(cell) for cell in between)


def _heading(notebook: NotebookNode, label: str) -> str:
    first = notebook.cells[_start(notebook, label)]
    if label_of(first) == label or not first.source.startswith("#"):
        return label.removeprefix(cells.WRITTEN)
    return str(first.source.partition("\n")[0].lstrip("# "))
