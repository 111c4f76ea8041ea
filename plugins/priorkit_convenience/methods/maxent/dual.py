"""Newton's method on the dual of a maximum-entropy problem over finitely many points.

`gaps` has one row per constraint: the feature at each point, less its target. The solution is
`base * exp(eta @ gaps)`, normalised, at the `eta` that makes the normalising sum least.
"""

import math

import numpy as np
from numpy.typing import NDArray

import priorkit as pk
from priorkit.toolkit import Array, log_sum_exp

MAX_STEPS = 400
NO_DISTRIBUTION = "infeasible: no distribution on this support meets all the constraints at once"


def spreads(gaps: Array, log_p: Array, power: int = 1) -> Array:
    """Each gap's typical size: its mean magnitude or, with power 2, its root mean square."""
    moments = np.abs(gaps) ** power @ np.exp(log_p)
    return np.asarray(np.where(moments > 0, moments, 1.0) ** (1 / power))


def miss_units(gaps: Array, log_p: Array) -> Array:
    """The unit in which each missed target is judged, which a heavy tail cannot inflate."""
    # A gap of one sign, as from a probability of 0, can shrink but never balance.
    balances = gaps.min(axis=1) * np.sign(gaps.max(axis=1)) < 0
    return np.where(balances, spreads(gaps, log_p), np.abs(gaps).max(axis=1).clip(1e-300))


def largest_miss(gaps: Array, log_p: Array) -> float:
    return float(np.max(np.abs(gaps @ np.exp(log_p)) / miss_units(gaps, log_p), initial=0))


def newton_step(gaps: Array, log_p: Array) -> tuple[Array, float]:
    """The step in eta, and the squared standardised distance from the targets (0 to 1).

    Through singular values, the step survives redundant constraints and features of any size.
    """
    units = spreads(gaps, log_p, power=2)
    design = gaps.T * np.exp(log_p / 2)[:, None] / units
    _, sizes, axes = np.linalg.svd(np.linalg.qr(design, mode="r"), full_matrices=False)
    kept = sizes > 1e-12
    misses = axes[kept] @ (gaps @ np.exp(log_p) / units) / sizes[kept]
    return -(misses / sizes[kept]) @ axes[kept] / units, float(misses @ misses)


def step_length(log_p: Array, change: Array, most_at_a_point: float = 1.0) -> float:
    """How much of Newton's step to take: less if it overshoots, more while that pays."""
    log_p = log_p - log_sum_exp(log_p)  # This clears the rounding left by large logs.
    length, reached = 1.0, log_sum_exp(log_p + change)
    while not reached < 1e-14 and length > 0:
        length /= 2
        reached = log_sum_exp(log_p + length * change)
    while 1 <= length < 1e12 and reached < -1e-10:
        trial = log_p + 2 * length * change
        further = log_sum_exp(trial)
        if not further < reached - 1e-10 or trial.max() - further > math.log(most_at_a_point):
            break
        length, reached = 2 * length, further
    return length


def has_converged(gaps: Array, log_p: Array, distance: float, previous: float) -> bool:
    """Whether the targets are met, or are so nearly met that rounding stops any progress."""
    stalled = previous / 2 <= distance < 1e-18
    if not (stalled or distance < 1e-25):
        return False
    return largest_miss(gaps, log_p) < (1e-9 if stalled else 1e-12)


def proves_infeasible(tilt: Array) -> bool:
    """Whether `eta @ gaps` is negative everywhere, so that no distribution gives it mean zero."""
    return bool(tilt.max() < -0.5)


def _is_a_face(gaps: Array, staying: NDArray[np.bool_]) -> bool:
    """Whether the staying points lie in a flatter space than the rest, as on a boundary."""
    if staying.all() or not staying.any():
        return False
    scaled = gaps / spreads(gaps, np.where(staying, 0, -np.inf))[:, None]
    scaled /= np.abs(scaled).max(axis=0).clip(1e-300)
    inner, whole = (np.linalg.matrix_rank(x, rtol=1e-12) for x in (scaled[:, staying], scaled))
    return bool(inner < whole)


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
        log_p -= log_sum_exp(log_p)
        step, distance = newton_step(gaps, log_p)
        change = step @ gaps
        # Near an ordinary solution nothing moves. A point that still does is on its way to zero.
        if distance < 1e-12 and _is_a_face(gaps, staying := change > -0.5):
            try:
                on_face = solve_on_points(gaps[:, staying], log_base[staying])[1]
            except (pk.InfeasibleError, pk.AccuracyError):
                pass  # It is on its way to a tiny probability.
            else:
                log_p[staying], log_p[~staying] = on_face, -np.inf
                return None, log_p
        if has_converged(gaps, log_p, distance, previous):
            return eta, log_p
        eta, previous = eta + step_length(log_p, change) * step, distance
    raise pk.AccuracyError("the constraints are too near the edge of what is feasible to be solved")
