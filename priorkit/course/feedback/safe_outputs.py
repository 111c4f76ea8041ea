"""Make what a student wrote or displayed safe for the notebook that formgrader and feedback show.

Both render Markdown with any HTML in it, so the stored source itself has to be harmless.
"""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from priorkit.course import typesetting
from priorkit.course.sandbox.protocol import PICTURES
from priorkit.course.sandbox.replies import Output

# Parsing Markdown can take time as the square of its length. Text past this is shown as typed.
_MAX_NOTEBOOK_MARKDOWN = 100_000
_MAX_TYPED = 200_000
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_INLINE_PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]+")
# Without these, Markdown has no tag, link, picture, diagram or heading, which would bear an id.
_MAY_BE_ACTIVE = re.compile(
    r"(?<!\w)<[^\s\d=\\]|<[^<]*>|\][(:]|```|~~~|#|^[ \t>]*+[=-]++[ \t]*+$|(?:[>*+-][ \t]*){8}",
    re.MULTILINE,
)
# As entities these still reach the page and MathJax, but mean nothing to a Markdown parser.
_ENTITIES = {ord(each): f"&#{ord(each)};" for each in "\n\r$\\[`"}


def _picture(text: str) -> str | None:
    data = "".join(text.split())
    return data if _BASE64.fullmatch(data) else None


def _block(html: str) -> str:
    return f"<div>{html.translate(_ENTITIES)}</div>"


def as_typed(text: str) -> str:
    """Markdown that shows `text` just as it is."""
    if len(text) > _MAX_TYPED:
        text = f"{text[:_MAX_TYPED]}\n[The rest is in the submitted file.]"
    return _block(f'<pre style="white-space:pre-wrap">{escape(text)}</pre>')


class Sanitiser:
    """Use one for each notebook, since they share a budget for Markdown."""

    def __init__(self) -> None:
        self._room = _MAX_NOTEBOOK_MARKDOWN

    def markdown(self, source: str, attachments: Mapping[str, Any] | None = None) -> str:
        """`source` itself if that is harmless, and otherwise its rendering as harmless HTML."""
        text = _INLINE_PICTURE.sub("a picture", source)
        markup = len(typesetting.MARKUP.findall(text))
        if len(text) > min(typesetting.MAX_MARKDOWN, self._room) or markup > typesetting.MAX_MARKUP:
            return as_typed(text)
        self._room -= len(text) + 10 * markup
        if not _MAY_BE_ACTIVE.search(source):
            return source
        return _block(typesetting.inert_html(source, attachments))

    def output(self, output: Output, count: int) -> dict[str, Any]:
        """As nbformat stores it."""
        kind, parts = output
        if kind in ("stdout", "stderr"):
            return {"output_type": "stream", "name": kind, "text": parts["text"]}
        if kind == "error":
            return error_output(parts["name"], parts["text"])
        data = {name: picture for name in PICTURES if (picture := _picture(parts.get(name, "")))}
        data["text/plain"] = parts.get("text/plain") or "<object>"
        if "text/latex" in parts:
            data["text/latex"] = parts["text/latex"].replace("<", r"\lt ").replace(">", r"\gt ")
        elif "text/markdown" in parts:
            data["text/markdown"] = self.markdown(parts["text/markdown"])
        elif "text/html" in parts and data["text/plain"].startswith("<IPython."):
            data["text/plain"] = parts["text/html"]
        shown = {"output_type": "display_data", "data": data, "metadata": {}}
        if kind == "result":
            shown |= {"output_type": "execute_result", "execution_count": count}  # type: ignore[dict-item]
        return shown


def error_output(name: str, text: str) -> dict[str, Any]:
    return {
        "output_type": "error",
        "ename": name,
        "evalue": text.strip().rpartition("\n")[2],
        "traceback": [text],
    }
