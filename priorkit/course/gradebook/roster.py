"""The course's students, as the gradebook lists them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from priorkit.course.gradebook.people import People
from priorkit.course.layout import Course
from priorkit.course.names import as_student_id, slug, spellings, words
from priorkit.course.submissions.receipts import Receipt, Someone, Submitter, read_receipt

if TYPE_CHECKING:  # Grading uses this module, and would wait for SQLAlchemy.
    from nbgrader.api import Gradebook


@dataclass(frozen=True)
class Student:
    """`lms_id` is the LMS's user id. `member` is how a file of groups names the student."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""
    member: Someone | None = None

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def known_as(self, receipt: Receipt | None = None) -> Someone:
        handed_in_as = (receipt.submitter.user_id, *receipt.listed_ids) if receipt else ()
        ids = filter(None, (self.id, self.email, self.lms_id, *handed_in_as))
        return Someone(self.name or self.id, tuple(dict.fromkeys(ids)))


def read_roster(gradebook: "Gradebook") -> dict[str, Student]:
    from nbgrader import api

    kind = api.Student
    columns = (kind.id, kind.first_name, kind.last_name, kind.email, kind.lms_user_id)
    rows = gradebook.db.query(*columns)
    return {
        who: Student(who, first or "", last or "", email or "", lms_id or "")
        for who, first, last, email, lms_id in rows
    }


def is_one_off(course: Course, student: str) -> bool:
    """Whether an id stands for a group, or for someone who could not be told apart at the time."""
    folders = (course.folder("submitted", name, student) for name in course.settings.assignments)
    receipts = [receipt for folder in folders if (receipt := read_receipt(folder))]
    return bool(receipts) and all(receipt.one_off for receipt in receipts)


def members_of(
    receipts: Mapping[str, Receipt], roster: Mapping[str, Student]
) -> dict[str, list[Student]]:
    """For each group's submission, the other students whose mark it is, as the roster has them."""
    shared = [(owner, each) for owner in receipts for each in receipts[owner].shared_with]
    if not shared:
        return {}
    taken = {owner for owner, receipt in receipts.items() if not receipt.submitter.group}
    groups = {owner for owner in receipts.keys() - taken if receipts[owner].one_off}
    people = People({key: each.known_as() for key, each in roster.items() if key not in groups})
    fits = {member: people.find(member) for _, member in shared}
    claims = Counter(student for found in fits.values() for student in found)
    members: dict[str, list[Student]] = {}
    for owner, member in shared:
        found = fits[member]
        if len(found) == 1 and claims[found[0]] == 1 and found[0] not in taken:
            student = roster[found[0]]
        else:
            made = as_student_id((*member.ids, member.name)[0])
            made = f"{made}-{owner}" if made in roster or made in taken else made
            email = next((each for each in member.ids if "@" in each), "")
            student = Student(made, *_first_and_last(member.name), email)
        taken.add(student.id)
        members.setdefault(owner, []).append(replace(student, member=member))
    return members


def enrol(
    gradebook: "Gradebook", submitters: Mapping[str, Submitter], before: Mapping[str, Receipt]
) -> None:
    """Add the new students and fill in blanks. What the instructor has entered stays.

    `before` are the assignment's earlier receipts, whose names may have been stand-ins.
    """
    from nbgrader import api

    roster = read_roster(gradebook)
    new, changed = [], []
    for student, submitter in submitters.items():
        known = roster.get(student, Student(student))
        row: dict[str, str | None] = {}
        earlier = before.get(student)
        stood_in = earlier and earlier.one_off and earlier.submitter.name == known.name
        renamed = stood_in and submitter.layout != "folder"
        was_a_student = submitter.group and names_the_group(known, submitter)
        if (not known.name or renamed or was_a_student) and submitter.name not in ("", student):
            first, last = _first_and_last(submitter.name)
            row |= {"first_name": first or None, "last_name": last}
        # Brightspace's grade file goes by the roster's ids, so a match by name must stay a guess.
        guessed = submitter.layout == "brightspace" and student in roster
        if was_a_student or (submitter.user_id and not known.lms_id and not guessed):
            row["lms_user_id"] = submitter.user_id or None
        if student not in roster:
            new.append({"id": student, **row})
        elif row:
            changed.append({"id": student, **row})
    gradebook.db.bulk_insert_mappings(api.Student, new)
    gradebook.db.bulk_update_mappings(api.Student, changed)
    gradebook.db.commit()


def spaced_names(names: Mapping[str, str], roster: Mapping[str, Student]) -> dict[str, str]:
    """Those of `names` that the roster has only run together, as Canvas's download gives them."""
    return {
        student: name
        for student, name in names.items()
        if len(words(name)) > 1
        and roster[student].name.isalnum()
        and spellings(name) & spellings(roster[student].name)
    }


def rename(gradebook: "Gradebook", names: Mapping[str, str]) -> None:
    """`names` are by student id, as "Jane Doe" or "Doe, Jane"."""
    from nbgrader import api

    split = {student: _first_and_last(name) for student, name in names.items()}
    rows = [
        {"id": who, "first_name": first, "last_name": last} for who, (first, last) in split.items()
    ]
    gradebook.db.bulk_update_mappings(api.Student, rows)
    gradebook.db.commit()


def names_the_group(student: Student, group: Submitter) -> bool:
    """Whether a row of the roster was made from the group's name, and so is no person."""
    return bool(spellings(student.name or student.id) & spellings(slug(group.name)))


def _first_and_last(name: str) -> tuple[str, str]:
    last, comma, first = name.partition(", ")
    if not comma:
        first, _, last = name.rpartition(" ")
    return first[:128], last[:128]
