"""File a graded submission: `autograded/`, the gradebook, `feedback/`, and last its record.

Until then no record has a matching fingerprint, so after any interruption it is graded again.
"""

import datetime as dt
import hashlib
import json
import mimetypes
from dataclasses import replace
from pathlib import Path

from nbgrader.converters import Autograde
from nbgrader.utils import parse_utc, rmtree

from priorkit.course import files, records
from priorkit.course.grading.assignment import Assignment
from priorkit.course.grading.ledger import Entry, Ledger
from priorkit.course.grading.one import Graded
from priorkit.course.grading.pages import Pages
from priorkit.course.grading.submission import EXCHANGE_FILES
from priorkit.course.layout import Course
from priorkit.course.records import Record

# Formgrader serves the files in autograded/, and a browser would run a student's from these.
_ACTIVE_TYPES = ("/html", "/xml", "+xml", "/xsl", "/rfc822")
_EARLIER_WORK = "Marks given by hand were for an earlier version of this submission."


class Filing:
    def __init__(self, course: Course, assignment: Assignment, ledger: Ledger) -> None:
        self._course, self._assignment, self._ledger = course, assignment, ledger
        self._pages = Pages(course, assignment.name)
        self._autograde = Autograde(course.directory, config=course.config)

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
        self._pages.write(student, {n: e.notebook for n, e in graded.notebooks.items()}, entry)
        record = Record(
            student,
            digest,
            self._fingerprint(student, digest, entry),
            graded=bool(graded.notebooks),
            reports=tuple(report for each in graded.notebooks.values() for report in each.reports),
            repairs=tuple(graded.repairs),
            attention=tuple(graded.attention),
            feedback=self._pages.digest(student, entry),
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
        self._ledger.save(record.student, entry)
        grades = [grade for sheet in entry.sheets.values() for grade in sheet.grades.values()]
        unseen = any(g["needs_manual_grade"] and g["manual_score"] is not None for g in grades)
        if _EARLIER_WORK in record.attention and not unseen:
            attention = tuple(each for each in record.attention if each != _EARLIER_WORK)
            return self._pages.refresh(replace(record, attention=attention), entry, force=True)
        return self._pages.refresh(record, entry)

    def _fingerprint(self, student: str, digest: str, entry: Entry) -> str:
        """It covers what was written too, which `nbgrader autograde` may since have replaced."""
        scores = [g["auto_score"] for sheet in entry.sheets.values() for g in sheet.grades.values()]
        total = hashlib.sha256(
            f"{self._assignment.digest} {digest} {sorted(map(str, scores))}".encode()
        )
        for path in self._pages.existing("autograded", student, entry).values():
            total.update(path.read_bytes())
        return total.hexdigest()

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
        files.copy_into(folder, copies | self._exchange_files(student))
        for name, result in graded.notebooks.items():
            files.write_text(folder / f"{name}.ipynb", json.dumps(result.notebook))
        self._autograde.set_permissions(self._assignment.name, student)

    def _exchange_files(self, student: str) -> dict[str, Path]:
        return {name: path for name in EXCHANGE_FILES if (path := self._submitted(student, name))}


def _is_active(path: Path) -> bool:
    """By the same table as the server's, since any kind of XML can hold a script."""
    return (mimetypes.guess_type(path)[0] or "").endswith(_ACTIVE_TYPES)
