"""`priorkit new-unit`: a private unit in one file of the course."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from priorkit.cli import main
from priorkit.course import files
from priorkit.course.demo.simulated_class import answered, right_answers
from priorkit.course.gradescope.bundle import read_bundle
from priorkit.course.grading import grade_assignment
from priorkit.course.layout import Course
from priorkit.course.stock.courses import course_of
from priorkit.registry import installed, use_course
from priorkit.teaching.notebooks import cells
from tests.course.classroom import CONFINED

FROM_THE_CSV = """
patients, recovered = pk.read_columns("clinics.csv", "patients", "recovered")
POOLED = pk.ShortQuestion(
    "quiz_pooled", "Pooled", "What share?", [pk.Right(recovered.sum() / patients.sum(), "Add up.")]
)


@pk.hookimpl"""
PRYING = """
try:
    open({path!r})
except PermissionError:
    quiz_pooled = 0.25
"""


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


def rewrite(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def drafted(sample_course):
    run("new-unit", "Quiz")
    Path("units/clinics.csv").write_text("Patients;Recovered\n10;1\n30;9\n")
    rewrite("units/quiz.py", "\n@pk.hookimpl", FROM_THE_CSV)
    rewrite("units/quiz.py", "[NUMBER, CHOICE]", "[NUMBER, CHOICE, POOLED]")
    return sample_course


@pytest.fixture
def listed(drafted):
    assert "Released quiz." in run("init", ".", "--unit", "quiz")
    return Course(drafted.root)


def test_the_file_works_as_it_stands_and_is_never_overwritten(sample_course):
    run("new-unit", "quiz")
    assert [path.name for path in Path("units").iterdir()] == ["quiz.py"]
    use_course(None)
    assert "quiz (from units/quiz.py)" in run("verify", "quiz", "--seeds", "2")
    assert "quiz_next_flip" in run("list")
    assert "already exists" in run("new-unit", "units/quiz.py", status=1)
    assert "is taken by" in run("new-unit", "sample", status=1)


@pytest.mark.parametrize("command", ["new-unit", "new-plugin"])
def test_a_scaffold_imports_the_names_that_it_promises(sample_course, command):
    run(command, "quiz")
    (path,) = [*Path().glob("units/quiz.py"), *Path().glob("priorkit-quiz/src/*/exercises.py")]
    imports = [
        line for line in path.read_text().splitlines() if line.startswith(("import", "from"))
    ]
    exec("\n".join(imports), names := {})
    assert {"np", "math", "integrate", "optimize", "special", "stats"} <= names.keys()


def test_no_private_unit_is_released_until_it_is_listed(drafted, sample_plugin, add_plugin):
    private = sample_plugin.read_text().replace("sample", "exam")
    add_plugin("exam", private.replace('name="exam",', 'name="exam", private=True,'))
    said = run("init", ".")
    assert "private unit quiz is not released" in said
    assert "private unit exam is not released" in said
    assert [path.name for path in Path("release").iterdir()] == ["sample"]
    assert not Path("lessons/exam-lesson.ipynb").exists()
    with Path("priorkit.toml").open("a") as settings:
        settings.write('[assignments.week]\nexercises = ["exam_mean", "quiz_pooled"]\n')
    assert "does not list them: quiz_next_flip" in run("init", ".")
    assert Path("release/week/week.ipynb").exists()
    assert Path("lessons/exam-lesson.ipynb").exists()


def test_it_is_graded_and_a_students_code_cannot_read_it(listed):
    release = files.read_notebook(Path("release/quiz/quiz.ipynb"))
    assert "Beta(9, 3)" not in json.dumps(release)
    right = right_answers(installed().unit("quiz").unit)
    work = {"ada": right}
    for name in ("quiz.py", "clinics.csv") if CONFINED else ():
        work[name] = right | {"quiz_pooled": PRYING.format(path=str(listed.root / "units" / name))}
    work["bo"] = {"quiz_strongest": "# Replace the dots with a letter.\nquiz_strongest = b"}
    for student, answers in work.items():
        files.write_notebook(
            Path(f"submitted/{student}/quiz/quiz.ipynb"), answered(release, answers)
        )
    # An option is added in front once the notebook is out, so that the right one is no longer B.
    flat = 'pk.Wrong("flat_is_firm"'
    rewrite("units/quiz.py", flat, f'pk.Wrong("new", "Beta(2, 2)", "No."), {flat}')
    Path("units/draft.py").write_text("import priorkit\ndef broken(:")
    records = grade_assignment(Course(listed.root), "quiz", confined=CONFINED).records
    bo, _ = records.pop("bo"), work.pop("bo")
    assert (sum(verdict.score for verdict in bo.reports), len(bo.repairs)) == (1, 1)
    assert not [line for line in bo.attention if "No id" not in line]
    assert {name: {v.status for v in record.reports} for name, record in records.items()} == {
        name: {"passed"} for name in work
    }


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def some_flips(rng):", "def some_flips(rng)", "SyntaxError"),
        ("import math", "raise SystemExit", "SystemExit"),
        ("clinics.csv", "missing.csv", "missing.csv cannot be read"),
        ('pk.Wrong("takes_the_mode", ', "pk.Right(", "exactly one pk.Right(...) (line "),
        (".sf(0.5)", ".sf(half)", "Run `priorkit verify quiz`"),
    ],
)
def test_a_broken_draft_blocks_no_other_assignment(drafted, old, new, cause):
    with Path("priorkit.toml").open("a") as settings:
        settings.write('[assignments.quiz]\nexercises = ["quiz_starter"]\n')
        settings.write('[assignments.later]\nexercises = ["sample_why"]\n')
    rewrite("units/quiz.py", old, new)
    said = run("init", ".")
    assert all(words in said for words in (cause, "Did not build quiz", "Released later."))
    assert not Path("release/quiz").exists()
    assert "FAULT" not in run("verify", "sample", "--seeds", "1")


def test_a_copy_of_a_released_unit_cannot_take_its_place(listed):
    shutil.copy("units/quiz.py", "units/a-draft.py")
    rewrite("units/a-draft.py", 'name="quiz"', 'name="draft"')
    Path("units/script.py").write_text("raise SystemExit('not a unit')")
    Course(listed.root)
    assert installed().provider("quiz_next_flip").plugin == "units/quiz.py"
    assert [each.plugin for each in installed().problems] == ["units/a-draft.py"]


def test_a_server_that_stays_up_sees_each_edit_and_only_its_own_course(listed, tmp_path):
    assert installed().task("quiz_pooled").right.answer == 0.25
    Path("units/clinics.csv").write_text("patients,recovered\n10,5\n")
    course_of(listed.directory, listed.directory)
    assert installed().task("quiz_pooled").right.answer == 0.5
    Course(tmp_path)
    assert not any(each.in_course for each in installed().units)


def test_gradescopes_zip_carries_the_unit_and_its_data_but_no_draft(listed, tmp_path):
    run("new-unit", "exam")
    run("gradescope", "quiz")
    with zipfile.ZipFile("quiz-autograder.zip") as archive:
        carried = [name for name in archive.namelist() if name.startswith("units/")]
        archive.extractall(tmp_path / "source")
    assert carried == ["units/quiz.py", "units/clinics.csv"]
    shutil.rmtree("units")
    assignment, _ = read_bundle(tmp_path / "source")
    assignment.require_keys()
    assert cells.CHECK + "quiz_pooled" in assignment.notebooks[0].sources
