"""What an empirical and a hierarchical fit both offer."""

from __future__ import annotations

import operator
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

import priorkit as pk
from priorkit_empirical.families.base import Groups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PLOTTED = 60


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ABC):
    """Estimates for many groups that have borrowed strength from one another.

    Attributes:
        means: Each group's posterior mean, in the order of the data.
    """

    method: ClassVar[str]
    _groups: Groups
    means: pk.Array

    def __post_init__(self) -> None:
        self.means.flags.writeable = False

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self.__post_init__()

    @property
    def raw(self) -> pk.Array:
        """Each group's estimate from its own data alone; NaN for a group with no data."""
        return self._groups.raw.copy()

    def posterior(self, group: int) -> pk.Distribution:
        """The posterior of one group, counted from 0."""
        index, count = operator.index(group), self.means.size
        if not -count <= index < count:
            raise IndexError(f"there is no group {index}: the groups are numbered 0 to {count - 1}")
        return self._posterior(self._groups.observed[index], self._groups.sizes[index])

    def intervals(self, mass: float = 0.95) -> tuple[pk.Array, pk.Array]:
        """`(lows, highs)`: each group's equal-tailed posterior interval."""
        return self._intervals_of(slice(None), mass)

    def _intervals_of(self, chosen: pk.Values, mass: float) -> tuple[pk.Array, pk.Array]:
        if not 0 < mass < 1:
            raise pk.BayesError(f"mass must lie strictly between 0 and 1, not {mass:g}")
        pairs = self._groups.observed[chosen] + 1j * self._groups.sizes[chosen]
        distinct, index = np.unique(pairs, return_inverse=True)
        lows, highs = self._ends(distinct.real, distinct.imag, (1 - mass) / 2)
        return lows[index], highs[index]

    @abstractmethod
    def _posterior(self, observed: float, size: float) -> pk.Distribution: ...

    @abstractmethod
    def _ends(self, observed: pk.Array, sizes: pk.Array, tail: float) -> pk.Array: ...

    @abstractmethod
    def explain(self) -> pk.Explanation:
        """How the estimates were reached, with the numbers of this fit."""

    def plot(self, ax: Axes | None = None, *, mass: float = 0.95) -> Axes:
        """Raw estimates beside posterior means and intervals, for up to 60 evenly ranked groups."""
        import matplotlib.pyplot as plt

        if ax is None:
            ax = plt.subplots(figsize=(7, 3.6), layout="constrained")[1]
        count = self.means.size
        ranks = np.linspace(0, count - 1, min(count, _MOST_PLOTTED)).round().astype(int)
        chosen = np.argsort(self._groups.raw, kind="stable")[ranks]
        blue, orange = pk.COLORS["blue"], pk.COLORS["orange"]
        ends = self._intervals_of(chosen, mass)
        ax.vlines(ranks + 1, *ends, color=blue, alpha=0.45, label=f"{100 * mass:g}% interval")
        ax.plot(ranks + 1, self._groups.raw[chosen], "x", color=orange, label="own data alone")
        ax.plot(ranks + 1, self.means[chosen], "o", ms=4, color=blue, label="posterior mean")
        shown = f" ({ranks.size} of {count:,} shown)" * (ranks.size < count)
        ax.set(xlabel=f"group, ranked by its own data{shown}", ylabel=r"$\theta_i$")
        ax.set_title(self._headline())
        ax.locator_params(axis="x", integer=True)
        ax.margins(y=0.18)  # room for the legend
        ax.legend(loc="upper center", ncols=3, fontsize="small", frameon=False)
        return ax

    def _headline(self) -> str:
        return f"{self.method} for {self.means.size:,} group{'s' * (self.means.size != 1)}"
