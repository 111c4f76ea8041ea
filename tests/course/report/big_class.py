"""A simulated class of any size, with the troubles that real ones have."""

import itertools
import random

from priorkit.registry import installed
from priorkit.teaching.authoring.exercise import Exercise

GIVEN = "Ada Bo Chidi Dagný Émile Farah Goran Hana Iñaki Jun Kofi Leila Mateo Nkechi Olga Priya"
GIVEN += " Quentin Rosa Søren Tariq Uma Věra Wei Ximena Yusuf Zoë Anders Bea Cem Dara Eun Femi"
FAMILY = "Abara Berg Costa Dubois Eze Fischer García Haddad Ito Jensen Kim Łukasik Müller Nguyễn"
FAMILY += " Okafor Patel Quispe Rossi Silva Tanaka Usman Volkova Wang Xu Yılmaz Zhou Ali Brown"
FAMILY += " Chen Das Evans Fernández-de-la-Torre"


def names(count):
    everyone = list(itertools.product(GIVEN.split(), FAMILY.split()))
    random.Random(1).shuffle(everyone)
    return list(itertools.islice(itertools.cycle(everyone), count))


def results(course, assignment, students):
    """For `school.grade`. Later exercises are harder."""
    rng = random.Random(2)
    tasks = map(installed().task, course.settings.assignments[assignment].exercises)
    exercises = [task for task in tasks if isinstance(task, Exercise)]
    made = {}
    for student in students:
        skill, made[student] = rng.betavariate(6, 2), {}
        for place, exercise in enumerate(exercises):
            slips = [each.name for each in exercise.misconceptions]
            wrong = [*slips[:1] * 4, *slips, "wrong-values", "wrong-values", "exception", "blank"]
            solved = rng.random() < skill ** (0.3 + 2 * place / len(exercises))
            made[student][exercise.name] = "right" if solved else rng.choice(wrong)
    return made
