"""Grade a class: decide what has changed, grade that side by side, and file it one by one."""

import datetime as dt
import difflib
import errno
import glob
import itertools
import os
import re
import sys
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sqlalchemy.exc import DatabaseError
from tqdm import tqdm

from priorkit.course import records
from priorkit.course.gradebook.late_notice import late_policy_notice
from priorkit.course.gradebook.marks import CellKey, Mark
from priorkit.course.gradebook.write_marks import Entry, Ledger
from priorkit.course.grading.assignment import Assignment, unreleased_changes
from priorkit.course.grading.grade_submission import Graded, grade_one, make_sandbox
from priorkit.course.grading.store_results import Filing
from priorkit.course.grading.summary import Summary
from priorkit.course.layout import Course
from priorkit.course.lock import course_lock
from priorkit.course.records import Record
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.session import Sandbox
from priorkit.errors import GraderError, PriorkitError

_CARRY_ON = "What was finished is saved: put that right, and run this again to carry on."


class Run:
    def __init__(self, course: Course, name: str, launcher: Launcher, confined: bool) -> None:
        self._course, self._launcher, self._confined = course, launcher, confined
        self._assignment = Assignment.of(course, name)
        self._records: dict[str, Record] = {}
        self._marks: dict[str, dict[CellKey, Mark]] = {}
        self._misnamed: dict[str, str] = {}

    def grade(
        self, students: Sequence[str] | None, jobs: int | None, force: bool, progress: bool
    ) -> Summary:
        course, name = self._course, self._assignment.name
        try:
            with course_lock(course), course.gradebook() as gradebook:
                folders = _submissions(course, name, students)
                self._misnamed = {who: fault for who in folders if (fault := records.id_fault(who))}
                folders = {each: folders[each] for each in folders if each not in self._misnamed}
                ledger = Ledger(gradebook, name, course)
                filing = Filing(course, self._assignment, ledger)
                changed, refreshed = self._sort_out(filing, folders, force)
                results = self._side_by_side({each: folders[each] for each in changed}, jobs)
                quiet = not (progress and changed)
                tqdm.set_lock(threading.RLock())  # its own would start a process to look after it
                with closing(results):
                    for student, graded in tqdm(
                        results, name, len(changed), unit=" submissions", disable=quiet or None
                    ):
                        self._note(*filing.file(student, changed[student], graded))
                done = dict(sorted(self._records.items()))
                notices = self._notices(ledger.due)
                summary = Summary(name, done, self._marks, tuple(changed), refreshed, notices)
                # Changed marks stay on record until now, for an interrupted run lists none.
                for record in done.values():
                    if record.changes:
                        records.write_record(course, name, replace(record, changes=()))
        except DatabaseError as error:
            raise PriorkitError(f"The gradebook failed: {error.orig}. {_CARRY_ON}") from error
        except OSError as error:
            raise PriorkitError(f"{error}. {_CARRY_ON}") from error
        return summary

    def _note(self, record: Record, entry: Entry) -> None:
        self._records[record.student] = record
        self._marks[record.student] = entry.marks

    def _sort_out(
        self, filing: Filing, folders: Mapping[str, Path], force: bool
    ) -> tuple[dict[str, str], tuple[str, ...]]:
        """The digests of the submissions to grade, and whose feedback alone needed writing."""
        changed, refreshed = {}, []
        for student, folder in folders.items():
            digest = records.digest(folder)
            if force or (standing := filing.standing(student, digest)) is None:
                changed[student] = digest
                continue
            record = filing.refresh(*standing)
            if record is not standing[0] and record.graded:
                refreshed.append(student)
            self._note(record, standing[1])
        return changed, tuple(refreshed)

    def _side_by_side(
        self, folders: Mapping[str, Path], jobs: int | None
    ) -> Generator[tuple[str, Graded], None, None]:
        """Few are started ahead of filing, so that memory does not grow with the class."""
        if not folders:
            return
        forbidden = _forbidden(self._course) if self._confined else None
        sandbox = make_sandbox(self._assignment, self._launcher, forbidden, self._confined)
        # Making keys redirects the whole process's output, so no two threads may be at it.
        _ = self._assignment.trials
        jobs = jobs or _cores()
        waiting = iter(folders.items())
        running: dict[Future[Graded], str] = {}
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while True:
                    for student, folder in itertools.islice(waiting, jobs + 2 - len(running)):
                        running[pool.submit(self._grade_one, folder, sandbox)] = student
                    if not running:
                        return
                    future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                    yield running.pop(future), future.result()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                self._launcher.stop()

    def _grade_one(self, folder: Path, sandbox: Sandbox) -> Graded:
        """A fault of this machine stops the run. Any other costs only this submission."""
        try:
            return grade_one(self._assignment, folder, sandbox)
        except Exception as error:
            theirs = Path(str(getattr(error, "filename", ""))).is_relative_to(folder)
            ours = isinstance(error, OSError) and (not theirs or error.errno == errno.ENOSPC)
            if ours or isinstance(error, PriorkitError):
                raise
            cause = f"{type(error).__name__}: {error}"[:300]
            return Graded(attention=[f"Not graded, because of a grader error ({cause})."])

    def _notices(self, due: dt.datetime | None) -> tuple[str, ...]:
        notices = [
            f"Grader error, so nobody has a mark for {name}: {trials}."
            for name, trials in self._assignment.trials.items()
            if isinstance(trials, GraderError)
        ]
        notices += [
            f"Not graded: the folder name {student} {fault}. Rename it."
            for student, fault in self._misnamed.items()
        ]
        if late := late_policy_notice(self._course, self._assignment.name, due):
            notices.append(late)
        if edited := unreleased_changes(self._course, self._assignment):
            notices.append(
                f"Your edits to {', '.join(edited)} in source/ are not released, so they were not "
                "used. Run `priorkit init .` or `nbgrader generate_assignment`, and grade again."
            )
        return tuple(notices)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _submissions(course: Course, name: str, students: Sequence[str] | None) -> dict[str, Path]:
    before, _, after = str(course.folder("submitted", name, "<student>")).partition("<student>")
    excluded = course.directory.student_id_exclude.split(",")
    found = {
        student: Path(path)
        for path in sorted(glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))  # noqa: PTH207
        if (student := path.removeprefix(before).removesuffix(after)) not in excluded
        and Path(path).is_dir()
    }
    if not found:
        raise PriorkitError(
            f"Nobody has handed in {name}: there is no submitted/STUDENT/{name}/. "
            f"Run `priorkit collect {name} FILE` first."
        )
    for student in students or []:
        if student not in found:
            close = difflib.get_close_matches(student, found, n=1)
            advice = f" Did you mean {close[0]!r}?" if close else ""
            raise PriorkitError(f"{student!r} has not handed in {name}.{advice}")
    return {student: found[student] for student in students} if students else found


def _forbidden(course: Course) -> list[Path]:
    """These are out of bounds even where they lie inside a folder of libraries."""
    directory = course.directory
    steps = ("source", "release", "submitted", "autograded", "feedback")
    folders = [course.root / getattr(directory, f"{step}_directory") for step in steps]
    database = course.root / re.sub(r"^\w+:///", "", directory.db_url)
    return [course.root, course.state, *folders, database, Path.home()]
