"""Arrays of distributions that have no common formula."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.families.base import Family, joined
from priorkit.toolkit.arrays import Array, Values, floats, unwrap
from priorkit.toolkit.labels import position_of
from priorkit.toolkit.wording import show


class DistributionArray(Distribution):
    """Distributions of any kind, whose methods broadcast as those of `Beta([2, 3], 8)` do."""

    members: tuple[Distribution, ...]
    _shape: tuple[int, ...]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"members": self.members, "shape": self._shape}

    def __repr__(self) -> str:
        return f"<array of distributions {show(self.members)}>"

    @property
    def _batch_shape(self) -> tuple[int, ...]:
        return self._shape

    def _all_members(self) -> list[Any]:
        return list(self.members)

    def __getitem__(self, index: Any) -> Distribution:
        if self._labels is not None and isinstance(index, str):
            index = position_of(index, self._labels, None, "distribution")
        places = np.arange(len(self.members)).reshape(self._shape)[index]
        chosen = [self.members[place] for place in np.ravel(places)]
        return array_of(chosen, places.shape) if places.ndim else chosen[0]

    @property
    def is_proper(self) -> bool:
        return all(member.is_proper for member in self.members)

    @property
    def is_discrete(self) -> bool:
        return all(member.is_discrete for member in self.members)

    @property
    def has_point_masses(self) -> bool:
        return any(member.has_point_masses for member in self.members)

    def _each_at(self, x: ArrayLike, values: Callable[[Distribution, Array], Values]) -> Values:
        """Each member's values at the points that it is broadcast against."""
        places = np.arange(len(self.members)).reshape(self._shape)
        points, owners = np.broadcast_arrays(floats(x), places)
        order = np.argsort(owners, axis=None, kind="stable").reshape(len(self.members), -1)
        result, flat = np.empty(points.size), points.ravel()
        for member, own in zip(self.members, order, strict=True):
            result[own] = values(member, flat[own])
        return unwrap(result.reshape(points.shape))

    def support(self) -> tuple[Values, Values]:
        return self._for_each(lambda member: member.support()[0]), self._for_each(
            lambda member: member.support()[1]
        )

    def logpdf(self, x: ArrayLike) -> Values:
        return self._each_at(x, lambda member, points: member.logpdf(points))

    def _log_point_mass(self, x: Array) -> Values:
        return self._each_at(x, lambda member, points: member._log_point_mass(points))

    def _tail_at(self, x: ArrayLike, *, upper: bool, log: bool) -> Values:
        return self._each_at(
            x, lambda member, points: member._tail_at(points, upper=upper, log=log)
        )

    def _quantile_at(self, q: ArrayLike, *, upper: bool) -> Values:
        return self._each_at(q, lambda member, tails: member._quantile_at(tails, upper=upper))

    def _mean(self) -> Values:
        return self._for_each(lambda member: member._mean())

    def _var(self) -> Values:
        return self._for_each(lambda member: member._var())

    def _std(self) -> Values:
        return self._for_each(lambda member: member._std())

    def _entropy(self) -> Values:
        return self._for_each(lambda member: member._entropy())

    def _draw(self, shape: tuple[int, ...], rng: np.random.Generator) -> Values:
        return self._each_at(
            np.zeros(shape), lambda member, places: member._draw(places.shape, rng)
        )


def array_of(members: list[Any], shape: tuple[int, ...]) -> Distribution:
    """The distributions as one array: of their family, if they share one."""
    if len(set(map(type, members))) == 1 and isinstance(members[0], Family):
        # Each keeps the story of its update, which its formula alone does not tell.
        return joined(members, shape)._with(_derivations=[each.derivation for each in members])
    return DistributionArray._unchecked(members=tuple(members), _shape=shape)
