"""Bring late penalties and feedback pages up to date with the gradebook, grading nothing."""

from collections import defaultdict
from collections.abc import Sequence

from priorkit.course.feedback.pages import UNSHOWABLE, Pages, why_no_feedback
from priorkit.course.gradebook import records
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.layout import Course
from priorkit.course.lock import course_lock
from priorkit.course.submissions.folders import id_fault
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable, some

_WRITTEN, _CURRENT = "written", "already up to date"
_NAMED = 8


def refresh_feedback(
    course: Course, assignment: str, students: Sequence[str] | None = None, force: bool = False
) -> str:
    """It says what was done, and who was passed over."""
    course.require(assignment)
    outcomes = defaultdict(list)
    with course_lock(course), course.database() as database:
        mark_store, pages = MarkStore(database, assignment, course), Pages(course, assignment)
        for student in students or sorted(mark_store.read_all()):
            outcomes[_refresh_one(mark_store, pages, student, force)].append(student)
    written, current = len(outcomes.pop(_WRITTEN, [])), len(outcomes.pop(_CURRENT, []))
    lines = [f"{assignment}: feedback {_WRITTEN} for {written}, {_CURRENT} for {current}."]
    lines += [f"Passed over {some(who, _NAMED)}: {why}" for why, who in outcomes.items()]
    return "\n".join(map(printable, lines))


def _refresh_one(mark_store: MarkStore, pages: Pages, student: str, force: bool) -> str:
    course, assignment = mark_store.course, mark_store.assignment
    if fault := id_fault(student):
        return f"The folder's name {fault}. Rename it."
    record = records.read_record(course, assignment, student)
    stored = mark_store.read(student, record)
    if why := why_no_feedback(pages, record, stored):
        return why
    advice = f"Run `priorkit grade {assignment}`."
    mark_store.save(stored, keep_penalties=True)
    try:
        if record:
            return _CURRENT if pages.refresh(record, stored, force) is record else _WRITTEN
        return _WRITTEN if pages.refresh_from_nbgrader(stored) or force else _CURRENT
    except PriorkitError as error:
        return f"{error} {advice}"
    except UNSHOWABLE as error:
        return f"The graded notebook cannot be shown ({error!r}). {advice}"
