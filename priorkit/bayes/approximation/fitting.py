"""The mixture under which weighted points are most likely, grown one component at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from priorkit.bayes.approximation.shapes import Shape
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, floats

# Starting points are compared on this many slices of the points, two to a slice.
_SLICES = 150
# A component that rests on fewer draws than this is a chance clump.
_FEWEST_DRAWS = 8
# A further component must raise the mean log density by more than this.
_LEAST_GAIN = 1e-9


class Points(NamedTuple):
    """Points on the line, in order, whose weights sum to 1."""

    y: Array
    weights: Array

    def quantile(self, q: Array) -> Array:
        return floats(np.interp(q, np.cumsum(self.weights) - self.weights / 2, self.y))

    def thinned(self) -> Points:
        """Two points with the mean and variance of each slice. The tails get thinner slices."""
        if len(self.y) <= 2 * _SLICES:
            return self
        levels = scipy.special.ndtr(np.sinh(np.linspace(-2.5, 2.5, _SLICES)))
        starts = np.unique([0, *np.searchsorted(self.y, self.quantile(levels))])
        masses = np.add.reduceat(self.weights, starts)
        means = np.add.reduceat(self.weights * self.y, starts) / masses
        gaps = self.y - np.repeat(means, np.diff(starts, append=len(self.y)))
        sds = np.sqrt(np.add.reduceat(self.weights * gaps**2, starts) / masses)
        y = np.append(means - sds, means + sds)
        return Points(np.sort(y), np.tile(masses / 2, 2)[np.argsort(y)])


class Fit(NamedTuple):
    """`rows` are the components' centres, firmnesses and log weights."""

    rows: Array
    mean_log_density: float
    # This is the steepest slope that is left, in units of the components' own spreads.
    slope: float


def _climbed(shape: Shape, points: Points, start: Array, tolerance: float) -> Fit:
    shares = np.maximum(scipy.special.softmax(start[2]), 1e-3)
    ones = np.ones(len(shares))
    # In these units the log density curves about equally every way.
    units = np.array([np.exp(-start[1] / 2), ones * (shape.fixed_firmness is None), ones])
    units /= np.sqrt(shares)

    def loss(steps: Array) -> tuple[float, Array]:
        centres, firmnesses, logs = (start + units * steps.reshape(start.shape))[..., None]
        logs = logs - np.logaddexp.reduce(logs)
        densities, by_centre, by_firmness = shape.terms(points.y, centres, firmnesses)
        top = (densities := densities + logs).max(axis=0)
        totals = (owned := np.exp(densities - top)).sum(axis=0)
        owned *= points.weights / totals
        slopes = [(owned * by_centre).sum(axis=1), (owned * by_firmness).sum(axis=1)]
        slopes.append(owned.sum(axis=1) - np.exp(logs[:, 0]))
        height, gradient = points.weights @ (top + np.log(totals)), (units * slopes).ravel()
        return (-height, -gradient) if np.isfinite(height + gradient.sum()) else (1e100, 0 * steps)

    options = {"gtol": tolerance, "ftol": 0, "maxiter": 1000, "maxcor": 30}
    found = scipy.optimize.minimize(
        loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options
    )
    rows = start + units * found.x.reshape(start.shape)
    rows[2] -= np.logaddexp.reduce(rows[2])
    return Fit(rows, -float(found.fun), float(np.abs(found.jac).max()))


def _sliced(shape: Shape, points: Points, count: int) -> Array:
    """A component for each equal share of the points."""
    low, middle, high = points.quantile(
        (np.arange(count) + floats([[0.16], [0.5], [0.84]])) / count
    )
    sds = np.maximum((high - low) / 2, 1e-9 * np.ptp(points.y))
    firmness = shape.firmness_for(sds) if shape.fixed_firmness is None else shape.fixed_firmness
    return floats(np.broadcast_arrays(middle, firmness, 0.0))


def _splits(shape: Shape, rows: Array) -> Iterator[Array]:
    """Each component as two that lie side by side, and as a narrow one inside a wide one."""
    changes = [floats([[-0.6, 0.6], [0.4, 0.4], [-0.7, -0.7]])]
    if shape.fixed_firmness is None:
        changes.append(floats([[0.0, 0.0], [0.7, -1.5], [-0.3, -1.4]]))
    for place, own in enumerate(rows.T):
        units = floats([math.exp(-own[1] / 2), float(shape.fixed_firmness is None), 1.0])[:, None]
        for change in changes:
            yield np.hstack([np.delete(rows, place, axis=1), own[:, None] + units * change])


def _is_sound(fit: Fit, points: Points, draws: float) -> bool:
    """Whether no component has closed in on a point or two."""
    centres, firmnesses, logs = fit.rows[..., None]
    near = np.abs(points.y - centres) < 4 * np.exp(-firmnesses / 2)
    enough = np.exp(logs.min()) * draws >= _FEWEST_DRAWS and near.sum(axis=1).min() > 3
    return bool(enough and fit.slope < 1e-3)


def likeliest_mixture(shape: Shape, points: Points, most: int, draws: float) -> Fit:
    """The best fit with at most this many components. For a density, `draws` is infinite."""
    few, best = points.thinned(), _climbed(shape, points, _sliced(shape, points, 1), 1e-6)
    best = _climbed(shape, points, best.rows, 1e-10)
    if not best.slope < 1e-4 or not best.mean_log_density > -1e99:
        raise AccuracyError("the search for the closest member did not settle")
    for count in range(2, most + 1):
        starts = [_sliced(shape, few, count), *_splits(shape, best.rows)]
        rough = [_climbed(shape, few, start, 1e-4) for start in starts]
        ranked = sorted(rough, key=lambda fit: -fit.mean_log_density)
        for candidate in (fit for fit in ranked if _is_sound(fit, few, draws)):
            fit = _climbed(shape, points, candidate.rows, 1e-8 if math.isinf(draws) else 1e-5)
            if _is_sound(fit, points, draws):
                best = fit if fit.mean_log_density > best.mean_log_density + _LEAST_GAIN else best
                break
    return best
