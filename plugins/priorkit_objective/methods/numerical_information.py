"""Fisher information from a log-likelihood that is known only as code."""

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit.toolkit import Coordinate
from priorkit_objective.methods.quick_information import quick_information
from priorkit_objective.methods.sample_spaces import Listed, SampleSpace, Weighted, holds

LogLikelihood = Callable[[Any, pk.Array], Any]

_EPS = float(np.finfo(float).eps)
_SCORE_ERROR = 1e-7
# The step is chosen to move the log-likelihood by about this much.
_FIRST_CHANGE = 0.1
_BATCH = 100_000


class NotRegularError(pk.BayesError):
    """The model has no Fisher information, as when its range of data moves with the parameter."""


class _WrongSpace(pk.BayesError):
    """The probabilities do not total 1 on this sample space."""


class Likelihood:
    """A user's log-likelihood, with the ranges of its parameters and the spaces its data may be in.

    A space is right if the probabilities on it total 1, at the parameter and around it. Any such
    space gives the same information, so trying them in turn cannot give a wrong answer.
    """

    def __init__(
        self, function: LogLikelihood, ranges: Sequence[Coordinate], spaces: Sequence[SampleSpace]
    ) -> None:
        self._kept = toolkit.Snapshot(function)
        self.ranges, self._spaces = tuple(ranges), list(spaces)
        self._observations, self._settled = 0, False
        # Whether the function takes an array of outcomes, once that has been tried.
        self.takes_outcomes: bool | None = None
        # Whether the function takes an array of thetas beside an array of outcomes.
        self.takes_thetas = True

    def settle_space(self, theta: pk.Array) -> bool:
        """After `information` has worked at theta, keep only the spaces that may work later.

        Returns whether the quick way works there too.
        """
        working, quick = self._spaces[0], False
        # A density on (0, 1) is also one on the positive numbers, but is smooth only on the first.
        for space in [each for each in self._spaces if holds(working, each)]:
            if not np.isnan(self.quick_matrices(theta[None], space)).any():
                working, quick = space, True
                break
        self._spaces = [working, *(s for s in self._spaces if s != working and holds(s, working))]
        self._settled = True
        return quick

    @property
    def has_two_outcomes(self) -> bool:
        return isinstance(space := self._spaces[0], Listed) and len(space.outcomes) == 2

    def quick_information(self, thetas: pk.Array, space: SampleSpace | None = None) -> pk.Array:
        """For one parameter, once `information` has worked: its value at each theta, or nan."""
        return self.quick_matrices(thetas[:, None], space)[:, 0, 0]

    @property
    def size(self) -> int:
        """About how many outcomes the information at one point is summed over."""
        space = self._spaces[0]
        return (len(space.outcomes) if isinstance(space, Listed) else 200) * self._observations

    def quick_matrices(self, thetas: pk.Array, space: SampleSpace | None = None) -> pk.Array:
        """Once `information` has worked: the matrix at each row of `thetas`, or nan."""
        space, count, size = space or self._spaces[0], len(self.ranges), self.size
        batches = np.array_split(thetas, min(len(thetas), len(thetas) * size // _BATCH + 1))
        with warnings.catch_warnings(action="ignore"):
            try:
                found = [
                    quick_information(
                        self._many_logs, batch, self.ranges, space, self._observations
                    )
                    for batch in batches
                ]
            except Exception:  # `information` will meet the same fault, and knows what to say.
                return np.full((len(thetas), count, count), np.nan)
        return np.concatenate(found)

    def information(self, theta: pk.Array) -> pk.Array:
        """The information matrix at one point, whose coordinates are in `theta`."""
        failures: list[Exception] = []
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            for space in self._spaces:
                try:
                    information = self._information_on(space, theta)
                except Exception as error:  # A formula may fail in any way on the wrong space.
                    failures.append(error)
                    if self._settled and isinstance(error, pk.AccuracyError):
                        break  # The space is right, and no other would make it smoother.
                else:
                    self._spaces.sort(key=lambda other: other is not space)
                    return information
        telling = [
            each for each in failures if isinstance(each, NotRegularError | pk.AccuracyError)
        ]
        if telling or not any(isinstance(each, _WrongSpace) for each in failures):
            failure = (telling or failures)[0]
            if isinstance(failure, IndexError) and len(theta) == 1:
                failure.add_note("If there are several parameters, give support=[(low, high), ...]")
            raise failure
        raise pk.BayesError(
            f"at theta = {_shown(theta)} the likelihood does not total 1 over the data. Fisher "
            "information is an average over data, so keep every constant in the log-likelihood and "
            "return one term per observation. Give the parameter's range as support=, and unusual "
            "data as outcomes=[...] or data_range=(low, high)"
        ) from next((each for each in failures if not isinstance(each, _WrongSpace)), None)

    def _information_on(self, space: SampleSpace, theta: pk.Array) -> pk.Array:
        weighted = space.weigh(lambda outcomes: self._logs(theta, outcomes), theta)
        if not weighted.totals_one:
            if self._settled and weighted.noisy:
                raise pk.AccuracyError(f"the likelihood is too noisy at theta = {_shown(theta)}")
            raise _WrongSpace
        possible = (weighted.probabilities != 0).any(axis=1)
        weighted = Weighted(
            weighted.outcomes[possible], weighted.logs[possible], weighted.probabilities[possible]
        )
        scores = np.array(
            [self._score(weighted, theta, axis).ravel() for axis in range(len(theta))]
        )
        return np.asarray((scores * weighted.probabilities.ravel()) @ scores.T)

    def _score(self, weighted: Weighted, theta: pk.Array, axis: int) -> pk.Array:
        """Central differences, extrapolated to a zero step."""
        weights = np.abs(weighted.probabilities)

        def change(step: float) -> pk.Array:
            moved = theta + step * (np.arange(len(theta)) == axis)
            return self._logs(moved, weighted.outcomes) - weighted.logs

        def slope(step: float) -> pk.Array:
            slopes = (change(step) - change(-step)) / (2 * step)
            lost = ~np.isfinite(slopes)
            if weights[lost].sum() > 0.01:
                raise _not_regular(theta)
            return np.where(lost, 0, slopes)

        def size(values: pk.Array) -> float:
            return math.sqrt(np.sum(weights * values * values))

        def mean(values: pk.Array) -> float:
            return float(np.sum(weighted.probabilities * values))

        step = self._first_step(change, weights, theta[axis], self.ranges[axis])
        # Where the score itself vanishes, errors are judged against the slope a step away.
        floor = 0.01 * np.nan_to_num(change(step), posinf=0, neginf=0) / step
        coarse, fine = slope(step), slope(step := step / 4)
        score = best = fine + (fine - coarse) / 15
        least_error, best_step = math.inf, step
        for _ in range(12):
            if step < 4 * math.ulp(theta[axis]):
                break
            coarse, fine = fine, slope(step := step / 4)
            previous, score = score, fine + (fine - coarse) / 15
            error = abs(size(score) - size(previous)) + abs(mean(score - previous))
            if error < least_error:
                best, least_error, best_step = score, error, step
            if error <= _SCORE_ERROR / 10 * size(score) or error > 30 * least_error:
                break
        # A likelihood that keeps its total of 1 has a score of mean 0.
        rounding = _EPS * (1 + size(np.where(weights > 0, weighted.logs, 0))) / best_step
        drift, spread = abs(mean(best)) - 100 * rounding, mean(np.abs(best) + np.abs(floor))
        if drift > 1e-2 * spread:
            raise _not_regular(theta)
        allowed = _SCORE_ERROR * max(size(best), size(floor))
        if drift > _SCORE_ERROR * spread or not least_error <= allowed:
            raise pk.AccuracyError(
                f"the log-likelihood is too noisy or too rough near theta = {_shown(theta)} to "
                "differentiate. Write it in logs throughout, so that nothing rounds to 0 or 1"
            )
        return best

    @staticmethod
    def _first_step(
        change: Callable[[float], pk.Array], weights: pk.Array, at: float, within: Coordinate
    ) -> float:
        """A step that suits the model's own scale. It is a power of 2, so adding it is exact."""
        room = min(at - within.low, within.high - at, 1e100) / 8
        step = min(room, max(abs(at), 1) / 8)
        matters = (weights > 1e-9) | (len(weights) <= 64) & (weights > 0)
        too_long = math.inf
        for _ in range(100):
            moved = np.abs(change(step))
            lost = ~np.isfinite(moved)
            largest = moved.max(where=matters & ~lost, initial=0)
            if weights[lost].sum() > 1e-3 or largest > 4 * _FIRST_CHANGE:
                too_long = step
                step *= np.clip(_FIRST_CHANGE / largest, 1 / 256, 1 / 4) if largest else 1 / 256
            elif largest < _FIRST_CHANGE / 1000 and step < min(room, too_long / 16):
                step = min(16 * step, room)
            else:
                break
        return float(2 ** np.floor(np.log2(max(step, 16 * math.ulp(at)))))

    def _logs(self, theta: pk.Array, outcomes: pk.Array) -> pk.Array:
        """A row for each outcome and a column for each observation; -inf where undefined.

        Each observation may have a column of outcomes of its own.
        """
        point = self._as_given(theta)
        if not self._observations:
            self._observations = self._call(point, outcomes[:1]).size
        logs = self._all_at_once(point, outcomes) if self.takes_outcomes is not False else None
        if logs is None:
            logs = self._one_by_one(point, outcomes)
        return np.where(logs < np.inf, logs, -np.inf)

    def _many_logs(self, thetas: pk.Array, outcomes: pk.Array) -> pk.Array:
        """`_logs` for each theta and its own outcomes, in one call if that gives the same."""
        if self.takes_thetas:
            points = np.broadcast_to(thetas.T[..., None, None], (len(self.ranges), *outcomes.shape))
            flat = (-1,) if self._observations == 1 else (-1, self._observations)
            try:
                point = self._as_given(points.reshape(len(self.ranges), *flat))
                logs = self._call(point, outcomes.reshape(flat))
                logs = np.where(logs < np.inf, logs, -np.inf).reshape(outcomes.shape)
                if all(self._agrees(thetas[row], outcomes[row], logs[row]) for row in (0, -1)):
                    return logs
            except (ArithmeticError, IndexError, TypeError, ValueError):
                pass
            self.takes_thetas = False
        rows = outcomes[..., 0] if self._observations == 1 else outcomes
        return np.array(list(map(self._logs, thetas, rows)))

    def _as_given(self, theta: pk.Array) -> Any:
        return (theta[0] if len(self.ranges) == 1 else theta).copy()

    def _agrees(self, theta: pk.Array, outcomes: pk.Array, logs: pk.Array) -> bool:
        """Whether a call for the likeliest outcome alone gives what a call for many did."""
        place = logs[:, 0].argmax()
        alone, together = self._alone(self._as_given(theta), outcomes[place]), logs[place]
        close = np.abs(together - alone) <= 1e-9 * (np.abs(alone) + 1e-3)
        return bool(np.all(close | (~np.isfinite(alone) & np.isinf(together))))

    def _call(self, point: Any, data: pk.Array) -> pk.Array:
        terms = self._kept.call(point, data.copy())
        if terms is None:
            raise pk.BayesError("the log-likelihood returned None: is a `return` missing?")
        return np.asarray(terms, dtype=float)

    def _alone(self, point: Any, outcome: pk.Values) -> pk.Array:
        try:
            return self._call(point, np.full(self._observations, outcome)).ravel()
        except (ArithmeticError, ValueError):  # The math module raises where numpy returns nan.
            return np.full(self._observations, -np.inf)

    def _one_by_one(self, point: Any, outcomes: pk.Array) -> pk.Array:
        rows = np.empty((len(outcomes), self._observations))
        rows[:] = outcomes.reshape(len(outcomes), -1)
        try:
            return np.array([self._kept.call(point, row) for row in rows], float).reshape(
                rows.shape
            )
        except (ArithmeticError, ValueError):
            return np.array([self._alone(point, outcome) for outcome in outcomes])

    def _all_at_once(self, point: Any, outcomes: pk.Array) -> pk.Array | None:
        """One call for all the outcomes, if that gives what a call for each would."""
        shape = (len(outcomes), self._observations)
        try:
            data = outcomes if shape[1] == 1 else outcomes.reshape(shape[0], -1)
            logs = self._call(point, data).reshape(shape)
        except (ArithmeticError, IndexError, TypeError, ValueError):
            return None
        if (
            self.takes_outcomes is None
            and len(finite := np.flatnonzero(np.isfinite(logs).all(1))) > 1
        ):
            self.takes_outcomes = all(
                np.allclose(logs[row], self._alone(point, outcomes[row]), rtol=1e-9, atol=0)
                for row in finite[[0, -1]]
            )
        return None if self.takes_outcomes is False else logs


def _not_regular(theta: pk.Array) -> NotRegularError:
    return NotRegularError(
        f"there is no Fisher information at theta = {_shown(theta)}: the range of the data seems "
        "to depend on the parameter, or the parameter is at an end of its own range"
    )


def _shown(theta: pk.Array) -> str:
    values = ", ".join(f"{value:.6g}" for value in theta)
    return values if len(theta) == 1 else f"({values})"
