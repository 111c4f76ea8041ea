"""One submission's marks and comments. Its totals are worked out here, and nowhere else."""

import datetime as dt
import hashlib
import json
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from priorkit.course.gradebook.marks import NO_NOTE, CellKey, Mark, Note
from priorkit.course.gradebook.records import Record

_NO_RESPONSE = "No response."


@dataclass
class NotebookMarks:
    """One notebook's part, by nbgrader id. `late_penalty` is as the gradebook stores it."""

    points: Mapping[str, float]
    marks: dict[str, Mark] = field(default_factory=dict)
    auto_comments: dict[str, str | None] = field(default_factory=dict)
    manual_comments: dict[str, str] = field(default_factory=dict)
    late_penalty: float | None = None

    @property
    def raw_score(self) -> float:
        """The sum as nbgrader makes it, with the marks that are held."""
        return math.fsum(mark.score or 0.0 for mark in self.marks.values())

    @property
    def penalty(self) -> float:
        return min(self.late_penalty, self.raw_score) if self.late_penalty else 0.0

    def regrade(
        self, scores: Mapping[str, float | None], blank: Collection[str], notes: Mapping[str, Note]
    ) -> None:
        """Take new automatic marks. Manual marks and comments stay."""
        for label, old in self.marks.items():
            score, note = scores.get(label), notes[label]
            auto = None if score is None else float(score)
            new = replace(old, auto=auto, flagged=note.flagged, hold="", detail="")
            self.marks[label] = new.explained(label, note)
        for label in self.auto_comments:
            self.auto_comments[label] = _NO_RESPONSE if label in blank else None


class Totals(NamedTuple):
    """`earned` is the sum of the final marks so far, before the late `penalty`."""

    earned: float = 0.0
    penalty: float = 0.0
    points: float = 0.0

    @classmethod
    def of(cls, *notebooks: NotebookMarks) -> "Totals":
        return cls(
            math.fsum(mark.final or 0.0 for each in notebooks for mark in each.marks.values()),
            math.fsum(each.penalty for each in notebooks),
            math.fsum(points for each in notebooks for points in each.points.values()),
        )

    @property
    def score(self) -> float:
        return max(0.0, self.earned - self.penalty)


@dataclass
class SubmissionMarks:
    """`rows` is for `MarkStore`: what the gradebook held, so that it saves only what changed."""

    student: str
    notebooks: dict[str, NotebookMarks]
    timestamp: dt.datetime | None = None
    extension: dt.timedelta | None = None
    flagged: bool = False
    name: str = ""
    rows: dict[tuple[str, ...], tuple[Any, ...]] = field(default_factory=dict)

    @property
    def marks(self) -> dict[CellKey, Mark]:
        parts = self.notebooks.items()
        return {(name, label): mark for name, each in parts for label, mark in each.marks.items()}

    @property
    def totals(self) -> Totals:
        return Totals.of(*self.notebooks.values())

    @property
    def shown(self) -> str:
        """A digest of all that an instructor can change on the student's feedback."""
        states = [
            (key, m.auto, m.manual, m.extra, m.hold, m.criteria, m.reason)
            for key, m in sorted(self.marks.items())
        ]
        comments = [
            ((name, label), text)
            for name, each in self.notebooks.items()
            for label, text in each.manual_comments.items()
        ]
        totals = self.totals
        shown = [self.name, states, sorted(comments), f"{totals.penalty:.6f} {totals.points:.6f}"]
        return hashlib.sha256(json.dumps(shown).encode()).hexdigest()

    def explain(self, record: Record | None) -> None:
        """Give each mark that is held its cause, from the record of its grading."""
        for name, notebook in self.notebooks.items():
            for label, mark in notebook.marks.items():
                note = record.note((name, label)) if record else NO_NOTE
                notebook.marks[label] = mark.explained(label, note)
