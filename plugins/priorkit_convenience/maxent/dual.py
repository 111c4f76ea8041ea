"""Newton's method on the dual of a maximum-entropy problem over finitely many points.

`gaps` has one row per constraint: the feature at each point, less its target. The solution is
`base * exp(eta @ gaps)`, normalised, at the `eta` that makes the normalising sum least.
"""

import math

import numpy as np
from numpy.typing import NDArray

import priorkit as pk

Array = NDArray[np.float64]

MAX_STEPS = 400
NO_DISTRIBUTION = "infeasible: no distribution on this support meets all the constraints at once"


def log_total(logs: Array) -> float:
    top = float(logs.max())
    return top + math.log(np.exp(logs - top).sum()) if math.isfinite(top) else top


def spreads(gaps: Array, log_p: Array) -> Array:
    """Each gap's root mean square, the unit in which a missed target is measured."""
    squares = gaps**2 @ np.exp(log_p)
    return np.sqrt(np.where(squares > 0, squares, 1.0))


def newton_step(gaps: Array, log_p: Array) -> tuple[Array, float]:
    """The step in eta, and the squared standardised distance from the targets (0 to 1).

    Posed as least squares, the step survives redundant constraints and features of any size.
    """
    root_p, units = np.exp(log_p / 2), spreads(gaps, log_p)
    design = gaps.T * root_p[:, None] / units
    step = np.linalg.lstsq(design, -root_p, rcond=1e-12)[0]
    return step / units, float(np.sum((design @ step) ** 2))


def step_length(log_p: Array, change: Array, most_at_a_point: float = 1.0) -> float:
    """How much of Newton's step to take: less if it overshoots, more while that pays."""
    length, reached = 1.0, log_total(log_p + change)
    while not reached < 1e-14 and length > 0:
        length /= 2
        reached = log_total(log_p + length * change)
    while 1 <= length < 1e12 and reached < -1e-10:
        trial = log_p + 2 * length * change
        further = log_total(trial)
        if not further < reached - 1e-10 or trial.max() - further > math.log(most_at_a_point):
            break
        length, reached = 2 * length, further
    return length


def has_converged(distance: float, previous: float) -> bool:
    """Whether the targets are met, or are so nearly met that rounding stops any progress."""
    return distance < 1e-25 or previous / 2 < distance < 1e-18


def proves_infeasible(tilt: Array) -> bool:
    """Whether `eta @ gaps` is negative everywhere, so that no distribution gives it mean zero."""
    return bool(tilt.max() < -0.5)


@np.errstate(all="ignore")
def solve_on_points(gaps: Array, log_base: Array) -> tuple[Array | None, Array]:
    """The multipliers and the log probabilities.

    The multipliers are None where the constraints force some probabilities to be exactly zero.
    """
    eta, previous = np.zeros(len(gaps)), math.inf
    for _ in range(MAX_STEPS):
        tilt = eta @ gaps
        if proves_infeasible(tilt):
            raise pk.InfeasibleError(NO_DISTRIBUTION)
        log_p = log_base + tilt
        log_p -= log_total(log_p)
        step, distance = newton_step(gaps, log_p)
        change = step @ gaps
        # Near an ordinary solution nothing moves. A point that still does is on its way to zero.
        if distance < 1e-12 and not (staying := change > -0.5).all():
            try:
                on_face = solve_on_points(gaps[:, staying], log_base[staying])[1]
            except (pk.InfeasibleError, pk.AccuracyError):
                pass  # it is on its way to a tiny probability
            else:
                log_p[staying], log_p[~staying] = on_face, -np.inf
                return None, log_p
        if has_converged(distance, previous):
            return eta, log_p
        eta, previous = eta + step_length(log_p, change) * step, distance
    raise pk.AccuracyError("the constraints are too near the edge of what is feasible to be solved")
