"""Unpack a student's files to one side, and weigh them against those collected before."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from priorkit.course import names
from priorkit.course.layout import Course
from priorkit.course.lms.collect import download
from priorkit.course.lms.collect.match_students import Identity
from priorkit.course.lms.collect.notebook_names import NotebookNamer
from priorkit.course.lms.collect.summary import Arrival
from priorkit.course.lms.collect.unpacking import StudentFiles, unpack
from priorkit.course.lms.collect.uploads import Upload, attempts_in
from priorkit.course.submissions.folders import earlier_versions
from priorkit.course.submissions.limits import MB
from priorkit.course.submissions.receipts import Receipt, read_receipt, write_receipt
from priorkit.errors import PriorkitError

_MOST_NOTES = 10
# A student's files are also kept in autograded/, earlier/ and the staging folder, a little deeper.
_DEEPER_ELSEWHERE = 30
_LEAST_ROOM = 60


class Stager:
    """`folders` and `receipts` are the assignment's so far, by student."""

    def __init__(
        self,
        course: Course,
        assignment: str,
        staging: Path,
        folders: Mapping[str, Path],
        receipts: Mapping[str, Receipt],
        force: bool,
    ) -> None:
        self.course, self.assignment, self.staging = course, assignment, staging
        self.folders, self.receipts, self.force = folders, receipts, force
        self.namer, self.unpacked = NotebookNamer(course, assignment), 0

    def could_be_work(self, uploads: Sequence[Upload]) -> bool:
        received = unpack(uploads, self._room(""))
        if not (is_work := self.namer.could_be_ours(received)):
            self._count(received)
        return is_work

    def stage(self, identity: Identity, uploads: Sequence[Upload], downloaded: str) -> Arrival:
        attempts = attempts_in(uploads)
        if len(attempts) > 1:
            return self._stage_attempts(identity, attempts, downloaded)
        arrival, received = self._open(identity, attempts[0], downloaded)
        if self._weigh(arrival):
            arrival.staged = _written(self.staging / arrival.student, received, arrival.receipt)
        return arrival

    def _stage_attempts(
        self, identity: Identity, attempts: Sequence[Sequence[Upload]], downloaded: str
    ) -> Arrival:
        """Take the latest that has this assignment's notebook, dated as when it first came."""
        distinct: dict[str, Arrival] = {}
        for number, uploads in enumerate(attempts):
            arrival, received = self._open(identity, uploads, downloaded)
            if (content := arrival.receipt.content) not in distinct:
                folder = self.staging / arrival.student / str(number)
                arrival.staged = _written(folder, received, arrival.receipt)
            distinct[content] = distinct.pop(content, arrival)
        *others, last = distinct.values()
        taken = next((e for e in reversed(distinct.values()) if e.answers == self.assignment), last)
        kept = self._kept(taken.student)
        if held := self.receipts.get(taken.student):
            kept.add(held.content)
        taken.other_attempts = [
            each.staged
            for each in (*others, last)
            if each.staged and each is not taken and each.receipt.content not in kept
        ]
        if taken is not last:
            note = "The last attempt lacks the notebook, so an earlier one is taken."
            taken.notes.append(note)
            taken.receipt = replace(taken.receipt, notes=(*taken.receipt.notes, note))
        if not self._weigh(taken):
            taken.staged = None
        return taken

    def _room(self, student: str) -> int:
        folder = self.course.folder("submitted", self.assignment, student).absolute()
        return max(names.LONGEST_PATH - len(str(folder)) - _DEEPER_ELSEWHERE, _LEAST_ROOM)

    def _count(self, received: StudentFiles) -> None:
        self.unpacked += received.unpacked_bytes
        if self.unpacked > download.MAX_DOWNLOAD_MB * MB:
            raise PriorkitError(
                f"With the zips inside it, the download unpacks to more than the limit of "
                f"{download.MAX_DOWNLOAD_MB:,} MB. Nothing was collected."
            )

    def _open(
        self, identity: Identity, uploads: Sequence[Upload], downloaded: str
    ) -> tuple[Arrival, StudentFiles]:
        received = unpack(uploads, self._room(identity.student))
        self._count(received)
        answers = self.namer.arrange(received)
        notes = received.notes[:_MOST_NOTES]
        if received.notes[_MOST_NOTES:]:
            notes.append(f"There are {len(received.notes) - _MOST_NOTES:,} more like these.")
        last = max(uploads, key=lambda upload: upload.attachment)
        worked = received.attachments[received.worked] if received.worked else None
        receipt = Receipt(
            last.submitter,
            received.digest(),
            last.attachment,
            downloaded,
            last.late,
            identity.one_off,
            tuple(notes),
            tuple(received.remarks),
            time=last.time,
            reply_to=next((each for each in uploads if each.attachment == worked), last).reply_to,
        )
        listed = [*received.remarks, *notes]
        return Arrival(identity.student, "new", receipt, answers, listed), received

    def _kept(self, student: str) -> set[str]:
        """The contents of the student's versions in `earlier/`."""
        versions = earlier_versions(self.course, self.assignment, student)
        return {receipt.content for receipt in map(read_receipt, versions) if receipt}

    def _weigh(self, arrival: Arrival) -> bool:
        """Compare with what is there already. Returns whether there are new files to keep."""
        new, held = arrival.receipt, self.receipts.get(arrival.student)
        if held and new.submitter.layout == "folder" != held.submitter.layout:
            # A notebook that came by email still belongs to the same row of the LMS's gradebook.
            new = replace(new, submitter=held.submitter, attachment=held.attachment, late=held.late)
            new = replace(new, time=held.time, reply_to=held.reply_to, by_hand=True)
            arrival.receipt = new
        if arrival.student not in self.folders:
            return True
        if held and held.content == new.content:
            arrival.change = "unchanged"
            arrival.receipt = _same_work(held, new, self.force)
            return False
        seen = new.content in self._kept(arrival.student)
        reason = None if self.force else self._reason_to_keep(arrival, held, seen)
        if reason is None:
            arrival.change = "resubmitted"
            return True
        arrival.change = "set aside"
        arrival.notes.append(f"{reason} The new files are in earlier/; --force takes them instead.")
        return not seen

    def _reason_to_keep(self, arrival: Arrival, held: Receipt | None, seen: bool) -> str | None:
        if held and _is_older(arrival.receipt, held, seen):
            return "This is older than the version already collected, which stays."
        if arrival.answers != self.assignment and self.namer.is_in(self.folders[arrival.student]):
            return "The notebook collected before stays, as this has none of this assignment."
        return None


def _written(folder: Path, received: StudentFiles, receipt: Receipt) -> Path:
    received.write(folder)
    write_receipt(folder, receipt)
    return folder


def _is_older(new: Receipt, held: Receipt, seen: bool) -> bool:
    if new.attachment and held.attachment and new.attachment != held.attachment:
        return new.attachment < held.attachment
    if new.time and held.time and new.time != held.time:
        return new.time < held.time
    if new.by_hand != held.by_hand:
        return seen and held.by_hand
    if seen:
        return new.downloaded <= held.downloaded
    from_an_lms = new.submitter.number and held.submitter.number and not new.by_hand
    return bool(from_an_lms) and new.downloaded < held.downloaded


def _same_work(held: Receipt, new: Receipt, force: bool) -> Receipt:
    """The LMS may have changed its late mark, or lifted anonymity, since the last download."""
    if (new.submitter, new.late, new.reply_to) == (held.submitter, held.late, held.reply_to):
        return held
    if not force and _is_older(new, held, seen=False):
        return held
    return replace(
        held,
        submitter=held.submitter if new.submitter.anonymous else new.submitter,
        late=new.late,
        downloaded=new.downloaded,
        one_off=new.one_off,
        attachment=new.attachment,
        reply_to=new.reply_to,
    )
