"""A prior for a spread that must not depend on the units, and very few readings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

import priorkit as pk
from priorkit import cases
from priorkit_objective import jeffreys


def draw(rng: np.random.RandomState) -> dict[str, Any] | None:
    errors = np.round(rng.normal(0, rng.uniform(2, 12), rng.randint(4, 7)), 1)
    squares = errors @ errors
    limit = round(np.sqrt(squares / special.chdtri(errors.size, rng.uniform(0.55, 0.95))), 1)
    if squares < 4.001 * errors.size:
        return None
    chances = special.chdtrc(errors.size - np.arange(2), squares / limit**2)
    return None if (np.abs(chances - 0.8) < 0.033).any() else {"errors": errors, "limit": limit}


def mistake_flat_in_the_spread(case: pk.Case) -> pk.Distribution:
    """Your prior leans towards a large sd. A flat one does: it gives ten times the weight to
    10 to 100 as to 1 to 10. To favour no order of magnitude, be flat in the logarithm."""
    return pk.Flat().truncate(0, np.inf)


def mistake_prior_for_the_variance(case: pk.Case) -> pk.Distribution:
    """Your prior leans towards a small sd at every scale, as the density 1/variance does if it is
    used for the sd. A density changes by its Jacobian when the parameter does."""
    return pk.Pareto(1, minimum=1e-6)


def mistake_vague_but_not_scale_free(case: pk.Case) -> pk.Distribution:
    """Your prior doubts a very precise balance, so it has a scale hidden in it. So do many priors
    that are called vague: InverseGamma(0.001, 0.001) on the variance rules out an sd much below
    0.03, in whatever units you happen to use."""
    return pk.InverseGamma(0.001, scale=0.001).transform("sqrt")


def mistake_ceiling_on_the_spread(case: pk.Case) -> pk.Distribution:
    """Your prior will not believe in a very poor balance. An upper limit or a light tail says that
    you know the order of magnitude, and the laboratory does not."""
    return pk.Uniform(np.log(1e-4), np.log(100)).transform("exp")


def _at_scale(
    name: str, size: float, low: Sequence[Any] = (), high: Sequence[Any] = ()
) -> cases.Demand:
    return cases.Demand(
        name,
        f"the chance that the sd is above {1.5 * size:g}, had four errors each been of size "
        f"{size:g},",
        cases.Chance(above=1.5 * size, after=f"pk.NormalScale(), [{size}, {-size}] * 2"),
        low=0.14,
        high=0.32,
        too_low=[mistake_prior_for_the_variance, *low],
        too_high=[mistake_flat_in_the_spread, *high],
    )


JUSTIFICATION = pk.Question(
    "new_balance_justification",
    "Justify your prior: the new balance",
    prompt="""
    Write about 120 words for the head of the laboratory. Say why your prior gives the same verdict
    in any units. Say whether it is proper, and why its posterior can be trusted. Explain in which
    direction the flat prior moves the answer and why, and give your advice.
    """,
    rubric=[
        (1, "Ties the prior to invariance: a change of units only shifts the logarithm of the sd."),
        (1, "Says whether the prior is proper, and why the posterior is, or is not cut short."),
        (1, "Explains that the flat prior favours a larger sd, by the worth of about one reading."),
        (1, "Gives the advice with its number, and says what more readings would change."),
    ],
    model_answer=r"""
    The numbers differ between students. I used $1/\sigma$, which is Jeffreys' prior and is flat in
    $\log\sigma$. A change of units adds a constant to $\log\sigma$, so the prior and the verdict
    stay the same. It is improper at both ends. But the likelihood vanishes quickly at 0 once any
    error is not zero, and falls like $\sigma^{-n}$ at infinity, so the posterior is proper: the sum
    of squares over $\sigma^2$ is $\chi^2_n$. The flat prior is mine multiplied by $\sigma$, so it
    favours large values. It gives $\chi^2_{n-1}$, and a lower chance of meeting the limit. With so
    few readings, one degree of freedom can change the decision. If it does, I advise more
    weighings, which are cheap and would soon make the two priors agree.
    """,
)


@pk.case_study(
    title="Case study: a new balance",
    points=8,
    parameter="the sd of the errors",
    draw=draw,
    data={
        "errors": "Each reading less the true weight, in micrograms",
        "limit": "The largest acceptable sd, in micrograms",
    },
    sample="pk.NormalScale(), errors",
    demands=[
        _at_scale("a middling balance", 1),
        _at_scale("a very precise one", 0.01, high=[mistake_vague_but_not_scale_free]),
        _at_scale("a very poor one", 100, low=[mistake_ceiling_on_the_spread]),
    ],
    conclusions=[
        cases.Conclusion(
            "good", "the chance that the sd is below `limit`", cases.Chance(at_most="limit")
        ),
        cases.Conclusion("interval", "a 90% interval for the sd", cases.Interval(0.9)),
        cases.Conclusion(
            "next_close",
            "the chance that the next error lies between minus `limit` and `limit`",
            cases.Chance(above="-limit", at_most="limit", predicting="pk.NormalScale()"),
        ),
        cases.Decision(
            "decision",
            "what the laboratory should do, by its rule",
            on="good",
            threshold=0.8,
            above="accept",
            otherwise="return",
        ),
        cases.Conclusion(
            "flat",
            "the chance that the sd is below `limit`, starting from a prior that is flat in the sd",
            cases.Chance(at_most="limit", rival="pk.Flat()"),
        ),
        cases.Survival(
            "survives",
            "whether the flat prior leads to the same decision",
            decision="decision",
            on="flat",
        ),
    ],
    misreadings=[
        cases.Misreading(
            "variance_for_sd",
            "Your numbers are about the variance, and the questions are about the sd. The model "
            "whose unknown is the sd is `pk.NormalScale()`.",
            "pk.NormalVariance(), errors",
        )
    ],
    hints=[
        "A change of units multiplies the sd by a constant. What does it do to the sd's logarithm?",
        "The model is `pk.NormalScale()`, and `jeffreys` in `priorkit_objective` takes a model. "
        "Your prior may be improper here.",
        "The next error follows `posterior.predictive(model)`, which has `probability(low, high)`.",
    ],
    justification=JUSTIFICATION,
)
def new_balance(case: pk.Case) -> None:
    """A laboratory has a new balance on approval, and has weighed a reference mass on it a few
    times. The `errors` are normal with mean 0, since the balance has been zeroed, and with an
    unknown standard deviation (sd).

    The same procedure is used for every instrument in the building, from microbalances to loading
    scales, each in its own units. So **the prior must favour no order of magnitude**. The head of
    the laboratory tests that with imagined data. Whether four errors all have size 0.01, 1 or 100,
    she wants about the same chance that the sd is over 1.5 times that size. It should be near 22%,
    which is what the classical confidence interval implies. The prior need not be proper.

    **Her rule is to accept the balance if the chance that its sd is below `limit` is over 80%**,
    and otherwise to return it. The supplier's software uses a prior that is flat in the sd.

    The numbers are simulated, and are your own.
    """
    model = pk.NormalScale()
    case.prior = jeffreys(model)
    posterior = case.prior.update(model, case.errors)
    case.good = posterior.cdf(case.limit)
    case.interval = posterior.interval(0.9)
    case.next_close = posterior.predictive(model).probability(-case.limit, case.limit)
    case.decision = "accept" if case.good > 0.8 else "return"

    case.flat = pk.Flat().update(model, case.errors).cdf(case.limit)
    case.survives = "yes" if (case.flat > 0.8) == (case.good > 0.8) else "no"
