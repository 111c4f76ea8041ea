import numpy as np
import pytest
from scipy import stats

import priorkit as pk
from priorkit_convenience import newcomb
from priorkit_convenience.exercises import (
    cauchy_posterior_mean,
    max_entropy_die,
    normal_gamma_update,
    precision_weighted_posterior,
    squared_error_risk,
    uniform_endpoints_evidence,
)


def test_references_give_known_answers():
    x = np.array([1.0, 2, 4, 7, 11])
    mean, sd = precision_weighted_posterior(1, 2, x - 2, 3)
    assert (mean, sd**2) == pytest.approx((69 / 29, 36 / 29), rel=1e-10)
    assert normal_gamma_update(0, 1, 2, 3, x) == pytest.approx((25 / 6, 6, 4.5, 557 / 12))
    evidence = uniform_endpoints_evidence(1, 2, 2, np.array([0.4, 1.7, 3.1, 2.2]))
    assert evidence == pytest.approx(-7.905420787117014, rel=1e-10)
    assert cauchy_posterior_mean(50, 1) == pytest.approx(49.95996794871812, rel=1e-8)
    assert squared_error_risk(lambda x: x / 2, 4, 1) == pytest.approx(4.25)
    assert max_entropy_die(np.arange(1, 7), 4.5)[0] == pytest.approx(0.054353167826491515)


def test_newcombs_timings_have_their_published_summaries():
    assert (newcomb().mean(), newcomb().std(ddof=1)) == pytest.approx((26.21, 10.75), abs=0.005)


def test_the_numbers_in_the_model_answers():
    assert stats.nbinom(20, 10 / 11).sf(10) == pytest.approx(0.00004, abs=0.000005)
    hedged = pk.Mixture([pk.Gamma(20, rate=10), pk.Gamma(1, rate=0.25)], [0.8, 0.2])
    posterior = hedged.update(pk.Poisson(), 11)
    assert posterior.mean() == pytest.approx(9.6, abs=0.05)
    assert posterior.weights[1] > 0.95
    time, time_from_rate = stats.expon(scale=2), stats.invgamma(1, scale=2)
    assert (time.sf(24), time_from_rate.cdf(1 / 6)) == pytest.approx((6e-6, 6e-6), rel=0.05)
    assert (time.cdf(1 / 6), time_from_rate.sf(24)) == pytest.approx((0.08, 0.08), abs=0.005)
    assert time_from_rate.mean() == np.inf
    proposed = stats.lognorm(np.log(10) / 2 / stats.norm.ppf(0.95), scale=np.sqrt(2.5))
    assert (*proposed.interval(0.9), proposed.mean()) == pytest.approx((0.5, 5, 2), rel=0.02)
