"""A simulated class, whose answers are the references and the misconceptions."""

import copy
import random
from collections.abc import Mapping, Sequence

from nbformat import NotebookNode

from priorkit.course import files
from priorkit.course.layout import Course
from priorkit.registry import installed
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.authoring.exercise import AnyExercise, Exercise
from priorkit.teaching.authoring.question import Question
from priorkit.teaching.authoring.short_question import ShortQuestion
from priorkit.teaching.authoring.unit import Checked, Unit
from priorkit.teaching.notebooks import cells
from priorkit.teaching.notebooks.listings import as_answer, prose
from priorkit.teaching.verify.case_studies import answer_code, mistakes_of

RIGHT, BLANK = "right", "blank"
_SHARE_LEFT_BLANK = 0.2


def solution_code(exercise: AnyExercise) -> str:
    return as_answer(exercise.reference, exercise.reference)


def misconception_code(exercise: AnyExercise, index: int) -> str:
    return as_answer(exercise.misconceptions[index].function, exercise.reference)


def right_answers(unit: Unit, student: str = "ada") -> dict[str, str]:
    """For `answered`: what earns all of a unit's automatic marks."""
    checked = [task for task in unit.tasks if not isinstance(task, Question)]
    rng = random.Random(0)
    answers = {task.name: _code(task, RIGHT, student, rng) for task in checked}
    return answers | (_typed_id(student) if unit.case_studies else {})


def answered(release: NotebookNode, answers: Mapping[str, str]) -> NotebookNode:
    """A released notebook with `answers` typed into it, by task's name or `cells.STUDENT_ID`."""
    notebook = copy.deepcopy(release)
    for cell in notebook.cells:
        if cell.id.startswith((cells.ANSWER, cells.WRITTEN)):
            cell.source = answers.get(cell.id.partition("-")[2], cell.source)
        elif cell.id == cells.STUDENT_ID:
            cell.source = answers.get(cell.id, cell.source)
    return notebook


def simulate_class(
    course: Course, assignment: str, students: int, seed: int = 0, copiers: int = 0
) -> dict[str, dict[str, str]]:
    """Fill `submitted/`. Returns each student's answers: right, blank or a misconception's name.

    The last `copiers` take the work of the first. Every other one of them types their own id.
    """
    release = files.read_notebook(course.folder("release", assignment) / f"{assignment}.ipynb")
    tasks = list(map(installed().task, course.settings.assignments[assignment].exercises))
    checked = [task for task in tasks if not isinstance(task, Question)]
    questions = [task for task in tasks if isinstance(task, Question)]
    names = [f"student-{n:0{max(2, len(str(students)))}}" for n in range(1, students + 1)]
    rng, chosen, work = random.Random(seed), {}, {}
    for student in names:
        skill = 1.0 if student == names[0] else rng.betavariate(5, 2)
        picks = chosen[student] = {task.name: _pick(task, skill, rng) for task in checked}
        work[student] = _typed_id(student) | {
            task.name: f"# Simulated answer of {student}\n"
            + _code(task, picks[task.name], student, rng)
            for task in checked
            if picks[task.name] != BLANK
        }
        work[student] |= {q.name: f"*A simulated written answer of {student}.*" for q in questions}
    for number in range(min(copiers, students // 2)):
        author, copier = names[number], names[-1 - number]
        # Only an essay of some length is evidence.
        for question in questions[number : number + 1]:
            work[author][question.name] = f"*Simulated.* {prose(question.model_answer)}"
        work[copier], chosen[copier] = dict(work[author]), chosen[author]
        if number % 2 == 0:
            work[copier] |= _typed_id(copier) | _numbers(checked, chosen[author], author)
    for student, answers in work.items():
        path = course.folder("submitted", assignment, student) / f"{assignment}.ipynb"
        files.write_notebook(path, answered(release, answers))
    return chosen


def _typed_id(student: str) -> dict[str, str]:
    return {cells.STUDENT_ID: f'student_id = "{student}"'}


def _mistakes(task: Checked) -> list[str]:
    if isinstance(task, CaseStudy):
        return mistakes_of(task)
    assert isinstance(task, Exercise | ShortQuestion)
    return [each.name for each in task.misconceptions]


def _pick(task: Checked, skill: float, rng: random.Random) -> str:
    if rng.random() < skill:
        return RIGHT
    mistakes = _mistakes(task)
    if not mistakes or rng.random() < _SHARE_LEFT_BLANK:
        return BLANK
    return rng.choices(mistakes, weights=[2.0**-at for at in range(len(mistakes))])[0]


def _code(task: Checked, pick: str, student: str, rng: random.Random) -> str:
    if isinstance(task, CaseStudy):
        return answer_code(task, student, "" if pick == RIGHT else pick)
    if isinstance(task, ShortQuestion):
        answer = next((each for each in task.misconceptions if each.name == pick), task.right)
        return f"{task.name} = {_as_typed(task.typed(answer), rng)}"
    assert isinstance(task, Exercise)
    if pick == RIGHT:
        return solution_code(task)
    return misconception_code(task, _mistakes(task).index(pick))


def _as_typed(answer: float | str, rng: random.Random) -> str:
    """In one of the ways in which students write it, which need not be Python."""
    if isinstance(answer, str):
        return rng.choice([f'"{answer}"', f"'{answer.lower()}'", answer, f"({answer.lower()})"])
    if 0 < answer < 1:
        return rng.choice([f"{answer:.4g}", f"{100 * answer:.4g}%", f'"{answer:.4g}"'])
    return f"{answer:.12g}"


def _numbers(tasks: Sequence[Checked], picks: Mapping[str, str], author: str) -> dict[str, str]:
    """An author's conclusions as bare numbers, in place of the code that works them out."""
    studies = (task for task in tasks if isinstance(task, CaseStudy) and picks[task.name] != BLANK)
    return {study.name: answer_code(study, author, picks[study.name]) for study in studies}
