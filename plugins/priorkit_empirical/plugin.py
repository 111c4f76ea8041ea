"""The empirical unit: its lesson, its assignment and its recipe."""

from collections.abc import Iterator

import priorkit as pk
from priorkit_empirical import recipes
from priorkit_empirical.case_studies import CASE_STUDIES
from priorkit_empirical.examples import EXAMPLES
from priorkit_empirical.exercises import EXERCISES
from priorkit_empirical.questions import QUESTIONS
from priorkit_empirical.short_questions import SHORT_QUESTIONS

_INTRODUCTION = r"""
With one unknown, the prior has to come from outside the data. With many unknowns of the same kind
(players, hospitals, genes) it need not. If nothing tells them apart beforehand, they are
*exchangeable*, and we can model them as draws from one population:
$$\text{population } \phi \quad\longrightarrow\quad \theta_1, \dots, \theta_m
\quad\longrightarrow\quad X_1, \dots, X_m.$$
That population is each $\theta_i$'s prior, and the groups together are a sample from which to learn
it. **Empirical Bayes** estimates $\phi$ and plugs it in. **Hierarchical Bayes** gives $\phi$ a
prior and integrates it out. Either way, each group *borrows strength* from the others.

We start with proportions, go on to normal means, where the gain can be proved, and end with two
cautions. Every posterior here comes from a formula or from quadrature, with no Markov chains.
"""

_CLOSING = """
## What it buys, and what it costs

**It buys** a prior that answers to evidence. You can check it and score its forecasts, and it
improves as groups are added. For three or more normal means with one known variance, the gain does
not even need the population to be real: James–Stein lowers the expected total squared error,
whatever the means are.

**It costs** three judgements that the data cannot make for you.

- *Who belongs together.* A group that is unlike the rest is pulled the wrong way. Even when the
  total error falls, not everybody's does.
- *The population's shape.* A family gives stable answers, and biased ones if it is wrong.
- *The hyperprior,* or the pretence of needing none. Plugging in ignores the doubt about the prior,
  and that matters most when groups are few.

So the question of where the prior comes from has moved up a level, to a place where the answer
usually matters less. With a single group, none of this is available.
"""


UNIT = pk.Unit(
    name="empirical",
    title="Empirical and hierarchical priors",
    introduction=_INTRODUCTION,
    closing=_CLOSING,
    recipes=recipes.RECIPES,
    examples=EXAMPLES,
    short_questions=SHORT_QUESTIONS,
    exercises=EXERCISES,
    case_studies=CASE_STUDIES,
    questions=QUESTIONS,
)


@pk.hookimpl
def priorkit_empirical_units() -> Iterator[pk.Unit]:
    yield UNIT
