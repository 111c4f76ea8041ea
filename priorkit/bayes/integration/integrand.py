"""What is to be integrated, and what is known about it beforehand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from priorkit.toolkit.arrays import Array, Function, Interval


@dataclass(frozen=True)
class UserFunction:
    """What there is to go by when part of a density is a user's function."""

    # How many numbers one call of it goes through. Effort is counted, never timed.
    size: int = 1
    # The log of the part that says where a peak is plausible.
    prior: Function | None = None
    # Where the likelihood is zero: a count that falls toward the values at which it is not.
    objections: Function | None = None

    @property
    def costly(self) -> bool:
        return self.size > 2500

    @property
    def first_points(self) -> int:
        return min(max(20_000_000 // self.size, 200), 2048)

    @property
    def most_points(self) -> int:
        return min(max(1_000_000_000 // self.size, 2**13), 2**18)

    @property
    def most_blind_points(self) -> int:
        # The more observations there are, the narrower is the window that they leave.
        return min(max(2**12 * self.size, 2**13), 2 * self.most_points)


@dataclass(frozen=True)
class Integrand:
    """The function exp(log_density) * factor on `support`."""

    log_density: Function
    support: Interval
    # Places where it may jump or be infinite.
    anchors: Sequence[float] = ()
    # Places near which there may be mass.
    landmarks: Sequence[float] | Array = ()
    # More places to look at; only the peaks and troughs among them are kept.
    probes: Sequence[float] | Array = ()
    # If nothing is known of its shape: how many points to try in each order of magnitude.
    search: int = 0
    user_function: UserFunction | None = None
    # Maps x and log_density(x) to the log of a factor's size, and its sign.
    factor: Callable[[Array, Array], tuple[Array, Array]] | None = None


class Evaluator:
    """Evaluates an integrand, and remembers where it was nan or overflowed."""

    def __init__(self, integrand: Integrand) -> None:
        self.integrand = integrand
        self._seen: list[tuple[Array, Array]] = []

    def raw(self, x: Array) -> tuple[Array, Array | None]:
        logs, signs = self.integrand.log_density(x), None
        if self.integrand.factor is not None:
            log_sizes, signs = self.integrand.factor(x, logs)
            logs = np.where(logs == -np.inf, logs, logs + log_sizes)
        self._seen.append((x, logs))
        return logs, signs

    def __call__(self, x: Array) -> tuple[Array, Array | None]:
        """Logs and signs, with zero standing in for whatever could not be computed."""
        logs, signs = self.raw(x)
        return np.where(logs < np.inf, logs, -np.inf), signs

    def all_defined(self) -> bool:
        return all(logs.max() < np.inf for _, logs in self._seen)

    def ever_zero(self) -> bool:
        """Whether it was zero anywhere but in the first look, which reaches to 1e300."""
        return any(logs.min() == -np.inf for _, logs in self._seen[1:])

    def out_of_range(self, x: float) -> bool:
        """Whether computing it at x overflows or underflows on the way."""
        faults: list[str] = []
        with np.errstate(over="call", under="call", call=lambda fault, _: faults.append(fault)):
            self.integrand.log_density(np.array([x]))
        return bool(faults)

    def history(self) -> tuple[Array, Array]:
        """Every point so far, in order, with its log."""
        x, first = np.unique(np.concatenate([x for x, _ in self._seen]), return_index=True)
        return x, np.concatenate([logs for _, logs in self._seen])[first]
