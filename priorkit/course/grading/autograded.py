"""Build the notebook for `autograded/`, from which nbgrader's own rules read the same marks."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from priorkit.course.feedback.safe_outputs import Inert, as_typed, error_output
from priorkit.course.grading.doubts import Doubt, Doubts
from priorkit.course.grading.run_and_judge import Findings
from priorkit.course.lists import some
from priorkit.course.sandbox.replies import Reply
from priorkit.course.submissions.answers import Work
from priorkit.course.submissions.match_cells import Cell
from priorkit.course.submissions.misplaced_answers import misplaced_answer
from priorkit.course.submissions.released_notebook import Paper, Slot
from priorkit.course.submissions.repair import Repaired
from priorkit.teaching.checking.cell_syntax import syntax_fault
from priorkit.teaching.judging.verdict import Verdict, syntax_error

_STOPS = {
    "timed-out": ("CellTimeoutError", "did not finish in the time allowed"),
    "crashed": ("CellCrashError", "stopped Python"),
    "out-of-memory": ("MemoryError", "used too much memory"),
}
_OUT_OF_TIME = "The notebook as a whole ran out of time before this could be marked."
_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_CELL_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass
class Autograded:
    """`scores` is by nbgrader id, with None for a mark that a person must give.

    `held` gives the cause for each score that is not final until an instructor has looked at it.
    `answers` has a digest of the student's work that each mark is about.
    `attention` is for instructors only, and `about` gives the ids that a sentence of it concerns.
    """

    notebook: NotebookNode = field(default_factory=NotebookNode)
    scores: dict[str, float | None] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    reports: list[Verdict] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)
    about: dict[str, tuple[str, ...]] = field(default_factory=dict)


def autograded(
    paper: Paper, repaired: Repaired, findings: Findings, notes: Sequence[str], files: Sequence[str]
) -> Autograded:
    """`notes` are shown at the top. `files` names what the student handed in besides."""
    return _Builder(paper, repaired, findings, files).build(notes)


class _Builder:
    def __init__(
        self, paper: Paper, repaired: Repaired, findings: Findings, files: Sequence[str]
    ) -> None:
        self.paper, self.repaired, self.findings, self.files = paper, repaired, findings, files
        self.work = Work(paper, repaired.cells)
        self.doubts = Doubts(paper, repaired, findings, self.work)
        self.result = Autograded()
        self.inert = Inert()
        self.count = 0
        self.reports: dict[Slot, Verdict] = {}
        self.stopped: dict[str, list[str]] = {}
        self.unreached: list[Slot] = []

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
        self._list_stops()
        self.result.answers = {s.label: self.work.digest(s) for s in self.paper.slots if s.graded}
        return self.result

    def _list_stops(self) -> None:
        for what, places in self.stopped.items():
            self._list(f"Cells that {what}: {some(places, 4)}.")
        if self.unreached:
            names = some((slot.exercise or slot.label for slot in self.unreached), 4)
            self._list(f"Not marked, as the notebook ran out of time: {names}.", *self.unreached)

    def _list(self, notice: str, *about: Slot) -> None:
        self.result.attention.append(notice)
        if about:
            self.result.about[notice] = tuple(slot.label for slot in about)

    def _refer(self, slot: Slot, doubts: Sequence[Doubt]) -> list[dict[str, Any]]:
        """List the doubts for the instructor. The outputs show a held mark's cause."""
        outputs = []
        for doubt in doubts:
            self._list(doubt.notice, slot)
            if doubt.held:
                self.result.held[slot.label] = doubt.cause
                data = {"text/plain": f"Held back for a look. {doubt.cause}"}
                tag = {"priorkit_held": True}
                outputs.append({"output_type": "display_data", "data": data, "metadata": tag})
        return outputs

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
        blank = cell.written.source.strip() == slot.source.strip()
        if (blank or not cell.words) and slot.graded and (cause := self._why_not_blank(slot)):
            blank = False
            self._refer(slot, [Doubt(cause, held=True)])
        if blank:
            self.result.unanswered.add(slot.label)
        if slot.graded:
            self.result.scores[slot.label] = 0.0 if blank else None

    def _why_not_blank(self, slot: Slot) -> str:
        place = misplaced_answer(self.paper, self.repaired.cells, slot, self.files)
        if slot in self.repaired.lost:
            lost = f"Not marked, as no answer was found: {slot.label}."
            return f"{lost} It may be in {place}." if place else lost
        return place and f"Not marked: {slot.label} is blank, but its answer may be in {place}."

    def _outputs(self, cell: Cell) -> list[dict[str, Any]]:
        slot = cell.slot
        if slot and slot.exercise:
            return self._check_outputs(cell, slot)
        reply = self.findings.shown.get(cell)
        outputs = self._converted(reply) if reply else []
        if slot and slot.role == "test":
            outputs = self._test_outputs(slot, outputs, self.findings.tested.get(cell))
            doubts = self.doubts.of_test(cell, slot) if self._lost(slot) else []
            return self._refer(slot, doubts) + outputs
        if reply and reply.ending != "finished":
            place = slot.label if slot and slot.label else f"In [{self.count}]"
            self.stopped.setdefault(_STOPS[reply.ending][1], []).append(place)
        return outputs

    def _lost(self, slot: Slot) -> bool:
        score = self.result.scores[slot.label]
        return score is not None and score < slot.points

    def _converted(self, reply: Reply) -> list[dict[str, Any]]:
        outputs = [self.inert.output(each, self.count) for each in reply.outputs]
        if reply.ending in ("timed-out", "crashed"):
            name, what = _STOPS[reply.ending]
            outputs = [each for each in outputs if each["output_type"] != "execute_result"]
            outputs.append(error_output(name, f"This cell {what}. {reply.cause}".strip()))
        return outputs

    def _mark_output(self, score: float) -> dict[str, Any]:
        return self.inert.output(("result", {"text/plain": repr(score)}), self.count)

    def _check_outputs(self, cell: Cell, slot: Slot) -> list[dict[str, Any]]:
        name, report = slot.exercise, self.findings.reports.get(cell)
        if report is None:
            self.unreached.append(slot)
            report = Verdict(name, name, "grader-error", slot.points, message=_OUT_OF_TIME)
        elif report.status == "grader-error":
            self._list(f"Not marked, because of a grader error: {name}.", slot)
        elif report.status == "not-attempted":
            report = self._why_undefined(cell, slot, report)
        self.reports[slot], self.result.scores[slot.label] = report, report.score
        data, metadata = report.bundle()
        shown = {"output_type": "display_data", "data": data, "metadata": metadata}
        if report.score is None:
            return [shown, error_output("GraderError", "Not marked.")]
        doubts = self.doubts.of_check(cell, slot, report) if self._lost(slot) else []
        return [shown, *self._refer(slot, doubts), self._mark_output(report.score)]

    def _why_undefined(self, check: Cell, slot: Slot, report: Verdict) -> Verdict:
        """An answer whose cell failed was attempted."""
        shown = self.findings.shown
        written = [cell for cell in self.work.tested_by(slot) if cell in shown]
        for cell in written:
            broken = shown[cell].error.startswith(_SYNTAX_ERRORS)
            if broken and (fault := syntax_fault(cell.written.source)):
                return syntax_error(report.exercise, report.title, report.points, fault)
        if not any(outcome.kind == "missing" for outcome in shown[check].outcomes):
            return report
        errors = [shown[cell].error[:300] for cell in written if shown[cell].error]
        if errors and not errors[-1].startswith("NotImplementedError"):
            message = f"Your cell failed before it had defined the function. {errors[-1]}"
        elif written and shown[check].obstacles:
            message = "Your function is there, but its definition could not run in grading."
        else:
            return report
        return replace(report, status="exception", message=message)

    def _test_outputs(
        self, slot: Slot, shown: list[dict[str, Any]], tested: Reply | None
    ) -> list[dict[str, Any]]:
        """Of what hidden tests did, only the mark and a built-in error's name get out."""
        if tested is None:
            self.unreached.append(slot)
            self.result.scores[slot.label] = None
            return [error_output("GraderError", _OUT_OF_TIME)]
        outputs = self._converted(tested)
        score = self.result.scores[slot.label] = _score(slot, outputs)
        if score is None:
            self._list(f"Not marked: {slot.label} gave more than its points.", slot)
            return [error_output("GraderError", "Not marked.")]
        if score == _score(slot, shown):
            return shown
        errors = [each["ename"] for each in outputs if each["output_type"] == "error"]
        if score == 0 and errors:
            known = errors[0] in vars(builtins) or tested.ending != "finished"
            name = errors[0] if known and errors[0].endswith("Error") else "Error"
            what = "a hidden test failed" if slot.secret_source else "it failed after a hidden test"
            return [error_output(name, f"{name}: {what}.")]
        return [self._mark_output(score)]


def _score(slot: Slot, outputs: list[dict[str, Any]]) -> float | None:
    try:
        score, _ = utils.determine_grade(nbformat.from_dict({**slot.cell, "outputs": outputs}))
    except ValueError:  # more than the cell's points
        return None
    return float(score)
