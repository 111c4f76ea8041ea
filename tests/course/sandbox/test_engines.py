"""Which engine is used, what it is given, and what is said when it fails. Docker is a stand-in."""

import io
import json
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from nbgrader.apps.api import NbGraderAPI

from priorkit.cli import main
from priorkit.course import grading
from priorkit.course.sandbox.container.image import build_files
from priorkit.course.settings import ContainerSettings, parse_settings
from priorkit.errors import PriorkitError
from tests.course.classroom import FULL, TRIO, classroom, needs_confinement, with_cell

STAND_IN = Path(__file__).with_name("docker_stand_in.py")
PRIVATE = TRIO.replace("private=False", "private=True")


class Docker:
    def __init__(self, folder):
        self.folder = folder
        self.program = folder / "docker"
        self.program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{STAND_IN}" "$@"\n')
        self.program.chmod(0o755)

    def calls(self, command):
        calls = map(json.loads, (self.folder / "calls").read_text().splitlines())
        return [each for each in calls if each[0] == command]

    def fail(self, command, said):
        (self.folder / "fails").write_text(f"{command} {said}")


@pytest.fixture
def docker(tmp_path_factory, monkeypatch):
    """It is the only program on PATH, so no real engine can be reached."""
    folder = tmp_path_factory.mktemp("docker")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("DOCKER_STAND_IN", str(folder))
    return Docker(folder)


@pytest.fixture(scope="module")
def handed_in(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("engines"), PRIVATE) as room:
        room.hand_in("ada", with_cell(room.worked(), "setup", "print(open('dätä/x').read())"))
        room.hand_in("ada", "from a file", name="dätä/x")
        room.hand_in("bo", room.worked(double="import os\ndef double(x):\n    os._exit(0)"))
        yield room


@pytest.fixture
def room(handed_in, tmp_path, monkeypatch):
    room = handed_in.copy(tmp_path / "course")
    monkeypatch.chdir(room.root)
    monkeypatch.setattr(grading, "confinement_fault", lambda: "it needs Linux")
    return room


def grade(*options):
    return CliRunner().invoke(main, ["grade", "trio", *options])


@needs_confinement
def test_without_landlock_an_engine_is_used_with_no_flag(room, docker):
    result = grade()
    assert "trio: 2 graded." in result.stdout and "Step 1 of 1" in result.stderr
    assert (room.marks("ada"), room.marks("bo")) == (FULL, [0, 4, 4])
    assert room.printed("ada") == "from a file\n"
    (run,) = docker.calls("run")  # The engine has memory for one job.
    assert {"--network=none", "--read-only", "--user=65534:65534", "--cap-drop=all"} <= {*run}
    assert not [each for each in run if each.startswith(("-v", "--volume", "--mount"))]
    assert "--read-only-tmpfs=false" not in run  # Only Podman has it.

    # nbgrader's own command goes the same way, and finds the image built.
    course = room.course
    assert NbGraderAPI(course.directory, config=course.config).autograde("trio", "ada")["success"]
    assert (len(docker.calls("run")), len(docker.calls("build"))) == (2, 1)


@pytest.mark.parametrize(
    ("command", "said", "message"),
    [
        ("info", "Cannot connect to the Docker daemon.", "Docker is not running for you: start it"),
        ("build", "ERROR: pull access denied", "could not build the image (ERROR: pull access"),
        ("run", "docker: no space left.\nSee 'docker run --help'.", "(docker: no space left)"),
    ],
)
def test_an_engine_that_fails_is_named_and_nothing_is_graded(room, docker, command, said, message):
    docker.fail(command, said)
    result = grade()
    assert result.exit_code == 1 and message in result.stderr.splitlines()[-1]
    assert not (room.root / "autograded").exists() and room.record("ada") is None


def test_windows_containers_are_refused(room, docker, monkeypatch):
    monkeypatch.setenv("DOCKER_INFO", "windows 4 8000000000")
    assert "switch it to Linux" in grade().stderr


def test_a_missing_engine_is_one_sentence(room, docker):
    room.configure("memory_mb = 2048", 'memory_mb = 2048\ncontainer = { engine = "Podman" }')
    assert "because Podman is not installed" in grade().stderr
    room.configure('container = { engine = "Podman" }', "")
    docker.program.unlink()
    assert grade("--container").stderr == (
        "Error: Nothing was graded, because neither Docker nor Podman is installed, or on your "
        "PATH.\n"
    )
    assert "install Docker or Podman, or add --unconfined" in grade().stderr
    assert "not both" in grade("--container", "--unconfined").stderr


def _unpacked(files):
    wheels = [zipfile.ZipFile(io.BytesIO(files[name])) for name in files if name.endswith(".whl")]
    return {name: wheel.read(name) for wheel in wheels for name in wheel.namelist()}


def test_nothing_private_and_nothing_compiled_enters_the_image(room):
    (room.root / "units").mkdir()
    (room.root / "units" / "quiz.py").write_text("THE_SECRET_UNIT = 1\n")
    seed = room.course.seed().encode()
    files = build_files(ContainerSettings(base="my/base:1", packages=("arviz",)))
    inside = _unpacked(files)
    assert "priorkit_subjective/plugin.py" in inside
    assert not [name for name in inside if "trio" in name or name.endswith((".so", ".pyd"))]
    everything = b"".join([*inside.values(), *files.values()])
    assert not any(each in everything for each in (seed, b"THE_SECRET", b"the_reference_solution"))
    assert files["Dockerfile"].startswith(b"FROM my/base:1\n")
    assert b"priorkit-trio<0\n" in files["constraints.txt"]
    assert b"arviz\n" in files["requirements.txt"] and b"nbgrader" not in files["constraints.txt"]


def test_the_image_changes_with_a_public_plugin_and_with_nothing_else(add_plugin):
    source = TRIO.replace("trio", "other").replace("double", "twice")
    source = source.replace("halve", "half").replace("magnitude", "size")
    path = add_plugin("other", source)
    first = build_files(ContainerSettings())
    assert "priorkit_other.py" in _unpacked(first) and build_files(ContainerSettings()) == first
    path.write_text(f"{source}\n# Mended.\n")
    assert build_files(ContainerSettings()) != first


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('engine = "lxc"', 'engine must be "docker" or "podman"'),
        ('base = "python\\nRUN true"', "base must name an image"),
        ('packages = ["--index-url=x"]', "list packages as"),
        ('bas = "python"', "did you mean 'base'"),
    ],
)
def test_a_mistaken_setting_is_named(line, message):
    with pytest.raises(PriorkitError, match=message):
        parse_settings(f"[container]\n{line}")
