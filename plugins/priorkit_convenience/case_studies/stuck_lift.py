"""The least committal prior that has a given mean, and a few waiting times."""

from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_convenience import max_entropy


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    average = rng.randint(25, 61) / 10
    gaps = np.ceil(rng.exponential(365 / (average * rng.uniform(0.8, 3)), rng.randint(4, 8)))
    allowed, conference = round(average * rng.uniform(0.9, 1.8), 1), rng.randint(10, 46)
    shapes = np.array([1, 20])
    chances = special.gammaincc(shapes + gaps.size, (shapes / average + gaps.sum() / 365) * allowed)
    if not ((np.abs(chances - 0.5) > 0.06) & (chances > 0.03) & (chances < 0.97)).all():
        return None
    return {"average": average, "gaps": gaps.astype(int), "allowed": allowed, "days": conference}


def mistake_rate_for_scale(case: pk.Case) -> pk.Distribution:
    """Your prior's mean is below the handbook's. If it is an exponential or a Gamma, check which
    parameter you gave: the scale is proportional to the mean, and the rate is one over that."""
    return pk.Exponential(rate=case.average)


def mistake_wide_means_modest(case: pk.Case) -> pk.Distribution:
    """Your prior's mean is above the handbook's. Spreading a prior over a wide range does that: it
    claims that the rate is probably huge. So can giving a Gamma its rate as its scale."""
    return pk.Uniform(0, 100)


def mistake_invents_precision(case: pk.Case) -> pk.Distribution:
    """Your prior is sure that this lift is near the average, and the handbook never said so. Of
    all the priors with the right mean, look for the one that claims least."""
    return pk.Gamma(10, rate=10 / case.average)


def mistake_vague_gamma(case: pk.Case) -> pk.Distribution:
    """Your prior is nearly sure that the lift hardly ever breaks down. A Gamma with a tiny shape
    has a huge variance, but that is not the same as claiming little: its mass piles up at 0."""
    return pk.Gamma(0.01, rate=0.01 / case.average)


def mistake_invents_a_ceiling(case: pk.Case) -> pk.Distribution:
    """Your prior all but rules out a really bad lift. Nothing in the handbook puts a limit on the
    rate, and no data could take you past one."""
    return pk.Uniform(0, 2 * case.average)


JUSTIFICATION = pk.Question(
    "stuck_lift_justification",
    "Justify your prior: the stuck lift",
    prompt="""
    Write about 120 words for the hotel's owner. Say in what sense your prior adds as little as it
    can to the handbook's figure, and how many breakdowns it is worth. Say why the maker's prior,
    which has the same mean, gives another answer. Give your advice, and name one thing that your
    prior or the model assumes only because it is convenient.
    """,
    rubric=[
        (
            1,
            "Justifies the prior by maximum entropy, or by another clear sense of claiming little.",
        ),
        (1, "Compares its worth with the maker's 20 breakdowns, and with the number of gaps."),
        (1, "Gives the advice with its number, and says whether the maker's prior changes it."),
        (1, "Names a real assumption, such as a constant rate or the scale of the entropy."),
    ],
    model_answer="""
    The numbers differ between students. Of all distributions on the positive numbers with the
    handbook's mean, the exponential has the most entropy, so I used that. It is a Gamma with shape
    1, which is conjugate here and is worth one breakdown. The handful in the log therefore outweigh
    it. The maker's prior has the same mean but is worth 20 breakdowns, so it outweighs the log and
    keeps the answer near the average. Nothing in the handbook supports that confidence. I advise an
    overhaul if the rate is probably above the allowed one, and say so if the maker would not.
    Maximum entropy depends on the scale: had I applied it to the mean gap, I would have had another
    prior. The model also assumes a constant rate, although a worn lift gets worse.
    """,
)


@pk.case_study(
    title="Case study: the stuck lift",
    points=8,
    parameter="the rate of breakdowns per year",
    draw=draw,
    data={
        "average": "The handbook's mean rate, in breakdowns per year",
        "gaps": "Days from each breakdown of this lift to the next",
        "allowed": "The highest acceptable rate, in breakdowns per year",
        "days": "The length of the busy season, in days",
    },
    sample="pk.ExponentialRate(), gaps / 365",
    demands=[
        cases.Demand(
            "the handbook's figure",
            "the mean of the rate",
            cases.Mean(),
            low="0.9 * average",
            high="1.1 * average",
            too_low=mistake_rate_for_scale,
            too_high=mistake_wide_means_modest,
        ),
        cases.Demand(
            "it may be far better",
            "the chance that the rate is below a third of `average`",
            cases.Chance(at_most="average / 3"),
            low=0.1,
            high=0.5,
            too_low=mistake_invents_precision,
            too_high=mistake_vague_gamma,
        ),
        cases.Demand(
            "it may be far worse",
            "the chance that the rate is above three times `average`",
            cases.Chance(above="3 * average"),
            low=0.01,
            too_low=mistake_invents_a_ceiling,
        ),
    ],
    conclusions=[
        cases.Conclusion("rate", "the posterior mean of the rate per year", cases.Mean()),
        cases.Conclusion(
            "too_often",
            "the chance that the rate is above `allowed`",
            cases.Chance(above="allowed"),
        ),
        cases.Conclusion(
            "quiet_season",
            "the chance that the wait for the next breakdown is longer than `days` days",
            cases.Chance(above="days / 365", predicting="pk.ExponentialRate()"),
        ),
        cases.Decision(
            "decision",
            "what the owner should do, by his rule",
            on="too_often",
            threshold=0.5,
            above="overhaul",
            otherwise="keep",
        ),
        cases.Conclusion(
            "maker",
            "the chance that the rate is above `allowed`, starting from the maker's prior",
            cases.Chance(above="allowed", rival="pk.Gamma(20, rate=20 / average)"),
        ),
        cases.Survival(
            "survives",
            "whether the maker's prior leads to the same decision",
            decision="decision",
            on="maker",
        ),
    ],
    misreadings=[
        cases.Misreading(
            "days_as_years",
            "Your prior is for breakdowns per year, but you have given the model the gaps in days. "
            "Put them in the same units first.",
            "pk.ExponentialRate(), gaps",
        )
    ],
    hints=[
        "All that you know is that the rate is positive, and its mean. Which distribution with "
        "those two properties has the most entropy?",
        "`max_entropy` in `priorkit_convenience` takes a `support` and a `mean`.",
        "The model is `pk.ExponentialRate()`, with the gaps in years. Its `predictive` is the "
        "distribution of the next gap.",
    ],
    justification=JUSTIFICATION,
)
def stuck_lift(case: pk.Case) -> None:
    """A hotel's lift keeps breaking down. Breakdowns come at random at a steady rate, so the `gaps`
    between them are exponential. They are logged in days, and a year has 365.

    An insurers' handbook says that lifts of this kind break down `average` times a year on average.
    It says nothing of how much they differ, and neither can anyone else. The owner wants **a prior
    that has this mean and claims as little else as it can**. For all that he knew beforehand, his
    lift could be several times better than the average, or several times worse.

    **His rule is to overhaul the lift if its rate is more likely than not to be above `allowed`.**
    The lift's maker must pay for that, and prefers a Gamma prior with shape 20 and the same mean.

    The numbers are simulated, and are your own.
    """
    case.prior = max_entropy(support=(0, np.inf), mean=case.average)
    model, years = pk.ExponentialRate(), case.gaps / 365
    posterior = case.prior.update(model, years)
    case.rate = posterior.mean()
    case.too_often = posterior.sf(case.allowed)
    case.quiet_season = posterior.predictive(model).sf(case.days / 365)
    case.decision = "overhaul" if case.too_often > 0.5 else "keep"

    case.maker = pk.Gamma(20, rate=20 / case.average).update(model, years).sf(case.allowed)
    case.survives = "yes" if (case.maker > 0.5) == (case.too_often > 0.5) else "no"
