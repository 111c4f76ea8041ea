"""A mark has one state on the marking page, in the gradebook, in feedback and in the export."""

import json
import sqlite3

import nbformat
import pytest
from filelock import Timeout

from priorkit.course.build.new_course import init_course
from priorkit.course.feedback.returning import feedback_to_return
from priorkit.course.gradebook.marks import GradedCell
from priorkit.course.lock import course_lock
from priorkit.course.marking.changes import Refused
from priorkit.course.marking.questions import read_questions
from priorkit.course.marking.work import work_for
from priorkit.errors import PriorkitError
from priorkit.teaching.notebooks import cells
from tests.course import school
from tests.course.classroom import forget_plugin
from tests.course.marking.markers import (
    Marker,
    comment,
    exported,
    feedback,
    handed_in,
    ids,
    score,
)


def test_ticks_and_comments_reach_nbgrader_feedback_and_the_export(room):
    marker = Marker(room, "ada")
    marker.tick(0, 2)
    marker.act("comment", text="Say <more> on $n$.", before="")
    assert (score(room, "ada"), comment(room, "ada")) == (1.5, "Say <more> on $n$.")
    assert not room.grades("ada", "needs_manual_grade")["written-why"]
    page = feedback(room, "ada")
    assert "Feedback for Ada <b>Quill 13.5 of 21 so far" in page and "Say <more> on n" in page
    assert "✓ Names the prior. 1 of 1 ✗ Weighs it against n . 0 of 1.5 ✓ Is brief." in page
    assert exported("ada")["why"] == "1.5" and "Say <more>" in str(exported("ada"))
    assert marker.look() and marker.question["comments"] == [("Say <more> on $n$.", 1)]


@pytest.mark.parametrize("form", ["page", "notebook"])
def test_returned_feedback_is_fresh_and_holds_no_secret(room, form):
    Marker(room, "bo").tick(0)
    Marker(room, "bo", "double").act("type", score=3, reason="Nearly there.")
    made = dict(feedback_to_return(room.course, "trio", ["bo", "unreadable"], form))
    text = made["bo"]["trio"].decode()
    assert made["unreadable"] == "No notebook could be read."
    assert all(each in text for each in ("Nearly there.", "Names the prior.", "3 of 4"))
    for secret in ("model answer", "second model", "the_reference", "stray cells", "<script>w"):
        assert secret not in text
    assert "0 of 4" not in text
    if form == "notebook":
        nbformat.validate(json.loads(text))


def test_a_tick_taken_back_leaves_no_zero_but_none_met_does(room):
    marker = Marker(room, "ada")
    marker.tick(1)
    marker.tick(1, on=False)
    assert score(room, "ada") is None and room.grades("ada", "needs_manual_grade")["written-why"]
    marker.act("none")
    assert score(room, "ada") == 0


def test_a_mark_from_formgrader_replaces_the_ticks(room):
    marker = Marker(room, "ada")
    marker.tick(0)
    school.mark(room.course, "ada", "written-why", 2, "trio", extra=0.5)
    with pytest.raises(Refused, match="Someone else"):
        marker.tick(1)
    assert (marker.look()["met"], marker.mark["typed"]) == ({}, True)
    assert "Names the prior" not in feedback(room, "ada")
    assert "1 mark typed by hand did not" in marker.reweigh(2, 0.5, 0.5)
    assert (score(room, "ada"), marker.mark["met"]) == (2, {})
    marker.tick(1)
    assert exported("ada")["why"] == "1"


def test_a_new_worth_rescores_everyone_up_to_the_points(room):
    Marker(room, "ada").tick(0, 1, 2)
    Marker(room, "bo").tick(0)
    overruled = Marker(room, "cy")
    overruled.tick(0)
    with pytest.raises(Refused, match="reason"):
        overruled.act("type", score=2, reason="")
    overruled.act("type", score=2, reason="Half of the second.")
    assert "1 mark changed" in Marker(room, "ada").reweigh(1.25, 1.5, 0.5)
    assert [score(room, each) for each in ("ada", "bo", "cy")] == [3, 1.25, 2]
    assert "Names the prior. 1.25 of 1.25" in feedback(room, "bo")
    with pytest.raises(Refused, match="just changed this rubric"):
        overruled.reweigh(1, 1, 1)


def test_a_rubric_edited_in_the_plugin_changes_no_mark_until_it_is_taken(room):
    Marker(room, "ada").tick(0, 2)
    plugin = room.site / "priorkit_trio.py"
    before = plugin.read_text()
    edited = before.replace("(1, 'Names the prior.')", "(0.5, 'Cites'), (0.5, 'Names a prior.')")
    try:
        plugin.write_text(edited)
        forget_plugin()
        init_course(room.root, ["trio"])
    finally:
        plugin.write_text(before)
        forget_plugin()
    marker = Marker(room, "ada")
    assert score(room, "ada") == 1.5 and len(marker.criteria) == 3
    marker.save_rubric(marker.question["rubric"]["source"])
    assert (score(room, "ada"), marker.mark["standing"]) == (1, "again")
    assert marker.question["rubric"]["source"] is None
    assert "A criterion was added" in exported("ada")["notes"]
    assert "Cites" not in feedback(room, "ada")
    marker.act("keep")
    assert "✗ Cites" in feedback(room, "ada") and not exported("ada")["notes"]


def test_a_resubmission_holds_the_mark_through_a_rescoring_until_it_is_kept(room):
    marker = Marker(room, "ada")
    marker.tick(0)
    room.hand_in("ada", handed_in(room, why="I have changed my mind."))
    room.grade(students=["ada"])
    with pytest.raises(Refused, match="has changed since you opened it"):
        marker.tick(1)
    assert "earlier version" in marker.look()["why"] and "changed my mind" in marker.answer["html"]
    marker.reweigh(2, 0.5, 0.5)
    assert (marker.mark["standing"], exported("ada")["why"]) == ("held", "")
    assert "Names the prior" not in feedback(room, "ada")
    marker.act("keep")
    room.grade(students=["ada"], force=True)
    assert exported("ada")["why"] == "2" and "✓ Names the prior" in feedback(room, "ada")


def test_an_automatic_mark_is_overruled_only_with_a_reason(room):
    marker = Marker(room, "cy", "double")
    assert "the module lost is not installed" in marker.mark["why"]
    for wrong, why in ((4.5, "between 0 and 4"), ("nan", "between"), (4, "Give a reason")):
        with pytest.raises(Refused, match=why):
            marker.act("type", score=wrong, reason=" ")
    marker.act("type", score=4, reason="It works with your module.")
    assert "4 of 4 Marked by your instructor From your instructor It works" in feedback(room, "cy")
    marker.act("clear")
    assert exported("cy")["status"] == "held"
    marker.act("keep")
    assert exported("cy")["double"] == "0" and "It works" not in feedback(room, "cy")


def test_an_instructors_own_cells_take_a_number_or_a_new_rubric(room):
    task, marker = Marker(room, "ada", "style"), Marker(room, "ada", "again")
    assert "Be tidy" in task.question["prompt"] and "No stray" not in task.question["prompt"]
    assert "No stray cells." in task.question["model"] and "Once more" in task.answer["html"]
    assert "Explain it again" in marker.question["prompt"] and marker.criteria == []
    task.act("type", score=0.5, reason="")
    marker.save_rubric([{"id": "", "text": "Clear.", "worth": 4}])
    marker.tick(0)
    assert (score(room, "ada", "style"), score(room, "ada", "again")) == (0.5, 4)
    marker.save_rubric([])
    assert (score(room, "ada", "again"), marker.mark["standing"]) == (4, "again")


def test_two_markers_lose_nothing(room):
    first, second = Marker(room, "ada"), Marker(room, "ada")
    first.tick(0)
    assert "ticks of both" in second.tick(1)
    with pytest.raises(Refused, match="Someone else"):
        first.act("none")
    first.act("comment", text="Good.", before="")
    assert "Both comments" in second.act("comment", text="Brief", before="")
    second.act("comment", text="Brief, too.", before="Brief")
    assert (score(room, "ada"), comment(room, "ada")) == (2.5, "Brief, too.\n\nGood.")


def test_nothing_is_saved_while_grading_runs_and_nothing_in_part(room, monkeypatch):
    monkeypatch.setattr("priorkit.course.marking.views._PATIENCE_SECONDS", 0.01)
    marker = Marker(room, "ada")
    with course_lock(room.course), pytest.raises(Timeout):
        marker.look() and marker.tick(0)
    marker.tick(0)
    database = sqlite3.connect(room.root / "gradebook.db")
    database.execute("CREATE TRIGGER t AFTER UPDATE ON grade BEGIN SELECT RAISE(FAIL, 'full'); END")
    database.close()
    for change in (lambda: marker.tick(1), lambda: marker.reweigh(2, 1, 0)):
        with pytest.raises(PriorkitError, match="The gradebook failed: full"):
            change()
    assert (marker.look()["given"], sum(marker.mark["met"].values())) == ("1", 1)
    assert [each["worth"] for each in marker.criteria] == [1, 1.5, 0.5]


def test_only_work_that_cannot_be_marked_is_named(room):
    marker = Marker(room, "ada")
    marker.act("flag", on=True)
    items = marker.views.attention({})["items"]
    assert {(each["kind"], each.get("id", each["who"])) for each in items} == {
        ("again", ids(room)["ada"]),
        ("held", ids(room)["cy"]),
        ("ungraded", "unreadable"),
    }
    assert len(marker.question["answers"]) == marker.question["left"]["why"] == 3
    sent = json.dumps([marker.answer, marker.question, items])
    assert "Quill" not in sent and "ada" not in sent.replace(marker.answer["id"], "").split('"')


def test_rounded_thirds_still_earn_the_whole_point():
    grading = cells.nbgrader_metadata("q", solution=True, points=1)
    source = cells.markdown("q", "- 0.33 points: Same.\n" * 3, nbgrader=grading)
    (question,) = read_questions([GradedCell("n", "q", 1, True)], {"n": [source]})
    met = {each.id: True for each in question.rubric.criteria}
    assert len(met) == 3 and question.rubric.score(met, 1) == 1


def test_a_justification_is_shown_with_its_data_but_not_their_owner():
    table = {"output_type": "display_data", "data": {"text/plain": "Data for a.quill  Value\nn  3"}}
    data, essay = (
        {"cell_type": kind, "metadata": {"nbgrader": grading}, "source": "Text."}
        for kind, grading in [
            ("code", cells.nbgrader_metadata("data-trial")),
            ("markdown", cells.nbgrader_metadata("written-trial_justification", True, 1)),
        ]
    )
    notebook = [data | {"outputs": [table]}, essay]
    graded = GradedCell("n", "written-trial_justification", 1, True)
    (question,) = read_questions([graded], {"n": notebook})
    text = work_for(question, notebook, notebook, misplaced=False).text()
    assert "Value\nn  3" in text and "quill" not in text
