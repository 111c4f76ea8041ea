"""A simulated class, whose answers are the references and the misconceptions."""

import copy
import random
from collections.abc import Mapping

from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.registry import installed
from priorkit.teaching.authoring.exercise import AnyExercise, Exercise
from priorkit.teaching.authoring.short_question import ShortQuestion
from priorkit.teaching.authoring.unit import Unit
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.listings import as_answer
from priorkit.teaching.notebooks.short_question_cells import answer_line

RIGHT, BLANK = "right", "blank"
_SHARE_LEFT_BLANK = 0.2


def solution_code(exercise: AnyExercise) -> str:
    return as_answer(exercise.reference, exercise.reference)


def right_answers(unit: Unit) -> dict[str, str]:
    """For `answered`: what earns all of a unit's automatic marks."""
    short = (each for each in unit.short_questions if isinstance(each, ShortQuestion))
    return {
        **{each.name: answer_line(each, each.typed(each.right)) for each in short},
        **{each.name: solution_code(each) for each in unit.exercises},
    }


def misconception_code(exercise: AnyExercise, index: int) -> str:
    return as_answer(exercise.misconceptions[index].function, exercise.reference)


def answered(release: NotebookNode, answers: Mapping[str, str]) -> NotebookNode:
    """A released notebook with `answers`, by exercise or question name, typed into it."""
    notebook = copy.deepcopy(release)
    for cell in notebook.cells:
        if cell.id.startswith((cells.ANSWER, cells.WRITTEN)):
            cell.source = answers.get(cell.id.partition("-")[2], cell.source)
    return notebook


def simulate_class(
    course: Course, assignment: str, students: int, seed: int = 0
) -> dict[str, dict[str, str]]:
    """Fill `submitted/`. Returns each student's answers: right, blank or a misconception's name."""
    release = files.read_notebook(course.folder("release", assignment) / f"{assignment}.ipynb")
    names = filter(None, map(cells.checked_exercise, release.cells))
    tasks = map(installed().exercise, names)
    exercises = [task for task in tasks if isinstance(task, Exercise | ShortQuestion)]
    written = [cell.id for cell in release.cells if cell.id.startswith(cells.WRITTEN)]
    questions = [cell_id.removeprefix(cells.WRITTEN) for cell_id in written]
    rng = random.Random(seed)
    chosen = {}
    for number in range(1, students + 1):
        student = f"student-{number:0{max(2, len(str(students)))}}"
        skill = 1.0 if number == 1 else rng.betavariate(5, 2)
        picks = {exercise.name: _pick(exercise, skill, rng) for exercise in exercises}
        answers = {
            name: f"# Simulated answer of {student}\n{code}"
            for name, (_, code) in picks.items()
            if code
        }
        answers |= dict.fromkeys(questions, f"*A simulated written answer of {student}.*")
        path = course.folder("submitted", assignment, student) / f"{assignment}.ipynb"
        files.write_notebook(path, answered(release, answers))
        chosen[student] = {name: label for name, (label, _) in picks.items()}
    return chosen


def _pick(
    exercise: AnyExercise | ShortQuestion, skill: float, rng: random.Random
) -> tuple[str, str]:
    if rng.random() < skill:
        if isinstance(exercise, ShortQuestion):
            return RIGHT, _as_typed(exercise, exercise.typed(exercise.right), rng)
        return RIGHT, solution_code(exercise)
    if not exercise.misconceptions or rng.random() < _SHARE_LEFT_BLANK:
        return BLANK, ""
    indices = range(len(exercise.misconceptions))
    (index,) = rng.choices(indices, weights=[2.0**-each for each in indices])
    if isinstance(exercise, ShortQuestion):
        wrong = exercise.misconceptions[index]
        return wrong.name, _as_typed(exercise, exercise.typed(wrong), rng)
    return exercise.misconceptions[index].name, misconception_code(exercise, index)


def _as_typed(question: ShortQuestion, answer: float | str, rng: random.Random) -> str:
    """In one of the ways in which students write it, which need not be Python."""
    if isinstance(answer, str):
        ways = [f'"{answer}"', f"'{answer.lower()}'", answer, f"({answer.lower()})"]
    elif isinstance(answer, float) and 0 < answer < 1:
        ways = [f"{answer:.4g}", f"{100 * answer:.4g}%", f'"{answer:.4g}"']
    else:
        ways = [f"{answer:.12g}"]
    return f"{question.name} = {rng.choice(ways)}"
