"""The objective unit: priors chosen by a rule."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_objective.case_studies import CASE_STUDIES
from priorkit_objective.examples import EXAMPLES
from priorkit_objective.exercises import EXERCISES
from priorkit_objective.questions import QUESTIONS
from priorkit_objective.recipes import RECIPES
from priorkit_objective.short_questions import SHORT_QUESTIONS

UNIT = pk.Unit(
    name="objective",
    title="Objective priors: let a rule decide",
    introduction=r"""
    Suppose that you have no opinion about $\theta$, or that your readers do not care for it. You
    would like a prior that anyone could derive from the statement of the problem, and that leaves
    the talking to the data. Such priors are called *objective*, or *default*.

    The obvious rule is to treat all possibilities alike. We will see it work well for a normal
    mean, contradict itself when the parameter is relabelled, and fail badly in many dimensions.
    Jeffreys' rule mends the contradiction. At the end we ask when there are enough data for the
    choice not to matter.

    You need Bayes' rule, the Beta and normal distributions, and Fisher information.
    """,
    closing=r"""
    ## What an objective prior buys, and what it costs

    **It buys** an analysis that needs no elicitation and that anyone can reproduce. With few
    parameters and a smooth model, its intervals come close to their stated frequentist coverage.
    Jeffreys' rule also gives the same answer however the parameter is labelled.

    **It costs** the plain meaning of the posterior: if the prior was nobody's belief, neither is
    the result, until the data dominate. An improper prior obliges you to check that the posterior
    exists, and gives no marginal likelihood for comparing models. And no prior is neutral about
    everything. In many dimensions, one that is vague about each coordinate is dogmatic about their
    total.

    So before you use a default, ask what it implies about the quantity that you will report, and
    try a second one. When there are many similar unknowns there is a better course, which the unit
    on empirical priors takes: learn the prior from them.
    """,
    recipes=RECIPES,
    examples=EXAMPLES,
    short_questions=SHORT_QUESTIONS,
    exercises=EXERCISES,
    case_studies=CASE_STUDIES,
    questions=QUESTIONS,
)


@pk.hookimpl
def priorkit_objective_units() -> Iterator[pk.Unit]:
    yield UNIT
