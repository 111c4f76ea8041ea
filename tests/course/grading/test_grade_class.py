"""Running it again, interrupting it, and running it where it cannot confine."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from click.testing import CliRunner

from priorkit.cli import main
from priorkit.course import files, grading
from priorkit.course.gradebook.records import is_current, read_records
from priorkit.errors import PriorkitError
from tests.course.classroom import FULL, cell_of, classroom, forget_plugin, with_cell

WRONG = "def double(x):\n    return x + 2"
LATE_PLUGIN = """
from nbgrader.plugins import BasePlugin
class PerHour(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return score / 10 * total_seconds_late / 3600
c.AssignLatePenalties.plugin_class = PerHour
"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("runs")) as room:
        room.hand_in("ada", room.worked(why="Because."))
        room.hand_in("bo", room.worked(double=WRONG))
        room.grade()
        yield room


@pytest.fixture
def room(graded, tmp_path, monkeypatch):
    room = graded.copy(tmp_path / "course")
    monkeypatch.chdir(room.root)
    return room


def _mark_by_hand(room):
    with room.course.gradebook() as gradebook:
        grade = gradebook.find_grade("written-why", "trio", "trio", "ada")
        grade.manual_score, grade.needs_manual_grade = 2.5, False
        gradebook.find_comment("written-why", "trio", "trio", "ada").manual_comment = "Say more."
        gradebook.db.commit()


def test_a_second_run_grades_only_what_changed(room):
    assert room.grade().text().startswith("trio: 0 graded, 2 unchanged.")
    room.hand_in("bo", room.worked())
    assert not is_current(room.course, "trio", room.record("bo"))
    assert room.grade().graded == ("bo",)
    assert room.marks("bo") == FULL


@pytest.mark.parametrize(
    "change",
    [
        lambda room: room.course.seed_file.write_text("another"),
        lambda room: (room.root / "source" / "trio" / "data.csv").write_text("1"),
        lambda room: (room.folder("autograded", "ada") / "trio.ipynb").unlink(),
    ],
    ids=["seed", "support file", "autograded notebook"],
)
def test_what_marks_depend_on_causes_a_regrade(room, change):
    change(room)
    assert room.grade(students=["ada"]).graded == ("ada",)


def test_a_changed_exercise_causes_a_regrade(room):
    plugin = room.site / "priorkit_trio.py"
    before = plugin.read_text()
    plugin.write_text(before.replace("solution = 2", "solution = 2 + 1"))
    forget_plugin()
    try:
        assert room.grade().graded == ("ada", "bo")
    finally:
        plugin.write_text(before)
        forget_plugin()
    assert room.marks("ada") == [0, 4, 4]


def test_manual_marks_reach_feedback_and_survive_a_regrade(room):
    assert "not marked yet" in room.page("ada")
    _mark_by_hand(room)
    summary = room.grade()
    assert (summary.graded, summary.refreshed, summary.awaiting) == ((), ("ada",), 0)
    assert "Say more." in room.page("ada") and room.total("ada") == "14.5 of 15"
    room.hand_in("ada", room.worked(why="A new answer."))
    assert "earlier version" in room.grade().text()
    assert room.grades("ada", "manual_score")["written-why"] == 2.5
    assert room.grades("ada", "needs_manual_grade")["written-why"]
    assert "Say more." in room.page("ada")


def test_an_unreadable_resubmission_leaves_no_stale_mark(room):
    room.hand_in("bo", "")
    assert "1 could not be read" in room.grade().text()
    assert room.marks("bo") == [None] * 3
    assert not room.folder("feedback", "bo").exists()


def test_late_plugins_and_extensions_work(room):
    room.configure_nbgrader(LATE_PLUGIN)
    room.hand_in("ada", "2027-03-01 14:00:00 UTC", "timestamp.txt")
    room.hand_in("bo", "last Tuesday-ish", "timestamp.txt")
    with room.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("trio", duedate="2027-03-01 12:00:00 UTC")
    assert "bo: timestamp.txt holds no date" in room.grade().text()
    assert room.total("ada") == "9.6 of 15 so far, not final"
    with room.course.gradebook() as gradebook:
        assert gradebook.find_submission("trio", "ada").late_submission_penalty == pytest.approx(
            2.4
        )
        gradebook.grant_extension("trio", "ada", hours=1)
    assert room.grade().graded == ()
    assert room.total("ada") == "10.8 of 15 so far, not final"


def test_a_fault_in_the_plugin_is_never_a_zero(room, monkeypatch):
    monkeypatch.setenv("TRIO_IS_BROKEN", "1")
    text = room.grade().text()
    assert "nobody has a mark for halve" in text and "a bug in the plugin" in text
    assert room.marks("ada") == [4, None, 4]
    assert room.grades("ada", "needs_manual_grade")["check-halve"]


def test_a_missing_plugin_is_refused_by_name(room, monkeypatch):
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each != str(room.site)])
    forget_plugin()
    with pytest.raises(PriorkitError, match=r"trio cannot be graded.*'double'"):
        room.grade(force=True)
    forget_plugin()
    assert room.marks("ada") == FULL


def test_a_notebook_that_runs_out_of_time_is_left_unmarked(room):
    room.configure("notebook_seconds = 600", "notebook_seconds = 1")
    room.hand_in("ada", with_cell(room.worked(), "check-double", "import time; time.sleep(1.1)"))
    assert "ran out of time: halve, magnitude" in room.grade(students=["ada"]).text()
    assert room.marks("ada") == [4, None, None]


def test_unreleased_edits_are_pointed_out(room):
    def worth_more(folder, notebook):
        cell_of(notebook, "check-double").metadata.nbgrader.points = 9

    room.edit_source(worth_more, release=False)
    assert "edits to check-double in source/ are not released" in room.grade().text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tri"], "no assignment 'tri'. It has: trio"),
        (["trio", "--student", "adaa"], "Did you mean 'ada'?"),
        (["trio", "--jobs", "0"], "--jobs"),
    ],
)
def test_mistakes_are_named(room, arguments, message):
    result = CliRunner().invoke(main, ["grade", "--unconfined", *arguments])
    assert result.exit_code and message in result.output


def test_without_confinement_it_refuses_and_names_the_flag(room, monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setenv("PATH", str(room.root))  # There is no Docker or Podman either.
    assert grading.confinement_fault()
    result = CliRunner().invoke(main, ["grade", "trio"])
    assert result.exit_code == 1 and "--unconfined" in result.output


def test_unconfined_it_needs_nothing_that_is_only_on_unix(room, monkeypatch, tmp_path):
    bare = "import os, signal, sys\ndel os.fork, os.setsid, signal.setitimer\n"
    bare += "sys.modules.update(dict.fromkeys(['landlockpy', 'seccompy']))\n"
    (tmp_path / "sitecustomize.py").write_text(bare)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delattr(os, "fork", raising=False)
    crashes = "import os\nprint(hasattr(os, 'fork'))\ndef double(x):\n    os._exit(0)"
    room.hand_in("bo", room.worked(double=crashes))
    result = CliRunner().invoke(main, ["grade", "trio", "--unconfined", "--student", "bo"])
    assert result.output.startswith("trio: 1 graded.")
    assert (room.marks("bo"), room.printed("bo")) == ([0, 4, 4], "False\n")


def test_a_full_disk_stops_the_run_and_the_next_carries_on(room, monkeypatch):
    def fails_on_feedback(path, text, write=files.write_text):
        if path.suffix == ".html":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, text)

    room.hand_in("bo", room.worked())
    with monkeypatch.context() as patch, pytest.raises(PriorkitError, match="No space left"):
        patch.setattr(files, "write_text", fails_on_feedback)
        room.grade()
    assert not is_current(room.course, "trio", room.record("bo"))
    assert room.grade().graded == ("bo",)
    assert room.total("bo").startswith("12 of")


def _until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform != "linux", reason="sends Unix signals")
@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, 9], ids=["ctrl-c", "term", "kill"]
)
def test_an_interrupted_run_leaves_a_sound_gradebook_and_nothing_running(room, tmp_path, number):
    room.hand_in("cy", room.worked())
    room.hand_in("di", with_cell(room.worked(), "setup", "open('started', 'w')\nwhile True: pass"))
    (temporary := tmp_path / "tmp").mkdir()
    with subprocess.Popen(
        room.command("--jobs=1"),
        env=os.environ | {"TMPDIR": str(temporary)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        _until(lambda: room.record("cy") and not room.record("cy").interrupted)
        _until(lambda: list(temporary.glob("*/*/work/started")))
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
        assert run.wait(10)
    _until(lambda: not any(map(_running, started)))
    assert len(started) == 2 and not list(temporary.iterdir())
    with closing(sqlite3.connect(room.root / "gradebook.db")) as database:
        assert database.execute("pragma integrity_check").fetchall() == [("ok",)]
    assert list(read_records(room.course, "trio")) == ["ada", "bo", "cy"]
    room.hand_in("di", room.worked())
    assert room.grade().graded == ("di",)


def _running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_two_runs_at_once_take_turns(room):
    for student in ("cy", "di"):
        room.hand_in(student, room.worked())
    runs = [subprocess.Popen(room.command(), stdout=subprocess.PIPE, text=True) for _ in range(2)]
    said = sorted(run.communicate()[0].splitlines()[0] for run in runs)
    assert said == ["trio: 0 graded, 4 unchanged.", "trio: 2 graded, 2 unchanged."]
    assert room.marks("cy") == room.marks("di") == FULL
