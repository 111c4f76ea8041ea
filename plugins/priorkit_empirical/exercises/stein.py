"""Exercises on shrinking normal means that share one variance."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

import priorkit as pk


def _vectors(rng: np.random.Generator, low: float, high: float) -> Iterator[pk.Inputs]:
    """Vectors whose squared length is between `low` and `high` times (d - 2) sd^2."""
    for d, sd in [(3, 1.0), (4, 2.0), (6, 0.5), (9, round(rng.uniform(1.5, 4), 1))]:
        x = rng.normal(size=d)
        length = sd * np.sqrt((d - 2) * rng.uniform(low, high))
        yield {"x": np.round(x * length / np.linalg.norm(x), 2), "sd": sd}


def _far_from_zero(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    return _vectors(rng, 3.5, 12)


def _near_zero(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    yield from _vectors(rng, 0.2, 0.8)
    yield next(_vectors(rng, 1.3, 2.5))


def _maximum_likelihood(x: pk.Array, sd: float) -> pk.Array:
    """That plugs in the maximum-likelihood estimate of zeta, which shrinks too hard. The mean of
    1 / chi-squared is not 1 over the mean of chi-squared."""
    return max(0.0, 1 - len(x) * sd**2 / float(np.sum(x**2))) * x


def _assumes_unit_noise(x: pk.Array, sd: float) -> pk.Array:
    """That is right only when `sd` is 1. The fraction removed has no units, so the squared length
    must be measured against the noise variance."""
    return max(0.0, 1 - (len(x) - 2) / float(np.sum(x**2))) * x


def _sd_for_variance(x: pk.Array, sd: float) -> pk.Array:
    """You compare the squared length with `sd`, but it is in squared units: it needs the
    variance."""
    return max(0.0, 1 - (len(x) - 2) * sd / float(np.sum(x**2))) * x


def _overshoots_zero(x: pk.Array, sd: float) -> pk.Array:
    """Near the origin your estimate of zeta exceeds 1, and every sign flips. Shrinking should stop
    at zero."""
    return (1 - (len(x) - 2) * sd**2 / float(np.sum(x**2))) * x


@pk.exercise(
    title="James and Stein",
    points=3,
    example={"x": np.array([4.0, -2.0, 6.0, 2.0, -2.0]), "sd": 2.0},
    cases=[
        pk.Cases("far from the origin", _far_from_zero, share=3),
        pk.Cases("near the origin", _near_zero),
    ],
    hints=[
        "Marginally each X_i is normal with variance sd**2 / zeta. Which multiple of the squared "
        "length of X is chi-squared?",
        "zeta * sum(x**2) / sd**2 is chi-squared with d degrees of freedom. Take the mean of its "
        "reciprocal, and rearrange until zeta stands alone.",
    ],
    misconceptions=[_maximum_likelihood, _assumes_unit_noise, _sd_for_variance, _overshoots_zero],
    curve=pk.Curve("sd", np.linspace(0.2, 7, 35), "noise sd", "estimate of the first mean", pick=0),
)
def james_stein_positive_part(x: pk.Array, sd: float) -> pk.Array:
    r"""Suppose $\theta_i \sim N(0, \tau^2)$ and $X_i \sim N(\theta_i, \sigma^2)$, independently
    for $i = 1, \dots, d$. The Bayes estimate of $\theta_i$ is $(1 - \zeta) X_i$, where
    $\zeta = \sigma^2 / (\sigma^2 + \tau^2)$. You know $\sigma$ but not $\tau$.

    Find the constant $c$ that makes $\hat\zeta = c / \|X\|^2$ unbiased for $\zeta$ under the
    marginal distribution of $X$. You may use $E[1/\chi^2_d] = 1/(d - 2)$.

    `x` is a numpy array of $d \ge 3$ observations, not all zero, and `sd` is $\sigma$. Return
    the array $(1 - \hat\zeta)\,x$.

    *Edge case:* $\zeta$ is at most 1, so use 1 whenever $\hat\zeta$ is larger.
    """
    zeta = (len(x) - 2) * sd**2 / float(np.sum(x**2))
    return (1 - min(zeta, 1)) * x


def _scattered(rng: np.random.Generator, size: int, sd: float) -> pk.Values:
    deviations = rng.normal(size=size)
    deviations = (deviations - deviations.mean()) / deviations.std()
    return np.round(rng.uniform(10, 40) + sd * rng.uniform(2, 3) * deviations, 1)


def _proper_hyperpriors(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (4, 5, 7, 10):
        sd = round(rng.uniform(1.5, 4), 1)
        nu, lam = rng.integers(1, 6), rng.integers(2, 30)
        yield {"x": _scattered(rng, size, sd), "sd": sd, "nu": nu, "lam": lam}


def _lindleys_hyperprior(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for size in (4, 6, 9):
        sd = round(rng.uniform(1.5, 4), 1)
        yield {"x": _scattered(rng, size, sd), "sd": sd, "nu": -4, "lam": 0}


def _centre_costs_nothing(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your posterior shape is a half too large, as if mu were known. Integrating mu out leaves a
    factor of sqrt(B) behind: estimating the centre uses up one observation."""
    deviations = x - float(np.mean(x))
    return x - sd**2 * (len(x) + nu + 2) / (lam + float(np.sum(deviations**2))) * deviations


def _misreads_the_shape(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your posterior shape is 1 too small. Either you read the prior as having shape nu / 2 (its
    exponent is -nu/2 - 2), or you used 1 / E[B] where the rule needs E[1 / B]."""
    deviations = x - float(np.mean(x))
    return x - sd**2 * (len(x) + nu - 1) / (lam + float(np.sum(deviations**2))) * deviations


def _keeps_what_it_should_remove(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    """Your weights are the wrong way round. sd**2 / B is the share of each deviation that is
    noise, so it is the share to remove, not the share to keep."""
    deviations = x - float(np.mean(x))
    zeta = sd**2 * (len(x) + nu + 1) / (lam + float(np.sum(deviations**2)))
    return float(np.mean(x)) + zeta * deviations


@pk.exercise(
    title="Shrinking towards an unknown centre",
    points=4,
    example={"x": np.array([12.0, 15.0, 19.0, 26.0]), "sd": 3.0, "nu": 2, "lam": 10},
    cases=[
        pk.Cases("proper priors on B", _proper_hyperpriors, share=3),
        pk.Cases("an improper prior on B", _lindleys_hyperprior),
    ],
    hints=[
        "Given B, the estimate moves x_i towards the mean of x by the fraction sd**2 / B. That is "
        "linear in 1 / B, so you need only E[1 / B | x].",
        "Integrating mu out leaves the likelihood B**(-(n - 1)/2) * exp(-Q / (2B)), where Q is the "
        "sum of squared deviations from the mean. Multiply it by the prior.",
        "A density proportional to B**(-a - 1) * exp(-b / B) is inverse gamma: 1 / B is then Gamma "
        "with shape a and rate b.",
    ],
    misconceptions=[_centre_costs_nothing, _misreads_the_shape, _keeps_what_it_should_remove],
    curve=pk.Curve("sd", np.linspace(0.2, 4, 20), "noise sd", "estimate of the first mean", pick=0),
)
def shrink_to_grand_mean(x: pk.Array, sd: float, nu: float, lam: float) -> pk.Array:
    r"""Suppose $\theta_i \sim N(\mu, \tau^2)$ and $X_i \sim N(\theta_i, \sigma^2)$, independently
    for $i = 1, \dots, n$. Marginally $X_i \sim N(\mu, B)$ with $B = \tau^2 + \sigma^2$, and
    $$E[\theta_i \mid x, \mu, B] = x_i - \frac{\sigma^2}{B}(x_i - \mu).$$
    Give $\mu$ a flat prior and, independently, give $B$ the prior density
    $$\pi(B) \propto B^{-\nu/2 - 2} e^{-\lambda / (2B)} \quad \text{on all of } B > 0.$$
    Do not restrict $B$ to $B \ge \sigma^2$, and do not clip the result.

    `x` is a numpy array of $n \ge 4$ observations, `sd` is $\sigma$, `nu` is $\nu$ and `lam` is
    $\lambda$. Average the formula above over the posterior of $(\mu, B)$, and return the array
    of the $n$ results. Do the integrals by hand: they have a closed form, and their values are so
    tiny that `quad` with its default tolerances is not accurate enough.

    *Edge case:* the prior may be the improper $\nu = -4$, $\lambda = 0$. The posterior is still
    proper.
    """
    deviations = x - float(np.mean(x))
    # B | x is inverse gamma, so 1 / B is Gamma with this shape and rate.
    shape = (len(x) + nu + 1) / 2
    rate = (lam + float(np.sum(deviations**2))) / 2
    return x - sd**2 * shape / rate * deviations


def _moderate_dimensions(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.3, 0.7), (0.8, 1.2), (1.3, 2), (3, 6)]:
        d = rng.integers(4, 25)
        yield {
            "sum_of_squares": round(d * rng.uniform(low, high), 1),
            "d": d,
            "k": rng.integers(1, 6),
            "s": rng.integers(1, 6),
        }


def _thousands_of_dimensions(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.03, 0.08), (0.95, 1.05), (1.5, 3)]:
        d = rng.integers(1500, 2500)
        yield {"sum_of_squares": round(d * rng.uniform(low, high)), "d": d, "k": 2, "s": 2}


def _ignores_the_truncation(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """That is the mean under the untruncated prior, and it can exceed 1, which no value of tau
    allows. Average over 0 < zeta < 1 only."""
    return (k + d) / (s + sum_of_squares)


def _clips_the_mean(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """You have clipped the mean at 1, but it is the distribution that is cut off. The mean of what
    remains is strictly below 1, and below the untruncated mean."""
    return min(1, (k + d) / (s + sum_of_squares))


def _not_renormalised(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """You integrate over (0, 1) against the whole Gamma density, which has less than all its mass
    there. Divide by the mass that is left."""
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    return float(shape / rate * special.gammainc(shape + 1, rate))


def _underflows(sum_of_squares: float, d: int, k: float, s: float) -> float:
    """The formula is right, but when the sum of squares is far below d, the Gamma's mass below 1
    underflows and you get 0/0. Work with the log-density on a grid, less its maximum."""
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    return float(shape / rate * special.gammainc(shape + 1, rate) / special.gammainc(shape, rate))


@pk.exercise(
    title="How much to shrink, on average",
    points=5,
    example={"sum_of_squares": 9.0, "d": 8, "k": 2, "s": 2},
    cases=[
        pk.Cases("moderate dimensions", _moderate_dimensions, share=4),
        pk.Cases(
            "thousands of dimensions",
            _thousands_of_dimensions,
            advice="Here the density underflows. Work with its logarithm on a fine grid, and "
            "subtract the maximum before you exponentiate.",
        ),
    ],
    hints=[
        "As a function of zeta the likelihood is zeta**(d/2) * exp(-zeta * sum_of_squares / 2). "
        "Times the prior, that is a Gamma density cut off at 1.",
        "The mean is a ratio of two integrals over (0, 1). For moderate d, `integrate.quad` or "
        "`special.gammainc` will do them.",
        "In high dimensions both integrals underflow. On a fine grid, work with the log-density "
        "and subtract its maximum before you exponentiate.",
    ],
    misconceptions=[_ignores_the_truncation, _clips_the_mean, _not_renormalised, _underflows],
    compare=pk.Close(rtol=1e-3),
    curve=pk.Curve("sum_of_squares", np.linspace(2, 40, 39), "sum of squares", "mean of zeta"),
)
def expected_shrinkage(sum_of_squares: pk.Values, d: int, k: float, s: float) -> pk.Values:
    r"""If $\theta_i \sim N(0, \tau^2)$ and $X_i \sim N(\theta_i, 1)$, then marginally
    $X_1, \dots, X_d$ are independent $N(0, 1/\zeta)$, where $\zeta = 1/(1 + \tau^2)$ is the
    fraction by which the Bayes estimate shrinks. Since $\zeta$ cannot exceed 1, give it a scaled
    chi-squared prior *truncated* to that range:
    $$\pi(\zeta) \propto \zeta^{k/2 - 1} e^{-s\zeta/2}, \qquad 0 < \zeta < 1.$$

    `sum_of_squares` is the number $\|x\|^2$; `d`, `k` and `s` are positive numbers. Return the
    posterior mean $E[\zeta \mid x]$.

    *Edge case:* $d$ may be in the thousands, with $\|x\|^2$ far below $d$ or far above it. Then
    the obvious integrals underflow to $0/0$.
    """
    # The posterior is Gamma(shape, rate), cut off at 1.
    shape, rate = (k + d) / 2, (s + sum_of_squares) / 2
    # Its mean is a ratio of incomplete gamma functions, which can underflow if rate < shape.
    high, low = np.maximum(rate, shape), np.minimum(rate, shape)
    direct = shape / high * special.gammainc(shape + 1, high) / special.gammainc(shape, high)
    # There, use the same ratio with the tiny common factor cancelled (Kummer's series).
    series = special.hyp1f1(1, shape + 2, low) / special.hyp1f1(1, shape + 1, low)
    return np.where(rate < shape, shape / (shape + 1) * series, direct)[()]


_Estimator = Callable[[pk.Array], pk.Array]
_POSITIVE_PART = "lambda x: x * np.maximum(0, 1 - {} / np.sum(x**2, axis=-1, keepdims=True))"


def _rules(rng: np.random.Generator) -> Iterator[pk.Inputs]:
    rules = [
        (3, 0.7, f"lambda x: {rng.uniform(0.45, 0.6):.2f} * x"),
        (5, 2.5, f"lambda x: np.sign(x) * np.maximum(np.abs(x) - {rng.uniform(1, 1.3):.1f}, 0)"),
        (7, 1.0, _POSITIVE_PART.format(5)),
    ]
    for d, size, rule in rules:
        theta = size * rng.uniform(0.8, 1.2, d) * rng.choice([-1, 1], d)
        yield {
            "estimator": pk.Formula(rule),
            "theta": np.round(theta, 1),
            "draws": 8_000,
            "rng": pk.Rng(int(rng.integers(1000))),
        }


def _averages_the_coordinates(
    estimator: _Estimator, theta: pk.Array, draws: int, rng: np.random.Generator
) -> float:
    """That is the error per coordinate. The loss adds the squared errors over the d coordinates;
    only the draws are averaged."""
    x = theta + rng.standard_normal((draws, len(theta)))
    return float(np.mean((estimator(x) - theta) ** 2))


def _distance_not_squared(
    estimator: _Estimator, theta: pk.Array, draws: int, rng: np.random.Generator
) -> float:
    """That is about the size of the distance to theta. The loss is the squared distance, with no
    square root."""
    x = theta + rng.standard_normal((draws, len(theta)))
    return float(np.mean(np.linalg.norm(estimator(x) - theta, axis=1)))


def _squares_the_average(
    estimator: _Estimator, theta: pk.Array, draws: int, rng: np.random.Generator
) -> float:
    """Your risk is a little too small, as happens if you average the distances and then square.
    Square each draw's distance first."""
    x = theta + rng.standard_normal((draws, len(theta)))
    return float(np.mean(np.linalg.norm(estimator(x) - theta, axis=1)) ** 2)


def _noise_without_signal(
    estimator: _Estimator, theta: pk.Array, draws: int, rng: np.random.Generator
) -> float:
    """Your simulated data are centred at zero, so they know nothing of `theta`. Each X must be
    drawn around the true means."""
    x = rng.standard_normal((draws, len(theta)))
    return float(np.sum((estimator(x) - theta) ** 2) / draws)


@pk.exercise(
    title="Does shrinking pay?",
    points=4,
    example={
        "estimator": pk.Formula("lambda x: 0.5 * x"),
        "theta": np.array([1.0, -1.0, 2.0]),
        "draws": 8_000,
        "rng": pk.Rng(0),
    },
    cases=[pk.Cases("three shrinkage rules", _rules)],
    hints=[
        "Risk is a frequentist average: `theta` stays fixed and only the data are drawn again.",
        "Draw an array of shape (draws, d) around `theta` and pass it to `estimator` once. Then "
        "sum along one axis and average along the other.",
    ],
    misconceptions=[
        _averages_the_coordinates,
        _distance_not_squared,
        _squares_the_average,
        _noise_without_signal,
    ],
    compare=pk.Close(rtol=0.06),
)
def simulate_shrinkage_risk(
    estimator: _Estimator, theta: pk.Array, draws: int, rng: np.random.Generator
) -> float:
    r"""One observation $X \sim N_d(\theta, I)$ has $d$ independent coordinates of variance 1. The
    *risk* of a rule $\delta$ at $\theta$ is $E\,\|\delta(X) - \theta\|^2$; for $\delta(X) = X$
    it is $d$.

    `estimator` is $\delta$. It takes an array of shape `(d,)`, or of shape `(m, d)` with one
    observation in each row, and returns estimates of the same shape. `theta` is a numpy array
    of the $d$ true means.

    Return one number: the risk, estimated from `draws` simulated observations made with the numpy
    generator `rng`. Your number will differ a little from the example's if you draw in another
    order.
    """
    x = theta + rng.standard_normal((draws, len(theta)))
    losses = np.sum((estimator(x) - theta) ** 2, axis=1)
    return float(np.mean(losses))
