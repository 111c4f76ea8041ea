"""The marking sheet: a row for each written answer, with a column for each criterion.

A row's last cell remembers what the row was made from. That tells a row that was filled in from
one that was left alone, and either from one that is stale or has come apart.
"""

import re
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from priorkit.course.gradebook.cell_marks import Entry
from priorkit.course.gradebook.marks import Mark, write_number
from priorkit.course.gradebook.rubrics import Rubric
from priorkit.course.marking import changes
from priorkit.course.marking.desk import Desk
from priorkit.course.marking.questions import Question, alias, letters
from priorkit.course.marking.sheet_files import as_text, as_written, write_rows
from priorkit.errors import PriorkitError
from priorkit.teaching.notebooks.cells import HOW_TO_ANSWER
from priorkit.toolkit.wording import counted

FORMAT_VERSION = 1
GUIDE, END = "How to mark", "End of the sheet"
BEFORE, AFTER = ["Student", "Question", "Answer"], ["Mark", "Reason", "Comment", "Note", "Check"]
_MAX_ANSWER = 30_000  # A cell in Excel holds 32,767 characters.
_ADVICE = {
    "Mark": "Only without ticks, or to overrule them.",
    "Reason": "Why you overrule the ticks.",
    "Comment": "The student sees this and the reason.",
    "Note": "Type x under each criterion that is met. If none is, type 0 under one. "
    "Sort or delete whole rows as you like.",
}


class Given(NamedTuple):
    """A mark as a row spells it. `ticked` is None if no criterion was judged."""

    ticked: tuple[str, ...] | None = None
    score: float | None = None
    reason: str = ""

    @classmethod
    def of(cls, mark: Mark) -> "Given":
        ticked = tuple(key for key, met in mark.met.items() if met) if mark.criteria else None
        typed = None if mark.manual is None or changes.is_by_rubric(mark) else mark.manual
        return cls(ticked, None if typed is None else float(write_number(typed)), mark.reason)

    @property
    def digest(self) -> str:
        return letters(5, self.ticked, self.score, text_digest(self.reason))


class Check(NamedTuple):
    """Digests of the row's own cells, and of what the gradebook had when it was written."""

    row: str
    work: str
    rubric: str
    mark: str
    comment: str

    def __str__(self) -> str:
        return "-".join([f"V{FORMAT_VERSION}", *self])


def text_digest(text: str) -> str:
    """It is the same after a trip through a spreadsheet."""
    return letters(5, as_written(as_text(as_written(text))).split())


def row_digest(student: str, question: str, answer: str) -> str:
    """A spreadsheet may respell an answer that is a number or a date, so only letters count."""
    return letters(5, student.upper(), question.casefold(), re.sub("[^a-z]", "", answer.lower()))


def rubric_digest(rubric: Rubric) -> str:
    """A change of worth leaves ticks as good as they were."""
    return letters(4, [(each.id, each.text) for each in rubric.criteria])


def mark_digest(mark: Mark) -> str:
    """Giving a held mark again is a change, since it settles that mark."""
    digest = Given.of(mark).digest
    return letters(5, digest) if mark.hold and mark.score is not None else digest


def write_sheet(desk: Desk, path: Path) -> str:
    """It says what was written."""
    if path.exists():
        raise PriorkitError(f"{path} exists, and may hold marks. Give --out a new name.")
    questions = [each for each in desk.questions.values() if each.cell.written]
    if not questions:
        raise PriorkitError(f"{desk.assignment} has no written answers.")
    rows: list[dict[str, str]] = []
    guides, notices = [], []
    with desk.opened() as store:
        for question in questions:
            marks = desk.marks(store, question)
            rubric = desk.rubric(marks, question)
            guides.append(len(rows) + 1)
            rows.append(_guide(question, rubric))
            for listed in desk.entries(marks, question):
                (entry,) = marks.read(listed.submission_id) if listed.mark.flagged else [listed]
                try:
                    rows.append(_row(desk, question, rubric, entry))
                except changes.Refused as error:
                    notices.append(f"Left out {entry.student}, {question.name}: {error}")
            if rubric.origin != question.rubric.origin:
                notices.append(
                    f"The rubric of {question.name} has changed in source/. The sheet has the one "
                    f"in use. To take the new one, run `priorkit mark {desk.assignment}`."
                )
    used = {name for row in rows for name in row}
    header = [*BEFORE, *(each for each in ascii_uppercase if each in used), *AFTER]
    guides.append(len(rows) + 1)
    rows.append(dict.fromkeys(header[:-2], END))  # It shows whether a column has slid.
    write_rows(path, [header, *([row.get(name, "") for name in header] for row in rows)], guides)
    said = [
        f"Wrote {path}: {counted(len(rows) - len(guides), 'answer')}, with names hidden. It holds "
        "the model answers, so keep it from students.",
        f"When it is filled in, run `priorkit mark {desk.assignment} --from {path}`.",
    ]
    return "\n".join(said + notices)


def _guide(question: Question, rubric: Rubric) -> dict[str, str]:
    prompt = "\n\n".join(cell["source"] for cell in question.prompt).replace(HOW_TO_ANSWER, "")
    model = "\n\n".join(cell["source"] for cell in question.model)
    text = f"{prompt.strip()}\n\n{model and 'Model answer: '}{model}".strip()
    criteria = [f"{counted(round(e.worth, 2), 'point')}: {e.text}" for e in rubric.criteria]
    row = {"Student": GUIDE, "Question": question.name, "Answer": text[:_MAX_ANSWER], **_ADVICE}
    if not criteria:
        row |= {"Mark": "", "Reason": "", "Note": "There is no rubric, so type the mark."}
    row["Mark"] = f"Out of {write_number(question.cell.points)}. {row['Mark']}".strip()
    return row | dict(zip(ascii_uppercase, criteria, strict=False))


def _row(desk: Desk, question: Question, rubric: Rubric, entry: Entry) -> dict[str, str]:
    mark, student = entry.mark, alias(entry.submission_id)
    _, work = desk.graded(entry.student, question)
    if len(answer := work.text()) > _MAX_ANSWER:
        answer = f"{answer[:_MAX_ANSWER]}\n[See the rest with `priorkit mark`.]"
    check = Check(
        row_digest(student, question.name, answer),
        work.version(mark.auto),
        rubric_digest(rubric),
        mark_digest(mark),
        text_digest(entry.comment),
    )
    row = {"Student": student, "Question": question.name, "Answer": answer, "Check": str(check)}
    row |= {"Comment": entry.comment, "Note": mark.second_look}
    if mark.hold:
        was = "" if mark.given is None else f" It had {write_number(mark.given)}. Mark it again."
        return row | {"Note": mark.hold + was}
    if mark.manual is None:
        return row | ({} if mark.auto is None else {"Note": "Blank. It gets 0 unless you mark it."})
    given = Given.of(mark)
    ticks = ["" if met is None else "x" if met else "0" for _, met in mark.criteria]
    row |= {"Mark": "" if given.score is None else write_number(given.score), "Reason": mark.reason}
    return row | dict(zip(ascii_uppercase, ticks, strict=False))
