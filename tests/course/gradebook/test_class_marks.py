"""Marks as they stand now, seen through the plain CSV."""

import csv
import datetime as dt
import subprocess

import nbformat
import pytest

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, misconception_code, solution_code
from priorkit.registry import installed
from tests.course.school import collect, exported, grade, mark, run, worked
from tests.course.unmodified import NBGRADER, leave_to_unmodified_nbgrader

WRITTEN, CHECK = "written-sample_why", "check-sample_mean"
DUE = dt.datetime(2027, 3, 1, 12)


@pytest.fixture
def course(sample_course):
    """Out of 7: 4 for the exercise, of which a misconception keeps 1, and 3 for the question."""
    return sample_course


def configure(course, line, due=DUE):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(line + "\n")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("sample", duedate=due)


def scores(*options):
    return {who: (row["score"], row["status"]) for who, row in exported(*options)[0].items()}


def test_only_a_final_mark_is_written(course):
    students = ["right", "slip", "zero", "unmarked", "error", "overruled", "pdf", "again", "new"]
    collect(course, {f"{each}.ipynb": worked(course, each) for each in students})
    grade(course, {"right": "right", "slip": "takes_the_mode", "again": "right"}, written=2.5)
    grade(course, {"zero": "blank", "error": "grader-error", "overruled": "grader-error"}, 0)
    grade(course, {"unmarked": "right", "pdf": None})
    mark(course, "overruled", CHECK, 3, extra=0.25)
    collect(course, {"again.ipynb": worked(course, "newer")}, day=2)
    with course.gradebook() as gradebook:
        gradebook.add_student("absent")
    expected = {
        "right": ("6.5", "marked"),
        "slip": ("3.5", "marked"),
        "zero": ("0", "marked"),
        "overruled": ("3.25", "marked"),
        "unmarked": ("", "unmarked"),
        "error": ("", "grader error"),
        "pdf": ("", "unreadable"),
        "again": ("", "out of date"),
        "new": ("", "not graded"),
        "absent": ("", "no submission"),
    }
    assert scores() == expected
    assert scores("--unmarked-as-zero") == expected | {"unmarked": ("4", "unmarked")}
    rows, said = exported("--out-of", "14")
    assert [rows["slip"][c] for c in ("score", "max_score", "sample_mean")] == ["7", "14", "2"]
    assert rows["again"]["sample_mean"] == rows["pdf"]["points_so_far"] == ""
    listed = {line.strip() for line in said.splitlines() if line.startswith("  ")}
    assert listed == {"unmarked", "error", "pdf", "again", "new", "absent"}
    assert "4 marks out of 14." in said
    # Formgrader lists only those who have a graded notebook.
    assert "Ask for it again, or give the mark in your LMS.\n  pdf" in said
    assert "No mark was written for 5 submissions" in said


def test_students_text_is_never_a_formula(course):
    names = ["=cmd() x", "+1 -2", "@SUM(A1) a;=1+1", "Zoë \t=1"]
    collect(
        course,
        {f"{name}_{n}_assignsubmission_file/=A1;=B1.pdf": b"" for n, name in enumerate(names)},
    )
    rows, _ = exported()
    assert rows["cmd-x"]["first_name"] == "'=cmd()"
    text = (course.root / "marks.csv").read_text(encoding="utf-8-sig")
    for delimiter in ",;\t":
        cells = [c for row in csv.reader(text.splitlines(), delimiter=delimiter) for c in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


def late_class(course, day=1):
    download = {"al_LATE_101_9001_a.ipynb": worked(course, 1)}
    return collect(course, download | {"bo_102_9002_a.ipynb": worked(course, 2)}, day=day)


def test_a_late_penalty_follows_later_changes(course):
    configure(course, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert "one second late" in late_class(course)
    grade(course, {"al-101": "right", "bo-102": "right"}, written=3)
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission("sample", "al-101")
        assert submission.total_seconds_late == 1
        # What nbgrader stored before the written answer had a mark.
        submission.notebooks[0].late_submission_penalty = 4
        gradebook.db.commit()
    rows, _ = exported()
    assert [rows["al-101"][c] for c in ("score", "late", "late_penalty")] == ["0", "yes", "7"]
    assert [rows["bo-102"][c] for c in ("score", "late", "late_penalty")] == ["7", "", "0"]
    with course.gradebook() as gradebook:
        gradebook.grant_extension("sample", "al-101", days=1)
    assert scores()["al-101"] == ("7", "marked")


def test_a_late_mark_that_canvas_withdraws(course):
    configure(course, "c.LateSubmissionPlugin.penalty_method = 'zero'")
    late_class(course)
    grade(course, {"al-101": "right"}, written=3)
    collect(course, {"al_101_9001_a.ipynb": worked(course, 1)}, day=2)
    assert exported()[0]["al-101"]["late"] == ""
    assert not (course.folder("submitted", "sample", "al-101") / "timestamp.txt").exists()
    with course.gradebook() as gradebook:
        assert gradebook.find_submission("sample", "al-101").timestamp is None


def test_a_late_mark_costs_nothing_until_there_is_a_due_date_and_a_policy(course):
    assert "no late penalty applies" in late_class(course)
    grade(course, {"al-101": "right"}, written=3)
    configure(course, "")
    assert [exported()[0]["al-101"][c] for c in ("score", "late")] == ["7", "yes"]
    assert "Next: priorkit grade" in late_class(course)
    run("grade", "sample", "--student", "al-101", "--unconfined")
    mark(course, "al-101", CHECK, 4)
    (course.root / "halving.py").write_text(
        "from nbgrader.plugins import BasePlugin\n"
        "class Half(BasePlugin):\n"
        "    def late_submission_penalty(self, student, score, seconds):\n"
        "        return score / 2 / seconds\n"
    )
    configure(course, "c.AssignLatePenalties.plugin_class = 'halving.Half'")
    assert scores()["al-101"] == ("3.5", "marked")
    configure(course, "", due=DUE - dt.timedelta(days=7))
    assert scores()["al-101"] == ("3.5", "marked")
    configure(course, "", due=DUE + dt.timedelta(days=7))
    assert scores()["al-101"] == ("7", "marked")


def test_a_penalty_entered_by_hand_is_applied_and_listed(course):
    collect(course, {"al.ipynb": worked(course, 1)})
    grade(course, {"al": "right"}, written=3)
    with course.gradebook() as gradebook:
        gradebook.find_submission("sample", "al").notebooks[0].late_submission_penalty = 2
        gradebook.db.commit()
    rows, said = exported()
    assert rows["al"]["score"] == "5"
    assert "late penalty of 2" in said


def test_a_course_graded_by_stock_nbgrader(course):
    exercise = installed().exercise("sample_mean")
    release = files.read_notebook(course.root / "release/sample/sample.ipynb")

    def notebook(code):
        return nbformat.writes(answered(release, {"sample_mean": code, "sample_why": "Because."}))

    right, slip = notebook(solution_code(exercise)), notebook(misconception_code(exercise, 0))
    collect(course, {"al_101_9001_my work.ipynb": slip, "bo_102_9002_a.pdf": b"%PDF"})
    leave_to_unmodified_nbgrader(course.root)
    subprocess.run([*NBGRADER, "autograde", "sample"], check=True)
    mark(course, "al-101", WRITTEN, 2)
    assert scores() == {"al-101": ("2", "marked"), "bo-102": ("", "not graded")}
    run("report", "sample")
    assert "Ignores the prior" in (course.root / "reports/sample.html").read_text(encoding="utf-8")

    path = course.folder("submitted", "sample", "al-101") / "sample.ipynb"
    path.write_text(right, encoding="utf-8")
    assert scores()["al-101"] == ("", "out of date")
    path.write_text(slip, encoding="utf-8")
    assert scores()["al-101"] == ("2", "marked")
    collect(course, {"al_101_9003_a.ipynb": slip, "al_101_9004_helper.py": b"new"}, day=2)
    assert scores()["al-101"] == ("", "out of date")


def test_refusals_name_the_cause(course):
    assert "no submissions" in run("export", "sample", "--out", "a.csv", fails=True)
    assert "no submissions" in run("report", "sample", fails=True)
    assert "gradebook.csv" in run("export", "sample", "--out", "gradebook.db", fails=True)
    assert "--out-of" in run("export", "sample", "--out", "a.csv", "--out-of", "nan", fails=True)
