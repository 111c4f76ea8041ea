import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_convenience import DirichletProcess, bayesian_bootstrap, newcomb

GUESS = pk.Normal(0, sd=1)
DATA = [1.2, -0.4, 1.2, 3.0, 0.1]


def median_of(atoms, weights):
    return atoms[np.searchsorted(weights.cumsum(), 0.5)]


def test_the_posterior_pools_the_guess_and_the_data_in_one_step_or_two():
    posterior = DirichletProcess(4, GUESS).update(DATA[:2]).update(DATA[2:])
    assert posterior.cdf_at(0) == pk.Beta(3, 6)
    assert posterior.mean_cdf([0, 1.2]) == approx([3 / 9, (4 * stats.norm.cdf(1.2) + 4) / 9])


def test_the_bootstrap_median_is_binomial_over_the_order_statistics():
    median = DirichletProcess(0).update(np.arange(9.0)).quantile()
    assert median.cdf(np.arange(-1, 10)) == approx(stats.binom(8, 0.5).cdf(np.arange(-1, 10)))
    assert (median.median(), median.interval(0.9)) == (4, (2, 6))


@pytest.mark.parametrize(("concentration", "data"), [(0.01, []), (3, []), (3, DATA), (0, DATA)])
def test_draws_agree_with_the_exact_laws(concentration, data):
    process = DirichletProcess(concentration, GUESS).update(data)
    medians, t = process.simulate(median_of, draws=2000, rng=1), np.array([-0.5, 0.1, 0.7, 1.2])
    assert np.mean(medians <= t[:, None], axis=1) == approx(process.quantile().cdf(t), abs=0.04)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.sampled_from([0, 0.5, 7, 1e4]),
    st.lists(st.integers(-3, 3), min_size=1, max_size=9),
    st.floats(0.05, 0.95),
    st.floats(0.01, 0.99),
)
def test_ppf_is_the_first_point_at_which_cdf_reaches_q(concentration, data, level, q):
    quantile = DirichletProcess(concentration, GUESS).update(data).quantile(level)
    t = quantile.ppf(q)
    assert quantile.cdf(t - 1e-6) <= q + 1e-9 <= quantile.cdf(t) + 2e-9


def test_a_large_sample_gives_the_sample_medians_variance():
    low, high = (
        DirichletProcess(1, GUESS)
        .update(GUESS.ppf(np.arange(0.5, 1e4) / 1e4))
        .quantile()
        .interval()
    )
    variance_at_100 = ((high - low) / 2 / 1.959964) ** 2 * 100
    assert variance_at_100 == approx(0.015707963267948967, rel=0.02)


def test_the_bootstrap_mean_has_its_known_moments():
    x = newcomb()
    for statistic in (None, np.dot):
        means = bayesian_bootstrap(x, statistic, draws=8000, rng=2)
        assert means.shape == (8000,)
        assert means.mean() == approx(x.mean(), abs=0.06)
        assert means.var() == approx(x.var() / 67, rel=0.1)


def test_the_bootstrap_keeps_rows_together():
    table = np.column_stack([DATA, np.multiply(DATA, 2)])
    means = bayesian_bootstrap(table, draws=5, rng=0)
    assert means[:, 1] == approx(2 * means[:, 0])


def test_boundary_cases_are_named():
    assert DirichletProcess(0).update(DATA).cdf_at(math.inf).mean() == 1
    for ask in (lambda p: p.mean_cdf(0), lambda p: p.quantile().cdf(0), lambda p: p.draw()):
        with pytest.raises(pk.ImproperError):
            ask(DirichletProcess(0, GUESS))
    with pytest.raises(pk.BayesError, match="needs a guess"):
        DirichletProcess(1)
    with pytest.raises(pk.BayesError, match="at most"):
        DirichletProcess(1e9, GUESS).draw()
    with pytest.raises(pk.DataError, match="nan"):
        DirichletProcess(0).update([1, np.nan])
    with pytest.raises(pk.DataError, match="no data"):
        bayesian_bootstrap([])


def test_a_statistic_that_takes_no_weights_is_explained():
    with pytest.raises(pk.BayesError, match="values, weights"):
        bayesian_bootstrap([1, 2, 4], np.mean)
    with pytest.raises(pk.BayesError, match="values, weights"):
        DirichletProcess(0).update([1, 2, 4]).simulate(np.median)
