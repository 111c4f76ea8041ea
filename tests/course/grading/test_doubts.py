"""An answer in the wrong place, or a mark below what the student's check said, is always listed."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from priorkit.registry import installed
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.judging.verdict import GroupMark, Verdict
from tests.course.classroom import RIGHT, at, cell_of, classroom, graded_cell, stripped, with_cell

ESSAY = "The prior matters less as the data grow."
LONG = f"{ESSAY} With ten tosses it still shows, and with a thousand it is all but gone."
BY_HAND = "### BEGIN SOLUTION\nplt.plot([1])\n### END SOLUTION"


def _appended(notebook, cell_id, text):
    cell_of(notebook, cell_id).source += f"\n{text}"
    return notebook


def _emptied(notebook, cell_id):
    cell_of(notebook, cell_id).source = ""
    return notebook


def _last(notebook, cell):
    notebook.cells.append(cell)
    return notebook


MISPLACED = {
    "at-the-end": lambda n: _last(n, new_markdown_cell(ESSAY)),
    "at-the-end-stripped": lambda n: stripped(_last(n, new_markdown_cell(ESSAY))),
    "at-the-top": lambda n: with_cell(n, "introduction", new_markdown_cell(f"## Why\n{ESSAY}")),
    "placeholder-emptied": lambda n: _last(_emptied(n, "written-why"), new_markdown_cell(ESSAY)),
    "under-another-question": lambda n: with_cell(n, "how", new_markdown_cell(ESSAY)),
    "brief": lambda n: _last(n, new_markdown_cell("The prior matters less.")),
    "raw": lambda n: _last(n, new_raw_cell(ESSAY)),
    "chinese": lambda n: _last(n, new_markdown_cell("数据越多，先验的影响越小。")),
    "formula": lambda n: _last(n, new_markdown_cell(r"$p \to 1$")),
    "picture": lambda n: _last(n, new_markdown_cell("![](attachment:a.png)")),
    "comment": lambda n: _last(n, new_code_cell(f"# {ESSAY}")),
    "bare-in-code": lambda n: with_cell(n, "written-why", ESSAY),
    "string": lambda n: with_cell(n, "written-why", f'"""\n{ESSAY}\n"""'),
    "printed": lambda n: with_cell(n, "written-why", f"print({ESSAY!r})"),
    "assigned": lambda n: _last(n, new_code_cell(f'answer = """\n{LONG}\n"""')),
    "under-an-answer": lambda n: _appended(n, "answer-magnitude", f"# {LONG}"),
    "in-a-check": lambda n: _appended(n, "check-magnitude", f"# {ESSAY}"),
    "in-the-closing": lambda n: _appended(n, "closing", ESSAY),
    "in-the-progress": lambda n: _appended(n, "progress", f"# {LONG}"),
}
BLANK = {
    "untouched": lambda n: n,
    "heading": lambda n: _last(n, new_markdown_cell("## Scratch work below")),
    "name": lambda n: with_cell(n, "introduction", new_markdown_cell("Ada Quill")),
    "particulars": lambda n: _last(n, new_markdown_cell("Name: A B\n**Partners:** I had none")),
    "full-name": lambda n: _last(n, new_code_cell("# Ada Quill de Vries, Statistics")),
    "aside": lambda n: with_cell(n, "check-double", new_markdown_cell("This one was quite hard")),
    "farewell": lambda n: _last(n, new_markdown_cell("see you soon")),
    "scratch": lambda n: with_cell(n, "setup", "# try it out\nfor x in range(3):\n    print(x)"),
    "switched-off": lambda n: with_cell(n, "setup", "# import this\n# print(double(2))"),
    "remark": lambda n: _appended(n, "answer-halve", "# Half is the same as times a half."),
    "docstring": lambda n: _appended(n, "answer-halve", f'def f():\n    """{LONG}"""'),
}


def _saved_green(notebook):
    report = Verdict("double", "", "passed", 4, (GroupMark("all", 1, True),))
    cell_of(notebook, "check-double").outputs = [new_output("display_data", report.bundle()[0])]
    cell_of(notebook, "own-test").execution_count = 7
    return notebook


def _add_own_cells(folder, notebook):
    notebook.cells[at(notebook, "statement-halve") : at(notebook, "statement-halve")] = [
        graded_cell("own-test", "assert double(2) == 4", 1),
        graded_cell("plot", BY_HAND, 2, solution=True),
        graded_cell("how", BY_HAND, 2, solution=True, new=new_markdown_cell),
    ]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("surprises"), edit=_add_own_cells) as room:
        for student, make in (MISPLACED | BLANK).items():
            room.hand_in(student, make(room.worked()))
        room.hand_in("in-a-file", room.worked())
        in_a_folder = room.worked(double="from mine import double")
        room.hand_in("in-a-folder", in_a_folder, "work/trio.ipynb")
        room.hand_in("in-a-folder", RIGHT["double"], "work/mine.py")
        room.hand_in("in-a-file", b"%PDF", "essay.pdf")
        room.hand_in("plot-below", with_cell(room.worked(), "plot", "heights = [1, 2]"))
        public = [case["x"] for case in make_key(installed().exercise("double")).inputs]
        answers = {
            "fails-fresh": f"def double(x):\n    return 2 * x if x > 0 or x in {public} else 1 / 0",
            "fails-public": f"def double(x):\n    return 2 * x + (x == {public[-1]}) * x",
            "fails-more": f"def double(x):\n    return 2 * abs(x) * (x in {public})",
            "wrong": "def double(x):\n    return 3 * x",
            "indented": "def double(x):\n    y = x\n      return 2 * y",
        }
        for student, code in answers.items():
            room.hand_in(student, room.worked(double=code))
        broken = with_cell(room.blank(), "answer-double", "\ndef double(x)\n    return 2 * x")
        room.hand_in("broken-below-the-stub", broken)
        helped = "def double(x):\n    return twice(x)"
        room.hand_in("deleted-helper", _saved_green(room.worked(double=helped)))
        late = with_cell(room.worked(double=helped), "closing", "twice = lambda x: 2 * x")
        room.hand_in("out-of-order", _saved_green(late))
        room.hand_in("edited-since", _saved_green(room.worked(double=answers["wrong"])))
        newer = "def double(x):\n    return np.from_a_later_version(x)"
        room.hand_in("other-version", _saved_green(room.worked(double=newer)))
        room.hand_in("still-green", _saved_green(room.worked(double=RIGHT["double"])))
        yield room.results()


@pytest.mark.parametrize("student", [*MISPLACED, "in-a-file"])
def test_an_essay_in_the_wrong_place_is_never_a_final_zero(graded, student):
    result = graded[student]
    assert result.scores["written-why"] is None
    assert "written-why is blank, but its answer may be in" in result.held["written-why"]
    assert result.held["written-why"] in result.attention


def test_hand_marked_code_in_a_new_cell_is_held(graded):
    assert graded["plot-below"].scores["plot"] is None
    assert "heights = [1, 2]" in graded["plot-below"].held["plot"]


@pytest.mark.parametrize("student", BLANK)
def test_a_question_that_was_left_blank_is_zero(graded, student):
    assert graded[student].scores["written-why"] == graded[student].scores["plot"] == 0
    assert graded[student].attention == []


@pytest.mark.parametrize(
    ("student", "mark", "cause"),
    [
        ("fails-fresh", 3, "passed its check, but lost marks on fresh cases. It failed 3 of 3"),
        ("fails-more", 0, "earns 3 on its check, but 0 with the fresh cases"),
        ("deleted-helper", 0, "name 'twice' is not defined"),
        ("out-of-order", 0, "twice is in the notebook, but its cell failed or comes after"),
        ("edited-since", 0, "was saved with a check that gave 4"),
    ],
)
def test_a_mark_below_the_check_is_listed_with_its_cause(graded, student, mark, cause):
    result = graded[student]
    assert result.scores["check-double"] == mark
    assert cause in result.attention[0]
    assert result.about[result.attention[0]] == ("check-double",)
    assert result.held == {}


def test_a_test_cell_that_was_saved_as_passing_is_listed(graded):
    assert "own-test was saved as passing" in graded["deleted-helper"].attention[1]


def test_what_ran_for_the_student_on_another_version_is_held(graded):
    assert graded["other-version"].held.keys() == {"check-double", "own-test"}


@pytest.mark.parametrize(
    ("student", "mark"), [("fails-public", 3), ("wrong", 0), ("still-green", 4), ("in-a-folder", 4)]
)
def test_a_mark_that_the_check_foretold_is_not_listed(graded, student, mark):
    assert (graded[student].scores["check-double"], graded[student].attention) == (mark, [])


@pytest.mark.parametrize(
    ("student", "line"),
    [("indented", "line 3: return 2 * y"), ("broken-below-the-stub", "line 2: def double(x)")],
)
def test_a_syntax_error_is_reported_with_the_students_line(graded, student, line):
    report = graded[student].verdicts[0]
    assert (report.status, report.evidence.line, report.score) == ("syntax-error", line, 0)
