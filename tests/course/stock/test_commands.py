"""nbgrader's own commands give the marks and pages of priorkit's."""

import csv
import os
import shutil
import subprocess

import pytest
from nbgrader.apps.api import NbGraderAPI

from priorkit.course import grading
from priorkit.course.layout import Course
from tests.course.classroom import CONFINED, FULL
from tests.course.school import mark
from tests.course.unmodified import NBGRADER


def nbgrader(room, *arguments, fails=False):
    # The environment is not activated: nbgrader must still find alembic.
    environment = {**os.environ, "PATH": os.defpath}
    command = [*NBGRADER, *arguments]
    done = subprocess.run(command, cwd=room.root, env=environment, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stderr
    return done.stderr


def api(room):
    return NbGraderAPI(config=room.course.config)


def scores(room):
    with (room.root / "grades.csv").open(encoding="utf-8") as exported:
        return {row["student_id"]: row["score"] for row in csv.DictReader(exported)}


def test_autograde_in_a_moved_course_makes_what_grade_makes(handed_in, graded, made, tmp_path):
    room = handed_in.copy(tmp_path / "moved course")
    said = nbgrader(room, "autograde", "trio")
    assert "trio: 5 graded" in said
    assert made(room) == made(graded)
    assert [room.marks(each) for each in ("shadows", "copied")] == [FULL, FULL]
    assert room.marks("renamed") == [0, 4, 4]
    assert room.grades("essay")["written-why"] is None
    assert not list(room.root.glob("autograded/*/*/*.html"))
    assert (room.site / "touched").exists() != CONFINED
    assert room.grade().graded == ()


def test_forced_commands_leave_what_grade_made(graded, made, tmp_path):
    room = graded.copy(tmp_path / "course")
    assert "trio: 2 graded" in nbgrader(room, "autograde", "trio", "--force", "--student=[cr]*")
    shutil.rmtree(room.folder("feedback", "essay"))
    nbgrader(room, "generate_feedback", "trio", "--force")
    assert made(room) == made(graded)


def test_export_writes_no_mark_that_is_not_final(graded, tmp_path):
    room = graded.copy(tmp_path / "course")
    with room.course.gradebook() as gradebook:
        gradebook.add_student("absent", last_name="=Doe, Jr")
    said = nbgrader(room, "export")
    final = {"shadows": "12.0", "copied": "12.0", "renamed": "8.0", "absent": "0.0"}
    assert scores(room).items() >= (final | {"essay": ""}).items()
    assert "essay" in said
    assert '"\'=Doe, Jr"' in (room.root / "grades.csv").read_text(encoding="utf-8")
    mark(room.course, "essay", "written-why", 2.5, "trio")
    nbgrader(room, "export", "--student=essay", "--assignment=trio")
    assert scores(room) == {"essay": "14.5"}


def test_an_instructors_own_exporter_and_hooks_still_run(graded, tmp_path):
    room = graded.copy(tmp_path / "course")
    (room.root / "mine.py").write_text(
        "from nbgrader.plugins import ExportPlugin\n"
        "class Count(ExportPlugin):\n"
        "    def export(self, gradebook):\n"
        "        self.log.info('%d students', len(gradebook.students))\n"
    )
    room.configure_nbgrader("import mine\nc.ExportApp.plugin_class = 'mine.Count'")
    assert "5 students" in nbgrader(room, "export")
    called, caller = [], api(room)
    caller.config.Autograde.post_convert_hook = lambda **given: called.append(given["notebooks"])
    assert caller.autograde("trio", "essay")["success"]
    assert called == [[str(room.folder("submitted", "essay") / "trio.ipynb")]]


@pytest.mark.parametrize(
    ("command", "name", "typo", "cause"),
    [
        (["autograde", "trio", "-f"], "nbgrader_config.py", "c.x = (", "SyntaxError"),
        (["generate_feedback", "trio", "-f"], "nbgrader_config.py", "x", "NameError"),
        (["export"], "nbgrader_config.py", "c.x = (", "SyntaxError"),
        (["autograde", "trio", "-f"], "priorkit.toml", "due = soon", "due = soon"),
    ],
)
def test_a_typo_in_the_configuration_changes_nothing(
    graded, made, tmp_path, command, name, typo, cause
):
    room = graded.copy(tmp_path / "course")
    sound = (room.root / name).read_bytes()
    (room.root / name).write_bytes(sound + typo.encode())
    assert cause in nbgrader(room, *command, fails=True).rpartition("| ERROR]")[2]
    (room.root / name).write_bytes(sound)
    assert made(room) == made(graded)
    assert not (room.root / "grades.csv").exists()


def test_without_confinement_it_refuses_until_told(handed_in, tmp_path, monkeypatch):
    room = handed_in.copy(tmp_path / "course")
    monkeypatch.setattr(grading, "confinement_fault", lambda: "this is not Linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    room.configure_nbgrader("c.Priorkit.unconfined = False")
    result = api(room).autograde("trio", "copied")
    assert not result["success"]
    assert "cannot be confined here (this is not Linux)" in result["log"]
    assert "put `c.Priorkit.unconfined = True` in" in result["log"]
    assert not (room.root / "autograded").exists()
    room.configure_nbgrader("c.Priorkit.unconfined = True")
    assert api(room).autograde("trio", "copied")["success"]
    assert room.marks("copied") == FULL


def test_options_that_cannot_be_honoured_are_refused(handed_in, tmp_path):
    room = handed_in.copy(tmp_path / "course")
    assert "roster lacks essay" in api(room).autograde("trio", "essay", create=False)["log"]
    assert "--no-execute" in nbgrader(room, "autograde", "trio", "--no-execute", fails=True)
    room.configure_nbgrader("c.Priorkit.left_to_nbgrader = ['trio']")
    assert "Only priorkit can mark" in api(room).autograde("trio", "essay")["log"]
    assert not (room.root / "autograded").exists()


def test_the_command_lines_options_count(handed_in, tmp_path):
    room = handed_in.copy(tmp_path / "course")
    shutil.copy(room.root / "gradebook.db", room.root / "other.db")
    nbgrader(room, "autograde", "trio", "--student=copied", "--db=sqlite:///other.db")
    with Course(room.root).gradebook() as gradebook:
        assert gradebook.assignment_submissions("trio") == []
    (room.root / "other.db").replace(room.root / "gradebook.db")
    assert room.marks("copied") == FULL


def test_released_feedback_has_the_latest_marks(graded, tmp_path):
    room = graded.copy(tmp_path / "course")
    (tmp_path / "exchange").mkdir()
    mark(room.course, "essay", "written-why", 2.25, "trio")
    exchange = [f"--Exchange.root={tmp_path / 'exchange'}", "--course=default_course"]
    nbgrader(room, "release_feedback", "trio", "--student=essay", *exchange)
    (page,) = tmp_path.glob("exchange/*/feedback/*.html")
    assert "14.25" in page.read_text(encoding="utf-8")
