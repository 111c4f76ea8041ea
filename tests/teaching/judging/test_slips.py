"""The judge's own diagnoses: each names the slip that was made, and none comes by chance."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import priorkit as pk
from priorkit.teaching.authoring.exercise import Misconception
from priorkit.teaching.judging.attempt import Outcome, attempt
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.judging.misreadings import Misreadings
from priorkit.teaching.judging.released_keys import pack, unpack
from priorkit.teaching.judging.slips import diagnose
from priorkit.teaching.judging.slips.miss import Miss
from priorkit.teaching.plain_data import Opaque
from tests.teaching import sample


def exercise_of(reference, compare=None, count=4):
    def draw(rng):
        for _ in range(count):
            data = rng.normal(3, 1, rng.integers(3, 12))
            yield {"data": data, "sd": rng.uniform(1.5, 4), "cut": rng.uniform(1, 2.5)}

    return pk.exercise(
        title="A test",
        points=1,
        example=next(draw(np.random.default_rng(0))),
        cases=[pk.Cases("all", draw)],
        hints=[],
        misconceptions=[],
        compare=compare,
    )(reference)


def tail(data, sd, cut):
    return 0.5 * math.erfc((data.mean() - cut) / sd / math.sqrt(2))


def summary(data, sd, cut):
    return data.mean() * cut, sd / math.sqrt(len(data))


def weights(data, sd, cut):
    return np.exp(data / sd) / np.exp(data / sd).sum()


def draws(data, sd, cut):
    return np.random.default_rng(len(data)).poisson(cut * sd, 4000)


def diagnosis(key, answer):
    return judge(key, attempt(answer, key.inputs)).diagnosis


def after(reference, slip):
    return lambda data, sd, cut: slip(reference(data, sd, cut))


SLIPS = [
    (tail, after(tail, lambda p: -p), "sign flipped"),
    (tail, after(tail, lambda p: 100 * p), "100 times"),
    (tail, after(tail, lambda p: 1 - p), "1 minus"),
    (tail, after(tail, lambda p: 2 * p), "times 2."),
    (tail, after(tail, lambda p: 1.7 * p), "times the same constant"),
    (tail, after(tail, lambda p: p + 0.3), "plus or minus the same constant"),
    (tail, after(tail, lambda p: 1 / p), "reciprocal"),
    (tail, after(tail, lambda p: p * p), "the square of"),
    (tail, after(tail, math.sqrt), "square root of"),
    (tail, after(tail, math.log), "the logarithm of"),
    (tail, after(tail, lambda p: p / math.log(10)), "base 10"),
    (tail, after(tail, lambda p: p + 1), "1 more"),
    (tail, after(tail, lambda p: round(p, 4)), "4 decimal places"),
    (tail, after(tail, lambda p: math.floor(p * 100) / 100), "2 decimal places"),
    (tail, after(tail, lambda p: f"{p:.9f}"), "as text"),
    (tail, after(tail, lambda p: (p, 1e-9)), "first part of your answer is all"),
    (tail, after(tail, lambda p: p + 1e-4 * math.sin(99 * p)), "within 1%"),
    (tail, after(tail, lambda p: math.nan), "NaN"),
    (tail, lambda data, sd, cut: tail(data, sd, cut) * len(data), "times `len(data)`"),
    (tail, lambda data, sd, cut: stats.norm.cdf(cut, data.mean(), sd**2), "`sd` squared"),
    (tail, lambda data, sd, cut: stats.norm.cdf(cut, data.mean()), "`sd` taken as 1"),
    (tail, lambda data, a, b: tail(data, b, a), "`sd` and `cut` swapped"),
    (tail, lambda data, sd, cut: tail(data[:-1], sd, cut), "`data` without the last entry"),
    (summary, after(summary, lambda pair: pair[::-1]), "reverse order"),
    (
        summary,
        after(summary, lambda pair: (pair[0], pair[1] ** 2)),
        "second part of your answer is the square",
    ),
    (summary, after(summary, lambda pair: (pair[0], math.cos(pair[1]))), "Look at the second"),
    (summary, after(summary, lambda pair: pair[0]), "only the first part"),
    (weights, lambda data, sd, cut: np.exp(data / sd), "do not add up to 1"),
    (weights, after(weights, lambda w: w[:-1]), "lacks only its last"),
    (weights, after(weights, np.sort), "sorted"),
]
KEYS = {f: make_key(exercise_of(f)) for f in (tail, summary, weights)}
RELEASED = {f: unpack(pack([exercise_of(f)]))[0].key for f in KEYS}


@pytest.mark.parametrize(("reference", "answer", "words"), SLIPS, ids=[s[2] for s in SLIPS])
def test_a_common_slip_is_named_also_from_a_released_key(reference, answer, words):
    assert words in diagnosis(KEYS[reference], answer)
    assert words in diagnosis(RELEASED[reference], answer)


def squared_distance(answer, data, sd, cut):
    return float(np.sum((answer - np.array(summary(data, sd, cut))) ** 2))


@pytest.mark.parametrize(
    ("reference", "compare", "slip", "words"),
    [
        (tail, pk.InLogs(), math.sqrt, "square root"),
        (
            weights,
            pk.UpToConstant(),
            lambda w: 7 * w**2,
            "square of the right one, up to a constant",
        ),
        (
            summary,
            pk.Optimum(squared_distance),
            lambda p: (p[0] + 1e-3, 1.001 / p[1]),
            "about the reciprocal",
        ),
        (
            draws,
            pk.Draws(),
            lambda x: np.random.default_rng(0).choice(x, x.size) + 1,
            "about 1 more",
        ),
        (draws, pk.Draws(), lambda x: np.full(x.size, round(x.mean())), "less spread out"),
    ],
)
def test_every_comparator_has_diagnoses(reference, compare, slip, words):
    assert words in diagnosis(make_key(exercise_of(reference, compare)), after(reference, slip))


def test_one_case_is_never_enough():
    key = make_key(exercise_of(tail, count=1))
    for slip in (lambda p: 1 - p, lambda p: 2 * p, math.sqrt, lambda p: round(p, 1)):
        assert diagnosis(key, after(tail, slip)) == ""


@pytest.mark.parametrize("compare", [pk.Close(), pk.Close(rtol=0.08), pk.Close(rtol=0, atol=0.02)])
def test_unrelated_values_get_no_relation(compare):
    key, rng = make_key(exercise_of(tail, compare, count=3)), np.random.default_rng(1)
    for _ in range(60):
        outcomes = [Outcome("returned", np.array(rng.uniform())) for _ in key.inputs]
        assert judge(key, outcomes).diagnosis == ""


def test_a_diagnosis_holds_no_number_that_the_answer_chose():
    said = {diagnosis(KEYS[tail], after(tail, lambda p, c=c: p * c)) for c in (1.234, 56.78)}
    assert len(said) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reference", [tail, summary, weights])
def test_no_returned_value_upsets_the_search(reference):
    key, rng = KEYS[reference], np.random.default_rng(2)
    odd = [0.0, -1.0, 1e308, 1e-320, math.nan, math.inf, -math.inf]
    others = [None, "", "nan", (), ("a", None), Opaque("it"), np.zeros((0, 3)), np.array(True)]
    for _ in range(40):
        numbers = rng.choice(odd, rng.integers(1, 4))
        values = [rng.choice(numbers, case.expected.shape) for case in key.groups[0].cases]
        other = others[rng.integers(len(others))]
        values = (
            [other if rng.random() < 0.5 else v for v in values] if rng.random() < 0.5 else values
        )
        outcomes = [
            Outcome("returned", np.asarray(v) if isinstance(v, float) else v) for v in values
        ]
        assert judge(key, outcomes).score == 0
        (group,) = key.groups
        with np.errstate(all="ignore"):  # The judge would hide an exception from this.
            diagnose([Miss(group, *trial) for trial in zip(group.cases, outcomes, strict=True)])


def test_a_reference_that_loops_on_a_misread_input_holds_nothing_up():
    def halvings(data, sd, cut):
        while sd > 1e-3:
            sd /= cut + 0.5
        return sd * 1e3

    key = make_key(exercise_of(halvings))
    assert key.groups[0].cases[0].misread["`cut` taken as 0"] is None
    assert "`sd` 1 larger" in diagnosis(key, lambda data, sd, cut: halvings(data, sd + 1, cut))


def test_a_right_answer_runs_the_reference_no_further():
    calls = []

    def counted(data, sd, cut):
        calls.append(sd)
        return tail(data, sd, cut)

    key = make_key(exercise_of(counted))
    assert judge(key, attempt(tail, key.inputs)).status == "passed"
    assert len(calls) == len(key.inputs)


def test_a_key_of_the_first_format_still_judges_and_diagnoses():
    (practice,) = unpack((Path(__file__).parent / "released_key_version_1.txt").read_text())
    key = practice.key
    assert judge(key, attempt(sample.sample_mean.reference, key.inputs)).score == 4
    assert "data alone" in diagnosis(key, lambda a, b, k, n: k / n)
    assert "1 minus" in diagnosis(key, lambda a, b, k, n: (b + n - k) / (a + b + n))


def test_a_misconception_that_fits_one_group_gives_way_to_a_slip_that_fits_all():
    def _adds_one_without_flips(alpha, beta, heads, flips):
        """You add 1 when there are no flips."""
        return (alpha + heads) / (alpha + beta + flips) + (flips == 0)

    exercise = replace(sample.sample_mean, cases=sample.sample_mean.cases[::-1])
    key = make_key(replace(exercise, misconceptions=[Misconception(_adds_one_without_flips)]))
    assert "no flips" in diagnosis(key, _adds_one_without_flips)
    assert "1 more" in diagnosis(key, lambda *case: sample.sample_mean(*case) + 1)


def test_a_tiny_error_is_not_taken_for_a_shared_factor():
    answer = after(summary, lambda pair: (pair[0] * (1 + 3e-5), pair[1] * (1 - 2e-5)))
    assert "proportions" not in diagnosis(KEYS[summary], answer)


def test_small_whole_answers_are_off_by_one_only_if_all_of_them_are():
    def count(data, sd, cut):
        return len(data) + round(sd)

    key = make_key(exercise_of(count, count=8))
    spared = key.inputs[0]["sd"]
    assert "1 more" in diagnosis(key, after(count, lambda n: n + 1))
    assert not diagnosis(key, lambda data, sd, cut: count(data, sd, cut) + (sd != spared))


def test_a_size_is_never_squared():
    sizes = []
    answers = Misreadings(lambda draws, sd: sizes.append(draws), {"draws": 1000, "sd": 2.0})
    assert "`draws` squared" in dict(answers)
    assert max(sizes) == 2000
