"""Priors on a regression's coefficients. Right answers come from scipy and the plain grids."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit import cases
from priorkit.errors import GraderError
from priorkit.teaching.judging import codec
from priorkit.teaching.judging.case_studies.analysis import Analysis, Expressions
from priorkit.teaching.judging.case_studies.key import CaseKey
from priorkit.teaching.verify.case_studies import mistaken, solved, verdict_on
from priorkit_regression.case_studies import cold_snap, drop_test
from tests.case_studies.second_solutions import SOLUTIONS

BOX = pk.Independent([pk.Uniform(-3, 3), pk.Uniform(-1, 1)])


def value(prior, quantity):
    return Analysis(prior, Expressions({"x": 5})).values(quantity)[0]


def marked(study, **changes):
    """The second solution, with some of its answers changed by a function of the case."""
    key = CaseKey.of(study)
    case = solved(key, key.variants[0], SOLUTIONS[study.name])
    for name, change in changes.items():
        setattr(case, name, change(case))
    return verdict_on(key, key.variants[0], case)


@pytest.mark.parametrize(
    ("prior", "weights", "law"),
    [
        (BOX, "[0, -x]", stats.uniform(-5, 10)),
        (BOX, "[1, x]", stats.trapezoid(3 / 8, 5 / 8, -8, 16)),
        (pk.MultivariateNormal([1, 0], cov=[[4, 1], [1, 1]]), "[1, x]", stats.norm(1, 39**0.5)),
        (pk.Independent([pk.Normal(1, sd=1)] * 3), "[1, 2, -2]", stats.norm(1, 3)),
    ],
)
def test_a_weighted_sum_has_its_own_distribution(prior, weights, law):
    plain, chance = (cases.Linear("it", weights, then) for then in ("", "expit"))
    assert value(prior, cases.Chance(above=3, of=plain)) == approx(law.sf(3))
    assert value(prior, cases.Chance(at_most=0.9, of=chance)) == approx(law.cdf(special.logit(0.9)))


@pytest.mark.parametrize("of", [None, cases.Linear("it", "[1, 0, 0]")])
def test_an_author_is_told_of_a_quantity_that_does_not_fit_the_parameters(of):
    with pytest.raises(GraderError, match="several parameters"):
        value(BOX, cases.Mean(of=of))


def test_a_released_key_carries_the_weights():
    demands = CaseKey.of(drop_test).demands
    assert codec.loads(codec.dumps(demands)) == demands


def test_a_flat_intercept_costs_only_its_own_demand():
    verdict = marked(drop_test, prior=lambda c: pk.Independent([pk.Flat(), c.prior.parts[1]]))
    assert [group.passed for group in verdict.groups[:5]] == [False, True, True, True, True]
    assert verdict.misconception == "improper_prior"


def test_a_prior_that_finds_higher_drops_safer_misses_the_brief():
    def reversed_slope(case):
        return pk.Independent([pk.Normal(0, sd=1.5), pk.Normal(-4 / case.step, sd=5 / case.step)])

    verdict = marked(drop_test, prior=reversed_slope)
    assert [group.passed for group in verdict.groups[:5]] == [True, False, True, True, True]


def test_a_flat_prior_on_separated_data_gives_no_conclusion():
    verdict = marked(drop_test, prior=lambda c: pk.Flat())
    assert verdict.score == 0
    assert "separate the successes from the failures" in verdict.message


@pytest.mark.parametrize(
    ("prior", "told"),
    [
        (pk.Independent([pk.Normal(0, sd=1)] * 3), "has 2 parameters"),
        ([pk.Normal(0, sd=1)] * 2, "use pk.Independent"),
        (pk.from_logpdf(lambda b: -(b[0] ** 2) - b[1] ** 2, [(-9, 9)] * 2), "pk.Independent"),
    ],
)
def test_a_prior_that_cannot_be_marked_is_told_what_to_be(prior, told):
    verdict = marked(cold_snap, prior=lambda c: prior)
    assert verdict.status == "wrong-shape"
    assert told in verdict.message


def test_a_predictor_that_is_not_centred_costs_once_though_it_spoils_the_predictions():
    key = CaseKey.of(drop_test)
    case = mistaken(drop_test, key, key.variants[0], "heights_not_centred")
    verdict = verdict_on(key, key.variants[0], case)
    assert [group.name for group in verdict.groups if not group.passed] == ["slope"]


def test_a_prediction_from_the_fitted_line_alone_is_diagnosed():
    def plugged_in(case):
        model = pk.LinearRegression(10 - case.temperatures, sd=case.noise, intercept=True)
        line = case.prior.update(model, case.used).mean()
        return stats.norm.sf(case.capacity, np.dot(line, [1, 15]), case.noise)

    assert marked(cold_snap, short=plugged_in).misconception == "estimate_plugged_in"


@pytest.mark.parametrize("variant", range(20))
def test_leaving_out_a_days_own_noise_costs_one_conclusion(variant):
    key = CaseKey.of(cold_snap)
    case = solved(key, key.variants[variant], cold_snap.solution)
    rows = np.column_stack([np.ones(6), 10 - case.temperatures]) / case.noise
    precisions = 1 / case.prior.var()
    covariance = np.linalg.inv(np.diag(precisions) + rows.T @ rows)
    mean = covariance @ (precisions * case.prior.mean() + rows.T @ case.used / case.noise)
    mild, cold = (
        stats.norm(mean @ x, np.sqrt(x @ covariance @ x)) for x in np.array([[1, 0], [1, 15]])
    )
    case.mild, case.short = mild.interval(0.9), cold.sf(case.capacity)
    verdict = verdict_on(key, key.variants[variant], case)
    assert verdict.misconception == "noise_left_out"
    assert [group.name for group in verdict.groups if not group.passed] == ["mild"]


def test_an_author_is_told_of_a_misreading_that_replaces_no_prediction():
    misread = cases.Misreading("odd", "No.", cold_snap.sample, {"pk.Poisson()": "pk.Binomial(2)"})
    with pytest.raises(ValueError, match="which no conclusion predicts"):
        replace(cold_snap, misreadings=[misread])


def test_the_mean_in_place_of_the_median_is_diagnosed():
    def mean(case):
        model = pk.LogisticRegression(case.heights - case.middle, intercept=True)
        return case.prior.update(model, case.broke).mean()[1]

    skewed = pk.Independent([pk.Normal(0, sd=2.5), pk.Exponential(scale=0.15)])
    assert marked(drop_test, prior=lambda c: skewed, slope=mean).misconception == "mean_for_median"


@pytest.mark.filterwarnings("error")
def test_looking_for_a_slip_under_a_prior_with_no_mean_warns_of_nothing():
    def heavy(case):
        slope = pk.Cauchy(0.1 * case.typical, scale=0.04 * case.typical)
        return pk.Independent([case.prior.marginal(0), slope])

    assert marked(cold_snap, prior=heavy, slope=lambda c: -7).status == "wrong-values"


def test_a_tiny_chance_of_a_yes_is_not_taken_for_a_miscount():
    assert marked(drop_test, breaks=lambda c: 0.001).status == "wrong-values"
