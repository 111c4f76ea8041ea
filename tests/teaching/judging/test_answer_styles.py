"""However a right answer declares its parameters or wraps its numbers, it passes."""

import array
import collections
import functools
import importlib
import itertools
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import priorkit as pk
from priorkit.registry import installed
from priorkit.teaching.judging.attempt import attempt
from priorkit.teaching.judging.judge import judge
from priorkit.teaching.judging.key import make_key
from priorkit.teaching.plain_data import Opaque, to_plain
from tests.teaching import sample

KEY = make_key(sample.sample_mean)


def report_on(function):
    return judge(KEY, attempt(function, KEY.inputs, installed().locations))


def right(alpha, beta, heads, flips):
    return 1 / (1 + (beta + flips - heads) / (alpha + heads))


def reordered(flips, heads, beta, alpha):
    return right(alpha, beta, heads, flips)


def keyword_only(*, flips, heads, beta, alpha):
    return right(alpha, beta, heads, flips)


def wrapped(function):
    return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


def wrapped_without_keywords(function):
    return functools.wraps(function)(lambda *args: function(*args))


def wrapped_without_wraps(function):
    return lambda *args, **kwargs: function(*args, **kwargs)


def cached_by_position(function):
    cache = {}

    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return cache.setdefault(args, function(*args, **kwargs))

    return wrapper


class Answer:
    def __call__(self, heads, flips, alpha, beta):
        return right(alpha, beta, heads, flips)


STYLES = {
    "reordered": reordered,
    "keyword-only": keyword_only,
    "positional-only": lambda flips, heads, /, beta, alpha: right(alpha, beta, heads, flips),
    "renamed": lambda a, b, k, n: right(a, b, k, n),
    "renamed and reordered": lambda flips, heads, a, b: right(a, b, heads, flips),
    "a default between": lambda alpha, beta, tol=0, heads=0, flips=0: reordered(
        flips, heads, beta, alpha
    ),
    "a default after": lambda a, b, k, n, tol=1e-9: right(a, b, k, n),
    "star args": lambda *args: right(*args),
    "some star args": lambda alpha, *rest: right(alpha, *rest),
    "star keywords": lambda **named: right(**named),
    "some star keywords": lambda flips, **named: right(flips=flips, **named),
    "both stars": lambda *args, **named: right(*args, **named),
    "wrapped": wrapped(reordered),
    "wrapped keyword-only": wrapped(keyword_only),
    "wrapped without keywords": wrapped_without_keywords(reordered),
    "wrapped without wraps": wrapped_without_wraps(wrapped_without_wraps(reordered)),
    "wrapped and partly renamed": wrapped(lambda flips, heads, a, b: right(a, b, heads, flips)),
    "wrapped and renamed": wrapped(lambda a, b, k, n, tol=0: right(a, b, k, n)),
    "cached by position": cached_by_position(reordered),
    "lru_cache": functools.cache(reordered),
    "vectorised": np.vectorize(reordered),
    "partial": functools.partial(
        lambda c, flips, heads, beta, alpha: c * right(alpha, beta, heads, flips), 1
    ),
    "partial by keyword": functools.partial(
        lambda a, b, c, heads, flips: c * right(a, b, heads, flips), c=1
    ),
    "partial of a wrapper": functools.partial(wrapped(reordered)),
    "an object": Answer(),
}


@pytest.mark.parametrize("style", STYLES)
def test_arguments_reach_the_parameters_meant_for_them(style):
    assert report_on(STYLES[style]).status == "passed"


def test_a_shortened_name_is_not_taken_for_another_input():
    case = {"prior_mean": 1, "prior_sd": 2, "mean": 3, "sd": 4}
    (outcome,) = attempt(lambda mean, sd, xbar, s: [mean, sd, xbar, s], [case])
    assert outcome.value.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(
    "answer",
    [
        lambda flips, heads, beta, alpha: alpha - 2 * beta + heads / 7 + flips / 1000,
        lambda flips, a, b, heads: a - 2 * b + heads / 7 + flips / 1000,
        lambda *args: np.polyval(args, 7),
    ],
)
def test_the_printed_call_gives_the_printed_value(answer):
    evidence = report_on(answer).evidence
    assert eval(evidence.call, {"sample_mean": answer}) == pytest.approx(float(evidence.got))


def test_a_missing_parameter_is_the_students_error():
    assert "TypeError" in report_on(lambda alpha, beta, heads: 0.5).message


Pair = collections.namedtuple("Pair", "low high")


@pytest.mark.parametrize(
    "value",
    [
        map(float, [1, 2]),
        (n for n in [1, 2]),
        iter(np.array([1, 2])),
        reversed([2, 1]),
        range(1, 3),
        {"a": 1, "b": 2}.values(),
        {1: "a", 2: "b"}.keys(),
        collections.deque([1, 2]),
        array.array("d", [1, 2]),
        pd.Series([1, 2], index=[9, 4]),
        pd.Series([1, 2], dtype="Int64"),
        pd.Series([1, 2], dtype=object),
        Pair(Fraction(1), np.array(2.0)),
        np.ma.array([1, 2]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_ordered_collection_is_a_sequence(value):
    assert to_plain(value).tolist() == [1, 2]


def test_collections_may_be_nested_long_or_masked():
    stakes, profit = to_plain((map(float, [1, 2]), Fraction(1, 2)))
    assert (stakes.tolist(), profit) == ([1, 2], 0.5)
    assert to_plain(zip([1, 2], [3, 4], strict=True)).tolist() == [[1, 3], [2, 4]]
    assert to_plain([Fraction(1, 2)] * 4000).shape == (4000,)
    np.testing.assert_equal(to_plain(np.ma.divide([1, 1], [2, 0])), [0.5, np.nan])


@pytest.mark.parametrize(
    "value",
    [
        itertools.count(),
        itertools.repeat(np.zeros(10**5)),
        itertools.repeat(None),
        (itertools.count() for _ in itertools.count()),
        {1, 2},
        {"low": 1, "high": 2},
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_is_endless_or_has_no_order_equals_no_answer(value):
    assert isinstance(to_plain(value), Opaque)


def test_a_generator_cannot_hide_delegation():
    def answer(a, b, k, n):
        yield pk.Beta(a + k, b + n - k).mean()

    assert report_on(answer).status == "delegated"


def test_loading_a_data_set_or_a_package_is_no_delegation(monkeypatch):
    monkeypatch.delitem(sys.modules, "priorkit_convenience.questions")

    def answer(*case):
        from priorkit_convenience.datasets import newcomb
        from priorkit_empirical.datasets import batting

        importlib.import_module("priorkit_convenience.questions")
        return right(*case) * len(newcomb()) / 66 * len(batting().hits) / 551

    assert report_on(answer).status == "passed"


def test_standard_output_is_a_whole_text_stream():
    def answer(*case):
        sys.stdout.reconfigure(line_buffering=True)
        print("é", sys.stdout.encoding, sys.stdout.isatty(), flush=True)
        sys.stdout.buffer.write("θ".encode())
        sys.stderr.close()
        return right(*case)

    outcomes = attempt(answer, KEY.inputs)
    assert {outcome.printed for outcome in outcomes} == {"é utf-8 False\nθ"}
    assert judge(KEY, outcomes).status == "passed"
