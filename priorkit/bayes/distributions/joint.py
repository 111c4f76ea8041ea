"""What every distribution of several parameters shares."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from priorkit.bayes.distributions.base import Distribution
from priorkit.errors import BayesError
from priorkit.toolkit.arrays import Array, Function, Interval, Values, floats, unwrap
from priorkit.toolkit.labels import labels_of, position_of, positions

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Joint(Distribution):
    """A distribution of several numbers, which lie along the last axis of its points."""

    # A model has called the numbers this. Unlike labels, these are never matched against others.
    _names: tuple[str, ...] = ()
    _ranges: tuple[Interval, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """What each of the numbers is."""
        if self._labels is not None:
            return tuple(map(str, self._labels))
        return self._names or tuple(f"theta[{index}]" for index in range(self._count))

    @property
    def _count(self) -> int:
        raise NotImplementedError

    def marginal(
        self, index: Hashable = None, *, label: Hashable = None, position: int | None = None
    ) -> Distribution:
        """The distribution of one of the numbers, by its position or by its label if it has one."""
        self._require_proper("marginal distributions")
        return self._marginal(self._place(index, label, position))

    def _place(self, index: Hashable, label: Hashable = None, position: int | None = None) -> int:
        try:
            if label is not None:
                return position_of(label, self._labels or self.names, None, "part")
            if position is not None:
                return position_of(position, None, len(self.names), "part")
            return position_of(index, self._labels or self.names, len(self.names), "part")
        except LookupError as error:
            raise BayesError(f"{self!r} has {len(self.names)} parts, and {error.args[0]}") from None

    def interval(self, mass: float = 0.95) -> tuple[Values, Values]:
        """Each number's own central interval, as an array of lows and an array of highs."""
        self._require_proper("intervals")
        lows, highs = floats([part.interval(mass) for part in self._marginals()]).T
        return lows, highs

    def median(self) -> Values:
        """Each number's own median."""
        self._require_proper("median")
        return floats([part.median() for part in self._marginals()])

    def cov(self) -> Array:
        """The covariance matrix."""
        return floats(self._summary("covariance", self._cov))

    def transform(  # type: ignore[override]
        self, forward: Callable[[Any], Any]
    ) -> Distribution:
        """The distribution of any one number `forward(theta)`, such as `theta[0] / theta[1]`."""
        self._require_proper("distribution of a function")
        return self._transform_jointly(forward)

    def expect(self, function: Callable[[Any], Any]) -> Values:  # type: ignore[override]
        """E[function(theta)]. For a condition such as `theta[0] > theta[1]`, its probability."""
        self._require_proper("expectations")
        return self._warn_if_undefined(
            self._expect_jointly(function), "expectation of this function"
        )

    def plot_pair(self, first: Hashable = 0, second: Hashable = 1, ax: Axes | None = None) -> Axes:
        """Contours of two of the numbers, with any others integrated out."""
        if len(set(indices := [self._place(first), self._place(second)])) < 2:
            raise BayesError("plot_pair needs two different parts")
        return self._plot_pair(indices, ax)

    @property
    def _is_known_proper(self) -> bool:
        """As `is_proper`, but False where that is too hard to tell."""
        return self.is_proper

    @property
    def _log_size(self) -> float:
        """The log of the total of `_unnormalised_logpdf`."""
        return 0.0

    @property
    def _is_normal(self) -> bool:
        """Whether it is known to be a proper normal distribution."""
        return False

    @property
    def _terms(self) -> int:
        """What its density costs, in terms of a log-likelihood."""
        return 0

    def _cov(self) -> Array:
        return self._covariance_by_integration()

    def _cloud(self, count: int) -> Array:
        """Points that are spread roughly as the mass is, and the same each time."""
        return floats(self._draw((count,), np.random.default_rng(0)))

    def _part(self, indices: list[int]) -> Joint | None:
        """The distribution of some of the numbers, if it has a formula."""
        return self if indices == [*range(len(self.names))] else None

    def _pair(self, indices: list[int]) -> Function:
        """The log density of two of the numbers."""
        if (part := self._part(sorted(indices))) is None or part.has_point_masses:
            raise BayesError(f"{self!r} has no contours for two of its parts")
        return lambda x: floats(part._logpdf(x[..., np.argsort(indices)]))

    def _weighted_sum(self, weights: Array, shift: float) -> Distribution | None:
        """The distribution of `weights @ theta + shift`, if it has a formula."""
        return None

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
