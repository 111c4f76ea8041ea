"""Make formgrader show what the marking page knows, and no verdict that has been overruled."""

from html import escape
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from priorkit.course.feedback.cell_html import checklist_html
from priorkit.course.feedback.explained_marks import ExplainedMark, explain_marks
from priorkit.course.feedback.pages import UNSHOWABLE
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.records import read_record
from priorkit.course.layout import Course
from priorkit.errors import PriorkitError
from priorkit.teaching.judging.verdict import paragraph

# The last rules act as soon as a mark is typed, which does not load the page again.
_STYLE = """<style>
.by-hand { border-left: 4px solid #0072b2; background: #0072b21f; padding: .6em 1em }
.by-hand .checklist { margin: 0; padding: 0; list-style: none }
.by-hand .checklist * + * { margin-left: .5em }
.by-hand .checklist li { margin-left: 0 }
.by-hand .checklist p { display: inline }
.code_cell:has(.score[placeholder]:not(:placeholder-shown)) .priorkit > :first-child {
  display: none }
.code_cell:has(.score[placeholder]:not(:placeholder-shown)) .priorkit::before {
  content: "The mark above counts. What the automatic check found:"; font-weight: bold }
</style>"""


class Restating:
    """It takes the place of the exporter of formgrader's `handler`, for one page."""

    def __init__(self, handler: Any) -> None:
        self._handler = handler

    def from_filename(self, filename: str, resources: dict[str, Any]) -> tuple[str, Any]:
        notebook = nbformat.read(filename, as_version=4)
        try:
            marks = self._marks(notebook, resources)
        except (PriorkitError, *UNSHOWABLE):  # A student may have forged a verdict.
            marks = []
        for each in marks:
            _restate(notebook, each)
        resources["metadata"] = {"name": Path(filename).stem, "path": str(Path(filename).parent)}
        exporter = self._handler.settings["nbgrader_exporter"]
        page, resources = exporter.from_notebook_node(notebook, resources=resources)
        return page.replace("</head>", f"{_STYLE}</head>", 1), resources

    def _marks(self, notebook: NotebookNode, about: dict[str, Any]) -> list[ExplainedMark]:
        course = Course(Path(self._handler.coursedir.root))
        assignment, student = about["assignment_id"], about["student"]
        store = MarkStore(self._handler.gradebook, assignment, course)
        stored = store.read(student, read_record(course, assignment, student))
        return explain_marks(notebook.cells, stored.notebooks[about["notebook_id"]])


def _restate(notebook: NotebookNode, each: ExplainedMark) -> None:
    mark, cell = each.mark, each.task.cell
    reason = paragraph(f"Reason: {mark.reason}") if mark.reason else ""
    if not each.task.is_test:
        items = [(met, one.text, one.worth) for one, met in mark.criteria if met is not None]
        if items or reason:
            place = next(at for at, one in enumerate(notebook.cells) if one is cell)
            said = _panel("From priorkit mark", checklist_html(items) + reason)
            notebook.cells.insert(place + 1, nbformat.v4.new_markdown_cell(said))
        return
    if not mark.hold:
        cell["outputs"] = [
            e for e in cell["outputs"] if "priorkit_held" not in e.get("metadata", {})
        ]
    if each.overruled and (each.verdict or reason):
        lines = [*each.sentences, *(f"{name}: `{text}`" for name, text in each.evidence)]
        said = _panel("Overruled: the mark above counts", reason + "".join(map(paragraph, lines)))
        shown = nbformat.v4.new_output("display_data", {"text/html": said})
        cell["outputs"] = [shown, *nbformat.from_dict(each.test_outputs)]


def _panel(headline: str, html: str) -> str:
    """On one line, so that Markdown leaves all of it alone."""
    inner = f"<div><b>{escape(headline)}</b></div>{html}".replace("\n", " ")
    return f'<div class="by-hand tex2jax_ignore">{inner}</div>'
