"""What `priorkit export` tells the instructor: every student who did not simply get a mark."""

from collections import defaultdict

from priorkit.course.lms.standings import ClassMarks, Standing
from priorkit.course.lms.text import printable


class Summary:
    def __init__(self, marks: ClassMarks) -> None:
        self._marks = marks
        self.headline = ""
        self.given = 0
        self.lists: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, line: str) -> None:
        self.lists[heading].append(line)

    def give(self, standing: Standing) -> None:
        self.given += 1
        if standing.status == "unmarked":
            self.add("Given 0 for written answers that are not marked", standing.label)
        for note in standing.attention:
            self.add("Given a mark, but look at these", f"{standing.label}: {note}")

    def withhold(self, standing: Standing, remark: str = "") -> None:
        heading = f"No mark written ({standing.status}). {self._marks.explain(standing.status)}"
        self.add(heading.rstrip("."), ": ".join(filter(None, [standing.label, remark])))

    def text(self) -> str:
        lines = [self.headline]
        for heading, listed in self.lists.items():
            lines += ["", f"{heading} ({len(listed):,}):", *(f"  {line}" for line in listed)]
        return "\n".join(map(printable, lines))
