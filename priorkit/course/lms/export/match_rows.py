"""Which row of an LMS's file is which student's. Where that is in doubt, no row is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from priorkit.course.gradebook.class_marks import StudentResult
from priorkit.course.lms.export.numbers import plain_id
from priorkit.course.lms.export.sheet import GradeSheet, Person
from priorkit.course.names import words
from priorkit.toolkit.wording import some

_NO_ROW = "no row has this student's id or name"


@dataclass
class Matches:
    """Each by student id. One person can be on several rows."""

    rows: dict[str, list[Person]] = field(default_factory=dict)
    by_name: set[str] = field(default_factory=set)
    unmatched: dict[str, str] = field(default_factory=dict)


def match(sheet: GradeSheet, results: Sequence[StudentResult]) -> Matches:
    index, matches = _Index(sheet), Matches()
    claims: dict[int, list[str]] = defaultdict(list)
    for result in results:
        student = result.student.id
        found = index.by_id(result)
        if found is None:
            found = index.by_name(result)
            matches.by_name.add(student)
        if isinstance(found, str):
            matches.unmatched[student] = found
        elif len({person.number or person.row.line for person in found}) > 1:
            matches.unmatched[student] = f"could be any of {some(each.label for each in found)}"
        else:
            matches.rows[student] = found
            for person in found:
                claims[person.row.line].append(student)
    for line, students in claims.items():
        for student in students if len(students) > 1 else []:
            matches.rows.pop(student, None)
            matches.unmatched[student] = f"line {line} fits each of {some(students)}"
    matches.by_name &= matches.rows.keys()
    return matches


class _Index:
    def __init__(self, sheet: GradeSheet) -> None:
        self.layout = sheet.layout
        self.numbers: dict[str, list[Person]] = defaultdict(list)
        self.logins: dict[str, list[Person]] = defaultdict(list)
        self.names: dict[tuple[str, ...], list[Person]] = defaultdict(list)
        self.spellings = {_spelling(person.name) for person in sheet.people}
        for person in sheet.people:
            self.numbers[person.number].append(person)
            self.names[_name_key(person.name)].append(person)
            logins = {*person.logins, *(login.partition("@")[0] for login in person.logins)}
            for login in logins | ({person.number} if self.layout == "canvas" else set()):
                self.logins[login].append(person)

    def by_id(self, result: StudentResult) -> list[Person] | str | None:
        """The rows, or why there are none; None if only a name is left to go by."""
        submitter, student = result.receipt and result.receipt.submitter, result.student
        if submitter and submitter.anonymous:
            return "collected anonymously; once Canvas shows names, collect a new download"
        if submitter and submitter.layout == self.layout:
            found = self.numbers.get(plain_id(submitter.number))
            if not found:
                return f"no row has the {self.layout.title()} id {submitter.number}"
            return self._unless_anothers(submitter.name, found)
        if submitter and submitter.number:
            return f"collected from {submitter.layout.title()}"
        full_name = student.name if student.first_name else ""
        if self.layout == "canvas" and student.lms_id:
            if found := self.numbers.get(plain_id(student.lms_id)):
                return self._unless_anothers(full_name, found)
            return f"no row has the Canvas id {student.lms_id}"
        ids = {plain_id(each) for each in (student.id, student.email) if each}
        rows = {person.row.line: person for each in ids for person in self.logins.get(each, [])}
        found = [rows[line] for line in sorted(rows)]
        if len(found) == 1 and found[0].number in ids:  # A student number can be a Canvas id too.
            return self._unless_anothers(full_name, found)
        return found or None

    def _unless_anothers(self, name: str, found: list[Person]) -> list[Person] | str:
        if not self._is_someone_else(name, found[0]):
            return found
        kind = "participant" if self.layout == "moodle" else "Canvas id"
        return (
            f"{kind} {found[0].number} is {found[0].label} here, but {name!r} handed in the work; "
            "if that is a group or an old name, enter the mark by hand"
        )

    def _is_someone_else(self, name: str, person: Person) -> bool:
        """The number may be a group's id, or the end of a name, and also a classmate's id."""
        ours, theirs = words(name), words(person.name)
        if not ours or _spelling(name) == _spelling(person.name):
            return False
        if self.layout == "canvas" and _spelling(name + person.number) in self.spellings:
            return True
        # The row may show no name, or one that a spreadsheet's encoding has lost.
        if re.search("[?@\ufffd]", person.name) or not any(map(str.isalpha, person.name)):
            return self.layout == "moodle" and plain_id(name) in self.logins
        if _spelling(name) in self.spellings:
            return True
        # A changed name keeps a part of the old one.
        if self.layout == "canvas":
            joined = "".join(ours)
            return not (joined.startswith(theirs) or joined.endswith(theirs))
        # Under anonymous marking, the name in the zip is the word before the participant id.
        return not set(ours) & {*theirs, *words(person.identifier.rstrip("0123456789"))}

    def by_name(self, result: StudentResult) -> list[Person] | str:
        key = _name_key(result.student.name or result.student.id)
        return (self.names.get(key) if key else None) or _NO_ROW


def _name_key(name: str) -> tuple[str, ...]:
    """In any order, since Canvas puts the family name first."""
    return tuple(sorted(words(name)))


def _spelling(name: str) -> str:
    """The letters and digits in any order, since Canvas's zip runs a name's words together."""
    return "".join(sorted("".join(words(name))))
