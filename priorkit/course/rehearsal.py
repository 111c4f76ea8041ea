"""`priorkit check`: run a notebook afresh, and collect its reports on the public cases."""

import asyncio
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from priorkit.course import files
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching import cells
from priorkit.teaching.assignment import check_call
from priorkit.teaching.report import Report, Status, reports_in

_CHECK = re.compile(
    r"""^pk\.check\(\s*\w+,\s*exercise=["'](\w+)["'],\s*points=([\d.]+),?\s*\)""", re.MULTILINE
)
_WORTH = re.compile(r"(\w+)=([\d.]+)")
_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Rehearsal:
    """`cell_errors` are the exceptions in cells other than the checks."""

    reports: list[Report]
    cell_errors: list[str]

    @property
    def passed(self) -> bool:
        return all(report.status == "passed" for report in self.reports)


def rehearse(path: Path, seconds: int) -> Rehearsal:
    """The file itself is never changed."""
    notebook = files.read_notebook(path)
    checks = _checks(notebook)
    if not checks:
        raise PriorkitError(f"{path} holds no priorkit exercise, so there is nothing to check.")
    stopped = _run(notebook, path.parent, seconds)
    reports = [_report(name, points, cell, stopped) for name, (points, cell) in checks.items()]
    errors = [
        f"Cell {number} raised {output.ename}: {output.evalue}"
        for number, cell in enumerate(notebook.cells, 1)
        if not _CHECK.search(cell.source)
        for output in cell.get("outputs", [])
        if output.output_type == "error"
    ]
    return Rehearsal(reports, errors)


def _checks(notebook: NotebookNode) -> dict[str, tuple[float, NotebookNode]]:
    """Each exercise's points and check cell. An exercise whose check is gone gets a new one."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    checks = {
        name: (float(points), cell) for cell in code for name, points in _CHECK.findall(cell.source)
    }
    known = {each.name: each.points for unit in installed().units for each in unit.unit.exercises}
    defined = [
        name for cell in code for name in cells.functions_defined(cell.source) if name in known
    ]
    summaries = [cell.source for cell in code if cell.source.startswith("pk.progress(")]
    assigned = {name: float(points) for name, points in _WORTH.findall(" ".join(summaries))}
    for name, points in ({name: known[name] for name in defined} | assigned).items():
        if name not in checks:
            source = f"import priorkit as pk\n{check_call(name, points)}"
            notebook.cells.append(cells.code(f"added-{name}", source))
            checks[name] = (points, notebook.cells[-1])
    return checks


def _run(notebook: NotebookNode, folder: Path, seconds: int) -> bool:
    """Run every cell; True if the kernel died before the end."""
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=seconds,
        interrupt_on_timeout=True,
        allow_errors=True,
        shutdown_kernel="immediate",
        resources={"metadata": {"path": str(folder)}},
    )
    deadlines: list[asyncio.TimerHandle] = []

    def set_deadline(**_: Any) -> None:
        """A loop around a bare `except:` swallows the interrupt, and would never end."""
        while deadlines:
            deadlines.pop().cancel()
        kill = client.km.provisioner.process.kill  # type: ignore[union-attr]
        deadlines.append(asyncio.get_running_loop().call_later(seconds + _GRACE_SECONDS, kill))

    client.on_cell_execute = set_deadline
    environment = {name: text for name, text in os.environ.items() if name != "NBGRADER_EXECUTION"}
    try:
        client.execute(env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except DeadKernelError:
        return True
    finally:
        for deadline in deadlines:
            deadline.cancel()
    return False


def _report(name: str, points: float, cell: NotebookNode, stopped: bool) -> Report:
    if found := [report for report in reports_in(cell) if report.exercise == name]:
        return found[-1]
    error = next((output for output in cell.outputs if output.output_type == "error"), None)
    status: Status
    if error is None and stopped:
        status, message = "crashed", "Python crashed or hung at or before this check."
    elif error is None:
        status, message = "not-attempted", "The check did not run."
    elif error.ename == "KeyboardInterrupt":
        status, message = "timed-out", "Your function did not finish in the time allowed."
    else:
        status, message = "exception", f"The check could not run. {error.ename}: {error.evalue}"
    return Report(name, name, status, points, message=message)
