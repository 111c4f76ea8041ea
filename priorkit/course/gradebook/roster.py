"""The course's students, as the gradebook lists them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from priorkit.course.submissions.receipts import Submitter

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


@dataclass(frozen=True)
class Student:
    """`lms_id` is the Canvas user id."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def read_roster(gradebook: "Gradebook") -> dict[str, Student]:
    from nbgrader.api import Student as Row

    rows = gradebook.db.query(Row.id, Row.first_name, Row.last_name, Row.email, Row.lms_user_id)
    return {row[0]: Student(*(value or "" for value in row)) for row in rows}


def enrol(gradebook: "Gradebook", submitters: Mapping[str, Submitter]) -> None:
    """Add the new students and fill in blanks. What the instructor has entered stays."""
    from nbgrader.api import Student as Row

    roster = read_roster(gradebook)
    new, changed = [], []
    for student, submitter in submitters.items():
        known = roster.get(student, Student(student))
        row: dict[str, str | None] = {}
        if not known.name and submitter.name and submitter.name != student:
            first, _, last = submitter.name.rpartition(" ")
            row |= {"first_name": first[:128] or None, "last_name": last[:128]}
        if not known.lms_id and submitter.layout == "canvas" and not submitter.anonymous:
            row["lms_user_id"] = submitter.number
        if student not in roster:
            new.append({"id": student, **row})
        elif row:
            changed.append({"id": student, **row})
    gradebook.db.bulk_insert_mappings(Row, new)
    gradebook.db.bulk_update_mappings(Row, changed)
    gradebook.db.commit()
