"""Notebook cells and their ids. Gradebooks store the ids, so they never change."""

import re
from collections.abc import Iterable
from typing import Any

import nbformat
from nbformat import NotebookNode

FORMAT_VERSION = 1
SETUP_ID = "setup"
KEYS_ID = "answer-keys"
PROGRESS_ID = "progress"
STATEMENT = "statement-"
ANSWER = "answer-"
CHECK = "check-"
PAYOFF = "payoff-"
WRITTEN = "written-"
HOW_TO_ANSWER = "*Double-click the next cell to answer.*"


def markdown(cell_id: str, source: str, **metadata: Any) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(source, id=cell_id, metadata=metadata)  # type: ignore[no-any-return]


def code(cell_id: str, source: str, **metadata: Any) -> NotebookNode:
    return nbformat.v4.new_code_cell(source, id=cell_id, metadata=metadata)  # type: ignore[no-any-return]


def notebook(cells: Iterable[NotebookNode]) -> NotebookNode:
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        "priorkit": {"version": FORMAT_VERSION},
    }
    return nbformat.v4.new_notebook(cells=list(cells), metadata=metadata)  # type: ignore[no-any-return]


def functions_defined(source: str) -> list[str]:
    """The names of the top-level functions in some code, even if it has a syntax error."""
    return re.findall(r"^def (\w+)\(", source, re.MULTILINE)


def checked_exercise(cell: NotebookNode) -> str | None:
    """The exercise that a cell checks, if it is one of priorkit's test cells."""
    grading = cell.get("metadata", {}).get("nbgrader", {})
    grade_id = str(grading.get("grade_id", ""))
    is_check = grading.get("grade") and grade_id.startswith(CHECK)
    name = grade_id.removeprefix(CHECK)
    # An instructor's own test cell may happen to have such an id.
    return name if is_check and f'exercise="{name}"' in "".join(cell["source"]) else None
