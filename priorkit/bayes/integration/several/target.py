"""What is to be integrated, in coordinates that have no bounds."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from priorkit.errors import AccuracyError, BayesError, ImproperError
from priorkit.toolkit.arrays import REAL_LINE, Array, Function, Interval, floats
from priorkit.toolkit.coordinates import Coordinate
from priorkit.toolkit.wording import show

MOST_PARAMETERS = 3
# Up to e to this power, a parameter's square is still a float.
REACH = 340.0
# Effort is counted in terms of a log-likelihood, and never timed.
_MOST_EFFORT = 6e9
_EFFORT_PER_POINT = 150


@dataclass(frozen=True)
class Axis:
    """One parameter. Its coordinate is the value itself, or the log or logit of a bounded one."""

    name: str
    ends: Interval = REAL_LINE
    # The prior finds these values plausible.
    likely: Array = field(default_factory=lambda: np.empty(0))
    # The density may jump or have a kink at these.
    anchors: tuple[float, ...] = ()
    may_be_improper: bool = True

    @cached_property
    def coordinate(self) -> Coordinate | None:
        return None if self.ends == REAL_LINE else Coordinate(*self.ends)

    @cached_property
    def limits(self) -> Interval:
        if self.coordinate is None:
            return -math.exp(REACH), math.exp(REACH)
        return self.coordinate.limits(REACH, floats=2)

    def to_line(self, values: Array) -> Array:
        return values if self.coordinate is None else self.coordinate.to_line(values)

    def from_line(self, places: Array) -> Array:
        return places if self.coordinate is None else self.coordinate.from_line(places)

    def endless(self, side: int) -> BayesError:
        """The error for mass that does not run out toward the lower (0) or upper (1) end."""
        where = f"as {self.name} goes to {self.ends[side]:g}"
        if self.may_be_improper:
            return ImproperError(f"its mass piles up without limit {where}")
        return AccuracyError(
            f"could not integrate: the mass has not run out, as far as floats can follow, {where}. "
            "Use a prior that is less vague there, and check that the likelihood is bounded"
        )


@dataclass
class Target:
    """The function exp(log_density) of points that lie along the last axis."""

    log_density: Function
    axes: tuple[Axis, ...]
    # How many terms a call goes through for each point, which may be known only after a few calls.
    size: Callable[[], int] = lambda: 1
    # These numbers from the data may be near a parameter's value.
    probes: Array = field(default_factory=lambda: np.empty(0))
    # There may be a peak near each of these points.
    starts: Array = field(default_factory=lambda: np.empty((0, 0)))
    effort: float = 0.0
    # Given rows of the first parameters, values of the next at which its density may jump or kink.
    creases: Function | None = None

    @property
    def cost(self) -> int:
        return self.size() + _EFFORT_PER_POINT

    @cached_property
    def limits(self) -> Array:
        return floats([axis.limits for axis in self.axes]).T

    def values(self, places: Array) -> Array:
        values = places.astype(float)
        for index, axis in enumerate(self.axes):
            if axis.coordinate is not None:
                values[..., index] = axis.coordinate.from_line(places[..., index])
        return values

    def places(self, values: Array) -> Array:
        return np.stack([axis.to_line(values[..., i]) for i, axis in enumerate(self.axes)], -1)

    def log_stretch(self, places: Array) -> Array:
        logs = np.zeros(places.shape[:-1])
        for index, axis in enumerate(self.axes):
            if axis.coordinate is not None:
                logs += axis.coordinate.log_stretch(places[..., index])
        return logs

    def shown(self, place: Array) -> str:
        return f"({show(self.values(place))[1:-1]})"

    def __call__(self, places: Array) -> Array:
        """The log density of the coordinates, with zero for whatever could not be computed."""
        flat = places.reshape(-1, len(self.axes))
        self.effort += len(flat) * self.cost
        if self.effort > max(_MOST_EFFORT, 100_000 * self.cost):
            raise AccuracyError(
                "could not integrate within the limit on effort: the density has too many kinks, "
                "jumps or peaks, or is too noisy, for a function that is this costly. One that "
                "takes arrays is allowed more points"
            )
        inside = ((flat >= self.limits[0]) & (flat <= self.limits[1])).all(axis=1)
        logs = np.full(len(flat), -np.inf)
        if count := np.count_nonzero(inside):
            rows = slice(None) if count == len(flat) else inside
            kept = flat[rows]
            logs[rows] = self.log_density(self.values(kept)) + self.log_stretch(kept)
        return np.where(logs < np.inf, logs, -np.inf).reshape(places.shape[:-1])


@dataclass(frozen=True)
class Rule:
    """Places and weights that average a smooth function. The weights sum to 1."""

    log_size: float
    places: Array
    weights: Array
    # The target's log at each place.
    logs: Array
