"""Make what a student wrote or displayed safe for the notebook that formgrader and feedback show.

Both render Markdown with any HTML in it, so the stored source itself has to be harmless.
"""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from priorkit.course.sandbox.protocol import PICTURES
from priorkit.course.sandbox.replies import Output
from priorkit.course.submissions.reading import joined

# Parsing Markdown can take time as the square of its length. Longer text is shown as typed.
_MAX_CELL_MARKDOWN = 20_000
_MAX_NOTEBOOK_MARKDOWN = 100_000
_MAX_MARKS = 2_000
_MAX_TYPED = 200_000
_MARK = re.compile(r"[*_`~<>|$\[]|\\begin")
_BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
_INLINE_PICTURE = re.compile(r"\(data:(image/png|image/jpeg);base64,([A-Za-z0-9+/=]+)\)")
_WEB_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
# As entities these still reach the page and MathJax, but mean nothing to a Markdown parser.
_ENTITIES = {ord(each): f"&#{ord(each)};" for each in "\n\r$\\[`"}


class _Renderer(IPythonRenderer):
    """HTML becomes text. Links go to the web only, and pictures come from the notebook only."""

    def __init__(self, pictures: Mapping[str, Any]) -> None:
        super().__init__(escape=True, exclude_anchor_links=True)
        self._pictures = pictures

    def block_code(self, code: str, info: str | None = None) -> str:
        return HTMLRenderer.block_code(self, code)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f'<a href="{escape(url)}">{text}</a>' if _WEB_LINK.match(url) else text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        name = url.removeprefix("attachment:")
        stored = self._pictures.get(name) or self._pictures.get(name.replace("%20", " "))
        for kind in PICTURES if isinstance(stored, dict) else ():
            if data := _picture(joined(stored.pop(kind, None))):  # type: ignore[union-attr]
                return f'<img src="data:{kind};base64,{data}" alt="picture">'
        return f"[picture: {escape(url[:200])}]"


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
        pictures = dict(attachments or {})

        def set_aside(match: re.Match[str]) -> str:
            pictures[name := f"inline-{len(pictures)}"] = {match[1]: match[2]}
            return f"(attachment:{name})"

        text = _INLINE_PICTURE.sub(set_aside, source)
        if len(text) > min(_MAX_CELL_MARKDOWN, self._room) or len(_MARK.findall(text)) > _MAX_MARKS:
            return as_typed(text)
        self._room -= len(text) + 10 * len(_MARK.findall(text))
        try:
            html = MarkdownWithMath(_Renderer(pictures)).render(text)
            if any(sign in text for sign in ("```", "~~~", "![")):
                return _block(html)
            stock = MarkdownWithMath(IPythonRenderer(escape=False)).render(text)
        except Exception:  # The nesting may be too deep.
            return as_typed(text)
        return source if stock == html and text == source else _block(html)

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
