"""Counts, lists, numbers and users' names, as they are written in a message."""

from __future__ import annotations

import sys
import unicodedata
from collections.abc import Iterable
from typing import Any, TextIO

import numpy as np

_SPELLINGS = {
    "✓": "+", "✗": "x", "○": "o", "•": "*",
    "∝": "is proportional to", "≤": "<=", "≥": ">=", "≈": "~",
    "∞": "inf", "→": "->", "−": "-", "–": "-", "…": "...", "×": "x", "·": "*", "±": "+/-",
    "Σ": "sum ", "Π": "product ", "∫": "integral ", "λ": "lambda",
}  # fmt: skip


def counted(number: float, noun: str, plural: str | None = None) -> str:
    """A number and its noun. Give `plural` where adding an s does not make it.

    >>> counted(1, "group"), counted(2.5, "point"), counted(1200, "success", "successes")
    ('1 group', '2.5 points', '1,200 successes')
    """
    return f"{number:,.15g} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    """The first few of a list.

    >>> some("abcd", most=2)
    'a, b and 2 more'
    """
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return separator.join(listed[:most]) + rest


def printable(text: str) -> str:
    r"""The text, with a question mark for each code that could rewrite what a terminal shows.

    Bytes that are not text go too. Spaces and joiners stay, since real names hold them.

    >>> printable("Zoë\x1b[2J")
    'Zoë?[2J'
    """
    if text.isprintable():
        return text
    return "".join(each if _is_harmless(each) else "?" for each in text)


def _is_harmless(character: str) -> bool:
    is_space = unicodedata.category(character) == "Zs"
    return character.isprintable() or is_space or character in "\u200c\u200d"


def encodable(text: str, stream: TextIO | None = None) -> str:
    """The text, with each symbol spelt out that `stream`, or else standard output, cannot hold.

    On Windows, output that goes to a pipe or a file is not UTF-8.
    """
    encoding = getattr(stream or sys.stdout, "encoding", None) or "utf-8"
    if encoding.lower().startswith("utf"):
        return text
    return "".join(each if each.encode(encoding, "ignore") else _spelt(each) for each in text)


def _spelt(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        letter = name.split()[-1]
        return letter.title() if character.isupper() else letter.lower()
    return unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode() or "?"


def show(value: Any) -> str:
    """A parameter as people would write it; rounding is for display only."""
    if isinstance(value, np.ndarray | list | tuple):
        if len(value) > 8:
            return f"[{', '.join(map(show, value[:3]))}, ... {len(value)} values]"
        return f"[{', '.join(map(show, value))}]"
    if not isinstance(value, float):
        return repr(value)
    return f"{value + 0.0:.10g}" if abs(value) >= 1e4 else f"{value + 0.0:.6g}"
