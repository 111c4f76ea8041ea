"""What becomes of the marks already given, when a submission is graded again."""

import math
from dataclasses import replace

from priorkit.course.gradebook.marks import Mark, Note, Version, unexplained_doubt
from priorkit.course.gradebook.records import Record
from priorkit.course.grading.graded_notebook import GradedNotebook


def before_regrade(mark: Mark, note: Note, record: Record) -> Note:
    """Note which version the instructor has settled, while the gradebook still shows it."""
    if not (mark.by_hand or note.cause):
        return replace(note, seen=None)
    if mark.final is None:
        return note
    shown = Version(record.work, note.answer, mark.auto, bool(note.cause))
    # A grader error in between does not make the earlier automatic mark news again.
    if note.seen and (record.interrupted or (mark.auto is None and note.seen.same_work(shown))):
        return note
    return replace(note, seen=shown)


def after_regrade(label: str, mark: Mark, note: Note, result: GradedNotebook, work: str) -> Note:
    """`mark` and `note` are from before. The new note says whether a person has to look."""
    now, seen = version_of(label, result, work), note.seen
    cause = result.held.get(label, "")
    notice = next((line for line in result.attention if cause and line.endswith(cause)), "")
    if seen and seen.same_work(now):
        seen = replace(seen, work=now.work, answer=now.answer or seen.answer)
    doubt = _doubt(label, mark, seen, now, label in result.unanswered) if mark.by_hand else ""
    left_open = mark.manual is None and (now.score is None or (now.held and seen != now))
    detail = notice.removesuffix(cause).strip()
    return Note(now.answer, cause, detail, doubt, bool(doubt) or left_open, mark.manual, seen)


def version_of(label: str, result: GradedNotebook, work: str) -> Version:
    answer, score = result.answers.get(label, ""), result.scores.get(label)
    if score is None and label in result.held:
        # The answer is not in its place, so any change to the submission may be a change to it.
        answer = ""
    return Version(work, answer, score, label in result.held)


def change_of_mark(mark: Mark, before: Version, now: Version) -> str:
    """It is empty unless the same work, which had an automatic mark, now has another."""
    if mark.manual is not None or mark.score is None or not before.same_work(now):
        return ""
    new = replace(mark, auto=now.score).score
    return "" if _equal(mark.score, new) else f"from {_words(mark.score)} to {_words(new)}"


def _doubt(label: str, mark: Mark, seen: Version | None, now: Version, blank: bool) -> str:
    if seen is None:
        return unexplained_doubt(label)
    if not seen.same_work(now):
        state = "has changed" if seen.answer and now.answer else "may have changed"
        if blank:
            state = "is now blank"
        return f"The mark for {label} was given for an earlier version, and the answer {state}."
    if _equal(now.score, seen.score) or _equal(now.score, mark.manual):
        return ""
    # Where either grading had no verdict, the instructor's stands, unless it may be too low.
    if seen.score is None and (now.score or 0.0) < (mark.manual or 0.0):
        return ""
    if now.score is None and mark.manual:
        return ""
    return (
        f"The automatic mark for {label} went from {_words(seen.score)} to {_words(now.score)} "
        "after it was marked by hand."
    )


def _equal(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else math.isclose(one, other)


def _words(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"
