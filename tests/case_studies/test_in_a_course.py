"""A private case study, under each way of grading."""

import json
import re
import sys
import zipfile
from pathlib import Path

import pytest

from priorkit.course import files
from priorkit.course.checking.check_notebook import check_notebook
from priorkit.course.demo.simulated_class import answered
from priorkit.course.gradebook.records import read_record
from priorkit.course.gradescope.autograder import autograde
from priorkit.course.gradescope.bundle import write_bundle
from priorkit.course.submissions.student_id import MISSING, NOT_THEIRS, is_one_of
from priorkit.teaching.judging.case_studies.form import Case
from priorkit.teaching.judging.case_studies.key import CaseKey
from priorkit.teaching.verify.case_studies import answer_code
from tests.case_studies.sample import bent_coin
from tests.course.classroom import classroom, needs_confinement

SAMPLE = Path(__file__).with_name("sample.py").read_text(encoding="utf-8")
WORKING = answer_code(bent_coin, "")


def numbers_for(student):
    case = Case(CaseKey.of(bent_coin).form(student))
    bent_coin(case)
    values = {"chance": case.chance, "interval": case.interval, "rival": case.rival}
    lines = [f"bent_coin.{name} = {json.dumps(value)}" for name, value in values.items()]
    choices = f"bent_coin.bet, bent_coin.survives = {case.bet!r}, {bool(case.survives)}"
    return "\n".join(["bent_coin.prior = pk.Beta(10, 10)", *lines, choices])


WORK = {
    "ada": ('student_id = " A da "  # mine', numbers_for("ada")),
    "007": ("student_id = 7", numbers_for("7")),
    "bo": ("student_id = 'b.smith@example.edu'", WORKING),
    "no-id": ('student_id = ""', WORKING),
    "lost-id": ("", numbers_for("ada")),
    "borrower": ('student_id = "ada"', numbers_for("ada")),
    "copier": ('student_id = "copier"', numbers_for("ada")),
    "vague": ('student_id = "vague"', WORKING.replace("Beta(10, 10)", "Beta(1, 1)")),
    "broken": ('student_id = "broken"', WORKING.replace("case.rival = ", "case.rival = oops + ")),
}


def notebook_of(room, student):
    typed, answer = WORK[student]
    return answered(room.blank(), {"student-id": typed, "bent_coin": answer})


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("cases"), SAMPLE) as room:
        for student in WORK:
            room.hand_in(student, notebook_of(room, student))
        room.hand_in("blank", room.blank())
        room.grade()
        yield room


def record(room, student):
    return read_record(room.course, "trio", student)


def test_the_release_states_the_tolerances_and_holds_no_solution(room):
    text = "\n".join(cell.source for cell in room.blank().cells)
    assert "between 0.35 and 0.65 must be from 70% to 95%" in text
    assert "each to within 0.002" in text
    assert "bent_coin.prior = ...\n" in text
    assert not re.search(r"Beta\(10|NotImplementedError\(\)\n|Says why", text)


@pytest.mark.parametrize(
    ("student", "score", "listed", "held"),
    [
        ("ada", 10, None, False),
        ("007", 10, None, False),
        ("vague", 5, None, False),
        ("broken", 8, None, False),
        ("no-id", 10, MISSING, False),
        ("blank", 0, MISSING, False),
        ("borrower", 10, NOT_THEIRS, False),
    ],
)
def test_each_is_marked_on_the_data_that_they_saw(room, student, score, listed, held):
    found = record(room, student)
    assert found.reports[0].score == score
    assert [listed in line for line in found.attention] == ([True] if listed else [])
    assert bool(found.note(("trio", "check-bent_coin")).cause) == held


def test_marks_lost_without_an_id_are_held(room):
    found = record(room, "lost-id")
    assert found.reports[0].score < 10
    assert MISSING in found.note(("trio", "check-bent_coin")).cause


def test_anothers_numbers_lose_marks_and_the_ids_are_on_record(room):
    assert record(room, "copier").reports[0].score < 10
    ids = [record(room, each).reports[0].student_id for each in ("ada", "borrower", "no-id")]
    assert ids == ["ada", "ada", ""]


def test_feedback_shows_the_picture(room):
    page = (room.folder("feedback", "vague") / "trio.html").read_text(encoding="utf-8")
    assert record(room, "vague").reports[0].picture_html() in page


def test_an_id_is_no_longer_listed_once_the_roster_has_it(room):
    assert NOT_THEIRS in record(room, "bo").attention[0]
    with room.course.gradebook() as gradebook:
        gradebook.update_or_create_student("bo", email="B.Smith@example.edu")
    assert room.grade().graded == ("bo",)
    assert record(room, "bo").attention == ()


@pytest.mark.parametrize(
    ("typed", "known", "same"),
    [
        ("tamsinquill", "Quill, Tamsin", True),
        ("tq12", "TQ12@example.edu", True),
        ("tq12@example.edu", "tq12", True),
        ("0012-345", "12345", True),
        ("tq13", "tq12", False),
        ("tamsin", "Tamsin Quill", False),
        ("@", "@example.edu", False),
    ],
)
def test_which_ids_are_the_senders(typed, known, same):
    assert is_one_of(typed, [known]) == same


def test_a_students_own_check_gives_the_same_marks(room, tmp_path):
    files.write_notebook(tmp_path / "trio.ipynb", notebook_of(room, "vague"))
    (verdict,) = check_notebook(tmp_path / "trio.ipynb").verdicts
    graded = record(room, "vague").reports[0]
    assert (verdict.groups, verdict.stated) == (graded.groups, graded.stated)


@needs_confinement
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
@pytest.mark.parametrize(("sid", "listed"), [("ada", False), ("1234", True)])
def test_gradescope_gives_the_same_data(room, tmp_path, monkeypatch, capsys, sid, listed):
    monkeypatch.setattr("priorkit.course.gradescope.autograder._can_become_nobody", lambda: False)
    write_bundle(room.course, "trio", tmp_path / "bundle.zip")
    zipfile.ZipFile(tmp_path / "bundle.zip").extractall(tmp_path / "source")
    files.write_notebook(tmp_path / "submission" / "trio.ipynb", notebook_of(room, "ada"))
    users = [{"email": "x@example.edu", "id": 9, "name": "A. Student", "sid": sid}]
    (tmp_path / "submission_metadata.json").write_text(json.dumps({"users": users}))
    autograde(tmp_path)
    assert json.loads((tmp_path / "results" / "results.json").read_bytes())["score"] == 10
    assert (NOT_THEIRS in capsys.readouterr().out) == listed
