"""Help for sentences that quote what a student supplied."""

from collections.abc import Sequence


def few(items: Sequence[str], most: int = 4, separator: str = ", ") -> str:
    """The first few of a list.

    >>> few(["a", "b", "c"], 2)
    'a, b and 1 more'
    """
    return separator.join(items[:most]) + f" and {len(items) - most} more" * (len(items) > most)


def printable(text: str) -> str:
    """A name can hold bytes that are no text, and codes that would drive a terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)
