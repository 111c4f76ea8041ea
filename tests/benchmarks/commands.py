"""Time `collect`, `report` and `export` as whole processes, on a small and a large simulated class.

Run from the checkout: python -m tests.benchmarks.commands [STUDENTS ...]

The marks are put straight into the gradebook, so this does not wait for grading. Times are also
given as a ratio to `nbgrader export` on the same course, which writes totals only.
"""

import base64
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from priorkit.course.build.new_course import init_course
from priorkit.course.layout import Course
from priorkit.course.names import words
from priorkit.registry import installed
from tests.course import school
from tests.course.report import big_class
from tests.course.unmodified import leave_to_unmodified_nbgrader

UNIT = "subjective"
FIGURE_BYTES = 100_000


def timed(course, *command):
    """Wall-clock and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", *command], cwd=course.root, check=True, capture_output=True
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write_canvas_files(course, students):
    """Notebooks that carry figures, as handed-in ones do, and a gradebook of 30 assignments."""
    rng, download = random.Random(0), {}
    others = range(29)
    lines = [
        f"Student,ID,SIS Login ID,Section,{UNIT} (1)" + "".join(f",Quiz (2{n})" for n in others),
        "    Points Possible,,,,100.00" + ",10.00" * len(others),
    ]
    for number, (given, family) in enumerate(big_class.names(students), 10_000):
        notebook = json.loads(school.worked(course, number, UNIT))
        figure = {"image/png": base64.b64encode(rng.randbytes(FIGURE_BYTES)).decode()}
        cell = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
        cell["outputs"] = [{"output_type": "display_data", "data": figure, "metadata": {}}]
        name = "".join(words(family + given))
        download[f"{name}_{number}_9{number}_{UNIT}.ipynb"] = json.dumps(notebook)
        lines.append(f'"{family}, {given}",{number},u{number},A,' + ",7.00" * len(others))
    (course.root / "submissions.zip").write_bytes(school.zipped(download))
    (course.root / "canvas.csv").write_text("\n".join(lines), encoding="utf-8")


def measure(students, root):
    unit = installed().unit(UNIT).unit
    tasks = [each.name for each in (*unit.exercises, *unit.questions)]
    (root / "priorkit.toml").write_text(f"[assignments.{UNIT}]\nexercises = {tasks}\n")
    init_course(root, [UNIT])
    course = Course(root.resolve())
    write_canvas_files(course, students)
    times = {
        label: timed(course, "priorkit", "collect", UNIT, "submissions.zip")
        for label in ("collect", "collect again")
    }
    results = big_class.results(course, UNIT, school.roster(course))
    school.grade(course, results, written=3, assignment=UNIT)
    export = ("priorkit", "export", UNIT, "--out", "out.csv")
    times["report"] = timed(course, "priorkit", "report", UNIT)
    times["export"] = timed(course, *export)
    times["export --into"] = timed(course, *export, "--into", "canvas.csv")
    leave_to_unmodified_nbgrader(course.root)
    times["nbgrader export"] = timed(course, "nbgrader", "export")
    return times


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{'students':>8}  {'command':<16}{'wall s':>8}{'CPU s':>8}{'CPU / nbgrader export':>24}")
    for students in map(int, sys.argv[1:] or [10, 1000]):
        with tempfile.TemporaryDirectory() as folder:
            times = measure(students, Path(folder))
        for label, (wall, cpu) in times.items():
            ratio = cpu / times["nbgrader export"][1]
            print(f"{students:>8}  {label:<16}{wall:>8.2f}{cpu:>8.2f}{ratio:>24.2f}", flush=True)


if __name__ == "__main__":
    main()
