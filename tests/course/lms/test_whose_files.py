"""Canvas joins a name, two ids and a file's name with underscores, which may read two ways."""

import pytest

from tests.course.school import collect, roster, worked


def test_a_canvas_name_that_ends_in_a_number_is_told_from_a_file_that_begins_with_one(course):
    names = {
        "ng_4101_880011_hw.ipynb": "ng-4101",
        "agent_4101_4102_880012_hw.ipynb": "agent-4101-4102",
        "agent_007_LATE_4103_880013_hw.ipynb": "agent-007-4103",
        "unit_731_4104_link.html": "unit-731-4104",
        "li_4105_880014_20231234_hw.ipynb": "li-4105",
        "wu_4106_871000_880011_hw.ipynb": "wu-4106",
        "al_7_880015_990001_hw.ipynb": "al-7",
        "bo_4107_880016_text.html": "bo-4107",
    }
    collect(course, dict.fromkeys(names, b""))
    assert {student: row[2] for student, row in roster(course).items()} == {
        student: student.rpartition("-")[2] for student in names.values()
    }


def test_a_small_canvas_site_has_low_ids(course):
    collect(course, {"al_7_340_hw.ipynb": b"", "bo_12_345_2027_hw.ipynb": b""})
    assert list(roster(course)) == ["al-7", "bo-12"]


@pytest.mark.parametrize(
    ("name", "student"),
    [
        ("al_4101_640011_900123_hw.ipynb", "al-4101"),
        ("al_731_879000_880013_hw.ipynb", "al-731"),
        ("al_4101_880011_2027_hw.ipynb", "al-4101"),
        ("team_731_4101_880011_hw.ipynb", "team-731-4101"),
    ],
)
def test_a_number_in_a_files_name_is_not_taken_for_an_id(course, name, student):
    names = [name, "bo_4102_880013_hw.ipynb", "cy_4103_880014_hw.ipynb"]
    collect(course, {each: worked(course, each) for each in names})
    assert set(roster(course)) == {student, "bo-4102", "cy-4103"}
