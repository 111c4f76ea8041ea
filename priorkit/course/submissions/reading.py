"""Read a file that a student handed in, keeping little but its cells' text and pictures."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from priorkit.course.records import MAX_NOTEBOOK_MB
from priorkit.course.submissions.saved_outputs import Saved, saved_in

MAX_CELLS = 2_000
MAX_CODE = 1_000_000
_SIGNATURES = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip archive", b"<": "a web page"}

# A release: each generated cell's id, with an imprint of its points and text.
Edition = Mapping[str, str]


class Unreadable(Exception):
    """The message completes a sentence that starts with the file's name."""


@dataclass(frozen=True)
class Written:
    """A cell. `label` is its nbgrader id, if it still has one."""

    kind: str
    source: str
    label: str = ""
    id: str = ""
    attachments: Mapping[str, Any] = field(default_factory=dict)
    saved: Saved = field(default_factory=Saved)


def read_work(path: Path) -> tuple[list[Written], Edition]:
    """A notebook's cells, and the release that it came from. Raises Unreadable, with the cause."""
    try:
        if (size := path.stat().st_size) > MAX_NOTEBOOK_MB * 2**20:
            raise Unreadable(f"is {size / 2**20:.0f} MB, over the limit of {MAX_NOTEBOOK_MB} MB")
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"could not be opened ({error.strerror})") from error
    notebook = _parsed(content)
    cells = _field(notebook, "cells", list)
    for sheet in _field(notebook, "worksheets", list):  # format 3
        cells += _field(sheet, "cells", list)
    if not cells:
        raise Unreadable("is JSON, but not a notebook with cells")
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has {len(cells):,} cells, over the limit of {MAX_CELLS:,}")
    read = [_cell(cell) for cell in cells if isinstance(cell, dict)]
    if sum(len(cell.source) for cell in read if cell.kind == "code") > MAX_CODE:
        raise Unreadable(f"has more than the limit of {MAX_CODE:,} characters of code")
    return read, edition_of(notebook)


def edition_of(notebook: Any) -> Edition:
    """Empty if an editor has dropped it. A student can alter it, so it never decides a mark."""
    stamp = _field(_field(notebook, "metadata", dict), "priorkit", dict)
    rows = _field(stamp, "generated", list)
    return dict(row.partition(" ")[::2] for row in rows if isinstance(row, str))


def points_in(edition: Edition) -> dict[str, str]:
    return {cell_id: imprint.partition(" ")[0] for cell_id, imprint in edition.items()}


def as_released(cell: Written, edition: Edition) -> bool:
    """Whether a cell has just the text that `edition` gave it."""
    imprint = edition.get(cell.label or cell.id, "").partition(" ")[2]
    return bool(imprint) and hashlib.sha256(cell.source.encode()).hexdigest().startswith(imprint)


def _parsed(content: bytes) -> Any:
    start = content[:1000].lstrip()
    if not start:
        raise Unreadable("is empty")
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise Unreadable(f"is {kind}, not a notebook")
    # Parsed, each list or object costs dozens of times its size in the file.
    if content.count(b"[") + content.count(b"{") + content.count(b",") // 4 > 2_000_000:
        raise Unreadable("has over two million parts; clear its outputs")
    try:
        return json.loads(content, strict=False)
    except UnicodeDecodeError as error:
        raise Unreadable("is not a notebook: it is not Unicode text") from error
    except (ValueError, RecursionError) as error:
        if b"{" in start[:8]:
            raise Unreadable("is cut short or damaged: it is not valid JSON") from error
        raise Unreadable("is plain text, not a notebook") from error


def _field(holder: Any, name: str, kind: type[Any]) -> Any:
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def joined(text: Any) -> str:
    """A notebook stores text whole or as a list of lines."""
    lines = text if isinstance(text, list) else [text]
    whole = "".join(line for line in lines if isinstance(line, str))
    return whole.encode(errors="replace").decode()


def _cell(cell: dict[str, Any]) -> Written:
    metadata = _field(cell, "metadata", dict)
    return Written(
        kind=kind if (kind := cell.get("cell_type")) in ("code", "markdown") else "raw",
        source=joined(cell.get("source", cell.get("input"))).replace("\r\n", "\n"),
        label=_field(_field(metadata, "nbgrader", dict), "grade_id", str),
        id=_field(cell, "id", str) or _field(metadata, "id", str),  # Colab keeps it in metadata
        attachments=_field(cell, "attachments", dict),
        saved=saved_in(cell),
    )
