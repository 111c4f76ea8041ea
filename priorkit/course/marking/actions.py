"""Carry out what a marker did on the page, without undoing what anyone else has done."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from priorkit.course.gradebook.cell_marks import CellMarks, Entry
from priorkit.course.gradebook.marks import Mark
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.marking import changes
from priorkit.course.marking.changes import Refused
from priorkit.course.marking.desk import Desk
from priorkit.course.marking.questions import Question, letters
from priorkit.toolkit.wording import counted

Action = Mapping[str, Any]


def act(desk: Desk, marks: CellMarks, question: Question, entry: Entry, action: Action) -> str:
    """Returns what the marker should be told, if anything.

    An action says which `version` of the work and which `state` of the mark the marker saw. It
    may arrive twice, if its reply was lost.
    """
    if action["do"] == "comment":
        return _comment(marks, entry, action["text"], action["before"])
    if action["do"] == "flag":
        marks.write_marks([(entry, replace(entry.mark, look_again=bool(action["on"])))])
        return ""
    mark = entry.mark
    if desk.graded(entry.student, question)[1].version(mark.auto) != action["version"]:
        raise Refused("This was graded again, and has changed since you opened it. Read it again.")
    new = _changed(marks, question, desk.rubric(marks, question), entry, action)
    overtaken = changes.state_of(mark) not in (action["state"], changes.state_of(new))
    can_merge = mark.manual is None or (changes.is_by_rubric(mark) and not mark.hold)
    if overtaken and not (action["do"] == "tick" and can_merge):
        raise Refused("Someone else has just marked this. Their mark stands until you change it.")
    desk.give(marks, question, entry, new)
    return "Someone else is marking this too. It now has the ticks of both." if overtaken else ""


def _changed(
    marks: CellMarks, question: Question, rubric: Rubric, entry: Entry, action: Action
) -> Mark:
    mark, cell = entry.mark, question.cell
    seen = [each.id for each in rubric.criteria if each.id in action["criteria"]]
    unmet = dict.fromkeys(seen, False)
    match action["do"]:
        case "tick" if action["criterion"] in seen:
            met = unmet | mark.met | {action["criterion"]: bool(action["on"])}
            # A tick that is taken back must not leave a zero which nobody meant to give.
            if any(met.values()):
                return changes.by_rubric(mark, met, rubric, cell.points)
            return changes.cleared(mark, marks.note(entry.student))
        case "none" if seen:
            return changes.by_rubric(mark, unmet, rubric, cell.points)
        case "type":
            score, reason = float(action["score"]), action["reason"]
            return changes.typed(mark, score, reason, cell.points, not cell.written)
        case "keep":
            return changes.kept(mark, seen, rubric)
        case "clear":
            return changes.cleared(mark, marks.note(entry.student))
    raise Refused("The rubric has changed since you opened this. Mark it again.")


def _comment(marks: CellMarks, entry: Entry, text: str, before: str) -> str:
    if entry.comment_id is None:
        raise Refused("nbgrader has no place for a comment on this cell.")
    merged = changes.merged_comment(text, before, entry.comment)
    marks.write_comment(entry, merged)
    alone = merged == changes.checked_text(text)
    return "" if alone else "Someone else has commented on this too. Both comments are kept."


def change_rubric(desk: Desk, marks: CellMarks, question: Question, action: Action) -> str:
    """Rescore everyone who was marked by it, and say what came of that."""
    points = question.cell.points
    if not question.cell.written:
        raise Refused("An automatic mark has no rubric.")
    if letters(12, desk.rubric(marks, question).criteria) != action["before"]:
        raise Refused("Someone else has just changed this rubric. Open it again to see how.")
    rows = [(key, text, float(worth)) for key, text, worth in action["criteria"]]
    rubric = Rubric(tuple(changes.checked_criteria(rows, points)), question.rubric.origin)
    # Typed marks are written too, which drops any ticks that they have replaced.
    entries = [each for each in marks.read() if each.mark.manual is not None]
    rescored = [(each, changes.rescored(each.mark, rubric, points)) for each in entries]
    marks.write_rubric(rubric)
    marks.write_marks(rescored)
    changed = sum(each.mark.manual != mark.manual for each, mark in rescored)
    said = [f"The rubric is saved, and {counted(changed, 'mark')} changed."]
    if typed := sum(not changes.is_by_rubric(each.mark) for each in entries):
        said.append(f"{counted(typed, 'mark')} typed by hand did not.")
    if again := sum(bool(mark.second_look) > bool(e.mark.second_look) for e, mark in rescored):
        said.append(f"Listed for another look: {counted(again, 'answer')}.")
    return " ".join(said)
