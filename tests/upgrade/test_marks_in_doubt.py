"""Marks that the first release stored, around a resubmission that it had or had not graded."""

import json
import shutil

from priorkit.course import files
from priorkit.course.gradebook import records
from tests.course.school import exported
from tests.upgrade.test_stored_files import ESSAY, course, grade, stored

__all__ = ["course", "stored"]


def test_only_the_answers_that_changed_are_held_after_the_upgrade(course):
    def folder(student):
        return course.folder("submitted", "week-1", student)

    def rewrite(student, essay=None):
        notebook = files.read_notebook(folder(student) / "week-1.ipynb")
        cell = next(cell for cell in notebook.cells if cell.id == ESSAY)
        cell.source = essay or cell.source
        notebook.metadata["saved"] = "again"
        files.write_notebook(folder(student) / "week-1.ipynb", notebook)

    rewrite("right-101")
    rewrite("overruled-102", "Another essay.")
    shutil.rmtree(folder("again-104"))
    shutil.copytree(course.root / "earlier/again-104/week-1/1", folder("again-104"))
    path = records.record_path(course, "week-1", "again-104")
    assert json.loads(path.read_bytes())["version"] == 1

    said = grade()
    assert "(1):\n  overruled-102: The mark for " + ESSAY in said
    assert "check-decay_chance was given" not in said
    rows, _ = exported(assignment="week-1")
    scores = [rows[student]["score"] for student in ("right-101", "overruled-102", "again-104")]
    assert scores == ["9.5", "", "6.5"]
    assert rows["overruled-102"]["decay_chance"] == "3"
    assert json.loads(path.read_bytes())["version"] == 2
