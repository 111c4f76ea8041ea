"""Run one repaired notebook, and judge it.

Everything that feedback shows is gathered before the student's process is sent anything secret:

1. The notebook runs from top to bottom. Each check is tried on the public cases where it stands,
   and each test cell runs without its hidden part.
2. The same process then calls each answer on the secret cases.
3. By then a later cell may have changed what an answer relies on. So where the two verdicts
   differ, and for hidden tests, a new process runs the notebook again with the secrets in place.
   A test may rely on what a hidden one did, so from there on every test is marked by that run.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from priorkit.course.grading.assignment import Assignment, Trial, Trials
from priorkit.course.grading.run_steps import Pass, Planned
from priorkit.course.sandbox.protocol import Action, Step
from priorkit.course.sandbox.replies import Reply
from priorkit.course.sandbox.session import Sandbox
from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.released_notebook import Slot
from priorkit.teaching.judging.attempt import Outcome
from priorkit.teaching.judging.judge import combined_verdict, judge
from priorkit.teaching.judging.verdict import Verdict, grader_error


@dataclass
class Findings:
    """A cell that has no entry here was not reached in the time allowed.

    Attributes:
        shown: What each cell that ran did, before any secret was sent.
        tested: What each test or check did with the secrets in place. Never to be shown.
        reports: The verdict of each check.
        practice: Its verdict on the public cases alone.
        secret_causes: How it failed the secret cases, in words that reveal none.
    """

    shown: dict[Cell, Reply] = field(default_factory=dict)
    tested: dict[Cell, Reply] = field(default_factory=dict)
    reports: dict[Cell, Verdict] = field(default_factory=dict)
    practice: dict[Cell, Verdict] = field(default_factory=dict)
    secret_causes: dict[Cell, str] = field(default_factory=dict)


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
        self.ignored_stderr = assignment.ignored_stderr
        self.findings = Findings()
        self.checks: dict[Cell, tuple[Slot, Trials]] = {}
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
            if runs or _is_test(cell):
                self.cells.append(cell)

    def run(self) -> Findings:
        practice = self.findings.practice
        with self._pass([self._open_step(cell) for cell in self.cells]) as first:
            shown = self.findings.shown = self._by_cell(first)
            quick = [c for c in self.checks if c in shown and shown[c].ending == "finished"]
            replies = first.follow_with([self._secret_step(cell, "call") for cell in quick])
        for cell in self.checks.keys() & shown.keys():
            practice[cell] = self._judged(cell, self.checks[cell][1].public, shown[cell])
            if practice[cell].status in ("timed-out", "crashed"):  # no secret case could help
                self.findings.reports[cell] = practice[cell]
        for cell, reply in zip(quick, replies, strict=False):
            secret = self._judged(cell, self.checks[cell][1].secret, reply)
            if _verdict(secret) == _verdict(practice[cell]):
                self._report(cell, secret, reply)
        if again := self._steps_with_secrets():
            self._run_with_secrets(again, first.rerun)
        return self.findings

    def _steps_with_secrets(self) -> dict[Cell, Planned]:
        again: dict[Cell, Planned] = {}
        after_hidden = False
        for cell, reply in self.findings.shown.items():
            slot, finished = cell.slot, reply.ending == "finished"
            if cell in self.checks:
                if cell not in self.findings.reports:
                    again[cell] = self._secret_step(cell, "keep")
            elif slot and finished and (slot.secret_source or (after_hidden and _is_test(cell))):
                source = slot.secret_source or slot.source
                again[cell] = replace(self._open_step(cell)[0], source=source), None
                after_hidden = True
            elif _is_test(cell):
                self.findings.tested[cell] = reply
        return again

    def _run_with_secrets(self, again: Mapping[Cell, Planned], rerun: Sequence[Planned]) -> None:
        needed = self.cells[: max(map(self.cells.index, again)) + 1]
        plan = [again.get(cell, planned) for cell, planned in zip(needed, rerun, strict=False)]
        with self._pass(plan) as second:
            replies = self._by_cell(second)
        for cell in again.keys() & replies.keys():
            if cell in self.checks:
                secret = self._judged(cell, self.checks[cell][1].secret, replies[cell])
                self._report(cell, secret, replies[cell])
            else:
                self.findings.tested[cell] = replies[cell]

    def _by_cell(self, run: Pass) -> dict[Cell, Reply]:
        replies = (_without_stderr(reply, self.ignored_stderr) for reply in run.replies)
        return dict(zip(self.cells, replies, strict=False))

    def _pass(self, plan: Sequence[Planned]) -> Pass:
        return Pass(self.sandbox, self.files, plan, self.limits.notebook_seconds)

    def _open_step(self, cell: Cell) -> Planned:
        seconds = self.limits.exercise_seconds
        if cell in self.checks:
            slot, trials = self.checks[cell]
            return _call(slot, trials.public, "keep", seconds, watch=False)
        actions: dict[str, Action] = {"test": "run-test", "locked": "run-locked"}
        action = actions.get(cell.slot.role, "run") if cell.slot else "run"
        return Step(action, cell.written.source, seconds, released=cell.untouched), None

    def _secret_step(self, cell: Cell, action: Action) -> Planned:
        slot, trials = self.checks[cell]
        return _call(slot, trials.secret, action, self.limits.exercise_seconds, watch=True)

    def _judged(self, cell: Cell, trial: Trial, reply: Reply) -> Verdict:
        lost = Outcome(
            "timed-out" if reply.ending == "timed-out" else "crashed", detail=reply.cause
        )
        # A slip on the secret cases is shown only where the public ones show none.
        shown = (
            cell not in self.findings.practice or self.findings.practice[cell].status == "passed"
        )
        report = judge(trial.key, reply.outcomes or [lost] * trial.count, find_slips=shown)
        return replace(report, points=self.checks[cell][0].points)

    def _report(self, cell: Cell, secret: Verdict, reply: Reply) -> None:
        # Only the secret calls are watched, but the student's check noticed a delegation too.
        public = None if secret.status == "delegated" else self.findings.practice[cell]
        self.findings.reports[cell] = combined_verdict(secret, public)
        self.findings.tested[cell], self.findings.secret_causes[cell] = reply, secret.cause


def _without_stderr(reply: Reply, pattern: str) -> Reply:
    if not pattern:
        return reply
    kept = (
        (kind, parts)
        for kind, parts in reply.outputs
        if not (kind == "stderr" and re.search(pattern, parts["text"]))
    )
    return replace(reply, outputs=tuple(kept))


def _is_test(cell: Cell) -> bool:
    return cell.slot is not None and cell.slot.role == "test"


def _call(slot: Slot, trial: Trial, action: Action, seconds: float, watch: bool) -> Planned:
    step = Step(action, slot.function, seconds, slot.label, trial.cases, watch, trial.most)
    return step, trial.count


def _verdict(report: Verdict) -> object:
    return report.status, report.groups, report.misconception
