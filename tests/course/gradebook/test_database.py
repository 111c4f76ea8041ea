"""Plain SQL reads what nbgrader wrote, and writes what nbgrader reads, by either connection."""

import datetime as dt

import pytest

from priorkit.course.database import GradebookError, NbgraderDatabase
from priorkit.course.gradebook.mark_store import MarkStore
from priorkit.course.layout import Course

DUE = dt.datetime(2027, 3, 1, 12)
LATER = dt.timedelta(days=2, seconds=5)


@pytest.mark.parametrize("direct", [True, False])
def test_times_and_flags_make_the_round_trip(sample_course, direct):
    if not direct:  # An address with options is left to SQLAlchemy, like any other database's.
        with (sample_course.root / "nbgrader_config.py").open("a") as config:
            config.write(f"c.CourseDirectory.db_url = '{sample_course.directory.db_url}?timeout=9'")
    course = Course(sample_course.root)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("sample", duedate=DUE)
    with course.database() as database:
        assert isinstance(database, NbgraderDatabase) is not direct
        store = MarkStore(database, "sample", course)
        stored = store.read("o'hara", None)
        stored.timestamp = DUE + dt.timedelta(hours=1)
        store.save(stored)
        assert store.due == DUE
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission("sample", "o'hara")
        assert submission.total_seconds_late == 3600 and submission.notebooks[0].flagged is False
        assert submission.needs_manual_grade
        submission.extension = LATER
        gradebook.db.commit()
    with course.database() as database:
        again = MarkStore(database, "sample", course).read("o'hara", None)
        assert (again.timestamp, again.extension) == (stored.timestamp, LATER)
        assert database.rows("SELECT id FROM student WHERE id IN :ids", ids=[]) == []
        with pytest.raises(GradebookError, match="no such table"):
            database.rows("SELECT 1 FROM absent")


def test_a_damaged_gradebook_is_named(sample_course):
    (sample_course.root / "gradebook.db").write_text("not a database" * 20)
    with pytest.raises(GradebookError, match="The gradebook failed: file is not a database"):
        sample_course.assignments()
