"""What `priorkit collect` tells the instructor."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from priorkit.course.dates import offset_at
from priorkit.course.gradebook.lateness import time_handed_in
from priorkit.course.submissions.receipts import Layout, Receipt
from priorkit.toolkit.wording import counted, printable, some

Change = Literal["new", "resubmitted", "unchanged", "set aside"]
_NAMED = 20


@dataclass
class Arrival:
    """What became of one student's files. `answers` is the assignment that the notebook is of.

    `staged` holds the files to keep, and `other_attempts` those of the attempts not taken.
    """

    student: str
    change: Change
    receipt: Receipt
    answers: str | None
    notes: list[str] = field(default_factory=list)
    staged: Path | None = None
    other_attempts: list[Path] = field(default_factory=list)
    to_grade: bool = False


@dataclass(frozen=True)
class Collection:
    """`extended` has the later deadlines, by student. `notices` are whole sentences."""

    assignment: str
    layout: Layout
    arrivals: Sequence[Arrival]
    strays: Sequence[str]
    due: dt.datetime | None
    zone: dt.tzinfo | None
    extended: Mapping[str, dt.datetime]
    notices: Sequence[str]

    def text(self) -> str:
        changes = Counter(arrival.change for arrival in self.arrivals)
        source = "files named by student" if self.layout == "folder" else self.layout.title()
        lines = [
            f"{self.assignment}: {counted(len(self.arrivals), 'submission')} from {source}; "
            + ", ".join(f"{number:,} {change}" for change, number in changes.items())
            + "."
        ]
        if again := [each.student for each in self.arrivals if each.change == "resubmitted"]:
            lines.append(
                f"Resubmitted, with the last version kept in earlier/: {some(again, _NAMED)}."
            )
        if tried := [each.student for each in self.arrivals if each.other_attempts]:
            lines.append(f"Several attempts, the others kept in earlier/: {some(tried, _NAMED)}.")
        lines += [*self._marked_late(), *self._timed_late(), *filter(None, self.notices)]
        listed = [f"  {each.student}: {note}" for each in self.arrivals for note in each.notes]
        listed += [f"  Not collected, as its name shows no student: {each}" for each in self.strays]
        if listed:
            lines += ["Look at these:", *listed]
        if any(arrival.to_grade for arrival in self.arrivals):
            lines.append(f"Next: priorkit grade {self.assignment}")
        return "\n".join(map(printable, lines))

    def _marked_late(self) -> Iterator[str]:
        marked = [each.student for each in self.arrivals if each.receipt.late]
        if late := [student for student in marked if student not in self.extended]:
            meaning = (
                "Canvas gives no times, so each counts as one second late."
                if self.due
                else "The assignment has no due date here, so no late penalty applies."
            )
            yield f"Marked late by Canvas: {some(late, _NAMED)}. {meaning}"
        if excused := [student for student in marked if student in self.extended]:
            yield (
                f"Marked late by Canvas, but with an extension: {some(excused, _NAMED)}. Canvas "
                "gives no times, so each counts as on time."
            )

    def _timed_late(self) -> Iterator[str]:
        if self.due is None:
            return
        late = []
        for each in self.arrivals:
            time = time_handed_in(each.receipt, self.zone)
            if time and time > (
                allowed := max(self.due, self.extended.get(each.student, self.due))
            ):
                late.append(f"{each.student} by {_length(time - allowed)}")
        if late:
            yield (
                f"Late: {some(late, _NAMED)}. The download's times have no zone, and are read in "
                f"the due date's, {offset_at(self.due, self.zone)}."
            )


def _length(time: dt.timedelta) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if time.total_seconds() >= 2 * seconds:
            return counted(time.total_seconds() // seconds, unit)
    return counted(time.total_seconds(), "second")
