import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
import priorkit_convenience as pc
import priorkit_empirical as pe

BETA, COIN = pk.Beta(2, 8), pk.Binomial(n=20)
NUMBERS = ["mean", "sd", "low", "median", "high"]


def numbers(law, mass=0.95):
    low, high = law.interval(mass)
    return approx([law.mean(), law.std(), low, law.median(), high])


def test_a_comparison_has_a_row_for_each_prior_with_unrounded_numbers():
    frame = pk.compare(COIN, 0, {"mine": BETA, "Haldane's": pk.Beta(0, 0)}).to_frame(0.9)
    assert frame.loc["mine", NUMBERS].tolist() == numbers(stats.beta(2, 28), 0.9)
    assert frame.loc["mine", "log_marginal"] == approx(stats.betabinom(20, 2, 8).logpmf(0))
    assert frame.loc["Haldane's", "problem"] == "improper posterior"
    assert frame["mean"].dtype == float


def test_several_parameters_go_by_their_labels():
    prior = pk.Dirichlet(pd.Series({"red": 2, "blue": 8}))
    assert prior.to_frame().loc["red"].tolist() == numbers(stats.beta(2, 8))
    frame = pk.compare(
        pk.Multinomial(), pd.Series({"red": 1, "blue": 0}), {"mine": prior}
    ).to_frame()
    assert frame.loc[("mine", "red"), "mean"] == approx(3 / 11)


def test_arrays_mixtures_and_points():
    many = pk.Beta(pd.Series({"north": 2, "south": 5}), 8)
    assert many.to_frame().loc["south"].tolist() == numbers(stats.beta(5, 8))
    assert many.truncate(0, 0.5).to_frame().index.tolist() == ["north", "south"]
    assert pk.Beta([[1], [2]], [3, 8]).to_frame().loc[(1, 1)].tolist() == numbers(stats.beta(2, 8))
    parts = pk.Mixture([BETA, pk.Cauchy(scale=1)], [0.9, 0.1]).to_frame()
    assert parts["weight"].tolist() == approx([0.9, 0.1])
    assert np.isnan(parts.loc[1, "mean"])
    assert pk.Discrete([3, 1], [0.2, 0.8]).to_frame()["probability"].to_dict() == approx(
        {1: 0.8, 3: 0.2}
    )


def test_other_results():
    risk = pk.simulate_risk(BETA, COIN, [0.2, 0.5], draws=200)
    assert risk.to_frame().loc[0.5].tolist() == [risk.risk[1], risk.standard_error[1]]
    assert pc.solve_max_entropy((0, np.inf), mean=4).to_frame()["multiplier"].item() == approx(
        -0.25
    )
    conflict, bounds = pc.conflict(BETA, COIN, 15), pc.sensitivity(BETA, COIN, 15)
    assert conflict.to_frame()["p_value"].item() == conflict.p_value
    assert bounds.to_frame()["estimate"].item() == approx(17 / 30)


def test_groups_keep_labels_of_two_levels_or_that_repeat():
    for labels in (pd.MultiIndex.from_product([["a", "b"], [1, 2]]), pd.Index(list("aabc"))):
        fit = pe.empirical_bayes(COIN, pd.Series([2, 11, 7, 16], index=labels))
        pd.testing.assert_series_equal(
            fit.to_frame()["mean"], pd.Series(fit.means, labels, name="mean")
        )


def test_without_pandas_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        BETA.to_frame()
