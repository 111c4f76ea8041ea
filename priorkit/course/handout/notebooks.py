"""The notebooks as they are handed out: with a first cell, and with the keys of their checks."""

import ast
import re
from collections.abc import Iterable, Sequence

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from priorkit.course.added_cells import sealed
from priorkit.course.handout.first_cell import get_priorkit
from priorkit.teaching.authoring.unit import Question
from priorkit.teaching.judging.practice import Practice
from priorkit.teaching.judging.released_keys import pack, unpack
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.assignment_notebook import Task
from priorkit.teaching.notebooks.listings import listing

_FIRST_ID, _KEYS_ID = "get-priorkit", "handout-keys"
# JupyterLab's way, and Colab's.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}
_KEYS = re.compile(r'use_answer_keys\("""(.*?)"""\)', re.DOTALL)


def code_of(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def parsed(notebook: NotebookNode) -> ast.Module:
    """All of its code that Python can read, as one module."""
    whole = ast.Module([], [])
    for source in code_of(notebook):
        try:
            whole.body += ast.parse(TransformerManager().transform_cell(source)).body
        except SyntaxError:
            continue
    return whole


def carried_keys(notebook: NotebookNode) -> list[Practice]:
    """The keys that were released with it."""
    packed = _KEYS.findall("\n".join(code_of(notebook)))
    return [practice for each in packed for practice in unpack(each)]


def add_keys(notebook: NotebookNode, tasks: Sequence[Task]) -> None:
    """They join any that were released, or else get a cell just after the set-up cell."""
    checked = [task.item for task in tasks if not isinstance(task.item, Question)]
    packed = pack(checked, {task.item.name: task.withheld for task in tasks})
    source = sealed(
        "# @title Run this too: it loads the checks.\n"
        f'import priorkit\n\npriorkit.use_answer_keys("""\n{packed}\n""")'
    )
    ids = [cell.get("id") for cell in notebook.cells]
    if cells.KEYS_ID not in ids:
        at = ids.index(cells.SETUP_ID) + 1 if cells.SETUP_ID in ids else 0
        _insert(notebook, at, _KEYS_ID, source)
        return
    cell = notebook.cells[ids.index(cells.KEYS_ID)]
    cell.source = f"{source}\n{cell.source}"
    cell.metadata.update(_FOLDED)
    if "nbgrader" in cell.metadata:  # Otherwise Validate would take it for a student's change.
        cell.metadata.nbgrader.checksum = compute_checksum(cell)


def add_first_cell(
    notebook: NotebookNode, packages: Iterable[str], version: str, address: str
) -> None:
    source = (
        "# @title Run this first: it installs priorkit, unless you have it already.\n"
        f"{listing(get_priorkit).named('_get_priorkit')}\n\n\n"
        f"_get_priorkit({sorted(packages)!r}, {version!r}, {address!r})"
    )
    _insert(notebook, 0, _FIRST_ID, sealed(source))


def _insert(notebook: NotebookNode, at: int, cell_id: str, source: str) -> None:
    cell = cells.code(cell_id, source, **_FOLDED)
    if notebook.nbformat_minor < 5:  # Cells had no ids then.
        del cell["id"]
    notebook.cells.insert(at, cell)


def clear_outputs(notebook: NotebookNode) -> NotebookNode:
    """What an instructor's own run of a lesson left in the file is not for students."""
    notebook.metadata.pop("widgets", None)
    for cell in (each for each in notebook.cells if each.cell_type == "code"):
        cell.outputs, cell.execution_count = [], None
    return notebook
