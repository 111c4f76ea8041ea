"""The user's own log-likelihood, with the data of one update or of a whole chain filled in."""

from __future__ import annotations

import contextlib
import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from priorkit.bayes.likelihoods import Likelihood, log_product
from priorkit.bayes.models.columns import (
    Columns,
    concatenated,
    count_of,
    first_rows,
    is_frame,
    parts,
)
from priorkit.toolkit.arrays import Array, Interval, Values, floats
from priorkit.toolkit.functions import Vectorized
from priorkit.toolkit.pinning import Snapshot, Steady, changed, same


class Batch(Steady):
    """One function on one set of data."""

    function: Vectorized

    def __init__(self, snapshot: Snapshot, data: Array | Columns) -> None:
        self.snapshot, self.data, self.size = snapshot, data, count_of(data)
        self._argument = data.table if isinstance(data, Columns) else data
        super().__init__(Vectorized(self._terms, sum_terms=True, data_size=self.size))

    def _terms(self, theta: Any) -> Any:
        return self.snapshot.call(theta, self._argument)

    @cached_property
    def _openings(self) -> list[Batch]:
        """The first 1, 2, 4 and so on of the observations; none if the function needs them all."""
        counts = [2**power for power in range(math.ceil(math.log2(self.size)))]
        return [Batch(self.snapshot, first_rows(self.data, count)) for count in counts]

    def objections(self, theta: Array) -> Array:
        """How many terms rule each theta out or, if there is only a total, how many openings."""
        counts = np.zeros(len(theta))
        # This only guides a search, so a function that fails on part of its data is not at fault.
        with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
            if np.size(self._terms(theta[0])) > 1:
                return floats([np.count_nonzero(~(self._terms(x) > -np.inf)) for x in theta])
            if self._openings:
                self._openings[-1].function(theta[:1])
            allowed = np.arange(len(theta))
            for opening in self._openings:
                allowed = allowed[opening.function(theta[allowed]) > -np.inf]
                counts[allowed] -= 1
        return counts + len(self._openings) + 1


def _adds_up(whole: Batch, batches: list[Batch], points: Array) -> bool:
    with warnings.catch_warnings(action="ignore"):
        apart = [np.sum([batch.function.at(x) for batch in batches]) for x in points.tolist()]
    return bool(np.allclose(whole.function(points), apart, rtol=1e-12, atol=1e-10))


def _verify(whole: Batch, batches: list[Batch]) -> None:
    """Hold each batch to its earlier answers, in one call of their `whole` where that will do."""
    vouched = [x for x, _ in whole.answers]
    with warnings.catch_warnings(action="ignore"):
        earlier = [dict(batch.answers) for batch in batches]
        # A total that is the sum of the earlier answers vouches for them all.
        for x, total in whole.answers:
            pairs = zip(batches, earlier, strict=True)
            apart = np.sum([known[x] if x in known else b.function.at(x) for b, known in pairs])
            if not (math.isfinite(total) and abs(total - apart) <= 1e-10 + 1e-13 * abs(total)):
                vouched = []
        for batch in batches:
            for x, before in reversed(batch.answers):
                if x not in vouched and not same(before, now := batch.function.at(x)):
                    raise changed(x, before, now)


def _pooled(batches: list[Batch]) -> Batch | None:
    """All the data in one call, if the last few batches suggest a sum over the observations."""
    points = floats([x for x, _ in batches[-1].answers[-2:]])

    def pool(some: list[Batch], side_by_side: bool) -> Batch:
        data = concatenated([batch.data for batch in some], side_by_side=side_by_side)
        return Batch(some[0].snapshot, data)

    for side_by_side in (False, True) if len(points) else ():
        # A function that cannot take the data together is still right for each batch.
        with contextlib.suppress(Exception):
            if _adds_up(pool(batches[-8:], side_by_side), batches[-8:], points):
                whole = pool(batches, side_by_side)
                whole.remember(points)
                return whole
    return None


@dataclass(frozen=True, eq=False)
class CustomLikelihood(Likelihood):
    batches: tuple[Batch, ...] = field(repr=False)
    bounds: Interval
    points: tuple[float, ...]
    is_custom = True

    @cached_property
    def _pools(self) -> dict[Batch, list[Batch]]:
        """What is called, and the batches that each stands for."""
        groups: dict[Any, list[Batch]] = {}
        for batch in self.batches:
            groups.setdefault(batch.snapshot.key, []).append(batch)
        pools = {}
        for group in groups.values():
            if len(group) > 1 and (whole := _pooled(group)) is not None:
                _verify(whole, group)
                pools[whole] = group
            else:
                pools.update({batch: [batch] for batch in group})
        return pools

    @property
    def _called(self) -> Iterable[Batch]:
        return self.batches if len(self.batches) == 1 else self._pools

    def __call__(self, theta: Array) -> Values:
        logs = np.zeros(np.shape(theta))
        for batch in self._called:
            logs = log_product(logs, batch(theta))
        return logs

    def remember(self, theta: Array) -> Array:
        first, *others = [batch.remember(theta) for batch in self._called]
        return sum(others, first)

    def confirm(self, theta: Array) -> bool:
        pools = self._pools
        wrong = [
            w
            for w, group in pools.items()
            if len(group) > 1 and not (len(theta) and _adds_up(w, group, theta))
        ]
        for whole in wrong:
            pools.update({batch: [batch] for batch in pools.pop(whole)})
        return not wrong

    @property
    def support(self) -> Interval:
        return self.bounds

    @property
    def anchors(self) -> tuple[float, ...]:
        return self.points

    @property
    def size(self) -> int:
        # A call costs as much as some twenty observations, and one through pandas far more.
        return sum(
            batch.size + (3000 if is_frame(getattr(batch.data, "table", None)) else 20)
            for batch in self._pools
        )

    def objections(self, theta: Array) -> Array:
        return floats(sum(batch.objections(theta) for batch in self._pools))

    @cached_property
    def _columns(self) -> list[Array]:
        columns = [np.ravel(part) for batch in self._pools for part in parts(batch.data)]
        return [column for column in columns if column.dtype.kind in "fiu" and len(column)]

    def landmarks(self) -> Array:
        """The data itself, since that is where the likelihood of a location has its peaks."""
        if not self._columns:
            return np.empty(0)
        distinct = np.unique(np.concatenate(self._columns))
        # A uniform error allows only a window, which is centred on the midrange.
        return floats(np.append(distinct[:: len(distinct) // 50 + 1], distinct[[0, -1]].mean()))

    def probes(self) -> Array:
        """All the data, and the arrays that the function reads, which may be data as well."""
        read = {id(a): a for batch in self._pools for a in batch.snapshot.arrays}.values()
        distinct = np.unique(np.concatenate([[], *self._columns, *map(np.ravel, read)]))
        return floats(distinct[np.isfinite(distinct)])

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, CustomLikelihood):
            return None
        bounds = max(self.bounds[0], other.bounds[0]), min(self.bounds[1], other.bounds[1])
        points = tuple(dict.fromkeys(self.points + other.points))
        return CustomLikelihood(self.batches + other.batches, bounds, points)
