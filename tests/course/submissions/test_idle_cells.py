"""Grading passes over a released cell only if running it could change nothing."""

import pytest
from nbformat.v4 import new_code_cell

from priorkit.course.submissions.released_notebook import ReleasedCell
from tests.course.classroom import classroom

PAYOFF = 'if pk.solved("double"):\n    print(double(21))'


@pytest.mark.parametrize(
    ("source", "idle"),
    [
        ('# Run this too.\npk.use_answer_keys("""\nabc\n""", without_hints=["double"])', True),
        ("pk.progress(double=4)", True),
        (PAYOFF, True),
        (f"{PAYOFF}\nelse:\n    scale = 2", False),
        (f"{PAYOFF}\nscale = 2", False),
        ("pk.progress(double=set_up())", False),
        ("pk.Beta(2, 3)", False),
        ('if not pk.solved("double"):\n    scale = 2', False),
        ("%time pk.progress()", False),
    ],
)
def test_which_cells_are_idle(source, idle):
    assert ReleasedCell(0, new_code_cell(source), "plain", "").is_idle == idle


def test_a_payoff_that_the_student_has_changed_is_run(tmp_path):
    def add_payoff(folder, notebook):
        notebook.cells.append(new_code_cell(PAYOFF, id="payoff-double"))

    with classroom(tmp_path, edit=add_payoff) as room:
        room.hand_in("as-released", room.worked())
        changed = room.worked()
        changed.cells[-1].source += "\nprint(double(4))"
        room.hand_in("changed", changed)
        results = room.grade()
        assert results.graded == ("as-released", "changed")
        assert [room.printed(each) for each in results.graded] == ["", "8\n"]
