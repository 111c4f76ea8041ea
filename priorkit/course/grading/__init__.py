"""`priorkit grade`. It imports the rest late, so that the launcher can warm up meanwhile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.course.sandbox.launcher import Launcher
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from priorkit.course.grading.summary import GradingSummary
    from priorkit.course.layout import Course


def grade_assignment(
    course: "Course",
    name: str,
    *,
    jobs: int | None = None,
    students: Sequence[str] | None = None,
    confined: bool = True,
    force: bool = False,
    progress: bool = False,
) -> "GradingSummary":
    """Grade what has changed in `submitted/`, into the gradebook, `autograded/` and `feedback/`.

    Args:
        jobs: How many submissions to run at once; by default, one for each core.
        students: Only these students' ids.
        confined: False runs students' code with all of your own rights.
        force: Grade unchanged submissions too.
        progress: Show a progress bar on the terminal.
    """
    if confined and (fault := confinement_fault()):
        raise PriorkitError(
            f"Students' code cannot be confined here: {fault}. Grade on a current Linux, or add "
            "--unconfined to let that code do whatever you can do on this machine."
        )
    with Launcher() as launcher:
        from priorkit.course.grading.grade_class import GradingRun

        return GradingRun(course, name, launcher, confined).grade(students, jobs, force, progress)
