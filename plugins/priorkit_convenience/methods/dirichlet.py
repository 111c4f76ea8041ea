"""A prior on whole distributions: the Dirichlet process, and the Bayesian bootstrap."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray
from scipy import special

import priorkit as pk
from priorkit import toolkit
from priorkit_convenience.methods.arguments import (
    count,
    finite_array,
    fraction,
    number,
    proper_prior,
)
from priorkit_convenience.methods.plots import plot_process, plot_quantile

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Array = NDArray[np.float64]
Seed = int | np.random.Generator | None
Statistic = Callable[[Array, Array], Any]

MAX_DRAWN_CONCENTRATION = 1e5


@dataclass(frozen=True, eq=False, repr=False)
class DirichletProcess:
    """A prior for an unknown distribution F: the `guess`, worth `concentration` observations.

    Concentration 0 needs no guess, and after an update is the Bayesian bootstrap.

    >>> posterior = DirichletProcess(2, pk.Normal(0, sd=1)).update([0.3, 1.2, 1.9, 2.4, 7.0])
    >>> posterior.cdf_at(0)
    Beta(1, 6)
    >>> posterior.quantile(0.5).median()
    1.2
    """

    concentration: float
    guess: pk.Distribution | None = None
    data: Array = field(default_factory=lambda: np.empty(0), kw_only=True)

    def __post_init__(self) -> None:
        if (concentration := number("concentration", self.concentration)) < 0:
            raise pk.BayesError(f"concentration must be zero or more, not {concentration:g}")
        if concentration > 0 and self.guess is None:
            raise pk.BayesError(
                "a positive concentration needs a guess, such as pk.Normal(0, sd=1)"
            )
        if self.guess is not None and isinstance(proper_prior(self.guess, "the guess"), pk.Joint):
            raise pk.BayesError("the guess must be a distribution of one number")
        data = np.sort(_sample(self.data))
        data.flags.writeable = False
        object.__setattr__(self, "concentration", concentration)
        object.__setattr__(self, "data", data)

    def __repr__(self) -> str:
        guess = f", {self.guess!r}" * (self.guess is not None)
        seen = f" after {len(self.data):,} observations" * bool(len(self.data))
        return f"DirichletProcess({self.concentration:g}{guess}){seen}"

    def update(self, data: ArrayLike) -> "DirichletProcess":
        """The posterior, in which each observation joins the guess with weight 1."""
        return replace(self, data=np.concatenate([self.data, _sample(data)]))

    @property
    def weight(self) -> float:
        """The number of observations, imaginary and real."""
        if not (weight := self.concentration + len(self.data)):
            raise pk.ImproperError("concentration 0 is improper until it has seen data")
        return weight

    def pseudo_counts(self, t: ArrayLike) -> tuple[Any, Any]:
        """How much of the weight is at most `t`, and how much is above."""
        points = toolkit.as_numbers("t", t)
        if np.isnan(points).any():
            raise pk.BayesError("the threshold is NaN")
        below = np.searchsorted(self.data, points, side="right")
        if self.guess is None or not self.concentration:
            return below, self.weight - below
        return (
            below + self.concentration * self.guess.cdf(points),
            len(self.data) - below + self.concentration * self.guess.sf(points),
        )

    def mean_cdf(self, t: ArrayLike) -> Any:
        """The expectation of F(t), which is the chance that the next observation is at most t."""
        return self.pseudo_counts(t)[0] / self.weight

    def cdf_at(self, t: float) -> pk.Distribution:
        """The distribution of F(t): a Beta, or a point mass where F(t) is surely 0 or 1."""
        below, above = map(float, self.pseudo_counts(number("t", t, finite=False)))
        return pk.Beta(below, above) if below and above else pk.Discrete([below / self.weight])

    def quantile(self, level: float = 0.5) -> "Quantile":
        """The exact distribution of F's quantile at `level`, by default its median."""
        return Quantile(self, fraction("level", level))

    def draw(self, rng: Seed = None) -> tuple[Array, Array]:
        """One random F, as its atoms in increasing order and their probabilities."""
        generator, real = np.random.default_rng(rng), self.concentration < self.weight
        atoms, weights = self.data, generator.standard_exponential(len(self.data))
        if self.guess is not None and self.concentration:
            fresh = self._broken_stick(generator)
            share = generator.standard_gamma(self.concentration) if real else 1.0
            atoms = np.concatenate([atoms, self.guess.rvs(len(fresh), generator)])
            order = np.argsort(atoms)
            atoms, weights = atoms[order], np.concatenate([weights, share * fresh])[order]
        return atoms, weights / weights.sum()

    def simulate(self, statistic: Statistic, draws: int = 4000, rng: Seed = None) -> Array:
        """Draws of `statistic(atoms, probabilities)`, a feature of F; `np.dot` gives its mean."""
        generator = np.random.default_rng(rng)
        return np.array(
            [_measured(statistic, *self.draw(generator)) for _ in range(count("draws", draws))]
        )

    def plot(self, ax: "Axes | None" = None, *, mass: float = 0.95) -> "Axes":
        """The expectation of F, with an interval of that `mass` for F(t) at each t."""
        return plot_process(self, ax, fraction("mass", mass))

    def _broken_stick(self, generator: np.random.Generator) -> Array:
        """Stick-breaking weights. The last takes what is left, about 1e-12."""
        if self.concentration > MAX_DRAWN_CONCENTRATION:
            raise pk.BayesError(
                f"drawing needs a concentration of at most {MAX_DRAWN_CONCENTRATION:g}; "
                "cdf_at and quantile are exact at any concentration"
            )
        breaks = generator.standard_exponential(math.ceil(28 * self.concentration) + 10)
        with np.errstate(over="ignore"):
            left = np.exp(-np.cumsum(breaks) / self.concentration)
        return -np.diff(left, prepend=1.0, append=0.0)


@dataclass(frozen=True)
class Quantile:
    """What a Dirichlet process believes about the least t with `F(t) >= level`.

    It has an atom at each observation, so an interval holds at least the mass asked for.
    """

    process: DirichletProcess
    level: float

    def cdf(self, t: ArrayLike) -> Any:
        """The probability that the quantile is at most `t`."""
        return self._reaches(*self.process.pseudo_counts(t))

    def ppf(self, q: ArrayLike) -> Any:
        """The least t at which `cdf` reaches `q`."""
        points = np.vectorize(self._first_reaching, otypes=[float])(toolkit.as_numbers("q", q))
        return points if points.ndim else float(points)

    def median(self) -> float:
        return self._first_reaching(0.5)

    def interval(self, mass: float = 0.95) -> tuple[float, float]:
        """The interval with equal tails."""
        tail = (1 - fraction("mass", mass)) / 2
        return self._first_reaching(tail), self._first_reaching(1 - tail)

    def plot(self, ax: "Axes | None" = None, *, mass: float = 0.95) -> "Axes":
        """The quantile's distribution function, and its interval of that `mass`."""
        return plot_quantile(self, ax, mass)

    def _reaches(self, below: Any, above: Any) -> Any:
        tail = special.betaincc(below, above, self.level)
        return np.where(below <= 0, 0.0, np.where(above <= 0, 1.0, tail))[()]

    def _first_reaching(self, q: float) -> float:
        process, q = self.process, fraction("q", q)
        data, total = process.data, process.weight
        needed = scipy.optimize.brentq(
            lambda w: self._reaches(w, total - w) - q, 0, total, xtol=1e-300
        )
        # The weight at or below t climbs with the guess, and steps up by 1 at each observation.
        passed = bisect_left(data, needed * (1 - 1e-13), key=lambda x: process.pseudo_counts(x)[0])
        next_observation = float(data[passed]) if passed < len(data) else math.inf
        if process.guess is None or needed - passed >= process.concentration:
            return next_observation
        return min(next_observation, process.guess.ppf((needed - passed) / process.concentration))


def _measured(statistic: Statistic, values: Array, weights: Array) -> Any:
    try:
        return statistic(values, weights)
    except TypeError as error:
        raise pk.BayesError(
            "the statistic must be a function of (values, weights), such as "
            f"lambda x, w: np.average(x, weights=w), but calling it so gave: {error}"
        ) from error


def _sample(data: ArrayLike) -> Array:
    values = np.atleast_1d(finite_array("data", data))
    if values.ndim > 1:
        raise pk.DataError(f"data must be a list of numbers, not an array of shape {values.shape}")
    return values


def bayesian_bootstrap(
    data: ArrayLike, statistic: Statistic | None = None, *, draws: int = 4000, rng: Seed = None
) -> Array:
    """Posterior draws of `statistic(data, weights)`, by default the weighted mean.

    The weights are uniform over all that sum to 1. `data` may be a table with one observation to
    a row, and keeps its order.

    >>> means = bayesian_bootstrap([1, 2, 4, 7, 11], rng=0)
    >>> round(float(means.mean()), 1)
    5.0
    """
    values = np.atleast_1d(finite_array("data", data))
    if not values.size:
        raise pk.DataError("there are no data")
    values.flags.writeable = False
    generator, draws = np.random.default_rng(rng), count("draws", draws)
    batch = max(1, 2**18 // len(values))  # so that memory does not grow with the draws
    results: list[Any] = []
    for done in range(0, draws, batch):
        weights = generator.standard_exponential((min(batch, draws - done), len(values)))
        weights /= weights.sum(axis=1, keepdims=True)
        if statistic is None:
            results.append(np.tensordot(weights, values, axes=1))
        else:
            results.append([_measured(statistic, values, row) for row in weights])
    return np.concatenate(results, dtype=float)
