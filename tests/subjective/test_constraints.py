"""Elicitation with bounds, a fixed mean or mode, and the families for a spread."""

import pickle
from math import inf

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

import priorkit as pk
from priorkit_convenience import widest
from priorkit_subjective import from_chips, from_moments, from_quantiles, from_sample_size

# Each family with its bounds, a member of it in scipy, and that member's mode.
MEMBERS = [
    (pk.Beta, None, stats.beta(3, 7), 0.25),
    (pk.Beta, (10, 60), stats.beta(3, 7, 10, 50), 22.5),
    (pk.Gamma, None, stats.gamma(9, scale=2), 16),
    (pk.Gamma, (5, inf), stats.gamma(9, 5, 2), 21),
    (pk.InverseGamma, None, stats.invgamma(9, scale=20), 2),
    (pk.LogNormal, None, stats.lognorm(0.4), np.exp(-0.16)),
    (pk.Normal, None, stats.norm(1e6, 1e-2), 1e6),
    (pk.Normal, (0, inf), stats.truncnorm(-0.5, inf, 1, 2), 1),
    (pk.Normal, (0, 5), stats.truncnorm(-1, 1.5, 2, 2), 2),
    (pk.StudentT, None, stats.t(4, 1, 2), 1),
]


@pytest.mark.parametrize(("family", "bounds", "law", "mode"), MEMBERS)
def test_a_member_is_found_again_from_what_it_implies(family, bounds, law, mode):
    def quantiles(*levels):
        return {level: law.ppf(level) for level in levels}

    edges = law.ppf([0, 0.2, 0.5, 0.8, 1])
    fits = [
        from_quantiles(family, quantiles(0.1, 0.8), bounds=bounds),
        from_quantiles(family, quantiles(0.1, 0.5, 0.99), bounds=bounds),
        from_quantiles(family, quantiles(0.95), mode=mode, bounds=bounds),
        from_quantiles(family, quantiles(0.05), mean=law.mean(), bounds=bounds),
        from_quantiles(family, quantiles(0.1, 0.9), mean=law.mean(), bounds=bounds),
        from_moments(family, mean=law.mean(), sd=law.std(), bounds=bounds),
        from_chips(family, edges, [2, 3, 3, 2], bounds=bounds),
        from_chips(family, edges, [2, 3, 3, 2], mode=mode, bounds=bounds),
    ]
    for prior in fits:
        assert prior.support() == law.support()
        assert prior.cdf(law.ppf([0.03, 0.4, 0.9])) == approx([0.03, 0.4, 0.9], abs=2e-6)
        assert pickle.loads(pickle.dumps(prior)).judgements == prior.judgements
        assert pk.from_dict(prior.to_dict()).median() == approx(prior.median())


def test_a_tail_probability_for_a_spread_is_one_call():
    assert from_quantiles(pk.Exponential, {0.99: 2}).rate == approx(-np.log(0.01) / 2)
    assert from_quantiles(pk.HalfNormal, {0.95: 2}).scale == approx(2 / stats.norm.isf(0.025))
    assert from_moments(pk.HalfNormal, sd=2).scale == approx(2 / stats.halfnorm.std())
    assert from_moments(pk.Exponential, mean=5, bounds=(2, inf)).std() == approx(3)
    chips = from_chips(pk.Exponential, [0, 1, inf], [3, 1])
    assert chips.rate == approx(np.log(4))
    variance = from_sample_size(pk.InverseGamma, mode=2, size=10)
    assert (variance.shape, variance.scale) == approx((5, 12))


def test_an_upper_bound_alone_turns_a_positive_family_round():
    prior = from_quantiles(pk.Gamma, {0.1: 20, 0.9: 40}, bounds=(-inf, 60))
    assert (prior.support(), prior.cdf([20, 40])) == ((-inf, 60), approx([0.1, 0.9]))


def test_a_fixed_mean_holds_while_the_quantiles_give_way():
    stated = {0.1: 0.1, 0.5: 0.3, 0.9: 0.5}
    prior = from_quantiles(pk.Beta, stated, mean=0.25)

    def loss(size):
        below = stats.beta(0.25 * size, 0.75 * size).cdf(list(stated.values()))
        return np.sum((stats.norm.ppf(below) - stats.norm.ppf(list(stated))) ** 2)

    size = optimize.minimize_scalar(loss, bounds=(1, 100), options={"xatol": 1e-9}).x
    assert (prior.alpha, prior.beta) == approx((0.25 * size, 0.75 * size), rel=1e-6)
    assert prior.to_frame().loc["mean", "miss"] == approx(0)


def test_of_two_members_that_both_fit_the_narrower_is_given_and_the_other_is_mentioned():
    prior, z = from_quantiles(pk.LogNormal, {0.99: 3}, mean=1), stats.norm.ppf(0.99)
    assert prior.sigma == approx(z - np.sqrt(z**2 - 2 * np.log(3)))
    assert "A wider member" in prior.explain()


def test_the_widest_half_normal():
    assert widest(pk.HalfNormal, 0, 2, 0.9).scale == approx(2 / stats.norm.isf(0.05))
    scale = widest(pk.HalfNormal, 1, 20, 0.6).scale
    masses = [np.diff(stats.halfnorm(scale=s).cdf([1, 20]))[0] for s in (scale, 1.01 * scale)]
    assert masses[1] < masses[0] == approx(0.6)


@pytest.mark.parametrize(
    ("family", "quantiles", "options", "error", "cause"),
    [
        (pk.Normal, {0.9: 1}, {"mean": 2}, pk.InfeasibleError, "none has 0.9"),
        (pk.Normal, {0.5: 2}, {"mean": 2}, pk.NotUniqueError, "state another"),
        (pk.Normal, {0.1: 0.01, 0.9: 0.99}, {"bounds": (0, 1)}, pk.InfeasibleError, "Try pk.Beta"),
        (pk.Beta, {0.1: 5, 0.9: 70}, {"bounds": (0, 60)}, pk.InfeasibleError, "between 0 and 60"),
        (pk.Beta, {0.1: 5, 0.9: 7}, {"bounds": (0, inf)}, pk.BayesError, "two finite bounds"),
        (pk.Beta, {0.9: 0.5}, {"mean": 0.2, "mode": 0.2}, pk.BayesError, "not both"),
        (pk.Exponential, {0.9: 5}, {"mean": 2}, pk.BayesError, "one parameter"),
        (pk.Gamma, {0.9: 5}, {}, pk.BayesError, "beside mean="),
    ],
)
def test_what_no_member_can_meet_is_refused(family, quantiles, options, error, cause):
    with pytest.raises(error, match=cause):
        from_quantiles(family, quantiles, **options)
