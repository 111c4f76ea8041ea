"""Group work: a file of groups, and which members share each submission's mark."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from priorkit.course import files
from priorkit.course.gradebook.people import People, typed
from priorkit.course.gradebook.roster import Student
from priorkit.course.layout import Course
from priorkit.course.lms.csv_file import DELIMITERS, Row, Table, read_text
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Receipt, Someone, Submitter
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted, printable, some

MAX_MB = 5
_HEADER_WITHIN = 50
_GROUP = re.compile(r"\b(groups?|teams?|gruppe|groupe|grupo|gruppo|groep|equipe)(name)?\b")
_MEMBERS = re.compile(r"\b(members?|students?|partners?)[0-9]*\b")
_ID = re.compile(r"(id|identifier|login|username|user name|mail|number|nummer)\b")
_NAME = re.compile(r"(name|naam|nom|nombre|apellidos?)\b")
_NO_GROUP = ""


@dataclass
class Groups:
    """Each group's members by its name. Those of no group are kept, to tell namesakes apart."""

    members: dict[str, list[Someone]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._by_spelling = {_spelling(name): name for name in self.members if name}

    def __bool__(self) -> bool:
        return bool(self._by_spelling)

    def recognised(self, submitter: Submitter) -> Submitter:
        """The submitter as a group, if it has a group's name."""
        # Brightspace may put the name of the member who uploaded it after the group's.
        for name in (submitter.name, submitter.name.rpartition(" - ")[0], submitter.number):
            is_a_name = name != submitter.number or submitter.layout == "blackboard"
            if is_a_name and (group := self._by_spelling.get(_spelling(name))):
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
            notes.append(f"Not found in one group, so marked alone: {some(alone, 20)}.")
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


def read_groups(path: Path) -> Groups:
    """A table with a column for the group, and a row for each member or for each group."""
    text, _ = read_text(path, MAX_MB)
    try:
        if re.search("[\udc80-\udcff]", text):
            raise PriorkitError('It is not UTF-8 text. Save it as "CSV UTF-8".')
        members: dict[str, list[Someone]] = defaultdict(list)
        names: dict[str, str] = {}
        group_of: dict[Someone, str] = {}
        for row, written, member in _memberships(text):
            group = names.setdefault(_spelling(written), written)
            if group.casefold().replace(" ", "") != written.casefold().replace(" ", ""):
                raise PriorkitError(f"Line {row.line}: {written!r} and {group!r} are too alike.")
            if member not in group_of:
                members[group].append(member)
            if group_of.setdefault(member, group) != group:
                raise PriorkitError(
                    f"Line {row.line}: {member.label} is in both {group_of[member]!r} and "
                    f"{group!r}. If they are two people, name them by email or id."
                )
        if not (groups := Groups(dict(members))):
            raise PriorkitError("It lists no member of any group.")
    except PriorkitError as error:
        raise PriorkitError(f"{path}: {error} Nothing was collected.") from error
    return groups


def _spelling(name: str) -> str:
    """Canvas's download has a group's name in lower case, without spaces or punctuation."""
    return "".join(words(name))


def _memberships(text: str) -> Iterator[tuple[Row, str, Someone]]:
    table, columns = _header(text)
    for row in table.rows:
        if row.line <= columns.header.line or row.cells == columns.header.cells:
            continue
        group = " ".join(printable(row[columns.group]).split())
        for member in columns.members_in(row):
            yield row, group if words(group) else _NO_GROUP, member


class _Columns:
    def __init__(self, header: Row) -> None:
        self.header = header
        titles = {column: " ".join(words(cell)) for column, cell in enumerate(header.cells)}
        listing = [c for c in titles if re.search(r"\b(member|partner)", titles[c])]
        groups = [c for c in titles if _GROUP.search(titles[c]) and c not in listing]
        rest = {c: title for c, title in titles.items() if c not in groups}
        # Canvas's own file has the group's name beside two of its ids.
        self.groups = [c for c in groups if not re.search(r"\b(id|set)\b", titles[c])] or groups
        self.ids = [c for c in rest if _ID.search(rest[c])]
        self.names = [c for c in rest if _NAME.search(rest[c]) and c not in self.ids]
        self.either = [
            c for c in rest if _MEMBERS.search(rest[c]) and c not in self.ids + self.names
        ]
        self.plural = any(re.search(r"(member|student|partner)s\b", rest[c]) for c in self.either)
        numbered = [c for c in self.ids + self.names if re.search("[0-9]", rest[c])]
        if len(numbered) > 1:  # Such as "Email 1" and "Email 2", which are different people's.
            self.either, self.names = [c for c in numbered if c in self.ids] or numbered, []
            self.ids = []

    @property
    def group(self) -> int:
        return self.groups[0]

    def is_usable(self) -> bool:
        return bool(self.groups and (self.ids or self.names or self.either))

    def members_in(self, row: Row) -> list[Someone]:
        def texts(columns: Sequence[int]) -> list[str]:
            cells = (" ".join(row[column].lstrip("#").split()) for column in columns)
            return [printable(cell) for cell in cells if words(cell)]

        if len(self.either) > 1 or self.plural or not (self.ids or self.names):
            beyond = range(len(self.header.raw), len(row.raw))
            if any(row[column] for column in beyond) and len(self.either) == 1 and not self.plural:
                raise PriorkitError(
                    f"Line {row.line} has more cells than the header. Put quotes around a name "
                    "that holds a comma, or head the column 'members' if it lists several."
                )
            cells = [row[column] for column in (*self.either, *beyond)]
            listed = (each for cell in cells for each in _listed(cell, self.plural))
            return [typed(printable(" ".join(each.split()))) for each in listed if words(each)]
        name, ids = " ".join(texts(self.names or self.either)), tuple(texts(self.ids))
        return [Someone(name, ids)] if name or ids else []


def _listed(cell: str, several: bool) -> list[str]:
    """A comma may be inside a name, so it separates only where nothing else does."""
    if re.search("[;\n]", cell):
        return re.split("[;\n]", cell)
    return cell.split(",") if several else [cell]


def _is_a_group(table: Table, columns: _Columns) -> bool:
    """In a file with no header, a row such as `Team A,student-1` looks like one."""
    heading, header = columns.header[columns.group], columns.header
    below = (row for row in table.rows if row.line > header.line and row.cells != header.cells)
    is_numbered = re.search(r"[0-9]|\b[A-Z]$", heading)
    return bool(is_numbered) or any(row[columns.group] == heading for row in below)


def _header(text: str) -> tuple[Table, _Columns]:
    found = [
        (table, columns)
        for table in (Table.parse(text, delimiter) for delimiter in DELIMITERS)
        for columns in islice(
            filter(_Columns.is_usable, map(_Columns, table.rows[:_HEADER_WITHIN])), 1
        )
        if not _is_a_group(table, columns)
    ]
    if not found:
        raise PriorkitError(
            "It needs a header with a column 'group' and one or more of 'name', 'id' and 'email', "
            "and then a row for each member."
        )
    table, columns = min(found, key=lambda each: each[1].header.line)
    if len(columns.groups) > 1:
        headings = some(repr(columns.header[column]) for column in columns.groups)
        raise PriorkitError(f"Any of {headings} could be the group. Delete all but one.")
    return table, columns
