"""Canvas's download: `NAME[_LATE]_USER_ATTACHMENT_FILE`, which can sometimes be read two ways."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from priorkit.course.lms.collect.download import DownloadEntry
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.submissions.receipts import Submitter
from priorkit.toolkit.wording import printable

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


class _Ids(NamedTuple):
    user: float
    attachment: float


def from_canvas(entry: DownloadEntry, usual: _Ids | None = None) -> Upload | None:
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
                reply_to=f"{match['attachment']}_{match['file']}" if match["file"] else "",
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


def usual_ids(entries: Sequence[DownloadEntry]) -> _Ids | None:
    """The medians of those whose names can be read in one way only."""
    readings = (_readings(entry.parts[-1]) for entry in entries)
    sure = [each[0] for each in readings if len(each) == 1 and each[0]["attachment"]]
    if not (named := [each for each in sure if each["number"].isdecimal()]):
        return None
    return _Ids(*(median(int(each[part]) for each in named) for part in ("number", "attachment")))
