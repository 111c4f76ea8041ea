"""Exercises on flat priors in many dimensions."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _noise(rng: Generator) -> float:
    return round(rng.uniform(1.2, 3), 1)


def _unit_noise(rng: Generator) -> Iterator[pk.Inputs]:
    for d in (2, 5, int(rng.integers(8, 30))):
        yield {"mu": rng.uniform(0.5, 3, d).round(1) * rng.choice([-1, 1], d), "sd": 1.0}


def _other_noise(rng: Generator) -> Iterator[pk.Inputs]:
    yield {"mu": np.zeros(rng.integers(3, 12)), "sd": _noise(rng)}
    for d in (1, 4):
        yield {"mu": rng.uniform(0.5, 3, d).round(1), "sd": _noise(rng)}


def _squares_the_posterior_mean(mu: pk.Array, sd: float) -> tuple[float, float]:
    """That is the error of |X|^2, the squared length of the posterior mean. The posterior mean
    of the squared length is larger: each coordinate adds its posterior variance."""
    bias = len(mu) * sd**2
    return bias, bias**2 + 2 * len(mu) * sd**4 + 4 * sd**2 * float(mu @ mu)


def _uses_the_central_variance(mu: pk.Array, sd: float) -> tuple[float, float]:
    """Your variance is right only at mu = 0. Expand (mu + noise)^2: the cross term has a variance
    of its own, which grows with mu."""
    bias = 2 * len(mu) * sd**2
    return bias, bias**2 + 2 * len(mu) * sd**4


def _leaves_out_the_bias(mu: pk.Array, sd: float) -> tuple[float, float]:
    """Your second number is the variance. The mean squared error also pays for the bias."""
    return 2 * len(mu) * sd**2, 2 * len(mu) * sd**4 + 4 * sd**2 * float(mu @ mu)


def _assumes_unit_noise(mu: pk.Array, sd: float) -> tuple[float, float]:
    """That is the answer for `sd = 1`. Both the posterior's spread and the sampling noise depend
    on `sd`."""
    bias = 2 * len(mu)
    return bias, bias**2 + 2 * len(mu) + 4 * float(mu @ mu)


@pk.exercise(
    title="What a flat prior costs in many dimensions",
    points=3,
    example={"mu": np.array([2.0, 0.0, -1.0]), "sd": 1.0},
    cases=[
        pk.Cases("unit noise", _unit_noise, share=2),
        pk.Cases(
            "any level of noise",
            _other_noise,
            advice=(
                "It passes when sd is 1, so check the units of each term: the bias is a squared "
                "length, and the mean squared error a length to the fourth power."
            ),
        ),
    ],
    hints=[
        "Given X, each mu_i is N(X_i, sd^2). Use E[Y^2] = (E Y)^2 + Var Y to find the estimator, "
        "then use it again, with mu fixed, to find the estimator's mean.",
        "Write X_i = mu_i + sd * Z_i and square it. Z_i and Z_i^2 are uncorrelated, and the "
        "variance of Z_i^2 is 2.",
        "The mean squared error is the variance plus the square of the bias.",
    ],
    misconceptions=[
        _squares_the_posterior_mean,
        _uses_the_central_variance,
        _leaves_out_the_bias,
        _assumes_unit_noise,
    ],
    curve=pk.Curve("sd", np.linspace(0.2, 2, 19), "noise sd", "mean squared error", pick=1),
)
def squared_length_error(mu: pk.Array, sd: float) -> tuple[float, float]:
    r"""You observe $X \sim N_d(\mu, \sigma^2 I)$, with $\sigma$ = `sd` known, and want the squared
    length $\|\mu\|^2 = \sum_i \mu_i^2$. You put a flat prior on $\mu$ and report the posterior mean
    $\delta(X) = E\big[\|\mu\|^2 \mid X\big]$.

    Judge that rule as a frequentist would, with the truth fixed at the array `mu` of length $d$.
    Return `(bias, mse)`, where the bias is $E_\mu[\delta(X)] - \|\mu\|^2$ and the mean squared
    error is $E_\mu\big[(\delta(X) - \|\mu\|^2)^2\big]$. Derive exact formulas; do not simulate.
    """
    d = len(mu)
    # The rule is |X|^2 + d sd^2, and |X|^2 already overshoots by d sd^2 on average.
    bias = 2 * d * sd**2
    variance = 2 * d * sd**4 + 4 * sd**2 * float(np.sum(mu**2))
    return bias, variance + bias**2


def _observations(rng: Generator) -> Iterator[pk.Inputs]:
    for d in (3, 4, 6, 12):
        threshold = round(rng.uniform(1.2, 2.4), 1)
        x = rng.uniform(-0.9, 0.9, d)
        x[:2] = rng.uniform([3, -6], [6, -3])
        yield {"x": rng.permutation(x).round(1), "threshold": threshold}


def _all_or_nothing(rng: Generator) -> Iterator[pk.Inputs]:
    yield {"x": rng.uniform(-3, 3, 4).round(1), "threshold": 0.0}
    for d in (1, 5):
        yield {"x": rng.uniform(-2, 2, d).round(1), "threshold": round(rng.uniform(2.1, 5), 1)}


def _counts_the_coordinates(x: pk.Array, threshold: float) -> tuple[float, float]:
    """Your bound has the cross term `2 * d * threshold`, and with that it is not even a bound.
    Expand one square: its cross term depends on the size of that coordinate."""
    length = np.sum(np.maximum(np.abs(x) - threshold, 0) ** 2)
    return length, float(x @ x) - 2 * len(x) * threshold + len(x) * threshold**2


def _loses_the_negative_entries(x: pk.Array, threshold: float) -> tuple[float, float]:
    """You move every entry down, so the negative ones move away from 0. Thresholding acts on
    each entry's absolute value."""
    return np.sum(np.maximum(x - threshold, 0) ** 2), np.sum((x - threshold) ** 2)


def _bounds_the_signed_entries(x: pk.Array, threshold: float) -> tuple[float, float]:
    """Your squared length is right, but your bound has lost the absolute value. Drop only the
    positive part: an entry and its negative must give the same term."""
    return np.sum(np.maximum(np.abs(x) - threshold, 0) ** 2), np.sum((x - threshold) ** 2)


def _keeps_large_entries_whole(x: pk.Array, threshold: float) -> tuple[float, float]:
    """That is hard thresholding, which keeps an entry or kills it. The soft rule also pulls the
    survivors towards 0."""
    return np.sum(x[np.abs(x) > threshold] ** 2), np.sum((np.abs(x) - threshold) ** 2)


@pk.exercise(
    title="How short is a thresholded vector?",
    points=2,
    example={"x": np.array([0.2, -0.1, 0.3, 1.5]), "threshold": 1.0},
    cases=[
        pk.Cases("sparse observations", _observations, share=3),
        pk.Cases("nothing removed, or everything", _all_or_nothing),
    ],
    hints=[
        "The sign does not affect a square, so work with `np.abs(x)`. `np.maximum(..., 0)` takes "
        "the positive part of every entry.",
        "Without the positive part, each term is (|x_i| - threshold)^2. Entries below the "
        "threshold now count too, which is why the bound is the larger number.",
    ],
    misconceptions=[
        _counts_the_coordinates,
        _loses_the_negative_entries,
        _bounds_the_signed_entries,
        _keeps_large_entries_whole,
    ],
    compare=pk.Close(atol=1e-9),
    curve=pk.Curve("threshold", np.linspace(0, 2, 41), "threshold λ", "bound", pick=1),
)
def soft_threshold_bound(x: pk.Array, threshold: float) -> tuple[float, float]:
    r"""Soft thresholding at $\lambda$ = `threshold` turns the array `x`, of length $d$, into the
    estimate $\hat\mu_i = \operatorname{sign}(x_i)\,(|x_i| - \lambda)_+$, where $u_+ = \max(u, 0)$.

    Since $(u_+)^2 \le u^2$, dropping the positive part from every term of
    $\|\hat\mu\|^2 = \sum_i \hat\mu_i^2$ gives an upper bound, which is a quadratic in $\lambda$.
    Return `(squared_length, bound)`: the value of $\|\hat\mu\|^2$, and the value of that bound.

    *Edge cases.* `threshold` may be 0, or larger than every $|x_i|$.
    """
    squared_length = np.sum(np.maximum(np.abs(x) - threshold, 0) ** 2)
    bound = np.sum(x**2) - 2 * threshold * np.sum(np.abs(x)) + len(x) * threshold**2
    return squared_length, bound


def _simulation(rng: Generator, mu: pk.Array, threshold: float) -> pk.Inputs:
    seed = pk.Rng(int(rng.integers(1000)))
    return {"mu": mu, "threshold": round(threshold, 2), "draws": 2500, "rng": seed}


def _sparse_means(rng: Generator) -> Iterator[pk.Inputs]:
    for d, signals, threshold in [(16, 2, 0.7), (20, 2, 1.0), (14, 6, 2.0)]:
        mu = np.zeros(d)
        mu[:signals] = rng.integers(4, 9, signals) * (-1) ** np.arange(signals)
        yield _simulation(rng, mu, threshold + rng.uniform(-0.1, 0.1))


def _extreme_thresholds(rng: Generator) -> Iterator[pk.Inputs]:
    yield _simulation(rng, rng.integers(-4, 5, rng.integers(8, 13)).astype(float), 0.0)
    yield _simulation(rng, rng.uniform(3, 9, 3).round(1), 50.0)


def _thresholds_hard(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    """That is the risk of hard thresholding, which keeps an entry or kills it. The soft rule
    also pulls the survivors towards 0."""
    x = mu + rng.standard_normal((draws, len(mu)))
    return float(np.sum((x * (np.abs(x) > threshold) - mu) ** 2) / draws)


def _overshoots_zero(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    """Your rule pushes small entries through 0 and out the other side. The positive part is
    there to stop them at 0."""
    x = mu + rng.standard_normal((draws, len(mu)))
    return float(np.sum((x - threshold * np.sign(x) - mu) ** 2) / draws)


def _averages_over_coordinates(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    """That is the risk per coordinate. Add the squared errors within each simulated data set,
    and average only across data sets."""
    x = mu + rng.standard_normal((draws, len(mu)))
    return float(np.mean((x - np.clip(x, -threshold, threshold) - mu) ** 2))


def _measures_from_the_data(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    """That is how far the rule moves the data. The loss is the estimate's distance from the
    truth, `mu`."""
    x = mu + rng.standard_normal((draws, len(mu)))
    return float(np.sum(np.minimum(np.abs(x), threshold) ** 2) / draws)


def _loses_the_sign(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    """Your estimates are never negative, so every negative mean is missed badly. Shrink the
    absolute value, then give each entry its sign back."""
    x = mu + rng.standard_normal((draws, len(mu)))
    return float(np.sum((np.maximum(np.abs(x) - threshold, 0) - mu) ** 2) / draws)


@pk.exercise(
    title="A risk simulation",
    points=5,
    example={
        "mu": np.array([5.0, -4.0, 0, 0, 0, 0, 0, 0, 0, 0]),
        "threshold": 1.0,
        "draws": 2500,
        "rng": pk.Rng(0),
    },
    cases=[
        pk.Cases("sparse means", _sparse_means, share=4),
        pk.Cases("no threshold, or a huge one", _extreme_thresholds),
    ],
    hints=[
        "Risk is an average over data sets, with mu held fixed. Draw them all at once, as an "
        "array with `draws` rows and one column for each coordinate.",
        "Apply the rule to the whole array with `np.sign`, `np.abs` and `np.maximum`. Each row "
        "then gives one loss. With `threshold = 0` the answer should be close to `len(mu)`.",
    ],
    misconceptions=[
        _thresholds_hard,
        _overshoots_zero,
        _averages_over_coordinates,
        _measures_from_the_data,
        _loses_the_sign,
    ],
    compare=pk.Close(rtol=0.08),
    curve=pk.Curve("threshold", np.linspace(0, 3, 13), "threshold λ", "risk"),
)
def soft_threshold_risk(mu: pk.Array, threshold: float, draws: int, rng: Generator) -> float:
    r"""Let $X \sim N_d(\mu, I)$, where $\mu$ is the array `mu`. The flat prior's posterior mean is
    $X$ itself, with risk $d$. When most of $\mu$ is zero, soft thresholding can do better:

    $$\hat\mu_i = \operatorname{sign}(X_i)\,\max(|X_i| - \lambda,\ 0),$$

    where $\lambda$ is `threshold`. Estimate its risk, $E_\mu\big[\sum_i (\hat\mu_i - \mu_i)^2\big]$,
    from `draws` simulated vectors $X$, and return that one number. Take your random numbers from
    `rng`, a `numpy.random.Generator`, in any order: the check allows for simulation error.

    *Edge cases.* `threshold` may be 0, or so large that nothing survives.
    """
    x = mu + rng.standard_normal((draws, len(mu)))  # one data set in each row
    estimates = np.sign(x) * np.maximum(np.abs(x) - threshold, 0)
    losses = np.sum((estimates - mu) ** 2, axis=1)
    return float(losses.mean())
