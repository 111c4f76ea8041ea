"""A density of the user's own, in one parameter or in several."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, overload

import numpy as np

from priorkit.bayes.distributions import numerical
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.distributions.several.integrated import Integrated, too_many
from priorkit.bayes.integration.several.calling import PointFunction, stackable
from priorkit.bayes.integration.several.target import MOST_PARAMETERS
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arguments import checked_interval, checked_numbers, wrong_argument
from priorkit.toolkit.arrays import REAL_LINE, Array, Interval, Values
from priorkit.toolkit.labels import Labels
from priorkit.toolkit.pinning import Snapshot


def several_ranges(support: Any) -> tuple[Interval, ...] | None:
    """A range for each parameter, or None if `support` is not a list of ranges."""
    if not isinstance(support, Sequence | np.ndarray) or not any(np.ndim(each) for each in support):
        return None
    if len(support) > MOST_PARAMETERS:
        raise too_many(len(support))
    return tuple(checked_interval("each range in support", ends) for ends in support)


def checked_points(points: Any, count: int) -> tuple[tuple[float, ...], ...]:
    values = np.atleast_2d(checked_numbers("points", points))
    if values.size and values.shape[1:] != (count,):
        raise wrong_argument("points", f"a list of points, each of {count} numbers", points)
    return tuple(map(tuple, values.reshape(-1, count).tolist()))


def checked_labels(labels: Iterable[Hashable] | None, count: int) -> Labels | None:
    own = None if labels is None else tuple(labels)
    if own is not None and (isinstance(labels, str) or not len(own) == len(set(own)) == count):
        raise wrong_argument(
            "labels", f"a different one for each of the {count} parameters", labels
        )
    return own


def _called(snapshot: Snapshot, theta: Any) -> Any:
    """A snapshot can be pickled, though the copy of the function in it cannot."""
    return snapshot.call(theta)


class JointDensity(Integrated):
    """A distribution of two or three parameters from its log density, as `from_logpdf` makes it."""

    function: Callable[[Any], Any]
    name: str | None = None
    _call: PointFunction

    def __init__(
        self,
        function: Callable[[Any], Any],
        support: Sequence[Interval],
        *,
        points: Sequence[Sequence[float]] = (),
        name: str | None = None,
        labels: Iterable[Hashable] | None = None,
    ) -> None:
        if not callable(function):
            raise wrong_argument("function", "something that can be called", function)
        if (ranges := several_ranges(support)) is None:
            raise wrong_argument("support", "a list with a range for each parameter", support)
        self._set(
            function=function,
            name=name,
            _call=PointFunction(functools.partial(_called, stackable(function))),
            _ranges=ranges,
            _starts=checked_points(points, len(ranges)),
            _labels=checked_labels(labels, len(ranges)),
        )

    @property
    def base(self) -> Joint:  # type: ignore[override]
        return self

    @property
    def parameters(self) -> dict[str, Any]:
        return {"function": self.function, "support": self._ranges, "points": self._starts}

    def __repr__(self) -> str:
        return self.name or f"from_logpdf({getattr(self.function, '__name__', 'function')})"

    @property
    def _terms(self) -> int:
        return self._call.size

    @property
    def _is_known_proper(self) -> bool:
        try:
            return self.is_proper
        except AccuracyError:
            return False

    def _unnormalised_logpdf(self, x: Array) -> Values:
        return self._call(x)


@overload
def from_logpdf(
    function: Callable[[Any], Any],
    support: Interval = ...,
    *,
    points: Sequence[float] = ...,
    name: str | None = ...,
) -> Distribution: ...
@overload
def from_logpdf(
    function: Callable[[Any], Any],
    support: list[Interval],
    *,
    points: Sequence[Sequence[float]] = ...,
    name: str | None = ...,
    labels: Iterable[Hashable] | None = ...,
) -> JointDensity: ...
def from_logpdf(
    function: Callable[[Any], Any],
    support: Any = REAL_LINE,
    *,
    points: Any = (),
    name: str | None = None,
    labels: Iterable[Hashable] | None = None,
) -> Distribution:
    """A distribution from its log density, which need not be normalised, nor even proper.

    The function may take arrays or single numbers. Peaks and jumps are searched for, but a spike
    some thousands of times narrower than the rest can hide from the search: list it in `points`.
    With a list of two or three ranges as `support`, it takes theta[0], theta[1] and so on, which
    may have `labels`.

    >>> round(from_logpdf(lambda x: -abs(x - 3)).var(), 8)
    2.0
    """
    if several_ranges(support) is not None:
        return JointDensity(function, support, points=points, name=name, labels=labels)
    if labels is not None:
        raise BayesError("labels are for several parameters: give a range for each as support")
    return numerical.from_logpdf(function, support, points=points, name=name)
