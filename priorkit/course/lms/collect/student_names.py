"""Files that an instructor named by student, and whether such a name can be believed."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from priorkit.course.lms.collect.download import DownloadEntry
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Submitter
from priorkit.toolkit.wording import printable

_EMAIL = re.compile(r"[\w.+-]+@[\w-]+(\.[\w-]+)+")
_NOT_A_PERSON = re.compile(
    r"(answer|assignment|attempt|autograded|copy|download|draft|exercise|export|feedback|file"
    r"|final|handout|homework|lecture|lesson|notebook|release|response|solution|source|submission"
    r"|submitted|untitled|upload|version|week)s?[0-9]*|hw|v[0-9]"
)
_DATE = re.compile(r"20[0-9]{2}[01][0-9][0-3][0-9]")
_MOST_WORDS = 7


def by_name(entry: DownloadEntry, assignment: str) -> Upload | None:
    first, *rest = entry.parts
    name = first if rest else PurePosixPath(first).stem.removesuffix(".ipynb")
    if rest[1:] and rest[0] == assignment:  # This is nbgrader's own STUDENT/ASSIGNMENT/.
        rest = rest[1:]
    unit = re.escape(assignment)
    name = re.sub(rf"(?i)^{unit}(?:[ _.-]+|$)|[ _.-]+{unit}$", "", name).strip()
    if not words(name) or name.startswith("."):
        return None
    return Upload(
        Submitter("folder", printable(name)), replace(entry, parts=tuple(rest or [first]))
    )


def could_be_a_student(name: str, assignments: Collection[str] = ()) -> bool:
    """Whether it is a name, a login or an email, and not what some other system made of one.

    >>> [could_be_a_student(each) for each in ("jd42", "Doe, Jane", "submission_41", "Doe(jd42)")]
    [True, True, False, False]
    """
    if _EMAIL.fullmatch(name):
        return True
    parts = words(name)
    if " - " in name or re.search(r"[()\[\]{}#+=&;:@]", name) or len(parts) > _MOST_WORDS:
        return False
    if parts in map(words, assignments) or any(map(_NOT_A_PERSON.fullmatch, parts)):
        return False
    if not re.search("[0-9]", name) or len(parts) == 1:
        return True
    if " " in name or any(map(_DATE.match, parts)):
        return False
    return len(parts) == 2 or not any(map(str.isdecimal, parts))
