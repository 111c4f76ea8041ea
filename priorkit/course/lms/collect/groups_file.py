"""Read a file of groups, as an instructor types it or an LMS exports it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from priorkit.course.gradebook.people import typed
from priorkit.course.lms.collect.groups import Groups, spelling
from priorkit.course.lms.csv_file import DELIMITERS, Row, Table, read_text
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Someone
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable, some

MAX_MB = 5
_HEADER_WITHIN = 50
_GROUP = re.compile(r"\b(groups?|teams?|gruppe|groupe|grupo|gruppo|groep|equipe)(name)?\b")
_MEMBERS = re.compile(r"\b(members?|students?|partners?)[0-9]*\b")
ID_HEADING = re.compile(r"(id|identifier|login|username|user name|mail|number|nummer)\b")
NAME_HEADING = re.compile(r"(name|naam|nom|nombre|apellidos?)\b")
_NO_GROUP = ""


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
            group = names.setdefault(spelling(written), written)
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
        self.ids = [c for c in rest if ID_HEADING.search(rest[c])]
        self.names = [c for c in rest if NAME_HEADING.search(rest[c]) and c not in self.ids]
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
        name, ids = " ".join(cells_of(row, self.names or self.either)), cells_of(row, self.ids)
        return [Someone(name, ids)] if name or ids else []


def cells_of(row: Row, columns: Sequence[int]) -> tuple[str, ...]:
    """Those that are not blank. Brightspace puts `#` before an id."""
    cells = (" ".join(row[column].lstrip("#").split()) for column in columns)
    return tuple(printable(cell) for cell in cells if words(cell))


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
