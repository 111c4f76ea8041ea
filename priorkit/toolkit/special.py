"""Log densities and log tails that keep their digits where the textbook formulas lose them.

Differences of log-gamma functions cancel when their arguments are large. Here the large parts
are cancelled by hand, which leaves a small remainder and a deviance (Loader's saddle-point form).

Throughout the package `scipy.special` is spelt out: scipy then loads it on first use, which keeps
`import priorkit` quick.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import scipy
from numpy.typing import ArrayLike

from priorkit.errors import AccuracyError
from priorkit.toolkit.arrays import Array, Values, floats, unwrap
from priorkit.toolkit.labels import aligned

LOG_2PI = float(np.log(2 * np.pi))
# Below this a probability is about to lose digits to underflow.
TINY = 1e-280
_LARGE_BETA = 1e6


def log_sum_exp(logs: Values) -> Values:
    """The log of the sum of `exp(logs)` along the first axis, without scipy's large overhead."""
    if len(logs) < 100 or np.ndim(logs[0]):
        return np.logaddexp.reduce(logs)
    logs = np.asarray(logs)
    if not math.isfinite(top := logs.max()):
        return top
    # Terms this small change nothing, and exp is slow where it underflows.
    return top + math.log(np.exp(np.maximum(logs - top, -100)).sum())


def log_one_minus_exp(log_p: Values) -> Values:
    """log(1 - p), from log p."""
    return np.where(log_p > -0.7, np.log(-np.expm1(log_p)), np.log1p(-np.exp(log_p)))


@np.errstate(all="ignore")
def log_difference(log_a: Values, log_b: Values) -> Values:
    """log(a - b), from log a and log b; -inf unless a is the larger."""
    return np.where(log_a > log_b, log_a + log_one_minus_exp(log_b - log_a), -np.inf)


def factorial_remainder(x: Values) -> Values:
    """log x! - (x log x - x), which grows only like log x."""
    large = np.maximum(x, 30.0)
    square = 1 / large / large
    series = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / large
    remainder = np.asarray(0.5 * (LOG_2PI + np.log(large)) + series)
    # The direct formula costs several times as much, so only the values that need it get it.
    is_small = np.less(x, 30)
    small = np.asarray(x)[is_small]
    if small.size:
        remainder[is_small] = (
            scipy.special.gammaln(small + 1) - scipy.special.xlogy(small, small) + small
        )
    return remainder


def deviance(
    count: Values, expected: Values, excess: Values = None, log_expected: Values = None
) -> Values:
    """count log(count / expected) + expected - count.

    `excess`, which is expected - count, and `log_expected` may be known more precisely.
    """
    excess = expected - count if excess is None else excess
    log_expected = np.log(expected) if log_expected is None else log_expected
    relative = np.divide(excess, count)
    # The series avoids the cancellation in r - log(1 + r).
    series = relative**2 * (1 / 2 - relative * (1 / 3 - relative * (1 / 4 - relative / 5)))
    near = count * np.where(np.abs(relative) < 1e-3, series, relative - np.log1p(relative))
    far = excess + np.where(count > 0, count * (np.log(count) - log_expected), 0)
    return np.where(np.abs(relative) < 0.9, near, np.where(expected == np.inf, np.inf, far))


def log_poisson(count: Values, mean: Values) -> Values:
    """The Poisson log mass, for any real count >= 0."""
    return -factorial_remainder(count) - deviance(count, mean)


def binomial_deviance(successes: Values, failures: Values, p: Values, q: Values = None) -> Values:
    """How far the binomial log-likelihood at p is below its maximum; q is 1 - p, if known."""
    q = 1 - p if q is None else q
    n = successes + failures
    excess = failures * p - successes * q
    return deviance(successes, n * p, excess) + deviance(failures, n * q, -excess)


def log_binomial_peak(successes: Values, failures: Values) -> Values:
    """The binomial log mass at the p that makes it largest."""
    return (
        factorial_remainder(successes + failures)
        - factorial_remainder(successes)
        - factorial_remainder(failures)
    )


def _log_beta_peak(a: Values, b: Values) -> Values:
    return np.log(a) + np.log(b) - np.log(a + b) + log_binomial_peak(a, b)


def log_beta_front(a: Values, b: Values, p: Values, q: Values = None) -> Values:
    """log(p^a (1 - p)^b / B(a, b))."""
    return _log_beta_peak(a, b) - binomial_deviance(a, b, p, q)


def log_beta_evidence(successes: Values, failures: Values, a: Values, b: Values) -> Values:
    """log E[likelihood / its maximum] under Beta(a, b), from Bayes' rule at the posterior mean."""
    total = a + b + successes + failures
    log_p, log_q = np.log(a + successes) - np.log(total), np.log(b + failures) - np.log(total)
    # How far the data pulls the prior's counts, found without subtracting them.
    pull = b / total * successes - a / total * failures

    def misfit(first: Values, second: Values, excess: Values) -> Values:
        log_n = np.log(first + second)
        return deviance(first, first + excess, excess, log_n + log_p) + deviance(
            second, second - excess, -excess, log_n + log_q
        )

    heights = _log_beta_peak(a, b) - _log_beta_peak(a + successes, b + failures)
    return heights - misfit(a, b, pull) - misfit(successes, failures, -pull)


def _log_growth(start: Values, steps: Values) -> Values:
    """log((start + steps) / start), even where that ratio overflows."""
    ratio = steps / start
    return np.where(ratio < 1e300, np.log1p(ratio), np.log(steps) - np.log(start))


@np.errstate(all="ignore")
def log_rising(a: ArrayLike, k: ArrayLike) -> Values:
    """log(Gamma(a + k) / Gamma(a)), the log of a (a + 1) ... (a + k - 1), for a > 0 and k >= 0.

    >>> round(log_rising(1e20, 2), 6)
    92.103404
    """
    start, steps = map(floats, aligned(a=a, k=k))
    growth = _log_growth(start, steps)
    remainder = factorial_remainder(start + steps) - factorial_remainder(start)
    return unwrap((start - 1) * growth + steps * (np.log(start + steps) - 1) + remainder)


@np.errstate(all="ignore")
def log_multichoose(a: ArrayLike, k: ArrayLike) -> Values:
    """log(a (a + 1) ... (a + k - 1) / k!), for a > 0 and k > 0. Either may be far the larger.

    >>> round(log_multichoose(2, 1e20), 6)
    46.051702
    """
    start, steps = map(floats, aligned(a=a, k=k))
    growth = (start - 1) * _log_growth(start, steps) + steps * _log_growth(steps, start)
    return unwrap(growth + log_binomial_peak(start, steps))


@np.errstate(all="ignore")
def log_beta_binomial(k: ArrayLike, n: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Values:
    """log P(k successes in n) when the success probability is Beta(alpha, beta).

    >>> round(log_beta_binomial(7, 20, 3e14, 7e14), 4)
    -1.8063
    """
    k, n, alpha, beta = aligned(k=k, n=n, alpha=alpha, beta=beta)
    successes = floats(k)
    failures = floats(n) - successes
    evidence = log_beta_evidence(successes, failures, floats(alpha), floats(beta))
    logs = log_binomial_peak(successes, failures) + evidence
    return unwrap(np.where((successes < 0) | (failures < 0), -np.inf, logs))


def _continued_fraction(first: Array, term: Callable[[int], tuple[Values, Values]]) -> Array:
    """first + a1 / (b1 + a2 / (b2 + ...)) by Lentz's method, where term(j) is (aj, bj)."""
    value, upper, lower = first, first, np.zeros_like(first)
    settled = np.zeros(first.shape, dtype=bool)
    for j in range(1, 20_000, 2):
        before = value
        for numerator, denominator in (term(j), term(j + 1)):
            lower = 1 / (denominator + numerator * lower)
            upper = denominator + numerator / upper
            value = np.where(settled, value, value * upper * lower)
        # A value far below its first term has lost that many digits, and can settle no further.
        settled |= ~(np.abs(value - before) > 1e-14 * np.maximum(np.abs(value), np.abs(first) / 10))
        if settled.all():
            return value
    raise AccuracyError("a tail probability did not converge")


def _log_with_far_tail(
    probability: Values, far: Values, log_far_tail: Callable[..., Array], *arguments: Values
) -> Values:
    logs = np.array(np.log(probability))
    if np.any(far):
        logs[far] = log_far_tail(*(np.broadcast_to(floats(v), logs.shape)[far] for v in arguments))
    return logs


def _far_beta(a: Array, b: Array, p: Array, q: Array) -> Array:
    # The even part of the usual fraction, written in q so that p next to 1 cancels nothing.
    gap = a * q - b * p + 1

    def term(m: int) -> tuple[Values, Values]:
        odd = a + 2 * m - 1
        numerator = (a + m - 1) / odd * ((a + b + m - 1) / odd) * m * (b - m) * p * p
        return numerator, m + m * (b - m) * p / odd + (a + m) / (odd + 2) * (gap + m * (1 + q))

    return floats(log_beta_front(a, b, p, q) - np.log(_continued_fraction(a / (a + 1) * gap, term)))


def _beta_skew(a: Values, b: Values) -> tuple[Values, Values]:
    """The sd of (a + b) Beta(a, b), and a sixth of its skewness, for large a and b."""
    sd = np.sqrt(a / (a + b) * b)
    return sd, sd * (1 / a - 1 / b) / 3


@np.errstate(all="ignore")
def beta_score(a: Values, b: Values, excess: Values) -> Values:
    """The normal score of (a + excess) / (a + b) under a large Beta(a, b).

    This is Barndorff-Nielsen's r*, whose error is about min(a, b)^-1.5 / 100.
    """
    sd, skew = _beta_skew(a, b)
    excess = np.clip(excess, -a / 2, b / 2)  # Further out, the tail is 0 in floating point.
    fall = deviance(a, a + excess, excess) + deviance(b, b - excess, -excess)
    root, linear = np.sign(excess) * np.sqrt(2 * fall), excess / sd
    # In the middle the two nearly agree, and the log of their ratio comes from its series.
    series = skew + linear * (skew**2 / 2 - (1 / a + 1 / b - 1 / (a + b)) / 12)
    return root + np.where(np.abs(linear) < 0.1, series, np.log(linear / root) / root)


def beta_quantile(a: Values, b: Values, q: Values, *, upper: bool) -> Values:
    """It can fail, as scipy's does, in tails below 1e-90 and by giving NaN."""
    inverse = scipy.special.betainccinv if upper else scipy.special.betaincinv
    if not is_large_beta(a, b):
        # scipy 1.17 goes astray at a parameter of exactly 1000, but not at the next float.
        return inverse(a + (a == 1000) * 1e-13, b + (b == 1000) * 1e-13, q)
    score = -scipy.special.ndtri(q) if upper else scipy.special.ndtri(q)
    sd, skew = _beta_skew(a, b)
    excess = sd * (score + skew * (score**2 - 1))
    for _ in range(3):
        excess = excess - (beta_score(a, b, excess) - score) * sd * (1 + 2 * skew * score)
    x = np.where(a < b, (a + excess) / (a + b), 1 - (b - excess) / (a + b))
    large = np.minimum(a, b) > _LARGE_BETA
    if np.all(large):
        return x
    return np.where(large, x, beta_quantile(np.where(large, 1.0, a), b, q, upper=upper))


def is_large_beta(a: Values, b: Values) -> bool:
    """Whether any has parameters at which scipy is slow and, before 1.17, loses its digits."""
    large = (a > _LARGE_BETA) & (b > _LARGE_BETA)
    return large if isinstance(large, bool) else bool(large.any())


def beta_cdf(a: Values, b: Values, p: Values, q: Values) -> Values:
    """P(Beta(a, b) <= p), given q = 1 - p too, since either may be the precise one."""
    if is_large_beta(a, b):
        large = np.minimum(a, b) > _LARGE_BETA
        others = 0.0 if np.all(large) else beta_cdf(np.where(large, 1.0, a), b, p, q)
        return np.where(large, scipy.special.ndtr(beta_score(a, b, b * p - a * q)), others)
    lower = np.array(scipy.special.betainc(a, b, p))
    # The complement is ten times slower, so it is kept for where p's rounding would show.
    coarse = np.broadcast_to((q < 1e-3) | ((q < p) & (a + b > 1e6)), lower.shape)
    if coarse.any():
        lower[coarse] = scipy.special.betaincc(
            *(np.broadcast_to(v, lower.shape)[coarse] for v in (b, a, q))
        )
    return lower


def log_beta_cdf(a: Values, b: Values, p: Values, q: Values) -> Values:
    lower = beta_cdf(a, b, p, q)
    return _log_with_far_tail(lower, (lower < TINY) & (p > 0), _far_beta, a, b, p, q)


def _far_gamma_lower(a: Array, x: Array) -> Array:
    def term(j: int) -> tuple[Values, Values]:
        return (-(a + j // 2) * x if j % 2 else j // 2 * x), a + j

    return floats(log_poisson(a, x) + np.log(a / _continued_fraction(a, term)))


def _far_gamma_upper(a: Array, x: Array) -> Array:
    fraction = _continued_fraction(x - a + 1, lambda j: (j * (a - j), x - a + 2 * j + 1))
    return floats(log_poisson(a, x) + np.log(a) - np.log(fraction))


def _beyond_scipy(a: Values, x: Values) -> Values:
    """Where scipy's series for the lower incomplete gamma function stops before it converges."""
    return (a > 1e5) & (x > 0) & (x < a - 4 * np.sqrt(a))


def log_gamma_cdf(a: Values, x: Values) -> Values:
    lower = scipy.special.gammainc(a, x)
    far = ((lower < TINY) & (x > 0)) | _beyond_scipy(a, x)
    return _log_with_far_tail(lower, far, _far_gamma_lower, a, x)


def log_gamma_sf(a: Values, x: Values) -> Values:
    upper = scipy.special.gammaincc(a, x)
    if np.any(_beyond_scipy(a, x)):
        upper = np.where(_beyond_scipy(a, x), -np.expm1(log_gamma_cdf(a, x)), upper)
    return _log_with_far_tail(upper, (upper < TINY) & (x < np.inf), _far_gamma_upper, a, x)


def large_gamma_quantile(a: Values, score: Values) -> Values:
    """The quantile over the mean, at this normal score, for a shape above 1e5 (Temme, 1992)."""

    def series(x: Values, *coefficients: float) -> Values:
        return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))

    eta = score / a**0.5
    first = series(eta, -1 / 3, 1 / 36, 1 / 1620, -7 / 6480, 5 / 18144, -11 / 382725)
    eta += (first + series(eta, -7 / 405, -7 / 2592, 533 / 204120) / a) / a
    late = series(eta, -1 / 270, 1 / 4320, 1 / 17010, -139 / 5443200, 1 / 204120)
    return 1 + eta * series(eta, 1, 1 / 3, 1 / 36, late)


def gamma_quantile(a: Values, q: Values, *, upper: bool) -> Values:
    x = scipy.special.gammainccinv(a, q) if upper else scipy.special.gammaincinv(a, q)
    if isinstance(a, float) and a <= 1e5:
        return x
    if np.any(doubtful := _beyond_scipy(a, x)):
        score = -scipy.special.ndtri(q) if upper else scipy.special.ndtri(q)
        return np.where(doubtful, a * large_gamma_quantile(a, score), x)
    return x


def _small_gamma_entropy(a: Values) -> Values:
    return a + scipy.special.gammaln(a) + (1 - a) * scipy.special.digamma(a)


def _large_gamma_entropy(a: Values) -> Values:
    x = 1 / a
    series = x * (1 / 3 + x * (1 / 12 + x * (1 / 90 - x * (1 / 120 + x * (1 / 210 - x / 252)))))
    return (LOG_2PI + 1 + np.log(a)) / 2 - series


def gamma_entropy(shape: Values) -> Values:
    """The entropy of Gamma(shape, rate=1). The usual formula cancels for a large shape."""
    if isinstance(shape, float):
        return _small_gamma_entropy(shape) if shape < 60 else _large_gamma_entropy(shape)
    small, large = np.minimum(shape, 60.0), np.maximum(shape, 60.0)
    return np.where(small < 60, _small_gamma_entropy(small), _large_gamma_entropy(large))


def beta_entropy(a: Values, b: Values) -> Values:
    """The entropy of Beta(a, b), which is one Gamma's share of a sum of two."""
    return gamma_entropy(a) + gamma_entropy(b) - gamma_entropy(a + b) - scipy.special.digamma(a + b)
