"""People's names and files' names, made comparable, or safe as a path."""

import os
import re
import unicodedata
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from priorkit.toolkit.wording import printable

# Windows refuses a longer path, unless an administrator has lifted the limit.
LONGEST_PATH = 259 if os.name == "nt" else 1000
_LONGEST_ID = 80
_MOST_WORDS = 20
_LONGEST_FILE_NAME = 150
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
_GROUP = re.compile("group|team|gruppe|grupo|groep", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_APOSTROPHE = re.compile("['’`]")


def _in_a_word(character: str) -> bool:
    # `\w` would split Devanagari and Thai words at their vowel signs.
    return unicodedata.category(character)[0] in "LMN"


def _split(text: str) -> list[str]:
    return "".join(c if _in_a_word(c) else " " for c in _APOSTROPHE.sub("", text)).split()


def words(text: str) -> tuple[str, ...]:
    """Without case, accents or punctuation, for comparing.

    >>> words("O'Brien-Núñez, José")
    ('obrien', 'nunez', 'jose')
    """
    return tuple(_split(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()))


def spellings(name: str) -> set[str]:
    """The ways in which a name's words are run together, with the family name first or last.

    >>> sorted(spellings("Quill, Tamsin"))
    ['quilltamsin', 'tamsinquill']
    """
    parts = words(name)[:_MOST_WORDS]
    return {"".join(parts[first:] + parts[:first]) for first in range(len(parts))}


def common_start(texts: Sequence[str]) -> str:
    """What all of them begin with.

    >>> common_start(["week_al", "week_bo"])
    'week_'
    """
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    return "".join(letters[0] for letters in alike)


def _clipped(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")


def slug(name: str) -> str:
    """A student id that means itself in a path, a glob and a URL.

    >>> slug("José [Pepe] O'Brien")
    'josé-pepe-obrien'
    """
    made = _clipped("-".join(_split(unicodedata.normalize("NFKC", name).lower())), _LONGEST_ID)
    return made if made and not _WINDOWS_DEVICE.fullmatch(made) else f"student-{made}".rstrip("-")


def as_student_id(name: str) -> str:
    """A login or a student number as it is, and anything else as a slug."""
    usable = (
        all(_in_a_word(c) or c in "_-.@" for c in name)
        and _in_a_word(name[0])
        and not name.endswith(".")
        and len(name.encode()) <= _LONGEST_ID
        and not _WINDOWS_DEVICE.fullmatch(name)
    )
    return name if usable else slug(name)


def file_name(name: str) -> str:
    """One part of a path, which every file system accepts."""
    path = PurePosixPath(re.sub(r'[<>:"|?*/\\]', "_", printable(name)).rstrip(". ") or "_")
    short = _clipped(path.stem, _LONGEST_FILE_NAME) + _clipped(path.suffix, 20)
    return f"_{short}" if _WINDOWS_DEVICE.fullmatch(short) else short


def look_like_groups(names: Sequence[str]) -> bool:
    """Whether most of them do. Canvas runs a name's words together, as in `projectgroup1`."""
    return 2 * sum(1 for each in names if _GROUP.search(each)) > len(names)


def shortened(names: list[str], room: int) -> list[str]:
    """A path's parts within `room` bytes. Outer folders go first, then the end of the name.

    >>> shortened(["work", "data", "measurements.csv"], 21), shortened(["measurements.csv"], 8)
    (['data', 'measurements.csv'], ['meas.csv'])
    """
    while len("/".join(names).encode()) > room and names[1:]:
        names = names[1:]
    last = PurePosixPath(names[-1])
    stem = _clipped(last.stem, max(room - len(last.suffix.encode()), 1))
    return [*names[:-1], file_name(stem + last.suffix)]
