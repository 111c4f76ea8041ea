"""Read and write one assignment's marks in nbgrader's gradebook.

nbgrader's own methods commit cell by cell, and loading one of its objects sums the whole class's
grades. So this works with the columns of the same classes, by their indexes.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nbgrader import api
from sqlalchemy import bindparam, insert, select, update

from priorkit.course.gradebook.lateness import LatePolicy
from priorkit.course.gradebook.marks import CellKey, GradedCell, Mark
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.rubrics import RubricTable
from priorkit.course.gradebook.submission_marks import NotebookMarks, SubmissionMarks
from priorkit.course.layout import Course


class _Table:
    """One of nbgrader's tables, in which two `keys` identify a row.

    Only the columns `ours` are written, so that a mark just typed into formgrader survives.
    """

    def __init__(self, kind: Any, keys: str, ours: str, theirs: str) -> None:
        table = kind.__table__
        self._name, self._keys, self._ours = table.name, keys.split(), ours.split()
        columns = [table.c[name] for name in f"{keys} id {ours} {theirs}".split()]
        self._all = select(*columns).where(columns[0].in_(bindparam("first", expanding=True)))
        self._some = self._all.where(columns[1].in_(bindparam("second", expanding=True)))
        self._insert = insert(table)
        self._update = update(table).where(table.c.id == bindparam("which"))

    def read(self, db: Any, first: Iterable[str], second: Iterable[str] | None) -> Any:
        """The rows with one of the `first` keys and, unless it is None, one of the `second`."""
        keys = {"first": list(first), "second": list(second or ())}
        return db.execute(self._all if second is None else self._some, keys).all()

    def remember(self, stored: SubmissionMarks, row: Any) -> None:
        stored.rows[self._name, *row[:2]] = row[2 : 3 + len(self._ours)]

    def write(self, db: Any, stored: SubmissionMarks, rows: Iterable[tuple[Any, ...]]) -> list[str]:
        """Add or update `rows`, each of which has its keys and our columns. Returns their ids."""
        ids, new, changed = [], [], []
        for first, second, *values in rows:
            before = stored.rows.get((self._name, first, second))
            ids.append(before[0] if before else api.new_uuid())
            now = stored.rows[self._name, first, second] = (ids[-1], *values)
            if before is None:
                names = [*self._keys, "id", *self._ours]
                new.append(dict(zip(names, (first, second, *now), strict=True)))
            elif before != now:
                changed.append(dict(zip(["which", *self._ours], now, strict=True)))
        for statement, parameters in ((self._insert, new), (self._update, changed)):
            if parameters:
                db.execute(statement, parameters)
        return ids


_SUBMISSIONS = _Table(api.SubmittedAssignment, "assignment_id student_id", "timestamp", "extension")
_NOTEBOOKS = _Table(
    api.SubmittedNotebook, "notebook_id assignment_id", "late_submission_penalty", "flagged"
)
_GRADES = _Table(
    api.Grade, "cell_id notebook_id", "auto_score needs_manual_grade", "manual_score extra_credit"
)
_COMMENTS = _Table(api.Comment, "cell_id notebook_id", "auto_comment", "manual_comment")
_STUDENT = api.Student.__table__.c
_NAMES = select(_STUDENT.id, _STUDENT.first_name, _STUDENT.last_name)
_SOME_NAMES = _NAMES.where(_STUDENT.id.in_(bindparam("ids", expanding=True)))


class MarkStore:
    """One assignment's part of an open gradebook. `cells` are those that carry points."""

    def __init__(self, gradebook: api.Gradebook, name: str, course: Course) -> None:
        self.course, self.assignment = course, name
        self._db, query = gradebook.db, gradebook.db.query
        self._id, self.due = (
            query(api.Assignment.id, api.Assignment.duedate).filter_by(name=name).one()
        )
        self.late_policy = LatePolicy(course, name, self.due)
        notebooks = query(api.Notebook.id, api.Notebook.name).filter_by(assignment_id=self._id)
        self._notebooks: dict[str, str] = dict(notebooks.all())
        self._commented: dict[str, CellKey] = {}
        self._graded: dict[str, GradedCell] = {}
        for kind in (api.SolutionCell, api.TaskCell):
            for cell in self._cells_of(kind):
                self._commented[cell.id] = self._notebooks[cell.notebook_id], cell.name
        for kind in (api.GradeCell, api.TaskCell):
            for cell in self._cells_of(kind, kind.max_score):
                key = self._notebooks[cell.notebook_id], cell.name
                written = key in self._commented.values()
                self._graded[cell.id] = GradedCell(*key, float(cell.max_score), written)
        self.cells = list(self._graded.values())
        self._points = {
            name: {cell.id: cell.points for cell in self.cells if cell.notebook == name}
            for name in self._notebooks.values()
        }
        self._rubrics = RubricTable(self._db, self._graded)
        self._db.commit()

    def _cells_of(self, kind: Any, *more: Any) -> Any:
        rows = self._db.query(kind.id, kind.notebook_id, kind.name, *more)
        return rows.filter(kind.notebook_id.in_(self._notebooks))

    def read_all(self, students: Sequence[str] | None = None) -> dict[str, SubmissionMarks]:
        """The gradebook's submissions by student id, to look at. To change one, use `read`."""
        db, submissions, notebooks = self._db, {}, {}
        rows = _SUBMISSIONS.read(db, [self._id], students)
        names = self._names(students) if rows else {}
        for row in rows:
            stored = submissions[row.id] = self._blank(row.student_id, names)
            stored.timestamp, stored.extension = row.timestamp, row.extension
            _SUBMISSIONS.remember(stored, row)
        for row in _NOTEBOOKS.read(db, self._notebooks, submissions if students else None):
            if owner := submissions.get(row.assignment_id):
                notebook = owner.notebooks[self._notebooks[row.notebook_id]]
                notebook.late_penalty = row.late_submission_penalty
                owner.flagged |= bool(row.flagged)
                notebooks[row.id] = owner, notebook
                _NOTEBOOKS.remember(owner, row)
        wanted = notebooks if students else None
        grades = _GRADES.read(db, self._graded, wanted)
        grounds = self._rubrics.read((row.id for row in grades) if students else None)
        for row in grades:
            cell, parent, grade, auto, flagged, manual, extra = row
            if parent in notebooks:
                owner, notebook = notebooks[parent]
                mark = Mark(auto, manual, extra, flagged)
                if grade in grounds:
                    mark = self._rubrics.completed(mark, cell, grounds[grade])
                notebook.marks[self._graded[cell].id] = mark
                if students:
                    _GRADES.remember(owner, row)
        for row in _COMMENTS.read(db, self._commented, wanted):
            cell, parent, _, auto, manual = row
            if parent in notebooks:
                (owner, notebook), (_, label) = notebooks[parent], self._commented[cell]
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
        for name, label in self._commented.values():
            stored.notebooks[name].auto_comments.setdefault(label)
        stored.explain(record)
        return stored

    def save(self, stored: SubmissionMarks, keep_penalties: bool = False) -> None:
        """Bring late penalties up to date, as `LatePolicy.apply` does, and commit."""
        db, notebooks = self._db, stored.notebooks
        self.late_policy.apply(stored, keep_penalties)
        if not (stored.rows or db.query(api.Student.id).filter_by(id=stored.student).first()):
            db.execute(insert(api.Student.__table__), {"id": stored.student})
        (whole,) = _SUBMISSIONS.write(db, stored, [(self._id, stored.student, stored.timestamp)])
        parts = [(key, whole, notebooks[n].late_penalty) for key, n in self._notebooks.items()]
        ids = dict(zip(self._notebooks.values(), _NOTEBOOKS.write(db, stored, parts), strict=True))
        grades = []
        for key, cell in self._graded.items():
            mark = notebooks[cell.notebook].marks[cell.id]
            grades.append((key, ids[cell.notebook], mark.auto, mark.flagged and mark.final is None))
        _GRADES.write(db, stored, grades)
        comments = [
            (key, ids[name], notebooks[name].auto_comments[label])
            for key, (name, label) in self._commented.items()
        ]
        _COMMENTS.write(db, stored, comments)
        db.commit()

    def _names(self, students: Sequence[str] | None) -> dict[str, str]:
        rows = self._db.execute(_SOME_NAMES if students else _NAMES, {"ids": list(students or ())})
        return {student: f"{first or ''} {last or ''}".strip() for student, first, last in rows}

    def _blank(self, student: str, names: Mapping[str, str]) -> SubmissionMarks:
        notebooks = {name: NotebookMarks(points) for name, points in self._points.items()}
        return SubmissionMarks(student, notebooks, name=names.get(student, ""))
