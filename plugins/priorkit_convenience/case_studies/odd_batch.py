"""A convenient prior in conflict with the data, and a robust one that gives way."""

from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    label, usual = 10 * rng.randint(10, 51), rng.randint(15, 41) / 10
    noise = round(usual * rng.uniform(1.7, 2.2), 1)
    assays = np.round(rng.normal(label + usual * rng.uniform(2.5, 6), noise, 4), 1)
    limit = round(label + usual * rng.uniform(2, 4.5), 1)

    # The posterior under the usual batches' prior alone, and with one batch in twenty added.
    excess, error, spreads = assays.mean() - label, noise / 2, usual * np.array([1, 10])
    shares = spreads**2 / (spreads**2 + error**2)
    tails = special.ndtr((label + shares * excess - limit) / (error * np.sqrt(shares)))
    widths = np.hypot(spreads, error)
    weights = special.softmax(np.log([0.95, 0.05] / widths) - (excess / widths) ** 2 / 2)
    chances = np.array([weights @ tails, tails[0]])
    clear = (np.abs(chances - 0.5) > [0.12, 0.04]) & (chances > 0.015) & (chances < 0.97)
    if excess < 3.003 * usual or not clear.all():
        return None
    return {"label": label, "usual": usual, "assays": assays, "noise": noise, "limit": limit}


def mistake_widens_everything(case: pk.Case) -> pk.Distribution:
    """Your prior has lost what the factory knows about ordinary batches. Widening a normal makes
    room for a faulty batch only by doubting every batch. Keep the centre, and fatten the tails."""
    return pk.Normal(case.label, sd=5 * case.usual)


def mistake_normal_tails(case: pk.Case) -> pk.Distribution:
    """Your prior all but rules out a faulty batch. With tails as light as a normal's, surprising
    data lead to a compromise that neither the prior nor the data supports."""
    return pk.Normal(case.label, sd=case.usual)


def mistake_bounded_faults(case: pk.Case) -> pk.Distribution:
    """Your prior allows for a fault, but not for a large one, so it would still overrule clear
    data. The factory can put no limit on how far off a faulty batch is."""
    faulty = pk.Uniform(case.label - 7 * case.usual, case.label + 7 * case.usual)
    return pk.Mixture([pk.Normal(case.label, sd=case.usual), faulty], [0.95, 0.05])


JUSTIFICATION = pk.Question(
    "odd_batch_justification",
    "Justify your prior: the odd batch",
    prompt="""
    Write about 120 words for the quality manager. Say which part of your prior stands for ordinary
    batches and which for faulty ones. Say how surprising your assays are under the software's
    prior, and why its answer differs from yours. Give your advice. Name the number in your prior
    that you could least defend, and say whether the advice depends on it.
    """,
    rubric=[
        (1, "Ties the prior's centre and its tails to the two things that the factory knows."),
        (1, "Measures the conflict, say by a prior predictive p-value or a distance in sds."),
        (1, "Explains that a normal prior always compromises, where a heavy tail gives way."),
        (1, "Gives the advice, and reports trying another tail weight or width."),
    ],
    model_answer="""
    The numbers differ between students. I gave 95% to the normal that describes ordinary batches,
    and 5% to one ten times as wide, for faulty ones. Under the software's prior the mean of my
    assays is more than two predictive sds too high, so the prior and the data are in conflict. A
    normal prior cannot notice that. It moves about half way whatever the distance, and reports a
    narrow interval around a strength that neither source supports. Mine moves weight to the faulty
    component as the conflict grows, and then follows the assays. I advise rejecting the batch if
    it is probably above the limit. The width of the faulty component is a guess, so I halved it and
    doubled it, and report whether the chance crosses one half. If it does, I would assay again.
    """,
)


@pk.case_study(
    title="Case study: an odd batch",
    points=8,
    parameter="the batch's strength",
    draw=draw,
    data={
        "label": "The strength on the label, in milligrams",
        "usual": "The sd of ordinary batches about the label",
        "assays": "Four measurements of this batch",
        "noise": "The sd of one measurement",
        "limit": "The highest safe strength",
    },
    sample="pk.NormalMean(sd=noise), assays",
    demands=[
        cases.Demand(
            "ordinary batches",
            "the chance that the strength is within `usual` of `label`",
            cases.Chance(above="label - usual", at_most="label + usual"),
            low=0.48,
            high=0.8,
            too_low=mistake_widens_everything,
        ),
        cases.Demand(
            "far too strong",
            "the chance that it is more than 5 times `usual` above `label`",
            cases.Chance(above="label + 5 * usual"),
            low=0.002,
            high=0.08,
            too_low=mistake_normal_tails,
        ),
        cases.Demand(
            "far too weak",
            "the chance that it is more than 5 times `usual` below `label`",
            cases.Chance(at_most="label - 5 * usual"),
            low=0.002,
            high=0.08,
        ),
        cases.Demand(
            "clear data win",
            "the chance that it is more than 10 times `usual` above `label`, had one assay with an "
            "sd of `usual` come out 13 times that above,",
            cases.Chance(
                above="label + 10 * usual", after="pk.NormalMean(sd=usual), label + 13 * usual"
            ),
            low=0.9,
            too_low=mistake_bounded_faults,
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "strength", "the posterior mean of the strength", cases.Mean(), within=0.1
        ),
        cases.Conclusion("interval", "a 90% interval for it", cases.Interval(0.9), within=0.2),
        cases.Conclusion(
            "unsafe", "the chance that it is above `limit`", cases.Chance(above="limit")
        ),
        cases.Decision(
            "decision",
            "what the factory should do, by its rule",
            on="unsafe",
            threshold=0.5,
            above="reject",
            otherwise="release",
        ),
        cases.Conclusion(
            "software",
            "the same chance, starting from the software's prior",
            cases.Chance(above="limit", rival="pk.Normal(label, sd=usual)"),
        ),
        cases.Survival(
            "survives",
            "whether the software reaches the same decision",
            decision="decision",
            on="software",
        ),
    ],
    misreadings=[
        cases.Misreading(
            "mean_as_one_assay",
            "You have treated the mean of the assays as a single assay. Give the model all four, "
            "or else divide the sd by the square root of their number.",
            "pk.NormalMean(sd=noise), assays.mean()",
        )
    ],
    hints=[
        "No normal prior can meet all the demands. You need its centre, with heavier tails.",
        "Try `pk.StudentT` with few degrees of freedom, a `pk.Mixture` with a wide component, or "
        "`robustify` in `priorkit_convenience`.",
        "Update on all four assays with `pk.NormalMean(sd=...)`. For the justification, `conflict` "
        "measures how surprising they are.",
    ],
    justification=JUSTIFICATION,
)
def odd_batch(case: pk.Case) -> None:
    """A factory makes tablets in batches. Its quality manager tells you:

    > "The strength of an ordinary batch is normal about the `label`, with an sd of `usual`. But
    > about one batch in twenty has had something go wrong, and then it can be off by any amount, in
    > either direction."

    The factory's software leaves out her second sentence, and uses that normal as its prior because
    it is conjugate. She wants **a prior that knows what ordinary batches are like, and still gives
    way to clear data**.

    Today's batch has four `assays`, each normal about its true strength with an sd of `noise`, and
    they look high. **The rule is to reject a batch if its strength is more likely than not to be
    above `limit`.**

    The numbers are simulated, and are your own.
    """
    ordinary = pk.Normal(case.label, sd=case.usual)
    faulty = pk.Normal(case.label, sd=10 * case.usual)
    case.prior = pk.Mixture([ordinary, faulty], [0.95, 0.05])
    model = pk.NormalMean(sd=case.noise)
    posterior = case.prior.update(model, case.assays)
    case.strength = posterior.mean()
    case.interval = posterior.interval(0.9)
    case.unsafe = posterior.sf(case.limit)
    case.decision = "reject" if case.unsafe > 0.5 else "release"

    case.software = ordinary.update(model, case.assays).sf(case.limit)
    case.survives = "yes" if (case.software > 0.5) == (case.unsafe > 0.5) else "no"
