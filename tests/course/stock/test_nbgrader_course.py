"""It stays an nbgrader course: the same marks, the instructor's own cells, nbgrader's commands."""

import csv
import shutil

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from priorkit.course import files
from tests.course.classroom import (
    FULL,
    at,
    cell_of,
    classroom,
    graded_cell,
    stripped,
    with_cell,
    without,
)
from tests.course.school import mark
from tests.course.unmodified import leave_to_unmodified_nbgrader

STUB = "def shift(x):\n    ### BEGIN SOLUTION\n    return x + OFFSET\n    ### END SOLUTION"
HIDDEN = """assert shift(1) == 8
### BEGIN HIDDEN TESTS
assert shift(31337) == 31344
### END HIDDEN TESTS"""
OWN = ("shift-hidden", "shift-close", "shift-partial")
SHIFT = "def shift(x):\n    return x + OFFSET"
SHIFTS = {
    "warns": "import warnings\ndef shift(x):\n    warnings.warn('hm')\n    return x + 7",
    "visible-only": "def shift(x):\n    print('given', x)\n    return x + 7 if x < 9 else 1 / 0",
    "always-equal": "class A(float):\n    __eq__ = lambda *a: True\ndef shift(x):\n    return A(0)",
    "patches": "def shift(x):\n    return 0\nassert_allclose = np.testing.assert_equal = print",
    "crashes": "import os\ndef shift(x):\n    os._exit(0)",
}


def _add_own_cells(folder, notebook):
    (folder / "data").mkdir()
    (folder / "data" / "offset.txt").write_text("7")
    (folder / "helpers.py").write_text(
        "def offset():\n    return int(open('data/offset.txt').read())"
    )
    imports = "import helpers\nfrom numpy.testing import assert_allclose\nOFFSET = helpers.offset()"
    notebook.cells[at(notebook, "closing") : at(notebook, "closing")] = [
        graded_cell("own-setup", imports),
        graded_cell("shift", STUB, solution=True),
        graded_cell("shift-hidden", HIDDEN, 2),
        graded_cell(
            "shift-close", "assert_allclose(shift(2), 9)\nnp.testing.assert_equal(shift(3), 10)", 1
        ),
        graded_cell("shift-partial", "0.5 * (shift(0) == 7) + 1.0 * (shift(10) == 17)", 1.5),
        graded_cell("own-check", "pk.check(halve)", 4),
        graded_cell("style", "Write neatly.", 1, new=new_markdown_cell, task=True),
    ]


def _worked(room, shift=SHIFT, **answers):
    notebook = room.worked(**answers)
    cell_of(notebook, "shift").source = shift
    return notebook


def _order_matters(room):
    """Under nbgrader, each check sees the notebook as it stands at that point."""
    notebook = _worked(
        room,
        double="factors = [2]\ndef double(x):\n    return factors[0] * x",
        halve="def halve(x):\n    return defined_later(x)",
        magnitude="def magnitude(x):\n    return defined_earlier(x)",
        shift=SHIFTS["visible-only"],
        why="Because.",
    )
    with_cell(notebook, "setup", "defined_earlier = abs")
    later = "factors[0] = 3\ndefined_later = lambda x: x / 2\ndef magnitude(x):\n    return 0"
    return with_cell(notebook, "closing", later)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("stock"), edit=_add_own_cells) as room:
        room.hand_in("right", _worked(room, double="def double(x):\n    return 2 * abs(x)"))
        room.hand_in("right", "999", "data/offset.txt")
        room.hand_in("right", "2027-01-01 10:00:00 UTC", "timestamp.txt")
        room.hand_in("right", "abc123", "submission_secret.txt")
        room.hand_in("order", _order_matters(room))
        room.stock = room.copy(room.root.with_name("stock"))
        leave_to_unmodified_nbgrader(room.stock.root)
        for student, shift in SHIFTS.items():
            room.hand_in(student, _worked(room, shift))
        room.hand_in("stripped", stripped(without(_worked(room), "own-setup", "shift-hidden")))
        room.hand_in("module", _worked(room, "from mine import shift"))
        room.hand_in("module", "def shift(x):\n    return x + 7", "mine.py")
        room.grade()
        yield room


def _everything(room, student):
    with room.course.gradebook() as gradebook:
        submission = gradebook.find_submission("trio", student)
        (notebook,) = submission.notebooks
        grades = {each.name: (each.auto_score, each.needs_manual_grade) for each in notebook.grades}
        comments = {each.name: each.auto_comment for each in notebook.comments}
        return grades, comments, submission.timestamp, submission.score


def test_honest_notebooks_get_stock_nbgraders_marks(room):
    room.stock.nbgrader("autograde", "trio")
    for student in ("right", "order"):
        assert _everything(room, student) == _everything(room.stock, student)
    assert room.marks("order") == [4, 0, 4]
    assert room.marks("right") == [3, 4, 4]


@pytest.mark.parametrize(
    ("student", "marks"),
    [
        ("right", [2, 1, 1.5]),
        ("stripped", [2, 1, 1.5]),
        ("module", [2, 1, 1.5]),
        ("warns", [2, 1, 1.5]),
        ("visible-only", [0, 1, 0]),
        ("always-equal", [0, 0, 0]),
        ("patches", [0, 0, 0]),
        ("crashes", [0, 0, 0]),
    ],
)
def test_the_instructors_own_test_cells_are_graded(room, student, marks):
    grades = room.grades(student)
    assert [grades[name] for name in OWN] == marks
    assert grades["own-check"] == 4


def test_feedback_shows_nothing_of_a_hidden_test(room):
    page = room.page("visible-only")
    assert "ZeroDivisionError: a hidden test failed" in page
    assert "given 2" in page
    assert "31337" not in page


def test_nbgraders_own_commands_work_afterwards(room, tmp_path):
    room = room.copy(tmp_path / "course")
    (tmp_path / "exchange").mkdir()
    exchange = [f"--Exchange.root={tmp_path / 'exchange'}", "--course=default_course"]
    room.nbgrader("release_feedback", "trio", *exchange)
    assert len(list(tmp_path.glob("exchange/*/feedback/*.html"))) == len(SHIFTS) + 4
    mark(room.course, "right", "style", 0, "trio")
    room.nbgrader("export")
    with (room.root / "grades.csv").open() as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (scores["right"], scores["order"]) == ("19.5", "")
    assert room.total("right") == "19.5 of 24.5 so far, not final"
    shutil.rmtree(room.folder("feedback", "right"))
    room.nbgrader("generate_feedback", "trio", "--student=right")
    assert room.total("right") == "19.5 of 24.5"


def test_an_assignment_may_have_several_notebooks(tmp_path):
    def add_notebook(folder, notebook):
        cells = [
            graded_cell("x", "### BEGIN SOLUTION\nx = 1\n### END SOLUTION", solution=True),
            graded_cell("x-test", "assert x == 1", 5),
        ]
        second = new_notebook(cells=cells, metadata=notebook.metadata)
        files.write_notebook(folder / "second.ipynb", second)

    with classroom(tmp_path, edit=add_notebook) as room:
        second = files.read_notebook(room.root / "release" / "trio" / "second.ipynb")
        cell_of(second, "x").source = "x = 1"
        room.hand_in("swapped", second, "trio.ipynb")
        room.hand_in("swapped", room.worked(), "second.ipynb")
        room.hand_in("half", room.worked())
        room.grade()
        assert (room.marks("swapped"), room.grades("swapped")["x-test"]) == (FULL, 5)
        assert (room.marks("half"), room.grades("half")["x-test"]) == (FULL, None)
        assert "second is not graded" in room.record("half").attention[0]
