"""One assignment's rows of the gradebook, read in a few queries whatever the class's size."""

import datetime as dt
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

CellKey = tuple[str, str]


@dataclass(frozen=True)
class Cell:
    """A cell that carries points. A person marks it if it is `written`."""

    notebook: str
    id: str
    points: float
    written: bool

    @property
    def key(self) -> CellKey:
        return self.notebook, self.id


@dataclass(frozen=True)
class Mark:
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    needs_review: bool = False

    @property
    def score(self) -> float | None:
        """None where there is no mark, which nbgrader's own sums read as 0."""
        given = self.auto if self.manual is None else self.manual
        return None if given is None else given + (self.extra or 0.0)


@dataclass
class StoredSubmission:
    """`penalties` are by notebook, as they were when it was graded."""

    timestamp: dt.datetime | None
    extension: dt.timedelta | None
    penalties: dict[str, float | None] = field(default_factory=dict)
    flagged: bool = False
    marks: dict[CellKey, Mark] = field(default_factory=dict)


@dataclass(frozen=True)
class StoredMarks:
    due: dt.datetime | None
    cells: list[Cell]
    submissions: dict[str, StoredSubmission]


def read_marks(gradebook: "Gradebook", assignment: str) -> StoredMarks:
    from nbgrader.api import Assignment, Grade, SubmittedAssignment, SubmittedNotebook

    query = gradebook.db.query
    assignment_id, due = query(Assignment.id, Assignment.duedate).filter_by(name=assignment).one()
    notebooks, cells = _cells(gradebook, assignment_id)
    ours = SubmittedAssignment.assignment_id == assignment_id
    student = SubmittedAssignment.student_id
    times = query(student, SubmittedAssignment.timestamp, SubmittedAssignment.extension)
    submissions = {who: StoredSubmission(time, more) for who, time, more in times.filter(ours)}

    handed_in = query(
        student,
        SubmittedNotebook.notebook_id,
        SubmittedNotebook.late_submission_penalty,
        SubmittedNotebook.flagged,
    ).filter(ours, SubmittedNotebook.assignment_id == SubmittedAssignment.id)
    for who, notebook, penalty, flagged in handed_in:
        submissions[who].penalties[notebooks[notebook]] = penalty
        submissions[who].flagged |= bool(flagged)

    scores = Grade.auto_score, Grade.manual_score, Grade.extra_credit, Grade.needs_manual_grade
    grades = query(student, Grade.cell_id, *scores).filter(
        ours,
        SubmittedNotebook.assignment_id == SubmittedAssignment.id,
        Grade.notebook_id == SubmittedNotebook.id,
    )
    keys = {cell_id: cell.key for cell_id, cell in cells.items()}
    for who, cell_id, *mark in grades:
        if cell_id in keys:
            submissions[who].marks[keys[cell_id]] = Mark(*mark)
    return StoredMarks(due, list(cells.values()), submissions)


def _cells(gradebook: "Gradebook", assignment_id: str) -> tuple[dict[str, str], dict[str, Cell]]:
    """The notebooks' names and the graded cells, each by database id."""
    from nbgrader.api import GradeCell, Notebook, SolutionCell, TaskCell

    query = gradebook.db.query
    notebooks = dict(query(Notebook.id, Notebook.name).filter_by(assignment_id=assignment_id).all())
    answers = {tuple(row) for row in query(SolutionCell.notebook_id, SolutionCell.name)}
    cells = {}
    for kind in (GradeCell, TaskCell):
        rows = query(kind.id, kind.notebook_id, kind.name, kind.max_score)
        for cell_id, notebook, name, points in rows.filter(kind.notebook_id.in_(notebooks)):
            written = kind is TaskCell or (notebook, name) in answers
            cells[cell_id] = Cell(notebooks[notebook], name, points, written)
    return notebooks, cells
