"""What every distribution of several parameters shares."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Values, floats, unwrap
from priorkit.toolkit.labels import labels_of, position_of, positions


class Joint(Distribution):
    """A distribution of several numbers, which lie along the last axis of its points."""

    @property
    def names(self) -> tuple[str, ...]:
        """What each of the numbers is."""
        raise NotImplementedError

    def marginal(
        self, index: Hashable = None, *, label: Hashable = None, position: int | None = None
    ) -> Distribution:
        """The distribution of one of the numbers, by its position or by its label if it has one."""
        self._require_proper("marginal distributions")
        try:
            if label is not None:
                place = position_of(label, self._labels or (), None, "part")
            elif position is not None:
                place = position_of(position, None, len(self.names), "part")
            else:
                place = position_of(index, self._labels, len(self.names), "part")
        except LookupError as error:
            raise BayesError(f"{self!r} has {len(self.names)} parts, and {error.args[0]}") from None
        return self._marginal(place)

    def _marginal(self, index: int) -> Distribution:
        raise NotImplementedError

    def _marginals(self) -> list[Distribution]:
        return [self._marginal(index) for index in range(len(self.names))]

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Values:
        points = floats(x)
        if self._labels is not None and (given := labels_of(getattr(x, "T", x))) is not None:
            points = points[..., positions(self._labels, given, ("the distribution", "the point"))]
        if points.shape[-1:] != (len(self.names),):
            raise BayesError(f"each point needs {len(self.names)} numbers along the last axis")
        return unwrap(np.where(np.isnan(points).any(axis=-1), np.nan, self._logpdf(points)))

    def support(self) -> tuple[Values, Values]:
        raise self._needs_one_number()

    def _needs_one_number(self) -> BayesError:
        return BayesError(f"{self!r} describes several numbers: choose one with marginal(index)")

    def _require_one_proper(self, wanted: str) -> None:
        raise self._needs_one_number()

    def _quantile(self, q: Array, upper: bool) -> Values:
        raise self._needs_one_number()

    def _mean(self) -> Values:
        return floats([marginal._mean() for marginal in self._marginals()])

    def _var(self) -> Values:
        return floats([marginal._var() for marginal in self._marginals()])

    def _entropy(self) -> Values:
        raise self._needs_one_number()

    def mode(self) -> Values:
        self._require_proper("mode")
        return self._mode()

    def _mode(self) -> Values:
        raise self._needs_one_number()

    def _scipy(self, stats: Any) -> Any:
        raise BayesError(f"scipy has no {type(self).__name__}: convert a marginal(index) instead")
