"""A case study's key, and its verdict. The key holds no prior and no answer, only what to ask."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from priorkit.bayes.arguments import as_prior
from priorkit.bayes.distributions.base import Distribution
from priorkit.bayes.distributions.joint import Joint
from priorkit.bayes.exporting.from_dict import from_dict
from priorkit.bayes.updating.bayes_rule import matched_to_model
from priorkit.errors import AccuracyError, BayesError, GraderError
from priorkit.teaching.authoring.case_parts import Asked, Demand, Misreading
from priorkit.teaching.authoring.case_study import CaseStudy
from priorkit.teaching.authoring.exercise import Misconception
from priorkit.teaching.authoring.inputs import Inputs
from priorkit.teaching.judging.attempt import PART, Outcome
from priorkit.teaching.judging.case_studies.analysis import Analysis, Expressions
from priorkit.teaching.judging.case_studies.budget import OverBudget, within_budget
from priorkit.teaching.judging.case_studies.conclusions import Diagnosis, Marks, mark_conclusions
from priorkit.teaching.judging.case_studies.demands import Measured, measure
from priorkit.teaching.judging.case_studies.form import NO_ID, Form
from priorkit.teaching.judging.case_studies.picture import picture_of
from priorkit.teaching.judging.case_studies.variants import (
    Data,
    DrawnVariants,
    ListedVariants,
    normal_id,
    variant_number,
)
from priorkit.teaching.judging.typed_answers import is_blank
from priorkit.teaching.judging.value_key import ValueKey
from priorkit.teaching.judging.verdict import GroupMark, Verdict, grader_error
from priorkit.teaching.plain_data import Opaque, Plain, PriorText

# Each is a demand's name, and the side on which it is missed.
Misses = tuple[tuple[str, str], ...]

SECONDS = 10.0
_IMPROPER = (
    "improper_prior",
    "Your prior is improper: its total mass is infinite, so it has no probabilities of its own, "
    "and some data leave it without a posterior. This brief needs one that has them.",
)


@dataclass(frozen=True)
class CaseForms(ValueKey):
    """All that it takes to give each student their data.

    Grading sets `student_id`. A check leaves it empty, and goes by the id in the answer.
    """

    exercise: str
    title: str
    points: float
    variants: ListedVariants | DrawnVariants
    meanings: Mapping[str, str]
    asked: tuple[str, ...]
    student_id: str

    @property
    def inputs(self) -> list[Inputs]:
        return [{PART: part} for part in ("student_id", "prior", *self.asked)]

    def withheld(self) -> "CaseForms":
        return CaseForms(
            self.exercise, self.title, self.points, self.variants, self.meanings, self.asked, ""
        )

    def _variant_for(self, student_id: str) -> int:
        return variant_number(self.exercise, student_id, len(self.variants))

    def data_for(self, student_id: str) -> Data:
        return self.variants[self._variant_for(student_id)]

    def form(self, typed: object, data: Data | None = None) -> Form:
        student_id = normal_id(typed)
        data = data or (self.data_for(student_id) if student_id else {})
        shown = {name: value for name, value in data.items() if name in self.meanings}
        return Form(self.exercise, student_id, shown, self.meanings, self.asked)

    def verdict(self, outcomes: Sequence[Outcome]) -> Verdict:
        blank = Verdict(self.exercise, self.title, "not-attempted", self.points)
        own_id, prior, *rest = outcomes
        if not isinstance(own_id.value, str):
            message = (
                f"`{self.exercise}` must stay the case study that `pk.open_case` gave you. Set its "
                f"parts, as in `{self.exercise}.prior = ...`, and use other names for the rest."
            )
            return replace(blank, status="wrong-shape", message=message)
        if not (student_id := self.student_id or own_id.value):
            return replace(blank, message=NO_ID)
        given = {
            name: each.value if each.kind == "returned" else Opaque("an error")
            for name, each in zip(self.asked, rest, strict=True)
            if each.kind != "returned" or not is_blank(each.value)
        }
        if prior.kind == "returned" and prior.value is None:
            rest_waits = " Your conclusions are judged by it." if given else ""
            return replace(blank, message=f"Set `{self.exercise}.prior`.{rest_waits}")
        variant = self._variant_for(student_id)
        return replace(self.marked(self.variants[variant], prior, given), variant=variant)

    def marked(self, data: Data, prior: Outcome, given: Mapping[str, Plain]) -> Verdict:
        """Only a `CaseKey` can mark. This looks at the form of the answers alone."""
        verdict = Verdict(self.exercise, self.title, "wrong-shape", self.points)
        try:
            _read_prior(prior)
        except _Unusable as fault:
            return replace(verdict, message=str(fault))
        message = f"Your prior can be marked. {_unanswered(self.asked, given)}"
        return replace(verdict, status="passed", message=message.strip())


@dataclass(frozen=True)
class CaseKey(CaseForms):
    """`diagnoses` holds the misses by which each wrong prior is known.

    With `telling`, a verdict gives the right value of a wrong number.
    """

    parameter: str
    sample: str
    demands: tuple[Demand, ...]
    diagnoses: Mapping[Diagnosis, Misses]
    conclusions: tuple[Asked, ...]
    misreadings: tuple[Misreading, ...]
    telling: bool = False

    @classmethod
    def of(cls, study: CaseStudy) -> "CaseKey":
        return cls(
            study.name,
            study.title,
            study.points,
            _variants_of(study),
            dict(study.data),
            tuple(each.name for each in study.conclusions),
            "",
            study.parameter,
            study.sample,
            tuple(replace(each, too_low=(), too_high=()) for each in study.demands),
            {(each.name, each.sentence): misses for each, misses in wrong_priors(study).items()},
            tuple(study.conclusions),
            tuple(study.misreadings),
        )

    def after_grading(self) -> "CaseKey":
        return replace(self, telling=True)

    def marked(self, data: Data, prior: Outcome, given: Mapping[str, Plain]) -> Verdict:
        verdict = Verdict(self.exercise, self.title, "wrong-shape", self.points)
        try:
            return within_budget(
                SECONDS, lambda: self._marked(verdict, Expressions(data), _read_prior(prior), given)
            )
        except _Unusable as fault:
            return replace(verdict, message=str(fault))
        except OverBudget:
            message = (
                f"Your prior took more than {SECONDS:g} seconds to work with. Choose a simpler "
                "one, such as the closest that `pk.approximate` finds."
            )
            return replace(verdict, status="timed-out", message=message)
        except AccuracyError as error:
            cause = f"your prior cannot be integrated accurately ({str(error)[:300]})"
            return grader_error(self.exercise, self.points, cause)
        except GraderError as error:
            return grader_error(self.exercise, self.points, str(error))

    def _marked(
        self,
        verdict: Verdict,
        evaluate: Expressions,
        prior: Distribution,
        given: Mapping[str, Plain],
    ) -> Verdict:
        model = evaluate.pairs(self.sample)[0][0]
        try:
            prior = matched_to_model(prior, model)
        except AccuracyError:
            raise
        except BayesError as error:
            raise _Unusable(f"Your prior is not one for {self.parameter}: {_told(error)}") from None
        before = Analysis(prior, evaluate)
        missed = [each for demand in self.demands if (each := measure(demand, before)).side]
        lines = [each.sentence(evaluate.data) for each in missed]
        marks = self._conclusions(Analysis(prior, evaluate, self.sample), given, lines)
        lost = {each.demand.name for each in missed} | marks.faults.keys()
        groups = (
            *(GroupMark(d.name, len(self.asked), d.name not in lost) for d in self.demands),
            *(GroupMark(n, len(self.demands), n in given and n not in lost) for n in self.asked),
        )
        stated = tuple((name, each) for name, values in marks.stated.items() for each in values)
        verdict = replace(verdict, status="passed", groups=groups, stated=stated)
        if all(group.passed for group in groups):
            return verdict
        if not missed:
            lines.insert(0, "Your prior honours the brief.")
        elif given and not marks.faults:
            lines.append("Your conclusions follow from your own prior, so they earn their marks.")
        lines.append(_unanswered(self.asked, given))
        verdict = replace(verdict, status="wrong-values", message="\n".join(lines).strip())
        if not lost:
            return replace(verdict, status="unfinished")
        with suppress(Exception):  # A picture is never worth a mark.
            picture = picture_of(missed, before, self.parameter, model.support)
            verdict = replace(verdict, picture=picture)
        if diagnosis := self._diagnosis(missed) or marks.diagnosis:
            name, sentence = diagnosis
            if marks.diagnosis and marks.diagnosis != diagnosis:
                verdict = replace(verdict, message=f"{verdict.message}\n{marks.diagnosis[1]}")
            return replace(verdict, status="misconception", misconception=name, diagnosis=sentence)
        return verdict

    def _conclusions(self, after: Analysis, given: Mapping[str, Plain], lines: list[str]) -> Marks:
        """It adds to `lines` what is wrong with them."""
        if not given:
            return Marks()
        try:
            if not isinstance(after.prior, Joint) and np.ptp(after.prior.support()) == 0:
                raise BayesError("it is certain of one value, so no data can move it")
            marks = mark_conclusions(self.conclusions, given, after, self.misreadings, self.telling)
        except AccuracyError:
            raise
        except BayesError as error:
            lines.append(f"No conclusion can be drawn from your prior: {_told(error)}")
            return Marks(faults=dict.fromkeys(given, ""))
        lines += [f"`{name}` {marks.faults[name]}." for name in self.asked if name in marks.faults]
        if marks.carried:
            names = ", ".join(f"`{name}`" for name in marks.carried)
            lines.append(f"The same slip changes {names} too, but it costs you only once.")
        return marks

    def _diagnosis(self, missed: Sequence[Measured]) -> Diagnosis | None:
        if any(each.side == "improper" for each in missed):
            return _IMPROPER
        theirs = {(each.demand.name, each.side) for each in missed}
        fitting = (each for each, misses in self.diagnoses.items() if theirs.issuperset(misses))
        return max(fitting, key=lambda each: len(self.diagnoses[each]), default=None)


@cache
def _variants_of(study: CaseStudy) -> DrawnVariants:
    return DrawnVariants(study)


def wrong_priors(study: CaseStudy) -> dict[Misconception, Misses]:
    found: dict[Misconception, Misses] = {}
    for demand in study.demands:
        for side, listed in (("low", demand.too_low), ("high", demand.too_high)):
            for function in [listed] if callable(listed) else listed:
                mistake = Misconception(function, "mistake_")
                found[mistake] = (*found.get(mistake, ()), (demand.name, side))
    return found


class _Unusable(Exception):
    """Why an answer is not a prior that can be judged, as the student is told."""


def _read_prior(outcome: Outcome) -> Distribution:
    """Whatever a student's process sent, this builds only what `from_dict` allows."""
    if outcome.kind == "raised":
        raise _Unusable(f"Your prior cannot be used: {_told(outcome.detail)}")
    if not isinstance(outcome.value, PriorText):
        raise _Unusable("Your prior must be a distribution, such as `pk.Beta(2, 8)`.")
    try:
        return as_prior(from_dict(json.loads(outcome.value.text)), single=True)
    except Exception as error:
        raise _Unusable(f"Your prior cannot be used: {_told(error)}") from None


def _told(error: object) -> str:
    return f"{' '.join(str(error)[:400].split()).rstrip('.')}."


def _unanswered(asked: Sequence[str], given: Mapping[str, Plain]) -> str:
    names = ", ".join(f"`{name}`" for name in asked if name not in given)
    return names and f"Still to answer: {names}."
