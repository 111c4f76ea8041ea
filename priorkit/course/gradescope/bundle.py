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

from priorkit.course.files import replacing
from priorkit.course.gradescope.course_units import files_for, imported_by
from priorkit.course.grading.assignment import ReleasedAssignment, unreleased_changes
from priorkit.course.installed_packages import needs_of
from priorkit.course.layout import Course
from priorkit.course.settings import Limits
from priorkit.course.submissions.released_notebook import ReleasedNotebook
from priorkit.errors import PriorkitError
from priorkit.registry import installed, use_course
from priorkit.teaching.judging.withholding import VERDICTS

FORMAT_VERSION = 2
LONGEST_MINUTES = 40  # Gradescope offers no longer timeout.
_DESCRIPTION = "assignment.json"
_SCRIPTS = ("setup.sh", "run_autograder")


def write_bundle(
    course: Course, name: str, out: Path, visibility: str = "visible"
) -> ReleasedAssignment:
    """Write the zip, readable by its owner only, and return the assignment that it grades."""
    assignment = ReleasedAssignment.of(course, name)
    assignment.require_keys()
    if edited := unreleased_changes(course, assignment):
        raise PriorkitError(
            f"Your edits to {', '.join(edited)} in source/ are not released. Run `priorkit init .`"
        )
    if visibility == "visible" and withholds_verdicts(course, name):
        raise PriorkitError(
            f"{name} withholds its verdicts, which Gradescope would show at once. Choose "
            "--visibility after_published or after_due_date."
        )
    units = [installed().provider(each) for each in assignment.exercises]
    plugins = {each.distribution for each in units if not each.in_course}
    needs = needs_of({"priorkit", *plugins}, sorted(imported_by(units)))
    description = {
        "version": FORMAT_VERSION,
        "name": name,
        "notebooks": [(p.name, p.notebook, p.sources, p.assigned) for p in assignment.notebooks],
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
        **{each: path.read_bytes() for each, path in files_for(units).items()},
    }
    with (
        replacing(out) as partial,
        open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for each, content in contents.items():
            entry = zipfile.ZipInfo(each, time.localtime()[:6])
            entry.create_system = 3  # Unix, so that the mode counts even if Windows wrote it
            entry.external_attr = (stat.S_IFREG | (0o755 if each in _SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return assignment


def withholds_verdicts(course: Course, name: str) -> bool:
    listed = course.settings.assignments.get(name)
    tasks = listed.exercises if listed else ()
    return any(VERDICTS in course.settings.withheld(task) for task in tasks)


def read_bundle(source: Path) -> tuple[ReleasedAssignment, str]:
    """The assignment in an unpacked zip, and when its results are to be shown."""
    stored = json.loads((source / _DESCRIPTION).read_bytes())
    use_course(source)
    assignment = ReleasedAssignment(
        stored["name"],
        [
            ReleasedNotebook.of(name, nbformat.from_dict(cells), texts, assigned)
            for name, cells, texts, assigned in stored["notebooks"]
        ],
        {name: source / "support" / name for name in stored["support"]},
        stored["editable"],
        Limits(**stored["limits"]),
        stored["seed"],
        stored["ignored_stderr"],
        final=stored["visibility"] != "visible",
    )
    return assignment, stored["visibility"]
