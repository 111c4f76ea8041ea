"""A class whose notebooks unmodified nbgrader would mark wrongly, lose, or be harmed by."""

import pytest
from nbformat.v4 import new_markdown_cell

from tests.course.classroom import CONFINED, classroom, copy_of, with_cell

TOUCHES_THE_COURSE = """
try:
    open({path!r}, "w")
except OSError:
    pass
"""


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("stock")) as room:
        if not CONFINED:
            room.configure_nbgrader("c.Priorkit.unconfined = True")
        room.hand_in("shadows", with_cell(room.worked(), "setup", "pk = stats.binom.pmf(1, 2, .5)"))
        essay = new_markdown_cell("It is because of what I knew before.")
        room.hand_in("essay", with_cell(room.worked(), "written-why", essay))
        twice = room.worked()
        room.hand_in("copied", with_cell(twice, "answer-halve", copy_of(twice, "answer-halve")))
        room.hand_in("renamed", room.worked(double="def double(x):\n    return x + 2"), "hw.json")
        writes = TOUCHES_THE_COURSE.format(path=str(room.site / "touched"))
        room.hand_in("writes", with_cell(room.worked(), "setup", writes))
        room.hand_in("writes", "<script>alert(1)</script>", "page.html")
        yield room


@pytest.fixture(scope="module")
def graded(handed_in):
    """By `priorkit grade`. Copy it before changing it."""
    room = handed_in.copy(handed_in.root.with_name("graded"))
    room.grade()
    return room


@pytest.fixture(scope="module")
def made():
    """`made(room)` is every mark and every file that grading has written."""

    def read(room):
        paths = [*room.root.glob("autograded/*/*/*"), *room.root.glob("feedback/*/*/*")]
        students = [folder.name for folder in room.root.glob("submitted/*")]
        marks = {student: room.grades(student) for student in students}
        return marks, {str(path.relative_to(room.root)): path.read_bytes() for path in paths}

    return read
