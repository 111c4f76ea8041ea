"""Draw a student's curve over the right one."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from priorkit.teaching.display import figure_bundle, house_style, in_notebook, publish
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.key import Key
from priorkit.teaching.judging.practice import Practice, heights

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A picture takes many more calls than a check, and is not worth a long wait.
_SECONDS = 3.0


def draw_over(function: Callable[..., Any], practice: Practice) -> None:
    if in_notebook() and (figure := overlay(function, practice)):
        publish(*figure_bundle(figure))


def overlay(function: Callable[..., Any], practice: Practice) -> "Figure | None":
    """The two curves, or None where a picture would show no difference."""
    from matplotlib.figure import Figure

    picture = practice.picture
    if picture is None or not isinstance(practice.key, Key):
        return None
    outcomes = attempt(function, picture.calls, seconds=_SECONDS)
    given = heights([outcome.value for outcome in outcomes], picture.pick)
    if given.shape != picture.y.shape:
        return None
    with np.errstate(all="ignore"):
        given = practice.key.groups[0].compare.aligned(given, picture.y)
        visible = 0.005 * np.ptp(picture.y[np.isfinite(picture.y)])
        if np.allclose(given, picture.y, rtol=0, atol=visible, equal_nan=True):
            return None
    with house_style():
        figure = Figure(figsize=(5.5, 2.8))
        axes = figure.subplots()
        axes.plot(picture.x, picture.y, label="right answer")
        axes.plot(picture.x, given, "--", label="your function")
        axes.set(xlabel=picture.xlabel, ylabel=picture.ylabel)
        axes.legend()
    return figure
