"""What a student is told about each mark. Every form of feedback, and formgrader, asks here.

Nothing secret gets this far: no `Mark.detail`, no hidden test and no model answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple

from priorkit.course.feedback.tasks import Cell, Task, label_of, tasks_in
from priorkit.course.gradebook.marks import Mark, write_number
from priorkit.course.gradebook.submission_marks import NotebookMarks
from priorkit.teaching.judging.verdict import LOOKS, Verdict, panel, paragraph

_BY_HAND = "Marked by your instructor"
_HELD = "Your instructor will look at this"
_COLOUR = "#0072b2"


class Item(NamedTuple):
    """A criterion of a rubric, or a group of cases."""

    met: bool
    text: str
    worth: float


@dataclass(frozen=True)
class ExplainedMark:
    """`comments` are the instructor's, in Markdown. `blank` says that nothing was answered."""

    task: Task
    mark: Mark
    points: float
    verdict: Verdict | None
    comments: Sequence[str]
    blank: bool

    @property
    def worth(self) -> str:
        if self.mark.final is None:
            return "not marked yet" if self.mark.score is None else "not final yet"
        return f"{write_number(self.mark.final)} of {write_number(self.points)}"

    @property
    def lost(self) -> bool:
        return self.mark.final is not None and (self.mark.given or 0.0) < self.points

    @property
    def overruled(self) -> bool:
        return self.mark.manual not in (None, self.mark.auto)

    @property
    def status(self) -> str:
        if self.mark.hold:
            return _HELD
        if self.mark.score is None:
            return ""
        if self.overruled:
            return _BY_HAND
        if self.verdict:
            return LOOKS[self.verdict.status][1]
        if not self.task.is_test:
            return "No answer" if self.blank else _BY_HAND
        return "A test failed" if self.lost else "Passed"

    @property
    def shows_findings(self) -> bool:
        """What the grader found is worth reading, unless the instructor saw no fault."""
        return self.lost or self.mark.final is None or not self.overruled

    @property
    def sentences(self) -> list[str]:
        """Plain text, with `backticks` around code."""
        said, verdict = [self.mark.hold], self.verdict
        if verdict and self.shows_findings:
            repeats = verdict.misconception and verdict.evidence and verdict.evidence.got
            found = [verdict.diagnosis, "" if repeats else verdict.message]
            if self.overruled or self.mark.hold:
                words = " ".join(found).strip() if verdict.score is not None else ""
                found = [words and f"What the automatic check found: {words}"]
            said += found
            said.append(verdict.remark and f"A remark, which costs nothing: {verdict.remark}")
        if self.mark.extra and self.mark.final is not None:
            said.append(f"That includes {write_number(self.mark.extra)} of extra credit.")
        return [line for each in said for line in each.splitlines() if line]

    @property
    def evidence(self) -> list[tuple[str, str]]:
        evidence = self.verdict.evidence if self.verdict and self.shows_findings else None
        return evidence.rows() if evidence else []

    @property
    def items(self) -> list[Item]:
        """What a final mark is made of."""
        if self.mark.final is None:
            return []
        if self.mark.criteria:
            judged = self.mark.criteria
            return [Item(met, each.text, each.worth) for each, met in judged if met is not None]
        verdict = self.verdict
        if not verdict or self.overruled or not self.lost:
            return []
        if verdict.status in ("not-attempted", "delegated", "syntax-error"):
            return []
        groups = [each for each in verdict.groups if each.share]
        whole = sum(each.share for each in groups)
        items = [Item(each.passed, each.name, self.points * each.share / whole) for each in groups]
        return items if any(each.met for each in items) else []

    @property
    def words(self) -> list[str]:
        """All that the instructor wrote, in Markdown."""
        reason = self.mark.reason if self.mark.final is not None else ""
        return [each for each in (reason, *self.comments) if each.strip()]

    def checklist(self) -> str:
        """The items, in Markdown."""
        return "\n".join(
            f"- {'✓' if met else '✗'} {text} ({write_number(worth)})"
            for met, text, worth in self.items
        )

    def outputs(self) -> list[dict[str, Any]]:
        """A test cell's outputs, which show no mark but the one in the gradebook."""
        outputs = self.task.cell.get("outputs", [])
        outputs = [each for each in outputs if "priorkit_held" not in each.get("metadata", {})]
        if not (self.mark.hold or self.overruled or self.mark.extra):
            if self.verdict is None:
                return outputs
            return [_display(self.verdict.html(), self.verdict.text())]
        headline = f"{self.status}: {self.worth}{'' if self.mark.final is None else ' points'}"
        lines = [self.mark.reason, *self.sentences, *(f"{a}: `{b}`" for a, b in self.evidence)]
        lines = list(filter(None, lines))
        html = f"<div><b>{escape(headline)}</b></div>{''.join(map(paragraph, lines))}{self.picture}"
        return [_display(panel(html, _COLOUR), "\n".join([headline, *lines])), *self.test_outputs]

    @property
    def picture(self) -> str:
        """HTML for the one with which the check explains its verdict."""
        return self.verdict.picture_html() if self.verdict and self.shows_findings else ""

    @property
    def test_outputs(self) -> list[dict[str, Any]]:
        """What else a test showed, less its mark: nbgrader reads its last value as that."""
        if self.verdict or not (self.task.is_test and self.shows_findings):
            return []
        return [
            each
            for each in self.task.cell.get("outputs", [])
            if each["output_type"] != "execute_result"
            and each.get("ename") != "GraderError"
            and "priorkit_held" not in each.get("metadata", {})
        ]


def explain_marks(cells: Sequence[Cell], part: NotebookMarks) -> list[ExplainedMark]:
    """In the notebook's order. A comment on an answer goes with the first mark that is about it."""
    explained, comments = [], dict(part.manual_comments)
    tasks = {task.label: task for task in tasks_in(cells) if task.label in part.marks}
    # nbgrader gives a mark to a cell that the student deleted, too.
    for label in sorted(part.marks.keys() - tasks.keys()):
        cell = {"cell_type": "markdown", "metadata": {"nbgrader": {"grade_id": label}}}
        tasks[label] = Task(cell, label, [cell])
    for label, task in tasks.items():
        points, verdict = part.points[label], task.verdict
        said = [comments.pop(label_of(answer), "") for answer in task.answers]
        explained.append(
            ExplainedMark(
                replace(task, title=verdict.title) if verdict and task.title == label else task,
                part.marks[label],
                points,
                verdict and replace(verdict, points=points),
                list(filter(None, said)),
                blank=bool(part.auto_comments.get(label)),
            )
        )
    return explained


def other_comments(marks: Sequence[ExplainedMark], part: NotebookMarks) -> dict[str, str]:
    """Those on answers that no mark is about, by the answer's id."""
    taken = {label_of(answer) for each in marks for answer in each.task.answers}
    comments = part.manual_comments.items()
    return {label: text for label, text in comments if text.strip() and label not in taken}


def _display(html: str, text: str) -> dict[str, Any]:
    data = {"text/html": html, "text/plain": text}
    return {"output_type": "display_data", "data": data, "metadata": {}}
