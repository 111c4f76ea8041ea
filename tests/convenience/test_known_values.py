"""The lesson's conjugate pairs, conflicts and risks, against values computed to high precision."""

import numpy as np
import pytest
from pytest import approx

import priorkit as pk
from priorkit_convenience import conflict

STANDARD, CAUCHY, ONE_SD = pk.Normal(0, sd=1), pk.Cauchy(0, scale=1), pk.NormalMean(sd=1)
FIVE = np.array([1.0, 2, 4, 7, 11])


def test_normal_mean():
    posterior = pk.Normal(1, sd=2).update(pk.NormalMean(sd=3), FIVE - 2)
    expected = (2.3793103448275863, 1.2413793103448276)
    assert (posterior.mean(), posterior.var()) == approx(expected, rel=1e-10)


@pytest.mark.parametrize("shift", [0, 1e8])
def test_normal_gamma_wherever_the_data_lie(shift):
    prior = pk.NormalGamma(shift, kappa=1, shape=2, rate=3)
    post = prior.update(pk.NormalMeanPrecision(), FIVE + shift)
    assert post.mu == approx(shift + 25 / 6, rel=1e-14)
    assert (post.kappa, post.shape, post.rate) == approx((6, 4.5, 557 / 12), rel=1e-10)


@pytest.mark.parametrize(
    ("prior", "model", "data", "mean", "log_marginal"),
    [
        (pk.Gamma(2, rate=0.5), pk.Poisson(), [3, 0, 2, 5], 8 / 3, -9.205313669131339),
        (pk.Beta(2, 8), pk.NegativeBinomial(3), 12, 0.2, -3.479265755031974),
        (
            pk.BilateralPareto(1, 2, 2),
            pk.UniformEndpoints(),
            [0.4, 1.7, 3.1, 2.2],
            [-0.14, 3.64],
            -7.905420787117014,
        ),
    ],
)
def test_means_and_marginal_likelihoods(prior, model, data, mean, log_marginal):
    assert prior.update(model, data).mean() == approx(mean, rel=1e-10)
    assert prior.log_marginal(model, data) == approx(log_marginal, rel=1e-10)


def test_dirichlet_and_bilateral_pareto():
    shares = pk.Dirichlet([1, 2, 3]).update(pk.Multinomial(), [5, 0, 2]).mean()
    assert shares == approx(np.array([6, 2, 5]) / 13, rel=1e-10)
    ends = pk.BilateralPareto(1, 2, 2).update(pk.UniformEndpoints(), [0.4, 1.7, 3.1, 2.2])
    assert (ends.r1, ends.r2, ends.alpha, ends.var()[1]) == approx((0.4, 3.1, 6, 0.4374), rel=1e-10)


def test_normal_conflicts():
    posterior = STANDARD.update(ONE_SD, 4)
    assert (posterior.mean(), posterior.var()) == approx((2, 0.5), rel=1e-10)
    assert conflict(STANDARD, ONE_SD, 4).p_value == approx(0.004677734981047266, rel=1e-10)
    assert STANDARD.update(ONE_SD, 1000).mean() == approx(500, rel=1e-10)
    assert STANDARD.log_marginal(ONE_SD, 1000) == approx(-250001.26551212347, rel=1e-10)
    assert conflict(STANDARD, ONE_SD, 1000).log_p_value == approx(-250006.78697504132, rel=1e-10)


@pytest.mark.parametrize(
    ("x", "mean", "marginal"),
    [
        (0.5, 0.2661761233906986, 0.19676985987547646),
        (1, 0.5542020809132635, 0.16579566268916646),
        (2, 1.2821951026935283, 0.09071519942627543),
        (4, 3.4350615552293466, 0.022813635258707093),
        (10, 9.79583381387673, 0.0032487348597690954),
        (50, 49.95996794871812, 0.00012742593603115606),
    ],
)
def test_a_cauchy_prior(x, mean, marginal):
    assert CAUCHY.update(ONE_SD, x).mean() == approx(mean, rel=1e-8)
    assert np.exp(CAUCHY.log_marginal(ONE_SD, x)) == approx(marginal, rel=1e-8)


def test_a_cauchy_prior_far_out_or_very_narrow():
    assert CAUCHY.update(ONE_SD, 20).mean() == approx(19.899495, abs=5e-7)
    assert 1000 - CAUCHY.update(ONE_SD, 1000).mean() == approx(0.002000004000016, rel=1e-6)
    assert CAUCHY.log_marginal(ONE_SD, 1000) == approx(-14.960238443809674, rel=1e-6)
    narrow = pk.Cauchy(0, scale=1e-4)
    assert narrow.update(ONE_SD, 5).mean() == approx(2.251517064820298, rel=1e-6)


def test_risks():
    mu = [0, 1, 2, 4, 10]
    assert pk.risk(STANDARD, ONE_SD, mu) == approx([0.25, 0.5, 1.25, 4.25, 25.25], rel=1e-10)
    cauchy = [0.375667673321941, 0.6126869167314233, 1.119440029066214, 1.5497110566052124]
    assert pk.risk(CAUCHY, ONE_SD, mu) == approx([*cauchy, 1.0872964632265627], rel=1e-7)
