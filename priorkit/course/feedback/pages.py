"""Keep each student's folder in `feedback/` in step with the gradebook."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.utils import find_all_files

from priorkit.course import files, records
from priorkit.course.feedback.nbgrader_pages import make_fit_to_show
from priorkit.course.feedback.render import Feedback
from priorkit.course.gradebook.write_marks import Entry
from priorkit.course.layout import Course, Step
from priorkit.course.records import Record
from priorkit.course.submissions.find_notebooks import EXCHANGE_FILES


class Pages:
    """One assignment's feedback. It needs no plugin, and runs nobody's code."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self._assignment = course, assignment

    def existing(self, step: Step, student: str, entry: Entry) -> dict[str, Path]:
        """A student's autograded notebooks or feedback pages, by the notebook's name."""
        folder = self._course.folder(step, self._assignment, student)
        suffix = ".html" if step == "feedback" else ".ipynb"
        paths = {name: folder / f"{name}{suffix}" for name in sorted(entry.sheets)}
        return {name: path for name, path in paths.items() if path.is_file()}

    def refresh(self, record: Record, entry: Entry, force: bool = False) -> Record:
        """Returns `record` itself if its pages are already current."""
        student = record.student
        if not force and (record.shown, record.feedback) == (
            entry.shown,
            self.digest(student, entry),
        ):
            return record
        self.write(student, self._autograded(student, entry), entry)
        record = replace(record, shown=entry.shown, feedback=self.digest(student, entry))
        records.write_record(self._course, self._assignment, record)
        return record

    def refresh_foreign(self, student: str, entry: Entry) -> bool:
        """For work that unmodified nbgrader graded. Says whether the pages changed."""
        before, notebooks = self.digest(student, entry), self._autograded(student, entry)
        for name, notebook in notebooks.items():
            make_fit_to_show(notebook, self._released.get(name) or new_notebook())
        self.write(student, notebooks, entry)
        return self.digest(student, entry) != before

    def digest(self, student: str, entry: Entry) -> str:
        """Of the pages as they are now, which something else may have replaced."""
        total = hashlib.sha256()
        for path in self.existing("feedback", student, entry).values():
            total.update(path.read_bytes())
        folder = self._course.folder("feedback", self._assignment, student)
        beside = [*self._illustrations, *EXCHANGE_FILES]
        total.update(bytes((folder / name).exists() for name in beside))
        return total.hexdigest()

    def write(self, student: str, notebooks: Mapping[str, NotebookNode], entry: Entry) -> None:
        if not notebooks:
            return
        course, assignment = self._course, self._assignment
        folder = course.folder("feedback", assignment, student)
        for name, notebook in notebooks.items():
            page = self._feedback.page(student, assignment, name, notebook, entry.sheets[name])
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

    def _autograded(self, student: str, entry: Entry) -> dict[str, NotebookNode]:
        paths = self.existing("autograded", student, entry)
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
        course = self._course
        cells = (cell for notebook in self._released.values() for cell in notebook.cells)
        prose = "".join(cell.source for cell in cells if cell.cell_type != "code")
        source = course.folder("source", self._assignment)
        found = map(Path, find_all_files(str(source), [*course.directory.ignore, "*.ipynb"]))
        named = {path.relative_to(source).as_posix(): path for path in sorted(found)}
        return {name: path for name, path in named.items() if name in prose}
