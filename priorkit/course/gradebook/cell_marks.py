"""One cell's marks across the class, as a marker reads and gives them."""

from collections.abc import Iterable
from dataclasses import dataclass

from priorkit.course.gradebook import records
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import NO_NOTE, CellKey, GradedCell, Mark, Note
from priorkit.course.gradebook.rubrics import Rubric

_OWNED = """grade JOIN submitted_notebook part ON grade.notebook_id = part.id
    JOIN submitted_assignment whole ON part.assignment_id = whole.id"""
_READ = f"""SELECT student_id, whole.id, part.id, grade.id, said.id, manual_comment,
    auto_score, manual_score, extra_credit, needs_manual_grade FROM {_OWNED}
    LEFT JOIN comment said ON said.notebook_id = part.id AND said.cell_id = :commented
    WHERE grade.cell_id = :cell"""
_ALL, _ONE = f"{_READ} ORDER BY whole.id", f"{_READ} AND whole.id = :submission"
_FLAGGED = (
    f"SELECT cell_id, student_id FROM {_OWNED} WHERE needs_manual_grade AND cell_id IN :cells"
)
_SET_GRADE = "UPDATE grade SET manual_score = :manual, needs_manual_grade = :flagged WHERE id = :id"
_SET_COMMENT = "UPDATE comment SET manual_comment = :text WHERE id = :id"


@dataclass(frozen=True)
class Entry:
    """One student's mark and comment. The ids are the gradebook's, which are random."""

    student: str
    submission_id: str
    notebook_id: str
    grade_id: str
    comment_id: str | None
    comment: str
    mark: Mark


class CellMarks:
    """`commented` is the nbgrader id of the answer that takes the comment. The caller commits."""

    def __init__(self, store: MarkStore, cell: GradedCell, commented: str) -> None:
        self._store, self._cell = store, cell
        self._id = next(key for key, each in store.graded.items() if each.key == cell.key)
        answers = (
            key for key, each in store.commented.items() if each == (cell.notebook, commented)
        )
        self._ids = {"cell": self._id, "commented": next(answers, "")}

    @property
    def rubric(self) -> Rubric | None:
        """Returns None until somebody has used or changed the one in `source/`."""
        return self._store.rubrics.rubrics.get(self._id)

    def read(self, submission_id: str | None = None) -> list[Entry]:
        """In an order that says nothing of names. For a whole class, no hold has its cause."""
        store, alone = self._store, submission_id is not None
        rows = store.db.rows(_ONE if alone else _ALL, submission=submission_id, **self._ids)
        grounds = store.rubrics.read([row[3] for row in rows] if alone else None, [self._id])
        entries = []
        for student, whole, part, grade, comment_id, comment, auto, manual, extra, flagged in rows:
            mark = Mark(auto, manual, extra, bool(flagged))
            if grade in grounds:
                mark = store.rubrics.completed(mark, self._id, grounds[grade])
            if mark.flagged:
                note = self.note(student) if alone or mark.manual is not None else NO_NOTE
                mark = mark.explained(self._cell.id, note)
            entries.append(Entry(student, whole, part, grade, comment_id, comment or "", mark))
        return entries

    def note(self, student: str) -> Note:
        record = records.read_record(self._store.course, self._store.assignment, student)
        return record.note(self._cell.key) if record else NO_NOTE

    def write_marks(self, changes: Iterable[tuple[Entry, Mark]]) -> None:
        marks = {entry.grade_id: mark for entry, mark in changes}
        self._store.rubrics.write_marks(self._id, marks)
        values = [
            {"id": grade, "manual": mark.manual, "flagged": mark.flagged}
            for grade, mark in marks.items()
        ]
        self._store.db.run(_SET_GRADE, values)

    def write_comment(self, entry: Entry, text: str) -> None:
        self._store.db.run(_SET_COMMENT, [{"id": entry.comment_id, "text": text or None}])

    def write_rubric(self, rubric: Rubric) -> None:
        self._store.rubrics.write_rubric(self._id, rubric)


def awaiting(store: MarkStore) -> list[tuple[CellKey, str]]:
    """The cell and the student of each mark that is missing or held."""
    rows = store.db.rows(_FLAGGED, cells=store.graded)
    return [(store.graded[cell].key, student) for cell, student in rows]
