"""Extensions of a due date.

nbgrader can hold one only for work that has been graded. These are kept beside the gradebook, so
that one can be granted before the work arrives, or before its student is on the roster.
"""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from priorkit.course import files
from priorkit.course.gradebook.people import People, typed
from priorkit.course.gradebook.roster import Student, members_of
from priorkit.course.layout import Course
from priorkit.course.submissions.receipts import Receipt
from priorkit.errors import PriorkitError
from priorkit.toolkit.formats import refuse_later_version

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Extension:
    """`who` is a student's id, or else what the instructor typed. `until` is in UTC.

    `submission` is the id under which their work, or their group's, is collected.
    """

    who: str
    until: dt.datetime
    submission: str = ""


def read_extensions(course: Course, assignment: str) -> list[Extension]:
    path = _path(course, assignment)
    if not path.exists():
        return []
    try:
        stored = json.loads(path.read_bytes())
        refuse_later_version(path, stored["version"], FORMAT_VERSION)
        return [
            Extension(each["who"], dt.datetime.fromisoformat(each["until"]), each["submission"])
            for each in stored["extensions"]
        ]
    except PriorkitError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise PriorkitError(
            f"{path} is damaged. Restore it, or delete it and grant the extensions again."
        ) from error


def deadlines(extensions: Sequence[Extension]) -> dict[str, dt.datetime]:
    """By the submission's id. A group has the latest of its members'."""
    in_order = sorted(extensions, key=lambda each: each.until)
    return {each.submission or each.who: each.until for each in in_order}


def with_submissions(
    extensions: Sequence[Extension], roster: Mapping[str, Student], receipts: Mapping[str, Receipt]
) -> list[Extension]:
    """Each extension tied to the one submission that it fits, if there is one by now."""
    authors = {
        (owner, owner): roster.get(owner, Student(owner)).known_as(receipt)
        for owner, receipt in receipts.items()
    }
    for owner, members in members_of(receipts, roster).items():
        authors |= {(owner, each.id): each.member or each.known_as() for each in members}
    people, owners = People(authors), {student: owner for owner, student in authors}

    def submission(who: str) -> str:
        if who in owners:
            return owners[who]
        # A namesake of someone on the roster is not that student.
        found = {owner for owner, _ in people.find(typed(who))} if who not in roster else set()
        return found.pop() if len(found) == 1 else ""

    return [replace(each, submission=submission(each.who)) for each in extensions]


def write_extensions(course: Course, assignment: str, extensions: Sequence[Extension]) -> None:
    path = _path(course, assignment)
    files.keep_out_of_git(path.parent)
    stored = [vars(each) | {"until": each.until.isoformat()} for each in extensions]
    files.write_state(path, {"version": FORMAT_VERSION, "extensions": stored})


def _path(course: Course, assignment: str) -> Path:
    return course.state / "extensions" / f"{assignment}.json"
