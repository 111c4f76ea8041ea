"""`check` and `hint`, called as a student calls them."""

import functools
import io
import logging
import sys
import warnings
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import priorkit as pk
from priorkit.registry import installed
from priorkit.teaching.checking import check as checking
from priorkit.teaching.checking.picture import overlay
from priorkit.teaching.explore import _control
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.judge import combined_verdict, judge
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.judging.practice import make_practice
from priorkit.teaching.judging.released_keys import pack, unpack
from tests.teaching import sample

pytestmark = pytest.mark.usefixtures("sample_plugin")


def right(a, b, k, n):
    return 1 / (1 + (b + n - k) / (a + k))


def report_on(function):
    score = pk.check(function, "sample_mean")
    verdict = checking._latest["sample_mean"]
    assert type(score) is float
    assert score == verdict.score
    return verdict


def graded(function):
    keys = [make_key(installed().exercise("sample_mean"), *seed) for seed in (["a secret"], [])]
    return combined_verdict(*(judge(key, attempt(function, key.inputs)) for key in keys))


@pytest.mark.parametrize(
    "wrap", [float, np.float32, np.array, Fraction, lambda x: [x], lambda x: (x,), pd.Series]
)
def test_any_container_of_the_right_number_passes(wrap):
    assert report_on(lambda *case: wrap(right(*case))).score == 4


def unattempted(a, b, k, n):
    raise NotImplementedError


class AlwaysEqual:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("function", "status", "words"),
    [
        (unattempted, "not-attempted", "Replace the line"),
        (lambda *case: print(right(*case)), "no-return", "printing is not enough"),
        (lambda *case: sys.exit(), "exception", "SystemExit"),
        (lambda a, b: 0, "exception", "TypeError"),
        (lambda *case: str(right(*case)), "wrong-shape", "text, where one number"),
        (lambda *case: [right(*case)] * 2, "wrong-shape", "a sequence of 2 numbers"),
        (lambda *case: AlwaysEqual(), "wrong-shape", "AlwaysEqual"),
        (lambda *case: right(*case) * 1.0001, "wrong-values", "Expected:"),
        (lambda *case: np.nan, "wrong-values", "nan"),
        (lambda a, b, k, n: np.divide(k, n), "misconception", "data alone"),
    ],
)
def test_each_kind_of_failure_is_told_apart(function, status, words, capsys):
    verdict = report_on(function)
    assert (verdict.status, verdict.score) == (status, 0)
    assert words in " ".join(capsys.readouterr().out.split())


def test_an_exception_shows_the_students_line_and_costs_only_its_group():
    def answer(a, b, k, n):
        share = k / n
        return (a + share * n) / (a + b + n)

    verdict = report_on(answer)
    assert (verdict.status, verdict.score) == ("exception", 3)
    assert "share = k / n" in verdict.evidence.line
    assert "0,  # flips" in verdict.evidence.call


def test_the_failing_call_can_be_typed_back_in():
    evidence = report_on(lambda *case: 2.0).evidence
    typed = eval(evidence.call, {"sample_mean": sample.sample_mean})
    assert float(evidence.expected) == pytest.approx(typed, rel=1e-7)
    assert evidence.got == "2"


def test_noise_costs_nothing_and_never_reaches_stderr(capfd):
    def noisy(*case):
        warnings.warn("careful", stacklevel=1)
        logging.warning("careful")
        print("careful", file=sys.stderr)
        return right(*case) + 1 / (np.float64(1) / 0)

    with warnings.catch_warnings(action="error"):
        assert report_on(noisy).score == 4
    assert capfd.readouterr().err == ""


def test_handing_the_work_over_earns_nothing():
    reference = installed().exercise("sample_mean")
    for function in [
        reference,
        reference.reference,
        lambda a, b, k, n: pk.Beta(a + k, b + n - k).mean(),
        lambda a, b, k, n: right(a, b, k, n) if n else reference(a, b, k, n),
    ]:
        verdict = report_on(function)
        assert (verdict.status, verdict.score) == ("delegated", 0)
        assert "hands the work to priorkit" in verdict.message


def test_the_library_may_be_used_outside_the_answer():
    one = pk.Beta(1, 1).mean() * 2
    assert report_on(lambda *case: one * right(*case)).score == 4


def test_memorised_answers_earn_nothing_in_grading():
    key = make_key(installed().exercise("sample_mean"))
    table = {tuple(c.inputs.values()): c.expected for group in key.groups for c in group.cases}

    def memorised(*case):
        return table.get(case, 0.5)

    assert pk.check(memorised, "sample_mean") == 4
    assert graded(memorised).score == 0


def test_grading_shows_no_secret_case():
    def leaky(*case):
        print(case)
        raise ValueError(case)

    assert graded(leaky).score == 0
    shown = graded(leaky).text()
    for inputs in make_key(installed().exercise("sample_mean"), "a secret").inputs:
        assert str(tuple(inputs.values())) not in shown
    assert "ValueError" in shown


def test_a_fault_in_the_plugin_is_a_grader_error(add_plugin, sample_plugin, capsys):
    add_plugin("sample", sample_plugin.read_text().replace("/ total", "/ flips"))
    with pytest.raises(pk.GraderError, match="reference solution of sample_mean raised Zero"):
        pk.check(right, "sample_mean")
    assert "not marked" in capsys.readouterr().out


def test_misuse_is_explained():
    def sample_maen():
        pass

    with pytest.raises(pk.PriorkitError, match="Did you mean 'sample_mean'"):
        pk.check(sample_maen)
    with pytest.raises(TypeError, match="Pass the function itself"):
        pk.check(0.3)


def test_a_students_text_stays_text_in_the_report():
    def answer(*case):
        print("<script>")
        raise ValueError("`<img src=x>`")

    html = report_on(answer).html()
    assert "<script" not in html
    assert "<img" not in html
    assert "&lt;script&gt;" in html


def test_hints_come_one_at_a_time(capsys):
    pk.hint(sample.sample_mean.reference)
    assert "Hint 2" not in capsys.readouterr().out
    pk.hint("sample_mean")
    pk.hint("sample_mean")
    assert capsys.readouterr().out.count("Hint 2 of 2: Add heads") == 2


def test_progress_sums_up_the_latest_checks(capsys):
    pk.check(unattempted, "sample_mean")
    assert not pk.solved("sample_mean")
    pk.check(right, "sample_mean")
    capsys.readouterr()
    pk.progress(sample_mean=4, another=2)
    headline, checked, unchecked = capsys.readouterr().out.splitlines()
    assert headline.startswith("No total yet: run the checks again")
    assert checked.split() == ["✓", "sample_mean", "Correct", "4", "/", "4"]
    assert "Not checked" in unchecked


def test_the_picture_holds_both_curves_and_only_when_they_differ():
    practice = make_practice(sample.sample_mean)
    expected, given = overlay(lambda a, b, k, n: k / n, practice).axes[0].lines
    np.testing.assert_allclose(expected.get_ydata(), (2 + np.arange(21)) / 30)
    np.testing.assert_allclose(given.get_ydata(), np.arange(21) / 20)
    assert overlay(right, practice) is None


def test_a_wrapped_answer_goes_by_its_variable(monkeypatch, capsys):
    answer = functools.partial(right)
    with pytest.raises(pk.PriorkitError, match="has another name"):
        pk.check(answer)
    monkeypatch.setattr(sys.modules["__main__"], "sample_mean", answer, raising=False)
    assert pk.check(answer) == 4
    pk.hint(answer)
    assert "Which family" in capsys.readouterr().out


def test_progress_counts_at_the_assignments_points(capsys):
    pk.check(right, "sample_mean")
    pk.progress(sample_mean=10)
    assert "10 of 10 points" in capsys.readouterr().out
    pk.progress()
    assert "1 of 1 exercises solved: 4 of 4 points" in capsys.readouterr().out


def test_a_report_prints_on_a_terminal_that_is_not_utf8(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    pk.check(lambda a, b, k, n: right(a, b, k, n) if n else "θ", "sample_mean")
    lines = sys.stdout.buffer.getvalue().decode("cp1252").splitlines()
    assert lines[-2:] == ["  + ordinary counts (3)", "  x no flips (1)"]


def test_explore_takes_a_lesson_as_students_edit_it(capsys):
    pk.explore(lambda heads=7: None, heads=(0, 20, 1))
    pk.explore(lambda heads=7: heads / 20)
    assert capsys.readouterr().out == "result: 0.35\n"
    with pytest.raises(TypeError, match="needs a parameter tails"):
        pk.explore(lambda heads=7: None, tails=(0, 20, 1))
    assert _control("heads", 70, (0, 20, 1)).value == 70
    assert _control("flips", 70, [10, 100]).value == 70


def test_a_misconception_is_recognised_though_a_later_group_passes():
    verdict = report_on(lambda a, b, k, n: k / n if n else a / (a + b))
    assert (verdict.misconception, verdict.score) == ("ignores_the_prior", 1)


def test_a_groups_advice_follows_its_unexplained_failure():
    ordinary, edge = sample.sample_mean.cases
    exercise = replace(sample.sample_mean, cases=[ordinary, replace(edge, advice="Try 0 flips.")])
    key = unpack(pack([exercise]))[0].key
    on_the_edge = judge(key, attempt(lambda *case: right(*case) * bool(case[3]), key.inputs))
    for verdict in (on_the_edge, *(combined_verdict(on_the_edge, p) for p in (None, on_the_edge))):
        assert verdict.text().count("Try 0") == verdict.html().count("Try 0") == 1
    assert "Try 0" not in judge(key, attempt(lambda *case: 2.0, key.inputs)).message
