"""The hierarchical prior for a new group, far from its bulk."""

import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_empirical import hierarchical_bayes
from priorkit_objective import implied_prior

EFFECTS = np.random.default_rng(0).normal(0, 0.2, 40)
NORMAL = pk.NormalMean(sd=0.15)
TRIALS = pk.Binomial(n=[107, 44, 51, 39, 139, 20, 78, 35]), [23, 12, 19, 9, 39, 6, 9, 10]


def by_brute_force():
    """Log weights on a fine grid of tau, and the new group's normal distribution at each."""
    tau = np.exp(np.arange(-25, 12, 0.01))
    variance = 0.15**2 + tau**2
    logs = np.log(tau) - 39 / 2 * np.log(variance) - 40 * EFFECTS.var() / 2 / variance
    return special.log_softmax(logs), stats.norm(EFFECTS.mean(), np.sqrt(tau**2 + variance / 40))


@pytest.mark.parametrize(
    ("family", "size", "data", "surprises"),
    [
        (lambda sd: pk.NormalMean(sd=sd), 0.15, EFFECTS, [1.5, -30]),
        (pk.Binomial, 500, np.random.default_rng(0).binomial(500, 0.3, 40), [250, 0]),
        (pk.Poisson, 10, np.random.default_rng(0).poisson(50, 40), [150, 2000]),
        (pk.Poisson, 1, [0, 2, 1], [0, 10_000]),
    ],
)
def test_updating_it_is_fitting_again_with_the_group(family, size, data, surprises):
    model = family(size)
    prior = hierarchical_bayes(model, data).prior
    for new in surprises:
        again = hierarchical_bayes(model, [*data, new])
        assert prior.update(model, new).mean() == approx(again.means[-1], rel=1e-6)


def test_its_tails_truncations_predictives_and_robust_mixtures():
    prior, (logs, laws) = hierarchical_bayes(NORMAL, EFFECTS).prior, by_brute_force()
    for x in (0.5, 2, 50):
        assert prior.logsf(x) == approx(special.logsumexp(logs + laws.logsf(x)), abs=1e-6)
        assert prior.logpdf(x) == approx(special.logsumexp(logs + laws.logpdf(x)), abs=1e-6)
    weights = np.exp(logs)
    beyond = weights @ (laws.mean() * laws.sf(2) + laws.var() * laws.pdf(2))
    assert prior.truncate(2).mean() == approx(beyond / (weights @ laws.sf(2)))
    evidence = weights @ stats.norm.pdf(1.5, laws.mean(), np.hypot(laws.std(), 0.15))
    assert prior.predictive(NORMAL).pdf(1.5) == approx(evidence, rel=1e-6, abs=0)
    robust = pk.Mixture([prior, pk.Normal(0, sd=2)]).update(NORMAL, 1.5)
    odds = evidence / stats.norm.pdf(1.5, 0, np.hypot(2, 0.15))
    assert robust.weights[0] / robust.weights[1] == approx(odds, rel=1e-6, abs=0)
    own = pk.CustomModel(lambda mu, data: stats.norm.logpdf(data, mu, 0.15))
    assert prior.update(own, 1.5).mean() == approx(prior.update(NORMAL, 1.5).mean())
    assert pickle.loads(pickle.dumps(prior)) == prior


def test_what_lies_beyond_its_rule_is_refused():
    model = pk.NormalMean(sd=1)
    prior = hierarchical_bayes(model, np.random.default_rng(0).normal(0, 1.1, 5000)).prior
    for attempt in (lambda: prior.update(model, 200), lambda: prior.logsf(200)):
        with pytest.raises(pk.AccuracyError, match="hierarchical_bayes again"):
            attempt()
    with pytest.raises(pk.AccuracyError):
        prior.truncate(200)
    assert pk.Mixture([prior, pk.Normal(0, sd=100)]).update(model, 200).weights == approx([0, 1])


def test_infinite_moments_reach_whatever_is_made_of_it():
    prior = hierarchical_bayes(NORMAL, EFFECTS[:4]).prior
    assert pk.Mixture([prior, pk.Normal(0, sd=1)]).var() == prior.predictive(NORMAL).var() == np.inf
    with pytest.raises(pk.AccuracyError, match="may well be infinite"):
        prior.expect(np.square)


def test_faint_components_make_no_peak_and_no_piece():
    prior = hierarchical_bayes(*TRIALS).prior
    ((low, high),) = prior.hdi(0.95)
    assert prior.probability(low, high) == approx(0.95, abs=1e-9)
    assert prior.pdf(low) == approx(prior.pdf(high))
    assert low < pk.Mixture([prior, pk.Beta(1, 1)]).mode() == approx(prior.mode())
    halves = prior.truncate(high=0.5).mean(), prior.truncate(0.5).mean()
    assert np.dot(halves, [prior.cdf(0.5), prior.sf(0.5)]) == approx(prior.mean())


@pytest.mark.sweep
def test_a_function_of_it_that_rises_and_falls():
    prior = hierarchical_bayes(*TRIALS).prior
    variance = implied_prior(prior, lambda p: p * (1 - p))
    assert variance.mean() == approx(prior.mean() * (1 - prior.mean()) - prior.var())
