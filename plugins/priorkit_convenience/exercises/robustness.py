"""Exercises on what happens when the prior is wrong."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, special

import priorkit as pk

Array = NDArray[np.float64]


def _samples_at(rng: np.random.Generator, distances: list[float]) -> Iterator[pk.Inputs]:
    """Samples whose means lie about so many predictive sds from the prior mean."""
    for distance in distances:
        size, centre = rng.integers(2, 7), rng.integers(0, 50)
        prior_sd, noise_sd = rng.uniform(1.5, 4, 2).round(1)
        noise = rng.normal(0, noise_sd, size)
        gap = distance * math.sqrt(prior_sd**2 + noise_sd**2 / size)
        data = (centre + gap + noise - noise.mean()).round(1)
        yield {"prior_mean": centre, "prior_sd": prior_sd, "data": data, "noise_sd": noise_sd}


def _mild_conflicts(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _samples_at(rng, list(rng.uniform(0.5, 4.5, 4) * [1, -1, 1, -1]))


def _gross_conflicts(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _samples_at(rng, list(rng.uniform([42, 60, 100], [60, 90, 400]) * [1, -1, 1]))


def _trusts_the_prior_mean(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> float:
    """You test whether `mu` equals `prior_mean` exactly. The prior does not claim that: its own
    variance is part of the variance that it predicts for the sample mean."""
    z = abs(data.mean() - prior_mean) / (noise_sd / math.sqrt(len(data)))
    return math.log(2) + float(special.log_ndtr(-z))


def _predicts_one_observation(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> float:
    """You use the predictive variance of one observation. Averaging `n` of them shrinks the
    noise, though not the doubt about `mu` that they all share."""
    z = abs(data.mean() - prior_mean) / math.sqrt(prior_sd**2 + noise_sd**2)
    return math.log(2) + float(special.log_ndtr(-z))


def _counts_one_tail(prior_mean: float, prior_sd: float, data: Array, noise_sd: float) -> float:
    """You count one tail. A sample mean as far away on the other side would be as surprising."""
    z = abs(data.mean() - prior_mean) / math.sqrt(prior_sd**2 + noise_sd**2 / len(data))
    return float(special.log_ndtr(-z))


def _takes_the_log_too_late(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> float:
    """Your tail probability rounds to 0 before you take its logarithm. Ask scipy for the
    logarithm of the tail directly."""
    z = abs(data.mean() - prior_mean) / math.sqrt(prior_sd**2 + noise_sd**2 / len(data))
    return float(np.log(2 * (1 - special.ndtr(z))))


def _takes_the_log_of_zero(
    prior_mean: float, prior_sd: float, data: Array, noise_sd: float
) -> float:
    """Your tail probability rounds to 0, and `math.log` refuses 0. Ask scipy for the logarithm of
    the tail directly."""
    z = abs(data.mean() - prior_mean) / math.sqrt(prior_sd**2 + noise_sd**2 / len(data))
    return math.log(2 * special.ndtr(-z))


@pk.exercise(
    title="Did the prior see this coming?",
    points=3,
    example={"prior_mean": 0, "prior_sd": 1, "data": np.array([2.5, 3.1, 4.0]), "noise_sd": 2},
    cases=[
        pk.Cases("ordinary samples", _mild_conflicts, share=4),
        pk.Cases("gross conflict", _gross_conflicts),
    ],
    compare=pk.Close(rtol=1e-5, atol=1e-6),
    hints=[
        "Write the sample mean as `mu` plus the average of the noise. The two are independent "
        "normals, so what is the distribution of their sum?",
        "Standardise the observed mean with the variance `prior_sd**2 + noise_sd**2 / n`, and "
        "count both tails. `stats.norm.logsf` gives the log of a tail without underflow.",
    ],
    misconceptions=[
        _trusts_the_prior_mean,
        _predicts_one_observation,
        _counts_one_tail,
        _takes_the_log_too_late,
        _takes_the_log_of_zero,
    ],
    curve=pk.Curve("prior_mean", np.linspace(-3, 9, 61), xlabel="prior mean", ylabel="log p"),
)
def conflict_log_p_value(prior_mean: float, prior_sd: float, data: Array, noise_sd: float) -> float:
    r"""The array `data` holds $n \ge 1$ independent normal measurements of $\mu$, each with the
    known standard deviation `noise_sd`. The prior for $\mu$ is normal with mean $M$ =
    `prior_mean` and standard deviation `prior_sd`. Before any data arrive, the prior and the model
    together predict the sample mean $\bar X$. The prior-predictive p-value is

    $$p = P\left(|\bar X - M| \ge |\bar x - M|\right),$$

    where $\bar x$ is the mean of `data`, and the probability is over both $\mu$ and the noise.
    Return $\log p$, the natural logarithm.

    *Edge case.* In a gross conflict $p$ is too small for a float, but $\log p$ is still finite.
    """
    predictive_sd = math.sqrt(prior_sd**2 + noise_sd**2 / len(data))
    z = abs(data.mean() - prior_mean) / predictive_sd
    return math.log(2) + float(special.log_ndtr(-z))


def _near_observations(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for x in rng.uniform([0.6, -3, 2, -5], [1.6, -1.5, 3.5, -3.5]):
        yield {"x": round(x, 2), "scale": round(rng.uniform(0.5, 2.5), 1)}


def _far_observations(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for x in rng.uniform([20, -150, 500], [60, -70, 1000]):
        yield {"x": round(x, 1), "scale": round(rng.uniform(0.5, 2.5), 1)}


def _uses_the_rule_of_thumb(x: float, scale: float) -> float:
    """`x - 2 / x` describes the posterior mean only far from the prior's centre. Nearer in, you
    have to do the integrals."""
    return x - 2 / x


def _finds_the_mode(x: float, scale: float) -> float:
    """That is where the posterior peaks. It is skewed, so its mean lies elsewhere."""
    roots = np.roots([1, -x, scale**2 + 2, -x * scale**2]).real
    return float(roots[np.argmin((x - roots) ** 2 / 2 + np.log(scale**2 + roots**2))])


def _skips_the_denominator(x: float, scale: float) -> float:
    """You integrate `mu` against prior times likelihood, which is not yet a density. Divide by
    its total mass."""
    mu = np.linspace(x - 10, x + 10, 401)
    joint = np.exp(-((x - mu) ** 2) / 2) * scale / (scale**2 + mu**2)
    return float(np.trapezoid(mu * joint, mu) / (math.pi * math.sqrt(2 * math.pi)))


def _loses_the_peak(x: float, scale: float) -> float:
    """Over the whole real line, `quad` looks mostly near 0 and never finds a narrow peak far
    away. You know where the likelihood is: integrate there."""

    def joint(mu: float) -> float:
        return math.exp(-((x - mu) ** 2) / 2) / (scale**2 + mu**2)

    # full_output keeps quad's own doubts from being printed.
    top = integrate.quad(lambda mu: mu * joint(mu), -np.inf, np.inf, full_output=True)[0]
    return float(top / integrate.quad(joint, -np.inf, np.inf, full_output=True)[0])


@pk.exercise(
    title="A prior that knows when to give way",
    points=4,
    example={"x": 4, "scale": 1},
    cases=[
        pk.Cases("observations near the prior", _near_observations, share=3),
        pk.Cases("observations far out", _far_observations),
    ],
    compare=pk.Close(rtol=0, atol=0.01),
    hints=[
        "The posterior mean is a ratio of two integrals over `mu`, and any constant factor "
        "cancels between them.",
        "The likelihood is negligible more than about 10 from `x`, and the Cauchy density is too "
        "flat to make up for that. So where should your grid, or the limits of `quad`, be?",
    ],
    misconceptions=[
        _uses_the_rule_of_thumb,
        _finds_the_mode,
        _skips_the_denominator,
        _loses_the_peak,
    ],
    curve=pk.Curve("x", np.linspace(0.25, 8, 32), xlabel="observation x", ylabel="posterior mean"),
)
def cauchy_posterior_mean(x: float, scale: float) -> float:
    r"""You see one observation $x$ from $N(\mu, 1)$. The prior for $\mu$ is Cauchy with centre 0
    and scale $c$ = `scale`, which lies between 0.5 and 2.5:

    $$p(\mu) = \frac{c}{\pi\,(c^2 + \mu^2)}.$$

    This prior is not conjugate. Return the posterior mean $E[\mu \mid x]$, one number. Integrate
    numerically. A simulation would need about a million draws to be sure of meeting the tolerance.

    *Edge case.* $x$ may be as far as 1,000 from zero.
    """
    # The posterior lives where the likelihood does, so the grid follows x.
    mu = np.linspace(x - 10, x + 10, 401)
    weights = np.exp(-((x - mu) ** 2) / 2) / (scale**2 + mu**2)
    return float(np.sum(mu * weights) / np.sum(weights))


def _smooth_rules(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    slope, shift = rng.uniform([0.3, 0.5], [0.8, 2]).round(2)
    for rule in (
        f"{slope} * x",
        f"{slope} * x + {shift}",
        f"x - 2 * x / ({rng.integers(4, 9)} + x**2)",
        f"x - {shift} * np.tanh(x / 3)",
    ):
        mu, sd = round(rng.uniform(1, 5), 1), round(rng.uniform(1.2, 2), 1)
        yield {"rule": pk.Formula(f"lambda x: {rule}"), "mu": mu, "sd": sd}


def _distant_truths(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for sign, case in zip((1, -1, 1, -1), _smooth_rules(rng), strict=True):
        yield {**case, "mu": sign * rng.integers(300, 900)}


def _keeps_only_the_bias(rule: Callable[[Array], Array], mu: float, sd: float) -> float:
    """That is the loss when `X` lands exactly on `mu`. The risk averages the loss over all the
    places where `X` might land."""
    return float((rule(np.array(mu)) - mu) ** 2)


def _keeps_only_the_variance(rule: Callable[[Array], Array], mu: float, sd: float) -> float:
    """That is the rule's variance, its scatter about its own mean. The error is measured from
    `mu`, so the bias counts too, and bias is what shrinking costs."""
    z = np.linspace(-9, 9, 181)
    estimates, weights = rule(mu + sd * z), special.softmax(-(z**2) / 2)
    return float(weights @ (estimates - weights @ estimates) ** 2)


def _measures_from_the_data(rule: Callable[[Array], Array], mu: float, sd: float) -> float:
    """You measure how far the rule moves the observation. The loss is its distance from the
    true `mu`."""
    z = np.linspace(-9, 9, 181)
    return float(special.softmax(-(z**2) / 2) @ (rule(mu + sd * z) - (mu + sd * z)) ** 2)


def _looks_near_zero(rule: Callable[[Array], Array], mu: float, sd: float) -> float:
    """Your integral misses the place where `X` lands. Over the whole real line, `quad` looks
    mostly near 0 and never finds a narrow peak far away. Centre the range on `mu`."""

    def weighted_loss(x: Array) -> float:
        return float((rule(x) - mu) ** 2 * math.exp(-(((x - mu) / sd) ** 2) / 2))

    total = integrate.quad(weighted_loss, -np.inf, np.inf, epsrel=1e-4, full_output=True)[0]
    return float(total / (sd * math.sqrt(2 * math.pi)))


@pk.exercise(
    title="What shrinking costs",
    points=4,
    example={"rule": pk.Formula("lambda x: x / 2"), "mu": 2, "sd": 1},
    cases=[
        pk.Cases("a truth near zero", _smooth_rules, share=4),
        pk.Cases("a truth far away", _distant_truths),
    ],
    compare=pk.Close(rtol=0.01),
    hints=[
        "`mu` is fixed and `X` is random, so the integral is over `x`. There is no prior in it.",
        "Put `x = mu + sd * z`. The risk is then the average of `(rule(x) - mu)**2` over a "
        "standard normal `z`, and `z` between -9 and 9 is plenty.",
    ],
    misconceptions=[
        _keeps_only_the_bias,
        _keeps_only_the_variance,
        _measures_from_the_data,
        _looks_near_zero,
    ],
    curve=pk.Curve("mu", np.linspace(-4, 4, 17), xlabel="true mean", ylabel="risk of x / 2"),
)
def squared_error_risk(rule: Callable[[Array], Array], mu: float, sd: float) -> float:
    r"""Whatever prior an estimator came from, it can be judged without one. Let $X$ be one normal
    observation with mean $\mu$ = `mu` and standard deviation `sd`. The smooth function `rule`
    turns it into an estimate $\delta(X)$, and works on numbers and on arrays. Return the risk

    $$R(\mu) = E\left[(\delta(X) - \mu)^2\right],$$

    one number, where $\mu$ is held fixed. Integrate numerically. A simulation would need about a
    million draws to be sure of meeting the tolerance.

    *Edge case.* $\mu$ may be hundreds of standard deviations from zero.
    """
    z = np.linspace(-9, 9, 181)
    weights = np.exp(-(z**2) / 2)
    losses = (rule(mu + sd * z) - mu) ** 2
    return float(np.sum(losses * weights) / np.sum(weights))
