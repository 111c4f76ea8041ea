"""The class list: the logins, emails and full names that an LMS's download leaves out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from priorkit.course import files
from priorkit.course.gradebook.people import People
from priorkit.course.gradebook.roster import Student
from priorkit.course.layout import Course
from priorkit.course.lms.collect.groups_file import ID_HEADING, MAX_MB, NAME_HEADING, cells_of
from priorkit.course.lms.csv_file import DELIMITERS, Row, Table, read_text
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Receipt, Someone
from priorkit.errors import PriorkitError

_HEADER_WITHIN = 50


def read_class_list(path: Path) -> list[Someone]:
    """Any table of people, such as an LMS's gradebook. Other columns are passed over."""
    text, _ = read_text(path, MAX_MB)
    if re.search("[\udc80-\udcff]", text):
        raise PriorkitError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".')
    for table in (Table.parse(text, delimiter) for delimiter in DELIMITERS):
        for header in table.rows[:_HEADER_WITHIN]:
            names, ids = _columns(header)
            rows = (row for row in table.rows if row.line > header.line) if names and ids else ()
            # Canvas has the family name first, and so does a file that splits the name.
            people = [Someone(", ".join(cells_of(e, names)), cells_of(e, ids)) for e in rows]
            if people := [each for each in dict.fromkeys(people) if each.ids]:
                return people
    raise PriorkitError(
        f"{path} lists nobody with both a name and an id, a username or an email. Give your LMS's "
        "gradebook, or a CSV file with such columns. Nothing was collected."
    )


def _columns(header: Row) -> tuple[list[int], list[int]]:
    """Those of names and of ids. A heading with a number in it is an assignment's."""
    titles = {c: " ".join(words(cell)) for c, cell in enumerate(header.cells)}
    titles = {
        c: title for c, title in titles.items() if not re.search("[0-9]|group|section", title)
    }
    ids = [column for column, title in titles.items() if ID_HEADING.search(title)]
    names = [c for c, title in titles.items() if NAME_HEADING.search(title) or title == "student"]
    return sorted(set(names) - set(ids), key=lambda c: "last" not in titles[c]), ids


def find_on_list(
    people: Sequence[Someone], receipts: Mapping[str, Receipt], roster: Mapping[str, Student]
) -> dict[str, list[Someone]]:
    """Who each submitter is on the list. For a name that two bear, that is both."""
    index = People(dict(enumerate(people)))
    own = {who: replace(e, listed_ids=()) for who, e in receipts.items() if not e.submitter.group}
    known = {who: roster.get(who, Student(who)).known_as(each) for who, each in own.items()}
    return {who: [people[place] for place in index.find(each)] for who, each in known.items()}


def remembered_class_list(course: Course) -> list[Someone]:
    stored = files.read_state(_path(course)).get("people", [])
    return [Someone(each["name"], tuple(each["ids"])) for each in stored]


def remember_class_list(course: Course, people: Sequence[Someone]) -> None:
    files.keep_out_of_git(_path(course).parent)
    stored = {"version": files.STATE_VERSION, "people": list(map(vars, people))}
    files.write_state(_path(course), stored)


def _path(course: Course) -> Path:
    return course.state / "class-list" / "people.json"
