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

from priorkit.course.grading.assignment import CaseSet, CaseSets, ReleasedAssignment
from priorkit.course.grading.run_steps import Planned, StepRunner
from priorkit.course.sandbox.protocol import Action, Step
from priorkit.course.sandbox.replies import Reply
from priorkit.course.sandbox.session import Sandbox
from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.released_notebook import ReleasedCell
from priorkit.teaching.checking.bare_answers import quoted
from priorkit.teaching.judging.attempt import Outcome
from priorkit.teaching.judging.case_studies.key import CaseKey
from priorkit.teaching.judging.judge import combined_verdict, judge
from priorkit.teaching.judging.key import Key
from priorkit.teaching.judging.verdict import Verdict, grader_error
from priorkit.teaching.notebooks.cells import ANSWER


@dataclass
class Findings:
    """A cell that has no entry here was not reached in the time allowed.

    Attributes:
        shown: What each cell that ran did, before any secret was sent.
        tested: What each test or check did with the secrets in place. Never to be shown.
        verdicts: The verdict of each check.
        practice: Its verdict on the public cases alone.
        secret_causes: How it failed the secret cases, in words that reveal none.
    """

    shown: dict[Cell, Reply] = field(default_factory=dict)
    tested: dict[Cell, Reply] = field(default_factory=dict)
    verdicts: dict[Cell, Verdict] = field(default_factory=dict)
    practice: dict[Cell, Verdict] = field(default_factory=dict)
    secret_causes: dict[Cell, str] = field(default_factory=dict)


class NotebookRun:
    def __init__(
        self,
        assignment: ReleasedAssignment,
        cells: Sequence[Cell],
        sandbox: Sandbox,
        files: Mapping[str, Path],
        student_id: str = "",
    ) -> None:
        self.student_id = student_id
        self.limits, self.sandbox, self.files = assignment.limits, sandbox, files
        self.ignored_stderr = assignment.ignored_stderr
        self.short_questions = assignment.short_questions
        self.findings = Findings()
        self.checks: dict[Cell, tuple[ReleasedCell, CaseSets]] = {}
        self._on_secrets: dict[Cell, Reply] = {}
        self._rerun: Sequence[Planned] = ()
        self.cells = []
        for cell in cells:
            if cell.original and cell.original.exercise:
                case_sets = assignment.case_sets[cell.original.exercise]
                if not isinstance(case_sets, CaseSets):
                    failure = grader_error(
                        cell.original.exercise, cell.original.points, str(case_sets)
                    )
                    self.findings.verdicts[cell] = failure
                    continue
                self.checks[cell] = cell.original, case_sets
            runs = cell.content.kind == "code" and cell.words and not cell.stand_in
            if (runs and not _is_idle(cell)) or _is_test(cell):
                self.cells.append(cell)

    def run(self) -> None:
        with self._runner([self._open_step(cell) for cell in self.cells]) as first:
            shown = self.findings.shown = self._by_cell(first)
            quick = [c for c in self.checks if c in shown and shown[c].ending == "finished"]
            quick = [cell for cell in quick if self._has_secrets(cell)]
            replies = first.follow_with([self._secret_step(cell, "call") for cell in quick])
        self._on_secrets, self._rerun = dict(zip(quick, replies, strict=False)), first.rerun

    def judge(self) -> Findings:
        """Call it after `run`. It runs the notebook again if it has to."""
        shown, practice = self.findings.shown, self.findings.practice
        for cell in self.checks.keys() & shown.keys():
            practice[cell] = self._judged(cell, self.checks[cell][1].public, shown[cell])
            # No secret case could help an answer that is too slow, or that crashes.
            if practice[cell].status in ("timed-out", "crashed") or not self._has_secrets(cell):
                self.findings.verdicts[cell] = practice[cell]
        for cell, reply in self._on_secrets.items():
            secret = self._judged(cell, self.checks[cell][1].secret, reply)
            if _gist(secret) == _gist(practice[cell]):
                self._conclude(cell, secret, reply)
        if again := self._steps_with_secrets():
            self._run_with_secrets(again, self._rerun)
        return self.findings

    def _has_secrets(self, check: Cell) -> bool:
        case_sets = self.checks[check][1]
        return case_sets.secret is not case_sets.public

    def _steps_with_secrets(self) -> dict[Cell, Planned]:
        again: dict[Cell, Planned] = {}
        after_hidden = False
        for cell, reply in self.findings.shown.items():
            original, finished = cell.original, reply.ending == "finished"
            if cell in self.checks:
                if cell not in self.findings.verdicts:
                    again[cell] = self._secret_step(cell, "keep")
            elif (
                original
                and finished
                and (original.secret_source or (after_hidden and _is_test(cell)))
            ):
                source = original.secret_source or original.source
                again[cell] = replace(self._open_step(cell)[0], source=source), None
                after_hidden = True
            elif _is_test(cell):
                self.findings.tested[cell] = reply
        return again

    def _run_with_secrets(self, again: Mapping[Cell, Planned], rerun: Sequence[Planned]) -> None:
        needed = self.cells[: max(map(self.cells.index, again)) + 1]
        plan = [again.get(cell, planned) for cell, planned in zip(needed, rerun, strict=False)]
        with self._runner(plan) as second:
            replies = self._by_cell(second)
        for cell in again.keys() & replies.keys():
            if cell in self.checks:
                secret = self._judged(cell, self.checks[cell][1].secret, replies[cell])
                self._conclude(cell, secret, replies[cell])
            else:
                self.findings.tested[cell] = replies[cell]

    def _by_cell(self, run: StepRunner) -> dict[Cell, Reply]:
        replies = (_without_stderr(reply, self.ignored_stderr) for reply in run.replies)
        return dict(zip(self.cells, replies, strict=False))

    def _runner(self, plan: Sequence[Planned]) -> StepRunner:
        return StepRunner(self.sandbox, self.files, plan, self.limits.notebook_seconds)

    def _open_step(self, cell: Cell) -> Planned:
        seconds = self.limits.exercise_seconds
        if cell in self.checks:
            original, case_sets = self.checks[cell]
            return _call(original, case_sets.public, "keep", seconds, watch=False)
        actions: dict[str, Action] = {"test": "run-test", "locked": "run-locked"}
        action = actions.get(cell.original.role, "run") if cell.original else "run"
        own = cell.original.label.removeprefix(ANSWER) if cell.original else ""
        source = quoted(cell.content.source, self.short_questions, own)
        return Step(action, source, seconds, released=cell.untouched), None

    def _secret_step(self, cell: Cell, action: Action) -> Planned:
        original, case_sets = self.checks[cell]
        return _call(original, case_sets.secret, action, self.limits.exercise_seconds, watch=True)

    def _judged(self, cell: Cell, case_set: CaseSet, reply: Reply) -> Verdict:
        lost = Outcome(
            "timed-out" if reply.ending == "timed-out" else "crashed", detail=reply.cause
        )
        # A slip on the secret cases is shown only where the public ones show none.
        shown = (
            cell not in self.findings.practice or self.findings.practice[cell].status == "passed"
        )
        key = case_set.key
        if isinstance(key, CaseKey):  # A student's process cannot be trusted to name the id.
            key = replace(key, student_id=self.student_id)
        if (verdict := case_set.judged.get((reply.digest, shown))) is None:
            verdict = judge(key, reply.outcomes or [lost] * case_set.count, find_slips=shown)
            if reply.outcomes and isinstance(key, Key):  # Only these are the same for everyone.
                case_set.judged[reply.digest, shown] = verdict
        return replace(verdict, points=self.checks[cell][0].points)

    def _conclude(self, cell: Cell, secret: Verdict, reply: Reply) -> None:
        # Only the secret calls are watched, but the student's check noticed a delegation too.
        public = None if secret.status == "delegated" else self.findings.practice[cell]
        self.findings.verdicts[cell] = combined_verdict(secret, public)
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
    return cell.original is not None and cell.original.role == "test"


def _is_idle(cell: Cell) -> bool:
    original = cell.original
    return original is not None and original.is_idle and cell.content.source == original.source


def _call(
    original: ReleasedCell, case_set: CaseSet, action: Action, seconds: float, watch: bool
) -> Planned:
    step = Step(
        action, original.function, seconds, original.label, case_set.cases, watch, case_set.most
    )
    return step, case_set.count


def _gist(verdict: Verdict) -> object:
    return verdict.status, verdict.groups, verdict.misconception
