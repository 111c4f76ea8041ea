"""What is wrong with an exercise, in words that tell its author what to change."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from priorkit.errors import GraderError
from priorkit.teaching import codec
from priorkit.teaching.attempt import Outcome, attempt
from priorkit.teaching.exercise import AnyExercise
from priorkit.teaching.judge import judge, passes
from priorkit.teaching.key import PUBLIC_SEED, Group, Key, make_key, right_answers
from priorkit.teaching.plain import Plain, show
from priorkit.teaching.practice import make_picture
from priorkit.teaching.report import Report
from priorkit.teaching.source import SETUP, listing, standalone

_Function = Callable[..., Any]
_SELF_CONTAINED = (
    "In a notebook it has only np, math, integrate, optimize, special and stats: nest any helper "
    "or constant inside it, and do not call priorkit."
)


def as_in_notebook(function: _Function, name: str) -> _Function:
    """`function` rebuilt from its listing, with only the set-up cell in scope."""
    return standalone(f"{SETUP}\n{listing(function).named(name)}", name)


def exercise_faults(
    exercise: AnyExercise, seeds: int, others: Sequence[_Function], banned: Sequence[str]
) -> list[str]:
    """The faults in its definition, or else those of the first seed that shows any."""
    if faults := list(_definition_faults(exercise)):
        return faults
    try:
        public = make_key(exercise)
        make_picture(exercise)
        visible = [case.expected for group in public.groups for case in group.cases]
        visible += right_answers(exercise, [exercise.ordered(exercise.example)])
        if faults := list(_public_faults(exercise, public, banned)):
            return faults
        solutions = {"the reference": as_in_notebook(exercise.reference, exercise.name)}
        solutions |= {f"the solution {other.__name__}": other for other in others}
        for seed in [PUBLIC_SEED, *map(str, range(seeds))]:
            key = public if seed == PUBLIC_SEED else make_key(exercise, seed)
            faults = [*_solution_faults(key, solutions), *_misconception_faults(key)]
            if key is not public:
                faults += _memory_faults(key, public, visible)
            if faults:
                return [f"with seed {seed!r}, {fault}" for fault in faults]
    except GraderError as error:
        return [str(error)]
    return []


def _definition_faults(exercise: AnyExercise) -> Iterator[str]:
    if not exercise.statement:
        yield "it has no statement: give the reference a docstring"
    if not exercise.points > 0:
        yield "its points must be positive"
    if not exercise.hints or isinstance(exercise.hints, str):
        yield "give it a list of at least one hint"
    names = [group.name for group in exercise.cases]
    if not names or len(set(names)) < len(names) or min(g.share for g in exercise.cases) <= 0:
        yield "it needs groups of cases, each with its own name and a positive share"
    parameters = inspect.signature(exercise.reference).parameters
    if any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in parameters.values()):
        yield "answers are called by position: remove *, / and ** from its signature"
    try:
        exercise.ordered(exercise.example)
    except TypeError as error:
        yield f"its example does not fit its signature: {error}"
    for misconception in exercise.misconceptions:
        if not misconception.sentence:
            yield f"give the misconception {misconception.name} a docstring: the tutor's sentence"
        if list(inspect.signature(misconception.function).parameters) != list(parameters):
            yield f"give the misconception {misconception.name} the reference's parameters"


def _public_faults(exercise: AnyExercise, key: Key, banned: Sequence[str]) -> Iterator[str]:
    def fingerprint(of: Key) -> str:
        return codec.dumps([(c.inputs, c.expected) for g in of.groups for c in g.cases])

    try:
        if fingerprint(key) != fingerprint(make_key(exercise)):
            yield "its cases or answers change from run to run: draw only from the rng given"
    except TypeError as error:
        yield f"in its cases, {error}: pass functions as Formula and generators as Rng"

    def marked(function: _Function) -> Report:
        return judge(key, attempt(function, key.inputs, banned))

    report = marked(as_in_notebook(exercise.reference, exercise.name))
    if report.status != "passed":
        yield f"the reference does not pass on its own. {_SELF_CONTAINED}\n{report.text()}"
    for misconception in exercise.misconceptions:
        report = marked(as_in_notebook(misconception.function, exercise.name))
        if report.status in ("exception", "delegated"):
            name = misconception.name
            yield f"the misconception {name} does not run alone. {_SELF_CONTAINED}\n{report.text()}"
    stub = standalone("def stub(*arguments):\n    raise NotImplementedError()", "stub")
    if marked(stub).score != 0:
        yield "the untouched stub does not score 0"


def _solution_faults(key: Key, solutions: dict[str, _Function]) -> Iterator[str]:
    for label, function in solutions.items():
        report = judge(key, attempt(function, key.inputs))
        if report.status != "passed":
            yield (
                f"{label} fails. If it is sound, the tolerance is too tight for these cases."
                f"\n{report.text()}"
            )


def _misconception_faults(key: Key) -> Iterator[str]:
    for index, (name, _) in enumerate(key.misconceptions):
        report = judge(key, [case.mistaken[index] for g in key.groups for case in g.cases])
        if report.status == "passed":
            yield f"the misconception {name} passes: add cases that always expose it"
        elif report.misconception != name:
            yield (
                f"the misconception {name} is diagnosed as {report.misconception or report.status}:"
                " add cases on which the two differ"
            )


def _memory_faults(key: Key, public: Key, visible: list[Plain]) -> Iterator[str]:
    """Someone who looks up the visible cases, and otherwise gives one visible answer, earns 0."""
    seen = {codec.dumps(inputs) for inputs in public.inputs}
    for group in key.groups:
        if guess := _winning_guess(group, seen, visible):
            yield (
                f"the group {group.name!r} is passed by memorising the public cases and otherwise "
                f"returning {guess}: draw its inputs from the rng, with answers that differ"
            )


def _winning_guess(group: Group, seen: set[str], visible: list[Plain]) -> str:
    fresh = [case for case in group.cases if codec.dumps(case.inputs) not in seen]
    with np.errstate(all="ignore"):
        for guess in visible:
            if all(passes(group, case, Outcome("returned", guess)) for case in fresh):
                return show(guess)
    return ""
