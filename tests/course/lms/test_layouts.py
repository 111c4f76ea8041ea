"""Blackboard's and Brightspace's own files, anonymous marking, and downloads of no known layout."""

import datetime as dt
from pathlib import Path

import pytest

from priorkit.course.submissions.folders import submitted_folders
from priorkit.course.submissions.receipts import read_receipt
from tests.course.lms.simulated import Blackboard, Brightspace, Canvas, Learner, Moodle
from tests.course.lms.test_filling import assert_filled, fill
from tests.course.school import add_assignment, collect, grade, roster, run, tree, worked

JO, NAMESAKE = Learner("Jo", "Ng", 51001, "jo_ng"), Learner("Jo", "Ng", 51002, "jn2")


@pytest.mark.parametrize("kind", [Blackboard, Brightspace])
def test_the_latest_attempt_with_a_notebook_is_taken_and_the_rest_are_kept(course, kind):
    lms = kind([JO], "Week_1")
    for hour, file, data in [
        (9, "a.ipynb", worked(course, "first")),
        (11, "a.ipynb", worked(course, "second")),
        (13, "b.ipynb", worked(course, "second")),
        (22, "a.pdf", b"%PDF"),
    ]:
        lms.hand_in(JO, {file: data}, dt.datetime(2027, 3, 1, hour, 15))
    for _ in range(2):
        assert "so an earlier one is taken" in collect(course, lms.download())
        (student,) = roster(course)
        now = tree(course.folder("submitted", "sample", student))
        assert now.keys() == {"sample.ipynb", "timestamp.txt"}
        assert now["sample.ipynb"] == worked(course, "second")
        earlier = tree(course.root / "earlier")
        kept = [data for name, data in earlier.items() if "timestamp" not in name]
        assert sorted(kept) == sorted([worked(course, "first"), b"%PDF"])
    assert student == ("jo_ng" if kind is Blackboard else "jo-ng")
    eleven = dt.datetime(2027, 3, 1, 11, 15).astimezone(dt.UTC)
    assert now["timestamp.txt"].decode() == f"{eleven:%Y-%m-%d %H:%M:%S} UTC"


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (
            [
                "HW_1_al_attempt_2027-03-01-09-15-00_a.ipynb",
                "HW_1_a_b_attempt_2027-03-01-09-15-00_a.ipynb",
            ],
            ["a_b", "al"],
        ),
        (
            ["x/Tarea_al_intento_2027-03-01-09-15-00_HW_bo_attempt_2026-01-01-00-00-00_a.ipynb"],
            ["al"],
        ),
        (["HW_al_attempt_2027-03-01-09-15-00.txt"], ["al"]),
        (["1-2 - Al - Bo - Mar 1, 2027 9_15 AM - a - b.ipynb"], ["al-bo"]),
        (
            [
                "1-2 - Al Bo - 2027年3月1日 午前915/a.ipynb",
                "1-2 - Al Bo - 2027年3月2日 午前915/a.ipynb",
            ],
            ["al-bo"],
        ),
        (
            ["al_101_9001_Jo_12_assignsubmission_file_a.ipynb", "bo_102_9002_a.ipynb"],
            ["al-101", "bo-102"],
        ),
    ],
)
def test_odd_names(course, names, students):
    download = {name: worked(course, name) for name in names}
    collect(course, download)
    assert sorted(roster(course)) == students
    assert set(download.values()) <= set(tree(course.root / "submitted").values())


@pytest.mark.parametrize(
    "names",
    [
        ["Week 1/Ng, Jo(jn)/Submission attachment(s)/a.ipynb", "Week 1/Bo, Al(ab)/x/a.ipynb"],
        ["export/submission_4101/a.ipynb", "export/submission_4102/a.ipynb", "export/meta.yml"],
        ["Ng_Jo_jn_4101/a.ipynb", "Bo_Al_ab_4102/a.ipynb"],
        ["Copy of sample.ipynb", "sample (1).ipynb", "Untitled3.ipynb", "mine.ipynb"],
        ["jn-2027-03-01.ipynb", "ab_20270301.ipynb"],
        ["4101 - Jo Ng - Monday/a.ipynb"],
        ["syllabus.pdf", "photos/cat.jpg", "grades.csv"],
    ],
)
def test_a_zip_of_no_known_layout_makes_no_students(course, names):
    files = {name: worked(course, 1) if "ipynb" in name else b"x" for name in names}
    assert "no layout that priorkit knows" in collect(course, files, fails=True)
    assert roster(course) == tree(course.root / "submitted") == {}


def test_only_a_notebook_of_the_course_makes_a_new_student_unasked(course):
    other = b'{"cells": [{"cell_type": "code", "source": "print(1)"}]}'
    assert "no layout" in collect(course, {"intro.ipynb": other}, fails=True)
    files = {"al.ipynb": worked(course, 1), "bo.pdf": b"%PDF", "index.html": b"<html>"}
    assert "shows no student: bo (bo.pdf)" in collect(course, files)
    assert list(roster(course)) == ["al"]
    collect(course, {"bo.pdf": b"%PDF"}, "--layout", "folder")
    assert "1 unchanged" in collect(course, {"bo.pdf": b"%PDF"})


BLACKBOARD = """\
"Last Name","First Name","Username","Student ID","Last Access","Availability",\
"Total [Total Pts: up to 90 Score] |11","Sample [Total Pts: 14 Score] |12"
"Ng","Jo","0042","7","2027-03-01 09:00:00","Yes","","{0}"
"Ng","Jo","42","8","2027-03-01 09:00:00","Yes","","{1}"
"""


def test_blackboards_file(course):
    names = [f"HW_{login}_attempt_2027-03-01-09-15-00_a.ipynb" for login in ("0042", "42")]
    collect(course, {name: worked(course, name) for name in names})
    grade(course, {"0042": "right", "42": "takes_the_mode"}, written=3)
    assert "no column Feedback to Learner" in assert_filled(BLACKBOARD, ("14", "8"))
    assert_filled(BLACKBOARD.replace(",", "\t"), ("14", "8"), encoding="utf-16")
    spanish = BLACKBOARD.replace("Total Pts", "Puntos totales").replace("Score", "Puntuación")
    spanish = spanish.replace('"Last Name","First Name","Username","Student ID"', "A,N,U,I")
    assert_filled(spanish, ("14", "8"))
    assert "Replaced" not in fill(BLACKBOARD.format("Needs Grading", "Exempt"))
    assert Path("out.csv").read_text(encoding="utf-8") == BLACKBOARD.format("14", "Exempt")
    percent = BLACKBOARD.replace("14 Score", "14 Percentage")
    assert "primary display to Score" in fill(percent.format("", ""), fails=True)
    stripped = BLACKBOARD.replace("0042", "42").format("", "")
    assert "fits each of 0042, 42" in fill(stripped, fails=True)


def test_brightspaces_namesakes_get_no_mark_until_they_are_told_apart(course):
    al = Learner("Al", "Bo", 51003, "al")
    lms = Brightspace([JO, NAMESAKE, al], "sample", out_of=7)
    for each in lms.learners:
        lms.hand_in(each, {"a.ipynb": worked(course, each.login)})
    collect(course, lms.download())
    grade(course, {"jo-ng-51001": "right", "jo-ng-51002": "blank", "al-bo": "right"}, written=3)
    said = fill(lms.grade_file().decode())
    assert "No submission" not in said
    assert "nbgrader db student add jo-ng-51002 --lms-user-id 51002 --email" in said
    lms.upload_marks(Path("out.csv"))
    assert lms.marks == {"al": 7}
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("jo-ng-51001", email=JO.email)
        gradebook.update_or_create_student("jo-ng-51002", email=NAMESAKE.login)
    fill(lms.grade_file().decode())
    lms.upload_marks(Path("out.csv"))
    assert lms.marks == {"al": 7, "jo_ng": 7, "jn2": 3}
    nameless = "Username,sample Points Grade <Numeric MaxPoints:7>,End-of-Line Indicator\n#x,,#\n"
    assert "Last Name and First Name ticked" in fill(nameless, fails=True)


def test_moodle_in_german_under_anonymous_marking_and_then_revealed(course):
    def download(*names, assignment="sample"):
        folders = (f"{name}_{n}_assignsubmission_file" for n, name in enumerate(names, 311))
        return {f"{e}/a.ipynb": worked(course, n, assignment) for n, e in enumerate(folders)}

    collect(course, download("Teilnehmerin", "Teilnehmerin"))
    grade(course, {"teilnehmerin-311": "right", "teilnehmerin-312": "blank"}, written=3)
    worksheet = (
        "ID,Status,Bewertung,Bestwertung,Änderbar,Zuletzt (Abgabe),Zuletzt (Bewertung),Kommentar\n"
        'Teilnehmer/in311,Abgegeben,{},7,Ja,"Montag, 1. März 2027, 09:15",-,\n'
        'Teilnehmer/in312,Abgegeben,{},7,Ja,"Montag, 1. März 2027, 09:15",-,\n'
    )
    assert_filled(worksheet, ("7", "3"))
    assert "2 unchanged" in collect(course, download("Al Bo", "Cy Di"), day=2)
    assert roster(course)["teilnehmerin-311"] == ("Al", "Bo", None)
    add_assignment(course, "second", ["sample_mean"])
    collect(course, download("Al Bo", assignment="second"), assignment="second")
    assert course.folder("submitted", "second", "al-bo").is_dir()


def test_ids_that_differ_in_leading_zeros_and_utf_16(course):
    collect(course, {"0042.ipynb": worked(course, 1), "42.ipynb": worked(course, 2)})
    grade(course, {"0042": "right", "42": "blank"}, written=3)
    template = (
        "Student,ID,SIS Login ID,Section,sample (9)\n Points Possible,,,,7\n"
        "Zoë,101,0042,A,{}\nBo,102,42,A,{}\n"
    )
    assert_filled(template, ("7", "3"))
    assert "now UTF-8" in fill(template.format("", ""), encoding="utf-16")
    assert Path("out.csv").read_text(encoding="utf-8-sig") == template.format(7, 3)
    assert "not collected from" in run("export", "sample", "--feedback", "a.zip", fails=True)


def test_a_namesake_who_is_not_on_the_roster_gives_nobody_a_mark(course):
    with course.gradebook() as gradebook:
        gradebook.add_student(JO.login, first_name=JO.first, last_name=JO.last)
    lms = Brightspace([JO, NAMESAKE], "sample")
    lms.hand_in(NAMESAKE, {"a.ipynb": worked(course, 1)})
    collect(course, lms.download())
    grade(course, {JO.login: "right"}, written=3)
    assert "could be any of" in fill(lms.grade_file().decode(), fails=True)


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_any_gradebook_serves_as_the_class_list_and_is_remembered(course, kind):
    al, cy = Learner("Al", "Bo", 51003, "ab3"), Learner("Cy", "Di", 51004, "cd4")
    lms = kind([JO, al, cy], "Hybrid 1")
    Path("class.csv").write_bytes(lms.grade_file())
    for each, options in [(al, ["--roster", "class.csv"]), (cy, [])]:
        lms.hand_in(each, {"a.ipynb": worked(course, each.login)})
        collect(course, lms.download(), *options)
    assert sorted(row[:2] for row in roster(course).values()) == [("Al", "Bo"), ("Cy", "Di")]
    folders = submitted_folders(course, "sample").values()
    known = [{e.partition("@")[0] for e in read_receipt(folder).other_ids} for folder in folders]
    assert [each & {"ab3", "cd4", JO.login} for each in known] == [{"ab3"}, {"cd4"}]
    Path("class.csv").write_text("name\nAl Bo\n", encoding="utf-8")
    assert "lists nobody" in collect(course, lms.download(), "--roster", "class.csv", fails=True)
