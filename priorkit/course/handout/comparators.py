"""Turn the comparators that need a plugin's code into ones that a released key can carry."""

import ast
import inspect
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from priorkit.course.handout.plugin_code import Module, PluginCode
from priorkit.course.handout.pruning import packages_imported
from priorkit.course.submissions.global_names import global_names
from priorkit.errors import PriorkitError
from priorkit.teaching.authoring.comparators import Close, Comparator, Optimum
from priorkit.teaching.authoring.exercise import AnyExercise, Exercise
from priorkit.teaching.authoring.inputs import realise
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.carried import Definition, Rebuilt, Ruling, Tabulated
from priorkit.teaching.judging.key import Case, make_key
from priorkit.teaching.plain_data import to_plain

_LAMBDA = "the_lambda"


def without_its_plugin(exercise: AnyExercise, code: PluginCode) -> AnyExercise:
    """The exercise with comparators that are plain data. What they import is added to `code`."""

    def carried(comparator: Comparator, groups: set[str]) -> Comparator:
        if _is_plain(comparator):
            return comparator
        if isinstance(comparator, Optimum) and comparator.choices:
            cases = [c for g in make_key(exercise).groups if g.name in groups for c in g.cases]
            table = [(case.inputs, list(_rulings(comparator, case))) for case in cases]
            likeness = Close(rtol=comparator.likeness, atol=comparator.slack)
            return Tabulated(table, likeness, comparator.standard())
        attributes = {
            name: value if _is_plain(value) else _definition(value, exercise.name, code)
            for name, value in vars(comparator).items()
        }
        return Rebuilt(_definition(type(comparator), exercise.name, code), attributes)

    return replace(
        exercise,
        compare=carried(exercise.compare, {g.name for g in exercise.cases if not g.compare}),
        cases=tuple(
            replace(group, compare=group.compare and carried(group.compare, {group.name}))
            for group in exercise.cases
        ),
    )


def packages_for(task: object) -> Iterator[str]:
    """What the comparators that `without_its_plugin` gave an exercise will import."""
    if isinstance(task, Exercise):
        for compare in (task.compare, *(group.compare for group in task.cases)):
            parts = (
                [compare.kind, *compare.attributes.values()] if isinstance(compare, Rebuilt) else []
            )
            for part in (each for each in parts if isinstance(each, Definition)):
                yield from packages_imported(ast.parse(part.source))


def _is_plain(value: Any) -> bool:
    try:
        codec.dumps(value)
    except TypeError:
        return False
    return True


def _rulings(optimum: Optimum, case: Case) -> Iterator[Ruling]:
    assert optimum.choices
    for choice in [*map(float, optimum.choices(**realise(case.inputs))), math.nan]:
        asked = to_plain(choice), case.expected, case.inputs
        with np.errstate(all="ignore"):
            yield choice, optimum.accepts(*asked), optimum.remark(*asked)


def _definition(value: Any, exercise: str, code: PluginCode) -> Definition:
    purpose = f"The comparator of {exercise}"
    name, origin = getattr(value, "__qualname__", "?"), getattr(value, "__module__", None) or ""
    module = code.module(origin) if origin else None
    if module and name.endswith("<lambda>") and not value.__closure__:
        last = f"{_LAMBDA} = {ast.unparse(_lambda(value, module))}"
        needed = module.part(global_names(last).used, purpose)
        source, name = f"{ast.unparse(needed)}\n{last}", _LAMBDA
    elif not name.isidentifier():
        raise PriorkitError(
            f"{purpose} cannot be handed out, because it holds {value!r}. Give it only plain "
            "data, and functions and classes that are defined at the top of a module."
        )
    elif module:
        source = ast.unparse(module.part([name], purpose))
    else:
        source = f"from {origin} import {name}"
    code.add_imports_of(ast.parse(source))
    return Definition(source, name)


def _lambda(function: Callable[..., Any], module: Module) -> ast.Lambda:
    """Several may share a line, so it is the innermost whose body spans all of the code."""
    compiled = inspect.unwrap(function).__code__
    spans = [
        ((first, start), (last, end))
        for first, last, start, end in compiled.co_positions()
        if first and last and start is not None and end
    ]
    return [
        node
        for node in ast.walk(ast.parse(module.path.read_bytes()))
        if isinstance(node, ast.Lambda) and node.lineno == compiled.co_firstlineno
        if all(
            (node.body.lineno, node.body.col_offset) <= start
            and end <= (node.body.end_lineno, node.body.end_col_offset)
            for start, end in spans
        )
    ][-1]
