"""Read and write one assignment's marks in nbgrader's gradebook.

nbgrader's own methods commit cell by cell, and loading one of its objects sums the whole class's
grades. So this works with the same tables in plain SQL, by their indexes.
"""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from priorkit.course.database import Database, NbgraderDatabase, as_duration, as_time
from priorkit.course.gradebook.lateness import LatePolicy
from priorkit.course.gradebook.marks import CellKey, GradedCell, Mark
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.rubrics import RubricTable
from priorkit.course.gradebook.submission_marks import NotebookMarks, SubmissionMarks
from priorkit.course.layout import Course

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


class _Table:
    """One of nbgrader's tables, in which two `keys` identify a row.

    Only the columns `ours` are written, so that a mark just typed into formgrader survives.
    """

    def __init__(self, name: str, keys: str, ours: str, theirs: str, **initial: Any) -> None:
        self._name, self._keys, self._ours = name, keys.split(), ours.split()
        self._initial = initial
        columns = ", ".join(f"{keys} id {ours} {theirs}".split())
        self._all = f"SELECT {columns} FROM {name} WHERE {self._keys[0]} IN :first"
        self._some = f"{self._all} AND {self._keys[1]} IN :second"
        given = [*self._keys, "id", *self._ours, *initial]
        self._insert = f"INSERT INTO {name} ({', '.join(given)}) VALUES (:{', :'.join(given)})"
        changes = ", ".join(f"{column} = :{column}" for column in self._ours)
        self._update = f"UPDATE {name} SET {changes} WHERE id = :id"

    def read(self, db: Database, first: Iterable[str], second: Iterable[str] | None) -> list[Any]:
        """The rows with one of the `first` keys and, unless it is None, one of the `second`."""
        if second is None:
            return db.rows(self._all, first=first)
        return db.rows(self._some, first=first, second=second)

    def remember(self, stored: SubmissionMarks, row: Any) -> None:
        stored.rows[self._name, *row[:2]] = row[2 : 3 + len(self._ours)]

    def write(
        self, db: Database, stored: SubmissionMarks, rows: Iterable[tuple[Any, ...]]
    ) -> list[str]:
        """Add or update `rows`, each of which has its keys and our columns. Returns their ids."""
        ids, new, changed = [], [], []
        for first, second, *values in rows:
            before = stored.rows.get((self._name, first, second))
            ids.append(before[0] if before else uuid.uuid4().hex)
            now = stored.rows[self._name, first, second] = (ids[-1], *values)
            if before is None:
                names = [*self._keys, "id", *self._ours]
                new.append(dict(zip(names, (first, second, *now), strict=True)) | self._initial)
            elif before != now:
                changed.append(dict(zip(["id", *self._ours], now, strict=True)))
        db.run(self._insert, new)
        db.run(self._update, changed)
        return ids


_SUBMISSIONS = _Table("submitted_assignment", "assignment_id student_id", "timestamp", "extension")
_NOTEBOOKS = _Table(
    "submitted_notebook",
    "notebook_id assignment_id",
    "late_submission_penalty",
    "flagged",
    flagged=False,
)
_GRADES = _Table(
    "grade", "cell_id notebook_id", "auto_score needs_manual_grade", "manual_score extra_credit"
)
_COMMENTS = _Table("comment", "cell_id notebook_id", "auto_comment", "manual_comment")
_NAMES = "SELECT id, first_name, last_name FROM student"


class MarkStore:
    """One assignment's part of an open gradebook. `cells` are those that carry points.

    `graded` has the same by their ids in the gradebook, and `commented` those that take a comment.
    """

    def __init__(self, gradebook: "Database | Gradebook", name: str, course: Course) -> None:
        self.course, self.assignment = course, name
        db = self.db = gradebook if isinstance(gradebook, Database) else NbgraderDatabase(gradebook)
        ((self._id, due),) = db.rows("SELECT id, duedate FROM assignment WHERE name = :n", n=name)
        self.due = as_time(due)
        self.late_policy = LatePolicy(course, name, self.due)
        notebooks = db.rows("SELECT id, name FROM notebook WHERE assignment_id = :id", id=self._id)
        self._notebooks: dict[str, str] = dict(notebooks)
        self.commented: dict[str, CellKey] = {}
        self.graded: dict[str, GradedCell] = {}
        for table in ("solution_cells", "task_cells"):
            for cell, notebook, label in self._cells_of(table):
                self.commented[cell] = self._notebooks[notebook], label
        for table in ("grade_cells", "task_cells"):
            for cell, notebook, label, points in self._cells_of(table, "max_score"):
                key = self._notebooks[notebook], label
                written = key in self.commented.values()
                self.graded[cell] = GradedCell(*key, float(points), written)
        self.cells = list(self.graded.values())
        self._points = {
            name: {cell.id: cell.points for cell in self.cells if cell.notebook == name}
            for name in self._notebooks.values()
        }
        self.rubrics = RubricTable(self.db, self.graded)
        self.db.commit()

    def _cells_of(self, table: str, *more: str) -> list[Any]:
        columns = ", ".join(["base_cell.id", "notebook_id", "name", *more])
        cells = f"base_cell JOIN {table} ON base_cell.id = {table}.id"
        query = f"SELECT {columns} FROM {cells} WHERE notebook_id IN :notebooks"
        return self.db.rows(query, notebooks=self._notebooks)

    def read_all(self, students: Sequence[str] | None = None) -> dict[str, SubmissionMarks]:
        """The gradebook's submissions by student id, to look at. To change one, use `read`."""
        db, submissions, notebooks = self.db, {}, {}
        rows = _SUBMISSIONS.read(db, [self._id], students)
        names = self._names(students) if rows else {}
        for assignment, student, submission, time, extension in rows:
            stored = submissions[submission] = self._blank(student, names)
            stored.timestamp, stored.extension = as_time(time), as_duration(extension)
            _SUBMISSIONS.remember(stored, (assignment, student, submission, stored.timestamp))
        for row in _NOTEBOOKS.read(db, self._notebooks, submissions if students else None):
            released, submission, submitted, penalty, flagged = row
            if owner := submissions.get(submission):
                notebook = owner.notebooks[self._notebooks[released]]
                notebook.late_penalty = penalty
                owner.flagged |= bool(flagged)
                notebooks[submitted] = owner, notebook
                _NOTEBOOKS.remember(owner, row)
        wanted = notebooks if students else None
        grades = _GRADES.read(db, self.graded, wanted)
        grounds = self.rubrics.read((row[2] for row in grades) if students else None, self.graded)
        for row in grades:
            cell, parent, grade, auto, flagged, manual, extra = row
            if parent in notebooks:
                owner, notebook = notebooks[parent]
                mark = Mark(auto, manual, extra, bool(flagged))
                if grade in grounds:
                    mark = self.rubrics.completed(mark, cell, grounds[grade])
                notebook.marks[self.graded[cell].id] = mark
                if students:
                    _GRADES.remember(owner, row)
        for row in _COMMENTS.read(db, self.commented, wanted):
            cell, parent, _, auto, manual = row
            if parent in notebooks:
                (owner, notebook), (_, label) = notebooks[parent], self.commented[cell]
                notebook.auto_comments[label] = auto
                if manual is not None:
                    notebook.manual_comments[label] = manual
                if students:
                    _COMMENTS.remember(owner, row)
        return {stored.student: stored for stored in submissions.values()}

    def read(self, student: str, record: Record | None) -> SubmissionMarks:
        """One submission, ready to `save`. What the gradebook lacks is blank."""
        stored = self.read_all([student]).get(student) or self._blank(
            student, self._names([student])
        )
        for notebook in stored.notebooks.values():
            found = notebook.marks
            notebook.marks = {each: found.get(each, Mark(flagged=True)) for each in notebook.points}
        for name, label in self.commented.values():
            stored.notebooks[name].auto_comments.setdefault(label)
        stored.explain(record)
        return stored

    def save(self, stored: SubmissionMarks, keep_penalties: bool = False) -> None:
        """Bring late penalties up to date, as `LatePolicy.apply` does, and commit."""
        db, notebooks = self.db, stored.notebooks
        self.late_policy.apply(stored, keep_penalties)
        if not (stored.rows or self._names([stored.student])):
            db.run("INSERT INTO student (id) VALUES (:id)", [{"id": stored.student}])
        (whole,) = _SUBMISSIONS.write(db, stored, [(self._id, stored.student, stored.timestamp)])
        parts = [(key, whole, notebooks[n].late_penalty) for key, n in self._notebooks.items()]
        ids = dict(zip(self._notebooks.values(), _NOTEBOOKS.write(db, stored, parts), strict=True))
        grades = []
        for key, cell in self.graded.items():
            mark = notebooks[cell.notebook].marks[cell.id]
            grades.append((key, ids[cell.notebook], mark.auto, mark.flagged and mark.final is None))
        _GRADES.write(db, stored, grades)
        comments = [
            (key, ids[name], notebooks[name].auto_comments[label])
            for key, (name, label) in self.commented.items()
        ]
        _COMMENTS.write(db, stored, comments)
        db.commit()

    def _names(self, students: Sequence[str] | None) -> dict[str, str]:
        rows = self.db.rows(f"{_NAMES} WHERE id IN :ids" if students else _NAMES, ids=students)
        return {student: f"{first or ''} {last or ''}".strip() for student, first, last in rows}

    def _blank(self, student: str, names: Mapping[str, str]) -> SubmissionMarks:
        notebooks = {name: NotebookMarks(points) for name, points in self._points.items()}
        return SubmissionMarks(student, notebooks, name=names.get(student, ""))
