"""The class report and the export leave no feedback page that contradicts them."""

from sqlalchemy.exc import DatabaseError

from priorkit.course.gradebook.class_marks import ClassMarks
from priorkit.course.grading import refresh_feedback
from priorkit.course.layout import Course
from priorkit.course.lists import some
from priorkit.errors import PriorkitError


def catch_feedback_up(course: Course, marks: ClassMarks) -> str:
    """Write again the pages that show other marks than these. Says what came of it, if any did."""
    if not marks.stale:
        return ""
    try:
        return refresh_feedback(course, marks.assignment, marks.stale)
    except (OSError, DatabaseError, PriorkitError) as error:
        cause = error.orig if isinstance(error, DatabaseError) else error
        return (
            f"The feedback of {some(marks.stale)} shows earlier marks, and could not be written "
            f"again ({cause}). Where that can be done, run `priorkit grade {marks.assignment}`."
        )
