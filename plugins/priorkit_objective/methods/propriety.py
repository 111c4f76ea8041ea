"""Whether a posterior exists."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit.toolkit import Coordinate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The plot of an improper posterior goes this many factors of e towards each end of its range.
_REACH = 12


@dataclass(frozen=True)
class Propriety:
    """True if the posterior is proper. `reason` says why, or where its integral diverges."""

    is_proper: bool
    reason: str
    prior: pk.Distribution = field(compare=False)
    _model: pk.Model = field(compare=False)
    _data: Any = field(compare=False)

    def __bool__(self) -> bool:
        return self.is_proper

    def __repr__(self) -> str:
        return f"{'Proper' if self.is_proper else 'Improper'}: {self.reason}"

    def explain(self) -> pk.Explanation:
        """What propriety asks of this prior and these data, and whether it holds."""
        kind = "proper" if self.prior.is_proper else "improper: its own integral is infinite"
        steps = [
            r"A posterior is $\pi(\theta) L(\theta)$ divided by its integral, so it exists only "
            "if that integral is finite.",
            f"The model is {toolkit.as_code(self._model)}, and the prior "
            f"{toolkit.as_code(self.prior)} is {kind}.",
            f"Here {self.reason.rstrip('.')}.",
        ]
        return pk.Explanation("Does the posterior exist?", steps)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Prior times likelihood, on an axis that stretches the range over the whole line.

        The area under the curve is the integral, so a proper posterior dies away at both ends.
        With point masses or several parameters, it is the posterior's own plot, if it has one.
        """
        product = self.prior.update(self._model, self._data, allow_improper=True)
        if self._model.dimension != 1 or product.has_point_masses:
            return product.plot(ax)
        coordinate = Coordinate(*product.support())
        with np.errstate(all="ignore"):
            ends = np.array([-_REACH, _REACH])
            if self.is_proper:
                ends = coordinate.to_line(product.ppf([1e-4, 1 - 1e-4]))
            low, high = np.nan_to_num(ends, neginf=-3 * _REACH, posinf=3 * _REACH)
            u = np.linspace(low, high, 601)
            logs = product.logpdf(coordinate.from_line(u)) + coordinate.log_stretch(u)
            heights = np.exp(logs - logs[np.isfinite(logs)].max())
        ax = toolkit.new_axes(ax)
        ax.plot(u, heights, color=pk.COLORS["blue"], linewidth=2)
        ax.fill_between(u, heights, color=pk.COLORS["blue"], alpha=0.15, linewidth=0)
        if not self.is_proper and np.nanmax(heights[[0, -1]]) < 0.05:
            ax.set_yscale("log")  # Otherwise an endless tail that is low would look like none.
        title = "Proper: the area is finite" if self.is_proper else "Improper: the area is infinite"
        xlabel = f"{_formula(coordinate)}, where θ is the {self._model.parameter}"
        return toolkit.label_axes(ax, title, xlabel, "prior times likelihood, on this scale")


def _formula(coordinate: Coordinate) -> str:
    low, high = coordinate.low, coordinate.high
    above = f"log(θ - {low:g})" if low else "log(θ)"
    if np.isinf(high):
        return "asinh(θ)" if np.isinf(low) else above
    return f"-log({high:g} - θ)" if np.isinf(low) else f"{above} - log({high:g} - θ)"


def posterior_is_proper(prior: pk.Distribution, model: pk.Model, data: ArrayLike) -> Propriety:
    """Whether prior times likelihood has a finite integral.

    >>> bool(posterior_is_proper(pk.Beta(0, 0), pk.Binomial(n=20), 0))
    False
    """
    prior = pk.as_prior(prior)
    about = prior, model, copy.copy(data)
    try:
        prior.update(model, data)
    except pk.ImproperError as error:
        return Propriety(False, str(error), *about)
    if prior.is_proper:
        reason = "the prior is proper, and so is its product with the likelihood"
    else:
        reason = "the prior is improper, but its product with the likelihood is not"
    return Propriety(True, reason, *about)
