"""Keep each student's folder in `feedback/` in step with the gradebook."""

import base64
import hashlib
import mimetypes
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from priorkit.course import files
from priorkit.course.feedback.nbgrader_pages import hide_tests, make_inert
from priorkit.course.feedback.page import Feedback, feedback_page
from priorkit.course.feedback.tasks import Cell, Notebook, read_notebook
from priorkit.course.gradebook import records
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.layout import Course, Stage
from priorkit.course.submissions.folders import EXCHANGE_FILES
from priorkit.course.submissions.receipts import read_receipt
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from priorkit.course.feedback.course_template import CourseTemplate

# Under unmodified nbgrader, a student's code can write any outputs at all.
UNSHOWABLE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Pages:
    """One assignment's feedback. It needs no plugin, and runs nobody's code."""

    def __init__(self, course: Course, assignment: str) -> None:
        self._course, self.assignment = course, assignment

    def existing(self, step: Stage, stored: SubmissionMarks) -> dict[str, Path]:
        """A student's autograded notebooks or feedback pages, by the notebook's name."""
        folder = self._course.folder(step, self.assignment, stored.student)
        suffix = ".html" if step == "feedback" else ".ipynb"
        paths = {name: folder / f"{name}{suffix}" for name in sorted(stored.notebooks)}
        return {name: path for name, path in paths.items() if path.is_file()}

    def refresh(self, record: Record, stored: SubmissionMarks, force: bool = False) -> Record:
        """Returns `record` itself if its pages are already current."""
        current = record.shown == stored.shown and record.feedback == self.digest(stored)
        if current and not force:
            return record
        self.write(self.autograded(stored, record), stored)
        record = replace(record, shown=stored.shown, feedback=self.digest(stored))
        records.write_record(self._course, self.assignment, record)
        return record

    def refresh_from_nbgrader(self, stored: SubmissionMarks) -> bool:
        """For work that unmodified nbgrader graded. Says whether the pages changed."""
        before = self.digest(stored)
        self.write(self.autograded(stored, None), stored)
        return self.digest(stored) != before

    def digest(self, stored: SubmissionMarks) -> str:
        """The digest of the pages as they are now, which something else may have replaced."""
        folder = self._course.folder("feedback", self.assignment, stored.student)
        beside = bytes((folder / name).exists() for name in [*self._beside, *EXCHANGE_FILES])
        return files.digest(self.existing("feedback", stored), start=beside)

    def write(self, notebooks: Mapping[str, Notebook], stored: SubmissionMarks) -> None:
        if not notebooks:
            return
        course, assignment, student = self._course, self.assignment, stored.student
        folder = course.folder("feedback", assignment, student)
        for name, notebook in notebooks.items():
            page = self.render(self.feedback(name, notebook, stored))
            files.write_text(folder / f"{name}.html", page)
        graded = course.folder("autograded", assignment, student)
        exchange = {name: graded / name for name in EXCHANGE_FILES if (graded / name).is_file()}
        files.copy_into(folder, self._beside | exchange)
        # `nbgrader release_feedback` stops at the first student without these two.
        secret = hashlib.sha256(f"{course.seed()} {assignment} {student}".encode())
        for name, text in zip(EXCHANGE_FILES, ("", secret.hexdigest()), strict=True):
            if name not in exchange:
                files.write_text(folder / name, text)
        course.set_permissions("feedback", assignment, student)

    def feedback(self, name: str, notebook: Notebook, stored: SubmissionMarks) -> Feedback:
        settings = self._course.settings.assignments.get(self.assignment)
        title = settings.title if settings else self.assignment
        return Feedback(title, self._whose(stored), name, notebook, stored)

    def render(self, feedback: Feedback) -> str:
        if self._template:
            return self._template.page(feedback, self.assignment)
        return feedback_page(feedback, self.pictures)

    def autograded(self, stored: SubmissionMarks, record: Record | None) -> dict[str, Notebook]:
        """A student's graded notebooks, fit to show."""
        paths = self.existing("autograded", stored)
        return {name: self.fit_to_show(path, record) for name, path in paths.items()}

    def fit_to_show(self, path: Path, record: Record | None) -> Notebook:
        notebook, released = read_notebook(path), self.released.get(path.stem, [])
        # nbgrader may have graded it again since the record was written.
        if released or record is None:
            hide_tests(notebook["cells"], released)
        if record is None:
            make_inert(notebook["cells"], released)
        return notebook

    @cached_property
    def released(self) -> dict[str, list[Cell]]:
        paths = self._course.folder("release", self.assignment).glob("*.ipynb")
        return {path.stem: read_notebook(path)["cells"] for path in paths}

    @cached_property
    def pictures(self) -> dict[str, dict[str, str]]:
        """The instructor's pictures that the text names, in the form of a cell's attachments."""
        kinds = {name: mimetypes.guess_type(name)[0] or "" for name in self._illustrations}
        return {
            name: {kinds[name]: base64.b64encode(path.read_bytes()).decode()}
            for name, path in self._illustrations.items()
            if kinds[name].startswith("image/")
        }

    def _whose(self, stored: SubmissionMarks) -> str:
        members: tuple[str, ...] = ()
        with suppress(PriorkitError):  # A damaged receipt is for `export` to report.
            folder = self._course.folder("submitted", self.assignment, stored.student)
            members = receipt.members if (receipt := read_receipt(folder)) else ()
        name = stored.name or stored.student
        return f"{name} ({', '.join(members)})" if members else name

    @cached_property
    def _template(self) -> "CourseTemplate | None":
        if not _has_own_template(self._course):
            return None
        from priorkit.course.feedback.course_template import CourseTemplate

        return CourseTemplate(self._course)

    @cached_property
    def _beside(self) -> dict[str, Path]:
        """A course's own template shows the instructor's files from beside the page."""
        return self._illustrations if _has_own_template(self._course) else {}

    @cached_property
    def _illustrations(self) -> dict[str, Path]:
        """The instructor's files that the assignment's text names."""
        cells = (cell for notebook in self.released.values() for cell in notebook)
        prose = unquote("".join(cell["source"] for cell in cells if cell["cell_type"] != "code"))
        named = self._course.support_files(self.assignment)
        return {name: path for name, path in named.items() if name in prose}


def why_no_feedback(pages: Pages, record: Record | None, stored: SubmissionMarks) -> str:
    """It is empty if there is a graded notebook to show."""
    advice = f"Run `priorkit grade {pages.assignment}`."
    if record and record.interrupted:
        return f"Grading was interrupted. {advice}"
    if record and not record.graded:
        return "No notebook could be read."
    if not stored.rows or not pages.existing("autograded", stored):
        return f"Not graded. {advice}"
    return ""


def _has_own_template(course: Course) -> bool:
    """nbgrader's commands add the settings for its stock template, which do not count."""
    settings = {**course.config.TemplateExporter, **course.config.HTMLExporter}
    folders = settings.get("extra_template_basedirs", [])
    return (
        settings.get("template_name", "feedback") != "feedback"
        or not settings.keys().isdisjoint(["template_file", "raw_template", "template_paths"])
        or not isinstance(folders, list | tuple)  # It was set by `append`.
        or not all(Path(each).match("server_extensions/formgrader/templates") for each in folders)
    )
