"""The expected loss of an action, and the action for which it is least."""

from __future__ import annotations

import contextlib
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from priorkit.bayes.distributions.base import Distribution
from priorkit.errors import AccuracyError, BayesError, ChangedFunctionError, NotUniqueError
from priorkit.toolkit.arguments import checked_interval, wrong_argument
from priorkit.toolkit.arrays import (
    REAL_LINE,
    Array,
    Interval,
    Values,
    floats,
)
from priorkit.toolkit.functions import vectorized

Loss: TypeAlias = str | Callable[[Any, Any], Any]

_LOSSES: dict[str, Callable[[Any, Any], Any]] = {
    "squared": lambda action, theta: np.square(action - theta),
    "absolute": lambda action, theta: np.abs(action - theta),
}
_HOPELESS = "every action has an infinite or undefined expected loss, so none is best"


def loss_function(loss: Loss) -> Callable[[Any, Any], Any]:
    if callable(loss):
        return loss
    if not isinstance(loss, str) or loss not in _LOSSES:
        raise wrong_argument("loss", '"squared", "absolute" or loss(action, theta)', loss)
    return _LOSSES[loss]


@np.errstate(all="ignore")
def expected_loss(belief: Distribution, loss: Loss, action: Any, *, search: bool = True) -> float:
    belief._require_one_proper("expected loss")
    function = loss_function(loss)
    # Most losses have their kink where theta equals the action.
    anchors = (float(action),) if isinstance(action, float | int) else ()
    search = search and not isinstance(loss, str)
    return belief._expect_users(lambda theta: function(action, theta), anchors, search=search)


def _table_of_losses(loss: Callable[[Any, Any], Any], actions: Array, theta: Array) -> Array:
    """The loss of each action at each theta, in one call if some rows show that to be right."""

    def row(action: float) -> Array:
        return vectorized(lambda value: loss(action, value))(theta)

    # A fault that is not about arrays will show again, one action at a time.
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        table = floats(loss(*np.meshgrid(actions, theta, indexing="ij")))
        spots = np.linspace(0, len(actions) - 1, 16).astype(int)
        if table.shape == (len(actions), len(theta)) and np.allclose(
            table[spots], list(map(row, actions[spots])), rtol=1e-9, atol=0, equal_nan=True
        ):
            return table
    return floats(list(map(row, actions)))


def _candidates(belief: Distribution, loss: Callable[[Any, Any], Any], bounds: Interval) -> Array:
    """Actions worth an exact look: quantiles, and the dips of a rough search at every scale."""
    if belief.is_discrete:
        theta = belief._grid()
        weights = belief.pdf(theta)
        likeliest = np.sort(np.argsort(-weights)[:300])
        theta, weights = theta[likeliest], weights[likeliest]
    else:
        theta = belief.ppf((np.arange(128) + 0.5) / 128)
        weights = np.ones(len(theta))
    sizes = np.geomspace(1e-15, 1e15, 241)
    low, high = bounds
    span = (low, high) if math.isfinite(high - low) else (theta[0], theta[-1])
    actions = np.concatenate(
        [theta, sizes, -sizes, [0], np.linspace(span[0], span[1], 101), bounds]
    )
    actions = np.unique(actions[(actions >= low) & (actions <= high) & np.isfinite(actions)])
    rough = _table_of_losses(loss, actions, theta) @ weights
    rough = np.concatenate([[np.inf], np.where(np.isnan(rough), np.inf, rough), [np.inf]])
    dips = np.flatnonzero((rough[1:-1] <= rough[:-2]) & (rough[1:-1] < rough[2:]))
    dips = dips[np.argsort(rough[1:-1][dips])[:8]]
    around = np.clip(np.concatenate([dips - 1, dips, dips + 1]), 0, len(actions) - 1)
    peaks = [start / 2 + end / 2 for start, end in belief._peaks()][:20]
    chosen = np.concatenate(
        [actions[around], theta[:: 1 if belief.is_discrete else 8], theta[-1:], peaks]
    )
    return floats(np.unique(chosen[(chosen >= low) & (chosen <= high)]))


def _bracket(cost: Callable[[float], float], x: Array, index: int, bounds: Interval) -> list[float]:
    """Actions either side of x[index] that cost more, walking outward if there are none yet."""
    best = float(x[index])
    ends = []
    for side, limit in zip((-1, 1), bounds, strict=True):
        neighbour = index + side
        step = float(x[-1] - x[0]) or abs(best) or 1.0
        end = (
            float(x[neighbour])
            if 0 <= neighbour < len(x)
            else float(np.clip(best + side * step, *bounds))
        )
        inner = best
        while end != limit and cost(end) < cost(inner):
            inner, step = end, step * 8
            end = float(np.clip(end + side * step, *bounds))
            if abs(end) > 1e100:
                raise BayesError(f"the expected loss keeps falling as the action goes to {limit:g}")
        ends.append(end)
    return ends


def _descend(cost: Callable[[float], float], start: float, low: float, high: float) -> float:
    from scipy.optimize import minimize_scalar

    width = high - low
    # Searching by offset keeps the optimiser's tolerance relative to the bracket.
    found = minimize_scalar(
        lambda offset: min(cost(start + offset), 1e300),
        bounds=(low - start, high - start),
        method="bounded",
        options={"xatol": 1e-10 * width},
    )
    best = min((start, low, high, start + float(found.x)), key=cost)
    # Values place a smooth minimum to only half the digits. Its slope does better.
    step = min(width / 50, (best - low) / 3 or width, (high - best) / 3 or width)
    for _ in range(3):
        if not low <= best - 2 * step < best + 2 * step <= high:
            break
        a, b, c, d, e = (cost(best + k * step) for k in range(-2, 3))
        bend, wider_bend = b - 2 * c + d, (a - 2 * c + e) / 4
        if bend > 1e-9 * abs(c) and abs(bend - wider_bend) < 1e-4 * bend:
            polished = best - step * (8 * (d - b) - (e - a)) / 12 / bend
            return polished if cost(polished) <= c + 1e-10 * abs(c) else best
        step /= 6
    return best


@np.errstate(all="ignore")
def bayes_action(
    belief: Distribution, loss: Loss, bounds: Interval | None, actions: Sequence[Any] | None
) -> Values:
    belief._require_one_proper("Bayes action")
    function = loss_function(loss)
    if actions is not None:
        costs = floats([expected_loss(belief, loss, action) for action in actions])
        if not np.any(costs < np.inf):
            raise BayesError(_HOPELESS)
        return list(actions)[int(np.nanargmin(costs))]
    limits = REAL_LINE if bounds is None else checked_interval("bounds", bounds)
    if isinstance(loss, str):
        best = belief.median() if loss == "absolute" else belief._mean()
        if not math.isfinite(best):
            raise BayesError(_HOPELESS)
        return float(np.clip(best, *limits))

    x = _candidates(belief, function, limits)
    # Searching the loss afresh for every action is slow, and is needed only if it finds something.
    glance, searched = _Cost(belief, function, search=False), _Cost(belief, function, search=True)
    if all(_agree(glance(action), searched(action)) for action in x[:: len(x) // 12 + 1]):
        best = _cheapest(glance, x, limits)
        if _agree(glance(best), searched(best)):
            return best
    return _cheapest(searched, x, limits)


def _agree(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-8, abs_tol=1e-300)


class _Cost:
    """The expected loss of each action; inf for one that is ruled out, or cannot be judged."""

    def __init__(self, belief: Distribution, loss: Loss, *, search: bool) -> None:
        self.belief, self.loss, self.search = belief, loss, search
        self.known: dict[float, float] = {}
        self.failures: dict[float, AccuracyError] = {}

    def __call__(self, action: float) -> float:
        if action not in self.known:
            try:
                cost = expected_loss(self.belief, self.loss, np.float64(action), search=self.search)
            except ChangedFunctionError:
                raise
            except AccuracyError as error:
                cost, self.failures[action] = math.inf, error
            except BayesError:  # The loss is undefined for this action, which rules it out.
                cost = math.inf
            self.known[action] = math.inf if math.isnan(cost) else cost
        return self.known[action]


def _cheapest(cost: _Cost, x: Array, limits: Interval) -> float:
    """The best action, starting from the candidates x."""
    known, failures = cost.known, cost.failures
    costs = floats([np.inf, *map(cost, x), np.inf])
    if not np.any(costs < np.inf):
        raise next(iter(failures.values()), BayesError(_HOPELESS))
    if len(x) > 1 and np.ptp(costs[1:-1]) <= 1e-9 * abs(costs[1]) < np.inf:
        raise NotUniqueError(
            f"every action that was tried has the same expected loss, {costs[1]:.6g}. "
            "For the limit of an all-or-nothing loss, use mode()"
        )
    dips = np.flatnonzero(
        (costs[1:-1] <= costs[:-2]) & (costs[1:-1] <= costs[2:]) & (costs[1:-1] < np.inf)
    )
    dips = dips[np.argsort(costs[1:-1][dips], kind="stable")[:4]]
    best = min(
        (_descend(cost, float(x[i]), *_bracket(cost, x, int(i), limits)) for i in dips), key=cost
    )
    # An action that could not be judged may be ignored only if it is far from the winner.
    nearest = sorted(known, key=lambda action: abs(action - best))[:6]
    if blind := [failures[action] for action in nearest if action in failures]:
        raise blind[0]
    return best
