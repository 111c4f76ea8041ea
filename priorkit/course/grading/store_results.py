"""Store a graded submission: `autograded/`, the gradebook, `feedback/`, and last its record.

Until then the record says that it was interrupted, so the submission would be graded again.
"""

import datetime as dt
import json
import mimetypes
import os
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbgrader.utils import parse_utc, rmtree

from priorkit.course import files
from priorkit.course.feedback.pages import Pages
from priorkit.course.gradebook import records
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import CellKey, Note, Version, cell_name
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.grading import regrading
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.earlier_work import with_notes
from priorkit.course.grading.grade_submission import GradedSubmission
from priorkit.course.grading.graded_notebook import GradedNotebook
from priorkit.course.layout import Course
from priorkit.course.submissions.folders import EXCHANGE_FILES, TIMESTAMP_NAME, work_digest

# Formgrader serves the files in autograded/, and a browser would run a student's from these.
_ACTIVE_TYPES = ("/html", "/xml", "+xml", "/xsl", "/rfc822")


class ResultStore:
    def __init__(
        self, course: Course, assignment: ReleasedAssignment, mark_store: MarkStore
    ) -> None:
        self._course, self._assignment, self._ledger = course, assignment, mark_store
        self._pages = Pages(course, assignment.name)

    def save(
        self, student: str, digest: str, graded: GradedSubmission
    ) -> tuple[Record, SubmissionMarks]:
        """`digest` is the submission's, from before it was graded."""
        course, name = self._course, self._assignment.name
        record = records.read_record(course, name, student)
        stored = self._ledger.read(student, record)
        results = {
            each: graded.notebooks.get(each) or GradedNotebook() for each in stored.notebooks
        }
        work = work_digest(course.folder("submitted", name, student))
        earlier = self._set_aside(record, stored, work, results)
        notes = {
            key: regrading.after_regrade(key[1], mark, earlier.note(key), results[key[0]], work)
            for key, mark in stored.marks.items()
        }
        stored.timestamp = self._timestamp(student, graded.attention)
        for each, notebook in stored.notebooks.items():
            own = {label: notes[each, label] for label in notebook.marks}
            notebook.regrade(results[each].scores, results[each].unanswered, own)
        # The marks are flagged before formgrader can show the new work beside them.
        self._ledger.save(stored)
        for step in ("autograded", "feedback"):
            if (folder := course.folder(step, name, student)).exists():
                rmtree(str(folder))
        self._write_autograded(student, graded)
        self._pages.write({n: e.notebook for n, e in graded.notebooks.items()}, stored)
        record = Record(
            student,
            digest,
            self._fingerprint(digest, stored, notes),
            graded=bool(graded.notebooks),
            reports=tuple(
                verdict for each in graded.notebooks.values() for verdict in each.verdicts
            ),
            repairs=tuple(graded.repairs),
            attention=tuple(graded.attention),
            feedback=self._pages.digest(stored),
            shown=stored.shown,
            work=work,
            notes=notes,
            about=_subjects(graded),
            changes=earlier.changes,
        )
        records.write_record(course, name, record)
        return record, stored

    def unchanged(self, student: str, digest: str) -> tuple[Record, SubmissionMarks] | None:
        """What is stored, if nothing has changed that could change the automatic marks."""
        record = records.read_record(self._course, self._assignment.name, student)
        if record is None or record.interrupted or record.submission != digest:
            return None
        stored = self._ledger.read(student, record)
        current = stored.rows and record.fingerprint == self._fingerprint(
            digest, stored, record.notes
        )
        return (record, stored) if current else None

    def refresh(self, record: Record, stored: SubmissionMarks) -> Record:
        """Bring feedback up to date with manual marks, comments, due dates and extensions."""
        self._ledger.save(stored)
        return self._pages.refresh(record, stored)

    def _set_aside(
        self,
        record: Record | None,
        stored: SubmissionMarks,
        work: str,
        results: dict[str, GradedNotebook],
    ) -> Record:
        """Save all that the new marks will overwrite, so that an interruption loses none of it."""
        course, student, marks = self._course, stored.student, stored.marks
        if all(mark.score is None for mark in marks.values()):
            record = Record(student, "", "", graded=False)
        elif not (record and record.notes):
            record = with_notes(course, self._assignment, record, stored, results)
        notes, changes = {}, list(record.changes)
        for key, mark in marks.items():
            notes[key] = regrading.before_regrade(mark, record.note(key), record)
            before = Version(record.work, notes[key].answer, mark.auto, held=False)
            now = regrading.version_of(key[1], results[key[0]], work)
            if change := regrading.change_of_mark(mark, before, now):
                changes.append(f"{cell_name(key, marks)} went {change}.")
        record = replace(
            record, interrupted=True, notes=notes, changes=tuple(dict.fromkeys(changes))
        )
        records.write_record(course, self._assignment.name, record)
        return record

    def _fingerprint(
        self, digest: str, stored: SubmissionMarks, notes: Mapping[CellKey, Note]
    ) -> str:
        """It covers what was written too, which something else may since have replaced."""
        scores = [(key, mark.auto) for key, mark in sorted(stored.marks.items())]
        # What the grader could not mark for certain may only have lacked a library.
        libraries = self._libraries if any(note.cause for note in notes.values()) else []
        about = [self._assignment.digest, digest, scores, libraries]
        written = self._pages.existing("autograded", stored)
        return files.digest(written, start=json.dumps(about).encode())

    @cached_property
    def _libraries(self) -> list[str]:
        """The names in Python's folders of libraries, which include each package's version."""
        # The rest of sys.path depends on how the command was started.
        installed = [each for each in sys.path if each.endswith("-packages")]
        added = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        folders = {Path(each).resolve() for each in (*installed, *added)}
        folders.discard(self._course.root.resolve())
        names = {path.name for folder in folders for path in folder.glob("[!.]*")}
        container = self._course.settings.container
        return [*sorted(names - {"__pycache__"}), container.base, *container.packages]

    def _submitted(self, student: str, name: str) -> Path | None:
        path = self._course.folder("submitted", self._assignment.name, student) / name
        return path if path.is_file() and not path.is_symlink() else None

    def _timestamp(self, student: str, attention: list[str]) -> dt.datetime | None:
        if (path := self._submitted(student, TIMESTAMP_NAME)) is None:
            return None
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(200).strip()
            return parse_utc(text) if text else None
        except (ValueError, OverflowError, OSError):
            attention.append("timestamp.txt holds no date, so lateness is not known.")
            return None

    def _write_autograded(self, student: str, graded: GradedSubmission) -> None:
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
        self._course.set_permissions("autograded", self._assignment.name, student)

    def _exchange_files(self, student: str) -> dict[str, Path]:
        return {name: path for name in EXCHANGE_FILES if (path := self._submitted(student, name))}


def _subjects(graded: GradedSubmission) -> dict[str, tuple[CellKey, ...]]:
    """For each sentence of `attention` that is about particular marks, which those are."""
    found: dict[str, list[CellKey]] = defaultdict(list)
    for name, result in graded.notebooks.items():
        causes = [(cause, (label,)) for label, cause in result.held.items()]
        for sentence, labels in [*result.about.items(), *causes]:
            for line in {sentence, f"{name}: {sentence}"}.intersection(graded.attention):
                found[line] += [(name, label) for label in labels]
    return {line: tuple(keys) for line, keys in found.items()}


def _is_active(path: Path) -> bool:
    """By the same table as the server's, since any kind of XML can hold a script."""
    return (mimetypes.guess_type(path)[0] or "").endswith(_ACTIVE_TYPES)
