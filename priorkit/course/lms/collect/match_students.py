"""Which student on the roster each submitter in a download is, or which new one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count

from priorkit.course.gradebook.roster import Student, names_the_group
from priorkit.course.names import as_student_id, common_start, slug, words
from priorkit.course.submissions.receipts import Receipt, Submitter

# What Moodle calls everyone under anonymous marking.
_NAMELESS = {"participant", "participante", "partecipante", "teilnehmerin", "deelnemer"}


@dataclass(frozen=True)
class Identity:
    student: str
    one_off: bool = False


def match_students(
    submitters: Mapping[Submitter, int],
    roster: Mapping[str, Student],
    receipts: Mapping[str, Receipt],
    is_one_off: Callable[[str], bool],
) -> dict[Submitter, Identity]:
    """A different student for each submitter, given with their newest Canvas attachment.

    `receipts` are this assignment's so far, by student.
    """
    known = _Known(submitters, roster, receipts, is_one_off)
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
        is_one_off: Callable[[str], bool],
    ) -> None:
        self.roster, self.receipts = roster, receipts
        self.claimed: set[str] = set()
        self.used = {student.casefold() for student in (*roster, *receipts)}
        self.collected = {
            key: student for student, each in receipts.items() for key in _keys(each.submitter)
        }
        self.anonymous = {
            each.attachment: student
            for student, each in receipts.items()
            if each.submitter.anonymous and each.attachment
        }
        self.users: dict[str, list[Student]] = defaultdict(list)
        self.logins = {student.casefold(): student for student in roster}
        # Accents and order count in a slug: Lê Minh and Minh Le may well be two people.
        self.named: dict[str, list[str]] = defaultdict(list)
        for each in roster.values():
            name = slug(each.name) if each.name else each.id.lower()
            # An id from anonymous marking keeps its marks, but is not its student's for good.
            if not each.id.startswith(("anon_", *_NAMELESS)) or not is_one_off(each.id):
                self.named[name].append(each.id)
                self.users[each.lms_id].append(each)
        everyone = {
            _keys(each)[0]: each
            for each in (*(r.submitter for r in receipts.values()), *submitters)
        }
        self.bearers = Counter(slug(submitter.name) for submitter in everyone.values())

    def by_id(self, submitter: Submitter, attachment: int) -> Identity | None:
        candidates = [self.collected.get(key) for key in _keys(submitter)]
        if submitter.layout == "canvas":
            # An upload keeps its attachment id when anonymous marking is lifted.
            candidates.append(self.anonymous.get(attachment))
        if submitter.user_id:
            users = self.users[submitter.user_id]
            candidates += [each.id for each in users if not _was_a_group(each, submitter)]
        if submitter.layout == "blackboard":
            candidates.append(self.logins.get(submitter.user_id.casefold()))
        elif submitter.layout == "folder" and submitter.name in self.roster:
            candidates.append(submitter.name)
        student = next(filter(None, candidates), None)
        if student is None or student in self.claimed:
            return None
        self.claimed.add(student)
        if submitter.group and names_the_group(
            self.roster.get(student, Student(student)), submitter
        ):
            return Identity(student, one_off=True)
        return Identity(student, student in self.receipts and self.receipts[student].one_off)

    def by_name(self, submitter: Submitter) -> Identity:
        """A known student only if nobody else has the name; else a new one."""
        key = slug(submitter.name)
        if submitter.anonymous:
            return Identity(self._fresh(submitter.number), one_off=True)
        if submitter.layout == "canvas" and not submitter.group:
            return Identity(self._fresh(f"{key}-{submitter.number}"))
        others = self.named[key] or self.named[submitter.name.lower()]
        alone = self.bearers[key] == 1 or self._is_same_hand_in(submitter, others)
        if alone and len(others) == 1 and self._is_free(others[0], submitter):
            return Identity(others[0], one_off=submitter.group)
        if submitter.group:
            return Identity(self._fresh(key), one_off=True)
        if submitter.layout in ("folder", "blackboard"):
            return Identity(self._fresh(as_student_id(submitter.number or submitter.name)))
        if alone and not others and key not in _NAMELESS:
            return Identity(self._fresh(key))
        numbered = f"{key}-{submitter.user_id or submitter.number}".rstrip("-")
        return Identity(self._fresh(numbered), one_off=not submitter.user_id)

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
        # Whoever has another id in the LMS is a namesake.
        namesake = submitter.user_id and student in self.roster and self.roster[student].lms_id
        return student not in self.claimed and not clash and not namesake

    def _fresh(self, wanted: str) -> str:
        """Ids that differ only in case would share a folder on macOS and Windows."""
        names = (f"{wanted}-{copy}" if copy > 1 else wanted for copy in count(1))
        student = next(name for name in names if name.casefold() not in self.used)
        self.used.add(student.casefold())
        return student


def _keys(submitter: Submitter) -> list[tuple[str, str]]:
    """A group comes first by its name, as Canvas gives it the id of any one member."""
    own = submitter.layout, submitter.number or submitter.name
    return [("group", submitter.name), own] if submitter.group else [own]


def _was_a_group(known: Student, submitter: Submitter) -> bool:
    """Whether Canvas's id came once under a group's name and once under its member's own.

    A name that has merely changed keeps its beginning or its end.
    """
    if submitter.layout != "canvas" or not known.id.endswith(f"-{known.lms_id}"):
        return False
    old, new = ("".join(words(each)) for each in (known.id.rpartition("-")[0], submitter.name))
    kept = max(len(common_start(each)) for each in ([old, new], [old[::-1], new[::-1]]))
    return kept < min(3, len(old) // 2) or re.findall(r"\d", old) != re.findall(r"\d", new)
