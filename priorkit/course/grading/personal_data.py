"""Give each submission the data for its id, and say when that id needs a look."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from priorkit.course.database import Database
from priorkit.course.gradebook.records import Record
from priorkit.course.grading.assignment import CaseSets, ReleasedAssignment
from priorkit.course.sandbox.session import Sandbox
from priorkit.course.submissions.receipts import read_receipt
from priorkit.course.submissions.released_notebook import ReleasedNotebook
from priorkit.course.submissions.student_id import NOT_THEIRS, is_one_of
from priorkit.errors import GraderError, PriorkitError
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.case_studies.key import CaseKey


def case_keys(assignment: ReleasedAssignment, released: ReleasedNotebook) -> list[CaseKey]:
    sets = (assignment.case_sets[check.exercise] for check in released.checks)
    keys = (each.public.key for each in sets if isinstance(each, CaseSets))
    return [key for key in keys if isinstance(key, CaseKey)]


def with_data(sandbox: Sandbox, keys: Iterable[CaseKey], student_id: str) -> Sandbox:
    """The student's process has no plugin and no key, so it is sent their data alone."""
    forms = {}
    for key in keys:
        try:
            forms[key.exercise] = key.form(student_id)
        except GraderError:  # The judge meets the same error, and reports it.
            forms[key.exercise] = key.form("")
    return replace(sandbox, start=replace(sandbox.start, case_data=codec.dumps(forms)))


class KnownIds:
    """All that the roster and the LMS call each student."""

    def __init__(self, database: Database) -> None:
        rows = database.rows("SELECT id, first_name, last_name, email, lms_user_id FROM student")
        self._roster = {
            who: [f"{first or ''} {last or ''}".strip(), *others]
            for who, first, last, *others in rows
        }

    def of(self, student: str, folder: Path) -> list[str]:
        known = [student, *self._roster.get(student, ())]
        # Collecting and exporting report a damaged receipt, which need not stop grading.
        with suppress(PriorkitError):
            if receipt := read_receipt(folder):
                known += [receipt.submitter.name, receipt.submitter.number, *receipt.other_ids]
        return list(filter(None, known))

    def now_explain(self, record: Record, folder: Path) -> bool:
        """Whether the roster has since learnt an id for which a submission was listed."""
        if not any(NOT_THEIRS in line for line in record.attention):
            return False
        known = self.of(record.student, folder)
        return any(is_one_of(each.student_id, known) for each in record.reports)
