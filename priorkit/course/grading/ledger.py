"""Write marks to nbgrader's gradebook, a whole submission in each transaction.

nbgrader's own methods commit cell by cell, and loading one of its objects sums the whole class's
grades. So this works with the columns of the same classes, by their indexes.
"""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

from priorkit.course.grading.autograded import Autograded
from priorkit.course.layout import Course
from priorkit.course.lms.lateness import LatePolicy

Row = dict[str, Any]

_NO_RESPONSE = "No response."
_GRADE = ("auto_score", "manual_score", "extra_credit", "needs_manual_grade")
_COMMENT = ("auto_comment", "manual_comment")


@dataclass
class Sheet:
    """One submitted notebook's rows, with its grades and comments by nbgrader id."""

    row: Row
    grades: dict[str, Row]
    comments: dict[str, Row]
    points: Mapping[str, float]

    def score_of(self, label: str) -> float:
        grade = self.grades[label]
        mark = grade["auto_score"] if grade["manual_score"] is None else grade["manual_score"]
        return float((mark or 0.0) + (grade["extra_credit"] or 0.0))

    def awaits(self, label: str) -> bool:
        grade = self.grades[label]
        return grade["auto_score"] is None and grade["manual_score"] is None

    def comment_on(self, label: str) -> str | None:
        comment = self.comments[label]
        manual: str | None = comment["manual_comment"]
        return comment["auto_comment"] if manual is None else manual

    @property
    def score(self) -> float:
        return sum(map(self.score_of, self.grades))

    @property
    def penalty(self) -> float:
        return float(self.row["late_submission_penalty"] or 0.0)


@dataclass
class Entry:
    """A submission's rows. `new` says that the gradebook did not have it."""

    row: Row
    new: bool
    sheets: dict[str, Sheet] = field(default_factory=dict)

    @property
    def marked_by_hand(self) -> bool:
        grades = (grade for sheet in self.sheets.values() for grade in sheet.grades.values())
        return any(grade["manual_score"] is not None for grade in grades)

    @property
    def awaiting(self) -> int:
        """How many marks are neither given automatically nor by hand."""
        return sum(sheet.awaits(label) for sheet in self.sheets.values() for label in sheet.grades)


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
        self._db = gradebook.db
        assignment = gradebook.find_assignment(name)
        self._id, self._due = assignment.id, assignment.duedate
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

    def read(self, student: str) -> Entry:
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
            )
        return entry

    def record(
        self,
        student: str,
        notebooks: Mapping[str, Autograded],
        timestamp: dt.datetime | None,
        new_work: bool,
    ) -> Entry:
        """Manual marks and comments stay. After `new_work`, they are flagged for another look."""
        entry = self.read(student)
        entry.row["timestamp"] = timestamp
        for name, sheet in entry.sheets.items():
            result = notebooks.get(name) or Autograded()
            for label, grade in sheet.grades.items():
                score = result.scores.get(label)
                if grade["manual_score"] is None:
                    grade["needs_manual_grade"] = score is None
                elif new_work or score != grade["auto_score"]:
                    grade["needs_manual_grade"] = True
                grade["auto_score"] = score
            for label, comment in sheet.comments.items():
                comment["auto_comment"] = _NO_RESPONSE if label in result.unanswered else None
        self.save(student, entry)
        return entry

    def save(self, student: str, entry: Entry) -> None:
        """Bring late penalties up to date, and commit."""
        db, sheets = self._db, list(entry.sheets.values())
        for sheet in sheets:
            sheet.row["late_submission_penalty"] = self._penalty(student, entry, sheet)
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

    def _penalty(self, student: str, entry: Entry, sheet: Sheet) -> float | None:
        if self._due is None or entry.row["timestamp"] is None:
            return None
        due = self._due + (entry.row["extension"] or dt.timedelta())
        if (seconds := (entry.row["timestamp"] - due).total_seconds()) <= 0:
            return None
        return self._late.penalty(student, sheet.score, seconds)
