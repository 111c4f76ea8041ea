"""Work under another name, or beside its own cell, is not passed over in silence."""

import pytest
from nbformat.v4 import new_markdown_cell

from tests.course.classroom import classroom, with_cell

CORRECTION = "On second thoughts, I withdraw that."


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("stray")) as room:

        def worked(**answers):
            return room.worked(why="Because.", **answers)

        room.hand_in("tidy", worked())
        room.hand_in("continued", with_cell(worked(), "written-why", new_markdown_cell(CORRECTION)))
        room.hand_in("scratch", with_cell(worked(), "written-why", "x = 1"))
        room.hand_in("elsewhere", with_cell(worked(), "setup", new_markdown_cell(CORRECTION)))
        room.hand_in("misnamed", worked(halve="def half(x):\n    return x / 2"))
        room.hand_in("emptied", worked(halve=""))
        return room.results()


@pytest.mark.parametrize(
    ("student", "changed"), [("continued", ["written-why"]), ("scratch", []), ("elsewhere", [])]
)
def test_text_added_below_a_written_answer_changes_it(results, student, changed):
    before, after = results["tidy"].answers, results[student].answers
    assert [label for label in before if before[label] != after[label]] == changed


def test_a_function_under_another_name_is_listed(results):
    assert results["misnamed"].scores["check-halve"] == 0
    assert results["misnamed"].attention == [
        "Lost marks on halve: the answer defines half, and no function called halve."
    ]


def test_an_emptied_answer_is_not_listed(results):
    assert results["emptied"].attention == []
