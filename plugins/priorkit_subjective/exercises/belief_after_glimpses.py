"""The exercise "A glimpse of the coin"."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

import priorkit as pk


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
