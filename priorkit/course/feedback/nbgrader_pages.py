"""Make a notebook that unmodified nbgrader graded as fit to show as one of ours.

nbgrader leaves hidden tests and mark schemes in it, and any script of the student's.
"""

from collections.abc import Sequence
from typing import Any

from priorkit.course.feedback.safe_outputs import Sanitiser, as_typed, error_output
from priorkit.course.feedback.tasks import Cell, is_test, label_of
from priorkit.course.submissions.reading import grading_of, joined
from priorkit.teaching.judging.verdict import METADATA_KEY


def hide_tests(cells: Sequence[Cell], released: Sequence[Cell]) -> None:
    sources = {label_of(cell): cell["source"] for cell in released}
    for cell in cells:
        source = sources.get(label_of(cell), "")
        if (is_test(cell) or grading_of(cell).get("task")) and source != cell["source"]:
            cell["source"] = source
            if "outputs" in cell:
                cell["outputs"] = [_unrevealing(e) for e in cell["outputs"] if "text" not in e]


def make_inert(cells: Sequence[Cell], released: Sequence[Cell]) -> None:
    prose = {cell["source"] for cell in released if cell["cell_type"] != "code"}
    sanitiser = Sanitiser()
    for cell in cells:
        source = cell["source"]
        if cell["cell_type"] == "code":
            cell["outputs"] = [_harmless(output, sanitiser) for output in cell["outputs"]]
        elif source not in prose:
            pictures, raw = cell.pop("attachments", None), cell["cell_type"] == "raw"
            source = as_typed(source) if raw else sanitiser.markdown(source, pictures)
            cell.update(cell_type="markdown", source=source)


def _harmless(output: dict[str, Any], sanitiser: Sanitiser) -> dict[str, Any]:
    if "data" in output:
        parts = {kind: joined(data) for kind, data in output["data"].items()}
        output["data"] = sanitiser.output(("display", parts), 0)["data"]
        # A check's report is kept, and is drawn afresh. Other metadata reaches a picture's tag.
        output["metadata"] = {k: v for k, v in output["metadata"].items() if k == METADATA_KEY}
    return output


def _unrevealing(output: dict[str, Any]) -> dict[str, Any]:
    """A traceback quotes the hidden test that failed."""
    return error_output("Error", "A test failed.") if output["output_type"] == "error" else output
