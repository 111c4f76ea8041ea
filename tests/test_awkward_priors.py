"""The plugins' methods on priors that combine features, against sums over a dense grid."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
from priorkit_convenience import conflict, max_entropy, robustify, sensitivity
from priorkit_objective import kl_divergence, total_variation
from priorkit_subjective import effective_sample_size, log_pool

STEP = 1 / 20_000
X = np.arange(STEP / 2, 1, STEP)
SLAB, OTHER = stats.beta.pdf(X, 3, 5), stats.beta.pdf(X, 4, 4)
SPIKED = pk.Mixture([pk.Discrete([0.5]), pk.Beta(3, 5)], [0.4, 0.6])
# Each prior, its density up to a constant, and its mass at one half in the same units.
PRIORS = {
    "idle components": (pk.Mixture([pk.Beta(3, 5), pk.Discrete([0.1])], [1, 0]), SLAB, 0),
    "gap": (
        pk.Mixture([pk.Uniform(0.1, 0.3), pk.Uniform(0.6, 0.7)]),
        (abs(X - 0.2) < 0.1) + 2 * (abs(X - 0.65) < 0.05),
        0,
    ),
    "truncated spike": (SPIKED.truncate(0.2, 0.7), 0.6 * SLAB * (abs(X - 0.45) < 0.25), 0.4),
    "transformed": (
        pk.Normal(-1, sd=0.7).transform("expit"),
        stats.norm.pdf(np.log(X / (1 - X)), -1, 0.7) / X / (1 - X),
        0,
    ),
    "own function": (pk.from_logpdf(lambda t: 2 * np.log(t) + 4 * np.log1p(-t), (0, 1)), SLAB, 0),
}


@pytest.mark.parametrize("name", PRIORS)
def test_each_method_against_a_grid(name):
    prior, density, spike = PRIORS[name]
    total = STEP * density.sum() + spike
    density, spike = density / total, spike / total
    theta, masses = np.append(X, 0.5), np.append(STEP * density, spike)
    model, chances = pk.Binomial(n=20), stats.binom.pmf(np.arange(21)[:, None], 20, theta)
    predicted, mean = chances @ masses, theta @ masses

    size = mean * (1 - mean) / ((theta - mean) ** 2 @ masses) - 1
    assert effective_sample_size(prior, model) == approx(size, rel=1e-6)
    p = predicted[predicted <= predicted[14]].sum()
    assert conflict(prior, model, 14).p_value == approx(p, rel=1e-6)
    moved = (9 * (theta * chances[14]) @ masses + theta * chances[14]) / (
        9 * predicted[14] + chances[14]
    )
    assert sensitivity(prior, model, 14).high == approx(moved.max(), rel=1e-6)
    distance = (STEP * abs(density - OTHER).sum() + spike) / 2
    assert total_variation(prior, pk.Beta(4, 4)) == approx(distance, rel=1e-6)
    divergence = np.inf if spike else stats.entropy(density, OTHER)
    assert kl_divergence(prior, pk.Beta(4, 4)) == approx(divergence, rel=1e-6)
    if not spike:
        pooled = np.average(X, weights=np.sqrt(density * OTHER))
        assert log_pool([prior, pk.Beta(4, 4)]).mean() == approx(pooled, rel=1e-6)


SIMULATED = pk.from_draws(pk.Beta(20, 30).rvs(10_000, rng=0))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: max_entropy(base=SPIKED, mean=0.45), "point masses"),
        (lambda: max_entropy(base=SIMULATED, mean=0.62), "few draws"),
        (lambda: log_pool([SIMULATED, pk.Beta(300, 100)]), "few draws"),
        (lambda: kl_divergence(pk.Beta(20, 30), SIMULATED), "beyond its last draw"),
        (lambda: robustify(SIMULATED), "fallback="),
    ],
)
def test_what_a_prior_cannot_say_is_refused(call, cause):
    with pytest.raises(pk.BayesError, match=cause):
        call()


def test_a_simulated_prior_serves_within_its_draws():
    assert log_pool([SIMULATED, pk.Beta(30, 30)]).mean() == approx(25 / 55, abs=0.003)
