"""`priorkit collect`: a download into `submitted/` and the roster.

Everything is unpacked to one side first, so a refusal changes nothing. Each student's folder then
moves into place whole, with its receipt, and what was there moves to `earlier/`.
"""

import contextlib
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from nbgrader import api

from priorkit.course import files
from priorkit.course.gradebook.lateness import late_policy_notice, time_of_late_mark
from priorkit.course.gradebook.roster import Student, enrol, read_roster
from priorkit.course.layout import Course
from priorkit.course.lms.collect import download
from priorkit.course.lms.collect.match_students import Identity, match_students
from priorkit.course.lms.collect.notebook_names import NotebookNamer
from priorkit.course.lms.collect.unpacking import unpack
from priorkit.course.lms.collect.whose_files import SortedDownload, Upload, sort_download
from priorkit.course.lock import course_lock
from priorkit.course.submissions.folders import (
    TIMESTAMP_NAME,
    earlier_folder,
    earlier_versions,
    submitted_folders,
)
from priorkit.course.submissions.limits import MB
from priorkit.course.submissions.receipts import Layout, Receipt, read_receipt, write_receipt
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import counted, some

Change = Literal["new", "resubmitted", "unchanged", "set aside"]
_MOST_NOTES = 10


@dataclass
class Arrival:
    """What became of one student's files. `answers` is the assignment that the notebook is of."""

    student: str
    change: Change
    receipt: Receipt
    answers: str | None
    notes: list[str] = field(default_factory=list)
    staged: Path | None = None
    to_grade: bool = False


@dataclass(frozen=True)
class Collection:
    assignment: str
    layout: Layout
    arrivals: Sequence[Arrival]
    strays: Sequence[str]
    has_due_date: bool
    late_notice: str

    def text(self) -> str:
        changes = Counter(arrival.change for arrival in self.arrivals)
        source = "files named by student" if self.layout == "folder" else self.layout.title()
        lines = [
            f"{self.assignment}: {counted(len(self.arrivals), 'submission')} from {source}; "
            + ", ".join(f"{number:,} {change}" for change, number in changes.items())
            + "."
        ]
        if again := [each.student for each in self.arrivals if each.change == "resubmitted"]:
            lines.append(f"Resubmitted, with the last version kept in earlier/: {some(again, 20)}.")
        if late := [each.student for each in self.arrivals if each.receipt.late]:
            meaning = (
                "Canvas gives no times, so each counts as one second late."
                if self.has_due_date
                else "The assignment has no due date here, so no late penalty applies."
            )
            lines.append(f"Marked late by Canvas: {some(late, 20)}. {meaning}")
        if self.late_notice:
            lines.append(self.late_notice)
        listed = [f"  {each.student}: {note}" for each in self.arrivals for note in each.notes]
        listed += [f"  Not collected, as its name shows no student: {each}" for each in self.strays]
        if listed:
            lines += ["Look at these:", *listed]
        if any(arrival.to_grade for arrival in self.arrivals):
            lines.append(f"Next: priorkit grade {self.assignment}")
        return "\n".join(lines)


def collect(
    course: Course,
    assignment: str,
    source: Path,
    *,
    layout: Layout | None = None,
    force: bool = False,
) -> Collection:
    """`force` takes the download even if it seems older, or of another assignment."""
    with download.opened(source) as entries:
        found = sort_download(entries, assignment, source.stem, layout)
        if not found.uploads:
            raise PriorkitError(_nobody(source, found))
        course.require(assignment)
        if source.is_dir() and course.root.resolve().is_relative_to(source.resolve()):
            raise PriorkitError(f"{source} holds the course itself. Name the students' folder.")
        with _staging(course) as staging, course.gradebook() as gradebook:
            collector = _Collector(course, assignment, gradebook, force)
            arrivals = collector.receive(found, staging, max(entry.saved for entry in entries))
    notice = late_policy_notice(course, assignment, collector.due)
    has_due_date = collector.due is not None
    return Collection(assignment, found.layout, arrivals, found.strays, has_due_date, notice)


@contextlib.contextmanager
def _staging(course: Course) -> Iterator[Path]:
    """An empty folder, while no other command is changing the course."""
    folder = course.state / "collecting"
    with course_lock(course):
        shutil.rmtree(folder, ignore_errors=True)  # A killed run may have left it.
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _nobody(source: Path, found: SortedDownload) -> str:
    if not found.strays:
        return f"{source} holds no files."
    return (
        f"No file in {source} is named for a student: it has {some(found.strays)}. Give the zip "
        "from Canvas or Moodle as it was downloaded, or name each notebook after its student."
    )


class _Collector:
    def __init__(
        self, course: Course, assignment: str, gradebook: api.Gradebook, force: bool
    ) -> None:
        self.course, self.assignment, self.gradebook = course, assignment, gradebook
        self.namer, self.force = NotebookNamer(course, assignment), force
        self.due = gradebook.db.query(api.Assignment.duedate).filter_by(name=assignment).scalar()
        self.folders = submitted_folders(course, assignment)
        self.receipts = self._receipts()
        self.unpacked = 0

    def _receipts(self) -> dict[str, Receipt]:
        """An interruption can leave a student's only receipt in `earlier/`."""
        pattern = earlier_folder(self.course, self.assignment, "*").relative_to(self.course.root)
        aside = {path.parent.name for path in self.course.root.glob(pattern.as_posix())}
        latest = {
            student: version
            for student in aside - self.folders.keys()
            for version in earlier_versions(self.course, self.assignment, student)
        }
        read = {student: read_receipt(path) for student, path in (latest | self.folders).items()}
        return {student: receipt for student, receipt in read.items() if receipt}

    def receive(self, found: SortedDownload, staging: Path, downloaded: str) -> list[Arrival]:
        newest = {
            submitter: max(upload.attachment for upload in uploads)
            for submitter, uploads in found.uploads.items()
        }
        roster = {each: Student(each) for each in self.folders} | read_roster(self.gradebook)
        identities = match_students(newest, roster, self.receipts)
        arrivals = [
            self._stage(identities[submitter], uploads, staging, downloaded)
            for submitter, uploads in found.uploads.items()
        ]
        self._refuse_another_assignment(arrivals)
        for arrival in arrivals:
            self._place(arrival)
        enrol(
            self.gradebook, {identities[submitter].student: submitter for submitter in identities}
        )
        return sorted(arrivals, key=lambda arrival: arrival.student)

    def _stage(
        self, identity: Identity, uploads: list[Upload], staging: Path, downloaded: str
    ) -> Arrival:
        received = unpack(uploads)
        self.unpacked += received.unpacked_bytes
        if self.unpacked > download.MAX_DOWNLOAD_MB * MB:
            raise PriorkitError(
                f"With the zips inside it, the download unpacks to more than the limit of "
                f"{download.MAX_DOWNLOAD_MB:,} MB. Nothing was collected."
            )
        answers = self.namer.arrange(received)
        notes = received.notes[:_MOST_NOTES]
        if received.notes[_MOST_NOTES:]:
            notes.append(f"There are {len(received.notes) - _MOST_NOTES:,} more like these.")
        last = max(uploads, key=lambda upload: upload.attachment)
        receipt = Receipt(
            last.submitter,
            received.digest(),
            last.attachment,
            downloaded,
            last.late,
            identity.one_off,
            tuple(notes),
            tuple(received.remarks),
        )
        arrival = Arrival(identity.student, "new", receipt, answers, [*received.remarks, *notes])
        if self._weigh(arrival):
            arrival.staged = staging / arrival.student
            received.write(arrival.staged)
            write_receipt(arrival.staged, arrival.receipt)
        return arrival

    def _weigh(self, arrival: Arrival) -> bool:
        """Compare with what is there already. Returns whether there are new files to keep."""
        new, held = arrival.receipt, self.receipts.get(arrival.student)
        if held and held.submitter.number and not new.submitter.number:
            # A notebook that came by email still belongs to the same row of the LMS's gradebook.
            new = replace(new, submitter=held.submitter, attachment=held.attachment, late=held.late)
            new = arrival.receipt = replace(new, by_hand=True)
        if arrival.student not in self.folders:
            return True
        if held and held.content == new.content:
            arrival.change = "unchanged"
            arrival.receipt = _same_work(held, new, self.force)
            return False
        versions = earlier_versions(self.course, self.assignment, arrival.student)
        seen = any(each and each.content == new.content for each in map(read_receipt, versions))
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

    def _refuse_another_assignment(self, arrivals: Sequence[Arrival]) -> None:
        answered = Counter(arrival.answers for arrival in arrivals if arrival.answers)
        for name, number in answered.items():
            if name != self.assignment and 2 * number > answered.total() and not self.force:
                raise PriorkitError(
                    f"{number:,} of {counted(answered.total(), 'notebook')} here are of {name}, "
                    f"not {self.assignment}. Nothing was collected. Run `priorkit collect {name} "
                    "...`, or add --force to take them as they are."
                )

    def _place(self, arrival: Arrival) -> None:
        student = arrival.student
        folder = self.course.folder("submitted", self.assignment, student)
        held = self.receipts.get(student)
        if arrival.change == "set aside":
            if arrival.staged:
                self._put_aside(student, arrival.staged)
            if held and arrival.staged and arrival.answers != self.assignment:
                noted = dict.fromkeys([*held.notes, " ".join(arrival.notes)])
                write_receipt(folder, replace(held, notes=tuple(noted)))
            arrival.receipt = held or arrival.receipt
            return
        restamped = self._stamp(arrival, arrival.staged or folder)
        arrival.to_grade = restamped or arrival.staged is not None
        if held and held.late and not arrival.receipt.late:
            self._forget_lateness(student)
        if arrival.staged or arrival.receipt != held:
            write_receipt(arrival.staged or folder, arrival.receipt)
        if arrival.staged:
            if folder.exists():
                self._put_aside(student, folder)
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(arrival.staged, folder)

    def _put_aside(self, student: str, folder: Path) -> None:
        versions = earlier_versions(self.course, self.assignment, student)
        home = earlier_folder(self.course, self.assignment, student)
        home.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, home / str(int(versions[-1].name) + 1 if versions else 1))

    def _stamp(self, arrival: Arrival, folder: Path) -> bool:
        """Tell nbgrader of the late mark, and say if that is news. A true time is left alone."""
        path, receipt = folder / TIMESTAMP_NAME, arrival.receipt
        if receipt.late and self.due and not path.exists():
            arrival.receipt = replace(receipt, stamp=str(time_of_late_mark(self.due)))
            files.write_text(path, f"{arrival.receipt.stamp} UTC")
        elif receipt.stamp and not receipt.late:
            arrival.receipt = replace(receipt, stamp="")
            path.unlink(missing_ok=True)
        return arrival.receipt != receipt

    def _forget_lateness(self, student: str) -> None:
        """nbgrader keeps a submission's old time when the new one has none."""
        try:
            submission = self.gradebook.find_submission(self.assignment, student)
        except api.MissingEntry:
            return
        submission.timestamp = None
        for notebook in submission.notebooks:
            notebook.late_submission_penalty = None
        self.gradebook.db.commit()


def _is_older(new: Receipt, held: Receipt, seen: bool) -> bool:
    if new.attachment and held.attachment and new.attachment != held.attachment:
        return new.attachment < held.attachment
    if new.by_hand != held.by_hand:
        return seen and held.by_hand
    if seen:
        return new.downloaded <= held.downloaded
    from_an_lms = new.submitter.number and held.submitter.number and not new.by_hand
    return bool(from_an_lms) and new.downloaded < held.downloaded


def _same_work(held: Receipt, new: Receipt, force: bool) -> Receipt:
    """Canvas may have changed its late mark, or lifted anonymity, since the last download."""
    if (new.submitter, new.late) == (held.submitter, held.late):
        return held
    if not force and _is_older(new, held, seen=False):
        return held
    submitter = held.submitter if new.submitter.anonymous else new.submitter
    return replace(held, submitter=submitter, late=new.late, downloaded=new.downloaded)
