"""Labelled data is paired by label or refused, and only numbers are read as numbers."""

import datetime
import pickle
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
import priorkit_convenience as pc
import priorkit_empirical as pe
import priorkit_objective as po
import priorkit_subjective as ps

TABLE = pd.DataFrame({"k": [2, 11, 7, 1], "n": [20, 25, 30, 9]}, index=list("abcd"))
SHUFFLED = TABLE.loc[list("cadb")]
GAMMA, NORMAL = pk.Gamma(2, rate=1), pk.Normal(0, sd=1)


@pytest.mark.parametrize(
    ("prior", "model", "belief"),
    [
        (pk.Discrete([0.3]), pk.Binomial, lambda n: stats.binom(n, 0.3)),
        (pk.Discrete([0.3]), pk.NegativeBinomial, lambda n: stats.nbinom(n, 0.3)),
        (pk.Discrete([0.3]), pk.Poisson, lambda n: stats.poisson(0.3 * n)),
        (pk.Discrete([3]), lambda n: pk.NormalMean(sd=n), lambda n: stats.norm(3, n)),
        (pk.Discrete([3]), pk.NormalScale, lambda n: stats.norm(n, 3)),
    ],
)
@pytest.mark.parametrize("column", ["k", ["k"]])
def test_data_meets_a_models_known_quantity_by_label(prior, model, belief, column):
    frozen, data = belief(TABLE.n), SHUFFLED[column]
    right = getattr(frozen, "logpdf" if frozen.dist.name == "norm" else "logpmf")(TABLE.k).sum()
    labelled = pickle.loads(pickle.dumps(model(TABLE.n if column == "k" else TABLE[["n"]])))
    assert prior.log_marginal(labelled, data) == approx(right)
    assert labelled.log_likelihood(prior.mean(), data) == approx(right)
    assert pk.compare(labelled, data, [prior]).rows[-1].log_marginal == approx(right)


@pytest.mark.parametrize(
    ("index", "cause"),
    [("abcz", "only the data has 'z'"), (range(4), "only the data has 0"), ("abc", "only n has")],
)
def test_other_labels_are_refused(index, cause):
    with pytest.raises(pk.DataError, match=cause):
        pk.Binomial(TABLE.n).validate(pd.Series(1, index=list(index)))


def test_repeated_labels_pair_only_in_one_order():
    model = pk.Binomial(pd.Series([5, 6, 7], index=list("aab")))
    assert model.validate(pd.Series([1, 2, 3], index=list("aab"))).tolist() == [1, 2, 3]
    with pytest.raises(pk.DataError, match="repeat 'a'"):
        model.validate(pd.Series([1, 2, 3], index=list("aba")))


@pytest.mark.parametrize("labels", [[1.0, np.nan, 3, 4], pd.array(["a", None, "c", "d"], "string")])
def test_a_missing_label_is_a_label(labels):
    table = TABLE.set_axis(labels)
    assert pk.Binomial(table.n).validate(table.k[::-1]).tolist() == TABLE.k.tolist()


def test_an_impossible_count_is_placed_in_the_data_as_given():
    with pytest.raises(pk.DataError, match=r"10 successes in 9 trials .* position 2"):
        pk.Binomial(TABLE.n).validate(SHUFFLED.k.replace(1, 10))


def test_a_distributions_parameters_meet_by_label():
    many = pk.Beta(TABLE.k, beta=SHUFFLED.n)
    assert many.mean() == approx((TABLE.k / (TABLE.k + TABLE.n)).to_numpy())
    assert many["c"] == pk.Beta(7, 30)
    x = TABLE.k / TABLE.n
    assert many.cdf(x[::-1]) == approx(stats.beta.cdf(x, TABLE.k, TABLE.n))
    assert many.pdf(x[::-1]) == approx(stats.beta.pdf(x, TABLE.k, TABLE.n))
    listed = pk.Discrete(TABLE.k, SHUFFLED.n / 84)
    assert listed.mean() == approx((TABLE.k * TABLE.n).sum() / 84)
    parts = pd.Series({"low": pk.Beta(1, 9), "high": pk.Beta(9, 1)})
    assert pk.Mixture(parts, pd.Series({"high": 0.25, "low": 0.75})).mean() == approx(0.3)


def test_categories_keep_their_labels_through_updates():
    first, second = pd.Series(list("rrrgbb")).value_counts(), pd.Series(list("ggggbbr"))
    posterior = pk.Dirichlet([1, 1, 1]).update(pk.Multinomial(), first)
    posterior = posterior.update(pk.Multinomial(), second.value_counts())
    assert dict(zip(posterior.labels, posterior.alpha, strict=True)) == {"r": 5, "g": 6, "b": 5}
    assert posterior.marginal("g") == pk.Beta(6, 10)
    assert "'g'" in repr(posterior)
    assert "roportion g" in posterior.explain()
    assert posterior.predictive(pk.Multinomial(8)).marginal("g").mean() == approx(3)
    point = pd.Series({"g": 0.5, "b": 0.3, "r": 0.2})
    assert posterior.logpdf(point) == approx(stats.dirichlet([6, 5, 5]).logpdf(point))
    with pytest.raises(pk.DataError, match="only the prior has 'r'"):
        posterior.update(pk.Multinomial(), pd.Series({"g": 1, "b": 2, "y": 1}))


def test_a_table_of_categories_is_matched_by_its_columns_and_its_rows():
    prior = ps.from_proportions(pd.Series({"n": 3, "k": 1}), size=4)
    model = pk.Multinomial(SHUFFLED.sum(axis=1))
    assert prior.update(model, TABLE).alpha == approx([87, 22])
    table = pk.compare(model, TABLE, [prior])
    assert table.rows[-1].posterior.alpha == approx([87, 22])
    assert "proportion k" in repr(table)
    right = stats.binom(TABLE.sum(axis=1), 0.2).logpmf(TABLE.k).sum()
    assert model.log_likelihood(pd.Series({"n": 0.8, "k": 0.2}), TABLE) == approx(right)


def test_experts_meet_their_weights_and_categories_by_name():
    experts = {"ann": pk.Beta(2, 8), "bo": pk.Beta(6, 4)}
    for panel in (experts, pd.Series(experts)):
        for weights in ({"bo": 1, "ann": 3}, pd.Series({"bo": 1, "ann": 3}), [3, 1]):
            assert ps.linear_pool(panel, weights).mean() == approx(0.3)
            assert ps.log_pool(panel, weights) == pk.Beta(3, 7)
    pooled = ps.log_pool([pk.Dirichlet(TABLE.k), pk.Dirichlet(SHUFFLED.n)])
    assert pooled.marginal("b").alpha == approx(18)


def test_chips_counted_by_pandas_go_to_their_own_bins():
    edges, chips = [0, 0.25, 0.5, 0.75, 1], [1, 3, 5, 7]
    counted = pd.cut(pd.Series(np.repeat([0.1, 0.3, 0.6, 0.9], chips)), edges).value_counts()
    assert ps.from_chips(pk.Beta, edges, counted) == ps.from_chips(pk.Beta, edges, chips)


NOT_NUMBERS = [
    (pd.Series(pd.to_timedelta([1, 2, 3], unit="D")), "timedelta"),
    (np.array([1, 2, 3], dtype="m8[ns]"), "timedelta"),
    ([datetime.timedelta(days=1)] * 3, "timedelta"),
    (pd.Series(pd.date_range("2020-01-01", periods=3)), "datetime"),
    (pd.Series(pd.date_range("2020-01-01", periods=3, tz="UTC")), "datetime"),
    (pd.Series(["1", "2", "3"]), "text"),
    ([1, 2, "3"], r"text \('3'\)"),
    (pd.Series(list("aab"), dtype="category"), "text"),
    ({1, 2, 3}, "a set"),
    (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "(?i)nan"),
    (pd.Series([1, None, 3], dtype="Int64"), "(?i)nan"),
    (pd.Series([True, None, False], dtype="boolean"), "(?i)nan"),
    ([1, pd.NA, 3], "(?i)nan"),
]
TAKERS = [
    lambda x: GAMMA.update(pk.ExponentialRate(), x),
    lambda x: pk.Dirichlet([1, 1, 1]).update(pk.Multinomial(), x),
    lambda x: pk.Poisson(x),
    lambda x: pk.Normal(x, sd=1),
    lambda x: pc.bayesian_bootstrap(x),
    lambda x: pc.DirichletProcess(0).update(x),
    lambda x: pc.conjugate_prior(abs, np.exp, m=1, s=1).update(x),
    lambda x: pe.james_stein(x),
    lambda x: pe.robbins(x),
    lambda x: po.soft_threshold(x, 1),
    lambda x: po.squared_length(x),
    lambda x: ps.from_proportions(x, size=1),
]


@pytest.mark.parametrize(("values", "cause"), NOT_NUMBERS)
def test_what_is_not_numbers_is_refused_by_name_everywhere(values, cause):
    for take in TAKERS:
        with pytest.raises(pk.BayesError, match=cause):
            take(values)


@pytest.mark.parametrize(
    "values",
    [
        pd.Series([1, 0, 1], dtype="category"),
        pd.Series([True, False, True], dtype="boolean"),
        pd.DataFrame({"x": [1, 0, 1]}),
        np.ma.array([1, 0, 1]),
        [Fraction(1), False, 1.0],
    ],
)
def test_numbers_may_come_in_any_wrapping(values):
    assert pk.Beta(1, 1).update(pk.Bernoulli(), values) == pk.Beta(3, 2)
    assert pc.DirichletProcess(0).update(values).data.tolist() == [0, 1, 1]
    assert np.ravel(pe.strawderman(values)) == approx(pe.strawderman([1, 0, 1]))


@pytest.mark.parametrize("sd", ["2", True, datetime.timedelta(2), {"a": 2}])
def test_a_bad_sd_gets_one_wording_everywhere(sd):
    messages = set()
    for call in (
        lambda: pk.Normal(0, sd=sd),
        lambda: pk.NormalMean(sd=sd),
        lambda: ps.from_moments(pk.Normal, mean=0, sd=sd),
        lambda: pc.max_entropy(mean=0, sd=sd),
        lambda: pe.james_stein([1, 2, 3], sd=sd),
        lambda: pe.grand_mean_bayes([1, 2, 3], sd=sd, nu=1, lam=1),
        lambda: po.squared_length([1, 2], sd=sd),
    ):
        with pytest.raises(pk.BayesError, match="sd must be a number, not") as caught:
            call()
        messages.add(str(caught.value))
    assert len(messages) == 1


def test_labels_need_no_pandas():
    code = "import sys, priorkit, priorkit_empirical; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
