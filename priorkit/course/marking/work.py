"""The part of a graded notebook that one mark is about."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from priorkit.course.feedback.tasks import Cell, label_of
from priorkit.course.marking.questions import Question, letters
from priorkit.course.submissions.reading import grading_of, joined
from priorkit.teaching.notebooks.cells import ANSWER

_PICTURE = "[A picture: see it with `priorkit mark`.]"
_DATA_HEADING = re.compile(r"Data for .*?(?=  |$)", re.MULTILINE)
_PARAGRAPH_ENDS = re.compile(r"</(?:p|h\d|pre)>")


@dataclass(frozen=True)
class Work:
    """`answer` includes the student's new cells around it. `context` is what it builds on.

    `elsewhere` has the rest of their own cells, where the answer may have been misplaced.
    """

    answer: Sequence[Cell]
    context: Sequence[Cell] = ()
    elsewhere: Sequence[Cell] = ()

    def version(self, auto: float | None) -> str:
        """It changes when a marker would have to read again."""
        cells = (*self.answer, *self.context, *self.elsewhere)
        return letters(6, auto, [each["source"] for each in cells])

    def text(self) -> str:
        parts = {"": self.answer, "[It builds on:]": self.context, "[Elsewhere:]": self.elsewhere}
        texts = [
            text for head, cells in parts.items() if cells for text in (head, *map(_text, cells))
        ]
        return "\n\n".join(filter(None, texts))


def work_for(
    question: Question, cells: Sequence[Cell], released: Sequence[Cell], misplaced: bool
) -> Work:
    known = {each["source"] for each in released}

    def is_new(cell: Cell) -> bool:
        is_note = cell is cells[0] and "Before grading:" in cell["source"]
        return not (label_of(cell) or cell["source"] in known or is_note)

    def is_answer(cell: Cell) -> bool:
        return bool(grading_of(cell).get("solution"))

    wanted = {*question.answers, question.cell.id}
    places = [place for place, cell in enumerate(cells) if label_of(cell) in wanted]
    own = [cell for cell in cells if is_new(cell) or is_answer(cell)]
    if not places:
        return Work([], elsewhere=own)
    start, end = places[0], places[-1] + 1
    if grading_of(cells[start]).get("task"):
        while end < len(cells) and not grading_of(cells[end]).get("task"):
            end += 1
        return Work([cell for cell in cells[start:end] if is_new(cell) or is_answer(cell)] or own)
    while end < len(cells) and is_new(cells[end]):
        end += 1
    before = start
    while before and is_new(cells[before - 1]):
        before -= 1
    # New cells under another answer continue that one.
    start = start if before and is_answer(cells[before - 1]) else before
    answer = [cell for cell in cells[start:end] if is_new(cell) or is_answer(cell)]
    others = [cell for cell in (*cells[:start], *cells[end:]) if is_new(cell)]
    return Work(answer, _context(question, cells), others if misplaced else ())


def _context(question: Question, cells: Sequence[Cell]) -> list[Cell]:
    """A case study is about the student's own data, and its justification about their answer."""
    study = question.cell.task.removesuffix("_justification")
    wanted = {f"data-{study}", ANSWER + study} if study != question.cell.task else {f"data-{study}"}
    return [_nameless(cell) for cell in cells if label_of(cell) in wanted]


def _nameless(cell: Cell) -> Cell:
    """The heading of a student's data has their id."""
    outputs = []
    for output in cell.get("outputs", []):
        text = joined(output.get("data", {}).get("text/plain"))
        if heading := _DATA_HEADING.match(text):
            text = "Data".ljust(heading.end()) + text[heading.end() :]
            output = output | {"data": {"text/plain": text}}
        outputs.append(output)
    return cell | {"outputs": outputs}


def _text(cell: Cell) -> str:
    source = cell["source"]
    if cell["cell_type"] == "code":
        return "\n".join([source, *map(_output_text, cell.get("outputs", []))]).strip()
    if source.startswith("<div>") and "\n" not in source:  # Grading has rendered it.
        source = re.sub("<img[^>]*>", _PICTURE, _PARAGRAPH_ENDS.sub("\n", source))
        source = re.sub("&#10; *(?=<t[dh])", " | ", source).replace("<li>", "• ")
        source = re.sub(r"\n{3,}", "\n\n", html.unescape(re.sub("<[^>]*>", "", source)))
    return str(source.strip())


def _output_text(output: Cell) -> str:
    data = output.get("data", {})
    if any(kind.startswith("image/") for kind in data):
        return _PICTURE
    return joined(output.get("text") or data.get("text/plain") or output.get("evalue")).strip()
