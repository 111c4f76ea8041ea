"""Put a submission in working order: each released cell once, and each test after its answer.

The student's own cells, and the order of their answers, are left as they are.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from priorkit.course.grading.wording import printable
from priorkit.course.lists import some
from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.misplaced_answers import prose_in
from priorkit.course.submissions.reading import Edition, Written, as_released, edition_of, points_in
from priorkit.course.submissions.released_notebook import Paper, Slot, functions_in, squeezed

_ELSEWHERE = "# The answer is in another cell."
_NOTES = {
    "foreign": "Ran cells pasted from another assignment as ordinary cells",
    "copied": "Found more than one copy, and went by the last",
    "by-name": "Found the answer by its function's name",
    "by-position": "Found the answer by its position",
    "edited": "Restored what differed from the release",
    "deleted": "Restored what was deleted",
    "moved": "Moved back into order",
}


@dataclass
class Repaired:
    """A submission's cells, in which every nbgrader cell of the paper now appears exactly once.

    Attributes:
        lost: The hand-marked answers that are nowhere to be found.
        rivals: The functions that are also defined otherwise than in the cell that counts.
        unseen: The nbgrader cells that were added after the student's copy was released.
        saved_checks: For each exercise, the best share of its points that a saved check shows.
        saved_passes: The test cells that were saved after running without an error.
    """

    cells: list[Cell]
    notes: list[str] = field(default_factory=list)
    lost: list[Slot] = field(default_factory=list)
    rivals: set[str] = field(default_factory=set)
    unseen: set[str] = field(default_factory=set)
    saved_checks: dict[str, float] = field(default_factory=dict)
    saved_passes: set[str] = field(default_factory=set)


def repair(paper: Paper, cells: Sequence[Cell], edition: Edition) -> Repaired:
    return _Repair(paper, cells).run(edition)


class _Repair:
    def __init__(self, paper: Paper, cells: Sequence[Cell]) -> None:
        self.paper, self.cells = paper, list(cells)
        self.result = Repaired(self.cells)
        self.done: dict[str, list[str]] = defaultdict(list)
        self.answers: dict[Slot, Cell] = {}

    def run(self, edition: Edition) -> Repaired:
        self._read_saved_outputs()
        self._renew(edition)
        if self.paper.sources and not any(cell.written.label for cell in self.cells):
            self.result.notes.append("Rebuilt nbgrader's metadata, which had been stripped.")
        self.done["foreign"] = [
            printable(cell.written.label[:60])
            for cell in self.cells
            if cell.written.label and not cell.slot
        ]
        answers = [slot for slot in self.paper.slots if slot.role == "answer"]
        for slot in self.paper.slots:
            if slot.role in ("locked", "test"):
                self._restore_text(slot)
        for slot in answers:
            self._find_answer(slot)
        for slot in answers:
            self._find_by_position(slot)
        for slot in self.paper.slots:
            if slot.role != "plain":
                self._place(slot)
        self._excuse_revisions(edition)
        for kind, sentence in _NOTES.items():
            if labels := list(dict.fromkeys(self.done[kind])):
                self.result.notes.append(f"{sentence}: {some(labels, 4)}.")
        return self.result

    def _read_saved_outputs(self) -> None:
        best = self.result.saved_checks
        for cell in self.cells:
            for exercise, share in cell.written.saved.checks:
                best[exercise] = max(share, best.get(exercise, 0.0))
            if cell.slot and cell.untouched and cell.written.saved.ran_cleanly:
                self.result.saved_passes.add(cell.slot.label)

    def _renew(self, theirs: Edition) -> None:
        """A cell that is just as another release had it holds nothing of the student's."""
        if theirs == edition_of(self.paper.released):
            theirs = {}
        for cell in list(self.cells):
            slot, written = cell.slot, cell.written
            unchanged = as_released(written, theirs)
            if slot is None:
                if unchanged and written.kind != "code":
                    self.cells.remove(cell)
            elif slot.role in ("locked", "test") and written.kind == slot.kind:
                if cell.untouched or not (unchanged or _same_in_effect(written.source, slot)):
                    continue
                renewed = Cell(replace(written, source=slot.source), slot)
                self.cells[self.cells.index(cell)] = renewed

    def _excuse_revisions(self, theirs: Edition) -> None:
        """What the instructor has changed since the student's copy is not the student's doing."""
        ours = edition_of(self.paper.released)
        revised = {label for label, _ in theirs.items() ^ ours.items()}
        if not (theirs and ours and revised):
            return
        if points_in(theirs) != points_in(ours):  # new wording alone is not worth a note
            self.result.notes.append("Brought up to date from another release of the assignment.")
        self.result.unseen = ours.keys() - theirs.keys()
        for kind in ("foreign", "edited", "deleted", "moved"):
            self.done[kind] = [label for label in self.done[kind] if label not in revised]

    def _claimants(self, slot: Slot) -> list[Cell]:
        return [cell for cell in self.cells if cell.slot is slot]

    def _restore_text(self, slot: Slot) -> None:
        """Leave one claimant, as released. What the student added stays as a cell of their own."""
        claimants = self._claimants(slot)
        if not claimants:
            return
        intact = [cell for cell in claimants if cell.untouched and cell.written.kind == slot.kind]
        kept = (intact or claimants)[-1 if slot.role == "test" else 0]
        for cell in claimants:
            if cell is kept:
                continue
            cell.slot = None
            if cell in intact and slot.role == "test":
                self.cells.remove(cell)
                self.done["copied"].append(slot.label)
        at, restored, own = self.cells.index(kept), Cell.released(slot), Cell(kept.written)
        self.cells[at] = restored
        if intact:
            return
        self.done["edited"].append(slot.label)
        has_helpers = own.written.kind == "code" and functions_in(own.written.source)
        if has_helpers and (slot.exercise or slot.kind != "code"):
            self.cells.insert(at, own)
        elif slot.kind != "code":
            released = set(map(_wording, slot.source.splitlines())) - {""}
            lines = own.written.source.splitlines()
            added = [line for line in lines if _wording(line) not in released]
            if text := "\n".join(added).strip():
                self.cells.insert(at + 1, Cell(replace(own.written, kind="markdown", source=text)))
        elif slot.role == "locked" or any(
            own.names & each.names for each in self.paper.slots if each.role == "answer"
        ):
            self.cells.insert(at, own)
        elif prose := prose_in(self.paper, own.written.source):
            self.cells.insert(at + 1, Cell(Written("raw", "\n".join(prose))))

    def _find_answer(self, slot: Slot) -> None:
        """The last copy of the answer cell counts or, if that is lost or blank, the last `def`."""
        copies = self._claimants(slot)
        defining = [cell for cell in self.cells if _may_answer(cell, slot)]
        worked = [cell for cell in copies if not cell.untouched]
        trusted = any(cell.written.label and cell in defining for cell in worked)
        pool = [cell for cell in defining if cell in copies or not trusted]
        if not (candidates := _likeliest(pool, slot) or worked or copies):
            return
        answer = self.answers[slot] = candidates[-1]
        if len(copies) > 1:
            self.done["copied"].append(slot.label)
        if answer not in copies:
            self.done["by-name"].append(slot.label)
        if {cell.words for cell in defining} - {answer.words, slot.words}:
            self.result.rivals |= slot.names
        for cell in copies:
            cell.slot = None
        if answer.slot is None:
            answer.slot = slot

    def _find_by_position(self, slot: Slot) -> None:
        """Look among the student's own cells, between the released cells on either side."""
        holder = self.answers.get(slot)
        if slot.names or (holder and (slot.kind == "code" or not holder.untouched)):
            return
        earlier = [cell for cell in self.cells if cell.slot and cell.slot.index < slot.index]
        previous = max(reversed(earlier), key=_index, default=None)
        start = self.cells.index(previous) + 1 if previous else 0
        gap, following = [], len(self.paper.slots)
        for cell in self.cells[start:]:
            if cell.slot and cell.slot is not slot:
                following = cell.slot.index
                break
            if cell.slot is None and cell.words and _suits(cell, slot):
                gap.append(cell)
        sharing = [
            each for each in self.paper.slots[slot.index : following] if each.role == "answer"
        ]
        if len(sharing) > 1:
            gap = gap[:1] if len(gap) == len(sharing) else gap
        found = [cell for cell in gap if cell.words != slot.words] or (gap if not holder else [])
        if not found:
            return
        self.done["by-position"].append(slot.label)
        answer = found[-1]
        if slot.kind != "code":
            text = "\n\n".join(cell.written.source for cell in found)
            pictures = {name: p for cell in found for name, p in cell.written.attachments.items()}
            answer = Cell(Written(slot.kind, text, attachments=pictures))
            answer.gathered = holder is not None or len(gap) > 1
            self.cells[self.cells.index(found[-1])] = answer
            for cell in filter(None, [*found[:-1], holder]):
                self.cells.remove(cell)
        answer.slot, self.answers[slot] = slot, answer

    def _place(self, slot: Slot) -> None:
        cell = next(iter(self._claimants(slot)), None)
        if slot.role == "answer":
            if cell is None:
                self.cells.insert(self._after_previous(slot), self._stand_in(slot))
            return
        if cell and self._in_order(slot, self.cells.index(cell)):
            return
        self.done["moved" if cell else "deleted"].append(slot.label)
        if cell:
            self.cells.remove(cell)
        if slot.role == "test":
            at = self._first_dependant(slot, self._after_answer(slot), any_role=True)
        else:
            at = min(self._after_previous(slot), self._first_dependant(slot))
        self.cells.insert(at, Cell.released(slot))

    def _stand_in(self, slot: Slot) -> Cell:
        if slot in self.answers:
            return Cell(Written(slot.kind, _ELSEWHERE), slot, stand_in=True)
        self.done["deleted"].append(slot.label)
        if slot.cell.metadata.nbgrader.get("grade"):
            self.result.lost.append(slot)
        return Cell(Written(slot.kind, slot.source), slot, stand_in=True)

    def _in_order(self, slot: Slot, at: int) -> bool:
        if slot.role == "test":
            return at >= self._after_answer(slot)
        return slot.kind != "code" or at < self._first_dependant(slot)

    def _after_previous(self, slot: Slot) -> int:
        earlier = [cell for cell in self.cells if cell.slot and cell.slot.index < slot.index]
        return self.cells.index(max(earlier, key=_index)) + 1 if earlier else 0

    def _after_answer(self, test: Slot) -> int:
        """Just after the answer that a test is for: the one that it names, or the one above it."""
        answers = [slot for slot in self.paper.slots[: test.index] if slot.role == "answer"]
        named = [slot for slot in answers if test.function in slot.names]
        for slot in (named or answers)[-1:]:
            cells = filter(None, [self.answers.get(slot), *self._claimants(slot)])
            return max(map(self.cells.index, cells), default=-1) + 1
        return self._after_previous(test)

    def _first_dependant(self, slot: Slot, start: int = 0, any_role: bool = False) -> int:
        """The first answer or test, or any released cell, that was released below `slot`."""
        for at, cell in enumerate(self.cells[start:], start):
            if cell.slot is None or cell.slot.index <= slot.index:
                continue
            stays = cell.slot.role == "test" and self._in_order(cell.slot, at)
            if any_role or stays or cell.slot.role == "answer":
                return at
        return len(self.cells)


def _same_in_effect(source: str, slot: Slot) -> bool:
    """Whether a cell differs from the release only as one from an earlier priorkit would."""
    if slot.exercise:
        return slot.is_check(squeezed(source))
    return slot.kind != "code" and bool(source.strip()) and slot.words.startswith(squeezed(source))


def _may_answer(cell: Cell, slot: Slot) -> bool:
    """Several questions may ask for a `result`, and each keeps its own."""
    shared, other = cell.names & slot.names, cell.slot
    if other is None or other is slot or not shared:
        return bool(shared)
    if other.role not in ("answer", "plain") or shared <= other.names:
        return False
    return other.role == "plain" or bool(shared & functions_in(cell.written.source))


def _likeliest(cells: list[Cell], slot: Slot) -> list[Cell]:
    """A later `mean = mean(data)` uses an answer, and does not replace it."""
    written_out = [cell for cell in cells if functions_in(cell.written.source) & slot.names]
    if any(cell.words != slot.words for cell in written_out):
        cells = written_out
    most = max((len(cell.names & slot.names) for cell in cells), default=0)
    return [cell for cell in cells if len(cell.names & slot.names) == most]


def _wording(line: str) -> str:
    """Without its numbers: points and numbering change when an assignment is released again."""
    return re.sub(r"\d[\d.]*( points?)?", "0", line.strip())


def _index(cell: Cell) -> int:
    return cell.slot.index if cell.slot else -1


def _suits(cell: Cell, slot: Slot) -> bool:
    """Prose may also be typed into a code cell, as comments."""
    if slot.kind == "code" or cell.written.kind != "code":
        return (slot.kind == "code") == (cell.written.kind == "code")
    return all(line.lstrip()[:1] in "#" for line in cell.written.source.splitlines())
