"""Exercises on Fisher information and Jeffreys' prior."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy import optimize, special

import priorkit as pk

_LogPmf = Callable[[float, pk.Array], pk.Array]

_SAME_SHAPE = pk.UpToConstant(tol=2e-2)


def _neighbourhood(rng: Generator, theta: float, alpha: ArrayLike, beta: ArrayLike) -> pk.Inputs:
    radius = round(rng.uniform(0.03, 0.09), 3)
    return {"theta": round(theta, 2), "radius": radius, "alpha": alpha, "beta": beta}


def _inner_coins(rng: Generator) -> Iterator[pk.Inputs]:
    yield _neighbourhood(rng, rng.uniform(0.3, 0.7), 1, 1)
    yield _neighbourhood(rng, rng.uniform(0.15, 0.4), 0.5, 0.5)
    # Priors that rise steeply across the neighbourhood show which way it leans.
    yield _neighbourhood(rng, rng.uniform(0.12, 0.2), rng.integers(3, 5), 2)
    yield _neighbourhood(rng, rng.uniform(0.8, 0.88), 1, rng.integers(3, 5))


def _certain_coins(rng: Generator) -> Iterator[pk.Inputs]:
    yield _neighbourhood(rng, 0.0, 1, rng.integers(1, 9))
    yield _neighbourhood(rng, 1.0, rng.integers(1, 9), 1)
    yield _neighbourhood(rng, float(rng.integers(2)), 2, rng.integers(1, 3))


def _reverses_the_divergence(theta: float, radius: float, alpha: float, beta: float) -> float:
    """You have the two coins the wrong way round. The divergence is not symmetric: the
    logarithms are weighted by the probabilities of the centre, `theta`."""

    def excess(t: float) -> float:
        return t * math.log(t / theta) + (1 - t) * math.log((1 - t) / (1 - theta)) - radius

    ends = [optimize.brentq(excess, theta, end) for end in (1e-15, 1 - 1e-15)]
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _uses_the_quadratic(theta: float, radius: float, alpha: float, beta: float) -> float:
    """That is the neighbourhood of the quadratic approximation, which holds only as the radius
    shrinks to 0. The true one is lopsided: solve for each end."""
    reach = math.sqrt(2 * radius * theta * (1 - theta))
    ends = np.clip([theta - reach, theta + reach], 0, 1)
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _measures_in_bits(theta: float, radius: float, alpha: float, beta: float) -> float:
    """Your divergence is in bits, so your neighbourhood is too small. Use natural logarithms."""

    def excess(t: float) -> float:
        return (
            theta * math.log2(theta / t) + (1 - theta) * math.log2((1 - theta) / (1 - t)) - radius
        )

    ends = [optimize.brentq(excess, theta, end) for end in (1e-15, 1 - 1e-15)]
    return float(np.diff(special.betainc(alpha, beta, ends))[0])


def _returns_the_width(theta: float, radius: float, alpha: float, beta: float) -> float:
    """That is the neighbourhood's width, which is its mass only under the flat prior. Ask the
    Beta prior how much probability lies between the two ends."""

    def excess(t: float) -> float:
        return theta * math.log(theta / t) + (1 - theta) * math.log((1 - theta) / (1 - t)) - radius

    return float(optimize.brentq(excess, theta, 1 - 1e-15) - optimize.brentq(excess, 1e-15, theta))


@pk.exercise(
    title="The mass of a neighbourhood",
    points=4,
    example={"theta": 0.2, "radius": 0.02, "alpha": 0.5, "beta": 0.5},
    cases=[
        pk.Cases("coins that can land either way", _inner_coins, share=3),
        pk.Cases("coins that cannot", _certain_coins),
    ],
    hints=[
        "Plot the divergence against t. It is 0 at t = theta and rises on both sides, so the "
        "neighbourhood is an interval.",
        "Find each end with `optimize.brentq`, once on each side of theta, stopping just short of "
        "0 and 1. Then use the prior's distribution function.",
        "`special.rel_entr(a, b)` is a * log(a / b), and is 0 when a is 0. When theta is 0 or 1, "
        "one end of the interval is theta itself.",
    ],
    misconceptions=[
        _reverses_the_divergence,
        _uses_the_quadratic,
        _measures_in_bits,
        _returns_the_width,
    ],
    compare=pk.Close(rtol=3e-3),
    curve=pk.Curve("theta", np.linspace(0.04, 0.96, 24), "centre θ", "prior mass"),
)
def kl_neighbourhood_mass(theta: float, radius: float, alpha: float, beta: float) -> float:
    r"""The Kullback–Leibler divergence says how easily one flip tells a coin whose chance of heads
    is $\theta$ from a coin whose chance is $t$. With natural logarithms, it is

    $$K(\theta, t) = \theta\log\frac{\theta}{t} + (1-\theta)\log\frac{1-\theta}{1-t}.$$

    The *neighbourhood* of $\theta$ is the set of all $t$ with $K(\theta, t) \le$ `radius`. Return
    the probability that a $\mathrm{Beta}(\alpha, \beta)$ prior on $t$ gives to it. Use the exact
    divergence, not an approximation, and do not simulate: the probability can be too small for
    that. `radius` is between 0.01 and 0.1.

    *Edge case.* `theta` may be exactly 0 or 1. Take $0 \log 0 = 0$.
    """

    def excess(t: float) -> float:
        return float(special.rel_entr(theta, t) + special.rel_entr(1 - theta, 1 - t)) - radius

    # The divergence rises on each side of theta, so it crosses the radius once on each.
    low = optimize.brentq(excess, 1e-300, theta) if theta > 0 else 0.0
    high = optimize.brentq(excess, theta, 1 - 1e-15) if theta < 1 else 1.0
    return float(special.betainc(alpha, beta, high) - special.betainc(alpha, beta, low))


def _model(log_pmf: str, outcomes: int, thetas: pk.Array) -> pk.Inputs:
    formula = pk.Formula(f"lambda theta, x: {log_pmf}")
    return {"log_pmf": formula, "outcomes": np.arange(outcomes), "thetas": thetas}


def _one_trial(chance: str, thetas: pk.Array) -> pk.Inputs:
    return _model(f"np.log(np.where(x == 1, {chance}, 1 - {chance}))", 2, thetas)


def _spread(rng: Generator, low: float, high: float) -> pk.Array:
    """One point in each quarter of the range, so that the prior's shape always shows."""
    edges = np.linspace(low, high, 5)
    return rng.uniform(edges[:-1], edges[1:]).round(2)


def _smooth_models(rng: Generator) -> Iterator[pk.Inputs]:
    yield _one_trial(f"theta**{rng.integers(2, 5)}", _spread(rng, 0.2, 0.9))
    log_odds = np.sort(_spread(rng, 0.2, 2.2) * [1, -1, 1, -1])
    yield _one_trial(f"special.expit({rng.uniform(0.8, 1.5):.1f} * theta)", log_odds)
    n = int(rng.integers(3, 9))
    binomial = f"np.log(special.comb({n}, x) * theta**x * (1 - theta)**({n} - x))"
    yield _model(binomial, n + 1, _spread(rng, 0.1, 0.7))
    yield _model("x * np.log(theta) - theta - special.gammaln(x + 1)", 30, _spread(rng, 0.4, 4))


def _tiny_parameters(rng: Generator) -> Iterator[pk.Inputs]:
    def thetas() -> pk.Array:
        return np.array([float(f"{rng.integers(1, 10)}e-{power}") for power in (9, 8, 7, 2)])

    for chance in (f"{rng.uniform(0.2, 0.9):.1f} * theta", "np.sqrt(theta)"):
        # log(1 - chance) would lose the digits that a second difference needs.
        yield _model(f"np.where(x == 1, np.log({chance}), np.log1p(-{chance}))", 2, thetas())
    yield _model("x * np.log(theta) - theta - special.gammaln(x + 1)", 12, thetas())


def _skips_the_square_root(log_pmf: _LogPmf, outcomes: pk.Array, thetas: pk.Array) -> list[float]:
    """That is the Fisher information itself. Under a change of variables it picks up the
    Jacobian twice, and a density must pick it up once."""
    answers = []
    for theta in thetas:
        step = 1e-5 * abs(theta)
        score = (log_pmf(theta + step, outcomes) - log_pmf(theta - step, outcomes)) / (2 * step)
        answers.append(np.exp(log_pmf(theta, outcomes)) @ score**2)
    return answers


def _weights_outcomes_equally(
    log_pmf: _LogPmf, outcomes: pk.Array, thetas: pk.Array
) -> list[float]:
    """You gave every outcome the same weight. The information is an expectation under the
    model, so each outcome counts in proportion to its probability at that theta."""
    answers = []
    for theta in thetas:
        step = 1e-5 * abs(theta)
        score = (log_pmf(theta + step, outcomes) - log_pmf(theta - step, outcomes)) / (2 * step)
        answers.append(np.sqrt(np.mean(score**2)))
    return answers


def _returns_the_standard_error(
    log_pmf: _LogPmf, outcomes: pk.Array, thetas: pk.Array
) -> list[float]:
    """Your prior is upside down: that is the standard error of an estimate. Jeffreys puts more
    mass where the data are more informative."""
    answers = []
    for theta in thetas:
        step = 1e-5 * abs(theta)
        score = (log_pmf(theta + step, outcomes) - log_pmf(theta - step, outcomes)) / (2 * step)
        answers.append((np.exp(log_pmf(theta, outcomes)) @ score**2) ** -0.5)
    return answers


def _steps_out_of_the_model(log_pmf: _LogPmf, outcomes: pk.Array, thetas: pk.Array) -> list[float]:
    """Your method is sound, but its step is the same for every theta. Beside a tiny theta, that
    step lands below 0, where the model is undefined."""
    answers = []
    for theta in thetas:
        score = (log_pmf(theta + 1e-5, outcomes) - log_pmf(theta - 1e-5, outcomes)) / 2e-5
        answers.append(math.sqrt(np.exp(log_pmf(theta, outcomes)) @ score**2))
    return answers


@pk.exercise(
    title="Jeffreys' prior from a log-likelihood",
    points=5,
    example=_one_trial("theta", np.array([0.1, 0.2, 0.5])),
    cases=[
        pk.Cases("ordinary parameters", _smooth_models, share=4),
        pk.Cases(
            "tiny parameters",
            _tiny_parameters,
            advice=(
                "Ordinary parameters pass, so look at the step in your derivative: is it still "
                "small beside a theta of 1e-9, yet large enough to survive rounding?"
            ),
        ),
    ],
    hints=[
        "Take one theta at a time. You need two arrays over the outcomes: their probabilities, "
        "and the derivative of `log_pmf` in theta.",
        "A central difference, (f(theta + h) - f(theta - h)) / (2 * h), gives that derivative for "
        "all the outcomes at once. The expectation is then a weighted sum.",
        "A fixed step such as 1e-5 is enormous when theta is 1e-9, and backwards it jumps past 0. "
        "Make the step a small fraction of abs(theta).",
    ],
    misconceptions=[
        _skips_the_square_root,
        _weights_outcomes_equally,
        _returns_the_standard_error,
        _steps_out_of_the_model,
    ],
    compare=_SAME_SHAPE,
    curve=pk.Curve("thetas", np.linspace(0.03, 0.97, 48), "θ", "prior density", at_once=True),
)
def jeffreys_from_likelihood(log_pmf: _LogPmf, outcomes: pk.Array, thetas: pk.Array) -> pk.Array:
    r"""Jeffreys' prior is proportional to $\sqrt{J(\theta)}$, where the Fisher information is

    $$J(\theta) = E_\theta\Big[\Big(\frac{\partial}{\partial\theta}
    \log p_\theta(X)\Big)^2\Big].$$

    Compute it for a model that you know only as code. `log_pmf(theta, x)` takes one number `theta`
    and an outcome, or an array of outcomes, `x`. It returns $\log p_\theta(x)$, which is smooth in
    $\theta$. The array `outcomes` lists every value of $X$ whose probability is not negligible.

    Return the prior's density at each entry of the array `thetas`, as an array of the same length.
    It need not be normalised. An entry of `thetas` is never 0, but may be negative.

    *Edge case.* Some models are defined only for $\theta > 0$, and are asked about $\theta$ as
    small as $10^{-9}$.
    """
    information = []
    for theta in thetas:
        # A step in proportion to theta stays inside a model that stops at 0.
        step = 1e-5 * abs(theta)
        score = (log_pmf(theta + step, outcomes) - log_pmf(theta - step, outcomes)) / (2 * step)
        probabilities = np.exp(log_pmf(theta, outcomes))
        information.append(np.sum(probabilities * score**2))
    return np.asarray(np.sqrt(information))
