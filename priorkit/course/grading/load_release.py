"""A notebook as it was released, from `release/` or, where that is gone, from the gradebook."""

import copy
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from traitlets.config import Config

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.submissions.global_names import global_names
from priorkit.course.submissions.reading import UnreadableNotebook, parse_notebook
from priorkit.course.submissions.released_notebook import ReleasedNotebook
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from nbgrader.api import Notebook

_SCHEMA_VERSION = 3  # of the metadata that nbgrader 0.9 gives a cell
_KERNELS = {"ir": "R", "julia": "Julia", "octave": "Octave", "matlab": "MATLAB", "bash": "Bash"}


def released_notebooks(course: Course, assignment: str) -> list[ReleasedNotebook]:
    """Hidden tests come from the gradebook, where nbgrader keeps them."""
    with course.database() as database:
        notebooks = database.rows(
            "SELECT notebook.name, notebook.id FROM notebook "
            "JOIN assignment ON assignment.id = assignment_id WHERE assignment.name = :name",
            name=assignment,
        )
        cells = "SELECT name, source FROM source_cell WHERE notebook_id = :id"
        sources = {name: dict(database.rows(cells, id=key)) for name, key in sorted(notebooks)}
    return [_released(course, assignment, name, sources[name]) for name in sources]


def _released(
    course: Course, assignment: str, stem: str, sources: Mapping[str, str]
) -> ReleasedNotebook:
    name = f"{stem}.ipynb"
    source, release = (course.folder(step, assignment) / name for step in ("source", "release"))
    model = read_cells(source) if source.exists() else None
    if release.exists():
        notebook = _upgraded(read_cells(release))
    else:
        with course.gradebook() as gradebook:
            notebook = _rebuilt(gradebook.find_notebook(stem, assignment), model, course.config)
    _require_python(assignment, name, notebook.metadata)
    released = ReleasedNotebook.of(stem, notebook, sources, _assigned(model or notebook))
    if released.sources.keys() != sources.keys():
        raise unreleased(assignment)
    return released


def read_cells(path: Path) -> NotebookNode:
    """A notebook for its cells' sources and metadata. nbformat would first load its schemas."""
    try:
        cells, notebook = parse_notebook(path.read_bytes())
    except UnreadableNotebook:  # It may only be empty.
        return files.read_notebook(path)
    cells = [{"metadata": {}} | cell for cell in cells]
    read: NotebookNode = nbformat.from_dict({"metadata": {}} | notebook | {"cells": cells})
    return read


def unreleased(name: str) -> PriorkitError:
    return PriorkitError(
        f"release/{name} is missing, or does not match the gradebook. Delete it and run "
        f"`priorkit init .`, or for a notebook of your own `nbgrader generate_assignment {name}`."
    )


def _require_python(assignment: str, name: str, metadata: Mapping[str, Any]) -> None:
    kernel = metadata.get("kernelspec", {})
    language = (
        kernel.get("language")
        or _KERNELS.get(kernel.get("name", "").partition("-")[0])
        or metadata.get("language_info", {}).get("name")
        or "python"
    )
    if "python" not in language.lower():
        raise PriorkitError(
            f"{name} is written in {language}, and priorkit grades only Python. Nothing was "
            "changed. `nbgrader autograde` can run it, unconfined. In a priorkit course, first put "
            f'`c.Priorkit.left_to_nbgrader = ["{assignment}"]` in nbgrader_config.py.'
        )


def _upgraded(notebook: NotebookNode) -> NotebookNode:
    """As `nbgrader update` would leave it."""
    for cell in notebook.cells:
        grading = cell.metadata.get("nbgrader")
        if grading and grading.get("schema_version", 0) < _SCHEMA_VERSION:
            from nbgrader.nbgraderformat import MetadataValidator

            MetadataValidator().upgrade_cell_metadata(cell)
    return notebook


def _assigned(model: NotebookNode) -> list[str]:
    """The names that the model answers define, or any other cell that students may edit."""
    editable = (c for c in model.cells if c.cell_type == "code" and not utils.is_locked(c))
    return sorted({name for cell in editable for name in global_names(cell.source).bound})


def _rebuilt(stored: "Notebook", model: NotebookNode | None, config: Config) -> NotebookNode:
    """The gradebook has the nbgrader cells, in order. The source has those between them."""
    from nbgrader import preprocessors  # They bring all of nbconvert with them.

    cells = {cell.name: _stored_cell(stored, cell) for cell in stored.source_cells}
    notebook = copy.deepcopy(model) if model else nbformat.v4.new_notebook()
    plain: dict[str | None, list[NotebookNode]] = {}
    above = None
    for cell in notebook.cells:
        label = cell.metadata.get("nbgrader", {}).get("grade_id")
        if label in cells:
            above = label
        elif not (utils.is_solution(cell) or utils.is_locked(cell)):
            plain.setdefault(above, []).append(cell)
    notebook.cells = plain.get(None, [])
    for label, cell in cells.items():
        notebook.cells += [cell, *plain.get(label, [])]
    if stored.kernelspec:
        notebook.metadata["kernelspec"] = nbformat.from_dict(json.loads(stored.kernelspec))
    for step in ("ClearOutput", "ClearHiddenTests", "ClearMarkScheme", "ComputeChecksums"):
        notebook, _ = getattr(preprocessors, step)(config=config).preprocess(notebook, {})
    return notebook


def _stored_cell(stored: "Notebook", cell: Any) -> NotebookNode:
    graded, tasks = (
        {each.name: float(each.max_score) for each in kind}
        for kind in (stored.grade_cells, stored.task_cells)
    )
    grading = {
        "grade_id": cell.name,
        "grade": cell.name in graded,
        "solution": any(each.name == cell.name for each in stored.solution_cells),
        "task": cell.name in tasks,
        "locked": cell.locked,
        "schema_version": _SCHEMA_VERSION,
    }
    if cell.name in graded | tasks:
        grading["points"] = (graded | tasks)[cell.name]
    new: Any = (
        nbformat.v4.new_code_cell if cell.cell_type == "code" else nbformat.v4.new_markdown_cell
    )
    made: NotebookNode = new(cell.source, metadata={"nbgrader": grading})
    del made["id"]  # It would be random, and so would change the assignment's digest.
    return made
