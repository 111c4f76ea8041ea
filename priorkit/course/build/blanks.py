"""A step of nbgrader's release, for the answer cells that have a blank to fill in."""

import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions

from priorkit.teaching.notebooks import cells

_BLANK = re.compile(r"^[\w.]+ = \.\.\.", re.MULTILINE)


class KeepBlanks(ClearSolutions):  # type: ignore[misc]
    """Take out the stub that `ClearSolutions` left beside `name = ...`. It would stop Run All."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        label = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if label.startswith(cells.ANSWER) and _BLANK.search(cell.source):
            cell.source = cell.source.replace("\n" + self.code_stub["python"], "")
        return cell, resources
