"""A prior on whole distributions: the Dirichlet process, and the Bayesian bootstrap."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy import special

import priorkit as pk
from priorkit import toolkit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Statistic = Callable[[pk.Array, pk.Array], Any]

MAX_DRAWN_CONCENTRATION = 1e5
_BLUE = pk.COLORS["blue"]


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
    data: pk.Array = field(default_factory=lambda: np.empty(0), kw_only=True)

    def __post_init__(self) -> None:
        concentration = toolkit.checked_number(
            "concentration", self.concentration, "zero or positive"
        )
        if concentration > 0 and self.guess is None:
            raise pk.BayesError(
                "a positive concentration needs a guess, such as pk.Normal(0, sd=1)"
            )
        if self.guess is not None:
            guess = pk.as_prior(self.guess, "guess", proper=True, single=True)
            if isinstance(guess, pk.Joint):
                raise toolkit.wrong_argument("guess", "a distribution of one number", guess)
            object.__setattr__(self, "guess", guess)
        data = np.sort(_sample(self.data))
        data.flags.writeable = False
        object.__setattr__(self, "concentration", concentration)
        object.__setattr__(self, "data", data)

    def __repr__(self) -> str:
        guess = "" if self.guess is None else f", {self.guess!r}"
        seen = f" after {toolkit.counted(len(self.data), 'observation')}" if len(self.data) else ""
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
        points = toolkit.checked_numbers("t", t, "a number")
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
        below, above = map(float, self.pseudo_counts(toolkit.checked_number("t", t, "a number")))
        return pk.Beta(below, above) if below and above else pk.Discrete([below / self.weight])

    def quantile(self, level: float = 0.5) -> "Quantile":
        """The exact distribution of F's quantile at `level`, by default its median."""
        return Quantile(self, toolkit.checked_number("level", level, "strictly between 0 and 1"))

    def draw(self, rng: pk.Seed = None) -> tuple[pk.Array, pk.Array]:
        """One random F, as its atoms in increasing order and their probabilities."""
        generator, real = toolkit.as_generator(rng), self.concentration < self.weight
        atoms, weights = self.data, generator.standard_exponential(len(self.data))
        if self.guess is not None and self.concentration:
            fresh = self._broken_stick(generator)
            share = generator.standard_gamma(self.concentration) if real else 1.0
            atoms = np.concatenate([atoms, self.guess.rvs(len(fresh), generator)])
            order = np.argsort(atoms)
            atoms, weights = atoms[order], np.concatenate([weights, share * fresh])[order]
        return atoms, weights / weights.sum()

    def simulate(self, statistic: Statistic, draws: int = 4000, rng: pk.Seed = None) -> pk.Array:
        """Draws of `statistic(atoms, probabilities)`, a feature of F; `np.dot` gives its mean."""
        generator, draws = toolkit.as_generator(rng), toolkit.checked_count("draws", draws)
        return np.array([_measured(statistic, *self.draw(generator)) for _ in range(draws)])

    def explain(self) -> pk.Explanation:
        """How the guess and the data share the weight, and what follows for F."""
        size, seen = self.concentration, toolkit.counted(len(self.data), "observation")
        if size:
            worth = toolkit.counted(size, "observation")
            steps = [
                f"The guess at the unknown F is {toolkit.as_code(self.guess)}, worth {worth}.",
                f"With {seen} seen, the expected F is {100 * size / self.weight:.3g}% the guess, "
                "and the rest is shared equally among the observations.",
            ]
        else:
            steps = [
                f"With concentration 0 there is no guess, and F puts all its mass on the {seen} "
                "seen. This is the Bayesian bootstrap, which is improper until there are data."
            ]
        steps.append(
            r"At each $t$, $F(t) \sim \mathrm{Beta}(a, b)$, where $a$ is the weight at or below "
            f"$t$ and $b$ is the weight above it, out of {size + len(self.data):,.10g}."
        )
        return pk.Explanation("A Dirichlet process", steps)

    def plot(self, ax: "Axes | None" = None, *, mass: float = 0.95) -> "Axes":
        """The expectation of F, with an interval of that `mass` for F(t) at each t."""
        mass = toolkit.checked_number("mass", mass, "strictly between 0 and 1")
        t = _thresholds(self.data, self.quantile(0.005).ppf(0.1), self.quantile(0.995).ppf(0.9))
        below, above = self.pseudo_counts(t)
        mean, levels = self.mean_cdf(t), np.array([[1 - mass], [1 + mass]]) / 2
        low, high = np.where(below * above > 0, special.betaincinv(below, above, levels), mean)
        ax, band = toolkit.new_axes(ax), f"{100 * mass:g}% interval at each t"
        ax.fill_between(t, low, high, step="post", color=_BLUE, alpha=0.2, linewidth=0, label=band)
        ax.step(t, mean, where="post", color=_BLUE, linewidth=2, label="expected F")
        if self.guess is not None and self.concentration and len(self.data):
            ax.plot(t, self.guess.cdf(t), "--", color=pk.COLORS["orange"], label="guess")
        return toolkit.label_axes(ax, self, "t", "F(t)")

    def _broken_stick(self, generator: np.random.Generator) -> pk.Array:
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
        tail = (1 - toolkit.checked_number("mass", mass, "strictly between 0 and 1")) / 2
        return self._first_reaching(tail), self._first_reaching(1 - tail)

    def explain(self) -> pk.Explanation:
        """Why the quantile's distribution is exact, and where it lies."""
        low, high = self.interval(0.95)
        steps = [
            rf"The {self._name} of F is at most $t$ exactly when $F(t) \ge {self.level:g}$.",
            f"Under {toolkit.as_code(self.process)}, $F(t)$ has a Beta distribution, whose "
            "upper tail gives the chance of that with no simulation.",
            f"That chance reaches one half at {self.median():.4g}. The {self._name} lies between "
            f"{low:.4g} and {high:.4g} with probability at least 0.95.",
        ]
        return pk.Explanation(f"The {self._name} of an unknown distribution", steps)

    def plot(self, ax: "Axes | None" = None, *, mass: float = 0.95) -> "Axes":
        """The quantile's distribution function, and its interval of that `mass`."""
        low, high = self.interval(mass)
        t = _thresholds(self.process.data, *self.interval(max(mass, 0.995)))
        ax, band = toolkit.new_axes(ax), f"{100 * mass:g}% interval"
        ax.step(t, self.cdf(t), where="post", color=_BLUE, linewidth=2)
        ax.axvspan(low, high, color=_BLUE, alpha=0.15, linewidth=0, label=band)
        return toolkit.label_axes(ax, f"The {self._name} of F", "t", f"P({self._name} ≤ t)")

    @property
    def _name(self) -> str:
        return "median" if self.level == 0.5 else f"{self.level:g} quantile"

    def _reaches(self, below: Any, above: Any) -> Any:
        tail = special.betaincc(below, above, self.level)
        return np.where(below <= 0, 0.0, np.where(above <= 0, 1.0, tail))[()]

    def _first_reaching(self, q: float) -> float:
        process, q = self.process, toolkit.checked_number("q", q, "strictly between 0 and 1")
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


def _measured(statistic: Statistic, values: pk.Array, weights: pk.Array) -> Any:
    try:
        return statistic(values, weights)
    except TypeError as error:
        raise pk.BayesError(
            "the statistic must be a function of (values, weights), such as "
            f"lambda x, w: np.average(x, weights=w), but calling it so gave: {error}"
        ) from error


def _sample(data: ArrayLike) -> pk.Array:
    return toolkit.checked_list("data", data, error=pk.DataError)


def _thresholds(data: pk.Array, low: float, high: float) -> pk.Array:
    """Points a little beyond both ends, with the data among them so that steps are drawn sharp."""
    margin = 0.1 * (high - low) or 0.5
    t = np.linspace(low - margin, high + margin, 500)
    readings = np.unique(data[(t[0] < data) & (data < t[-1])])
    return np.union1d(t, readings) if len(readings) < 500 else t


def bayesian_bootstrap(
    data: ArrayLike, statistic: Statistic | None = None, *, draws: int = 4000, rng: pk.Seed = None
) -> pk.Array:
    """Posterior draws of `statistic(data, weights)`, by default the weighted mean.

    The weights are uniform over all that sum to 1. `data` may be a table with one observation to
    a row, and keeps its order.

    >>> means = bayesian_bootstrap([1, 2, 4, 7, 11], rng=0)
    >>> round(float(means.mean()), 1)
    5.0
    """
    values = np.atleast_1d(toolkit.checked_numbers("data", data, error=pk.DataError))
    if not values.size:
        raise pk.DataError("there are no data")
    values.flags.writeable = False
    generator, draws = toolkit.as_generator(rng), toolkit.checked_count("draws", draws)
    batch = max(1, 2**18 // len(values))  # Memory must not grow with the draws.
    results: list[Any] = []
    for done in range(0, draws, batch):
        weights = generator.standard_exponential((min(batch, draws - done), len(values)))
        weights /= weights.sum(axis=1, keepdims=True)
        if statistic is None:
            results.append(np.tensordot(weights, values, axes=1))
        else:
            results.append([_measured(statistic, values, row) for row in weights])
    return np.concatenate(results, dtype=float)
