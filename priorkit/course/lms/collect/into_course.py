"""`priorkit collect`: a download into `submitted/` and the roster.

Everything is unpacked to one side first, so a refusal changes nothing. Each student's folder then
moves into place whole, with its receipt, and what was there moves to `earlier/`.
"""

import contextlib
import datetime as dt
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from nbgrader import api

from priorkit.course import files
from priorkit.course.gradebook import extensions
from priorkit.course.gradebook.lateness import late_policy_notice, time_handed_in, time_of_late_mark
from priorkit.course.gradebook.roster import (
    Student,
    enrol,
    is_one_off,
    read_roster,
    rename,
    spaced_names,
)
from priorkit.course.layout import Course
from priorkit.course.lms.collect import class_list, download
from priorkit.course.lms.collect.groups import (
    Groups,
    remember_groups,
    remembered_groups,
)
from priorkit.course.lms.collect.groups_file import read_groups
from priorkit.course.lms.collect.match_students import match_students
from priorkit.course.lms.collect.staging import Stager
from priorkit.course.lms.collect.student_names import could_be_a_student
from priorkit.course.lms.collect.summary import Arrival, Collection
from priorkit.course.lms.collect.whose_files import SortedDownload, sort_download
from priorkit.course.lock import course_lock
from priorkit.course.names import look_like_groups
from priorkit.course.submissions.folders import (
    TIMESTAMP_NAME,
    earlier_folder,
    earlier_versions,
    submitted_folders,
)
from priorkit.course.submissions.reading import cells_in
from priorkit.course.submissions.receipts import (
    Layout,
    Receipt,
    Someone,
    read_receipt,
    write_receipt,
)
from priorkit.errors import PriorkitError
from priorkit.teaching.notebooks.cells import STUDENT_ID
from priorkit.toolkit.wording import counted, printable, some


def collect(
    course: Course,
    assignment: str,
    source: Path,
    *,
    layout: Layout | None = None,
    groups_file: Path | None = None,
    roster_file: Path | None = None,
    force: bool = False,
) -> Collection:
    """`force` takes the download even if it seems older, or of another assignment."""
    course.require(assignment)
    if source.is_dir() and course.root.resolve().is_relative_to(source.resolve()):
        raise PriorkitError(f"{source} holds the course itself. Name the students' folder.")
    groups = read_groups(groups_file) if groups_file else remembered_groups(course, assignment)
    people = (
        class_list.read_class_list(roster_file)
        if roster_file
        else class_list.remembered_class_list(course)
    )
    with download.opened(source) as entries:
        if not entries:
            raise PriorkitError(f"{source} holds no files.")
        found = sort_download(entries, assignment, source.stem, layout, groups)
        with _staging(course) as staging, course.gradebook() as gradebook:
            collector = _Collector(course, assignment, gradebook, force)
            stager = Stager(
                course, assignment, staging, collector.folders, collector.receipts, force
            )
            guessed = layout is None and found.layout == "folder"
            arrivals = collector.stage(found, stager, max(e.saved for e in entries), guessed)
            if not arrivals:
                raise PriorkitError(_no_known_layout(source, entries))
            collector.refuse_another_assignment(arrivals)
            if groups_file:
                remember_groups(course, assignment, groups)
            if roster_file:
                class_list.remember_class_list(course, people)
            notices = collector.take(arrivals, groups, people)
            extended = collector.tie_extensions()
    notices.append(late_policy_notice(course, assignment, collector.due))
    due, zone = collector.due, collector.zone
    return Collection(
        assignment, found.layout, arrivals, found.strays, due, zone, extended, notices
    )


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


def _no_known_layout(source: Path, entries: Sequence[download.DownloadEntry]) -> str:
    return (
        f"{source} has no layout that priorkit knows: it holds "
        f"{some((printable(entry.path) for entry in entries), 3)}. Nothing was collected. Give the "
        "zip from Canvas, Moodle, Blackboard or Brightspace as it was downloaded, or name each "
        "notebook after its student. If these are your students' names, add `--layout folder`."
    )


class _Collector:
    def __init__(
        self, course: Course, assignment: str, gradebook: api.Gradebook, force: bool
    ) -> None:
        self.course, self.assignment, self.gradebook = course, assignment, gradebook
        self.zone, self.force = course.settings.zone_of(assignment), force
        self.due = gradebook.db.query(api.Assignment.duedate).filter_by(name=assignment).scalar()
        self.folders = submitted_folders(course, assignment)
        self.receipts = self._receipts()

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

    def _roster(self) -> dict[str, Student]:
        return {each: Student(each) for each in self.folders} | read_roster(self.gradebook)

    def stage(
        self, found: SortedDownload, stager: Stager, downloaded: str, guessed: bool
    ) -> list[Arrival]:
        """Where the layout is only `guessed`, a new student needs a likely name and a notebook."""
        newest = {
            submitter: max(upload.attachment for upload in uploads)
            for submitter, uploads in found.uploads.items()
        }
        roster = self._roster()
        identities = match_students(newest, roster, self.receipts, partial(is_one_off, self.course))
        arrivals, unlikely = [], 0
        for submitter, uploads in found.uploads.items():
            if guessed and not submitter.group and identities[submitter].student not in roster:
                is_work = stager.could_be_work(uploads)
                if not (
                    is_work and could_be_a_student(submitter.name, self.course.settings.assignments)
                ):
                    unlikely += is_work
                    paths = (printable(upload.entry.path) for upload in uploads)
                    found.strays.append(f"{submitter.name} ({some(paths, 3)})")
                    continue
            arrivals.append(stager.stage(identities[submitter], uploads, downloaded))
        return sorted(arrivals, key=lambda each: each.student) if unlikely < len(arrivals) else []

    def take(
        self, arrivals: Sequence[Arrival], groups: Groups, people: Sequence[Someone]
    ) -> list[str]:
        """Move the files into place, and return what there is to say of who handed them in."""
        for arrival in arrivals:
            self._place(arrival)
        submitters = {each.student: each.receipt.submitter for each in arrivals}
        enrol(self.gradebook, submitters, self.receipts)
        self.receipts = self.receipts | {each.student: each.receipt for each in arrivals}
        notices = [] if people else self._ask_for_a_class_list()
        if not groups and look_like_groups([each.name for each in submitters.values()]):
            notices.append(
                "These look like groups. For the marks to reach their members, collect again "
                "with --groups FILE."
            )
        if not (groups or people):
            return notices
        folders = submitted_folders(self.course, self.assignment)
        present = {student: each for student in folders if (each := read_receipt(folders[student]))}
        receipts = self._with_listed_ids(present, people) if people else present
        if groups:
            receipts, notes = groups.share_out(receipts, self._roster())
            notices += notes
        for student, receipt in receipts.items():
            if receipt != present[student]:
                write_receipt(folders[student], receipt)
        self.receipts = self.receipts | receipts
        return notices

    def _with_listed_ids(
        self, receipts: Mapping[str, Receipt], people: Sequence[Someone]
    ) -> dict[str, Receipt]:
        """The roster also gets the full names that Canvas's download runs together."""
        roster = self._roster()
        found = class_list.find_on_list(people, receipts, roster)
        names = {student: each[0].name for student, each in found.items() if len(each) == 1}
        rename(self.gradebook, spaced_names(names, roster))
        ids = {who: tuple(text for e in each for text in e.ids) for who, each in found.items()}
        return {who: replace(each, listed_ids=ids.get(who, ())) for who, each in receipts.items()}

    def _ask_for_a_class_list(self) -> list[str]:
        """Students type an id for their own data, and grading lists one that it does not know."""
        layouts = {each.submitter.layout for each in self.receipts.values()}
        if layouts <= {"folder"} or any(each.email for each in self._roster().values()):
            return []
        released = self.course.folder("release", self.assignment).glob("*.ipynb")
        if not any(c.get("id") == STUDENT_ID for e in released for c in cells_in(e.read_bytes())):
            return []
        return [
            "Students type an id in this assignment, and the download does not show all their ids. "
            "To have them recognised, collect once with `--roster FILE`, your LMS's gradebook."
        ]

    def tie_extensions(self) -> Mapping[str, dt.datetime]:
        """One that was granted in advance may only now have a student, or a group."""
        granted = extensions.read_extensions(self.course, self.assignment)
        if granted:
            granted = extensions.with_submissions(granted, self._roster(), self.receipts)
            extensions.write_extensions(self.course, self.assignment, granted)
        return extensions.deadlines(granted)

    def refuse_another_assignment(self, arrivals: Sequence[Arrival]) -> None:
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
        for attempt in arrival.other_attempts:
            self._put_aside(student, attempt)
        if arrival.change == "set aside":
            if arrival.staged:
                self._put_aside(student, arrival.staged)
            if held and arrival.staged and arrival.answers != self.assignment:
                noted = dict.fromkeys([*held.notes, " ".join(arrival.notes)])
                held = replace(held, notes=tuple(noted))
            if held and arrival.receipt.attachment > held.attachment:
                # Canvas takes feedback only for a file of the latest attempt.
                held = replace(held, reply_to=arrival.receipt.reply_to)
            if held and held != self.receipts[student]:
                write_receipt(folder, held)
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
        """Tell nbgrader when it came, and say if that is news. A time that is there stays."""
        path, receipt = folder / TIMESTAMP_NAME, arrival.receipt
        time = time_of_late_mark(self.due) if receipt.late else time_handed_in(receipt, self.zone)
        if time and not path.exists():
            arrival.receipt = replace(receipt, stamp=str(time))
            files.write_text(path, f"{arrival.receipt.stamp} UTC")
        elif receipt.stamp and not (receipt.late or receipt.time):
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
