"""File a graded submission: `autograded/`, the gradebook, `feedback/`, and last its record.

Until then no record has a matching fingerprint, so after any interruption it is graded again.
"""

import datetime as dt
import hashlib
import json
import mimetypes
import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc, rmtree

from priorkit.course import files, records
from priorkit.course.grading.assignment import Assignment
from priorkit.course.grading.feedback import Feedback
from priorkit.course.grading.ledger import Entry, Ledger
from priorkit.course.grading.one import Graded
from priorkit.course.grading.submission import EXCHANGE_FILES
from priorkit.course.layout import Course, Step
from priorkit.course.records import Record

# Formgrader serves the files in autograded/, and a browser would run a student's from these.
_ACTIVE_TYPES = ("/html", "/xml", "+xml", "/xsl", "/rfc822")
_EARLIER_WORK = "Marks given by hand were for an earlier version of this submission."


class Filing:
    def __init__(self, course: Course, assignment: Assignment, ledger: Ledger) -> None:
        self._course, self._assignment, self._ledger = course, assignment, ledger
        self._feedback = Feedback(course)
        self._autograde = Autograde(course.directory, config=course.config)
        prose = "".join(
            slot.source for p in assignment.papers for slot in p.slots if slot.kind != "code"
        )
        self._illustrations = {n: path for n, path in assignment.support.items() if n in prose}

    def file(self, student: str, digest: str, graded: Graded) -> tuple[Record, Entry]:
        """`digest` is the submission's, from before it was graded."""
        course, name = self._course, self._assignment.name
        earlier = records.read_record(course, name, student)
        if earlier:
            records.write_record(course, name, replace(earlier, fingerprint=""))
        for step in ("autograded", "feedback"):
            if (folder := course.folder(step, name, student)).exists():
                rmtree(str(folder))
        self._write_autograded(student, graded)
        new_work = earlier is not None and earlier.submission != digest
        timestamp = self._timestamp(student, graded.attention)
        entry = self._ledger.record(student, graded.notebooks, timestamp, new_work)
        if new_work and entry.marked_by_hand:
            graded.attention.append(_EARLIER_WORK)
        self._write_feedback(student, {n: e.notebook for n, e in graded.notebooks.items()}, entry)
        record = Record(
            student,
            digest,
            self._fingerprint(student, digest, entry),
            graded=bool(graded.notebooks),
            reports=tuple(report for each in graded.notebooks.values() for report in each.reports),
            repairs=tuple(graded.repairs),
            attention=tuple(graded.attention),
            feedback=self._feedback_digest(student, entry),
        )
        records.write_record(course, name, record)
        return record, entry

    def standing(self, student: str, digest: str) -> tuple[Record, Entry] | None:
        """What is on file, if nothing has changed that could change the automatic marks."""
        record = records.read_record(self._course, self._assignment.name, student)
        if record is None or record.submission != digest:
            return None
        entry = self._ledger.read(student)
        current = not entry.new and record.fingerprint == self._fingerprint(student, digest, entry)
        return (record, entry) if current else None

    def refresh(self, record: Record, entry: Entry) -> Record:
        """Bring feedback up to date with manual marks, comments, due dates and extensions."""
        student = record.student
        self._ledger.save(student, entry)
        if record.feedback == self._feedback_digest(student, entry):
            return record
        notebooks = {
            name: nbformat.from_dict(json.loads(path.read_bytes()))
            for name, path in self._existing("autograded", student, ".ipynb").items()
        }
        self._write_feedback(student, notebooks, entry)
        grades = [grade for sheet in entry.sheets.values() for grade in sheet.grades.values()]
        unseen = any(g["needs_manual_grade"] and g["manual_score"] is not None for g in grades)
        attention = tuple(each for each in record.attention if unseen or each != _EARLIER_WORK)
        record = replace(
            record, feedback=self._feedback_digest(student, entry), attention=attention
        )
        records.write_record(self._course, self._assignment.name, record)
        return record

    def _existing(self, step: Step, student: str, suffix: str) -> dict[str, Path]:
        folder = self._course.folder(step, self._assignment.name, student)
        paths = {paper.name: folder / f"{paper.name}{suffix}" for paper in self._assignment.papers}
        return {name: path for name, path in paths.items() if path.exists()}

    def _fingerprint(self, student: str, digest: str, entry: Entry) -> str:
        """It covers what was written too, which `nbgrader autograde` may since have replaced."""
        scores = [g["auto_score"] for sheet in entry.sheets.values() for g in sheet.grades.values()]
        total = hashlib.sha256(
            f"{self._assignment.digest} {digest} {sorted(map(str, scores))}".encode()
        )
        for path in self._existing("autograded", student, ".ipynb").values():
            total.update(path.read_bytes())
        return total.hexdigest()

    def _feedback_digest(self, student: str, entry: Entry) -> str:
        shown = [
            (
                sheet.penalty,
                {label: (sheet.score_of(label), sheet.awaits(label)) for label in sheet.grades},
                {label: sheet.comment_on(label) for label in sheet.comments},
                sorted(
                    label for label, grade in sheet.grades.items() if grade["needs_manual_grade"]
                ),
            )
            for _, sheet in sorted(entry.sheets.items())
        ]
        pages = list(self._existing("feedback", student, ".html"))
        return hashlib.sha256(json.dumps([shown, pages], sort_keys=True).encode()).hexdigest()

    def _submitted(self, student: str, name: str) -> Path | None:
        path = self._course.folder("submitted", self._assignment.name, student) / name
        return path if path.is_file() and not path.is_symlink() else None

    def _timestamp(self, student: str, attention: list[str]) -> dt.datetime | None:
        if (path := self._submitted(student, "timestamp.txt")) is None:
            return None
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(200).strip()
            return parse_utc(text) if text else None
        except (ValueError, OverflowError, OSError):
            attention.append("timestamp.txt holds no date, so lateness is not known.")
            return None

    def _write_autograded(self, student: str, graded: Graded) -> None:
        if not graded.notebooks:
            return
        folder = self._course.folder("autograded", self._assignment.name, student)
        copies = {
            name: path
            for name, path in graded.files.items()
            if not _is_active(path) or path == self._assignment.support.get(name)
        }
        _copy(copies | self._exchange_files(student), folder)
        for name, result in graded.notebooks.items():
            files.write_text(folder / f"{name}.ipynb", json.dumps(result.notebook))
        self._autograde.set_permissions(self._assignment.name, student)

    def _exchange_files(self, student: str) -> dict[str, Path]:
        return {name: path for name in EXCHANGE_FILES if (path := self._submitted(student, name))}

    def _write_feedback(
        self, student: str, notebooks: dict[str, NotebookNode], entry: Entry
    ) -> None:
        if not notebooks:
            return
        assignment = self._assignment.name
        folder = self._course.folder("feedback", assignment, student)
        for name, notebook in notebooks.items():
            page = self._feedback.page(student, assignment, name, notebook, entry.sheets[name])
            files.write_text(folder / f"{name}.html", page)
        exchange = self._exchange_files(student)
        _copy(self._illustrations | exchange, folder)
        # `nbgrader release_feedback` stops at the first student without these two.
        secret = hashlib.sha256(f"{self._assignment.seed} {assignment} {student}".encode())
        for name, text in zip(EXCHANGE_FILES, ("", secret.hexdigest()), strict=True):
            if name not in exchange:
                files.write_text(folder / name, text)
        self._feedback.converter.set_permissions(assignment, student)


def _is_active(path: Path) -> bool:
    """By the same table as the server's, since any kind of XML can hold a script."""
    return (mimetypes.guess_type(path)[0] or "").endswith(_ACTIVE_TYPES)


def _copy(named: dict[str, Path], folder: Path) -> None:
    for name, path in named.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        shutil.copyfile(path, folder / name)
