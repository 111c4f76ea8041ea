"""Where a course keeps each student's work, and how to tell whether that has changed."""

import glob
from collections.abc import Collection
from pathlib import Path

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.submissions.limits import MAX_NOTEBOOK_MB, MB

TIMESTAMP_NAME = "timestamp.txt"
# nbgrader's exchange adds these, to say when and how the work arrived.
EXCHANGE_FILES = (TIMESTAMP_NAME, "submission_secret.txt")
_MAX_ID_BYTES = 240  # A file's name may have 255, and a record's is a little longer than the id.


def submitted_folders(course: Course, assignment: str) -> dict[str, Path]:
    """The folders by student id, under whatever `directory_structure` the course has."""
    before, _, after = str(course.folder("submitted", assignment, "<id>")).partition("<id>")
    paths = sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
    found = {path.removeprefix(before).removesuffix(after): Path(path) for path in paths}
    return {student: folder for student, folder in found.items() if folder.is_dir()}


def folders_to_grade(course: Course, assignment: str) -> dict[str, Path]:
    """The same, without the students whom nbgrader is set to leave out."""
    excluded = course.directory.student_id_exclude.split(",")
    folders = submitted_folders(course, assignment)
    return {student: folders[student] for student in folders if student not in excluded}


def earlier_folder(course: Course, assignment: str, student: str) -> Path:
    return course.root / "earlier" / student / assignment


def earlier_versions(course: Course, assignment: str, student: str) -> list[Path]:
    """In the order in which they were put aside."""
    found = earlier_folder(course, assignment, student).glob("*")
    return sorted((each for each in found if each.name.isdecimal()), key=lambda p: int(p.name))


def id_fault(student: str) -> str:
    """Why nothing can be filed under this id; empty if it can."""
    try:
        too_long = len(student.encode()) > _MAX_ID_BYTES
    except UnicodeEncodeError:
        return "is not valid UTF-8"
    return f"is longer than {_MAX_ID_BYTES} bytes" if too_long else ""


def submission_digest(folder: Path, but: Collection[str] = ()) -> str:
    named = files.by_name(folder, files.files_in(folder))
    kept = {name: path for name, path in named.items() if name not in but}
    return files.digest(kept, largest=MAX_NOTEBOOK_MB * MB)


def work_digest(folder: Path) -> str:
    """It stays the same when only the time of arrival is corrected."""
    return submission_digest(folder, but=EXCHANGE_FILES)
