"""Write marks to nbgrader's gradebook, a whole submission in each transaction.

nbgrader's own methods commit cell by cell, and loading one of its objects sums the whole class's
grades. So this works with the columns of the same classes, by their indexes.
"""

import datetime as dt
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

from priorkit.course.gradebook.lateness import LatePolicy, seconds_late
from priorkit.course.gradebook.marks import NO_NOTE, CellKey, Mark, Note, shown_digest
from priorkit.course.grading.autograded import Autograded
from priorkit.course.layout import Course
from priorkit.course.records import Record
from priorkit.course.submissions.receipts import read_receipt
from priorkit.errors import PriorkitError

Row = dict[str, Any]

_NO_RESPONSE = "No response."
_GRADE = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")
_COMMENT = ("auto_comment", "manual_comment")


@dataclass
class Sheet:
    """One submitted notebook's rows, with its grades, comments and notes by nbgrader id."""

    row: Row
    grades: dict[str, Row]
    comments: dict[str, Row]
    points: Mapping[str, float]
    notes: dict[str, Note]

    def mark(self, label: str) -> Mark:
        stored = Mark(*(self.grades[label][column] for column in _GRADE))
        return stored.explained(label, self.notes[label])

    def comment_on(self, label: str) -> str | None:
        comment = self.comments[label]
        manual: str | None = comment["manual_comment"]
        return comment["auto_comment"] if manual is None else manual

    @property
    def score(self) -> float:
        """As nbgrader sums it, with the marks that are held."""
        return math.fsum(self.mark(label).score or 0.0 for label in self.grades)

    @property
    def penalty(self) -> float:
        return min(float(self.row["late_submission_penalty"] or 0.0), self.score)


@dataclass
class Entry:
    """A submission's rows. `new` says that the gradebook did not have it."""

    row: Row
    new: bool
    sheets: dict[str, Sheet] = field(default_factory=dict)

    @property
    def marks(self) -> dict[CellKey, Mark]:
        sheets = self.sheets.items()
        return {(name, label): each.mark(label) for name, each in sheets for label in each.grades}

    @property
    def shown(self) -> str:
        comments = {
            (name, label): row["manual_comment"]
            for name, sheet in self.sheets.items()
            for label, row in sheet.comments.items()
            if row["manual_comment"] is not None
        }
        penalty = math.fsum(sheet.penalty for sheet in self.sheets.values())
        points = math.fsum(each for sheet in self.sheets.values() for each in sheet.points.values())
        return shown_digest(self.marks, comments, penalty, points)


@dataclass(frozen=True)
class _Notebook:
    id: str
    graded: dict[str, str]
    commented: dict[str, str]
    points: dict[str, float]


class _Table:
    """Some columns of one of nbgrader's classes."""

    def __init__(self, kind: Any, keys: tuple[str, ...], values: tuple[str, ...]) -> None:
        table = kind.__table__
        self._blank = dict.fromkeys(values) | {
            name: True for name in values if name == "needs_manual_grade"
        }
        self._keys = keys
        self._select = select(*(table.c[name] for name in ("id", *keys, *values))).where(
            table.c[keys[0]].in_(bindparam("many", expanding=True)),
            table.c[keys[1]] == bindparam("one"),
        )
        self._insert = insert(table)
        self._update = update(table).where(table.c.id == bindparam("which"))

    def read(self, db: Any, many: list[str], one: str) -> dict[str, Row]:
        """A row for each of `many`, which is blank if the gradebook lacks it."""
        found = db.execute(self._select, {"many": many, "one": one}).mappings()
        rows = {row[self._keys[0]]: dict(row, stored=dict(row)) for row in found}
        for key in many:
            if key not in rows:
                rows[key] = {"id": api.new_uuid(), self._keys[0]: key, self._keys[1]: one}
                rows[key] |= self._blank
        return rows

    def write(self, db: Any, rows: list[Row], columns: tuple[str, ...]) -> None:
        """Only `columns` are updated, so that a mark just typed into formgrader survives."""
        changed = [
            {"which": row["id"], **{name: row[name] for name in columns}}
            for row in rows
            if "stored" in row and any(row[name] != row["stored"][name] for name in columns)
        ]
        if new := [row for row in rows if "stored" not in row]:
            db.execute(self._insert, new)
        if changed:
            db.execute(self._update, changed)


class Ledger:
    """One assignment's part of an open gradebook."""

    def __init__(self, gradebook: api.Gradebook, name: str, course: Course) -> None:
        self._db, self._course, self._name = gradebook.db, course, name
        assignment = gradebook.find_assignment(name)
        self._id, self.due = assignment.id, assignment.duedate
        self._notebooks = {}
        for notebook in assignment.notebooks:
            graded = [*notebook.grade_cells, *notebook.task_cells]
            commented = [*notebook.solution_cells, *notebook.task_cells]
            self._notebooks[notebook.name] = _Notebook(
                notebook.id,
                {cell.id: cell.name for cell in graded},
                {cell.id: cell.name for cell in commented},
                {cell.name: float(cell.max_score) for cell in graded},
            )
        self._db.commit()
        self._late = LatePolicy(course)
        self._submissions = _Table(
            api.SubmittedAssignment, ("student_id", "assignment_id"), ("timestamp", "extension")
        )
        self._sheets = _Table(
            api.SubmittedNotebook, ("notebook_id", "assignment_id"), ("late_submission_penalty",)
        )
        self._grades = _Table(api.Grade, ("cell_id", "notebook_id"), _GRADE)
        self._comments = _Table(api.Comment, ("cell_id", "notebook_id"), _COMMENT)

    def students(self) -> list[str]:
        """Those for whom the gradebook has a submission."""
        table = api.SubmittedAssignment.__table__
        ours = select(table.c.student_id).where(table.c.assignment_id == self._id)
        return sorted(self._db.scalars(ours))

    def read(self, student: str, record: Record | None) -> Entry:
        db = self._db
        row = self._submissions.read(db, [student], self._id)[student]
        entry = Entry(row, new="stored" not in row)
        for name, notebook in self._notebooks.items():
            sheet = self._sheets.read(db, [notebook.id], row["id"])[notebook.id]
            grades = self._grades.read(db, list(notebook.graded), sheet["id"])
            comments = self._comments.read(db, list(notebook.commented), sheet["id"])
            entry.sheets[name] = Sheet(
                sheet,
                {label: grades[key] for key, label in notebook.graded.items()},
                {label: comments[key] for key, label in notebook.commented.items()},
                notebook.points,
                {
                    label: record.note((name, label)) if record else NO_NOTE
                    for label in notebook.points
                },
            )
        return entry

    def record(
        self,
        student: str,
        entry: Entry,
        results: Mapping[str, Autograded],
        notes: Mapping[CellKey, Note],
        timestamp: dt.datetime | None,
    ) -> None:
        """Put new automatic marks in `entry`, and save it. Manual marks and comments stay."""
        entry.row["timestamp"] = timestamp
        for name, sheet in entry.sheets.items():
            result = results[name]
            for label, grade in sheet.grades.items():
                note = sheet.notes[label] = notes[name, label]
                score = result.scores.get(label)
                grade["auto_score"] = None if score is None else float(score)
                grade["needs_manual_grade"] = note.flagged
            for label, comment in sheet.comments.items():
                comment["auto_comment"] = _NO_RESPONSE if label in result.unanswered else None
        self.save(student, entry)

    def save(self, student: str, entry: Entry, keep_penalties: bool = False) -> None:
        """Bring late penalties up to date, and commit.

        With `keep_penalties`, one that the late policy has nothing to say about stays.
        """
        db, sheets = self._db, list(entry.sheets.values())
        seconds = self._seconds_late(student, entry)
        for sheet in sheets:
            penalty = self._late.penalty(student, sheet.score, seconds) if seconds else None
            if penalty is not None or seconds == 0 or not keep_penalties:
                sheet.row["late_submission_penalty"] = penalty
            for label, grade in sheet.grades.items():
                if sheet.mark(label).final is not None:
                    grade["needs_manual_grade"] = False
        students = api.Student.__table__
        if entry.new and not db.scalar(select(students.c.id).where(students.c.id == student)):
            db.execute(insert(students), {"id": student})
        self._submissions.write(db, [entry.row], ("timestamp",))
        self._sheets.write(db, [sheet.row for sheet in sheets], ("late_submission_penalty",))
        grades = [row for sheet in sheets for row in sheet.grades.values()]
        self._grades.write(db, grades, ("auto_score", "needs_manual_grade"))
        comments = [row for sheet in sheets for row in sheet.comments.values()]
        self._comments.write(db, comments, ("auto_comment",))
        db.commit()

    def _seconds_late(self, student: str, entry: Entry) -> float | None:
        if self.due is None:
            return None
        try:
            receipt = read_receipt(self._course.folder("submitted", self._name, student))
        except PriorkitError:  # it may be a file of the student's, and must not stop the class
            receipt = None
        return seconds_late(entry.row["timestamp"], entry.row["extension"], self.due, receipt)
