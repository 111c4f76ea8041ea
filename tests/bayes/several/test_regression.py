"""Regression, against textbook formulas, and against the integrator where it has no formula."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import optimize, special, stats

import priorkit as pk
from tests.bayes.several.grids import SAME, gauss, on_grid
from tests.bayes.several.problems import LINE, POSITIVE

RNG = np.random.default_rng(5)
X = pd.DataFrame({"age": RNG.uniform(20, 70, 25), "dose": RNG.normal(size=25)})
Y = 3 + 0.1 * X["age"] - X["dose"] + RNG.normal(size=25)
DESIGN = np.column_stack([np.ones(25), X])
MODEL = pk.LinearRegression(X, intercept=True)
KNOWN_SD = pk.Flat().update(pk.LinearRegression([1, 2, 3], sd=1, intercept=True), [1, 2, 4])


def test_a_flat_prior_gives_the_classical_intervals():
    fit, (squares,) = np.linalg.lstsq(DESIGN, Y)[:2]
    covariance = squares / 22 * np.linalg.inv(DESIGN.T @ DESIGN)
    posterior = pk.Flat().update(MODEL, Y.sample(frac=1, random_state=0))
    assert posterior.names == ("intercept", "age", "dose", "sd")
    lows, highs = stats.t(22, fit, np.sqrt(covariance.diagonal())).interval(0.95)
    assert np.array(posterior.interval())[:, :3] == approx(np.array([lows, highs]), rel=1e-10)
    assert posterior.cov()[:3, :3] == approx(covariance * 22 / 20, rel=1e-9)
    new, row = pd.DataFrame({"dose": [1.0], "age": [40.0]}), np.array([1, 40, 1])
    expected = stats.t(22, row @ fit, np.sqrt(row @ covariance @ row + squares / 22))
    found = posterior.predictive(pk.LinearRegression(new, intercept=True))
    assert found.interval() == approx(expected.interval(0.95), rel=1e-10)


@pytest.mark.parametrize("sd", [None, 2.0])
def test_ridge_with_more_coefficients_than_rows_and_collinear_columns(sd):
    x = RNG.normal(size=(60, 200))
    x[:, 1], y = x[:, 0], RNG.normal(size=60)
    model = pk.LinearRegression(x, sd=sd)
    noise = None if sd else pk.InverseGamma(3, scale=2).transform("sqrt")
    prior, shape = model.ridge_prior(5, sd_prior=noise), np.eye(60) + x @ x.T / 5
    mean = prior.update(model, y).mean()[:200]
    assert mean == approx(np.linalg.solve(x.T @ x + 5 * np.eye(200), x.T @ y), abs=1e-11)
    law = (
        stats.multivariate_normal(cov=4 * shape)
        if sd
        else stats.multivariate_t(shape=shape * 2 / 3, df=6)
    )
    assert prior.log_marginal(model, y) == approx(law.logpdf(y), abs=1e-8)
    with pytest.raises(pk.ImproperError, match="collinear"):
        pk.Flat().update(model, y)


def test_the_g_prior_shrinks_all_but_an_intercept():
    slopes = np.linalg.lstsq(DESIGN, Y)[0][1:] * 4 / 5
    expected = [Y.mean() - X.mean().to_numpy() @ slopes, *slopes]
    assert MODEL.g_prior(4).update(MODEL, Y).mean()[:3] == approx(expected, rel=1e-10)


def test_predictors_far_from_zero_lose_no_digits():
    x, y = np.arange(8.0), np.array([1, 3, 2, 5, 4, 6, 9, 7.0])
    posterior = pk.Flat().update(pk.LinearRegression(x + 1e8, intercept=True), y + 1e8)
    fit = stats.linregress(x, y)
    assert posterior.marginal("x").interval() == approx(
        stats.t(6, fit.slope, fit.stderr).interval(0.95), rel=1e-6
    )


# The second is in such conflict with the data that more noise is another explanation.
@pytest.mark.parametrize("centre", [0, 9])
def test_independent_normals_and_any_prior_for_the_sd(centre):
    means, sds = np.array([centre, 0, 0]), np.array([1, 0.01, 2])
    prior = pk.Independent([*pk.Normal(means, sd=sds), pk.Cauchy(0, scale=2)])
    logs, weights = gauss(-2, 4, 30)
    noises, gap = np.exp(logs), Y.to_numpy() - DESIGN @ means
    covariances = [DESIGN * sds**2 @ DESIGN.T + noise**2 * np.eye(25) for noise in noises]
    weights = weights * noises * stats.halfcauchy(scale=2).pdf(noises)
    weights *= [stats.multivariate_normal(cov=each).pdf(gap) for each in covariances]
    assert prior.log_marginal(MODEL, Y) == approx(np.log(weights.sum()), abs=1e-7)
    gains = np.array([np.linalg.solve(each, DESIGN[:, 0]) for each in covariances])
    given = stats.norm(centre + gains @ gap, np.sqrt(1 - gains @ DESIGN[:, 0]))
    weights /= weights.sum()
    halves = [
        (pk.LinearRegression(X[rows], intercept=True), Y[rows])
        for rows in (X.index < 9, X.index >= 9)
    ]
    for posterior in (prior.update(MODEL, Y), prior.update(*halves[0]).update(*halves[1])):
        assert posterior.mean()[[0, 3]] == approx(
            [weights @ given.mean(), weights @ noises], abs=1e-7
        )
        assert posterior.var()[0] == approx(
            weights @ given.moment(2) - (weights @ given.mean()) ** 2
        )
        assert weights @ given.cdf(posterior.marginal(0).ppf(0.1)) == approx(0.1, abs=1e-7)


def test_other_priors_go_through_the_integrator():
    prior = pk.Independent([pk.Laplace(0, scale=1), pk.Exponential(rate=1)])
    custom = pk.CustomModel(
        lambda t, d: stats.norm.logpdf(d[1], t[0] * d[0], t[1]), [LINE, POSITIVE]
    )
    found = prior.update(pk.LinearRegression(X["dose"]), Y)
    assert found.mean() == approx(prior.update(custom, (X["dose"], Y)).mean(), abs=1e-6)


def test_logistic_regression_does_not_mind_the_units():
    x = np.column_stack([RNG.uniform(20, 70, 300), RNG.lognormal(10, 0.5, 300)])
    y = RNG.random(300) < special.expit(x @ [0.05, 4e-5] - 3)
    raw = pk.Flat().update(pk.LogisticRegression(x, intercept=True), y)
    z = np.column_stack([np.ones(300), stats.zscore(x)])
    scaled = pk.Flat().update(pk.LogisticRegression(z), y)
    assert raw.mean()[1:] * x.std(axis=0) == approx(scaled.mean()[1:], abs=1e-7)
    best = optimize.root(lambda b: (y - special.expit(z @ b)) @ z, np.zeros(3)).x
    assert scaled.mode() == approx(best, abs=1e-6)


@pytest.mark.parametrize(("mean", "sd"), [(0, 30), (-16, 2)])
def test_separated_data_under_a_normal_prior_that_is_wide_or_far_off(mean, sd):
    x, y = np.array([3.0, 4, 5, 6]), np.array([0, 0, 1, 1])

    def log_density(a, b):
        logs = special.log_expit((2 * y - 1) * (a + b[:, None] * x)).sum(axis=1)
        return logs + stats.norm.logpdf(a, mean, sd) + stats.norm.logpdf(b, mean, sd)

    truths, total = on_grid(log_density, [(-400, 400)] * 2, [SAME] * 2, 70)
    prior, model = pk.Normal(mean, sd=sd), pk.LogisticRegression(x, intercept=True)
    posterior = prior.update(model, y)
    assert prior.log_marginal(model, y) == approx(total, abs=1e-6)
    assert posterior.mean() == approx([truths[i][0] for i in (0, 1)], rel=1e-6)
    assert truths[1][2](posterior.interval()[0][1]) == approx(0.025, abs=1e-6)


@pytest.mark.parametrize("far", [6.0, 15.0, -40.0])
def test_a_prediction_far_from_the_data_is_sharper_than_the_posterior(far):
    x, y = np.array([-2.0, -1, 0, 1, 2]), np.array([0, 1, 0, 1, 1])
    a, b = np.meshgrid(np.linspace(-10, 10, 401), np.linspace(-14, 14, 4001))
    mass = stats.norm.pdf(a, 0, 1.5) * stats.norm.pdf(b, 0, 2)
    for each, sign in zip(x, 2 * y - 1, strict=True):
        mass *= special.expit(sign * (a + b * each))
    prior = pk.Independent([pk.Normal(0, sd=1.5), pk.Normal(0, sd=2)])
    posterior = prior.update(pk.LogisticRegression(x, intercept=True), y)
    chance = posterior.predictive(pk.LogisticRegression([far], intercept=True)).pmf(1)
    assert chance == approx(np.average(special.expit(a + b * far), weights=mass), rel=1e-6)


def test_separation_needs_a_prior():
    model, y = pk.LogisticRegression([0, 0, 0, 1, 1, 1], intercept=True), [0, 1, 0, 1, 1, 1]
    with pytest.raises(pk.ImproperError, match="separate"):
        pk.Flat().update(model, y)
    table = pk.compare(model, y, ["flat", "jeffreys", pk.Normal(0, sd=2.5)])
    assert list(table.posteriors) == ["jeffreys", "Normal(0, sd=2.5)"]
    # With two groups, Jeffreys' prior is Beta(1/2, 1/2) for the chance in each.
    chances = table.posteriors["jeffreys"].predictive(pk.LogisticRegression([0, 1], intercept=True))
    assert chances.mean() == approx([1.5 / 4, 3.5 / 4], abs=1e-6)


def test_curves_show_what_a_wide_prior_says_of_a_chance():
    curves = pk.LogisticRegression([-1, 1]).curves(pk.Normal(0, sd=10), draws=20_000)
    assert curves.extreme_share == approx(2 * stats.norm(0, 10).sf(special.logit(0.99)), abs=0.01)
    lines = MODEL.curves(pk.Normal(0, sd=1), along="dose", draws=20_000).to_frame()
    spread = np.sqrt(1 + X["age"].mean() ** 2 + X["dose"].max() ** 2)
    assert lines["high"].iloc[-1] == approx(stats.norm(0, spread).ppf(0.95), rel=0.03)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pk.LinearRegression(X.assign(sex="f")), "column 'sex' of X must be numbers"),
        (lambda: pk.LinearRegression(X.assign(dose=np.nan)), "row 0 of column 'dose'"),
        (lambda: pk.Flat().update(MODEL, Y.to_numpy()[:5]), "X has 25 values"),
        (lambda: pk.Independent({"a": pk.Flat()}).update(MODEL, Y), "4 parameters"),
        (lambda: pk.Laplace(0, scale=1).update(MODEL, Y), "to_pymc"),
        (lambda: pk.Flat().update(pk.LogisticRegression([1, 2]), [0, 2]), "more successes"),
        (
            lambda: pk.Flat().update(pk.LinearRegression([1, 2, 3]), [2, 4, 6]),
            "fit the data exactly",
        ),
        (
            lambda: pk.Independent([pk.Normal(0, sd=1), pk.Exponential(rate=1)]).update(
                pk.LinearRegression([1, 2, 3]), [2, 4, 6]
            ),
            "sd from 0. It takes more data, or a prior with less mass there",
        ),
        (lambda: KNOWN_SD.predictive(pk.LinearRegression([2.0])), "the model's are"),
        (lambda: MODEL.curves(pk.Flat()), "no curves can be drawn"),
        (lambda: pk.MultivariateNormal([0, 0], cov=[[1, 2], [2, 1]]), "positive definite"),
    ],
)
def test_bad_input_is_refused_by_name(call, words):
    with pytest.raises(pk.BayesError, match=words):
        call()


def test_a_dict_of_columns_is_a_table():
    columns = {name: X[name].to_numpy() for name in X}
    model = pk.LinearRegression(columns, intercept=True)
    assert model.names == MODEL.names == ("intercept", "age", "dose", "sd")
    fit, new = pk.Flat().update(model, Y), {"dose": 1, "age": 40}
    expected = np.linalg.lstsq(DESIGN, Y)[0] @ [1, 40, 1]
    assert fit.predictive(pk.LinearRegression(new, intercept=True)).mean() == approx(expected)


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"a": [1, 2], "b": [1]}, "one length"),
        ({"a": [[1, 2], [3, 4]]}, "flat columns"),
        ({}, "flat columns"),
        ({"a": ["low", "high"]}, "column 'a'"),
        (dict(X), "DataFrame"),
    ],
)
def test_a_dict_that_is_no_table_is_refused(columns, words):
    with pytest.raises(pk.DataError, match=words):
        pk.LogisticRegression(columns)


@pytest.mark.parametrize(
    "slopes",
    [
        [pk.Normal(0.1, sd=0.2), stats.norm(0, 3)],
        {"dose": pk.Normal(0, sd=3), "age": pk.Normal(0.1, sd=0.2)},
        pk.Normal([0.1, 0], sd=[0.2, 3]),
    ],
)
def test_a_centred_prior_is_an_independent_one_for_centred_columns(slopes):
    height, noise = pk.Normal(5, sd=0.5), pk.HalfNormal(scale=2)
    prior = MODEL.centred_prior(height, slopes, sd_prior=noise)
    centred = pk.LinearRegression(X - X.mean(), intercept=True)
    plain = pk.Independent([height, pk.Normal(0.1, sd=0.2), pk.Normal(0, sd=3), noise])
    assert prior.log_marginal(MODEL, Y) == approx(plain.log_marginal(centred, Y), rel=1e-9)
    found, expected = prior.update(MODEL, Y).mean(), plain.update(centred, Y).mean()
    assert found[1:] == approx(expected[1:], rel=1e-8)
    assert found[0] + X.mean() @ found[1:3] == approx(expected[0], rel=1e-8)


@pytest.mark.parametrize(
    ("model", "slopes", "options", "words"),
    [
        (MODEL, pk.Cauchy(0, scale=1), {}, "must be a Normal"),
        (MODEL, [pk.Normal(0, sd=1)], {}, "2 columns, but slopes has 1"),
        (MODEL, dict.fromkeys(["age", "sex"], pk.Normal(0, sd=1)), {}, "do not match"),
        (MODEL, {"age": pk.Normal(0, sd=1)}, {}, "only X has 'dose'"),
        (MODEL, 2.5, {}, "slopes must be a distribution such as pk.Normal"),
        (pk.LinearRegression(X), pk.Normal(0, sd=1), {}, "intercept=True"),
        (
            pk.LinearRegression(X, sd=1, intercept=True),
            pk.Normal(0, sd=1),
            {"sd_prior": pk.Exponential(rate=1)},
            "the sd is known",
        ),
    ],
)
def test_a_centred_prior_that_does_not_fit_the_model_is_refused(model, slopes, options, words):
    with pytest.raises(pk.BayesError, match=words):
        model.centred_prior(pk.Normal(0, sd=1), slopes, **options)


def test_curves_draw_the_data_as_shares_of_their_trials():
    model = pk.LogisticRegression([1, 2, 3], n=[4, 0, 5], intercept=True)
    ax = model.curves(pk.Normal(0, sd=1), data=[1, 0, 5]).plot(Figure().subplots())
    assert ax.collections[-1].get_offsets().tolist() == [[1, 0.25], [3, 1]]


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (4, 4), (5, 9), (20, 60)])
@pytest.mark.parametrize("noise", [pk.Exponential(rate=0.7), pk.HalfNormal(scale=2)], ids=repr)
def test_a_proper_prior_copes_with_coefficients_that_can_fit_exactly(rows, columns, noise):
    rng = np.random.default_rng(rows)
    x, y = rng.normal(size=(rows, columns)), 2 * rng.normal(size=rows)
    model, prior = pk.LinearRegression(x), pk.Independent([pk.Normal(0, sd=1)] * columns + [noise])
    nodes, weights = special.roots_legendre(200)
    sds = 20 * (nodes + 1)
    covariances = x @ x.T + sds[:, None, None] ** 2 * np.eye(rows)
    logs = [stats.multivariate_normal(cov=each).logpdf(y) for each in covariances]
    logs += noise.logpdf(sds) + np.log(20 * weights)
    given_sd = np.column_stack([np.linalg.solve(covariances, y) @ x, sds])
    assert prior.log_marginal(model, y) == approx(special.logsumexp(logs), abs=1e-7)
    assert prior.update(model, y).mean() == approx(special.softmax(logs) @ given_sd, abs=1e-7)
    # With a row to spare the same exact fit is a real spike, and 1 / sd has one in any case.
    with pytest.raises(pk.ImproperError):
        prior.update(pk.LinearRegression(np.vstack([x, x])), np.append(y, y))
    with pytest.raises(pk.ImproperError):
        pk.Normal(0, sd=1).update(model, y)
