"""Coefficients that are normal, perhaps only once the sd of the noise is given."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.positive import InverseGamma
from priorkit.bayes.distributions.families.symmetric import Normal, StudentT
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.mixtures.mixture import Mixture
from priorkit.bayes.distributions.mixtures.quadrature import QuadratureMixture
from priorkit.bayes.distributions.numerical import from_logpdf
from priorkit.bayes.distributions.several.least_squares import LeastSquares
from priorkit.bayes.distributions.several.user_density import checked_labels
from priorkit.bayes.distributions.transformed import Transformed
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arguments import checked_list, checked_numbers, wrong_argument
from priorkit.toolkit.arrays import REAL_LINE, Array, Interval, Values, floats
from priorkit.toolkit.labels import is_labelled, labels_of, positions
from priorkit.toolkit.special import LOG_2PI, log_sum_exp
from priorkit.toolkit.wording import counted


class NormalCoefficients(Joint):
    """A regression's coefficients, followed by the sd of its noise if that is unknown.

    `sd` is the distribution of that last parameter, or None. Given it, the coefficients are normal,
    or flat in any direction that neither the prior nor the data has said anything about.
    """

    sd: Distribution | None = None
    _squares: LeastSquares
    _name = ""

    @property
    def parameters(self) -> dict[str, Any]:
        return {"fixed": self._squares.fixed, "scaled": self._squares.scaled, "sd": self.sd}

    def __repr__(self) -> str:
        kind = "normal" if self._squares.rank == self._squares.count else "partly flat"
        noise = "" if self.sd is None else f", given an sd from {self.sd!r}"
        return self._name or f"<{counted(self._squares.count, kind + ' coefficient')}{noise}>"

    @property
    def _count(self) -> int:
        return self._squares.count + (self.sd is not None)

    @property
    def _ranges(self) -> tuple[Interval, ...]:  # type: ignore[override]
        noise = () if self.sd is None else (self.sd.support(),)
        return (REAL_LINE,) * self._squares.count + noise

    @property
    def is_proper(self) -> bool:
        return self._squares.rank == self._squares.count and (self.sd is None or self.sd.is_proper)

    @property
    def _is_normal(self) -> bool:
        return self.sd is None and self.is_proper

    @property
    def _variance(self) -> InverseGamma | None:
        """The variance of the noise, if everything scales with it so that marginals are t's."""
        sd = self.sd
        if (
            isinstance(sd, Transformed)
            and sd._change.name == "sqrt"
            and not len(self._squares.fixed)
        ):
            return sd.base if isinstance(sd.base, InverseGamma) else None
        return None

    def _logpdf(self, x: Array) -> Values:
        squares, sd = self._squares, 1.0 if self.sd is None else x[..., -1]
        means, precisions = squares.given(sd)
        gaps = (x[..., : squares.count] - squares.centre) @ squares.inverse.T - means
        logs = (np.log(precisions) - precisions * gaps**2 - LOG_2PI).sum(
            axis=-1
        ) / 2 + squares.log_scale
        return logs if self.sd is None else np.where(sd > 0, logs + self.sd.logpdf(sd), -np.inf)

    def _sds(self, order: int, least: float) -> tuple[Array, Array]:
        """Values of the sd and the logs of their weights, out to tails of `least`."""
        assert self.sd is not None
        if self.sd.is_discrete:
            return self.sd._atoms_for_sums()  # type: ignore[attr-defined, no-any-return]
        ends = np.log(self.sd._spread(floats([least])).clip(1e-100, 1e100))
        marks = np.log(np.append(self.sd._landmarks, self.sd._anchors()))
        marks = np.append(marks, np.arange(ends[0], ends[-1], 0.6))
        edges = np.unique(np.append(marks[(marks > ends[0]) & (marks < ends[-1])], ends))
        nodes, weights = legendre.leggauss(order)
        halves = np.diff(edges)[:, None] / 2
        sds = np.exp(edges[:-1, None] + halves * (1 + nodes)).ravel()
        logs = np.log(halves * weights).ravel() + np.log(sds) + self.sd.logpdf(sds)
        if not abs(log_sum_exp(logs)) < (1e-7 if order > 8 else 1e-3):
            raise AccuracyError(
                f"could not integrate over the sd of the noise, which is {self.sd!r}"
            )
        return sds[logs > -np.inf], logs[logs > -np.inf]

    @cached_property
    def _rules(self) -> list[tuple[Array, Array]]:
        return [self._sds(10, 1e-18), self._sds(6, 1e-14)]

    def _moments_of(self, loads: Array, *, noisy: bool = False) -> tuple[Array, Array]:
        """The means and covariances of weighted sums of the independent directions."""
        squares = self._squares
        if self.sd is None:
            return np.zeros(len(loads)), loads / squares.given(1.0)[1] @ loads.T
        # Where no fixed prior holds a direction, its variance grows with that of the noise.
        sds, logs = self._rules[0] if len(squares.fixed) else (np.ones(1), np.zeros(1))
        means, precisions = squares.given(sds)
        weights, is_free = np.exp(logs), squares.fixed_shares == 0
        mean, held = weights @ means, loads[:, ~is_free]
        gaps = (means - mean) @ loads.T
        covariance = (held * (weights @ (1 / precisions[:, ~is_free]))) @ held.T + (
            gaps.T * weights
        ) @ gaps
        free = loads[:, is_free] / squares.given(1.0)[1][is_free] @ loads[:, is_free].T + noisy
        felt = (np.abs(loads[:, is_free]) > 1e-10 * np.abs(loads).max(axis=1, keepdims=True)).any(
            axis=1
        ) | noisy
        if felt.any():
            square = self.sd._var() + self.sd._mean() ** 2
            covariance += np.where(np.outer(felt, felt) & (free != 0), free * square, 0)
        centres = (
            np.where(felt & (self.sd._mean() == math.inf), math.nan, loads @ mean)
            if felt.any()
            else loads @ mean
        )
        return centres, covariance

    def _sum_of_coefficients(
        self, weights: Array, shift: Values, *, noise: float = 0.0
    ) -> Distribution:
        """The distribution of `weights @ coefficients + shift`, plus `noise` times any sd."""
        squares = self._squares
        loads, centre = weights @ squares.basis, weights @ squares.centre + shift
        if self.sd is None or self._variance is not None:
            spread = np.sqrt(loads**2 @ (1 / squares.given(1.0)[1]) + noise**2)
            if (variance := self._variance) is None:
                return Normal(centre, sd=spread)
            return StudentT(
                2 * variance.shape,
                centre,
                scale=spread * math.sqrt(variance.scale / variance.shape),
            )
        mixtures = []
        for sds, logs in self._rules:
            means, precisions = squares.given(sds)
            spreads = np.sqrt(1 / precisions @ loads**2 + (noise * sds) ** 2)
            mixtures.append(
                Mixture.from_log_weights(Normal(centre + means @ loads, sd=spreads), logs)
            )
        mean, variance_ = (
            float(each.item()) for each in self._moments_of(loads[None], noisy=noise > 0)
        )
        endless = {
            name: value
            for name, value in (("mean", mean), ("var", variance_))
            if not math.isfinite(value)
        }
        return QuadratureMixture(mixtures[0], mixtures[1], moments=endless)

    def _weighted_sum(self, weights: Array, shift: float) -> Distribution | None:
        if weights[self._squares.count :].any():
            return None
        return self._sum_of_coefficients(weights[: self._squares.count], shift)

    def _marginal(self, index: int) -> Distribution:
        if self.sd is not None and index == self._squares.count:
            return self.sd
        return self._sum_of_coefficients(floats(np.arange(self._squares.count) == index), 0.0)

    @cached_property
    def _moments(self) -> tuple[Array, Array]:
        shift, covariance = self._moments_of(self._squares.basis)
        mean = self._squares.centre + shift
        if self.sd is None:
            return mean, covariance
        whole = np.pad(covariance, (0, 1))
        whole[-1, -1] = self.sd._var()
        if len(self._squares.fixed):
            sds, logs = self._rules[0]
            with_sd = np.exp(logs) * (sds - np.exp(logs) @ sds) @ self._squares.given(sds)[0]
            whole[-1, :-1] = whole[:-1, -1] = self._squares.basis @ with_sd
        return np.append(mean, self.sd._mean()), whole

    def _mean(self) -> Values:
        return self._moments[0].copy()

    def _var(self) -> Values:
        return self._moments[1].diagonal().copy()

    def _cov(self) -> Array:
        return self._moments[1].copy()

    @property
    def _why_improper(self) -> str:
        if missing := self._squares.count - self._squares.rank:
            return (
                f"the columns of X are collinear or outnumber its rows, which leaves "
                f"{counted(missing, 'combination')} of the coefficients with a flat density"
            )
        return "the coefficients can fit the data exactly, so nothing keeps the sd from 0"

    def _at(self, sd: float) -> Array:
        coefficients = self._squares.centre + self._squares.basis @ self._squares.given(sd)[0]
        return coefficients if self.sd is None else np.append(coefficients, sd)

    def _typical(self) -> Values:
        return self._at(1.0 if self.sd is None else float(self.sd._typical()))

    def _mode(self) -> Values:
        if self.sd is None:
            return self._at(1.0)
        sd, squares = self.sd, self._squares

        def along_the_ridge(x: Array) -> Values:
            return sd.logpdf(x) + np.log(squares.given(x)[1]).sum(axis=-1) / 2

        return self._at(from_logpdf(along_the_ridge, sd.support(), name=repr(self)).mode())

    def _entropy(self) -> Values:
        squares = self._squares

        def given(sd: Values) -> Values:
            return (1 + LOG_2PI - np.log(squares.given(sd)[1])).sum(axis=-1) / 2 - squares.log_scale

        return given(1.0) if self.sd is None else self.sd.entropy() + self.sd._expect(given)

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        squares = self._squares
        sds = np.ones(shape) if self.sd is None else floats(self.sd._draw(shape, rng))
        means, precisions = squares.given(sds)
        steps = means + rng.normal(size=means.shape) / np.sqrt(precisions)
        coefficients = squares.centre + steps @ squares.basis.T
        return (
            coefficients if self.sd is None else np.concatenate([coefficients, sds[..., None]], -1)
        )

    def _part(self, indices: list[int]) -> Joint | None:
        return _Some._unchecked(whole=self, indices=indices) if len(indices) <= 3 else None

    def _pair(self, indices: list[int]) -> Callable[[Array], Array]:
        return _Some._unchecked(whole=self, indices=indices)._logpdf


class _Some(Joint):
    """A few of the parameters of `whole`, with the others integrated out."""

    whole: NormalCoefficients
    indices: list[int]
    _fields = ("whole", "indices")

    @property
    def _count(self) -> int:
        return len(self.indices)

    @property
    def _ranges(self) -> tuple[Interval, ...]:  # type: ignore[override]
        return tuple(self.whole._ranges[index] for index in self.indices)

    def _marginal(self, index: int) -> Distribution:
        return self.whole._marginal(self.indices[index])

    def _given(self, x: Array, rows: list[int], sds: Array) -> Array:
        """The log density of these coefficients, given each sd."""
        squares = self.whole._squares
        loads, (means, precisions) = squares.basis[rows], squares.given(sds)
        roots = np.linalg.qr(loads.T / np.sqrt(precisions)[..., None], mode="r")
        gaps = (x - squares.centre[rows] - means @ loads.T)[..., None, :] @ np.linalg.inv(roots)
        logs = (gaps**2).sum(axis=(-1, -2)) + len(rows) * LOG_2PI
        return floats(-logs / 2 - np.linalg.slogdet(roots)[1])

    def _logpdf(self, x: Array) -> Values:
        whole, indices = self.whole, self.indices
        if whole.sd is None:
            return self._given(x, indices, floats(1.0))
        if (last := whole._squares.count) in indices:
            sds, rows = x[..., indices.index(last)], [i for i in indices if i != last]
            rest = np.delete(x, indices.index(last), axis=-1)
            logs = self._given(rest, rows, sds.clip(1e-100, 1e100)) if rows else 0
            return logs + whole.sd.logpdf(sds)
        if (variance := whole._variance) is not None:
            at_centre, a = (
                self._given(whole._squares.centre[indices], indices, floats(1.0)),
                variance.shape,
            )
            distance, power = at_centre - self._given(x, indices, floats(1.0)), a + len(indices) / 2
            constant = (
                math.lgamma(power) - math.lgamma(a) - len(indices) / 2 * math.log(variance.scale)
            )
            return at_centre + constant - power * np.log1p(distance / variance.scale)
        sds, logs = whole._rules[0]
        pieces = np.array_split(x.reshape(-1, 1, len(indices)), x.size // 1000 + 1)
        totals = [
            np.logaddexp.reduce(logs + self._given(piece, indices, sds), axis=-1)
            for piece in pieces
        ]
        return np.concatenate(totals).reshape(x.shape[:-1])


class MultivariateNormal(NormalCoefficients):
    """Several normal quantities, with a vector of means and a covariance matrix.

    >>> MultivariateNormal([0, 1], cov=[[1, 0.5], [0.5, 4]]).marginal(1)
    Normal(1, sd=2)
    """

    _positional = 1

    def __init__(
        self, mean: ArrayLike, *, cov: ArrayLike, labels: Iterable[Hashable] | None = None
    ) -> None:
        if is_labelled(given := cov) and (rows := labels_of(given)) is not None:
            columns = tuple(given.columns)  # type: ignore[union-attr]
            cov = given.iloc[:, positions(rows, columns, ("the rows of cov", "its columns"))]  # type: ignore[union-attr]
        centre, matrix = checked_list("mean", mean), np.atleast_2d(checked_numbers("cov", cov))
        if matrix.shape != (len(centre),) * 2:
            raise BayesError(
                f"cov must be {len(centre)} by {len(centre)}, not of shape {matrix.shape}"
            )
        scales = np.sqrt(np.abs(matrix.diagonal()))
        try:
            if (np.abs(matrix - matrix.T) > 1e-8 * np.outer(scales, scales)).any():
                raise np.linalg.LinAlgError
            root = np.linalg.inv(np.linalg.cholesky(matrix))
        except np.linalg.LinAlgError:
            raise wrong_argument("cov", "symmetric and positive definite", matrix) from None
        self._set(
            _squares=LeastSquares.of(len(centre), fixed=np.column_stack([root, root @ centre]))
        )
        if labels is not None:
            self._set(_labels=checked_labels(labels, len(centre)))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"mean": self._mean(), "cov": self._cov()}

    def __repr__(self) -> str:
        return self._name or Joint.__repr__(self)

    def _scipy(self, stats: Any) -> Any:
        return stats.multivariate_normal(self._mean(), self._cov())


def normal_coefficients(
    squares: LeastSquares, sd: Distribution | None, **more: Any
) -> NormalCoefficients:
    plain = sd is None and squares.rank == squares.count
    return (MultivariateNormal if plain else NormalCoefficients)._unchecked(
        _squares=squares, sd=sd, **more
    )
