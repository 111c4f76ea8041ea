"""The figure of a comparison: a row for each prior, so that close posteriors stay apart."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from priorkit.bayes.comparison.rows import Row, Rows
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.showing.plots import (
    height_to_show,
    plot_grid,
    plot_range,
    relative_to_peak,
    tidy,
)
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.arrays import Array, Interval
from priorkit.toolkit.colours import COLORS
from priorkit.toolkit.wording import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SOURCE_COLORS = {
    "subjective": COLORS["vermilion"],
    "objective": COLORS["blue"],
    "empirical": COLORS["green"],
    "convenience": COLORS["purple"],
}
_INK, _FAINT, _RULE = "#222222", "#666666", "#DDDDDD"
# Row i rests on y = -i and rises this far.
_HEIGHT = 0.72


def _color(row: Row) -> str:
    return _SOURCE_COLORS.get(row.source, COLORS["orange"])


def _ridge(ax: Axes, x: Array, heights: Array, level: int, color: str, style: str = "-") -> None:
    y = np.minimum(np.nan_to_num(heights, posinf=0), 1.12) * _HEIGHT - level
    ax.fill_between(x, -level, y, color=color, alpha=0.28 if style == "-" else 0.1, linewidth=0)
    # A spike runs off the top of its row, and must not look like a plateau.
    clipped = np.pad(heights > 1.12, 1, constant_values=True)
    hidden = clipped[:-2] & clipped[1:-1] & clipped[2:]
    ax.plot(x, np.where(hidden, np.nan, y), style, color=color, linewidth=1.5)


def _curve(ax: Axes, belief: Distribution, ends: Interval, level: int, color: str) -> None:
    """Draw a distribution on its row, with its own peak as full height."""
    x = plot_grid([belief], 500, ends)
    heights = belief.pdf(x) if belief.is_proper else relative_to_peak(belief.logpdf(x))
    if belief.is_discrete:
        ax.vlines(x, -level, _HEIGHT * heights / heights.max() - level, color=color, linewidth=2)
        return
    _ridge(
        ax,
        x,
        heights / (height_to_show(x, heights) or 1),
        level,
        color,
        "-" if belief.is_proper else "--",
    )
    if belief.has_point_masses:
        atoms = belief._as_discrete().values  # type: ignore[attr-defined]
        ax.vlines(atoms, -level, _HEIGHT - level, color=color, linewidth=2.5)


def _frame(ax: Axes, count: int, ends: Interval, title: str, xlabel: str) -> None:
    ax.set(xlim=ends, ylim=(0.65 - count, 0.95), yticks=[])
    ax.hlines(-np.arange(count), *ends, color=_RULE, linewidth=0.8, zorder=0)
    ax.set_title(title, loc="left", fontsize=10.5, color=_INK, fontweight="bold")
    ax.set_xlabel(xlabel, color=_FAINT)
    tidy(ax)
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_color(_FAINT)
    ax.tick_params(colors=_FAINT, labelsize=9)


def _write(ax: Axes, text: str, side: int, y: float, **style: object) -> None:
    """Text in the margin: to the left of the axes (side 0) or the right (side 1)."""
    ax.annotate(
        text,
        (side, y),
        (10 if side else -10, 0),
        xycoords=ax.get_yaxis_transform(),
        textcoords="offset points",
        ha="left" if side else "right",
        va="center",
        annotation_clip=False,
        parse_math=False,
        **style,  # type: ignore[arg-type]
    )


def _draw_names(ax: Axes, rows: tuple[Row, ...]) -> None:
    for level, row in enumerate(rows):
        name = textwrap.shorten(row.name, 32, placeholder="…") + row.star
        _write(ax, name, 0, 0.42 - level, fontsize=10.5, color=_INK, fontweight="bold")
        _write(ax, row.source, 0, 0.1 - level, fontsize=8.5, color=_color(row))


def _draw_priors(ax: Axes, comparison: Rows, posterior_ends: Interval) -> None:
    low, high = comparison.model.support
    if not np.isfinite(high - low):
        # Vague priors reach far beyond any useful view, so it is set by the posteriors.
        start, end = posterior_ends
        centres = [row.prior.median() for row in comparison.rows if row.prior.is_proper]
        reach = 6 * (end - start)
        near = [c for c in centres if start - reach < c < end + reach]
        low = max(low, min([start, *near]) - (end - start))
        high = min(high, max([end, *near]) + (end - start))
    for level, row in enumerate(comparison.rows):
        if not isinstance(row.prior, Joint):
            _curve(ax, row.prior, (low, high), level, _color(row))
    _frame(ax, len(comparison.rows), (low, high), "Prior", comparison.model.parameter)
    ax.locator_params(axis="x", nbins=4)


def _draw_posteriors(ax: Axes, comparison: Rows, parameter: int) -> Interval:
    beliefs = {
        name: belief.marginal(parameter) if isinstance(belief, Joint) else belief
        for name, belief in comparison.posteriors.items()
    }
    ends = plot_range(list(beliefs.values()))
    rows = comparison.rows
    for level, row in enumerate(rows):
        if row.posterior is None:
            problem = textwrap.fill(textwrap.shorten(row.problem, 110, placeholder="…"), 58)
            style = {"color": _FAINT, "fontsize": 9, "style": "italic", "parse_math": False}
            ax.text(sum(ends) / 2, 0.3 - level, problem, ha="center", va="center", **style)  # type: ignore[arg-type]
            continue
        summary, color = row.summaries[parameter], _color(row)
        _curve(ax, beliefs[row.name], ends, level, color)
        ax.hlines(-level, *summary.interval, color=color, linewidth=3.5, zorder=3)
        if summary.mean is not None:
            ax.plot(summary.mean, -level, "o", color="white", mec=color, mew=1.8, ms=6.5, zorder=4)
        mean, _, interval = comparison.cells(row, parameter)
        _write(ax, mean, 1, 0.42 - level, fontsize=10.5, color=_INK, fontweight="bold")
        _write(ax, interval, 1, 0.1 - level, fontsize=8.5, color=_FAINT)
    # A plumb line makes small shifts between the rows visible.
    middle = np.median([row.summaries[parameter].median for row in rows if row.summaries])
    ax.axvline(float(middle), color=_FAINT, linewidth=0.7, linestyle=(0, (2, 3)), zorder=1)
    _frame(ax, len(rows), ends, "Posterior", comparison.parameter_names[parameter])
    _write(ax, "mean, 95% interval", 1, 1.05, fontsize=8.5, color=_FAINT)
    return ends


@np.errstate(all="ignore")
def plot(comparison: Rows, ax: Axes | None, parameter: int) -> Axes:
    import matplotlib.pyplot as plt

    if not comparison.posteriors:
        raise BayesError(
            f"no prior gave a proper posterior, so there is nothing to draw:\n{comparison}"
        )
    if not 0 <= parameter < len(comparison.parameter_names):
        raise wrong_argument(
            "parameter", f"from 0 to {len(comparison.parameter_names) - 1}", parameter
        )
    rows = comparison.rows
    if ax is not None:
        _draw_posteriors(ax, comparison, parameter)
        _draw_names(ax, rows)
        return ax
    ratios = [1, 2.1] if comparison.model.dimension == 1 else [1]
    figure, axes = plt.subplots(
        ncols=len(ratios),
        width_ratios=ratios,
        figsize=(9.2, 1.65 + 0.54 * len(rows)),
        layout="constrained",
        gridspec_kw={"wspace": 0.06},
        squeeze=False,
    )
    figure.set_layout_engine("constrained", w_pad=0.14, h_pad=0.08)
    first, last = axes[0, 0], axes[0, -1]
    ends = _draw_posteriors(last, comparison, parameter)
    notes = ["Each curve is scaled to its own peak.", "Dotted: the middle median."]
    if first is not last:
        _draw_priors(first, comparison, ends)
        if any(not row.prior.is_proper for row in rows):
            notes.append("Dashed: improper.")
    _draw_names(first, rows)
    notes += comparison._star_notes()
    title = f"{comparison.caption}, under {counted(len(rows), 'prior')}"
    figure.suptitle(title, fontsize=13, color=_INK, fontweight="bold", parse_math=False)
    figure.supxlabel("   ".join(notes), fontsize=8.5, color=_FAINT)
    return last  # type: ignore[no-any-return]
