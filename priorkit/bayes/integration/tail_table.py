"""Tail probabilities and quantiles of a density that has been integrated."""

import dataclasses
import math

import numpy as np

from priorkit.bayes.integration.integral import MOST_PANELS, Integral, integrate
from priorkit.bayes.integration.integrand import Evaluator, Integrand
from priorkit.bayes.integration.panels import ANTIDERIVATIVE, DEGREE, locate, place, polynomials
from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import EPS, Array, Values, floats

# Tails are tabulated to this probability; smaller ones are integrated one at a time.
FLOOR = 1e-18
_CHUNK = 20_000


def log_mass_between(integrand: Integrand, low: float, high: float) -> float:
    """The log of the integral from low to high, however small."""
    low, high = max(low, integrand.support[0]), min(high, integrand.support[1])
    if not low < high:
        return -math.inf
    if high - low < 2**12 * math.ulp(min(abs(low), abs(high))):
        middle = floats([low / 2 + high / 2])
        return float(integrand.log_density(middle)[0]) + math.log(high - low)
    return integrate(dataclasses.replace(integrand, support=(low, high)), log_only=True).log_size


class TailTable:
    """Cells in order, each a panel or an end piece, with the mass below and above every one."""

    @np.errstate(all="ignore")
    def __init__(self, integrand: Integrand, integral: Integral) -> None:
        self.integrand, self.log_size, self.end_pieces = (
            integrand,
            integral.log_size,
            integral.end_pieces,
        )
        panels, evaluate = integral.panels, Evaluator(integrand)
        end_lows = [min(piece.edge, piece.limit) for piece in self.end_pieces]
        end_masses = np.exp([piece.log_mass - self.log_size for piece in self.end_pieces])
        tolerance, most = max(1e-10, 10 * integral.error), len(panels) + MOST_PANELS
        while True:
            units = np.exp(np.minimum(panels.log_unit - self.log_size, 99))
            lows = np.concatenate([panels.low, end_lows])
            self.order = np.argsort(lows)
            self.masses = np.concatenate([units * np.maximum(panels.mass, 0), end_masses])[
                self.order
            ]
            self.below = np.concatenate([[0], np.cumsum(self.masses)])
            self.above = np.concatenate([np.cumsum(self.masses[::-1])[::-1], [0]])
            # A panel must be accurate next to the tail beyond it, not just next to the total.
            tails = np.minimum(self.below[:-1], self.above[1:])[np.argsort(self.order)]
            errors = units * (panels.error + 100 * EPS * panels.size)
            chosen = errors > tolerance * np.maximum(tails[: len(panels)], FLOOR)
            chosen &= panels.improvable
            if not chosen.any() or len(panels) > most:
                break
            panels = panels.refined(chosen, evaluate)
        self.panels, self.lows = panels, lows[self.order]
        self.series = panels.series * units[:, None]
        self.areas = self.series @ ANTIDERIVATIVE

    def tail(self, x: Array, *, upper: bool) -> Array:
        """The mass above or below each x; below FLOOR it is only roughly right."""
        if len(x) > _CHUNK:
            chunks = np.array_split(x, len(x) // _CHUNK + 1)
            return np.concatenate([self.tail(chunk, upper=upper) for chunk in chunks])
        cell = np.maximum(np.searchsorted(self.lows, x, side="right") - 1, 0)
        row, mass = self.order[cell], self.masses[cell]
        panels, inside = self.panels, np.zeros(len(x))

        here = row < len(panels)
        rows = row[here]
        t = locate(panels.low[rows], panels.high[rows], panels.anchor[rows], x[here])
        from_anchor = np.einsum("ij,ij->i", polynomials(t, DEGREE + 2), self.areas[rows])
        outward = (panels.low[rows] > panels.anchor[rows]) == upper
        inside[here] = np.where(outward, mass[here] - from_anchor, from_anchor)

        for number in np.unique(row[~here]):
            piece, here = self.end_pieces[number - len(panels)], row == number
            log_share = np.minimum(piece.log_share_beyond(x[here]), 0)
            toward_limit = (piece.limit > piece.edge) == upper
            inside[here] = mass[here] * (
                np.exp(log_share) if toward_limit else -np.expm1(log_share)
            )
        outside = self.above[cell + 1] if upper else self.below[cell]
        return floats(np.minimum((outside + np.clip(inside, 0, mass)) / self.below[-1], 1))

    def log_tail(self, x: Array, *, upper: bool) -> Array:
        tails = self.tail(x, upper=upper)
        logs = np.log(tails)
        for index in np.flatnonzero(tails < FLOOR):
            logs[index] = self._far_log_tail(float(x[index]), upper=upper)
        return floats(logs)

    def _far_log_tail(self, x: float, *, upper: bool) -> float:
        end = self.integrand.support[upper]
        piece = next(piece for piece in self.end_pieces if piece.limit == end)
        if x < piece.edge if upper else x > piece.edge:
            try:
                return log_mass_between(self.integrand, *sorted((x, end))) - self.log_size
            except AccuracyError:
                # Just outside an end piece there are too few floats, but its power law still holds.
                if not abs(x - end) < 2**16 * abs(piece.edge - end) < math.inf:
                    raise
        return float(piece.log_mass + piece.log_share_beyond(floats(x)) - self.log_size)

    def quantile(self, q: Array, *, upper: bool) -> Array:
        """The point with mass q above or below it, for FLOOR <= q <= 1/2."""
        if len(q) > _CHUNK:
            chunks = np.array_split(q, len(q) // _CHUNK + 1)
            return np.concatenate([self.quantile(chunk, upper=upper) for chunk in chunks])
        q = q * self.below[-1]
        if upper:
            cell = len(self.masses) - np.searchsorted(self.above[::-1], q)
            wanted = q - self.above[cell + 1]
        else:
            cell = np.searchsorted(self.below, q) - 1
            wanted = q - self.below[cell]
        row, mass = self.order[cell], self.masses[cell]
        panels, x = self.panels, np.empty(len(q))

        here = row < len(panels)
        rows = row[here]
        outward = (panels.low[rows] > panels.anchor[rows]) == upper
        t = self._solve(rows, np.where(outward, (mass - wanted)[here], wanted[here]), mass[here])
        x[here] = place(panels.low[rows], panels.high[rows], panels.anchor[rows], t)

        for number in np.unique(row[~here]):
            piece, here = self.end_pieces[number - len(panels)], row == number
            share = np.minimum(wanted[here] / mass[here], 1)
            x[here] = piece.place(share if (piece.limit > piece.edge) == upper else 1 - share)
        return x

    def _solve(self, rows: Values, target: Array, mass: Array) -> Array:
        """Newton's method on each panel's antiderivative, bisecting when it strays."""
        t = np.clip(target / mass, 0, 1)
        low, high, active = np.zeros(len(t)), np.ones(len(t)), np.arange(len(t))
        for _ in range(60):
            now, basis = t[active], polynomials(t[active], DEGREE + 2)
            excess = np.einsum("ij,ij->i", basis, self.areas[rows[active]]) - target[active]
            slope = np.einsum("ij,ij->i", basis[:, :-1], self.series[rows[active]])
            left = low[active] = np.where(excess < 0, now, low[active])
            right = high[active] = np.where(excess < 0, high[active], now)
            guess = now - excess / slope
            t[active] = np.where((guess >= left) & (guess <= right), guess, (left + right) / 2)
            active = active[np.abs(t[active] - now) > 1e-11]
            if not len(active):
                break
        return floats(t)
