"""`collect`, `grade` and `export` agree on what is a notebook, and on how much is too much."""

import json

import nbformat
import pytest

from priorkit.course import files
from priorkit.course.gradebook.last_grading import read_last_grading
from priorkit.course.gradebook.marks import GradedCell
from priorkit.course.grading.load_release import released_notebooks
from priorkit.course.submissions.find_notebooks import open_submission
from priorkit.course.submissions.limits import MAX_FILES
from tests.course.school import collect, worked


def format_3(text):
    notebook = json.loads(text)
    cells = notebook.pop("cells")
    for cell in cells:
        if cell["cell_type"] == "code":
            cell["input"] = cell.pop("source")
    return json.dumps(notebook | {"nbformat": 3, "worksheets": [{"cells": cells}]}).encode()


READABLE = {
    "utf-8": str.encode,
    "byte-order-mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "format-3": format_3,
    "raw-tab": lambda text: text.replace("a\\ttab", "a\ttab").encode(),
    "windows-lines": lambda text: text.replace("tab\\n", "tab\\r\\n").encode(),
}
UNREADABLE = {
    "cut-short": lambda text: text[:-9].encode(),
    "no-cells": lambda text: b'{"cells": [], "nbformat": 4}',
    "empty": lambda text: b"",
}


def graded_from(course, student):
    (released,) = released_notebooks(course, "sample")
    return open_submission(course.folder("submitted", "sample", student), [released])


def test_collect_grade_and_export_read_the_same_files(sample_course):
    course, text = sample_course, worked(sample_course, "a\ttab").decode()
    saved = {name: save(text) for name, save in (READABLE | UNREADABLE).items()}
    assert len(set(saved.values())) == len(saved)
    collect(course, {f"{name}/mine.ipynb": content for name, content in saved.items()})
    for name in saved:
        folder = course.folder("submitted", "sample", name)
        named = (folder / "sample.ipynb").exists()
        cells = [cell for each in graded_from(course, name).notebooks.values() for cell in each]
        graded = any(cell.content.source.startswith("# a\ttab\n") for cell in cells)
        # This is what nbgrader leaves of a notebook, had it graded the same answers.
        left = course.folder("autograded", "sample", name) / "sample.ipynb"
        files.write_notebook(left, nbformat.reads(text, as_version=4))
        (folder / "sample.ipynb").write_bytes(saved[name])
        marked = [GradedCell("sample", "check-sample_mean", 1.0, written=False)]
        current = read_last_grading(course, "sample", name, marked, {}).current
        assert (named, graded, current) == (name in READABLE,) * 3, name


@pytest.mark.parametrize("extra", [0, 5])
def test_grading_takes_as_many_files_as_collect_does(sample_course, extra):
    data = {f"ann/data/{number}.csv": b"1" for number in range(MAX_FILES - 1 + extra)}
    said = collect(sample_course, {"ann/sample.ipynb": worked(sample_course, "mine"), **data})
    assert ("past the limit of 1,000 files" in said) == bool(extra)
    folder = sample_course.folder("submitted", "sample", "ann")
    (folder / "timestamp.txt").write_text("2027-03-02 09:30:00 UTC")
    assert not any("over the limit" in each for each in graded_from(sample_course, "ann").attention)
