import math
import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_objective import soft_threshold, squared_length
from priorkit_objective.exercises import soft_threshold_bound, squared_length_error


def test_the_flat_prior_adds_the_noise():
    assert squared_length([3, 4] + [0] * 8).mean() == approx(35, rel=1e-10)
    mu = np.array([2.0] + [0] * 9)
    assert squared_length(mu).var() == approx(36, rel=1e-10)
    assert squared_length_error(mu, 1) == approx((20, 436), rel=1e-10)


@pytest.mark.parametrize(("d", "entry", "sd"), [(1, 2, 1), (3, 1e4, 2), (5, 0, 3), (10_000, 1, 1)])
def test_moments_and_tails_at_any_size(d, entry, sd):
    law = pickle.loads(pickle.dumps(squared_length(np.full(d, entry), sd=sd)))
    assert law.mean() == approx(d * (entry**2 + sd**2), rel=1e-9)
    assert law.var() == approx(d * sd**2 * (4 * entry**2 + 2 * sd**2), rel=1e-8)
    assert stats.ncx2.cdf(law.ppf(0.01) / sd**2, d, d * (entry / sd) ** 2) == approx(0.01)


def test_a_flat_prior_lives_in_the_outer_shell():
    radius = squared_length(np.zeros(50), sd=math.inf).truncate(0, 1).transform("sqrt")
    assert radius.sf(0.9) == approx(0.9948462247926799, rel=1e-10)


def test_soft_thresholding_and_its_bound():
    x = np.array([0.2, -0.1, 0.3, 1.5])
    assert soft_threshold(x, 1) == approx([0, 0, 0, 0.5])
    assert soft_threshold(-3, 1) == -2
    assert soft_threshold_bound(x, 1) == approx((0.25, 2.19), rel=1e-10)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: squared_length([1, math.nan]), "finite number, not nan"),
        (lambda: squared_length([]), "at least one"),
        (lambda: squared_length([1], sd=0), "positive"),
        (lambda: soft_threshold([1], -1), "zero, positive or infinite"),
    ],
)
def test_bad_requests_name_their_cause(call, words):
    with pytest.raises(pk.BayesError, match=words):
        call()
