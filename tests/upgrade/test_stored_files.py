"""What users stored with a release opens whole. `make_stored_files.py` made the archive."""

import csv
import runpy
import tarfile
from pathlib import Path

import pytest
from nbclient import NotebookClient

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered
from priorkit.course.layout import Course
from priorkit.course.records import read_records
from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.teaching.judging.verdict import verdicts_in
from tests.course.handout.opening import run_nothing
from tests.course.school import collect, exported, mark, run

ESSAY = "written-justify_remedy_prior"
RELEASED_COLUMNS = ("lms_id", "late", "decay_chance", "justify_remedy_prior", "max_score")
TWO_HEADS = """def exam_starter(alpha, beta, heads, flips):
    return stats.beta(alpha + heads, beta + flips - heads).{}"""


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def course(stored, monkeypatch):
    monkeypatch.chdir(stored / "course")
    return Course(stored / "course")


def grade():
    return run("grade", "week-1", *(["--unconfined"] if confinement_fault() else []))


def assert_marks_are_as_released(stored):
    with (stored / "marks.csv").open(encoding="utf-8") as file:
        then = {row["student_id"]: row for row in csv.DictReader(file)}
    now, _ = exported(assignment="week-1")
    assert now.keys() == then.keys()
    # The essay that was marked and then rewritten waits for another look.
    assert then["again-104"]["justify_remedy_prior"] == "1"
    then["again-104"]["justify_remedy_prior"] = ""
    for student, row in then.items():
        assert [now[student][c] for c in RELEASED_COLUMNS] == [row[c] for c in RELEASED_COLUMNS]
    scores = {student: row["score"] for student, row in now.items()}
    assert scores == {"right-101": "9.5", "overruled-102": "5", "unmarked-103": "", "again-104": ""}


def executed(notebook, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    NotebookClient(notebook, timeout=300).execute()
    return notebook


def test_a_graded_course_reports_and_exports_as_it_stands(stored, course):
    assert_marks_are_as_released(stored)
    assert read_records(course, "week-1")["overruled-102"].reports[0].status == "misconception"
    run("report", "week-1")
    assert "overruled-102" in Path("reports/week-1.html").read_text(encoding="utf-8")


def test_a_graded_course_is_handed_out_and_keeps_its_marks(stored, course, monkeypatch):
    run_nothing(monkeypatch)
    run("handout", "week-1")
    assert files.read_notebook(Path("handout/week-1.ipynb")).cells[0].id == "get-priorkit"
    assert_marks_are_as_released(stored)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_graded_course_keeps_its_marks_when_graded_again(stored, course, rebuilt):
    if rebuilt:
        assert "Kept your edited cell" not in run("init", ".")
    assert "Repaired" not in grade()
    assert_marks_are_as_released(stored)
    page = course.folder("feedback", "week-1", "right-101") / "week-1.html"
    assert "Clear, and to the point." in page.read_text(encoding="utf-8")
    mark(course, "again-104", ESSAY, 3, "week-1")
    assert exported(assignment="week-1")[0]["again-104"]["score"] == "8.5"


def test_receipts_still_tell_work_that_was_collected_before(course):
    work = (course.folder("submitted", "week-1", "right-101") / "week-1.ipynb").read_bytes()
    said = collect(course, {"right_101_9001_hw.ipynb": work}, assignment="week-1")
    assert "1 unchanged" in said


@pytest.mark.parametrize(
    ("ending", "status"), [("moment(2)", "passed"), ("mean() ** 2", "misconception")]
)
def test_a_private_exercise_is_checked_without_its_plugin(stored, monkeypatch, ending, status):
    release = files.read_notebook(stored / "course/release/exam/exam.ipynb")
    worked = executed(answered(release, {"exam_starter": TWO_HEADS.format(ending)}), monkeypatch)
    assert [report.status for cell in worked.cells for report in verdicts_in(cell)] == [status]


@pytest.mark.parametrize(
    "lesson",
    [
        "exam",
        *(
            pytest.param(unit, marks=pytest.mark.sweep)
            for unit in ("subjective", "objective", "empirical", "convenience")
        ),
    ],
)
def test_a_lesson_runs(stored, monkeypatch, lesson):
    notebook = executed(files.read_notebook(stored / f"lab/lessons/{lesson}.ipynb"), monkeypatch)
    examples = [cell for cell in notebook.cells if cell.id.startswith("code-")]
    assert examples
    for cell in examples:
        assert any("image/png" in output.get("data", ()) for output in cell.outputs), cell.id


def test_a_scaffolded_plugin_passes_its_own_test(stored, monkeypatch):
    monkeypatch.syspath_prepend(stored / "priorkit-exam" / "src")
    tests = runpy.run_path(stored / "priorkit-exam/tests/test_priorkit_exam.py")
    tests["test_the_unit_is_sound"]()
    assert [exercise.name for exercise in tests["UNIT"].exercises] == ["exam_starter"]
