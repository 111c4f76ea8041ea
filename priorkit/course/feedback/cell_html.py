"""A notebook's cells and outputs as inert HTML, for feedback and for the marking page."""

import keyword
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from html import escape
from typing import Any

from priorkit.course import typesetting
from priorkit.course.feedback.tasks import Cell
from priorkit.course.gradebook.marks import write_number
from priorkit.course.sandbox.protocol import PICTURES
from priorkit.course.submissions.reading import joined
from priorkit.teaching.notebooks.cells import HOW_TO_ANSWER

_MAX_TEXT = 200_000
_MAX_COLOURED = 20_000
_MAX_CACHED = 5_000
# Pygments would take four times as long as all the rest of a page.
_TOKEN = re.compile(
    r"(?P<remark>#.*)"
    r"""|(?P<string>(?s:'{3}.*?(?:'{3}|\Z)|"{3}.*?(?:"{3}|\Z))"""
    r"""|'(?:\\.|[^'\\\n])*'?|"(?:\\.|[^"\\\n])*"?)"""
    rf"|\b(?:(?P<keyword>{'|'.join(keyword.kwlist)})\b|(?P<number>\d[\w.]*))"
)
_COLOUR_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_BACKTICKS = re.compile(r"`([^`]+)`")


def cell_html(cell: Cell, pictures: Mapping[str, Any] | None = None) -> str:
    """`pictures` are files that its text may show, in the form of attachments."""
    source = cell["source"]
    if cell["cell_type"] == "code":
        return code_html(source) + outputs_html(cell.get("outputs", []))
    if cell["cell_type"] != "markdown":
        return typesetting.as_typed(source[:_MAX_TEXT])
    shown = {**(pictures or {}), **cell.get("attachments", {})}
    return f'<div class="prose">{prose_html(source, shown)}</div>'


def prose_html(source: str, pictures: Mapping[str, Any] | None = None) -> str:
    """For the instructor's Markdown, or a student's that the `Sanitiser` has passed."""
    if len(source) > _MAX_CACHED or (pictures and ("![" in source or "<img" in source)):
        return _prose(source, pictures)
    return _cached_prose(source)


def _prose(source: str, pictures: Mapping[str, Any] | None = None) -> str:
    if source.startswith("<div>") and "\n" not in source:  # The `Sanitiser` has rendered it.
        return typesetting.typeset_html(source, pictures)
    return typesetting.typeset(source.replace(HOW_TO_ANSWER, ""), pictures, html=True)


_cached_prose = lru_cache(512)(_prose)


@lru_cache(512)
def comment_html(text: str) -> str:
    """A marker who types <b> or a new line means just that."""
    return typesetting.typeset(re.sub(r"(?<=\S)\n(?=\w)", "  \n", text))


def sentence_html(text: str) -> str:
    """Plain text, with `backticks` around code."""
    return _BACKTICKS.sub(r"<code>\1</code>", escape(text))


def code_html(source: str) -> str:
    if not source.strip():
        return ""
    if len(source) > _MAX_COLOURED:
        return f'<pre class="code">{_text(source)}</pre>'
    return _coloured_code(source)


@lru_cache(256)  # Half of the code cells are the same for everyone.
def _coloured_code(source: str) -> str:
    coloured = _TOKEN.sub(_coloured, escape(source, quote=False))
    return f'<pre class="code">{coloured}</pre>'


def _coloured(token: re.Match[str]) -> str:
    return f'<span class="{token.lastgroup}">{token[0]}</span>'


def outputs_html(outputs: Iterable[dict[str, Any]]) -> str:
    return "".join(map(_output, outputs))


def _output(output: dict[str, Any]) -> str:
    """HTML from a notebook's outputs is never shown."""
    if output["output_type"] == "stream":
        return f'<pre class="output">{_text(joined(output["text"]))}</pre>'
    if output["output_type"] == "error":
        lines = "\n".join(map(joined, output["traceback"]))
        return f'<pre class="output error">{_text(lines)}</pre>'
    data = {kind: joined(content) for kind, content in output.get("data", {}).items()}
    for kind in PICTURES:
        if _BASE64.fullmatch(picture := "".join(data.get(kind, "").split())):
            return f'<img class="figure" alt="A figure" src="data:{kind};base64,{picture}">'
    if "text/latex" in data:
        return f'<div class="output">{typesetting.typeset(data["text/latex"][:_MAX_TEXT])}</div>'
    if "text/markdown" in data:
        return f'<div class="output prose">{prose_html(data["text/markdown"])}</div>'
    return f'<pre class="output">{_text(data.get("text/plain", ""))}</pre>'


def _text(text: str) -> str:
    if len(text) > _MAX_TEXT:
        text = f"{text[:_MAX_TEXT]}\n[The rest is in the submitted file.]"
    return escape(_COLOUR_CODES.sub("", text), quote=False)


def evidence_html(rows: Iterable[tuple[str, str]]) -> str:
    inner = "".join(f"<dt>{name}</dt><dd><code>{escape(text)}</code></dd>" for name, text in rows)
    return inner and f'<dl class="evidence">{inner}</dl>'


def checklist_html(items: Iterable[tuple[bool, str, float]]) -> str:
    inner = "".join(
        f'<li class="{"met" if met else "missed"}">'
        f'<b role="img" aria-label="{"Met" if met else "Not met"}">{"✓" if met else "✗"}</b>'
        f"{comment_html(text)}"
        f"<small>{write_number(worth) if met else 0} of {write_number(worth)}</small></li>"
        for met, text, worth in items
    )
    return inner and f'<ul class="checklist">{inner}</ul>'
