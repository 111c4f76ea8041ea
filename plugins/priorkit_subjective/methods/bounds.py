"""A family within stated bounds: an end that it has is moved, and one that it lacks is cut."""

import math
from typing import Any

import numpy as np

import priorkit as pk
from priorkit import toolkit
from priorkit_subjective.methods.families import FamilyFitter, Pair
from priorkit_subjective.methods.searches import settled


class Bounded(FamilyFitter):
    """Members are `start + stretch * inner member`, cut to the bounds if they reach past them."""

    def __init__(self, inner: FamilyFitter, bounds: Any) -> None:
        self.support = low, high = toolkit.checked_interval("bounds", bounds)
        self.inner, self.name, self.has_shape = inner, f"bounded {inner.name}", inner.has_shape
        ends = sum(map(math.isfinite, inner.support))
        if sum(map(math.isfinite, self.support)) < ends:
            wanted = "two finite bounds" if ends == 2 else "a finite bound"
            raise pk.BayesError(f"a {inner.name} needs {wanted}, not ({low:g}, {high:g})")
        self.start, self.stretch = (low, high - low) if ends == 2 else (0.0, 1.0)
        if ends == 1:
            self.start, self.stretch = (low, 1.0) if math.isfinite(low) else (high, -1.0)
        self.is_cut = sum(map(math.isfinite, self.support)) > ends

    def _unmoved(self, x: pk.Values) -> pk.Values:
        return (x - self.start) / self.stretch

    def build(self, pair: Pair) -> pk.Distribution:
        return (self.stretch * self.inner.build(pair) + self.start).truncate(*self.support)

    def log_masses(self, pair: Pair, lows: pk.Array, highs: pk.Array) -> pk.Values:
        ends = np.column_stack([self.support, np.clip([lows, highs], *self.support)])
        logs = self.inner.log_masses(pair, *np.sort(self._unmoved(ends), axis=0))
        return logs[1:] - logs[0]

    def cdf(self, pair: Pair, x: pk.Values) -> pk.Values:
        if self.stretch > 0 and not self.is_cut:
            return self.inner.cdf(pair, self._unmoved(x))
        try:
            return np.exp(self.log_masses(pair, np.full(len(x), self.support[0]), x))
        except pk.BayesError:  # A parameter has overflowed.
            return np.full(len(x), np.nan)

    def through(self, probabilities: Pair, values: Pair) -> Pair:
        (p, q), (x, y) = probabilities, map(self._unmoved, values)
        quantiles = ((p, q), (x, y)) if self.stretch > 0 else ((1 - q, 1 - p), (y, x))
        pair = self.inner.through(*quantiles)
        if not self.is_cut:
            return pair
        return settled(
            self, pair, lambda each: self.misses(each, np.array([p, q]), np.array(values))
        )

    def nudged(self, pair: Pair, shift: float, firmness: float) -> Pair:
        return self.inner.nudged(pair, shift, firmness)

    def with_moments(self, mean: float, sd: float) -> Pair:
        if self.inner.support[1] == 1 and not sd**2 < (mean - self.start) * (
            self.support[1] - mean
        ):
            raise pk.InfeasibleError(f"nothing within these bounds has mean {mean:g} and sd {sd:g}")
        pair = self.inner.with_moments(self._unmoved(mean), sd / abs(self.stretch))
        if not self.is_cut:
            return pair

        def misses(each: Pair) -> pk.Values:
            member = self.build(each)
            return np.array([member.mean() - mean, member.std() - sd]) / sd

        pair = settled(self, pair, misses)
        if not np.abs(misses(pair)).max() < 1e-6:
            raise pk.InfeasibleError(f"no {self.name} has mean {mean:g} and sd {sd:g}")
        return pair

    def with_size(self, centre: float, is_mode: bool, size: float, sd: float | None) -> Pair:
        if self.is_cut:
            raise pk.BayesError(f"a {self.inner.name} that is cut short has no sample size")
        return self.inner.with_size(self._unmoved(centre), is_mode, size, sd)

    def around(self, centre: float, is_mode: bool, spread: float) -> Pair:
        return self.inner.around(self._unmoved(centre), is_mode, spread / abs(self.stretch))

    def with_scale(self, scale: float) -> Pair:
        return self.inner.with_scale(scale)
