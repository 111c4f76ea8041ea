"""Exercises on groups of counts that have closed-form answers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import special

import priorkit as pk


def _players(rng: np.random.Generator, newcomers: int = 0) -> Iterator[pk.Inputs]:
    for size in (3, 4, 6, 8):
        at_bats = rng.integers(5, 500, size)
        at_bats[:newcomers] = 0
        yield {
            "hits": rng.binomial(at_bats, rng.uniform(0.15, 0.38, size)),
            "at_bats": at_bats,
            "alpha": rng.integers(20, 90),
            "beta": rng.integers(150, 260),
        }


def _with_a_newcomer(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _players(rng, newcomers=1)


def _beta_alone_below(hits: pk.Array, at_bats: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your denominator adds only `beta` to the at-bats. The prior contributes imaginary hits and
    imaginary outs, and both kinds count as at-bats."""
    return (alpha + hits) / (beta + at_bats)


def _at_bats_as_outs(hits: pk.Array, at_bats: pk.Array, alpha: float, beta: float) -> pk.Array:
    """You have updated `beta` by all the at-bats, so each hit also counts as an out. Only the
    failures are added to `beta`."""
    return (alpha + hits) / (alpha + hits + beta + at_bats)


def _takes_the_mode(hits: pk.Array, at_bats: pk.Array, alpha: float, beta: float) -> pk.Array:
    """That is each posterior's mode. The exercise asks for its mean, which takes nothing off the
    pseudo-counts."""
    return (alpha + hits - 1) / (alpha + beta + at_bats - 2)


def _divides_by_no_at_bats(
    hits: pk.Array, at_bats: pk.Array, alpha: float, beta: float
) -> pk.Array:
    """The formula is right, but a player with no at-bats has a raw average of 0/0, and a weight of
    0 does not cancel that. Rearrange so that you never divide by the at-bats alone."""
    weight = at_bats / (alpha + beta + at_bats)
    return weight * (hits / at_bats) + (1 - weight) * alpha / (alpha + beta)


@pk.exercise(
    title="Borrowing strength",
    points=2,
    example={"hits": np.array([4, 150]), "at_bats": np.array([10, 500]), "alpha": 50, "beta": 150},
    cases=[
        pk.Cases("players with a record", _players, share=4),
        pk.Cases("a player with no at-bats", _with_a_newcomer),
    ],
    hints=[
        "Once `alpha` and `beta` are fixed the players are independent. What is one player's "
        "posterior?",
        "Hits add to `alpha` and outs add to `beta`. The mean of Beta(a, b) is a / (a + b).",
    ],
    misconceptions=[_beta_alone_below, _at_bats_as_outs, _takes_the_mode, _divides_by_no_at_bats],
    curve=pk.Curve(
        "hits",
        np.arange(41),
        xlabel="hits in 40 at-bats",
        ylabel="posterior mean",
        fixed={"at_bats": np.full(41, 40)},
        at_once=True,
    ),
)
def shrunken_averages(hits: pk.Array, at_bats: pk.Array, alpha: float, beta: float) -> pk.Array:
    r"""Baseball player $i$ has had $n_i$ tries (*at-bats*) and $X_i$ successes (*hits*), with
    $X_i \sim \mathrm{Binomial}(n_i, \theta_i)$. Across the league, the abilities $\theta_i$ are
    independent draws from $\mathrm{Beta}(\alpha, \beta)$.

    `hits` and `at_bats` are integer numpy arrays with one entry per player; `alpha` and `beta`
    are positive numbers. Return an array of the posterior means $E[\theta_i \mid X_i]$.

    *Edge case:* a player may have no at-bats yet.
    """
    # The posterior is Beta(alpha + hits, beta + at_bats - hits).
    return (alpha + hits) / (alpha + beta + at_bats)


def _full_tables(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for length in (3, 4, 6, 7):
        falls = np.cumprod(rng.uniform(0.2, 0.6, length))
        yield {"frequencies": (2 + 20_000 * falls).astype(int)}


def _tables_with_a_gap(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for length in (5, 6, 8):
        frequencies = np.sort(rng.integers(1, 400, length))[::-1].copy()
        frequencies[rng.integers(2, length - 1)] = 0
        yield {"frequencies": frequencies}


def _ratio_alone(frequencies: pk.Array) -> pk.Array:
    """That is only the ratio of neighbouring frequencies. When you rewrite theta times the Poisson
    mass at x as a mass at x + 1, the factorials leave a factor behind."""
    return frequencies[1:] / np.where(frequencies > 0, frequencies, np.nan)[:-1]


def _multiplies_by_x(frequencies: pk.Array) -> pk.Array:
    """Your factor is one too small, so customers with no claims get a rate of exactly 0. Compare
    x! with (x + 1)! again."""
    x = np.arange(len(frequencies) - 1)
    return x * frequencies[1:] / np.where(frequencies > 0, frequencies, np.nan)[:-1]


def _divides_by_zero(frequencies: pk.Array) -> pk.Array:
    """The formula is right, but where nobody made x claims you divide by zero and report an
    infinite rate. The statement asks for `np.nan` there."""
    return np.arange(1, len(frequencies)) * frequencies[1:] / frequencies[:-1]


@pk.exercise(
    title="Bayes without a prior",
    points=3,
    example={"frequencies": np.array([800, 160, 30, 10])},
    cases=[
        pk.Cases("full tables", _full_tables, share=4),
        pk.Cases("a count that nobody had", _tables_with_a_gap),
    ],
    hints=[
        "Write the posterior mean as a ratio of two integrals over the unknown prior. The one "
        "below is f(x).",
        "In the one above, theta * theta**x / x! is a multiple of theta**(x + 1) / (x + 1)!, so "
        "that integral is a multiple of f(x + 1).",
        "The total number of customers cancels. `frequencies[1:]` and `frequencies[:-1]` line up "
        "each count with the next.",
    ],
    misconceptions=[_ratio_alone, _multiplies_by_x, _divides_by_zero],
)
def robbins_estimates(frequencies: pk.Array) -> pk.Array:
    r"""Each customer of an insurer makes $X \sim \mathrm{Poisson}(\theta)$ claims in a year. The
    rates $\theta$ vary between customers by a distribution that nobody knows. Let $f(x)$ be the
    marginal probability that a random customer makes $x$ claims.

    Express $E[\theta \mid X = x]$ through $f$ alone, and estimate $f$ by the observed shares.

    `frequencies` is an integer numpy array: `frequencies[x]` customers made exactly $x$ claims,
    for $x = 0, \dots, m$. Return an array of the $m$ estimates for $x = 0, \dots, m - 1$.

    *Edge case:* if nobody made $x$ claims, the estimate for that $x$ is `np.nan`.
    """
    # E[theta | x] = (x + 1) f(x + 1) / f(x), and the number of customers cancels.
    x = np.arange(len(frequencies) - 1)
    at_x = np.where(frequencies[:-1] > 0, frequencies[:-1], np.nan)
    return (x + 1) * frequencies[1:] / at_x


def _groups(rng: np.random.Generator, fewest: int, most: int) -> Iterator[pk.Inputs]:
    for size in (2, 3, 5, 8):
        trials = rng.integers(fewest, most, size)
        yield {
            "successes": np.round(trials * rng.uniform(0.25, 0.7, size)).astype(int),
            "trials": trials,
            "alpha": round(rng.uniform(2.5, 9), 1),
            "beta": round(rng.uniform(2.5, 9), 1),
        }


def _small_groups(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _groups(rng, 6, 40)


def _large_groups(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _groups(rng, 3_000, 20_000)


def _no_coefficient(successes: pk.Array, trials: pk.Array, alpha: float, beta: float) -> float:
    """That is the probability of one particular order of successes and failures. It would do for
    fitting, but the probability of the counts includes the binomial coefficients."""
    updated = special.betaln(alpha + successes, beta + trials - successes)
    return float(np.sum(updated - special.betaln(alpha, beta)))


def _prior_not_normalised(
    successes: pk.Array, trials: pk.Array, alpha: float, beta: float
) -> float:
    """The prior's normalising constant is missing. It depends on `alpha` and `beta`, so here it
    cannot be dropped, and every group brings its own copy of it."""
    failures = trials - successes
    ways = -np.log(trials + 1) - special.betaln(successes + 1, failures + 1)
    return float(np.sum(ways + special.betaln(alpha + successes, beta + failures)))


def _normalised_once(successes: pk.Array, trials: pk.Array, alpha: float, beta: float) -> float:
    """You divide by the prior's normalising constant once. Each group has its own theta, and so
    its own integral and its own copy of that constant."""
    failures = trials - successes
    ways = -np.log(trials + 1) - special.betaln(successes + 1, failures + 1)
    updated = special.betaln(alpha + successes, beta + failures)
    return float(np.sum(ways + updated) - special.betaln(alpha, beta))


def _plugs_in_the_mean(successes: pk.Array, trials: pk.Array, alpha: float, beta: float) -> float:
    """You have set every theta to the prior mean, which leaves no room for the groups to differ.
    Average the binomial probability over the prior instead."""
    failures, mean = trials - successes, alpha / (alpha + beta)
    ways = -np.log(trials + 1) - special.betaln(successes + 1, failures + 1)
    return float(np.sum(ways + successes * np.log(mean) + failures * np.log1p(-mean)))


def _takes_the_log_last(successes: pk.Array, trials: pk.Array, alpha: float, beta: float) -> float:
    """The formula is right, but with thousands of trials one factor overflows and another
    underflows before you take the log. Compute the log of each factor directly, and add."""
    updated = special.beta(alpha + successes, beta + trials - successes)
    chances = special.comb(trials, successes) * updated / special.beta(alpha, beta)
    return float(np.sum(np.log(chances)))


@pk.exercise(
    title="The likelihood of a prior",
    points=4,
    example={"successes": np.array([3, 9]), "trials": np.array([10, 12]), "alpha": 2, "beta": 3},
    cases=[
        pk.Cases("small groups", _small_groups, share=3),
        pk.Cases("thousands of trials", _large_groups),
    ],
    hints=[
        "For one group, multiply the binomial probability by the Beta density and integrate over "
        "theta. The integrand is another Beta density without its constant.",
        "The integral of t**(a - 1) * (1 - t)**(b - 1) over (0, 1) is B(a, b). The groups are "
        "independent, so their logs add.",
        "`special.betaln` and `special.gammaln` give the logs directly, and log n! is "
        "`special.gammaln(n + 1)`.",
    ],
    misconceptions=[
        _no_coefficient,
        _prior_not_normalised,
        _normalised_once,
        _plugs_in_the_mean,
        _takes_the_log_last,
    ],
    curve=pk.Curve("alpha", np.linspace(0.5, 12, 24), "alpha", "log marginal likelihood"),
)
def beta_binomial_log_marginal(
    successes: pk.Array, trials: pk.Array, alpha: float, beta: float
) -> float:
    r"""Group $i$ has its own $\theta_i \sim \mathrm{Beta}(\alpha, \beta)$ and then
    $X_i \sim \mathrm{Binomial}(n_i, \theta_i)$, independently of the other groups. With the
    $\theta_i$ integrated out, the probability of the counts is a likelihood for the prior itself.

    `successes` ($x_i$) and `trials` ($n_i$) are integer numpy arrays with one entry per group;
    `alpha` and `beta` are positive numbers. Return one number, the natural logarithm
    $\log P(X_1 = x_1, \dots, X_m = x_m \mid \alpha, \beta)$, with every constant included.

    *Edge case:* a group may have 20,000 trials, where factorials overflow and Beta functions
    underflow.
    """
    failures = trials - successes
    log_ways = (
        special.gammaln(trials + 1) - special.gammaln(successes + 1) - special.gammaln(failures + 1)
    )
    log_integral = special.betaln(alpha + successes, beta + failures) - special.betaln(alpha, beta)
    return float(np.sum(log_ways + log_integral))
