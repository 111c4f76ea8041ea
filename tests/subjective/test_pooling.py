"""Pooling experts."""

import pickle

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_subjective import from_moments, linear_pool, log_pool


def test_a_linear_pool_averages_the_densities():
    pool, x = linear_pool([pk.Beta(2, 8), pk.Normal(0.6, sd=0.1)], [3, 1]), np.linspace(0.1, 0.9, 5)
    assert pool.pdf(x) == approx(
        0.75 * stats.beta.pdf(x, 2, 8) + 0.25 * stats.norm.pdf(x, 0.6, 0.1)
    )


@pytest.mark.parametrize(
    "experts",
    [
        (pk.Beta(2, 8), from_moments(pk.Beta, mean=0.6, sd=0.1)),
        (pk.Gamma(2, rate=3), pk.Exponential(rate=0.5)),
        (pk.Normal(-1, sd=0.5), pk.Normal(4, sd=3)),
        (pk.LogNormal(-1, sigma=0.5), pk.LogNormal(1, sigma=2)),
        (pk.Dirichlet([1, 2, 3]), pk.Dirichlet([5, 0.5, 2])),
    ],
)
def test_a_log_pool_stays_in_the_family(experts):
    first, second = experts
    pool, x = log_pool(experts, [0.3, 0.7]), first.rvs(6, rng=0)
    assert type(pool) is type(first)
    assert np.ptp(pool.logpdf(x) - 0.3 * first.logpdf(x) - 0.7 * second.logpdf(x)) < 1e-10


def test_a_log_pool_across_families_against_mpmath():
    pool = log_pool([pk.Gamma(3, rate=2), pk.Normal(4, sd=1.5)], [1, 3])

    def kernel(x):
        return (x**2 * mpmath.exp(-2 * x)) ** 0.25 * mpmath.npdf(x, 4, 1.5) ** 0.75

    cuts = [0, 3, 8, mpmath.inf]
    mean = mpmath.quad(lambda x: x * kernel(x), cuts) / mpmath.quad(kernel, cuts)
    assert pool.support() == (0, np.inf)
    assert pool.mean() == approx(float(mean), rel=1e-8)
    assert pickle.loads(pickle.dumps(pool)).mean() == pool.mean()


def test_a_log_pool_finds_narrow_experts_who_disagree():
    experts = [pk.Normal(1000, sd=0.01), pk.from_scipy(stats.norm(1001, 0.01))]
    pool = log_pool(experts)
    assert [pool.mean(), pool.std()] == approx([1000.5, 0.01], rel=1e-7)


def test_log_pooling_commutes_with_updating():
    experts, model = [pk.Beta(2, 8), pk.Normal(0.6, sd=0.1).truncate(0, 1)], pk.Binomial(n=12)
    pooled_first = log_pool(experts, [2, 1]).update(model, 9)
    updated_first = log_pool([expert.update(model, 9) for expert in experts], [2, 1])
    assert pooled_first.interval(0.9) == approx(updated_first.interval(0.9), rel=1e-7)


def test_a_log_pool_of_discrete_priors_keeps_the_values_that_all_allow():
    pool = log_pool([pk.Discrete([1, 2, 3], [0.5, 0.1, 0.4]), pk.Discrete([2, 3, 4])])
    assert pool.pmf([1, 2, 3, 4]) == approx([0, 1 / 3, 2 / 3, 0])


def test_an_expert_without_weight_has_no_veto():
    assert log_pool([pk.Normal(5, sd=1), pk.Uniform(0, 1)], [1, 0]) == pk.Normal(5, sd=1)


@pytest.mark.parametrize(
    ("experts", "weights", "cause"),
    [
        ([pk.Uniform(0, 1), pk.Uniform(2, 3)], None, "ruled out"),
        ([pk.Mixture([pk.Uniform(0, 1), pk.Uniform(4, 5)]), pk.Uniform(2, 3)], None, "ruled out"),
        ([pk.Discrete([1, 2]), pk.Discrete([3, 4])], None, "ruled out"),
        ([pk.Discrete([0.2, 0.5]), pk.Beta(1, 1)], None, "discrete prior and a continuous"),
        ([pk.Mixture([pk.Discrete([0.5]), pk.Beta(1, 1)]), pk.Beta(2, 2)], None, "all continuous"),
        ([pk.Dirichlet([1, 1]), pk.Dirichlet([1, 1, 1])], None, "numbers of categories"),
        ([pk.Dirichlet([1, 1]), pk.Beta(1, 1)], None, "only Dirichlets"),
        ([pk.Beta(1, 1), pk.Beta(2, 2)], [1], "need 2 weights"),
        ([pk.Beta(1, 1), pk.Beta(2, 2)], [2, -1], "zero or positive"),
        ([], None, "list of priors"),
        ([0.2, 0.4], None, "each expert must be a distribution"),
        (pk.Beta(1, 1), None, "list of priors"),
    ],
)
def test_impossible_pools_are_refused_with_the_cause(experts, weights, cause):
    with pytest.raises(pk.BayesError, match=cause):
        log_pool(experts, weights)
