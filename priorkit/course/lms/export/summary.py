"""What `priorkit export` tells the instructor: every student who did not simply get a mark."""

from collections import defaultdict

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.toolkit.wording import counted, printable


class ExportSummary:
    def __init__(self, marks: ClassMarks) -> None:
        self.marks = marks
        self.written: list[str] = []
        self.uploads: list[str] = []
        self.notices: list[str] = []
        self._given: set[str] = set()
        self._withheld: set[str] = set()
        self._feedback_withheld = 0
        self._advice: dict[str, str] = {}
        self._noted: dict[str, list[str]] = defaultdict(list)
        self.lists: dict[str, list[str]] = defaultdict(list)

    @property
    def given(self) -> int:
        return len(self._given)

    def add(self, heading: str, line: str) -> None:
        self.lists[heading].append(line)

    def give(self, result: StudentResult) -> None:
        self._given.add(result.student.id)
        if result.status == "unmarked":
            self.add("Given 0 for written answers that are not marked", result.label)
        for note in result.attention:
            self._noted[note].append(result.label)

    def withhold(self, result: StudentResult, remark: str = "") -> None:
        self._withheld.add(result.student.id)
        heading = f"No mark written, {result.status}"
        self._advice[heading] = self.marks.explain(result.status)
        if result.status == "unmarked":
            self._advice[heading] += " Or count them as 0 with --unmarked-as-zero."
        details = " ".join(filter(None, [remark, *result.attention]))
        self.add(heading, f"{result.label}: {details}" if details else result.label)

    def withhold_feedback(self, result: StudentResult) -> None:
        """Whoever is listed for their mark is not listed again."""
        self._feedback_withheld += 1
        if not self._withheld.issuperset(each.student.id for each in result.by_student()):
            heading = f"No feedback in the zip, {result.status}"
            self._advice[heading] = self.marks.explain(result.status)
            self.add(heading, result.label)

    def listed(self) -> list[str]:
        """Those who got no mark come last. A note that many share is given once."""
        lines = []
        if self._noted:
            students = {label for labels in self._noted.values() for label in labels}
            lines.append(f"Given a mark, but look at these ({len(students):,}):")
            lines += [*(f"  {', '.join(who)}: {note}" for note, who in self._noted.items()), ""]
        for heading, listed in self.lists.items():
            lines.append(f"{heading} ({len(listed):,}): {self._advice.get(heading, '')}".rstrip())
            lines += [*(f"  {line}" for line in listed), ""]
        return list(map(printable, lines))

    def text(self) -> str:
        """The totals come last, where a long list cannot push them off the screen."""
        lines = [*self.listed(), *self.written]
        if (self._given or self._withheld) and (others := len(self.marks.handed_in) - self.given):
            lines.append(f"No mark was written for {counted(others, 'submission')}: see above.")
        if self._feedback_withheld:
            number = counted(self._feedback_withheld, "submission")
            lines.append(f"The zip leaves out {number} whose marks are not final.")
        return "\n".join(map(printable, [*lines, *self.notices, *self.uploads]))
