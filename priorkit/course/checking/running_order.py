"""Arrange a student's notebook so that each check meets the answer that grading would take."""

import re
from collections import Counter
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader import utils

from priorkit.course.added_cells import without_first_cell
from priorkit.registry import installed
from priorkit.teaching.checking.cell_syntax import defines
from priorkit.teaching.judging import time_limit
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.assignment_notebook import check_call
from priorkit.teaching.notebooks.listings import SETUP

_CHECK = re.compile(
    r"""^pk\.check\(\s*(?P<function>\w+),\s*exercise=["'](?P<name>\w+)["'],"""
    r"""(?:\s*seconds=(?P<seconds>\d[\d.e+]*),)?\s*points=(?P<points>\d+\.?\d*),?\s*\)""",
    re.MULTILINE,
)
# Grading carries on after `exit()`, where a kernel would stop during some later cell.
_IGNORE_EXIT = "get_ipython().ask_exit = lambda: None"
_WORTH = re.compile(r"(\w+)=(\d+\.?\d*)")


@dataclass(frozen=True)
class Check:
    """One exercise's check.

    Attributes:
        cell: It does the checking, in place of the notebook's own cells in `replaced`.
        answer: The cell that counts as the answer, if there is one.
        definitions: How many cells define the function.
    """

    name: str
    points: float
    cell: NotebookNode
    answer: NotebookNode | None
    replaced: list[NotebookNode]
    definitions: int


@dataclass(frozen=True)
class Plan:
    """`steps` are the cells to run, in order, and `seconds` is the assignment's time limit."""

    steps: list[NotebookNode]
    checks: list[Check]
    seconds: float


def label_of(cell: NotebookNode) -> str:
    """A cell's nbgrader id, which its copies share, or else its own id."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id") or cell.get("id", ""))


def as_released(cell: NotebookNode) -> bool:
    checksum = cell.metadata.get("nbgrader", {}).get("checksum")
    return checksum is not None and checksum == utils.compute_checksum(cell)


def is_assignment(notebook: NotebookNode) -> bool:
    """Whether priorkit made this assignment, even if an editor has dropped its metadata."""
    if any(cells.checked_exercise(cell) or _CHECK.search(cell.source) for cell in notebook.cells):
        return True
    return "priorkit" in notebook.metadata and any("nbgrader" in c.metadata for c in notebook.cells)


def plan_of(notebook: NotebookNode, seconds: float | None = None) -> Plan:
    """Grading restores and moves released cells, so this does too. It changes `notebook`."""
    _restore_kinds(notebook)
    steps = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in steps:
        cell.source = without_first_cell(cell.source)
    calls = [call for cell in steps for call in _CHECK.finditer(cell.source)]
    limits = (float(call["seconds"]) for call in calls if call["seconds"])
    seconds = seconds or next(limits, time_limit.DEFAULT_SECONDS)
    checks = [
        _place_check(steps, name, points, seconds) for name, points in _exercises(notebook).items()
    ]
    generated = any(label_of(cell).startswith(cells.CHECK) for cell in notebook.cells)
    if generated and not any(label_of(c) == cells.SETUP_ID and as_released(c) for c in steps):
        steps.insert(0, cells.code("restored-setup", SETUP))
    steps.insert(0, cells.code("keep-running", _IGNORE_EXIT))
    return Plan(steps, checks, seconds)


def _restore_kinds(notebook: NotebookNode) -> None:
    """Give a cell its released type, unless it is a copy that was turned to text to disable it."""
    copies = Counter(map(label_of, notebook.cells))
    for cell in notebook.cells:
        kind = cell.metadata.get("nbgrader", {}).get("cell_type")
        if kind in ("code", "markdown") and copies[label_of(cell)] == 1:
            cell.cell_type = kind


def _exercises(notebook: NotebookNode) -> dict[str, float]:
    """Each exercise's points, from whatever is left of the cells that name it."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    known = {each.name: each.points for unit in installed().units for each in unit.unit.exercises}
    summaries = " ".join(source for source in code if source.startswith("pk.progress("))
    assigned = {name: float(points) for name, points in _WORTH.findall(summaries)}
    called = {call["name"]: float(call["points"]) for s in code for call in _CHECK.finditer(s)}
    labelled = {
        name: float(cell.metadata.nbgrader.get("points", 0))
        for cell in notebook.cells
        if utils.is_grade(cell) and label_of(cell).startswith(cells.CHECK)
        if (name := label_of(cell).removeprefix(cells.CHECK)) in {*known, *assigned, *called}
    }
    if assigned or labelled:
        return assigned | called | labelled
    defined = [name for source in code for name in cells.functions_defined(source)]
    return {name: known[name] for name in defined if name in known} | called


def _place_check(steps: list[NotebookNode], name: str, points: float, seconds: float) -> Check:
    """Put one sound check in `steps`, where the last one was and not above its answer."""
    answer, source = _answer(steps, name), check_call(name, points, seconds)
    calling = [
        cell
        for cell in steps
        if label_of(cell) == cells.CHECK + name
        or any(call["name"] == name for call in _CHECK.finditer(cell.source))
    ]
    for cell in calling:
        if as_released(cell) and not _is_usual(cell.source, name):  # The instructor wrote it.
            source, cell.source = cell.source, ""
        cell.source = _CHECK.sub(lambda call: "" if call["name"] == name else call[0], cell.source)
    # A student may have given the name `pk` to something else.
    source = source.replace("pk.check(", '__import__("priorkit").check(')
    check = cells.code(f"own-check-{len(steps)}", source)
    places = [at for at, cell in enumerate(steps, 1) if cell in calling or cell is answer]
    in_its_cell = answer is not None and label_of(answer) == cells.ANSWER + name
    steps.insert(max(places) if calling or in_its_cell else len(steps), check)
    definitions = sum(name in cells.functions_defined(cell.source) for cell in steps)
    return Check(name, points, check, answer, calling, definitions)


def _is_usual(source: str, name: str) -> bool:
    call = _CHECK.search(source)
    return call is not None and call["function"] == name


def _answer(steps: list[NotebookNode], name: str) -> NotebookNode | None:
    """The last worked copy of the answer cell or, failing that, the last definition anywhere."""
    copies = [cell for cell in steps if label_of(cell) == cells.ANSWER + name]
    worked = [cell for cell in copies if not as_released(cell)]
    written = [cell for cell in steps if name in cells.functions_defined(cell.source)]
    candidates = (
        [cell for cell in worked if defines(cell.source, name)]
        or [cell for cell in written if not as_released(cell)]
        or worked
        or copies
        or [cell for cell in steps if defines(cell.source, name)]
    )
    return candidates[-1] if candidates else None
