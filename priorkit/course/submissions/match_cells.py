"""Tell which of a submission's cells stands for which cell of the released notebook."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from priorkit.course.submissions.global_names import global_names
from priorkit.course.submissions.reading import Content
from priorkit.course.submissions.released_notebook import (
    ReleasedCell,
    ReleasedNotebook,
    defined_in,
    squeezed,
)


@dataclass(eq=False)
class Cell:
    """A cell, and the place that it claims. One with no `original` is the student's own.

    A `stand_in` holds the place of an answer that is elsewhere or nowhere, and is not run.
    A `gathered` answer was put together from beside its own cell, so it may hold another too.
    """

    content: Content
    original: ReleasedCell | None = None
    stand_in: bool = False
    gathered: bool = False

    @classmethod
    def restored(cls, original: ReleasedCell) -> "Cell":
        return cls(Content(original.kind, original.source, original.label), original)

    @cached_property
    def words(self) -> str:
        return squeezed(self.content.source)

    @cached_property
    def names(self) -> frozenset[str]:
        return defined_in(self.content.source) if self.content.kind == "code" else frozenset()

    def binds(self, name: str) -> bool:
        """Whether it defines `name` in any way, an import included."""
        code = self.content.source if self.content.kind == "code" else ""
        return name in self.names or name in global_names(code).bound

    @property
    def untouched(self) -> bool:
        return self.original is not None and self.words == self.original.words


def _heading(source: str) -> str:
    """Without its number, which changes if the exercises are released in another order."""
    return re.sub(r"^(#+) \d+\.", r"\1", source.strip().partition("\n")[0].strip())


def _unique(
    originals: Sequence[ReleasedCell], key: Callable[[ReleasedCell], str]
) -> dict[str, ReleasedCell]:
    counts = Counter(map(key, originals))
    return {
        key(original): original
        for original in originals
        if key(original) and counts[key(original)] == 1
    }


@lru_cache(maxsize=32)
def _indexes(released: ReleasedNotebook) -> tuple[dict[str, ReleasedCell], ...]:
    fixed = [original for original in released.cells if original.role != "answer"]
    prose = [
        original for original in fixed if original.role == "locked" and original.kind == "markdown"
    ]
    return (
        # A cell that was once an nbgrader cell may still have its id.
        _unique(
            released.cells,
            lambda original: original.node.metadata.get("nbgrader", {}).get("grade_id", ""),
        )
        | _unique(released.cells, lambda original: original.label),
        _unique(released.cells, lambda original: original.node.get("id", "")),
        _unique(fixed, lambda original: original.words),
        _unique(prose, lambda original: _heading(original.source)),
    )


def _since_extended(released: ReleasedNotebook, cell: Cell) -> ReleasedCell | None:
    """The statement that a later release made of this cell, by adding to its end."""
    if "\n" not in cell.content.source.strip():
        return None
    statements = (s for s in released.cells if s.role == "locked" and s.kind == "markdown")
    return next(
        (original for original in statements if original.words.startswith(cell.words)), None
    )


def match_cells(released: ReleasedNotebook, contents: Sequence[Content]) -> list[Cell]:
    """By nbgrader id, then cell id, then text. Several cells may claim one place."""
    by_label, by_id, by_words, by_heading = _indexes(released)
    cells = list(map(Cell, contents))
    for cell in cells:
        each = cell.content
        # A label that this notebook lacks marks a cell pasted from another assignment.
        cell.original = (
            by_label.get(each.label)
            if each.label
            else by_id.get(each.id) or by_words.get(cell.words)
        )
    claimed = Counter(cell.original for cell in cells)
    for cell in cells:
        if cell.original is None and cell.content.kind == "markdown" and not cell.content.label:
            original = by_heading.get(_heading(cell.content.source)) or _since_extended(
                released, cell
            )
            cell.original = None if original in claimed else original
        elif cell.original is None and not cell.content.label:
            checks = (original for original in released.checks if original not in claimed)
            cell.original = next(
                (original for original in checks if original.is_check(cell.words)), None
            )
        elif (
            cell.original
            and cell.original.role == "answer"
            and cell.content.kind != cell.original.kind
        ):
            # As nbgrader does; but one of several copies is turned to text to switch it off.
            if claimed[cell.original] == 1:
                cell.content = replace(cell.content, kind=cell.original.kind)
            else:
                cell.original = None
    return cells


def likeness(released: ReleasedNotebook, cells: Sequence[Cell]) -> tuple[int, int]:
    """How many of the released answers are worked in `cells`, and how many tasks appear at all."""
    claimed = {cell.original for cell in cells}
    stubs = {original.words for original in released.cells}
    changed = [cell for cell in cells if cell.words and cell.words not in stubs]
    filled = {cell.original for cell in changed}
    names = frozenset().union(*(cell.names for cell in changed))
    answers = [original for original in released.cells if original.role == "answer"]
    worked = sum(original in filled or bool(original.names & names) for original in answers)
    tasks = [
        original for original in released.cells if original.role == "answer" or original.graded
    ]
    return worked, worked + sum(original in claimed for original in tasks)
