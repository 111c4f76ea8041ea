"""Users' functions that change, that broadcast by accident, or that take tables and chains."""

import collections
import functools
import pickle
import types

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk

PRIOR = pk.Normal(0, sd=5)
X = np.random.default_rng(0).normal(size=30)
Y = 2 * X + np.random.default_rng(1).normal(size=30)
FRAME = pd.DataFrame({"x": X, "y": Y, "site": list("ab") * 15})
SLOPE = X @ Y / (X @ X + 0.04)


def bell(mu, data):
    return -0.5 * (data - mu) ** 2


def test_a_loop_may_move_on_before_the_summary():
    def scaled(value):
        return value / sd

    posteriors, priors, predictives = [], [], []
    for sd in (1, 10):
        model = pk.CustomModel(lambda mu, x: stats.norm.logpdf(scaled(x - mu)) - np.log(sd))  # noqa: B023
        posteriors.append(PRIOR.update(model, 3))
        priors.append(pk.from_logpdf(lambda x: -0.5 * scaled(x) ** 2))
        predictives.append(PRIOR.predictive(model))
    assert_allclose([belief.mean() for belief in posteriors], [75 / 26, 0.6], 1e-9)
    assert_allclose([belief.std() for belief in priors], [1, 10], 1e-9)
    assert_allclose(predictives[0].pdf(1), stats.norm(0, 26**0.5).pdf(1), 1e-9)


@pytest.mark.parametrize("by_partial", [False, True])
def test_arrays_may_be_overwritten_after_the_update(by_partial):
    x, y = X.copy(), Y.copy()
    closure = lambda slope, y: bell(slope * x, y)  # noqa: E731
    partial = functools.partial(lambda slope, y, x: bell(slope * x, y), x=x)
    posterior = PRIOR.update(pk.CustomModel(partial if by_partial else closure), y)
    x *= 3
    y += 1
    assert_allclose(posterior.mode(), SLOPE, 1e-8)


def test_a_dict_of_settings_may_change_after_the_update():
    settings = {"sd": 1}
    posterior = PRIOR.update(pk.CustomModel(lambda mu, x: bell(mu, x) / settings["sd"] ** 2), 3)
    settings["sd"] = 10
    assert_allclose(posterior.hdi(0.9), [stats.norm(75 / 26, 5 / 26**0.5).interval(0.9)], 1e-8)


@pytest.mark.parametrize(
    "terms",
    [lambda z: -0.5 * z**2, lambda z: np.where(abs(z) < 1, 0, -np.inf)],
    ids=["bell", "window"],
)
def test_a_change_that_cannot_be_ignored_is_named(terms):
    settings = types.SimpleNamespace(width=1)
    posterior = PRIOR.update(pk.CustomModel(lambda mu, x: terms((x - mu) / settings.width)), 3)
    prior = pk.from_logpdf(lambda x: terms(x / settings.width))
    settings.width = 2
    for ask in (lambda: posterior.update(pk.NormalMean(sd=9), 3), prior.std):
        with pytest.raises(pk.ChangedFunctionError, match="has been changed"):
            ask()


@pytest.mark.parametrize(
    "ask",
    [
        lambda noisy: PRIOR.update(pk.CustomModel(lambda mu, x: bell(noisy(mu), x)), 1),
        lambda noisy: pk.Discrete([1, 2]).update(pk.CustomModel(lambda mu, x: noisy(mu)), 1),
        lambda noisy: PRIOR.expect(noisy),
        lambda noisy: pk.PoissonCount(3).expect(noisy),
        lambda noisy: PRIOR.bayes_action(lambda action, theta: noisy(action - theta) ** 2),
        lambda noisy: pk.risk(noisy, pk.NormalMean(sd=1), 0),
        lambda noisy: pk.risk(noisy, pk.Binomial(n=10), 0.3),
    ],
)
def test_a_random_function_is_refused(ask):
    rng = np.random.default_rng(0)
    with pytest.raises(pk.ChangedFunctionError, match="random numbers"):
        ask(lambda x: x + 0.01 * rng.normal())


@pytest.mark.parametrize("count", range(3, 12))
@pytest.mark.parametrize(
    "function",
    [
        lambda top, x: np.where(abs(x - top) <= 1, 0, -np.inf),
        lambda top, x: np.where(np.all(x <= top), -np.log(top), -np.inf),
        lambda top, x: np.where(np.all(x <= top), -np.log(top) + 0 * x, -np.inf),
        lambda top, x: -np.sum((x - top) ** 2) / top,
    ],
)
def test_as_many_values_as_observations(function, count):
    values = np.arange(1.0, count + 1)
    for size in (count, count - 2, 2):
        data = np.resize([2.0, 3, 3], size)
        weights = np.exp([np.sum(function(value, data)) for value in values])
        posterior = pk.Discrete(values).update(pk.CustomModel(function), data)
        assert_allclose(posterior.pmf(values), weights / weights.sum(), 1e-12)


Pair = collections.namedtuple("Pair", "x y")


@pytest.mark.parametrize(
    ("data", "columns"),
    [
        (FRAME, lambda d: (d.x, d.y)),
        (FRAME[["x", "y"]].to_records(), lambda d: (d["x"], d["y"])),
        ({"x": FRAME.x, "y": FRAME.y.sort_values()}, lambda d: (d["x"], d["y"])),
        ({"row": range(30), "y": Y}, lambda d: (X[d["row"]], d["y"])),
        ((FRAME.x, FRAME.y.sort_values()), tuple),
        ((X / 2, Y, 2), lambda d: (d[0] * d[2], d[1])),
        (Pair(X, Y), lambda d: (d.x, d.y)),
    ],
)
def test_data_with_several_columns(data, columns):
    model = pk.CustomModel(lambda slope, d: bell(slope * columns(d)[0], columns(d)[1]))
    posterior = PRIOR.update(model, data)
    assert_allclose(posterior.mean(), SLOPE, 1e-9)
    assert posterior.derivation.observations == 30


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (FRAME.assign(y=np.nan), "'y' in the data has missing"),
        ({"x": X, "y": [None] * 30}, "'y'"),
        ((FRAME.x, FRAME.y[1:]), "labels"),
        ({}, "empty"),
    ],
)
def test_columns_that_cannot_be_used(data, cause):
    with pytest.raises(pk.DataError, match=cause):
        PRIOR.update(pk.CustomModel(bell), data)


def chained(model, batches, prior=PRIOR):
    return functools.reduce(lambda belief, data: belief.update(model, data), batches, prior)


def test_a_long_chain_calls_the_function_a_few_times_for_each_update():
    data, calls = np.random.default_rng(0).normal(2, 1, 1000), []
    model = pk.CustomModel(lambda mu, x: calls.append(0) or bell(mu, x))
    assert_allclose(chained(model, data).mean(), data.sum() / 1000.04, 1e-9)
    assert len(data) < len(calls) < 12 * len(data)
    copy = pickle.loads(pickle.dumps(chained(pk.CustomModel(bell), data)))
    assert_allclose(copy.std(), 1000.04**-0.5, 1e-8)


def test_a_chain_is_pooled_only_where_that_is_right():
    groups = Y.reshape(6, 5)
    of_the_mean = pk.CustomModel(lambda mu, y: bell(mu, y.mean()))
    assert_allclose(chained(of_the_mean, groups).mean(), groups.mean(axis=1).sum() / 6.04, 1e-9)
    pairs = pk.CustomModel(lambda slope, pair: bell(slope * pair[0], pair[1]))
    assert_allclose(chained(pairs, zip(X, Y, strict=True)).mean(), SLOPE, 1e-9)
    posterior, model = PRIOR, pk.CustomModel(lambda slope, y: bell(slope * x, y))
    for x, y in zip(X.reshape(6, 5), groups, strict=True):  # noqa: B007
        posterior = posterior.update(model, y)
    assert_allclose(posterior.mean(), SLOPE, 1e-9)


def test_a_penalty_in_the_likelihood_counts_once_for_each_update():
    # It is zero where the early posteriors lie, so only the last shows that pooling is wrong.
    model = pk.CustomModel(lambda mu, x: bell(mu, x).sum() - 0.5 * max(mu - 6, 0) ** 2)
    posterior = chained(model, [0.0, 0.0] + [50.0] * 8)
    assert_allclose(posterior.mean(), (400 + 60) / 20.04, 1e-9)


def test_a_change_during_one_update_of_a_chain_is_named():
    settings = types.SimpleNamespace(width=1)
    model = pk.CustomModel(lambda mu, x: bell(mu, x) / settings.width**2)
    posterior = PRIOR
    for step, y in enumerate(Y):
        settings.width = 2 if step == 10 else 1
        posterior = posterior.update(model, y)
    with pytest.raises(pk.ChangedFunctionError, match="has been changed"):
        posterior.mean()


def test_impossible_data_late_in_a_chain_is_refused_at_once():
    window = pk.CustomModel(lambda mu, x: np.where(abs(x - mu) < 1, 0, -np.inf))
    posterior = chained(window, [0.1, 0.5, -0.2, 0.7, 0.3])
    assert_allclose(posterior.interval(1 - 1e-12), [-0.3, 0.8], 1e-9)
    with pytest.raises(pk.DataError, match="impossible"):
        posterior.update(window, 2.5)
