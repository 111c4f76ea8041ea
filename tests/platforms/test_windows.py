"""A student's and an instructor's week on Windows's Python under Wine, beside the same on Linux.

`.ci/windows-python` makes that Python. Set PRIORKIT_WINDOWS to a folder to keep it between runs.
"""

import csv
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

import priorkit as pk
from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, misconception_code, right_answers
from priorkit.registry import installed
from tests.course.school import zipped

pytestmark = pytest.mark.windows

ROOT = Path(__file__).parents[2]
UNIT = "subjective"
COURSE = "Cours d'été, Łódź"
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,Week 1: subjective priors (31)
    Points Possible,,,,100.00
"Żółć, Łukasz",101,007,A,
"李, 雷",102,008,A,
"Aux, Con",103,009,A,
"""
# Windows's open() shares a file as Excel does: others may read it, but not replace it.
WITH_A_FILE_OPEN = """
import subprocess, sys
with open(sys.argv[1]):
    sys.exit(subprocess.call([sys.executable, "-m", "priorkit", *sys.argv[2:]]))
"""


class Machine:
    def __init__(self, python, folder):
        self.program, self.folder = python, folder

    def python(self, *arguments, fails=False):
        """Everything goes through pipes, which on Windows are not UTF-8."""
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.folder,
            input=b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=600,
        )
        said = done.stdout.decode(errors="replace").replace("\r\n", "\n")
        assert bool(done.returncode) == fails and "Traceback" not in said, said
        return said

    def priorkit(self, *arguments, fails=False):
        return self.python("-m", "priorkit", *arguments, fails=fails)


@pytest.fixture(scope="module")
def windows_python(tmp_path_factory):
    place = Path(os.environ.get("PRIORKIT_WINDOWS") or tmp_path_factory.mktemp("windows"))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        [ROOT / ".ci/windows-python", place], check=True, env=os.environ | {"PATH": path}
    )
    return place / "python"


def attempts(blank):
    """One is right throughout, one holds a misconception, and one has an endless loop."""
    unit = installed().unit(UNIT).unit
    first = unit.exercises[0]
    written = [cell.id.partition("-")[2] for cell in blank.cells if cell.id.startswith("written-")]
    essays = dict.fromkeys(written, "Because θ ≤ ½, naïvely.")
    endless = f"def {first.name}(*arguments, **named):\n    while True:\n        pass"
    changes = [{}, {first.name: misconception_code(first, 0)}, {first.name: endless}]
    return [
        nbformat.writes(answered(blank, right_answers(unit, student) | essays | change))
        for student, change in zip(["101", "102", "103"], changes, strict=True)
    ]


def download(blank):
    right, mistaken, endless = attempts(blank)
    awkward = {
        f"{'my work ' * 18}.ipynb": endless,
        "con.txt": "a device",
        'what? "a": b|c*.txt': "forbidden characters",
        "Notes.txt": "upper case",
        "notes.txt": "lower case",
        "trailing dot./data.csv": "1",
        "/".join(["a folder with a long name " * 3] * 4) + "/data.csv": "2",
    }
    return zipped(
        {
            "żółćłukasz_101_9001_réponses.ipynb": right,
            "李雷_102_9002_作业.ipynb": mistaken,
            "auxcon_103_9003_nul.zip": zipped(awkward),
        }
    )


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def give_each_answer_a_point(sheet):
    rows = rows_of(sheet)
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        for row in rows:
            given = {"Mark": "1", "Comment": "Très bien"} if "naïvely" in row["Answer"] else {}
            writer.writerow(row | given)


def instructors_week(machine, seed):
    (machine.folder / COURSE / ".priorkit").mkdir(parents=True)
    (machine.folder / COURSE / ".priorkit/seed").write_text(seed)
    machine.priorkit("init", COURSE, "--unit", UNIT)
    course = machine.folder = machine.folder / COURSE
    settings = (course / "priorkit.toml").read_text(encoding="utf-8")
    settings = settings.replace(f"[assignments.{UNIT}]", f"[assignments.{UNIT}]\ndue = 2027-03-01")
    (course / "priorkit.toml").write_text(settings, encoding="utf-8")
    machine.priorkit("handout", UNIT)

    blank = files.read_notebook(course / f"handout/{UNIT}.ipynb")
    (course / "submissions.zip").write_bytes(download(blank))
    (course / "lms.csv").write_text(GRADEBOOK, encoding="utf-8")
    said = machine.priorkit("collect", UNIT, "submissions.zip")
    said += machine.priorkit("extend", UNIT, "李雷-102", "--until", "2027-03-05")
    said += machine.priorkit("grade", UNIT, "--unconfined")
    machine.priorkit("mark", UNIT, "--out", "sheet.csv")
    give_each_answer_a_point(course / "sheet.csv")
    machine.priorkit("mark", UNIT, "--from", "sheet.csv")
    machine.priorkit("report", UNIT)
    machine.priorkit("export", UNIT, "--out", "marks.csv")
    filling = ["--into", "lms.csv", "--out", "filled.csv", "--feedback", "feedback.zip"]
    machine.priorkit("export", UNIT, *filling)
    return said


def names_in(path):
    """A wheel's version is the time at which it was made, so that is left out."""
    with zipfile.ZipFile(path) as archive:
        return sorted(re.sub(r"-[\d.]+\.dist-info", "", name) for name in archive.namelist())


def test_an_instructor_gets_the_same_marks_as_on_linux(windows_python, tmp_path_factory):
    linux = Machine(sys.executable, tmp_path_factory.mktemp("linux"))
    windows = Machine(windows_python, tmp_path_factory.mktemp("windows"))
    instructors_week(linux, "20270301")
    assert "李雷-102" in instructors_week(windows, "20270301")

    here, there = linux.folder, windows.folder
    for name in ("marks.csv", "filled.csv"):
        assert (there / name).read_bytes() == (here / name).read_bytes()
    rows = {row["student_id"]: row for row in rows_of(there / "marks.csv")}
    tasks = installed().unit(UNIT).unit.tasks
    earned = sum(1 if isinstance(task, pk.Question) else task.points for task in tasks)
    assert float(rows["李雷-102"]["score"]) < float(rows["żółćłukasz-101"]["score"]) == earned
    assert rows["auxcon-103"]["status"] == "held"
    assert names_in(there / "feedback.zip") == names_in(here / "feedback.zip")
    (wheel,), (our_wheel,) = there.glob("handout/*.whl"), here.glob("handout/*.whl")
    assert names_in(wheel) == names_in(our_wheel)

    kept = list((there / "submitted/auxcon-103").rglob("*.*"))
    assert {"a device", "forbidden characters", "upper case", "lower case", "1", "2"} <= {
        path.read_text(encoding="utf-8") for path in kept if path.is_file()
    }
    # Wine takes paths that Windows would refuse.
    assert max(len(f"Z:{path}") for path in there.rglob("*")) < 260

    before = (there / "marks.csv").read_bytes()
    command = ["marks.csv", "export", UNIT, "--out", "marks.csv", "--out-of", "10"]
    assert "close it" in windows.python("-c", WITH_A_FILE_OPEN, *command, fails=True)
    assert (there / "marks.csv").read_bytes() == before
    assert not list(there.glob(".*.partial"))

    assert "--unconfined" in windows.priorkit("grade", UNIT, "--force", fails=True)


def test_a_student_studies_and_checks_their_work(windows_python, tmp_path):
    windows = Machine(windows_python, tmp_path)
    windows.priorkit("lab", "--no-open", COURSE)
    path = tmp_path / COURSE / f"assignments/{UNIT}.ipynb"
    right, _, endless = attempts(files.read_notebook(path))
    path.write_text(right, encoding="utf-8")
    name = str(path.relative_to(tmp_path))
    assert windows.priorkit("check", name) == Machine(sys.executable, tmp_path).priorkit(
        "check", name
    )
    path.write_text(endless, encoding="utf-8")
    assert windows.priorkit("check", name, "--seconds", "3", fails=True).count("Too slow") == 1

    posterior = "import priorkit as pk; print(pk.Beta(2, 3).update(pk.Binomial(n=9), 4).explain())"
    assert "theta" in windows.python("-c", posterior)
