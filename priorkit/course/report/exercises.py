"""How the class did on each exercise, and the misconceptions that it holds."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from priorkit.course.gradebook.class_marks import ClassMarks, StudentResult
from priorkit.course.gradebook.marks import GradedCell
from priorkit.teaching.judging.verdict import Verdict

MarkKind = Literal[
    "right", "part", "slip", "wrong", "error", "syntax", "blank", "interrupted", "held", "open"
]
# In the order in which they are drawn. The sign carries the meaning without the colour.
KINDS: dict[MarkKind, tuple[str, str]] = {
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
_WITHOUT_MARK: tuple[MarkKind, ...] = ("interrupted", "held", "open")
_KIND_OF: dict[str, MarkKind] = {
    "syntax-error": "syntax",
    "not-attempted": "blank",
    "exception": "error",
    "timed-out": "error",
    "crashed": "error",
}


def kind_of_mark(result: StudentResult, cell: GradedCell) -> MarkKind:
    """The gradebook has the last word: an instructor may have overruled the grader."""
    mark, verdict = result.marks.get(cell.key), result.verdicts.get(cell.task)
    if mark is None or (given := mark.given) is None:
        return "interrupted" if verdict and verdict.status == "interrupted" else "open"
    if mark.hold:
        return "held"
    if given >= cell.points:
        return "right"
    if cell.written:
        return "blank" if mark.manual is None else "part" if given else "wrong"
    if verdict and verdict.status == "misconception":
        return "slip"
    return "part" if given else _KIND_OF.get(verdict.status if verdict else "", "wrong")


@dataclass(frozen=True)
class ExerciseResults:
    """`failed_groups` counts, among those who tried it, who failed each group of cases."""

    cell: GradedCell
    number: int
    title: str
    students: Mapping[MarkKind, Sequence[StudentResult]]
    mean: float | None
    failed_groups: Sequence[tuple[str, int]]

    @property
    def marked(self) -> int:
        return sum(len(each) for kind, each in self.students.items() if kind not in _WITHOUT_MARK)

    @property
    def solved(self) -> int:
        return len(self.students.get("right", ()))

    def verdict_of(self, result: StudentResult) -> Verdict | None:
        return result.verdicts.get(self.cell.task)

    @property
    def overruled(self) -> list[StudentResult]:
        """Those whose mark is the instructor's, in place of the grader's."""
        if self.cell.written:
            return []
        kinds = (each for kind, each in self.students.items() if kind not in _WITHOUT_MARK)
        return [s for each in kinds for s in each if s.marks[self.cell.key].manual is not None]

    @property
    def diagnoses(self) -> list[tuple[str, list[StudentResult]]]:
        """The slips common to all exercises, which have a sentence but no name."""
        return self._told(("part", "wrong", "error"), lambda verdict: verdict.diagnosis)

    @property
    def remarks(self) -> list[tuple[str, list[StudentResult]]]:
        return self._told(self.students, lambda verdict: verdict.remark)

    def _told(
        self, kinds: Iterable[MarkKind], said: Callable[[Verdict], str]
    ) -> list[tuple[str, list[StudentResult]]]:
        """Each sentence with those who were told it, the commonest first."""
        told = defaultdict(list)
        for result in (each for kind in kinds for each in self.students.get(kind, ())):
            if (verdict := self.verdict_of(result)) and said(verdict):
                told[said(verdict)].append(result)
        return sorted(told.items(), key=lambda each: -len(each[1]))


@dataclass(frozen=True)
class Misconception:
    """`name` is empty for a slip that is common to all exercises."""

    exercise: ExerciseResults
    name: str
    sentence: str
    students: Sequence[StudentResult]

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
    marks: ClassMarks, graded: Sequence[StudentResult], titles: Mapping[str, str]
) -> list[ExerciseResults]:
    made = []
    for number, cell in enumerate(marks.cells, 1):
        name = cell.task
        students: dict[MarkKind, list[StudentResult]] = {kind: [] for kind in KINDS}
        for result in graded:
            students[kind_of_mark(result, cell)].append(result)
        scores = [score for each in graded if (score := each.score_of(cell)) is not None]
        tried = [*students["part"], *students["slip"], *students["wrong"], *students["error"]]
        failed = Counter(
            str(group.name)
            for result in tried
            if (verdict := result.verdicts.get(name)) and verdict.status != "delegated"
            for group in verdict.groups
            if group.share and not group.passed
        )
        # Until marking is done, the only written answers with a mark may be the blank ones.
        settled = scores and not (cell.written and len(scores) < len(graded))
        made.append(
            ExerciseResults(
                cell,
                number,
                titles.get(name, name),
                {kind: each for kind, each in students.items() if each},
                statistics.fmean(scores) if settled else None,
                failed.most_common(),
            )
        )
    return made


def misconceptions(by_exercise: Sequence[ExerciseResults]) -> list[Misconception]:
    """The commonest first; among equals, the costliest."""
    found = []
    for exercise in by_exercise:
        holders: dict[str, list[StudentResult]] = defaultdict(list)
        sentences: dict[str, Counter[str]] = defaultdict(Counter)
        for result in exercise.students.get("slip", ()):
            if verdict := exercise.verdict_of(result):
                holders[verdict.misconception].append(result)
                sentences[verdict.misconception][verdict.diagnosis] += 1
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


def hardest(by_exercise: Sequence[ExerciseResults], most: int = 3) -> list[ExerciseResults]:
    """The auto-graded exercises that the smallest share of the class solved."""
    missed = [each for each in by_exercise if not each.cell.written and each.solved < each.marked]
    return sorted(missed, key=lambda each: (each.solved / each.marked, -each.cell.points))[:most]
