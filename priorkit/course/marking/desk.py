"""One assignment, open for marking. The page and the spreadsheet both work through this."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from priorkit.course.feedback.pages import UNSHOWABLE, Pages
from priorkit.course.feedback.tasks import Cell, read_notebook
from priorkit.course.gradebook import records
from priorkit.course.gradebook.cell_marks import CellMarks, Entry
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import Mark
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.layout import Course, Stage
from priorkit.course.lock import course_lock
from priorkit.course.marking.changes import Refused
from priorkit.course.marking.questions import Question, read_questions
from priorkit.course.marking.work import Work, work_for
from priorkit.errors import PriorkitError


class Desk:
    """Several threads may use it. It keeps no marks, as others change them at any time."""

    def __init__(self, course: Course, assignment: str) -> None:
        course.require(assignment)
        self.course, self.assignment = course, assignment
        self.pages = Pages(course, assignment)
        self._readable: set[tuple[str, str]] = set()
        self._stamp = self._files_stamp()
        paths = self._notebooks("source")
        sources = self.pages.released | {path.stem: read_notebook(path)["cells"] for path in paths}
        with self.opened() as store:
            self.questions = {each.name: each for each in read_questions(store.cells, sources)}
        if not self.questions:
            raise PriorkitError(f"{assignment} carries no points.")

    @property
    def is_out_of_date(self) -> bool:
        return self._stamp != self._files_stamp()

    @contextmanager
    def opened(self, to_change: bool = False, patience: float | None = None) -> Iterator[MarkStore]:
        """Changes are saved together at the end, or not at all.

        They wait for the course's lock, or grading could take a mark of old work for one of new.
        """
        lock = course_lock(self.course, patience) if to_change else nullcontext()
        with lock, self.course.database() as database:
            yield MarkStore(database, self.assignment, self.course)
            database.commit()

    def marks(self, store: MarkStore, question: Question) -> CellMarks:
        return CellMarks(store, question.cell, question.commented)

    def rubric(self, marks: CellMarks, question: Question) -> Rubric:
        """Once it has been used, a change in `source/` alters no mark until a marker accepts it."""
        return marks.rubric or question.rubric

    def entries(self, marks: CellMarks, question: Question) -> list[Entry]:
        """The class, less those who have nothing to show."""
        notebook = question.cell.notebook
        return [
            each
            for each in marks.read()
            if each.mark.score is not None or self.has_notebook(each.student, notebook)
        ]

    def has_notebook(self, student: str, notebook: str) -> bool:
        if (student, notebook) not in self._readable and self._path(student, notebook).is_file():
            self._readable.add((student, notebook))
        return (student, notebook) in self._readable

    def graded(self, student: str, question: Question) -> tuple[list[Cell], Work]:
        """The notebook's cells as they were graded, and the work that this question is about."""
        notebook = question.cell.notebook
        record = records.read_record(self.course, self.assignment, student)
        if record and record.interrupted:
            raise Refused("This submission is being graded, or its grading was interrupted.")
        if not (path := self._path(student, notebook)).is_file():
            raise Refused("This submission has no graded notebook.")
        try:
            cells = self.pages.fit_to_show(path, record)["cells"]
        except UNSHOWABLE as error:
            raise Refused(f"The graded notebook cannot be shown ({error!r}).") from error
        misplaced = bool(question.cell.written and record and record.note(question.cell.key).cause)
        return cells, work_for(question, cells, self.pages.released.get(notebook, []), misplaced)

    def give(self, marks: CellMarks, question: Question, entry: Entry, mark: Mark) -> None:
        if mark.criteria and marks.rubric is None:
            marks.write_rubric(question.rubric)
        marks.write_marks([(entry, mark)])

    def _path(self, student: str, notebook: str) -> Path:
        return self.course.folder("autograded", self.assignment, student) / f"{notebook}.ipynb"

    def _notebooks(self, *steps: Stage) -> list[Path]:
        folders = [self.course.folder(step, self.assignment) for step in steps]
        return sorted(path for folder in folders for path in folder.glob("*.ipynb"))

    def _files_stamp(self) -> list[tuple[Path, int]]:
        return [(path, path.stat().st_mtime_ns) for path in self._notebooks("source", "release")]
