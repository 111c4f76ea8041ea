"""Make a notebook that unmodified nbgrader graded as fit to show as one of ours.

nbgrader leaves the hidden tests in it, and any script that the student wrote or displayed.
"""

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from priorkit.course.feedback.safe_outputs import Sanitiser, as_typed, error_output
from priorkit.teaching.judging.verdict import METADATA_KEY


def make_fit_to_show(notebook: NotebookNode, released: NotebookNode) -> None:
    sources = {_label(cell): cell.source for cell in released.cells}
    prose = {cell.source for cell in released.cells if cell.cell_type != "code"}
    sanitiser = Sanitiser()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [_harmless(output, sanitiser) for output in cell.outputs]
            is_test = utils.is_grade(cell) and not utils.is_solution(cell)
            if is_test and (source := sources.get(_label(cell), "")) != cell.source:
                cell.source = source
                cell.outputs = [_unrevealing(each) for each in cell.outputs if "text" not in each]
        elif cell.source not in prose:
            pictures = cell.pop("attachments", None)
            raw = cell.cell_type == "raw"
            cell.source = (
                as_typed(cell.source) if raw else sanitiser.markdown(cell.source, pictures)
            )
            cell.cell_type = "markdown"


def _label(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id"))


def _harmless(output: NotebookNode, sanitiser: Sanitiser) -> NotebookNode:
    if "data" in output:
        parts = {kind: str(data) for kind, data in output.data.items()}
        output.data = from_dict(sanitiser.output(("display", parts), 0)["data"])
        # A check's report is kept, and is drawn afresh. Other metadata reaches a picture's tag.
        output.metadata = {k: v for k, v in output.metadata.items() if k == METADATA_KEY}
    return output


def _unrevealing(output: NotebookNode) -> NotebookNode:
    """A traceback quotes the hidden test that failed."""
    if output.output_type != "error":
        return output
    said: NotebookNode = from_dict(error_output("Error", "A test failed."))
    return said
