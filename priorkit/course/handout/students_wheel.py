"""The student's wheel: the library and the checks' code, with no task, key or command."""

import datetime as dt
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import priorkit
from priorkit.course import files
from priorkit.course.handout import finder
from priorkit.course.handout.plugin_code import PluginCode
from priorkit.course.wheels import pack_wheel
from priorkit.errors import PriorkitError
from priorkit.hookspecs import SOURCES
from priorkit.installation import STUDENTS_PACKAGE
from priorkit.registry import InstalledUnit

REQUIREMENTS = ("matplotlib>=3.9", "numpy>=2.0", "pluggy>=1.5", "scipy>=1.16")
_HOME = Path(priorkit.__file__).parent
_INSIDE = f"{STUDENTS_PACKAGE}/packages"
_LEFT_OUT = (
    *("catalogue.py", "cli/", "course/", "scaffold/"),
    *("teaching/notebooks/", "teaching/verify/"),
)
_NO_COMMANDS = b"""\
raise SystemExit(
    "This is the student's wheel, which has no commands. Open your course's notebooks in Jupyter."
)
"""
_LOAD_PLUGINS = """\
from priorkit.registry import installed
raise SystemExit(" ".join(map(str, installed().problems)) or None)
"""


@dataclass(frozen=True)
class StudentsWheel:
    """`contents` are by path from the folder that holds the packages."""

    contents: Mapping[str, bytes]
    version: str

    @property
    def packages(self) -> list[str]:
        tops = {name.partition("/")[0].removesuffix(".py") for name in self.contents}
        return sorted(filter(str.isidentifier, tops))

    def packed(self) -> tuple[str, bytes]:
        """The file's name and bytes."""
        stem = f"{STUDENTS_PACKAGE}-{self.version}"
        fields = [
            "Metadata-Version: 2.1",
            "Name: priorkit-student",
            f"Version: {self.version}",
            "Summary: priorkit's library and checks, for the students of one course.",
            f"Requires-Python: {metadata.metadata('priorkit')['Requires-Python']}",
            *(f"Requires-Dist: {each}" for each in REQUIREMENTS),
        ]
        return pack_wheel(
            stem,
            {
                f"{STUDENTS_PACKAGE}.pth": f"import {STUDENTS_PACKAGE}\n".encode(),
                f"{STUDENTS_PACKAGE}/__init__.py": Path(finder.__file__).read_bytes(),
                **{f"{_INSIDE}/{name}": content for name, content in self.contents.items()},
                f"{stem}.dist-info/METADATA": "\n".join([*fields, ""]).encode(),
                f"{stem}.dist-info/packages.txt": "\n".join([*self.packages, ""]).encode(),
            },
        )

    def unpack_into(self, folder: Path) -> dict[str, str]:
        """Returns an environment in which Python imports priorkit from there."""
        for name, content in self.contents.items():
            (folder / _INSIDE / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / _INSIDE / name).write_bytes(content)
        path = filter(None, [str(folder / _INSIDE), os.environ.get("PYTHONPATH")])
        return os.environ | {"PYTHONPATH": os.pathsep.join(path)}


def wheel_contents(plugins: Iterable[InstalledUnit], code: PluginCode) -> dict[str, bytes]:
    """priorkit's share, and that of `plugins`, with whatever `code` has gathered already."""
    own = files.by_name(_HOME, files.files_in(_HOME))
    contents = {
        f"priorkit/{n}": p.read_bytes() for n, p in own.items() if not n.startswith(_LEFT_OUT)
    }
    contents["priorkit/__main__.py"] = _NO_COMMANDS
    names = {each.plugin for each in plugins}
    entries: dict[str, list[metadata.EntryPoint]] = {}
    for entry in metadata.entry_points(group="priorkit"):
        if entry.name in names and entry.dist:
            entries.setdefault(entry.dist.name, []).append(entry)
            hooks = [f"priorkit_{source}_units" for source in SOURCES]
            code.add(entry.module, [entry.attr.partition(".")[0]] if entry.attr else hooks)
            code.add_library(entry.module.partition(".")[0])
    for name, listed in entries.items():
        contents.update(_registration(metadata.distribution(name), listed))
    return dict(sorted((contents | code.files()).items()))


def _registration(
    found: metadata.Distribution, entries: Iterable[metadata.EntryPoint]
) -> Iterator[tuple[str, bytes]]:
    """What the registry reads of a distribution, and its licences."""
    folder = f"{found.name.replace('-', '_')}-{found.version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: {found.name}\nVersion: {found.version}\n"
    lines = ["[priorkit]", *(f"{entry.name} = {entry.value}" for entry in entries), ""]
    yield f"{folder}/METADATA", about.encode()
    yield f"{folder}/entry_points.txt", "\n".join(lines).encode()
    for name in found.metadata.get_all("License-File") or []:
        if text := found.read_text(f"licenses/{name}") or found.read_text(name):
            yield f"{folder}/licenses/{Path(name).name}", text.encode()


def next_version(last: str) -> str:
    """priorkit's own and then the time, so that a notebook can tell a later wheel from its own."""
    now = int(f"{dt.datetime.now(dt.UTC):%Y%m%d%H%M}")
    return f"{priorkit.__version__}.{max(now, int(last.rpartition('.')[2] or 0) + 1)}"


def require_working(environment: Mapping[str, str]) -> None:
    """Load the plugins as a student would, in the environment that `unpack_into` gave."""
    command = [sys.executable, "-P", "-c", _LOAD_PLUGINS]
    done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise PriorkitError(f"The student's wheel would not work. Without its tasks: {cause}")
