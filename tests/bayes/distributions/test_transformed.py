"""Named transformations and users' own, and the checks on an inverse or a Jacobian."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import integrate, special, stats

import priorkit as pk

STANDARD = pk.Normal(0, sd=1)


@pytest.mark.parametrize(
    ("base", "functions", "jacobian", "cause"),
    [
        (STANDARD, (np.exp, np.log), np.log, "log_jacobian"),
        (STANDARD, (np.exp,), lambda y: 1 / y, "log_jacobian"),
        (pk.Flat(), (lambda x: 2 * x,), lambda y: 0, "log_jacobian"),
        (STANDARD, (np.exp, lambda y: y - 1), None, "inverse"),  # right at the median alone
        (STANDARD.truncate(0), (np.square, lambda y: -np.sqrt(y)), None, "inverse"),
        (pk.Normal(1e6, sd=1), (lambda x: x + 1, lambda y: y - 1.01), None, "inverse"),
    ],
)
def test_a_wrong_inverse_or_jacobian_is_refused(base, functions, jacobian, cause):
    with pytest.raises(pk.BayesError, match=cause):
        base.transform(*functions, log_jacobian=jacobian)


def test_a_right_inverse_and_jacobian_are_accepted():
    belief = STANDARD.transform(np.exp, np.log, log_jacobian=lambda y: -np.log(y))
    assert belief.pdf(2) == approx(stats.lognorm(1).pdf(2))


@pytest.mark.parametrize("expit", ["expit", special.expit, lambda z: 1 / (1 + np.exp(-z))])
def test_a_logit_normal(expit):
    def log_slope(z):
        return stats.norm.pdf(z, scale=10) * (special.log_expit(z) + special.log_expit(-z))

    exact = stats.norm.entropy(scale=10) + 2 * integrate.quad(log_slope, 0, 200)[0]
    assert pk.Normal(0, sd=10).transform(expit).entropy() == approx(exact)
    mode = pk.Normal(-1, sd=0.7).transform(expit).mode()
    assert special.logit(mode) == approx(-1 + 0.49 * (2 * mode - 1), abs=1e-5)


def test_a_function_may_round_to_its_limit_but_not_stop_there():
    probit = pk.Normal(1, sd=10).transform(special.ndtr)
    assert probit.mean() == approx(special.ndtr(1 / np.sqrt(101)))
    with pytest.raises(pk.BayesError, match="constant"):
        STANDARD.transform(lambda x: np.clip(x, -1, 1))


def test_a_jump_leaves_a_gap_with_no_density():
    belief = STANDARD.transform(lambda x: x + (x > 0))
    assert belief.pdf([-0.5, 0.5, 1.5]) == approx(stats.norm.pdf(0.5) * np.array([1, 0, 1]))


def test_a_users_transformation_of_mass_that_floats_cannot_follow():
    spiked = pk.Beta(0.1, 0.1)
    log_odds = spiked.transform(lambda t: math.log(t / (1 - t)))
    assert_allclose(log_odds.sf(40), special.betainc(0.1, 0.1, special.expit(-40)), 1e-9)
    assert_allclose(log_odds.ppf(0.999), -special.logit(special.betaincinv(0.1, 0.1, 0.001)), 1e-9)
    with pytest.raises(pk.AccuracyError, match=r"nearer an end.*complement"):
        spiked.transform(special.ndtri)
