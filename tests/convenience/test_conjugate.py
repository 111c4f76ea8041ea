import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_convenience import conjugate_prior


def identity(x):
    return x


def softplus(eta):
    return np.logaddexp(0, eta)


def test_a_coin_is_beta_s_and_m_less_s():
    posterior = conjugate_prior(identity, softplus, m=10, s=2).update([1] * 3 + [0] * 7)
    assert (posterior.m, posterior.s) == (20, 5)
    assert "size 20 in which T averaged 0.25" in posterior.explain()
    assert posterior.distribution.mean() == approx(-1.1682289932289933, rel=1e-8)
    theta = posterior.distribution.transform("expit")
    assert theta.mean() == approx(0.25, rel=1e-8)
    assert theta.cdf([0.1, 0.4]) == approx(stats.beta(5, 15).cdf([0.1, 0.4]), rel=1e-8)


def test_a_quadratic_log_partition_gives_a_normal():
    normal = conjugate_prior(identity, np.square, m=2, s=3).distribution
    assert (normal.mean(), normal.var()) == approx((0.75, 0.25), rel=1e-10)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.floats(0.1, 1e4), st.floats(0.1, 1e4), st.lists(st.integers(0, 50), max_size=6))
def test_poisson_agrees_with_the_gamma_in_one_step_or_two(m, s, counts):
    prior = conjugate_prior(identity, np.exp, m=m, s=s)
    posterior = prior.update(counts[:2]).update(counts[2:])
    shape, rate = s + sum(counts), m + len(counts)
    assert (posterior.m, posterior.s) == approx((rate, shape))
    expected = special.digamma(shape) - math.log(rate)
    assert posterior.distribution.mean() == approx(expected, rel=1e-7, abs=1e-8)


def test_the_marginal_likelihood():
    prior = conjugate_prior(identity, math.exp, m=0.5, s=2)
    evidence = prior.log_marginal([3, 0, 2, 5], log_h=lambda x: -math.lgamma(x + 1))
    assert evidence == approx(-9.205313669131339, rel=1e-8)


@pytest.mark.parametrize("support", [(-np.inf, 0), (-np.inf, np.inf)])
def test_natural_parameters_on_a_half_line(support):
    prior = conjugate_prior(identity, lambda eta: -np.log(-eta), m=3, s=6, support=support)
    assert prior.update([1.5, 2.5]).distribution.mean() == approx(-6 / 10, rel=1e-8)


def test_a_vector_statistic():
    def log_partition(eta):
        return -(eta[0] ** 2) / (4 * eta[1]) - np.log(-2 * eta[1]) / 2

    prior = conjugate_prior(lambda x: (x, x * x), log_partition, m=1, s=[0, 1])
    posterior = prior.update([1, 2])
    assert (posterior.m, posterior.s) == (3, (3, 6))
    eta = np.array([[0.5, -0.25], [1, -1]])
    likelihood = stats.norm.logpdf([[1], [2]], [1, 0.5], np.sqrt([2, 0.5])).sum(axis=0)
    gained = posterior.log_kernel(eta) - prior.log_kernel(eta)
    assert gained == approx(likelihood + math.log(2 * math.pi))
    with pytest.raises(pk.BayesError, match="one natural parameter"):
        _ = posterior.distribution


@pytest.mark.parametrize(("m", "s"), [(0, 0), (5, 5), (5, 0), (5, 6)])
def test_improper_limits_are_known_as_such(m, s):
    prior = conjugate_prior(identity, softplus, m=m, s=s)
    assert not prior.distribution.is_proper
    assert prior.update([0, 0, 1]).distribution.is_proper
    with pytest.raises(pk.ImproperError):
        prior.log_marginal([0, 0, 1], log_h=lambda x: 0)


def test_an_overflow_does_not_make_an_improper_prior_proper():
    def naive(eta):
        return np.log(1 + np.exp(eta))

    assert conjugate_prior(identity, naive, m=10, s=2).distribution.is_proper
    with pytest.raises(pk.BayesError, match="logaddexp"):
        _ = conjugate_prior(identity, naive, m=5, s=5).distribution


def test_bad_input_is_named():
    with pytest.raises(pk.BayesError, match="m must be zero or positive"):
        conjugate_prior(identity, softplus, m=-1, s=0)
    with pytest.raises(pk.DataError, match="nan"):
        conjugate_prior(identity, softplus, m=1, s=0.5).update([1, np.nan])
    with pytest.raises(pk.DataError, match="observation -2"):
        conjugate_prior(np.log, softplus, m=1, s=0.5).update([1, -2])
    with pytest.raises(pk.DataError, match="2 numbers"):
        conjugate_prior(identity, softplus, m=1, s=0.5).update([[1, 0]])


def test_it_can_be_pickled():
    prior = conjugate_prior(np.positive, np.exp, m=2, s=3)
    mean = prior.distribution.mean()
    assert pickle.loads(pickle.dumps(prior)).distribution.mean() == mean


def test_a_prior_keeps_its_functions_variables_as_they_were():
    trials = 1
    prior = conjugate_prior(lambda x: x, lambda eta: trials * np.logaddexp(0, eta), m=10, s=2)
    trials = 5
    assert prior.distribution.transform("expit").mean() == approx(0.2)
