import pytest
from nbformat.v4 import new_markdown_cell

from tests.course.classroom import TRIO, classroom, graded_cell
from tests.course.marking.markers import ANSWERS, RUBRIC, handed_in


def _own_questions(folder, notebook):
    scheme = "Be tidy.\n\n=== BEGIN MARK SCHEME ===\nNo stray cells.\n=== END MARK SCHEME ==="
    notebook.cells += [
        new_markdown_cell("Explain it again.", id="ask-again"),
        graded_cell("again", "A second model.", 5, True, new_markdown_cell),
        graded_cell("style", scheme, 1, new=new_markdown_cell, task=True),
    ]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    plugin = TRIO.replace('[(3, "Says why.")]', repr(RUBRIC))
    with classroom(tmp_path_factory.mktemp("marking"), plugin, edit=_own_questions) as room:
        for student, answers in ANSWERS.items():
            room.hand_in(student, handed_in(room, **answers))
        room.hand_in("unreadable", "not a notebook")
        with room.course.gradebook() as gradebook:
            gradebook.add_student("ada", first_name="Ada", last_name="<b>Quill")
        room.grade()
        yield room


@pytest.fixture
def room(graded, tmp_path, monkeypatch):
    room = graded.copy(tmp_path / "course")
    monkeypatch.chdir(room.root)
    return room
