import matplotlib.pyplot as plt
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk

TWENTY = pk.Binomial(n=20)
EXTRA = """
import priorkit as pk


def never(model, data):
    raise pk.NotApplicable("it is shy")


def peeks(model, data):
    if data is None:
        raise pk.NotApplicable("it needs data")
    prior = pk.Beta(1 + data[0], 1)
    data[:] = 0
    return prior


@pk.hookimpl
def priorkit_subjective_units():
    builds = {
        "never": never,
        "crashes": lambda model, data: 1 / 0,
        "forgets": lambda model, data: None,
        "peeks": peeks,
        "sceptic": lambda model, data: pk.Beta(1, 9),
    }
    recipes = [pk.Recipe(name, "For a test.", build) for name, build in builds.items()]
    yield pk.Unit(name="extra", title="Extra", introduction="Five recipes.", recipes=recipes)
"""


def test_a_prior_by_name():
    assert pk.prior("jeffreys", TWENTY) == pk.prior("Jeffreys", TWENTY) == pk.Beta(0.5, 0.5)
    with pytest.raises(pk.BayesError, match="Did you mean 'jeffreys'"):
        pk.prior("jefreys", TWENTY)
    with pytest.raises(pk.NotApplicable):
        pk.prior("haldane", pk.NormalMean(sd=1))


def test_every_source_side_by_side():
    table = pk.compare(pk.Binomial(n=[20, 30, 25, 40]), [2, 21, 9, 30])
    assert {row.source for row in table.rows} == {
        "subjective",
        "objective",
        "empirical",
        "convenience",
    }
    assert table.posteriors["jeffreys"] == pk.Beta(62.5, 53.5)
    assert str(table).startswith("62 successes in 115 trials")


def test_an_extra_plugins_recipes_and_their_faults(add_plugin):
    add_plugin("extra", EXTRA)
    table = pk.compare(TWENTY, 7)
    assert table.posteriors["sceptic"] == pk.Beta(8, 22)
    assert table.posteriors["peeks"] == pk.Beta(15, 14)
    assert table.skipped["never"] == "it is shy"
    assert "ZeroDivisionError" in table.skipped["crashes"]
    assert "not a distribution" in table.skipped["forgets"]
    assert "peeks *" in str(table)
    assert "sceptic *" not in str(table)


def test_an_improper_posterior_is_shown_as_such():
    table = pk.compare(TWENTY, 0, ["haldane", "flat"])
    assert [row.problem for row in table.rows] == ["improper posterior", ""]
    assert "improper posterior" in str(table)
    assert "improper posterior" in [
        text.get_text() for text in table.plot(Figure().subplots()).texts
    ]


def test_your_own_priors_join_the_rest():
    table = pk.compare(
        TWENTY, 7, {"mine": stats.beta(10, 10), "flat": pk.Beta(3, 3), "far": pk.Normal(9, sd=1)}
    )
    rows = {row.name: row for row in table.rows}
    assert (rows["mine"].posterior, rows["flat (2)"].posterior) == (
        pk.Beta(17, 23),
        pk.Beta(10, 16),
    )
    assert_allclose(rows["flat"].log_marginal, stats.betabinom(20, 1, 1).logpmf(7))
    assert "outside (0, 1)" in rows["far"].problem


def test_bad_data_is_an_error_and_not_an_empty_table():
    with pytest.raises(pk.DataError, match="21 successes in 20 trials"):
        pk.compare(TWENTY, 21)


def test_labels_stay_text():
    table = pk.compare(TWENTY, 7, {"flat": "flat", r"<script>$\bad{$": pk.Beta(2, 2)})
    assert "<script>" not in table._repr_html_()
    assert "&lt;script&gt;" in table._repr_html_()
    table.plot(Figure().subplots()).figure.draw_without_rendering()


def test_close_posteriors_get_enough_digits():
    table = str(pk.compare(pk.Binomial(n=350_757), 178_079, ["flat", pk.Beta(100, 0.1)]))
    assert "0.507699" in table
    assert "0.507839" in table


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (TWENTY, 7),
        (pk.NormalMean(sd=1), 50),
        (pk.Poisson(), [0, 0]),
        (pk.UniformUpper(), [1, 2.5]),
        (pk.Multinomial(), [5, 0, 2]),
        (pk.NormalMeanPrecision(), [1, 2, 4, 7]),
    ],
)
def test_the_figure_has_a_row_for_each_prior(model, data):
    table = pk.compare(model, data)
    assert not [why for why in table.skipped.values() if "recipe failed" in why]
    figure = table.plot().figure
    written = [text.get_text().removesuffix(" *") for text in figure.axes[0].texts]
    plt.close(figure)
    assert {row.name for row in table.rows} <= set(written)
