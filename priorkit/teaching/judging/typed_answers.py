"""A number or a choice, read as students type it: "(b)", "1/3", "33%", "0,33"."""

import ast
import math
import numbers
import operator
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from priorkit.teaching.authoring.short_question import LETTERS

_LONGEST_NUMBER = 120
_LETTER = re.compile(r"(?:(?:option|answer|choice)\b:? ?)?[(\[]?([a-z])[)\].:]{0,2}")
_LETTER_AND_TEXT = re.compile(r"\(?([a-z])(?:[).:]| -) ?(.+)")
_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}", "-"),
        **dict.fromkeys("\N{MULTIPLICATION SIGN}\N{MIDDLE DOT}", "*"),
        **dict.fromkeys("\N{DIVISION SIGN}\N{FRACTION SLASH}", "/"),
        **dict.fromkeys("$£€\\", ""),
        "{": "(",
        "}": ")",
        "π": "pi",
    }
)
# Each is a way of writing arithmetic, and what Python would write.
_SPELLINGS = [
    (r"^(about|approx\w*\.?|roughly|[~≈=]) ?|\.$", ""),
    (r"d?frac\(([^()]*)\)\(([^()]*)\)", r"((\1)/(\2))"),
    (r" ?(%|per ?cent)", "%"),
    (r"^([\d.,]+) (in|out of|over) ([\d.,]+)$", r"\1/\3"),
    (r"^(-?)(\d+) (\d+/\d+)$", r"\1(\2+\3)"),
    (r"(?<=\d) ?(x|times|cdot) ?(?=10)", "*"),
    (r"(?<=\d) (?=\d{3}\b)", ""),
    (r"√([\d.]+)", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"\^", "**"),
    (r"\b(np|math)\.", ""),
]
# A last word is a unit, as in "12 flips", unless it would change the number.
_UNIT = re.compile(
    r"(?<=[\d%)]) (?!hundred|thousand|\w+llion|dozen|hal[fv]|third|quarter|(?!month|death)\w+ths?$"
    r"|squared|cubed|factorial)[a-z]{3,}$"
)
_OPERATIONS: dict[Any, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "ln": math.log,
    "log": math.log,
}


def is_blank(value: Any) -> bool:
    """Whether the place for an answer was left as it was, or emptied."""
    value = _alone(value)
    return value is None or value is ... or (isinstance(value, str) and not value.strip(" .?…\n"))


def read_choice(value: Any, options: Sequence[str]) -> int | None:
    """Which option is meant, by its letter or its text. None unless that is exactly one."""
    value = _alone(value)
    if not isinstance(value, str | bool):
        return None
    text, wordings = _words(str(value)), [_words(option) for option in options]
    letters = list(LETTERS[: len(options)].lower())
    if (letter := _LETTER.fullmatch(text)) and letter[1] in letters:
        return letters.index(letter[1])
    if wordings.count(text) == 1:
        return wordings.index(text)
    # Words after a letter must be that option's own, or "B. Or else C" would pass.
    if (both := _LETTER_AND_TEXT.fullmatch(text)) and both[1] in letters:
        at = letters.index(both[1])
        return at if wordings[at].startswith(both[2]) else None
    return None


def read_number(value: Any, near: float | None = None) -> float | None:
    """The finite number that is meant, or None. Text is arithmetic, and is never run as code.

    Text can have two readings: "1,600" in two countries, and "33%" where the question asks for a
    percentage. The one nearer to `near` is taken, so that neither habit costs a mark.
    """
    value = _alone(value)
    readings = []
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            readings = [float(value)]
    elif isinstance(value, str) and len(value) <= _LONGEST_NUMBER:
        text = _arithmetic(value)
        texts = [text, text[:-1]] if text.endswith("%") and abs(near or 0) > 1 else [text]
        for each in (reading for text in texts for reading in _without_commas(text)):
            with suppress(SyntaxError, ValueError, ArithmeticError, KeyError):
                each = re.sub(r"(?<![\w.])0+(?=\d)", "", each)
                each = re.sub(r"([\d.]+(?:e[+-]?\d+)?)%", r"(\1/100)", each)
                readings.append(_evaluate(ast.parse(each, mode="eval").body))
    finite = filter(math.isfinite, readings)
    return min(finite, key=lambda each: 0 if near is None else abs(each - near), default=None)


def _alone(value: Any) -> Any:
    """The one item of a list or an array, as Python's own type."""
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        return value.item()
    return value


def _words(text: str) -> str:
    plain = re.sub("[*`$\"'\u2018\u2019\u201c\u201d]", "", unicodedata.normalize("NFKC", text))
    return " ".join(plain.casefold().split()).rstrip(".")


def _arithmetic(text: str) -> str:
    # NFKC alone would turn 10⁴ into 104, and 1½ into 11/2.
    text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    text = re.sub("[¼-¾⅐-⅞]", r" \g<0>", text)
    text = " ".join(unicodedata.normalize("NFKC", text).lower().translate(_SYMBOLS).split())
    for written, meant in _SPELLINGS:
        text = re.sub(written, meant, text.strip("\"' \u2018\u2019\u201c\u201d"))
    return _UNIT.sub("", text)


def _without_commas(text: str) -> list[str]:
    if "," not in text:
        return [text]
    grouped = re.sub(
        r"(?<![\d.,])[1-9]\d{0,2}(,\d{3})+(?![\d,])", lambda found: found[0].replace(",", ""), text
    )
    return [grouped, re.sub(r"(?<=\d),(?=\d)", ".", text)]


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.Name("pi" | "e" as name):
            return math.pi if name == "pi" else math.e
        case ast.UnaryOp(sign, operand):
            return _OPERATIONS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, operation, right):
            return _OPERATIONS[type(operation)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name(name), [argument], []):
            return _OPERATIONS[name](_evaluate(argument))
    raise ValueError("not arithmetic")
