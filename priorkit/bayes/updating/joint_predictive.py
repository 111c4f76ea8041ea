"""The distribution of new observations, averaged over several parameters."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from priorkit.bayes.distributions.arrays import array_of
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.counts import BinomialCount
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.averages import log_average
from priorkit.bayes.distributions.several.integrated import Integrated, integrated
from priorkit.bayes.models.base import Model
from priorkit.bayes.models.counting import Binomial
from priorkit.bayes.models.custom import CustomModel
from priorkit.bayes.models.regression import LinearRegression, LogisticRegression, Regression
from priorkit.bayes.updating.predictive import Predictive, each_distinct, predictive_for_joint
from priorkit.bayes.updating.several import as_normal
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import REAL_LINE, Array, Values, floats
from priorkit.toolkit.roots import crossing_near

# Up to this many trials, the chance of each count is averaged directly.
_FEW_TRIALS = 30


class JointPredictive(Predictive):
    """Each of its probabilities is an integral over all the parameters."""

    prior: Joint
    _support = REAL_LINE

    @cached_property
    def _integrated(self) -> Integrated:
        return integrated(self.prior)

    def _given(self, theta: Array) -> Distribution:
        # A regression has an axis for its rows, of which there is one here.
        return self.model._given(theta if self.model._is_regression else theta[..., None, :])

    def _log_average(self, logs: Callable[[Distribution], Values]) -> float:
        return log_average(
            self._integrated._integral, lambda theta: logs(self._given(theta))[..., 0]
        )

    def _two_thetas(self) -> Array:
        return self.prior._cloud(2)

    def _log_density_at(self, x: float) -> float:
        if isinstance(self.model, CustomModel):
            return float(self.prior.log_marginal(self.model, x))
        return self._log_average(lambda given: given.logpdf(x))

    def _log_tail(self, x: Array, upper: bool) -> Values:
        def log_tail(point: float) -> float:
            # The tail formulas assume a point inside the support, which here may move with theta.
            return self._log_average(
                lambda given: given._log_tail(np.clip(point, *given.support()), upper)
            )

        self._given(self.prior._typical())  # This refuses a model that has no tails.
        return each_distinct(log_tail, x)

    @cached_property
    def _cloud(self) -> Array:
        return floats(
            self._given(self.prior._cloud(4000))._draw((4000, 1), np.random.default_rng(0))
        )[:, 0]

    def _quantile(self, q: Array, upper: bool) -> Values:
        def quantile(tail: float) -> float:
            side, tail = (upper, tail) if tail < 0.5 else (not upper, 1 - tail)
            sign, step = (-1 if side else 1), float(np.ptp(np.quantile(self._cloud, [0.4, 0.6])))
            guess = float(np.quantile(self._cloud, 1 - tail if side else tail))

            def rising(x: float) -> float:
                return sign * max(float(self._log_tail(floats(x), side)) - math.log(tail), -1e9)

            return crossing_near(rising, guess, step / 4, tolerance=1e-9 * step)

        return each_distinct(quantile, q)

    def _mean(self) -> Values:
        if (
            self._integrated._average(
                lambda theta: self._given(theta)._std()[..., 0] + 0 * theta[..., 0]
            )
            == math.inf
        ):
            return math.nan
        return self._integrated._average(lambda theta: self._given(theta)._mean()[..., 0])

    def _var(self) -> Values:
        if not math.isfinite(mean := self._mean()):
            return math.inf
        return self._integrated._average(
            lambda theta: (self._given(theta)._var() + (self._given(theta)._mean() - mean) ** 2)[
                ..., 0
            ]
        )

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        theta = self.prior._draw(shape, rng)
        if isinstance(self.model, CustomModel):
            rows = theta.reshape(-1, theta.shape[-1])
            return floats([self.model.sample(one, 1, rng) for one in rows]).reshape(shape)
        return self._given(theta)._draw((*shape, 1), rng)[..., 0]

    def _typical(self) -> Values:
        return float(np.median(self._cloud))

    def _values_at(self, prior_tails: Array, tails: Array) -> Array:
        return floats(
            np.quantile(self._cloud, np.linspace(0, 1, 2 * len(prior_tails) * len(tails) + 1))
        )


def _one_row(model: Regression, index: int) -> Any:
    own = {name: values[index] for name, values in model._per_observation().items()}
    return model._with(**own | {"X": model.X[[index]]}, _labels=None)


def _linear(prior: Joint, model: LinearRegression) -> Distribution:
    (row,), normal = model.X, as_normal(prior, model.X.shape[1])
    if normal is None:
        return JointPredictive._unchecked(prior=prior, model=model)
    return normal._sum_of_coefficients(row, 0.0, noise=model.sd or 1.0)


def _log_binomial(row: Array, wins: int, trials: int, theta: Array) -> Array:
    odds, log_expit = theta @ row, scipy.special.log_expit
    logs = wins * log_expit(odds) + (trials - wins) * log_expit(-odds)
    return floats(math.log(math.comb(trials, wins)) + logs)


def _logistic(prior: Joint, model: LogisticRegression) -> Distribution:
    (row,), trials = model.X, int(model.n)
    if (normal := as_normal(prior, len(row))) is not None and row.any():
        log_odds = normal._sum_of_coefficients(row, 0.0)
    elif trials > _FEW_TRIALS:
        if (law := integrated(prior)._law_of(lambda theta: theta @ row, "log-odds")) is None:
            raise BayesError(f"the log-odds of this row do not vary under {prior!r}")
        log_odds = law
    else:
        integral, counts = integrated(prior)._integral, range(trials + 1)

        def log_chance(wins: int) -> float:
            return log_average(integral, functools.partial(_log_binomial, row, wins, trials))

        if trials == 1:
            return BinomialCount(1, math.exp(log_chance(1)))
        return Discrete.from_log_weights(counts, list(map(log_chance, counts)))
    return log_odds.transform("expit").predictive(Binomial(trials))


@predictive_for_joint.register(Model)
def _any_model(model: Model, prior: Joint) -> Distribution:
    if model._ranges is None:
        raise BayesError(f"{prior!r} is not a prior for the {model.parameter} of {model!r}")
    return JointPredictive._unchecked(prior=prior, model=model)


@predictive_for_joint.register(Regression)
def _regression(given: Regression, prior: Joint) -> Distribution:
    """One distribution for one row of X, and an array of them for several."""
    model = given._in_order_for(prior)
    if isinstance(model, LinearRegression):
        prior = as_normal(prior, model.X.shape[1]) or prior
    elif as_normal(prior, model.X.shape[1]) is None:
        prior = integrated(prior)
    one = _linear if isinstance(model, LinearRegression) else _logistic
    members = [one(prior, _one_row(model, index)) for index in range(len(model.X))]
    return (
        members[0]
        if len(members) == 1
        else array_of(members, (len(members),))._with(_labels=model.labels)
    )
