"""The file of groups as people write it, and group work that was first collected without one."""

from pathlib import Path

import pytest

from priorkit.course.lms.collect.groups_file import read_groups
from priorkit.errors import PriorkitError
from tests.course.school import add_assignment, collect, exported, grade, roster, worked

GROUPS = "group,name,id\nProject Group 1,Tamsin Quill,4101\nProject Group 1,Émile Okoro,4102\n"


def read(text, tmp_path):
    (tmp_path / "groups.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    groups = read_groups(tmp_path / "groups.csv").members
    return {group: [each.label for each in groups[group]] for group in groups if group}


@pytest.mark.parametrize(
    "text",
    [
        "group,student\nA,Al Bo\nA,Cy Di\nB,Ed Fo\n",
        "Groups for March\n\nStudent;TEAM\r\nAl Bo;A\r\n\r\nCy Di;a\r\nEd Fo;B\r\nGil Ho;\r\n",
        "group,members\nA,Al Bo; Cy Di\nB,Ed Fo\n",
        "group,members\nA,Al Bo,Cy Di\nB,Ed Fo\n",
        'Team,Group members\nA,"Al Bo, Cy Di"\nB,Ed Fo\n',
        "team,member 1,member 2\nA,Al Bo,Cy Di\nB,Ed Fo,\n",
        "team,name 1,name 2\nA,Al Bo,Cy Di\nB,Ed Fo,\n",
        "First Name\tLast Name\tGroup\nAl\tBo\tA\nCy\tDi\tA\nEd\tFo\tB\n".encode("utf-16"),
        "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
        "Al Bo,1,,al,S,A,7,\nCy Di,2,,cy,S,A,7,\nEd Fo,3,,ed,S,B,8,\nAl Bo,4,,al2,S,,,\n",
        "Identifier,Full name,Status,Group,Grade\nParticipant 1,Al Bo,,A,\n"
        "Participant 2,Cy Di,,A,\nParticipant 3,Ed Fo,,B,\n",
    ],
)
def test_a_file_of_groups_as_people_write_it(text, tmp_path):
    assert read(text, tmp_path) == {"A": ["Al Bo", "Cy Di"], "B": ["Ed Fo"]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A,Al Bo\nA,Cy Di\n", "needs a header"),
        ("Team Oak,student-1\nTeam Oak,student-2\n", "needs a header"),
        ("Team 1,student-1,student-2\nTeam 2,student-3\n", "needs a header"),
        ("group,name\n", "no member"),
        ("group,name\nA,Al Bo\nB,Al Bo\n", "Line 3: Al Bo is in both 'A' and 'B'"),
        ("group,name\nA+,Al Bo\nA-,Cy Di\n", "too alike"),
        ("group,student\nA,Bo, Al\n", "Line 2 has more cells"),
        ("lab group,project group,name\nA,B,Al Bo\n", "Delete all but one"),
        ("group,name\nA,Zoë\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_file_of_groups_is_refused(text, cause, tmp_path):
    with pytest.raises(PriorkitError, match=cause):
        read(text, tmp_path)


def groups_file(text=GROUPS):
    Path("groups.csv").write_text(text, encoding="utf-8")
    return "--groups", "groups.csv"


def scores():
    return {(e["last_name"], e["group"], e["score"]) for e in exported()[0].values()}


def test_a_group_never_lends_its_name_to_a_member(course):
    add_assignment(course, "second", ["sample_mean"])
    download = {"projectgroup1_4101_9001_a.ipynb": worked(course, 1)}
    assert "These look like groups" in collect(course, download)
    grade(course, {"projectgroup1-4101": "right"}, written=3)
    alone = {"quilltamsin_4101_9002_a.ipynb": worked(course, 1, "second")}
    collect(course, alone, assignment="second")
    assert roster(course)["quilltamsin-4101"] == (None, "quilltamsin", "4101")

    assert "1 unchanged" in collect(course, download, *groups_file())
    expected = {("quilltamsin", "Project Group 1", "7"), ("Okoro", "Project Group 1", "7")}
    assert scores() == expected
    assert list(exported(assignment="second")[0]) == ["quilltamsin-4101"]
    # The groups are remembered, and Canvas may give the group another member's id.
    again = {"projectgroup1_4102_9001_a.ipynb": worked(course, 1)}
    assert "1 unchanged" in collect(course, again, day=2)
    assert scores() == expected


def test_moodles_default_group_is_collected(course):
    download = {"Default group_assignsubmission_file/a.ipynb": worked(course, 1)}
    collect(course, download, *groups_file("group,name\nDefault group,Al Bo\n"))
    grade(course, {"default-group": "right"}, written=3)
    assert scores() == {("Bo", "Default group", "7")}


def test_two_members_who_hand_in_different_work_keep_their_own_marks(course):
    download = {"al.ipynb": worked(course, 1), "bo.ipynb": worked(course, 2)}
    download |= {"di.ipynb": worked(course, 3), "ed.ipynb": worked(course, 3)}
    download["gil.ipynb"] = worked(course, 4)
    said = collect(course, download, *groups_file("team,members\nA,al;bo;cy\nB,di;ed;fay\nC,hal\n"))
    assert "A handed in different work as al, bo, so cy can get no mark" in said
    assert "marked alone: gil." in said
    assert "handed in nothing: C." in said
    grade(course, dict.fromkeys(["al", "di", "ed"], "right"), written=3)
    grade(course, {"bo": "blank", "gil": "blank"}, written=0)
    marks = {student: row["score"] for student, row in exported()[0].items()}
    assert marks == {"al": "7", "bo": "0", "di": "7", "ed": "7", "fay": "7", "gil": "0"}
    assert "".join(row["group"] for row in exported()[0].values()) == "AABBB"
