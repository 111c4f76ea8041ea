"""Which row of an LMS's file is which student's. Where that is in doubt, no row is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from priorkit.course.gradebook.class_marks import StudentResult
from priorkit.course.gradebook.people import People
from priorkit.course.lms.export.numbers import plain_id
from priorkit.course.lms.export.sheet import GradeSheet, Person
from priorkit.course.names import slug, words
from priorkit.course.submissions.receipts import Someone
from priorkit.toolkit.wording import some

_NO_ROW = "no row has this student's id or name"


@dataclass
class Matches:
    """Each by student id. One person can be on several rows. `numbers` are all the rows' ids.

    `in_doubt` has the lines of the rows that may be an unmatched student's.
    """

    numbers: set[str]
    rows: dict[str, list[Person]] = field(default_factory=dict)
    by_name: set[str] = field(default_factory=set)
    unmatched: dict[str, str] = field(default_factory=dict)
    in_doubt: set[int] = field(default_factory=set)


def match(sheet: GradeSheet, results: Sequence[StudentResult]) -> Matches:
    index, matches = _Index(sheet), Matches({person.number for person in sheet.people})
    claims: dict[int, list[str]] = defaultdict(list)
    for result in results:
        student = result.student.id
        found = index.of_member(result) if result.student.member else index.by_id(result)
        if found is None:
            found = index.by_name(result)
            matches.by_name.add(student)
        if isinstance(found, str):
            matches.unmatched[student] = found
        elif len({(person.number or person.row.line, person.name) for person in found}) > 1:
            matches.in_doubt.update(person.row.line for person in found)
            rows = some(each.label for each in found)
            matches.unmatched[student] = f"could be any of {rows}{_how_to_choose(result)}"
        else:
            matches.rows[student] = found
            for person in found:
                claims[person.row.line].append(student)
    for line, students in claims.items():
        for student in students if len(students) > 1 else []:
            matches.rows.pop(student, None)
            matches.in_doubt.add(line)
            matches.unmatched[student] = f"line {line} fits each of {some(students)}"
    matches.by_name &= matches.rows.keys()
    return matches


def _how_to_choose(result: StudentResult) -> str:
    receipt = result.receipt
    if not receipt or receipt.submitter.layout != "brightspace" or result.student.member:
        return ""
    when = f" at {receipt.time.replace('T', ' ')[:16]}" if receipt.time else ""
    return (
        f". See in Brightspace who handed in{when}, and say so once for the whole course: "
        f"nbgrader db student add {result.student.id} --lms-user-id {receipt.submitter.user_id} "
        "--email EMAIL_OR_USERNAME"
    )


class _ById:
    """An id is taken as it is spelled, and only failing that as a spreadsheet may have left it."""

    def __init__(self) -> None:
        self._exact: dict[str, list[Person]] = defaultdict(list)
        self._plain: dict[str, list[Person]] = defaultdict(list)

    def add(self, text: str, person: Person) -> None:
        self._exact[text.casefold()].append(person)
        self._plain[plain_id(text)].append(person)

    def get(self, text: str) -> list[Person]:
        return self._exact.get(text.casefold()) or self._plain.get(plain_id(text), [])


class _Index:
    def __init__(self, sheet: GradeSheet) -> None:
        self.layout, self.people = sheet.layout, sheet.people
        self.numbers, self.logins = _ById(), _ById()
        self.names: dict[tuple[str, ...], list[Person]] = defaultdict(list)
        self.spellings = {_spelling(person.name) for person in sheet.people}
        for person in sheet.people:
            self.numbers.add(person.number, person)
            self.names[_name_key(person.name)].append(person)
            for login in {*self._ids(person), *(each.partition("@")[0] for each in person.logins)}:
                self.logins.add(login, person)

    def _ids(self, person: Person) -> tuple[str, ...]:
        """Moodle's participant id means nothing outside this assignment."""
        return person.logins if self.layout == "moodle" else (person.number, *person.logins)

    @cached_property
    def _everyone(self) -> People[int]:
        return People({n: Someone(e.name, self._ids(e)) for n, e in enumerate(self.people)})

    def of_member(self, result: StudentResult) -> list[Person] | str:
        """The roster helps where the file of groups gives only a name, or only an id."""
        member, known = result.student.member, result.student.known_as()
        found = self._everyone.find(member) if member else []
        return [self.people[each] for each in found or self._everyone.find(known)] or _NO_ROW

    def by_id(self, result: StudentResult) -> list[Person] | str | None:
        """The rows, or why there are none; None if only a name is left to go by."""
        submitter, student = result.receipt and result.receipt.submitter, result.student
        if submitter and submitter.anonymous:
            return "collected anonymously; once Canvas shows names, collect a new download"
        if submitter and submitter.group:
            return "no member of this group is left to take its mark"
        if submitter and submitter.layout not in (self.layout, "folder"):
            return f"collected from {submitter.layout.title()}"
        # Brightspace's download and its grade file have no id in common.
        if submitter and submitter.layout in ("canvas", "moodle", "blackboard"):
            if not (found := submitter.number and self.numbers.get(submitter.number)):
                return f"no row has the {self.layout.title()} id {submitter.number or '(none)'}"
            is_certain = self.layout == "blackboard"
            return found if is_certain else self._unless_anothers(submitter.name, found)
        full_name = student.name if student.first_name else ""
        if self.layout == "canvas" and student.lms_id:
            if found := self.numbers.get(student.lms_id):
                return self._unless_anothers(full_name, found)
            return f"no row has the Canvas id {student.lms_id}"
        ids = {student.id, student.email, student.lms_id if self.layout == "blackboard" else ""} - {
            ""
        }
        if submitter and submitter.layout == "brightspace":
            # Whoever was found on the roster by name may be a namesake who is not on it.
            has_namesake = len(self.names.get(_name_key(submitter.name), [])) > 1
            if has_namesake and student.lms_id != submitter.user_id:
                return None
            ids.discard(slug(submitter.name))  # Only by chance could that be a row's id.
        rows = {person.row.line: person for each in ids for person in self.logins.get(each)}
        found = [rows[line] for line in sorted(rows)]
        # A student number can be a Canvas id too.
        if self.layout == "canvas" and len(found) == 1 and found[0].number in map(plain_id, ids):
            return self._unless_anothers(full_name, found)
        return found or None

    def _unless_anothers(self, name: str, found: list[Person]) -> list[Person] | str:
        if not self._is_someone_else(name, found[0]):
            return found
        kind = "participant" if self.layout == "moodle" else "Canvas id"
        return (
            f"{kind} {found[0].number} is {found[0].label} here, but {name!r} handed in the work; "
            "if that is a group, collect again with --groups FILE"
        )

    def _is_someone_else(self, name: str, person: Person) -> bool:
        """The number may be a group's id, or the end of a name, and also a classmate's id."""
        ours, theirs = words(name), words(person.name)
        # Under anonymous marking, the name in the zip is the word before the participant id.
        nameless = _spelling(person.identifier.rstrip("0123456789"))
        if not ours or _spelling(name) in (_spelling(person.name), nameless):
            return False
        if self.layout == "canvas" and _spelling(name + person.number) in self.spellings:
            return True
        # The row may show no name, or one that a spreadsheet's encoding has lost.
        if re.search("[?@\ufffd]", person.name) or not any(map(str.isalpha, person.name)):
            return self.layout == "moodle" and bool(self.logins.get(name))
        if _spelling(name) in self.spellings:
            return True
        # A changed name keeps a part of the old one.
        if self.layout == "canvas":
            joined = "".join(ours)
            return not (joined.startswith(theirs) or joined.endswith(theirs))
        return not set(ours) & set(theirs)

    def by_name(self, result: StudentResult) -> list[Person] | str:
        """By the name in the download, or else by the roster's."""
        handed_in_as = result.receipt.submitter.name if result.receipt else ""
        names = [handed_in_as] if self.layout == "brightspace" else []
        for key in map(_name_key, [*names, result.student.name or result.student.id]):
            if key and key in self.names:
                return self.names[key]
        if self.layout == "brightspace" and not any(self.names):
            return "the file has no names; export it again with Last Name and First Name ticked"
        return _NO_ROW + _how_to_choose(result)


def _name_key(name: str) -> tuple[str, ...]:
    """In any order, since Canvas puts the family name first."""
    return tuple(sorted(words(name)))


def _spelling(name: str) -> str:
    """The letters and digits in any order, since Canvas's zip runs a name's words together."""
    return "".join(sorted("".join(words(name))))
