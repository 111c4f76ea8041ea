"""The classical rules."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

import priorkit as pk
from priorkit_empirical import (
    empirical_bayes,
    grand_mean_bayes,
    james_stein,
    lindley,
    mean_shrinkage,
    robbins,
    shrinkage_risk,
    strawderman,
)

X = np.array([1.0, 2, 4, 7, 11])


def with_squared_length(squares, d):
    return np.full(d, np.sqrt(squares / d))


@pytest.mark.parametrize(
    ("d", "squares", "expected"),
    [
        (10, 25, [0.4444444444444444, 0.43928169555323343]),
        (10, 5, [1.7142857142857142, 0.7860470886314141]),
        (1000, 1000, [1.0, 0.9647776026777619]),
        (2000, 100, [19.627450980392158, 0.9989485937241666]),
    ],
)
def test_mean_shrinkage(d, squares, expected):
    found = [mean_shrinkage(squares, d, k=2, s=2, truncated=cut) for cut in (False, True)]
    assert_allclose(found, expected, rtol=1e-10)


@pytest.mark.parametrize("d", [1, 7, 300, 10**4, 10**6])
@pytest.mark.parametrize("ratio", [1e-9, 0.5, 0.99, 0.9999, 1.0001, 1.01, 40])
def test_truncated_mean_against_mpmath(d, ratio):
    shape, rate = mp.mpf(d + 3) / 2, mp.mpf(ratio * d) / 2
    if ratio > 2 and d > 100:
        expected = shape / rate  # no mass is left above 1
    else:
        top, bottom = (mp.hyp1f1(1, shape + j, rate, maxterms=10**6) for j in (2, 1))
        expected = shape / (shape + 1) * top / bottom
    assert mean_shrinkage(ratio * d, d, k=3, s=0) == pytest.approx(float(expected), rel=1e-9)


def test_the_two_plug_ins():
    x = with_squared_length(25, 10)
    assert_allclose(1 - empirical_bayes(pk.NormalMean(sd=1), x, centre=0).means / x, 0.4)
    assert_allclose(1 - james_stein(x) / x, 0.32)


def test_the_positive_part_stops_at_the_centre():
    x = np.array([3.1, 2.9, 3.2, 3.0])
    assert_allclose(james_stein(x, centre=3, positive_part=True), 3)
    assert james_stein(x, centre=3)[0] < 3
    assert_allclose(james_stein([0, 0, 0], positive_part=True), 0)
    assert_allclose(lindley(x, positive_part=True), x.mean())


def test_an_unknown_centre():
    untruncated = [3.1176470588235294, 3.588235294117647, 4.529411764705882, 5.9411764705882355]
    truncated = [2.9859522430031906, 3.489464182252393, 4.4964880607507975, 6.007023878498405]
    lindleys = [1.4848484848484849, 2.3636363636363638, 4.121212121212121, 6.757575757575758]
    found = grand_mean_bayes(X, sd=2, nu=3, lam=2, truncated=False)
    assert_allclose(found, [*untruncated, 7.823529411764706], rtol=1e-10)
    assert_allclose(grand_mean_bayes(X, sd=2, nu=3, lam=2), [*truncated, 8.021071635495215], 1e-10)
    assert_allclose(lindley(X, sd=2), [*lindleys, 10.272727272727273], rtol=1e-10)
    assert_allclose(grand_mean_bayes(X, sd=2, nu=-4, lam=0, truncated=False), lindley(X, sd=2))


@pytest.mark.parametrize(
    ("d", "squares", "expected"),
    [
        (5, [1, 10, 25, 100], [0.269532209306339, 0.49621812052257364, 0.7602912442257483, 0.94]),
        (10, [1, 10, 25, 100], [0.1628869807386696, 0.2830856397161267, 0.5662020426850963, 0.89]),
        (10, [1e-200], [0.15384615384615385]),
    ],
)
def test_strawdermans_multiplier(d, squares, expected):
    rows = np.array([with_squared_length(each, d) for each in squares])
    assert_allclose((strawderman(rows) / rows)[:, 0], expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("rule", "d", "expected"),
    [
        (
            "james-stein",
            10,
            [2.0, 2.737813362790123, 4.375976601160648, 7.963960290692, 9.39689472],
        ),
        (
            "positive-part",
            10,
            [1.25767387036, 2.07847674927, 3.97992288464, 7.96261957224, 9.39689472],
        ),
        (
            "strawderman",
            5,
            [0.90503232303, 1.39043612528, 2.57512797704, 4.9175529956, 4.99999998596],
        ),
        (
            "strawderman",
            10,
            [1.13212218012, 1.73639586013, 3.32962613129, 8.08676607589, 9.48170624884],
        ),
    ],
)
def test_risk(rule, d, expected):
    assert_allclose(shrinkage_risk(rule, d, [0, 1, 2, 5, 10]), expected, rtol=1e-9)


@pytest.mark.parametrize("d", [3, 4, 50, 5000])
@pytest.mark.parametrize("norm", [0, 0.7, 30, 10_000])
def test_james_stein_risk_against_steins_identity(d, norm):
    mean_inverse = mp.hyp1f1(1, d / 2, -(norm**2) / 2) / (d - 2)
    expected = float(d - (d - 2) ** 2 * mean_inverse)
    assert shrinkage_risk("james-stein", d, norm) == pytest.approx(expected, rel=1e-7)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(-1e8, 1e8), st.floats(-100, 100))
def test_the_rules_commute_with_shifting_and_scaling(shift, power):
    scale = 10.0**power
    rules = [
        lambda x, sd, centre: james_stein(x, sd=sd, centre=centre),
        lambda x, sd, centre: strawderman(x, sd=sd, centre=centre),
        lambda x, sd, centre: lindley(x, sd=sd),
        lambda x, sd, centre: grand_mean_bayes(x, sd=sd, nu=1, lam=sd**2),
    ]
    for rule in rules:
        moved = rule(scale * (X + shift), 2 * scale, scale * shift)
        assert_allclose(moved / scale - shift, rule(X, 2, 0), atol=1e-6)


def test_robbins_is_exact_for_a_geometric_table():
    # A unit exponential prior gives f(x) = 2^-(x + 1), and the posterior mean (x + 1) / 2.
    counts = np.repeat(np.arange(6), [32, 16, 8, 4, 2, 1])
    assert robbins([*counts, 10**9]) == {x: (x + 1) / 2 for x in range(5)} | {5: 0, 10**9: 0}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: james_stein([1, 2]), "at least 3"),
        (lambda: james_stein([0, 0, 0]), "divides by zero"),
        (lambda: james_stein([1, 2, np.nan]), "NaN"),
        (lambda: james_stein(X, sd=[1, 2, 3, 4, 5]), "unequal variances"),
        (lambda: lindley([1, 2, 3]), "at least 4"),
        (lambda: lindley([0.1] * 7), "divides by zero"),
        (lambda: lindley(X, sd=0), "sd must be positive"),
        (lambda: strawderman([1, 2], a=2), "improper"),
        (lambda: grand_mean_bayes([1, 2, 3], nu=-4, lam=0), "improper"),
        (lambda: grand_mean_bayes([1] * 5, nu=1, lam=0, truncated=False), "improper"),
        (lambda: mean_shrinkage(-1, 5, k=2, s=2), "zero or positive"),
        (lambda: shrinkage_risk("stein", 5, 1), "james-stein"),
        (lambda: shrinkage_risk("james-stein", 2, 1), "3 or more"),
        (lambda: robbins([1, 2.5]), "whole number"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(pk.BayesError, match=cause):
        call()


def test_a_mean_shrinkage_beyond_reach_is_an_error_and_not_nan():
    with pytest.raises(pk.AccuracyError, match="out of reach"):
        mean_shrinkage(1e12 - 1e6, 10**12, k=2, s=2)
