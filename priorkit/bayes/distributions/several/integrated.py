"""Distributions of two or three parameters whose every number comes from an integral."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.bounded import Beta
from priorkit.bayes.distributions.families.joint import BilateralPareto, Dirichlet, NormalGamma
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.numerical import Numerical
from priorkit.bayes.distributions.several.averages import average
from priorkit.bayes.distributions.several.changing_variables import law_of
from priorkit.bayes.distributions.several.independent import Independent
from priorkit.bayes.distributions.several.marginal import marginal_of
from priorkit.bayes.integration.several.integral import JointIntegral, moments
from priorkit.bayes.integration.several.peaks import survey
from priorkit.bayes.integration.several.target import MOST_PARAMETERS, Axis, Target
from priorkit.bayes.likelihoods import Likelihood, log_product
from priorkit.errors import AccuracyError, BayesError, DataError, ImproperError, NotUniqueError
from priorkit.toolkit.arrays import POSITIVE, REAL_LINE, Array, Function, Interval, Values, floats
from priorkit.toolkit.wording import show

_LIKELY = floats([1e-4, 0.01, 0.05, 0.15, 0.3, 0.45])


def too_many(count: int) -> BayesError:
    return BayesError(
        f"there are {count} parameters, and priorkit integrates at most {MOST_PARAMETERS}. For "
        "more, hand the prior to a sampler with to_pymc"
    )


def ranges_of(joint: Joint) -> tuple[Interval, ...]:
    match joint:
        case Independent():
            return tuple(part.support() for part in joint.parts)
        case NormalGamma():
            return REAL_LINE, POSITIVE
        case BilateralPareto():
            return (-math.inf, joint.r1), (joint.r2, math.inf)
        case Dirichlet():
            return ((0.0, 1.0),) * len(joint.alpha)
    return joint._ranges


def _axis(name: str, ends: Interval, part: Distribution | None, *, proper: bool) -> Axis:
    if part is None:
        return Axis(name, ends, may_be_improper=not proper)
    if part.has_point_masses:
        raise BayesError(
            f"{name} has point masses, which cannot be integrated beside other parameters. Update "
            "the others for each of its values, and weigh the results by their log_marginal"
        )
    likely = np.empty(0)
    if part.is_proper:
        likely = part._landmarks if hasattr(part, "components") else part._spread(_LIKELY)
    anchors = tuple(x for x in part._anchors() if ends[0] < x < ends[1])
    return Axis(name, ends, likely, anchors, may_be_improper=not part.is_proper)


class Integrated(Joint):
    """The density of `base` within `_ranges`, times the `_likelihoods`."""

    base: Joint
    _likelihoods: tuple[Likelihood, ...] = ()
    # There may be a peak near each of these points.
    _starts: Sequence[Any] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return {"base": self.base, "likelihoods": self._likelihoods, "support": self._ranges}

    def __repr__(self) -> str:
        if self._likelihoods:
            return f"<numerical posterior from {self.base!r}>"
        return f"<{self.base!r} within {show(self._ranges)}>"

    @property
    def _count(self) -> int:
        return len(self._ranges)

    def _log_product(self, x: Array) -> Array:
        logs = self.base._unnormalised_logpdf(x)
        for likelihood in self._likelihoods:
            logs = log_product(logs, likelihood(x))
        return floats(logs)

    def _size(self) -> int:
        return self.base._terms + sum(likelihood.size for likelihood in self._likelihoods)

    def _axes(self) -> tuple[Axis, ...]:
        base, parts = self.base, [None] * self._count
        proper = not isinstance(base, Integrated) and base.is_proper
        if isinstance(base, Independent) or proper:
            parts = base._marginals()  # type: ignore[assignment]
        return tuple(
            _axis(*each, proper=proper)
            for each in zip(self.names, self._ranges, parts, strict=True)
        )

    def _target(self) -> Target:
        probes = np.concatenate([[], *(likelihood.probes() for likelihood in self._likelihoods)])
        starts = floats(list(self._starts)).reshape(-1, self._count)
        return Target(self._log_product, self._axes(), self._size, probes, starts)

    def _complete(self, values: Array) -> Array:
        """The parameters, from the values that are integrated over."""
        return values

    @cached_property
    @np.errstate(all="ignore")
    def _outcome(self) -> JointIntegral | str | None:
        """The integral, or why it is infinite, or None if the density is zero everywhere."""
        target = self._target()
        has_one_peak = self.base._is_normal and all(f.is_log_concave for f in self._likelihoods)
        try:
            seen = survey(target, has_one_peak=has_one_peak)
            return None if seen is None else JointIntegral(target, seen)
        except ImproperError as error:
            return str(error)
        except AccuracyError as error:
            if self._likelihoods and any(axis.may_be_improper for axis in target.axes):
                raise AccuracyError(
                    f"{error}. If the prior is improper, the posterior may be too"
                ) from None
            raise

    @property
    def is_proper(self) -> bool:
        if self._outcome is None:
            raise DataError(
                f"{self!r} is zero or undefined wherever it was tried. If its mass is in a narrow "
                "range, give that range (support=) or a point in it (points=)"
            )
        return isinstance(self._outcome, JointIntegral)

    @property
    def _integral(self) -> JointIntegral:
        self._require_proper("probabilities")
        assert isinstance(self._outcome, JointIntegral)
        return self._outcome

    @property
    def _log_size(self) -> float:
        return self._integral.log_size

    @property
    def _why_improper(self) -> str:
        return str(self._outcome)

    def _inside(self, x: Array, log_density: Function) -> Array:
        low, high = floats(self._ranges).T
        inside = ((x >= low) & (x <= high) & np.isfinite(x)).all(axis=-1)
        logs = np.full(inside.shape, -np.inf)
        if inside.any():
            logs[inside] = log_density(x[inside])
        return np.where(np.isnan(logs), -np.inf, logs)

    def _logpdf(self, x: Array) -> Values:
        return self._inside(x, self._log_product) - (
            self._integral.log_size if self.is_proper else 0
        )

    @cached_property
    def _made(self) -> dict[int, Distribution]:
        return {}

    def _marginal(self, index: int) -> Distribution:
        if index not in self._made:
            self._made[index] = self._new_marginal(
                index, f"<marginal of {self.names[index]} in {self!r}>"
            )
        return self._made[index]

    def _new_marginal(self, index: int, name: str) -> Numerical:
        return marginal_of(self._integral, index, name)

    @cached_property
    def _moments(self) -> tuple[Array, Array] | None:
        """A lattice has checked these already. Otherwise they come from the marginals' tails."""
        if (lattice := self._integral.lattice) is None:
            return None
        return moments(
            self._complete(self._integral.target.values(lattice.places)), lattice.weights
        )

    def _mean(self) -> Values:
        return super()._mean() if self._moments is None else self._moments[0].copy()

    def _var(self) -> Values:
        return super()._var() if self._moments is None else self._moments[1].diagonal().copy()

    def _cov(self) -> Array:
        if self._moments is not None:
            return self._moments[1].copy()
        mean, covariance = self._mean(), np.diag(self._var())
        for i, j in zip(*np.triu_indices(self._count, 1), strict=True):
            covariance[i, j] = covariance[j, i] = (
                self._average(lambda x, i=i, j=j: (x[..., i] - mean[i]) * (x[..., j] - mean[j]))  # type: ignore[misc]
                if np.isfinite(covariance[i, i] + covariance[j, j])
                else math.nan
            )
        return covariance

    def _average(self, function: Function) -> float:
        return average(self._integral, lambda values: function(self._complete(values)))

    @np.errstate(all="ignore")
    def _law_of(self, function: Function, name: str) -> Distribution | None:
        return law_of(self._integral, lambda values: function(self._complete(values)), name)

    def _cloud(self, count: int) -> Array:
        return self._complete(self._integral.target.values(self._integral.cloud(count)))

    def _entropy(self) -> Values:
        return -self._average(self._logpdf)

    def _typical(self) -> Values:
        integral = self._integral
        return self._complete(integral.target.values(integral.survey.peaks.places[0]))

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self._complete(self._integral.draw(math.prod(shape), rng)).reshape(
            *shape, self._count
        )

    def _pair(self, indices: list[int]) -> Callable[[Array], Array]:
        if self._integral.count == 2:
            return lambda x: floats(self._logpdf(x[..., np.argsort(indices)]))
        return lambda x: self._integral.pair(indices, x)

    @np.errstate(all="ignore")
    def _mode(self) -> Values:
        target, peaks = self._integral.target, self._integral.survey.peaks
        found: list[tuple[float, Any]] = []
        origin = np.zeros(len(target.axes))
        options = {"xatol": 1e-8, "fatol": 1e-12, "initial_simplex": [origin, *np.eye(len(origin))]}
        for place, frame in zip(peaks.places, peaks.frames, strict=True):

            def point(steps: Array, place: Array = place, frame: Array = frame) -> Array:
                return self._complete(target.values((place + frame @ steps).clip(*target.limits)))

            best = scipy.optimize.minimize(
                lambda steps, point=point: -self._logpdf(point(steps)[None])[0],
                origin, method="Nelder-Mead", options={**options, "maxfev": 3000},
            )  # fmt: skip
            # From a single highest point every step leads down, or stays at an end of a range.
            around = floats(
                [
                    point(best.x + 0.01 * step)
                    for step in (*np.eye(len(origin)), *-np.eye(len(origin)))
                ]
            )
            moved = (
                np.abs(around - point(best.x)) > 1e-6 * np.abs(point(origin + 1) - point(origin))
            ).any(axis=1)
            level = (moved & (self._logpdf(around) > -best.fun - 1e-11)).any()
            if level or -best.fun > self._logpdf(point(origin)[None])[0] + 15:
                found.append((best.fun, None))
            else:
                found.append((best.fun, point(best.x)))
        least = min(depth for depth, _ in found)
        tops = [mode for depth, mode in found if depth < least + 1e-7]
        spread = self._cloud(200).std(axis=0)
        if any(mode is None or (np.abs(mode - tops[0]) > 1e-3 * spread).any() for mode in tops):
            raise NotUniqueError(
                f"{self!r} has no single mode: it is unbounded, flat on top, or has peaks that tie"
            )
        return tops[0]


class OnSimplex(Integrated):
    """Proportions under a Dirichlet, integrated as each one's share of what is left."""

    base: Dirichlet
    # This proportion takes its share first.
    _first = 0

    def _complete(self, values: Array) -> Array:
        ones = np.ones((*values.shape[:-1], 1))
        left = np.concatenate([ones, np.cumprod(1 - values, axis=-1)], axis=-1)
        return floats(np.roll(left * np.concatenate([values, ones], axis=-1), self._first, axis=-1))

    def _target(self) -> Target:
        alpha = np.roll(self.base.alpha, -self._first)
        shares = Independent([Beta(a, alpha[i + 1 :].sum()) for i, a in enumerate(alpha[:-1])])

        def log_density(values: Array) -> Array:
            x = self._complete(values)
            logs = shares._logpdf(values)
            for likelihood in self._likelihoods:
                logs = log_product(logs, self._inside(x, likelihood))
            return floats(logs)

        pairs = zip(self.names[self._first :] + self.names, shares.parts, strict=False)
        axes = tuple(_axis(name, (0.0, 1.0), part, proper=False) for name, part in pairs)
        return Target(log_density, axes, self._size)

    def _new_marginal(self, index: int, name: str) -> Numerical:
        turned = integrated(self, _first=index) if index else self
        if not abs(turned._log_size - self._log_size) < 1e-6:
            raise AccuracyError(f"could not integrate the other proportions out of {self!r}")
        return marginal_of(turned._integral, 0, name)

    def _pair(self, indices: list[int]) -> Callable[[Array], Array]:
        if self._count != 3:
            return Joint._pair(self, indices)
        order = np.argsort([*indices, 3 - sum(indices)])
        return lambda x: floats(
            self._logpdf(np.concatenate([x, 1 - x.sum(-1, keepdims=True)], -1)[..., order])
        )


def integrated(joint: Joint, likelihood: Likelihood | None = None, **changes: Any) -> Integrated:
    """The same distribution as one that is integrated, or its product with a likelihood."""
    if isinstance(joint, Integrated) and likelihood is None and not changes:
        return joint
    likelihoods: tuple[Likelihood, ...] = ()
    base, starts = joint, list(getattr(likelihood, "points", ()))
    if isinstance(joint, Integrated):
        base, likelihoods = joint.base, joint._likelihoods
        earlier = joint.__dict__.get("_outcome")
        known = isinstance(earlier, JointIntegral) and type(joint) is not OnSimplex
        starts += [*earlier.target.values(earlier.survey.peaks.places)] if known else joint._starts  # type: ignore[union-attr]
    if likelihood is not None:
        both = likelihoods[-1].times(likelihood) if likelihoods else None
        likelihoods = (*likelihoods, likelihood) if both is None else (*likelihoods[:-1], both)
    kind = OnSimplex if isinstance(base, Dirichlet) else Integrated
    if len(joint.names) - (kind is OnSimplex) > MOST_PARAMETERS:
        raise too_many(len(joint.names))
    own = {"_ranges": ranges_of(joint), "_labels": joint._labels, "_names": joint.names}
    return kind._unchecked(base=base, _likelihoods=likelihoods, _starts=starts, **own | changes)
