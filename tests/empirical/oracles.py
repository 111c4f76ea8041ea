"""Slow, plain routes to the same answers, sharing no code with the plugin."""

import mpmath as mp
import numpy as np
from scipy import special, stats


def beta_binomial_log_marginal(successes, trials, alpha, beta):
    a, b, g = mp.mpf(alpha), mp.mpf(beta), mp.loggamma
    terms = (
        (g(n + 1) - g(x + 1) - g(n - x + 1))
        + (g(a + x) + g(b + n - x) - g(a + b + n))
        - (g(a) + g(b) - g(a + b))
        for x, n in zip(map(int, successes), map(int, trials), strict=True)
    )
    return mp.fsum(terms)


def gamma_poisson_log_marginal(counts, exposures, shape, rate):
    a, b, g = mp.mpf(shape), mp.mpf(rate), mp.loggamma
    terms = (
        g(a + x) - g(a) - g(x + 1) + a * mp.log(b / (b + e)) + x * mp.log(e / (b + e))
        for x, e in zip(map(int, counts), map(mp.mpf, map(float, exposures)), strict=True)
    )
    return mp.fsum(terms)


def normal_log_marginal(effects, errors, mu, tau):
    pairs = zip(map(float, effects), map(float, errors), strict=True)
    return mp.fsum(mp.log(mp.npdf(y, mu, mp.hypot(sd, tau))) for y, sd in pairs)


def maximum_near(function, start):
    """Where the gradient of a function of two positive numbers vanishes, and its value there."""

    def in_logs(u, v):
        return function(mp.exp(u), mp.exp(v))

    def gradient(u, v):
        return [mp.diff(in_logs, (u, v), order) for order in [(1, 0), (0, 1)]]

    with mp.workdps(40):
        root = mp.findroot(gradient, [mp.log(value) + 1e-3 for value in start], tol=1e-18)
        return [float(mp.exp(value)) for value in root], float(in_logs(*root))


def _log_rising(a, count):
    """By the product itself, which is exact however large `a` is."""
    return sum(np.log(a + j) for j in range(int(count)))


class Grid:
    """A posterior on a grid, and one conjugate scipy posterior at each of its points."""

    def __init__(self, logs, posterior):
        self.weights = np.exp(logs - special.logsumexp(logs))
        self._posterior = posterior

    def mean(self, group):
        return np.sum(self.weights * self._posterior(group).mean())

    def cdf(self, group, x):
        return np.sum(self.weights * self._posterior(group).cdf(x))


def beta_binomial_grid(successes, trials, logits, log_sizes, log_prior):
    """`log_prior(mean, size)` is a density in those two."""
    mean, size = special.expit(logits)[:, None], np.exp(log_sizes)
    a, b = mean * size, (1 - mean) * size
    logs = log_prior(mean, size) + np.log(mean * (1 - mean) * size)
    for x, n in zip(successes, trials, strict=True):
        logs = logs + _log_rising(a, x) + _log_rising(b, n - x) - _log_rising(size, n)
    return Grid(logs, lambda i: stats.beta(a + successes[i], b + trials[i] - successes[i]))


def gamma_poisson_grid(counts, exposures, log_means, log_shapes, log_prior):
    mean, shape = np.exp(log_means)[:, None], np.exp(log_shapes)
    rate = shape / mean
    logs = log_prior(mean, shape) + np.log(mean * shape * np.gradient(log_means)[:, None])
    for x, e in zip(counts, exposures, strict=True):
        logs = logs + _log_rising(shape, x) - shape * np.log1p(e / rate) - x * np.log(rate + e)
    return Grid(logs, lambda i: stats.gamma(shape + counts[i], scale=1 / (rate + exposures[i])))


def normal_grid(effects, errors, mus, log_taus, log_prior):
    mu, tau = np.asarray(mus)[:, None], np.exp(log_taus)
    logs = log_prior(mu, tau) + np.log(tau)
    for y, sd in zip(effects, errors, strict=True):
        logs = logs + stats.norm.logpdf(y, mu, np.hypot(sd, tau))

    def posterior(i):
        variance = 1 / (errors[i] ** -2.0 + tau**-2)
        return stats.norm(variance * (effects[i] / errors[i] ** 2 + mu / tau**2), variance**0.5)

    return Grid(logs, posterior)
