"""The evidence of many groups at once. Expected values come from scipy."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

import priorkit as pk
from priorkit.bayes.updating.many_groups import log_marginals

TRIALS, HITS = np.array([500, 20, 8, 0]), np.array([140, 3, 8, 0])
COUNTS = [(pk.Binomial(n=n), x) for n, x in zip(TRIALS, HITS, strict=True)]


def test_counts_under_a_beta():
    assert log_marginals(pk.Beta(8, 22), COUNTS) == approx(
        stats.betabinom.logpmf(HITS, TRIALS, 8, 22)
    )


def test_counts_under_a_prior_that_is_not_conjugate():
    def evidence(x, n):
        return integrate.quad(lambda p: stats.binom.pmf(x, n, p) / 0.2, 0.2, 0.4)[0]

    expected = np.log(list(map(evidence, HITS, TRIALS)))
    assert log_marginals(pk.Uniform(0.2, 0.4), COUNTS) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("errors", [[0.3, 8], [0, 8], [0.3, np.inf]])
def test_estimates_under_a_normal(errors):
    groups = [(pk.NormalMean(sd=sd), x) for sd, x in zip(errors, [1.5, -3], strict=True)]
    logs = stats.norm.logpdf([1.5, -3], 1, np.hypot(2, errors))
    assert log_marginals(pk.Normal(1, sd=2), groups) == approx(np.where(np.isinf(errors), 0, logs))


def test_a_groups_several_observations_share_one_parameter():
    together = stats.multivariate_normal([1, 1], 4 + np.eye(2)).logpdf([0, 3])
    groups = [(pk.NormalMean(sd=1), [0, 3])]
    assert log_marginals(pk.Normal(1, sd=2), groups) == approx([together])


def test_an_impossible_count_and_an_improper_prior_are_refused():
    with pytest.raises(pk.DataError, match="more successes than trials"):
        log_marginals(pk.Beta(2, 2), [(pk.Binomial(n=3), 4)])
    with pytest.raises(pk.ImproperError):
        log_marginals(pk.Beta(0, 0), COUNTS)
