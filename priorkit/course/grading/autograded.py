"""Build the notebook for `autograded/`, from which nbgrader's own rules read the same marks."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from priorkit.course.grading.answers import Work
from priorkit.course.grading.identify import Cell
from priorkit.course.grading.inert import Inert, as_typed, error_output
from priorkit.course.grading.marking import Findings
from priorkit.course.grading.paper import Paper, Slot
from priorkit.course.grading.repair import Repaired
from priorkit.course.grading.sandbox.replies import Reply
from priorkit.course.lists import some
from priorkit.teaching.report import LOOKS, Report

_STOPS = {
    "timed-out": ("CellTimeoutError", "did not finish in the time allowed"),
    "crashed": ("CellCrashError", "stopped Python"),
    "out-of-memory": ("MemoryError", "used too much memory"),
}
_OUT_OF_TIME = "The notebook as a whole ran out of time before this could be marked."
_NOTEWORTHY = ("timed-out", "crashed", "delegated")
_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
_CELL_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass
class Autograded:
    """`scores` is by nbgrader id, with None for a mark that a person must give.

    `held` gives the cause for each score that is not final until an instructor has looked at it.
    `answers` has a digest of the student's work that each mark is about.
    """

    notebook: NotebookNode = field(default_factory=NotebookNode)
    scores: dict[str, float | None] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    reports: list[Report] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def autograded(
    paper: Paper, repaired: Repaired, findings: Findings, notes: Sequence[str]
) -> Autograded:
    """`notes` are shown at the top."""
    return _Builder(paper, repaired, findings).build(notes)


class _Builder:
    def __init__(self, paper: Paper, repaired: Repaired, findings: Findings) -> None:
        self.paper, self.repaired, self.findings = paper, repaired, findings
        self.result = Autograded()
        self.inert = Inert()
        self.count = 0
        self.reports: dict[Slot, Report] = {}
        self.stopped: dict[str, list[str]] = {}
        self.unreached: list[str] = []

    def build(self, notes: Sequence[str]) -> Autograded:
        cells = [self._cell(cell) for cell in self.repaired.cells]
        if notes:
            text = as_typed("\n".join(["Before grading:", *notes]))
            cells.insert(0, {"cell_type": "markdown", "metadata": {}, "source": text})
        taken: set[str] = set()
        for number, cell in enumerate(cells):
            if cell.get("id") in taken or not _CELL_ID.fullmatch(cell.get("id", "")):
                cell["id"] = f"student-cell-{number}"
            taken.add(cell["id"])
        metadata = self.paper.released.metadata
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}
        self.result.notebook = nbformat.from_dict(notebook)
        self.result.reports = [self.reports[slot] for slot in self.paper.checks]
        self.result.attention += self._attention()
        work = Work(self.paper, self.repaired.cells)
        self.result.answers = {s.label: work.digest(s) for s in self.paper.slots if s.graded}
        return self.result

    def _attention(self) -> list[str]:
        found = [f"Cells that {what}: {some(at, 4)}." for what, at in self.stopped.items()]
        if self.unreached:
            found.append(f"Not marked, as the notebook ran out of time: {some(self.unreached, 4)}.")
        found += [
            f"Not marked, as no answer was found: {slot.label}." for slot in self.repaired.lost
        ]
        for slot, report in self.reports.items():
            if report.status in _NOTEWORTHY:
                found.append(f"{LOOKS[report.status][1]}: {report.exercise}.")
            elif report.status == "grader-error" and report.message != _OUT_OF_TIME:
                found.append(f"Not marked, because of a grader error: {report.exercise}.")
            elif report.evidence and "PermissionError" in report.message:
                found.append(f"Tried something that grading does not allow: {report.exercise}.")
            elif slot.label in self.repaired.unseen and report.status == "not-attempted":
                found.append(f"Their copy of the assignment did not have {report.exercise}.")
            elif name := self._written_but_undefined(slot, report):
                found.append(
                    f"Lost marks on {report.exercise}: {name} is in the notebook, but its cell "
                    "failed or comes after the check."
                )
            if slot.function in self.repaired.rivals and report.status != "passed":
                found.append(
                    f"{slot.function} is defined more than once; another try may be better."
                )
        return found

    def _written_but_undefined(self, slot: Slot, report: Report) -> str | None:
        """Such work may well have passed on the student's machine."""
        wanted = _UNDEFINED.findall(report.message)
        cells = [cell for cell in self.repaired.cells if not cell.stand_in]
        shown = next((self.findings.shown.get(cell) for cell in cells if cell.slot is slot), None)
        if shown and any(outcome.kind == "missing" for outcome in shown.outcomes):
            wanted = [slot.function]
        return next((name for name in wanted if any(name in cell.names for cell in cells)), None)

    def _cell(self, cell: Cell) -> dict[str, Any]:
        slot, written = cell.slot, cell.written
        made: dict[str, Any] = {"cell_type": written.kind, "metadata": {}, "source": written.source}
        if slot and written.kind == slot.kind:
            if written.source == slot.source:
                made |= slot.cell
            made |= {"metadata": slot.cell.metadata, "id": slot.cell.get("id", slot.label)}
        if slot and slot.role == "answer":
            self._mark_answer(slot, cell)
        if written.kind == "code":
            self.count += 1
            made |= {"execution_count": self.count, "outputs": self._outputs(cell)}
        elif not (slot and (written.kind, written.source) == (slot.kind, slot.source)):
            made["cell_type"] = "markdown"
            if written.kind == "raw":
                made["source"] = as_typed(written.source)
            else:
                made["source"] = self.inert.markdown(written.source, written.attachments)
        return made

    def _mark_answer(self, slot: Slot, cell: Cell) -> None:
        blank = (
            cell.written.source.strip() == slot.source.strip() and slot not in self.repaired.lost
        )
        if blank:
            self.result.unanswered.add(slot.label)
        if utils.is_grade(slot.cell):
            self.result.scores[slot.label] = 0.0 if blank else None

    def _outputs(self, cell: Cell) -> list[dict[str, Any]]:
        slot = cell.slot
        if slot and slot.exercise:
            return self._check_outputs(slot, self.findings.reports.get(cell))
        reply = self.findings.shown.get(cell)
        outputs = self._converted(reply) if reply else []
        if reply and reply.ending != "finished":
            place = slot.label if slot and slot.label else f"In [{self.count}]"
            self.stopped.setdefault(_STOPS[reply.ending][1], []).append(place)
        if slot and slot.role == "test":
            return self._test_outputs(slot, outputs, self.findings.tested.get(cell))
        return outputs

    def _converted(self, reply: Reply) -> list[dict[str, Any]]:
        outputs = [self.inert.output(each, self.count) for each in reply.outputs]
        if reply.ending in ("timed-out", "crashed"):
            name, what = _STOPS[reply.ending]
            outputs = [each for each in outputs if each["output_type"] != "execute_result"]
            outputs.append(error_output(name, f"This cell {what}. {reply.cause}".strip()))
        return outputs

    def _mark_output(self, score: float) -> dict[str, Any]:
        return self.inert.output(("result", {"text/plain": repr(score)}), self.count)

    def _check_outputs(self, slot: Slot, report: Report | None) -> list[dict[str, Any]]:
        if report is None:
            self.unreached.append(slot.exercise)
            name = slot.exercise
            report = Report(name, name, "grader-error", slot.points, message=_OUT_OF_TIME)
        self.reports[slot], self.result.scores[slot.label] = report, report.score
        data, metadata = report.bundle()
        shown = {"output_type": "display_data", "data": data, "metadata": metadata}
        if report.score is None:
            return [shown, error_output("GraderError", "Not marked.")]
        return [shown, self._mark_output(report.score)]

    def _test_outputs(
        self, slot: Slot, shown: list[dict[str, Any]], tested: Reply | None
    ) -> list[dict[str, Any]]:
        """Of what hidden tests did, only the mark and a built-in error's name get out."""
        if tested is None:
            self.unreached.append(slot.label)
            self.result.scores[slot.label] = None
            return [error_output("GraderError", _OUT_OF_TIME)]
        outputs = self._converted(tested)
        score = self.result.scores[slot.label] = _score(slot, outputs)
        if score is None:
            self.result.attention.append(f"Not marked: {slot.label} gave more than its points.")
            return [error_output("GraderError", "Not marked.")]
        if score == _score(slot, shown):
            return shown
        errors = [each["ename"] for each in outputs if each["output_type"] == "error"]
        if score == 0 and errors:
            known = errors[0] in vars(builtins) or tested.ending != "finished"
            name = errors[0] if known and errors[0].endswith("Error") else "Error"
            return [error_output(name, f"{name}: a hidden test failed.")]
        return [self._mark_output(score)]


def _score(slot: Slot, outputs: list[dict[str, Any]]) -> float | None:
    try:
        score, _ = utils.determine_grade(nbformat.from_dict({**slot.cell, "outputs": outputs}))
    except ValueError:  # more than the cell's points
        return None
    return float(score)
