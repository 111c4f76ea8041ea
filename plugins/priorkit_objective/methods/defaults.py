"""The default priors: flat, Haldane's and Jeffreys'."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit_objective.methods.information import (
    Range,
    Support,
    is_built_in,
    likelihood_of,
    numerical_information,
)
from priorkit_objective.methods.jeffreys_table import tabulate
from priorkit_objective.methods.numerical_information import Likelihood, LogLikelihood

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SINGULAR = 1e-13


def flat(model: pk.Model, *, categories: int | None = None) -> pk.Distribution:
    """The prior that is constant over the model's parameter, as the model writes it.

    >>> flat(pk.Binomial(n=20)).update(pk.Binomial(n=20), 7)
    Beta(8, 14)
    """
    model = pk.as_model(model)
    if isinstance(model, pk.Multinomial):
        return _dirichlet(1.0, categories)
    return pk.Flat(*model.support) if model.dimension == 1 else pk.Flat()


def haldane(model: pk.Model, *, categories: int | None = None) -> pk.Distribution:
    """The prior that is flat in log-odds. Its posterior is improper until every outcome is seen.

    >>> haldane(pk.Binomial(n=20)).update(pk.Binomial(n=20), 7).mean()
    0.35
    """
    model = pk.as_model(model)
    if isinstance(model, pk.Multinomial):
        return _dirichlet(0.0, categories)
    if isinstance(model, pk.Binomial | pk.NegativeBinomial):
        return pk.Beta(0, 0)
    raise pk.NotApplicable(f"Haldane's prior is for a success probability, not for {model!r}")


@dataclass(frozen=True, repr=False)
class JointJeffreys:
    """Jeffreys' prior for several parameters, up to a constant. They lie along the last axis."""

    likelihood: Likelihood

    def logpdf(self, theta: ArrayLike) -> pk.Values:
        """Half the log-determinant of the information: -inf out of range, or where singular."""
        points = toolkit.as_numbers("theta", theta)
        if points.shape[-1:] != (count := len(self.likelihood.ranges),):
            raise pk.BayesError(f"each point needs {count} coordinates, along the last axis")
        inside = ~self._outside(points)
        logs = np.full(points.shape[:-1], -math.inf)
        logs[inside] = _half_log_determinant(numerical_information(self.likelihood, points[inside]))
        return logs if logs.ndim else float(logs)

    def pdf(self, theta: ArrayLike) -> pk.Values:
        return np.exp(self.logpdf(theta))

    def update(self, model: Any, data: Any) -> NoReturn:
        raise pk.BayesError(
            "priorkit updates a prior of your own in one parameter only. Add this prior's logpdf "
            "to your log-likelihood, on a grid or in a sampler"
        )

    def explain(self) -> pk.Explanation:
        """How the density is found, and what can be done with it."""
        count = len(self.likelihood.ranges)
        ranges = ", ".join(f"({each.low:g}, {each.high:g})" for each in self.likelihood.ranges)
        steps = [
            f"The parameters lie in {ranges}.",
            rf"At each $\theta$, the Fisher information $I(\theta)$ is a {count} by {count} "
            "matrix, which is found numerically from your log-likelihood.",
            r"The prior is $\pi(\theta) \propto \sqrt{\det I(\theta)}$. It is not normalised, and "
            "may be improper. Add its `logpdf` to your log-likelihood, on a grid or in a sampler.",
        ]
        return pk.Explanation(repr(self), steps)

    def plot(self, ax: "Axes | None" = None, *, at: ArrayLike | None = None) -> "Axes":
        """Contours in the first two parameters, around the point `at`. Any others stay fixed there.

        By default, that point is 0 on the line, 1 on the positive numbers, or an interval's middle.
        """
        ranges = self.likelihood.ranges
        centre = toolkit.checked_list(
            "at", [r.from_line(0.0) for r in ranges] if at is None else at
        )
        if len(centre) != len(ranges) or self._outside(centre):
            raise toolkit.wrong_argument("at", "a point inside the parameters' ranges", centre)
        # Each point costs a numerical integral, so the grid is coarse.
        steps = np.linspace(-1.5, 1.5, 21)
        x, y = (ranges[i].from_line(ranges[i].to_line(centre[i]) + steps) for i in (0, 1))
        points = np.tile(centre, (len(y), len(x), 1))
        points[..., 0], points[..., 1] = np.meshgrid(x, y)
        logs = np.ma.masked_invalid(self.logpdf(points))
        ax = toolkit.new_axes(ax)
        # Rounding hides the numerical noise on a prior that is flat.
        heights = np.exp(logs - logs.max()).round(4)
        contours = ax.contourf(x, y, heights, levels=np.linspace(0, 1, 11), cmap="Blues")
        ax.figure.colorbar(contours, ax=ax, label="density, relative to the highest shown")
        fixed = f", with the rest at {toolkit.show(centre[2:])}" if len(ranges) > 2 else ""
        return toolkit.label_axes(ax, f"{self!r}{fixed}", "theta[0]", "theta[1]")

    def _outside(self, points: pk.Array) -> pk.Values:
        lows, highs = np.array([(each.low, each.high) for each in self.likelihood.ranges]).T
        return ((points <= lows) | (points >= highs)).any(axis=-1)

    def __repr__(self) -> str:
        return f"Jeffreys' prior for {len(self.likelihood.ranges)} parameters"


def _half_log_determinant(matrices: pk.Array) -> pk.Array:
    scales = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
    with np.errstate(invalid="ignore"):
        correlations = np.nan_to_num(matrices / scales[..., None] / scales[..., None, :])
    eigenvalues = np.linalg.eigvalsh(correlations)
    with np.errstate(divide="ignore"):
        logs = np.log(np.where(eigenvalues > _SINGULAR, eigenvalues, 0))
        return np.asarray(np.log(scales).sum(axis=-1) + logs.sum(axis=-1) / 2)


def _joint(likelihood: Likelihood) -> JointJeffreys:
    prior = JointJeffreys(likelihood)
    for scale in (1e-5, 1e-2, 1):
        # Points with no symmetry, at which a sound model has no reason to be singular.
        point = [
            each.from_line(scale * math.log(2 + i)) for i, each in enumerate(likelihood.ranges)
        ]
        if prior.logpdf(point) > -math.inf:
            return prior
    raise pk.NotApplicable(
        "the information matrix is singular, so the data cannot tell the parameters apart"
    )


@overload
def jeffreys(
    model: pk.Model | LogLikelihood,
    *,
    support: Range | None = None,
    outcomes: ArrayLike | None = None,
    data_range: Range | None = None,
    categories: int | None = None,
) -> pk.Distribution: ...
@overload
def jeffreys(
    model: LogLikelihood,
    *,
    support: list[Range],
    outcomes: ArrayLike | None = None,
    data_range: Range | None = None,
) -> JointJeffreys: ...
def jeffreys(
    model: pk.Model | LogLikelihood,
    *,
    support: Support | None = None,
    outcomes: ArrayLike | None = None,
    data_range: Range | None = None,
    categories: int | None = None,
) -> pk.Distribution | JointJeffreys:
    """Jeffreys' prior: the square root of the Fisher information, or of its determinant.

    A built-in model gets a closed form, so updates stay conjugate; `categories` is the number of
    a `Multinomial`'s categories. Your own model or log-likelihood is described as for
    `fisher_information`.

    >>> jeffreys(pk.Binomial(n=20))
    Beta(0.5, 0.5)
    >>> coin = lambda theta, x: x * np.log(theta) + (1 - x) * np.log1p(-theta)
    >>> round(jeffreys(coin, support=(0, 1)).cdf(0.25), 6)
    0.333333
    """
    if is_built_in(model, support, outcomes, data_range):
        return _closed_form(model, categories)
    likelihood = likelihood_of(model, support, outcomes, data_range)
    if len(likelihood.ranges) > 1:
        return _joint(likelihood)
    (within,) = likelihood.ranges
    return pk.from_logpdf(tabulate(likelihood), (within.low, within.high), name="Jeffreys' prior")


def _closed_form(model: object, categories: int | None) -> pk.Distribution:
    match model:
        case pk.Binomial():
            return pk.Beta(0.5, 0.5)
        case pk.NegativeBinomial():
            return pk.Beta(0, 0.5)
        case pk.Multinomial():
            return _dirichlet(0.5, categories)
        case pk.Poisson():
            return pk.Gamma(0.5, rate=0)
        case pk.NormalMean():
            return pk.Flat()
        case pk.NormalVariance():
            return pk.InverseGamma(0, scale=0)
        case pk.NormalMeanPrecision():
            return pk.NormalGamma(0, kappa=0, shape=0, rate=0)
        # The uniform models have no Fisher information. They get the prior that the rule gives
        # every regular scale, or location and scale, family.
        case pk.ExponentialRate() | pk.NormalPrecision() | pk.NormalScale() | pk.UniformUpper():
            return pk.Gamma(0, rate=0)
        case pk.UniformEndpoints():
            return pk.BilateralPareto(math.inf, -math.inf, 0)
    raise pk.NotApplicable(f"Jeffreys' prior for {model!r} is not known")


def _dirichlet(weight: float, categories: int | None) -> pk.Distribution:
    if categories is None:
        raise pk.NotApplicable("it needs the number of categories: give categories=, or the data")
    return pk.Dirichlet(np.full(toolkit.checked_count("categories", categories, 2), weight))
