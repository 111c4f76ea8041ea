"""`priorkit grade`. It imports the rest late, so that the launcher can warm up meanwhile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.course.sandbox.launcher import Launcher
from priorkit.errors import PriorkitError

if TYPE_CHECKING:
    from priorkit.course.grading.summary import GradingSummary
    from priorkit.course.layout import Course
    from priorkit.course.sandbox.container.launcher import ContainerLauncher

ADD_THE_FLAG = "add --unconfined"


def grade_assignment(
    course: "Course",
    name: str,
    *,
    jobs: int | None = None,
    students: Sequence[str] | None = None,
    confined: bool = True,
    container: bool = False,
    force: bool = False,
    progress: bool = False,
) -> "GradingSummary":
    """Grade what has changed in `submitted/`, into the gradebook, `autograded/` and `feedback/`.

    Args:
        jobs: How many submissions to run at once; by default, one for each core.
        students: Only these students' ids.
        confined: False runs students' code with all of your own rights.
        container: Run it in Docker or Podman, also where this machine could confine it.
        force: Grade unchanged submissions too.
        progress: Show a progress bar on the terminal.
    """
    with _launcher(course, confined, container) as launcher:
        from priorkit.course.grading.grade_class import GradingRun

        return GradingRun(course, name, launcher, confined).grade(students, jobs, force, progress)


def _launcher(course: "Course", confined: bool, container: bool) -> "Launcher | ContainerLauncher":
    """Nothing falls back to running unconfined."""
    fault = confinement_fault() if confined else None
    if not (container or fault):
        return Launcher()
    from priorkit.course.sandbox.container.engine import installed_engines, running_engine
    from priorkit.course.sandbox.container.launcher import ContainerLauncher

    settings = course.settings.container
    if not (container or settings.engine or installed_engines(settings.engine)):
        raise PriorkitError(
            f"Students' code cannot be confined here ({fault}), so install Docker or Podman, or "
            f"{ADD_THE_FLAG} to let that code do whatever you can do on this machine."
        )
    return ContainerLauncher(running_engine(settings.engine), settings)
