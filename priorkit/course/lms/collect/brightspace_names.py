"""Brightspace's download: a folder `USER-FOLDER - NAME - TIME` for each time that work came in."""

import datetime as dt
import re
from dataclasses import replace

from priorkit.course.lms.collect.download import DownloadEntry
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.names import words
from priorkit.course.submissions.receipts import Submitter
from priorkit.toolkit.wording import printable

_NAME = re.compile(
    r"(?P<folder>(?P<number>[0-9]{1,20}-[0-9]{1,20}) - (?P<name>.{1,200}?) - "
    r"(?P<time>(?:(?! - ).){0,30}?20[0-9]{2}(?![0-9])(?:(?! - ).){4,30}))(?: - (?P<file>.+))?",
    re.DOTALL,
)
_CLOCK = re.compile(r"(.*)\s([0-9]{1,2})[:_.h ]*([0-9]{2})\s*(?:([ap])\.?\s?m\.?)?")
# How the months begin in English, Dutch, French, German, Portuguese and Spanish.
_MONTHS = (
    "jan ene, feb fev, mar mrt maa, apr avr abr, may mei mai, jun juin, jul juil, aug aou ago, "
    "sep set, oct okt out, nov, dec dez dic"
)


def from_brightspace(entry: DownloadEntry) -> Upload | None:
    for index, part in enumerate(entry.parts):
        match = _NAME.fullmatch(part)
        if match and (parts := tuple(filter(None, (match["file"], *entry.parts[index + 1 :])))):
            return Upload(
                Submitter("brightspace", printable(match["name"]).strip(), match["number"]),
                replace(entry, parts=parts),
                attempt=match["time"],
                time=_time(match["time"]),
                reply_to=match["folder"],
            )
    return None


def _time(text: str) -> str:
    """In ISO form; empty if it cannot be read for certain.

    >>> _time("Mar 1, 2027 1205 AM"), _time("01 mrt. 2027 21_15"), _time("1.3.2027 0915")
    ('2027-03-01T00:05:00', '2027-03-01T21:15:00', '')
    """
    if not (clock := _CLOCK.fullmatch(text.lower())):
        return ""
    date, hour, minute, half = clock.groups()
    numbers = [int(word) for word in words(date) if word.isdecimal()]
    months = [
        number
        for number, beginnings in enumerate(_MONTHS.split(","), 1)
        if any(word.startswith(tuple(beginnings.split())) for word in words(date))
    ]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    hours = int(hour) % 12 + (12 if half == "p" else 0) if half else int(hour)
    try:
        year, month, day = numbers
        return dt.datetime(year, month, day, hours, int(minute)).isoformat() if year > 999 else ""
    except (ValueError, OverflowError):
        return ""
