"""Where each student stands now. `priorkit export` and `priorkit report` both read this."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from priorkit.course.gradebook.findings import read_verdict
from priorkit.course.gradebook.lateness import LatePolicy, seconds_late
from priorkit.course.gradebook.marks import (
    HOW_TO_SETTLE,
    NO_NOTE,
    CellKey,
    Mark,
    held_back,
    shown_digest,
)
from priorkit.course.gradebook.read_marks import Cell, StoredMarks, read_marks
from priorkit.course.gradebook.roster import Student, read_roster
from priorkit.course.layout import Course
from priorkit.course.lms.text import slug
from priorkit.course.lock import reading_lock
from priorkit.course.records import id_fault
from priorkit.course.submissions.receipts import (
    Receipt,
    earlier_folder,
    read_receipt,
    submitted_folders,
)
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.notebooks.cells import CHECK, WRITTEN

Status = Literal[
    "marked",
    "unmarked",
    "held",
    "grader error",
    "unreadable",
    "out of date",
    "not graded",
    "no submission",
]
# Why there is no final mark, and what to do about it.
EXPLANATIONS: dict[Status, str] = {
    "unmarked": "Written answers are not marked yet. Mark them in formgrader.",
    "held": f"A mark is not final until you have looked at it. {HOW_TO_SETTLE}",
    "grader error": "The grader failed. Mend the cause and grade again, or mark it in formgrader.",
    "unreadable": "No notebook could be read. Ask for it again, or give the mark in your LMS.",
    "out of date": "The work has changed since it was graded. Run `priorkit grade {assignment}`.",
    "not graded": "Collected but not graded. Run `priorkit grade {assignment}`.",
    "no submission": "Nothing was handed in.",
}


@dataclass(frozen=True)
class Standing:
    """One student on one assignment. `marks` is empty unless it is of the work there now.

    `shown` is the `shown_digest` of its feedback pages, if `priorkit grade` wrote any.
    """

    student: Student
    status: Status
    receipt: Receipt | None = None
    marks: Mapping[CellKey, Mark] = field(default_factory=dict)
    reports: Mapping[str, Verdict] = field(default_factory=dict)
    late: bool = False
    penalty: float = 0.0
    attention: Sequence[str] = ()
    repairs: Sequence[str] = ()
    shown: str | None = None

    def score_of(self, cell: Cell) -> float | None:
        """None for a mark that is missing or held."""
        mark = self.marks.get(cell.key)
        return mark.final if mark else None

    def awaits(self, cell: Cell) -> bool:
        """Whether this is a written answer that has yet to be marked."""
        mark = self.marks.get(cell.key)
        return cell.written and mark is not None and mark.score is None

    @property
    def earned(self) -> float:
        """The final marks so far, before any late penalty."""
        return math.fsum(mark.final or 0.0 for mark in self.marks.values())

    @property
    def score(self) -> float:
        """Final only if the status is "marked"."""
        return max(0.0, self.earned - self.penalty)

    @property
    def label(self) -> str:
        """A name that tells namesakes apart."""
        name, student = self.student.name, self.student.id
        if name.lower() == student.lower():
            return name
        # An id made from a Canvas name, such as doejane-101, says all that the name does.
        return (
            student
            if not name or student == f"{slug(name)}-{self.student.lms_id}"
            else f"{name} ({student})"
        )


@dataclass(frozen=True)
class ClassMarks:
    """`cells` are in the assignment's order. The feedback of `stale` shows other marks."""

    assignment: str
    title: str
    due: dt.datetime | None
    cells: Sequence[Cell]
    standings: Sequence[Standing]
    stale: Sequence[str] = ()

    @property
    def points(self) -> float:
        return math.fsum(cell.points for cell in self.cells)

    def explain(self, status: Status) -> str:
        return EXPLANATIONS[status].format(assignment=self.assignment)


def task_name(cell: Cell) -> str:
    """The name of the exercise or the question that a cell marks."""
    return cell.id.removeprefix(WRITTEN if cell.written else CHECK)


def read_standings(course: Course, assignment: str) -> ClassMarks:
    course.require(assignment)
    # Halfway through grading, old marks could be read beside a new record.
    with reading_lock(course):
        return _read(course, assignment)


def _read(course: Course, assignment: str) -> ClassMarks:
    with course.gradebook() as gradebook:
        stored, roster = read_marks(gradebook, assignment), read_roster(gradebook)
    folders, policy = submitted_folders(course, assignment), LatePolicy(course)
    standings, stale = [], []
    for who in sorted({*roster, *folders}, key=str.casefold):
        receipt = read_receipt(folders[who]) if who in folders else None
        standing = Standing(
            roster.get(who, Student(who)),
            "not graded" if who in folders else "no submission",
            receipt,
            late=bool(receipt and receipt.late),
            attention=(*receipt.remarks, *receipt.notes) if receipt else (),
        )
        if (fault := id_fault(who)) and who in folders:
            standing = replace(standing, attention=[f"The folder's name {fault}. Rename it."])
        # Granting an extension makes a submission that holds no marks.
        if who in stored.submissions and stored.submissions[who].marks:
            standing = _graded(course, assignment, stored, standing, who in folders)
            standing = _penalised(standing, stored, policy)
            if _shows_other_marks(standing, stored):
                stale.append(who)
        if standing.status != "no submission" or fault or not _is_one_off(course, who):
            standings.append(standing)
    settings = course.settings.assignments.get(assignment)
    order = {name: place for place, name in enumerate(settings.exercises if settings else ())}
    cells = sorted(stored.cells, key=lambda c: (order.get(task_name(c), len(order)), c.key))
    title = settings.title if settings else assignment
    return ClassMarks(assignment, title, stored.due, cells, standings, stale)


def _shows_other_marks(standing: Standing, stored: StoredMarks) -> bool:
    if standing.shown is None:
        return False
    comments = stored.submissions[standing.student.id].comments
    points = math.fsum(cell.points for cell in stored.cells)
    return standing.shown != shown_digest(standing.marks, comments, standing.penalty, points)


def _is_one_off(course: Course, student: str) -> bool:
    """An id that was made for another assignment alone is not missing from this one."""
    folders = (course.folder("submitted", name, student) for name in course.settings.assignments)
    receipts = [receipt for folder in folders if (receipt := read_receipt(folder))]
    return bool(receipts) and all(receipt.one_off for receipt in receipts)


def _graded(
    course: Course, assignment: str, stored: StoredMarks, standing: Standing, present: bool
) -> Standing:
    who = standing.student.id
    submission = stored.submissions[who]
    resubmitted = earlier_folder(course, assignment, who).exists()
    verdict = read_verdict(course, assignment, who, stored.cells, submission.marks)
    record = verdict.record
    if record and record.interrupted:
        return replace(standing, status="not graded", attention=["Grading was interrupted."])
    if not verdict.current or (resubmitted and not present):
        return replace(standing, status="out of date")
    marks = {
        key: mark.explained(key[1], record.note(key) if record else NO_NOTE)
        for key, mark in submission.marks.items()
    }
    said = standing.receipt.remarks if standing.receipt and record else ()
    attention = [
        *held_back(marks),
        *(record.still_to_look_at(marks) if record else verdict.attention),
        *(note for note in standing.attention if note not in said),
    ]
    if submission.flagged:
        attention.append("Flagged in formgrader.")
    standing = replace(
        standing,
        marks=marks,
        reports=verdict.reports,
        attention=attention,
        repairs=record.repairs if record else (),
        shown=record.shown if record and record.graded and record.feedback else None,
    )
    return replace(standing, status=_status(standing, stored.cells, not record or record.graded))


def _status(standing: Standing, cells: Sequence[Cell], readable: bool) -> Status:
    missing = [cell for cell in cells if standing.score_of(cell) is None]
    if not missing:
        return "marked"
    if not readable:
        return "unreadable"
    if any(cell.key not in standing.marks for cell in missing):
        return "not graded"
    if any(not cell.written and standing.marks[cell.key].score is None for cell in missing):
        return "grader error"
    return "held" if any(mark.hold for mark in standing.marks.values()) else "unmarked"


def _penalised(standing: Standing, stored: StoredMarks, policy: LatePolicy) -> Standing:
    if not standing.marks:
        return standing
    submission = stored.submissions[standing.student.id]
    seconds = seconds_late(submission.timestamp, submission.extension, stored.due, standing.receipt)
    if seconds == 0:
        return standing
    penalty, attention = 0.0, list(standing.attention)
    for notebook, before in submission.penalties.items():
        marks = (mark for (name, _), mark in standing.marks.items() if name == notebook)
        score = math.fsum(mark.score or 0.0 for mark in marks)
        now = None if seconds is None else policy.penalty(standing.student.id, score, seconds)
        if now is None and before:
            now = min(before, score)
            attention.append(
                f"The gradebook holds a late penalty of {before:g}, which the course's late "
                "policy does not give now. It is applied; `priorkit grade` clears it."
            )
        penalty += now or 0.0
    late = standing.late or seconds is not None
    return replace(standing, late=late, penalty=penalty, attention=attention)
