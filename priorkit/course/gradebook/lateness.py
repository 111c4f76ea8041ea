"""Lateness, and the penalty that the course's nbgrader plugin gives for it as things stand."""

import datetime as dt
import sys
from functools import cached_property
from typing import Any

from priorkit.course.layout import Course
from priorkit.course.submissions.receipts import Receipt
from priorkit.errors import PriorkitError


def time_of_late_mark(due: dt.datetime | None) -> dt.datetime | None:
    """Canvas says that work is late but not when it came. One second is all that is certain."""
    return due and due + dt.timedelta(seconds=1)


def seconds_late(
    time: dt.datetime | None,
    extension: dt.timedelta | None,
    due: dt.datetime | None,
    receipt: Receipt | None,
) -> float | None:
    """None if that cannot be known."""
    if due is None:
        return None
    if receipt and receipt.late and (time is None or str(time) == receipt.stamp):
        # Moving the due date may excuse a late mark, but never makes it later.
        time = min(filter(None, [time, time_of_late_mark(due)]))
    allowed = due + (extension or dt.timedelta())
    return max(0.0, (time - allowed).total_seconds()) if time else None


class LatePolicy:
    """nbgrader applies this once, before there are manual marks. Here it is asked again."""

    def __init__(self, course: Course) -> None:
        self._course = course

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

    def penalty(self, student: str, score: float, seconds_late: float) -> float | None:
        """Within [0, score], or None if the course sets no penalty."""
        try:
            given = self._plugin.late_submission_penalty(student, score, seconds_late)
            return None if given is None else min(max(0.0, float(given)), max(0.0, score))
        except Exception as error:
            raise PriorkitError(
                f"The late-submission plugin in nbgrader_config.py failed for {student}: {error!r}"
            ) from error
