"""The parts of a case study, which authors reach as `pk.cases`. All of them are plain data.

Where a part takes an *expression*, give a number, or Python as text that may use `pk`, `np` and
the names in a student's data. A *sample* is an expression for a model and what was observed, such
as "pk.Binomial(n=patients), responders", or for a list of such pairs.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

__all__ = [
    "Chance",
    "Conclusion",
    "Decision",
    "Demand",
    "Fit",
    "Interval",
    "Linear",
    "Mean",
    "Misreading",
    "Quantile",
    "Survival",
]

Expression = str | float
Mistakes = Callable[..., Any] | Sequence[Callable[..., Any]]


@dataclass(frozen=True)
class Linear:
    """A weighted sum of a model's parameters, such as one slope or the height of a line.

    Attributes:
        called: Its name, as in "the slope", which labels a picture's axis.
        weights: An expression for a list with a weight for each parameter, as in "[1, dose]".
        then: The name of a transformation of the sum, such as "expit" for a chance.
    """

    called: str
    weights: str
    then: str = ""


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """A summary of the prior, in a demand, or of the posterior, in a conclusion.

    Attributes:
        after: A sample to update on in place of that, such as imagined data.
        predicting: A model. The summary is then of one new observation from it.
        rival: A prior to use in place of the student's.
        of: Which number to summarise, where the model has several parameters.
    """

    after: str = ""
    predicting: str = ""
    rival: str = ""
    of: Linear | None = None


@dataclass(frozen=True, kw_only=True)
class Chance(Quantity):
    """P(above < X <= at_most)."""

    above: Expression = -math.inf
    at_most: Expression = math.inf


@dataclass(frozen=True)
class Mean(Quantity):
    """The expected value."""


@dataclass(frozen=True)
class Quantile(Quantity):
    """The least x at which P(X <= x) reaches `probability`."""

    probability: float


@dataclass(frozen=True)
class Interval(Quantity):
    """The interval that holds `mass` and has equal tails."""

    mass: float


@dataclass(frozen=True)
class Fit:
    """How probable a prior makes the data of many `groups`, as a share of the best that can be had.

    `groups` is a sample with one pair for each group, which has a parameter of its own. `best` is
    the log marginal likelihood to compare with.
    """

    groups: str
    best: Expression


@dataclass(frozen=True)
class Demand:
    """Something that the brief asks of the prior: `quantity` must be from `low` to `high`.

    `says` names the quantity, as in "the chance that the rate is below `guess`". `too_low` and
    `too_high` are misconceptions. Each takes a `pk.Case` and returns a prior that misses on that
    side. A student reads its docstring if their prior misses wherever it is listed.
    """

    name: str
    says: str
    quantity: Chance | Mean | Fit
    _: KW_ONLY
    low: Expression = -math.inf
    high: Expression = math.inf
    too_low: Mistakes = ()
    too_high: Mistakes = ()


@dataclass(frozen=True)
class Conclusion:
    """A number or an interval to report. `asks` says which, as in "the posterior mean".

    It must be right to `within`. By default that is 0.01 for a chance, and 2% for anything else.
    """

    name: str
    asks: str
    quantity: Chance | Mean | Quantile | Interval
    within: float | None = None


@dataclass(frozen=True)
class Decision:
    """A choice of `above` if the conclusion named `on` exceeds `threshold`, or else `otherwise`."""

    name: str
    asks: str
    _: KW_ONLY
    on: str
    threshold: Expression
    above: str
    otherwise: str


@dataclass(frozen=True)
class Survival:
    """Whether the `decision` of that name stays the same if it rests on the conclusion `on`."""

    name: str
    asks: str
    _: KW_ONLY
    decision: str
    on: str


@dataclass(frozen=True)
class Misreading:
    """A misconception in the analysis: updating on this `sample`, and not on the right one.

    If the same slip would change the model of a new observation, `predicting` is that model. Where
    conclusions predict different things, it maps each right model to the wrong one.
    """

    name: str
    sentence: str
    sample: str
    predicting: str | Mapping[str, str] = ""


Asked = Conclusion | Decision | Survival
