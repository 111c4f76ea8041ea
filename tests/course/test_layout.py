"""A plain nbgrader course is found, and configured from the files that nbgrader reads."""

import pytest

from priorkit.course.layout import Course
from priorkit.errors import PriorkitError


@pytest.mark.parametrize(
    ("line", "seconds"),
    [
        ("", 30),
        ("c.Execute.timeout = 120", 120),
        ("c.ExecutePreprocessor.timeout = 90", 90),
        ("c.Execute.timeout = None", 600),
        ("c.ExecutePreprocessor.timeout = -1", 600),
    ],
)
def test_a_plain_course_keeps_its_time_limit(tmp_path, monkeypatch, line, seconds):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PriorkitError, match="is not a course"):
        Course.here()
    (tmp_path / "nbgrader_config.py").write_text(line)
    limits = Course.here().settings.limits_of("ps1")
    assert limits.exercise_seconds == seconds < limits.notebook_seconds


def test_the_course_wins_over_jupyters_own_folders(tmp_path, monkeypatch):
    home, root = tmp_path / "jupyter", tmp_path / "course"
    home.mkdir()
    root.mkdir()
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(home))
    (home / "nbgrader_config.py").write_text(
        "c.CourseDirectory.course_id = 'all'\nc.CourseDirectory.submitted_directory = 'inbox'"
    )
    (root / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'stat1'")
    course = Course(root)
    assert course.directory.course_id == "stat1"
    assert course.folder("submitted", "ps1", "al") == root / "inbox" / "al" / "ps1"
