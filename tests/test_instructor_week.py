"""Run the commands of docs/instructors.md, doing by hand between them what an instructor does."""

import csv
import re
import shlex
from pathlib import Path

import nbformat

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, misconception_code, solution_code
from priorkit.course.layout import Course
from priorkit.course.sandbox.confinement import confinement_fault
from priorkit.registry import installed
from tests.course.school import mark, run, zipped

PAGE = Path(__file__).parents[1] / "docs" / "instructors.md"
UNIT = "subjective"
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,Week 1: subjective priors (31),Midterm (32)
    Points Possible,,,,100.00,50.00
"Doe, Jane",101,007,A,{},41.50
"Doe, Jane",102,008,A,{},EX
"Núñez, Al",103,009,A,,
"""


def students_hand_in(course, unit):
    """One is right throughout, her namesake answers one exercise wrongly, and one sends a PDF."""
    release = files.read_notebook(course.folder("release", UNIT) / f"{UNIT}.ipynb")
    right = {each.name: solution_code(each) for each in unit.exercises}
    right |= {each.name: "Because of what I knew before." for each in unit.questions}
    wrong = {unit.exercises[0].name: misconception_code(unit.exercises[0], 0)}
    download = {
        "doejane_101_9001_my answers.ipynb": nbformat.writes(answered(release, right)),
        "doejane_LATE_102_9002_subjective-1.ipynb": nbformat.writes(answered(release, wrong)),
        "núñezal_103_9003_subjective.pdf": b"%PDF",
    }
    Path("submissions.zip").write_bytes(zipped(download))
    Path("lms.csv").write_text(GRADEBOOK.format("", ""), encoding="utf-8")


def test_the_week(tmp_path, monkeypatch):
    unit = installed().unit(UNIT).unit
    blocks = re.findall(r"```sh\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    said = {}
    for program, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        if program == "cd":
            monkeypatch.chdir(arguments[0])
            students_hand_in(Course.here(), unit)
            continue
        assert program == "priorkit"
        command = arguments[0]
        if command == "grade" and confinement_fault():
            arguments.append("--unconfined")
        if command == "grade" and "grade" in said:
            for question in unit.questions:
                mark(Course.here(), "doejane-101", f"written-{question.name}", 0.5, UNIT)
        said[command] = said.get(command, "") + run(*arguments)

    coded = sum(each.points for each in unit.exercises)
    total = coded + sum(each.points for each in unit.questions)
    earned = coded + 0.5 * len(unit.questions)
    with Course.here().gradebook() as gradebook:
        partial = gradebook.find_submission(UNIT, "doejane-102").score
    assert partial < unit.exercises[0].points
    expected = GRADEBOOK.format(f"{100 * earned / total:.2f}", f"{100 * partial / total:.2f}")
    assert Path("filled.csv").read_text(encoding="utf-8") == expected
    assert "núñezal-103: No notebook" in said["collect"]
    assert re.search(r"unreadable \(1\).*\n  núñezal-103", said["export"])

    rows = list(csv.DictReader(Path("marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["status"], row["late"]) for row in rows] == [
        ("marked", ""),
        ("marked", "yes"),
        ("unreadable", ""),
    ]
    report = Path("reports/subjective.html").read_text(encoding="utf-8")
    assert unit.exercises[0].misconceptions[0].name.replace("_", " ") in report.lower()
    feedback = Path("feedback/doejane-101/subjective/subjective.html")
    assert f'href="./../{feedback.as_posix()}"' in report
    assert f"{earned:g}" in feedback.read_text(encoding="utf-8")
    assert list(Path().rglob("*gradescope*.zip")) or list(Path().rglob("*autograder*.zip"))
