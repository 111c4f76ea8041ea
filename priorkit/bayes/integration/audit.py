"""Holding every later look at a user's density to the integral that normalised it."""

import dataclasses
import math
from functools import cached_property

import numpy as np
from numpy.polynomial import Chebyshev

from priorkit.bayes.integration.integral import TOLERANCE, Integral, integrate
from priorkit.bayes.integration.integrand import Integrand
from priorkit.errors import AccuracyError, BayesError
from priorkit.toolkit.arrays import EPS, Array, floats
from priorkit.toolkit.chebyshev import fitted
from priorkit.toolkit.pinning import changed, same


class AuditedDensity:
    """The integrand's log density, which refuses to show mass that its integral does not hold.

    Values that the integral saw are not computed again.
    """

    def __init__(self, integrand: Integrand, integral: Integral) -> None:
        self.integrand, self.integral = integrand, integral
        self.seen_x, self.seen_logs = integral.history
        # Once it has been found wrong, nothing that rests on the integral may be reported.
        self.fault: BayesError | None = None

    def require_sound(self) -> None:
        if self.fault is not None:
            raise self.fault.with_traceback(None)

    @cached_property
    def _stand_in(self) -> Chebyshev | None:
        """A polynomial for the bulk of a density that is costly, and smooth there."""
        if self.integrand.user_function is None or not self.integrand.user_function.costly:
            return None
        x, logs = self.seen_x, np.where(self.seen_logs < np.inf, self.seen_logs, -np.inf)
        high = np.flatnonzero(logs > logs.max() - 90)
        bulk, tolerance = slice(high[0], high[-1] + 1), 1e-10 + 16 * EPS * abs(logs.max())
        if len(high) < 100 or tolerance > TOLERANCE:
            return None
        curve = fitted(self.integrand.log_density, x[high[0]], x[high[-1]], tolerance)
        fits = curve is not None and np.abs(curve(x[bulk]) - logs[bulk]).max() < 2 * tolerance
        return curve if fits else None

    def __call__(self, x: Array) -> Array:
        self.require_sound()
        flat = np.ravel(x)
        index = np.minimum(np.searchsorted(self.seen_x, flat), len(self.seen_x) - 1)
        logs, fresh = self.seen_logs[index], self.seen_x[index] != flat
        if (curve := self._stand_in) is not None:
            covered = (flat >= curve.domain[0]) & (flat <= curve.domain[1])
            logs[covered] = curve(flat[covered])
            fresh &= ~covered
        if fresh.any():
            logs[fresh] = self.integrand.log_density(flat[fresh])
            if len(surprises := self.integral.surprises(flat[fresh], logs[fresh])):
                self._look_again(surprises)
        return floats(logs.reshape(np.shape(x)))

    def _look_again(self, surprises: Array) -> None:
        """Raise, unless what was missed turns out to hold no mass."""
        near = np.searchsorted(self.seen_x, surprises[:20, None]) + np.arange(-2, 2)
        for index in np.unique(np.clip(near, 0, len(self.seen_x) - 1)):
            x, before = float(self.seen_x[index]), float(self.seen_logs[index])
            now = self.integrand.log_density(floats([x]))[0]
            if not same(before, now) and abs(before - now) > 1e-7:
                raise changed(x, before, now)
        marks = np.concatenate([self.integrand.landmarks, self.integral.edges(), surprises])
        again = integrate(dataclasses.replace(self.integrand, landmarks=marks))
        if not math.isclose(again.log_size, self.integral.log_size, rel_tol=0, abs_tol=TOLERANCE):
            self.fault = AccuracyError(
                f"the function has a narrow feature near {surprises[0]:.10g} that the search "
                "missed, so earlier results from this distribution are wrong. Build it again "
                f"with points=[{surprises[0]:.10g}]"
            )
            raise self.fault
        self.integrand, self.integral = dataclasses.replace(self.integrand, landmarks=marks), again
