"""Bring late penalties and feedback pages up to date with the gradebook, grading nothing."""

from collections import defaultdict
from collections.abc import Sequence

from priorkit.course import records
from priorkit.course.feedback.pages import Pages
from priorkit.course.gradebook.write_marks import Ledger
from priorkit.course.grading.wording import printable
from priorkit.course.layout import Course
from priorkit.course.lists import some
from priorkit.course.lock import course_lock
from priorkit.errors import PriorkitError

_WRITTEN, _CURRENT = "written", "already up to date"
_NAMED = 8


def refresh(course: Course, assignment: str, students: Sequence[str] | None, force: bool) -> str:
    """Says what was done, and who was passed over."""
    course.require(assignment)
    outcomes = defaultdict(list)
    with course_lock(course), course.gradebook() as gradebook:
        ledger, pages = Ledger(gradebook, assignment, course), Pages(course, assignment)
        for student in students or ledger.students():
            outcomes[_refresh_one(course, assignment, ledger, pages, student, force)].append(
                student
            )
    written, current = len(outcomes.pop(_WRITTEN, [])), len(outcomes.pop(_CURRENT, []))
    lines = [f"{assignment}: feedback {_WRITTEN} for {written}, {_CURRENT} for {current}."]
    lines += [f"Passed over {some(who, _NAMED)}: {why}" for why, who in outcomes.items()]
    return "\n".join(map(printable, lines))


def _refresh_one(
    course: Course, assignment: str, ledger: Ledger, pages: Pages, student: str, force: bool
) -> str:
    if fault := records.id_fault(student):
        return f"The folder's name {fault}. Rename it."
    record = records.read_record(course, assignment, student)
    entry = ledger.read(student, record)
    advice = f"Run `priorkit grade {assignment}`."
    if record and record.interrupted:
        return f"Grading was interrupted. {advice}"
    if record and not record.graded:
        return "No notebook could be read."
    if entry.new or not pages.existing("autograded", student, entry):
        return f"Not graded. {advice}"
    ledger.save(student, entry, keep_penalties=True)
    try:
        if record:
            return _CURRENT if pages.refresh(record, entry, force) is record else _WRITTEN
        return _WRITTEN if pages.refresh_foreign(student, entry) or force else _CURRENT
    except PriorkitError as error:
        return f"{error} {advice}"
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # Under unmodified nbgrader, a student's code can write any outputs at all.
        return f"The graded notebook cannot be shown ({error!r}). {advice}"
