"""Extensions, and lateness where a download says when work arrived."""

import datetime as dt
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.course.lms.simulated import Blackboard, Brightspace, Canvas, Group, Learner
from tests.course.school import collect, exported, grade, roster, run, worked

AL, BO, CY = (
    Learner(name, "Ng", n, name.lower()) for n, name in enumerate(["Al", "Bo", "Cy"], 101)
)


@pytest.fixture(autouse=True)
def _due_with_a_policy(course):
    with (course.root / "priorkit.toml").open("a") as settings:
        settings.write("due = 2027-03-01 23:59:00-05:00\n")
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.LateSubmissionPlugin.penalty_method = 'zero'\n")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("sample", duedate="2027-03-02 04:59:00")


def hand_in(course, kind, times, *options):
    lms = kind([AL, BO, CY], "sample")
    for sender, when in times.items():
        lms.hand_in(sender, {"a.ipynb": worked(course, sender.name)}, when)
    said = collect(course, lms.download(), *options)
    grade(course, dict.fromkeys(roster(course), "right"), written=3)
    return said


def scores():
    return [(row["score"], row["late"]) for row in exported()[0].values()]


@pytest.mark.parametrize("kind", [Blackboard, Brightspace])
def test_an_extension_before_and_after_the_work_arrives(course, kind):
    said = run("extend", "sample", "Ng, Bo", "--until", "2027-03-05")
    assert "Friday 5 March 2027 at 23:59 (UTC-05:00)" in said
    assert "no work collected yet" in run("extend", "sample")
    times = {
        AL: dt.datetime(2027, 3, 1, 23, 59),
        BO: dt.datetime(2027, 3, 5, 23, 0),
        CY: dt.datetime(2027, 3, 2, 0, 4),
    }
    said = hand_in(course, kind, times)
    assert " by 5 minutes. The download's times have no zone" in said
    assert said.count(" by ") == 1
    assert scores() == [("7", ""), ("7", ""), ("0", "yes")]

    run("extend", "sample", "cy ng", "--until", "2027-03-02 00:04")
    run("extend", "sample", "Bo Ng", "--until", "2027-03-05 10:59 pm")
    assert scores() == [("7", ""), ("0", "yes"), ("7", "")]
    assert len(run("extend", "sample").splitlines()) == 2
    run("extend", "sample", "Cy Ng", "--cancel")
    assert scores()[2] == ("0", "yes")


def test_canvas_knows_no_times_and_a_members_extension_is_the_groups(course):
    run("extend", "sample", "Bo Ng", "--until", "2027-03-05")
    run("extend", "sample", "Nobody Known", "--until", "2027-03-05")
    Path("groups.csv").write_text("group,name\nOak,Al Ng\nOak,Bo Ng\nYew,Cy Ng\n", encoding="utf-8")
    late = dt.datetime(2027, 3, 3)
    teams = {Group("Oak", 1, (AL, BO)): late, Group("Yew", 2, (CY,)): late}
    said = hand_in(course, Canvas, teams, "--groups", "groups.csv")
    assert "but with an extension: oak." in said
    assert "No one submission fits the extension for Nobody Known" in said
    assert scores() == [("7", ""), ("7", ""), ("0", "yes")]


def test_the_class_list_lets_an_extension_go_by_email(course):
    Path("class.csv").write_text(f"name,email\nAl Ng,{AL.email}\n", encoding="utf-8")
    hand_in(course, Brightspace, {AL: dt.datetime(2027, 3, 3)}, "--roster", "class.csv")
    assert "Al Ng (al-ng)" in run("extend", "sample", AL.email, "--until", "2027-03-05")
    assert scores() == [("7", "")]
    run("extend", "sample", "Al Ng", "--cancel")
    assert scores() == [("0", "yes")]


def test_a_namesake_gets_no_extension(course):
    run("extend", "sample", "Al Ng", "--until", "2027-03-05")
    late = dt.datetime(2027, 3, 3)
    said = hand_in(course, Blackboard, {AL: late, Learner("Al", "Ng", 104, "al2"): late})
    assert "No one submission fits the extension for Al Ng" in said
    assert "any of al, al2" in run("extend", "sample", "Al Ng", "--until", "2027-03-05", fails=True)
    run("extend", "sample", "al2", "--until", "2027-03-05")
    assert scores() == [("0", "yes"), ("7", "")]


def test_refusals_name_the_cause(course):
    for arguments, cause in [
        (["al", "--until", "5/3/2027"], "year first"),
        (["al", "--until", "2027-02-05"], "is no extension"),
        (["al", "--cancel"], "has no extension"),
        (["al"], "either --until DATE or --cancel"),
        (["--until", "2027-03-05"], "Give STUDENT"),
    ]:
        assert cause in run("extend", "sample", *arguments, fails=True)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("sample", duedate=None)
    assert "no due date" in run("extend", "sample", "al", "--until", "2027-03-05", fails=True)


@pytest.mark.skipif(not shutil.which("git"), reason="It asks Git.")
def test_git_never_sees_an_extension(course):
    (course.root / ".gitignore").unlink()
    run("extend", "sample", "Al Ng", "--until", "2027-03-05")
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-oz", "--exclude-standard"], text=True)
    paths = [Path(name) for name in listed.split("\0") if name]
    assert Path("priorkit.toml") in paths
    assert not [path for path in paths if b"Al Ng" in path.read_bytes()]
