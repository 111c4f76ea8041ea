"""A fitted prior that remembers the judgements behind it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

import priorkit as pk
from priorkit import toolkit

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Judgement:
    """One thing that was `stated`, beside the value that the `fitted` prior gives it.

    A judgement of a probability has the `interval` that it is about; others have None.
    """

    about: str
    stated: float
    fitted: float
    interval: tuple[float, float] | None = None

    @property
    def miss(self) -> float:
        return self.fitted - self.stated


class Elicited(pk.Distribution):
    """A member of the family that was asked for, with its `judgements`.

    It is an instance of that family, and equals the plain member with the same parameters.
    """

    judgements: tuple[Judgement, ...]
    _method: str
    _plain: pk.Distribution

    if TYPE_CHECKING:
        # This stands for the family's own parameters.
        def __getattr__(self, name: str) -> Any: ...

    @property
    def largest_miss(self) -> float:
        """The widest gap between a stated and a fitted value."""
        return max(abs(judgement.miss) for judgement in self.judgements)

    def __eq__(self, other: object) -> bool:
        return self._plain == (other._plain if isinstance(other, Elicited) else other)

    def __hash__(self) -> int:
        return hash(self._plain)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its class is made when first needed, so pickle could not find it by name.
        return elicited, (self._plain, self.judgements, self._method)

    def __repr__(self) -> str:
        return repr(self._plain)

    def _repr_markdown_(self) -> str:
        return self.explain()._repr_markdown_()

    def explain(self) -> pk.Explanation:
        """How the prior was fitted, and how well it meets each judgement."""
        rows = [
            (each.about, f"{each.stated:.4g}", f"{each.fitted:.4g}") for each in self.judgements
        ]
        table = toolkit.markdown_table(rows, ["judgement", "stated", "fitted"])
        met = all(
            math.isclose(each.stated, each.fitted, rel_tol=1e-5, abs_tol=1e-7 * (not each.stated))
            for each in self.judgements
        )
        verdict = "It meets them all." if met else f"Its largest miss is {self.largest_miss:.2g}."
        return pk.Explanation(
            f"{toolkit.as_code(self)}, fitted to your judgements",
            [f"{self._method}\n\n{table}", verdict],
        )

    def to_frame(self, mass: float = 0.95) -> Any:
        """The judgements as a pandas DataFrame: each as stated and as fitted, and the miss."""
        names = "stated", "fitted", "miss"
        columns = {name: [getattr(each, name) for each in self.judgements] for name in names}
        return toolkit.data_frame(columns, [each.about for each in self.judgements], "judgement")

    def plot(
        self, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
    ) -> Axes:
        """Draw the density, over bars whose areas are the stated probabilities."""
        ax = self._plain.plot(ax, label=label, color=color)
        edges, masses = self._histogram()
        if masses.size:
            heights = masses / np.diff(edges)
            style: dict[str, Any] = {"color": "0.85", "edgecolor": "white", "zorder": 0}
            ax.bar(edges[:-1], heights, np.diff(edges), align="edge", label="as stated", **style)
            ax.set_ylim(top=max(ax.get_ylim()[1], 1.05 * heights.max()))
            ax.legend(frameon=False)
        return ax

    def _histogram(self) -> tuple[pk.Array, pk.Array]:
        """The bounded stretches between the judged values, and the probability stated for each."""
        below: dict[float, float] = {}
        for judgement in self.judgements:
            if judgement.interval:
                low, high = judgement.interval
                below[high] = below.setdefault(low, 0.0) + judgement.stated
        edges = np.array([edge for edge in below if np.isfinite(edge)])
        return edges, np.diff([below[edge] for edge in edges])


@cache
def _elicited_class(family: type) -> type[Elicited]:
    return type(f"Elicited{family.__name__}", (Elicited, family), {"__module__": __name__})


def elicited(plain: pk.Distribution, judgements: Sequence[Judgement], method: str) -> Elicited:
    family: type = type(plain)
    prior = object.__new__(_elicited_class(family))
    vars(prior).update(vars(plain), judgements=tuple(judgements), _method=method, _plain=plain)
    return prior


def centre_judgement(prior: pk.Distribution, about: str, centre: float) -> Judgement:
    """The judgement of a "mean" or a "mode"."""
    return Judgement(about, centre, prior.mean() if about == "mean" else prior.mode())
