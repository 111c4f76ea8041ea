"""After a change to a notebook, exactly the marks that are about it have a new digest."""

import json

import pytest
from nbformat.v4 import new_markdown_cell, new_output

from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.submissions.answers import Work
from priorkit.course.submissions.match_cells import match_cells
from priorkit.course.submissions.reading import read_work
from priorkit.course.submissions.repair import repair
from tests.course.classroom import at, cell_of, classroom, graded_cell, stripped, with_cell

BLANK = "### BEGIN SOLUTION\ntotal = 3\n### END SOLUTION"


def _add_own_cells(folder, notebook):
    notebook.cells[at(notebook, "closing") : at(notebook, "closing")] = [
        graded_cell("total", BLANK, solution=True),
        graded_cell("total-test", "assert total == 3", 1),
        graded_cell("draw", "Draw it.", 1, new=new_markdown_cell, task=True),
    ]


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("digests"), edit=_add_own_cells) as room:
        (room.released,) = ReleasedAssignment.of(room.course, "trio").notebooks
        yield room


def _notebook(room, helper="TWO = 2", scratch="x = 1", total="total = 3", plot="0", **answers):
    given = {"double": "def double(x):\n    return TWO * x", "why": "Because."}
    notebook = room.worked(**given | answers)
    cell_of(notebook, "total").source = total
    return with_cell(
        with_cell(with_cell(notebook, "setup", helper), "setup", scratch), "draw", plot
    )


def _digests(room, notebook):
    written, *_ = read_work(room.hand_in("student", json.dumps(notebook)))
    work = Work(room.released, repair(room.released, match_cells(room.released, written), {}).cells)
    return {
        original.label: work.digest(original) for original in room.released.cells if original.graded
    }


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        ({"why": "Because.  \n\n", "halve": "def halve(x):  \n    return 0.5 * x\n"}, []),
        ({"scratch": "x = 2"}, []),
        ({"why": "Because not."}, ["written-why"]),
        ({"why": "YOUR ANSWER HERE"}, ["written-why"]),
        ({"halve": "def halve(x):\n    return x / 2"}, ["check-halve"]),
        ({"helper": "TWO = 3"}, ["check-double"]),
        ({"total": "total = 4"}, ["total-test"]),
        ({"plot": "plt.plot([1])"}, ["draw"]),
    ],
)
def test_only_the_marks_about_a_change_get_a_new_digest(room, change, changed):
    before, after = _digests(room, _notebook(room)), _digests(room, _notebook(room, **change))
    assert [label for label in before if before[label] != after[label]] == changed


def test_outputs_and_metadata_do_not_count(room):
    notebook = _notebook(room)
    cell_of(notebook, "answer-halve").outputs = [new_output("stream", text="hello")]
    assert _digests(room, stripped(notebook)) == _digests(room, _notebook(room))
