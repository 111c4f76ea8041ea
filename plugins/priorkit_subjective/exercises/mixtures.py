"""Exercises on a coin that may be of several kinds: simulating it, and learning about it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import special

import priorkit as pk

Counts = NDArray[np.int64]


def _kinds(weights: list[float], alphas: list[float], betas: list[float]) -> dict[str, pk.Array]:
    return {
        "weights": np.round(weights, 2),
        "alphas": np.round(alphas, 1).astype(float),
        "betas": np.round(betas, 1).astype(float),
    }


def _simulation(rng: Generator) -> dict[str, object]:
    return {"flips": rng.integers(40, 60), "size": 4000, "rng": pk.Rng(int(rng.integers(1000)))}


def _several_kinds(rng: Generator) -> Iterator[pk.Inputs]:
    common, firm = round(rng.uniform(0.82, 0.9), 2), int(rng.integers(20, 40))
    yield _kinds([common, 1 - common], [2, firm], [firm, 2]) | _simulation(rng)
    spiky = rng.uniform(0.1, 0.3)
    yield _kinds([0.4, 0.6], [10 * firm, spiky], [10 * firm, spiky]) | _simulation(rng)
    yield _kinds([0.1, 0.4, 0.5], [1, firm, firm], [1, firm, 1]) | _simulation(rng)


def _one_kind(rng: Generator) -> Iterator[pk.Inputs]:
    small, large = rng.uniform(0.5, 1), rng.uniform(3, 6)
    yield _kinds([1.0], [small], [large]) | _simulation(rng)
    yield _kinds([0.0, 1.0], [1, large], [large, small]) | _simulation(rng)


def _averages_the_coins(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """You drew a chance of heads from every component and averaged them. A mixture is not a
    blend: each coin is of one kind, and the weights say how often each kind turns up."""
    theta = rng.beta(alphas, betas, (size, len(weights))) @ weights
    return np.asarray(rng.binomial(flips, np.minimum(theta, 1)))


def _replaces_components_by_their_means(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """You gave every coin of a kind that kind's mean chance of heads. Knowing the kind still
    leaves the chance uncertain, and your counts lack that spread."""
    return rng.binomial(flips, rng.choice(alphas / (alphas + betas), size, p=weights))


def _ignores_the_weights(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """Your draws pick each kind of coin equally often, whatever `weights` says."""
    kind = rng.integers(len(weights), size=size)
    return rng.binomial(flips, rng.beta(alphas[kind], betas[kind]))


def _flips_one_coin(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """You drew one coin and used it in every experiment. Each experiment needs a fresh coin from
    the prior."""
    kind = rng.choice(len(weights), p=weights)
    return rng.binomial(flips, rng.beta(alphas[kind], betas[kind]), size)


def _shares_one_coin_per_kind(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """You drew one chance of heads for each component, and every experiment of that kind shares
    it. Two coins of one kind still differ: pick the parameters for each experiment, then draw."""
    kind = rng.choice(len(weights), size=size, p=weights)
    return rng.binomial(flips, rng.beta(alphas, betas)[kind])


# The same slip with the draws in the other order, which gives other coins and so other counts.
def _fixes_the_coins_in_advance(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """You drew one coin of each kind at the start, and every experiment picks among those few.
    Each experiment needs a fresh chance of heads from its component."""
    coins = rng.beta(alphas, betas)
    return rng.binomial(flips, rng.choice(coins, size, p=weights))


def _groups_draws_by_component(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    """Your counts are right as a whole, but they come one component after another, so the first
    few are not a sample from the prior predictive. Pick a kind for each experiment, or shuffle."""
    kind = np.repeat(np.arange(len(weights)), rng.multinomial(size, weights))
    return rng.binomial(flips, rng.beta(alphas[kind], betas[kind]))


@pk.exercise(
    title="What does the prior expect to see?",
    points=5,
    example=_kinds([0.8, 0.2], [50, 0.5], [50, 0.5]) | {"flips": 10, "size": 6, "rng": pk.Rng(0)},
    cases=[
        pk.Cases("several kinds of coin", _several_kinds, 4),
        pk.Cases("only one possible kind", _one_kind),
    ],
    compare=pk.Draws(),
    hints=[
        "Tell the story in order: which kind of coin, then its chance of heads, then the flips.",
        "`rng.choice` takes probabilities as `p=`. `rng.beta` and `rng.binomial` accept arrays of "
        "parameters and make one draw for each.",
        "Draw an array of `size` component indices, and use it to index `alphas` and `betas`.",
    ],
    misconceptions=[
        _averages_the_coins,
        _replaces_components_by_their_means,
        _ignores_the_weights,
        _flips_one_coin,
        _shares_one_coin_per_kind,
        _fixes_the_coins_in_advance,
        _groups_draws_by_component,
    ],
)
def draw_head_counts(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, flips: int, size: int, rng: Generator
) -> Counts:
    r"""Your prior for a coin's chance of heads $\theta$ is the mixture
    $\sum_k w_k \,\mathrm{Beta}(\alpha_k, \beta_k)$. The arrays `weights`, `alphas` and `betas`
    hold the $w_k$, which add up to 1, the $\alpha_k$ and the $\beta_k$. In one experiment, a
    fresh coin is drawn from this prior and flipped `flips` times.

    Return an array of the numbers of heads in `size` independent experiments: draws from the
    **prior predictive** distribution. Leave them in the order drawn, not sorted or grouped by
    component. Take all randomness from `rng`, a numpy `Generator`.

    *Edge cases.* There may be only one component, and a weight may be 0.
    """
    kind = rng.choice(len(weights), size=size, p=weights)
    theta = rng.beta(alphas[kind], betas[kind])
    return rng.binomial(flips, theta)


def _suspect_coin(rng: Generator) -> dict[str, pk.Array]:
    fair, rigged = round(rng.uniform(0.55, 0.75), 2), round(rng.uniform(0.1, 0.2), 2)
    firm, spiky = int(rng.integers(20, 60)), rng.uniform(0.2, 0.6)
    return _kinds([fair, rigged, 1 - fair - rigged], [firm, spiky, 1], [firm, spiky, 1])


def _a_few_flips(rng: Generator) -> Iterator[pk.Inputs]:
    flips, weight = int(rng.integers(8, 16)), round(rng.uniform(0.2, 0.8), 2)
    small, large = rng.integers(2, 5), rng.integers(6, 12)
    two = _kinds([weight, 1 - weight], [float(small), float(large)], [float(large), 2])
    yield two | {"heads": rng.integers(2, 4), "flips": flips}
    yield _suspect_coin(rng) | {"heads": flips, "flips": flips}
    yield _suspect_coin(rng) | {"heads": rng.integers(1, 4), "flips": flips}
    yield _suspect_coin(rng) | {"heads": rng.integers(15, 24), "flips": 30}


def _very_many_flips(rng: Generator) -> Iterator[pk.Inputs]:
    for flips, low, high in [(5000, 0.52, 0.6), (10**5, 0.38, 0.45), (10**6, 0.6, 0.66)]:
        yield _suspect_coin(rng) | {"heads": int(flips * rng.uniform(low, high)), "flips": flips}
    yield _suspect_coin(rng) | {"heads": 5000, "flips": 5000}


def _keeps_the_prior_weights(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    """You updated each component but kept the prior weights. The flips are also evidence about
    which kind of coin this is."""
    return weights, float(weights @ ((alphas + heads) / (alphas + betas + flips)))


def _drops_the_prior_constant(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    """You dropped each prior component's normalising constant. A constant cancels only if it is
    the same for every component, and this one is not."""
    new = special.softmax(np.log(weights) + special.betaln(alphas + heads, betas + flips - heads))
    return new, float(new @ ((alphas + heads) / (alphas + betas + flips)))


def _scores_components_at_their_means(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    """You scored each component by the likelihood at its mean. Two components with one mean can
    predict very different data: average the likelihood over the whole component."""
    p = alphas / (alphas + betas)
    new = special.softmax(np.log(weights) + heads * np.log(p) + (flips - heads) * np.log1p(-p))
    return new, float(new @ ((alphas + heads) / (alphas + betas + flips)))


def _averages_the_prior_means(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    """Your weights are right, but you averaged the components' prior means. Each component learns
    from the flips too."""
    evidence = special.betaln(alphas + heads, betas + flips - heads) - special.betaln(alphas, betas)
    new = special.softmax(np.log(weights) + evidence)
    return new, float(new @ (alphas / (alphas + betas)))


def _leaves_logs_too_soon(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    """Your method is right, but after thousands of flips every component's probability rounds to
    0, and 0/0 is NaN. Stay in logarithms until you have taken out what they have in common."""
    evidence = special.betaln(alphas + heads, betas + flips - heads) - special.betaln(alphas, betas)
    new = weights * np.exp(evidence) / np.sum(weights * np.exp(evidence))
    return new, float(new @ ((alphas + heads) / (alphas + betas + flips)))


@pk.exercise(
    title="Is the coin rigged?",
    points=7,
    example=_kinds([0.9, 0.1], [50, 0.5], [50, 0.5]) | {"heads": 9, "flips": 10},
    cases=[
        pk.Cases("a few flips", _a_few_flips, 5),
        pk.Cases("very many flips", _very_many_flips, 2),
    ],
    compare=pk.Close(rtol=0, atol=1e-4),
    hints=[
        "Treat the kind of coin as an unknown, and use Bayes' rule on it. You need the probability "
        "of the flips under each component, with `theta` integrated out.",
        "That integral is a ratio of two Beta functions: the updated component's over the prior "
        "component's. `special.betaln` gives their logarithms.",
        "Adding one number to all the log weights changes nothing once you normalise. Subtract "
        "the largest before you exponentiate.",
    ],
    misconceptions=[
        _keeps_the_prior_weights,
        _drops_the_prior_constant,
        _scores_components_at_their_means,
        _averages_the_prior_means,
        _leaves_logs_too_soon,
    ],
    curve=pk.Curve(
        "heads", np.arange(11), xlabel="heads in 10 flips", ylabel="posterior mean", pick=-1
    ),
)
def update_coin_mixture(
    weights: pk.Array, alphas: pk.Array, betas: pk.Array, heads: int, flips: int
) -> tuple[pk.Array, float]:
    r"""Your prior for a coin's chance of heads $\theta$ is the mixture
    $\sum_k w_k \,\mathrm{Beta}(\alpha_k, \beta_k)$. The arrays `weights`, `alphas` and `betas`
    hold the $w_k$, which are positive and add up to 1, the $\alpha_k$ and the $\beta_k$. The
    density of $\mathrm{Beta}(\alpha, \beta)$ is
    $\theta^{\alpha-1}(1-\theta)^{\beta-1}/B(\alpha, \beta)$, where $B$ is the Beta function.

    After `heads` heads in `flips` flips, the posterior is again a mixture of Betas. Return
    `(new_weights, mean)`: the array of its weights, in the same order and adding up to 1, and the
    posterior mean of $\theta$.

    *Edge cases.* There may be up to a million flips. The probability of any one sequence of flips
    is then far too small for a float.
    """
    new_alphas, new_betas = alphas + heads, betas + flips - heads
    # Each component's log marginal likelihood, less the binomial coefficient that all share.
    evidence = special.betaln(new_alphas, new_betas) - special.betaln(alphas, betas)
    log_weights = np.log(weights) + evidence
    new_weights = np.exp(log_weights - log_weights.max())
    new_weights /= new_weights.sum()
    return new_weights, float(new_weights @ (new_alphas / (new_alphas + new_betas)))
