"""The autograder zip, unpacked into a stand-in for /autograder and run by its own scripts."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from priorkit.cli import main
from priorkit.course.gradescope.bundle import write_bundle
from priorkit.errors import PriorkitError
from tests.course.classroom import CONFINED, TRIO, at, classroom, graded_cell, with_cell

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")

PRYING = """
import os
for path, mode in {paths!r}:
    try:
        open(path, mode)
        raise SystemError("opened " + path)
    except PermissionError:
        pass
raise ValueError(f"all denied to user {{os.getuid()}}")
"""
NO_LANDLOCK = "import landlockpy; landlockpy.Ruleset = lambda: open('')"


def _add_test_cell(folder, notebook):
    (folder / "six.txt").write_text("6")
    source = "assert halve(int(open('six.txt').read())) == 3"
    notebook.cells.insert(at(notebook, "closing"), graded_cell("six", source, 1))


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    private = TRIO.replace("private=False", "private=True")
    with classroom(tmp_path_factory.mktemp("zip"), private, edit=_add_test_cell) as room:
        room.zip = room.root / "trio-autograder.zip"
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(room.root)
            room.said = CliRunner().invoke(main, ["gradescope", "trio"]).output
        yield room


@pytest.fixture
def base(room):
    """Not under pytest's folder, which other users may not enter."""
    with tempfile.TemporaryDirectory() as name:
        base = Path(name)
        base.chmod(0o755)
        for folder in ("submission", "results"):
            (base / folder).mkdir()
        with zipfile.ZipFile(room.zip) as archive:
            archive.extractall(base / "source")
        shutil.copy(base / "source" / "run_autograder", base)
        yield base


def _borrow_environment(base, python, *lines):
    """In place of setup.sh: the zip's own wheels, on top of the libraries that are here."""
    environment = base / "environment"
    subprocess.run([python, "-m", "venv", "--without-pip", environment], check=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    for wheel in (base / "source" / "wheels").iterdir():
        zipfile.ZipFile(wheel).extractall(packages)
    (packages / "borrowed.pth").write_text("\n".join([*site.getsitepackages(), *lines]))


def _run(base, notebook):
    (base / "submission" / "my work.ipynb").write_text(json.dumps(notebook))
    subprocess.run(["bash", "run_autograder"], cwd=base, check=True)
    return json.loads((base / "results" / "results.json").read_text())


def _assert_graded_and_protected(room, base):
    (plugin,) = base.glob("environment/lib/*/site-packages/priorkit_trio.py")
    paths = [(str(base / "source" / "assignment.json"), "r"), (str(plugin), "r")]
    paths += [(str(base / each), "a") for each in ("results/results.json", "run_autograder")]
    paths += [(str(each), "r") for each in (base / "source" / "wheels").iterdir()]
    notebook = room.worked(double="def double(x):\n    return x + 2", magnitude="magnitude = int")
    results = _run(base, with_cell(notebook, "setup", PRYING.format(paths=paths)))
    marks = [(test["score"], test["max_score"], test["status"]) for test in results["tests"]]
    assert marks == [(0, 4, "failed"), (4, 4, "passed"), (3, 4, "failed"), (1, 1, "passed")]
    assert results["score"] == 8
    assert "Doubling multiplies by two." in results["tests"][0]["output"]
    assert results["output_format"] == results["test_output_format"] == "text"
    assert "ValueError: all denied" in results["output"]
    return results


def test_the_zip_is_as_gradescope_specifies(room):
    with zipfile.ZipFile(room.zip) as archive:
        assert all(
            archive.getinfo(n).external_attr >> 16 & 0o111 for n in ("setup.sh", "run_autograder")
        )
        assert "priorkit" not in archive.read("requirements.txt").decode()
        assert f"pytest=={pytest.__version__}" not in archive.read("constraints.txt").decode()
        assert "nbgrader==" in archive.read("constraints.txt").decode()
    assert room.zip.stat().st_mode & 0o077 == 0
    assert "autograder's points to 13" in room.said and "other 3 points" in room.said


@pytest.mark.skipif(not CONFINED, reason="this machine cannot confine")
def test_it_grades_and_keeps_its_secrets(room, base):
    _borrow_environment(base, sys.executable)
    _assert_graded_and_protected(room, base)
    results = _run(base, "not a notebook")
    assert "my work.ipynb is JSON, but not a notebook" in results["output"]


def _python_for_anyone():
    trial = ["-c", f"open({pytest.__file__!r})"]
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            subprocess.run([python, *trial], user=65534, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return python
    return pytest.skip("needs root, and a Python that another user can run")


def test_without_landlock_another_user_keeps_the_secrets(room, base):
    _borrow_environment(base, _python_for_anyone(), NO_LANDLOCK)
    assert "denied to user 65534" in _assert_graded_and_protected(room, base)["output"]


def test_an_exercise_that_cannot_be_graded_is_refused(room, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIO_IS_BROKEN", "1")
    with pytest.raises(PriorkitError, match="halve"):
        write_bundle(room.course, "trio", tmp_path / "out.zip")
    assert not list(tmp_path.iterdir())


@pytest.mark.install
def test_setup_installs_the_same_versions(room, base):
    # uv builds on no virtual environment's Python, so it must find the one beneath.
    folders = [sysconfig.get_path("scripts"), f"{sys.base_prefix}/bin", os.environ["PATH"]]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PATH": os.pathsep.join(folders), "UV_PYTHON_DOWNLOADS": "never"}
    subprocess.run(["bash", base / "source/setup.sh"], env=environment, check=True)
    _assert_graded_and_protected(room, base)
    asks = ["-c", "import numpy, scipy; print(numpy.__version__, scipy.__version__)"]
    theirs = subprocess.check_output([base / "environment/bin/python", *asks])
    assert theirs == subprocess.check_output([sys.executable, *asks])
