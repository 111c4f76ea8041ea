"""The exercise "Conjugacy without an exponential family"."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


def _uniform_samples(rng: Generator) -> Iterator[pk.Inputs]:
    # The data pass both marks, only the upper, only the lower, and neither.
    for below, above in ((1, 1), (-0.3, 1), (1, -0.3), (-0.3, -0.3)):
        r1, width = rng.integers(-5, 10), rng.integers(3, 8)
        low, high = r1 - below * rng.uniform(1, 3), r1 + width + above * rng.uniform(1, 3)
        data = rng.permutation([low, high, *rng.uniform(low, high, rng.integers(1, 5))])
        yield {"r1": r1, "r2": r1 + width, "alpha": rng.integers(1, 7), "data": data.round(1)}


def _long_uniform_samples(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        data = rng.uniform(0, rng.integers(50, 90), rng.integers(300, 400)).round(1)
        yield {"r1": 10, "r2": rng.integers(20, 40), "alpha": rng.integers(1, 7), "data": data}


def _forgets_the_old_marks(r1: float, r2: float, alpha: float, data: pk.Array) -> float:
    """You use the range of the data alone. The prior already rules out `a > r1` and `b < r2`,
    and no data can bring those values back."""
    power = alpha + len(data)
    prior = math.log(alpha * (alpha + 1)) + alpha * math.log(r2 - r1)
    return prior - math.log(power * (power + 1)) - power * math.log(data.max() - data.min())


def _plugs_in_the_best_fit(r1: float, r2: float, alpha: float, data: pk.Array) -> float:
    """That is the likelihood at the tightest possible endpoints. The marginal likelihood averages
    the likelihood over the prior, and does not maximise it."""
    return -len(data) * math.log(max(r2, data.max()) - min(r1, data.min()))


def _drops_the_constants(r1: float, r2: float, alpha: float, data: pk.Array) -> float:
    """You dropped the factor `alpha * (alpha + 1)` and its posterior counterpart. Constants can
    be ignored in finding a posterior, but a marginal likelihood is made of them."""
    width = max(r2, data.max()) - min(r1, data.min())
    return alpha * math.log(r2 - r1) - (alpha + len(data)) * math.log(width)


def _underflows_before_the_log(r1: float, r2: float, alpha: float, data: pk.Array) -> float:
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
def uniform_endpoints_evidence(r1: float, r2: float, alpha: float, data: pk.Array) -> float:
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
