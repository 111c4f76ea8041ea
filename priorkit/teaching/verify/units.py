"""Prove a unit sound: its recipes, worked examples, exercises and written questions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from priorkit.errors import PriorkitError
from priorkit.registry import installed, use_course_here
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.authoring.example import Example
from priorkit.teaching.authoring.exercise import Exercise
from priorkit.teaching.authoring.short_question import ShortQuestion
from priorkit.teaching.authoring.unit import Part, Question, Recipe, Unit
from priorkit.teaching.authoring.value_task import ValueTask

DEFAULT_SEEDS = 50


class Unsound(PriorkitError):
    """What `verify` found, and what to change."""


def verify(
    subject: str | Unit | Part,
    *,
    seeds: int = DEFAULT_SEEDS,
    solutions: Mapping[str, Callable[..., Any]] | None = None,
) -> None:
    """Prove a unit (or its name) sound, or one of its exercises, examples, recipes or questions.

    Over the public seed and `seeds` others, each reference must run on its own and score 100%,
    each misconception must be diagnosed as itself, and neither the stub nor memorised
    answers may earn anything. Examples must run at the ends of their sliders and back the numbers
    in their prose. `solutions` maps an exercise's name to another right answer that must pass.
    Unless `seeds` is below the default, every variant of a case study is tried for fairness.

    Raises:
        Unsound: With every fault found.
    """
    __tracebackhide__ = True  # This has pytest show the faults and not this function.
    use_course_here()
    whole = installed().unit(subject).unit if isinstance(subject, str) else subject
    if not isinstance(whole, Unit | Recipe | Example | Exercise | ValueTask | Question):
        raise TypeError(
            f"verify takes a unit, its name or one of its parts, not {whole!r}. "
            "Is @pk.exercise(...) or @pk.example(...) missing?"
        )
    if seeds < 1:
        raise ValueError(f"seeds must be at least 1, not {seeds}")
    unit = whole if isinstance(whole, Unit) else _installed_unit_of(whole)
    parts = [whole, *whole.parts] if isinstance(whole, Unit) else [whole]
    solutions = solutions or {}
    found = [
        f"{part.name}: {fault}"
        for part in parts
        for fault in faults(
            part, unit, seeds, [solutions[part.name]] if part.name in solutions else []
        )
    ]
    if isinstance(whole, Unit):
        unknown = sorted(solutions.keys() - {task.name for task in whole.tasks})
        found += [f"{name}: `solutions` names it, but it is not in the unit" for name in unknown]
    if found:
        raise Unsound("\n".join(found))


def _installed_unit_of(part: Part) -> Unit | None:
    units = (provided.unit for provided in installed().units)
    return next((unit for unit in units if any(part is each for each in unit.parts)), None)


def faults(
    part: Unit | Part, unit: Unit | None, seeds: int, others: Sequence[Callable[..., Any]] = ()
) -> list[str]:
    """What is wrong with one part of `unit` or, given the unit itself, with how they fit."""
    # Every command imports this module, and only `verify` needs these.
    from priorkit.teaching.verify import (
        case_studies,
        examples,
        exercises,
        recipes,
        short_questions,
        whole_unit,
    )

    private = unit if unit and unit.private else None
    try:
        match part:
            case Exercise():
                banned = installed().locations
                return exercises.exercise_faults(part, seeds, others, banned, bool(private))
            case ShortQuestion():
                return short_questions.short_question_faults(part, seeds, others)
            case CaseStudy():
                thorough = seeds >= DEFAULT_SEEDS
                return case_studies.case_study_faults(part, seeds, others, bool(private), thorough)
            case Example():
                return examples.example_faults(part, private)
            case Recipe():
                return recipes.recipe_faults(part)
            case Question():
                return list(whole_unit.question_faults(part))
            case Unit():
                return list(whole_unit.unit_faults(part))
            case _:
                return ["it is of no kind that priorkit knows"]
    except PriorkitError as error:
        return [str(error)]
    except Exception as error:  # A plugin can hold anything, and its other parts still count.
        return [f"checking it raised {type(error).__name__}: {error}"]
