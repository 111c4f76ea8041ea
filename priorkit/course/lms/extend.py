"""`priorkit extend`: grant, cancel and list extensions."""

import datetime as dt
import difflib
from collections.abc import Mapping, Sequence

from priorkit.course.dates import in_utc, in_words, read_time
from priorkit.course.feedback.catching_up import catch_feedback_up
from priorkit.course.gradebook.class_marks import ClassMarks, read_class_marks
from priorkit.course.gradebook.extensions import (
    Extension,
    read_extensions,
    with_submissions,
    write_extensions,
)
from priorkit.course.gradebook.lateness import has_late_policy
from priorkit.course.gradebook.people import People, typed
from priorkit.course.gradebook.roster import Student
from priorkit.course.layout import CONFIG_NAME, Course
from priorkit.course.lock import course_lock
from priorkit.course.names import words
from priorkit.course.settings import FILE_NAME
from priorkit.errors import PriorkitError
from priorkit.toolkit.wording import printable, some


def grant_extension(course: Course, assignment: str, student: str, until: str) -> str:
    """It takes the place of any that the student had."""
    marks, zone = read_class_marks(course, assignment), course.settings.zone_of(assignment)
    deadline = _deadline(marks, until, zone)
    roster = _students(marks)
    who = _identify(student, marks)
    granted = _replace(course, marks, who, Extension(who, deadline))
    label = _label(who, roster)
    lines = [f"{assignment} is now due from {label} on {in_words(deadline, zone)}."]
    if who not in roster:
        names = [text for each in roster.values() for text in (each.id, each.name)]
        close = difflib.get_close_matches(who, names, n=1, cutoff=0.8)
        lines.append(
            "Nobody on the roster has that name or id yet. The extension will apply once such a "
            "student's work is collected."
            + (f" If you meant {close[0]!r}, take this one back with --cancel." if close else "")
        )
    elif granted[-1].submission not in ("", who):
        lines.append(f"That holds for the whole group's work, {granted[-1].submission}.")
    if not has_late_policy(course):
        lines.append(
            f"{CONFIG_NAME} sets no late policy, so lateness costs nothing here in any case. If "
            "your LMS takes off marks, grant the extension there too."
        )
    return _with_feedback(course, assignment, lines)


def cancel_extension(course: Course, assignment: str, student: str) -> str:
    marks = read_class_marks(course, assignment)
    holders = [each.who for each in read_extensions(course, assignment)]
    who = student if student in holders else _identify(student, marks)
    _replace(course, marks, who, None)
    said = f"{_label(who, _students(marks))} no longer has an extension for {assignment}."
    return _with_feedback(course, assignment, [said])


def list_extensions(course: Course, assignment: str) -> str:
    marks, zone = read_class_marks(course, assignment), course.settings.zone_of(assignment)
    roster, arrived = _students(marks), {each.student.id for each in marks.handed_in}
    lines = [
        f"{_label(each.who, roster)}: until {in_words(each.until, zone)}"
        + ("" if (each.submission or each.who) in arrived else "; no work collected yet")
        for each in read_extensions(course, assignment)
    ]
    return "\n".join(map(printable, lines)) or f"Nobody has an extension for {assignment}."


def _deadline(marks: ClassMarks, until: str, zone: dt.tzinfo | None) -> dt.datetime:
    if marks.due is None:
        raise PriorkitError(
            f"{marks.assignment} has no due date to extend. Give it one in {FILE_NAME}, as "
            "due = 2027-03-01 23:59, and run `priorkit init .`"
        )
    if (time := read_time(until)) is None:
        raise PriorkitError(
            f'Write --until year first, as 2027-03-05 or "2027-03-05 17:00", not {until!r}.'
        )
    if (deadline := in_utc(time, zone)) <= marks.due:
        raise PriorkitError(
            f"{in_words(deadline, zone)} is no extension: {marks.assignment} is due on "
            f"{in_words(marks.due, zone)}."
        )
    return deadline


def _students(marks: ClassMarks) -> dict[str, Student]:
    everyone = (each for result in marks.results for each in (result.student, *result.members))
    return {each.id: each for each in everyone}


def _people(marks: ClassMarks) -> People[str]:
    known = {each.student.id: each.student.known_as(each.receipt) for each in marks.results}
    members = (member for each in marks.results for member in each.members)
    return People(known | {each.id: each.member or each.known_as() for each in members})


def _identify(text: str, marks: ClassMarks) -> str:
    """A student's id, or the text itself if it fits nobody yet."""
    roster, text = _students(marks), " ".join(text.split())
    if not words(text):
        raise PriorkitError("Name the student by their id, name or email.")
    if text in roster:
        return text
    found = _people(marks).find(typed(text))
    if len(found) > 1:
        raise PriorkitError(f"{text!r} could be any of {some(found)}. Give one of those ids.")
    return found[0] if found else text


def _label(who: str, roster: Mapping[str, Student]) -> str:
    return f"{roster[who].name} ({who})" if who in roster and roster[who].name else who


def _replace(
    course: Course, marks: ClassMarks, who: str, new: Extension | None
) -> Sequence[Extension]:
    """Take away the student's extension, under whatever name it was granted, and add `new`."""
    with course_lock(course):
        before = read_extensions(course, marks.assignment)
        roster = _students(marks)
        people = _people(marks)
        kept = [
            each
            for each in before
            if words(each.who) != words(who)
            and (each.who in roster or people.find(typed(each.who)) != [who])
        ]
        if new is None and kept == before:
            raise PriorkitError(f"{who} has no extension for {marks.assignment}.")
        receipts = {each.student.id: each.receipt for each in marks.results if each.receipt}
        after = with_submissions([*kept, new] if new else kept, roster, receipts)
        write_extensions(course, marks.assignment, after)
    return after


def _with_feedback(course: Course, assignment: str, lines: list[str]) -> str:
    """A penalty that has changed reaches the gradebook and the student's page at once."""
    lines += catch_feedback_up(course, read_class_marks(course, assignment)).splitlines()
    return "\n".join(map(printable, lines))
