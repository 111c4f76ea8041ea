"""Maximum marginal likelihood."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk
from priorkit_empirical import (
    UnidentifiedError,
    eight_schools,
    empirical_bayes,
    hierarchical_bayes,
    simulated_flippers,
)
from tests.empirical import oracles

SUCCESSES, TRIALS = np.array([2, 11, 7, 30, 4]), np.array([20, 25, 30, 50, 10])


@pytest.mark.parametrize(
    ("alpha", "beta", "most_trials"),
    [(0.2, 0.3, 10), (3, 9, 60), (2e5, 3e5, 10**9), (4, 4e6, 10**8), (5e4, 2, 10**6)],
)
def test_the_beta_fit_is_the_maximum(alpha, beta, most_trials):
    rng = np.random.default_rng(0)
    trials = rng.integers(most_trials // 5, most_trials, 10)
    successes = rng.binomial(trials, rng.beta(alpha, beta, 10))
    fit = empirical_bayes(pk.Binomial(n=trials), successes)
    found = [fit.prior.alpha, fit.prior.beta]
    marginal = partial(oracles.beta_binomial_log_marginal, successes, trials)
    best, height = oracles.maximum_near(marginal, found)
    assert_allclose(found, best, rtol=1e-5)
    assert fit.log_marginal == pytest.approx(height, abs=1e-7)
    assert_allclose(fit.means, (best[0] + successes) / (sum(best) + trials), rtol=1e-5)


@pytest.mark.parametrize(("shape", "mean"), [(0.2, 3), (4, 1), (300, 1e5)])
def test_the_gamma_fit_is_the_maximum(shape, mean):
    rng = np.random.default_rng(1)
    exposures = rng.uniform(0.5, 30, 12)
    counts = rng.poisson(exposures * rng.gamma(shape, mean / shape, 12))
    fit = empirical_bayes(pk.Poisson(exposures), counts)
    found = [fit.prior.shape, fit.prior.rate]
    marginal = partial(oracles.gamma_poisson_log_marginal, counts, exposures)
    best, height = oracles.maximum_near(marginal, found)
    assert_allclose(found, best, rtol=1e-5)
    assert fit.log_marginal == pytest.approx(height, abs=1e-7)
    assert_allclose(fit.means, (best[0] + counts) / (best[1] + exposures), rtol=1e-5)


def test_the_normal_fit_is_the_maximum():
    effects, errors = eight_schools()
    fit = empirical_bayes(pk.NormalMean(sd=errors / 3), effects)
    found = [fit.prior.mu, fit.prior.sd]
    marginal = partial(oracles.normal_log_marginal, effects, errors / 3)
    best, height = oracles.maximum_near(marginal, found)
    assert_allclose([*found, fit.log_marginal], [*best, height], rtol=1e-7)


@pytest.mark.parametrize("centre", [None, 0, -3.5])
def test_equal_variances_have_a_closed_form(centre):
    x = np.array([1.0, 2, 4, 7, 11])
    mu = x.mean() if centre is None else centre
    zeta = 4 / np.mean((x - mu) ** 2)
    fit = empirical_bayes(pk.NormalMean(sd=2), x, centre=centre)
    assert_allclose(fit.means, x - zeta * (x - mu), rtol=1e-7)
    expected = stats.norm.interval(0.9, fit.means, 2 * np.sqrt(1 - zeta))
    assert_allclose(fit.intervals(0.9), expected, rtol=1e-6)


@pytest.mark.parametrize("outlier", [24, 34])
def test_the_higher_of_two_peaks_wins(outlier):
    effects, errors = np.array([-0.1, 0.1, 0, outlier, -outlier]), np.array([0.01] * 3 + [8] * 2)
    effects = effects * [1, 1, 1, 1.2, 1.2]
    taus = np.geomspace(1e-3, 100, 4000)
    heights = stats.norm.logpdf(effects, 0, np.hypot(errors, taus[:, None])).sum(axis=1)
    assert np.sum((heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:])) == 2
    fit = empirical_bayes(pk.NormalMean(sd=errors), effects)
    assert fit.prior.sd == pytest.approx(taus[heights.argmax()], rel=3e-3)


@pytest.mark.parametrize("seed", range(40))
def test_48_large_groups_never_stop_short(seed):
    successes, trials = simulated_flippers(seed)
    prior = empirical_bayes(pk.Binomial(n=trials), successes).prior
    nudges = np.array([[1, 1], [1.001, 1.001], [0.999, 0.999], [1.0001, 1], [0.9999, 1]])
    alpha, beta = (nudges * [prior.alpha, prior.beta]).T[:, :, None]
    assert stats.betabinom.logpmf(successes, trials, alpha, beta).sum(axis=1).argmax() == 0


def test_a_known_centre_is_kept():
    fit = empirical_bayes(pk.Binomial(n=TRIALS), SUCCESSES, centre=0.25)
    sizes = np.geomspace(1, 100, 5000)[:, None]
    heights = stats.betabinom.logpmf(SUCCESSES, TRIALS, sizes / 4, 3 * sizes / 4).sum(axis=1)
    assert fit.prior.mean() == pytest.approx(0.25)
    assert fit.prior.alpha == pytest.approx(sizes[heights.argmax(), 0] / 4, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "data", "common"),
    [
        (pk.Binomial(n=10), [5] * 20, 0.5),
        (pk.Binomial(n=[10, 200, 3000]), [3, 61, 899], 0.3),
        (pk.Binomial(n=2), [0, 1, 1, 2], 0.5),  # exactly the binomial variance
        (pk.Binomial(n=10**9), [3 * 10**8] * 5, 0.3),
        (pk.Binomial(n=8), [0, 0, 0], 0),
        (pk.Binomial(n=8), [8, 8, 8], 1),
        (pk.Poisson(), [3, 4, 3, 2], 3),
        (pk.Poisson(), [0, 0], 0),
        (pk.NormalMean(sd=1), [1e8] * 4, 1e8),
        (pk.NormalMean(sd=eight_schools()[1]), eight_schools()[0], 7.685616724956035),
    ],
)
def test_complete_pooling_is_named(model, data, common):
    fit = empirical_bayes(model, data)
    assert fit.status == "complete pooling"
    assert "complete pooling" in repr(fit)
    assert "no width" in str(fit.explain())
    assert_allclose([fit.means, *fit.intervals()], common, rtol=1e-12)
    assert fit.posterior(1).var() == 0
    assert fit.log_marginal == pytest.approx(model.log_likelihood(common, data), abs=1e-8)


@pytest.mark.parametrize("family", [pk.Binomial, pk.Poisson])
def test_rounding_is_not_taken_for_a_difference_between_many_large_groups(family):
    sizes = 10 * np.exp(np.random.default_rng(0).uniform(0, 11, 200_000)).round()
    assert empirical_bayes(family(sizes), (0.3 * sizes).round()).status == "complete pooling"


def test_all_or_nothing_groups_are_not_pooled():
    fit = empirical_bayes(pk.Binomial(n=[4, 6, 3, 0]), [4, 0, 0, 0])
    assert fit.status == "no pooling"
    assert_allclose(fit.means, [1, 0, 0, 1 / 3])
    assert_allclose(fit.intervals(), [[1, 0, 0, 0], [1, 0, 0, 1]])
    assert fit.posterior(0).mean() == 1
    limit = oracles.beta_binomial_log_marginal([4, 0, 0], [4, 6, 3], 1e-9, 2e-9)
    assert fit.log_marginal == pytest.approx(float(limit))


@pytest.mark.parametrize(
    ("model", "data", "cause"),
    [
        (pk.Binomial(n=1), [1, 0, 1, 1, 0], r"alpha \+ beta is not identified.*one trial"),
        (pk.Bernoulli(), [1, 0, 1], r"alpha \+ beta is not identified"),
        (pk.Binomial(n=20), 7, "two groups"),
        (pk.Binomial(n=[20, 0]), [7, 0], "two groups"),
        (pk.Binomial(n=0), [0, 0], "two groups"),
        (pk.Poisson(), 4, "shape is not identified"),
        (pk.NormalMean(sd=1), 2.5, "tau is not identified"),
    ],
)
def test_unidentified_is_named(model, data, cause):
    with pytest.raises(UnidentifiedError, match=cause):
        empirical_bayes(model, data)


@pytest.mark.parametrize("fit", [empirical_bayes, hierarchical_bayes])
@pytest.mark.parametrize(
    ("model", "data", "options", "cause"),
    [
        (pk.Binomial(n=10), [3, 12], {}, "12 successes in 10"),
        (pk.Binomial(n=[5, 6]), [1, 2, 3], {}, "lengths"),
        (pk.Poisson(), [1, np.nan], {}, "NaN"),
        (pk.Poisson(), [], {}, "no groups"),
        (pk.NormalMean(sd=1), [], {}, "no groups"),
        (pk.NormalMean(sd=1e-200), [1, 2, 3], {}, "rescale"),
        (pk.ExponentialRate(), [1, 2], {}, "only for Binomial, Poisson and NormalMean"),
        (pk.Binomial(n=10), [3, 5], {"centre": 1.5}, "centre must be"),
        (pk.Binomial(n=10), [3, 5], {"centre": pk.Normal(0, sd=1)}, "centre must be"),
    ],
)
def test_bad_input_names_its_cause(fit, model, data, options, cause):
    with pytest.raises(pk.BayesError, match=cause):
        fit(model, data, **options)


def test_counts_beyond_rounding_are_refused():
    with pytest.raises(pk.AccuracyError, match="1e12"):
        empirical_bayes(pk.Binomial(n=10**12), [5 * 10**11] * 400)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.floats(-1e7, 1e7), st.floats(-25, 25))
def test_shifting_and_scaling_change_nothing_else(shift, power):
    (effects, errors), scale = eight_schools(), 10.0**power
    for method in (empirical_bayes, hierarchical_bayes):
        plain = method(pk.NormalMean(sd=errors / 2), effects)
        moved = method(pk.NormalMean(sd=scale * errors / 2), scale * (effects + shift))
        assert_allclose(moved.means / scale - shift, plain.means, atol=1e-5)


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_relabelling_and_units_change_nothing_else(seed):
    rng = np.random.default_rng(seed)
    trials = rng.integers(5, 200, 9)
    successes, order = rng.binomial(trials, rng.beta(4, 6, 9)), rng.permutation(9)
    for method in (empirical_bayes, hierarchical_bayes):
        plain = method(pk.Binomial(n=trials), successes).means
        swapped = method(pk.Binomial(n=trials[order]), (trials - successes)[order]).means
        assert_allclose(1 - swapped, plain[order], rtol=1e-6)
        yearly = method(pk.Poisson(trials), successes).means
        assert_allclose(method(pk.Poisson(trials * 365.25), successes).means * 365.25, yearly, 1e-6)


@pytest.mark.parametrize("method", [empirical_bayes, hierarchical_bayes])
def test_a_fit_is_immutable_picklable_and_detached(method):
    data = pd.Series(SUCCESSES, index=list("vwxyz"), dtype=float)
    fit = method(pk.Binomial(n=pd.Series(TRIALS, index=data.index)), data)
    ends = fit.intervals()
    data[:] = 0
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        assert_allclose(each.intervals(), ends)
        assert_allclose(each.posterior(-1).interval(), np.array(ends)[:, -1], rtol=1e-5)
        with pytest.raises(ValueError, match="read-only"):
            each.means[0] = 1
        with pytest.raises(AttributeError):
            each.means = None
    with pytest.raises(pk.BayesError, match="between 0 and 1"):
        fit.intervals(95)


@pytest.mark.parametrize("method", [empirical_bayes, hierarchical_bayes])
def test_the_plot_shows_every_estimate(method):
    from matplotlib.figure import Figure

    fit, ax = method(pk.Binomial(n=TRIALS), SUCCESSES), Figure().subplots()
    assert fit.plot(ax=ax) is ax
    order = np.argsort(SUCCESSES / TRIALS)
    assert_allclose([line.get_ydata() for line in ax.lines], [fit.raw[order], fit.means[order]])


@pytest.mark.parametrize("family", ["binomial", "poisson", "normal"])
def test_many_unequal_groups_are_exact_in_little_memory(family):
    rng, count = np.random.default_rng(2), 100_000
    sizes = np.exp(rng.uniform(0, 13, count))
    if family == "binomial":
        model, population = pk.Binomial(n=sizes.round()), pk.Beta(3, 9)
    elif family == "poisson":
        model, population = pk.Poisson(sizes), pk.Gamma(3, rate=9)
    else:
        model, population = pk.NormalMean(sd=30 / np.sqrt(sizes)), pk.Normal(3, sd=2)
    data = model.sample(population.rvs(count, rng), rng=rng)
    tracemalloc.start()
    plug_in, full = empirical_bayes(model, data), hierarchical_bayes(model, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * count
    first, second = plug_in.prior.parameters.values()
    assert_allclose([first, second], list(population.parameters.values()), rtol=0.03)
    marginal = {
        "binomial": lambda: stats.betabinom.logpmf(data, model.n, first, second),
        "poisson": lambda: stats.nbinom.logpmf(data, first, second / (second + sizes)),
        "normal": lambda: stats.norm.logpdf(data, first, np.hypot(second, model.sd)),
    }[family]()
    assert plug_in.log_marginal == pytest.approx(marginal.sum(), rel=1e-10)
    assert_allclose(full.means, plug_in.means, atol=1e-3 * population.std())


@pytest.mark.parametrize("exposure", [1e-200, 1e200])
def test_exposures_in_absurd_units_are_refused(exposure):
    with pytest.raises(pk.DataError, match="rescale the exposures"):
        empirical_bayes(pk.Poisson(exposure), [1, 20, 3, 40])


def test_a_group_that_does_not_exist_is_named():
    with pytest.raises(IndexError, match="numbered 0 to 3"):
        empirical_bayes(pk.Poisson(), [1, 20, 3, 40]).posterior(4)
