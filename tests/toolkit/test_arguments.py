import numpy as np
import pytest

import priorkit as pk
from priorkit import toolkit


@pytest.mark.parametrize(
    ("check", "arguments", "message"),
    [
        (toolkit.checked_number, [np.inf], "x must be a finite number, not inf"),
        (toolkit.checked_number, [np.nan, "a number"], "x must be a number, not nan"),
        (toolkit.checked_number, [0, "positive"], "x must be positive, not 0"),
        (toolkit.checked_number, [1.0000001, "between 0 and 1"], "and 1, not 1.0000001"),
        (toolkit.checked_number, [1, "strictly between 0 and 1"], "and 1, not 1$"),
        (toolkit.checked_number, [True], "x must be a number, not True"),
        (toolkit.checked_number, ["2"], "x must be a number, not text"),
        (toolkit.checked_number, [[1, 2]], "x must be one number, not 2 in a list"),
        (toolkit.checked_numbers, [[1, None]], "each value in x must be a finite number, not nan"),
        (toolkit.checked_list, [[[1, 2]]], r"flat list of numbers, not an array of shape \(1, 2"),
        (toolkit.checked_shares, [[0, 0]], "positive total, not all zero"),
        (toolkit.checked_shares, [[1, -1]], "zero or positive, not -1"),
        (toolkit.checked_count, [2.5], "x must be a whole number, 1 or more, not 2.5"),
        (toolkit.checked_count, [np.inf], "1 or more, not inf"),
        (toolkit.checked_count, [2, 3], "3 or more, not 2"),
        (toolkit.checked_interval, [3], r"x must be a pair \(low, high\), not 3"),
        (toolkit.checked_interval, [(1, 1)], r"low < high, not \(1, 1\)"),
        (toolkit.checked_interval, [(0, np.nan)], r"low < high, not \(0, nan\)"),
    ],
)
def test_a_refusal_names_the_argument_the_rule_and_the_value(check, arguments, message):
    with pytest.raises(pk.BayesError, match=message):
        check("x", *arguments)


def test_wrong_data_can_have_their_own_error():
    with pytest.raises(pk.DataError):
        toolkit.checked_list("data", [1, np.inf], error=pk.DataError)


def test_shares_neither_overflow_nor_change_the_users_array():
    amounts = np.array([1.5e308, 0.5e308])
    assert toolkit.checked_shares("weights", amounts) == pytest.approx([0.75, 0.25])
    assert amounts[0] == 1.5e308


def test_only_a_later_version_is_refused():
    toolkit.refuse_later_version("marks.json", 2, latest=2)
    with pytest.raises(pk.PriorkitError, match=r"marks\.json .* version 3, .* Upgrade priorkit"):
        toolkit.refuse_later_version("marks.json", 3, latest=2)
