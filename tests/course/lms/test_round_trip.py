"""From each LMS's download to what each student then sees there."""

import io
import json
import re
import zipfile
from pathlib import Path

import nbformat
import pytest

from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, solution_code
from priorkit.course.submissions.folders import submitted_folders
from priorkit.registry import installed
from tests.course.lms.simulated import (
    Blackboard,
    Brightspace,
    Canvas,
    Group,
    Learner,
    Moodle,
    table,
)
from tests.course.school import collect, exported, mark, run

# Each name would mislead some LMS if it were written into a file's name as it is.
LEARNERS = [
    Learner("Jo", "Ng", 4101, "jo_ng"),
    Learner("4101", "Agent_4103", 4102, "0042"),
    Learner("LATE", "Anon", 4103, "42"),
    Learner(".Zoë - Ann", "O'Brien_301_assignsubmission_file", 4104, "zob"),
    Learner("明", "李", 4105, "li"),
    Learner("Una", "Unmarked", 4106, "una"),
    Learner("Abe", "Absent", 4107, "abe"),
]
COMMENT = 'Is "x < 1", <b>really</b>?\n=SUM(A1); yes'


def notebook(course, author):
    release = files.read_notebook(course.root / "release/sample/sample.ipynb")
    code = solution_code(installed().exercise("sample_mean"))
    return nbformat.writes(answered(release, {"sample_mean": code, "sample_why": f"By:{author}:"}))


def authors(data):
    return set(re.findall(r"By:(\w+):", data.decode() if isinstance(data, bytes) else data))


def graded(course, lms, marks, *options):
    """`marks` are the written answers', by author. Returns each author's student id."""
    collect(course, lms.download(), *options)
    run("grade", "sample", "--unconfined")
    ids = {
        author: student
        for student, folder in submitted_folders(course, "sample").items()
        for path in folder.glob("*.ipynb")
        for author in authors(path.read_bytes())
    }
    for author, score in marks.items():
        mark(course, ids[author], "written-sample_why", score)
    return ids


def comment(course, student, text):
    with course.gradebook() as gradebook:
        gradebook.find_comment(
            "written-sample_why", "sample", "sample", student
        ).manual_comment = text
        gradebook.db.commit()


def send_back(lms, *options):
    Path("lms.csv").write_bytes(lms.grade_file())
    feedback = [] if isinstance(lms, Blackboard) else ["--feedback", "feedback.zip"]
    said = run("export", "sample", "--into", "lms.csv", "--out", "out.csv", *feedback, *options)
    lms.upload_marks(Path("out.csv"))
    if feedback:
        lms.upload_feedback("feedback.zip")
    assert lms.ignored == []
    return said


def seen(lms):
    """Whose work is in the feedback that each learner has."""
    return {login: authors(b"".join(got.values())) for login, got in lms.returned.items()}


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_each_student_gets_their_own_mark_and_feedback(course, kind):
    lms = kind(LEARNERS, "Week_1 sample", out_of=70)
    for each in LEARNERS[:-1]:
        lms.hand_in(each, {"my work.ipynb": notebook(course, each.login), "plot.png": b"png"})
    written = {each.login: number / 2 for number, each in enumerate(LEARNERS[:5])}
    ids = graded(course, lms, written)
    comment(course, ids["jo_ng"], COMMENT)
    lms.comments["jo_ng"] = lms.comments["li"] = "Typed in the LMS."
    said = send_back(lms)

    assert lms.marks == {login: 10 * (4 + score) for login, score in written.items()}
    assert re.search(r"unmarked \(1\).*\n  .*[Uu]na", said)
    assert f"Upload out.csv to {kind.__name__}" in said
    if kind is not Blackboard:
        assert seen(lms) == {login: {login} for login in written}
        assert "The zip leaves out 1 submission" in said
        assert f"Upload feedback.zip to {kind.__name__}" in said
        ((name, data),) = lms.returned["jo_ng"].items()
        assert b"really" in data
        assert name == ("my work.ipynb" if kind is Canvas else "feedback-sample.html")
    if kind is Canvas:
        nbformat.validate(json.loads(data))
        assert "Jo Ng" in data.decode()
    if kind in (Moodle, Blackboard):
        assert lms.comments["jo_ng"].startswith("Typed in the LMS.<p>")
        escaped = "Is &quot;x &lt; 1&quot;, &lt;b&gt;really&lt;/b&gt;?<br>=SUM(A1); yes</p>"
        assert lms.comments["jo_ng"].endswith(escaped)
        assert lms.comments["li"].startswith("Typed in the LMS.")
        comment(course, ids["jo_ng"], "Second thoughts.")
        send_back(lms)
        assert lms.comments["jo_ng"].count("Typed in") == lms.comments["jo_ng"].count("Second") == 1
        assert "really" not in lms.comments["jo_ng"]
    if kind is Blackboard:
        assert "Total: 4 of 7.</p>" in lms.comments["jo_ng"]
        assert f"<p>{installed().task('sample_why').title}: 0 of 3." in lms.comments["jo_ng"]
        assert "takes no zip" in run("export", "sample", "--feedback", "f.zip", fails=True)
        assert "6 unchanged" in collect(course, lms.download(), day=2)


def test_comments_reach_the_plain_csv(course):
    lms = Canvas(LEARNERS, "sample")
    lms.hand_in(LEARNERS[0], {"a.ipynb": notebook(course, "jo")})
    comment(course, graded(course, lms, {})["jo"], COMMENT)
    assert exported()[0]["ngjo-4101"]["comments"].endswith(" ".join(COMMENT.split()))
    said = run("export", "sample", "--out", "new.csv", "--feedback", "f.zip", fails=True)
    assert "Nobody's feedback can be returned yet" in said
    assert not Path("new.csv").exists()
    assert not Path("f.zip").exists()


def test_canvas_replies_to_whatever_is_there_now(course):
    jo, agent, anon, _, li = LEARNERS[:5]
    lms, packed = Canvas(LEARNERS, "sample"), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.ipynb", notebook(course, agent.login))
    lms.hand_in(agent, {"all.zip": packed.getvalue()})
    for each in (jo, anon):
        lms.hand_in(each, {"a.ipynb": notebook(course, each.login)})
    lms.anonymous = True
    collect(course, lms.download())
    collect(course, {"li.ipynb": notebook(course, li.login)})
    lms.hand_in(jo, {"a.ipynb": notebook(course, jo.login)})
    lms.hand_in(anon, {"a.pdf": b"%PDF"})
    ids = graded(course, lms, {each.login: 3 for each in (jo, agent, anon, li)})

    Path("feedback.zip").write_bytes(b"Something else")
    said = run("export", "sample", "--feedback", "feedback.zip")
    lms.upload_feedback("feedback.zip")
    assert lms.ignored == []
    inner = zipfile.ZipFile(io.BytesIO(lms.returned.pop(agent.login)["all.zip"]))
    assert authors(inner.read("feedback-sample.ipynb")) == {agent.login}
    assert seen(lms) == {jo.login: {jo.login}, anon.login: {anon.login}}
    assert "li: the work did not come through Canvas" in said
    assert re.search(r"must be changed to end in .ipynb \(1\):\n.*: a.pdf", said)
    assert [path.read_bytes() for path in course.state.glob("replaced/*.zip")] == [
        b"Something else"
    ]

    run("export", "sample", "--feedback", "feedback.zip", "--student", ids[jo.login])
    assert len(zipfile.ZipFile("feedback.zip").namelist()) == 1


TEAMS = [
    Group("Team Alder", 41, tuple(LEARNERS[:2])),
    Group("Team Birch", 42, tuple(LEARNERS[3:6])),
]


def write_groups(teams):
    rows = [[team.name, each.name, each.email] for team in teams for each in team.members]
    Path("groups.csv").write_text(table([["Group", "Name", "Email"], *rows]), encoding="utf-8")
    return "--groups", "groups.csv"


@pytest.mark.parametrize("kind", [Canvas, Moodle, Blackboard, Brightspace])
def test_group_work_reaches_every_member(course, kind):
    lms = kind(LEARNERS, "sample", out_of=7)
    for team in TEAMS:
        lms.hand_in(team, {"a.ipynb": notebook(course, team.number)})
    graded(course, lms, {"41": 1, "42": 2}, *write_groups(TEAMS))
    send_back(lms)
    team_of = {each.login: team.number for team in TEAMS for each in team.members}
    assert lms.marks == {login: team - 36 for login, team in team_of.items()}
    if kind is not Blackboard:
        assert seen(lms) == {login: {str(team)} for login, team in team_of.items()}


def test_moodle_never_gets_a_groups_id_that_is_also_a_students(course):
    lms = Moodle(LEARNERS, "sample")
    teams = [TEAMS[0], Group("Team Birch", lms.participant(LEARNERS[-1]), TEAMS[1].members)]
    for team in teams:
        lms.hand_in(team, {"a.ipynb": notebook(course, team.number)})
    graded(course, lms, {str(team.number): 1 for team in teams}, *write_groups(teams))
    assert "--into" in run("export", "sample", "--feedback", "feedback.zip", fails=True)
    assert "may take the group's id, 306, for a student's" in send_back(lms)
    lms.knows_groups = False
    lms.upload_feedback("feedback.zip")
    assert "abe" not in lms.returned


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_one_member_uploads_for_the_group(course, kind):
    lms = kind(LEARNERS, "sample", out_of=7)
    lms.hand_in(LEARNERS[0], {"a.ipynb": notebook(course, "41")})
    graded(course, lms, {"41": 1}, *write_groups(TEAMS))
    said = send_back(lms)
    assert lms.marks == {"jo_ng": 5, "0042": 5}
    assert seen(lms) == {login: {"41"} for login in (lms.marks if kind is Moodle else ["jo_ng"])}
    assert ("a teammate uploaded the work to Canvas" in said) == (kind is Canvas)
