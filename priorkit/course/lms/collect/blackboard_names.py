"""Blackboard's download: `TITLE_USERNAME_attempt_TIME_FILE`, and a text file for each attempt."""

import datetime as dt
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from priorkit.course.lms.collect.download import DownloadEntry, UnreadableUpload
from priorkit.course.lms.collect.uploads import Upload
from priorkit.course.names import common_start
from priorkit.course.submissions.limits import MB
from priorkit.course.submissions.receipts import Submitter
from priorkit.toolkit.wording import printable

# The word before the time follows the site's language.
_NAME = re.compile(
    r"(?P<head>[^_]*_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))", re.DOTALL
)
_FIRST_LINE = re.compile(r"[^:：]*[:：]\s*(?P<name>.*?)\s*(?:\((?P<username>[^()]+)\))?\s*")


def parse(entry: DownloadEntry) -> re.Match[str] | None:
    return _NAME.fullmatch(entry.parts[-1])


class BlackboardNames:
    """The title and the username may both hold underscores. The text files tell them apart."""

    def __init__(self, entries: Sequence[DownloadEntry]) -> None:
        named = [(entry, match) for entry in entries if (match := parse(entry))]
        self._with_files = {(m["head"], m["time"]) for _, m in named if m["file"]}
        self._names, self._usernames = {}, {}
        for entry, match in named:
            if not match["file"] and (line := _first_line(entry)):
                self._names[match["head"]] = printable(line["name"])
                if match["head"].endswith(f"_{line['username']}"):
                    self._usernames[match["head"]] = line["username"]
        titles = [head.removesuffix(username) for head, username in self._usernames.items()]
        common = common_start(titles or [match["head"][:-1] for _, match in named])
        self._title = common[: common.rfind("_") + 1]

    def is_paperwork(self, entry: DownloadEntry) -> bool:
        """The text file shows the present mark, so it is kept only where there is nothing else."""
        match = parse(entry)
        return bool(match and not match["file"] and match.group("head", "time") in self._with_files)

    def __call__(self, entry: DownloadEntry) -> Upload | None:
        if not (match := parse(entry)):
            return None
        head, time = match["head"], ""
        username = printable(self._usernames.get(head) or head.removeprefix(self._title))
        with suppress(ValueError):
            time = dt.datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").isoformat()
        return Upload(
            Submitter("blackboard", self._names.get(head, ""), username),
            replace(entry, parts=(match["file"] or "text-entry.txt",)),
            attempt=match["time"],
            time=time,
        )


def _first_line(entry: DownloadEntry) -> re.Match[str] | None:
    """It is like `Name: Jane Doe (jdoe)`."""
    with suppress(UnreadableUpload):
        text = entry.read()[:300].decode(errors="replace") if entry.size < 10 * MB else ""
        return _FIRST_LINE.fullmatch(text.partition("\n")[0])
    return None
