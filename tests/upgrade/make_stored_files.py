"""Store what users of one release would have, for every later release to open.

    RELEASES_PYTHON tests/upgrade/make_stored_files.py tests/upgrade/VERSION.tar.xz

Run it once, with the Python of an environment that has that release. The students are simulated.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

SETTINGS = """\
version = 1

[assignments.week-1]
exercises = ["decay_chance", "flat_normal_interval", "QUESTION"]
points = { decay_chance = 5.5 }
due = 2027-03-01 23:59:00+01:00

[assignments.exam]
exercises = ["EXERCISE"]
"""
RIGHT = (
    "def decay_chance(half_life, years):\n    return -math.expm1(-math.log(2) * years / half_life)"
)
SURVIVES = "def decay_chance(half_life, years):\n    return 0.5 ** (years / half_life)"


def priorkit(*arguments, cwd):
    command = [sys.executable, "-m", "priorkit", *arguments]
    subprocess.run(command, cwd=cwd, check=True)


def install_scaffold(home):
    priorkit("new-plugin", "exam", "--private", cwd=home)
    site = Path(shutil.copytree(home / "priorkit-exam" / "src", home.parent / "site"))
    info = site / "priorkit_exam-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: priorkit-exam\nVersion: 0.1.0\n")
    (info / "entry_points.txt").write_text("[priorkit]\nexam = priorkit_exam.plugin\n")
    os.environ["PYTHONPATH"] = str(site)
    sys.path.append(str(site))


def collect(course, uploads):
    with zipfile.ZipFile(course.parent.parent / "download.zip", "w") as download:
        for name, (code, essay) in uploads.items():
            notebook = json.loads((course / "release/week-1/week-1.ipynb").read_bytes())
            for cell in notebook["cells"]:
                if cell["id"] == "answer-decay_chance":
                    cell["source"] = code
                elif cell["id"].startswith("written-"):
                    cell["source"] = essay
            download.writestr(name, json.dumps(notebook))
    priorkit("collect", "week-1", download.filename, cwd=course)
    priorkit("grade", "week-1", cwd=course)


def mark(course, student, cell, score, comment=None):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        grade = gradebook.find_grade(cell, "week-1", "week-1", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, "week-1", "week-1", student).manual_comment = comment
        gradebook.db.commit()


def make(home):
    install_scaffold(home)
    from priorkit.registry import installed

    question = installed().unit("subjective").unit.questions[0].name
    exercise = installed().unit("exam").unit.exercises[0].name
    priorkit("lab", "--no-open", "lab", cwd=home)
    course = home / "course"
    course.mkdir()
    settings = SETTINGS.replace("QUESTION", question).replace("EXERCISE", exercise)
    (course / "priorkit.toml").write_text(settings)
    priorkit("init", ".", cwd=course)
    uploads = {
        "right_101_9001_hw.ipynb": (RIGHT, "A first essay."),
        "overruled_LATE_102_9002_hw.ipynb": (SURVIVES, "A second essay."),
        "unmarked_103_9003_hw.ipynb": (RIGHT, "A third essay."),
    }
    collect(course, uploads | {"again_104_9004_hw.ipynb": (RIGHT, "A draft.")})
    mark(course, "right-101", f"written-{question}", 4, "Clear, and to the point.")
    mark(course, "overruled-102", f"written-{question}", 2)
    mark(course, "overruled-102", "check-decay_chance", 3)
    mark(course, "again-104", f"written-{question}", 1)
    collect(course, uploads | {"again_104_9005_hw.ipynb": (RIGHT, "A better essay.")})
    priorkit("export", "week-1", "--out", home / "marks.csv", cwd=course)


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tarfile.open(sys.argv[1], "w:xz") as archive:
        stored = Path(folder, "stored")
        stored.mkdir()
        make(stored)
        archive.add(stored, ".", filter=_anonymous)
