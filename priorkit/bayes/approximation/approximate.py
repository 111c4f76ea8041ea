"""`approximate`, and what it returns."""

from __future__ import annotations

import math
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.approximation.fitting import Points, likeliest_mixture
from priorkit.bayes.approximation.shapes import Shape, shape_of
from priorkit.bayes.arguments import as_prior
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.simulated import Simulated
from priorkit.bayes.distributions.tabulated import quick_to_evaluate
from priorkit.bayes.showing.plots import height_to_show
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arguments import checked_count, checked_list, wrong_argument
from priorkit.toolkit.arrays import Array, floats
from priorkit.toolkit.axes import label_axes
from priorkit.toolkit.chebyshev import chebyshev_rule
from priorkit.toolkit.colours import COLORS
from priorkit.toolkit.explanations import Explanation, as_code
from priorkit.toolkit.tables import markdown_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COMPONENTS = 8
_TAILS = floats([math.erfc(z / math.sqrt(2)) / 2 for z in np.linspace(8.5, 0, 30)])
# A hierarchical prior's tails may be too heavy for the family. This much of each is then left out.
_LEFT_OUT = 0.0005


class Approximation(Distribution):
    """A member of the family that was asked for, or a `Mixture` of them, that knows its error.

    Attributes:
        prior: The same distribution, with none of these additions.
        target: What it approximates.
        error: The largest gap between its cdf and the target's.
        kl_divergence: The divergence of it from the target, in nats; None for draws.
    """

    prior: Distribution
    target: Distribution
    error: float
    kl_divergence: float | None

    if TYPE_CHECKING:
        # This stands for the family's or the mixture's own parameters.
        def __getattr__(self, name: str) -> Any: ...

    def __eq__(self, other: object) -> bool:
        return self.prior == (other.prior if isinstance(other, Approximation) else other)

    def __hash__(self) -> int:
        return hash(self.prior)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its class is made when first needed, so pickle could not find it by name.
        return _approximation, (self.prior, self.target, self.error, self.kl_divergence)

    def __repr__(self) -> str:
        return repr(self.prior)

    def explain(self) -> Explanation:
        """How it was fitted, and how closely it follows the target."""
        if self.kl_divergence is None:
            method = "It is the one under which the draws are most likely."
        elif math.isinf(self.kl_divergence):
            method = (
                "The target's tails are too heavy for this family, so it is the one with the least "
                f"Kullback-Leibler divergence from the central {1 - 2 * _LEFT_OUT:.1%}."
            )
        else:
            method = (
                "It is the one with the least Kullback-Leibler divergence from the target, "
                f"{self.kl_divergence:.2g} nats."
            )
        levels = [0.025, 0.25, 0.5, 0.75, 0.975]
        rows = zip(levels, self.target.ppf(levels), self.ppf(levels), strict=True)
        cells = [[f"{level:.1%}", f"{own:.4g}", f"{found:.4g}"] for level, own, found in rows]
        table = markdown_table(cells, ["quantile", "target", "approximation"])
        error = f"Its cdf is never further than {self.error:.2g} from the target's."
        if isinstance(self.target, Simulated):
            chance = 0.87 / math.sqrt(self.target.effective_draws)
            error += f" The chance in that many draws accounts for about {chance:.1g}."
        title = f"An approximation to {as_code(self.target)}"
        return Explanation(title, [f"The fit is {as_code(self)}. {method}", f"{error}\n\n{table}"])

    def plot(
        self, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
    ) -> Axes:
        """Draw it over the target. With a `label` or a `color` it is drawn alone."""
        if label is not None or color is not None:
            return self.prior.plot(ax, label=label, color=color)
        ax = self.target.plot(ax, label="target", color=COLORS["grey"])
        x = np.union1d(self.target.plot_grid(), np.clip(self.plot_grid(), *ax.get_xlim())[1:-1])
        ax.plot(x, self.pdf(x), "--", color=COLORS["vermilion"], lw=2, label="approximation")
        ax.set_ylim(top=max(ax.get_ylim()[1], 1.08 * height_to_show(x, self.pdf(x))))
        return label_axes(ax, f"The cdfs differ by at most {self.error:.2g}", "value", "density")


@cache
def _class_for(kind: type) -> type[Approximation]:
    return type(f"Approximate{kind.__name__}", (Approximation, kind), {"__module__": __name__})


def _approximation(
    prior: Distribution, target: Distribution, error: float, divergence: float | None
) -> Approximation:
    kind: type = type(prior)
    return _class_for(kind)._unchecked(
        **vars(prior), prior=prior, target=target, error=error, kl_divergence=divergence
    )


def _checked_target(target: Any) -> Distribution:
    if isinstance(target, list | tuple) or hasattr(target, "__array__"):
        draws = checked_list("draws", target, error=DataError)
        if len(np.unique(draws)) < 10:
            raise DataError("it takes at least 10 different draws to approximate them")
        return Simulated(draws)
    belief = as_prior(target, "target", proper=True, single=True)
    belief.support()  # A distribution of several numbers refuses here.
    if belief.has_point_masses:
        raise BayesError(
            f"{belief!r} has point masses, which no density is close to: approximate its "
            "continuous part, or its draws"
        )
    return belief


def _on_the_line(target: Distribution, shape: Shape, family: str) -> Distribution:
    (low, high), (start, end) = shape.support, target.support()
    if isinstance(target, Simulated) and not low < start <= end < high:
        raise DataError(
            f"a {family} lies strictly between {low:g} and {high:g}, but the draws run from "
            f"{start:g} to {end:g}"
        )
    if (outside := target.cdf(low) + target.sf(high)) > 1e-9:
        raise BayesError(
            f"a {family} lies between {low:g} and {high:g}, and {outside:.2g} of {target!r} does "
            "not: truncate it first, or choose another family"
        )
    return target.truncate(low, high).transform(shape.to_line) if shape.to_line else target


def _has_needed_moment(target: Distribution, power: int) -> bool:
    if power == -1:
        return math.isfinite(target.truncate(0)._expect(lambda x: 1 / x))
    return not power or math.isfinite(target._mean() if power == 1 else target._var())


def _quadrature(line: Distribution, tails: Array) -> tuple[Points, Array]:
    """Points and weights that average over a density, and the log density at each."""
    edges = line._spread(tails)
    marks = np.append(line._landmarks[:: len(line._landmarks) // 60 + 1], line._anchors()[:200])
    edges = np.union1d(edges, marks[(marks > edges[0]) & (marks < edges[-1])])
    rule, halves = chebyshev_rule(12, ends=False), np.diff(edges)[:, None] / 2
    y = (edges[:-1, None] + halves * (1 + rule.nodes)).ravel()
    logs = line.logpdf(y)
    weights = (halves * rule.weights).ravel() * np.exp(logs)
    kept = (weights > 1e-300) & (weights < np.inf)
    return Points(y[kept], weights[kept] / weights[kept].sum()), logs[kept]


def _largest_gap(target: Distribution, fitted: Distribution) -> float:
    if isinstance(target, Simulated):
        gaps = np.cumsum(target.probabilities) - fitted.cdf(target.values)
        return float(max(gaps.max(), (target.probabilities - gaps).max()))
    levels = np.linspace(0.002, 0.5, 40)
    x = np.union1d(target._spread(levels), fitted._spread(levels))
    for _ in range(4):
        gaps = np.abs(target.cdf(x) - fitted.cdf(x))
        # Several gaps may be nearly the largest.
        tops = np.argsort(-gaps)[:12]
        x = np.unique(np.linspace(x.take(tops - 1, mode="clip"), x.take(tops + 1, mode="clip"), 9))
    return float(gaps.max())


@np.errstate(all="ignore")
def approximate(
    target: Distribution | ArrayLike,
    family: type[Distribution],
    components: int = 1,
    *,
    df: float | None = None,
) -> Approximation:
    """The member of `family`, or mixture of up to this many, that is closest to `target`.

    The target is a distribution or a list of draws. Closest means with the least Kullback-Leibler
    divergence from it, which for draws is the greatest likelihood. A Student t has `df` degrees of
    freedom, 4 by default.

    >>> from priorkit import Beta, Normal
    >>> close = approximate(Normal(-1, sd=0.5).transform("expit"), Beta)
    >>> round(close.alpha, 1), round(close.beta, 1), round(close.error, 2)
    (5.9, 15.1, 0.02)
    """
    belief, shape = _checked_target(target), shape_of(family, df)
    if checked_count("components", components) > _MOST_COMPONENTS:
        raise wrong_argument("components", f"at most {_MOST_COMPONENTS}", components)
    source = belief._fine if isinstance(belief, QuadratureMixture) else belief
    line = _on_the_line(source._with(derivation=None), shape, family.__name__)
    if isinstance(belief, Simulated):
        y = {"log": np.log, "logit": scipy.special.logit}.get(shape.to_line, floats)(belief.values)
        points, draws, entropy = Points(y, belief.probabilities), belief.effective_draws, None
    else:
        judged = belief if getattr(belief, "_moments", None) else source
        is_light = _has_needed_moment(judged, shape.needed_power)
        if not is_light and source is belief:
            raise BayesError(
                f"the tails of {belief!r} are so heavy that every {family.__name__} is infinitely "
                "far from it: truncate it, or choose pk.LogNormal or pk.StudentT"
            )
        line = quick_to_evaluate(line)
        points, logs = _quadrature(line, _TAILS if is_light else np.maximum(_TAILS, _LEFT_OUT))
        draws, entropy = math.inf, -points.weights @ logs if is_light else -math.inf
    fit = likeliest_mixture(shape, points, int(components), draws)
    centres, firmnesses, log_weights = fit.rows[:, np.argsort(-fit.rows[2])]
    members = list(map(shape.member, centres.tolist(), firmnesses.tolist()))
    prior = members[0] if len(members) == 1 else Mixture.from_log_weights(members, log_weights)
    divergence = None if entropy is None else max(float(-entropy - fit.mean_log_density), 0.0)
    if entropy is not None and shape.to_line:
        error = _largest_gap(line, prior.transform(shape.to_line))
    else:
        error = _largest_gap(belief if entropy is None else line, prior)
    return _approximation(prior, belief, error, divergence)
