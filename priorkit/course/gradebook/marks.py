"""The state of one mark. Feedback, summaries, the class report and the export all ask here.

The gradebook has the numbers, and a flag that formgrader clears whenever a mark is saved. A
record's `Note` says why the flag was raised. A flagged mark is held: it is not final.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from priorkit.teaching.notebooks.cells import CHECK, WRITTEN

CellKey = tuple[str, str]
"""A notebook's name and a cell's nbgrader id."""

HOW_TO_SETTLE = (
    "Give or keep the mark with `priorkit mark`; in formgrader, type it or press Resolve. If the "
    "cause is on this machine, such as a missing module, mend it and grade again."
)


@dataclass(frozen=True)
class GradedCell:
    """A cell that carries points. A person marks it if it is `written`."""

    notebook: str
    id: str
    points: float
    written: bool

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id

    @property
    def task(self) -> str:
        """The name of the exercise or the question that it marks."""
        return self.id.removeprefix(WRITTEN if self.written else CHECK)


@dataclass(frozen=True)
class Version:
    """What one mark was about at one time.

    Attributes:
        work: A digest of all that was handed in.
        answer: A digest of the work behind this mark; empty if that is not known.
        score: The automatic mark.
        held: Whether the grader asked for a person to look.
    """

    work: str
    answer: str
    score: float | None
    held: bool

    def same_work(self, other: "Version") -> bool:
        same_answer = bool(self.answer) and self.answer == other.answer
        return same_answer or self.work == other.work


@dataclass(frozen=True)
class Note:
    """What the last grading knew of one mark.

    Attributes:
        answer: A digest of the work behind the mark.
        cause: Why the grader asks for a person to look.
        detail: More on that, which is not for the student to see.
        doubt: Why a mark that was given by hand may no longer be right.
        flagged: Whether it was left for a person.
        manual: The mark by hand that it had then.
        seen: The version that the instructor last settled.
    """

    answer: str = ""
    cause: str = ""
    detail: str = ""
    doubt: str = ""
    flagged: bool = False
    manual: float | None = None
    seen: Version | None = None


NO_NOTE = Note()


class Criterion(NamedTuple):
    """One line of a rubric. Its id outlasts any change to its words or its worth."""

    id: str
    text: str
    worth: float


@dataclass(frozen=True)
class Mark:
    """One student's points for one cell.

    Attributes:
        hold: Why it is held back.
        detail: More on that, for the instructor alone.
        criteria: If it was marked by its rubric, each criterion and whether that was met. None
            stands for a criterion that was added afterwards.
        reason: Why the instructor overruled the automatic mark, or the rubric's.
        look_again: A marker has asked for another look. That holds nothing back.
    """

    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    flagged: bool = False
    hold: str = ""
    detail: str = ""
    criteria: tuple[tuple[Criterion, bool | None], ...] = ()
    reason: str = ""
    look_again: bool = False

    @property
    def met(self) -> dict[str, bool]:
        """By the ids of the criteria that it was judged by."""
        return {each.id: met for each, met in self.criteria if met is not None}

    @property
    def second_look(self) -> str:
        """Why it is worth looking at again, although it stands."""
        if self.look_again:
            return "A marker asked for another look."
        if any(met is None for _, met in self.criteria):
            return "A criterion was added after this was marked."
        return ""

    @property
    def given(self) -> float | None:
        """The mark by hand or else the automatic one, without extra credit."""
        return self.auto if self.manual is None else self.manual

    @property
    def score(self) -> float | None:
        """Returns None where there is no mark, which nbgrader's own sums read as 0."""
        return None if self.given is None else self.given + (self.extra or 0.0)

    @property
    def final(self) -> float | None:
        return None if self.hold else self.score

    @property
    def by_hand(self) -> bool:
        return self.manual is not None or (self.auto is not None and bool(self.extra))

    def explained(self, label: str, note: Note) -> "Mark":
        """The gradebook's mark, with its `hold` if it has one."""
        # A script that gives a mark does not clear the flag, as formgrader does. A change to a
        # rubric does not either, but then nobody has looked.
        changed = self.manual not in (None, note.manual)
        given_since = note.flagged and changed and not self.criteria
        if not self.flagged or given_since:
            return self
        hold = f"{note.doubt if self.by_hand else ''} {note.cause}".strip()
        if not hold and self.score is not None:
            hold = unexplained_doubt(label) if self.by_hand else f"{label} needs a look."
        return replace(self, hold=hold, detail=note.detail)


def unexplained_doubt(label: str) -> str:
    return f"The mark for {label} was given by hand, and the work has been graded again since."


def cell_name(key: CellKey, marks: Mapping[CellKey, Mark]) -> str:
    """With its notebook's name, where there are several."""
    notebook, label = key
    return label if all(name == notebook for name, _ in marks) else f"{notebook}: {label}"


def held_back(marks: Mapping[CellKey, Mark]) -> list[str]:
    """A sentence for each mark that is held, which names the cell and the cause."""
    sentences = []
    for key, mark in sorted(marks.items()):
        if mark.hold:
            name, why = cell_name(key, marks), f"{mark.hold} {mark.detail}".strip()
            sentences.append(why if name in why else f"{why} (Cell {name}.)")
    return sentences


def write_number(value: float, mark: str = ".", padded: bool = False) -> str:
    """To two decimals, halves up.

    >>> write_number(2.675), write_number(7.5, ",", padded=True), write_number(10.0)
    ('2.68', '7,50', '10')
    """
    text = str(Decimal(f"{value:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))
    return (text if padded else text.rstrip("0").rstrip(".")).replace(".", mark)
