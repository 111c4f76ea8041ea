"""The course's students, and which of them each sender in a download is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from priorkit.course.lms.text import as_student_id, slug
from priorkit.course.submissions.receipts import Receipt, Sender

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


@dataclass(frozen=True)
class Identity:
    student: str
    one_off: bool = False


def read_roster(gradebook: "Gradebook") -> dict[str, Student]:
    from nbgrader.api import Student as Row

    rows = gradebook.db.query(Row.id, Row.first_name, Row.last_name, Row.email, Row.lms_user_id)
    return {row[0]: Student(*(value or "" for value in row)) for row in rows}


def enrol(gradebook: "Gradebook", senders: Mapping[str, Sender]) -> None:
    """Add the new students and fill in blanks. What the instructor has entered stays."""
    from nbgrader.api import Student as Row

    roster = read_roster(gradebook)
    new, changed = [], []
    for student, sender in senders.items():
        known = roster.get(student, Student(student))
        row: dict[str, str | None] = {}
        if not known.name and sender.name and sender.name != student:
            first, _, last = sender.name.rpartition(" ")
            row |= {"first_name": first[:128] or None, "last_name": last[:128]}
        if not known.lms_id and sender.layout == "canvas" and not sender.anonymous:
            row["lms_user_id"] = sender.number
        if student not in roster:
            new.append({"id": student, **row})
        elif row:
            changed.append({"id": student, **row})
    gradebook.db.bulk_insert_mappings(Row, new)
    gradebook.db.bulk_update_mappings(Row, changed)
    gradebook.db.commit()


def identify(
    senders: Mapping[Sender, int], roster: Mapping[str, Student], receipts: Mapping[str, Receipt]
) -> dict[Sender, Identity]:
    """A different student for each sender, given with their newest Canvas attachment.

    `receipts` are this assignment's so far, by student.
    """
    known = _Known(senders, roster, receipts)
    found = {sender: each for sender in senders if (each := known.by_id(sender, senders[sender]))}
    for sender in senders:
        if sender not in found:
            found[sender] = known.by_name(sender)
            known.claimed.add(found[sender].student)
    return found


class _Known:
    def __init__(
        self,
        senders: Iterable[Sender],
        roster: Mapping[str, Student],
        receipts: Mapping[str, Receipt],
    ) -> None:
        self.roster, self.receipts = roster, receipts
        self.claimed: set[str] = set()
        self.used = {student.casefold() for student in (*roster, *receipts)}
        self.collected = {_key(each.sender): student for student, each in receipts.items()}
        self.anonymous = {
            each.attachment: student
            for student, each in receipts.items()
            if each.sender.anonymous and each.attachment
        }
        self.canvas = {each.lms_id: each.id for each in roster.values() if each.lms_id}
        # Accents and order count in a slug: Lê Minh and Minh Le may well be two people.
        self.named: dict[str, list[str]] = defaultdict(list)
        for each in roster.values():
            self.named[slug(each.name) if each.name else each.id.lower()].append(each.id)
        everyone = {_key(each): each for each in (*(r.sender for r in receipts.values()), *senders)}
        self.bearers = Counter(slug(sender.name) for sender in everyone.values())

    def by_id(self, sender: Sender, attachment: int) -> Identity | None:
        student = self.collected.get(_key(sender))
        if sender.layout == "canvas":
            # An upload keeps its attachment id when anonymous marking is lifted.
            student = student or self.anonymous.get(attachment) or self.canvas.get(sender.number)
        elif sender.layout == "folder" and sender.name in self.roster:
            student = student or sender.name
        if student is None or student in self.claimed:
            return None
        self.claimed.add(student)
        return Identity(student, student in self.receipts and self.receipts[student].one_off)

    def by_name(self, sender: Sender) -> Identity:
        """A known student only if nobody else has the name; else a new one."""
        if sender.layout == "canvas":
            wanted = sender.number if sender.anonymous else f"{slug(sender.name)}-{sender.number}"
            return Identity(self._fresh(wanted), one_off=sender.anonymous)
        key = slug(sender.name)
        others = self.named[key] or self.named[sender.name.lower()]
        alone = self.bearers[key] == 1 or self._is_same_hand_in(sender, others)
        if alone and len(others) == 1 and self._is_free(others[0], sender):
            return Identity(others[0])
        if sender.layout == "folder":
            return Identity(self._fresh(as_student_id(sender.name)))
        if alone and not others:
            return Identity(self._fresh(slug(sender.name)))
        return Identity(self._fresh(f"{slug(sender.name)}-{sender.number}"), one_off=True)

    def _is_same_hand_in(self, sender: Sender, others: list[str]) -> bool:
        """Whether the only other bearer of the name came by another route, such as by email."""
        earlier = [self.receipts[each].sender for each in others if each in self.receipts]
        return (
            self.bearers[slug(sender.name)] == 2
            and len(earlier) == 1
            and earlier[0].layout != sender.layout
        )

    def _is_free(self, student: str, sender: Sender) -> bool:
        earlier = self.receipts.get(student)
        clash = earlier and earlier.sender.layout == sender.layout
        return student not in self.claimed and not clash

    def _fresh(self, wanted: str) -> str:
        """Ids that differ only in case would share a folder on macOS and Windows."""
        names = (f"{wanted}-{copy}" if copy > 1 else wanted for copy in count(1))
        student = next(name for name in names if name.casefold() not in self.used)
        self.used.add(student.casefold())
        return student


def _key(sender: Sender) -> tuple[str, str]:
    return sender.layout, sender.number or sender.name
