import math
from fractions import Fraction

import numpy as np
import pytest

from priorkit.teaching.judging.typed_answers import is_blank, read_choice, read_number

OPTIONS = ["It rises.", "It *falls*, slowly.", "It stays at $1/2$."]


@pytest.mark.parametrize(
    ("meant", "typed"),
    [
        (1 / 3, ["1/3", " 1 / 3 ", "1 in 3", "1 out of 3", r"$\frac{1}{3}$", "⅓", Fraction(1, 3)]),
        (0.33, ["33%", "33 %", "33 percent", r"33\%", "0,33", ".33", "0.33.", "≈ 0.33", "“0.33”"]),
        (0.33, ["about 0.33", "0,330", "\N{FULLWIDTH DIGIT ZERO}.33", np.array([0.33]), [0.33]]),
        (4.3e-4, ["4.3e-4", "4,3E-04", "4.3 x 10^-4", "4.3*10**(-4)", "4.3·10⁻⁴", "0.043%"]),
        (4.3e-4, [r"4.3 \times 10^{-4}"]),
        (1600, ["1,600", "1 600", "1600 years", "$1,600.00", np.int64(1600), "40²", "01600"]),
        (1.5, ["1 1/2", "1½", "1,5", "150%", "1.5 months"]),
        (-0.5, ["\N{MINUS SIGN}0.5", "-1/2", "-50%"]),
        (math.sqrt(2) / math.pi, ["√2/π", "np.sqrt(2) / math.pi", "2^0.5/pi"]),
    ],
)
def test_a_number_is_read_as_it_was_meant(meant, typed):
    assert [read_number(each) for each in typed] == pytest.approx([meant] * len(typed))


@pytest.mark.parametrize(
    "typed",
    [
        *("", "B", "3 or 4", "3, 4", "3:1", "3 million", "2 thirds", "3 fifths", "1/0", "9^9^9^9"),
        *("(-8)^0.5", "1e999", "nan", "__import__('os')", "(" * 100, "1+" * 200 + "1", "1\0"),
        *(True, None, math.nan, 10**400, [1, 2], np.ones(2), {1: 2}, 1j),
    ],
    ids=lambda typed: repr(typed)[:20],
)
def test_what_is_not_one_number_is_not_guessed_at(typed):
    assert read_number(typed) is None


def test_of_two_fair_readings_the_student_gets_the_better():
    assert (read_number("1,600", near=1.6), read_number("1,600", near=1600)) == (1.6, 1600)
    assert (read_number("33%", near=33), read_number("33%", near=0.3)) == (33, 0.33)
    assert read_number("0.5%", near=0.5) == 0.005


@pytest.mark.parametrize(
    "typed",
    [
        *("B", "b", "(b)", " B. ", "b)", "[B]", "Option B", "answer: b", "**B**", ["B"]),
        *("it falls, slowly", "B. It falls", "(b) It *falls*, slowly.", "“b”"),
    ],
)
def test_a_choice_is_read_as_it_was_meant(typed):
    assert read_choice(typed, OPTIONS) == 1


@pytest.mark.parametrize(
    "typed", ["D", "AB", "A, B", "B or C", "B. Or C", "A. It falls", "It", 1, 2, ["A", "B"], None]
)
def test_what_is_not_one_option_is_not_guessed_at(typed):
    assert read_choice(typed, OPTIONS) is None


def test_a_blank_is_told_from_an_answer():
    assert all(map(is_blank, [None, ..., "", " ", "...", "?"]))
    assert not any(map(is_blank, [0, "0", False, "A"]))
