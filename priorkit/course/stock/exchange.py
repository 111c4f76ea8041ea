"""`nbgrader release_feedback`, and its buttons in formgrader."""

from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeReleaseFeedback

from priorkit.course.feedback.refresh import refresh_feedback
from priorkit.course.stock.courses import course_of
from priorkit.errors import PriorkitError


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Releases pages that are up to date, or says where they are in a course with no exchange."""

    refused = False

    def fail(self, message: str) -> None:
        self.refused = True
        super().fail(message)

    def start(self) -> Any:
        assignment = self.coursedir.assignment_id
        try:
            course = course_of(self, self.coursedir)
            refresh_feedback(course, assignment)
        except (PriorkitError, OSError) as error:
            self.fail(str(error))
        if not Path(self.root).is_dir():
            self.fail(
                f"Nothing was released, as there is no nbgrader exchange at {self.root}. "
                f"Each student's page is in {course.folder('feedback', assignment, 'STUDENT')}: "
                "return it through your LMS."
            )
        return super().start()
