"""What every sampling model offers.

A new model supplies `_likelihood`, and `_given` if one observation has a known distribution.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.likelihoods import Likelihood
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arguments import checked
from priorkit.toolkit.arrays import (
    REAL_LINE,
    Array,
    Interval,
    Seed,
    Size,
    Values,
    as_numbers,
    floats,
    read_only,
    unwrap,
)
from priorkit.toolkit.frozen import Frozen
from priorkit.toolkit.labels import Labels, in_order, labels_of, positions


def per_observation(name: str, value: ArrayLike, rule: str) -> Values:
    """A known quantity: one for all observations, or one for each."""
    known = checked(name, value, rule)
    if np.ndim(known) > 1:
        raise BayesError(f"{name} must be a number, or a list with one for each observation")
    return known


def refuse(bad: Values, data: Array, reason: str) -> None:
    """Raise about the first observation that is marked as bad."""
    if bad.any():
        index = np.unravel_index(np.argmax(bad), bad.shape)
        where = f" (at position {', '.join(map(str, index))})" if data.size > 1 else ""
        raise DataError(f"the data holds {data[index]:.12g}{where}, but {reason}")


def refuse_unless_counts(data: Array) -> None:
    refuse(data < 0, data, "a count cannot be negative")
    refuse(data != np.floor(data), data, "a count must be a whole number")


def finite_data(data: Any) -> Array:
    """The data as finite floats, in whatever shape it came."""
    if data is None:
        raise DataError("the data is None")
    array = np.atleast_1d(as_numbers("the data", data, error=DataError))
    if not np.isfinite(array).all():
        refuse(np.isnan(array), array, "missing values (NaN) must be dropped or filled in first")
        refuse(np.isinf(array), array, "every observation must be finite")
    return floats(array)


class Exact(NamedTuple):
    """The parameter's value, when the data leave no doubt, and their log marginal likelihood."""

    value: float
    log_marginal: float


class Model(Frozen):
    """How data arises from an unknown parameter. Observations are independent."""

    # These are the parameter's range, and what it is in words.
    support: Interval = REAL_LINE
    parameter = "parameter"
    # There are this many unknowns, or None if that depends on the data.
    dimension: int | None = 1
    is_discrete = False

    # A model that can be integrated in several parameters has their ranges, and may name them.
    _ranges: tuple[Interval, ...] | None = None
    _names: tuple[str, ...] = ()
    # The user gave the parameters these labels, to which a prior's are matched.
    _theta_labels: Labels | None = None
    # A prior for all but the last parameter is completed with this.
    _default_for_last: Distribution | None = None
    _is_regression = False

    # Someone who knows scipy.stats may have meant this distribution by the model's name.
    _namesake = ""

    def __init__(self) -> None:
        """This is here so that stray arguments get the same advice in every model."""

    @property
    def _advice(self) -> str:
        if not self._namesake:
            return ""
        return (
            f"{type(self).__name__} is a model of data, with the {self.parameter} unknown. "
            f"For a distribution, as in scipy.stats, use {self._namesake}"
        )

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if not name.startswith("_") and hasattr(Distribution, name) and self._advice:
                raise AttributeError(f"a model has no {name}(). {self._advice}")
            return object.__getattribute__(self, name)

    @property
    def labels(self) -> Labels | None:
        """The observations' labels, if a known quantity was given as a pandas Series."""
        return self._labels

    def in_order_of(self, data: Any) -> Self:
        """This model, with its known quantities in the order of the labels on `data`."""
        order = self._order_of(data)
        if isinstance(order, slice):
            return self
        known = {name: read_only(each[order]) for name, each in self._per_observation().items()}
        return self._with(_labels=labels_of(data), **known)

    def _order_of(self, data: Any) -> Any:
        """For each observation in the data, its position in this model."""
        labels = None if self._labels is None else labels_of(data)
        if self._labels is None or labels is None:
            return slice(None)
        name = next(iter(self._per_observation()), "the model")
        return positions(labels, self._labels, ("the data", name))

    def validate(self, data: Any) -> Array:
        """The data as an array of floats, or a DataError that says what is wrong with it.

        If the data and the model both have labels, the result is in the model's order.
        """
        observations, order = finite_data(data), self._order_of(data)
        if observations.shape[1:] == (1,):
            observations = observations[:, 0]
        if observations.ndim != 1:
            raise DataError(f"the data must be a flat list, not of shape {observations.shape}")
        for name, known in self._per_observation().items():
            if len(known) != len(observations):
                raise DataError(
                    f"the lengths do not match: {name} has {len(known)} values, "
                    f"but the data has {len(observations)}"
                )
        if isinstance(order, slice):
            self._check(observations)
            return observations
        self.in_order_of(data)._check(observations)  # An error then gives the data's own position.
        return observations[np.argsort(order)]

    @np.errstate(all="ignore")
    def log_likelihood(self, theta: ArrayLike, data: Any) -> Values:
        """The log-likelihood of all the data at each theta, all constants included."""
        (model, observations), points = self._informative_data(None, data), floats(theta)
        shape = points.shape if self.dimension == 1 else points.shape[:-1]
        if not len(observations):
            return unwrap(np.zeros(shape))
        likelihood = model._likelihood(observations)
        constant = model._log_constant(likelihood, observations)
        if self.dimension != 1:
            if points.shape[-1:] != likelihood.reference().shape:
                raise BayesError(
                    f"theta needs {len(likelihood.reference())} numbers: {self.parameter}"
                )
            low, high = floats(self._ranges or REAL_LINE).T
            inside, logs = ~((points < low) | (points > high)).any(axis=-1), np.full(shape, -np.inf)
            logs[inside] = likelihood(points[inside]) + constant
            return unwrap(logs)
        low, high = self.support
        logs = likelihood(np.clip(points, low, high)) + constant
        return unwrap(np.where((points < low) | (points > high), -np.inf, logs))

    def given(self, theta: ArrayLike) -> Distribution:
        """The distribution of an observation when the parameter is theta."""
        if self.dimension == 1:
            theta = in_order(theta, self._labels, ("the model", f"the {self.parameter}"))
        values, (low, high) = checked(f"the {self.parameter}", theta), self.support
        if self.dimension == 1 and not np.all((values >= low) & (values <= high)):
            raise BayesError(f"the {self.parameter} must lie between {low:g} and {high:g}")
        with np.errstate(all="ignore"):
            observation = self._given(values)
        # Building it afresh checks its parameters, which the integrator's own calls need not.
        return type(observation)(**observation.parameters)

    def sample(self, theta: ArrayLike, size: Size = None, rng: Seed = None) -> Values:
        """Simulated data, when the parameter is theta."""
        return self.given(theta).rvs(size, rng)

    def _per_observation(self) -> dict[str, Array]:
        return {k: v for k, v in self.parameters.items() if isinstance(v, np.ndarray)}

    def _informative_data(self, prior: Distribution | None, data: Any) -> tuple[Model, Array]:
        """The observations that say something, as `prior` expects them, and their model."""
        return self, self.validate(data)

    def _exact_value(self, prior: Distribution, data: Array) -> Exact | None:
        return None

    def _parameter_labels(self, prior: Distribution, data: Any) -> Labels | None:
        """The labels that the posterior takes."""
        return prior._labels or self._theta_labels

    def _check(self, data: Array) -> None:
        """Refuse data that no value of the parameter could have produced."""

    def _given(self, theta: Values) -> Distribution:
        raise BayesError(f"{self!r} has no formula for the distribution of one observation")

    def _likelihood(self, data: Array) -> Likelihood:
        raise NotImplementedError

    def _log_constant(self, likelihood: Likelihood, data: Array) -> float:
        """The log-likelihood minus `likelihood`, which is the same at every theta."""
        theta = floats(likelihood.reference())
        repeats: Values = 1
        if self.is_discrete and not self._per_observation():
            data, repeats = np.unique(data, return_counts=True)
        return float(np.sum(repeats * self._given(theta).logpdf(data)) - likelihood(theta))
