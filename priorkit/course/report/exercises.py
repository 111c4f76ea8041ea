"""How the class did on each exercise, and the misconceptions that it holds."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from priorkit.course.gradebook.class_marks import ClassMarks, Standing, task_name
from priorkit.course.gradebook.read_marks import Cell
from priorkit.teaching.judging.verdict import Verdict

Outcome = Literal[
    "right", "part", "slip", "wrong", "error", "syntax", "blank", "interrupted", "held", "open"
]
# In the order in which they are drawn. The sign carries the meaning without the colour.
OUTCOMES: dict[Outcome, tuple[str, str]] = {
    "right": ("✓", "Full marks"),
    "part": ("◐", "Part marks"),
    "slip": ("≈", "Misconception"),
    "wrong": ("✗", "Wrong"),
    "error": ("!", "Error or too slow"),
    "syntax": (":", "Syntax error"),
    "blank": ("–", "Blank"),
    "interrupted": ("…", "Interrupted"),
    "held": ("‖", "Held back"),
    "open": ("?", "No mark yet"),
}
_WITHOUT_MARK: tuple[Outcome, ...] = ("interrupted", "held", "open")
_OUTCOME_OF: dict[str, Outcome] = {
    "syntax-error": "syntax",
    "not-attempted": "blank",
    "exception": "error",
    "timed-out": "error",
    "crashed": "error",
}


def outcome(standing: Standing, cell: Cell) -> Outcome:
    """The gradebook has the last word: an instructor may have overruled the grader."""
    mark, report = standing.marks.get(cell.key), standing.reports.get(task_name(cell))
    if mark is None or (given := mark.auto if mark.manual is None else mark.manual) is None:
        return "interrupted" if report and report.status == "interrupted" else "open"
    if mark.hold:
        return "held"
    if given >= cell.points:
        return "right"
    if cell.written:
        return "blank" if mark.manual is None else "part" if given else "wrong"
    if report and report.status == "misconception":
        return "slip"
    return "part" if given else _OUTCOME_OF.get(report.status if report else "", "wrong")


@dataclass(frozen=True)
class Exercise:
    """`failed_groups` counts, among those who tried it, who failed each group of cases."""

    cell: Cell
    number: int
    title: str
    students: Mapping[Outcome, Sequence[Standing]]
    mean: float | None
    failed_groups: Sequence[tuple[str, int]]

    @property
    def marked(self) -> int:
        return sum(len(each) for kind, each in self.students.items() if kind not in _WITHOUT_MARK)

    @property
    def solved(self) -> int:
        return len(self.students.get("right", ()))

    def report_of(self, standing: Standing) -> Verdict | None:
        return standing.reports.get(task_name(self.cell))

    @property
    def overruled(self) -> list[Standing]:
        """Those whose mark is the instructor's, in place of the grader's."""
        if self.cell.written:
            return []
        kinds = (each for kind, each in self.students.items() if kind not in _WITHOUT_MARK)
        return [s for each in kinds for s in each if s.marks[self.cell.key].manual is not None]

    @property
    def diagnoses(self) -> list[tuple[str, list[Standing]]]:
        """The slips common to all exercises, which have a sentence but no name."""
        return self._told(("part", "wrong", "error"), lambda report: report.diagnosis)

    @property
    def remarks(self) -> list[tuple[str, list[Standing]]]:
        return self._told(self.students, lambda report: report.remark)

    def _told(
        self, kinds: Iterable[Outcome], said: Callable[[Verdict], str]
    ) -> list[tuple[str, list[Standing]]]:
        """Each sentence with those who were told it, the commonest first."""
        told = defaultdict(list)
        for standing in (each for kind in kinds for each in self.students.get(kind, ())):
            if (report := self.report_of(standing)) and said(report):
                told[said(report)].append(standing)
        return sorted(told.items(), key=lambda each: -len(each[1]))


@dataclass(frozen=True)
class Misconception:
    """`name` is empty for a slip that is common to all exercises."""

    exercise: Exercise
    name: str
    sentence: str
    students: Sequence[Standing]

    @property
    def title(self) -> str:
        spaced = self.name.replace("_", " ") or "the same slip"
        return spaced[:1].upper() + spaced[1:]

    @property
    def points_lost(self) -> float:
        """On average, by those who hold it."""
        cell = self.exercise.cell
        return cell.points - statistics.fmean(s.score_of(cell) or 0.0 for s in self.students)


def exercises(
    marks: ClassMarks, graded: Sequence[Standing], titles: Mapping[str, str]
) -> list[Exercise]:
    made = []
    for number, cell in enumerate(marks.cells, 1):
        name = task_name(cell)
        students: dict[Outcome, list[Standing]] = {kind: [] for kind in OUTCOMES}
        for standing in graded:
            students[outcome(standing, cell)].append(standing)
        scores = [score for each in graded if (score := each.score_of(cell)) is not None]
        tried = [*students["part"], *students["slip"], *students["wrong"], *students["error"]]
        failed = Counter(
            str(group.name)
            for standing in tried
            if (report := standing.reports.get(name)) and report.status != "delegated"
            for group in report.groups
            if group.share and not group.passed
        )
        # Until marking is done, the only written answers with a mark may be the blank ones.
        settled = scores and not (cell.written and len(scores) < len(graded))
        made.append(
            Exercise(
                cell,
                number,
                titles.get(name, name),
                {kind: each for kind, each in students.items() if each},
                statistics.fmean(scores) if settled else None,
                failed.most_common(),
            )
        )
    return made


def misconceptions(results: Sequence[Exercise]) -> list[Misconception]:
    """The commonest first; among equals, the costliest."""
    found = []
    for exercise in results:
        holders: dict[str, list[Standing]] = defaultdict(list)
        sentences: dict[str, Counter[str]] = defaultdict(Counter)
        for standing in exercise.students.get("slip", ()):
            if report := exercise.report_of(standing):
                holders[report.misconception].append(standing)
                sentences[report.misconception][report.diagnosis] += 1
        found += [
            Misconception(exercise, name, sentences[name].most_common(1)[0][0], students)
            for name, students in holders.items()
        ]
        found += [
            Misconception(exercise, "", sentence, students)
            for sentence, students in exercise.diagnoses
            if len(students) > 1
        ]
    return sorted(found, key=lambda each: (-len(each.students), -each.points_lost))


def hardest(results: Sequence[Exercise], most: int = 3) -> list[Exercise]:
    """The auto-graded exercises that the smallest share of the class solved."""
    missed = [each for each in results if not each.cell.written and each.solved < each.marked]
    return sorted(missed, key=lambda each: (each.solved / each.marked, -each.cell.points))[:most]
