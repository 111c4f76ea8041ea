"""The one judge: a key and a function's outcomes give a report."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from priorkit.teaching.attempt import Outcome
from priorkit.teaching.inputs import Inputs, call_text
from priorkit.teaching.key import Case, Group, Key
from priorkit.teaching.plain import Plain, conform, describe, leaves, show
from priorkit.teaching.report import Evidence, GroupMark, Report, Status, grader_error

_Trial = tuple[Case, Outcome]

_STOPPED: dict[str, tuple[Status, str]] = {
    "missing": ("not-attempted", "The notebook does not define a function of this name."),
    "timed-out": ("timed-out", "Your function did not finish in the time allowed."),
    "crashed": ("crashed", "Your function stopped Python or used too much memory."),
}


def judge(key: Key, outcomes: Sequence[Outcome]) -> Report:
    """Mark `outcomes`, one for each of `key.inputs`."""
    remaining = iter(outcomes)
    trials = [[(case, next(remaining)) for case in group.cases] for group in key.groups]
    try:
        with np.errstate(all="ignore"):
            return _report(key, trials)
    except Exception as error:  # a plugin's comparator failed
        return grader_error(key.exercise, key.points, f"comparing raised {type(error).__name__}")


def confidential(secret: Report, public: Report | None) -> Report:
    """The marks of the secret cases, illustrated only by a public case that fails too.

    Whatever a function prints, raises or returns on a secret case could reveal that case.
    """
    if secret.status in ("passed", "grader-error"):
        return secret
    if public and public.evidence and public.status == secret.status:
        return replace(
            secret, message=public.message, evidence=public.evidence, advice=public.advice
        )
    message = secret.message
    if secret.status == "delegated":
        message = _delegation("priorkit")
    elif secret.status in _STOPPED:
        message = _STOPPED[secret.status][1]
    elif secret.evidence:
        message = (
            "Your function fails on the fresh cases used for grading. They are of the same kinds "
            "as the practice cases, with other numbers."
        )
    return _advised(replace(secret, message=message, evidence=None), secret.advice)


def _advised(report: Report, advice: str) -> Report:
    if not advice:
        return report
    return replace(report, message=f"{report.message.rstrip('.')}. {advice}", advice=advice)


def _delegation(borrowed: str) -> str:
    return (
        f"Your function hands the work to {borrowed}, so it earns nothing. Work it out with numpy "
        "and scipy. You may use priorkit in other cells, say to compare answers."
    )


def _report(key: Key, trials: list[list[_Trial]]) -> Report:
    outcomes = [outcome for group in trials for _, outcome in group]
    delegated = next((outcome for outcome in outcomes if outcome.kind == "delegated"), None)
    failures = [
        [trial for trial in group_trials if delegated or not passes(group, *trial)]
        for group, group_trials in zip(key.groups, trials, strict=True)
    ]
    marks = tuple(
        GroupMark(group.name, group.share, not failed)
        for group, failed in zip(key.groups, failures, strict=True)
    )
    report = Report(key.exercise, key.title, "passed", key.points, marks)
    if not any(failures):
        return report
    if delegated:
        return replace(report, status="delegated", message=_delegation(delegated.detail))
    if all(outcome.error == "NotImplementedError" for outcome in outcomes):
        message = "Replace the line `raise NotImplementedError()` with your code."
        return replace(report, status="not-attempted", message=message)

    first = next(index for index, failed in enumerate(failures) if failed)
    case, outcome = min(failures[first], key=lambda trial: len(call_text("", trial[0].inputs)))
    status, message = _fault(key.groups[first], case, outcome)
    evidence = None if outcome.kind == "missing" else _evidence(key, case, outcome)
    report = replace(report, status=status, message=message, evidence=evidence)
    held = _misconception(key, trials, first)
    if held is None:
        return _advised(report, key.groups[first].advice) if evidence else report
    name, sentence = key.misconceptions[held]
    return replace(report, status="misconception", misconception=name, diagnosis=sentence)


def _agree(
    test: Callable[[Plain, Plain, Inputs], bool], got: Plain, target: Plain, inputs: Inputs
) -> bool:
    def texts(value: Plain) -> list[str]:
        return [leaf.strip().casefold() for leaf in leaves(value) if isinstance(leaf, str)]

    shaped = conform(got, target)
    return shaped is not None and texts(shaped) == texts(target) and test(shaped, target, inputs)


def passes(group: Group, case: Case, outcome: Outcome) -> bool:
    """Whether one outcome is right."""
    return outcome.kind == "returned" and _agree(
        group.compare.accepts, outcome.value, case.expected, case.inputs
    )


def _misconception(key: Key, trials: list[list[_Trial]], first: int) -> int | None:
    """The misconception that explains all of the first failed group, and the most besides.

    One that would have failed an earlier group is not theirs. It may fail a later one: a student
    can hold it and still handle an edge case.
    """

    def alike(group: int, index: int) -> list[bool]:
        resembles = key.groups[group].compare.resembles
        return [
            outcome.kind == case.mistaken[index].kind
            and (
                outcome.error == case.mistaken[index].error
                if outcome.kind == "raised"
                else _agree(resembles, outcome.value, case.mistaken[index].value, case.inputs)
            )
            for case, outcome in trials[group]
        ]

    def fails(group: int, index: int) -> bool:
        of = key.groups[group]
        return not all(passes(of, case, case.mistaken[index]) for case in of.cases)

    candidates = [
        index
        for index in range(len(key.misconceptions))
        if all(alike(first, index))
        and fails(first, index)
        and not any(fails(group, index) for group in range(first))
    ]
    return max(
        candidates,
        key=lambda index: sum(sum(alike(group, index)) for group in range(len(trials))),
        default=None,
    )


def _fault(group: Group, case: Case, outcome: Outcome) -> tuple[Status, str]:
    if outcome.kind in _STOPPED:
        status, message = _STOPPED[outcome.kind]
        return status, f"{message} {outcome.detail}".strip()
    if outcome.kind == "raised":
        return "exception", f"Your function raised {outcome.error}: {outcome.detail}".rstrip(": ")
    if outcome.value is None:
        return (
            "no-return",
            "Your function returned None. End it with `return`; printing is not enough.",
        )
    shaped = conform(outcome.value, case.expected)
    if shaped is None:
        got, expected = describe(outcome.value), describe(case.expected)
        return "wrong-shape", f"Your function returned {got}, where {expected} is needed."
    remark = group.compare.remark(shaped, case.expected, case.inputs)
    return "wrong-values", f"Your function returned a wrong value. {remark}".strip()


def _evidence(key: Key, case: Case, outcome: Outcome) -> Evidence:
    return Evidence(
        call=call_text(key.exercise, case.inputs),
        got=show(outcome.value) if outcome.kind == "returned" else "",
        expected=show(case.expected),
        line=outcome.line,
        printed=outcome.printed.rstrip(),
    )
