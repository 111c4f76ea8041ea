"""The package as users get it: built, installed outside the checkout, and graded by nbgrader."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, misconception_code, solution_code
from priorkit.registry import installed
from priorkit.teaching.judging.verdict import verdicts_in
from tests.built_in import UNITS

pytestmark = pytest.mark.install
ROOT = Path(__file__).parent.parent

MARKS = """
import json, sys
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    found = book.assignment_submissions(sys.argv[1])
    marks = {s.student_id: {g.name: g.score for g in s.notebooks[0].grades} for s in found}
print(json.dumps(marks))
"""
# A command's script names its environment, and the other files say how it was installed.
FILES = """
import json
from importlib.metadata import files
own = ("priorkit", "direct_url.json", "uv_cache.json", "uv_build.json")
print(json.dumps({str(f): f.hash and f.hash.value for f in files("priorkit") if f.name not in own}))
"""


def run(*command, cwd=None):
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments):
    run(sys.executable, "-m", "uv", *arguments)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("priorkit", "plugins"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run("git", *arguments, cwd=copy)
    return copy


def install(requirement, folder):
    uv("venv", "--python", sys.executable, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", requirement)
    return folder / "venv" / "bin"


@pytest.fixture(scope="module")
def scripts(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, repository)
    (wheel,) = folder.glob("*.whl")
    return install(wheel, folder)


def test_installing_from_git_gives_the_very_same_files(scripts, repository, tmp_path):
    """So the other tests hold for that too."""
    from_git = install(f"git+{repository.as_uri()}", tmp_path)
    ours, theirs = (
        json.loads(run(each / "python", "-c", FILES, cwd=tmp_path)) for each in (scripts, from_git)
    )
    assert ours == theirs and "priorkit/__init__.py" in ours
    assert run(from_git / "priorkit", "list") == run(scripts / "priorkit", "list")


def a_class(exercises):
    """`slip-N` holds misconception N of every exercise that has one, and leaves the rest blank."""
    answers = {"solved": {each.name: solution_code(each) for each in exercises}, "blank": {}}
    for exercise in exercises:
        for index in range(len(exercise.misconceptions)):
            slips = answers.setdefault(f"slip-{index}", {})
            slips[exercise.name] = misconception_code(exercise, index)
    return answers


def test_nbgrader_autograde_marks_and_diagnoses_every_unit(scripts, tmp_path):
    run(scripts / "priorkit", "init", tmp_path)
    for unit in UNITS:
        exercises = installed().unit(unit).unit.exercises
        release = files.read_notebook(tmp_path / "release" / unit / f"{unit}.ipynb")
        work = Path(unit, f"{unit}.ipynb")
        for student, answers in a_class(exercises).items():
            files.write_notebook(
                tmp_path / "submitted" / student / work, answered(release, answers)
            )
        run(scripts / "nbgrader", "autograde", unit, cwd=tmp_path)
        marks = json.loads(run(scripts / "python", "-c", MARKS, unit, cwd=tmp_path))
        reports = {
            (student, report.exercise): report
            for student in marks
            for cell in files.read_notebook(tmp_path / "autograded" / student / work).cells
            for report in verdicts_in(cell)
        }
        assert set(marks["blank"].values()) == {0}
        for exercise in exercises:
            cell = f"check-{exercise.name}"
            assert marks["solved"][cell] == exercise.points
            for index, misconception in enumerate(exercise.misconceptions):
                report = reports[f"slip-{index}", exercise.name]
                # One that fails only where no marks are given earns them all, with a remark.
                free = not any(group.share for group in report.groups if not group.passed)
                assert (marks[f"slip-{index}"][cell] == exercise.points) == free
                said = report.remark if free else report.diagnosis
                assert said.startswith(misconception.sentence)


def test_installing_is_enough_for_validate_to_give_verdicts(scripts, tmp_path):
    run(scripts / "priorkit", "lab", tmp_path, "--no-open")
    shown = run(scripts / "nbgrader", "validate", "assignments/subjective.ipynb", cwd=tmp_path)
    assert "Not attempted: decay_chance" in shown
    assert "Justify a prior: cold remedies" in shown.partition("Not answered: ")[2]
    assert (scripts.parent / "etc/jupyter/jupyter_server_config.d/priorkit.json").exists()
