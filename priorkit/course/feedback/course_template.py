"""Feedback pages from the nbgrader template that a course has configured. It is slow to import."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from html import escape
from typing import Any

import nbformat
from jinja2 import TemplateError, pass_context
from jinja2.filters import do_float
from nbconvert.exporters import HTMLExporter
from nbconvert.filters.highlight import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode
from nbgrader.converters import GenerateFeedback
from pygments.formatters import HtmlFormatter

from priorkit.course.feedback.explained_marks import ExplainedMark
from priorkit.course.feedback.page import Feedback
from priorkit.course.feedback.tasks import label_of
from priorkit.course.gradebook.submission_marks import Totals
from priorkit.course.layout import CONFIG_NAME, Course
from priorkit.course.submissions.reading import grading_of
from priorkit.errors import PriorkitError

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


@contextmanager
def _blaming_the_template() -> Iterator[None]:
    try:
        yield
    except TemplateError as error:
        raise PriorkitError(f"The feedback template in {CONFIG_NAME} failed: {error!r}.") from error


class CourseTemplate:
    """nbconvert's exporter copies, validates and parses each page again. This only renders it."""

    @_blaming_the_template()
    def __init__(self, course: Course) -> None:
        log = logging.Logger("feedback", logging.ERROR)
        converter = GenerateFeedback(course.directory, config=course.config, log=log)
        exporter = HTMLExporter(config=converter.config, log=log)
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

    @_blaming_the_template()
    def page(self, feedback: Feedback, assignment: str) -> str:
        """The marks and comments go into a copy of the notebook, where the template reads them."""
        part, notebook = feedback.part, nbformat.v4.to_notebook_json(feedback.notebook)
        marks = {each.task.label: each for each in feedback.marks}
        for cell in notebook.cells:
            label = label_of(cell)
            if label in part.auto_comments:
                comment = part.manual_comments.get(label, part.auto_comments[label])
                cell.metadata.nbgrader["comment"] = comment
            if label in marks:
                _show_mark(cell, marks[label])
        table = {"cell_type": "markdown", "metadata": {}, "source": _table(feedback.marks)}
        totals = Totals.of(part)
        points = totals.points
        if any(mark.final is None for mark in part.marks.values()):
            points = _Worded(points, f"{round(points, 2)} so far, not final")
        about = {
            "student": feedback.stored.student,
            "assignment": assignment,
            "notebook": feedback.name,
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


def _show_mark(cell: NotebookNode, each: ExplainedMark) -> None:
    grading = cell.metadata.nbgrader
    if each.task.is_test:
        cell.outputs = nbformat.from_dict(each.outputs())
    elif each.items or each.words:
        grading["comment"] = "\n\n".join([each.checklist(), *each.words]).strip()
    grading.update(score=each.mark.final, points=each.points)
    if each.mark.final is None:
        worth = _Worded(each.points, f"{round(each.points, 2)}, {each.worth}")
        grading.update(score=_Worded(0.0, "–"), points=worth)


def _table(marks: list[ExplainedMark]) -> str:
    rows = []
    for each in marks:
        # nbgrader's template gives a task no anchor but its comment's.
        prefix = "comment-" if grading_of(each.task.cell).get("task") else ""
        link = f'<a href="#{prefix}{escape(each.task.label)}">{escape(each.task.title)}</a>'
        said = escape(". ".join(filter(None, [each.status, each.mark.hold])))
        rows.append(f"<tr><td>{link}</td><td>{each.worth}</td><td>{said}</td></tr>")
    return f'<table class="marks tex2jax_ignore">{"".join(rows)}</table>'
