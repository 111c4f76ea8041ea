"""What `priorkit grade` found in each submission. The marks themselves are in the gradebook."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.errors import PriorkitError
from priorkit.teaching.report import Report

FORMAT_VERSION = 1
MAX_NOTEBOOK_MB = 50
_LITTER = ("__pycache__", "__MACOSX")
_MAX_PATH = 900  # a longer one could not be copied everywhere


@dataclass(frozen=True)
class Record:
    """One student's submission of one assignment. Every text in it may hold a student's words.

    Attributes:
        submission: `digest` of the submitted folder, as it was graded.
        fingerprint: A digest of all that the marks depend on: submission, exercises and seed.
        graded: False if no notebook could be read. Its marks are then empty, not zero.
        reports: One for each checked exercise, in the assignment's order and at its points.
        repairs: What was put right before grading, a sentence each.
        attention: Why an instructor should look at it, a sentence each.
        feedback: A digest of the marks and comments that its feedback shows.
    """

    student: str
    submission: str
    fingerprint: str
    graded: bool
    reports: tuple[Report, ...] = ()
    repairs: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()
    feedback: str = ""


def record_path(course: Course, assignment: str, student: str) -> Path:
    return _folder(course, assignment) / f"{student}.json"


def write_record(course: Course, assignment: str, record: Record) -> None:
    stored = {"version": FORMAT_VERSION, **vars(record)}
    stored["reports"] = [report.to_dict() for report in record.reports]
    files.write_text(record_path(course, assignment, record.student), json.dumps(stored))


def read_record(course: Course, assignment: str, student: str) -> Record | None:
    """None where `priorkit grade` has never finished with this student's work."""
    return _read(record_path(course, assignment, student))


def read_records(course: Course, assignment: str) -> dict[str, Record]:
    """By student id. A submission that only `nbgrader autograde` has graded has no record."""
    records = map(_read, sorted(_folder(course, assignment).glob("*.json")))
    return {record.student: record for record in records if record}


def is_current(course: Course, assignment: str, record: Record) -> bool:
    """Whether `submitted/` still holds the work that was graded."""
    return record.submission == digest(course.folder("submitted", assignment, record.student))


def files_in(folder: Path) -> Iterator[Path]:
    """The regular files under a folder, in order, but for hidden ones. Links are not followed."""
    if not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name in _LITTER or entry.name.startswith(".") or len(entry.path) > _MAX_PATH:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from files_in(Path(entry))
        elif entry.is_file(follow_symlinks=False):
            yield Path(entry)


def digest(folder: Path) -> str:
    """Names and contents of a folder's files. One that cannot be read counts by size and date."""
    total = hashlib.sha256()
    for path in files_in(folder):
        status = path.stat()
        unread = status.st_size > MAX_NOTEBOOK_MB * 2**20 or not os.access(path, os.R_OK)
        total.update(os.fsencode(path.relative_to(folder).as_posix()) + b"\0%d\0" % status.st_size)
        total.update(b"%d" % status.st_mtime_ns if unread else path.read_bytes())
    return total.hexdigest()


def _folder(course: Course, assignment: str) -> Path:
    return course.state / "records" / assignment


def _read(path: Path) -> Record | None:
    try:
        stored = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):  # a power cut can leave an empty file
        return None
    if stored.pop("version") > FORMAT_VERSION:
        raise PriorkitError(f"{path} was written by a later priorkit. Upgrade priorkit.")
    stored["reports"] = tuple(map(Report.from_dict, stored["reports"]))
    stored["repairs"], stored["attention"] = tuple(stored["repairs"]), tuple(stored["attention"])
    return Record(**stored)
