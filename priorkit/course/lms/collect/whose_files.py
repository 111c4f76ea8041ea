"""Whose each file is: the names that an LMS or an instructor gave the files."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from priorkit.course.lms.collect import blackboard_names
from priorkit.course.lms.collect.brightspace_names import from_brightspace
from priorkit.course.lms.collect.canvas_names import from_canvas, usual_ids
from priorkit.course.lms.collect.download import (
    DownloadEntry,
    UnreadableUpload,
    check_size,
    inner_entries,
)
from priorkit.course.lms.collect.groups import Groups
from priorkit.course.lms.collect.student_names import by_name
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.submissions.receipts import Layout, Submitter
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable

# Moodle's default group has no id.
_MOODLE = re.compile(r"(.*?)(?:_([0-9]{1,20}))?_assignsubmission_[a-z]+_?(.*)", re.DOTALL)
_MAX_WRAPPERS = 3
_MAX_WRAPPED_MB = 1_000


@dataclass
class SortedDownload:
    """A download by submitter. `strays` are the paths that are nobody's."""

    layout: Layout
    uploads: dict[Submitter, list[Upload]] = field(default_factory=lambda: defaultdict(list))
    strays: list[str] = field(default_factory=list)


def sort_download(
    entries: Sequence[DownloadEntry],
    assignment: str,
    label: str,
    layout: Layout | None,
    groups: Groups,
) -> SortedDownload:
    """`label` is the download's own name, which a wrapping folder often repeats."""
    entries = _unwrapped(entries, assignment, label)
    found = SortedDownload(layout or _layout_of(entries) or "folder")
    read: Callable[[DownloadEntry], Upload | None] = partial(by_name, assignment=assignment)
    if found.layout == "canvas":
        read = partial(from_canvas, usual=usual_ids(entries))
    elif found.layout == "moodle":
        read = _from_moodle
    elif found.layout == "blackboard":
        read = names = blackboard_names.BlackboardNames(entries)
        entries = [entry for entry in entries if not names.is_paperwork(entry)]
    elif found.layout == "brightspace":
        read = from_brightspace
        entries = [entry for entry in entries if read(entry) or entry.parts[-1] != "index.html"]
    for entry in entries:
        if ".." not in entry.parts and (upload := read(entry)):
            submitter = groups.recognised(upload.submitter)
            found.uploads[submitter].append(replace(upload, submitter=submitter))
        else:
            found.strays.append(printable(entry.path))
    _refuse_shared_numbers(found)
    return found


def _layout_of(entries: Sequence[DownloadEntry]) -> Layout | None:
    """The LMS whose names most of the work has. One student's odd name decides nothing."""
    work = _work(entries) or entries
    canvas = [(entry, upload) for entry in work if (upload := from_canvas(entry))]
    places = {entry.parts[: -len(upload.entry.parts)] for entry, upload in canvas}
    # In `ann/hw_1_2_a.ipynb` and `bob/hw_1_2_a.ipynb`, it is the folders that name the students.
    flat = len(places) == 1 or len({upload.submitter for _, upload in canvas}) > len(places)
    counts: dict[Layout, int] = {
        "moodle": sum(1 for entry in work if _from_moodle(entry)),
        "brightspace": sum(1 for entry in work if from_brightspace(entry)),
        "blackboard": sum(1 for entry in work if blackboard_names.parse(entry)),
        "canvas": len(canvas) if flat else 0,
    }
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] and 2 * counts[best] >= len(work) else None


def _work(entries: Sequence[DownloadEntry]) -> list[DownloadEntry]:
    return [entry for entry in entries if entry.path.lower().endswith((".ipynb", ".zip"))]


def _from_moodle(entry: DownloadEntry) -> Upload | None:
    for index, part in enumerate(entry.parts):
        if match := _MOODLE.fullmatch(part):
            name, number, file = match.groups("")
            parts = tuple(filter(None, (file, *entry.parts[index + 1 :]))) or ("submission",)
            submitter = Submitter("moodle", printable(name.replace("_", " ")).strip(), number)
            return Upload(submitter, replace(entry, parts=parts))
    return None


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
    named = [by_name(entry, assignment) for entry in _work(inside)]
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
                "one at a time. If it is group work, add --groups FILE. If the files are simply "
                "named by student, add `--layout folder`."
            )
