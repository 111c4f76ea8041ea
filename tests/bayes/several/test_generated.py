"""A short run of the generator of problems in two and three parameters."""

import pytest

from tests.bayes.several.problems import KINDS, verdict


@pytest.mark.parametrize("seed", range(len(KINDS)))
def test_one_problem_of_each_kind_is_right(seed):
    assert verdict(seed)[1:] == ("right", "")


@pytest.mark.sweep
@pytest.mark.parametrize("seed", range(len(KINDS), 3 * len(KINDS)))
def test_more_problems_are_right_or_refused(seed):
    _, outcome, details = verdict(seed)
    assert outcome != "wrong", details
