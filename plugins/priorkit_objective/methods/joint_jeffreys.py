"""Jeffreys' prior for several parameters."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

import priorkit as pk
from priorkit import toolkit
from priorkit.toolkit import Coordinate
from priorkit_objective.methods.information import numerical_information
from priorkit_objective.methods.numerical_information import Likelihood

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SINGULAR = 1e-13
# This maps rows of parameters to a number, or a matrix, for each.
OfRows = Callable[[pk.Array], pk.Array]


class JointJeffreys(pk.JointDensity):
    """Jeffreys' prior for several parameters, up to a constant. They lie along the last axis."""

    ranges: tuple[Coordinate, ...]
    _logs: OfRows
    # An integral needs it at thousands of points. This is quicker, and gives nan where in doubt.
    _quick_logs: OfRows
    _size_of_each: int
    # Its own total is seldom finite, and costly to find, so nothing asks for it unbidden.
    _is_known_proper = False

    @classmethod
    def _of(
        cls, ranges: Sequence[Coordinate], exact: OfRows, quick: OfRows, size: int
    ) -> "JointJeffreys":
        return cls._unchecked(
            ranges=tuple(ranges),
            function=exact,
            _ranges=tuple((each.low, each.high) for each in ranges),
            _logs=exact,
            _quick_logs=quick,
            _size_of_each=size,
        )

    @property
    def _terms(self) -> int:
        return self._size_of_each

    def _unnormalised_logpdf(self, x: pk.Array) -> pk.Values:
        return self._quick_logs(x.reshape(-1, len(self.ranges))).reshape(x.shape[:-1])

    def logpdf(self, x: ArrayLike) -> pk.Values:
        """Half the log-determinant of the information: -inf out of range, or where singular."""
        points = toolkit.as_numbers("theta", x)
        if points.shape[-1:] != (count := len(self.ranges),):
            raise pk.BayesError(f"each point needs {count} coordinates, along the last axis")
        inside = ~self._outside(points)
        logs = np.full(points.shape[:-1], -math.inf)
        logs[inside] = self._logs(points[inside])
        return logs if logs.ndim else float(logs)

    def explain(self) -> pk.Explanation:
        """How the density is found, and what can be done with it."""
        count = len(self.ranges)
        ranges = ", ".join(f"({each.low:g}, {each.high:g})" for each in self.ranges)
        steps = [
            f"The parameters lie in {ranges}.",
            rf"At each $\theta$, the Fisher information $I(\theta)$ is a {count} by {count} "
            "matrix, which is found from the log-likelihood.",
            r"The prior is $\pi(\theta) \propto \sqrt{\det I(\theta)}$. It is not normalised, and "
            "may be improper. With up to three parameters, `update` gives its posterior.",
        ]
        return pk.Explanation(repr(self), steps)

    def plot(self, ax: "Axes | None" = None, *, at: ArrayLike | None = None) -> "Axes":  # type: ignore[override]
        """Contours in the first two parameters, around the point `at`. Any others stay fixed there.

        By default, that point is 0 on the line, 1 on the positive numbers, or an interval's middle.
        """
        ranges = self.ranges
        centre = toolkit.checked_list(
            "at", [r.from_line(0.0) for r in ranges] if at is None else at
        )
        if len(centre) != len(ranges) or self._outside(centre):
            raise toolkit.wrong_argument("at", "a point inside the parameters' ranges", centre)
        # Each point costs a numerical integral, so the grid is coarse.
        steps = np.linspace(-1.5, 1.5, 21)
        x, y = (ranges[i].from_line(ranges[i].to_line(centre[i]) + steps) for i in (0, 1))
        points = np.tile(centre, (len(y), len(x), 1))
        points[..., 0], points[..., 1] = np.meshgrid(x, y)
        logs = np.ma.masked_invalid(self.logpdf(points))
        ax = toolkit.new_axes(ax)
        # Rounding hides the numerical noise on a prior that is flat.
        heights = np.exp(logs - logs.max()).round(4)
        contours = ax.contourf(x, y, heights, levels=np.linspace(0, 1, 11), cmap="Blues")
        ax.figure.colorbar(contours, ax=ax, label="density, relative to the highest shown")
        fixed = f", with the rest at {toolkit.show(centre[2:])}" if len(ranges) > 2 else ""
        return toolkit.label_axes(ax, f"{self!r}{fixed}", *self.names[:2])

    def _outside(self, points: pk.Array) -> pk.Values:
        lows, highs = np.array([(each.low, each.high) for each in self.ranges]).T
        return ((points <= lows) | (points >= highs)).any(axis=-1)

    def __repr__(self) -> str:
        return f"Jeffreys' prior for {len(self.ranges)} parameters"


def _half_log_determinant(matrices: pk.Array) -> pk.Array:
    scales = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))
    with np.errstate(invalid="ignore"):
        correlations = np.nan_to_num(matrices / scales[..., None] / scales[..., None, :])
    eigenvalues = np.linalg.eigvalsh(correlations)
    with np.errstate(divide="ignore"):
        logs = np.log(np.where(eigenvalues > _SINGULAR, eigenvalues, 0))
        return np.asarray(np.log(scales).sum(axis=-1) + logs.sum(axis=-1) / 2)


def _logs_from(information: OfRows, thetas: pk.Array) -> pk.Array:
    return _half_log_determinant(information(thetas))


def from_likelihood(likelihood: Likelihood) -> JointJeffreys:
    exact = functools.partial(numerical_information, likelihood)
    for scale in (1e-5, 1e-2, 1):
        # Points with no symmetry, at which a sound model has no reason to be singular.
        point = [
            each.from_line(scale * math.log(2 + i)) for i, each in enumerate(likelihood.ranges)
        ]
        if _half_log_determinant(exact(np.array(point))) > -math.inf:
            # Where the quick way does not work at all, each point takes the general one.
            is_quick = likelihood.settle_space(np.array(point))
            size = likelihood.size * (8 + 6 * len(point)) if is_quick else 1_000_000
            quick = likelihood.quick_matrices if is_quick else functools.partial(_or_nan, exact)
            logs = (functools.partial(_logs_from, each) for each in (exact, quick))
            return JointJeffreys._of(likelihood.ranges, next(logs), next(logs), size)
    raise pk.NotApplicable(
        "the information matrix is singular, so the data cannot tell the parameters apart"
    )


def _or_nan(information: OfRows, thetas: pk.Array) -> pk.Array:
    matrices = np.full((*thetas.shape, thetas.shape[1]), np.nan)
    for index, theta in enumerate(thetas):
        with contextlib.suppress(pk.BayesError):
            matrices[index] = information(theta)
    return matrices


def for_logistic(model: pk.LogisticRegression) -> JointJeffreys:
    """Firth's penalty, which keeps the posterior proper even if the data is separated."""
    x, count = model.X, model.X.shape[1]
    if np.linalg.matrix_rank(x / np.abs(x).max(axis=0, initial=1e-300)) < count:
        raise pk.NotApplicable("the predictors are collinear, so the information is singular")
    x, rows = np.unique(x, axis=0, return_inverse=True)
    trials = np.bincount(rows.ravel(), np.broadcast_to(model.n, rows.size))
    exact = functools.partial(_logistic_logs, x, trials)
    return JointJeffreys._of([Coordinate(-math.inf, math.inf)] * count, exact, exact, 10 * len(x))


@np.errstate(divide="ignore")
def _logistic_logs(x: pk.Array, trials: pk.Values, thetas: pk.Array) -> pk.Array:
    logs = []
    for some in np.array_split(thetas, len(thetas) * len(x) // 50_000 + 1):
        sizes = np.abs(some @ x.T)
        log_roots = (np.log(trials) - sizes) / 2 - np.log1p(np.exp(-sizes))
        top = log_roots.max(axis=1, keepdims=True)
        # With the heaviest rows first, QR keeps the digits of weights that are far smaller.
        order = np.argsort(-log_roots, axis=1)
        rows = np.exp(np.take_along_axis(log_roots, order, 1) - top)[..., None] * x[order]
        pivots = np.diagonal(np.linalg.qr(rows, mode="r"), axis1=1, axis2=2)
        logs.append((np.log(np.abs(pivots)) + top).sum(axis=1))
    return np.concatenate(logs)
