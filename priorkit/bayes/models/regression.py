"""Linear and logistic regression."""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.counts import WHOLE, BinomialCount
from priorkit.bayes.distributions.families.positive import Gamma
from priorkit.bayes.distributions.families.symmetric import Normal
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.scipy_bridge import as_distribution
from priorkit.bayes.distributions.several.least_squares import LeastSquares
from priorkit.bayes.distributions.several.normal import normal_coefficients
from priorkit.bayes.likelihoods import Likelihood
from priorkit.bayes.models.base import Model, per_observation, refuse, refuse_unless_counts
from priorkit.bayes.models.curves import RegressionCurves, curves_of
from priorkit.bayes.models.matching import cut_to_range, matched_joint
from priorkit.bayes.models.regression_likelihoods import LinearLikelihood, LogisticLikelihood
from priorkit.errors import BayesError, DataError
from priorkit.toolkit.arguments import checked_number
from priorkit.toolkit.arrays import (
    POSITIVE,
    REAL_LINE,
    Array,
    Seed,
    Values,
    as_numbers,
    floats,
    read_only,
)
from priorkit.toolkit.labels import Labels, are_names, is_labelled, positions
from priorkit.toolkit.wording import counted, show

# The density 1 / sd, under which a flat prior for the coefficients gives the classical t intervals.
_SCALE_FREE = Gamma(0, rate=0)


def _design(given: Any) -> tuple[Array, Labels | None]:
    """The predictors as a matrix, and their labels if they have any."""
    labels = None
    if is_labelled(given):
        columns = list(given.items()) if given.ndim == 2 else [(given.name, given)]
        labels = tuple(label for label, _ in columns)
        if len(set(labels)) < len(labels):
            raise DataError(f"X has more than one column with the same label: {show(labels)}")
        given = np.transpose(
            [as_numbers(f"the column {label!r} of X", c, error=DataError) for label, c in columns]
        )
        labels = labels if are_names(labels) and labels != (None,) else None
    matrix = np.atleast_1d(as_numbers("X", given, error=DataError))
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise DataError(
            f"X needs a row for each observation and a column for each predictor, not the "
            f"shape {matrix.shape}"
        )
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise DataError(
            f"X has a missing or infinite value in row {row} of column "
            f"{labels[column] if labels else int(column)!r}: drop or fill it in first"
        )
    return matrix, labels


class Regression(Model):
    """Each observation depends on its row of `X`, through `X @ coefficients`."""

    # It includes the column of ones, if `intercept` asked for one.
    X: Array
    intercept: bool
    parameter = "coefficients"
    _is_regression = True

    def _set_design(self, given: Any, intercept: bool, *, unknown_sd: bool, **known: Any) -> None:
        matrix, labels = _design(given)
        names = labels or tuple(
            f"x{i}" if matrix.shape[1] > 1 else "x" for i in range(matrix.shape[1])
        )
        if intercept:
            if len(matrix) > 9 and (matrix == 1).all(axis=0).any():
                raise BayesError("X has a column of ones already, so leave out intercept=True")
            matrix, names = np.column_stack([np.ones(len(matrix)), matrix]), ("intercept", *names)
        names += ("sd",) * unknown_sd
        if len(set(names)) < len(names):
            raise DataError(
                "X has a column named 'intercept' or 'sd', as a parameter is: rename it"
            )
        for name, values in known.items():
            if np.ndim(values) and len(values) != len(matrix):
                raise DataError(
                    f"the lengths do not match: X has {len(matrix)} rows, but {name} has "
                    f"{len(values)} values"
                )
        self._set(
            X=read_only(matrix),
            intercept=bool(intercept),
            dimension=len(names) if len(names) > 1 else None,
            _ranges=(REAL_LINE,) * matrix.shape[1] + (POSITIVE,) * unknown_sd,
            _names=tuple(map(str, names)),
            _theta_labels=names if labels else None,
            **known,
        )

    def __repr__(self) -> str:
        known = [
            f", {name}={show(value)}"
            for name, value in self.parameters.items()
            if name != "X" and value is not None and value is not False
        ]
        rows, columns = self.X.shape
        return f"{type(self).__name__}(<{rows:,} by {columns - self.intercept}>{''.join(known)})"

    @property
    def parameters(self) -> dict[str, Any]:
        return {"X": self.X[:, self.intercept :], **super().parameters, "intercept": self.intercept}

    def _per_observation(self) -> dict[str, Array]:
        return super()._per_observation() | {"X": self.X}

    def _informative_data(self, prior: Distribution | None, data: Any) -> tuple[Model, Array]:
        return self._in_order_for(prior), self.validate(data)

    def _in_order_for(self, prior: Distribution | None) -> Self:
        """This model, with its columns in the order of the prior's labels."""
        if (
            prior is None
            or prior._labels in (None, self._theta_labels)
            or self._theta_labels is None
        ):
            return self
        assert prior._labels is not None
        order = positions(prior._labels, self._theta_labels, ("the prior", "the model"))
        names = tuple(map(str, prior._labels))
        return self._with(
            X=self.X[:, order[: self.X.shape[1]]], _theta_labels=prior._labels, _names=names
        )

    def _log_constant(self, likelihood: Likelihood, data: Array) -> float:
        return 0.0

    def _linear(self, theta: Values) -> Array:
        assert self._ranges is not None
        if np.shape(theta)[-1:] != (len(self._ranges),):
            raise BayesError(
                f"theta needs {counted(len(self._ranges), 'number')}: {show(self._names)}"
            )
        return np.asarray(theta[..., : self.X.shape[1]] @ self.X.T)

    def _response(self, linear: Array) -> Array:
        """The mean of one trial or measurement."""
        raise NotImplementedError

    def curves(
        self, prior: Any, *, along: Hashable | ArrayLike = None, draws: int = 2000, rng: Seed = 0
    ) -> RegressionCurves:
        """The lines or curves that a prior, or a posterior, expects: plot them before any data.

        They run `along` one column of X, named by its label or position, with the others at their
        means. For columns such as x and x**2, give x itself, with a value for each row.
        """
        belief = matched_joint(as_distribution(prior, "prior"), self)
        return curves_of(belief, self._in_order_for(belief), along, draws, rng)


class LinearRegression(Regression):
    """Observations that are normal around `X @ coefficients`.

    The parameters are a coefficient for each column, after an `intercept` if you ask for one, and
    then the sd of the noise unless `sd` gives it. A prior that leaves that sd out gets 1 / sd.

    >>> from priorkit import Flat
    >>> line = LinearRegression([0, 1, 2, 3], sd=1, intercept=True)
    >>> Flat().update(line, [1, 3, 5, 7]).mean().round(9)
    array([1., 2.])
    """

    sd: Values | None
    _fields = ("sd",)
    _outcome = "mean of y"

    def __init__(
        self, X: ArrayLike, *, sd: ArrayLike | None = None, intercept: bool = False
    ) -> None:
        known = None if sd is None else per_observation("sd", sd, "positive")
        self._set_design(X, intercept, unknown_sd=sd is None, sd=known)
        if sd is None:
            self._set(parameter="coefficients and sd", _default_for_last=_SCALE_FREE)

    def _response(self, linear: Array) -> Array:
        return linear

    def _given(self, theta: Values) -> Distribution:
        mean = self._linear(theta)
        return Normal._unchecked(mu=mean, sd=theta[..., -1:] if self.sd is None else self.sd)

    def _likelihood(self, data: Array) -> Likelihood:
        return LinearLikelihood.of(self.X, data, self.sd)

    def ridge_prior(self, penalty: float, *, sd_prior: Any = None) -> Joint:
        """Each coefficient is Normal(0, sd / sqrt(penalty)), so the posterior mean is ridge's.

        An `intercept` is left flat. The prior for an unknown sd is `sd_prior`, or else 1 / sd.
        """
        if isinstance(self.sd, np.ndarray):
            raise BayesError(
                "a ridge penalty is relative to one sd: use pk.Normal(0, sd=...) as the prior"
            )
        size = math.sqrt(checked_number("penalty", penalty, "positive"))
        rows = size * np.eye(self.X.shape[1])[self.intercept :] / (self.sd or 1)
        return self._prior_from(rows, sd_prior, f"ridge_prior({show(float(penalty))}")

    def g_prior(self, g: float | None = None, *, sd_prior: Any = None) -> Joint:
        """Zellner's prior: mean 0, and `g` times the covariance of the least-squares estimate.

        By default g is the number of rows, so that the prior is worth one observation. An
        `intercept` is left flat. The prior for an unknown sd is `sd_prior`, or else 1 / sd.
        """
        size = checked_number("g", len(self.X) if g is None else g, "positive")
        sds = np.broadcast_to(1.0 if self.sd is None else self.sd, len(self.X))
        rows = floats(np.linalg.qr(self.X / sds[:, None], mode="r"))[self.intercept :] / math.sqrt(
            size
        )
        return self._prior_from(rows, sd_prior, f"g_prior({show(size)}")

    def _prior_from(self, rows: Array, sd_prior: Any, opening: str) -> Joint:
        rows, sd, name = np.pad(rows, ((0, 0), (0, 1))), None, f"{opening})"
        if sd_prior is not None:
            sd = as_distribution(sd_prior, "sd_prior")
            sd._require_single("use as a prior for the sd")
            if self.sd is not None:
                raise BayesError(f"the sd is known to be {show(self.sd)}, so leave out sd_prior=")
            sd, name = cut_to_range(sd, POSITIVE, "sd"), f"{opening}, sd_prior={sd!r})"
        if self.sd is None:
            squares, sd = LeastSquares.of(self.X.shape[1], scaled=rows), sd or _SCALE_FREE
        else:
            squares = LeastSquares.of(self.X.shape[1], fixed=rows)
        return normal_coefficients(
            squares, sd, _name=name, _labels=self._theta_labels, _names=self._names
        )


class LogisticRegression(Regression):
    """Successes in `n` trials for each row, whose log-odds are `X @ coefficients`.

    There is a coefficient for each column, after an `intercept` if you ask for one.

    >>> from priorkit import Flat
    >>> bioassay = LogisticRegression([-0.86, -0.30, -0.05, 0.73], n=5, intercept=True)
    >>> Flat().update(bioassay, [0, 1, 3, 5]).mean().round(2)
    array([ 1.31, 11.64])
    """

    n: Values
    _fields = ("n",)
    is_discrete = True
    _outcome = "chance of success"

    def __init__(self, X: ArrayLike, n: ArrayLike = 1, *, intercept: bool = False) -> None:
        self._set_design(X, intercept, unknown_sd=False, n=per_observation("n", n, WHOLE))

    def _check(self, data: Array) -> None:
        refuse_unless_counts(data)
        refuse(data > self.n, data, "there cannot be more successes than trials: give those as n=")

    def _response(self, linear: Array) -> Array:
        return np.asarray(scipy.special.expit(linear))

    def _given(self, theta: Values) -> Distribution:
        return BinomialCount(self.n, self._response(self._linear(theta)))

    def _likelihood(self, data: Array) -> Likelihood:
        return LogisticLikelihood.of(self.X, data, self.n)
