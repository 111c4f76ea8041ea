"""What `priorkit export` tells the instructor: every student who did not simply get a mark."""

from collections import defaultdict

from priorkit.course.gradebook.class_marks import ClassMarks, Standing
from priorkit.course.lms.text import counted, printable


class Summary:
    def __init__(self, marks: ClassMarks) -> None:
        self._marks = marks
        self.headline = ""
        self.notices: list[str] = []
        self._given: set[str] = set()
        self._advice: dict[str, str] = {}
        self.lists: dict[str, list[str]] = defaultdict(list)

    @property
    def given(self) -> int:
        return len(self._given)

    def add(self, heading: str, line: str) -> None:
        self.lists[heading].append(line)

    def give(self, standing: Standing) -> None:
        self._given.add(standing.student.id)
        if standing.status == "unmarked":
            self.add("Given 0 for written answers that are not marked", standing.label)
        for note in standing.attention:
            self.add("Given a mark, but look at these", f"{standing.label}: {note}")

    def withhold(self, standing: Standing, remark: str = "") -> None:
        heading = f"No mark written, {standing.status}"
        self._advice[heading] = self._marks.explain(standing.status)
        if standing.status == "unmarked":
            self._advice[heading] += " Or count them as 0 with --unmarked-as-zero."
        details = " ".join(filter(None, [remark, *standing.attention]))
        self.add(heading, f"{standing.label}: {details}" if details else standing.label)

    def listed(self) -> list[str]:
        lines = []
        for heading, listed in self.lists.items():
            lines.append(f"{heading} ({len(listed):,}): {self._advice.get(heading, '')}".rstrip())
            lines += [*(f"  {line}" for line in listed), ""]
        return list(map(printable, lines))

    def text(self) -> str:
        """The totals come last, where a long list cannot push them off the screen."""
        lines = [*self.listed(), self.headline]
        handed_in = sum(each.status != "no submission" for each in self._marks.standings)
        if others := handed_in - self.given:
            lines.append(f"No mark was written for {counted(others, 'submission')}: see above.")
        lines += self.notices
        return "\n".join(map(printable, lines))
