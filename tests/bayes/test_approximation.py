import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import integrate, optimize, special, stats

import priorkit as pk
from priorkit_convenience import robustify
from priorkit_empirical import hierarchical_bayes
from priorkit_subjective import effective_sample_size

MEMBERS = [
    pk.Beta(0.05, 0.2),
    pk.Beta(3e4, 7e4),
    pk.Gamma(0.1, rate=1e-6),
    pk.InverseGamma(0.7, scale=3),
    pk.Exponential(rate=4),
    pk.HalfNormal(scale=3),
    pk.LogNormal(5, sigma=2),
    pk.Normal(1e6, sd=0.01),
    pk.StudentT(4, 1, scale=2),
    pk.Cauchy(1, scale=2),
]


@pytest.mark.parametrize("member", MEMBERS, ids=repr)
def test_a_member_is_its_own_closest(member):
    found = pk.approximate(member, type(member), components=2)
    assert isinstance(found, type(member))
    assert found.parameters == approx(member.parameters, rel=1e-5)
    assert max(found.error, found.kl_divergence) < 1e-6


def test_a_mixture_is_found_again():
    coin = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], [0.8, 0.15, 0.05])
    found = pk.approximate(coin, pk.Beta, components=3)
    assert found.weights == approx(coin.weights, abs=1e-5)
    assert [part.alpha for part in found.components] == approx([400, 0.1, 1], rel=1e-4)


def test_the_closest_gamma_matches_two_averages_and_its_errors_are_true():
    law, found = stats.lognorm(1), pk.approximate(pk.LogNormal(sigma=1), pk.Gamma)
    shape = optimize.brentq(lambda a: np.log(a) - special.digamma(a) - 0.5, 0.1, 10)
    assert (found.shape, found.mean()) == approx((shape, law.mean()), rel=1e-7)
    gamma, x = stats.gamma(shape, scale=law.mean() / shape), np.geomspace(1e-3, 50, 20_000)
    assert found.error == approx(np.abs(gamma.cdf(x) - law.cdf(x)).max(), rel=1e-4)
    divergence = integrate.quad(lambda x: law.pdf(x) * (law.logpdf(x) - gamma.logpdf(x)), 0, np.inf)
    assert found.kl_divergence == approx(divergence[0], rel=1e-6)


def test_draws_get_the_maximum_likelihood():
    draws = stats.beta(2, 5).rvs(2000, random_state=1)
    found = pk.approximate(pd.Series(draws), pk.Beta)
    assert (found.alpha, found.beta) == approx(
        stats.beta.fit(draws, floc=0, fscale=1)[:2], rel=1e-6
    )
    assert found.error == approx(stats.kstest(draws, found.cdf).statistic)
    assert found.kl_divergence is None


def test_no_component_closes_in_on_a_stray_draw():
    draws = np.append(stats.norm.rvs(size=60, random_state=2), 9)
    assert pk.approximate(draws, pk.Normal, components=3).logpdf(9) < 0


def test_a_prior_from_earlier_trials_is_written_down_robustified_and_given_a_size():
    trials = hierarchical_bayes(pk.Binomial(n=[107, 44, 51, 39, 139, 20]), [23, 12, 19, 9, 39, 6])
    found = pk.approximate(trials.prior, pk.Beta, components=3)
    x = np.linspace(0.01, 0.99, 50)
    assert np.abs(found.cdf(x) - trials.prior.cdf(x)).max() <= found.error * 1.001 < 0.01
    assert found.mean() == approx(trials.prior.mean(), rel=0.005)
    assert 0 < effective_sample_size(robustify(found)) < effective_sample_size(found)
    assert type(found.update(pk.Binomial(n=10), 3)) is pk.Mixture
    assert found == pk.from_dict(found.to_dict()) == pickle.loads(pickle.dumps(found)).prior
    assert "never further than" in found.explain()
    assert len(found.plot(Figure().subplots()).lines) == 2


@pytest.mark.parametrize(
    ("target", "family", "cause"),
    [
        (pk.Cauchy(scale=1), pk.Normal, "infinitely far"),
        (pk.Exponential(rate=1), pk.InverseGamma, "infinitely far"),
        (pk.Normal(sd=1), pk.Gamma, "truncate it first"),
        (np.linspace(0, 1, 50), pk.Beta, "strictly between"),
        ([0.1, 0.2], pk.Beta, "at least 10"),
        ([np.nan] * 20, pk.Beta, "finite"),
        (pk.PoissonCount(3), pk.Gamma, "point masses"),
        (pk.Flat(), pk.Normal, "proper"),
        (pk.Beta(2, 2), pk.Beta(2, 2), "without brackets"),
    ],
)
def test_what_has_no_closest_member_is_refused(target, family, cause):
    with pytest.raises(pk.BayesError, match=cause):
        pk.approximate(target, family)
