"""The conjugate prior of any natural exponential family."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Function = Callable[[Any], Any]


@dataclass(frozen=True, repr=False)
class NaturalConjugate:
    """The density `exp(s . eta - m A(eta))` in the natural parameter; see `conjugate_prior`."""

    T: Function
    A: Function
    m: float
    s: float | tuple[float, ...]
    support: tuple[float, float]
    # The two functions as they were when the prior was made, whatever they read since.
    _T: toolkit.Snapshot = field(compare=False)
    _A: toolkit.Snapshot = field(compare=False)

    def __repr__(self) -> str:
        totals = ", ".join(f"{each:.6g}" for each in np.ravel(self.s))
        return f"NaturalConjugate(m={self.m:.6g}, s={f'({totals})' if np.ndim(self.s) else totals})"

    def update(self, data: ArrayLike) -> "NaturalConjugate":
        """Add the sample's size to `m`, and its total of `T` to `s`."""
        statistics = self._statistics(data)
        total = np.add(self.s, statistics.sum(axis=0))
        return replace(self, m=self.m + len(statistics), s=_plain(total))

    def log_kernel(self, eta: ArrayLike) -> Any:
        """`s . eta - m A(eta)`. A vector `eta` lies along the last axis."""
        points = toolkit.as_numbers("eta", eta)
        if isinstance(self.s, float):
            return (self.s * points - (self.m and self.m * pk.vectorized(self._A.call)(points)))[()]
        if points.shape[-1:] != (len(self.s),):
            raise pk.BayesError(f"eta must have {len(self.s)} components, as s has")
        return points @ np.array(self.s) - self.m * np.apply_along_axis(self._A.call, -1, points)

    @cached_property
    def prior(self) -> pk.Distribution:
        """The distribution of a one-dimensional `eta`; `transform` takes it to another scale."""
        if not isinstance(self.s, float):
            raise pk.BayesError(
                "only one natural parameter can be normalised; for more, use update and log_kernel"
            )
        self._refuse_a_false_edge()
        return pk.from_logpdf(self.log_kernel, self.support, name=repr(self))

    @property
    def distribution(self) -> pk.Distribution:
        """Another name for `prior`, which reads better after an update."""
        return self.prior

    def log_marginal(self, data: ArrayLike, log_h: Function) -> float:
        """The log marginal likelihood, which needs the density's remaining factor, `log h(x)`."""
        if not self.prior.is_proper:
            raise pk.ImproperError(f"{self!r} is improper, so it has no marginal likelihood")
        posterior = self.update(data)
        eta = posterior.prior.median()
        before, after = (
            each.log_kernel(eta) - each.prior.logpdf(eta) for each in (self, posterior)
        )
        return float(after - before + pk.vectorized(log_h)(np.ravel(data)).sum())

    def explain(self) -> pk.Explanation:
        """The prior as an imaginary sample, and how it updates."""
        steps = [
            rf"{toolkit.as_code(self)} has a density in $\eta$ proportional to "
            r"$\exp(s \eta - m A(\eta))$.",
            r"A sample of size $n$ adds $n$ to $m$, and its total of $T$ to $s$.",
        ]
        if self.m:
            averages = ", ".join(f"{total / self.m:.6g}" for total in np.ravel(self.s))
            steps.insert(
                1, f"That is a sample of size {self.m:g} in which $T$ averaged {averages}."
            )
        return pk.Explanation("A conjugate prior", steps)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """The density of a one-dimensional `eta`."""
        ax = self.prior.plot(ax, label=label or repr(self))
        ax.set_xlabel("natural parameter η")
        return ax

    def _statistics(self, data: ArrayLike) -> pk.Array:
        """T of each observation, one to a row."""
        observations = np.atleast_1d(toolkit.checked_numbers("data", data, error=pk.DataError))
        if observations.ndim == 1 and isinstance(self.s, float):
            statistics = pk.vectorized(self._T.call)(observations)
        else:
            with np.errstate(all="ignore"):
                statistics = np.array([self._T.call(x) for x in observations], dtype=float)
        if len(observations) and statistics.shape[1:] != np.shape(self.s):
            raise pk.DataError(
                f"T gives {statistics[0].size} numbers for an observation, and s has "
                f"{np.size(self.s)}"
            )
        if not (finite := np.isfinite(statistics)).all():
            culprit = observations[np.argwhere(~finite)[0, 0]]
            raise pk.DataError(f"T is not finite at the observation {culprit}")
        return statistics

    @np.errstate(all="ignore")
    def _refuse_a_false_edge(self) -> None:
        """Where A overflows, the density would be cut off and could pass for a proper one."""
        steps = 2.0 ** np.arange(-200, 200, 0.125)
        eta = np.concatenate([-steps[::-1], steps])
        eta = eta[(self.support[0] < eta) & (eta < self.support[1])]
        logs = self.log_kernel(eta)
        usable = np.isfinite(logs)
        for index in np.flatnonzero(np.diff(usable)):
            inner, outer = eta[[index, index + 1] if usable[index] else [index + 1, index]]
            for _ in range(60):
                middle = (inner + outer) / 2
                inner, outer = (
                    (middle, outer) if math.isfinite(self.log_kernel(middle)) else (inner, middle)
                )
            if self.log_kernel(inner) > logs[usable].max() - 20:
                raise pk.BayesError(
                    f"A stops being finite near eta = {round(inner, 9) + 0.0:.4g}, where the "
                    "density is not yet negligible. If the natural parameters end there, say so "
                    "with support=. If A overflows, rewrite it, say with np.logaddexp"
                )


def _plain(total: pk.Array) -> float | tuple[float, ...]:
    return tuple(map(float, total)) if total.ndim else float(total)


def conjugate_prior(
    T: Function,
    A: Function,
    *,
    m: float,
    s: ArrayLike,
    support: tuple[float, float] = (-math.inf, math.inf),
) -> NaturalConjugate:
    """The conjugate prior of the family `h(x) exp(eta . T(x) - A(eta))`.

    It is worth an imaginary sample of size `m` in which `T` totals `s`, and it is a density in
    `eta`, not in the family's usual parameter.

    >>> prior = conjugate_prior(lambda x: x, lambda eta: np.logaddexp(0, eta), m=10, s=2)
    >>> posterior = prior.update([1, 0, 0, 1, 0, 0, 0, 1, 0, 0])
    >>> posterior
    NaturalConjugate(m=20, s=5)
    >>> round(posterior.distribution.transform("expit").mean(), 6)
    0.25

    Args:
        T: The sufficient statistic of one observation: a number, or a vector.
        A: The log-partition function.
        m: The imaginary sample's size, zero or more.
        s: Its total of `T`.
        support: The range of a one-dimensional `eta`.
    """
    for name, function, of in (("T", T, "one observation"), ("A", A, "eta")):
        if not callable(function):
            raise toolkit.wrong_argument(name, f"a function of {of}", function)
    size = toolkit.checked_number("m", m, "zero or positive")
    if (total := toolkit.checked_numbers("s", s, error=pk.DataError)).ndim > 1:
        raise toolkit.wrong_argument("s", "a number or a vector", total)
    ends = toolkit.checked_interval("support", support)
    return NaturalConjugate(
        T, A, size, _plain(total), ends, toolkit.Snapshot(T), toolkit.Snapshot(A)
    )
