"""Feedback is brought up to date without grading anything."""

import shutil
import sys

import pytest
from nbformat.v4 import new_output

from priorkit.course import files
from priorkit.course.feedback.refresh import refresh_feedback
from priorkit.course.gradebook.class_marks import read_class_marks
from priorkit.course.report import write_report
from tests.course.classroom import cell_of, classroom, forget_plugin

LATE_FILE = """
from nbgrader.plugins import BasePlugin
class Two(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 2
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("refresh")) as room:
        room.hand_in("ada", room.worked(why="Because."))
        room.hand_in("bo", room.worked())
        room.hand_in("bo", "2027-03-01 14:00:00 UTC", "timestamp.txt")
        room.hand_in("cy", "not a notebook")
        room.grade()
        yield room


@pytest.fixture
def room(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def test_it_writes_what_grade_would_and_needs_no_plugin(room, tmp_path, monkeypatch):
    with room.course.gradebook() as gradebook:
        grade = gradebook.find_grade("written-why", "trio", "trio", "ada")
        grade.manual_score, grade.needs_manual_grade = 2.5, False
        gradebook.db.commit()
    twin = room.copy(tmp_path / "twin")
    twin.grade(force=True)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each != str(room.site)])
    forget_plugin()
    said = refresh_feedback(room.course, "trio")
    forget_plugin()
    assert said.splitlines() == [
        "trio: feedback written for 1, already up to date for 1.",
        "Passed over cy: No notebook could be read.",
    ]
    assert "14.5" in room.page("ada") and room.page("ada") == twin.page("ada")
    assert "written for 1," in refresh_feedback(room.course, "trio", ["bo"], force=True)
    assert "zed: Not graded" in refresh_feedback(room.course, "trio", ["zed"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "trio.html").write_text("<p>Something else"),
        lambda folder: (folder / "timestamp.txt").unlink(),
        shutil.rmtree,
    ],
    ids=["overwritten", "timestamp deleted", "folder deleted"],
)
def test_grade_writes_again_what_something_else_replaced(room, damage):
    page = room.page("ada")
    damage(room.folder("feedback", "ada"))
    summary = room.grade()
    assert (summary.graded, summary.refreshed) == ((), ("ada",))
    assert room.page("ada") == page and (room.folder("feedback", "ada") / "timestamp.txt").exists()


def test_a_submission_with_no_record_gets_its_page(room):
    page = room.page("bo")
    shutil.rmtree(room.root / ".priorkit" / "records")
    shutil.rmtree(room.root / "feedback")
    assert "written for 2," in refresh_feedback(room.course, "trio")
    assert room.page("bo") == page and room.record("bo") is None
    assert "written for 0," in refresh_feedback(room.course, "trio")


def test_what_nbgrader_graded_shows_no_hidden_test_and_no_script(room):
    shutil.rmtree(room.root / ".priorkit" / "records")
    notebook, script = room.autograded("bo"), "<script>steal()</script>"
    cell_of(notebook, "written-why").source = script
    cell_of(notebook, "answer-double").outputs = [new_output("display_data", {"text/html": script})]
    test = cell_of(notebook, "check-halve")
    test.source += "\nassert hidden_case()"
    test.outputs = [new_output("error", ename="E", evalue="", traceback=["assert hidden_case()"])]
    files.write_notebook(room.folder("autograded", "bo") / "trio.ipynb", notebook)
    forged = room.autograded("ada")
    cell_of(forged, "check-halve").outputs[0].metadata["priorkit"] = {"status": "passed"}
    files.write_notebook(room.folder("autograded", "ada") / "trio.ipynb", forged)
    assert "ada: The graded notebook cannot be shown" in refresh_feedback(room.course, "trio")
    page = room.page("bo")
    assert "steal()" in page and script not in page and "hidden_case" not in page


def test_the_report_brings_comments_and_penalties_to_the_feedback(room):
    assert not read_class_marks(room.course, "trio").stale
    room.configure_nbgrader("c.LateSubmissionPlugin.penalty_method = 'zero'")
    with room.course.gradebook() as gradebook:
        gradebook.find_comment("written-why", "trio", "trio", "ada").manual_comment = "Say more."
        gradebook.update_or_create_assignment("trio", duedate="2027-03-01 12:00:00 UTC")
    assert read_class_marks(room.course, "trio").stale == ["ada", "bo"]
    write_report(room.course, "trio")
    assert "Say more." in room.page("ada") and room.total("bo") == "0 of 15"
    assert not read_class_marks(room.course, "trio").stale
    assert "cannot act on ada" in room.grade().text()


def test_a_late_plugin_may_be_a_file_in_the_course(room):
    (room.root / "two_off.py").write_text(LATE_FILE)
    room.configure_nbgrader("c.AssignLatePenalties.plugin_class = 'two_off.Two'")
    with room.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("trio", duedate="2027-03-01 12:00:00 UTC")
    room.grade(force=True)
    assert room.total("bo") == "10 of 15"
