"""The nonparametric population, held to its defining condition by scipy's own likelihoods."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_empirical import UnidentifiedError, empirical_bayes

# Efron and Hastie, Computer Age Statistical Inference, table 6.1.
CLAIMS = dict(enumerate([7840, 1317, 239, 42, 14, 4, 4, 1]))


def fitted(model, data, **options):
    return empirical_bayes(model, data, population="nonparametric", **options)


def simulated(family, count, seed):
    """A model, data, and a function from values of the parameter to a row of likelihoods each."""
    rng = np.random.default_rng(seed)
    if family == "normal":
        sd = rng.lognormal(0, 0.6, count)
        x = 1e3 + rng.standard_t(3, count) * 2 * (rng.random(count) < 0.4) + rng.normal(0, sd)
        return pk.NormalMean(sd=sd), x, lambda theta: stats.norm.pdf(x, theta[:, None], sd)
    if family == "binomial":
        n = rng.integers(0, 150, count)
        x = rng.binomial(n, rng.beta(0.3, 0.5, count))
        return pk.Binomial(n=n), x, lambda theta: stats.binom.pmf(x, n, theta[:, None])
    exposure = rng.lognormal(0, 1, count)
    x = rng.poisson(exposure * rng.gamma(0.5, 4, count))
    return pk.Poisson(exposure), x, lambda theta: stats.poisson.pmf(x, theta[:, None] * exposure)


CASES = [
    pytest.param(family, count, seed, marks=[pytest.mark.sweep] if seed else [])
    for family in ("normal", "binomial", "Poisson")
    for count in (3, 40, 1500, 12_000)
    for seed in range(8 if count < 2000 else 2)
]


@pytest.mark.parametrize(("family", "count", "seed"), CASES)
def test_no_population_is_more_likely_and_the_posteriors_follow_from_it(family, count, seed):
    model, x, likelihoods = simulated(family, count, seed)
    fit = fitted(model, x)
    atoms, weights = fit.prior.values, fit.prior.probabilities
    joint = weights[:, None] * likelihoods(atoms)
    marginal, posterior = joint.sum(axis=0), joint / joint.sum(axis=0)
    grid = np.linspace(atoms[:-1], atoms[1:], 5 if count > 2000 else 25).ravel()
    grid = np.append(grid, np.linspace(np.nanmin(fit.raw), np.nanmax(fit.raw), 100))
    gradient = (likelihoods(grid) / marginal).mean(axis=1)
    assert count * np.log(gradient.max()) <= fit.optimality_gap + 1e-10 * count < 0.01
    assert fit.log_marginal == approx(np.log(marginal).sum(), rel=1e-10)
    assert fit.log_marginal >= empirical_bayes(model, x).log_marginal - 1e-6
    assert fit.means == approx(atoms @ posterior, rel=1e-9, abs=1e-12)
    cut = float(np.nanmedian(fit.raw))
    sides = posterior[atoms <= cut].sum(axis=0), posterior[atoms >= cut].sum(axis=0)
    assert fit.false_sign_rates(cut) == approx(np.minimum(*sides), abs=1e-9)
    lows, highs = fit.intervals(0.9)
    assert fit.posterior(1).probabilities == approx(posterior[:, 1], abs=1e-9)
    assert (lows[1], highs[1]) == fit.posterior(1).interval(0.9)


def test_the_insurance_claims_agree_with_a_long_run_of_em_and_with_robbins():
    fit, counts = fitted(pk.Poisson(), CLAIMS), np.array(list(CLAIMS.values()))
    table, weights = stats.poisson.pmf(np.arange(8), np.linspace(0, 4, 81)[:, None]), np.ones(81)
    for _ in range(20_000):
        weights *= table @ (counts / (weights @ table)) / counts.sum()
    assert 0 < fit.log_marginal - counts @ np.log(weights @ table) < 0.05
    assert fit.means[:3] == approx([0.168, 0.363, 0.527], abs=0.004)
    assert "9,461 groups" in repr(fit)
    assert fit.to_frame()["groups"].to_dict() == CLAIMS


@pytest.mark.parametrize("population", ["conjugate", "nonparametric"])
@pytest.mark.parametrize(
    "model", [pk.Binomial, lambda sizes: pk.NormalMean(sd=sizes / 20), pk.Poisson]
)
def test_a_frequency_table_is_its_groups_written_out(population, model):
    x, sizes, counts = np.array([1, 9, 4, 15, 7]), np.array([20, 30, 20, 25, 40]), [3, 5, 9, 2, 0]
    table = empirical_bayes(model(sizes), x, frequencies=counts, population=population)
    groups = empirical_bayes(model(sizes.repeat(counts)), x.repeat(counts), population=population)
    assert table.log_marginal == approx(groups.log_marginal)
    assert table.means.repeat(counts) == approx(groups.means, rel=1e-5)
    assert table.intervals()[0].repeat(counts) == approx(groups.intervals()[0], rel=1e-4)
    assert table.means[-1] == approx(table.prior.update(model(sizes[-1]), x[-1]).mean())


def test_the_claims_table_gives_the_published_gamma():
    prior = empirical_bayes(pk.Poisson(), CLAIMS).prior
    assert (prior.shape, prior.rate) == approx((0.7015122, 3.2726858), rel=1e-5)


def test_boundaries_have_names():
    assert fitted(pk.Binomial(n=10), [5] * 20).status == "complete pooling"
    assert fitted(pk.Poisson(), [0] * 9).prior == pk.Discrete([0])
    ends = fitted(pk.Binomial(n=10), [0, 10, 10, 0]).prior
    assert (ends.values.tolist(), ends.probabilities) == ([0, 1], approx([0.5, 0.5]))
    assert fitted(pk.Binomial(n=2), {0: 30, 1: 30, 2: 30}).status == "not unique"
    for model, data in ((pk.Bernoulli(), [0, 1, 1]), (pk.Poisson(), [3])):
        with pytest.raises(UnidentifiedError):
            fitted(model, data)


def test_groups_with_no_data_or_no_error():
    fit = fitted(pk.NormalMean(sd=[1, 1, np.inf, 0, 1]), [-4, 4, 99, 0.25, 3])
    assert (fit.means[2], fit.means[3]) == approx((fit.prior.mean(), 0.25))
    assert pickle.loads(pickle.dumps(fit)).intervals()[0][3] == 0.25


def test_a_margin_keeps_groups_with_no_effect_from_getting_a_sign():
    rng = np.random.default_rng(3)
    effects = np.repeat([0, 4], [1800, 200])
    rates = fitted(pk.NormalMean(sd=1), rng.normal(effects)).false_sign_rates(margin=0.5)
    assert np.mean(effects[rates < 0.05] == 0) < 0.05 < np.mean(rates < 0.05)


def test_labels_reach_the_table():
    sites = pd.DataFrame({"x": [2, 11, 7, 30], "n": [20, 25, 30, 50]}, index=list("NESW"))
    fit = fitted(pk.Binomial(n=sites.n), sites.x.sort_values())
    assert fit.to_frame().loc["W", "mean"] == approx(fit.posterior("W").mean())


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ([1, 2], {"population": "npmle"}, "population must be"),
        ([1, 2], {"population": "nonparametric", "centre": 1}, "no centre"),
        ([1, 2], {"frequencies": [1]}, "frequencies must be 2 counts"),
        ({1: 0.5, 2: 0.5}, {}, "whole number"),
        ({"north": 3}, {}, "pandas Series"),
        ({1: 10**9, 5: 10**9}, {}, "at most 10,000,000"),
    ],
)
def test_a_wrong_call_is_refused_by_name(data, options, cause):
    with pytest.raises(pk.BayesError, match=cause):
        empirical_bayes(pk.Poisson(), data, **options)
