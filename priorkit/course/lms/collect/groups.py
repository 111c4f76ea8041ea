"""Group work: which members share each submission's mark."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from priorkit.course import files
from priorkit.course.gradebook.people import People
from priorkit.course.gradebook.roster import Student
from priorkit.course.layout import Course
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Receipt, Someone, Submitter
from priorkit.toolkit.wording import counted, some


@dataclass
class Groups:
    """Each group's members by its name. Those of no group are kept, to tell namesakes apart."""

    members: dict[str, list[Someone]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._by_spelling = {spelling(name): name for name in self.members if name}

    def __bool__(self) -> bool:
        return bool(self._by_spelling)

    def recognised(self, submitter: Submitter) -> Submitter:
        """The submitter as a group, if it has a group's name."""
        # Brightspace may put the name of the member who uploaded it after the group's.
        for name in (submitter.name, submitter.name.rpartition(" - ")[0], submitter.number):
            is_a_name = name != submitter.number or submitter.layout == "blackboard"
            if is_a_name and (group := self._by_spelling.get(spelling(name))):
                return replace(submitter, name=group, group=True)
        return submitter

    def share_out(
        self, receipts: Mapping[str, Receipt], roster: Mapping[str, Student]
    ) -> tuple[dict[str, Receipt], list[str]]:
        """The receipts with their groups and members, and sentences on whatever does not add up.

        A member who handed in work under their own name always gets the mark for that.
        """
        people = People({(group, e): e for group, members in self.members.items() for e in members})
        handed_in: dict[str, list[str]] = defaultdict(list)
        uploaders, alone = set(), []
        for student, receipt in sorted(receipts.items()):
            if (submitter := self.recognised(receipt.submitter)).group:
                handed_in[submitter.name].insert(0, student)
                continue
            found = people.find(roster.get(student, Student(student)).known_as(receipt))
            if len(found) == 1 and found[0][0]:
                handed_in[found[0][0]].append(student)
                uploaders.add(found[0][1])
            else:
                alone.append(student)
        shared = {who: replace(each, group="", shared_with=()) for who, each in receipts.items()}
        notes = []
        for group, students in handed_in.items():
            others = tuple(each for each in self.members[group] if each not in uploaders)
            named = [each for each in students if receipts[each].submitter.group]
            shared |= {each: replace(shared[each], group=group) for each in students}
            if len({receipts[each].content for each in named or students}) == 1:
                shared[students[0]] = replace(shared[students[0]], shared_with=others)
            elif others:
                notes.append(
                    f"{group} handed in different work as {some(students)}, so "
                    f"{some(each.label for each in others)} can get no mark. Take all but one of "
                    "the first out of the file of groups, and collect again."
                )
        if alone:
            notes.append(
                f"Not found in one group, so marked alone: {some(alone, 20)}. The file of groups "
                "must give them by the name or the id that the download shows."
            )
        if missing := [group for group in self.members if group and group not in handed_in]:
            notes.append(f"Groups that have handed in nothing: {some(missing, 20)}.")
        total = sum(len(each.shared_with) for each in shared.values()) + len(uploaders)
        return shared, [
            f"Group work: {counted(len(handed_in), 'group')}, {counted(total, 'member')}.",
            *notes,
        ]


def remembered_groups(course: Course, assignment: str) -> Groups:
    stored = files.read_state(_path(course, assignment)).get("groups", {})
    return Groups(
        {group: [Someone(e["name"], tuple(e["ids"])) for e in stored[group]] for group in stored}
    )


def remember_groups(course: Course, assignment: str, groups: Groups) -> None:
    path = _path(course, assignment)
    files.keep_out_of_git(path.parent)
    stored = {group: list(map(vars, members)) for group, members in groups.members.items()}
    files.write_state(path, {"version": files.STATE_VERSION, "groups": stored})


def _path(course: Course, assignment: str) -> Path:
    return course.state / "groups" / f"{assignment}.json"


def spelling(name: str) -> str:
    """Canvas's download has a group's name in lower case, without spaces or punctuation."""
    return "".join(words(name))
