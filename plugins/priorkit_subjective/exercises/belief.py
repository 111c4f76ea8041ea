"""Exercises on what a probability is: a chance, a state of knowledge, a price, a track record."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy import special

import priorkit as pk


def _everyday_times(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.05, 0.3), (0.4, 0.8), (1.3, 2.0), (2.5, 5.0)]:
        half_life = int(rng.integers(30, 6000))
        yield {"half_life": half_life, "years": round(half_life * rng.uniform(low, high))}


def _brief_times(rng: Generator) -> Iterator[pk.Inputs]:
    for exponent in (5, 8, 11):
        yield {
            "half_life": float(f"{rng.uniform(1, 9):.2f}e9"),
            "years": float(f"{rng.uniform(1, 9):.1f}e-{exponent}"),
        }


def _gives_survival(half_life: float, years: float) -> float:
    """That is the chance that the atom survives. The question asks for the chance that it does
    not."""
    return math.pow(2, -years / half_life)


def _takes_half_life_for_mean_life(half_life: float, years: float) -> float:
    """You used the half-life as the mean lifetime. Test your formula at `years = half_life`: it
    should give exactly one half."""
    return -math.expm1(-years / half_life)


def _assumes_linear_decay(half_life: float, years: float) -> float:
    """That makes the chance grow in a straight line, so it would pass 1 after two half-lives.
    Each half-life removes half of what is left."""
    return 0.5 * years / half_life


def _loses_digits_in_subtraction(half_life: float, years: float) -> float:
    """Your formula is right, but over a brief time the chance of survival rounds to 1, and
    subtracting it from 1 leaves few digits or none. Look up `expm1`."""
    return 1 - math.pow(2, -years / half_life)


@pk.exercise(
    title="One atom",
    points=2,
    example={"half_life": 1600, "years": 100},
    cases=[pk.Cases("everyday times", _everyday_times, 3), pk.Cases("brief times", _brief_times)],
    compare=pk.Close(rtol=1e-4, atol=0),
    hints=[
        "Start with survival. What is its chance after one half-life? After two? After `years`?",
        "A power of 2 is an exponential: `2**x` equals `exp(x * log(2))`.",
        "For brief times, `math.expm1(x)` computes `exp(x) - 1` without losing digits.",
    ],
    misconceptions=[
        _gives_survival,
        _takes_half_life_for_mean_life,
        _assumes_linear_decay,
        _loses_digits_in_subtraction,
    ],
    curve=pk.Curve("years", np.linspace(0, 6400, 33), xlabel="years", ylabel="chance of decay"),
)
def decay_chance(half_life: float, years: float) -> float:
    r"""A radioactive atom does not age: however long it has lasted, it survives the next
    `half_life` years with probability $1/2$.

    Return the probability that it **decays** within the next `years` years. Both arguments are
    positive numbers.

    *Edge cases.* For a long-lived atom and a brief time the answer may be as small as $10^{-21}$.
    It must still have the right leading digits, so 0 will not do.
    """
    log_survival = -math.log(2) * years / half_life
    return -math.expm1(log_survival)  # 1 - exp(x), without the cancellation


def _witnesses(rng: Generator, calls: str) -> dict[str, object]:
    return {
        "prior": round(rng.uniform(0.1, 0.4), 2),
        "calls": list(calls),
        "reliabilities": rng.uniform(0.6, 0.95, len(calls)).round(2).tolist(),
    }


def _fallible_witnesses(rng: Generator) -> Iterator[pk.Inputs]:
    for calls in ("H", "T", "HH", "HTH", "THHT"):
        yield _witnesses(rng, calls)


def _none_or_infallible(rng: Generator) -> Iterator[pk.Inputs]:
    yield _witnesses(rng, "")
    for calls in ("HT", "TH"):
        yield _witnesses(rng, calls) | {"reliabilities": [1.0, round(rng.uniform(0.6, 0.95), 2)]}


def _neglects_the_prior(prior: float, calls: list[str], reliabilities: list[float]) -> float:
    """That would be right if heads and tails were equally likely to begin with. A witness who is
    right 80% of the time does not make you 80% sure: `prior` counts too."""
    says = [r if call == "H" else 1 - r for call, r in zip(calls, reliabilities, strict=True)]
    return math.prod(says) / (math.prod(says) + math.prod(1 - p for p in says))


def _gives_the_joint_probability(
    prior: float, calls: list[str], reliabilities: list[float]
) -> float:
    """That is the probability of heads and these calls together. You have heard the calls, so
    compare it with the other way in which they could have come about."""
    says = [r if call == "H" else 1 - r for call, r in zip(calls, reliabilities, strict=True)]
    return prior * math.prod(says)


def _hears_only_heads(prior: float, calls: list[str], reliabilities: list[float]) -> float:
    """You treat every witness as if they had called heads. If the coin shows heads, a witness who
    calls `"T"` has made a mistake: how likely is that?"""
    heads = prior * math.prod(reliabilities)
    return heads / (heads + (1 - prior) * math.prod(1 - r for r in reliabilities))


@pk.exercise(
    title="A glimpse of the coin",
    points=3,
    example={"prior": 0.3, "calls": ["H", "T"], "reliabilities": [0.9, 0.6]},
    cases=[
        pk.Cases("fallible witnesses", _fallible_witnesses, 3),
        pk.Cases("no witness, or an infallible one", _none_or_infallible),
    ],
    hints=[
        "Suppose the coin shows heads. How likely is each call? Now suppose it shows tails.",
        "Given the coin, the calls are independent, so their probabilities multiply.",
        "Keep two running products, one starting at `prior` and one at `1 - prior`. The answer is "
        "the first one's share of their sum.",
    ],
    misconceptions=[_neglects_the_prior, _gives_the_joint_probability, _hears_only_heads],
    curve=pk.Curve(
        "prior", np.linspace(0.02, 0.98, 25), xlabel="prior", ylabel="probability of heads"
    ),
)
def belief_after_glimpses(prior: float, calls: list[str], reliabilities: list[float]) -> float:
    r"""A bent coin has landed, and you have not seen it. Your probability that it shows heads is
    `prior`, strictly between 0 and 1. Some witnesses caught a glimpse. Witness $i$ calls
    `calls[i]`, which is `"H"` or `"T"`. Whichever side is up, they name it correctly with
    probability `reliabilities[i]`, independently of the others. Both arguments are lists.

    Return your probability that the coin shows heads, once you have heard every call.

    *Edge cases.* The lists may be empty. One witness may have a reliability of exactly 1.
    """
    # The probability of each side together with the calls heard so far.
    heads, tails = prior, 1 - prior
    for call, right in zip(calls, reliabilities, strict=True):
        heads *= right if call == "H" else 1 - right
        tails *= right if call == "T" else 1 - right
    return heads / (heads + tails)


def _book(rng: Generator, horses: int, low: float, high: float) -> pk.Inputs:
    """Odds whose implied probabilities add up to between `low` and `high`, before rounding."""
    chances = rng.uniform(1, 2, horses) * np.arange(1, horses + 1)
    prices = rng.permutation(chances) / chances.sum() * rng.uniform(low, high)
    return {"odds": (1 / prices - 1).round(2), "budget": 10 * rng.integers(2, 50)}


def _generous_books(rng: Generator) -> Iterator[pk.Inputs]:
    for horses in (2, 3, 4):
        yield _book(rng, horses, 0.7, 0.92)
    yield _book(rng, 6, 0.6, 0.7)


def _tight_books(rng: Generator) -> Iterator[pk.Inputs]:
    yield _book(rng, 3, 1.03, 1.2)
    yield _book(rng, 5, 1.03, 1.2)
    yield _book(rng, 4, 0.97, 0.99)


def _forgets_the_returned_stake(odds: pk.Array, budget: float) -> tuple[pk.Array, float]:
    """You read odds of 3 as a probability of 1/3. A winning bet also returns its stake, so odds of
    3 to 1 turn one dollar into four."""
    total = float(np.sum(1 / odds))
    if total >= 1:
        return np.zeros(len(odds)), 0.0
    return budget / odds / total, budget / total - budget


def _evens_out_only_the_winnings(odds: pk.Array, budget: float) -> tuple[pk.Array, float]:
    """Your stakes go as `1 / odds`, which evens out the winnings but not the money handed back. A
    winning bet also returns its stake."""
    total = float(np.sum(1 / odds))
    return budget / odds / total, budget / total - budget


def _reports_the_payout(odds: pk.Array, budget: float) -> tuple[pk.Array, float]:
    """Your stakes are right, but the second number is all that the bookmaker hands back. Part of
    that was your own money."""
    prices = 1 / (1 + odds)
    return budget * prices / prices.sum(), budget / prices.sum()


def _always_bets(odds: pk.Array, budget: float) -> tuple[pk.Array, float]:
    """When the probabilities that the odds imply add up to more than 1, your stakes lock in a
    sure loss. You are free not to bet."""
    prices = 1 / (1 + odds)
    return budget * prices / prices.sum(), budget / prices.sum() - budget


@pk.exercise(
    title="A sure profit",
    points=3,
    example={"odds": np.array([1.0, 3.0, 7.0]), "budget": 70},
    cases=[
        pk.Cases("generous odds", _generous_books, 3),
        pk.Cases("knowing when not to bet", _tight_books),
    ],
    compare=pk.Close(rtol=1e-6, atol=0.01),
    hints=[
        "How much must you stake on one horse to be handed exactly 1 dollar if it wins?",
        "Add those amounts over all the horses: that is the price of being handed 1 dollar for "
        "certain. When is it a bargain?",
        "If it is a bargain, scale all the amounts by one factor so that they add up to `budget`.",
    ],
    misconceptions=[
        _forgets_the_returned_stake,
        _evens_out_only_the_winnings,
        _reports_the_payout,
        _always_bets,
    ],
)
def dutch_book(odds: pk.Array, budget: float) -> tuple[pk.Array, float]:
    r"""Exactly one horse will win a race. A bookmaker offers `odds[i]` to 1 against horse $i$: if
    you stake $s$ on it and it wins, you are handed your stake and $s \times$ `odds[i]` besides.
    Stakes on the other horses are lost. `odds` is an array of positive numbers.

    Split the whole of `budget` among the horses so that you are handed the same amount whichever
    wins. Return `(stakes, profit)`: the array of stakes, in the order of `odds`, and the amount
    that you are handed minus `budget`.

    *Edge cases.* If that profit would not be positive, keep your money: return a stake of 0 for
    each horse, and a profit of 0.
    """
    # The stake that pays out 1 is the bookmaker's probability for that horse.
    prices = 1 / (1 + odds)
    if prices.sum() >= 1:
        return np.zeros(len(odds)), 0.0
    payout = budget / prices.sum()
    return payout * prices, payout - budget


def _prior_near_the_truth(rng: Generator) -> Iterator[pk.Inputs]:
    for mass in (0.8, 0.8, 0.9, 0.95):
        yield {
            "alpha": rng.integers(2, 5),
            "beta": rng.integers(2, 7),
            "flips": rng.integers(25, 80),
            "theta": round(rng.uniform(0.25, 0.6), 2),
            "mass": mass,
        }


def _prior_far_from_the_truth(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.3, 0.38), (0.48, 0.55), (0.62, 0.7)]:
        yield {
            "alpha": rng.integers(3, 6),
            "beta": rng.integers(14, 19),
            "flips": rng.integers(30, 60),
            "theta": round(rng.uniform(low, high), 2),
            "mass": 0.9,
        }


def _lopsided_coins(rng: Generator) -> Iterator[pk.Inputs]:
    for low, high in [(0.02, 0.06), (0.08, 0.12), (0.94, 0.98)]:
        theta = round(rng.uniform(low, high), 3)
        yield {"alpha": 1, "beta": 1, "flips": rng.integers(8, 16), "theta": theta, "mass": 0.9}
    # A prior that excludes the truth in all but the luckiest samples.
    theta = round(rng.uniform(0.86, 0.9), 3)
    yield {"alpha": 1, "beta": 4, "flips": rng.integers(18, 24), "theta": theta, "mass": 0.9}


def _takes_credibility_for_coverage(
    alpha: float, beta: float, flips: int, theta: float, mass: float
) -> float:
    """`mass` is the posterior's probability for the interval, with the data fixed. Coverage fixes
    `theta` and lets the data vary, and the two need not agree."""
    return mass


def _doubles_the_tails(alpha: float, beta: float, flips: int, theta: float, mass: float) -> float:
    """Your intervals are too short: they leave out `1 - mass` on each side, where the two sides
    should share it."""
    x = np.arange(flips + 1)
    below = special.betainc(alpha + x, beta + flips - x, theta)
    chance = special.binom(flips, x) * theta**x * (1 - theta) ** (flips - x)
    return float(chance[(1 - mass <= below) & (below <= mass)].sum())


def _weights_outcomes_equally(
    alpha: float, beta: float, flips: int, theta: float, mass: float
) -> float:
    """That is the fraction of the possible head counts whose interval covers `theta`. The counts
    are not equally likely."""
    x = np.arange(flips + 1)
    below = special.betainc(alpha + x, beta + flips - x, theta)
    return float(np.mean(np.abs(below - 0.5) <= mass / 2))


def _omits_the_largest_count(
    alpha: float, beta: float, flips: int, theta: float, mass: float
) -> float:
    """You leave out the sample in which every flip lands heads. There are `flips + 1` possible
    counts."""
    x = np.arange(flips)
    below = special.betainc(alpha + x, beta + flips - x, theta)
    chance = special.binom(flips, x) * theta**x * (1 - theta) ** (flips - x)
    return float(chance[np.abs(below - 0.5) <= mass / 2].sum())


@pk.exercise(
    title="How often is a Bayesian right?",
    points=5,
    example={"alpha": 2, "beta": 8, "flips": 20, "theta": 0.5, "mass": 0.9},
    cases=[
        pk.Cases("a prior near the truth", _prior_near_the_truth, 2),
        pk.Cases("a prior far from the truth", _prior_far_from_the_truth, 2),
        pk.Cases("lopsided coins", _lopsided_coins),
    ],
    compare=pk.Close(rtol=0, atol=1e-5),
    hints=[
        "The interval depends on the data only through the number of heads. List every number of "
        "heads that could occur.",
        "For each one, find the posterior and decide whether its interval holds `theta`. "
        "`stats.beta.ppf` gives the ends.",
        "Add up the binomial probabilities, under the true `theta`, of the counts that succeed.",
    ],
    misconceptions=[
        _takes_credibility_for_coverage,
        _doubles_the_tails,
        _weights_outcomes_equally,
        _omits_the_largest_count,
    ],
    curve=pk.Curve("theta", np.linspace(0.01, 0.99, 50), xlabel="true theta", ylabel="coverage"),
)
def credible_coverage(alpha: float, beta: float, flips: int, theta: float, mass: float) -> float:
    r"""An analyst has the prior $\mathrm{Beta}(\alpha, \beta)$ for a coin's chance of heads. She
    will flip it `flips` times (at most 100) and report her posterior's equal-tailed interval: the
    one that holds probability `mass` and leaves the same probability out on each side.

    The coin's true chance of heads is `theta`, strictly between 0 and 1. Return the **coverage**:
    the probability, over the flips, that her interval will contain `theta`. Compute it exactly; a
    simulation will not be accurate enough.

    *Edge cases.* The coin may be so lopsided that no heads, or no tails, is a likely result.
    """
    heads = np.arange(flips + 1)
    chance = special.binom(flips, heads) * theta**heads * (1 - theta) ** (flips - heads)
    # The interval holds theta just when theta lies in neither tail of the posterior.
    below = special.betainc(alpha + heads, beta + flips - heads, theta)
    tail = (1 - mass) / 2
    covers = (tail <= below) & (below <= 1 - tail)
    return float(chance[covers].sum())
