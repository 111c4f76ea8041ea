"""Take the marks from a sheet. A row that cannot be trusted is refused, and the rest saved."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_uppercase

from priorkit.course.gradebook.cell_marks import CellMarks, Entry
from priorkit.course.gradebook.marks import Criterion, Mark, write_number
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.marking import changes, sheet
from priorkit.course.marking.changes import Refused
from priorkit.course.marking.desk import Desk
from priorkit.course.marking.questions import Question, alias
from priorkit.course.marking.sheet import Check, Given
from priorkit.course.marking.sheet_files import as_written, readings
from priorkit.errors import PriorkitError
from priorkit.toolkit.formats import refuse_later_version
from priorkit.toolkit.wording import counted, printable

Row = dict[str, str]
_NEEDED = ("Student", "Question", "Answer", "Mark", "Comment", "Check")
_WORDS = ("Reason", "Comment")
_HEADER_WITHIN = 30
_MET = {"x", "y", "yes", "true", "met", "✓", "✔", "√", "×"}
_UNMET = {"", "n", "no", "false", "-", "–", "—"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)")
_CHECK = re.compile(r"V(\d+)((?:-[A-Z]+)+)")
_GUIDANCE = re.compile(rf"[\d.]+ points?: |Out of [\d.]+\.|{sheet.END}$")
_NEW_SHEET = "Write a new sheet with --out, and mark it there."


@dataclass
class SheetSummary:
    saved: int = 0
    unchanged: int = 0
    refused: list[str] = field(default_factory=list)

    def text(self) -> str:
        lines = [f"Saved {counted(self.saved, 'row')}; {self.unchanged:,} had nothing new."]
        if self.refused:
            lines.append(f"Refused {counted(len(self.refused), 'row')}:")
        return "\n".join([*lines, *(f"  {printable(each)}" for each in self.refused)])


def read_sheet(desk: Desk, path: Path) -> SheetSummary:
    rows, summary = _rows(path), SheetSummary()
    by_name = {name.casefold(): each for name, each in desk.questions.items() if each.cell.written}
    filled = Counter((*_key(row), *_filled(row)) for row in rows.values() if _filled(row))
    versions = Counter(each[:2] for each in filled)
    with desk.opened(to_change=True) as store:
        marks = {name: desk.marks(store, question) for name, question in by_name.items()}
        entries = {(alias(e.submission_id), name): e for name in marks for e in marks[name].read()}
        if not any(_key(row) in entries for row in rows.values()):
            raise PriorkitError(f"{path} has no answer to {desk.assignment} in this course.")
        for number, row in rows.items():
            student, name = key = _key(row)
            try:
                if key not in entries:
                    raise Refused("No such student and question are known.")
                if versions[key] > 1:
                    raise Refused("Another row marks the same answer differently.")
                saved = _take(desk, marks[name], by_name[name], entries[key], row)
                summary.saved += saved
                summary.unchanged += not saved
            except Refused as error:
                who = f"{student} ({entries[key].student})" if key in entries else student[:40]
                summary.refused.append(f"Row {number}, {who}, {name[:80]}: {error}")
    return summary


def _key(row: Row) -> tuple[str, str]:
    return row["Student"].upper(), as_written(row["Question"]).casefold()


def _filled(row: Row) -> list[tuple[str, str]]:
    names = (*ascii_uppercase, "Mark", "Reason", "Comment")
    return [(name, row[name]) for name in names if row.get(name)]


def _rows(path: Path) -> dict[int, Row]:
    """Those about answers, by their numbers in the spreadsheet."""
    known = {name.casefold(): name for name in (*sheet.BEFORE, *sheet.AFTER, *ascii_uppercase)}
    headers = [
        ([known.get(" ".join(cell.split()).casefold(), "") for cell in cells], place, table)
        for table in readings(path)
        for place, cells in enumerate(table[:_HEADER_WITHIN])
    ]
    header, place, table = max(headers, key=lambda each: len(set(each[0])), default=([], 0, []))
    if missing := [name for name in _NEEDED if name not in header]:
        raise PriorkitError(
            f"{path} is not a sheet that --out wrote: it has no column {', '.join(missing)}."
        )
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise PriorkitError(f"{path} has two columns called {twice[0]}.")
    rows = {}
    for number, cells in enumerate(table[place + 1 :], place + 2):
        row = dict.fromkeys(header, "") | dict(zip(header, map(str.strip, cells), strict=False))
        if row["Student"].casefold() in (sheet.GUIDE.casefold(), sheet.END.casefold(), "student"):
            continue
        is_answer = bool(row["Check"] or (row["Student"] and row["Question"]))
        texts = [text for name, text in _filled(row) if name not in _WORDS or text == sheet.END]
        # Nothing in a row shows that its marks alone have moved, but the words above and below do.
        if any(map(_GUIDANCE.match, texts)):
            raise PriorkitError(
                f"{path}: the marks are out of line with the answers, as row {number} shows. "
                "Were cells inserted, deleted or sorted without their rows? Nothing was saved."
            )
        if is_answer:
            rows[number] = row
    return rows


def _take(desk: Desk, marks: CellMarks, question: Question, entry: Entry, row: Row) -> bool:
    """Save what was changed in the row, and say whether anything was. Empty cells erase nothing."""
    check, rubric, old = _check(row), desk.rubric(marks, question), entry.mark
    if not _filled(row):
        return False
    if check.rubric != sheet.rubric_digest(rubric) and any(map(row.get, ascii_uppercase)):
        raise Refused(f"The criteria have changed since the sheet was written. {_NEW_SHEET}")
    given, comment = _given(row, rubric), changes.checked_text(as_written(row["Comment"]))
    comment = comment.replace("\r\n", "\n")
    commented = sheet.text_digest(comment)
    new_comment = comment and commented not in (check.comment, sheet.text_digest(entry.comment))
    mark = old
    if given != Given() and given.digest != check.mark:
        mark = _marked(old, given, rubric, question.cell.points)
    new_mark = sheet.mark_digest(mark) != sheet.mark_digest(old)
    if not (new_mark or new_comment):
        return False
    if desk.graded(entry.student, question)[1].version(old.auto) != check.work:
        raise Refused(f"The answer has changed since the sheet was written. {_NEW_SHEET}")
    if new_mark and sheet.mark_digest(old) != check.mark:
        now = "cleared" if old.given is None else f"marked {write_number(old.given)}"
        raise Refused(f"It has been {now} since the sheet was written. {_NEW_SHEET}")
    if new_comment and sheet.text_digest(entry.comment) != check.comment:
        raise Refused(f"Its comment has changed since the sheet was written. {_NEW_SHEET}")
    if new_mark:
        desk.give(marks, question, entry, mark)
    if new_comment:
        marks.write_comment(entry, comment)
    return True


def _check(row: Row) -> Check:
    found = _CHECK.fullmatch(row["Check"].upper())
    if found:
        refuse_later_version("The sheet", int(found[1]), sheet.FORMAT_VERSION)
    parts = found[2].split("-")[1:] if found else []
    if len(parts) != len(Check._fields) or parts[0] != sheet.row_digest(*_key(row), row["Answer"]):
        raise Refused(
            "It is out of line: its Student, Question, Answer and Check do not belong together. "
            "Sort whole rows only, and leave those cells as they are."
        )
    return Check(*parts)


def _given(row: Row, rubric: Rubric) -> Given:
    columns = dict(zip(ascii_uppercase, rubric.criteria, strict=False))
    for name in ascii_uppercase:
        if name not in columns and row.get(name, "").casefold() not in {*_UNMET, "0"}:
            raise Refused(f"This question has no criterion {name}.")
    ticked = None
    if any(map(row.get, columns)):
        if missing := [name for name in columns if name not in row]:
            raise Refused(f"The column {missing[0]} is missing.")
        ticked = tuple(each.id for name, each in columns.items() if _is_met(name, row[name], each))
    score = _number(row["Mark"]) if row["Mark"] else None
    if row["Mark"] and score is None:
        raise Refused(f"The mark {row['Mark'][:40]!r} is not a number.")
    return Given(ticked, score, as_written(row.get("Reason", "")))


def _is_met(column: str, text: str, criterion: Criterion) -> bool:
    word, number = text.casefold().lstrip("'"), _number(text)
    if word in _UNMET or number == 0:
        return False
    if word in _MET or (number and math.isclose(number, criterion.worth, abs_tol=0.005)):
        return True
    raise Refused(
        f"Under {column}, {text[:40]!r} is neither x nor 0, nor its worth of "
        f"{write_number(criterion.worth)}. For part of that, fill in Mark and Reason."
    )


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _marked(mark: Mark, given: Given, rubric: Rubric, points: float) -> Mark:
    if given.ticked is None:
        mark = replace(mark, criteria=())
    else:
        met = {each.id: each.id in given.ticked for each in rubric.criteria}
        mark = changes.by_rubric(mark, met, rubric, points)
    if given.score is None and given.reason:
        raise Refused("It has a Reason but no Mark. Move those words to Comment, or add the mark.")
    if given.score is None:
        return mark
    return changes.typed(mark, given.score, given.reason, points, is_automatic=False)
