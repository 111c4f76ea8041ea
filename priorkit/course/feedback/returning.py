"""Feedback to send to students. It is made afresh, so it is never out of date."""

from collections.abc import Iterable, Iterator
from typing import Literal

from priorkit.course.feedback.as_notebook import feedback_notebook
from priorkit.course.feedback.pages import UNSHOWABLE, Pages, why_no_feedback
from priorkit.course.gradebook import records
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.layout import Course
from priorkit.course.lock import reading_lock
from priorkit.errors import PriorkitError

Form = Literal["page", "notebook"]


def feedback_to_return(
    course: Course, assignment: str, students: Iterable[str], form: Form
) -> Iterator[tuple[str, dict[str, bytes] | str]]:
    """Each student, with a file for each notebook by its name, or else with why there is none.

    It holds the course's lock until it is exhausted, and changes nothing.
    """
    with reading_lock(course), course.database() as database:
        store, pages = MarkStore(database, assignment, course), Pages(course, assignment)
        render = pages.render if form == "page" else feedback_notebook
        submissions = store.read_all()
        for student in students:
            record = records.read_record(course, assignment, student)
            stored = submissions.get(student) or store.read(student, record)
            made: dict[str, bytes] | str = why_no_feedback(pages, record, stored)
            if not made:
                stored.explain(record)
                store.late_policy.apply(stored, keep=True)
                try:
                    made = {
                        name: render(pages.feedback(name, notebook, stored)).encode()
                        for name, notebook in pages.autograded(stored, record).items()
                    }
                except (PriorkitError, *UNSHOWABLE) as error:
                    made = f"The graded notebook cannot be shown ({error!r})."
            yield student, made
