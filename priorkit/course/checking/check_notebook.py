"""`priorkit check` and Validate: run a notebook afresh, and judge it on the public cases."""

import asyncio
import math
import os
import subprocess
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.checking.running_order import Check, Plan, is_assignment, plan_of
from priorkit.course.checking.written_answers import Unanswered, unanswered
from priorkit.errors import PriorkitError
from priorkit.teaching.checking.cell_syntax import syntax_fault
from priorkit.teaching.checking.progress_table import withheld_total
from priorkit.teaching.judging.released_keys import withheld_in
from priorkit.teaching.judging.verdict import Status, Verdict, syntax_error, verdicts_in
from priorkit.teaching.notebooks import cells

_GRACE_SECONDS = 3
_LOADING_SECONDS = 30
_MOST_RUNS = 5
NOTHING_TO_MEND = ("passed", "withheld")
_CRASH = "Python crashed or hung"


@dataclass(frozen=True)
class CheckResult:
    """`cell_errors` are the exceptions in cells other than the checks."""

    verdicts: list[Verdict]
    cell_errors: list[str]
    unanswered: list[Unanswered]

    @property
    def passed(self) -> bool:
        return all(verdict.status in NOTHING_TO_MEND for verdict in self.verdicts)

    @property
    def score(self) -> float:
        return round(sum(verdict.score or 0.0 for verdict in self.verdicts), 2)

    @property
    def points(self) -> float:
        return sum(verdict.points for verdict in self.verdicts if not verdict.withheld)

    def total(self) -> str:
        later = [verdict.status for verdict in self.verdicts if verdict.withheld]
        sentences = []
        if self.points or not later:
            sentences.append(f"{self.score:g} of {self.points:g} points on the public cases.")
        if unmarked := [v.exercise for v in self.verdicts if v.score is None and not v.withheld]:
            sentences.append(f"Not marked: {', '.join(unmarked)}.")
        if later:
            sentences.append(withheld_total(later))
        return " ".join(sentences)


def check_notebook(path: Path, seconds: float | None = None) -> CheckResult:
    """The file itself is never changed. `seconds` overrides the assignment's time limit."""
    notebook = files.read_notebook(path)
    plan = plan_of(notebook, seconds)
    if not (plan.checks or is_assignment(notebook)):
        raise PriorkitError(f"{path} holds no priorkit exercise, so there is nothing to check.")
    return run_plan(plan, notebook, path.parent)


def run_plan(
    plan: Plan, notebook: NotebookNode, folder: Path, kernel: str = "python3"
) -> CheckResult:
    """Run a notebook's plan, which leaves their outputs in its cells."""
    # As in grading, a cell that kills Python costs only itself: the others run again without it.
    for _ in range(_MOST_RUNS):
        if (fatal := _run(plan, folder, kernel)) is None:
            break
        fatal.outputs = [NotebookNode(output_type="error", ename=_CRASH, evalue="", traceback=[])]
        plan = replace(plan, steps=[cell for cell in plan.steps if cell is not fatal])
    errors = [
        _cell_error(number, cell, error)
        for number, cell in enumerate(notebook.cells, 1)
        if cell.cell_type == "code" and (error := _error_in(cell))
    ]
    later = {name for cell in plan.steps for name in withheld_in(cell.source)}
    verdicts = [replace(_verdict(check), withheld=check.name in later) for check in plan.checks]
    return CheckResult(verdicts, errors, unanswered(notebook))


def _run(plan: Plan, folder: Path, kernel: str) -> NotebookNode | None:
    """Run every cell, or return the one in which the kernel died."""
    for cell in plan.steps:
        cell.outputs, cell.execution_count = [], None
    notebook = cells.notebook([])
    notebook.cells = plan.steps
    checks = [check.cell for check in plan.checks]

    def seconds_for(cell: NotebookNode) -> int:
        """Loading priorkit and making the cases are not the student's time."""
        ours = cell in checks or "import priorkit" in cell.source
        return math.ceil(plan.seconds) + (_LOADING_SECONDS if ours else 0)

    client = NotebookClient(
        notebook,
        kernel_name=kernel,
        timeout_func=seconds_for,
        interrupt_on_timeout=True,
        allow_errors=True,
        skip_cells_with_tag="",
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(folder)}},
    )
    started: list[NotebookNode] = []
    deadlines: list[asyncio.TimerHandle] = []

    def set_deadline(cell: NotebookNode, **_: Any) -> None:
        """A loop around a bare `except:` swallows the interrupt, and would never end."""
        started.append(cell)
        while deadlines:
            deadlines.pop().cancel()
        kill = client.km.provisioner.process.kill  # type: ignore[union-attr]
        wait = seconds_for(cell) + _GRACE_SECONDS
        deadlines.append(asyncio.get_running_loop().call_later(wait, kill))

    client.on_cell_execute = set_deadline
    environment = os.environ | {"NBGRADER_EXECUTION": "validate", "NBGRADER_VALIDATING": "1"}
    try:
        with warnings.catch_warnings():
            # On Windows, zmq says how it copes with the event loop, which is nothing to act on.
            warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
            client.execute(env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except DeadKernelError:
        return started[-1]
    finally:
        for deadline in deadlines:
            deadline.cancel()
    return None


def _error_in(cell: NotebookNode) -> NotebookNode | None:
    return next((each for each in cell.get("outputs", []) if each.output_type == "error"), None)


def _happened(error: NotebookNode) -> str:
    if error.ename == _CRASH:
        return "made Python crash or hang"
    if error.ename == "KeyboardInterrupt":
        return "did not finish in the time allowed"
    return f"raised {error.ename}: {error.evalue}".rstrip(": ")


def _cell_error(number: int, cell: NotebookNode, error: NotebookNode) -> str:
    if fault := syntax_fault(cell.source):
        line = f"line {fault.lineno}: {(fault.text or '').strip()}"
        return f"Cell {number} has a syntax error ({fault.msg}) at {line}"
    return f"Cell {number} {_happened(error)}"


def _verdict(check: Check) -> Verdict:
    verdict = _found(check)
    if verdict.status in NOTHING_TO_MEND or check.definitions < 2:
        return verdict
    advice = f"{check.definitions} cells define `{check.name}`. Keep only the one that you mean."
    return replace(verdict, message=f"{verdict.message} {advice}")


def _found(check: Check) -> Verdict:
    name, answer = check.name, check.answer
    found = [verdict for verdict in verdicts_in(check.cell) if verdict.exercise == name]
    verdict = replace(found[-1], points=check.points) if found else None
    if verdict and verdict.status == "interrupted":  # Only the clock interrupts this run.
        message = "Your function did not finish in the time allowed."
        return replace(verdict, status="timed-out", message=message)
    if verdict and (verdict.score or verdict.status == "withheld"):
        return verdict
    above = _error_in(answer) if answer else None
    if answer and above and (fault := syntax_fault(answer.source)):
        return syntax_error(name, verdict.title if verdict else name, check.points, fault)
    if verdict and not (above and verdict.status == "not-attempted"):
        return verdict
    status, message = _why_unchecked(name, _error_in(check.cell), above)
    return Verdict(name, name, status, check.points, message=message)


def _why_unchecked(
    name: str, error: NotebookNode | None, above: NotebookNode | None
) -> tuple[Status, str]:
    """From the `error` in a check's own cell, and that in its answer's cell `above`."""
    stopped: dict[str, Status] = {_CRASH: "crashed", "KeyboardInterrupt": "timed-out"}
    if error and error.ename in stopped:
        return stopped[error.ename], f"Your function {_happened(error)}."
    if above:
        return stopped.get(above.ename, "exception"), f"Your answer's cell {_happened(above)}."
    if error is None:
        return "crashed", "Python kept crashing before this check was reached."
    if error.ename == "NameError" and repr(name) in error.evalue:
        return "not-attempted", f"The notebook does not define `{name}`."
    return "exception", f"The check could not run. {error.ename}: {error.evalue}"
