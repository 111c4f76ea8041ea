"""Feedback pages, from nbgrader's template or the one that the course has configured."""

import logging
from functools import lru_cache
from html import escape
from typing import Any

import nbformat
from jinja2 import pass_context
from jinja2.filters import do_float
from nbconvert.exporters import HTMLExporter
from nbconvert.filters.highlight import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbgrader.converters import GenerateFeedback
from pygments.formatters import HtmlFormatter

from priorkit.course.feedback.shown_marks import marks_table, pending, restated_outputs
from priorkit.course.gradebook.marks import Mark
from priorkit.course.gradebook.submission_marks import NotebookMarks, Totals
from priorkit.course.layout import Course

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
table.marks td { padding: 0.15em 2em 0.15em 0; vertical-align: top }
table.marks td:nth-child(2) { white-space: nowrap }
"""


class _Worded(float):
    """A number that a template prints as words. nbgrader's would print a missing mark as 0."""

    words: str

    def __new__(cls, number: float, words: str) -> "_Worded":
        made = super().__new__(cls, number)
        made.words = words
        return made

    def __str__(self) -> str:
        return self.words

    def __round__(self, digits: Any = None) -> Any:
        return self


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
        filters["float"] = _as_float

    def page(
        self, student: str, assignment: str, name: str, notebook: NotebookNode, part: NotebookMarks
    ) -> str:
        """Adds the marks and comments to `notebook`, where the template reads them."""
        table = {"cell_type": "markdown", "metadata": {}, "source": marks_table(notebook, part)}
        for cell in notebook.cells:
            label = cell.metadata.get("nbgrader", {}).get("grade_id")
            if label in part.marks:
                _show_mark(cell, part.marks[label], part.points[label])
            if label in part.auto_comments:
                comment = part.manual_comments.get(label, part.auto_comments[label])
                cell.metadata.nbgrader["comment"] = comment
        totals = Totals.of(part)
        points = totals.points
        if any(mark.final is None for mark in part.marks.values()):
            points = _Worded(points, f"{round(points, 2)} so far, not final")
        about = {
            "student": student,
            "assignment": assignment,
            "notebook": name,
            "score": totals.score,
            "max_score": points,
            "late_penalty": totals.penalty,
        }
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


def _as_float(value: Any, default: float = 0.0) -> float:
    return value if isinstance(value, _Worded) else do_float(value, default)


def _show_mark(cell: NotebookNode, mark: Mark, points: float) -> None:
    grading = cell.metadata.nbgrader
    if cell.cell_type == "code" and not grading.get("solution"):
        cell.outputs = restated_outputs(cell, mark, points)
    grading.update(score=mark.final, points=points)
    if mark.final is None:
        worth = _Worded(points, f"{round(points, 2)}, {pending(mark)}")
        grading.update(score=_Worded(0.0, "–"), points=worth)
