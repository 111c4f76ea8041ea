"""What a run of `priorkit grade` did, and who needs attention."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from priorkit.course.grading.wording import printable
from priorkit.course.lists import some
from priorkit.course.records import Record

_NAMED = 8
_LINES = 40


@dataclass(frozen=True)
class Summary:
    """`records` has every submission that was asked for, and `graded` those run this time.

    Attributes:
        refreshed: Those whose feedback alone was written again.
        awaiting: How many marks are left for a person to give.
        notices: What the instructor should know about the assignment itself.
    """

    assignment: str
    records: Mapping[str, Record]
    graded: tuple[str, ...]
    refreshed: tuple[str, ...]
    awaiting: int
    notices: tuple[str, ...]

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
            lines.append(f"Marks left for you to give in formgrader: {self.awaiting}.")
        unread_first = sorted(self.records.values(), key=lambda record: record.graded)
        lines += _section("Needs attention", {r.student: r.attention for r in unread_first})
        lines += _section("Repaired", {each: self.records[each].repairs for each in self.graded})
        return "\n".join(map(printable, lines))


def _section(title: str, reasons: Mapping[str, tuple[str, ...]]) -> list[str]:
    """Students with the same reason share a line."""
    students = defaultdict(list)
    for student, sentences in reasons.items():
        for sentence in sentences:
            students[sentence].append(student)
    lines = [f"  {some(who, _NAMED)}: {why}" for why, who in students.items()]
    if len(lines) > _LINES:
        lines[_LINES:] = [f"  {len(lines) - _LINES} more, which `priorkit report` lists."]
    return ["", f"{title} ({sum(map(bool, reasons.values()))}):", *lines] if lines else []
