"""Groups with labels, groups with no data or exact data, and frequency tables."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import optimize, stats

import priorkit as pk
from priorkit_empirical import (
    eight_schools,
    empirical_bayes,
    hierarchical_bayes,
    james_stein,
    robbins,
)

FITS = pytest.mark.parametrize("fit", [empirical_bayes, hierarchical_bayes])
TABLE = pd.DataFrame(
    {"k": [2, 11, 7, 30, 4], "n": [20, 25, 30, 50, 10]}, index=["a", "$b_", "c|`", "d", "e"]
)
EFFECTS, ERRORS = 3 * eight_schools()[0], eight_schools()[1]


@FITS
def test_labels_pair_the_groups_and_reach_the_results(fit):
    plain = fit(pk.Binomial(TABLE.n.to_numpy()), TABLE.k.to_numpy())
    found = fit(pk.Binomial(TABLE.n), data := TABLE.k.sort_values())
    assert found.labels == tuple(data.index)
    assert found.raw == approx((data / TABLE.n[data.index]).to_numpy())
    table = pd.DataFrame(found.table()).loc[TABLE.index]
    assert table["mean"].to_numpy() == approx(plain.means)
    assert table["high"].to_numpy() == approx(plain.intervals()[1])
    assert found.posterior("d").mean() == approx(plain.means[3], rel=1e-5)
    assert f"$b_: 0.44 → {plain.means[1]:.4g}" in found.explain()
    ax = found.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["a", "c|`", "e", "$b_", "d"]


def test_a_number_that_is_both_a_label_and_a_position_is_refused():
    table = TABLE.set_axis([1, 2, 3, 4, 50])
    fit = empirical_bayes(pk.Binomial(table.n), table.k)
    with pytest.raises(LookupError, match="label= or position="):
        fit.posterior(1)
    assert fit.posterior(label=1) == fit.posterior(position=0) == fit.posterior(0)
    assert fit.posterior(50) == fit.posterior(-1)
    with pytest.raises(KeyError, match="the labels are 1, 2, 3"):
        fit.posterior("z")


def test_a_shrinkage_rule_keeps_labels():
    assert james_stein(TABLE.k)["d"] == approx(30 * (1 - 3 / 1090))


@FITS
def test_a_group_with_an_infinite_sd_gets_the_prior(fit):
    without = fit(pk.NormalMean(sd=ERRORS), EFFECTS)
    found = fit(pk.NormalMean(sd=[np.inf, *ERRORS]), [1e30, *EFFECTS])
    assert found.means == approx([without.prior.mean(), *without.means], rel=1e-5)
    assert np.array(found.intervals())[:, 0] == approx(without.prior.interval(0.95), rel=1e-4)
    assert np.isnan(found.raw[0])


@pytest.mark.parametrize("exact", [[2], [2, 6]])
def test_a_group_with_an_sd_of_zero_keeps_its_value(exact):
    errors = np.where(np.isin(range(8), exact), 0, ERRORS)

    def log_likelihood(mu, tau):
        spread = np.hypot(errors, tau[..., None])
        return stats.norm.logpdf(EFFECTS, mu[..., None], spread).sum(axis=-1)

    def means(mu, tau):
        return EFFECTS + (mu[..., None] - EFFECTS) * errors**2 / (errors**2 + tau[..., None] ** 2)

    best = optimize.minimize(lambda p: -log_likelihood(*p[:, None])[0], [20, 30], tol=1e-10).x
    fit = empirical_bayes(pk.NormalMean(sd=errors), EFFECTS)
    assert fit.means == approx(means(*best[:, None])[0], rel=1e-5)
    z, tau = np.meshgrid(np.linspace(-9, 9, 181), np.geomspace(1e-6, 1e4, 300))
    mu = EFFECTS[2] + tau * z
    weights = np.exp(log_likelihood(mu, tau)) * tau**2
    full = hierarchical_bayes(pk.NormalMean(sd=errors), EFFECTS)
    assert full.means == approx(np.tensordot(weights, means(mu, tau)) / weights.sum(), rel=1e-5)
    for each in (fit, full):
        assert each.posterior(2) == pk.Discrete([EFFECTS[2]])
        assert np.array(each.intervals())[:, 2].tolist() == [EFFECTS[2]] * 2


def test_robbins_takes_a_frequency_table():
    table = [7840, 1317, 239, 42, 14, 4, 4, 1]
    claims = pd.Series(np.repeat(range(8), table), name="count")
    right = {x: (x + 1) * [*table, 0][x + 1] / table[x] for x in range(8)}
    for given in (claims, dict(enumerate(table)), Counter(claims), claims.value_counts()):
        assert robbins(given) == approx(right)
    assert robbins(claims.value_counts(normalize=True)) == approx(right)
    for unclear in (
        table,
        pd.Series(table),
        [100, 30, 9, 2, 1, 0, 1],
        np.unique(claims, return_counts=True),
        pd.Series([0, 0, 0, 1, 1, 2]).value_counts(),
    ):
        with pytest.raises(pk.DataError, match="frequency table"):
            robbins(unclear)
