"""Pictures of the unit's results."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

import priorkit as pk

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from priorkit_convenience.methods.conflict_check import Conflict
    from priorkit_convenience.methods.dirichlet import DirichletProcess, Quantile
    from priorkit_convenience.methods.robust import Sensitivity

Array = NDArray[np.float64]

_BLUE, _ORANGE = pk.COLORS["blue"], pk.COLORS["orange"]
_PREDICTED, _COUNTED = "predicted by the prior", "no more probable than observed"


def _axes(ax: Axes | None) -> Axes:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(6.8, 3.6), layout="constrained")[1] if ax is None else ax


def _finish(ax: Axes, title: object, xlabel: str, ylabel: str, **legend: Any) -> Axes:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_title(textwrap.fill(str(title), 70), fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(fontsize="small", framealpha=0.85, edgecolor="none", **legend)
    return ax


def _histogram(ax: Axes, draws: Array, counted: Any, observed: float) -> None:
    """Draw the share of the draws in each bin, on a log scale if they span many magnitudes."""
    finite = draws[np.isfinite(draws)]
    low, middle, high = np.quantile(finite, [0.001, 0.5, 0.999])
    edges = np.linspace(low, high, 51)
    if min(low, observed) > 0 and max(high, observed) > 20 * middle:
        edges = np.geomspace(low, high, 51)
        ax.set_xscale("log")
    elif low == high or (finite == finite.round()).all():
        edges = np.arange(low - 0.5, high + (width := max(1, (high - low) // 40)), width)
    for chosen, color, label in ((draws, _BLUE, _PREDICTED), (draws[counted], _ORANGE, _COUNTED)):
        shares = np.histogram(chosen, edges)[0] / len(draws)
        ax.stairs(shares, edges, fill=True, color=color, alpha=0.5, label=label)


def plot_predicted_draws(result: Conflict, draws: Array, counted: Any, ax: Axes | None) -> Axes:
    ax = _axes(ax)
    _histogram(ax, draws, counted, result.observed)
    return _mark_observed(ax, result, "share of simulations")


def plot_predicted_law(
    result: Conflict, law: pk.Distribution, ranges: list[tuple[float, float]], ax: Axes | None
) -> Axes:
    ax = _axes(ax)
    ylabel = law.plot(ax, label=_PREDICTED, color=_BLUE).get_ylabel()
    _mark_observed(ax, result, ylabel)
    view, label = ax.get_xlim(), _COUNTED
    for low, high in np.add(ranges, 0.5 if law.is_discrete else 0).clip(*view):
        ax.axvspan(
            low, high, ymax=0.87, color=_ORANGE, alpha=0.15, linewidth=0, zorder=0, label=label
        )
        label = ""
    ax.set_xlim(view)
    return _finish(ax, result, result.statistic, ylabel, loc="upper center", ncols=3)


def _mark_observed(ax: Axes, result: Conflict, ylabel: str) -> Axes:
    ax.set_ylim(0, 1.15 * ax.get_ylim()[1])  # a strip for the legend
    ax.axvline(
        result.observed, ymax=0.87, color=_ORANGE, linestyle="--", linewidth=2, label="observed"
    )
    ax.autoscale(axis="x")
    return _finish(ax, result, result.statistic, ylabel, loc="upper center", ncols=3)


def plot_sensitivity(result: Sensitivity, places: Array, values: Array, ax: Axes | None) -> Axes:
    ax = _axes(ax)
    ax.plot(places, values, color=_BLUE, linewidth=2, label="with that share moved")
    ax.axhline(result.estimate, color="black", linestyle=":", label="with the prior as it is")
    bounds = [(result.low_at, result.low), (result.high_at, result.high)]
    if reached := [bound for bound in bounds if all(map(math.isfinite, bound))]:
        ax.plot(*np.transpose(reached), "o", color=_ORANGE, label="bounds")
    xlabel = f"where {100 * result.doubt:g}% of the prior is moved to"
    return _finish(ax, result, xlabel, "posterior expectation")


def _thresholds(process: DirichletProcess, low: float, high: float) -> Array:
    """Points a little beyond both ends, with the readings among them so that steps are sharp."""
    margin = 0.1 * (high - low) or 0.5
    t = np.linspace(low - margin, high + margin, 500)
    readings = np.unique(process.data[(t[0] < process.data) & (process.data < t[-1])])
    return np.union1d(t, readings) if len(readings) < 500 else t


def plot_process(process: DirichletProcess, ax: Axes | None, mass: float) -> Axes:
    ends = process.quantile(0.005).ppf(0.1), process.quantile(0.995).ppf(0.9)
    t = _thresholds(process, *ends)
    below, above = process.pseudo_counts(t)
    mean, levels = process.mean_cdf(t), np.array([[1 - mass], [1 + mass]]) / 2
    low, high = np.where(below * above > 0, special.betaincinv(below, above, levels), mean)
    ax, band = _axes(ax), f"{100 * mass:g}% interval at each t"
    ax.fill_between(t, low, high, step="post", color=_BLUE, alpha=0.2, linewidth=0, label=band)
    ax.step(t, mean, where="post", color=_BLUE, linewidth=2, label="expected F")
    if process.guess is not None and process.concentration and len(process.data):
        ax.plot(t, process.guess.cdf(t), "--", color=_ORANGE, label="guess")
    return _finish(ax, process, "t", "F(t)")


def plot_quantile(quantile: Quantile, ax: Axes | None, mass: float) -> Axes:
    low, high = quantile.interval(mass)
    t = _thresholds(quantile.process, *quantile.interval(max(mass, 0.995)))
    ax, name = _axes(ax), "median" if quantile.level == 0.5 else f"{quantile.level:g} quantile"
    ax.step(t, quantile.cdf(t), where="post", color=_BLUE, linewidth=2)
    ax.axvspan(low, high, color=_BLUE, alpha=0.15, linewidth=0, label=f"{100 * mass:g}% interval")
    return _finish(ax, f"The {name} of F", "t", f"P({name} ≤ t)")
