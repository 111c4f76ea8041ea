"""What is wrong with an exercise, in words that tell its author what to change."""

import inspect
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from priorkit.errors import GraderError, PriorkitError
from priorkit.teaching.authoring.comparators import Comparator
from priorkit.teaching.authoring.exercise import AnyExercise, Cases
from priorkit.teaching.authoring.inputs import call_text
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.attempt import Outcome, attempt_trusted
from priorkit.teaching.judging.judge import is_right, judge
from priorkit.teaching.judging.key import PUBLIC_SEED, Group, Key, make_key, right_answers
from priorkit.teaching.judging.practice import make_picture
from priorkit.teaching.judging.released_keys import pack
from priorkit.teaching.judging.verdict import Verdict
from priorkit.teaching.notebooks.listings import (
    SETUP,
    as_answer,
    import_faults,
    listing,
    payoff_code,
    standalone,
)
from priorkit.teaching.plain_data import Plain, numbers_in, show
from priorkit.teaching.verify.notebook_code import (
    escape_faults,
    is_def,
    run_as_in_notebook,
    undefined_names,
    written_docstring,
)

_Function = Callable[..., Any]
_SELF_CONTAINED = (
    "An answer has only np, math, integrate, optimize, special and stats: nest any helper or "
    "constant inside it, and call neither priorkit nor the plugin. A misconception may also call "
    "the solution, and plain functions of its own module."
)
_LATEX = re.compile(r"\$[^$]*\\[a-zA-Z]+[^$]*\$")


def exercise_faults(
    exercise: AnyExercise,
    seeds: int,
    others: Sequence[_Function],
    banned: Sequence[str],
    private: bool,
) -> list[str]:
    """The faults of the first stage that shows any, since later stages rest on earlier ones."""
    stages = [
        _definition_faults(exercise),
        _code_faults(exercise),
        _public_faults(exercise, banned),
        _seed_faults(exercise, seeds, others),
        _release_faults(exercise, private),
    ]
    for stage in stages:
        if faults := list(stage):
            return faults
    return []


def _with_setup(function: _Function, exercise: AnyExercise) -> str:
    return f"{SETUP}\n{as_answer(function, exercise.reference)}"


def _as_in_notebook(function: _Function, exercise: AnyExercise) -> _Function:
    return standalone(_with_setup(function, exercise), exercise.name)


def _definition_faults(exercise: AnyExercise) -> Iterator[str]:
    if not exercise.statement:
        yield "it has no statement: give the reference a docstring"
    yield from escape_faults(written_docstring(exercise.reference))
    if not 0 < exercise.points < math.inf:
        yield "its points must be a positive number"
    if not undefined_names(f"{SETUP}\n{exercise.name}"):
        yield f"rename it: an answer would replace the `{exercise.name}` that notebooks need"
    if not all(isinstance(hint, str) and len(hint) > 1 for hint in exercise.hints or [""]):
        yield 'give it a list of at least one hint: hints=["...", "..."]'
    elif any(map(_LATEX.search, [*exercise.hints, *(m.sentence for m in exercise.misconceptions)])):
        yield "hints and misconceptions are shown as plain text: use `backticks`, not LaTeX"
    yield from _group_faults(exercise)
    yield from _signature_faults(exercise)


def _group_faults(exercise: AnyExercise) -> Iterator[str]:
    groups = exercise.cases
    if not groups or not all(isinstance(each, Cases) and callable(each.draw) for each in groups):
        yield 'list its cases as [pk.Cases("a name", draw), ...], where draw(rng) yields inputs'
        return
    if len({group.name for group in groups}) < len(groups):
        yield "give each group of cases a name of its own"
    for group in groups:
        if not 0 <= group.share < math.inf:
            yield f"give the group {group.name!r} a positive share, or 0 if it only earns a remark"
        elif group.share == 0 and not group.advice:
            yield f"give the group {group.name!r} a positive share, or `advice` to be its remark"
    if any(first.share == 0 < second.share for first, second in pairwise(groups)):
        yield "list the groups with `share=0` last: an answer that hangs in one must lose nothing"
    if not any(group.share > 0 for group in groups):
        yield "give at least one group a positive share"
    for compare in filter(None, [exercise.compare, *(group.compare for group in groups)]):
        if not isinstance(compare, Comparator):
            yield f"`compare` takes a comparator such as pk.Close(), with brackets, not {compare!r}"


def _signature_faults(exercise: AnyExercise) -> Iterator[str]:
    parameters = inspect.signature(exercise.reference).parameters
    if any(each.kind is not each.POSITIONAL_OR_KEYWORD for each in parameters.values()):
        yield "answers are called by name or by position: remove *, / and ** from its signature"
        return
    try:
        exercise.ordered(exercise.example)
    except TypeError as error:
        yield f"its example does not fit its signature: {error}"
    for name in [exercise.curve.vary, *exercise.curve.fixed] if exercise.curve else []:
        if name not in parameters:
            yield f"its curve sets {name!r}, which is not one of its parameters"
    names = []
    for misconception in exercise.misconceptions:
        if not is_def(misconception.function):
            yield "write each misconception with `def`, with the tutor's sentence as its docstring"
            continue
        if (name := misconception.name) in names:
            yield f"two misconceptions are named {name}: reports tell them apart by name"
        names.append(name)
        if not misconception.sentence:
            yield f"give the misconception {name} a docstring: the tutor's sentence"
        if list(inspect.signature(misconception.function).parameters) != list(parameters):
            yield f"give the misconception {name} the parameters ({', '.join(parameters)})"


def _code_faults(exercise: AnyExercise) -> Iterator[str]:
    functions = {"the reference": exercise.reference}
    functions |= {f"the misconception {m.name}": m.function for m in exercise.misconceptions}
    for label, function in functions.items():
        if not is_def(function):
            yield f"write {label} with `def`, in a file: its source goes into notebooks"
        elif names := undefined_names(_with_setup(function, exercise)):
            yield f"{label} uses {names}, which a notebook does not have. {_SELF_CONTAINED}"


def _public_faults(exercise: AnyExercise, banned: Sequence[str]) -> Iterator[str]:
    def fingerprint(of: Key) -> str:
        return codec.dumps([(case.inputs, case.expected) for case in of.cases])

    def marked(function: _Function) -> Verdict:
        return judge(key, attempt_trusted(function, key.inputs, banned))

    key = make_key(exercise)
    try:
        codec.dumps([exercise.ordered(exercise.example), *key.inputs])
    except TypeError as error:
        yield f"among its inputs, {error}: pass a function as pk.Formula and a generator as pk.Rng"
        return
    if fingerprint(key) != fingerprint(make_key(exercise)):
        yield "its cases or answers change from run to run: draw only from the rng that is given"
        return
    make_picture(exercise)
    yield from _rounding_faults(key)
    verdict = marked(_as_in_notebook(exercise.reference, exercise))
    if verdict.status != "passed":
        yield f"the reference does not pass on its own. {_SELF_CONTAINED}\n{verdict.text()}"
    for index, misconception in enumerate(exercise.misconceptions):
        verdict = marked(_as_in_notebook(misconception.function, exercise))
        stored = judge(key, _mistaken(key, index))
        if (verdict.status, verdict.misconception) != (stored.status, stored.misconception):
            yield (
                f"the misconception {misconception.name} acts otherwise when typed into a notebook."
                f" {_SELF_CONTAINED}\n{verdict.text()}"
            )
    if marked(standalone("def stub(*_):\n    raise NotImplementedError()", "stub")).score != 0:
        yield "the untouched stub does not score 0"


def _rounding_faults(key: Key) -> Iterator[str]:
    """Another order of arithmetic changes the last digits. The comparator must allow for that."""

    def nudged(value: Plain) -> Plain:
        if isinstance(value, tuple):
            return tuple(map(nudged, value))
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            return np.where(value == np.round(value), value, value * (1 + 1e-14))
        return value

    for group in key.groups:
        for case in group.cases:
            try:
                with np.errstate(all="ignore"):
                    passed = is_right(group, case, Outcome("returned", nudged(case.expected)))
            except Exception as error:
                raise GraderError(
                    f"its comparator raised {type(error).__name__}: {error}, on the right answer "
                    f"to {call_text(key.exercise, case.inputs)}"
                ) from error
            if not passed:
                yield (
                    f"in the group {group.name!r}, the right answer fails if its 15th digit "
                    "changes: allow a tolerance, and check that the reference meets any constraints"
                )
                break


def _seed_faults(exercise: AnyExercise, seeds: int, others: Sequence[_Function]) -> Iterator[str]:
    """The faults of the first seed that shows any."""
    public = make_key(exercise)
    visible = [case.expected for case in public.cases]
    visible += right_answers(exercise, [exercise.ordered(exercise.example)])
    solutions = {"the reference": _as_in_notebook(exercise.reference, exercise)}
    solutions |= {f"the solution {getattr(each, '__name__', each)}": each for each in others}
    for seed in [PUBLIC_SEED, *map(str, range(seeds))]:
        try:
            key = public if seed == PUBLIC_SEED else make_key(exercise, seed, reveal=True)
            faults = [
                *_unstated_answers(key, exercise.statement),
                *_solution_faults(key, solutions),
                *_misconception_faults(key),
                *(() if key is public else _memory_faults(key, public, visible)),
            ]
        except GraderError as error:
            faults = [str(error)]
        if faults:
            opening = "" if seed == PUBLIC_SEED else f"with seed {seed}, "
            yield from (opening + fault for fault in faults)
            return


def _unstated_answers(key: Key, statement: str) -> Iterator[str]:
    """A reference that overflows would otherwise demand its NaN of every student."""
    kinds: list[tuple[str, _Function, str]] = [
        ("NaN", np.isnan, r"\bnan\b"),
        ("an infinity", np.isinf, r"\binf(\b|ty|init)|∞"),
    ]
    for words, test, mention in kinds:
        if re.search(mention, statement, re.IGNORECASE):
            continue
        for case in key.cases:
            if test(numbers_in(case.expected)).any():
                yield (
                    f"the reference returns {words} for {call_text(key.exercise, case.inputs)}: "
                    "mend it, draw other cases, or say in the statement when that is the answer"
                )
                break


def _solution_faults(key: Key, solutions: dict[str, _Function]) -> Iterator[str]:
    for label, function in solutions.items():
        verdict = judge(key, attempt_trusted(function, key.inputs))
        if verdict.status != "passed":
            yield (
                f"{label} fails. If it is sound, loosen the comparator, draw tamer cases or make "
                f"the statement exact.\n{verdict.text()}"
            )


def _mistaken(key: Key, index: int) -> list[Outcome]:
    return [case.mistaken[index] for case in key.cases]


def _misconception_faults(key: Key) -> Iterator[str]:
    for index, (name, sentence) in enumerate(key.misconceptions):
        outcomes = _mistaken(key, index)
        verdict = judge(key, outcomes)
        if all(outcome.kind == "raised" for outcome in outcomes):
            fault = (
                f"raises {outcomes[0].error} on every case, so any answer with that error would "
                "be told its sentence: make it return a wrong value"
            )
        elif verdict.status == "passed" and sentence in verdict.remark:
            continue
        elif verdict.score == verdict.points:
            fault = "earns full marks: draw cases that always expose it, or tighten the comparator"
        elif verdict.misconception == name:
            continue
        elif verdict.misconception:
            fault = f"is diagnosed as {verdict.misconception}: draw cases on which the two differ"
        else:
            fault = f"is not recognised: it must return numbers or text.\n{verdict.text()}"
        yield f"the misconception {name} {fault}"


def _memory_faults(key: Key, public: Key, visible: list[Plain]) -> Iterator[str]:
    """Someone who looks up the visible cases, and otherwise gives one visible answer, earns 0."""
    seen = {codec.dumps(inputs) for inputs in public.inputs}
    for group in key.groups:
        if not group.share:
            continue
        if all(codec.dumps(case.inputs) in seen for case in group.cases):
            yield (
                f"the group {group.name!r} has only cases that students have seen, so memorising "
                "them earns its share: draw its inputs from the rng, from a wide range"
            )
        elif guess := _winning_guess(group, seen, visible):
            yield (
                f"the group {group.name!r} is passed by memorising the public cases and otherwise "
                f"returning {guess}: draw cases whose answers differ by more than the tolerance"
            )


def _winning_guess(group: Group, seen: set[str], visible: list[Plain]) -> str:
    fresh = [case for case in group.cases if codec.dumps(case.inputs) not in seen]
    with np.errstate(all="ignore"):
        for guess in visible:
            if all(is_right(group, case, Outcome("returned", guess)) for case in fresh):
                return show(guess)
    return ""


def _release_faults(exercise: AnyExercise, private: bool) -> Iterator[str]:
    if private:
        pack([exercise])
    if exercise.payoff:
        faults = _payoff_faults(exercise, exercise.payoff, private)
        yield from (f"in its payoff, {fault}" for fault in faults)


def _payoff_faults(exercise: AnyExercise, payoff: _Function, private: bool) -> list[str]:
    if not is_def(payoff) or listing(payoff).parameters or not payoff.__doc__:
        return ["use `def`, no parameters, and a docstring that introduces it"]
    try:
        compile(listing(payoff).body, "<cell>", "exec")
    except SyntaxError as error:
        return [f"the body must run as a cell, but there is {error.msg}: print or plot instead"]
    cell = textwrap.indent(payoff_code(payoff, exercise.name), "    ")
    code = f"{_with_setup(exercise.reference, exercise)}\ndef _payoff():\n{cell}"
    faults = list(escape_faults(written_docstring(payoff)))
    faults += import_faults(cell, exercise.reference if private else None)
    if names := undefined_names(code):
        faults.append(f"a notebook does not have {names}: define that inside it, or import it")
    try:
        if not faults:
            run_as_in_notebook(code, "_payoff", {}, draw=True)
    except PriorkitError as error:
        return [str(error)]
    return faults
