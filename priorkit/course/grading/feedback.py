"""Feedback pages, from nbgrader's template or the one that the course has configured."""

import logging
from functools import lru_cache
from html import escape
from typing import Any

import nbformat
from jinja2 import pass_context
from nbconvert.exporters import HTMLExporter
from nbconvert.filters.highlight import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbgrader.converters import GenerateFeedback
from pygments.formatters import HtmlFormatter

from priorkit.course.grading.ledger import Sheet
from priorkit.course.layout import Course
from priorkit.teaching import cells
from priorkit.teaching.report import LOOKS, reports_in

_CACHED = 512
_MAX_CACHED = 20_000
# Highlighting is slow, and can take time as the square of a line's length.
_MAX_HIGHLIGHTED = 100_000
_MAX_LINE = 1_000
# The table of marks takes the place of nbgrader's list, which calls everything "Test cell".
_CSS = """
#toc li:not(.late-penalty), .anchor-link { display: none }
#toc ol { list-style: none; margin: 0; padding: 0 }
#notebook img { max-width: 100% }
table.marks { margin-bottom: 2em }
table.marks td { padding: 0.15em 2em 0.15em 0 }
"""


class Feedback:
    """nbconvert's exporter copies, validates and parses each page again. This only renders it."""

    def __init__(self, course: Course) -> None:
        log = logging.Logger("feedback", logging.ERROR)
        self.converter = GenerateFeedback(course.directory, config=course.config, log=log)
        exporter = HTMLExporter(config=self.converter.config, log=log)
        about = {"notebook": "", "score": 0, "max_score": 0, "late_penalty": 0}
        _, resources = exporter.from_notebook_node(nbformat.v4.new_notebook(), {"nbgrader": about})
        self._resources = dict(resources, include_css=lru_cache(resources["include_css"]))
        colours = HtmlFormatter(style="default").get_style_defs(".highlight")
        self._resources["inlining"] = {"css": [colours, _CSS]}
        self._template = exporter.template
        self._highlighted = lru_cache(_CACHED)(Highlight2HTML(pygments_lexer="ipython3"))
        self._markdown = MarkdownWithMath(IPythonRenderer(escape=False))
        self._rendered = lru_cache(_CACHED)(self._markdown.render)
        self._room = 0
        self._stock_markdown = exporter.markdown2html
        filters = exporter.environment.filters
        filters["highlight_code"] = self._highlight
        filters["markdown2html"] = self._render

    def page(
        self, student: str, assignment: str, name: str, notebook: NotebookNode, sheet: Sheet
    ) -> str:
        """Adds the marks and comments to `notebook`, where the template reads them."""
        for cell in notebook.cells:
            label = cell.metadata.get("nbgrader", {}).get("grade_id")
            marks: dict[str, Any] = {}
            if label in sheet.grades:
                marks |= {"score": sheet.score_of(label), "points": sheet.points[label]}
            if label in sheet.comments:
                marks["comment"] = sheet.comment_on(label)
            if marks:
                cell.metadata.nbgrader.update(marks)
        about = {
            "student": student,
            "assignment": assignment,
            "notebook": name,
            "score": sheet.score - sheet.penalty,
            "max_score": sum(sheet.points.values()),
            "late_penalty": sheet.penalty,
        }
        table = {"cell_type": "markdown", "metadata": {}, "source": _marks_table(notebook, sheet)}
        notebook.cells.insert(0, nbformat.from_dict(table))
        self._room = _MAX_HIGHLIGHTED
        page: str = self._template.render(
            nb=notebook, resources=self._resources | {"nbgrader": about}
        )
        return page.lstrip()

    def _highlight(self, source: str, metadata: Any = None) -> str:
        lines = source.splitlines()
        if len(source) > min(self._room, _MAX_CACHED) or any(len(e) > _MAX_LINE for e in lines):
            return f'<div class="highlight"><pre>{escape(source)}</pre></div>'
        self._room -= len(source)
        return str(self._highlighted(source))

    @pass_context
    def _render(self, context: Any, source: str) -> str:
        if "attachments" in context.get("cell", {}):
            return str(self._stock_markdown(context, source))
        return (self._rendered if len(source) < _MAX_CACHED else self._markdown.render)(source)


def _marks_table(notebook: NotebookNode, sheet: Sheet) -> str:
    """nbgrader's template shows a mark that has yet to be given as 0."""
    rows, heading = [], ""
    for cell in notebook.cells:
        label = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if label.startswith("statement-"):
            heading = cell.source.partition("\n")[0].partition(". ")[2]  # after its number
        if label not in sheet.grades:
            continue
        title = heading if label.startswith(cells.WRITTEN) and heading else label
        verdict = "See the comment" if sheet.comments.get(label, {}).get("manual_comment") else ""
        for report in reports_in(cell):
            title, verdict = report.title, " ".join(LOOKS[report.status][:2])
        mark = f"{sheet.score_of(label):g} of {sheet.points[label]:g}"
        rows.append(
            f'<tr><td><a href="#{escape(label)}">{escape(title)}</a></td>'
            f"<td>{'not marked yet' if sheet.awaits(label) else mark}</td><td>{verdict}</td></tr>"
        )
    return f'<table class="marks">{"".join(rows)}</table>'
