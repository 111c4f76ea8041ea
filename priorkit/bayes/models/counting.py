"""Models for counts and waiting times."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.counts import (
    WHOLE,
    BinomialCount,
    NegativeBinomialCount,
    PoissonCount,
)
from priorkit.bayes.distributions.families.positive import Exponential
from priorkit.bayes.likelihoods import (
    BetaLikelihood,
    DirichletLikelihood,
    GammaLikelihood,
    Likelihood,
)
from priorkit.bayes.models.base import (
    Model,
    finite_data,
    per_observation,
    refuse,
    refuse_unless_counts,
)
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arguments import as_generator, checked
from priorkit.toolkit.arrays import POSITIVE, UNIT_INTERVAL, Array, Seed, Size, Values, floats
from priorkit.toolkit.labels import Labels, in_order, is_labelled, labels_of, positions
from priorkit.toolkit.special import log_poisson
from priorkit.toolkit.wording import show


def _total(known: Values, data: Array) -> float:
    return float(known * len(data) if isinstance(known, float) else known.sum())


class Binomial(Model):
    """Successes in `n` trials, which may be a list with one n for each observation."""

    n: Values
    _fields: tuple[str, ...] = ("n",)
    support = UNIT_INTERVAL
    parameter = "success probability"
    is_discrete = True
    _namesake = "BinomialCount(n, p)"

    def __init__(self, n: ArrayLike) -> None:
        self._set(n=per_observation("n", n, WHOLE))

    def _check(self, data: Array) -> None:
        refuse_unless_counts(data)
        if (too_many := data > self.n).any():
            index = np.argmax(too_many)
            trials = np.broadcast_to(self.n, data.shape)[index]
            where = f" (at position {index})" if len(data) > 1 else ""
            raise DataError(
                f"{data[index]:.0f} successes in {trials:.0f} trials is impossible{where}: "
                "there cannot be more successes than trials"
            )

    def _given(self, theta: Values) -> Distribution:
        return BinomialCount._unchecked(n=self.n, p=theta)

    def _likelihood(self, data: Array) -> Likelihood:
        successes = float(data.sum())
        return BetaLikelihood(successes, _total(self.n, data) - successes)


class Bernoulli(Binomial):
    """Single trials: each observation is 1 for a success or 0 for a failure."""

    _fields = ()
    _namesake = "BinomialCount(1, p)"

    def __init__(self) -> None:
        super().__init__(1)

    def _check(self, data: Array) -> None:
        refuse((data != 0) & (data != 1), data, "a Bernoulli observation is 0 or 1 (see Binomial)")


class NegativeBinomial(Model):
    """The number of failures before this many `successes`."""

    successes: Values
    _fields = ("successes",)
    support = UNIT_INTERVAL
    parameter = "success probability"
    is_discrete = True
    _namesake = "NegativeBinomialCount(successes, p)"

    def __init__(self, successes: ArrayLike) -> None:
        self._set(successes=per_observation("successes", successes, "positive"))

    def _check(self, data: Array) -> None:
        refuse_unless_counts(data)

    def _given(self, theta: Values) -> Distribution:
        return NegativeBinomialCount._unchecked(successes=self.successes, p=theta, _q=1 - theta)

    def _likelihood(self, data: Array) -> Likelihood:
        return BetaLikelihood(_total(self.successes, data), float(data.sum()))


class Poisson(Model):
    """Counts with mean rate * `exposure`, such as the time for which each was observed."""

    exposure: Values
    _fields = ("exposure",)
    support = POSITIVE
    parameter = "rate"
    is_discrete = True
    _namesake = "PoissonCount(mean)"
    _written_as_in_scipy = False

    def __new__(cls, *values: Any, **options: Any) -> Self:
        model = super().__new__(cls)
        if values and np.isscalar(values[0]):
            model._set(_written_as_in_scipy=True)
        return model

    def __init__(self, exposure: ArrayLike = 1.0) -> None:
        self._set(exposure=per_observation("exposure", exposure, "zero or positive"))

    def __repr__(self) -> str:
        if self._written_as_in_scipy:
            return f"{super().__repr__()} [a model, unlike PoissonCount({show(self.exposure)})]"
        return super().__repr__()

    def _check(self, data: Array) -> None:
        refuse_unless_counts(data)
        refuse((data > 0) & (self.exposure == 0), data, "nothing can happen in zero exposure")

    def _given(self, theta: Values) -> Distribution:
        return PoissonCount._unchecked(mu=theta * self.exposure)

    def _likelihood(self, data: Array) -> Likelihood:
        return GammaLikelihood(float(data.sum()), _total(self.exposure, data))


class ExponentialRate(Model):
    """Exponential waiting times. The unknown is the rate, which is 1 / their mean."""

    support = POSITIVE
    parameter = "rate"
    _namesake = "Exponential(rate=...)"

    def _check(self, data: Array) -> None:
        refuse(data < 0, data, "a waiting time cannot be negative")

    def _given(self, theta: Values) -> Distribution:
        return Exponential._unchecked(shape=1.0, rate=theta)

    def _likelihood(self, data: Array) -> Likelihood:
        return GammaLikelihood(float(len(data)), float(data.sum()))


def _by_category(counts: Any) -> Any:
    """Labelled counts or shares, turned so that the categories are their index."""
    is_table = is_labelled(counts) and counts.ndim == 2 and counts.shape[1] > 1
    return counts.T if is_table else counts


class Multinomial(Model):
    """Counts in each category, or rows of them. `n`, their total, is needed only to predict."""

    n: Values
    support = UNIT_INTERVAL
    parameter = "proportions"
    dimension = None
    is_discrete = True
    _namesake = "Multinomial(n).sample(p), or BinomialCount(n, p) for one category"

    def __init__(self, n: ArrayLike | None = None) -> None:
        self._set(n=None if n is None else per_observation("n", n, WHOLE))

    @property
    def parameters(self) -> dict[str, Any]:
        return {} if self.n is None else {"n": self.n}

    def validate(self, data: Any) -> Array:
        if _by_category(data) is not data:
            data = in_order(data, self.labels, ("n", "the data"))
        counts = finite_data(data)
        refuse_unless_counts(counts)
        rows = np.atleast_2d(counts)
        if rows.ndim != 2 or rows.shape[1] < 2:
            raise DataError("the data must be a count for each category, or rows of such counts")
        if self.n is not None:
            if np.ndim(self.n) and len(self.n) != len(rows):
                raise DataError(
                    f"the lengths do not match: n has {len(self.n)} values, "
                    f"but the data has {len(rows)} rows"
                )
            if (wrong := rows.sum(axis=1) != self.n).any():
                index = np.argmax(wrong)
                n = np.broadcast_to(self.n, len(rows))[index]
                raise DataError(f"the counts add up to {rows[index].sum():.0f}, but n is {n:.0f}")
        return rows

    def log_likelihood(self, theta: ArrayLike, data: Any) -> Values:
        categories, shares = labels_of(_by_category(data)), labels_of(_by_category(theta))
        if categories is not None and shares is not None:
            theta = floats(theta)[..., positions(categories, shares, ("the data", "theta"))]
        return super().log_likelihood(theta, data)

    def _informative_data(self, prior: Distribution | None, data: Any) -> tuple[Model, Array]:
        rows, categories = self.validate(data), labels_of(_by_category(data))
        if prior is not None and prior._labels is not None and categories is not None:
            rows = rows[:, positions(prior._labels, categories, ("the prior", "the data"))]
        return self, rows

    def _parameter_labels(self, prior: Distribution, data: Any) -> Labels | None:
        return prior._labels or labels_of(_by_category(data))

    def _trials(self) -> Values:
        if self.n is None:
            raise BayesError("say how many trials there will be, as in Multinomial(n=10)")
        return np.asarray(self.n, dtype=np.int64)

    def sample(self, theta: ArrayLike, size: Size = None, rng: Seed = None) -> Values:
        shares = np.atleast_1d(checked("the proportions", theta, "between 0 and 1"))
        if np.any(abs(shares.sum(axis=-1) - 1) > 1e-9):
            raise BayesError("the proportions must sum to 1")
        return as_generator(rng).multinomial(self._trials(), shares, size)

    def _likelihood(self, data: Array) -> Likelihood:
        return DirichletLikelihood(tuple(data.sum(axis=0).tolist()))

    def _log_constant(self, likelihood: Likelihood, data: Array) -> float:
        theta, totals = floats(likelihood.reference()), data.sum(axis=1)
        cells = log_poisson(data, totals[:, None] * theta).sum()
        return float(cells - log_poisson(totals, totals).sum() - likelihood(theta))
