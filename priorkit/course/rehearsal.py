"""`priorkit check`: run a notebook afresh, and collect its reports on the public cases."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from priorkit.course import files
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching import cells
from priorkit.teaching.assignment import check_call
from priorkit.teaching.report import Report, Status, reports_in

_CHECK = re.compile(r'^pk\.check\(\w+, exercise="(\w+)", points=([\d.]+)\)', re.MULTILINE)
_DEFINITION = re.compile(r"^def (\w+)\(", re.MULTILINE)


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
    """Each exercise's points and check cell. An answer whose check is gone gets a new one."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    checks = {
        name: (float(points), cell) for cell in code for name, points in _CHECK.findall(cell.source)
    }
    known = {each.name: each.points for unit in installed().units for each in unit.unit.exercises}
    for name in (name for cell in code for name in _DEFINITION.findall(cell.source)):
        if name in known and name not in checks:
            source = f"import priorkit as pk\n{check_call(name, known[name])}"
            notebook.cells.append(cells.code(f"added-{name}", source))
            checks[name] = (known[name], notebook.cells[-1])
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
    environment = {name: text for name, text in os.environ.items() if name != "NBGRADER_EXECUTION"}
    try:
        client.execute(env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    except DeadKernelError:
        return True
    return False


def _report(name: str, points: float, cell: NotebookNode, stopped: bool) -> Report:
    if found := [report for report in reports_in(cell) if report.exercise == name]:
        return found[-1]
    error = next((output for output in cell.outputs if output.output_type == "error"), None)
    status: Status
    if error is None and stopped:
        status, message = "crashed", "Python stopped at or before this check."
    elif error is None:
        status, message = "not-attempted", "The check did not run."
    elif error.ename == "KeyboardInterrupt":
        status, message = "timed-out", "Your function did not finish in the time allowed."
    else:
        status, message = "exception", f"The check could not run. {error.ename}: {error.evalue}"
    return Report(name, name, status, points, message=message)
