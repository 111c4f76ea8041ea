"""Models written as scipy's distributions are, and standard errors of 0 or infinity."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        (lambda: pk.Binomial(10, 0.3), "BinomialCount"),
        (lambda: pk.Binomial(n=10, p=0.3), "BinomialCount"),
        (lambda: pk.Bernoulli(0.3), r"BinomialCount\(1, p\)"),
        (lambda: pk.NegativeBinomial(5, 0.3), "NegativeBinomialCount"),
        (lambda: pk.Poisson(mu=3), "PoissonCount"),
        (lambda: pk.Poisson(3).pmf(2), "PoissonCount"),
        (lambda: pk.Poisson(exposure=3).mean(), "PoissonCount"),
        (lambda: pk.Multinomial(10, [0.5, 0.5]), "sample"),
        (lambda: pk.ExponentialRate(2), r"Exponential\(rate"),
        (lambda: pk.NormalMean(0, 1), r"Normal\(mean"),
        (lambda: pk.UniformEndpoints(0, 1), r"Uniform\(low"),
    ],
)
def test_a_model_used_as_a_distribution_points_to_one(call, meant):
    with pytest.raises((TypeError, AttributeError), match=meant):
        call()


def test_only_a_poisson_that_could_be_misread_says_what_it_is():
    assert "PoissonCount(3)" in repr(pk.Poisson(3))
    assert repr(pk.Poisson(exposure=3)) == "Poisson(exposure=3)"
    assert pk.Poisson(3) == pk.Poisson(exposure=3)


@pytest.mark.parametrize("prior", [pk.Normal(1, sd=2), pk.Cauchy(1, scale=2)])
def test_an_infinite_sd_says_nothing(prior):
    assert prior.update(pk.NormalMean(sd=np.inf), 50) == prior
    both, one = (pk.NormalMean(sd=[np.inf, 3]), [50, 4]), (pk.NormalMean(sd=3), 4)
    assert prior.update(*both).mean() == approx(prior.update(*one).mean())
    assert prior.log_marginal(*both) == approx(prior.log_marginal(*one))
    with pytest.raises(pk.BayesError, match="sd"):
        prior.predictive(pk.NormalMean(sd=np.inf)).pdf(0)


def test_an_sd_of_zero_is_exact():
    prior, model = pk.Normal(1, sd=2), pk.NormalMean(sd=[0, 3])
    assert prior.update(model, [5, 4]) == pk.Flat().update(model, [5, 4]) == pk.Discrete([5])
    joint = stats.multivariate_normal([1, 1], [[4, 4], [4, 13]])
    assert prior.log_marginal(model, [5, 4]) == approx(joint.logpdf([5, 4]))
    with pytest.raises(pk.DataError, match="impossible"):
        pk.Gamma(2, rate=1).update(model, [-5, 4])
    with pytest.raises(pk.DataError, match="both have an sd of 0"):
        prior.update(pk.NormalMean(sd=0), [5, 4])


def test_an_observation_with_an_infinite_sd_changes_no_recipes_posterior():
    with_it = pk.compare(pk.NormalMean(sd=[1, 2, 3, np.inf]), [1, 5, 9, 2]).posteriors
    without = pk.compare(pk.NormalMean(sd=[1, 2, 3]), [1, 5, 9]).posteriors
    assert {name: each.interval() for name, each in with_it.items()} == {
        name: approx(each.interval()) for name, each in without.items()
    }
