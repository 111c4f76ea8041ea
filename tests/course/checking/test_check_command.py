"""`priorkit lab` and `priorkit check`, private exercises included."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from priorkit.cli import main
from priorkit.course import files
from priorkit.course.build.lab import write_lab
from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import answered
from priorkit.errors import PriorkitError
from priorkit.teaching.notebooks import cells

RIGHT = "def sample_mean(a, b, k, n):\n    return (a + k) / (a + b + n)"


def check(notebook, folder, *options):
    files.write_notebook(folder / "work.ipynb", notebook)
    result = CliRunner().invoke(main, ["check", str(folder / "work.ipynb"), "--json", *options])
    return result.exit_code, json.loads(result.stdout)


def test_lab_adds_a_new_unit_and_overwrites_nothing(tmp_path, request):
    write_lab(tmp_path)
    assignment = tmp_path / "assignments/subjective.ipynb"
    assert "SOLUTION" not in assignment.read_text(encoding="utf-8")
    assignment.write_text("my work")
    start = files.read_notebook(tmp_path / "start.ipynb")
    start.cells[1].source = "my note"
    files.write_notebook(tmp_path / "start.ipynb", start)
    assert write_lab(tmp_path) == []

    request.getfixturevalue("sample_plugin")
    added = {path.relative_to(tmp_path).as_posix() for path in write_lab(tmp_path)}
    assert added == {"lessons/sample-lesson.ipynb", "assignments/sample.ipynb", "start.ipynb"}
    assert assignment.read_text() == "my work"
    start = files.read_notebook(tmp_path / "start.ipynb")
    assert start.cells[1].source == "my note"
    assert "assignments/sample.ipynb" in start.cells[-1].source


@pytest.mark.parametrize(
    ("code", "status"),
    [
        (RIGHT, "passed"),
        ("def sample_mean(:", "syntax-error"),
        ("def sample_mean(*case):\n    while True: pass", "timed-out"),
        ("import os\nos._exit(0)", "crashed"),
    ],
)
def test_check_exits_zero_only_if_all_pass(sample_course, tmp_path, code, status):
    release = files.read_notebook(Path("release/sample/sample.ipynb"))
    options = ["--seconds", "1"] if status == "timed-out" else []
    exit_code, result = check(answered(release, {"sample_mean": code}), tmp_path, *options)
    assert [each["status"] for each in result["exercises"]] == [status]
    assert (exit_code, result["score"]) == ((0, 4) if status == "passed" else (1, 0))


def test_check_finds_an_answer_that_has_no_check_cell(sample_plugin, tmp_path):
    assert check(cells.notebook([cells.code("mine", RIGHT)]), tmp_path)[0] == 0


@pytest.mark.parametrize("content", ["", "{}", "[]", '{"cells": [', "%PDF-1.7"])
def test_check_names_a_file_that_is_no_notebook(tmp_path, content):
    (tmp_path / "work.ipynb").write_text(content)
    result = CliRunner().invoke(main, ["check", str(tmp_path / "work.ipynb")])
    assert result.exit_code == 1
    assert "not a readable notebook" in result.stderr


def private(source):
    return source.replace('name="sample",', 'name="sample", private=True,')


def test_a_private_exercise_is_practised_without_its_plugin(add_plugin, sample_plugin, tmp_path):
    add_plugin("sample", private(sample_plugin.read_text()))
    init_course(tmp_path / "course", ["sample"])
    release = files.read_notebook(tmp_path / "course/release/sample/sample.ipynb")
    sample_plugin.unlink()

    slip = "def sample_mean(a, b, k, n):\n    return k / n\npk.hint(sample_mean)"
    _, result = check(answered(release, {"sample_mean": slip}), tmp_path)
    assert result["exercises"][0]["misconception"] == "ignores_the_prior"
    assert result["cell_errors"] == []
    assert check(answered(release, {"sample_mean": RIGHT}), tmp_path)[0] == 0


@pytest.mark.parametrize(
    "edit",
    [
        ("points=4,", "points=4, compare=pk.Optimum(abs),"),
        ("print(sample_mean(10, 10, 7, 20))", "import priorkit_sample"),
    ],
)
def test_an_exercise_that_needs_its_plugin_is_refused(add_plugin, sample_plugin, tmp_path, edit):
    add_plugin("sample", private(sample_plugin.read_text()).replace(*edit))
    with pytest.raises(PriorkitError, match="'sample_mean' cannot be released"):
        init_course(tmp_path, ["sample"])
    assert not (tmp_path / "release").exists()


def test_check_misses_no_exercise_whose_cells_were_deleted(sample_course, tmp_path):
    release = files.read_notebook(Path("release/sample/sample.ipynb"))
    release.cells = [cells.code("progress", release.cells[-1].source)]
    exit_code, result = check(release, tmp_path)
    assert (exit_code, result["score"], result["points"]) == (1, 0, 4)


def test_check_ends_a_loop_that_swallows_the_interrupt(sample_plugin, tmp_path):
    loop = "import time\nwhile True:\n    try: time.sleep(1)\n    except: pass"
    notebook = cells.notebook([cells.code("loop", loop), cells.code("mine", RIGHT)])
    exit_code, result = check(notebook, tmp_path, "--seconds", "1")
    assert result["cell_errors"] == ["Cell 1 made Python crash or hang"]
    assert (exit_code, result["exercises"][0]["status"]) == (0, "passed")  # as in grading
