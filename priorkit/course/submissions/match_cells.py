"""Tell which of a submission's cells stands for which cell of the released notebook."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from priorkit.course.submissions.global_names import global_names
from priorkit.course.submissions.reading import Written
from priorkit.course.submissions.released_notebook import Paper, Slot, defined_in, squeezed


@dataclass(eq=False)
class Cell:
    """A cell, and the place that it claims. One with no `slot` is the student's own.

    A `stand_in` holds the place of an answer that is elsewhere or nowhere, and is not run.
    A `gathered` answer was put together from beside its own cell, so it may hold another too.
    """

    written: Written
    slot: Slot | None = None
    stand_in: bool = False
    gathered: bool = False

    @classmethod
    def released(cls, slot: Slot) -> "Cell":
        return cls(Written(slot.kind, slot.source, slot.label), slot)

    @cached_property
    def words(self) -> str:
        return squeezed(self.written.source)

    @cached_property
    def names(self) -> frozenset[str]:
        return defined_in(self.written.source) if self.written.kind == "code" else frozenset()

    def binds(self, name: str) -> bool:
        """Whether it defines `name` in any way, an import included."""
        code = self.written.source if self.written.kind == "code" else ""
        return name in self.names or name in global_names(code).bound

    @property
    def untouched(self) -> bool:
        return self.slot is not None and self.words == self.slot.words


def _heading(source: str) -> str:
    """Without its number, which changes if the exercises are released in another order."""
    return re.sub(r"^(#+) \d+\.", r"\1", source.strip().partition("\n")[0].strip())


def _unique(slots: Sequence[Slot], key: Callable[[Slot], str]) -> dict[str, Slot]:
    counts = Counter(map(key, slots))
    return {key(slot): slot for slot in slots if key(slot) and counts[key(slot)] == 1}


@lru_cache(maxsize=32)
def _indexes(paper: Paper) -> tuple[dict[str, Slot], ...]:
    fixed = [slot for slot in paper.slots if slot.role != "answer"]
    prose = [slot for slot in fixed if slot.role == "locked" and slot.kind == "markdown"]
    return (
        # A cell that was once an nbgrader cell may still have its id.
        _unique(
            paper.slots, lambda slot: slot.cell.metadata.get("nbgrader", {}).get("grade_id", "")
        )
        | _unique(paper.slots, lambda slot: slot.label),
        _unique(paper.slots, lambda slot: slot.cell.get("id", "")),
        _unique(fixed, lambda slot: slot.words),
        _unique(prose, lambda slot: _heading(slot.source)),
    )


def _since_extended(paper: Paper, cell: Cell) -> Slot | None:
    """The statement that a later release made of this cell, by adding to its end."""
    if "\n" not in cell.written.source.strip():
        return None
    statements = (s for s in paper.slots if s.role == "locked" and s.kind == "markdown")
    return next((slot for slot in statements if slot.words.startswith(cell.words)), None)


def identify(paper: Paper, written: Sequence[Written]) -> list[Cell]:
    """By nbgrader id, then cell id, then text. Several cells may claim one place."""
    by_label, by_id, by_words, by_heading = _indexes(paper)
    cells = list(map(Cell, written))
    for cell in cells:
        each = cell.written
        # A label that this paper lacks marks a cell pasted from another assignment.
        cell.slot = (
            by_label.get(each.label)
            if each.label
            else by_id.get(each.id) or by_words.get(cell.words)
        )
    claimed = Counter(cell.slot for cell in cells)
    for cell in cells:
        if cell.slot is None and cell.written.kind == "markdown" and not cell.written.label:
            slot = by_heading.get(_heading(cell.written.source)) or _since_extended(paper, cell)
            cell.slot = None if slot in claimed else slot
        elif cell.slot is None and not cell.written.label:
            checks = (slot for slot in paper.checks if slot not in claimed)
            cell.slot = next((slot for slot in checks if slot.is_check(cell.words)), None)
        elif cell.slot and cell.slot.role == "answer" and cell.written.kind != cell.slot.kind:
            # As nbgrader does; but one of several copies is turned to text to switch it off.
            if claimed[cell.slot] == 1:
                cell.written = replace(cell.written, kind=cell.slot.kind)
            else:
                cell.slot = None
    return cells


def likeness(paper: Paper, cells: Sequence[Cell]) -> tuple[int, int]:
    """How many of the paper's answers are worked in `cells`, and how many tasks appear at all."""
    claimed = {cell.slot for cell in cells}
    stubs = {slot.words for slot in paper.slots}
    changed = [cell for cell in cells if cell.words and cell.words not in stubs]
    filled = {cell.slot for cell in changed}
    names = frozenset().union(*(cell.names for cell in changed))
    answers = [slot for slot in paper.slots if slot.role == "answer"]
    worked = sum(slot in filled or bool(slot.names & names) for slot in answers)
    tasks = [slot for slot in paper.slots if slot.role == "answer" or slot.graded]
    return worked, worked + sum(slot in claimed for slot in tasks)
