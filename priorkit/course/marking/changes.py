"""What each of a marker's actions does to a mark or a comment. Nothing here reads or saves."""

import difflib
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from priorkit.course.gradebook.marks import Criterion, Mark, Note, write_number
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.marking.questions import letters, new_criterion
from priorkit.errors import PriorkitError

MAX_CRITERIA = 26
MAX_TEXT = 20_000


class Refused(PriorkitError):
    """Nothing was saved, and trying again would not help."""


def is_by_rubric(mark: Mark) -> bool:
    """Whether the ticks alone decide it."""
    return bool(mark.criteria) and not mark.reason


def state_of(mark: Mark) -> str:
    """It changes when someone gives another mark, but not when a criterion's worth does."""
    ticked = sorted(key for key, met in mark.met.items() if met)
    return letters(6, ticked, is_by_rubric(mark) or mark.manual, mark.reason, bool(mark.hold))


def _given(mark: Mark, manual: float | None, **more: object) -> Mark:
    """Whoever gives a mark has looked at it, so it is no longer held."""
    return replace(mark, manual=manual, flagged=False, hold="", detail="", **more)  # type: ignore[arg-type]


def by_rubric(mark: Mark, met: Mapping[str, bool], rubric: Rubric, points: float) -> Mark:
    return _given(mark, rubric.score(met, points), criteria=rubric.judged(met), reason="")


def typed(mark: Mark, score: float, reason: str, points: float, is_automatic: bool) -> Mark:
    """The criteria stay, with the reason why they do not decide the mark."""
    if not 0 <= score <= points:
        raise Refused(f"The mark must be between 0 and {write_number(points)}, not {score:g}.")
    reason = checked_text(reason)
    if is_by_rubric(mark) and math.isclose(score, mark.manual or 0.0):
        return _given(mark, mark.manual)
    if not reason and mark.criteria:
        raise Refused("Give a reason for a mark other than the rubric's. The student will see it.")
    if not reason and is_automatic and mark.auto not in (None, score):
        raise Refused("Give a reason for overruling the automatic mark. The student will see it.")
    return _given(mark, score, reason=reason)


def kept(mark: Mark, seen: Iterable[str], rubric: Rubric) -> Mark:
    """The marker has looked, with the criteria `seen` before them, and the mark is right."""
    if mark.given is None:
        raise Refused("There is no mark to keep yet.")
    met = mark.met and dict.fromkeys(seen, False) | mark.met
    return _given(mark, mark.given, criteria=rubric.judged(met), look_again=False)


def cleared(mark: Mark, note: Note) -> Mark:
    """As grading left it."""
    flagged = mark.auto is None or bool(note.cause)
    return replace(_given(mark, None, criteria=(), reason=""), flagged=flagged)


def rescored(mark: Mark, rubric: Rubric, points: float) -> Mark:
    """Under a changed rubric. A mark that was typed stays, and one that is held stays held."""
    met = {each.id: mark.met[each.id] for each in rubric.criteria if each.id in mark.met}
    if mark.criteria and not met:
        return replace(mark, criteria=(), look_again=True)
    manual = rubric.score(met, points) if is_by_rubric(mark) else mark.manual
    return replace(mark, manual=manual, criteria=rubric.judged(met))


def checked_criteria(rows: Sequence[tuple[str, str, float]], points: float) -> list[Criterion]:
    """A new criterion has no id yet."""
    if len(rows) > MAX_CRITERIA:
        raise Refused(f"A rubric may have {MAX_CRITERIA} criteria at most.")
    criteria: list[Criterion] = []
    for key, text, worth in rows:
        if not checked_text(text):
            raise Refused("Each criterion needs some words.")
        if not 0 <= worth <= points:
            raise Refused(f"A criterion is worth between 0 and {write_number(points)}.")
        made = new_criterion(text, worth, [*criteria, *(Criterion(*row) for row in rows)])
        criteria.append(made._replace(id=key or made.id))
    return criteria


def matched(source: Rubric, used: Rubric) -> list[Criterion]:
    """The criteria of `source`, each with the id of the one in use that it seems to reword."""
    likeness = [
        (difflib.SequenceMatcher(None, new.text, old.text).ratio(), place, old.id)
        for place, new in enumerate(source.criteria)
        for old in used.criteria
    ]
    ids: dict[int, str] = {}
    for ratio, place, key in sorted(likeness, reverse=True):
        if ratio > 0.6 and place not in ids and key not in ids.values():
            ids[place] = key
    return [each._replace(id=ids.get(place, "")) for place, each in enumerate(source.criteria)]


def paragraphs(comment: str) -> list[str]:
    return [each.strip() for each in re.split(r"\n[ \t]*\n", comment) if each.strip()]


def merged_comment(mine: str, before: str, stored: str) -> str:
    """`before` became `mine`. What another marker has added meanwhile is kept."""
    known = {*paragraphs(before), *paragraphs(mine)}
    theirs = [each for each in paragraphs(stored) if each not in known]
    return "\n\n".join([checked_text(mine), *theirs]).strip()


def checked_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise Refused(f"A text may have {MAX_TEXT:,} characters at most.")
    return text.encode(errors="replace").decode().replace("\0", "").strip()
