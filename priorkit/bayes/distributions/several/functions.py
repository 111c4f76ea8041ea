"""The average and the distribution of a user's function of several parameters."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.discrete import Discrete
from priorkit.bayes.distributions.families.joint import Dirichlet
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.integrated import Integrated, integrated
from priorkit.bayes.distributions.simulated import from_draws
from priorkit.bayes.integration.several.calling import PointFunction
from priorkit.bayes.integration.several.target import MOST_PARAMETERS
from priorkit.errors import BayesError
from priorkit.toolkit.arguments import wrong_argument
from priorkit.toolkit.arrays import Array, Function, floats
from priorkit.toolkit.pinning import Snapshot
from priorkit.toolkit.wording import show

_MOST_VALUES = 8


class _OfParameters:
    """A function, and what it does at a thousand typical points of a distribution."""

    def __init__(self, joint: Joint, function: Callable[[Any], Any]) -> None:
        if not callable(function):
            raise wrong_argument("function", "a function of theta[0], theta[1] and so on", function)
        self.joint, self.call = joint, PointFunction(Snapshot(function).call)
        self.points = joint._cloud(1000)
        self.values = self.call(self.points)
        if np.isnan(self.values).any():
            where = show(self.points[np.isnan(self.values).argmax()])
            raise BayesError(f"the function is undefined at {where}, where there is mass")

    def _moved(self, index: int, to: Array) -> Array:
        points = self.points[: len(to)].copy()
        points[:, index] = to
        return self.call(points)

    def straight(self) -> Distribution | None:
        """Its distribution, if it is a weighted sum and those have a formula."""
        if type(self.joint)._weighted_sum is Joint._weighted_sum:
            return None
        first, steps = self.points[0], 2.0 ** np.round(np.log2(8 * self.points.std(axis=0)))
        weights = (self.call(first + np.diag(steps)) - self.values[0]) / steps
        # Far points show a bend or a kink that only the tails would meet.
        gaps = np.concatenate([self.points - first, 4 * (self.points - first)])
        misses = self.call(first + gaps) - self.values[0] - gaps @ weights
        if not (weights.any() and np.abs(misses).max() < 1e-8 * self.values.std()):
            return None
        return self.joint._weighted_sum(weights, self.values[0] - first @ weights)

    def integrated(self) -> tuple[Integrated, Function] | None:
        """The few parameters that it reads, and itself as a function of those."""
        joint, count = self.joint, len(self.joint.names)
        if isinstance(joint, Integrated):
            return joint, self.call
        if joint.is_discrete:
            return None
        shifted = np.roll(self.points, 1, axis=0)
        # A parameter that matters only in the tails, as in a rare event, must count as read.
        far = shifted + 3 * (shifted - np.roll(shifted, 1, axis=0))
        read = [
            index
            for index in range(count)
            if count <= 2
            or any(
                (
                    np.abs(self._moved(index, to[:, index]) - self.values)
                    > 1e-12 * np.abs(self.values)
                ).any()
                for to in (shifted, far)
            )
        ] or [0]
        part = joint if len(read) == count else joint._part(read)
        if isinstance(joint, Dirichlet) and len(read) < count:
            part = Dirichlet([*joint.alpha[read], np.delete(joint.alpha, read).sum()])
        if part is None and count <= MOST_PARAMETERS:
            part, read = joint, list(range(count))
        if part is None or len(part.names) - isinstance(part, Dirichlet) > MOST_PARAMETERS:
            return None
        if any(each.has_point_masses for each in part._marginals()):
            return None

        def of_part(x: Array) -> Array:
            points = np.tile(self.points[0], (*x.shape[:-1], 1))
            points[..., read] = x[..., : len(read)]
            return self.call(points)

        return integrated(part), of_part


@np.errstate(all="ignore")
def expect(joint: Joint, function: Callable[[Any], Any]) -> float:
    own = _OfParameters(joint, function)
    if (straight := own.straight()) is not None:
        return float(straight._mean())
    if (found := own.integrated()) is None:
        raise BayesError(
            f"this function of {joint!r} cannot be integrated: it reads more than "
            f"{MOST_PARAMETERS} parameters, or one with point masses. Average it over rvs() instead"
        )
    return found[0]._average(found[1])


@np.errstate(all="ignore")
def transform(joint: Joint, function: Callable[[Any], Any]) -> Distribution:
    own = _OfParameters(joint, function)
    if (law := own.straight()) is not None:
        return law
    if (found := own.integrated()) is not None:
        part, of_part = found
        if len(values := np.unique(own.values)) <= _MOST_VALUES:
            law = _of_few_values(part, of_part, values)
        else:
            name = getattr(function, "__name__", "function")
            law = part._law_of(of_part, f"{joint!r}.transform({name})")
    if law is not None:
        return law
    slow = isinstance(joint, Integrated) and (
        joint._integral.lattice is None or joint._size() > 2000
    )
    draws = 10_000 if slow else 200_000
    warnings.warn(
        f"this function cannot be solved for any one of at most {MOST_PARAMETERS} parameters, so "
        f"its distribution is made from {draws:,} draws, and its probabilities are good to about "
        f"{draws**-0.5:.0e}. expect() gives averages and probabilities without that error",
        RuntimeWarning,
        stacklevel=4,
    )
    return from_draws(own.call(joint.rvs(draws, rng=0)))


def covariance(joint: Joint) -> Array:
    """Of a conjugate family."""
    mean, matrix = joint._mean(), np.diag(joint._var())
    if isinstance(prior := getattr(joint, "prior", joint), Dirichlet):
        shares = prior.mean()
        pairs = -np.outer(shares, shares) * matrix[0, 0] / (shares[0] * (1 - shares[0]))
        return np.where(np.eye(len(mean)), matrix, pairs)
    finite = np.isfinite(matrix.diagonal()).all()
    matrix[0, 1] = matrix[1, 0] = (
        expect(joint, lambda x: (x[0] - mean[0]) * (x[1] - mean[1])) if finite else np.nan
    )
    return matrix


def _of_few_values(joint: Integrated, function: Function, values: Array) -> Distribution | None:
    if set(values.tolist()) < {0.0, 1.0}:
        values = floats([0, 1])  # An event may be too rare to have been seen.
    chances = floats([joint._average(lambda x, v=v: floats(function(x) == v)) for v in values])  # type: ignore[misc]
    return Discrete(values, chances / chances.sum()) if abs(chances.sum() - 1) < 1e-6 else None
