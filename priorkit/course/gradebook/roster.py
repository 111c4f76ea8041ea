"""The course's students, as the gradebook lists them."""

from collections.abc import Mapping
from dataclasses import dataclass

from nbgrader import api

from priorkit.course.submissions.receipts import Submitter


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


def read_roster(gradebook: api.Gradebook) -> dict[str, Student]:
    kind = api.Student
    columns = (kind.id, kind.first_name, kind.last_name, kind.email, kind.lms_user_id)
    rows = gradebook.db.query(*columns)
    return {row[0]: Student(*(value or "" for value in row)) for row in rows}


def enrol(gradebook: api.Gradebook, submitters: Mapping[str, Submitter]) -> None:
    """Add the new students and fill in blanks. What the instructor has entered stays."""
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
    gradebook.db.bulk_insert_mappings(api.Student, new)
    gradebook.db.bulk_update_mappings(api.Student, changed)
    gradebook.db.commit()
