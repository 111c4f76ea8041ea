"""Exercises on conjugate updating."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import priorkit as pk

Array = NDArray[np.float64]


def _measurements(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (2, 3, 5, 8):
        centre = rng.integers(-20, 60)
        yield {
            "prior_mean": centre,
            "prior_sd": round(rng.uniform(1.5, 6), 1),
            "data": rng.normal(centre + rng.uniform(4, 9), 2, size).round(1),
            "noise_sd": round(rng.uniform(1.5, 6), 1),
        }


def _flat_prior(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for case in _measurements(rng):
        yield {**case, "prior_sd": np.inf}


def _weights_by_sd(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> tuple[float, float]:
    """You weight by one over the standard deviation. Precision, the quantity that adds, is one
    over the variance."""
    total = 1 / prior_sd + len(data) / noise_sd
    return (prior_mean / prior_sd + data.sum() / noise_sd) / total, total**-0.5


def _counts_one_observation(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> tuple[float, float]:
    """You treat the sample mean as a single measurement. How precise is the mean of `n`?"""
    total = 1 / prior_sd**2 + 1 / noise_sd**2
    return (prior_mean / prior_sd**2 + data.mean() / noise_sd**2) / total, total**-0.5


def _returns_the_variance(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> tuple[float, float]:
    """Your mean is right, but the second number is the posterior variance, not its sd."""
    total = 1 / prior_sd**2 + len(data) / noise_sd**2
    return (prior_mean / prior_sd**2 + data.sum() / noise_sd**2) / total, 1 / total


def _divides_infinities(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> tuple[float, float]:
    """Your formula is right, but with a flat prior it divides infinity by infinity. Write it with
    precisions: the flat prior's is simply 0."""
    weight = prior_sd**2 / (prior_sd**2 + noise_sd**2 / len(data))
    return prior_mean + weight * (data.mean() - prior_mean), noise_sd * (weight / len(data)) ** 0.5


@pk.exercise(
    title="A precision-weighted average",
    points=2,
    example={"prior_mean": 1, "prior_sd": 2, "data": np.array([2.0, 3.5, 3.5]), "noise_sd": 3},
    cases=[
        pk.Cases("a normal prior", _measurements, share=4),
        pk.Cases("the flat limit", _flat_prior),
    ],
    hints=[
        "Work with precisions, one over the variances. What is the precision of the sample mean?",
        "The posterior's precision is the prior's plus the sample mean's. Its mean weights the "
        "prior mean and the sample mean by those two precisions.",
    ],
    misconceptions=[
        _weights_by_sd,
        _counts_one_observation,
        _returns_the_variance,
        _divides_infinities,
    ],
    curve=pk.Curve(
        "prior_sd", np.linspace(0.2, 8, 40), xlabel="prior sd", ylabel="posterior mean", pick=0
    ),
)
def precision_weighted_posterior(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> tuple[float, float]:
    r"""The array `data` holds $n \ge 1$ independent measurements of a quantity $\mu$. Each is
    normal with mean $\mu$ and the known standard deviation `noise_sd`. Your prior for $\mu$ is
    normal with mean `prior_mean` and standard deviation `prior_sd`.

    Return the pair `(mean, sd)`: the mean and the standard deviation of the posterior of $\mu$.

    *Edge case.* `prior_sd` may be `np.inf`, which stands for the flat prior.
    """
    prior_precision = 1 / prior_sd**2
    data_precision = len(data) / noise_sd**2
    precision = prior_precision + data_precision
    mean = (prior_precision * prior_mean + data_precision * data.mean()) / precision
    return mean, 1 / math.sqrt(precision)


def _samples_of(family: str, rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (3, 4, 7):
        m = rng.integers(4, 30)
        s = round(m * rng.uniform(0.15, 0.85), 1)
        if family == "bernoulli":
            data = rng.permutation([1, *rng.integers(0, 2, size - 1)])
        elif family == "exponential":
            data = (0.1 + rng.exponential(2, size)).round(1)
        else:
            data = rng.permutation([rng.integers(1, 6), *rng.poisson(2, size - 1)])
        yield {"family": family, "m": m, "s": s, "data": data}


def _drops_the_jacobian(family: str, m: float, s: float, data: Array) -> tuple[float, float]:
    """You substituted for `eta` and read off the powers. But the prior is a density in `eta`, so
    it picks up the factor `|d eta / d theta|` on the way to the usual parameter."""
    m, s = m + len(data), s + data.sum()
    return {
        "bernoulli": (s + 1, m - s + 1),
        "poisson": (s + 1, m),
        "exponential": (m + 1, s),
        "geometric": (m + 1, s + 1),
    }[family]


def _adds_the_sample_mean(family: str, m: float, s: float, data: Array) -> tuple[float, float]:
    """You add the sample's mean to `s`. But `s` is the imaginary sample's total, so it takes
    the real sample's total."""
    m, s = m + len(data), s + data.mean()
    return {
        "bernoulli": (s, m - s),
        "poisson": (s, m),
        "exponential": (m + 1, s),
        "geometric": (m + 1, s),
    }[family]


def _always_loses_a_power(family: str, m: float, s: float, data: Array) -> tuple[float, float]:
    """Bernoulli and Poisson are right, but their pattern does not carry over. Work out
    `|d eta / d theta|` afresh for each family: it does not always take one from every power."""
    m, s = m + len(data), s + data.sum()
    return {
        "bernoulli": (s, m - s),
        "poisson": (s, m),
        "exponential": (m, s),
        "geometric": (m, s),
    }[family]


@pk.exercise(
    title="From the natural parameter to the usual one",
    points=4,
    example={"family": "bernoulli", "m": 10, "s": 2, "data": np.array([1, 0, 0, 1, 1])},
    cases=[
        pk.Cases("Bernoulli", partial(_samples_of, "bernoulli")),
        pk.Cases("Poisson", partial(_samples_of, "poisson")),
        pk.Cases("exponential", partial(_samples_of, "exponential")),
        pk.Cases("geometric", partial(_samples_of, "geometric")),
    ],
    hints=[
        "The update of `m` and `s` is the same in all four families. Do that first; the rest is "
        "pencil and paper.",
        "Write `eta` in terms of `theta`, substitute it into `exp(s * eta - m * A(eta))`, and "
        "multiply by `|d eta / d theta|`.",
        "For Poisson, `eta = log(theta)`, which gives `theta**s * exp(-m * theta) / theta`. Match "
        "that with `theta**(shape - 1) * exp(-rate * theta)`, and treat the others likewise.",
    ],
    misconceptions=[_drops_the_jacobian, _adds_the_sample_mean, _always_loses_a_power],
)
def natural_prior_posterior(family: str, m: float, s: float, data: Array) -> tuple[float, float]:
    r"""Each family below has the density $h(x)\exp\{\eta x - A(\eta)\}$. Give the natural
    parameter $\eta$ the conjugate prior whose density **in $\eta$** is proportional to
    $\exp\{s\eta - mA(\eta)\}$. You then see the independent observations in the array `data`.

    Return the pair of parameters of the posterior of the usual parameter $\theta$.

    | `family` | $A(\eta)$ | $\theta$ | return |
    |:--|:--|:--|:--|
    | `"bernoulli"` | $\log(1 + e^\eta)$ | $e^\eta/(1 + e^\eta)$ | a Beta's `(alpha, beta)` |
    | `"poisson"` | $e^\eta$ | $e^\eta$ | a Gamma's `(shape, rate)` |
    | `"exponential"` | $-\log(-\eta)$ | $-\eta$ | a Gamma's `(shape, rate)` |
    | `"geometric"` | $-\log(1 - e^\eta)$ | $1 - e^\eta$ | a Beta's `(alpha, beta)` |

    The Beta density is proportional to $\theta^{\alpha - 1}(1 - \theta)^{\beta - 1}$, and the
    Gamma density to $\theta^{\mathrm{shape} - 1}e^{-\mathrm{rate}\cdot\theta}$.
    """
    m, s = m + len(data), s + data.sum()
    # Each comment is the kernel in theta, times the Jacobian |d eta / d theta|.
    if family == "bernoulli":  # theta^s (1 - theta)^(m - s) / (theta (1 - theta))
        return s, m - s
    if family == "poisson":  # theta^s exp(-m theta) / theta
        return s, m
    if family == "exponential":  # theta^m exp(-s theta)
        return m + 1, s
    return m + 1, s  # geometric: theta^m (1 - theta)^s / (1 - theta)


def _normal_samples(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (2, 3, 5, 9):
        centre = rng.integers(-10, 30)
        spread = rng.permutation(np.linspace(-2, 2, size)) + rng.uniform(-0.5, 0.5, size)
        yield {
            "mean": centre,
            "kappa": rng.integers(2, 9),
            "shape": rng.integers(2, 12) / 2,
            "rate": round(rng.uniform(0.5, 9), 1),
            "data": (centre + rng.uniform(2, 6) + spread).round(1),
        }


def _far_from_zero(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for case in _normal_samples(rng):
        yield {**case, "mean": case["mean"] + 10**8, "data": case["data"] + 10**8}


def _ignores_the_surprise(
    mean: float, kappa: float, shape: float, rate: float, data: Array
) -> tuple[float, float, float, float]:
    """Your rate takes in the scatter of the data about their own mean, but not the gap between
    that mean and the prior's. Completing the square in `mu` leaves a term behind."""
    n = len(data)
    centre = (kappa * mean + data.sum()) / (kappa + n)
    return centre, kappa + n, shape + n / 2, rate + n * data.var() / 2


def _forgets_the_halves(
    mean: float, kappa: float, shape: float, rate: float, data: Array
) -> tuple[float, float, float, float]:
    """Your shape and rate grow twice as fast as they should. Look at the power of the precision
    in one normal density, and at the factor in its exponent."""
    n = len(data)
    squares = n * data.var() + kappa * n / (kappa + n) * (data.mean() - mean) ** 2
    return (kappa * mean + data.sum()) / (kappa + n), kappa + n, shape + n, rate + squares


def _subtracts_huge_squares(
    mean: float, kappa: float, shape: float, rate: float, data: Array
) -> tuple[float, float, float, float]:
    """Your algebra is right, but `sum(x**2) - n * xbar**2` subtracts two huge numbers and keeps
    only their rounding error. Take differences before you square."""
    n = len(data)
    scatter = np.sum(data**2) - n * data.mean() ** 2
    squares = scatter + kappa * n / (kappa + n) * (data.mean() - mean) ** 2
    return (kappa * mean + data.sum()) / (kappa + n), kappa + n, shape + n / 2, rate + squares / 2


@pk.exercise(
    title="Mean and precision together",
    points=4,
    example={"mean": 0, "kappa": 1, "shape": 2, "rate": 3, "data": np.array([1.0, 2, 4, 7, 11])},
    cases=[
        pk.Cases("ordinary samples", _normal_samples, share=4),
        pk.Cases(
            "data far from zero",
            _far_from_zero,
            advice="Squares near 1e16 cancel to rounding error. Take differences before you square.",
        ),
    ],
    compare=pk.Close(rtol=1e-5, atol=1e-9),
    hints=[
        "Multiply the prior by the likelihood. The power of `tau` gives the new shape; everything "
        "else is in the exponent.",
        "Split `sum((x - mu)**2)` into `sum((x - xbar)**2) + n * (xbar - mu)**2`. Then complete "
        "the square in `mu` in `kappa * (mu - mean)**2 + n * (mu - xbar)**2`.",
        "Completing the square leaves `kappa * n / (kappa + n) * (xbar - mean)**2`. It has no "
        "`mu` in it, so half of it joins the rate. Keep these squares of differences as they "
        "are: multiplied out, they lose every digit when the data lie far from zero.",
    ],
    misconceptions=[_ignores_the_surprise, _forgets_the_halves, _subtracts_huge_squares],
    curve=pk.Curve(
        "mean", np.linspace(-5, 15, 41), xlabel="prior mean", ylabel="posterior rate", pick=3
    ),
)
def normal_gamma_update(
    mean: float, kappa: float, shape: float, rate: float, data: Array
) -> tuple[float, float, float, float]:
    r"""The array `data` holds $n \ge 1$ independent draws from a normal distribution whose mean
    $\mu$ and precision $\tau = 1/\sigma^2$ are both unknown. The Normal-Gamma prior says

    $$\tau \sim \mathrm{Gamma}(\mathrm{shape}, \mathrm{rate}), \qquad
    \mu \mid \tau \sim N\left(\mathrm{mean}, \frac{1}{\kappa\tau}\right),$$

    where the Gamma density is proportional to
    $\tau^{\mathrm{shape} - 1}e^{-\mathrm{rate}\cdot\tau}$, the normal's second argument is its
    variance, and $\kappa$ is `kappa`. The posterior has the same form. Derive its four parameters,
    and return them as `(mean, kappa, shape, rate)`.

    *Edge case.* The data and `mean` may all lie near $10^8$ and differ only in their last digits.
    """
    n, xbar = len(data), data.mean()
    scatter = np.sum((data - xbar) ** 2)  # centred first, so that nothing huge cancels
    surprise = kappa * n / (kappa + n) * (xbar - mean) ** 2
    new_mean = (kappa * mean + n * xbar) / (kappa + n)
    return new_mean, kappa + n, shape + n / 2, rate + (scatter + surprise) / 2


def _uniform_samples(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    # The data pass both marks, only the upper, only the lower, and neither.
    for below, above in ((1, 1), (-0.3, 1), (1, -0.3), (-0.3, -0.3)):
        r1, width = rng.integers(-5, 10), rng.integers(3, 8)
        low, high = r1 - below * rng.uniform(1, 3), r1 + width + above * rng.uniform(1, 3)
        data = rng.permutation([low, high, *rng.uniform(low, high, rng.integers(1, 5))])
        yield {"r1": r1, "r2": r1 + width, "alpha": rng.integers(1, 7), "data": data.round(1)}


def _long_uniform_samples(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        data = rng.uniform(0, rng.integers(50, 90), rng.integers(300, 400)).round(1)
        yield {"r1": 10, "r2": rng.integers(20, 40), "alpha": rng.integers(1, 7), "data": data}


def _forgets_the_old_marks(r1: float, r2: float, alpha: float, data: Array) -> float:
    """You use the range of the data alone. The prior already rules out `a > r1` and `b < r2`,
    and no data can bring those values back."""
    power = alpha + len(data)
    prior = math.log(alpha * (alpha + 1)) + alpha * math.log(r2 - r1)
    return prior - math.log(power * (power + 1)) - power * math.log(data.max() - data.min())


def _plugs_in_the_best_fit(r1: float, r2: float, alpha: float, data: Array) -> float:
    """That is the likelihood at the tightest possible endpoints. The marginal likelihood averages
    the likelihood over the prior, and does not maximise it."""
    return -len(data) * math.log(max(r2, data.max()) - min(r1, data.min()))


def _drops_the_constants(r1: float, r2: float, alpha: float, data: Array) -> float:
    """You dropped the factor `alpha * (alpha + 1)` and its posterior counterpart. Constants can
    be ignored in finding a posterior, but a marginal likelihood is made of them."""
    width = max(r2, data.max()) - min(r1, data.min())
    return alpha * math.log(r2 - r1) - (alpha + len(data)) * math.log(width)


def _underflows_before_the_log(r1: float, r2: float, alpha: float, data: Array) -> float:
    """With a long sample the marginal likelihood rounds to 0 before you take its logarithm. Write
    it as a product of factors, and add up their logarithms."""
    width, power = max(r2, data.max()) - min(r1, data.min()), alpha + len(data)
    constants = alpha * (alpha + 1) / (power * (power + 1))
    return float(np.log(constants * (r2 - r1) ** alpha * width**-power))


@pk.exercise(
    title="Conjugacy without an exponential family",
    points=4,
    example={"r1": 1, "r2": 2, "alpha": 2, "data": np.array([0.4, 1.7, 3.1, 2.2])},
    cases=[
        pk.Cases("short samples", _uniform_samples, share=4),
        pk.Cases("hundreds of observations", _long_uniform_samples),
    ],
    compare=pk.Close(rtol=0, atol=1e-3),
    hints=[
        "The likelihood is `(b - a)**-n` if every observation lies between `a` and `b`, and 0 "
        "otherwise. Where is prior times likelihood not zero?",
        "Prior times likelihood is a multiple of another bilateral Pareto density. You know that "
        "a density integrates to 1, so there is no integral left to do.",
        "The answer is the prior's normalising constant over the posterior's. Take the log of "
        "each factor before you combine them.",
    ],
    misconceptions=[
        _forgets_the_old_marks,
        _plugs_in_the_best_fit,
        _drops_the_constants,
        _underflows_before_the_log,
    ],
    curve=pk.Curve(
        "r2", np.linspace(1.2, 6, 49), xlabel="upper mark r2", ylabel="log marginal likelihood"
    ),
)
def uniform_endpoints_evidence(r1: float, r2: float, alpha: float, data: Array) -> float:
    r"""The array `data` holds $n \ge 2$ independent draws from $\mathrm{Uniform}(a, b)$, with
    both ends unknown. The prior is the bilateral Pareto with marks $r_1 < r_2$ and $\alpha > 0$:

    $$\pi(a, b) = \frac{\alpha(\alpha + 1)(r_2 - r_1)^\alpha}{(b - a)^{\alpha + 2}}
    \quad\text{for } a < r_1 \text{ and } b > r_2,$$

    and zero elsewhere. Return the natural logarithm of the marginal likelihood
    $\iint p(x_1, \dots, x_n \mid a, b)\,\pi(a, b)\,da\,db$.

    *Edge case.* With hundreds of observations the marginal likelihood is too small for a float,
    though its logarithm is not.
    """

    def log_constant(low: float, high: float, power: float) -> float:
        return math.log(power * (power + 1)) + power * math.log(high - low)

    # Prior times likelihood is the posterior's kernel, so the integral is a ratio of constants.
    low, high = min(r1, data.min()), max(r2, data.max())
    return log_constant(r1, r2, alpha) - log_constant(low, high, alpha + len(data))
