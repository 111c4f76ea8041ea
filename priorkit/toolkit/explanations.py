"""A worked derivation that is typeset in a notebook and readable anywhere else."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from priorkit.toolkit.wording import encodable, show

_SYMBOLS = {
    "propto": "∝", "times": "×", "cdot": "·", "sim": "~", "le": "≤", "ge": "≥", "infty": "∞",
    "approx": "≈", "sum": "Σ", "prod": "Π", "int": "∫", "mid": "|", "pm": "±", "to": "→",
    "lambda": "λ", "quad": " ", "left": "", "right": "", "dots": "…",
}  # fmt: skip
# Each pattern matches only an innermost group, so they are applied until nothing changes.
_GROUPS = [
    (r"\\(?:mathrm|text|operatorname)\{([^{}]*)\}", r"\1"),
    (r"\\bar\{([^{}]*)\}", r"\1bar"),
    (r"\\sqrt\{([^{}]*)\}", r"sqrt(\1)"),
    (r"([\^_])\{([\w.]*)\}", r"\1\2"),
    (r"([\^_])\{([^{}]*)\}", r"\1(\2)"),
    (r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"⟨\1⟩/⟨\2⟩"),
    (r"⟨([\w.^\\]*)⟩", r"\1"),
]


def _symbol(command: re.Match[str]) -> str:
    name = command[1]
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    try:
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name.istitle() else 'SMALL'} LETTER {name}")
    except KeyError:
        return name


def _plain_formula(latex: str) -> str:
    text, before = re.sub(r" \\times 10\^\{(-?\d+)\}", r"e\1", latex), None
    while text != before:
        before = text
        for pattern, replacement in _GROUPS:
            text = re.sub(pattern, replacement, text)
    text = re.sub(r"\\([A-Za-z]+)", _symbol, re.sub(r"\\[,; ]", " ", text))
    return re.sub(r" +", " ", text.translate(str.maketrans("⟨⟩", "()", "{}\\")))


def _plain(markdown: str) -> str:
    def replace(part: re.Match[str]) -> str:
        return _plain_formula(part[2]) if part[2] else part[1] or ""

    return re.sub(r"`([^`]*)`|\$+([^$]+)\$+|\*\*", replace, markdown)


def number(value: float) -> str:
    """A number in LaTeX."""
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", show(float(value)))
    return text.replace("inf", r"\infty")


def as_code(value: object) -> str:
    """Markdown that shows an object's repr as it is, whatever a user has named it."""
    return f"`{' '.join(repr(value).replace('`', chr(39)).split())}`"


@dataclass(frozen=True)
class Explanation:
    r"""A title and steps, in Markdown with LaTeX between dollar signs.

    >>> print(Explanation("A coin", [r"The mean is $\frac{\alpha}{\alpha + \beta}$."]))
    A coin
    1. The mean is α/(α + β).
    """

    title: str
    steps: Sequence[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self.steps))

    def _text(self) -> str:
        lines = [_plain(self.title)]
        for index, step in enumerate(self.steps, 1):
            first, *rest = _plain(step).splitlines() or [""]
            lines += [f"{index}. {first}", *(f"   {line}" for line in rest if line)]
        return "\n".join(lines)

    def __str__(self) -> str:
        return encodable(self._text())

    __repr__ = __str__

    def __contains__(self, words: str) -> bool:
        return words in self._text()

    def _repr_markdown_(self) -> str:
        steps = (textwrap.indent(step, "   ").lstrip() for step in self.steps)
        return "\n\n".join([f"**{self.title}**", *(f"{i}. {s}" for i, s in enumerate(steps, 1))])
