"""A prior learnt from real batting records, for a newcomer with a hot start."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_empirical import empirical_bayes
from priorkit_empirical.datasets import batting

_SQUADS = 120
_records = cache(batting)


def _matching(mean: Any, variance: Any) -> tuple[Any, Any]:
    size = mean * (1 - mean) / variance - 1
    return mean * size, (1 - mean) * size


def _candidates(rng: np.random.RandomState) -> Iterator[tuple[Any, Any]]:
    """Hits and at-bats of regulars who clearly differ, and of reserves with wild averages."""
    records = _records()
    batters = ~records.pitcher & (records.at_bats >= 5)
    pools = [(records.at_bats >= 400, 14), (records.at_bats <= 35, 6)]
    parts = [(np.flatnonzero(batters & among), count) for among, count in pools]
    while True:
        rows = np.hstack([at[rng.rand(50, at.size).argsort()[:, :count]] for at, count in parts])
        rates = records.hits[rows] / records.at_bats[rows]
        wanted = (rates.std(axis=1) > 0.07) & (np.abs(rates[:, :14].std(axis=1) - 0.033) < 0.005)
        for row in map(rng.permutation, rows[wanted]):
            yield records.hits[row], records.at_bats[row]


@cache
def _squad(number: int) -> tuple[dict[str, Any], float, float]:
    """Players on whom sound methods agree, and the Beta that fits them best."""
    candidates = _candidates(np.random.RandomState(number))
    while True:
        hits, at_bats = next(candidates)
        rates, centre = hits / at_bats, hits.sum() / at_bats.sum()
        if not 0.255 < centre < 0.272:
            continue
        means = np.array([[rates.mean()], [centre], [0.255]])
        alpha, beta = _matching(means, np.array([[rates.std()], [0.023], [0.025]]) ** 2)
        logs = special.betaln(alpha + hits, beta + at_bats - hits) - special.betaln(alpha, beta)
        raw, close, league = logs.sum(axis=1)
        if raw < close - 4.5 and league > close - 1:
            fit = empirical_bayes(pk.Binomial(n=at_bats), hits)
            if 0.03 < fit.prior.sf(0.3) < 0.15:
                squad = {"hits": hits, "at_bats": at_bats, "best": round(fit.log_marginal, 2)}
                return squad, *_matching(fit.prior.mean(), fit.prior.var())


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    squad, alpha, beta = _squad(rng.randint(_SQUADS))
    for _ in range(100):
        tries, starter = rng.randint(40, 121), rng.randint(265, 296) / 1000
        made = rng.binomial(tries, rng.uniform(0.27, 0.37))
        own = special.betaincc(alpha + made, beta + tries - made, starter)
        flat = special.betaincc(1 + made, 1 + tries - made, starter)
        if 0.1 < own < 0.9 and abs(own - 0.5) > 0.08 and 0.55 < flat < 0.98:
            return squad | {"new_hits": made, "new_at_bats": tries, "starter": starter}
    return None


def mistake_no_room_for_stars(case: pk.Case) -> pk.Distribution:
    """Your prior all but rules out a really good hitter. A prior for one player needs the spread
    between players, however well their joint average is known."""
    return pk.Beta(case.hits.sum(), (case.at_bats - case.hits).sum())


def mistake_luck_taken_for_skill(case: pk.Case) -> pk.Distribution:
    """Your prior expects far more hopeless hitters than the records support. Raw averages vary by
    luck as well as by skill, and most of all for those with few at-bats. A fit by marginal
    likelihood allows for that luck."""
    rates = case.hits / case.at_bats
    return pk.Beta(*_matching(rates.mean(), rates.var()))


JUSTIFICATION = pk.Question(
    "hot_start_justification",
    "Justify your prior: the hot start",
    prompt="""
    Write about 120 words for the coach, who has never heard of a prior. Say how you got yours from
    the other players, and why it is narrower than their averages look. Explain why your estimate
    is below the newcomer's own average. Name one way in which these players may be the wrong ones
    to compare him with, and how that would change your advice.
    """,
    rubric=[
        (1, "Says how the prior was fitted, and that raw averages hold luck as well as skill."),
        (1, "Explains the shrinkage by weighing the prior's worth in at-bats against his own."),
        (1, "Questions the reference class, and says in which direction the answer would move."),
        (1, "Gives the advice with its number, in words that a coach could follow."),
    ],
    model_answer="""
    The numbers differ between students. I looked for the spread of true ability that best explains
    these twenty records. It is narrower than their averages suggest, because a player with a dozen
    at-bats can hit almost anything by luck. That spread tells us about as much as several hundred
    at-bats would, and the newcomer has had about a hundred at most. So my estimate lies much nearer
    to the squad's average than to his own: most hot starts are ordinary players being lucky. I
    would start him only if he is more likely than not to be above your standard. The fit rests
    mostly on regulars, who kept their places because they hit well. Newcomers are probably weaker,
    so a prior from past newcomers would lower my estimate, and a close call should go against him.
    """,
)


@pk.case_study(
    title="Case study: a hot start",
    points=8,
    parameter="a player's true average",
    draw=draw,
    data={
        "hits": "Hits by each of twenty other players",
        "at_bats": "Their at-bats, in the same order",
        "new_hits": "The newcomer's hits",
        "new_at_bats": "His at-bats",
        "starter": "The true average that earns a starting place",
    },
    sample="pk.Binomial(n=new_at_bats), new_hits",
    demands=[
        cases.Demand(
            "stars are rare, but exist",
            "the chance of a true average above 0.300",
            cases.Chance(above=0.3),
            low=0.005,
            high=0.25,
            too_low=mistake_no_room_for_stars,
        ),
        cases.Demand(
            "hopeless hitters are rare",
            "the chance of a true average below 0.200",
            cases.Chance(at_most=0.2),
            high=0.12,
            too_high=mistake_luck_taken_for_skill,
        ),
        cases.Demand(
            "it fits the others",
            "the probability of the twenty records, as a share of that under the best Beta prior,",
            cases.Fit("[(pk.Binomial(n=n), x) for n, x in zip(at_bats, hits)]", "best"),
            low=1 / 30,
            too_low=mistake_luck_taken_for_skill,
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "estimate", "the posterior mean of his true average", cases.Mean(), within=0.002
        ),
        cases.Conclusion("interval", "a 90% interval for it", cases.Interval(0.9), within=0.003),
        cases.Conclusion(
            "good", "the chance that it is above `starter`", cases.Chance(above="starter")
        ),
        cases.Decision(
            "decision",
            "what the coach should do, by her rule",
            on="good",
            threshold=0.5,
            above="start",
            otherwise="bench",
        ),
        cases.Conclusion(
            "fan",
            "the same chance for the fan",
            cases.Chance(above="starter", rival="pk.Beta(1, 1)"),
        ),
        cases.Survival(
            "survives", "whether the fan reaches the same decision", decision="decision", on="fan"
        ),
    ],
    misreadings=[
        cases.Misreading(
            "others_counted_as_his",
            "You have updated on the other players' at-bats as if they were the newcomer's. Their "
            "records shape the prior. Only his own record updates it.",
            "pk.Binomial(n=at_bats.sum() + new_at_bats), hits.sum() + new_hits",
        )
    ],
    hints=[
        "Each of the twenty has a true average of his own. You want the distribution of those.",
        "`empirical_bayes` and `hierarchical_bayes` in `priorkit_empirical` take "
        "`pk.Binomial(n=at_bats)` and the hits. The `prior` of either result is for a new player.",
        "Update that prior on the newcomer's record alone.",
    ],
    justification=JUSTIFICATION,
)
def hot_start(case: pk.Case) -> None:
    """A newcomer to a baseball team has made `new_hits` hits in his first `new_at_bats` at-bats.
    His *true average* is his chance of a hit at each at-bat. **The coach's rule is to start him if
    that is more likely than not to be above `starter`**, and otherwise to keep him on the bench.

    She has no opinion of him, but she has a season's `hits` and `at_bats` for twenty other players,
    some regulars and some who hardly played. She asks you to treat him as one more like them, and
    to **learn the prior from their records**, in which a short one should count for less. She adds
    that a few players really are .300 hitters, and that hardly anyone who gets this far is truly
    below .200.

    A fan says that other players are beside the point, and starts from a flat prior.

    The twenty records are your own sample of real ones from 2018, in the Lahman Baseball Database
    (© Sean Lahman, from SABR, CC BY-SA 3.0). The newcomer is simulated.
    """
    case.prior = empirical_bayes(pk.Binomial(n=case.at_bats), case.hits).prior
    record = pk.Binomial(n=case.new_at_bats)
    posterior = case.prior.update(record, case.new_hits)
    case.estimate = posterior.mean()
    case.interval = posterior.interval(0.9)
    case.good = posterior.sf(case.starter)
    case.decision = "start" if case.good > 0.5 else "bench"

    case.fan = pk.Beta(1, 1).update(record, case.new_hits).sf(case.starter)
    case.survives = "yes" if (case.fan > 0.5) == (case.good > 0.5) else "no"
