"""`priorkit grade` beside `nbgrader autograde` plus `generate_feedback`, whole process.

    python -m tests.benchmarks.grading [--units UNIT ...] [--students 40] [--plots 0] [--no-stock]
    python -m tests.benchmarks.grading --scaling [100 1000]

nbgrader runs the notebooks itself, without priorkit's configuration, so its checks use the practice
cases. The class is simulated, and no two submissions are the same. Confinement is on. Each command
first grades one submission untimed, so that both run from cached bytecode.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from priorkit.course import files
from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import simulate_class
from priorkit.course.layout import Course
from priorkit.course.records import read_records
from priorkit.teaching.notebooks import cells
from tests.course.unmodified import leave_to_unmodified_nbgrader

UNITS = ["subjective", "objective", "empirical", "convenience"]
PLOT = """x = np.linspace(0, 1, 200)
plt.plot(x, stats.beta.pdf(x, {shape}, 8), label="posterior")
plt.xlabel("theta")
plt.legend()
plt.show()"""
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


def make_class(folder, unit, students, plots=0):
    root = folder / f"{unit}-{students}"
    init_course(root, [unit])
    simulate_class(Course(root), unit, students)
    for number, path in enumerate(root.glob("submitted/*/*/*.ipynb") if plots else []):
        notebook = files.read_notebook(path)
        source = PLOT.format(shape=number + 2)
        notebook.cells += [cells.code(f"plot-{each}", source) for each in range(plots)]
        files.write_notebook(path, notebook)
    return root


def timed(root, *commands):
    """Seconds, the first process's peak memory in MB, and the marks, on a fresh copy."""
    with tempfile.TemporaryDirectory(dir=root.parent) as folder:
        copy = Path(shutil.copytree(root, Path(folder, "course")))
        if commands[0][0] == "nbgrader":
            leave_to_unmodified_nbgrader(copy)
        start, peak = time.perf_counter(), 0
        for command in commands:
            peak = max(peak, run(copy, command))
        seconds = time.perf_counter() - start
        with Course(copy).gradebook() as gradebook:
            marks = {each.id: round(each.score, 2) for each in gradebook.students}
        # nbgrader has only the practice cases, on which a wrong answer can be lucky.
        for record in read_records(Course(copy), commands[0][2]).values():
            if any("fresh cases" in sentence for sentence in record.attention):
                del marks[record.student]
    return seconds, peak / 2**20, marks


def run(root, command):
    with tempfile.TemporaryFile() as log:
        arguments = [sys.executable, "-m", *command]
        process = psutil.Popen(arguments, cwd=root, env=ENVIRONMENT, stdout=log, stderr=log)
        peak = 0
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode()[-2000:])
    return peak


def stock(unit):
    return ["nbgrader", "autograde", unit], ["nbgrader", "generate_feedback", unit]


def ours(unit, jobs):
    return ["priorkit", "grade", unit, f"--jobs={jobs}"]


def compare(folder, units, students, plots, with_stock):
    first = make_class(folder, units[0], 1)
    timed(first, ours(units[0], 1))
    if with_stock:
        timed(first, *stock(units[0]))
    print(f"{students} submissions; seconds, and times faster than nbgrader")
    for unit in units:
        root = make_class(folder, unit, students, plots)
        row = f"{unit:<12}"
        if with_stock:
            baseline, _, expected = timed(root, *stock(unit))
            row += f"  nbgrader {baseline:6.1f}"
        for jobs in (1, 2):
            seconds, _, marks = timed(root, ours(unit, jobs))
            row += f"  --jobs {jobs} {seconds:5.1f}"
            if with_stock:
                row += f" ({baseline / seconds:.1f}x)"
                assert marks.items() <= expected.items(), "the two graders disagree"
        if with_stock:
            row += f"  marks equal for {len(marks)}; the rest are listed for losing on fresh cases"
        print(row, flush=True)


def scale(folder, unit, sizes):
    timed(make_class(folder, unit, 1), ours(unit, 2))
    for size in sizes:
        seconds, megabytes, _ = timed(make_class(folder, unit, size), ours(unit, 2))
        print(
            f"{unit}, {size} submissions, --jobs 2: {seconds:.1f} s, "
            f"{1000 * seconds / size:.0f} ms each, parent's peak {megabytes:.0f} MB",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--units", nargs="+", default=UNITS)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--plots", type=int, default=0, help="added to each notebook")
    parser.add_argument("--no-stock", action="store_true", help="time priorkit alone")
    parser.add_argument("--scaling", nargs="*", type=int, help="class sizes, on the first unit")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.scaling is None:
            compare(
                Path(folder), options.units, options.students, options.plots, not options.no_stock
            )
        else:
            scale(Path(folder), options.units[0], options.scaling or [100, 1000])


if __name__ == "__main__":
    main()
