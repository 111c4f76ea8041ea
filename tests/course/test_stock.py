"""Unmodified nbgrader on a priorkit course."""

import csv
import os
import subprocess
import sys

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.simulate import answered

RIGHT = "def sample_mean(a, b, k, n):\n    return (a + k) / (a + b + n)"
WRONG = "def sample_mean(a, b, k, n):\n    return 0.5"
NO_RESULTS = "\nget_ipython().ast_node_interactivity = 'none'"


def nbgrader(course, *arguments):
    # The environment is not activated: nbgrader must still find alembic and its kernel.
    environment = {**os.environ, "PATH": os.defpath}
    command = [sys.executable, "-m", "nbgrader", *arguments]
    subprocess.run(command, cwd=course.root, env=environment, check=True, capture_output=True)


def submit(course, **answers):
    release = files.read_notebook(course.root / "release/sample/sample.ipynb")
    for student, code in answers.items():
        path = course.root / "submitted" / student / "sample/sample.ipynb"
        files.write_notebook(path, answered(release, {"sample_mean": code}))


def test_a_moved_course_grades_gives_feedback_and_exports(sample_course, tmp_path):
    os.chdir(tmp_path)
    course = Course(sample_course.root.rename(tmp_path / "moved course"))
    submit(
        course,
        warns=RIGHT.replace("return", "np.log(0.0)\n    return"),
        slips="def sample_mean(a, b, k, n):\n    return k / n",
        silent=WRONG + NO_RESULTS,
        quiet=RIGHT + NO_RESULTS,
        patches=WRONG + "\npk.check = lambda *a, **k: 4.0",
    )
    for command in (["autograde", "sample"], ["generate_feedback", "sample"], ["export"]):
        nbgrader(course, *command)
    with (course.root / "grades.csv").open() as exported:
        marks = {row["student_id"]: float(row["score"]) for row in csv.DictReader(exported)}
    assert marks == {"warns": 4, "slips": 0, "silent": 0, "quiet": 4, "patches": 0}
    feedback = (course.root / "feedback/slips/sample/sample.html").read_text(encoding="utf-8")
    assert "share of heads in the data alone" in feedback
    assert "Pseudo-counts add to real ones" not in feedback


def test_a_fault_in_the_plugin_leaves_the_exercise_unmarked(sample_course, sample_plugin):
    submit(sample_course, ada=RIGHT)
    sample_plugin.write_text(sample_plugin.read_text().replace("/ total", "/ flips"))
    nbgrader(sample_course, "autograde", "sample")
    with sample_course.gradebook() as gradebook:
        grade = gradebook.find_grade("check-sample_mean", "sample", "sample", "ada")
        assert (grade.auto_score, grade.needs_manual_grade) == (None, True)


def test_a_typo_in_the_settings_does_not_switch_off_sound_marking(sample_course, caplog):
    (sample_course.root / "priorkit.toml").write_text("due = soon")
    steps = Course(sample_course.root).config.Autograde.autograde_preprocessors
    assert "priorkit.course.stock_marks.SaveReportedGrades" in steps
    assert "due = soon" in caplog.text
