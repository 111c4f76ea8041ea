"""Arrays of distributions, users' own transformations, ties, and limits of a family."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pytest import approx
from scipy import integrate, special, stats

import priorkit as pk

STANDARD = pk.Normal(0, sd=1)
COINS = pk.Beta([2, 3, 4], 8)


def test_an_array_shares_its_data_or_is_paired_with_it():
    assert COINS.update(pk.Binomial(n=10), [3, 4]) == pk.Beta([9, 10, 11], [21] * 3)
    shared = COINS.update(pk.Binomial(n=10), [3, 4, 5], paired=False)
    assert shared == pk.Beta([14, 15, 16], [26] * 3)
    model = pk.Binomial(n=[10, 20, 30])
    paired = COINS.update(model, [3, 4, 5], paired=True)
    assert paired == pk.Beta([5, 7, 9], [15, 24, 33])
    assert paired[1].derivation.prior == pk.Beta(3, 8)
    exact = stats.betabinom.logpmf([3, 4, 5], [10, 20, 30], [2, 3, 4], 8)
    assert COINS.log_marginal(model, [3, 4, 5], paired=True) == approx(exact)
    with pytest.raises(pk.DataError, match="paired=True"):
        COINS.update(model, [3, 4, 5])
    with pytest.raises(pk.DataError, match="for each of the 3"):
        COINS.update(pk.Binomial(n=10), [3, 4], paired=True)


def test_a_labelled_array_is_paired_by_label():
    priors = pk.Beta(pd.Series({"a": 1, "b": 2}), 1)
    model = pk.Binomial(n=pd.Series({"b": 20, "a": 10}))
    posteriors = priors.update(model, pd.Series({"b": 7, "a": 3}))
    assert (posteriors["a"], posteriors["b"]) == (pk.Beta(4, 8), pk.Beta(9, 14))


def test_a_truncated_array_broadcasts():
    means = np.array([[0.0, 1, 2], [-1, -2, 3]])
    cut, exact = pk.Normal(means, sd=1).truncate(0), stats.truncnorm(-means, np.inf, means)
    x = np.array([0.5, 1.5])[:, None, None]
    assert_allclose(cut.cdf(x), exact.cdf(x), rtol=1e-8)
    assert_allclose(cut.interval(0.9), exact.interval(0.9), rtol=1e-8)
    assert_allclose(cut.mode(), np.maximum(means, 0), atol=1e-7)
    assert pickle.loads(pickle.dumps(cut))[1][2] == pk.Normal(3, sd=1).truncate(0)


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
    law = STANDARD.transform(np.exp, np.log, log_jacobian=lambda y: -np.log(y))
    assert law.pdf(2) == approx(stats.lognorm(1).pdf(2))


@pytest.mark.parametrize("df", [3, 300, 3000])
def test_an_exponential_outgrows_any_t(df):
    t = pk.StudentT(df, 0, scale=0.01)
    assert t.transform("exp").mean() == t.transform("exp").std() == np.inf
    assert t.transform(lambda x: 2**-x).mean() == t.expect(np.cosh) == np.inf
    below = 2 * integrate.quad(lambda z: np.exp(z / 100) * stats.t.pdf(z, df), -np.inf, 0)[0]
    assert t.truncate(high=0).transform("exp").mean() == approx(below)


def test_a_t_with_infinite_df_is_normal():
    assert pk.StudentT(np.inf, 1, scale=2) == pk.Normal(1, sd=2)
    both = pk.StudentT([3, np.inf])
    assert both.logsf(50) == approx([stats.t.logsf(50, 3), stats.norm.logsf(50)])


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
    law = STANDARD.transform(lambda x: x + (x > 0))
    assert law.pdf([-0.5, 0.5, 1.5]) == approx(stats.norm.pdf(0.5) * np.array([1, 0, 1]))


def test_ties_in_a_discrete_region_go_to_the_shortest_span():
    assert pk.Discrete([0, 10, 11, 12, 30]).hdi(0.6) == [(10, 12)]
    assert pk.Discrete([0, 5, 6], [0.25, 0.5, 0.25]).hdi(0.7) == [(5, 6)]
    evenly = pk.Discrete(stats.norm.ppf((np.arange(2000) + 0.5) / 2000))
    assert evenly.hdi(0.95) == [approx((-1.96, 1.96), abs=0.01)]


@pytest.mark.parametrize(
    ("prior", "model", "data"),
    [
        (pk.Flat(), pk.NormalMean(sd=1), [1, 2]),
        (pk.Beta(1, 1), pk.Binomial(n=10), 3),
        (pk.Uniform(0, 0.4), pk.Binomial(n=10), 3),
        (pk.Flat(), pk.CustomModel(lambda mu, data: -abs(data - mu)), [1, 2, 4]),
    ],
)
def test_under_a_flat_prior_the_likelihood_is_drawn_on_the_posterior(prior, model, data):
    ax = prior.update(model, data).plot(Figure().subplots())
    curves = {line.get_label().split()[0]: line.get_ydata() for line in ax.lines}
    inside = curves["posterior"] > 0
    assert_allclose(curves["likelihood"][inside], curves["posterior"][inside], rtol=1e-7)
