"""`nbgrader validate` and `priorkit check` on notebooks as students leave them."""

import copy
import os
import subprocess
from pathlib import Path

import pytest
from nbgrader.utils import compute_checksum

import priorkit.course
from priorkit.course import files
from priorkit.course.build.lab import write_lab
from priorkit.course.build.new_course import init_course
from priorkit.course.checking.running_order import plan_of
from priorkit.course.checking.validate_button import VerdictValidator
from priorkit.course.checking.written_answers import unanswered
from priorkit.course.demo.simulated_class import answered, solution_code
from priorkit.registry import installed
from priorkit.teaching.checking.cell_syntax import syntax_fault
from priorkit.teaching.notebooks import cells
from tests.course.unmodified import NBGRADER

JUPYTER_CONFIG = Path(priorkit.course.__file__).parent / "jupyter_config"
RIGHT = "def sample_mean(a, b, k, n):\n    return (a + k) / (a + b + n)"


@pytest.fixture
def release(sample_course):
    return files.read_notebook(Path("release/sample/sample.ipynb"))


def at(notebook, cell_id):
    return [cell.id for cell in notebook.cells].index(cell_id)


def copied(notebook, cell_id, source):
    """As JupyterLab pastes a cell: with its metadata, and a new id."""
    cell = copy.deepcopy(notebook.cells[at(notebook, cell_id)])
    cell.id, cell.source = f"copy-{len(notebook.cells)}", source
    return cell


def instructors_test(label, source):
    grading = {"grade": True, "locked": True, "solution": False, "points": 1, "schema_version": 3}
    cell = cells.code(label, source, nbgrader=grading | {"grade_id": label})
    cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return cell


def test_nbgrader_validate_gives_every_verdict_in_a_folder_with_no_configuration(tmp_path):
    write_lab(tmp_path / "lab")
    unit = installed().unit("subjective").unit
    names = [each.name for each in unit.exercises]
    right = {each.name: solution_code(each) for each in unit.exercises}
    blank, broken, split, pasted, raises, renamed, retyped, doubled = names[:8]
    answers = {name: right[name] for name in (split, retyped)} | {
        broken: f"# Mine\ndef {broken}(x)\n    return x",
        raises: f"import no_such_module\n{right[raises]}",
        renamed: "def mine():\n    pass",
        unit.questions[0].name: " \n",
    }
    work = answered(files.read_notebook(tmp_path / "lab/assignments/subjective.ipynb"), answers)
    work.cells.insert(at(work, f"answer-{split}"), copied(work, f"answer-{split}", "pk = 0.5"))
    work.cells.append(copied(work, f"answer-{pasted}", right[pasted]))
    work.cells[at(work, f"check-{blank}")].source = "print('Correct')"
    work.cells[at(work, f"answer-{retyped}")] = cells.markdown(
        "retyped", right[retyped], **work.cells[at(work, f"answer-{retyped}")].metadata
    )
    work.cells.insert(3, cells.code("overridden-by-the-stub", right[doubled]))
    del work.cells[at(work, "setup")]
    work.cells += [instructors_test("sound", "assert 1"), instructors_test("not", "assert 0, 'no'")]
    files.write_notebook(tmp_path / "work.ipynb", work)

    done = subprocess.run(
        [*NBGRADER, "validate", "work.ipynb"],
        cwd=tmp_path,
        env=os.environ | {"JUPYTER_CONFIG_PATH": str(JUPYTER_CONFIG), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    shown = " ".join(done.stdout.split())
    points = {e.name: e.points for e in unit.tasks if not isinstance(e, priorkit.Question)}
    earned = sum(points[name] for name in (split, pasted, retyped))
    for words in [
        f"Not attempted: {blank}, 0 of {points[blank]:g} points",
        f"Syntax error: {broken}",
        f"line 2: def {broken}(x)",
        *(f"Correct: {name}" for name in (split, pasted, retyped)),
        "Your answer's cell raised ModuleNotFoundError: No module named 'no_such_module'",
        f"2 cells define `{doubled}`",
        f"does not define `{renamed}`",
        f"{unit.questions[0].title} Its answer cell is empty.",
        f"{unit.questions[1].title} Its answer cell still holds only the placeholder.",
        "AssertionError: no",
        f"{earned:g} of {sum(points.values()):g} points",
    ]:
        assert words in shown
    assert "assert 1" not in shown
    assert "Partial credit" not in shown
    assert "Traceback" not in done.stderr


def test_a_students_text_stays_text_in_the_dialog(release, tmp_path):
    answer = "def sample_mean(*case):\n    raise ValueError('<img src=x>')"
    work = answered(release, {"sample_mean": answer, "sample_why": "Twenty flips."})
    files.write_notebook(tmp_path / "work.ipynb", work)
    summary, failure = VerdictValidator().validate(str(tmp_path / "work.ipynb"))["failed"]
    assert summary["raw_error"].startswith("0 of 4 points")
    assert "<img" not in failure["error"]
    assert "&lt;img src=x&gt;" in failure["error"]


def test_another_courses_notebook_is_left_to_nbgrader(tmp_path):
    notebook = cells.notebook([instructors_test("check-half", "0.5")])
    del notebook.metadata["priorkit"]
    files.write_notebook(tmp_path / "theirs.ipynb", notebook)
    (failure,) = VerdictValidator().validate(str(tmp_path / "theirs.ipynb"))["failed"]
    assert failure["raw_error"].startswith("Partial credit")


@pytest.mark.parametrize(
    ("sources", "problem"),
    [
        ([""], "is empty"),
        (["YOUR ANSWER HERE\n\n"], "only the placeholder"),
        (["**YOUR ANSWER HERE** ..."], "only the placeholder"),
        (["YOUR ANSWER HERE", "YOUR ANSWER HERE"], "only the placeholder"),
        ([], "has been deleted"),
        (["YOUR ANSWER HERE\nTwenty flips."], None),
        (["Twenty flips.", ""], None),
        (["二十"], None),
    ],
)
def test_a_written_question_is_named_until_it_has_words(release, sources, problem):
    place = at(release, "written-sample_why")
    release.cells[place : place + 1] = [copied(release, "written-sample_why", s) for s in sources]
    found = unanswered(release)
    assert [each.question for each in found] == (["2. Justify it"] if problem else [])
    assert all(problem in each.problem for each in found)


def test_an_essay_beside_its_cell_is_pointed_out(release):
    place = at(release, "written-sample_why")
    release.cells.insert(place + 1, cells.markdown("mine", "Twenty flips."))
    assert "move it into the answer cell" in unanswered(release)[0].problem
    del release.cells[place]
    assert unanswered(release) == []


def test_the_courses_limit_reaches_the_statement_the_check_and_the_rehearsal(sample_course):
    with Path("priorkit.toml").open("a") as settings:
        settings.write("exercise_seconds = 90\npoints = { sample_mean = 5 }\n")
    init_course(sample_course.root)
    release = files.read_notebook(Path("release/sample/sample.ipynb"))
    statement = release.cells[at(release, "statement-sample_mean")].source
    assert "time limit is 90 s" in statement
    assert "stops after 30." in statement
    assert "seconds=90, points=5" in release.cells[at(release, "check-sample_mean")].source
    plan = plan_of(release)
    assert (plan.seconds, [check.points for check in plan.checks]) == (90, [5])


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("%matplotlib inline\nx = !ls\nawait f()", None),
        ("%%bash\nfor x in *; do echo $x; done", None),
        ("%time 1\ndef f(x)\n    return x", 2),
        ("\n\ndef f(x):\nreturn x", 4),
        ("def f(x):\n        a = 1\n    return x", 3),
        ("x = 1\nreturn x", 2),
        ("def f(x):\n    return x − 1", 2),
    ],
)
def test_a_syntax_error_is_found_at_the_cells_own_line(source, line):
    fault = syntax_fault(source)
    assert (fault and fault.lineno) == line
    assert fault is None or fault.text == source.split("\n")[line - 1]


def test_a_notebook_that_lost_its_metadata_still_gets_its_verdicts(release, tmp_path):
    release.cells = [
        (cells.code if cell.cell_type == "code" else cells.markdown)(str(number), cell.source)
        for number, cell in enumerate(release.cells)
    ]
    release.cells.insert(0, cells.code("leaves", "exit()\nimport time"))
    del release.metadata["priorkit"]
    files.write_notebook(tmp_path / "work.ipynb", release)
    summary = VerdictValidator().validate(str(tmp_path / "work.ipynb"))["failed"][0]["raw_error"]
    assert summary.splitlines()[1:] == [
        "○ Not attempted: sample_mean, 0 of 4 points",
        "○ Not answered: 2. Justify it",
    ]


def test_a_deleted_check_comes_back_under_its_answer(release):
    work = answered(release, {"sample_mean": RIGHT})
    del work.cells[at(work, "check-sample_mean")]
    work.cells.append(cells.code("another-try", "def sample_mean(*case):\n    return 0"))
    plan = plan_of(work)
    (check,) = plan.checks
    assert plan.steps[plan.steps.index(check.cell) - 1].source == RIGHT
    assert check.definitions == 2
