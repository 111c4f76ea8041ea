"""`priorkit gradescope`: one assignment, its seed and the code that grades it, as a zip."""

import json
import os
import stat
import sys
import time
import zipfile
from importlib.resources import files
from pathlib import Path

import nbformat

from priorkit.course.gradescope.wheels import needs_of
from priorkit.course.grading.assignment import Assignment, unreleased_changes
from priorkit.course.layout import Course
from priorkit.course.settings import Limits
from priorkit.course.submissions.released_notebook import Paper
from priorkit.errors import PriorkitError
from priorkit.registry import installed

FORMAT_VERSION = 2
_DESCRIPTION = "assignment.json"
_SCRIPTS = ("setup.sh", "run_autograder")


def write_bundle(course: Course, name: str, out: Path, visibility: str = "visible") -> Assignment:
    """Write the zip, readable by its owner only, and return the assignment that it grades."""
    assignment = Assignment.of(course, name)
    assignment.require_keys()
    if edited := unreleased_changes(course, assignment):
        raise PriorkitError(
            f"Your edits to {', '.join(edited)} in source/ are not released. Run `priorkit init .`"
        )
    plugins = {installed().provider(each).distribution for each in assignment.exercises}
    needs = needs_of({"priorkit", *plugins})
    description = {
        "version": FORMAT_VERSION,
        "name": name,
        "papers": [(p.name, p.released, p.sources, p.assigned) for p in assignment.papers],
        "support": list(assignment.support),
        "editable": list(assignment.editable),
        "limits": vars(assignment.limits),
        "seed": assignment.seed,
        "ignored_stderr": assignment.ignored_stderr,
        "visibility": visibility,
    }
    major, minor, micro = sys.version_info[:3]
    contents: dict[str, str | bytes] = {
        **{each: files(__package__).joinpath(each).read_text("utf-8") for each in _SCRIPTS},
        _DESCRIPTION: json.dumps(description),
        "python-version": f">={major}.{minor}.{micro},<{major}.{minor + 1}\n",
        "requirements.txt": "".join(f"{each}\n" for each in sorted(needs.requirements)),
        "constraints.txt": "".join(f"{each}\n" for each in sorted(needs.pins)),
        **{f"wheels/{each}": wheel for each, wheel in needs.wheels.items()},
        **{f"support/{each}": path.read_bytes() for each, path in assignment.support.items()},
    }
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".{out.name}.partial")
    with (
        open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for each, content in contents.items():
            entry = zipfile.ZipInfo(each, time.localtime()[:6])
            entry.create_system = 3  # Unix, so that the mode counts even if Windows wrote it
            entry.external_attr = (stat.S_IFREG | (0o755 if each in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    partial.replace(out)
    return assignment


def read_bundle(source: Path) -> tuple[Assignment, str]:
    """The assignment in an unpacked zip, and when its results are to be shown."""
    stored = json.loads((source / _DESCRIPTION).read_bytes())
    assignment = Assignment(
        stored["name"],
        [
            Paper.of(name, nbformat.from_dict(cells), texts, assigned)
            for name, cells, texts, assigned in stored["papers"]
        ],
        {name: source / "support" / name for name in stored["support"]},
        stored["editable"],
        Limits(**stored["limits"]),
        stored["seed"],
        stored["ignored_stderr"],
    )
    return assignment, stored["visibility"]
