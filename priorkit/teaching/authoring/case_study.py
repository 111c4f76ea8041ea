"""A case study: one decorated function, whose docstring is the brief and whose body solves it."""

import inspect
import keyword
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from priorkit.teaching.authoring.case_parts import (
    Asked,
    Conclusion,
    Decision,
    Demand,
    Interval,
    Misreading,
    Survival,
)
from priorkit.teaching.authoring.question import Question
from priorkit.teaching.authoring.value_task import ValueTask

Draw = Callable[[np.random.RandomState], Mapping[str, Any] | None]

_RESERVED = ("prior", "student_id", "pk", "np")


@dataclass(frozen=True, eq=False)
class CaseStudy(ValueTask):
    """What `@case_study` makes. Calling it fills in a `pk.Case` with the reference solution."""

    name: str
    title: str
    points: float
    hints: Sequence[str]
    solution: Callable[[Any], None]
    parameter: str
    draw: Draw
    variants: int
    data: Mapping[str, str]
    sample: str
    demands: Sequence[Demand]
    conclusions: Sequence[Asked]
    misreadings: Sequence[Misreading]
    justification: Question | None

    @property
    def brief(self) -> str:
        return inspect.getdoc(self.solution) or ""

    @property
    def tasks(self) -> list["CaseStudy | Question"]:
        """Itself, and then its justification."""
        return [self, self.justification] if self.justification else [self]

    def __call__(self, case: Any) -> None:
        self.solution(case)

    def __post_init__(self) -> None:
        for field, kind in (
            ("demands", Demand),
            ("conclusions", Asked),
            ("misreadings", Misreading),
        ):
            for part in getattr(self, field):
                if not isinstance(part, kind):
                    raise TypeError(f"{part!r} cannot be among the {field} of {self.name!r}")
        for fault in (*self._name_faults(), *self._link_faults(), *self._misreading_faults()):
            raise ValueError(f"In the case study {self.name!r}, {fault}.")

    def _name_faults(self) -> list[str]:
        attributes = [*self.data, *(each.name for each in self.conclusions)]
        everything = Counter([*attributes, *(each.name for each in self.demands)])
        return [f"{name!r} names two things" for name in everything if everything[name] > 1] + [
            f"{name!r} cannot name data or a conclusion"
            for name in attributes
            if not name.isidentifier()
            or keyword.iskeyword(name)
            or name.startswith("_")
            or name in _RESERVED
        ]

    def _link_faults(self) -> list[str]:
        faults = [] if self.demands and self.conclusions else ["list demands and conclusions"]
        if self.variants < 1:
            faults.append("variants must be at least 1")
        numbers, decisions = set(), set()
        for each in self.conclusions:
            if isinstance(each, Conclusion):
                if not isinstance(each.quantity, Interval):
                    numbers.add(each.name)
            elif each.on not in numbers:
                faults.append(f"{each.name!r} rests on {each.on!r}, which is no number above it")
            elif isinstance(each, Survival) and each.decision not in decisions:
                faults.append(f"{each.decision!r} is no decision above {each.name!r}")
            elif isinstance(each, Decision):
                decisions.add(each.name)
        return faults

    def _misreading_faults(self) -> list[str]:
        numbers = (each for each in self.conclusions if isinstance(each, Conclusion))
        predicted = {each.quantity.predicting for each in numbers}
        return [
            f"{each.name!r} replaces {model!r}, which no conclusion predicts"
            for each in self.misreadings
            if not isinstance(each.predicting, str)
            for model in each.predicting
            if model not in predicted
        ]


def case_study(
    *,
    title: str,
    points: float,
    parameter: str,
    draw: Draw,
    data: Mapping[str, str],
    sample: str,
    demands: Sequence[Demand],
    conclusions: Sequence[Asked],
    hints: Sequence[str] = (),
    misreadings: Sequence[Misreading] = (),
    justification: Question | None = None,
    variants: int = 2000,
) -> Callable[[Callable[[Any], None]], CaseStudy]:
    """Make a function a case study. It takes a `pk.Case`, and sets its prior and its conclusions.

    Args:
        title: The heading in the assignment.
        points: Half are shared among the demands, and half among the conclusions.
        parameter: What the prior is for, as in "the response rate".
        draw: Returns one variant's data by name, or None to be asked again. It must take all its
            randomness from the `np.random.RandomState` that it is given, whose streams numpy keeps
            the same in every version.
        data: What each number or list that the student gets means, by name. Whatever else `draw`
            returns is for expressions only.
        sample: An expression for the model and the student's observations.
        demands: What the brief asks of the prior.
        conclusions: The numbers and the decisions to report.
        hints: From a nudge to nearly the method.
        misreadings: Wrong ways to read the data, besides those that the judge knows already.
        justification: The written question that follows it, which is a task of its own.
        variants: How many sets of data there are. An id picks one, and `verify` tries them all.
    """
    return lambda solution: CaseStudy(
        solution.__name__,
        title,
        float(points),
        tuple(hints),
        solution,
        parameter,
        draw,
        variants,
        dict(data),
        sample,
        tuple(demands),
        tuple(conclusions),
        tuple(misreadings),
        justification,
    )
