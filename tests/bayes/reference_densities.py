"""Distributions as a plain density on Gauss-Legendre panels, sharing no code with priorkit."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import interpolate, optimize, special, stats

NODES, WEIGHTS = special.roots_legendre(8)


@dataclass(frozen=True)
class Reference:
    """A `density` that is smooth between the `edges`, and point masses. It is not normalised."""

    density: Any
    edges: Any
    spikes: dict = field(default_factory=dict)

    def _rule(self, edges):
        half = np.diff(edges)[:, None] / 2
        x = (edges[:-1, None] + half * (1 + NODES)).ravel()
        return x, (half * WEIGHTS).ravel() * self.height(x)

    def height(self, x):
        inside = (x >= self.edges[0]) & (x <= self.edges[-1])
        return np.where(inside, self.density(np.clip(x, *self.edges[[0, -1]])), 0)

    @cached_property
    def points(self):
        x, weights = self._rule(self.edges)
        return np.append(x, list(self.spikes)), np.append(weights, list(self.spikes.values()))

    @cached_property
    def total(self):
        return self.points[1].sum()

    def expect(self, function):
        return function(self.points[0]) @ self.points[1] / self.total

    def mean(self):
        return self.expect(lambda x: x)

    def var(self):
        return self.expect(lambda x: (x - self.mean()) ** 2)

    def pdf(self, x):
        return self.height(np.asarray(x, dtype=float)) / self.total

    def pmf(self, x):
        return self.spikes.get(x, 0) / self.total

    def cdf(self, x):
        whole = max(np.searchsorted(self.edges, x) - 1, 0)
        last = np.array([self.edges[whole], np.clip(x, *self.edges[[0, -1]])])
        mass = self.points[1][: whole * len(NODES)].sum() + self._rule(last)[1].sum()
        return (mass + sum(m for place, m in self.spikes.items() if place <= x)) / self.total

    def ppf(self, q):
        for place in self.spikes:
            if self.cdf(place) - self.pmf(place) < q <= self.cdf(place):
                return place
        ends = self.edges[[0, -1]]
        return optimize.brentq(lambda x: self.cdf(x) - q, *ends, xtol=1e-13)

    def entropy(self):
        return -self.expect(lambda x: np.log(np.maximum(self.pdf(x), 1e-300)))

    def shortest_length(self, mass):
        """The least total length of a region with this mass, to about four digits."""
        x = np.linspace(self.ppf(1e-4), self.ppf(1 - 1e-4), 60_001)
        cells = np.sort(self.pdf((x[1:] + x[:-1]) / 2))[::-1] * (x[1] - x[0])
        return np.interp(mass, np.cumsum(cells), np.arange(1, len(x))) * (x[1] - x[0])

    def times(self, likelihood):
        spikes = {place: mass * likelihood(place) for place, mass in self.spikes.items()}
        return Reference(lambda x: self.height(x) * likelihood(x), self.edges, spikes)

    def truncated(self, low, high):
        edges = np.unique(np.clip([*self.edges], low, high))
        spikes = {place: mass for place, mass in self.spikes.items() if low <= place <= high}
        return replace(self, edges=edges, spikes=spikes)

    def mapped(self, forward, inverse, slope):
        """`slope` is |d inverse / dy|."""
        spikes = {float(forward(place)): mass for place, mass in self.spikes.items()}
        return Reference(
            lambda y: self.density(inverse(y)) * slope(y), np.unique(forward(self.edges)), spikes
        )

    def with_spike(self, place, share):
        spikes = {x: mass * (1 - share) / self.total for x, mass in self.spikes.items()}
        spikes[place] = spikes.get(place, 0) + share
        return Reference(lambda x: (1 - share) * self.pdf(x), self.edges, spikes)


def mixed(parts, weights):
    pairs, spikes = list(zip(parts, weights, strict=True)), {}
    for part, weight in pairs:
        for place in part.spikes:
            spikes[place] = spikes.get(place, 0) + weight * part.pmf(place)
    edges = np.unique(np.concatenate([part.edges for part in parts]))
    return Reference(lambda x: sum(weight * part.pdf(x) for part, weight in pairs), edges, spikes)


def tabulated(components, weights, edges, to_line):
    """A mixture of very many scipy distributions, through a spline of its log density."""
    x = np.union1d(edges, (edges[1:] + edges[:-1]) / 2)
    logs = special.logsumexp(components.logpdf(x[:, None]) + np.log(weights + 1e-300), axis=1)
    spline = interpolate.make_interp_spline(to_line(x), logs, k=7)
    return Reference(lambda x: np.exp(spline(to_line(x))), edges)


def new_normal_group(effects, error, tau, edges):
    """For groups with one standard error, a flat prior on their centre, and `tau` for spread."""
    taus, weights = tau.points
    taus, weights = taus[taus >= 0], weights[taus >= 0]
    variances, count = error**2 + taus**2, len(effects)
    squares = count * np.var(effects)
    weights = weights * variances ** (-(count - 1) / 2) * np.exp(-squares / 2 / variances)
    laws = stats.norm(np.mean(effects), np.sqrt(taus**2 + variances / count))
    return tabulated(laws, weights, edges, np.arcsinh)


def new_binomial_group(successes, trials, size, edges):
    """The population's mean is uniform, and alpha + beta has the scipy distribution `size`."""
    logit, total = np.meshgrid(
        np.linspace(-4, 3, 71), size.ppf(special.ndtr(np.arange(-6, 6.1, 0.5)))
    )
    mean, total = special.expit(logit).ravel(), total.ravel()
    a, b = mean * total, (1 - mean) * total
    logs = sum(stats.betabinom.logpmf(x, trials, a, b) for x in successes)
    weights = np.exp(logs) * mean * (1 - mean) * size.pdf(total) * total
    return tabulated(stats.beta(a, b), weights, edges, special.logit)


def new_poisson_group(counts, shape, edges):
    """The population's mean is Gamma(2, rate=0.5), and its shape has this scipy distribution."""
    log_mean, a = np.meshgrid(
        np.linspace(-1, 4, 71), shape.ppf(special.ndtr(np.arange(-6, 6.1, 0.5)))
    )
    a, scale = a.ravel(), (np.exp(log_mean) / a).ravel()
    logs = sum(stats.nbinom.logpmf(x, a, 1 / (1 + scale)) for x in counts)
    logs += 2 * np.log(a * scale) - 0.5 * a * scale
    return tabulated(stats.gamma(a, scale=scale), np.exp(logs) * shape.pdf(a) * a, edges, np.log)


def minus_normal(own, mean, sd):
    """What is left after an independent normal is taken away."""
    x, weights = own.points
    low, high = own.ppf(1e-11) - mean - 8 * sd, own.ppf(1 - 1e-11) - mean + 8 * sd
    centre = own.ppf(0.5) - mean
    edges = centre + sd * np.sinh(
        np.linspace(*np.arcsinh(np.array([low - centre, high - centre]) / sd), 161)
    )
    return tabulated(stats.norm(x - mean, sd), weights, edges, lambda y: y)
