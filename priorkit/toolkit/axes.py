"""Making and labelling axes, so that every figure looks alike."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def new_axes(ax: Axes | None = None, *, height: float = 3.6) -> Axes:
    """The axes that the user passed, or else those of a new figure, `height` inches high."""
    if ax is not None:
        return ax
    # Importing matplotlib is slow, so it waits until something is drawn.
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(6.8, height), layout="constrained")[1]


def label_axes(ax: Axes, title: object, xlabel: str, ylabel: str, **legend: Any) -> Axes:
    """Add a title, the axes' labels and, if anything drawn has a label, a legend."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_title(textwrap.fill(str(title), 70), fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small", framealpha=0.85, edgecolor="none", **legend)
    return ax
