"""After an upgrade, work is graded again, and an earlier priorkit's notebook needs no repair."""

import pytest

from priorkit.course.build.new_course import init_course
from priorkit.course.grading import assignment
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.submissions.find_notebooks import open_submission
from priorkit.course.submissions.repair import repair
from tests.course.classroom import cell_of, classroom, stripped


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("upgrades")) as room:
        room.hand_in("early", room.worked(why="Because."))
        bare = room.worked(why="Because.")
        del bare.metadata["priorkit"]
        statement = cell_of(bare, "statement-double")
        statement.source = statement.source[: statement.source.index("The time limit")]
        room.hand_in("no-stamp", bare)
        room.hand_in("stripped", stripped(bare))
        init_course(room.root, ["trio"])  # the statements and checks now give another limit
        yield room


@pytest.mark.parametrize("student", ["early", "no-stamp", "stripped"])
def test_a_new_time_limit_is_no_edit_of_the_students(room, student):
    (released,) = ReleasedAssignment.of(room.course, "trio").notebooks
    assert "seconds=20" in released.checks[0].source
    work = open_submission(room.folder("submitted", student), [released])
    notes = repair(released, work.notebooks[released], work.editions[released]).notes
    assert not any("check-" in note or "statement-double" in note for note in notes)
    if student == "early":
        assert notes == []


def test_the_digest_follows_the_graders_own_code(room, tmp_path, monkeypatch):
    monkeypatch.setattr(assignment, "_RULES", tmp_path)
    before = ReleasedAssignment.of(room.course, "trio").digest
    assert ReleasedAssignment.of(room.course, "trio").digest == before
    (tmp_path / "rule.py").write_text("LENIENT = True")
    assert ReleasedAssignment.of(room.course, "trio").digest != before
