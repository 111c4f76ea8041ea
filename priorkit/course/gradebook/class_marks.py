"""Where each student stands now. `priorkit export` and `priorkit report` both read this."""

import datetime as dt
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from priorkit.course.gradebook.last_grading import read_last_grading
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import (
    HOW_TO_SETTLE,
    CellKey,
    GradedCell,
    Mark,
    cell_name,
    held_back,
)
from priorkit.course.gradebook.roster import Student, is_one_off, members_of, read_roster
from priorkit.course.gradebook.submission_marks import SubmissionMarks, Totals
from priorkit.course.layout import Course
from priorkit.course.lock import reading_lock
from priorkit.course.names import slug
from priorkit.course.submissions.folders import earlier_folder, id_fault, submitted_folders
from priorkit.course.submissions.receipts import Receipt, read_receipt
from priorkit.errors import PriorkitError
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.notebooks.cells import ANSWER, CHECK, WRITTEN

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
    "unmarked": "Written answers are not marked yet. Run `priorkit mark {assignment}`.",
    "held": f"A mark is not final until you have looked at it. {HOW_TO_SETTLE}",
    "grader error": "The grader failed. Mend the cause and grade again, or give the mark yourself.",
    "unreadable": "No notebook could be read. Ask for it again, or give the mark in your LMS.",
    "out of date": "The work has changed since it was graded. Run `priorkit grade {assignment}`.",
    "not graded": "Collected but not graded. Run `priorkit grade {assignment}`.",
    "no submission": "Nothing was handed in.",
}


@dataclass(frozen=True)
class StudentResult:
    """One student on one assignment. `marks` is empty unless it is of the work there now.

    The score in `totals` is final only if the status is "marked". `stale` says that the feedback
    shows other marks. `comments` has what the instructor wrote to the student, each with the name
    of its task. `members` are the other students whose mark it is, for group work.
    """

    student: Student
    status: Status
    receipt: Receipt | None = None
    marks: Mapping[CellKey, Mark] = field(default_factory=dict)
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)
    late: bool = False
    totals: Totals = field(default_factory=Totals)
    attention: Sequence[str] = ()
    repairs: Sequence[str] = ()
    stale: bool = False
    comments: Sequence[tuple[str, str]] = ()
    members: Sequence[Student] = ()

    def by_student(self) -> list["StudentResult"]:
        """The same result for each student who gets it."""
        shared = [replace(self, student=each, members=()) for each in self.members]
        if not shared:
            return [self]
        is_group = self.receipt and self.receipt.submitter.group
        return shared if is_group else [replace(self, members=()), *shared]

    def score_of(self, cell: GradedCell) -> float | None:
        """Returns None for a mark that is missing or held."""
        mark = self.marks.get(cell.key)
        return mark.final if mark else None

    def awaits(self, cell: GradedCell) -> bool:
        """Whether this is a written answer that has yet to be marked."""
        mark = self.marks.get(cell.key)
        return cell.written and mark is not None and mark.score is None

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
    """`cells` are in the assignment's order."""

    assignment: str
    title: str
    due: dt.datetime | None
    cells: Sequence[GradedCell]
    results: Sequence[StudentResult]

    @property
    def handed_in(self) -> list[StudentResult]:
        return [each for each in self.results if each.status != "no submission"]

    @property
    def stale(self) -> list[str]:
        return [each.student.id for each in self.results if each.stale]

    def by_student(self) -> "ClassMarks":
        """With a result for each member of a group, in place of the group's."""
        return replace(self, results=[each for one in self.results for each in one.by_student()])

    def require_submissions(self) -> None:
        if not self.handed_in:
            raise PriorkitError(
                f"{self.assignment} has no submissions. Run `priorkit collect` first."
            )

    @property
    def points(self) -> float:
        return math.fsum(cell.points for cell in self.cells)

    def explain(self, status: Status) -> str:
        return EXPLANATIONS[status].format(assignment=self.assignment)


def read_class_marks(course: Course, assignment: str) -> ClassMarks:
    course.require(assignment)
    # Halfway through grading, old marks could be read beside a new record.
    with reading_lock(course):
        return glance_at_class_marks(course, assignment)


def glance_at_class_marks(course: Course, assignment: str) -> ClassMarks:
    """It takes no lock, so it is only for a display that is soon read again."""
    with course.gradebook() as gradebook:
        store = MarkStore(gradebook, assignment, course)
        submissions, roster = store.read_all(), read_roster(gradebook)
    folders, results = submitted_folders(course, assignment), []
    receipts = {who: receipt for who in folders if (receipt := read_receipt(folders[who]))}
    members = members_of(receipts, roster)
    in_groups = {each.id for group in members.values() for each in group}
    for who in sorted((roster.keys() - in_groups) | folders.keys(), key=str.casefold):
        receipt = receipts.get(who)
        result = StudentResult(
            roster.get(who, Student(who)),
            "not graded" if who in folders else "no submission",
            receipt,
            late=bool(receipt and receipt.late),
            attention=(*receipt.remarks, *receipt.notes) if receipt else (),
            members=members.get(who, ()),
        )
        if (fault := id_fault(who)) and who in folders:
            result = replace(result, attention=[f"The folder's name {fault}. Rename it."])
        # Granting an extension makes a submission that holds no marks.
        if who in submissions and submissions[who].marks:
            result = _graded(store, submissions[who], result, who in folders)
        if result.status != "no submission" or fault or not is_one_off(course, who):
            results.append(result)
    settings = course.settings.assignments.get(assignment)
    order = {name: place for place, name in enumerate(settings.exercises if settings else ())}
    cells = sorted(store.cells, key=lambda c: (order.get(c.task, len(order)), c.key))
    title = settings.title if settings else assignment
    return ClassMarks(assignment, title, store.due, cells, results)


def _graded(
    store: MarkStore, stored: SubmissionMarks, result: StudentResult, present: bool
) -> StudentResult:
    course, assignment = store.course, store.assignment
    last = read_last_grading(course, assignment, stored.student, store.cells, stored.marks)
    record = last.record
    if record and record.interrupted:
        return replace(result, status="not graded", attention=["Grading was interrupted."])
    withdrawn = not present and earlier_folder(course, assignment, stored.student).exists()
    if withdrawn or not last.current:
        return replace(result, status="out of date")
    stored.explain(record)
    seconds_late, kept = store.late_policy.apply(stored, keep=True)
    marks = stored.marks
    said = result.receipt.remarks if result.receipt and record else ()
    attention = [
        *held_back(marks),
        *(record.still_to_look_at(marks) if record else last.attention),
        *(note for note in result.attention if note not in said),
    ]
    attention += [
        f"{cell_name(key, marks)}: {mark.second_look}"
        for key, mark in marks.items()
        if mark.second_look
    ]
    if stored.flagged:
        attention.append("Flagged in formgrader.")
    attention += [
        f"The gradebook holds a late penalty of {penalty:g}, which the course's late policy does "
        "not give now. It is applied; `priorkit grade` clears it."
        for penalty in kept
    ]
    result = replace(
        result,
        marks=marks,
        verdicts=last.verdicts,
        late=result.late if seconds_late is None else bool(seconds_late),
        totals=stored.totals,
        attention=attention,
        repairs=record.repairs if record else (),
        stale=bool(record and record.graded and record.feedback and record.shown != stored.shown),
        comments=_comments(stored, last.verdicts),
    )
    return replace(result, status=_status(result, store.cells, not record or record.graded))


def _comments(stored: SubmissionMarks, verdicts: Mapping[str, Verdict]) -> list[tuple[str, str]]:
    said = []
    for _, notebook in sorted(stored.notebooks.items()):
        reasons = [(label, mark.reason) for label, mark in notebook.marks.items() if not mark.hold]
        for label, text in sorted([*reasons, *notebook.manual_comments.items()]):
            task = label.removeprefix(ANSWER).removeprefix(CHECK).removeprefix(WRITTEN)
            if text.strip():
                said.append((verdicts[task].title if task in verdicts else task, text.strip()))
    return said


def _status(result: StudentResult, cells: Sequence[GradedCell], readable: bool) -> Status:
    missing = [cell for cell in cells if result.score_of(cell) is None]
    if not missing:
        return "marked"
    if not readable:
        return "unreadable"
    if any(cell.key not in result.marks for cell in missing):
        return "not graded"
    if any(not cell.written and result.marks[cell.key].score is None for cell in missing):
        return "grader error"
    return "held" if any(mark.hold for mark in result.marks.values()) else "unmarked"
