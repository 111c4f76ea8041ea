"""Whether the data lie where the prior expected them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import priorkit as pk
from priorkit_convenience.arguments import count, proper_prior
from priorkit_convenience.plots import plot_conflict

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]
# The statistic's predictive distribution, or what gives draws from it when a picture needs them.
_Prediction = pk.Distribution | Callable[[], Array]

MIN_DRAWS = 100


@dataclass(frozen=True)
class Conflict:
    """Where a statistic of the data falls in its prior predictive distribution.

    `side` is "low" or "high". `draws` is None unless the p-value was simulated.
    """

    statistic: str
    observed: float
    side: str
    log_p_value: float
    draws: int | None
    _prediction: _Prediction = field(repr=False, compare=False)

    @property
    def p_value(self) -> float:
        """Twice the smaller tail, at most 1. Use `log_p_value` if it underflows."""
        return math.exp(self.log_p_value)

    def __str__(self) -> str:
        p = f"{self.p_value:.2g}" if self.p_value else f"exp({self.log_p_value:.6g})"
        observed = f"{self.observed:,.0f}" if abs(self.observed) > 1e5 else f"{self.observed:.6g}"
        simulated = f", from {self.draws:,} simulations" if self.draws else ""
        verdict = (
            f"is {self.side}er than predicted: suspect the prior, the model or the data"
            if self.p_value < 0.05
            else "is no surprise to the prior"
        )
        return f"The {self.statistic}, {observed}, {verdict} (p = {p}{simulated})."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """What the prior predicted for the statistic, and where the data fell."""
        law = self._prediction
        return plot_conflict(self, law if isinstance(law, pk.Distribution) else law(), ax)


def conflict(
    prior: pk.Distribution,
    model: pk.Model,
    data: ArrayLike,
    *,
    statistic: Callable[[Array], float] | None = None,
    draws: int = 10_000,
    rng: int | np.random.Generator | None = 0,
) -> Conflict:
    """Check for prior-data conflict, by the two-sided prior-predictive p-value.

    For a built-in model with one parameter it is exact and uses the sufficient statistic, so it
    judges the prior and not the model's fit. Give a `statistic` of the data to check any other
    aspect or any other model, by simulating `draws` data sets.

    >>> round(conflict(pk.Normal(0, sd=1), pk.NormalMean(sd=1), 4).p_value, 4)
    0.0047
    """
    proper_prior(prior, "a check for conflict")
    values = observations(model, data)
    # Updating first gives the library's own errors for a prior that does not suit the model.
    prior.update(model, values)
    if model.dimension == 1:
        prior = _within(prior, model.support)
    if statistic is not None:
        return _simulated(prior, model, values, statistic, count("draws", draws), rng)
    return _exact(prior, model, values)


def observations(model: Any, data: ArrayLike) -> Array:
    """The data, once the model has accepted them and there are some."""
    if not isinstance(model, pk.Model):
        raise pk.BayesError(f"expected a model such as pk.Binomial(n=20), not {model!r}")
    values = model.validate(data)
    if not values.size:
        raise pk.DataError("there are no data")
    return values


def _within(prior: pk.Distribution, support: tuple[float, float]) -> pk.Distribution:
    low, high = prior.support()
    return prior if support[0] <= low and high <= support[1] else prior.truncate(*support)


def _two_sided(
    name: str,
    observed: float,
    log_below: float,
    log_above: float,
    prediction: _Prediction,
    draws: int | None = None,
) -> Conflict:
    side = "low" if log_below < log_above else "high"
    log_p = min(0.0, math.log(2) + min(log_below, log_above))
    return Conflict(name, float(observed), side, float(log_p), draws, prediction)


def _exact(prior: pk.Distribution, model: pk.Model, x: Array) -> Conflict:
    """The check of the sufficient statistic. Each of its two tails includes the observed value."""

    def total(parameter: Any) -> float:
        return float(np.broadcast_to(parameter, x.shape).sum())

    def predicted(name: str, value: float, pooled: pk.Model) -> Conflict:
        law = prior.predictive(pooled)
        high = law.logsf(value - 1 if pooled.is_discrete else value)
        return _two_sided(name, value, law.logcdf(value), high, law)

    def averaged(name: str, value: float, law: pk.Distribution, power: int) -> Conflict:
        """For a statistic that follows `law` once it is multiplied by `theta**power`."""
        low, high = -math.inf, 0.0
        if value:
            low = _log_average(prior, model, lambda theta: law.logcdf(value * theta**power))
            high = _log_average(prior, model, lambda theta: law.logsf(value * theta**power))
        return _two_sided(name, value, low, high, partial(_scaled_draws, prior, law, power))

    if isinstance(model, pk.Binomial):
        return predicted("number of successes", x.sum(), pk.Binomial(total(model.n)))
    if isinstance(model, pk.NegativeBinomial):
        return predicted("number of failures", x.sum(), pk.NegativeBinomial(total(model.successes)))
    if isinstance(model, pk.Poisson):
        return predicted("total count", x.sum(), pk.Poisson(total(model.exposure)))
    if isinstance(model, pk.NormalMean):
        least = float(np.min(model.sd))
        weights = np.broadcast_to((least / model.sd) ** 2, x.shape)
        pooled = pk.NormalMean(sd=least / math.sqrt(weights.sum()))
        return predicted("sample mean", float(np.average(x, weights=weights)), pooled)
    if isinstance(model, pk.ExponentialRate):
        time = float(x.sum())
        return averaged("total time", time, pk.Gamma(len(x), rate=1), 1)
    if isinstance(model, pk.UniformUpper):
        top = float(x.max())
        return averaged("largest value", top, pk.Beta(len(x), 1), -1)
    if isinstance(model, pk.NormalPrecision | pk.NormalVariance | pk.NormalScale):
        squares = float(np.sum((x - model.mean) ** 2))
        power = {pk.NormalPrecision: 1, pk.NormalVariance: -1, pk.NormalScale: -2}[type(model)]
        chi_squared = pk.Gamma(len(x) / 2, rate=0.5)
        return averaged("sum of squares", squares, chi_squared, power)
    raise pk.BayesError(
        f"{model!r} has no one statistic to check: choose one, as in statistic=np.mean"
    )


@np.errstate(all="ignore")
def _scaled_draws(prior: pk.Distribution, law: pk.Distribution, power: int) -> Array:
    generator = np.random.default_rng(0)
    return np.asarray(law.rvs(20_000, generator) / prior.rvs(20_000, generator) ** float(power))


def _log_average(prior: pk.Distribution, model: pk.Model, log_tail: Callable[[Any], Any]) -> float:
    """log E[tail(theta)]. As a marginal likelihood it is found in logs, however small it is."""
    return prior.log_marginal(pk.CustomModel(lambda theta, _: log_tail(theta), model.support), 0)


def _simulated(
    prior: pk.Distribution,
    model: pk.Model,
    x: Array,
    statistic: Callable[[Array], float],
    draws: int,
    rng: int | np.random.Generator | None,
) -> Conflict:
    if not callable(statistic):
        raise pk.BayesError(f"statistic must be a function, such as np.mean, not {statistic!r}")
    if draws < MIN_DRAWS:
        raise pk.BayesError(
            f"draws must be at least {MIN_DRAWS}: with {draws}, even a gross conflict could not "
            f"give a p-value below {min(1, 2 / (draws + 1)):.2g}"
        )
    generator = np.random.default_rng(rng)
    samples = (model.sample(theta, len(x), generator) for theta in prior.rvs(draws, generator))
    observed = np.asarray(statistic(x.copy()), dtype=float)
    if observed.ndim:
        raise pk.BayesError("the statistic must turn a data set into one number")
    simulated = np.array([statistic(sample) for sample in samples], dtype=float)
    if np.isnan(observed) or np.isnan(simulated).any():
        raise pk.BayesError("the statistic is NaN on the data or on a simulated data set")
    # The data count as one more draw, so the p-value is never 0. Rounding does not break a tie.
    tied = np.isclose(simulated, observed, rtol=1e-13, atol=0)
    below, above = (
        math.log((1 + np.sum(side | tied)) / (1 + draws))
        for side in (simulated < observed, simulated > observed)
    )
    name = getattr(statistic, "__name__", "<lambda>").replace("<lambda>", "statistic")
    return _two_sided(name, float(observed), below, above, simulated.copy, draws)
