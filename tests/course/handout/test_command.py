"""`priorkit handout` in a small course, and what becomes of its notebooks when they return."""

import json
import re

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell

from priorkit.cli import main
from priorkit.course import files
from priorkit.course.checking.running_order import plan_of
from priorkit.course.handout import students_wheel
from priorkit.course.submissions.reading import read_work
from priorkit.errors import PriorkitError
from priorkit.registry import installed, use_course
from tests.course.classroom import FULL, RIGHT, classroom
from tests.course.handout.opening import (
    as_colab_saves,
    every_text,
    hand_out,
    handed_out,
    holders,
    run_nothing,
    wheel_of,
)

PIXEL = bytes.fromhex("474946383961010001000000002c00000000010001000002024401003b")


@pytest.fixture
def root(sample_course, monkeypatch):
    """The built-in plugins are left out of its wheel, to save time."""
    whole = students_wheel.wheel_contents
    monkeypatch.setattr(
        students_wheel,
        "wheel_contents",
        lambda plugins, code: whole([p for p in plugins if p.distribution != "priorkit"], code),
    )
    return sample_course.root


@pytest.fixture
def quick(root, monkeypatch):
    run_nothing(monkeypatch)
    return root


def add_to_lesson(root, *cells):
    path = root / "lessons/sample-lesson.ipynb"
    notebook = files.read_notebook(path)
    notebook.cells += cells
    files.write_notebook(path, notebook)


def add_settings(root, text):
    with (root / "priorkit.toml").open("a") as settings:
        settings.write(text)


def contents(root):
    return {
        n: p.read_bytes() for n, p in files.by_name(root, files.files_in(root / "handout")).items()
    }


def test_a_lesson_becomes_a_page_with_its_figures_and_formulas(root):
    (root / "lessons/coin.gif").write_bytes(PIXEL)
    (root / "lessons/flips.txt").write_text("<b>HHT")
    (root / "lessons/my notes.txt").write_text("Not for them.")
    mine = new_markdown_cell(r"![A coin](coin.gif) $$a = (b = c) \qquad d$$")
    add_to_lesson(root, mine, new_code_cell('print(open("flips.txt").read(), pk.__file__)'))
    result = CliRunner().invoke(main, ["handout"])
    assert "1 assignment, 1 lesson" in result.stdout
    names = {path.name for path in (root / "handout").iterdir()} - {wheel_of(root).name}
    lesson = {"sample-lesson.html", "sample-lesson.ipynb", "coin.gif", "flips.txt"}
    assert names == {"index.html", "sample.ipynb", *lesson}
    page = (root / "handout/sample-lesson.html").read_text()
    for part in ("data:image/png", "data:image/gif", "Shown for heads = 7.", "0.4286", "&lt;b&gt;"):
        assert part in page
    assert "priorkit_student/packages/priorkit" in page
    assert page.count("<math displaystyle") == 3
    assert not re.search(r"<script|\$|Run All|https?://", page)
    links = re.findall(r'href="([^"#:]+)"', (root / "handout/index.html").read_text())
    assert set(links) == names - {"index.html"} | {wheel_of(root).name}
    for name in ("sample", "sample-lesson"):
        nbformat.validate(handed_out(root, name))

    before = contents(root)
    assert "Running" not in hand_out(root)
    add_to_lesson(root, new_code_cell("open('my' + ' notes.txt')"))
    with pytest.raises(PriorkitError, match=r"sample-lesson\.ipynb .* cell 8 raised FileNotFound"):
        hand_out(root)
    assert contents(root) == before


def test_one_wheel_serves_every_week_until_the_code_changes(quick, add_plugin):
    add_settings(quick, '[assignments.week-2]\nexercises = ["decay_chance"]\n')
    hand_out(quick, "sample")
    first = wheel_of(quick).name, wheel_of(quick).read_bytes()
    assert "wheel has changed" not in hand_out(quick, "Week-2")
    assert (wheel_of(quick).name, wheel_of(quick).read_bytes()) == first
    assert not list((quick / "handout").glob("sample*"))
    add_plugin(
        "more",
        "import priorkit as pk\n@pk.hookimpl\ndef priorkit_objective_units():\n"
        "    yield pk.Unit(name='more', title='More')",
    )
    assert "wheel has changed" in hand_out(quick, "week-2")
    assert wheel_of(quick).name > first[0]
    with pytest.raises(PriorkitError, match=r"no assignment or lesson 'week-3'. It has: sample, w"):
        hand_out(quick, "week-3")


def test_nothing_of_the_instructors_is_lost_or_posted_unawares(quick):
    hand_out(quick)
    folder, released = quick / "handout", (quick / "handout/sample.ipynb").read_bytes()
    (folder / "sample.ipynb").write_text("Tried out")
    (folder / ".ipynb_checkpoints").mkdir()
    (folder / ".ipynb_checkpoints/sample-checkpoint.ipynb").write_text("Tried too")
    (folder / "CNAME").write_text("Mine")
    said = hand_out(quick)
    assert "Kept your changes to sample.ipynb" in said
    assert "also holds CNAME" in said
    assert (folder / "sample.ipynb").read_bytes() == released
    assert not holders(every_text(folder), "Tried")
    kept = {path.read_text() for path in (quick / ".priorkit/replaced").rglob("*.ipynb")}
    assert kept == {"Tried out", "Tried too"}


def test_an_assignment_with_files_of_its_own_gets_a_folder(quick, sample_course):
    (quick / "source/sample/data.csv").write_text("1")
    hand_out(quick)
    assert {path.name for path in (quick / "handout/sample").iterdir()} == {
        "data.csv",
        "sample.ipynb",
    }
    (quick / "source/sample/data.csv").write_text(sample_course.seed())
    with pytest.raises(PriorkitError, match=r"sample/data\.csv .* holds the course's seed"):
        hand_out(quick)


@pytest.mark.parametrize("where", ["plugin", "course"])
def test_a_private_unit_gives_only_its_keys_and_its_lesson(where, quick, sample_plugin, add_plugin):
    source = (
        sample_plugin.read_text()
        .replace("sample", "exam")
        .replace('title="A exam"', 'title="Exam", private=True')
    )
    if where == "plugin":
        add_plugin("exam", source)
    else:
        files.write_text(quick / "units/exam.py", source)
    add_settings(quick, '[assignments.exam]\nexercises = ["exam_mean", "exam_why"]\n')
    try:
        assert CliRunner().invoke(main, ["handout", "sample"]).exit_code == 0
        assert holders(every_text(quick / "handout"), "exam_mean") == []
        assert CliRunner().invoke(main, ["handout", "exam"]).exit_code == 0
        texts = every_text(quick / "handout")
        assert set(holders(texts, "exam_mean")) == {"exam.ipynb", "exam.ipynb's keys"}
        assert holders(texts, installed().task("exam_why").model_answer) == []
        assert holders(texts, "return (alpha + heads) / total") == []
    finally:
        use_course(None)


def test_grading_and_checking_pass_over_what_was_added(quick):
    hand_out(quick)
    released = read_work(quick / "release/sample/sample.ipynb")
    assert read_work(quick / "handout/sample.ipynb") == released
    notebook = handed_out(quick, "sample")
    notebook.cells[0].source += "\nimport fractions"
    files.write_notebook(quick / "theirs.ipynb", notebook)
    assert read_work(quick / "theirs.ipynb")[0][0].source == "import fractions"
    steps = "\n".join(cell.source for cell in plan_of(notebook).steps)
    assert "pip" not in steps.split('"""')[0]
    assert "import fractions" in steps
    assert "use_answer_keys" in steps


def test_a_notebook_saved_by_colab_grades_and_checks_as_any_other(tmp_path, monkeypatch):
    run_nothing(monkeypatch)
    with classroom(tmp_path) as room:
        room.hand_in("early", room.worked())
        room.grade()
        hand_out(room.root)
        notebook = handed_out(room.root, "trio")
        for cell in notebook.cells:
            cell.source = RIGHT.get(cell.id.removeprefix("answer-"), cell.source)
        path = room.hand_in("colab", as_colab_saves(notebook))
        notebook.cells[0].source = f"import fractions\n{notebook.cells[0].source}"
        room.hand_in("changed", notebook)
        room.grade()
        assert room.marks("early") == room.marks("colab") == room.marks("changed") == FULL
        assert room.record("colab").repairs == ()
        assert "_get_priorkit" not in room.page("colab")
        result = CliRunner().invoke(main, ["check", str(path), "--json"])
        assert (json.loads(result.stdout)["score"], result.stderr) == (12, "")
