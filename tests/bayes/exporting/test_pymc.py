"""What PyMC makes of each prior. Without PyMC these are skipped, unless --full."""

import importlib
import os
import sys

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk

BETA = pk.Beta(2, 8)
PRIORS = [
    (BETA, stats.beta(2, 8)),
    (pk.Uniform(1, 4), stats.uniform(1, 3)),
    (pk.Exponential(rate=3), stats.expon(scale=1 / 3)),
    (pk.Gamma(2, rate=3), stats.gamma(2, scale=1 / 3)),
    (pk.InverseGamma(2, scale=3), stats.invgamma(2, scale=3)),
    (pk.LogNormal(1, sigma=2), stats.lognorm(2, scale=np.e)),
    (pk.Pareto(2, minimum=3), stats.pareto(2, scale=3)),
    (pk.HalfNormal(scale=2), stats.halfnorm(scale=2)),
    (pk.Normal(1, sd=2), stats.norm(1, 2)),
    (pk.Laplace(1, scale=2), stats.laplace(1, 2)),
    (pk.Cauchy(1, scale=2), stats.cauchy(1, 2)),
    (pk.StudentT(3, 1, scale=2), stats.t(3, 1, 2)),
    (pk.BinomialCount(9, 0.3), stats.binom(9, 0.3)),
    (pk.PoissonCount(3), stats.poisson(3)),
    (pk.NegativeBinomialCount(3, 0.2), stats.nbinom(3, 0.2)),
    (pk.BetaBinomial(9, 2, 3), stats.betabinom(9, 2, 3)),
    (pk.Cauchy(scale=5).truncate(0), stats.halfcauchy(scale=5)),
    (pk.Normal(sd=1).truncate(9, 11), stats.truncnorm(9, 11)),
    (pk.Lomax(3, scale=2), stats.lomax(3, scale=2)),
    (10 * BETA + 3, stats.beta(2, 8, 3, 10)),
    (pk.Beta(1, 1).transform("logit"), stats.logistic()),
    (pk.from_logpdf(lambda x: x, (-np.inf, 0)), stats.weibull_max(1)),
]


@pytest.fixture(scope="module")
def pm(request):
    # With no compiler and no rewriting, each small graph is evaluated at once.
    os.environ["PYTENSOR_FLAGS"] = "cxx=,mode=FAST_COMPILE"
    load = importlib.import_module if request.config.getoption("--full") else pytest.importorskip
    return load("pymc")


def log_density(pm, prior, x):
    with pm.Model():
        return pm.logp(prior.to_pymc("theta"), x).eval()


@pytest.mark.parametrize(("prior", "law"), PRIORS, ids=[repr(prior) for prior, _ in PRIORS])
def test_pymc_gives_the_same_log_density(pm, prior, law):
    x = np.append(law.ppf([0.001, 0.3, 0.6, 0.999]), max(law.support()[0] - 1, -50))
    expected = law.logpmf(x) if prior.is_discrete else law.logpdf(x)
    assert log_density(pm, prior, x) == approx(expected, abs=1e-7)


@pytest.mark.parametrize("second", [pk.Beta(1, 1), pk.Uniform(0, 1)])
def test_a_mixture(pm, second):
    x = np.array([0.01, 0.3, 0.99])
    found = log_density(pm, pk.Mixture([BETA, second], [0.9, 0.1]), x)
    assert found == approx(np.log(0.9 * stats.beta(2, 8).pdf(x) + 0.1), abs=1e-7)


def test_a_table_is_sampled_within_its_bounds_and_has_a_gradient(pm):
    with pm.Model(coords={"site": list("ab")}) as model:
        theta = (10 * BETA + 3).to_pymc("theta", dims="site")
    point = {"theta_interval__": np.array([-1.0, 2.0])}
    # On the logit scale a Beta's log density has the slope alpha - (alpha + beta) * share.
    assert model.compile_dlogp()(point) == approx(2 - 10 / (1 + np.exp([1.0, -2.0])), abs=1e-6)
    assert np.isfinite(model.compile_logp()(model.initial_point()))
    draws = pm.draw(theta, 300, random_seed=0)
    assert stats.kstest(draws.ravel(), stats.beta(2, 8, 3, 10).cdf).pvalue > 0.01


def test_priors_that_take_several_variables(pm):
    with pm.Model() as model:
        pk.NormalGamma(1, kappa=2, shape=3, rate=4).to_pymc("both")
        pk.Discrete([0.5, 7], [0.2, 0.8]).to_pymc("point")
        pk.Dirichlet([1, 2, 3]).to_pymc("shares")
    precision, mean, index, shares = model.free_RVs
    assert pm.logp(precision, 0.5).eval() == approx(stats.gamma(3, scale=1 / 4).logpdf(0.5))
    assert pm.logp(mean, 0.0).eval({precision: 0.5}) == approx(stats.norm(1, 1).logpdf(0))
    assert (pm.logp(index, 1).eval(), model["point"].eval({index: 1})) == approx((np.log(0.8), 7))
    x = np.array([0.2, 0.3, 0.5])
    assert pm.logp(shares, x).eval() == approx(stats.dirichlet([1, 2, 3]).logpdf(x))


def test_several_parameters(pm):
    cov, x = [[1, 0.5], [0.5, 4]], np.array([0.3, 2.0])
    found = log_density(pm, pk.MultivariateNormal([0, 1], cov=cov), x)
    assert found == approx(stats.multivariate_normal([0, 1], cov).logpdf(x))
    with pm.Model() as model:
        pk.Independent({"rate": BETA, "sd": pk.HalfNormal(scale=2)}).to_pymc("theta")
    assert pm.logp(model["theta_sd"], 1.0).eval() == approx(stats.halfnorm(scale=2).logpdf(1))


def test_a_regression_posterior_is_drawn_from_as_it_is_here(pm):
    prior = pk.Independent([pk.Normal(sd=1), pk.Normal(3, sd=0.5), pk.HalfNormal(scale=2)])
    design = np.column_stack([np.ones(6), np.arange(6)])
    posterior = prior.update(pk.LinearRegression(design), [1, 3, 2, 6, 7, 7])
    with pm.Model():
        draws = pm.draw(posterior.to_pymc("theta"), 1000, random_seed=0)
    for index, column in enumerate(draws.T):
        assert stats.kstest(column, posterior.marginal(index).cdf).pvalue > 0.001


def test_arrays_and_improper_priors(pm):
    found = log_density(pm, pk.Beta([2, 3], 8), 0.3)
    assert found == approx(stats.beta([2, 3], 8).logpdf(0.3))
    assert log_density(pm, pk.Flat(), 5.0) == 0
    x = np.array([1e-3, 1.0, 1e5])
    assert log_density(pm, pk.Gamma(0, rate=0), x) == approx(-np.log(x), abs=1e-9)


def test_what_pymc_cannot_hold_is_refused(pm):
    with pytest.raises(pk.BayesError, match="inside `with"):
        BETA.to_pymc("theta")
    with pm.Model(), pytest.raises(pk.BayesError, match="point masses"):
        pk.Mixture([pk.Discrete([0]), BETA]).to_pymc("theta")
    with pm.Model(), pytest.raises(pk.BayesError, match="approximate"):
        pk.from_draws(BETA.rvs(100, rng=0)).to_pymc("theta")


def test_without_pymc_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymc", None)
    with pytest.raises(ImportError, match="pip install pymc"):
        BETA.to_pymc("theta")
