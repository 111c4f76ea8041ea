"""Simulated problems in two and three parameters, each judged by a route of its own.

    python -m tests.bayes.several.problems 500 --first-seed 1000000

The judges are closed forms, changes of variable of known laws, and dense Gauss-Legendre grids.
"""

import argparse
import collections
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import integrate, special, stats

import priorkit as pk
from tests.bayes.several.grids import LOGS, SAME, gauss, on_grid

LINE, POSITIVE, UNIT = (-np.inf, np.inf), (0, np.inf), (0, 1)
TOLERANCE = 1e-6


@dataclass
class Problem:
    solve: Callable
    # For each parameter that the judge knows: its mean, its sd and its distribution function.
    truths: dict | None = None
    log_marginal: tuple[Callable, float] | None = None


def written(function, rng, count):
    """The same function as terms, as a total, or in a way that cannot take arrays."""
    style = rng.integers(6 if count == 2 else 4)
    if style == 5:
        return lambda theta, *data: float(np.sum(function([float(t) for t in theta], *data)))
    return (lambda theta, *data: np.sum(function(theta, *data))) if style % 2 else function


def of_law(law):
    return law.mean(), law.std(), law.cdf


def density(function, truths, ranges, rng):
    """The problem with its parameters shuffled."""
    order = rng.permutation(len(ranges))
    back = np.argsort(order)
    shuffled = written(lambda theta: function([theta[i] for i in back]), rng, len(ranges))
    support = [ranges[i] for i in order]
    return Problem(lambda: pk.from_logpdf(shuffled, support), {back[i]: truths[i] for i in truths})


def update(prior, function, ranges, data, truths, rng, log_marginal=None):
    model = pk.CustomModel(written(function, rng, len(ranges)), ranges)
    evidence = log_marginal and (lambda: prior.log_marginal(model, data), log_marginal)
    return Problem(lambda: prior.update(model, data), truths, evidence)


def elliptical(rng):
    """A normal or a t, at any scale and as thin as 1 in 100,000."""
    count, df = rng.choice([2, 3]), rng.choice([1, 2, 3.5, 6, 30, np.inf, np.inf])
    df = max(df, 6) if count == 3 else df
    scales = 10 ** rng.uniform(-4, 4, count)
    centre = scales * rng.normal(size=count) * 10 ** rng.uniform(0, 3)
    turn = np.linalg.qr(rng.normal(size=(count, count)))[0]
    frame = (
        scales[:, None] * turn * 10 ** -np.append(0, rng.uniform(0, 5 if df > 6 else 2, count - 1))
    )
    inverse, spreads = np.linalg.inv(frame), np.linalg.norm(frame, axis=1)

    def log_density(theta):
        gaps = [t - c for t, c in zip(theta, centre, strict=True)]
        square = sum(sum(a * g for a, g in zip(row, gaps, strict=True)) ** 2 for row in inverse)
        return -square / 2 if df == np.inf else -(df + count) / 2 * np.log1p(square / df)

    truths = {i: of_law(stats.t(df, centre[i], spreads[i])) for i in range(count)}
    if df == 1:
        truths = {i: (np.nan, np.inf, truth[2]) for i, truth in truths.items()}
    return density(log_density, truths, [LINE] * count, rng)


def warped(rng, bend, flare, width):
    """y is normal around bend * x^2, with an sd of width * exp(flare * x); x is standard normal."""
    shift, scale = rng.normal(size=2) * 5, 10 ** rng.uniform(-2, 2, 2)
    third = rng.random() < 0.15

    def log_density(theta):
        x, y = ((theta[i] - shift[i]) / scale[i] for i in (0, 1))
        logs = (
            -(x**2) / 2 - ((y - bend * x**2) / width) ** 2 * np.exp(-2 * flare * x) / 2 - flare * x
        )
        return logs - (theta[2] - x) ** 2 / 2 if third else logs

    def below(x, y):
        return stats.norm._pdf(x) * special.ndtr((y - bend * x * x) / width * math.exp(-flare * x))

    def cdf(value):
        y = (value - shift[1]) / scale[1]
        root = math.sqrt(max(y / bend, 0)) if bend else 0
        near = root + np.outer([-1, 1], np.geomspace(width / 30, 9, 12)).ravel()
        options = {"points": [*near, *-near], "limit": 500, "epsabs": 1e-11, "epsrel": 1e-11}
        return integrate.quad(below, -12, 12, args=(y,), **options)[0]

    sd = math.sqrt(2 * bend**2 + width**2 * math.exp(2 * flare**2))
    truths = {
        0: of_law(stats.norm(shift[0], scale[0])),
        1: (shift[1] + scale[1] * bend, scale[1] * sd, cdf),
    }
    if third:
        truths[2] = of_law(stats.norm(0, math.sqrt(2)))
    return density(log_density, truths, [LINE] * len(truths), rng)


def ridge(rng):
    return warped(rng, rng.uniform(0.2, 2), 0, 10 ** rng.uniform(-4, 0))


def funnel(rng):
    return warped(rng, 0, rng.uniform(0.3, 1.6), 1)


def humps(rng):
    """Up to four normal humps of unlike sizes, as far as 60 sd apart."""
    count, parts, unit = rng.choice([2, 2, 3]), rng.integers(2, 5), 10 ** rng.uniform(-1, 1)
    centres = unit * rng.normal(size=(parts, count)) * rng.uniform(2, 20)
    sds, weights = (
        unit * 10 ** rng.uniform(-0.4, 0.2, (parts, count)),
        rng.dirichlet(np.ones(parts)),
    )

    def log_density(theta):
        total = -np.inf
        for centre, sd, weight in zip(centres, sds, weights, strict=True):
            square = sum(((theta[i] - centre[i]) / sd[i]) ** 2 for i in range(count))
            total = np.logaddexp(total, np.log(weight / sd.prod()) - square / 2)
        return total

    means = weights @ centres
    spreads = np.sqrt(weights @ (sds**2 + (centres - means) ** 2))
    truths = {
        i: (
            means[i],
            spreads[i],
            lambda x, i=i: weights @ special.ndtr((x - centres[:, i]) / sds[:, i]),
        )
        for i in range(count)
    }
    return density(log_density, truths, [LINE] * count, rng)


def mean_and_sd(rng):
    """Under 1 / sd, with so few observations that moments, or the posterior, may not exist."""
    size, scale = rng.choice([1, 2, 3, 4, 6, 20, 500]), 10 ** rng.uniform(-4, 4)
    data, truths = scale * (rng.normal(size=size) + rng.normal() * 10 ** rng.uniform(0, 4)), None
    if size > 1:
        df, squares = size - 1, size * data.var()
        mean, sd, cdf = of_law(stats.t(df, data.mean(), math.sqrt(squares / df / size)))
        first = math.sqrt(squares / 2) * special.poch(df / 2, -0.5) if df > 1 else np.inf
        spread = math.sqrt(squares / (df - 2) - first**2) if df > 2 else np.inf
        truths = {
            0: (mean, sd, cdf) if df > 1 else (np.nan, np.inf, cdf),
            1: (first, spread, lambda x: stats.chi2.sf(squares / x**2, df)),
        }

    def function(theta, x):
        return -np.log(theta[1]) - ((x - theta[0]) / theta[1]) ** 2 / 2

    prior = pk.Independent([pk.Flat(), pk.Gamma(0, rate=0)])
    return update(prior, function, [LINE, POSITIVE], data, truths, rng)


def bounded_errors(rng):
    """A uniform's centre and half-width, whose likelihood is zero outside a wedge."""
    size, scale = rng.choice([6, 15, 80]), 10 ** rng.uniform(-2, 2)
    data = scale * (rng.uniform(-1, 1, size) + 10 * rng.normal())
    half, middle = np.ptp(data) / 2, (data.max() + data.min()) / 2
    # The half-width is half / B, where B is Beta(size - 2, 2). The centre has two Lomax sides.
    first, second = (special.beta(size - 2 - k, 2) / special.beta(size - 2, 2) for k in (1, 2))
    side = stats.lomax(size - 2, scale=half)
    truths = {
        0: (
            middle,
            math.sqrt(side.moment(2)),
            lambda x: (1 + np.sign(x - middle) * side.cdf(abs(x - middle))) / 2,
        ),
        1: (
            half * first,
            half * math.sqrt(second - first**2),
            lambda x: stats.beta.sf(half / x, size - 2, 2),
        ),
    }

    def function(theta, x):
        return np.where(np.abs(x - theta[0]) <= theta[1], -np.log(2 * theta[1]), -np.inf)

    return update(pk.Flat(), function, [LINE, POSITIVE], data, truths, rng)


def at_a_boundary(rng):
    """Chances with few or no successes, and in half of the cases known to be in order."""
    ordered = rng.random() < 0.5
    count = 2 if ordered else rng.choice([2, 3])
    a, b = rng.choice([0.3, 0.5, 1, 2], count), rng.choice([1, 2], count)
    trials = rng.choice([3, 30, 3000], count)
    wins = rng.choice([0, 0, 1, 2], count)
    if ordered:
        trials[1] = trials[0]
    laws = [stats.beta(*shape) for shape in zip(a + wins, b + trials - wins, strict=True)]
    truths = dict(enumerate(map(of_law, laws)))
    evidence = float(np.sum(special.betaln(a + wins, b + trials - wins) - special.betaln(a, b)))
    if ordered:
        for i, other in enumerate([laws[1].sf, laws[0].cdf]):

            def below(x, power=0, law=laws[i], other=other):
                t, weights = gauss(-150, math.log(x), 600)
                return weights @ (np.exp(t * (power + 1)) * law.pdf(np.exp(t)) * other(np.exp(t)))

            mass, mean = below(1), below(1, 1) / below(1)
            truths[i] = (
                mean,
                math.sqrt(below(1, 2) / mass - mean**2),
                lambda x, f=below, m=mass: f(x) / m,
            )
        evidence += math.log(mass)

    def function(theta, _):
        logs = sum(
            special.xlogy(wins[i], theta[i]) + special.xlog1py(trials[i] - wins[i], -theta[i])
            for i in range(count)
        )
        return np.where(theta[0] < theta[1], logs, -np.inf) if ordered else logs

    return update(
        pk.Independent(pk.Beta(a, b)), function, [UNIT] * count, [0], truths, rng, evidence
    )


def label_switching(rng):
    size, share, gap = rng.choice([10, 40, 120]), rng.choice([0.5, 0.45, 0.3]), rng.uniform(0, 9)
    data = rng.normal(size=size) + gap * (rng.random(size) > share) + 4 * rng.normal()

    def function(theta, x):
        first, second = (-((x - mean) ** 2) / 2 for mean in theta)
        return np.logaddexp(math.log(share) + first, math.log1p(-share) + second)

    def log_density(x, y):
        return (
            function((x, y[:, None]), data).sum(axis=1)
            - (x**2 + y**2) / 72
            - math.log(72 * math.pi)
        )

    truths, total = on_grid(log_density, [(-60, 60)] * 2, [SAME] * 2, 48)
    prior = pk.Independent([pk.Normal(0, sd=6)] * 2)
    return update(prior, function, [LINE] * 2, data, truths, rng, total)


def logistic(rng):
    """Small samples, often separated, under flat, normal or Laplace priors."""
    size, unit, kind = rng.choice([6, 12, 60]), 10 ** rng.uniform(-3, 3), rng.integers(3)
    x = rng.normal(size=size) + rng.normal()
    y = rng.random(size) < special.expit(rng.normal() + rng.choice([1, 6]) * x)
    parts = [
        [pk.Flat(), pk.Normal(0, sd=5 / each), pk.Laplace(0, scale=2 / each)][kind]
        for each in (1, unit)
    ]
    prior, model = pk.Independent(parts), pk.LogisticRegression(x * unit, intercept=True)
    lows, highs = x[~y], x[y]
    if not kind and (
        y.all() or not y.any() or lows.max() < highs.min() or highs.max() < lows.min()
    ):
        return Problem(lambda: prior.update(model, y))

    # The cube of the grid's coordinate smooths a kink at 0, and reaches far.
    def log_density(u, v):
        a, b = u**3, v[:, None] ** 3
        own = [
            0,
            -(a**2 + b**2) / 50 - math.log(50 * math.pi),
            -(abs(a) + abs(b)) / 2 - math.log(16),
        ][kind]
        logs = special.log_expit((2 * y - 1) * (a + b * x)).sum(axis=1, keepdims=True) + own
        return logs[:, 0] + np.log(9 * u**2 * v**2)

    maps = [(lambda u, k=k: u**3 / k, lambda value, k=k: np.cbrt(value * k)) for k in (1, unit)]
    truths, total = on_grid(log_density, [(-60, 60)] * 2, maps, 40)
    evidence = (lambda: prior.log_marginal(model, y), total) if kind else None
    return Problem(lambda: prior.update(model, y), truths, evidence)


def lifetimes(rng):
    """A Weibull's or a Gamma's shape and scale, under log-normal priors."""
    size, shape, scale = (
        rng.choice([4, 20, 100]),
        10 ** rng.uniform(-0.4, 1),
        10 ** rng.uniform(-3, 3),
    )
    is_weibull = rng.random() < 0.5
    data = scale * (rng.weibull(shape, size) if is_weibull else rng.gamma(shape, size=size))

    def function(theta, x):
        k, z = theta[0], np.log(x / theta[1])
        return k * z + (
            np.log(k) - np.exp(k * z) if is_weibull else -special.gammaln(k) - np.exp(z)
        )

    def log_density(u, v):
        logs = function((math.exp(u), np.exp(v)[:, None]), data).sum(axis=1)
        return logs - u**2 / 2 - (v - math.log(scale)) ** 2 / 4.5 - math.log(3 * math.pi)

    box = [(-10, 10), (math.log(scale) - 20, math.log(scale) + 20)]
    truths, total = on_grid(log_density, box, [LOGS] * 2, 72)
    prior = pk.Independent([pk.LogNormal(0, sigma=1), pk.LogNormal(math.log(scale), sigma=1.5)])
    return update(prior, function, [POSITIVE] * 2, data, truths, rng, total)


def improper(rng):
    """A flat ridge, a plateau far below the peak, or a funnel with no end."""
    kind, data = rng.integers(3), rng.normal(size=rng.choice([5, 40])) + rng.uniform(0, 6)
    weight = rng.uniform(0.3, 3)
    if kind == 2:
        prior = pk.Independent([pk.Flat(), pk.Gamma(0, rate=0)])

        def groups(theta, x):
            return (
                -np.log(1 + theta[1] ** 2) / 2 - (3 * x - theta[0]) ** 2 / (1 + theta[1] ** 2) / 2
            )

        return update(prior, groups, [LINE, POSITIVE], data, None, rng)

    def function(theta, x):
        if kind:
            return np.logaddexp(-((x - theta[0]) ** 2) / 2, -((x - theta[1]) ** 2) / 2)
        return -((x - theta[0] - weight * theta[1]) ** 2) / 2

    return update(pk.Flat(), function, [LINE] * 2, data, None, rng)


KINDS = [
    elliptical, ridge, funnel, humps, mean_and_sd, bounded_errors, at_a_boundary, label_switching,
    logistic, lifetimes, improper,
]  # fmt: skip


def faults(problem):
    """What is wrong with priorkit's answer. A refusal is raised."""
    try:
        result = problem.solve()
        means, sds = result._mean(), result.std()
    except pk.ImproperError:
        return [] if problem.truths is None else ["called improper"]
    if problem.truths is None:
        return ["not called improper"]
    errors = {}
    for index, (mean, sd, cdf) in problem.truths.items():
        part = result.marginal(int(index))
        unit = sd if np.isfinite(sd) else np.ptp(part.interval(0.9))
        for name, found, true in (("mean", means[index], mean), ("sd", sds[index], sd)):
            is_same = found == true or (np.isnan(found) and np.isnan(true))
            errors[f"{name} {index}"] = 0 if is_same else abs(found - true) / unit
        for level in (0.025, 0.6):
            x = part.ppf(level)
            # Between two humps a quantile is ill-defined, so the probability is judged instead.
            errors[f"quantile {level} of {index}"] = abs(cdf(x) - level) / max(
                part.pdf(x) * unit, 0.05
            )
    if problem.log_marginal:
        errors["log marginal"] = abs(problem.log_marginal[0]() - problem.log_marginal[1])
    return [f"{name} off by {error:.1e}" for name, error in errors.items() if not error < TOLERANCE]


@np.errstate(all="ignore")
def verdict(seed):
    """The kind of problem, then "right", "refused" or "wrong", and any details."""
    kind = KINDS[seed % len(KINDS)]
    try:
        found = faults(kind(np.random.default_rng(seed)))
    except pk.AccuracyError as error:
        return kind.__name__, "refused", str(error)
    return kind.__name__, "wrong" if found else "right", ", ".join(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    options, counts = parser.parse_args(), collections.Counter()
    for seed in range(options.first_seed, options.first_seed + options.count):
        start = time.process_time()
        kind, outcome, details = verdict(seed)
        counts[outcome] += 1
        seconds = time.process_time() - start
        print(seed, kind, outcome, f"{seconds:.1f} s", details[:170], flush=True)
    print(dict(counts))
    return counts["wrong"] > 0


if __name__ == "__main__":
    raise SystemExit(main())
