"""The due date, from the course file to the student's notebook."""

import datetime as dt
from types import SimpleNamespace

import pytest

from priorkit.course import files
from priorkit.course.dates import read_time
from priorkit.course.settings import parse_settings
from tests.course.school import collect, exported, grade, run, worked

NOTHING = SimpleNamespace(requirements=[], pins=[], wheels={})


@pytest.mark.parametrize(
    ("typed", "hour", "minute"),
    [("5pm", 17, 0), ("12:05 AM", 0, 5), ("12:05pm", 12, 5), ("11.59 pm", 23, 59), ("7:05", 7, 5)],
)
def test_either_clock(typed, hour, minute):
    assert read_time(f"2027-03-01 {typed}") == dt.datetime(2027, 3, 1, hour, minute)


def test_the_notebook_follows_the_due_date_and_the_marks_stay(sample_course):
    collect(sample_course, {"al.ipynb": worked(sample_course, 1)})
    grade(sample_course, {"al": "right"}, written=3)
    path = sample_course.root / "priorkit.toml"
    undated = path.read_text()
    for due, shown in [
        ("due = 2027-03-01 23:59:00+01:00", ["Monday 1 March 2027 at 23:59 (UTC+01:00)"]),
        ("due = 2027-03-05 21:00-05:00", ["Friday 5 March 2027 at 21:00 (UTC-05:00)"]),
        ("", []),
    ]:
        path.write_text(undated + due)
        run("init", ".")
        cells = files.read_notebook(sample_course.root / "release/sample/sample.ipynb").cells
        assert [c.source for c in cells if "Due" in c.source] == [f"**Due:** {e}" for e in shown]
        assert exported()[0]["al"]["score"] == "7"


def test_quoted_numbers_and_no_break_spaces_are_read():
    clean = 'version = 1\nmemory_mb = 30\n[assignments.a]\nexercises = ["x"]\ntitle = "A\xa0B"\n'
    assert parse_settings(clean).assignments["a"].title == "A\xa0B"
    for typed in (clean.replace(" =", "\xa0="), clean.replace("1", '"1"').replace("30", "'30'")):
        assert parse_settings(typed) == parse_settings(clean)


def test_gradescope_is_never_asked_for_more_than_it_allows(sample_course, monkeypatch):
    monkeypatch.setattr("priorkit.course.gradescope.bundle.needs_of", lambda *_: NOTHING)
    path = sample_course.root / "priorkit.toml"
    path.write_text(path.read_text().replace("notebook_seconds = 600", "notebook_seconds = 1200"))
    said = run("gradescope", "sample")
    assert "its timeout to 40 minutes, which is the most," in said
    assert "lower notebook_seconds" in said
