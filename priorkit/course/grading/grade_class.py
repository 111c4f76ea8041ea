"""Grade a class: decide what has changed, grade that side by side, and store it one by one."""

import datetime as dt
import difflib
import errno
import itertools
import os
import re
import sys
import threading
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from priorkit.course.database import GradebookError
from priorkit.course.gradebook import records
from priorkit.course.gradebook.lateness import late_policy_notice
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import CellKey, Mark
from priorkit.course.gradebook.records import Record
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.grading.assignment import ReleasedAssignment, unreleased_changes
from priorkit.course.grading.grade_submission import (
    GradedSubmission,
    grade_in_stages,
    make_sandbox,
)
from priorkit.course.grading.personal_data import KnownIds
from priorkit.course.grading.store_results import ResultStore
from priorkit.course.grading.summary import GradingSummary
from priorkit.course.layout import Course
from priorkit.course.lock import course_lock
from priorkit.course.sandbox.launcher import Launcher
from priorkit.course.sandbox.session import Sandbox
from priorkit.course.submissions.folders import folders_to_grade, id_fault, submission_digest
from priorkit.errors import GraderError, PriorkitError

if TYPE_CHECKING:
    from priorkit.course.sandbox.container.launcher import ContainerLauncher

_LARGEST_BATCH = 20
_CARRY_ON = "What was finished is saved: put that right, and run this again to carry on."


class GradingRun:
    def __init__(
        self, course: Course, name: str, launcher: "Launcher | ContainerLauncher", confined: bool
    ) -> None:
        self._course, self._launcher, self._confined = course, launcher, confined
        self._assignment = ReleasedAssignment.of(course, name)
        self._records: dict[str, Record] = {}
        self._marks: dict[str, dict[CellKey, Mark]] = {}
        self._misnamed: dict[str, str] = {}

    def grade(
        self, students: Sequence[str] | None, jobs: int | None, force: bool, progress: bool
    ) -> GradingSummary:
        course, name = self._course, self._assignment.name
        try:
            with course_lock(course), course.database() as database:
                folders = _submissions(course, name, students)
                self._misnamed = {who: fault for who in folders if (fault := id_fault(who))}
                folders = {each: folders[each] for each in folders if each not in self._misnamed}
                mark_store = MarkStore(database, name, course)
                self._known = KnownIds(database)
                result_store = ResultStore(course, self._assignment, mark_store)
                changed, refreshed = self._sort_out(result_store, folders, force)
                if changed and not isinstance(self._launcher, Launcher):
                    self._launcher.prepare()
                    jobs = jobs or min(_cores(), self._launcher.engine.jobs)
                results = self._side_by_side({each: folders[each] for each in changed}, jobs)
                quiet = not (progress and changed)
                tqdm.set_lock(threading.RLock())  # Its own lock would start a process.
                with closing(results):
                    for student, graded in tqdm(
                        results, name, len(changed), unit=" submissions", disable=quiet or None
                    ):
                        self._note(*result_store.save(student, changed[student], graded))
                done = dict(sorted(self._records.items()))
                notices = self._notices(mark_store.due)
                summary = GradingSummary(
                    name, done, self._marks, tuple(changed), refreshed, notices
                )
                # Changed marks stay on record until now, for an interrupted run lists none.
                for record in done.values():
                    if record.changes:
                        records.write_record(course, name, replace(record, changes=()))
        except GradebookError as error:
            raise PriorkitError(f"{error} {_CARRY_ON}") from error
        except OSError as error:
            raise PriorkitError(f"{error}. {_CARRY_ON}") from error
        return summary

    def _note(self, record: Record, stored: SubmissionMarks) -> None:
        self._records[record.student] = record
        self._marks[record.student] = stored.marks

    def _sort_out(
        self, result_store: ResultStore, folders: Mapping[str, Path], force: bool
    ) -> tuple[dict[str, str], tuple[str, ...]]:
        """The digests of the submissions to grade, and whose feedback alone needed writing."""
        changed, refreshed = {}, []
        for student, folder in folders.items():
            digest = submission_digest(folder)
            kept = None if force else result_store.unchanged(student, digest)
            if kept is None or self._known.now_explain(kept[0], folder):
                changed[student] = digest
                continue
            record = result_store.refresh(*kept)
            if record is not kept[0] and record.graded:
                refreshed.append(student)
            self._note(record, kept[1])
        return changed, tuple(refreshed)

    def _side_by_side(
        self, folders: Mapping[str, Path], jobs: int | None
    ) -> Generator[tuple[str, GradedSubmission], None, None]:
        """Few are started ahead of storing, so that memory does not grow with the class."""
        if not folders:
            return
        forbidden = _forbidden(self._course) if self._confined else None
        sandbox = make_sandbox(self._assignment, self._launcher, forbidden, self._confined)
        # Making keys redirects the whole process's output, so no two threads may be at it.
        _ = self._assignment.case_sets
        jobs = jobs or _cores()
        waiting = _batches(folders, jobs)
        running: set[Future[dict[str, GradedSubmission]]] = set()
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while True:
                    # A lone worker waits while its batch is stored, or the two would share a core.
                    for batch in itertools.islice(waiting, 2 * jobs - 1 - len(running)):
                        running.add(pool.submit(self._grade_batch, batch, sandbox))
                    if not running:
                        return
                    future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                    running.remove(future)
                    yield from future.result().items()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
                self._launcher.stop()

    def _grade_batch(
        self, folders: Mapping[str, Path], sandbox: Sandbox
    ) -> dict[str, GradedSubmission]:
        """Each stage is done for all in turn, while its code is in the processor's cache."""
        graded: dict[str, GradedSubmission] = {}
        stages = (self._stages(student, folders[student], sandbox) for student in folders)
        for results in itertools.zip_longest(*stages):
            graded |= {who: each for who, each in zip(folders, results, strict=True) if each}
        return graded

    def _stages(self, student: str, folder: Path, sandbox: Sandbox) -> Iterator[GradedSubmission]:
        """A fault of this machine stops the run. Any other costs only this submission."""
        try:
            sender = self._known.of(student, folder)
            yield from grade_in_stages(self._assignment, folder, sandbox, sender)
        except Exception as error:
            theirs = Path(str(getattr(error, "filename", ""))).is_relative_to(folder)
            ours = isinstance(error, OSError) and (not theirs or error.errno == errno.ENOSPC)
            if ours or isinstance(error, PriorkitError):
                raise
            cause = f"{type(error).__name__}: {error}"[:300]
            yield GradedSubmission(attention=[f"Not graded, because of a grader error ({cause})."])

    def _notices(self, due: dt.datetime | None) -> tuple[str, ...]:
        notices = [
            f"Grader error, so nobody has a mark for {name}: {case_sets}."
            for name, case_sets in self._assignment.case_sets.items()
            if isinstance(case_sets, GraderError)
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


def _batches(folders: Mapping[str, Path], jobs: int) -> Iterator[dict[str, Path]]:
    """Small enough that the workers end together, and that an interruption wastes little."""
    students = list(folders)
    size = max(1, min(_LARGEST_BATCH, len(students) // (2 * jobs**2)))
    for start in range(0, len(students), size):
        yield {student: folders[student] for student in students[start : start + size]}


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _submissions(course: Course, name: str, students: Sequence[str] | None) -> dict[str, Path]:
    found = folders_to_grade(course, name)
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
