"""Long lists of names, cut short for a message."""

from collections.abc import Iterable


def some(names: Iterable[str], most: int = 5, separator: str = ", ") -> str:
    """The first few of a list.

    >>> some("abcd", most=2)
    'a, b and 2 more'
    """
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return separator.join(listed[:most]) + rest
