"""A course of the `trio` plugin, with the means to hand in work and read what grading wrote."""

import copy
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from priorkit.course import files
from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import answered
from priorkit.course.gradebook.records import read_record
from priorkit.course.grading import grade_assignment
from priorkit.course.grading.assignment import ReleasedAssignment
from priorkit.course.grading.grade_submission import grade_submission, make_sandbox
from priorkit.course.layout import Course
from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.course.sandbox.launcher import Launcher
from priorkit.registry import installed
from tests.course.unmodified import NBGRADER

TRIO = Path(__file__).with_name("trio.py").read_text(encoding="utf-8")
RIGHT = {
    "double": "def double(x):\n    return x + x",
    "halve": "def halve(x):\n    return 0.5 * x",
    "magnitude": "def magnitude(x):\n    return np.sqrt(float(x) ** 2)",
}
FULL = [4, 4, 4]
CONFINED = confinement_fault() is None
needs_confinement = pytest.mark.skipif(not CONFINED, reason="this machine cannot confine")


@contextmanager
def classroom(folder, plugin=TRIO, seconds=20, edit=None, base=None):
    """`edit(source folder, notebook)` changes the assignment as an instructor would.

    With a `base` image, it is graded in Podman.
    """
    site, root = folder / "site", folder / "course"
    info = site / "priorkit_trio-1.0.dist-info"
    info.mkdir(parents=True)
    (site / "priorkit_trio.py").write_text(plugin, encoding="utf-8")
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: priorkit-trio\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[priorkit]\ntrio = priorkit_trio\n")
    (info / "RECORD").write_text("priorkit_trio.py,,\n")
    before = dict(os.environ)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        patch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
        forget_plugin()
        try:
            init_course(root, ["trio"])
            room = Classroom(root, site, container=bool(base))
            if base:
                with (root / "priorkit.toml").open("a", encoding="utf-8") as settings:
                    settings.write(f'\n[container]\nengine = "podman"\nbase = "{base}"\n')
            room.configure("exercise_seconds = 30", f"exercise_seconds = {seconds}")
            if edit:
                room.edit_source(edit)
            yield room
        finally:
            forget_plugin()
    os.environ.clear()
    os.environ.update(before)


def forget_plugin():
    sys.modules.pop("priorkit_trio", None)
    importlib.invalidate_caches()
    installed.cache_clear()


class Classroom:
    def __init__(self, root, site, container=False):
        self.root, self.site, self.container = root, site, container

    @property
    def course(self):
        return Course(self.root)

    def copy(self, root):
        return Classroom(Path(shutil.copytree(self.root, root)), self.site, self.container)

    def configure(self, old, new, name="priorkit.toml"):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def configure_nbgrader(self, line):
        self.configure("# Your own", f"{line}\n# Your own", "nbgrader_config.py")

    def edit_source(self, edit, release=True):
        path = self.root / "source" / "trio" / "trio.ipynb"
        notebook = files.read_notebook(path)
        edit(path.parent, notebook)
        files.write_notebook(path, notebook)
        if release:
            init_course(self.root, ["trio"])

    def blank(self):
        return files.read_notebook(self.root / "release" / "trio" / "trio.ipynb")

    def worked(self, **answers):
        """Right, but for `answers`."""
        return answered(self.blank(), RIGHT | answers)

    def hand_in(self, student, content, name="trio.ipynb"):
        path = self.folder("submitted", student) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def folder(self, step, student):
        return self.root / step / student / "trio"

    def grade(self, **options):
        usual = {"jobs": 2, "confined": CONFINED, "container": self.container}
        return grade_assignment(self.course, "trio", **usual | options)

    def results(self):
        """What the grader makes of each student's first notebook, with nothing filed."""
        assignment = ReleasedAssignment.of(self.course, "trio")
        with Launcher() as launcher:
            sandbox = make_sandbox(
                assignment, launcher, [self.root] if CONFINED else None, CONFINED
            )
            folders = sorted(self.root.glob("submitted/*/trio"))
            graded = {
                each.parent.name: grade_submission(assignment, each, sandbox) for each in folders
            }
        return {student: each.notebooks["trio"] for student, each in graded.items()}

    def command(self, *arguments):
        where = ["--container"] if self.container else [] if CONFINED else ["--unconfined"]
        return [sys.executable, "-m", "priorkit", "grade", "trio", *where, *arguments]

    def nbgrader(self, *arguments):
        command = [*NBGRADER, *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    def grades(self, student, column="auto_score"):
        with self.course.gradebook() as gradebook:
            notebooks = gradebook.find_submission("trio", student).notebooks
            return {each.name: getattr(each, column) for one in notebooks for each in one.grades}

    def marks(self, student):
        grades = self.grades(student)
        return [grades[f"check-{name}"] for name in RIGHT]

    def record(self, student):
        return read_record(self.course, "trio", student)

    def statuses(self, student):
        return [report.status for report in self.record(student).reports]

    def autograded(self, student):
        return nbformat.read(self.folder("autograded", student) / "trio.ipynb", as_version=4)

    def page(self, student):
        return (self.folder("feedback", student) / "trio.html").read_text(encoding="utf-8")

    def total(self, student):
        """As their feedback states it."""
        return "".join(re.search('class="total"><b>(.*?)</b>(.*?)<', self.page(student)).groups())

    def printed(self, student):
        cells = self.autograded(student).cells
        return "".join(each.get("text", "") for cell in cells for each in cell.get("outputs", []))


def at(notebook, cell_id):
    return [cell.get("id") for cell in notebook.cells].index(cell_id)


def cell_of(notebook, cell_id):
    return notebook.cells[at(notebook, cell_id)]


def with_cell(notebook, after, cell):
    cell = new_code_cell(cell) if isinstance(cell, str) else cell
    notebook.cells.insert(at(notebook, after) + 1, cell)
    return notebook


def without(notebook, *cell_ids):
    notebook.cells = [cell for cell in notebook.cells if cell.id not in cell_ids]
    return notebook


def copy_of(notebook, cell_id, source=None):
    cell = copy.deepcopy(cell_of(notebook, cell_id))
    cell.id, cell.source = os.urandom(4).hex(), source or cell.source
    return cell


def stripped(notebook):
    notebook.nbformat_minor = 4
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    return notebook


def graded_cell(cell_id, source, points=None, solution=False, new=new_code_cell, task=False):
    """One of the instructor's own nbgrader cells."""
    grading = {
        "grade_id": cell_id,
        "grade": points is not None and not task,
        "solution": solution,
        "locked": not solution,
        "task": task,
        "schema_version": 3,
    }
    worth = {} if points is None else {"points": points}
    return new(source, id=cell_id, metadata={"nbgrader": grading | worth})
