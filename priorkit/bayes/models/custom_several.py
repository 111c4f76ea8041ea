"""The user's own log-likelihood in several parameters, with its data filled in."""

from __future__ import annotations

import contextlib
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from priorkit.bayes.integration.several.calling import PointFunction
from priorkit.bayes.likelihoods import Likelihood
from priorkit.bayes.models.columns import Columns, concatenated, count_of, is_frame, parts
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Values, floats
from priorkit.toolkit.pinning import Snapshot
from priorkit.toolkit.wording import counted


@dataclass(frozen=True, eq=False)
class CustomJointLikelihood(Likelihood):
    snapshot: Snapshot = field(repr=False)
    data: Array | Columns = field(repr=False)
    count: int
    points: tuple[tuple[float, ...], ...]
    is_custom = True

    def _terms(self, theta: Any) -> Any:
        try:
            return self.snapshot.call(theta, getattr(self.data, "table", self.data))
        except IndexError as error:
            if f"index {self.count} is out of bounds for axis 0 with size {self.count}" in str(
                error
            ):
                raise BayesError(
                    f"the model has {counted(self.count, 'range')}, but its function seems to read "
                    f"theta[{self.count}]: give a range for each parameter"
                ) from error
            raise

    @cached_property
    def _call(self) -> PointFunction:
        return PointFunction(self._terms, terms=count_of(self.data))

    def __call__(self, theta: Array) -> Values:
        return self._call(theta)

    def reference(self) -> Values:
        return np.zeros(self.count)

    @property
    def size(self) -> int:
        return (
            self._call.size
            + 20_000 * is_frame(getattr(self.data, "table", None)) * self._call.is_slow
        )

    def probes(self) -> Array:
        """The data and its spread, which is where a location and a scale have their peaks."""
        columns = [np.ravel(part) for part in (*parts(self.data), *self.snapshot.arrays)]
        found = [np.empty(0)]
        for column in columns:
            if column.dtype.kind in "fiu" and len(column):
                few = np.quantile(column, np.linspace(0, 1, 24), method="nearest")
                found += [
                    few,
                    np.outer([np.ptp(few), few.std(), 1 / few.std()], [0.3, 1, 3]).ravel(),
                ]
        values = np.concatenate(found)
        return floats(values[np.isfinite(values)])

    def times(self, other: Likelihood) -> Likelihood | None:
        """All the data in one call, if that is checked to give the sum of the two."""
        if not isinstance(other, CustomJointLikelihood) or other.snapshot.key != self.snapshot.key:
            return None
        tried = self._call.sample
        if len(tried) < 6:
            return None
        apart = self(tried) + other(tried)
        for side_by_side in (False, True) if np.isfinite(apart).sum() > 3 else ():
            # A function that cannot take the data together is still right for each batch.
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                data = concatenated([self.data, other.data], side_by_side=side_by_side)
                whole = CustomJointLikelihood(self.snapshot, data, self.count, other.points)
                if np.allclose(whole(tried), apart, rtol=1e-12, atol=1e-10):
                    return whole
        return None
