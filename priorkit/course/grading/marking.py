"""Run one repaired notebook, and judge it.

Everything that feedback shows is gathered before the student's process is sent anything secret:

1. The notebook runs from top to bottom. Each check is tried on the public cases where it stands,
   and each test cell runs without its hidden part.
2. The same process then calls each answer on the secret cases.
3. By then a later cell may have changed what an answer relies on. So where the two verdicts
   differ, and for hidden tests, a new process runs the notebook again with the secrets in place.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from priorkit.course.grading.assignment import Assignment, Trial, Trials
from priorkit.course.grading.identify import Cell
from priorkit.course.grading.paper import Slot
from priorkit.course.grading.passes import Pass, Planned
from priorkit.course.grading.sandbox.protocol import Action, Step
from priorkit.course.grading.sandbox.replies import Reply
from priorkit.course.grading.sandbox.session import Sandbox
from priorkit.teaching.attempt import Outcome
from priorkit.teaching.judge import confidential, judge
from priorkit.teaching.report import Report, grader_error

# The public cases only illustrate a failure, so they are not worth a long wait.
_PUBLIC_SECONDS = 5.0


@dataclass
class Findings:
    """A cell that has no entry here was not reached in the time allowed.

    Attributes:
        shown: What each cell that ran did, before any secret was sent.
        tested: What each ordinary test cell did, hidden tests included. Never to be shown.
        reports: The verdict of each check.
    """

    shown: dict[Cell, Reply] = field(default_factory=dict)
    tested: dict[Cell, Reply] = field(default_factory=dict)
    reports: dict[Cell, Report] = field(default_factory=dict)


def examine(
    assignment: Assignment, cells: Sequence[Cell], sandbox: Sandbox, files: Mapping[str, Path]
) -> Findings:
    return _Examination(assignment, cells, sandbox, files).run()


class _Examination:
    def __init__(
        self,
        assignment: Assignment,
        cells: Sequence[Cell],
        sandbox: Sandbox,
        files: Mapping[str, Path],
    ) -> None:
        self.limits, self.sandbox, self.files = assignment.limits, sandbox, files
        self.findings = Findings()
        self.checks: dict[Cell, tuple[Slot, Trials]] = {}
        self.public: dict[Cell, Report] = {}
        self.cells = []
        for cell in cells:
            if cell.slot and cell.slot.exercise:
                trials = assignment.trials[cell.slot.exercise]
                if not isinstance(trials, Trials):
                    failure = grader_error(cell.slot.exercise, cell.slot.points, str(trials))
                    self.findings.reports[cell] = failure
                    continue
                self.checks[cell] = cell.slot, trials
            runs = cell.written.kind == "code" and cell.words and not cell.stand_in
            if runs or (cell.slot and cell.slot.role == "test"):
                self.cells.append(cell)

    def run(self) -> Findings:
        with self._pass([self._open_step(cell) for cell in self.cells]) as first:
            shown = self.findings.shown = dict(zip(self.cells, first.replies, strict=False))
            quick = [c for c in self.checks if c in shown and shown[c].ending == "finished"]
            replies = first.follow_with([self._secret_step(cell, "call") for cell in quick])
        for cell in self.checks.keys() & shown.keys():
            self.public[cell] = _judged(self.checks[cell][1].public, shown[cell])
        for cell, reply in zip(quick, replies, strict=False):
            secret = _judged(self.checks[cell][1].secret, reply)
            if _verdict(secret) == _verdict(self.public[cell]):
                self._report(cell, secret)
        again = {}
        for cell, reply in shown.items():
            if cell in self.checks:
                if cell not in self.findings.reports:
                    again[cell] = self._secret_step(cell, "keep")
            elif cell.slot and cell.slot.secret_source and reply.ending == "finished":
                step = Step("run-test", cell.slot.secret_source, self.limits.exercise_seconds)
                again[cell] = step, None
            elif cell.slot and cell.slot.role == "test":
                self.findings.tested[cell] = reply
        if again:
            self._run_with_secrets(again, first.rerun)
        return self.findings

    def _run_with_secrets(self, again: Mapping[Cell, Planned], rerun: Sequence[Planned]) -> None:
        needed = self.cells[: max(map(self.cells.index, again)) + 1]
        plan = [again.get(cell, planned) for cell, planned in zip(needed, rerun, strict=False)]
        with self._pass(plan) as second:
            replies = dict(zip(needed, second.replies, strict=False))
        for cell in again.keys() & replies.keys():
            if cell in self.checks:
                self._report(cell, _judged(self.checks[cell][1].secret, replies[cell]))
            else:
                self.findings.tested[cell] = replies[cell]

    def _pass(self, plan: Sequence[Planned]) -> Pass:
        return Pass(self.sandbox, self.files, plan, self.limits.notebook_seconds)

    def _open_step(self, cell: Cell) -> Planned:
        seconds = self.limits.exercise_seconds
        if cell in self.checks:
            slot, trials = self.checks[cell]
            return _call(slot, trials.public, "keep", min(seconds, _PUBLIC_SECONDS), watch=False)
        actions: dict[str, Action] = {"test": "run-test", "locked": "run-locked"}
        action = actions.get(cell.slot.role, "run") if cell.slot else "run"
        return Step(action, cell.written.source, seconds), None

    def _secret_step(self, cell: Cell, action: Action) -> Planned:
        slot, trials = self.checks[cell]
        return _call(slot, trials.secret, action, self.limits.exercise_seconds, watch=True)

    def _report(self, cell: Cell, secret: Report) -> None:
        report = confidential(secret, self.public[cell])
        self.findings.reports[cell] = replace(report, points=self.checks[cell][0].points)


def _call(slot: Slot, trial: Trial, action: Action, seconds: float, watch: bool) -> Planned:
    step = Step(action, slot.function, seconds, slot.label, trial.cases, watch, trial.most)
    return step, trial.count


def _judged(trial: Trial, reply: Reply) -> Report:
    lost = Outcome("timed-out" if reply.ending == "timed-out" else "crashed", detail=reply.cause)
    return judge(trial.key, reply.outcomes or [lost] * trial.count)


def _verdict(report: Report) -> object:
    return report.status, report.groups, report.misconception
