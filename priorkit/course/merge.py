"""Bring a generated notebook up to date without losing what an instructor has edited."""

import hashlib
from collections.abc import Mapping

from nbformat import NotebookNode

from priorkit.errors import PriorkitError

Digests = Mapping[str, str]


def digest(cell: NotebookNode) -> str:
    """What counts as a cell's content: not its outputs, which merely running it changes."""
    points = float(cell.metadata.get("nbgrader", {}).get("points", 0))
    return hashlib.sha256(f"{points}\n{cell.source}".encode()).hexdigest()[:16]


def digests(notebook: NotebookNode) -> dict[str, str]:
    return {cell.id: digest(cell) for cell in notebook.cells}


def merge(
    current: NotebookNode, generated: NotebookNode, before: Digests, label: str
) -> tuple[NotebookNode, list[str]]:
    """The merged notebook, and the ids of edited cells that were kept in place of a new version.

    `before` holds the digests of the cells as they were last generated. A cell that the
    instructor deleted stays deleted, and one that they added stays after its neighbour.
    """
    fresh = digests(generated)
    present = {cell.id: cell for cell in current.cells if cell.id in before}
    edited = {cell_id for cell_id, cell in present.items() if digest(cell) != before[cell_id]}
    for cell_id in sorted(edited - fresh.keys()):
        raise PriorkitError(
            f"{label}: you have edited the cell {cell_id!r}, which this change would remove. "
            "Delete that cell yourself, or put its exercise back. Nothing was changed."
        )

    followers: dict[str | None, list[NotebookNode]] = {}
    anchor = None
    for cell in current.cells:
        if cell.id not in before:
            followers.setdefault(anchor, []).append(cell)
        elif cell.id in fresh:
            anchor = cell.id

    cells = followers.get(None, [])
    for cell in generated.cells:
        if cell.id in edited or before.get(cell.id) == fresh[cell.id]:
            cells += [present[cell.id]] if cell.id in present else []
        elif cell.id in present or cell.id not in before:
            cells.append(cell)
        cells += followers.get(cell.id, [])
    conflicts = [
        each for each in edited if fresh[each] not in (before[each], digest(present[each]))
    ]
    return NotebookNode({**current, "cells": cells}), sorted(conflicts)
