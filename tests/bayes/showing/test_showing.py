"""explain() and plot()."""

import re

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk

TEN, UNIT_NORMAL = pk.Binomial(n=10), pk.NormalMean(sd=1)
UPDATES = [
    (pk.Beta(2, 8), TEN, 3, "α = 2 + 3 = 5 and β = 8 + 7 = 15"),
    (pk.Flat(), pk.Binomial(n=350_757), 178_079, "[0.506044, 0.509353]"),
    (pk.Gamma(0.5, rate=0), pk.Poisson(), [3, 0, 2], "shape = 0.5 + 5 = 5.5"),
    (pk.Normal(0, sd=1), UNIT_NORMAL, 4, "0.5 · 0 + 0.5 · 4 = 2"),
    (pk.Cauchy(0, scale=1), UNIT_NORMAL, 5e6, "Route: numerical integration"),
    (pk.Cauchy(0, scale=1e-4), UNIT_NORMAL, 5, "It has 2 peaks"),
    (pk.Gamma(0, rate=0), pk.UniformUpper(), 3, "mean infinite"),
    (pk.Beta(2, 2).truncate(0, 0.5), TEN, 9, "then truncated"),
    (pk.Discrete([0.2, 0.8]), pk.Bernoulli(), 1, "θ = 0.8: weight 0.5"),
    (
        pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1)]),
        TEN,
        10,
        "Beta(400, 400) → Beta(410, 400)",
    ),
    (pk.Mixture([pk.Discrete([0]), pk.Normal(0, sd=2)]), UNIT_NORMAL, 2, "rescaled to 0.31104"),
    (pk.Flat(), pk.CustomModel(lambda mu, x: -abs(x - mu)), [1, 2, 4], "your own function"),
    (pk.Dirichlet([1, 2, 3]), pk.Multinomial(), [5, 0, 2], "[1, 2, 3] + [5, 0, 2]"),
    (
        pk.NormalGamma(0, kappa=1, shape=2, rate=3),
        pk.NormalMeanPrecision(),
        [1, 3],
        "κ = 1 + 2 = 3",
    ),
    (pk.BilateralPareto(1, 2, 2), pk.UniformEndpoints(), [0.4, 3.1], "α = 2 + 2 = 4"),
]


def axes():
    return Figure().subplots()


@pytest.mark.parametrize(("prior", "model", "data", "words"), UPDATES)
def test_explain_uses_the_users_numbers(prior, model, data, words):
    explanation = prior.update(model, data).explain()
    assert words in str(explanation)
    assert not set(str(explanation)) & set("\\$`{")
    for formula in re.findall(r"\$[^$]+\$", explanation._repr_markdown_()):
        MathTextParser("path").parse(formula.replace(r"\ge", r"\geq"))


def test_a_name_stays_text():
    prior = pk.from_logpdf(lambda x: -x * x, name="`<b>$x$\n# title")
    assert "`'<b>$x$ # title`" in prior.explain()._repr_markdown_()


@pytest.mark.parametrize(("prior", "model", "data", "_"), UPDATES[:12])
def test_plot_shows_where_the_mass_is(prior, model, data, _):
    posterior, ax = prior.update(model, data), axes()
    assert posterior.plot(ax) is ax
    labels = [text.get_text().split()[0] for text in ax.get_legend().get_texts()]
    assert labels == ["posterior", "prior", "likelihood"]
    (left, right), (low, high) = ax.get_xlim(), posterior.interval(0.9)
    assert left <= low <= high <= right
    assert right - left < 40 * (high - low)


@pytest.mark.parametrize(("prior", "model", "data", "_"), UPDATES[12:])
def test_plot_of_several_parameters(prior, model, data, _):
    assert prior.update(model, data).plot(axes()).has_data()


def test_overlaid_curves_differ_by_more_than_colour():
    ax = axes()
    for a in (2, 5, 9):
        pk.Beta(a, 3).plot(ax, label=f"a = {a}")
    assert len({line.get_linestyle() for line in ax.lines}) == 3
    x, y = ax.lines[0].get_data()
    assert np.allclose(y, pk.Beta(2, 3).pdf(x))


def test_the_grid_resolves_a_narrow_peak():
    belief = pk.Mixture([pk.Normal(0, sd=100), pk.Normal(50, sd=0.01)])
    x = belief.plot_grid()
    assert belief.pdf(x).max() > 0.99 * belief.pdf(50)


def test_formulas_are_written_as_a_person_would():
    told = pk.Beta(2, 1).update(pk.Binomial(n=10), 10).explain()
    assert "π(θ) ∝ θ." in told
    assert "L(θ) ∝ θ^10." in told
    counts = pk.Gamma(2, rate=1).update(pk.Poisson([1, 3]), [3, 4]).explain()
    assert "the total count, 7, and the total exposure, 4" in counts
    assert "shape = 2 + 1 = 3" in pk.Pareto(2, minimum=1).update(pk.UniformUpper(), 4).explain()
    spread = pk.InverseGamma(2, scale=3).transform("sqrt").update(pk.NormalScale(), [1, -3])
    assert "scale = 3 + 5 = 8" in spread.explain()


def test_the_heavier_point_mass_is_drawn_higher():
    prior = pk.Mixture([pk.Discrete([0], [1]), pk.Normal(0, sd=2)])
    after, before = prior.update(pk.NormalMean(sd=1), 2).plot().texts
    assert after.xy[1] < before.xy[1]


def test_a_posterior_of_several_parameters_is_drawn_with_its_prior():
    for posterior in (
        pk.Dirichlet([1, 2, 3]).update(pk.Multinomial(), [5, 0, 2]),
        pk.NormalGamma(0, kappa=1, shape=2, rate=3).update(pk.NormalMeanPrecision(), [1, 2, 7]),
    ):
        assert posterior.plot().get_legend_handles_labels()[1] == ["posterior", "prior"]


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


def test_a_vanishing_component_is_explained():
    prior = pk.Mixture([pk.Beta(1.05, 1.95), pk.Beta(44, 7.764706)], [0.1, 0.9])
    posterior = prior.update(pk.Binomial(n=30), 12)
    assert_allclose(posterior.weights, [0.99715, 0.00285], atol=1e-5)
    assert (
        "Beta(44, 7.76471) has all but vanished, because the data is 3148.9 times"
        in posterior.explain()
    )


def test_a_comparison_says_how_much_the_prior_matters():
    priors = {"low": pk.Normal(-1, sd=1), "high": stats.norm(1, 1)}
    told = pk.compare(UNIT_NORMAL, 0, {**priors, "flat": "flat"}).explain()
    assert "'low' is Normal(-1, sd=1). The mean has posterior mean -0.500" in told
    assert "by up to 1, where a typical 95% interval is 2.77 wide" in told
