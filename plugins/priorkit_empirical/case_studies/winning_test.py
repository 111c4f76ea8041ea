"""A prior learnt from past experiments, and the winner's curse."""

from functools import cache
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_empirical import empirical_bayes

_ARCHIVES = 200


@cache
def _archive(number: int) -> tuple[dict[str, Any], float, float]:
    """Tests on which sound methods agree, and whose raw lifts are clearly too spread out."""
    rng = np.random.RandomState(number)
    while True:
        errors = np.round(rng.permutation([*rng.uniform(0.2, 0.6, 12), *rng.uniform(5, 10, 6)]), 1)
        lifts = np.round(rng.normal(0.3, np.hypot(1.1, errors)), 1)
        precise = lifts[errors < 1]
        # A mean of rounded numbers cannot equal these limits, so rounding error decides nothing.
        if not (0.104 < precise.mean() < 0.554 and 1.05 < (spread := precise.std()) < 1.4):
            continue
        just_noise = np.mean((lifts / errors)[errors > 1] ** 2) < 1.2
        if not (just_noise and lifts.std() > 3.1 * spread and lifts.mean() > 0.204):
            continue
        fit = empirical_bayes(pk.NormalMean(sd=errors), lifts)
        archive = {"lifts": lifts, "errors": errors, "best": round(fit.log_marginal, 2)}
        return archive, float(fit.prior.mean()), float(fit.prior.std())


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    archive, centre, spread = _archive(rng.randint(_ARCHIVES))
    for _ in range(100):
        error, cost = rng.randint(8, 21) / 10, rng.randint(7, 23) / 10
        lift = round(error * rng.uniform(2.1, 3.2), 1)
        weight = spread**2 / (spread**2 + error**2)
        mean = centre + weight * (lift - centre)
        pays = special.ndtr((mean - cost) / (error * np.sqrt(weight)))
        doubted = lift * 0.64 / (0.64 + error**2)
        if 0.05 < pays < 0.9 and abs(mean - cost) > 0.25 and abs(doubted - cost) > 0.1:
            return archive | {"lift": lift, "error": error, "cost": cost}
    return None


def mistake_changes_all_alike(case: pk.Case) -> pk.Distribution:
    """Your prior leaves too little room between one change and the next. The precise tests in the
    archive disagree by far more than their errors. The prior needs that spread, however well the
    average lift is known."""
    weights = case.errors**-2.0
    return pk.Normal(np.average(case.lifts, weights=weights), sd=weights.sum() ** -0.5)


def mistake_changes_never_harm(case: pk.Case) -> pk.Distribution:
    """Your prior says that changes hardly ever do harm. The archive has clear losers too, and they
    count as much as its winners."""
    return empirical_bayes(pk.NormalMean(sd=case.errors), case.lifts).prior.truncate(0, np.inf)


def mistake_noise_taken_for_spread(case: pk.Case) -> pk.Distribution:
    """Your prior expects far larger lifts than the archive supports. The wildest results come
    from the smallest tests and are mostly noise, so true lifts vary less than measured ones."""
    return pk.Normal(case.lifts.mean(), sd=case.lifts.std())


JUSTIFICATION = pk.Question(
    "winning_test_justification",
    "Justify your prior: the winning test",
    prompt="""
    Write about 120 words for the product manager. Say how you got your prior from the archive, and
    which tests counted most. Explain why you expect less than the measured lift, although it is
    significant. Give your advice. Name one thing that your prior assumes or leaves out, and say how
    it could mislead.
    """,
    rubric=[
        (1, "Says how the prior was fitted, and that the precise tests count most."),
        (1, "Explains the winner's curse: a large, noisy result is likely to be partly luck."),
        (1, "Gives the advice by comparing the posterior mean with the cost."),
        (1, "Names a real limit, such as exchangeability, light tails or an estimated spread."),
    ],
    model_answer="""
    The numbers differ between students. I fitted a normal distribution of true lifts to the
    archive by marginal likelihood, allowing for each test's own error. The large tests decide it,
    and the wild results of the small ones are explained as noise. True lifts turn out to vary by
    about one point. The new test's error is about as large as that, so a result of this size is
    more often a modest gain with good luck than a great one. I therefore expect only part of it,
    and advise a launch if that part is above the cost. This treats the new checkout as one more
    change like the others. If it is a bolder kind of change, or if rare large wins exist that
    eighteen tests have not shown, my normal prior shrinks it too much.
    """,
)


@pk.case_study(
    title="Case study: a winning test",
    points=8,
    parameter="a change's true lift",
    draw=draw,
    data={
        "lifts": "The measured lift in each of eighteen past tests, in percent",
        "errors": "Their standard errors, in the same order",
        "lift": "The measured lift of the new checkout",
        "error": "Its standard error",
        "cost": "The true lift at which it pays for itself",
    },
    sample="pk.NormalMean(sd=error), lift",
    demands=[
        cases.Demand(
            "big wins are rare, but happen",
            "the chance of a true lift above 2",
            cases.Chance(above=2),
            low=0.005,
            high=0.25,
            too_low=mistake_changes_all_alike,
            too_high=mistake_noise_taken_for_spread,
        ),
        cases.Demand(
            "many changes do harm",
            "the chance of a true lift below 0",
            cases.Chance(at_most=0),
            low=0.15,
            high=0.7,
            too_low=mistake_changes_never_harm,
        ),
        cases.Demand(
            "it fits the archive",
            "the probability of the past results, as a share of that under the best normal prior,",
            cases.Fit("[(pk.NormalMean(sd=s), x) for s, x in zip(errors, lifts)]", "best"),
            low=1 / 30,
            too_low=[mistake_changes_all_alike, mistake_noise_taken_for_spread],
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "estimate", "the posterior mean of the new checkout's lift", cases.Mean(), within=0.03
        ),
        cases.Conclusion("interval", "a 90% interval for it", cases.Interval(0.9), within=0.05),
        cases.Conclusion("pays", "the chance that it is above `cost`", cases.Chance(above="cost")),
        cases.Decision(
            "decision",
            "what the shop should do, by its rule",
            on="estimate",
            threshold="cost",
            above="launch",
            otherwise="drop",
        ),
        cases.Conclusion(
            "sceptic",
            "the posterior mean of the lift for the finance director",
            cases.Mean(rival="pk.Normal(0, sd=0.8)"),
            within=0.03,
        ),
        cases.Survival(
            "survives", "whether she reaches the same decision", decision="decision", on="sceptic"
        ),
    ],
    hints=[
        "Each past change has a true lift of its own, measured with a known error. You want the "
        "distribution of those true lifts.",
        "`empirical_bayes` and `hierarchical_bayes` in `priorkit_empirical` take "
        "`pk.NormalMean(sd=errors)` and the lifts. The `prior` of either result is for a new test.",
        "Update that prior on the new result alone, with its own standard error as the sd.",
    ],
    justification=JUSTIFICATION,
)
def winning_test(case: pk.Case) -> None:
    """An online shop tries each change to its site on a random half of its visitors, and measures
    the *lift*: the percentage by which sales rise. A measured lift is normal about the true one,
    with a known standard error.

    A new checkout has just shown a `lift` that is at least twice its standard `error`, and the
    product manager wants to announce that figure. You have the shop's whole archive of `lifts` and
    `errors`, and are to **learn the prior from it**. Some of those tests were small and noisy, so
    they should count for less. Those who have been there longest say that many changes do harm, and
    that a true lift above 2 is rare but does happen.

    **The shop's rule is to launch a change if its expected true lift is above its `cost`.** The
    finance director goes by a prior of her own, which is normal with mean 0 and sd 0.8.

    The numbers are simulated, and are your own.
    """
    case.prior = empirical_bayes(pk.NormalMean(sd=case.errors), case.lifts).prior
    test = pk.NormalMean(sd=case.error)
    posterior = case.prior.update(test, case.lift)
    case.estimate = posterior.mean()
    case.interval = posterior.interval(0.9)
    case.pays = posterior.sf(case.cost)
    case.decision = "launch" if case.estimate > case.cost else "drop"

    case.sceptic = pk.Normal(0, sd=0.8).update(test, case.lift).mean()
    case.survives = "yes" if (case.sceptic > case.cost) == (case.estimate > case.cost) else "no"
