"""A plain nbgrader course gets the marks that nbgrader gives when it runs the notebooks itself."""

import shutil
import subprocess

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from priorkit.course import files
from priorkit.course.gradebook.records import read_records
from priorkit.course.grading import grade_assignment
from priorkit.course.layout import Course, put_alembic_on_path
from priorkit.errors import PriorkitError
from tests.course.classroom import CONFINED
from tests.course.grading.plain_assignments import KERNEL, SUPPORT, Generated
from tests.course.unmodified import NBGRADER


def _nbgrader(root, *arguments):
    put_alembic_on_path()
    command = [*NBGRADER, *arguments, "set"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def make_course(root, seeds, questions, students):
    """One notebook for each seed, and a last one that has no nbgrader cells."""
    files.write_text(root / "nbgrader_config.py", "c = get_config()\n")
    for name, text in SUPPORT.items():
        files.write_text(root / "source/set" / name, text)
    generated = {f"part{seed}.ipynb": Generated(seed, questions) for seed in seeds}
    for name, each in generated.items():
        files.write_notebook(root / "source/set" / name, each.source)
    reading = new_notebook(cells=[new_markdown_cell("Read."), new_code_cell("1")], metadata=KERNEL)
    files.write_notebook(root / "source/set/reading.ipynb", reading)
    _nbgrader(root, "generate_assignment")
    for student in range(students):
        folder = root / f"submitted/s{student}/set"
        shutil.copytree(root / "release/set", folder)
        for name, each in generated.items():
            files.write_notebook(folder / name, each.submission(files.read_notebook(folder / name)))
    return root


def marks_in(root):
    with Course(root).gradebook() as gradebook:
        return {
            (submission.student_id, notebook.name, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions("set")
            for notebook in submission.notebooks
            for grade in notebook.grades
        }


def nbgraders_marks(root):
    """The notebook with no marks would only cost it another kernel."""
    oracle = shutil.copytree(root, root.with_name("oracle"))
    _nbgrader(oracle, "autograde", "--notebook=part*")
    return marks_in(oracle)


def our_marks(root):
    grade_assignment(Course(root), "set", jobs=2, confined=CONFINED)
    return marks_in(root)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("plain") / "course", [0], questions=24, students=2)


@pytest.fixture(scope="module")
def expected(plain):
    marks = nbgraders_marks(plain)
    assert {0, 0.75, 2, None} <= set(marks.values())
    return marks


@pytest.fixture
def root(plain, expected, tmp_path):
    return shutil.copytree(plain, tmp_path / "course")


def test_generated_assignments_get_nbgraders_marks(root, expected):
    assert our_marks(root) == expected
    for record in read_records(Course(root), "set").values():
        assert all("Restored what differed" in note for note in record.repairs)
    written = [*root.glob("feedback/*/set/*.html"), *root.glob("autograded/*/set/*.ipynb")]
    assert len(written) == 8
    for hidden in ("HIDDEN TESTS", "(500)", "given 500", "All or nothing"):
        assert not any(hidden in path.read_text(encoding="utf-8") for path in written)


@pytest.mark.sweep
def test_more_of_them_do(tmp_path):
    root = make_course(tmp_path / "course", [1, 2], questions=30, students=3)
    expected = nbgraders_marks(root)
    assert our_marks(root) == expected


def test_the_gradebook_stands_in_for_a_missing_release(root, expected):
    shutil.rmtree(root / "release")
    assert our_marks(root) == expected


@pytest.mark.sweep
def test_an_old_metadata_schema_is_understood(root, expected):
    for path in root.glob("*/**/part0.ipynb"):
        notebook = files.read_notebook(path)
        for grading in (cell.metadata.get("nbgrader", {}) for cell in notebook.cells):
            if grading and not grading.pop("task"):
                grading["schema_version"] = 1
            elif grading:
                grading["task"] = True
        files.write_notebook(path, notebook)
    assert our_marks(root) == expected


def test_another_language_is_refused_by_name(root):
    notebook = files.read_notebook(root / "release/set/part0.ipynb")
    notebook.metadata.kernelspec = {"name": "ir", "display_name": "R", "language": "R"}
    files.write_notebook(root / "release/set/part0.ipynb", notebook)
    with pytest.raises(PriorkitError, match=r"part0\.ipynb is written in R,"):
        our_marks(root)
    assert marks_in(root) == {}


@pytest.mark.sweep
def test_stderr_that_the_course_ignores_costs_nothing(root, expected):
    lines = "c = get_config()\nc.IgnorePattern.enabled = True\nc.IgnorePattern.pattern = '.'\n"
    files.write_text(root / "nbgrader_config.py", lines)
    expected_now = nbgraders_marks(root)
    assert expected_now != expected
    assert our_marks(root) == expected_now
