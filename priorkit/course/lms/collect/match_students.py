"""Which student on the roster each submitter in a download is, or which new one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

from priorkit.course.gradebook.roster import Student
from priorkit.course.names import as_student_id, slug
from priorkit.course.submissions.receipts import Receipt, Submitter


@dataclass(frozen=True)
class Identity:
    student: str
    one_off: bool = False


def match_students(
    submitters: Mapping[Submitter, int],
    roster: Mapping[str, Student],
    receipts: Mapping[str, Receipt],
) -> dict[Submitter, Identity]:
    """A different student for each submitter, given with their newest Canvas attachment.

    `receipts` are this assignment's so far, by student.
    """
    known = _Known(submitters, roster, receipts)
    found = {
        submitter: each
        for submitter in submitters
        if (each := known.by_id(submitter, submitters[submitter]))
    }
    for submitter in submitters:
        if submitter not in found:
            found[submitter] = known.by_name(submitter)
            known.claimed.add(found[submitter].student)
    return found


class _Known:
    def __init__(
        self,
        submitters: Iterable[Submitter],
        roster: Mapping[str, Student],
        receipts: Mapping[str, Receipt],
    ) -> None:
        self.roster, self.receipts = roster, receipts
        self.claimed: set[str] = set()
        self.used = {student.casefold() for student in (*roster, *receipts)}
        self.collected = {_key(each.submitter): student for student, each in receipts.items()}
        self.anonymous = {
            each.attachment: student
            for student, each in receipts.items()
            if each.submitter.anonymous and each.attachment
        }
        self.canvas = {each.lms_id: each.id for each in roster.values() if each.lms_id}
        # Accents and order count in a slug: Lê Minh and Minh Le may well be two people.
        self.named: dict[str, list[str]] = defaultdict(list)
        for each in roster.values():
            self.named[slug(each.name) if each.name else each.id.lower()].append(each.id)
        everyone = {
            _key(each): each for each in (*(r.submitter for r in receipts.values()), *submitters)
        }
        self.bearers = Counter(slug(submitter.name) for submitter in everyone.values())

    def by_id(self, submitter: Submitter, attachment: int) -> Identity | None:
        student = self.collected.get(_key(submitter))
        if submitter.layout == "canvas":
            # An upload keeps its attachment id when anonymous marking is lifted.
            student = student or self.anonymous.get(attachment) or self.canvas.get(submitter.number)
        elif submitter.layout == "folder" and submitter.name in self.roster:
            student = student or submitter.name
        if student is None or student in self.claimed:
            return None
        self.claimed.add(student)
        return Identity(student, student in self.receipts and self.receipts[student].one_off)

    def by_name(self, submitter: Submitter) -> Identity:
        """A known student only if nobody else has the name; else a new one."""
        if submitter.layout == "canvas":
            wanted = (
                submitter.number
                if submitter.anonymous
                else f"{slug(submitter.name)}-{submitter.number}"
            )
            return Identity(self._fresh(wanted), one_off=submitter.anonymous)
        key = slug(submitter.name)
        others = self.named[key] or self.named[submitter.name.lower()]
        alone = self.bearers[key] == 1 or self._is_same_hand_in(submitter, others)
        if alone and len(others) == 1 and self._is_free(others[0], submitter):
            return Identity(others[0])
        if submitter.layout == "folder":
            return Identity(self._fresh(as_student_id(submitter.name)))
        if alone and not others:
            return Identity(self._fresh(slug(submitter.name)))
        return Identity(self._fresh(f"{slug(submitter.name)}-{submitter.number}"), one_off=True)

    def _is_same_hand_in(self, submitter: Submitter, others: list[str]) -> bool:
        """Whether the only other bearer of the name came by another route, such as by email."""
        earlier = [self.receipts[each].submitter for each in others if each in self.receipts]
        return (
            self.bearers[slug(submitter.name)] == 2
            and len(earlier) == 1
            and earlier[0].layout != submitter.layout
        )

    def _is_free(self, student: str, submitter: Submitter) -> bool:
        earlier = self.receipts.get(student)
        clash = earlier and earlier.submitter.layout == submitter.layout
        return student not in self.claimed and not clash

    def _fresh(self, wanted: str) -> str:
        """Ids that differ only in case would share a folder on macOS and Windows."""
        names = (f"{wanted}-{copy}" if copy > 1 else wanted for copy in count(1))
        student = next(name for name in names if name.casefold() not in self.used)
        self.used.add(student.casefold())
        return student


def _key(submitter: Submitter) -> tuple[str, str]:
    return submitter.layout, submitter.number or submitter.name
