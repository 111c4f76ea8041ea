"""`priorkit grade`. Importing this is cheap: the student's process does so too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from priorkit.course.grading.summary import Summary
    from priorkit.course.layout import Course

__all__ = ["confinement_fault", "grade_assignment", "refresh_feedback"]


def grade_assignment(
    course: "Course",
    name: str,
    *,
    jobs: int | None = None,
    students: Sequence[str] | None = None,
    confined: bool = True,
    force: bool = False,
    progress: bool = False,
) -> "Summary":
    """Grade what has changed in `submitted/`, into the gradebook, `autograded/` and `feedback/`.

    Args:
        jobs: How many submissions to run at once; by default, one for each core.
        students: Only these students' ids.
        confined: False runs students' code with all of your own rights.
        force: Grade unchanged submissions too.
        progress: Show a progress bar on the terminal.
    """
    from priorkit.course.sandbox.launcher import Launcher

    if confined and (fault := confinement_fault()):
        raise PriorkitError(
            f"Students' code cannot be confined here: {fault}. Grade on a current Linux, or add "
            "--unconfined to let that code do whatever you can do on this machine."
        )
    with Launcher() as launcher:
        from priorkit.course.grading.grade_class import (
            Run,  # slow to import, so the launcher goes first
        )

        return Run(course, name, launcher, confined).grade(students, jobs, force, progress)


def refresh_feedback(
    course: "Course", assignment: str, students: Sequence[str] | None = None, force: bool = False
) -> str:
    """Bring late penalties and feedback pages up to date, running no code. Says what was done."""
    from priorkit.course.feedback.refresh import refresh

    return refresh(course, assignment, students, force)
