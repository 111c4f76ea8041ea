"""Show something in a notebook, or as text anywhere else."""

import base64
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from priorkit.toolkit.colours import COLORS
from priorkit.toolkit.wording import encodable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Bundle = tuple[dict[str, str], dict[str, Any]]

_SCREEN_DPI = 96
_SHARPNESS = 1.5


def ipython_shell() -> Any:
    """The running shell or None, found without importing IPython."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def in_notebook() -> bool:
    return hasattr(ipython_shell(), "kernel")


def publish(data: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    if in_notebook():
        from IPython.display import display

        display(data, metadata=metadata, raw=True)
    else:
        say(data["text/plain"])


def say(text: str, stream: TextIO | None = None) -> None:
    """Print, also where the output is not UTF-8, such as a pipe on Windows."""
    print(encodable(text, stream), file=stream, flush=True)


@contextmanager
def house_style() -> Iterator[None]:
    """The look of every figure in a lesson or a check."""
    import matplotlib
    from cycler import cycler

    style: dict[Any, Any] = {
        "axes.prop_cycle": cycler(color=list(COLORS.values())),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": "medium",
        "figure.constrained_layout.use": True,
        "figure.figsize": (7.0, 3.6),
        "legend.frameon": False,
        "lines.linewidth": 2.0,
    }
    # A kernel's first figure switches on the showing of figures, which rc_context would undo.
    before = {name: matplotlib.rcParams[name] for name in style}
    matplotlib.rcParams.update(style)
    try:
        yield
    finally:
        matplotlib.rcParams.update(before)


def figure_bundle(figure: "Figure") -> Bundle:
    """A figure as a PNG on white, which stays readable in a dark theme."""
    png = io.BytesIO()
    with house_style():  # Colours such as "C1" are looked up only now.
        figure.savefig(png, format="png", dpi=_SCREEN_DPI * _SHARPNESS, facecolor="white")
    data = {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": "<Figure>"}
    return data, {"image/png": {"width": round(figure.get_figwidth() * _SCREEN_DPI)}}
