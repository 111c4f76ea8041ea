"""Which folder `priorkit lab` opens, and lessons that were stored under their earlier name."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from nbformat.v4 import new_output

from priorkit.cli import main
from priorkit.course import files
from priorkit.course.build import lab
from priorkit.course.build.new_course import init_course
from priorkit.registry import installed
from priorkit.teaching.notebooks import cells

WIDGET = "application/vnd.jupyter.widget-view+json"
OLD, NEW = Path("lessons/sample.ipynb"), Path("lessons/sample-lesson.ipynb")


@pytest.fixture
def opened(sample_plugin, tmp_path, monkeypatch):
    """`opened(*arguments)` gives the folder that JupyterLab would start in, and its options."""
    monkeypatch.chdir(tmp_path)
    only_sample = type("Registry", (), {"units": [installed().unit("sample")]})
    monkeypatch.setattr(lab, "installed", only_sample)

    def run(*arguments):
        started = []

        def start(program, command):
            started.append((Path.cwd().relative_to(tmp_path).as_posix(), command[4:]))
            raise SystemExit(0)

        monkeypatch.setattr(os, "execv", start)
        result = CliRunner().invoke(main, ["lab", *arguments])
        return started[0] if started else result.stderr

    return run


@pytest.mark.parametrize(
    "line",
    [
        "mine --port=9",
        "--port=9 mine",
        "--port 9 mine",
        "--no-browser mine --ip 127.0.0.1",
        "--ServerApp.token abc -y mine",
    ],
)
def test_the_folder_may_come_anywhere_among_the_options(opened, line):
    assert opened(*line.split()) == ("mine", line.replace("mine", "").split())


def test_an_options_value_is_not_a_folder(opened):
    assert opened("--port", "9") == ("priorkit-lab", ["--port", "9"])
    assert "Name one folder, not a and b" in opened("a", "b")


@pytest.mark.parametrize(
    ("inside", "arguments"),
    [
        ("mine", []),
        ("mine/assignments", []),
        ("mine/lessons", ["."]),
        ("mine", ["mine"]),
        (".", ["mine/assignments"]),
    ],
)
def test_no_second_lab_is_started_inside_the_first(opened, tmp_path, inside, arguments):
    opened("mine")
    (tmp_path / "mine/start.ipynb").unlink()
    os.chdir(tmp_path / inside)
    assert opened(*arguments)[0] == "mine"
    assert list(tmp_path.rglob("start.ipynb")) == [tmp_path / "mine/start.ipynb"]


def test_another_courses_folder_is_not_taken_for_a_lab(opened):
    for name in ("lessons", "assignments"):
        files.write_text(Path(name, "week-1.ipynb"), "{}")
    assert "is a file" in opened("lessons/week-1.ipynb")
    assert opened()[0] == "priorkit-lab"


def as_saved_earlier():
    """The lesson under its earlier name, run and added to."""
    lesson = files.read_notebook(NEW)
    sliders = {WIDGET: {"model_id": "gone"}, "text/plain": "Run this cell to get its sliders."}
    outputs = [sliders, {"image/png": "AAAA"}, {WIDGET: {"model_id": "theirs"}, "text/plain": "x"}]
    lesson.cells[3].outputs = [new_output("display_data", data) for data in outputs]
    lesson.cells.append(cells.markdown("mine", "My notes"))
    files.write_notebook(OLD, lesson)
    NEW.unlink()
    del lesson.cells[3].outputs[0].data[WIDGET]
    return lesson


def test_a_lab_keeps_its_lesson_under_the_new_name(opened):
    opened("mine")
    expected, start = as_saved_earlier(), Path("start.ipynb")
    start.write_text(start.read_text("utf-8").replace(NEW.name, OLD.name), "utf-8")
    files.write_text(Path("lessons/.ipynb_checkpoints/sample-checkpoint.ipynb"), "earlier")
    opened()
    assert files.read_notebook(NEW) == expected
    assert not OLD.exists()
    assert (
        Path("lessons/.ipynb_checkpoints/sample-lesson-checkpoint.ipynb").read_text() == "earlier"
    )
    assert NEW.as_posix() in start.read_text("utf-8")

    OLD.write_text("saved from a tab that was still open")
    opened()
    assert (files.read_notebook(NEW), OLD.read_text()[:5]) == (expected, "saved")


def test_a_course_keeps_its_edited_lesson_under_the_new_name(sample_course):
    expected = as_saved_earlier()
    assert init_course(sample_course.root) == [f"Renamed {OLD.as_posix()} to {NEW.as_posix()}."]
    assert files.read_notebook(NEW) == expected
    assert not OLD.exists()
    assert init_course(sample_course.root) == []
