"""What students call in a notebook: `check`, `hint`, `solved` and `progress`."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from priorkit.errors import GraderError, PriorkitError
from priorkit.installation import IN_STUDENTS_WHEEL
from priorkit.registry import installed
from priorkit.teaching.checking.answer_version import failed_definition, version_of
from priorkit.teaching.checking.bare_answers import read_bare_answers
from priorkit.teaching.checking.picture import draw_over
from priorkit.teaching.checking.progress_table import CHANGED, ExerciseProgress, progress_table
from priorkit.teaching.display import in_notebook, ipython_shell, publish
from priorkit.teaching.judging import time_limit
from priorkit.teaching.judging.attempt import Outcome, attempt
from priorkit.teaching.judging.case_studies.form import Case
from priorkit.teaching.judging.case_studies.key import CaseForms
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.practice import Practice, make_practice
from priorkit.teaching.judging.released_keys import unpack
from priorkit.teaching.judging.verdict import (
    LOOKS,
    Verdict,
    grader_error,
    panel,
    paragraph,
    syntax_error,
)
from priorkit.teaching.judging.withholding import HINTS, VERDICTS, about_form_alone

_PRACTICE_ONLY = "Marked on the practice cases. `priorkit grade` uses fresh ones."

_practices: dict[str, Practice] = {}
_latest: dict[str, Verdict] = {}
_checked: dict[str, tuple[Any, list[Any]]] = {}
_hints_shown: dict[str, int] = {}
_without_hints: set[str] = set()


class CheckInterrupted(KeyboardInterrupt):
    """Stops the cells that are waiting to run, as any interrupt does."""

    def _render_traceback_(self) -> list[str]:
        return ["Stopped. Run this cell to check again."]


class _Score(float):
    """A float that its own cell does not show, since the verdict has just given it."""

    def __init__(self, score: float) -> None:
        self._cell = ipython_shell().execution_count

    def __reduce__(self) -> tuple[type[float], tuple[float]]:
        return float, (float(self),)

    def _ipython_display_(self) -> None:
        if self._cell != ipython_shell().execution_count:
            publish({"text/plain": repr(self)})


def check(
    function: Any,
    exercise: str | None = None,
    *,
    points: float | None = None,
    seconds: float = time_limit.DEFAULT_SECONDS,
) -> float:
    """Try your function on an exercise's cases, show the verdict, and return the points it earns.

    Where the assignment withholds the verdict, only the answer's form is checked, and this is 0.

    Args:
        function: Your answer: the function itself, not a call of it, or the value asked for.
        exercise: The exercise's name, if it is not the function's own.
        points: What the exercise is worth, if the course has changed that.
        seconds: The time limit in grading. The check allows a third of it.

    Raises:
        GraderError: The exercise itself is at fault, so there is no mark.
    """
    name = exercise or _name_of(function)
    if exercise is None:
        _require(name)  # A mistyped name is the caller's to fix, and is not a grader error.
    try:
        verdict = _practice_verdict(function, name, seconds)
        if VERDICTS in _practice(name).withheld:
            verdict = about_form_alone(verdict, _practice(name))
    except (PriorkitError, OSError) as error:
        verdict = grader_error(name, 0.0, str(error).rstrip("."))
    except KeyboardInterrupt:
        verdict = Verdict(name, name, "interrupted", 0.0, message="The check was interrupted.")
    if points is not None:
        verdict = replace(verdict, points=float(points))
    publish(*verdict.bundle())
    _latest[name], _checked[name] = verdict, (function, version_of(function))
    if verdict.status == "interrupted":
        raise CheckInterrupted from None
    if verdict.withheld:
        if _autograding():  # nbgrader would give full marks to a cell with no error.
            raise GraderError("Its verdict is withheld, so only `priorkit grade` can mark it.")
        return _Score(0.0) if in_notebook() else 0.0
    if verdict.score is None:
        raise GraderError(verdict.message)
    if not _nbgrader_step() and verdict.status in ("wrong-values", "misconception"):
        draw_over(function, _practice(name))
    if not in_notebook():
        return verdict.score
    _tell_nbgrader(verdict)
    return _Score(verdict.score)


def hint(function: Callable[..., Any] | Case | str) -> None:
    """Show the next hint for an exercise, given your function or its name."""
    name = function if isinstance(function, str) else _name_of(function)
    withheld = name in _without_hints or HINTS in _practice(name).withheld
    hints = () if withheld else _practice(name).hints
    shown = _hints_shown[name] = min(_hints_shown.get(name, 0) + 1, len(hints))
    lines = [f"Hint {n} of {len(hints)}: {text}" for n, text in enumerate(hints[:shown], 1)]
    if withheld:
        lines.append("Your instructor has withheld the hints for this task.")
    elif not hints:
        lines.append("This exercise has no hints.")
    if shown < len(hints):
        lines.append("Run this again for the next hint.")
    html = panel("".join(map(paragraph, lines)), "#56b4e9")
    publish({"text/plain": "\n".join(lines), "text/html": html})


def open_case(name: str, student_id: object = None) -> Case:
    """Your own data for a case study, with a place for each of your answers.

    The id is the notebook's variable `student_id`, unless you pass one.
    """
    key = _practice(name).key
    if not isinstance(key, CaseForms):
        raise PriorkitError(f"{name!r} is not a case study, so it has no data to open.")
    if student_id is None:
        student_id = vars(sys.modules["__main__"]).get("student_id")
    return Case(key.form("" if student_id is None or student_id is ... else student_id))


def solved(exercise: str) -> bool:
    """Whether an exercise, as it is now, passed its check. Cells that use an answer ask this.

    Where the verdict is withheld, it is enough that the answer can be marked.
    """
    done = exercise in _latest and _latest[exercise].status in ("passed", "withheld")
    return done and not _changed(exercise)


def progress(**points: float) -> None:
    """Sum up the latest check of each exercise, given as `name=points`, or of all checked.

    There is no total while any check is missing or out of date.
    """
    if _autograding():
        return
    points = points or {name: verdict.points for name, verdict in _latest.items()}
    rows = []
    for name, worth in points.items():
        if name not in _latest:
            rows.append(
                ExerciseProgress(name, "○", "Not checked since Python started", None, worth)
            )
        elif _changed(name):
            rows.append(ExerciseProgress(name, "○", CHANGED, None, worth))
        else:
            verdict = replace(_latest[name], points=worth)
            symbol, words, _ = LOOKS[verdict.status]
            rows.append(
                ExerciseProgress(
                    name, symbol, words, verdict.score, worth, verdict.status, verdict.withheld
                )
            )
    publish(progress_table(rows))


def use_answer_keys(packed: str = "", *, without_hints: Iterable[str] = ()) -> None:
    """Load the public answer keys that an assignment carries in place of their plugins.

    `without_hints` names the tasks whose hints are withheld, though a plugin may have them.
    """
    _without_hints.update(without_hints)
    _practices.update({each.key.exercise: each for each in (unpack(packed) if packed else ())})
    read_bare_answers(practice.key for practice in _practices.values())


def _name_of(function: Callable[..., Any] | Case) -> str:
    if isinstance(function, Case):
        return str(function._form.study)
    if not callable(function):
        raise TypeError(
            f"Pass the function itself, as in check(my_function), not a {type(function).__name__}. "
            'For any other kind of answer, name its task: pk.hint("NAME"), pk.check(NAME, "NAME").'
        )
    # A lambda, a partial or a decorator's wrapper goes by the variable that holds it.
    own = str(getattr(function, "__name__", type(function).__name__))
    held = [name for name, value in vars(sys.modules["__main__"]).items() if value is function]
    known = {*_practices, *(e.name for each in installed().units for e in each.unit.exercises)}
    return next((name for name in [*held, own] if name in known), own)


def _require(name: str) -> None:
    try:
        if name not in _practices:
            installed().exercise(name)
    except PriorkitError as error:
        advice = f"{error} If your assignment has a cell that loads its checks, run that first."
        if IN_STUDENTS_WHEEL:
            advice = (
                f"The check of {name!r} is not loaded. Run the cell that says it loads the checks, "
                "near the top of the assignment in your course's handout."
            )
        raise PriorkitError(
            f"{advice} If your function has another name, "
            'use pk.check(function, "NAME") or pk.hint("NAME").'
        ) from None


def _changed(name: str) -> bool:
    """Whether the notebook's function of this name is not the one that was last checked."""
    function, version = _checked[name]
    if failed_definition(name):
        return _latest[name].status != "syntax-error"
    if _latest[name].status == "syntax-error":
        return True
    return version_of(vars(sys.modules["__main__"]).get(name, function)) != version


def _nbgrader_step() -> str:
    return os.environ.get("NBGRADER_EXECUTION", "")


def _autograding() -> bool:
    return _nbgrader_step() == "autograde"


def _tell_nbgrader(verdict: Verdict) -> None:
    """Left to itself, nbgrader passes any test cell that has no result and no error."""
    if _autograding():
        publish({"text/plain": _PRACTICE_ONLY})
        ipython_shell().displayhook(verdict.score)
    elif _nbgrader_step() and verdict.status != "passed":
        print(verdict.text(), file=sys.stderr, flush=True)


def _practice(name: str) -> Practice:
    _require(name)
    if name not in _practices:
        _practices[name] = make_practice(installed().exercise(name))
    return _practices[name]


def _practice_verdict(function: Any, name: str, seconds: float) -> Verdict:
    key = _practice(name).key
    # In a run from the top, a broken copy of a cell does not unseat the one that worked.
    is_the_answer = vars(sys.modules["__main__"]).get(name) is function
    if is_the_answer and not _nbgrader_step() and (fault := failed_definition(name)):
        return syntax_error(name, key.title, key.points, fault)
    began, allowed = time.monotonic(), time_limit.check_seconds(seconds)
    outcomes = attempt(function, key.inputs, installed().locations, allowed)
    # Waiting uses no processor time, but grading does not wait for ever.
    if time.monotonic() - began > seconds and outcomes[-1].kind not in ("timed-out", "interrupted"):
        outcomes = [Outcome("timed-out", detail=f"It took over {seconds:g} s.")] * len(outcomes)
    return judge(key, outcomes)
