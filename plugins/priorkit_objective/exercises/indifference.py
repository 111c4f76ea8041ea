"""Exercises on flat priors, and on what a change of variables does to them."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special

import priorkit as pk


def _tile(rng: Generator, power: float) -> pk.Inputs:
    shortest = float(rng.integers(1, 6))  # numpy refuses an integer to a negative power
    longest = shortest * int(rng.integers(3, 9))
    side = round(shortest + rng.uniform(0.25, 0.75) * (longest - shortest), 2)
    return {"side": side, "shortest": shortest, "longest": longest, "power": power}


def _positive_powers(rng: Generator) -> Iterator[pk.Inputs]:
    for power in (1, 2, 3, round(rng.uniform(0.3, 0.7), 1)):
        yield _tile(rng, power)


def _negative_powers(rng: Generator) -> Iterator[pk.Inputs]:
    for power in (-1, -2, -0.5):
        yield _tile(rng, power)


def _logarithms(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        yield _tile(rng, 0)


def _ignores_the_listing(side: float, shortest: float, longest: float, power: float) -> float:
    """That is the answer for a prior that is flat in the side itself. A prior that is flat in a
    power of the side is not flat in the side, so `power` has to matter."""
    return (side - shortest) / (longest - shortest)


def _raises_the_probability(side: float, shortest: float, longest: float, power: float) -> float:
    """You raised a probability to the power. It is the lengths that change scale: convert the
    event and both ends of the range first, and only then take a share."""
    if power == 0:
        return math.log(side / shortest) / math.log(longest / shortest)
    return math.pow((side - shortest) / (longest - shortest), power)


def _starts_from_zero(side: float, shortest: float, longest: float, power: float) -> float:
    """That would be right if cubes could be as small as you like. None is below `shortest`, so
    the probability must be 0 there."""
    if power == 0:
        return math.log(side / shortest) / math.log(longest / shortest)
    return math.pow(side / longest, power)


def _misses_the_reversal(side: float, shortest: float, longest: float, power: float) -> float:
    """That is the probability of a longer side. A negative power reverses the order: the shorter
    the side, the more cubes fit along the shelf."""
    if power == 0:
        return math.log(side / shortest) / math.log(longest / shortest)
    low, high = sorted([math.pow(shortest, power), math.pow(longest, power)])
    return (math.pow(side, power) - low) / (high - low)


@pk.exercise(
    title="Indifferent about what?",
    points=2,
    example={"side": 2.0, "shortest": 1.0, "longest": 3.0, "power": 3},
    cases=[
        pk.Cases("positive powers", _positive_powers, share=4),
        pk.Cases("negative powers", _negative_powers),
        pk.Cases("the logarithm", _logarithms),
    ],
    hints=[
        "Say what the event `S <= side` means for the quantity that is uniform. Does that quantity "
        "rise with the side, or fall?",
        "For a uniform quantity, the probability of an interval is its length over the length of "
        "the whole range. Convert all three lengths to that quantity.",
    ],
    misconceptions=[
        _ignores_the_listing,
        _raises_the_probability,
        _starts_from_zero,
        _misses_the_reversal,
    ],
    curve=pk.Curve("side", np.linspace(1, 3, 41), xlabel="side", ylabel="P(S ≤ side)"),
)
def indifference_probability(side: float, shortest: float, longest: float, power: float) -> float:
    r"""A factory makes cubes. All you know of the next cube's side $S$ is that it lies between
    `shortest` and `longest`, both positive. You decide to be indifferent about $S^p$, where $p$ is
    `power`: you take $S^p$ to be uniform over its possible values. So $p = 1$ is indifference about
    the side, $p = 3$ about the volume, and $p = -1$ about how many cubes fit along a shelf.

    Return the probability that $S \le$ `side`, a number between `shortest` and `longest`.

    *Edge cases.* `power` may be negative. `power = 0` stands for indifference about $\log S$.
    """

    def listed(length: float) -> float:
        return math.log(length) if power == 0 else math.pow(length, power)

    # A negative power reverses the order, which changes the sign of both differences.
    return (listed(side) - listed(shortest)) / (listed(longest) - listed(shortest))


def _readings(rng: Generator, size: int) -> pk.Inputs:
    sd = round(rng.uniform(1.5, 6), 1)
    x = rng.normal(rng.uniform(20, 60), sd, size).round(1)
    return {"x": x, "sd": sd, "mass": rng.choice([0.5, 0.8, 0.9, 0.99])}


def _samples(rng: Generator) -> Iterator[pk.Inputs]:
    for size in (3, 5, 8, 20):
        yield _readings(rng, size)


def _single_readings(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        yield _readings(rng, 1)


def _covers_one_reading(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    """Your interval is as wide for many readings as for one. `sd` is the spread of a single
    reading; the posterior for their common mean narrows as readings are added."""
    reach = special.ndtri((1 + mass) / 2) * sd
    return x.mean() - reach, x.mean() + reach


def _divides_the_sd_by_n(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    """Your interval narrows too fast. It is the variance that is divided by the number of
    readings, not the standard deviation."""
    reach = special.ndtri((1 + mass) / 2) * sd / len(x)
    return x.mean() - reach, x.mean() + reach


def _leaves_out_too_much(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    """You left `1 - mass` in each tail. The two tails have to share it."""
    reach = special.ndtri(mass) * sd / math.sqrt(len(x))
    return x.mean() - reach, x.mean() + reach


def _estimates_the_sd(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    """You estimated the spread from the readings. Here it is known, and given as `sd`."""
    spread = x.std(ddof=1) if len(x) > 1 else sd
    reach = special.ndtri((1 + mass) / 2) * spread / math.sqrt(len(x))
    return x.mean() - reach, x.mean() + reach


def _always_95_percent(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    """That is the 95% interval, whatever `mass` asks for. Get the multiplier from the normal
    quantile function."""
    reach = 1.96 * sd / math.sqrt(len(x))
    return x.mean() - reach, x.mean() + reach


@pk.exercise(
    title="A proper posterior from an improper prior",
    points=2,
    example={"x": np.array([9.0, 10.5, 12.0, 8.5]), "sd": 2.0, "mass": 0.9},
    cases=[
        pk.Cases("several readings", _samples, share=4),
        pk.Cases("a single reading", _single_readings),
    ],
    hints=[
        "Under a flat prior the posterior is the likelihood, rescaled. Write the likelihood as a "
        "function of mu and complete the square.",
        "The posterior is normal and centred on the sample mean. `stats.norm.ppf` gives its "
        "quantiles once you have its standard deviation.",
    ],
    misconceptions=[
        _covers_one_reading,
        _divides_the_sd_by_n,
        _leaves_out_too_much,
        _estimates_the_sd,
        _always_95_percent,
    ],
    compare=pk.Close(rtol=1e-5),
    curve=pk.Curve("mass", np.linspace(0.05, 0.99, 48), "mass", "upper end", pick=1),
)
def flat_normal_interval(x: pk.Array, sd: float, mass: float) -> tuple[float, float]:
    r"""The array `x` holds independent readings from $N(\mu, \sigma^2)$, and the standard
    deviation $\sigma$ = `sd` is known. The prior for $\mu$ is flat on the whole real line.

    Return `(low, high)`, the interval that holds $\mu$ with posterior probability `mass` (between 0
    and 1) and leaves equal probability on either side.

    *Edge case.* `x` may hold a single reading.
    """
    # The posterior is N(mean of x, sd^2 / n).
    reach = special.ndtri((1 + mass) / 2) * sd / math.sqrt(len(x))
    return x.mean() - reach, x.mean() + reach


def _beta_at(rng: Generator, eta: pk.Array, least: float = 1.1) -> pk.Inputs:
    alpha, beta = rng.uniform(least, 6, 2).round(1)
    return {"eta": eta, "alpha": alpha, "beta": beta}


def _moderate_log_odds(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(4):
        yield _beta_at(rng, np.sort(rng.uniform(-6, 6, 4)).round(1), least=0.3)


def _extreme_log_odds(rng: Generator) -> Iterator[pk.Inputs]:
    for _ in range(3):
        yield _beta_at(rng, rng.uniform([-999, -90, 40, 750], [-750, -40, 90, 999]).round())


def _forgets_the_jacobian(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """That is the density of theta, read off at the matching point. A density is mass per unit
    length, and a unit of eta is not a unit of theta: you need the factor d theta / d eta."""
    kernel: pk.Array = (alpha - 1) * special.log_expit(eta) + (beta - 1) * special.log_expit(-eta)
    return kernel - float(special.betaln(alpha, beta))


def _inverts_the_jacobian(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your Jacobian is upside down. Matching masses gives p(eta) d eta = p(theta) d theta, so
    check which derivative multiplies p(theta)."""
    kernel: pk.Array = (alpha - 2) * special.log_expit(eta) + (beta - 2) * special.log_expit(-eta)
    return kernel - float(special.betaln(alpha, beta))


def _drops_the_constant(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """The shape is right, but this density does not integrate to 1. Keep the Beta density's
    normalising constant."""
    kernel: pk.Array = alpha * special.log_expit(eta) + beta * special.log_expit(-eta)
    return kernel


def _rounds_theta_to_one(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your formula is right, but far out theta rounds to exactly 0 or 1 and its logarithm is
    lost. Get log(theta) and log(1 - theta) straight from eta, without forming theta."""
    theta = special.expit(eta)
    kernel: pk.Array = alpha * np.log(theta) + beta * np.log(1 - theta)
    return kernel - float(special.betaln(alpha, beta))


def _overflows_the_odds(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    """Your formula is right, but `exp(eta)` overflows once eta passes 709. `np.logaddexp` takes
    the logarithm of a sum of exponentials without forming them."""
    kernel: pk.Array = alpha * eta - (alpha + beta) * np.log(1 + np.exp(eta))
    return kernel - float(special.betaln(alpha, beta))


@pk.exercise(
    title="The same prior, in log-odds",
    points=3,
    example={"eta": np.array([-2.0, 0.0, 2.0]), "alpha": 2.0, "beta": 3.0},
    cases=[
        pk.Cases("moderate log-odds", _moderate_log_odds, share=3),
        pk.Cases("extreme log-odds", _extreme_log_odds),
    ],
    hints=[
        "Solve for theta in terms of eta. A short interval of eta must get the same mass as the "
        "interval of theta that it comes from.",
        "d theta / d eta can be written in terms of theta and 1 - theta, and then it merges with "
        "the powers in the Beta density.",
        "`special.betaln` is the logarithm of B(alpha, beta), and `special.log_expit(eta)` is "
        "log(theta) without rounding. What is 1 - theta in terms of -eta?",
    ],
    misconceptions=[
        _forgets_the_jacobian,
        _inverts_the_jacobian,
        _drops_the_constant,
        _rounds_theta_to_one,
        _overflows_the_odds,
    ],
    compare=pk.Close(rtol=1e-5, atol=1e-5),
    curve=pk.Curve("eta", np.linspace(-6, 6, 61), "log-odds η", "log-density", at_once=True),
)
def log_odds_log_density(eta: pk.Array, alpha: float, beta: float) -> pk.Array:
    r"""A probability $\theta$ has the prior $\mathrm{Beta}(\alpha, \beta)$, with density
    $\theta^{\alpha-1}(1-\theta)^{\beta-1}/B(\alpha, \beta)$ and $\alpha, \beta > 0$. Its log-odds
    are $\eta = \log\frac{\theta}{1-\theta}$.

    Return the natural logarithm of the normalised prior density **of $\eta$** at each entry of the
    array `eta`, as an array of the same length.

    *Edge case.* $|\eta|$ may be as large as 1000, where the answer is still finite.
    """
    log_theta, log_complement = special.log_expit(eta), special.log_expit(-eta)
    # The Jacobian, theta (1 - theta), raises each exponent by one.
    kernel: pk.Array = alpha * log_theta + beta * log_complement
    return kernel - float(special.betaln(alpha, beta))


def _mixed_results(rng: Generator) -> Iterator[pk.Inputs]:
    for p, q in [(0, 0), (-0.5, -0.5), (-1, -1), rng.uniform(-1.9, 3, 2).round(1).tolist()]:
        trials = int(rng.integers(9, 90))
        successes = rng.integers(2, trials // 2)
        yield {"p": p, "q": q, "successes": successes, "trials": trials}


def _one_sided_results(rng: Generator) -> Iterator[pk.Inputs]:
    # Each prior meets the data that leave its posterior improper, or only just proper.
    for p, q, share in [(-1, -1, 0), (-1, -1, 1), (-0.5, -0.5, 0), (-1.5, 0, 0), (-1.5, -0.8, 1)]:
        trials = int(rng.integers(3, 900))
        yield {"p": p, "q": q, "successes": share * trials, "trials": trials}


def _trusts_the_formula(p: float, q: float, successes: int, trials: int) -> float:
    """The formula for a Beta mean gives a number even when there is no Beta distribution behind
    it. Check first that the posterior has a finite integral near 0 and near 1."""
    return (p + successes + 1) / (p + q + trials + 2)


def _rejects_improper_priors(p: float, q: float, successes: int, trials: int) -> float:
    """You give up whenever the prior is improper. The likelihood can tame it: what matters is
    whether prior times likelihood has a finite integral."""
    return (p + successes + 1) / (p + q + trials + 2) if min(p, q) > -1 else math.nan


def _reads_exponents_as_parameters(p: float, q: float, successes: int, trials: int) -> float:
    """You took the exponents for the Beta's parameters. They differ by one: the flat prior has
    exponents 0 and is Beta(1, 1)."""
    alpha, beta = p + successes, q + trials - successes
    return alpha / (alpha + beta) if min(alpha, beta) > 0 else math.nan


def _lets_the_boundary_through(p: float, q: float, successes: int, trials: int) -> float:
    """Look again at the borderline. The integral of 1 / theta near 0 is infinite, so a Beta
    parameter of exactly 0 is already improper."""
    alpha, beta = p + successes + 1, q + trials - successes + 1
    return alpha / (alpha + beta) if min(alpha, beta) >= 0 else math.nan


@pk.exercise(
    title="Is there a posterior at all?",
    points=3,
    example={"p": -0.5, "q": -0.5, "successes": 7, "trials": 20},
    cases=[
        pk.Cases("some successes and some failures", _mixed_results, share=2),
        pk.Cases("no successes, or no failures", _one_sided_results),
    ],
    hints=[
        "Multiply the prior by the likelihood and collect the powers of theta and of 1 - theta.",
        "The integral of theta**c from 0 is finite only if c > -1. Apply that at both ends, then "
        "match the exponents to those of a Beta density.",
    ],
    misconceptions=[
        _trusts_the_formula,
        _rejects_improper_priors,
        _reads_exponents_as_parameters,
        _lets_the_boundary_through,
    ],
    compare=pk.Close(rtol=1e-5),
    curve=pk.Curve("successes", np.arange(21), xlabel="successes in 20", ylabel="posterior mean"),
)
def improper_prior_mean(p: float, q: float, successes: int, trials: int) -> float:
    r"""A success probability $\theta$ has a prior proportional to $\theta^p(1-\theta)^q$ on
    $(0, 1)$. The exponents are any real numbers, so the prior may be improper: $p = q = 0$ is the
    flat prior, $-\tfrac12$ is Jeffreys' and $-1$ is Haldane's.

    Return the posterior mean of $\theta$ after `successes` in `trials` independent trials.

    *Edge case.* If the posterior is improper, it has no mean: return `math.nan`.
    """
    alpha = p + successes + 1
    beta = q + trials - successes + 1
    # theta^(alpha - 1) has a finite integral near 0 only if alpha > 0, and likewise at 1.
    if alpha <= 0 or beta <= 0:
        return math.nan
    return alpha / (alpha + beta)
