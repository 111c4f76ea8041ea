"""Submissions go through grading's stages in batches, and each still stands alone."""

from priorkit.course.grading import grade_submission
from tests.course.classroom import FULL, classroom

WRONG = {"double": "def double(x):\n    return None", "halve": "def halve(x):\n    return None"}


def test_each_in_a_batch_gets_their_own_marks_whatever_befalls_the_others(tmp_path, monkeypatch):
    usual = grade_submission.NotebookRun.judge

    def judge(run):
        if any("# trips the grader" in cell.content.source for cell in run.cells):
            raise ZeroDivisionError
        return usual(run)

    monkeypatch.setattr(grade_submission.NotebookRun, "judge", judge)
    with classroom(tmp_path) as room:
        room.hand_in("a", "not a notebook")
        room.hand_in("b", room.worked(double=WRONG["double"]))
        room.hand_in("c", room.worked(double="# trips the grader\ndouble = abs"))
        room.hand_in("d", room.worked(halve=WRONG["halve"]))
        for student in "efgh":
            room.hand_in(student, room.worked())
        room.grade(jobs=1)
        assert [room.marks(each) for each in "bde"] == [[0, 4, 4], [4, 0, 4], FULL]
        assert not room.record("a").graded and not room.record("c").graded
        assert "grader error (ZeroDivisionError" in room.record("c").attention[0]
