"""What `priorkit grade` found in each submission. The marks themselves are in the gradebook."""

import errno
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from priorkit.course import files
from priorkit.course.gradebook.marks import NO_NOTE, CellKey, Mark, Note, Version
from priorkit.course.layout import Course
from priorkit.course.submissions.folders import submission_digest
from priorkit.teaching.judging.verdict import Verdict
from priorkit.toolkit.formats import refuse_later_version

FORMAT_VERSION = 2
_VERSION_1_DOUBT = "Marks given by hand were for an earlier version of this submission."


@dataclass(frozen=True)
class Record:
    """One student's submission of one assignment. Every text in it may hold a student's words.

    Attributes:
        submission: The `submission_digest` of the submitted folder, as it was graded.
        fingerprint: A digest of all that the marks depend on: submission, exercises and seed.
        graded: False if no notebook could be read. Its marks are then empty, not zero.
        reports: One for each checked exercise, in the assignment's order and at its points.
        repairs: What was put right before grading, a sentence each.
        attention: Why an instructor should look at it, a sentence each.
        feedback: A digest of its feedback pages.
        shown: A digest of the marks and comments that those pages show.
        work: `submission`, but for the files that say when and how it arrived.
        notes: What grading knew of each mark. Empty in a record of version 1.
        about: The marks that a sentence of `attention` concerns, if it concerns any.
        changes: The marks that a regrade changed, a sentence each, until `grade` has listed them.
        interrupted: Grading began to replace all this, and did not finish.
    """

    student: str
    submission: str
    fingerprint: str
    graded: bool
    reports: tuple[Verdict, ...] = ()
    repairs: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()
    feedback: str = ""
    shown: str = ""
    work: str = ""
    notes: Mapping[CellKey, Note] = field(default_factory=dict)
    about: Mapping[str, tuple[CellKey, ...]] = field(default_factory=dict)
    changes: tuple[str, ...] = ()
    interrupted: bool = False

    def note(self, key: CellKey) -> Note:
        return self.notes.get(key, NO_NOTE)

    def still_to_look_at(self, marks: Mapping[CellKey, Mark]) -> list[str]:
        """`attention`, less the causes of holds and what has since been marked by hand."""

        def dealt_with(line: str, key: CellKey) -> bool:
            cause, mark = self.note(key).cause, marks.get(key) or Mark()
            by_hand = mark.manual is not None and not mark.hold
            return by_hand or bool(cause and line.endswith(cause))

        def stands(line: str) -> bool:
            if keys := self.about.get(line):
                return not all(dealt_with(line, key) for key in keys)
            # Version 1 did not say which marks a sentence concerns.
            all_marked = all(mark.score is not None for mark in marks.values())
            return bool(self.notes) or not (all_marked and "Not marked" in line)

        return list(filter(stands, self.attention))


def record_path(course: Course, assignment: str, student: str) -> Path:
    return _folder(course, assignment) / f"{student}.json"


def write_record(course: Course, assignment: str, record: Record) -> None:
    stored = {"version": FORMAT_VERSION, **vars(record)}
    stored["reports"] = [report.to_dict() for report in record.reports]
    stored["notes"] = [
        {"notebook": notebook, "cell": cell, **vars(note), "seen": note.seen and vars(note.seen)}
        for (notebook, cell), note in record.notes.items()
    ]
    files.write_text(record_path(course, assignment, record.student), json.dumps(stored))


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """Returns None where `priorkit grade` has never finished with this student's work."""
    try:
        return _read(record_path(course, assignment, student))
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return None


def read_records(course: Course, assignment: str) -> dict[str, Record]:
    """By student id. A submission that only unmodified nbgrader has graded has no record."""
    records = map(_read, sorted(_folder(course, assignment).glob("*.json")))
    return {record.student: record for record in records if record}


def is_current(course: Course, assignment: str, record: Record) -> bool:
    """Whether `submitted/` still holds the work that was graded."""
    folder = course.folder("submitted", assignment, record.student)
    return record.submission == submission_digest(folder)


def _folder(course: Course, assignment: str) -> Path:
    return course.state / "records" / assignment


def _read(path: Path) -> Record | None:
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # A power cut can leave an empty file.
        return None
    version = stored.pop("version")
    refuse_later_version(path, version, FORMAT_VERSION)
    if version == 1:
        stored = _from_version_1(stored)
    stored["reports"] = tuple(map(Verdict.from_dict, stored["reports"]))
    stored |= {name: tuple(stored[name]) for name in ("repairs", "attention", "changes")}
    stored["notes"] = dict(map(_read_note, stored["notes"]))
    stored["about"] = {line: tuple(map(tuple, keys)) for line, keys in stored["about"].items()}
    return Record(**stored)


def _read_note(stored: dict[str, Any]) -> tuple[CellKey, Note]:
    key = stored.pop("notebook"), stored.pop("cell")
    seen = stored.pop("seen")
    return key, Note(**stored, seen=Version(**seen) if seen else None)


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """The gradebook's flags say which marks are in doubt. The next grading adds the notes."""
    attention = [line for line in stored["attention"] if line != _VERSION_1_DOUBT]
    added = {"notes": [], "about": {}, "changes": [], "interrupted": not stored["fingerprint"]}
    return stored | added | {"attention": attention}
