"""The statement of a short question, and the cell for its answer."""

import json
import re
import textwrap

from nbformat import NotebookNode

from priorkit.teaching.authoring.short_question import LETTERS, ShortQuestion
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.listings import prose

_OPTION = re.compile(r"^\*\*([A-Z])\.\*\* (.+)", re.MULTILINE)


def short_question_cells(heading: str, question: ShortQuestion) -> list[NotebookNode]:
    name = question.name
    statement = "\n\n".join([heading, prose(question.prompt), _what_to_give(question)])
    wanted = "a letter" if question.options else "a number, a fraction or a calculation"
    blank = f"# Replace the dots with {wanted}.\n{name} = ..."
    # The release holds a digest of this cell. Without the reason, a few guesses would match it.
    why = textwrap.indent(textwrap.fill(" ".join(question.right.why.split()), 86), "# ")
    solution = cells.solution(f"{why}\n{name} = {json.dumps(question.typed(question.right))}")
    return [
        cells.locked(cells.markdown, cells.STATEMENT + name, statement),
        cells.answer(cells.ANSWER + name, f"{blank}\n{solution}"),
    ]


def options_shown(statement: str) -> list[str]:
    """The options in a statement, or none if their letters do not run on from A."""
    found = _OPTION.findall(statement)
    in_order = LETTERS.startswith("".join(letter for letter, _ in found))
    return [text.strip() for _, text in found] if in_order else []


def _what_to_give(question: ShortQuestion) -> str:
    if question.options:
        options = zip(LETTERS, question.options, strict=False)
        return "\n\n".join(f"**{letter}.** {option}" for letter, option in options)
    if question.within:
        return f"*Give a number, to within {question.within:g}.*"
    if isinstance(question.typed(question.right), int):
        return "*Give the exact number.*"
    return "*Give a number. Two significant figures are enough.*"
