"""One file of a download, once it is known whose it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from priorkit.course.lms.collect.download import DownloadEntry
from priorkit.course.submissions.receipts import Submitter


@dataclass(frozen=True)
class Upload:
    """Its entry's path is as the student named it.

    `attempt` tells a student's hand-ins apart, where a download has several. `time` and
    `reply_to` are a `Receipt`'s.
    """

    submitter: Submitter
    entry: DownloadEntry
    attachment: int = 0
    late: bool = False
    attempt: str = ""
    time: str = ""
    reply_to: str = ""


def attempts_in(uploads: Sequence[Upload]) -> list[list[Upload]]:
    """One student's files by attempt, the earliest first."""
    attempts = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: upload.time):
        attempts[upload.attempt].append(upload)
    if len(attempts) == 1 or all(upload.time for upload in uploads):
        return list(attempts.values())
    # Their order is unknown, so each becomes a folder, and grading picks a notebook by content.
    entries = (replace(each.entry, parts=(each.attempt, *each.entry.parts)) for each in uploads)
    return [
        [replace(each, entry=entry, time="") for each, entry in zip(uploads, entries, strict=True)]
    ]
