import pickle

import numpy as np
import pandas as pd
import pytest
from numpy import inf
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

TEN, ONE_OVER_THETA = pk.Binomial(n=10), pk.Gamma(0, rate=0)
X = np.array([1.0, 0, 3])


@pytest.mark.parametrize(
    "data",
    [
        7,
        7.0,
        [7],
        (7,),
        np.int8(7),
        np.array([[7]]),
        pd.Series([7], index=["a"]),
        pd.Series([7], dtype="Int64"),
    ],
)
def test_data_in_any_container(data):
    assert pk.Beta(1, 1).update(TEN, data) == pk.Beta(8, 4)


def test_no_data_changes_nothing():
    assert pk.Beta(2, 3).update(TEN, []) == pk.Beta(2, 3)
    assert pk.Beta(2, 3).log_marginal(TEN, []) == 0


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        (TEN, [1, np.nan], r"nan \(at position 1\).*missing"),
        (TEN, pd.Series([1, None], dtype="Int64"), "missing"),
        (TEN, np.ma.array([1, 2], mask=[0, 1]), "missing"),
        (TEN, None, "None"),
        (TEN, "heads", "must be numbers"),
        (TEN, [1j], "must be numbers"),
        (TEN, 0.7, "whole number"),
        (TEN, -1, "negative"),
        (TEN, [[1, 2], [3, 4]], "flat list"),
        (pk.Binomial(n=[5, 6]), [1, 2, 3], "n has 2 values, but the data has 3"),
        (pk.Binomial(n=[5, 6]), [1, 7], r"7 successes in 6 trials is impossible \(at position 1"),
        (pk.Bernoulli(), [0, 2], "0 or 1"),
        (pk.Poisson(exposure=[1, 0]), [1, 1], "zero exposure"),
        (pk.ExponentialRate(), -2, "negative"),
        (pk.NormalMean(sd=1), inf, "finite"),
        (pk.Multinomial(n=5), [1, 2, 3], "add up to 6, but n is 5"),
    ],
)
def test_bad_data_names_its_cause(model, data, cause):
    with pytest.raises(pk.DataError, match=cause):
        pk.Flat().update(model, data)


@pytest.mark.parametrize(
    ("prior", "model", "data"),
    [
        (pk.Uniform(0, 1), pk.UniformUpper(), 2),
        (pk.Discrete([0, 1]), TEN, 3),
        (pk.Mixture([pk.Uniform(0, 1), pk.Beta(2, 2)]), pk.UniformUpper(), 2),
    ],
)
def test_data_that_the_prior_rules_out(prior, model, data):
    with pytest.raises(pk.DataError, match="impossible under"):
        prior.update(model, data)
    assert prior.log_marginal(model, data) == -inf


@pytest.mark.parametrize(
    ("prior", "model", "data"),
    [
        (pk.Beta(0, 0), TEN, 0),
        (pk.Beta(0, 0), TEN, 10),
        (pk.Beta(0, 0).truncate(0, 0.5), TEN, 0),
        (pk.Flat().transform(special.expit), TEN, 10),
        (pk.from_logpdf(lambda t: -np.log(t * (1 - t)), (0, 1)), TEN, 10),
        (ONE_OVER_THETA, pk.Poisson(), [0, 0]),
        (pk.Flat(), pk.NormalScale(), 1.5),
        (pk.Flat(), pk.UniformUpper(), 1.5),
        (pk.Exponential(rate=1), pk.NormalScale(), [0, 0]),
        (pk.NormalGamma(0, kappa=0, shape=-0.5, rate=0), pk.NormalMeanPrecision(), [4, 4]),
        (pk.Dirichlet([0, 0, 0]), pk.Multinomial(), [5, 0, 2]),
        (pk.Flat(), pk.CustomModel(lambda eta, y: special.log_expit(y * eta)), [1, 2]),
    ],
)
def test_an_improper_posterior_is_an_error(prior, model, data):
    with pytest.raises(pk.ImproperError, match="posterior is improper"):
        prior.update(model, data)
    assert not prior.update(model, data, allow_improper=True).is_proper


def test_an_improper_posterior_can_be_updated_again():
    assert pk.Beta(0, 0).update(TEN, 0, allow_improper=True).update(TEN, 3) == pk.Beta(3, 17)
    with pytest.raises(pk.ImproperError, match="no marginal likelihood"):
        pk.Beta(0, 0).log_marginal(TEN, 3)


@pytest.mark.parametrize(
    ("prior", "model", "expected"),
    [
        (pk.Flat(), pk.Poisson(exposure=[1, 2, 3]), pk.Gamma(5, rate=6)),
        (pk.Uniform(0, 1), pk.Binomial(n=[1, 2, 3]), pk.Beta(5, 3)),
        (pk.from_scipy(stats.beta(2, 2)), TEN, pk.Beta(6, 28)),
        (ONE_OVER_THETA, pk.UniformUpper(), pk.Pareto(3, minimum=3)),
        (ONE_OVER_THETA, pk.NormalVariance(), pk.InverseGamma(1.5, scale=5)),
        (ONE_OVER_THETA, pk.NormalScale(), pk.InverseGamma(1.5, scale=5).transform("sqrt")),
        (pk.Flat(), pk.Multinomial(), pk.Dirichlet([2, 1, 4])),
        (pk.BilateralPareto(inf, -inf, 0), pk.UniformEndpoints(), pk.BilateralPareto(0, 3, 3)),
        (pk.Beta(1, 1).truncate(0, 0.5), TEN, pk.Beta(5, 27).truncate(0, 0.5)),
    ],
)
def test_closed_forms_are_used(prior, model, expected):
    assert prior.update(model, X) == expected


def test_a_prior_wider_than_the_parameters_range():
    wide = pk.Normal(0.5, sd=0.3)
    posterior = wide.update(TEN, 3)
    assert_allclose(posterior.mean(), wide.truncate(0, 1).update(TEN, 3).mean())
    assert "cut to the range" in posterior.explain()
    with pytest.raises(pk.BayesError, match=r"prior.truncate\(0, 1\)"):
        pk.Normal(50, sd=10).update(TEN, 3)


@pytest.mark.parametrize(
    ("prior", "model", "cause"),
    [
        (pk.Beta(1, 1), pk.Poisson, r"call it, as in Poisson\("),
        (pk.Beta(1, 1), pk.Multinomial(), "needs a prior for its proportions"),
        (pk.Dirichlet([1, 1]), pk.Poisson(), "has one parameter"),
        (pk.Dirichlet([1, 1]), pk.Multinomial(), "2 categories, but the data has 3"),
        (pk.Dirichlet([1, 1]), pk.UniformEndpoints(), "not conjugate"),
    ],
)
def test_a_prior_and_a_model_that_do_not_fit(prior, model, cause):
    with pytest.raises(pk.BayesError, match=cause):
        prior.update(model, X)


@pytest.mark.parametrize(
    ("model", "theta", "belief"),
    [
        (pk.Binomial(n=[3, 4, 5]), 0.3, stats.binom([3, 4, 5], 0.3)),
        (pk.NegativeBinomial(successes=2), 0.3, stats.nbinom(2, 0.3)),
        (pk.Poisson(exposure=[1, 2, 3]), 2, stats.poisson([2, 4, 6])),
        (pk.ExponentialRate(), 2, stats.expon(scale=0.5)),
        (pk.NormalMean(sd=[1, 2, 3]), 2, stats.norm(2, [1, 2, 3])),
        (pk.NormalPrecision(mean=1), 4, stats.norm(1, 0.5)),
        (pk.NormalVariance(mean=1), 4, stats.norm(1, 2)),
        (pk.NormalScale(mean=1), 4, stats.norm(1, 4)),
        (pk.NormalMeanPrecision(), [1, 4], stats.norm(1, 0.5)),
        (pk.UniformUpper(), 4, stats.uniform(0, 4)),
        (pk.UniformEndpoints(), [-1, 4], stats.uniform(-1, 5)),
    ],
)
def test_models_agree_with_scipy(model, theta, belief):
    terms = belief.logpmf(X) if model.is_discrete else belief.logpdf(X)
    assert_allclose(model.log_likelihood([theta, theta], X), [terms.sum()] * 2, 1e-12)
    assert_allclose(model.given(theta).logpdf(X), terms, 1e-12)
    draws = model.sample(theta, (4000, 3), rng=0)
    assert np.all(abs(draws.mean(axis=0) - belief.mean()) < 0.07 * belief.std())
    assert pickle.loads(pickle.dumps(model)) == model


def test_likelihoods_at_and_beyond_the_ends():
    assert_allclose(TEN.log_likelihood([-0.1, 0, 1, 1.1], 0), [-inf, 0, -inf, -inf], atol=1e-12)
    assert_allclose(
        pk.Multinomial().log_likelihood([0.2, 0.3, 0.5], X),
        stats.multinomial(4, [0.2, 0.3, 0.5]).logpmf(X),
    )


def test_spike_and_slab():
    posterior = pk.Mixture([pk.Discrete([0]), pk.Normal(0, sd=2)]).update(pk.NormalMean(sd=1), 2)
    null, slab = stats.norm.pdf(2), stats.norm.pdf(2, scale=5**0.5)
    assert_allclose(
        [posterior.weights[0], posterior.mean()], np.divide([null, 1.6 * slab], null + slab)
    )
    assert posterior.ppf(0.2) == posterior.mode() == 0


def test_a_prior_on_the_whole_numbers():
    """If each of Poisson(20) animals is seen with probability 1/4, the unseen are Poisson(15)."""
    sightings = pk.CustomModel(lambda total, seen: stats.binom.logpmf(seen, total, 0.25))
    assert_allclose(pk.PoissonCount(20).update(sightings, 9).mean(), 24, 1e-10)


@pytest.mark.parametrize("prior", [pk.Normal(0, sd=1), pk.Cauchy(0, scale=1)])
def test_a_long_chain_of_updates_stays_small(prior):
    model, data, posterior = pk.NormalMean(sd=1), np.random.default_rng(0).normal(2, 1, 300), prior
    for x in data:
        posterior = posterior.update(model, x)
    assert_allclose(posterior.mean(), prior.update(model, data).mean(), 1e-10)
    assert len(pickle.dumps(posterior)) < 20 * len(pickle.dumps(prior.update(model, data)))


def test_predictive_tails_beyond_any_float():
    disguised = pk.from_logpdf(lambda rate: -rate, (0, inf))
    for prior in (pk.Exponential(rate=1), disguised):
        assert_allclose(prior.predictive(pk.Poisson()).logsf(5000), -5001 * np.log(2), 1e-10)
    with pytest.raises(pk.BayesError, match="one new observation"):
        pk.Beta(1, 1).predictive(pk.Binomial(n=[1, 2]))


def test_the_predictive_of_a_users_model():
    model = pk.CustomModel(
        lambda mu, x: stats.norm.logpdf(x, mu), sample=lambda mu, size, rng: rng.normal(mu, 1, size)
    )
    ahead = pk.Normal(1, sd=1).predictive(model)
    assert_allclose(ahead.pdf(2), stats.norm(1, 2**0.5).pdf(2), 1e-9)
    assert_allclose(ahead.rvs(2000, rng=0).var(), 2, 0.1)
    with pytest.raises(pk.BayesError, match="no formula"):
        ahead.cdf(2)


def test_a_component_in_extreme_conflict_does_not_block_the_rest():
    prior = pk.Mixture([pk.Uniform(0, 0.2), pk.Uniform(0.6, 1)])
    posterior = prior.update(pk.NormalMean(sd=1e-6), 0.7)
    assert_allclose(
        [*posterior.weights, posterior.mean(), posterior.std()], [0, 1, 0.7, 1e-6], 1e-8
    )


def test_more_successes_than_trials():
    with pytest.raises(pk.DataError, match="12 successes in 10 trials"):
        pk.Beta(5, 5).update(pk.Binomial(n=10), 12)


def test_a_sum_of_squares_far_from_zero():
    reference = pk.NormalGamma(0, kappa=0, shape=-0.5, rate=0)
    assert 2 * reference.update(pk.NormalMeanPrecision(), 1e8 + np.arange(1, 6)).rate == 10
