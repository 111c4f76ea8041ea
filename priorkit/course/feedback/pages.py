"""Keep each student's folder in `feedback/` in step with the gradebook."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from priorkit.course import files
from priorkit.course.feedback.nbgrader_pages import make_fit_to_show
from priorkit.course.feedback.render import Feedback
from priorkit.course.gradebook import records
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.layout import Course, Stage
from priorkit.course.submissions.folders import EXCHANGE_FILES


class Pages:
    """One assignment's feedback. It needs no plugin, and runs nobody's code."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment

    def existing(self, step: Stage, stored: SubmissionMarks) -> dict[str, Path]:
        """A student's autograded notebooks or feedback pages, by the notebook's name."""
        folder = self._course.folder(step, self._assignment, stored.student)
        suffix = ".html" if step == "feedback" else ".ipynb"
        paths = {name: folder / f"{name}{suffix}" for name in sorted(stored.notebooks)}
        return {name: path for name, path in paths.items() if path.is_file()}

    def refresh(self, record: Record, stored: SubmissionMarks, force: bool = False) -> Record:
        """Returns `record` itself if its pages are already current."""
        current = record.shown == stored.shown and record.feedback == self.digest(stored)
        if current and not force:
            return record
        self.write(self._autograded(stored), stored)
        record = replace(record, shown=stored.shown, feedback=self.digest(stored))
        records.write_record(self._course, self._assignment, record)
        return record

    def refresh_from_nbgrader(self, stored: SubmissionMarks) -> bool:
        """For work that unmodified nbgrader graded. Says whether the pages changed."""
        before, notebooks = self.digest(stored), self._autograded(stored)
        for name, notebook in notebooks.items():
            make_fit_to_show(notebook, self._released.get(name) or new_notebook())
        self.write(notebooks, stored)
        return self.digest(stored) != before

    def digest(self, stored: SubmissionMarks) -> str:
        """The digest of the pages as they are now, which something else may have replaced."""
        folder = self._course.folder("feedback", self._assignment, stored.student)
        beside = bytes((folder / name).exists() for name in [*self._illustrations, *EXCHANGE_FILES])
        return files.digest(self.existing("feedback", stored), start=beside)

    def write(self, notebooks: Mapping[str, NotebookNode], stored: SubmissionMarks) -> None:
        if not notebooks:
            return
        course, assignment, student = self._course, self._assignment, stored.student
        folder = course.folder("feedback", assignment, student)
        for name, notebook in notebooks.items():
            page = self._feedback.page(student, assignment, name, notebook, stored.notebooks[name])
            files.write_text(folder / f"{name}.html", page)
        graded = course.folder("autograded", assignment, student)
        exchange = {name: graded / name for name in EXCHANGE_FILES if (graded / name).is_file()}
        files.copy_into(folder, self._illustrations | exchange)
        # `nbgrader release_feedback` stops at the first student without these two.
        secret = hashlib.sha256(f"{course.seed()} {assignment} {student}".encode())
        for name, text in zip(EXCHANGE_FILES, ("", secret.hexdigest()), strict=True):
            if name not in exchange:
                files.write_text(folder / name, text)
        self._feedback.converter.set_permissions(assignment, student)

    def _autograded(self, stored: SubmissionMarks) -> dict[str, NotebookNode]:
        paths = self.existing("autograded", stored)
        return {name: files.read_notebook(path) for name, path in paths.items()}

    @cached_property
    def _released(self) -> dict[str, NotebookNode]:
        paths = self._course.folder("release", self._assignment).glob("*.ipynb")
        return {path.stem: files.read_notebook(path) for path in paths}

    @cached_property
    def _feedback(self) -> Feedback:
        return Feedback(self._course)

    @cached_property
    def _illustrations(self) -> dict[str, Path]:
        """The instructor's files that the assignment's text names."""
        cells = (cell for notebook in self._released.values() for cell in notebook.cells)
        prose = "".join(cell.source for cell in cells if cell.cell_type != "code")
        named = self._course.support_files(self._assignment)
        return {name: path for name, path in named.items() if name in prose}
