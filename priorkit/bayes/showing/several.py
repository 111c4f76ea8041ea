"""Pictures of several parameters: contours for a pair, and every pair of up to three."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

import numpy as np

from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.integrated import Integrated, ranges_of
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.axes import new_axes
from priorkit.toolkit.colours import COLORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MASSES = (0.95, 0.8, 0.5)


def _view(values: Array, ends: tuple[float, float]) -> tuple[float, float]:
    """Nearly all of the values, short of letting a heavy tail shrink the rest to a dot."""
    low, inner_low, inner_high, high = np.quantile(values, [0.001, 0.03, 0.97, 0.999])
    width = inner_high - inner_low
    low, high = max(low, inner_low - width), min(high, inner_high + width)
    return max(low - 0.08 * width, ends[0]), min(high + 0.08 * width, ends[1])


def _mesh(belief: Joint, indices: list[int], cloud: Array) -> Array:
    """Points that cover the mass. They lean with a narrow ridge, so that it is not stepped over."""
    is_costly = len(belief.names) > 2 or (isinstance(belief, Integrated) and belief._size() > 500)
    count, ranges = 44 if is_costly else 240, [ranges_of(belief)[i] for i in indices]
    shares, (x, y) = np.linspace(1e-4, 1 - 1e-4, count), cloud.T
    slope = np.polyfit(x - x.mean(), y, 1)[0] if abs(np.corrcoef(x, y)[0, 1]) > 0.9 else 0.0
    views = _view(x, ranges[0]), _view(y - slope * x, (-np.inf, np.inf) if slope else ranges[1])
    across, up = np.meshgrid(*(low + (high - low) * shares for low, high in views))
    return np.stack([across, up + slope * across], axis=-1)


def _contours(belief: Joint, indices: list[int]) -> tuple[Array, Array, Array, Array]:
    """A mesh, the density on it, and the heights above which the `_MASSES` lie."""
    mesh = _mesh(belief, indices, belief._cloud(4000)[:, indices])
    density = np.nan_to_num(np.exp(belief._pair(indices)(mesh)), posinf=0)
    area = (mesh[0, 1, 0] - mesh[0, 0, 0]) * (mesh[1, 0, 1] - mesh[0, 0, 1])
    heights = np.sort(density, axis=None)[::-1]
    held = np.cumsum(heights * area)
    levels = heights[
        np.searchsorted(held, floats(_MASSES) * max(held[-1], 1)).clip(max=len(held) - 1)
    ]
    return mesh[..., 0], mesh[..., 1], density, np.unique(np.maximum(levels, heights[0] * 1e-9))


def _plain(name: str) -> str:
    return name.replace("$", r"\$")


@np.errstate(all="ignore")
def plot_pair(
    belief: Joint,
    indices: list[int],
    ax: Axes | None,
    label: str | None = None,
    color: str | None = None,
) -> Axes:
    """With a `label` or a `color` only outlines are drawn, to be laid over others."""
    belief._require_proper("picture")
    ax, (x, y, density, levels) = new_axes(ax, height=4.2), _contours(belief, indices)
    ax.set(xlabel=_plain(belief.names[indices[0]]), ylabel=_plain(belief.names[indices[1]]))
    ax.spines[["top", "right"]].set_visible(False)
    ax.locator_params(nbins=5)
    if label is not None or color is not None:
        (line,) = ax.plot([], [], color=color, label=label)
        ax.contour(x, y, density, levels, colors=[line.get_color()])
        if label is not None:
            ax.legend(fontsize="small", framealpha=0.85, edgecolor="none")
        return ax
    for level in levels:
        ax.contourf(
            x, y, density, [level * (1 - 1e-9), np.inf], colors=[COLORS["blue"]], alpha=0.25
        )
    prior = belief.derivation and belief.derivation.prior
    ax.fill(
        [],
        [],
        color=COLORS["blue"],
        alpha=0.5,
        linewidth=0,
        label=f"{'posterior: ' if prior else ''}50%, 80%, 95% regions",
    )
    if isinstance(prior, Joint) and prior._is_known_proper and not isinstance(prior, Integrated):
        view = ax.axis()
        x, y, density, levels = _contours(prior, indices)
        lines = ax.contour(x, y, density, levels, colors=COLORS["orange"], linestyles="--")
        corners = np.concatenate([np.empty((0, 2)), *(path.vertices for path in lines.get_paths())])
        seen = ((corners > view[::2]) & (corners < view[1::2])).all(axis=1).any()
        ax.plot(
            [], [], "--", color=COLORS["orange"], label="prior" if seen else "prior (out of view)"
        )
        ax.axis(view)
    ax.legend(
        fontsize="small",
        framealpha=0.85,
        edgecolor="none",
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2,
    )
    return ax


def plot_every_pair(belief: Joint) -> Axes:
    """Each of three parameters on the diagonal, and each pair of them below it."""
    import matplotlib.pyplot as plt

    belief._require_proper("picture")
    axes = plt.subplots(3, 3, figsize=(7.6, 7), layout="constrained", sharex="col")[1]
    for column, row in itertools.combinations(range(3), 2):
        legend = plot_pair(belief, [column, row], axes[row, column]).get_legend()
        assert legend is not None
        legend.remove()
        axes[column, row].set_axis_off()
    handles, labels = axes[1, 0].get_legend_handles_labels()
    axes[0, 2].legend(
        handles,
        [label.replace("(out of view)", "(where in view)") for label in labels],
        loc="center",
        edgecolor="none",
        fontsize="small",
    )
    for index, name in enumerate(belief.names):
        ax, view = (
            axes[index, index],
            axes[2, index].get_xlim() if index < 2 else axes[2, 0].get_ylim(),
        )
        belief._marginal(index).plot(ax, color=COLORS["blue"])
        ax.set(xlim=view, yticks=[], ylabel="", xlabel=_plain(name) if index == 2 else "")
        ax.set_title("" if index == 2 else _plain(name), fontsize="medium")
        ax.spines["left"].set_visible(False)
        ax.locator_params(axis="x", nbins=4)
    axes[1, 0].set_xlabel("")
    axes[2, 1].set_ylabel("")
    return axes[1, 0]  # type: ignore[no-any-return]
