"""Notebooks as they really arrive: rearranged, stripped, renamed or broken."""

import json
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader import utils
from nbgrader.nbgraderformat import MetadataValidator

from priorkit.course.build.new_course import init_course
from priorkit.course.submissions.folders import submission_digest
from priorkit.course.submissions.limits import MAX_NOTEBOOK_MB
from tests.course.classroom import (
    FULL,
    RIGHT,
    at,
    cell_of,
    classroom,
    copy_of,
    graded_cell,
    stripped,
    with_cell,
    without,
)

WRONG = "def double(x):\n    return 3 * x"
ESSAY = "Because it is so."


def _edited(notebook, cell_id, **fields):
    cell_of(notebook, cell_id).update(fields)
    return notebook


def _moved(notebook, cell_id, to):
    notebook.cells.insert(to, notebook.cells.pop(at(notebook, cell_id)))
    return notebook


def _copied(notebook, after, cell_id, source=None):
    return with_cell(notebook, after, copy_of(notebook, cell_id, source))


def _only(*sources):
    return nbformat.v4.new_notebook(cells=[new_code_cell(each) for each in sources])


def _colab(notebook):
    ids = [cell.id for cell in notebook.cells]
    for cell, cell_id in zip(stripped(notebook).cells, ids, strict=True):
        cell.metadata["id"] = cell_id
        cell.source = cell.source.replace("\n", "\r\n").splitlines(keepends=True)
    return notebook


def _bad_metadata(notebook):
    cell_of(notebook, "check-double").metadata.nbgrader.update(points=100, grade=False)
    cell_of(notebook, "answer-halve").metadata["nbgrader"] = ["nonsense"]
    cell_of(notebook, "setup")["metadata"] = None
    notebook.cells += [7, {"cell_type": ["code"], "source": 3}]
    notebook.metadata["kernelspec"] = {"name": "ir"}
    return notebook


# name: (how the notebook is made from `worked`, its marks, words of the repair's note)
REPAIRED = {
    "copied-answer": (
        lambda w: _copied(w(double=WRONG), "check-halve", "answer-double", RIGHT["double"]),
        FULL,
        "more than one copy",
    ),
    "copied-answer-gone-wrong": (
        lambda w: _copied(w(), "answer-double", "answer-double", WRONG),
        [0, 4, 4],
        "more than one copy",
    ),
    "copied-answer-as-scratch": (
        lambda w: _copied(w(), "check-halve", "answer-double", "print(double(2))"),
        FULL,
        "answer-double",
    ),
    "copied-test": (lambda w: _copied(w(), "setup", "check-halve"), FULL, "check-halve"),
    "retyped-and-checked-again": (
        lambda w: with_cell(
            _copied(w(double=WRONG), "closing", "check-double"), "closing", RIGHT["double"]
        ),
        FULL,
        "check-double",
    ),
    "pasted": (
        lambda w: with_cell(w(), "setup", graded_cell("check-other", "pk.check(other)", 9)),
        FULL,
        "another assignment",
    ),
    "deleted": (lambda w: without(w(), "setup", "check-double"), FULL, "setup, check-double"),
    "edited-test": (
        lambda w: _edited(w(double=WRONG), "check-double", source="4.0"),
        [0, 4, 4],
        "release: check-double",
    ),
    "helper-in-the-check": (
        lambda w: _edited(
            w(double="def double(x):\n    return twice(x)"),
            "check-double",
            source="def twice(x):\n    return 2 * x\npk.check(double)",
        ),
        FULL,
        "release: check-double",
    ),
    "edited-setup": (
        lambda w: _edited(
            w(halve="def halve(x):\n    return truediv(x, 2)"),
            "setup",
            source="from operator import truediv",
        ),
        FULL,
        "release: setup",
    ),
    "test-made-text": (
        lambda w: _edited(w(), "check-double", cell_type="markdown"),
        FULL,
        "release: check-double",
    ),
    "moved-test": (lambda w: _moved(w(), "check-halve", 0), FULL, "order: check-halve"),
    "moved-setup": (lambda w: _moved(w(), "setup", 99), FULL, "order: setup"),
    "stripped": (lambda w: stripped(w(double=WRONG, why=ESSAY)), [0, 4, 4], "stripped"),
    "colab": (lambda w: _colab(w(why=ESSAY)), FULL, "stripped"),
    "retyped": (
        lambda w: with_cell(without(w(), "answer-halve"), "closing", RIGHT["halve"]),
        FULL,
        "function's name: answer-halve",
    ),
    "beside-the-stub": (
        lambda w: with_cell(
            w(halve="def halve(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"),
            "check-halve",
            RIGHT["halve"],
        ),
        FULL,
        "function's name: answer-halve",
    ),
    "all-in-one-cell": (lambda w: _only("\n\n".join(RIGHT.values())), FULL, "function's name"),
    "name-reused": (
        lambda w: stripped(with_cell(w(), "closing", "double = double(2)")),
        FULL,
        "stripped",
    ),
    "backwards": (lambda w: _only(*reversed(RIGHT.values())), FULL, "function's name"),
    "answer-deleted": (lambda w: without(w(), "answer-halve"), [4, 0, 4], "deleted: answer-halve"),
    "bad-metadata": (lambda w: _bad_metadata(w()), FULL, ""),
    "essay-retyped": (
        lambda w: with_cell(without(w(), "written-why"), "statement-why", new_markdown_cell(ESSAY)),
        FULL,
        "position: written-why",
    ),
    "essay-below-the-stub": (
        lambda w: with_cell(w(), "written-why", new_markdown_cell(ESSAY)),
        FULL,
        "position: written-why",
    ),
    "essay-in-the-question": (
        lambda w: _edited(
            w(), "statement-why", source=f"{cell_of(w(), 'statement-why').source}\n{ESSAY}"
        ),
        FULL,
        "position: written-why",
    ),
    "earlier-release": (
        lambda w: _edited(
            w(),
            "statement-why",
            source=cell_of(w(), "statement-why").source.replace("3 p", "2.5 p"),
        ),
        FULL,
        "release: statement-why",
    ),
    "essay-deleted": (lambda w: without(w(), "written-why"), FULL, "deleted: written-why"),
    "stripped-blank-essay": (lambda w: stripped(w()), FULL, "stripped"),
}
UNREADABLE = {
    "empty": ("trio.ipynb", b"", "trio.ipynb is empty"),
    "truncated": ("trio.ipynb", b'{"cells": [{"cell_type": "co', "cut short"),
    "pdf": ("trio.ipynb", b"%PDF-1.7", "is a PDF"),
    "web-page": ("trio.ipynb", b"<!DOCTYPE html>", "is a web page"),
    "script": ("trio.py", b"def double(x): pass", "trio.py is plain text"),
    "picture": ("photo.png", b"\x89PNG", "photo.png is not a notebook"),
    "binary": ("trio.ipynb", b"\x80\x81\x82\x83\x84", "not Unicode"),
    "json": ("trio.ipynb", b"[1, 2]", "not a notebook with cells"),
    "nested": ("trio.ipynb", b'{"cells":' + b"[" * 200_000, "damaged"),
    "another": ("trio.ipynb", json.dumps(_only("x = 1")), "none of this assignment's"),
    "many-cells": ("trio.ipynb", json.dumps({"cells": [{}] * 2001}), "limit of 2,000"),
}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("repairs")) as room:
        for student, (make, _, _) in REPAIRED.items():
            room.hand_in(student, make(room.worked))
        for student, (name, content, _) in UNREADABLE.items():
            room.hand_in(student, content, name)
        right = json.dumps(room.worked())
        room.hand_in("honest", right)
        room.hand_in("blank", room.blank())
        room.hand_in("renamed", right, "work/Homework (1).ipynb.txt")
        room.hand_in("beside-blank", right, "mine.ipynb")
        room.hand_in("beside-blank", room.blank())
        room.hand_in("two-tries", right)
        room.hand_in("two-tries", room.worked(double=WRONG), "old.ipynb")
        room.hand_in("damaged-beside-blank", right[:500], "mine.ipynb")
        room.hand_in("damaged-beside-blank", room.blank())
        room.hand_in("bom", right.encode("utf-8-sig"))
        room.hand_in("utf-16", right.encode("utf-16"))
        room.hand_in("Zoë [2]", right)
        room.hand_in("later-try", with_cell(room.worked(double=WRONG), "closing", RIGHT["double"]))
        with room.hand_in("huge", right).open("ab") as huge:
            huge.truncate((MAX_NOTEBOOK_MB + 1) * 2**20)
        room.folder("submitted", "link").mkdir(parents=True)
        (room.folder("submitted", "link") / "trio.ipynb").symlink_to(
            room.root / "source/trio/trio.ipynb"
        )
        for number in range(51):
            room.hand_in("many-notebooks", right, f"{number}.ipynb")
        if sys.platform == "linux":
            room.hand_in("jos\udce9", right)
        room.before = submission_digest(room.root / "submitted")
        room.summary = room.grade()
        yield room


@pytest.mark.parametrize("student", REPAIRED)
def test_a_repaired_notebook_gets_its_marks_and_a_note(room, student):
    _, marks, note = REPAIRED[student]
    assert room.marks(student) == marks
    assert note in " ".join(room.record(student).repairs)


@pytest.mark.parametrize("student", REPAIRED)
def test_nbgrader_reads_the_same_marks_from_the_repaired_notebook(room, student):
    notebook = room.autograded(student)
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    checks = [cell for cell in notebook.cells if utils.is_grade(cell) and cell.cell_type == "code"]
    read = {cell.metadata.nbgrader.grade_id: utils.determine_grade(cell)[0] for cell in checks}
    assert [read[f"check-{name}"] for name in RIGHT] == room.marks(student)


@pytest.mark.parametrize(
    "student",
    ["stripped", "colab", "essay-retyped", "essay-below-the-stub", "essay-in-the-question"],
)
def test_a_written_answer_is_found_and_left_for_the_instructor(room, student):
    assert cell_of(room.autograded(student), "written-why").source == ESSAY
    assert room.grades(student)["written-why"] is None
    assert room.grades(student, "needs_manual_grade")["written-why"]


def test_an_untouched_written_answer_is_zero_but_a_lost_one_is_not(room):
    assert room.grades("honest")["written-why"] == 0
    assert room.grades("stripped-blank-essay")["written-why"] == 0
    assert room.grades("earlier-release")["written-why"] == 0
    assert room.grades("essay-deleted")["written-why"] is None
    assert "no answer was found: written-why" in room.record("essay-deleted").attention[0]


@pytest.mark.parametrize("student", ["renamed", "beside-blank", "bom", "utf-16", "Zoë [2]"])
def test_the_worked_notebook_is_found_by_its_content(room, student):
    assert room.marks(student) == FULL
    assert not room.record(student).attention


def test_the_instructors_revisions_are_not_blamed_on_the_student(tmp_path):
    with classroom(tmp_path) as room:
        everything = room.root.joinpath("priorkit.toml").read_text(encoding="utf-8")
        start = everything[: everything.index("exercises = [")]
        room.configure(everything, earlier := f'{start}exercises = ["halve", "double", "why"]')
        init_course(room.root, ["trio"])
        room.hand_in("early", room.worked(why=ESSAY))
        room.hand_in("stripped", stripped(room.worked(why=ESSAY)))
        revised = 'exercises = ["why", "magnitude", "double"]\npoints = { double = 7 }'
        room.configure(earlier, start + revised)
        init_course(room.root, ["trio"])
        room.grade()
        assert room.record("early").repairs == (
            "Brought up to date from another release of the assignment.",
        )
        for student in ("early", "stripped"):
            assert room.grades(student)["check-double"] == 7
            assert cell_of(room.autograded(student), "written-why").source == ESSAY
            assert room.record(student).attention == (
                "Their copy of the assignment did not have magnitude.",
            )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_name_that_is_not_text_is_named_and_stops_nobody(room):
    assert "Not graded: the folder name jos? is not valid UTF-8" in room.summary.text()


def test_an_honest_notebook_needs_no_repair(room):
    assert room.record("honest").repairs == room.record("honest").attention == ()


@pytest.mark.parametrize(
    ("student", "marks", "reason"),
    [
        ("blank", [0, 0, 0], "no answers"),
        ("two-tries", FULL, "other answers in old.ipynb"),
        ("later-try", [0, 4, 4], "double is defined more than once"),
    ],
)
def test_a_doubtful_mark_is_pointed_out(room, student, marks, reason):
    assert room.marks(student) == marks
    assert reason in room.record(student).attention[0]


@pytest.mark.parametrize(
    ("student", "cause"),
    [
        *((student, cause) for student, (_, _, cause) in UNREADABLE.items()),
        ("damaged-beside-blank", "mine.ipynb is cut short"),
        ("huge", "trio.ipynb is 51 MB, over the limit of 50 MB"),
        ("many-notebooks", "limit of 50 notebooks"),
        ("link", "no file holds it"),
    ],
)
def test_an_unreadable_submission_is_named_and_gets_no_zero(room, student, cause):
    assert not room.record(student).graded
    assert set(room.grades(student).values()) == {None}
    assert all(room.grades(student, "needs_manual_grade").values())
    assert any(student in line and cause in line for line in room.summary.text().splitlines())


def test_the_originals_are_unchanged(room):
    assert submission_digest(room.root / "submitted") == room.before
