"""Whose each file is: the names that Canvas, Moodle or an instructor gave the files."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath
from statistics import median
from typing import NamedTuple

from priorkit.course.lms.collect.download import (
    DownloadEntry,
    UnreadableUpload,
    check_size,
    inner_entries,
)
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Layout, Submitter
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

_MOODLE = re.compile(r"(.*?)_([0-9]{1,20})_assignsubmission_[a-z]+_?(.*)", re.DOTALL)
_CANVAS_TAIL = r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
_CANVAS = [
    re.compile(head + _CANVAS_TAIL, re.DOTALL)
    for head in (
        r"(?P<name>)(?P<late>LATE_)?(?P<number>anon_[A-Za-z0-9]{1,20})",
        r"(?P<name>[^ .]*?)(?P<late>_LATE)?_(?P<number>[0-9]{1,20})",
    )
]
_LOW_IDS = 100
_CLOSE_RATIO = 1.1
_MAX_WRAPPERS = 3
_MAX_WRAPPED_MB = 1_000


class _Ids(NamedTuple):
    user: float
    attachment: float


@dataclass(frozen=True)
class Upload:
    """One file of one student. Its entry's path is as the student named it."""

    submitter: Submitter
    entry: DownloadEntry
    attachment: int = 0
    late: bool = False


@dataclass
class SortedDownload:
    """A download by submitter. `strays` are the paths that are nobody's."""

    layout: Layout
    uploads: dict[Submitter, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    strays: list[str] = field(default_factory=list)


def sort_download(
    entries: Sequence[DownloadEntry], assignment: str, label: str, layout: Layout | None = None
) -> SortedDownload:
    """`label` is the download's own name, which a wrapping folder often repeats."""
    entries = _unwrapped(entries, assignment, label)
    found = SortedDownload(layout or _layout_of(entries) or "folder")
    readers: dict[Layout, Callable[[DownloadEntry], Upload | None]] = {
        "canvas": partial(_from_canvas, usual=_usual_ids(entries)),
        "moodle": _from_moodle,
        "folder": lambda entry: _by_name(entry, assignment),
    }
    for entry in entries:
        if ".." not in entry.parts and (upload := readers[found.layout](entry)):
            found.uploads[upload.submitter].append(upload)
        else:
            found.strays.append(printable(entry.path))
    _refuse_shared_numbers(found)
    return found


def _layout_of(entries: Sequence[DownloadEntry]) -> Layout | None:
    if any(map(_from_moodle, entries)):
        return "moodle"
    work = _work(entries) or entries
    canvas = [(entry, upload) for entry in work if (upload := _from_canvas(entry))]
    places = {entry.parts[: -len(upload.entry.parts)] for entry, upload in canvas}
    # In `ann/hw_1_2_a.ipynb` and `bob/hw_1_2_a.ipynb`, it is the folders that name the students.
    flat = len(places) == 1 or len({upload.submitter for _, upload in canvas}) > len(places)
    return "canvas" if flat and 2 * len(canvas) >= len(work) else None


def _work(entries: Sequence[DownloadEntry]) -> list[DownloadEntry]:
    return [entry for entry in entries if entry.path.lower().endswith((".ipynb", ".zip"))]


def _from_moodle(entry: DownloadEntry) -> Upload | None:
    for index, part in enumerate(entry.parts):
        if match := _MOODLE.fullmatch(part):
            name, number, file = match.groups()
            parts = tuple(filter(None, (file, *entry.parts[index + 1 :]))) or ("submission",)
            submitter = Submitter("moodle", printable(name.replace("_", " ")).strip(), number)
            return Upload(submitter, replace(entry, parts=parts))
    return None


def _from_canvas(entry: DownloadEntry, usual: _Ids | None = None) -> Upload | None:
    """`usual` are typical ids of this download, if any are known."""
    for index, part in enumerate(entry.parts):
        if readings := _readings(part):
            match = _likeliest(readings, usual)
            parts = (match["file"] or match["entry"], *entry.parts[index + 1 :])
            return Upload(
                Submitter("canvas", printable(part[: match.end("name")]), match["number"]),
                replace(entry, parts=parts),
                int(match["attachment"] or 0),
                bool(match["late"]),
            )
    return None


def _readings(name: str) -> list[re.Match[str]]:
    """In `team_7_5021_88310_hw.ipynb`, either the 7 ends the name or the 88310 begins the file's.

    Canvas takes the underscores off a number inside a name, so there is no third way.
    """
    first = next(filter(None, (pattern.fullmatch(name) for pattern in _CANVAS)), None)
    if first is None or first["late"] or not first["name"]:
        return [first] if first else []
    second = _CANVAS[1].fullmatch(name, first.end("number"))
    return [first, second] if second and not second["name"] else [first]


def _likeliest(readings: Sequence[re.Match[str]], usual: _Ids | None) -> re.Match[str]:
    """The first, as Canvas itself reads it, unless both ids of the second fit the class better."""
    first, second = readings[0], readings[-1]
    if first is second:
        return first
    if usual is None:
        # A site has few users with ids below 100, and more attachments than users.
        user = int(second["number"])
        fits = second["entry"] or int(second["attachment"]) > user
        return second if fits and int(first["number"]) < _LOW_IDS <= user else first
    # Canvas numbers uploads in order, so one assignment's attachment ids lie close together.
    ratio = _ratio(int(first["attachment"]), usual.attachment)
    rival = 1.0 if second["entry"] else _ratio(int(second["attachment"]), usual.attachment)
    distances = [_ratio(int(each["number"]), usual.user) for each in (first, second)]
    return second if ratio > max(rival, _CLOSE_RATIO) and distances[0] > distances[1] else first


def _ratio(one: float, other: float) -> float:
    return max(one, other) / max(min(one, other), 1)


def _usual_ids(entries: Sequence[DownloadEntry]) -> _Ids | None:
    """The medians of those whose names can be read in one way only."""
    readings = (_readings(entry.parts[-1]) for entry in entries)
    sure = [each[0] for each in readings if len(each) == 1 and each[0]["attachment"]]
    if not (named := [each for each in sure if each["number"].isdecimal()]):
        return None
    return _Ids(*(median(int(each[part]) for each in named) for part in ("number", "attachment")))


def _by_name(entry: DownloadEntry, assignment: str) -> Upload | None:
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


def _unwrapped(
    entries: Sequence[DownloadEntry], assignment: str, label: str, depth: int = _MAX_WRAPPERS
) -> Sequence[DownloadEntry]:
    """Look inside a folder or a zip that holds the whole class, not one student."""
    work = _work(entries)
    if not (work and depth) or _layout_of(entries):
        return entries
    top = work[0].parts[0]
    if top != ".." and all(each.parts[0] == top and each.parts[1:] for each in entries):
        within, beside = [replace(entry, parts=entry.parts[1:]) for entry in entries], []
    elif len(work) == 1 and work[0].is_zip:
        within, beside = _wrapped_zip(work[0]), [each for each in entries if each is not work[0]]
    else:
        return entries
    inside = _unwrapped(within, assignment, label, depth - 1)
    named = [_by_name(entry, assignment) for entry in _work(inside)]
    students = {upload.submitter for upload in named if upload} if all(named) else set()
    fewest = 1 if top in (label, assignment) else 2
    return [*inside, *beside] if _layout_of(inside) or len(students) >= fewest else entries


def _wrapped_zip(entry: DownloadEntry) -> list[DownloadEntry]:
    try:
        check_size([entry], megabytes=_MAX_WRAPPED_MB)
        check_size(inside := inner_entries(entry))
    except UnreadableUpload as error:
        raise PriorkitError(f"{printable(entry.path)} {error}. Nothing was collected.") from error
    return inside


def _refuse_shared_numbers(found: SortedDownload) -> None:
    first: dict[str, Submitter] = {}
    for submitter in found.uploads:
        if (
            submitter.number
            and (other := first.setdefault(submitter.number, submitter)) != submitter
        ):
            raise PriorkitError(
                f"The download gives the {found.layout.title()} id {submitter.number} to both "
                f"{other.name!r} and {submitter.name!r}. If it mixes two downloads, collect them "
                "one at a time. If the files are simply named by student, add `--layout folder`."
            )
