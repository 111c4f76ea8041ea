"""What students call in a notebook: `check`, `hint`, `solved` and `progress`."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from priorkit.errors import GraderError, PriorkitError
from priorkit.registry import installed
from priorkit.teaching.attempt import attempt
from priorkit.teaching.display import publish
from priorkit.teaching.judge import confidential, judge
from priorkit.teaching.key import Key, make_key
from priorkit.teaching.picture import draw_over
from priorkit.teaching.practice import Practice, make_practice
from priorkit.teaching.released_keys import unpack
from priorkit.teaching.report import LOOKS, Report, grader_error, panel, paragraph

SEED_FILE_VARIABLE = "PRIORKIT_SEED_FILE"

_practices: dict[str, Practice] = {}
_latest: dict[str, Report] = {}
_hints_shown: dict[str, int] = {}


def check(
    function: Callable[..., Any], exercise: str | None = None, *, points: float | None = None
) -> float:
    """Try your function on an exercise's cases, show a report, and return the points it earns.

    Args:
        function: Your answer: the function itself, not a call of it.
        exercise: The exercise's name, if it is not the function's own.
        points: What the exercise is worth, if the course has changed that.

    Raises:
        GraderError: The exercise itself is at fault, so there is no mark.
    """
    name = exercise or _name_of(function)
    if exercise is None:
        _require(name)  # a mistyped name is the caller's to fix, not a grader error
    try:
        report = _graded(function, name) if _grading() else _practised(function, name)
    except (PriorkitError, OSError) as error:
        report = grader_error(name, 0.0, str(error).rstrip("."))
    if points is not None:
        report = replace(report, points=float(points))
    publish(*report.bundle())
    if report.score is None:
        _latest.pop(name, None)
        raise GraderError(report.message)
    if not _grading():
        _latest[name] = report
        if report.status in ("wrong-values", "misconception"):
            draw_over(function, _practice(name))
    # nbgrader reads a test cell's last value as its mark, and anything but a float as full marks.
    return report.score


def hint(function: Callable[..., Any] | str) -> None:
    """Show the next hint for an exercise, given your function or its name."""
    name = function if isinstance(function, str) else _name_of(function)
    hints = _practice(name).hints
    shown = _hints_shown[name] = min(_hints_shown.get(name, 0) + 1, len(hints))
    lines = [f"Hint {n} of {len(hints)}: {text}" for n, text in enumerate(hints[:shown], 1)]
    if not hints:
        lines.append("This exercise has no hints.")
    if shown < len(hints):
        lines.append("Run this again for the next hint.")
    html = panel("".join(map(paragraph, lines)), "#56b4e9")
    publish({"text/plain": "\n".join(lines), "text/html": html})


def solved(exercise: str) -> bool:
    """Whether an exercise passed its latest check. Cells that put an answer to use ask this."""
    return exercise in _latest and _latest[exercise].status == "passed"


def progress(**points: float) -> None:
    """Sum up the latest check of each exercise, given as `name=points`, or of all checked."""
    if _grading():
        return
    points = points or {name: report.points for name, report in _latest.items()}
    rows = []
    for name, worth in points.items():
        report = replace(_latest[name], points=worth) if name in _latest else None
        mark, words, _ = LOOKS[report.status] if report else ("○", "Not checked yet", "")
        rows.append((f"{mark} {name}", words, (report and report.score) or 0.0, worth))
    total = (
        f"{sum(map(solved, points))} of {len(points)} exercises solved: "
        f"{sum(row[2] for row in rows):g} of {sum(points.values()):g} points, as last checked."
    )
    cells = [(name, words, f"{score:g} / {worth:g}") for name, words, score, worth in rows]
    width = max((len(row[0]) for row in cells), default=0)
    text = [f"{name:<{width}}  {words:<20} {marks}" for name, words, marks in cells]
    table = "".join(
        "<tr>" + "".join(f'<td style="text-align:left">{escape(c)}</td>' for c in row) + "</tr>"
        for row in cells
    )
    colour = LOOKS["passed" if all(map(solved, points)) else "not-attempted"][2]
    html = panel(f"<b>{total}</b>", colour) + f'<table style="margin:0.6em 0">{table}</table>'
    publish({"text/plain": "\n".join([total, *text]), "text/html": html})


def use_answer_keys(packed: str) -> None:
    """Load the public answer keys that an assignment carries for its private exercises."""
    _practices.update({practice.key.exercise: practice for practice in unpack(packed)})


def _name_of(function: Callable[..., Any]) -> str:
    if not callable(function):
        raise TypeError(
            f"Pass the function itself, as in check(my_function), not a {type(function).__name__}."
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
        raise PriorkitError(
            f"{error} If your assignment has a cell that loads its checks, run that first. If your "
            'function has another name, use pk.check(function, "NAME") or pk.hint("NAME").'
        ) from None


def _grading() -> bool:
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _practice(name: str) -> Practice:
    _require(name)
    if name not in _practices:
        _practices[name] = make_practice(installed().exercise(name))
    return _practices[name]


def _marked(function: Callable[..., Any], key: Key) -> Report:
    return judge(key, attempt(function, key.inputs, installed().locations))


def _practised(function: Callable[..., Any], name: str) -> Report:
    return _marked(function, _practice(name).key)


def _graded(function: Callable[..., Any], name: str) -> Report:
    if SEED_FILE_VARIABLE not in os.environ:
        raise GraderError("nbgrader ran without the configuration that `priorkit init` writes")
    seed = Path(os.environ[SEED_FILE_VARIABLE]).read_text(encoding="utf-8").strip()
    exercise = installed().exercise(name)
    secret = _marked(function, make_key(exercise, seed))
    public = _marked(function, make_key(exercise)) if secret.evidence else None
    return confidential(secret, public)
