"""Notebook cells and their ids. Gradebooks store the ids, so they never change."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import nbformat
from nbformat import NotebookNode

FORMAT_VERSION = 1
SETUP_ID = "setup"
KEYS_ID = "answer-keys"
PROGRESS_ID = "progress"
DUE_ID = "due-date"
STUDENT_ID = "student-id"
DATA = "data-"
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


def nbgrader_metadata(
    cell_id: str, solution: bool = False, points: float | None = None
) -> dict[str, object]:
    graded = {} if points is None else {"points": points}
    return {
        "grade": points is not None,
        "grade_id": cell_id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
        **graded,
    }


def locked(make: Callable[..., NotebookNode], cell_id: str, source: str) -> NotebookNode:
    return make(cell_id, source, nbgrader=nbgrader_metadata(cell_id))


def solution(text: str) -> str:
    return f"### BEGIN SOLUTION\n{text}\n### END SOLUTION"


def answer(cell_id: str, source: str, **metadata: Any) -> NotebookNode:
    """A code cell for the student to fill in."""
    return code(cell_id, source, nbgrader=nbgrader_metadata(cell_id, solution=True), **metadata)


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
