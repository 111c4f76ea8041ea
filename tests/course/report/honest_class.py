"""What a simulated class writes when nobody copies, with all that is innocently alike in it."""

import inspect
import random
import re

import priorkit as pk
from priorkit.course.demo.simulated_class import misconception_code, solution_code
from priorkit.course.report.own_work import OwnWork
from tests.subjective import second_solutions

STOCK = ["I don't know.", "Ran out of time, sorry.", "Beta(2, 8), because its mean is one in five."]
LECTURE = (
    "As we said in the lecture, a prior should be judged by what it predicts about things that can "
    "be observed, should be worth no more observations than its author could defend, and should "
    "leave a little room for whatever nobody has thought of yet, since zero can never be updated."
)
OPENINGS = ["I think that", "Note that", "In my view", "So", "Clearly", "Here", "Also,", ""]
EXTRAS = [
    "{v} = float({v})",
    "{v} = np.asarray({v}, dtype=float)",
    "assert np.all(np.isfinite({v})), 'bad input {n}'",
    "# print({v})",
    "tolerance = 1e-{n}",
    "if {v} is None:\n        return {n}",
    "{v}_old = {v} * 1.0 + 0 * {n}",
]


def honest_work(unit, students, seed=0):
    rng = random.Random(seed)
    others = [f for f in vars(second_solutions).values() if inspect.isfunction(f)]
    others = {each.__name__: inspect.getsource(each) for each in others}
    ways = [
        (each, [solution_code(each), others.get(each.name, solution_code(each))])
        for each in unit.exercises
    ]
    questions = [task for task in unit.tasks if isinstance(task, pk.Question)]
    vocabulary = " ".join(each.prompt for each in questions).split()
    work = {}
    for number in range(students):
        kind = rng.choices(["usual", "textbook", "blank", "barely"], [75, 15, 5, 5])[0]
        tried = {"blank": 0, "barely": rng.randint(1, 2)}.get(kind, len(ways))
        code = [
            written[0] if kind == "textbook" else _code(each, written, rng)
            for each, written in ways[:tried]
        ]
        essays = {
            each.name: _essay(each, vocabulary, rng, short=kind != "usual" and number % 2)
            for each in questions[:tried]
        }
        work[f"student-{number}"] = OwnWork(essays, code)
    return work


def renamed(code, rng):
    for name in set(re.findall(r"(\w+) = ", code)):
        code = re.sub(rf"(?<![\w.]){name}\b(?![.(])", f"{name}_{rng.randint(1, 99)}", code)
    return code


def _code(exercise, ways, rng):
    if rng.random() < 0.25:
        code = misconception_code(exercise, int(len(exercise.misconceptions) * rng.random() ** 2))
    else:
        code = rng.choices(ways, [3, 1])[0]
    if rng.random() < 0.4:
        line = rng.choice(EXTRAS).format(v=next(iter(exercise.example)), n=rng.randint(6, 12))
        code = code.replace(":\n", f":\n    {line}\n", 1)
    return renamed(code, rng) if rng.random() < 0.5 else code


def _essay(question, vocabulary, rng, short):
    """Everyone makes the model answer's points, in its order and largely in its words."""
    if short or rng.random() < 0.1:
        return rng.choice(STOCK)
    if rng.random() < 0.03:
        return question.prompt
    points = re.split(r"(?<=\.)\s+", question.model_answer.strip())
    sentences = [
        " ".join(w if rng.random() < 0.8 else rng.choice(vocabulary) for w in point.split())
        for point in points
        if rng.random() < 0.7
    ]
    quoted = [LECTURE] if rng.random() < 0.1 else []
    return " ".join([*quoted, *(f"{rng.choice(OPENINGS)} {each}" for each in sentences)])
