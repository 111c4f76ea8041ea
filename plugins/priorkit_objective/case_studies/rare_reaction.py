"""A neutral prior for a rare event, where the usual defaults give different answers."""

from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_objective import jeffreys


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    vaccinated, reactions = rng.randint(400, 3001), (0, 0, 1, 1, 2, 3)[rng.randint(6)]
    limit = special.gammaincinv(reactions + 0.5, rng.uniform(0.7, 0.985)) / vaccinated
    one_in = 10 * round(0.1 / limit)
    chances = special.betainc(reactions + np.array([0.5, 1]), vaccinated - reactions, 1 / one_in)
    if chances[0] > 0.985 or (np.abs(chances - 0.9) < 0.033).any():
        return None
    if (chances[0] > 0.9) == (chances[1] > 0.9) and rng.rand() < 0.9:
        return None  # The two priors would otherwise nearly always agree.
    clinic = 10 * round(vaccinated * rng.uniform(0.03, 0.12) / (reactions + 0.5))
    return {"vaccinated": vaccinated, "reactions": reactions, "one_in": one_in, "clinic": clinic}


def mistake_assumes_it_is_safe(case: pk.Case) -> pk.Distribution:
    """Your prior has already taken the vaccine's side. That may be what you believe, but the
    regulator asked for a prior that would be the same if the two outcomes swapped names."""
    return pk.Beta(1, 99)


def mistake_flat_means_neutral(case: pk.Case) -> pk.Distribution:
    """Your prior is nearly sure that reactions are common. A flat prior is like that: it gives 99%
    to rates above 1 in 100. Flat in the rate is a strong opinion about its order of magnitude."""
    return pk.Beta(1, 1)


def mistake_almost_haldane(case: pk.Case) -> pk.Distribution:
    """Under your prior, a short run with no reactions all but proves that there are none. A Beta
    with tiny parameters looks vague, but nearly all its mass is at rates like 1e-100."""
    return pk.Beta(0.001, 0.001)


JUSTIFICATION = pk.Question(
    "rare_reaction_justification",
    "Justify your prior: the rare reaction",
    prompt="""
    Write about 120 words for the regulator. Say in what sense your prior is neutral, and why you
    chose neither the flat prior nor Haldane's. Explain why the prior still matters after so many
    vaccinations, and give your advice in the light of the flat prior's answer.
    """,
    rubric=[
        (1, "Gives a principle behind the prior, such as invariance or symmetry in the log-odds."),
        (1, "Says what is wrong here with both the flat prior and Haldane's."),
        (1, "Sees that the information lies in the few reactions, not in the many vaccinations."),
        (1, "Gives the advice with its number, and is frank about whether the default decides it."),
    ],
    model_answer="""
    The numbers differ between students. I used Jeffreys' prior, Beta(1/2, 1/2). It treats the two
    outcomes alike, and gives the same answers whether one works with the rate or its log-odds. The
    flat prior is flat in only one of these, and gives just 1% to rates below 1 in 100. Haldane's
    has no posterior when nobody reacts, and its proper neighbours then declare the vaccine safe.
    The prior still matters because a rare rate is learnt from the reactions, of which there are
    three at most. The flat prior adds half a reaction more than mine, which is a large share of
    that. If both priors fall on the same side of 90%, I advise accordingly. If not, I say that the
    study is too small to decide the matter, and that the rule's answer comes from the default.
    """,
)


@pk.case_study(
    title="Case study: a rare reaction",
    points=8,
    parameter="the rate of reactions",
    draw=draw,
    data={
        "vaccinated": "People vaccinated in the study",
        "reactions": "How many of them had a severe reaction",
        "one_in": "The acceptable rate is one in this many",
        "clinic": "People whom one clinic will vaccinate",
    },
    sample="pk.Binomial(n=vaccinated), reactions",
    demands=[
        cases.Demand(
            "no side taken",
            "the chance that the rate is below one half",
            cases.Chance(at_most=0.5),
            low=0.45,
            high=0.55,
            too_high=mistake_assumes_it_is_safe,
        ),
        cases.Demand(
            "it may be rare",
            "the chance that the rate is below 1 in 100",
            cases.Chance(at_most=0.01),
            low=0.03,
            too_low=mistake_flat_means_neutral,
        ),
        cases.Demand(
            "a short clean run proves little",
            "the chance that the rate is above 1 in 100, had none of 100 people reacted,",
            cases.Chance(above=0.01, after="pk.Binomial(n=100), 0"),
            low=0.01,
            high=0.6,
            too_low=mistake_almost_haldane,
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "acceptable",
            "the chance that the rate is below 1 / `one_in`",
            cases.Chance(at_most="1 / one_in"),
        ),
        cases.Conclusion(
            "bound", "the rate that you are 95% sure is not exceeded", cases.Quantile(0.95)
        ),
        cases.Conclusion(
            "any_reaction",
            "the chance of at least one severe reaction among the next `clinic` people",
            cases.Chance(above=0, predicting="pk.Binomial(n=clinic)"),
        ),
        cases.Decision(
            "decision",
            "what the regulator should do, by its rule",
            on="acceptable",
            threshold=0.9,
            above="approve",
            otherwise="wait",
        ),
        cases.Conclusion(
            "flat",
            "the chance that the rate is below 1 / `one_in`, starting from the flat prior",
            cases.Chance(at_most="1 / one_in", rival="pk.Beta(1, 1)"),
        ),
        cases.Survival(
            "survives",
            "whether the flat prior leads to the same decision",
            decision="decision",
            on="flat",
        ),
    ],
    hints=[
        "Try the flat prior, Haldane's and Jeffreys' against the three demands, and read what the "
        "check says about each.",
        "A prior that is symmetric and wide in the log-odds would do too: see `transform`.",
        "The bound is one quantile of the posterior. At least one reaction is more than none.",
    ],
    justification=JUSTIFICATION,
)
def rare_reaction(case: pk.Case) -> None:
    """In a safety study of a new vaccine, `reactions` of `vaccinated` people had a severe reaction.
    The regulator will not use the maker's opinion, or anyone else's. Its guidance asks for a
    neutral prior, and says what it means by that:

    > "The prior must not favour either outcome. It must allow for rare reactions, since we do not
    > know even their order of magnitude. And it must not turn a short run without reactions into
    > proof of safety."

    **Its rule is to approve the vaccine if the chance that the rate is below 1 in `one_in` is over
    90%**, and otherwise to wait for more data. A reviewer says that the flat prior is the only
    neutral one, so you must report what that gives too.

    The numbers are simulated, and are your own.
    """
    study = pk.Binomial(n=case.vaccinated)
    case.prior = jeffreys(study)
    posterior = case.prior.update(study, case.reactions)
    case.acceptable = posterior.cdf(1 / case.one_in)
    case.bound = posterior.ppf(0.95)
    case.any_reaction = posterior.predictive(pk.Binomial(n=case.clinic)).sf(0)
    case.decision = "approve" if case.acceptable > 0.9 else "wait"

    case.flat = pk.Beta(1, 1).update(study, case.reactions).cdf(1 / case.one_in)
    case.survives = "yes" if (case.flat > 0.9) == (case.acceptable > 0.9) else "no"
