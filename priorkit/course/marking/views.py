"""What the marking page is sent, as JSON. Only `whole_notebook` says who a student is."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from priorkit.course.feedback import cell_html as html
from priorkit.course.feedback.explained_marks import explain_marks
from priorkit.course.feedback.page import findings_html
from priorkit.course.feedback.tasks import Cell, label_of
from priorkit.course.gradebook import records
from priorkit.course.gradebook.cell_marks import CellMarks, Entry, awaiting
from priorkit.course.gradebook.class_marks import glance_at_class_marks
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.gradebook.marks import Mark, write_number
from priorkit.course.gradebook.submission_marks import NotebookMarks
from priorkit.course.marking import actions, changes
from priorkit.course.marking.changes import Refused
from priorkit.course.marking.desk import Desk
from priorkit.course.marking.questions import Question, alias, letters

Json = dict[str, Any]
_MOST_COMMENTS = 300
_PRESENT_SECONDS = 15
_PATIENCE_SECONDS = 1.0


class Views:
    """Each public method answers one request, given its arguments."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._markers: dict[str, tuple[float, str, str]] = {}

    def overview(self, _: Json) -> Json:
        desk = self.desk
        with desk.opened() as store:
            left = self._left(store)
        settings = desk.course.settings.assignments.get(desk.assignment)
        questions = [
            {"name": name, "title": each.title, "written": each.cell.written}
            for name, each in desk.questions.items()
        ]
        title = settings.title if settings else desk.assignment
        return {"title": title, "questions": questions, "left": left}

    def question(self, asked: Json) -> Json:
        """One question across the class, as it stands now. The page asks every few seconds."""
        question, now = self._question(asked), time.monotonic()
        with self.desk.opened() as store:
            marks = self.desk.marks(store, question)
            entries, left = self.desk.entries(marks, question), self._left(store)
            rubric = self._rubric(marks, question, entries)
        me = asked.get("marker", "")
        self._markers[me] = now, question.name, asked.get("at", "")
        taken = [
            at
            for marker, (then, name, at) in list(self._markers.items())
            if marker != me and name == question.name and now - then < _PRESENT_SECONDS
        ]
        said = Counter(text for each in entries for text in changes.paragraphs(each.comment))
        return {
            "name": question.name,
            "points": question.cell.points,
            "written": question.cell.written,
            "prompt": self._cells(question.prompt),
            "model": self._cells([each for each in question.model if each["source"]]),
            "rubric": rubric,
            "answers": {each.submission_id: _standing(question, each.mark) for each in entries},
            "comments": said.most_common(_MOST_COMMENTS),
            "taken": taken,
            "left": left,
        }

    def answer(self, asked: Json) -> Json:
        question = self._question(asked)
        with self.desk.opened() as store:
            return self._answer(question, _entry(self.desk.marks(store, question), asked))

    def whole_notebook(self, asked: Json) -> Json:
        question = self._question(asked)
        with self.desk.opened() as store:
            student = _entry(self.desk.marks(store, question), asked).student
            name = store.read(student, None).name
        cells, _ = self.desk.graded(student, question)
        return {"who": f"{name} ({student})" if name else student, "html": self._cells(cells)}

    def attention(self, _: Json) -> Json:
        """It reads every submission, so the page does not wait for it."""
        desk, items = self.desk, []
        by_key = {each.cell.key: each for each in desk.questions.values()}
        first = next(iter(desk.questions.values()))
        with desk.opened() as store:
            ids = {each.student: each.submission_id for each in desk.marks(store, first).read()}
        marks = glance_at_class_marks(desk.course, desk.assignment)
        for result in marks.handed_in:
            student, found = result.student.id, []
            if not result.marks or result.status == "unreadable":
                # There is nothing to mark, and the instructor must know whom to ask.
                text = " ".join([*result.attention, marks.explain(result.status)])
                items.append({"kind": "ungraded", "who": result.label, "text": text})
                continue
            for key, mark in result.marks.items():
                if mark.hold:
                    found.append(("held", key, f"{mark.hold} {mark.detail}".strip()))
                elif mark.score is None and not by_key[key].cell.written:
                    found.append(("held", key, "The grader gave no mark."))
                elif mark.second_look:
                    found.append(("again", key, mark.second_look))
            said = [text for _, _, text in found]
            rest = [line for line in result.attention if not any(text in line for text in said)]
            record = records.read_record(desk.course, desk.assignment, student) if rest else None
            for line in rest:
                keys = record.about.get(line) if record else None
                found.append(("note", keys[0] if keys else first.cell.key, line))
            where = {"who": alias(ids[student]), "id": ids[student]}
            items += [
                where | {"kind": kind, "question": by_key[key].name, "text": text}
                for kind, key, text in found
            ]
        return {"items": sorted(items, key=lambda item: item["who"])}

    def act(self, action: Json) -> Json:
        question = self._question(action)
        with self.desk.opened(to_change=True, patience=_PATIENCE_SECONDS) as store:
            marks = self.desk.marks(store, question)
            notice = actions.act(self.desk, marks, question, _entry(marks, action), action)
            entry = _entry(marks, action)
        return {"notice": notice, "mark": _mark(question, entry)}

    def change_rubric(self, action: Json) -> Json:
        question = self._question(action)
        with self.desk.opened(to_change=True, patience=_PATIENCE_SECONDS) as store:
            marks = self.desk.marks(store, question)
            return {"notice": actions.change_rubric(self.desk, marks, question, action)}

    def _question(self, asked: Json) -> Question:
        if (question := self.desk.questions.get(asked["question"])) is None:
            raise Refused("The assignment no longer has this question. Load the page again.")
        return question

    def _left(self, store: MarkStore) -> dict[str, int]:
        desk = self.desk
        left = Counter(key for key, who in awaiting(store) if desk.has_notebook(who, key[0]))
        return {name: left[each.cell.key] for name, each in desk.questions.items()}

    def _cells(self, cells: Sequence[Cell]) -> str:
        return "".join(html.cell_html(each, self.desk.pages.pictures) for each in cells)

    def _rubric(self, marks: CellMarks, question: Question, entries: Sequence[Entry]) -> Json:
        rubric = self.desk.rubric(marks, question)
        met = Counter(key for each in entries for key, on in each.mark.met.items() if on)
        criteria = [
            each._asdict() | {"html": html.comment_html(each.text), "met": met[each.id]}
            for each in rubric.criteria
        ]
        source = None
        if rubric.origin != question.rubric.origin:
            source = [each._asdict() for each in changes.matched(question.rubric, rubric)]
        return {"criteria": criteria, "state": letters(12, rubric.criteria), "source": source}

    def _answer(self, question: Question, entry: Entry) -> Json:
        shown = {
            "id": entry.submission_id,
            "alias": alias(entry.submission_id),
            "notebook": entry.notebook_id,
            "mark": _mark(question, entry),
        }
        try:
            cells, work = self.desk.graded(entry.student, question)
        except Refused as error:
            return shown | {"version": "", "html": f"<p>{html.sentence_html(str(error))}</p>"}
        parts = [self._cells(work.answer)]
        if not question.cell.written:
            parts.append(_findings(question, cells, entry.mark))
        sections = {"What it builds on": work.context, "Elsewhere in the notebook": work.elsewhere}
        for heading, more in sections.items():
            parts.append(f'<p class="eyebrow">{heading}</p>{self._cells(more)}' if more else "")
        return shown | {"version": work.version(entry.mark.auto), "html": "".join(parts)}


def _entry(marks: CellMarks, asked: Json) -> Entry:
    if not (found := marks.read(str(asked["id"]))):
        raise Refused("The gradebook no longer has this submission.")
    return found[0]


def _standing(question: Question, mark: Mark) -> str:
    if mark.score is None:
        return "unmarked"
    if mark.hold:
        return "held"
    if mark.second_look:
        return "again"
    if mark.manual is not None:
        return "marked"
    return "blank" if question.cell.written else "automatic"


def _mark(question: Question, entry: Entry) -> Json:
    mark = entry.mark
    return {
        "standing": _standing(question, mark),
        "state": changes.state_of(mark),
        "given": None if mark.given is None else write_number(mark.given),
        "auto": None if mark.auto is None else write_number(mark.auto),
        "extra": mark.extra,
        "met": mark.met,
        "typed": mark.manual is not None and not changes.is_by_rubric(mark),
        "reason": mark.reason,
        "flag": mark.look_again,
        "why": " ".join(filter(None, [mark.hold, mark.detail, mark.second_look])),
        "comment": None if entry.comment_id is None else entry.comment,
    }


def _findings(question: Question, cells: Sequence[Cell], mark: Mark) -> str:
    """What the grader found, whatever mark has been given since."""
    label = question.cell.id
    alone = NotebookMarks({label: question.cell.points}, {label: Mark(mark.auto)})
    (found,) = explain_marks(cells, alone)
    tests = [each for each in cells if label_of(each) == label and not found.verdict]
    return (
        f'<p class="eyebrow">The automatic check</p><p><b>{found.status or "No mark"}</b></p>'
        + "".join(html.code_html(each["source"]) for each in tests)
        + findings_html(found)
        + html.checklist_html(found.items)
    )
