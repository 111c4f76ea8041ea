"""Seeded, simulated problems with the likelihoods that people write, judged by a dense grid.

    python -m tests.bayes.likelihood_problems 2000 --first-seed 1000000

The grid shares nothing with the integrator. It is told where the likelihood breaks, and how sharply
its log can bend, so it can drop a cell only when no peak fits inside.
"""

import argparse
import collections
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

import priorkit as pk

NODES, WEIGHTS = np.polynomial.legendre.leggauss(10)
# How the user wrote it: a term for each observation, a total, a total that takes only a float, or
# one of the first two with the covariate in the data and not in a closure.
STYLES = ("terms", "total", "scalar", "dict of terms", "tuple total")


@dataclass
class Problem:
    prior: pk.Distribution
    # The same prior, from scipy.
    frozen: object
    # terms(theta, x, y) is the log-likelihood of each y, whose covariate is x.
    terms: Callable
    x: np.ndarray
    y: np.ndarray
    # The ends of the grid's first cells. No cell has a jump or a kink inside.
    edges: np.ndarray
    # bend(low, high) bounds minus the second derivative of the log-likelihood in each cell.
    bend: Callable = lambda low, high: 0 * low


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sample_size(rng, least):
    return int(
        rng.choice(
            [log_uniform(rng, least, 1000), rng.uniform(least, 1000), 1000], p=[0.8, 0.15, 0.05]
        )
    )


def prior_on(rng, low, high):
    if rng.random() < 0.7:
        return pk.Uniform(low, high), stats.uniform(low, high - low)
    middle, sd = rng.uniform(low, high), (high - low) * rng.uniform(0.2, 1)
    cut = stats.truncnorm((low - middle) / sd, (high - middle) / sd, middle, sd)
    return pk.Normal(middle, sd=sd).truncate(low, high), cut


def prior_around(rng, scale):
    """A prior, and edges that hold all of its mass."""
    if rng.random() < 0.4:
        return *prior_on(rng, -3 * scale, 3 * scale), np.linspace(-3 * scale, 3 * scale, 61)
    sd = scale * log_uniform(rng, 1, 30)
    return pk.Normal(0, sd=sd), stats.norm(0, sd), np.linspace(-14 * sd, 14 * sd, 281)


def with_breaks(edges, breaks):
    return np.union1d(edges, breaks[(breaks > edges[0]) & (breaks < edges[-1])])


def times(rng, n):
    kind = rng.integers(3)
    if kind == 0:
        return np.arange(float(n))
    span = n * log_uniform(rng, 0.5, 8)
    if kind == 1:
        return np.sort(rng.uniform(0, span, n))
    # Observing seasons, whose gaps give the main peak close rivals.
    return np.sort(span / 4 * (rng.integers(4, size=n) + rng.uniform(0, 0.4, n)))


def wave(rng, t, frequency):
    """Terms for a wave of unknown frequency, its data, and bounds on two derivatives."""
    phase, w = rng.uniform(0, 2 * np.pi), 2 * np.pi * t
    signal = np.sin(frequency * w + phase)
    if rng.random() < 0.75:
        sd = log_uniform(rng, 0.1, 3)
        y = signal + sd * rng.normal(size=len(t))
        first, second = (abs(y) + 0.5) / sd**2, (abs(y) + 1) / sd**2

        def terms(f, t, y):
            return -0.5 * ((y - np.sin(2 * np.pi * f * t + phase)) / sd) ** 2
    else:
        y = rng.poisson(3 * np.exp(signal)).astype(float)
        first, second = y + 9, y + 9

        def terms(f, t, y):
            swing = np.sin(2 * np.pi * f * t + phase)
            return y * swing - 3 * np.exp(swing)

    return terms, y, first @ w, second @ w**2


def frequency(rng):
    t = times(rng, sample_size(rng, 10))
    terms, y, _, bend = wave(rng, t, rng.uniform(0.01, 0.49))
    edges = np.linspace(0, 0.5, int(2 * t[-1]) + 20)
    return Problem(*prior_on(rng, 0, 0.5), terms, t, y, edges, lambda low, high: bend + 0 * low)


def period(rng):
    t = times(rng, sample_size(rng, 10))
    low, high = rng.uniform(2, 5), log_uniform(rng, 10, 400)
    terms, y, slope, bend = wave(rng, t, 1 / log_uniform(rng, low, high))
    edges = 1 / np.linspace(1 / low, 1 / high, int(4 * t[-1] / low) + 20)
    return Problem(
        *prior_on(rng, low, high),
        lambda p, t, y: terms(1 / p, t, y),
        t,
        y,
        np.union1d(edges[1:-1], np.linspace(low, high, 20)),
        lambda start, end: bend / start**4 + 2 * slope / start**3,
    )


def change_point(rng):
    t = times(rng, sample_size(rng, 5)) + rng.choice([0, 1851])
    late = t >= rng.uniform(t[0], t[-1])
    if rng.random() < 0.5:
        step = log_uniform(rng, 0.1, 5)
        y = step * late + rng.normal(size=len(t))

        def terms(c, t, y):
            return -0.5 * (y - step * (t >= c)) ** 2
    else:
        after = 3 * log_uniform(rng, 0.2, 5)
        y = rng.poisson(np.where(late, after, 3)).astype(float)

        def terms(c, t, y):
            return np.where(t < c, y * np.log(3) - 3, y * np.log(after) - after)

    edges = with_breaks(np.linspace(t[0], t[-1], 20), t)
    return Problem(*prior_on(rng, t[0], t[-1]), terms, t, y, edges)


def near(y, reach, each):
    """The bend of a location's log-likelihood, if only data within `reach` can add to it."""
    y = np.sort(y)
    return lambda low, high: (
        each * (np.searchsorted(y, high + reach) - np.searchsorted(y, low - reach))
    )


def mixture_location(rng):
    n, scale = sample_size(rng, 5), log_uniform(rng, 0.1, 100)
    sd, share = scale * log_uniform(rng, 0.002, 1), rng.uniform(0.03, 0.6)
    centres = scale * rng.uniform(-2.5, 2.5, rng.integers(1, 4))
    y = np.where(
        rng.random(n) < share, rng.normal(rng.choice(centres, n), sd), rng.normal(0, scale, n)
    )
    # With an offset the data no longer shows where the parameter is.
    offset = rng.choice([0, 7.3 * scale])

    def terms(mu, _, y):
        narrow = np.log(share / sd) - 0.5 * ((y - offset - mu) / sd) ** 2
        return np.logaddexp(narrow, np.log((1 - share) / scale) - 0.5 * ((y - offset) / scale) ** 2)

    prior, frozen, edges = prior_around(rng, scale)
    return Problem(prior, frozen, terms, 0 * y, y + offset, edges, near(y, 14 * sd, sd**-2))


def bounded_errors(rng):
    n, scale = sample_size(rng, 2), log_uniform(rng, 0.3, 10)
    x = rng.uniform(1, 10, n) if rng.random() < 0.7 else np.ones(n)
    half = scale * log_uniform(rng, 0.1, 2)
    y = scale * rng.uniform(-2.5, 2.5) * x + rng.uniform(-half, half, n)
    prior, frozen, edges = prior_around(rng, scale)
    ends = np.array([np.max((y - half) / x), np.min((y + half) / x)])

    def terms(slope, x, y):
        return np.where(abs(y - slope * x) <= half, -np.log(2 * half), -np.inf)

    return Problem(prior, frozen, terms, x, y, with_breaks(edges, ends))


def heavy_tails(rng):
    n, scale, df = sample_size(rng, 3), log_uniform(rng, 0.1, 100), rng.choice([1, 1, 2, 4])
    width = scale * log_uniform(rng, 0.001, 1)
    centres = scale * rng.uniform(-2.5, 2.5, rng.integers(1, 4))
    y = rng.choice(centres, n) + width * rng.standard_t(df, n)
    prior, frozen, edges = prior_around(rng, scale)
    if rng.random() < 0.3:
        ladder = scale * np.geomspace(0.01, 1e6, 200)
        prior, frozen = pk.Cauchy(0, scale=scale), stats.cauchy(0, scale)
        edges = np.concatenate([-ladder[::-1], ladder])

    def terms(mu, _, y):
        return -(df + 1) / 2 * np.log1p(((y - mu) / width) ** 2 / df)

    bend = near(y, width * df**0.5, (df + 1) / df / width**2)
    return Problem(prior, frozen, terms, 0 * y, y, edges, bend)


def absolute_errors(rng):
    n, scale = sample_size(rng, 2), log_uniform(rng, 0.3, 10)
    x, width = rng.uniform(1, 10, n), scale * log_uniform(rng, 0.05, 5)
    y = scale * rng.uniform(-2.5, 2.5) * x + rng.laplace(0, width, n)
    prior, frozen, edges = prior_around(rng, scale)
    return Problem(
        prior, frozen, lambda b, x, y: -abs(y - b * x) / width, x, y, with_breaks(edges, y / x)
    )


def slope_with_outliers(rng):
    n, scale = sample_size(rng, 5), log_uniform(rng, 0.3, 10)
    x, sd, share = rng.uniform(1, 10, n), scale * log_uniform(rng, 0.01, 1), rng.uniform(0.1, 0.9)
    line = scale * rng.uniform(-2.5, 2.5) * x + rng.normal(0, sd, n)
    y = np.where(rng.random(n) < share, line, rng.uniform(-25, 25, n) * scale)

    def terms(slope, x, y):
        close = np.log(share / sd / 2.5) - 0.5 * ((y - slope * x) / sd) ** 2
        return np.logaddexp(close, np.log((1 - share) / 50 / scale))

    prior, frozen, edges = prior_around(rng, scale)
    return Problem(prior, frozen, terms, x, y, edges, near(y / x, 14 * sd, 100 / sd**2))


KINDS = (
    frequency,
    period,
    change_point,
    mixture_location,
    bounded_errors,
    heavy_tails,
    absolute_errors,
    slope_with_outliers,
)


class Grid:
    """The posterior by Gauss-Legendre sums over cells no wider than any peak."""

    def __init__(self, problem):
        self.problem = problem
        low, high = problem.edges[:-1], problem.edges[1:]
        if np.any(problem.bend(low, high)):
            at_edges = self.log_density(problem.edges)
            left, right = at_edges[:-1], at_edges[1:]
        else:
            left, right = (self.log_density(low + (high - low) * s) for s in (1e-3, 1 - 1e-3))
        top, done = -np.inf, []
        while len(low):
            top = max(top, left.max(), right.max())
            slack = problem.bend(low, high) * (high - low) ** 2 / 8
            kept = (
                np.maximum(left, right) + slack + 0.01 * np.nan_to_num(abs(left - right), posinf=0)
                > top - 75
            )
            fine = (slack < 0.15) & (abs(left - right) < 3)
            done.append(np.stack([low, high])[:, kept & fine])
            low, high, left, right = (part[kept & ~fine] for part in (low, high, left, right))
            middle = (low + high) / 2
            centre = self.log_density(middle)
            low, high = np.append(low, middle), np.append(middle, high)
            left, right = np.append(left, centre), np.append(centre, right)
        self.top, (self.low, self.high) = top, np.hstack(done)
        theta, masses = self.sums(self.low, self.high)
        self.total, self.masses = masses.sum(), masses.sum(axis=1)
        self.log_marginal = top + np.log(self.total)
        self.mean = np.sum(masses * theta) / self.total
        self.sd = np.sqrt(np.sum(masses * (theta - self.mean) ** 2) / self.total)

    def log_density(self, theta):
        problem, rows = self.problem, 1 + 16_000 // len(self.problem.y)
        pieces = (theta[start : start + rows, None] for start in range(0, len(theta), rows))
        logs = [problem.terms(piece, problem.x, problem.y).sum(axis=1) for piece in pieces]
        return np.concatenate([[], *logs]) + problem.frozen.logpdf(theta)

    def sums(self, low, high):
        half = (high - low)[:, None] / 2
        theta = low[:, None] + half * (1 + NODES)
        logs = self.log_density(theta.ravel()).reshape(theta.shape)
        return theta, half * WEIGHTS * np.exp(logs - self.top)

    def cdf(self, x):
        cut = (self.low < x) & (x < self.high)
        part = self.sums(self.low[cut], np.full(cut.sum(), x))[1].sum()
        return (self.masses[self.high <= x].sum() + part) / self.total


def as_written(problem, style):
    """The log-likelihood and the data as a user would give them."""
    terms, x, y = problem.terms, problem.x, problem.y
    return {
        "terms": (lambda theta, y: terms(theta, x, y), y),
        "total": (lambda theta, y: np.sum(terms(theta, x, y)), y),
        "scalar": (lambda theta, y: float(terms(float(theta), x, y).sum()), y),
        "dict of terms": (lambda theta, d: terms(theta, d["x"], d["y"]), {"x": x, "y": y}),
        "tuple total": (lambda theta, d: terms(theta, *d).sum(), (x, y)),
    }[style]


@np.errstate(all="ignore")
def judge(seed):
    """The kind of problem, a verdict of "right", "wrong" or "refused", and the reason for it."""
    rng = np.random.default_rng(seed)
    kind, style = KINDS[seed % len(KINDS)], STYLES[rng.integers(len(STYLES))]
    problem = kind(rng)
    function, data = as_written(problem, style)
    about = f"{style}, {len(problem.y)} observations, {problem.prior!r}"
    try:
        posterior = problem.prior.update(pk.CustomModel(function), data)
        mean, sd, (low, high) = posterior.mean(), posterior.std(), posterior.interval(0.9)
        height = posterior.logpdf(high)
        region = posterior.hdi(0.9) if seed % 10 == 0 else [(low, high)]
    except pk.BayesError as error:
        return kind.__name__, "refused", f"{about}: {error}"
    grid = Grid(problem)
    # A float cannot place a point more finely than this, in standard deviations.
    rounding = 8 * np.spacing(abs(grid.mean)) / grid.sd
    errors = {
        "mean": (mean - grid.mean) / grid.sd,
        "sd": sd / grid.sd - 1,
        "interval": abs(grid.cdf(low) - 0.05) + abs(grid.cdf(high) - 0.95),
        "density": height - grid.log_density(np.array([high]))[0] + grid.log_marginal,
        "hdi": sum(grid.cdf(end) - grid.cdf(start) for start, end in region) - 0.9,
    }
    wrong = {name: f"{e:.1e}" for name, e in errors.items() if not abs(e) < 1e-8 + rounding}
    return kind.__name__, "wrong" if wrong else "right", f"{about}: {wrong}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("count", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    verdicts, seconds = collections.Counter(), collections.Counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        start = time.process_time()
        kind, verdict, reason = judge(seed)
        verdicts[kind, verdict] += 1
        seconds[kind] += time.process_time() - start
        if verdict != "right":
            print(f"seed {seed}, {kind}: {verdict} ({reason})", flush=True)
    print(f"{'kind':<18}{'right':>8}{'wrong':>8}{'refused':>8}{'CPU s':>8}")
    for kind in seconds:
        counts = "".join(f"{verdicts[kind, v]:>8}" for v in ("right", "wrong", "refused"))
        print(f"{kind:<18}{counts}{seconds[kind]:>8.0f}")
    wrong, refused = (sum(verdicts[kind, v] for kind in seconds) for v in ("wrong", "refused"))
    return int(wrong > 0 or refused > arguments.count / 100)


if __name__ == "__main__":
    sys.exit(main())
