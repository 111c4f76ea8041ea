"""Prove a unit sound: its exercises, worked examples and recipes."""

import inspect
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from priorkit import bayes
from priorkit.errors import PriorkitError
from priorkit.registry import installed
from priorkit.teaching.example import Example, Results
from priorkit.teaching.exercise import AnyExercise, Exercise
from priorkit.teaching.explore import run
from priorkit.teaching.released_keys import pack
from priorkit.teaching.soundness import exercise_faults
from priorkit.teaching.source import SETUP, imports_for, listing, standalone
from priorkit.teaching.unit import Recipe, Unit

Part = AnyExercise | Example | Recipe
DEFAULT_SEEDS = 50


class Unsound(PriorkitError):
    """What `verify` found, and what to change."""


def verify(
    subject: str | Unit | Part,
    *,
    seeds: int = DEFAULT_SEEDS,
    solutions: Mapping[str, Callable[..., Any]] | None = None,
) -> None:
    """Prove a unit (or its name), an exercise, a worked example or a recipe sound.

    Over the public seed and `seeds` others, each reference must run on its own and score 100%,
    each misconception must fail and be diagnosed as itself, and neither the stub nor memorised
    answers may earn anything. Examples must run at both ends of each slider and back the numbers
    in their prose. `solutions` maps an exercise's name to another right answer that must pass.

    Raises:
        Unsound: With every fault found.
    """
    __tracebackhide__ = True  # pytest shows the faults, not this function
    whole = installed().unit(subject).unit if isinstance(subject, str) else subject
    private = isinstance(whole, Unit) and whole.private
    parts = parts_of(whole) if isinstance(whole, Unit) else [whole]
    solutions = solutions or {}
    found = [
        f"{part.name}: {fault}"
        for part in parts
        for fault in faults(
            part, seeds, private, [solutions[part.name]] if part.name in solutions else []
        )
    ]
    if isinstance(whole, Unit):
        unknown = solutions.keys() - {part.name for part in parts}
        found += [f"{name}: `solutions` names it, but it is not in the unit" for name in unknown]
    if found:
        raise Unsound("\n".join(found))


def parts_of(unit: Unit) -> list[Part]:
    return [*unit.recipes, *unit.examples, *unit.exercises]


def faults(
    part: Part, seeds: int, private: bool, others: Sequence[Callable[..., Any]] = ()
) -> list[str]:
    """What is wrong with one part of a unit."""
    try:
        if isinstance(part, Exercise):
            found = exercise_faults(part, seeds, others, installed().locations)
            return found or list(_release_faults(part, private))
        return list(_example_faults(part) if isinstance(part, Example) else _recipe_faults(part))
    except PriorkitError as error:
        return [str(error)]
    except NameError as error:
        return [f"{error} in a notebook: import it in this module, or define it in the function"]
    except Exception as error:
        return [f"it raised {type(error).__name__}: {error}", *getattr(error, "__notes__", [])]


def _run_strictly(function: Callable[..., Results], **settings: Any) -> Results:
    """Run and lay out the figures. A warning would print in red in a lesson, so it is a fault."""
    try:
        with warnings.catch_warnings(action="error"):
            warnings.filterwarnings("ignore", category=DeprecationWarning)
            results, figures, _ = run(function, settings)
            for figure in figures if not settings else []:
                figure.draw_without_rendering()
    except Exception as error:
        error.add_note(f"that was with {settings or 'its defaults'}")
        raise
    return results


def _release_faults(exercise: AnyExercise, private: bool) -> Iterator[str]:
    if private:
        pack([exercise])
    if not exercise.payoff:
        return
    imports = imports_for([exercise.payoff], skip=[exercise.name])
    if private and any(exercise.reference.__module__.split(".")[0] in line for line in imports):
        yield "its payoff imports the private plugin, which students do not have"
    answer = listing(exercise.reference).named(exercise.name)
    payoff = listing(exercise.payoff).named("payoff")
    _run_strictly(standalone("\n".join([SETUP, *imports, answer, payoff]), "payoff"))


def _example_faults(example: Example) -> Iterator[str]:
    if not example.narrative[0]:
        yield "it has no narrative: give it a docstring"
    parameters = inspect.signature(example.function).parameters
    code = ["import priorkit as pk", *imports_for([example.function])]
    function = standalone("\n".join([*code, listing(example.function).named("shown")]), "shown")
    results = _run_strictly(function)
    if not isinstance(results, Mapping):
        yield "it must return a dict of labelled results"
        return
    for claim in example.claims:
        if claim.result not in results:
            yield f"its prose cites {claim.result!r}, which it does not return"
        elif not claim.holds_for(value := float(results[claim.result])):
            yield f"its prose says {claim.text} for {claim.result!r}, but it returns {value:.10g}"
    for name, slider in example.sliders.items():
        if name not in parameters:
            yield f"its slider {name!r} is not one of its parameters"
            continue
        default = parameters[name].default
        listed = isinstance(slider, list)
        if not (default in slider if listed else slider[0] <= default <= slider[1]):
            yield f"the default of {name!r} is not on its slider"
        for end in {slider[0], slider[-1 if listed else 1]} - {default}:
            _run_strictly(function, **{name: end})


def _recipe_faults(recipe: Recipe) -> Iterator[str]:
    trials = [
        (bayes.Binomial(n=20), 7),
        (bayes.Binomial(n=20), None),
        (bayes.Poisson(), [3, 0, 2, 5]),
        (bayes.NormalMean(sd=1), [0.5, 1.5]),
    ]
    for model, data in trials:
        try:
            prior = recipe.build(model, data)
        except bayes.NotApplicable:
            continue
        except Exception as error:
            error.add_note(f"that was for {model!r}: raise NotApplicable where it does not apply")
            raise
        if not hasattr(prior, "update"):
            yield f"for {model!r} it returns {textwrap.shorten(repr(prior), 60)}, not a prior"
