"""One assignment's rows of the gradebook, read in a few queries whatever the class's size."""

import datetime as dt
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from priorkit.course.gradebook.marks import CellKey, Mark

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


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


@dataclass
class StoredSubmission:
    """`penalties` are by notebook, as they were when it was graded. `comments` are by hand."""

    timestamp: dt.datetime | None
    extension: dt.timedelta | None
    penalties: dict[str, float | None] = field(default_factory=dict)
    flagged: bool = False
    marks: dict[CellKey, Mark] = field(default_factory=dict)
    comments: dict[CellKey, str] = field(default_factory=dict)


@dataclass(frozen=True)
class StoredMarks:
    due: dt.datetime | None
    cells: list[Cell]
    submissions: dict[str, StoredSubmission]


def read_marks(gradebook: "Gradebook", assignment: str) -> StoredMarks:
    from nbgrader.api import (
        Assignment,
        BaseCell,
        Comment,
        Grade,
        SubmittedAssignment,
        SubmittedNotebook,
    )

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

    comments = query(student, BaseCell.notebook_id, BaseCell.name, Comment.manual_comment).filter(
        ours,
        SubmittedNotebook.assignment_id == SubmittedAssignment.id,
        Comment.notebook_id == SubmittedNotebook.id,
        Comment.cell_id == BaseCell.id,
        Comment.manual_comment.is_not(None),
    )
    for who, notebook, name, text in comments:
        submissions[who].comments[notebooks[notebook], name] = text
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
