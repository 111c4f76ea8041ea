"""What a run of `priorkit grade` did, and who needs attention."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from priorkit.course.gradebook.marks import HOW_TO_SETTLE, CellKey, Mark, held_back
from priorkit.course.gradebook.records import Record
from priorkit.toolkit.wording import printable, some

_NAMED = 8
_LINES = 40


@dataclass(frozen=True)
class GradingSummary:
    """`records` has every submission that was asked for, and `graded` those run this time.

    Attributes:
        marks: Each student's marks, as they stand.
        refreshed: Those whose feedback alone was written again.
        notices: What the instructor should know about the assignment itself.
    """

    assignment: str
    records: Mapping[str, Record]
    marks: Mapping[str, Mapping[CellKey, Mark]]
    graded: tuple[str, ...]
    refreshed: tuple[str, ...]
    notices: tuple[str, ...]

    @property
    def awaiting(self) -> int:
        """How many marks are left for a person to give."""
        readable = (self.marks[who] for who, record in self.records.items() if record.graded)
        return sum(mark.score is None for marks in readable for mark in marks.values())

    def text(self) -> str:
        done = sum(self.records[student].graded for student in self.graded)
        counts = {
            "could not be read": sum(not record.graded for record in self.records.values()),
            "unchanged": sum(r.graded for r in self.records.values()) - done,
        }
        rest = "".join(f", {count} {what}" for what, count in counts.items() if count)
        lines = [f"{self.assignment}: {done} graded{rest}.", *self.notices]
        if self.refreshed:
            lines.append(f"Feedback brought up to date for {len(self.refreshed)}.")
        if self.awaiting:
            lines.append(
                f"Marks left to give: {self.awaiting}. Run `priorkit mark {self.assignment}`."
            )
        unread_first = sorted(self.records.values(), key=lambda record: record.graded)
        changes = {who: record.changes for who, record in self.records.items()}
        lines += _section("Marks that this regrade changed", changes, whole=True)
        attention = {r.student: r.still_to_look_at(self.marks[r.student]) for r in unread_first}
        lines += _section("Needs attention", attention)
        holds = {who: held_back(self.marks[who]) for who, r in self.records.items() if r.graded}
        if held := _section("Held back from the export until you have looked", holds):
            lines += [*held, HOW_TO_SETTLE]
        lines += _section("Repaired", {each: self.records[each].repairs for each in self.graded})
        return "\n".join(map(printable, lines))


def _section(title: str, reasons: Mapping[str, Sequence[str]], whole: bool = False) -> list[str]:
    """Students with the same reason share a line. A long list is cut short, unless `whole`."""
    students = defaultdict(list)
    for student, sentences in reasons.items():
        for sentence in sentences:
            students[sentence].append(student)
    named = len(reasons) if whole else _NAMED
    lines = [f"  {some(who, named)}: {why}" for why, who in students.items()]
    if len(lines) > _LINES and not whole:
        lines[_LINES:] = [f"  {len(lines) - _LINES} more, which `priorkit report` lists."]
    return ["", f"{title} ({sum(map(bool, reasons.values()))}):", *lines] if lines else []
