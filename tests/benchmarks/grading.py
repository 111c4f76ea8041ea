"""`priorkit grade` beside `nbgrader autograde` plus `generate_feedback`: whole processes, one core.

    python -m tests.benchmarks.grading [--units UNIT ...] [--students 40] [--plots 0] [--no-stock]
                                       [--container] [--against CHECKOUT] [--large 1000]

Each timing is the first grading of a fresh copy of a simulated class, with feedback, and with
confinement on. `init` prepares nothing for it. Each command first grades one submission untimed, so
that all run from cached bytecode and a container's image is built. A machine has quick and slow
spells, so the two graders take turns: nbgrader is suspended between notebooks, with its clock
stopped, while priorkit grades the class, and priorkit's timing is the mean of its turns. nbgrader
runs the notebooks itself, without priorkit's configuration, so its checks use the practice cases.
No two notebooks are the same, but simulated answers return identical numbers more often than real
ones would, and priorkit judges identical numbers once.

`--against` names a checkout of an earlier priorkit that has its own `.venv`. That one makes a large
class, and both grade it, so both mark the earlier one's tasks. Memory is the sum over the command's
processes, shared pages and all.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import psutil
from nbgrader.api import Grade

from priorkit.course import files
from priorkit.course.build.new_course import init_course
from priorkit.course.demo.simulated_class import simulate_class
from priorkit.course.layout import Course
from priorkit.course.records import read_records
from priorkit.teaching.notebooks import cells
from tests.course.base_image import base_image
from tests.course.unmodified import leave_to_unmodified_nbgrader

UNITS = ["subjective", "objective", "empirical", "convenience", "regression"]
TURN_SECONDS = 15
PLOT = """x = np.linspace(0, 1, 200)
plt.plot(x, stats.beta.pdf(x, {shape}, 8), label="posterior")
plt.xlabel("theta")
plt.legend()
plt.show()"""
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
ONE_CORE = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]


@dataclass
class Timing:
    """`cpu` counts every process that the command waited for, so not those in a container.

    `marks` has each student's total, and `given` counts the class's automatic marks.
    """

    seconds: float = 0.0
    cpu: float = 0.0
    megabytes: float = 0.0
    marks: dict = field(default_factory=dict)
    given: int = 0

    def __str__(self):
        return f"{self.seconds:6.1f} s, {self.cpu:6.1f} s of CPU, {self.megabytes:4.0f} MB"


def make_class(folder, unit, students, plots=0):
    root = Path(folder, f"{unit}-{students}")
    init_course(root, [unit])
    simulate_class(Course(root), unit, students)
    for number, path in enumerate(root.glob("submitted/*/*/*.ipynb") if plots else []):
        notebook = files.read_notebook(path)
        source = PLOT.format(shape=number + 2)
        notebook.cells += [cells.code(f"plot-{each}", source) for each in range(plots)]
        files.write_notebook(path, notebook)
    return root


def timed(root, unit, commands, python=sys.executable, meanwhile=None):
    """On a fresh copy, after the same for one student on another."""
    with tempfile.TemporaryDirectory(dir=root.parent) as folder:
        first, copy = Path(folder, "first"), Path(folder, "course")
        shutil.copytree(root, copy)
        if commands[0][0] == "nbgrader":
            leave_to_unmodified_nbgrader(copy)
        shutil.copytree(copy, first, ignore=_all_but_one)
        timing = Timing()
        for command in commands:
            run(first, [python, "-m", *command], Timing())
        for command in commands:
            run(copy, [python, "-m", *command], timing, meanwhile)
        with Course(copy).gradebook() as gradebook:
            timing.marks = {each.id: round(each.score, 2) for each in gradebook.students}
            timing.given = gradebook.db.query(Grade).filter(Grade.auto_score.is_not(None)).count()
        # nbgrader has only the practice cases, on which a wrong answer can be lucky.
        for record in read_records(Course(copy), unit).values():
            if any("fresh cases" in sentence for sentence in record.attention):
                timing.marks[record.student] = (timing.marks[record.student], "fresh cases")
    return timing


def mean_of(runs):
    assert all(each.marks == runs[0].marks for each in runs), "the marks change from run to run"
    return replace(
        runs[0],
        seconds=statistics.mean(each.seconds for each in runs),
        cpu=statistics.mean(each.cpu for each in runs),
        megabytes=max(each.megabytes for each in runs),
    )


def _all_but_one(folder, names):
    return sorted(names)[1:] if Path(folder).name == "submitted" else []


def run(root, command, timing, meanwhile=None):
    """Every so often the command is suspended, with its clock stopped, to call `meanwhile`."""
    ended = threading.Event()

    def watch(process):
        due = time.perf_counter() + TURN_SECONDS / 2
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                used = sum(each.memory_info().rss for each in family) / 2**20
                timing.megabytes = max(timing.megabytes, used)
                is_due = meanwhile and time.perf_counter() > due
                if is_due and take_a_turn(process, timing, meanwhile):
                    due = time.perf_counter() + TURN_SECONDS

    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as watcher:
        start = time.perf_counter()
        arguments = [*ONE_CORE, *command]
        process = subprocess.Popen(arguments, cwd=root, env=ENVIRONMENT, stdout=log, stderr=log)
        watching = watcher.submit(watch, psutil.Process(process.pid))
        _, process.returncode, used = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        ended.set()
        watching.result()
        timing.seconds += elapsed
        timing.cpu += used.ru_utime + used.ru_stime
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode()[-2000:])


def take_a_turn(process, timing, meanwhile):
    """Only between notebooks, since a kernel would work on and a cell could run out of time."""
    process.suspend()
    start = time.perf_counter()
    try:
        if is_between := not process.children():
            meanwhile()
        return is_between
    finally:
        timing.seconds -= time.perf_counter() - start
        process.resume()


def stock(unit):
    return [["nbgrader", "autograde", unit], ["nbgrader", "generate_feedback", unit]]


def ours(unit, *options):
    return [["priorkit", "grade", unit, *options]]


def show(name, timing, baseline=None, cpu=True):
    ratios = ""
    if baseline:
        ratios = f"  {baseline.seconds / timing.seconds:.1f}x"
        ratios += f" ({baseline.cpu / timing.cpu:.1f}x by CPU)" if cpu else ""
    print(f"  {name:<16}{timing}{ratios}", flush=True)


def compare(folder, unit, options, base):
    print(f"{unit}, {options.students} submissions, {options.plots} added plots in each")
    root = make_class(folder, unit, options.students, options.plots)
    runs = []

    def time_ours():
        runs.append(timed(root, unit, ours(unit)))

    baseline = None if options.no_stock else timed(root, unit, stock(unit), meanwhile=time_ours)
    if baseline:
        show("nbgrader", baseline)
    while len(runs) < 3:
        time_ours()
    here = mean_of(runs)
    show("priorkit", here, baseline)
    print(f"  Its {len(runs)} runs took {', '.join(f'{each.seconds:.1f}' for each in runs)} s.")
    if base:
        with (root / "priorkit.toml").open("a", encoding="utf-8") as settings:
            settings.write(f'\n[container]\nengine = "podman"\nbase = "{base}"\n')
        contained = timed(root, unit, ours(unit, "--container"))
        show("--container", contained, baseline, cpu=False)
        assert contained.marks == here.marks, "the container gives other marks"
    if baseline:
        plain = {who: mark for who, mark in here.marks.items() if not isinstance(mark, tuple)}
        assert plain.items() <= baseline.marks.items(), "the two graders disagree"
        print(f"  Marks are equal for {len(plain)}. The rest are listed for losing on fresh cases.")


def against(folder, unit, students, checkout):
    print(f"{unit}, {students} submissions, in a course that {checkout.name} made")
    python, place = checkout / ".venv" / "bin" / "python", Path(folder, "earlier")
    making = "from pathlib import Path; from tests.benchmarks.grading import make_class; "
    making += f"make_class(Path({str(place)!r}), {unit!r}, {students})"
    place.mkdir()
    subprocess.run([python, "-c", making], cwd=checkout, env=ENVIRONMENT, check=True)
    (root,) = place.iterdir()
    earlier = timed(root, unit, ours(unit), python)
    show(checkout.name, earlier)
    now = timed(root, unit, ours(unit))
    show("priorkit", now, earlier)
    same = sum(_score(mark) == _score(earlier.marks[who]) for who, mark in now.marks.items())
    assert now.given == earlier.given, "the two did not mark the same tasks"
    print(f"  Each gave {now.given} marks. Totals are equal for {same} students.")


def _score(mark):
    return mark[0] if isinstance(mark, tuple) else mark


def require_one_core_inside(base):
    limits = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024", "--network=none"]
    count = "import os; print(len(os.sched_getaffinity(0)))"
    command = [*ONE_CORE, "podman", "run", "--rm", *limits, base, "python3", "-c", count]
    assert subprocess.check_output(command).split() == [b"1"], "a container is not held to one core"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--units", nargs="+", default=UNITS)
    parser.add_argument("--students", type=int, default=40)
    parser.add_argument("--plots", type=int, default=0, help="added to each notebook")
    parser.add_argument("--no-stock", action="store_true", help="leave nbgrader out")
    parser.add_argument("--container", action="store_true", help="also grade in Podman")
    parser.add_argument("--against", type=Path, help="a checkout of an earlier priorkit")
    parser.add_argument("--large", type=int, default=1000, help="the class's size for --against")
    options = parser.parse_args()
    image = base_image() if options.container else nullcontext()
    with tempfile.TemporaryDirectory() as folder, image as base:
        if base:
            require_one_core_inside(base)
        for unit in options.units:
            compare(folder, unit, options, base)
        if options.against:
            against(folder, options.units[0], options.large, options.against.resolve())


if __name__ == "__main__":
    main()
