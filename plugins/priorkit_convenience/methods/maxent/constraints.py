"""What is known about a quantity, as expectations that a distribution must have."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit.toolkit import Array

Feature = Callable[[Any], Any]
Moments = Mapping[Feature, float] | Iterable[tuple[Feature, float]]
Probabilities = Mapping[tuple[float, float], float]


@dataclass(frozen=True)
class Constraints:
    """A mean, a variance about it, expectations of functions, and probabilities of intervals."""

    mean: float | None
    variance: float | None
    moments: tuple[tuple[toolkit.Snapshot, float], ...]
    probabilities: tuple[tuple[tuple[float, float], float], ...]

    @classmethod
    def checked(
        cls,
        mean: float | None,
        sd: float | None,
        variance: float | None,
        moments: Moments,
        probabilities: Probabilities,
    ) -> "Constraints":
        if sd is not None and variance is not None:
            raise pk.BayesError("give sd or variance, not both")
        for name, value in (("sd", sd), ("variance", variance)):
            if value is not None:
                if (spread := toolkit.checked_number(name, value)) < 0:
                    raise pk.InfeasibleError(f"infeasible: no distribution has a negative {name}")
                variance = toolkit.checked_number(
                    "the variance", spread * spread if name == "sd" else spread
                )
        if variance is not None and mean is None:
            raise pk.BayesError("an sd or a variance is measured from the mean: give mean= too")
        try:
            pairs, events = dict(moments), dict(probabilities)
        except (TypeError, ValueError):
            raise pk.BayesError(
                "write moments={function: expectation} and probabilities={(low, high): probability}"
            ) from None
        for chance in events.values():
            if not 0 <= toolkit.checked_number("each probability", chance) <= 1:
                raise pk.InfeasibleError(f"infeasible: {chance} is not between 0 and 1")
        return cls(
            None if mean is None else toolkit.checked_number("mean", mean),
            variance,
            tuple(
                (toolkit.Snapshot(f), toolkit.checked_number("each expectation", t))
                for f, t in pairs.items()
            ),
            tuple(
                (toolkit.checked_interval("each event", ends), float(p))
                for ends, p in events.items()
            ),
        )

    @property
    def only_mean_and_variance(self) -> bool:
        return not (self.moments or self.probabilities)

    @property
    def names(self) -> list[str]:
        """The features, in the order of the multipliers."""
        names = []
        if self.mean is not None:
            names.append("x")
        if self.variance is not None:
            names.append("x^2")
        names += [f"T{index}(x)" for index in range(1, len(self.moments) + 1)]
        return names + [f"1({low:g} < x <= {high:g})" for (low, high), _ in self.probabilities]

    @property
    def points(self) -> list[float]:
        """Where the solution jumps, or is likely to have its mass."""
        points = [end for ends, _ in self.probabilities for end in ends]
        if self.mean is not None:
            sd = math.sqrt(self.variance or 0)
            points += [self.mean + k * sd for k in (-8, -3, -1, 0, 1, 3, 8)]
        return points

    @np.errstate(all="ignore")
    def gaps(self, x: Array) -> Array:
        """Each feature at x less its target. The square is centred, to keep its digits."""
        pairs: list[tuple[Any, float]] = []
        if self.mean is not None:
            pairs.append((x, self.mean))
            if self.variance is not None:
                pairs.append(((x - self.mean) ** 2, self.variance))
        pairs += [(pk.vectorized(feature.call)(x), target) for feature, target in self.moments]
        pairs += [((low < x) & (x <= high), p) for (low, high), p in self.probabilities]
        gaps = np.empty((len(pairs), len(x)))
        for row, (values, target) in zip(gaps, pairs, strict=True):
            row[:] = values - target
            row[np.abs(row) < 4e-16 * abs(target)] = 0  # 0.1 + 0.2 meets a target of 0.3
        if self.mean is not None and self.variance is not None:
            rounding = 1e-15 * (abs(self.mean) * math.sqrt(self.variance) + self.variance)
            gaps[1, np.abs(gaps[1]) < rounding] = 0
        return gaps

    def gap(self, row: int, x: Any) -> Array:
        return np.asarray(self.gaps(np.ravel(x))[row].reshape(np.shape(x)))

    def uncentred(self, eta: Array) -> tuple[float, ...]:
        """The multipliers of `names`, from those of `gaps`."""
        natural = [float(each) for each in eta]
        if self.mean is not None and self.variance is not None:
            natural[0] -= 2 * self.mean * natural[1]
        return tuple(natural)

    def refuse_the_impossible(self, low: float, high: float, *, discrete: bool) -> None:
        """Name the cause where a mean or a variance alone cannot be met."""
        if self.mean is None:
            return
        if not low <= self.mean <= high:
            raise pk.InfeasibleError(
                f"infeasible: a mean of {self.mean:g} is outside the support, {low:g} to {high:g}"
            )
        at_an_end = self.mean in (low, high)
        most = 0.0 if at_an_end else (self.mean - low) * (high - self.mean)
        if self.variance is not None and self.variance > most * (1 + 1e-12):
            raise pk.InfeasibleError(
                f"infeasible: between {low:g} and {high:g}, a mean of {self.mean:g} allows an sd "
                f"of at most {math.sqrt(most):.6g}"
            )
        if not discrete and (at_an_end or self.variance == 0 or (self.variance or 0) >= most > 0):
            raise pk.InfeasibleError(
                "infeasible: only point masses meet these constraints, and no density does"
            )
