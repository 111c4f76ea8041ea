"""A student's feedback as a notebook: Canvas returns a file under the name that was handed in."""

import json
import re

from priorkit.course.feedback.explained_marks import ExplainedMark, other_comments
from priorkit.course.feedback.page import Feedback
from priorkit.course.feedback.safe_outputs import Sanitiser
from priorkit.course.feedback.tasks import Cell

_MARKUP = re.compile(r"[\\*_\[\]<>|&#~$`!]")


def feedback_notebook(feedback: Feedback) -> str:
    """The graded notebook, under cells that say what the page says."""
    rows = [f"| {_text(each.task.title)} | {each.worth} |" for each in feedback.marks]
    texts = [
        [
            f"# Feedback for {_text(feedback.whose)}",
            f"{_text(feedback.title)}: **{feedback.total}**",
            " ".join(map(_text, feedback.about_total)),
            "\n".join(["| Task | Mark |", "|:--|--:|", *rows]),
        ]
    ]
    for heading, marks in feedback.sections.items():
        texts += [[f"## {heading}"], *map(_card, marks)]
    for label, comment in other_comments(feedback.marks, feedback.part).items():
        texts.append([f"### {_text(label)}", _comment(comment)])
    texts.append(["---", "## Your notebook, as it was graded"])
    cells: list[Cell] = [
        {"cell_type": "markdown", "metadata": {}, "source": "\n\n".join(filter(None, parts))}
        for parts in texts
    ]
    outputs = {id(each.task.cell): each.outputs() for each in feedback.marks if each.task.is_test}
    for cell in feedback.notebook["cells"]:
        cells.append(cell | {"outputs": outputs[id(cell)]} if id(cell) in outputs else cell)
    cells = [cell | {"id": f"feedback-{place}"} for place, cell in enumerate(cells)]
    return json.dumps(feedback.notebook | {"cells": cells, "nbformat_minor": 5}, indent=1)


def _card(each: ExplainedMark) -> list[str]:
    evidence = "\n".join(f"{name + ':':<11}{text}" for name, text in each.evidence)
    return [
        f"### {_text(each.task.title)}: {each.worth}",
        each.status and f"*{each.status}*",
        *map(_sentence, each.sentences),
        "\n".join(f"    {line}" for line in evidence.splitlines()),
        Sanitiser().markdown(each.checklist()),
        *map(_comment, each.words),
    ]


def _comment(text: str) -> str:
    return f"**From your instructor**\n\n{Sanitiser().markdown(text)}"


def _sentence(text: str) -> str:
    """What stands between `backticks` stays code."""
    parts = re.split(r"(`[^`]+`)", " ".join(text.split()))
    return "".join(part if place % 2 else _text(part) for place, part in enumerate(parts))


def _text(text: str) -> str:
    """A name, or an error that a student raised, stays text."""
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", text.replace("\n", " "))
