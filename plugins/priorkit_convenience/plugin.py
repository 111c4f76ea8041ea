"""The convenience unit."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_convenience.case_studies import CASE_STUDIES
from priorkit_convenience.examples import EXAMPLES
from priorkit_convenience.exercises import EXERCISES
from priorkit_convenience.questions import QUESTIONS
from priorkit_convenience.recipes import RECIPES
from priorkit_convenience.short_questions import SHORT_QUESTIONS

UNIT = pk.Unit(
    name="convenience",
    title="Convenient priors: conjugacy and maximum entropy",
    introduction="""
    Most priors in use were chosen because they are easy. A normal prior for a normal mean turns an
    integral into a weighted average. A maximum-entropy prior turns one or two known facts into a
    whole distribution. There is no shame in that, provided that you know what the easy choice has
    assumed on your behalf.

    Sections 1 to 3 show why conjugate priors are so easy: each is an imaginary sample. Sections 4
    to 6 show how they fail when that sample disagrees with the real one, and what a cure costs.
    Sections 7 and 8 let entropy choose the prior. Section 9 takes convenience to its limit, a prior
    on a whole unknown distribution, and checks it against an answer that needs no prior.

    You need Bayes' rule and the definition of an exponential family.
    """,
    closing="""
    ## What convenience buys, and what it costs

    **It buys** exact answers at once: posteriors, predictions and marginal likelihoods from a few
    running totals. It buys a prior that you can explain, as so many imaginary observations or as
    these facts and no others. And a mixture of conjugate priors is nearly as easy as one.

    **It costs** assumptions that nobody made on purpose. You choose the centre and the spread, and
    the family chooses the tails. Tails matter little while the data agree with the prior, and they
    can decide everything when the data do not. Maximum entropy moves the choice into the base
    measure and the constraints, and sometimes has no answer.

    So use a convenient prior, and then ask three questions.

    1. How many observations is it worth, and would I trade it for that many?
    2. Did it see the data coming? Ask `conflict`.
    3. Would my conclusion survive if a tenth of it were wrong? Ask `sensitivity`. If not, try
       `robustify`, and report both answers.
    """,
    recipes=RECIPES,
    examples=EXAMPLES,
    short_questions=SHORT_QUESTIONS,
    exercises=EXERCISES,
    case_studies=CASE_STUDIES,
    questions=QUESTIONS,
)


@pk.hookimpl
def priorkit_convenience_units() -> Iterator[pk.Unit]:
    yield UNIT
