"""The feedback page: what it embeds, what it imports, and a course's own template."""

import base64
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from nbgrader.server_extensions.formgrader.handlers import template_path

from priorkit.course import files
from priorkit.course.feedback.refresh import refresh_feedback
from tests.course.classroom import cell_of, classroom, graded_cell
from tests.course.marking.markers import Marker

SCHEME = "Be tidy.\n\n=== BEGIN MARK SCHEME ===\nNo stray cells.\n=== END MARK SCHEME ==="


def _illustrated(folder, notebook):
    (folder / "the plot.png").write_bytes(b"pixels")
    notebook.cells.append(new_markdown_cell("![A plot](the%20plot.png)", id="plot"))
    notebook.cells.append(graded_cell("style", SCHEME, 1, new=new_markdown_cell, task=True))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("page"), edit=_illustrated) as room:
        room.hand_in("ada", room.worked(why="Since $a^2$.", double="def double(x): return x + 2"))
        room.grade()
        yield room


@pytest.fixture
def room(graded, tmp_path):
    return graded.copy(tmp_path / "course")


def test_it_is_one_file_that_says_whose_it_is_and_then_what_was_lost(graded):
    page = BeautifulSoup(graded.page("ada"), "html.parser")
    assert [each.text for each in page.select("body > header h1, main > h2")] == [
        "Feedback for ada",
        "Where marks were lost",
        "All your marks",
        "Your notebook, as it was graded",
    ]
    assert "Doubling multiplies by two." in page.select_one("#mark-1").text
    assert [each["src"] for each in page.select("[src], script, link")] == [
        f"data:image/png;base64,{base64.b64encode(b'pixels').decode()}"
    ]
    assert all(page.select(each["href"]) for each in page.select("[href]"))
    assert page.select(".answer math msup")


def test_a_mark_scheme_that_nbgrader_put_back_is_not_shown(room):
    shutil.rmtree(room.root / ".priorkit" / "records")
    notebook = room.autograded("ada")
    cell_of(notebook, "style").source = SCHEME
    files.write_notebook(room.folder("autograded", "ada") / "trio.ipynb", notebook)
    assert "written for" in refresh_feedback(room.course, "trio", force=True)
    assert "Be tidy." in room.page("ada") and "No stray" not in room.page("ada")


def test_a_courses_own_template_is_used_and_shows_the_criteria(room):
    folder = shutil.copytree(Path(template_path, "feedback"), room.root / "ours" / "feedback")
    stock = (template := folder / "index.html.j2").read_text()
    template.write_text(
        stock.replace("<body>", "<body>Our faculty: {{ resources.nbgrader.score }}")
    )
    room.configure_nbgrader(f"c.HTMLExporter.extra_template_basedirs = [{str(folder.parent)!r}]")
    Marker(room, "ada").tick(0)
    assert refresh_feedback(room.course, "trio").endswith("for 1, already up to date for 0.")
    assert "Our faculty: 11" in room.page("ada") and "✓ Says why. (3)" in room.page("ada")
    assert (room.folder("feedback", "ada") / "the plot.png").exists()
    template.write_text("{% if %}")
    assert "The feedback template" in refresh_feedback(room.course, "trio", force=True)


def test_the_usual_page_needs_no_slow_library():
    code = (
        "import sys; from priorkit.cli.late_imports import lighten_nbgrader; lighten_nbgrader();"
        "import priorkit.course.feedback.refresh;"
        "print(*sys.modules.keys() & {'nbconvert', 'jinja2', 'pygments'})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
