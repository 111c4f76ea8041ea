"""A lesson notebook: a unit's worked examples, to read and run."""

import pprint

from nbformat import NotebookNode

from priorkit.teaching.authoring.example import Example
from priorkit.teaching.authoring.unit import Unit
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.listings import lesson_setup, listing, prose

HOW_TO_RUN = (
    "*Choose **Run → Run All Cells** (in Colab, **Runtime → Run all**) to draw the figures and "
    "wake the sliders.*"
)


def lesson_notebook(unit: Unit) -> NotebookNode:
    opening = f"# {unit.title}\n\n{prose(unit.introduction)}\n\n{HOW_TO_RUN}"
    body = [
        cells.markdown("introduction", opening),
        cells.code(cells.SETUP_ID, lesson_setup(each.function for each in unit.examples)),
    ]
    for number, example in enumerate(unit.examples, 1):
        before, after = example.narrative
        body += [
            cells.markdown(f"text-{example.name}", f"## {number}. {example.title}\n\n{before}"),
            cells.code(f"code-{example.name}", _runnable(example)),
        ]
        if after:
            body.append(cells.markdown(f"notice-{example.name}", after))
    if unit.closing:
        body.append(cells.markdown("closing", prose(unit.closing)))
    return cells.notebook(body)


def _runnable(example: Example) -> str:
    arguments = [example.name]
    for name, span in example.sliders.items():
        lines = pprint.pformat(span, width=80 - len(name), compact=True)
        arguments.append(f"{name}={lines}".replace("\n", "\n" + " " * (len(name) + 5)))
    call = f"pk.explore({', '.join(arguments)})"
    if len(call) > 88:
        call = "pk.explore(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
    return f"{listing(example.function).named(example.name)}\n\n\n{call}"
