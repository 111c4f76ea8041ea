"""A mark given by hand, or held back, has one state in every place that shows it."""

import errno
import html
import re
from pathlib import Path

import pytest
from filelock import FileLock
from nbformat.v4 import new_markdown_cell

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.course.report import write_report
from priorkit.errors import PriorkitError
from tests.course import school
from tests.course.classroom import (
    cell_of,
    classroom,
    forget_plugin,
    graded_cell,
    with_cell,
    without,
)

WRONG = "def double(x):\n    return x + 2"
NEEDS_MODULE = "import twice_over\ndef double(x):\n    return twice_over.twice(x)"
ESSAYS = ("written-why", "second", "third")


def more_essays(folder, notebook):
    for label in ESSAYS[1:]:
        notebook.cells.append(new_markdown_cell(f"Explain the {label}.", id=f"ask-{label}"))
        notebook.cells.append(graded_cell(label, "A model.", 5, True, new_markdown_cell))


def essays(room, why="Because.", second="Two.", third="Three.", **answers):
    """Out of 25: 12 for the exercises, and 3, 5 and 5. None leaves an essay untouched."""
    notebook = room.worked(why=why, **answers)
    for label, text in (("second", second), ("third", third)):
        if text is not None:
            cell_of(notebook, label).source = text
    return notebook


def mark(student, cell, score, **more):
    school.mark(Course.here(), student, cell, score, "trio", **more)


def mark_essays(student):
    for cell, score in zip(ESSAYS, (2, 4, 4), strict=True):
        mark(student, cell, score)


def export(*options):
    return school.exported(*options, assignment="trio")


def scores(*options):
    return {who: (row["score"], row["status"]) for who, row in export(*options)[0].items()}


def flagged(room, student):
    return [cell for cell, flag in room.grades(student, "needs_manual_grade").items() if flag]


def said(page):
    body = page.partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<.*?>", " ", body, flags=re.DOTALL)).split())


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("by-hand"), edit=more_essays) as room:
        room.hand_in("ada", essays(room))
        room.hand_in("bo", essays(room, double=WRONG))
        room.hand_in("cy", without(essays(room), "third"))
        room.hand_in("di", essays(room, double=NEEDS_MODULE))
        room.grade()
        yield room


@pytest.fixture
def room(graded, tmp_path, monkeypatch):
    room = graded.copy(tmp_path / "course")
    monkeypatch.chdir(room.root)
    return room


def test_only_the_answers_that_changed_are_held_until_they_are_settled(room):
    mark_essays("ada")
    room.hand_in("ada", essays(room, second="Two, rewritten.", third=None))
    room.grade(students=["ada"])
    text = room.grade(students=["ada"], force=True).text()
    rows, told = export("--unmarked-as-zero")
    assert flagged(room, "ada") == ["second", "third"]
    assert [rows["ada"][c] for c in ("score", "status", "why", "third")] == ["", "held", "2", ""]
    report = write_report(room.course, "trio").read_text(encoding="utf-8")
    for screen in (text, told, said(report), said(room.page("ada"))):
        assert "second was given for an earlier version, and the answer has changed" in screen
        assert "third was given for an earlier version, and the answer is now blank" in screen
        assert "written-why was" not in screen
    assert "press Resolve" in text and "press Resolve" in told
    assert room.total("ada") == "14 of 25 so far, not final"

    mark("ada", "second", 4)
    room.hand_in("ada", essays(room, second="Two, rewritten."))
    assert "Held back" not in room.grade(students=["ada"]).text()
    assert scores()["ada"] == ("22", "marked")
    assert room.total("ada") == "22 of 25" and "earlier" not in room.page("ada")


def test_an_overruled_mark_is_shown_once_as_the_instructors(room):
    assert "0 of 4 A common slip Doubling multiplies" in said(room.page("bo"))
    mark("bo", "check-double", 4)
    mark("bo", "check-halve", 1.5, extra=1)
    write_report(room.course, "trio")
    page = said(room.page("bo"))
    assert set(re.findall(r"([\d.]+) of 4", page)) == {"4", "2.5"}
    assert "4 of 4 Marked by your instructor" in page
    assert "2.5 of 4 Marked by your instructor That includes 1 of extra credit." in page
    assert "Doubling" not in page and "✗" not in page


def test_a_missing_mark_is_no_zero_and_its_notice_goes_once_it_is_given(room):
    page = said(room.page("cy"))
    assert "third not marked yet" in page and "0 of 5" not in page
    assert scores("--unmarked-as-zero")["cy"] == ("", "held")
    assert "no answer was found" in export()[1]
    mark_essays("cy")
    rows, told = export()
    report = write_report(room.course, "trio").read_text(encoding="utf-8")
    assert rows["cy"]["score"] == "22" and room.total("cy") == "22 of 25"
    for screen in (told, report, room.page("cy"), room.grade().text()):
        assert "no answer was found" not in screen


def test_a_mark_given_by_a_script_is_final(room):
    with room.course.gradebook() as gradebook:
        for cell in ESSAYS:
            gradebook.find_grade(cell, "trio", "trio", "ada").manual_score = 1
        gradebook.db.commit()
    assert scores()["ada"] == ("15", "marked")
    assert flagged(room, "ada") == []


def test_installing_a_missing_module_clears_its_holds(room):
    mark_essays("di")
    rows, told = export("--unmarked-as-zero")
    assert (rows["di"]["score"], rows["di"]["status"]) == ("", "held")
    for screen in (told, room.page("di"), write_report(room.course, "trio").read_text("utf-8")):
        assert "the module twice_over is not installed" in screen
    assert "check-double" in told and "0 of 4" not in room.page("di")
    module = room.site / "twice_over.py"
    module.write_text("def twice(x):\n    return 2 * x\n")
    try:
        summary = room.grade()
    finally:
        module.unlink()
    assert "ada" not in summary.graded and "di: check-double went from 0 to 4." in summary.text()
    assert scores()["di"] == ("22", "marked")


def test_a_regrade_lists_the_marks_that_it_changes_even_after_an_interruption(room, monkeypatch):
    def fails_for_bo(path, text, write=files.write_text):
        if path.suffix == ".html" and "bo" in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, text)

    mark("bo", "check-halve", 3)
    plugin = room.site / "priorkit_trio.py"
    before = plugin.read_text()
    plugin.write_text(before.replace("x / 2", "x / 3"))
    forget_plugin()
    try:
        with monkeypatch.context() as patch, pytest.raises(PriorkitError, match="No space"):
            patch.setattr(files, "write_text", fails_for_bo)
            room.grade(students=["ada", "bo"], jobs=1)
        assert scores("--unmarked-as-zero")["bo"] == ("", "not graded")
        text = room.grade(students=["ada", "bo"]).text()
        again = room.grade(students=["ada", "bo"]).text()
    finally:
        plugin.write_text(before)
        forget_plugin()
    assert "ada: check-halve went from 4 to 0." in text and "ada: check-halve" not in again
    assert "bo: The automatic mark for check-halve went from 4 to 0 after it was" in again


@pytest.mark.sweep
def test_a_misplaced_essay_is_looked_at_again_when_it_may_have_changed(room):
    def misplaced(text):
        return with_cell(essays(room, second=None), "third", new_markdown_cell(text))

    room.hand_in("ada", misplaced("My second answer is that the prior is worth twenty flips."))
    room.grade(students=["ada"])
    mark_essays("ada")
    room.hand_in("ada", "2027-03-01 14:00:00 UTC", "timestamp.txt")
    room.grade(students=["ada"])
    assert scores()["ada"] == ("22", "marked")
    room.hand_in("ada", misplaced("My second answer is that I have changed my mind entirely."))
    room.grade(students=["ada"])
    assert "second" in flagged(room, "ada") and "written-why" not in flagged(room, "ada")


def test_a_read_only_course_reports_and_exports(room, tmp_path, monkeypatch):
    def refusing(method):
        def call(path, *arguments, **options):
            if Path(getattr(path, "lock_file", path)).resolve().is_relative_to(room.root):
                raise PermissionError(errno.EACCES, "Permission denied")
            return method(path, *arguments, **options)

        return call

    mark_essays("ada")
    (out := tmp_path / "marks.csv").write_text("older marks")
    before = school.tree(room.root)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(FileLock, "acquire", refusing(FileLock.acquire))
    monkeypatch.setattr(Path, "mkdir", refusing(Path.mkdir))
    told = school.run("export", "trio", "--out", out)
    assert "The feedback of ada shows earlier marks" in told
    assert ",22,25,marked," in out.read_text()
    assert [path.read_text() for path in tmp_path.glob("marks-*.csv")] == ["older marks"]
    report = write_report(room.course, "trio")
    assert report.is_relative_to(tmp_path) and "shows earlier marks" in report.read_text("utf-8")
    assert school.tree(room.root) == before


def test_an_id_too_long_to_file_costs_nobody_else(room):
    ids = ["a" * 250, "é" * 127]
    for student in (*ids, "zo"):
        room.hand_in(student, essays(room))
    summary = room.grade()
    assert summary.graded == ("zo",)
    rows, told = export()
    for student in ids:
        assert f"{student} is longer than 240 bytes" in summary.text()
        assert rows[student]["status"] == "not graded" and f"{student}: The folder's name" in told
    assert "longer than 240 bytes" in write_report(room.course, "trio").read_text("utf-8")
