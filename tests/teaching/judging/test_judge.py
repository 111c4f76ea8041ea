"""Remarks, advice, and the one mark that the public and the secret cases give together."""

from dataclasses import replace

import pytest

import priorkit as pk
from priorkit.teaching.authoring.exercise import Misconception
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.judge import combined_verdict, judge
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.judging.verdict import Verdict, syntax_error
from tests.teaching import sample

ORDINARY, EDGE = sample.sample_mean.cases
WITH_REMARK = replace(
    sample.sample_mean, cases=[ORDINARY, replace(EDGE, share=0, advice="Try <0>.")]
)
WITH_ADVICE = replace(sample.sample_mean, cases=[ORDINARY, replace(EDGE, advice="Try <0>.")])
PUBLIC = make_key(sample.sample_mean).inputs
right = sample.sample_mean.reference


def report_on(function, exercise=sample.sample_mean, seed="public", seconds=None):
    key = make_key(exercise, seed)
    return judge(key, attempt(function, key.inputs, [], seconds))


def graded(function):
    return combined_verdict(report_on(function, seed="secret"), report_on(function))


def is_public(case):
    return any(tuple(each.values()) == case for each in PUBLIC)


def hang():
    while True:
        pass


@pytest.mark.parametrize("fail", [lambda: 0.123, lambda: 1 / 0, lambda: None, hang])
def test_a_group_with_no_share_costs_nothing_and_gives_its_remark(fail):
    verdict = report_on(lambda *case: right(*case) if case[3] else fail(), WITH_REMARK, seconds=0.2)
    assert (verdict.status, verdict.score, verdict.remark) == ("passed", 4, "Try <0>.")
    assert "Try <0>." in verdict.text()
    assert "Try &lt;0&gt;." in verdict.html()
    assert combined_verdict(report_on(right, WITH_REMARK, "secret"), verdict).remark == "Try <0>."


def test_a_group_with_no_share_earns_nothing():
    verdict = report_on(lambda *case: 0.123 if case[3] else right(*case), WITH_REMARK)
    assert (verdict.score, verdict.remark) == (0, "")
    assert "no flips" not in verdict.text()


def test_verify_wants_a_remark_of_such_a_group_and_some_share():
    pk.verify(WITH_REMARK, seeds=2)
    with pytest.raises(pk.Unsound, match="`advice` to be its remark"):
        pk.verify(replace(WITH_REMARK, cases=[ORDINARY, replace(EDGE, share=0)]))
    with pytest.raises(pk.Unsound, match="`share=0` last"):
        pk.verify(replace(WITH_REMARK, cases=WITH_REMARK.cases[::-1]))
    with pytest.raises(pk.Unsound, match="at least one group"):
        pk.verify(replace(WITH_REMARK, cases=WITH_REMARK.cases[1:]))


def test_a_time_out_in_a_group_with_a_share_loses_them_all():
    verdict = report_on(lambda *case: right(*case) if case[3] else hang(), seconds=0.2)
    assert (verdict.status, verdict.score) == ("timed-out", 0)


def test_failing_the_public_cases_never_earns_full_marks():
    verdict = graded(lambda *case: 0.123 if is_public(case) and not case[3] else right(*case))
    assert (verdict.status, verdict.score, verdict.passed_practice) == ("wrong-values", 3, False)
    assert verdict.evidence.got == "0.123"


def test_each_group_must_pass_on_both():
    verdict = graded(lambda *case: 0.123 if is_public(case) == bool(case[3]) else right(*case))
    assert verdict.score == 0
    assert "loses more on the fresh cases" in verdict.message


@pytest.mark.parametrize(
    ("fail", "cause"),
    [
        (lambda case: right(*case) * 1.001, "came within 1%"),
        (lambda case: float("nan"), "NaN"),
        (lambda case: {}[case], "raised KeyError"),
        (lambda case: exec(f"raise type('E{case[0]}_{case[1]}', (Exception,), {{}})"), "an error"),
        (lambda case: print(case), "returned None"),
    ],
)
def test_a_loss_after_a_passed_check_has_a_cause_that_reveals_no_case(fail, cause):
    verdict = graded(lambda *case: right(*case) if is_public(case) or case[3] else fail(case))
    assert (verdict.score, verdict.passed_practice, verdict.evidence) == (3, True, None)
    assert "passes its practice cases" in verdict.message
    assert cause in verdict.message
    assert '3 of 3 in the group "no flips"' in verdict.message
    for case in make_key(sample.sample_mean, "secret").inputs[4:]:
        assert str(case["alpha"]) + "_" not in str(verdict.to_dict())
        assert f"{case['alpha']}, {case['beta']}" not in str(verdict.to_dict())


@pytest.mark.parametrize(
    ("fail", "advised"),
    [
        (lambda case: 1 / 0, True),
        (lambda case: 1 - right(*case), False),
        (lambda case: eval("alhpa"), False),
        (lambda case: None, False),
    ],
)
def test_advice_is_withheld_where_the_cause_is_another(fail, advised):
    verdict = report_on(lambda *case: right(*case) if case[3] else fail(case), WITH_ADVICE)
    assert ("Try <0>." in verdict.message) is advised


def test_a_misconception_that_only_a_symptom_suggests_is_not_asserted():
    def _divides_by_the_flips(alpha, beta, heads, flips):
        """You divide by `flips`."""
        return right(alpha, beta, heads, flips) * flips / flips

    mistakes = [*sample.sample_mean.misconceptions, Misconception(_divides_by_the_flips)]
    exercise = replace(sample.sample_mean, misconceptions=mistakes)
    assert "other causes" in report_on(_divides_by_the_flips, exercise).diagnosis
    assert report_on(sample._takes_the_mode, exercise).diagnosis.endswith("no `- 2`.")


def test_a_syntax_error_shows_the_students_line():
    with pytest.raises(SyntaxError) as caught:
        compile("x = 1\ndef sample_mean(a, b)\n    return a", "<cell>", "exec")
    verdict = syntax_error("sample_mean", "Pseudo-counts", 4, caught.value)
    assert verdict.score == 0
    assert "Syntax error" in verdict.text()
    assert "line 2: def sample_mean(a, b)" in verdict.text()
    assert Verdict.from_dict(verdict.to_dict()) == verdict


def test_a_report_stored_before_remarks_is_still_read():
    stored = report_on(lambda *case: 0.123).to_dict()
    for later in ("remark", "passed_practice", "cause"):
        del stored[later]
    assert Verdict.from_dict(stored).text() == report_on(lambda *case: 0.123).text()
