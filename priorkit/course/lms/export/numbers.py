"""Numbers as an LMS or a spreadsheet writes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_PLAIN = re.compile(r"[+-]?[0-9]*([.,])?([0-9]*)")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([.,' \xa0\u202f’])[0-9]{3})+(?:(?!\1)([.,])([0-9]+))?")
_SCIENTIFIC = re.compile(r"[0-9][.,]?[0-9]*[eE][+-]?[0-9]+")


@dataclass(frozen=True)
class Number:
    """`mark` is its decimal mark, if it has one. `1,000` is `ambiguous`, and read as 1."""

    value: float
    mark: str = ""
    ambiguous: bool = False


def read_number(text: str) -> Number | None:
    """Returns None for a blank or a word.

    >>> read_number("1.250,5").value, read_number("7,5").value, read_number("EX")
    (1250.5, 7.5, None)
    """
    grouped = _GROUPED.fullmatch(text)
    if (plain := _PLAIN.fullmatch(text)) and re.search("[0-9]", text):
        return Number(float(text.replace(",", ".")), plain[1] or "", ambiguous=bool(grouped))
    if grouped:
        whole = re.sub("[^0-9]", "", text[: grouped.start(2)] if grouped[2] else text)
        return Number(float(f"{whole}.{grouped[3] or 0}"), grouped[2] or "")
    return None


def is_scientific(text: str) -> bool:
    """A spreadsheet does this to a long id, and loses its last digits."""
    return bool(_SCIENTIFIC.fullmatch(text))


def plain_id(text: str) -> str:
    """An id without what a spreadsheet does to it.

    >>> plain_id("00123"), plain_id("12,345"), plain_id("123.0"), plain_id('="0123"')
    ('123', '12345', '123', '123')
    """
    text = text.strip("=\"' ").casefold()
    if _GROUPED.fullmatch(text) and re.search(r"[^0-9][0-9]{3}(?:[.,]00?)?$", text):
        text = re.sub("[^0-9]", "", re.sub(r"[.,]00?$", "", text))
    whole = re.fullmatch(r"0*([0-9]+)(?:[.,]0+)?", text)
    return whole[1] if whole else text


def decimal_mark(cells: Iterable[str]) -> str:
    """That of the first cell that shows one."""
    numbers = filter(None, map(read_number, cells))
    return next((number.mark for number in numbers if number.mark and not number.ambiguous), "")
