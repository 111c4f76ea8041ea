"""The submissions that an instructor should look at, the most pressing first."""

from collections.abc import Sequence
from dataclasses import dataclass

from priorkit.course.gradebook.class_marks import ClassMarks, Status, StudentResult

_HEADINGS: dict[Status, str] = {
    "grader error": "Grader errors",
    "held": "Held back until you have looked",
    "unreadable": "No notebook to grade",
    "out of date": "Changed since grading",
    "not graded": "Not graded yet",
}


@dataclass(frozen=True)
class Concern:
    """Students with the same kind of trouble, each with its particulars."""

    heading: str
    advice: str
    students: Sequence[tuple[StudentResult, Sequence[str]]]


def concerns(marks: ClassMarks) -> list[Concern]:
    reasons = [(each, _reasons(marks, each)) for each in marks.results]
    found = []
    for status, heading in _HEADINGS.items():
        students = [(each, why) for each, why in reasons if each.status == status]
        found.append(Concern(heading, marks.explain(status), students))
    others = [(each, why) for each, why in reasons if why and each.status not in _HEADINGS]
    found.append(Concern("Graded, but worth a look", "", others))
    return [concern for concern in found if concern.students]


def _reasons(marks: ClassMarks, result: StudentResult) -> list[str]:
    reasons = list(dict.fromkeys(result.attention))
    if result.status == "grader error":
        unmarked = [
            cell.task
            for cell in marks.cells
            if not cell.written and result.marks[cell.key].score is None
        ]
        told = " ".join(reasons)
        if untold := [name for name in unmarked if name not in told]:
            reasons.append(f"No mark for {', '.join(untold)}.")
    return reasons
