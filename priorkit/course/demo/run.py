"""`priorkit demo`: a whole course, with a simulated class that is really graded."""

from collections.abc import Iterator
from pathlib import Path

from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import simulate_class
from priorkit.course.gradebook.records import Record
from priorkit.course.grading import grade_assignment
from priorkit.course.layout import Course
from priorkit.course.report import write_report
from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching.judging.verdict import LOOKS
from priorkit.toolkit.wording import counted

_MOST_ROWS = 20


def free_folder() -> Path:
    """`priorkit-demo`, numbered if an earlier demo is there."""
    folder, number = Path("priorkit-demo"), 1
    while folder.exists():
        number += 1
        folder = Path(f"priorkit-demo-{number}")
    return folder


def run_demo(folder: Path, unit: str, students: int, copiers: int = 0) -> Iterator[str]:
    """Yields what to tell the user as each step ends."""
    if folder.exists() and any(folder.iterdir()):
        raise PriorkitError(
            f"{folder} is not empty, and simulated students must not mix with real work. "
            "Name a new folder."
        )
    private = installed().unit(unit).unit.private
    init_course(folder, [unit] if private else None)
    course = Course(folder.resolve())
    yield f"Made a course in {folder}."
    simulate_class(course, unit, students, copiers=copiers)
    yield f"Grading the {unit} assignment of {counted(students, 'simulated student')}."
    # Only the plugins' own code runs here, so it may run unconfined where it has to.
    summary = grade_assignment(course, unit, confined=confinement_fault() is None, progress=True)
    rows = [_row(record) for _, record in sorted(summary.records.items())]
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS:] = [f"and {len(rows) - _MOST_ROWS} more"]
    yield "\n".join(["", *rows, ""])
    yield "Written answers are left for the instructor to mark, and are not counted above."
    yield f"Each student's feedback is in {folder / 'feedback'}."
    yield f"The class on one page: {write_report(course, unit).as_uri()}"


def _row(record: Record) -> str:
    if not record.graded:
        return f"{record.student}  not graded: {' '.join(record.attention)}"
    marks = " ".join(LOOKS[verdict.status][0] for verdict in record.reports)
    score = sum(verdict.score or 0.0 for verdict in record.reports)
    points = sum(verdict.points for verdict in record.reports)
    return f"{record.student}  {marks}  {score:5.2f} / {points:g}"
