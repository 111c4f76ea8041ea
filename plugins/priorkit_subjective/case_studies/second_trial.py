"""One expert's quantiles, a small trial, and whether to fund a larger one."""

from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_subjective import from_quantiles


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    guess, spread = rng.randint(25, 41) / 100, rng.uniform(0.38, 0.5)
    low, high = np.round(special.expit(special.logit(guess) + np.array([-1.28, 1.28]) * spread), 2)
    patients, standard = rng.randint(30, 61), rng.randint(20, 36) / 100
    responders = rng.binomial(patients, standard + rng.uniform(0.02, 0.2))
    recruits = 10 * rng.randint(8, 17)
    needed = round(recruits * standard + 1.1 * np.sqrt(recruits * standard * (1 - standard)))

    def success(mean: float, size: float) -> float:
        """By the normal approximation, which is near enough to keep clear of the threshold."""
        rate = (mean * size + responders) / (size + patients)
        variance = recruits * rate * (1 - rate) * (1 + recruits / (size + patients))
        return float(special.ndtr((recruits * rate - needed + 0.5) / np.sqrt(variance)))

    size = 1 / (spread**2 * guess * (1 - guess))
    beats = special.betaincc(
        guess * size + responders, (1 - guess) * size + patients - responders, standard
    )
    chances = success(guess, size), success(standard, 40)
    if not 0.3 < beats < 0.98 or any(abs(each - 0.5) < 0.075 for each in chances):
        return None
    return {
        "guess": guess,
        "low": low,
        "high": high,
        "stellar": high + 0.1,
        "patients": patients,
        "responders": responders,
        "standard": standard,
        "recruits": recruits,
        "needed": needed,
    }


def mistake_surer_than_the_expert(case: pk.Case) -> pk.Distribution:
    """Your prior is surer than she is. She expects to be wrong one time in five, so the ends of
    her range are her 10% and 90% points. They are not limits, nor the ends of a 95% interval."""
    return from_quantiles(pk.Beta, {0.025: case.low, 0.975: case.high})


def mistake_vaguer_than_the_expert(case: pk.Case) -> pk.Distribution:
    """Your prior puts too little in her range, and so throws away what she knows. The board asked
    for her belief: fit a family to her three numbers, as its 10%, 50% and 90% points."""
    return pk.Beta(1, 1)


def mistake_rules_out_a_breakthrough(case: pk.Case) -> pk.Distribution:
    """Your prior all but rules out a very good drug. No data can bring back what a prior has
    ruled out, so leave a tail beyond the values that she thinks likely."""
    fitted = from_quantiles(pk.Beta, {0.12: case.low, 0.85: case.high})
    return fitted.truncate(0, case.high + 0.08)


JUSTIFICATION = pk.Question(
    "second_trial_justification",
    "Justify your prior: the second trial",
    prompt="""
    Write about 120 words for the board. Say how you turned the oncologist's words into your prior,
    and how many patients it is worth beside your trial. Give your recommendation with the number
    behind it. Say whether the sceptic would agree, and what the board should make of that.
    """,
    rubric=[
        (1, "Names the prior, and says how it meets her median and her 80% range."),
        (1, "Gives the prior's worth in patients, and compares it with the size of the trial."),
        (1, "Rests the advice on the predictive chance of success, not on P(rate > standard)."),
        (1, "Says whether the sceptic agrees, and what that means for relying on the expert."),
    ],
    model_answer="""
    The numbers differ between students. I fitted a Beta to her three numbers as its 10%, 50% and
    90% points, and checked that it leaves some room above her range. Its two parameters add up to
    about 25, so it is worth about 25 patients and carries roughly a third of the weight beside the
    trial. The board's rule is about the second trial's result, so I use the predictive chance of
    enough responders. That is well below the chance that the drug beats the standard, because a
    better drug can still have an unlucky trial. I recommend funding if it exceeds one half. If the
    sceptic reaches the same choice, the board need not settle whom to believe. If not, the choice
    rests on her judgement and not on the data, and more patients should be treated first.
    """,
)


@pk.case_study(
    title="Case study: a second trial?",
    points=8,
    parameter="the response rate",
    draw=draw,
    data={
        "guess": "Her median for the response rate",
        "low": "The lower end of her 80% range",
        "high": "Its upper end",
        "stellar": "A rate that would surprise her, but that she will not rule out",
        "patients": "Patients in the first trial",
        "responders": "How many of them responded",
        "standard": "The response rate on the standard treatment",
        "recruits": "Patients that the second trial would treat",
        "needed": "The fewest responders with which it succeeds",
    },
    sample="pk.Binomial(n=patients), responders",
    demands=[
        cases.Demand(
            "her range",
            "the chance that the rate is between `low` and `high`",
            cases.Chance(above="low", at_most="high"),
            low=0.7,
            high=0.9,
            too_low=mistake_vaguer_than_the_expert,
            too_high=mistake_surer_than_the_expert,
        ),
        cases.Demand(
            "her best guess",
            "the chance that the rate is below `guess`",
            cases.Chance(at_most="guess"),
            low=0.4,
            high=0.6,
        ),
        cases.Demand(
            "a breakthrough",
            "the chance that the rate is above `stellar`",
            cases.Chance(above="stellar"),
            low=0.001,
            high=0.1,
            too_low=mistake_rules_out_a_breakthrough,
        ),
    ],
    conclusions=[
        cases.Conclusion(
            "better",
            "the chance that the drug's response rate is above `standard`",
            cases.Chance(above="standard"),
        ),
        cases.Conclusion(
            "interval", "a 90% interval for the response rate", cases.Interval(0.9), within=0.01
        ),
        cases.Conclusion(
            "success",
            "the chance that at least `needed` of the `recruits` respond",
            cases.Chance(above="needed - 1", predicting="pk.Binomial(n=recruits)"),
        ),
        cases.Decision(
            "decision",
            "what the board should do, by its rule",
            on="success",
            threshold=0.5,
            above="fund",
            otherwise="stop",
        ),
        cases.Conclusion(
            "sceptic",
            "the same chance of success for the sceptic, once he has seen the first trial",
            cases.Chance(
                above="needed - 1",
                predicting="pk.Binomial(n=recruits)",
                rival="pk.Beta(40 * standard, 40 * (1 - standard))",
            ),
        ),
        cases.Survival(
            "survives", "whether he reaches the same decision", decision="decision", on="sceptic"
        ),
    ],
    misreadings=[
        cases.Misreading(
            "patients_as_failures",
            "You have counted every patient as a failure, as well as the responders as successes. "
            "The failures are the patients who did not respond.",
            "pk.Binomial(n=patients + responders), responders",
        )
    ],
    hints=[
        "Her three numbers are quantiles. Which probabilities go with them?",
        "`from_quantiles` in `priorkit_subjective` fits a family to {probability: value}.",
        "`posterior.predictive(pk.Binomial(n=...))` is the distribution of the number who respond. "
        "Its `sf(k)` is the chance of more than k.",
    ],
    justification=JUSTIFICATION,
)
def second_trial(case: pk.Case) -> None:
    """A new cancer drug has had one small trial, and a charity's board must decide whether to pay
    for a second. Before the first trial, you asked an oncologist what share of patients would
    respond. She said:

    > "It is as likely to be below `guess` as above. I would give four to one that it lies between
    > `low` and `high`, and if I am wrong it could be either way. A rate above `stellar` would
    > surprise me, but I have been surprised before."

    The board wants her belief as the prior. In the first trial, `responders` of `patients`
    responded. The second would treat `recruits` more, and succeeds if at least `needed` of them
    respond. **The board's rule is to fund it if success is more likely than not.**

    One member is a sceptic. Before the first trial his belief was a Beta with mean `standard`,
    worth 40 patients (so its two parameters add up to 40).

    The numbers are simulated, and are your own.
    """
    case.prior = from_quantiles(pk.Beta, {0.1: case.low, 0.5: case.guess, 0.9: case.high})
    first, second = pk.Binomial(n=case.patients), pk.Binomial(n=case.recruits)
    posterior = case.prior.update(first, case.responders)
    case.better = posterior.sf(case.standard)
    case.interval = posterior.interval(0.9)
    case.success = posterior.predictive(second).sf(case.needed - 1)
    case.decision = "fund" if case.success > 0.5 else "stop"

    doubter = pk.Beta(40 * case.standard, 40 * (1 - case.standard))
    case.sceptic = doubter.update(first, case.responders).predictive(second).sf(case.needed - 1)
    case.survives = "yes" if (case.sceptic > 0.5) == (case.success > 0.5) else "no"
