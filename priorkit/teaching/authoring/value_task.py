"""What the tasks whose answer is a value, and not a function, have in common."""

from collections.abc import Sequence


class ValueTask:
    """A task that is marked automatically. Its answer is in the variable called `name`."""

    name: str
    title: str
    points: float
    hints: Sequence[str]
