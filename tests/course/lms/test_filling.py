"""`export --into`: whose row, which column, and every other byte left alone."""

import csv
import io
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from priorkit.course.lms.csv_file import DELIMITERS, Table
from tests.course.school import collect, grade, mark, run, worked

# Each template is the file before, with its braces empty, and after, with the marks in them.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Notes,Resample (8),Sample (9),Current Score
,,,,,,,Manual Posting,
    Points Possible,,,,,,5.00,20.00,(read only)
"Doe, Jane",102,007,jd2,A,"two
lines, ""quoted"" ",4.50,{1},90.00
"Doe, Jane",101,008,jd1,A,=1+1,EX,{0},
"García, José",103,009,jg,B,,,EX,
"Ng, Al",104,010,an,B,,1.00,3.00,20.00
"Student, Test",999,,,B,,,,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",\
"Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 12","Jane Doe",j2@example.org,Submitted,{1},20.00,Yes,"Monday, 1 March 2027",-,
"Participant 11","Jane Doe",j1@example.org,Submitted,{0},20.00,Yes,"Monday, 1 March 2027",-,
"Participant 19","Al Ng",al@example.org,"No submission",,20.00,Yes,-,-,
"""
GERMAN = """\
ID;Vollständiger Name;Matrikelnummer;Status;Gruppe;Bewertung;Bestwertung;\
Bewertung kann geändert werden
Teilnehmer/in11;Jane Doe;00123;Abgegeben;;{0};20,00;Ja
Teilnehmer/in12;Jane Doe;00124;Abgegeben;;{1};20,00;Ja
"""
JAPANESE = """\
ID,氏名,ステータス,評点,最大評点,評点を変更できます。
参加者12,Jane Doe,提出済み,{1},20.00,Yes
参加者11,Jane Doe,提出済み,{0},20.00,Yes
"""
BLIND = """\
Identifiant,Statut,Note,Note maximale,La note peut être modifiée
Participant11,Remis,{0},"20,00",Oui
Participant12,Remis,{1},"20,00",Oui
"""
POINTS, COMMAS = ("20.00", "5.71"), ("20,00", "5,71")  # 7 of 7, and 2 of 7


def graded(course, first, second, **others):
    """The first student has 7 of 7 and the second 2 of 7."""
    names = {first[0]: first[1], second[0]: second[1], **others}
    collect(course, {file: worked(course, file) for file in names.values()})
    grade(course, {first[0]: "right"}, written=3)
    grade(course, {second[0]: "takes_the_mode"}, written=1)


@pytest.fixture
def from_canvas(course):
    others = {"garcía-103": "garcía_103_9003_a.ipynb", "ng-104": "ng_104_9004_a.ipynb"}
    others["gone-105"] = "gone_105_9005_a.ipynb"
    janes = [(f"doejane-{n}", f"doejane_{n}_9{n}_a.ipynb") for n in (101, 102)]
    graded(course, *janes, **others)
    grade(course, {"garcía-103": "right", "ng-104": "grader-error", "gone-105": "right"}, written=3)


def moodle_class(course, name):
    ids = [(n, f"{name.lower().replace(' ', '-')}-{n}") for n in (11, 12)]
    graded(course, *[(who, f"{name}_{n}_assignsubmission_file/a.ipynb") for n, who in ids])


def fill(text, *options, fails=False, encoding="utf-8"):
    Path("lms.csv").write_bytes(text.encode(encoding))
    Path("out.csv").unlink(missing_ok=True)
    said = run("export", "sample", "--into", "lms.csv", "--out", "out.csv", *options, fails=fails)
    assert Path("lms.csv").read_bytes() == text.encode(encoding)
    assert Path("out.csv").exists() != fails
    return said


def assert_filled(template, marks, *options, encoding="utf-8"):
    said = fill(template.format("", ""), *options, encoding=encoding)
    assert Path("out.csv").read_bytes() == template.format(*marks).encode(encoding)
    return said


def as_saved(template):
    """The ways in which a spreadsheet saves a file again, and the marks that suit each."""
    yield template, POINTS
    yield "\ufeff" + template.replace("\n", "\r\n"), POINTS
    yield template.replace("\n", "\r"), POINTS
    yield template.rstrip("\n"), POINTS
    yield template.replace(",", ";").replace(".", ","), COMMAS
    yield template.replace(".00", ""), ("20", "5.71")
    yield template.replace(",", ";").replace(".00", "").replace(".50", ""), ("20", "5,71")
    yield template + "\n,,,\n", POINTS
    yield template.upper(), POINTS


def test_canvas(from_canvas):
    for template, marks in as_saved(CANVAS):
        said = assert_filled(template, marks)
    assert "gone-105: no row has the Canvas id 105" in said
    assert "ng-104: The file still shows 3.00" in said
    assert "STUDENT, TEST" in said
    assert_filled(CANVAS, POINTS, encoding="cp1252")
    split = "LastName,FirstName,ID,Section,sample (9)\n Points Possible,,,,7\nDoe,Jane,101,A,{}\n"
    assert_filled(split, ["7"])
    assert_filled(split.replace("101", "101.0").replace(",7\n", ',"1,400.00"\n'), ["1400.00"])


def test_moodle(course):
    moodle_class(course, "Jane Doe")
    tabs = MOODLE.replace(",", "\t"), POINTS
    for template, marks in [*as_saved(MOODLE), tabs, (GERMAN, COMMAS), (JAPANESE, POINTS)]:
        assert_filled(template, marks)
    assert_filled(GERMAN, COMMAS, encoding="cp1252")
    assert_filled(GERMAN.replace("Jane Doe", "???"), COMMAS)
    assert_filled(
        MOODLE.replace('"Full name",', "").replace('"Jane Doe",', "").replace('"Al Ng",', ""),
        POINTS,
    )
    fill(GERMAN.format("20,00", "20,00"))
    assert Path("out.csv").read_text(encoding="utf-8") == GERMAN.format(*COMMAS)
    mark(course, "jane-doe-11", "written-sample_why", 3, extra=1)
    assert "Cut to the maximum" in assert_filled(MOODLE, POINTS)


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def saved_with(text, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(cells(text))
    return saved.getvalue()


@pytest.mark.parametrize("above", ["", "Marks for March,,\n\n", "sep=,\n", ",,\n"])
def test_canvas_gets_its_header_first_and_commas(from_canvas, above):
    for delimiter in ",\t|":
        said = fill(above + saved_with(CANVAS.format("", ""), delimiter))
        assert cells(Path("out.csv").read_text(encoding="utf-8")) == cells(CANVAS.format(*POINTS))
        assert ("above the header are left out" in said) == bool(above)
        assert ("separated by commas" in said) == (delimiter != ",")
        assert "will reject" not in said


def test_canvas_gets_commas_where_it_would_not_see_the_semicolons(from_canvas):
    ragged = CANVAS.replace(",,,,,,,Manual Posting,", "")
    fill(saved_with(ragged.format("", ""), ";"))
    assert cells(Path("out.csv").read_text(encoding="utf-8")) == cells(ragged.format(*POINTS))


def test_columns_that_the_lms_needs_are_asked_for(from_canvas):
    assert "Canvas will reject" in assert_filled(CANVAS.replace("Section", "Class"), POINTS)


def test_moodle_gets_its_header_first_and_is_told_the_separator(course):
    moodle_class(course, "Jane Doe")
    said = fill("sep=;\n" + saved_with(MOODLE.format("", ""), ";"))
    assert Path("out.csv").read_bytes() == saved_with(MOODLE.format(*POINTS), ";").encode()
    assert "choose the separator Semicolon" in said
    said = assert_filled(MOODLE.replace("Last modified (grade)", "When"), POINTS)
    assert "a column headed 'Last modified (grade)'" in said


def test_moodle_in_another_language_is_told_which_box_to_tick(course):
    moodle_class(course, "Jane Doe")
    assert "Allow updating records" in assert_filled(GERMAN, COMMAS)
    assert "Allow updating records" not in assert_filled(MOODLE, POINTS)


@pytest.mark.parametrize(
    ("template", "marks", "before", "after", "heading"),
    [
        (MOODLE, POINTS, "Submitted,{0}", "Submitted - 3 days 2 hours late,{0}", "Late or"),
        (MOODLE, POINTS, "Submitted,{0}", "Draft (not submitted) - Graded,{0}", "Not handed in"),
        (MOODLE, POINTS, "{0},20.00,Yes", "{0},20.00,No", "Locked"),
        (GERMAN, COMMAS, "00123;Abgegeben", "00123;Abgegeben - 5 Minuten zu spät", "Late or"),
        (GERMAN, COMMAS, "00123;Abgegeben", "00123;Entwurf (nicht abgegeben)", "Not handed in"),
        (GERMAN, COMMAS, "{0};20,00;Ja", "{0};20,00;Nein", "Locked"),
    ],
)
def test_late_draft_and_locked_rows_are_listed(course, template, marks, before, after, heading):
    moodle_class(course, "Jane Doe")
    assert heading not in assert_filled(template, marks)
    said = assert_filled(template.replace(before, after), marks)
    assert re.search(rf"{heading}.* \(1\):\n  Jane Doe \(line [23]\)", said)


def test_a_late_policy_that_cannot_act_says_so(course):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    moodle_class(course, "Jane Doe")
    assert "cannot act, as sample has no due date" in assert_filled(MOODLE, POINTS)
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("sample", duedate="2027-03-01 12:00:00")
    assert "cannot act on jane-doe-11, jane-doe-12" in assert_filled(MOODLE, POINTS)
    said = collect(course, {"al_101_9001_a.ipynb": worked(course, 1)})
    assert "cannot act on jane-doe-11, jane-doe-12," in said


def test_a_maximum_other_than_the_files(course):
    moodle_class(course, "Jane Doe")
    assert "is out of 20" in fill(MOODLE.format("", ""), "--out-of", "200", fails=True)
    assert "show them as out of 20" in assert_filled(MOODLE, ("7.00", "2.00"), "--out-of", "7")
    assert_filled(MOODLE.replace("20.00", "20.000"), POINTS)


def test_moodle_under_anonymous_marking(course):
    moodle_class(course, "Participant")
    assert_filled(BLIND, ('"20,00"', '"5,71"'))
    assert_filled(MOODLE, POINTS)


def test_moodle_ids_of_another_assignment_or_of_groups_match_nobody(course):
    moodle_class(course, "Blue Team")
    assert "participant 11 is Jane Doe" in fill(MOODLE.format("", ""), fails=True)
    assert "participant 11 is" in fill(
        GERMAN.replace("Jane Doe", "").replace(";;{", ";Blue Team;{").format("", ""), fails=True
    )
    other = MOODLE.format("", "").replace("Participant 1", "Participant 4")
    assert "differ between assignments" in fill(other.replace("Jane Doe", "Blue Team"), fails=True)


@pytest.mark.parametrize(
    ("name", "row", "classmate", "is_hers"),
    [
        ("doejane", "Jane Doe", "Roe, Jo", True),
        ("doejane", "Roe, Jane Ann", "Roe, Jo", True),
        ("müllerjürgen", "Mueller, Jurgen", "Roe, Jo", True),
        ("王伟", "?, ?", "Roe, Jo", True),
        ("alicetan", "Li, Ce", "Roe, Jo", False),
        ("blueteam", "Doe, Jane", "Roe, Jo", False),
        ("doejane", "Roe, Jane", "Doe, Jane", False),
        ("doe", "Doe, Jane", "Doe_102", False),
        ("agent", "?, ?", "Agent_102", False),
    ],
)
def test_a_canvas_id_is_not_enough_if_the_name_is_anothers(course, name, row, classmate, is_hers):
    graded(course, ("ng-101", "ng_101_9001_a.ipynb"), (f"{name}-102", f"{name}_102_9002_a.ipynb"))
    template = (
        "Student,ID,sample (9)\n Points Possible,,7\nAl Ng,101,{}\n"
        f'"{row}",102,{{}}\n"{classmate}",103,\n'
    )
    said = assert_filled(template, ["7", "2" if is_hers else ""])
    assert (f"Canvas id 102 is {row} (line 4) here, but {name!r}" in said) != is_hers


@pytest.mark.parametrize(("student", "lms_id"), [("104", None), ("roe", "104")])
def test_a_number_on_the_roster_is_not_enough_if_the_name_is_anothers(course, student, lms_id):
    with course.gradebook() as gradebook:
        gradebook.add_student("jd1", first_name="Jane", last_name="Doe", lms_user_id="101")
        gradebook.add_student(student, first_name="Jo", last_name="Roe", lms_user_id=lms_id)
    graded(course, ("jd1", "jd1.ipynb"), (student, f"{student}.ipynb"))
    said = assert_filled(CANVAS, [POINTS[0], ""])
    assert "Canvas id 104 is Ng, Al (line 8) here, but 'Jo Roe' handed in" in said


def test_moodle_gives_no_mark_to_a_classmate_who_shares_a_first_name(course):
    moodle_class(course, "Jane Doe")
    template = MOODLE.replace('12","Jane Doe', '12","Jane Roe')
    assert "participant 12 is Jane Roe" in assert_filled(template, [POINTS[0], ""])


def test_canvas_anonymity_lifted_after_marking(course):
    hidden = {"anon_aB3dE": "anon_aB3dE_9001_a.ipynb", "anon_Zz9Qp": "LATE_anon_Zz9Qp_9002_a.ipynb"}
    graded(course, *hidden.items())
    assert "collected anonymously" in fill(CANVAS.format("", ""), fails=True)
    shown = ["doejane_101_9001_a.ipynb", "doejane_LATE_102_9002_a.ipynb"]
    files = {new: worked(course, old) for new, old in zip(shown, hidden.values(), strict=True)}
    assert "2 unchanged" in collect(course, files, day=2)
    assert_filled(CANVAS, POINTS)


def test_students_from_a_folder_match_by_login_or_by_a_name_that_is_theirs_alone(course):
    graded(course, ("JD1", "JD1.ipynb"), ("7", "7.ipynb"))
    assert_filled(CANVAS, POINTS)
    collect(course, {"Al Ng.ipynb": worked(course, 1), "Jane Doe.ipynb": worked(course, 2)})
    grade(course, {"al-ng": "right", "jane-doe": "blank"}, written=0)
    said = fill(CANVAS.format("", ""))
    expected = CANVAS.format(*POINTS).replace("3.00", "11.43")
    assert Path("out.csv").read_text(encoding="utf-8") == expected
    assert "Matched by name alone (1):\n  Al Ng (al-ng): Ng, Al (line 8)" in said
    assert "3.00 is now 11.43" in said
    assert "(jane-doe): could be any of Doe, Jane (line 4), Doe, Jane (line 6)" in said

    collect(course, {"an.ipynb": worked(course, 3)})
    assert "line 8 fits each of al-ng, an" in assert_filled(CANVAS, POINTS)


def test_choosing_the_column(from_canvas):
    two = CANVAS.replace("Resample", "Sample quiz").replace("Sample (9)", "Sample priors (9)")
    two = two.replace("1.00,3.00", "1.00,")
    said = fill(two.format("", ""), fails=True)
    assert "More than one column" in said
    assert "Sample quiz (8)\n  Sample priors (9)" in said
    for choice in ["9", "sample priors", "Sample priors (9)"]:
        assert_filled(two, POINTS, "--column", choice)
    assert_filled(two.replace("Sample priors", "A sample"), POINTS)
    assert_filled(two.replace("Sample quiz", "Resample"), POINTS)
    assert "No column is named" in fill(two, "--column", "ID", fails=True)
    only = "Student,ID,Section,Week 1 (9)\n Points Possible,,,7\nDoe,101,A,{}\n"
    assert_filled(only, ["7"])
    assert "No column is named" in fill(only.format(5), fails=True)


@pytest.mark.parametrize("held", ["12.50", "B+", "complete"])
def test_a_column_that_only_resembles_the_assignment_is_not_written_over(from_canvas, held):
    quiz = (
        "Student,ID,Section,Sample Quiz (8),Homework (9)\n Points Possible,,,7,7\nDoe,101,A,{},\n"
    )
    assert "'Sample Quiz (8)' already holds marks" in fill(quiz.format(held), fails=True)
    fill(quiz.format(held), "--column", "8")
    assert Path("out.csv").read_text(encoding="utf-8") == quiz.format(7)


def test_a_doubtful_file_is_refused_with_the_cause(from_canvas):
    clean = CANVAS.format("", "")
    for before, after, cause in [
        ("5.00,20.00", "5.00,0.00", "not a positive number"),
        ("5.00,20.00", "5.00,1.000", "decimals or thousands"),
        ("    Points Possible,,,,,,5.00,20.00,(read only)\n", "", "is missing"),
        (",104,", ",1.04E+13,", "Line 8: a spreadsheet has shortened the ID"),
        ("jd1,A,", "jd1,A, and B,", "Line 6 has 10 cells"),
        ("Student,ID", "Name,Number", "neither a Canvas gradebook"),
    ]:
        assert cause in fill(clean.replace(before, after), fails=True)
    assert "CSV UTF-8" in fill("PK\x03\x04\0\0", fails=True)
    assert "collected from Canvas" in fill(MOODLE.format("", ""), fails=True)
    assert "on a scale" in fill(MOODLE.replace('"Maximum Grade"', "Scale"), fails=True)
    assert_filled(CANVAS.replace("5.00,20.00", "5.00,"), ("20", "5.71"), "--out-of", "20")


@pytest.mark.parametrize("options", [("--into", "lms.csv"), ()])
def test_a_file_that_is_written_over_is_kept(course, from_canvas, options):
    Path("lms.csv").write_text(CANVAS.format("", ""), encoding="utf-8")
    before = Path("lms.csv").read_bytes()
    said = run("export", "sample", "--out", "lms.csv", *options)
    (kept,) = (course.state / "replaced").glob("lms-*.csv")
    assert kept.read_bytes() == before != Path("lms.csv").read_bytes()
    assert kept.name in said


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text('a1 ",;\t|\r\n\ufeffé'), st.sampled_from(DELIMITERS))
def test_any_text_survives_parsing(text, delimiter):
    assert Table.parse(text, delimiter).with_cells({}) == text
