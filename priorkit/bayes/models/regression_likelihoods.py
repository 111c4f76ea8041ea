"""The likelihoods of regression, with all their constants."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy

from priorkit.bayes.likelihoods import Likelihood
from priorkit.toolkit.arrays import Array, Interval, Values, floats
from priorkit.toolkit.special import LOG_2PI

_TERMS_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class LinearLikelihood(Likelihood):
    """A few `rows` (x, y) that have the data's sums of squares, in units of any known sd."""

    rows: Array
    count: int
    knows_sd: bool
    constant: float

    @classmethod
    def of(cls, x: Array, y: Array, sd: Values | None) -> LinearLikelihood:
        sds = np.broadcast_to(1.0 if sd is None else sd, y.shape)
        rows = floats(np.linalg.qr(np.column_stack([x, y]) / sds[:, None], mode="r"))
        return cls(rows, len(y), sd is not None, -len(y) * LOG_2PI / 2 - float(np.log(sds).sum()))

    def __call__(self, theta: Array) -> Values:
        misses = theta[..., : self.rows.shape[1] - 1] @ self.rows[:, :-1].T - self.rows[:, -1]
        sd = 1.0 if self.knows_sd else theta[..., -1]
        logs = self.constant - self.count * np.log(sd) - (misses**2).sum(axis=-1) / (2 * sd * sd)
        return np.where(sd > 0, logs, -np.inf)

    def reference(self) -> Values:
        x, y = self.rows[:, :-1], self.rows[:, -1]
        fit = np.linalg.lstsq(x, y)[0]
        sd = float(np.linalg.norm(y - x @ fit)) / math.sqrt(self.count)
        return fit if self.knows_sd else np.append(fit, sd or 1.0)

    @property
    def points(self) -> list[Array]:
        return [self.reference()]


@dataclass(frozen=True, eq=False)
class LogisticLikelihood(Likelihood):
    """Each row of predictors that had successes, and minus each that had failures, with counts."""

    rows: Array
    counts: Array
    constant: float
    is_log_concave = True

    @classmethod
    def of(cls, x: Array, successes: Array, trials: Values) -> LogisticLikelihood:
        failures, log_gamma = trials - successes, scipy.special.gammaln
        ways = (
            log_gamma(successes + failures + 1) - log_gamma(successes + 1) - log_gamma(failures + 1)
        )
        return cls._merged(
            np.concatenate([x, -x]), np.append(successes, failures), float(ways.sum())
        )

    @classmethod
    def _merged(cls, rows: Array, counts: Array, constant: float) -> LogisticLikelihood:
        rows, counts = rows[counts > 0], counts[counts > 0]
        if len(rows) > 30:
            rows, which = np.unique(rows, axis=0, return_inverse=True)
            counts = floats(np.bincount(which.ravel(), counts))
        return cls(rows, counts, constant)

    def __call__(self, theta: Array) -> Values:
        flat = theta.reshape(-1, theta.shape[-1])
        logs, step = np.empty(len(flat)), _TERMS_AT_ONCE // max(len(self.rows), 1) + 1
        columns = np.ascontiguousarray(self.rows.T)
        for start in range(0, len(flat), step):
            odds = flat[start : start + step] @ columns
            # Vectorised exp and log1p are several times as quick as scipy's log_expit.
            near = np.log1p(np.exp(-np.minimum(np.abs(odds), 700)))
            logs[start : start + step] = (np.minimum(odds, 0) - near) @ self.counts
        return logs.reshape(theta.shape[:-1]) + self.constant

    def reference(self) -> Values:
        return np.zeros(self.rows.shape[1])

    @property
    def points(self) -> list[Array]:
        return [self.reference()]

    @property
    def size(self) -> int:
        return len(self.rows)

    def times(self, other: Likelihood) -> Likelihood | None:
        if not isinstance(other, LogisticLikelihood):
            return None
        rows, counts = np.concatenate([self.rows, other.rows]), np.append(self.counts, other.counts)
        return self._merged(rows, counts, self.constant + other.constant)

    def why_improper(self, flat: dict[int, Interval]) -> str | None:
        """Why it has no integral over these coefficients, whose priors are flat on these ranges."""
        rows = self.rows[:, list(flat)]
        rows = rows / np.abs(rows).max(axis=0, initial=1e-300)
        bounds = [(-float(math.isinf(low)), float(math.isinf(high))) for low, high in flat.values()]
        if all(each == (-1, 1) for each in bounds):
            if np.linalg.matrix_rank(rows) < len(flat):
                return "the predictors are collinear, so some coefficients can trade off freely"
            # Where both outcomes were seen, no separating line may tilt.
            listed = set(map(tuple, rows[:200].tolist()))
            mixed = [row for row in listed if tuple(-x for x in row) in listed]
            if mixed and np.linalg.matrix_rank(mixed) == len(flat):
                return None
        # If a few of the rows overlap, all of them do.
        for some in (rows[:: len(rows) // 200 + 1], rows):
            basis = (
                some
                if min(each[1] - each[0] for each in bounds) < 2
                else np.linalg.qr(some)[0] * len(some) ** 0.5
            )
            best = scipy.optimize.linprog(
                -basis.sum(axis=0), -basis, np.zeros(len(some)), bounds=bounds
            )
            if best.status or (best.fun > -1e-6 and np.linalg.matrix_rank(some) == len(flat)):
                return None
        if best.fun > -1e-6 or (basis @ best.x).min() < -1e-11:
            return None
        return (
            "the predictors separate the successes from the failures, so the likelihood never "
            "falls as the coefficients grow"
        )
