"""Lateness, and the penalty that the course's nbgrader plugin gives for it as things stand."""

import datetime as dt
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from priorkit.course.dates import in_utc
from priorkit.course.gradebook.extensions import deadlines, read_extensions
from priorkit.course.gradebook.submission_marks import SubmissionMarks
from priorkit.course.layout import CONFIG_NAME, Course
from priorkit.course.submissions.folders import TIMESTAMP_NAME, submitted_folders
from priorkit.course.submissions.receipts import Receipt, read_receipt
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import some


def time_of_late_mark(due: dt.datetime | None) -> dt.datetime | None:
    """Canvas says that work is late but not when it came. One second is all that is certain."""
    return due and due + dt.timedelta(seconds=1)


def time_handed_in(receipt: Receipt, zone: dt.tzinfo | None) -> dt.datetime | None:
    """Blackboard and Brightspace give a time with no zone, which is taken to be the due date's."""
    return in_utc(dt.datetime.fromisoformat(receipt.time), zone) if receipt.time else None


class LatePolicy:
    """nbgrader applies this once, before there are manual marks. Here it is asked again."""

    def __init__(self, course: Course, assignment: str, due: dt.datetime | None) -> None:
        self._course, self._assignment, self._due = course, assignment, due

    def apply(self, stored: SubmissionMarks, keep: bool) -> tuple[float | None, list[float]]:
        """Set each notebook's penalty. With `keep`, one that the policy says nothing of stays.

        Returns how many seconds late the work is, or None if that is unknown, and what was kept.
        """
        seconds, kept = self._seconds_late(stored), []
        for notebook in stored.notebooks.values():
            now = self._penalty(stored.student, notebook.raw_score, seconds) if seconds else None
            if now is not None or seconds == 0 or not keep:
                notebook.late_penalty = now
            elif notebook.late_penalty:
                kept.append(notebook.late_penalty)
        return seconds, kept

    def _seconds_late(self, stored: SubmissionMarks) -> float | None:
        if self._due is None:
            return None
        time = stored.timestamp
        folder = self._course.folder("submitted", self._assignment, stored.student)
        with suppress(PriorkitError):  # It may be a student's file, and must not stop the class.
            receipt = read_receipt(folder)
            is_ours = receipt and (time is None or str(time) == receipt.stamp)
            if receipt and is_ours and receipt.late:
                # Moving the due date may excuse a late mark, but never makes it later.
                time = min(filter(None, [time, time_of_late_mark(self._due)]))
            elif receipt and is_ours and receipt.time:
                time = time_handed_in(receipt, self._course.settings.zone_of(self._assignment))
        allowed = self._due + (stored.extension or dt.timedelta())
        allowed = max(allowed, self._extended.get(stored.student, allowed))
        return max(0.0, (time - allowed).total_seconds()) if time else None

    @cached_property
    def _extended(self) -> dict[str, dt.datetime]:
        return deadlines(read_extensions(self._course, self._assignment))

    @cached_property
    def _plugin(self) -> Any:
        from nbgrader.preprocessors import AssignLatePenalties

        # As under nbgrader's commands, a plugin may be a file in the course's folder.
        sys.path.append(str(self._course.root))
        try:
            step = AssignLatePenalties(config=self._course.config)
            step.init_plugin()
        finally:
            sys.path.pop()
        return step.plugin_inst

    def _penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        """Within [0, score], or None if the course sets no penalty."""
        if not has_late_policy(self._course):  # nbgrader's plugin takes half a second to load.
            return None
        try:
            given = self._plugin.late_submission_penalty(student, score, seconds_late)
            return None if given is None else min(max(0.0, float(given)), max(0.0, score))
        except Exception as error:
            raise PriorkitError(
                f"The late-submission plugin in nbgrader_config.py failed for {student}: {error!r}"
            ) from error


def has_late_policy(course: Course) -> bool:
    config = course.config
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    return method != "none" or "plugin_class" in config.AssignLatePenalties


def late_policy_notice(course: Course, assignment: str, due: dt.datetime | None) -> str:
    """It is empty if there is no policy, or if it knows all that it needs to."""
    if not has_late_policy(course):
        return ""
    folders = submitted_folders(course, assignment)
    waiting = [e for e in deadlines(read_extensions(course, assignment)) if e not in folders]
    unused = f"No one submission fits the extension for {some(waiting)}." if waiting else ""
    return f"{_cannot_act(folders, assignment, due)} {unused}".strip()


def _cannot_act(folders: Mapping[str, Path], assignment: str, due: dt.datetime | None) -> str:
    opening = f"The late policy in {CONFIG_NAME} cannot act"
    if due is None:
        return f"{opening}, as {assignment} has no due date."
    untimed = [
        student
        for student, folder in folders.items()
        if not (folder / TIMESTAMP_NAME).exists()
        and not ((receipt := read_receipt(folder)) and receipt.submitter.layout == "canvas")
    ]
    if not untimed:
        return ""
    return (
        f"{opening} on {some(untimed)}, as nothing says when the work arrived. For late work, "
        f"write the time in {TIMESTAMP_NAME} in its folder under submitted/, as "
        "2027-03-02 09:30:00 UTC, and grade again."
    )
