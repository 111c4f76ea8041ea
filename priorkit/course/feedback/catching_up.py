"""The class report and the export leave no feedback page that contradicts them."""

from priorkit.course.feedback.refresh import refresh_feedback
from priorkit.course.gradebook.class_marks import ClassMarks
from priorkit.course.layout import Course
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import some


def catch_feedback_up(course: Course, marks: ClassMarks) -> str:
    """Write again the pages that show other marks than these. Says what came of it, if any did."""
    if not (stale := marks.stale):
        return ""
    try:
        return refresh_feedback(course, marks.assignment, stale)
    except (OSError, PriorkitError) as error:
        return (
            f"The feedback of {some(stale)} shows earlier marks, and could not be written "
            f"again ({error}). Where that can be done, run `priorkit grade {marks.assignment}`."
        )
