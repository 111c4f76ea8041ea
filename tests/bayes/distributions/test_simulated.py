"""Draws as a sample from a distribution, against the distribution that they came from."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk

STANDARD = pk.Normal(0, sd=1)
NORMAL_DRAWS = stats.norm.rvs(size=10_000, random_state=0)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("exact", "mode", "region"),
    [
        (stats.norm(), 0, (-1.645, 1.645)),
        (stats.cauchy(), 0, (-6.314, 6.314)),
        (stats.expon(), 0, (0, 2.303)),
        (stats.beta(2, 1), 1, (0.1**0.5, 1)),
        (stats.lognorm(1), np.exp(-1), np.exp([-1 - 2.284, -1 + 2.284])),
    ],
)
def test_one_peak_gives_one_mode_and_one_piece(exact, mode, region, seed):
    belief = pk.from_draws(exact.rvs(10_000, random_state=seed))
    assert belief.modes(local=True) == (approx(mode, abs=0.1),)
    assert belief.hdi(0.9) == [approx(tuple(region), abs=0.06 * np.ptp(region))]
    x = exact.ppf([0.2, 0.5, 0.8])
    assert belief.pdf(x) == approx(exact.pdf(x), rel=0.1)
    assert belief.entropy() == approx(exact.entropy(), abs=0.06)


def test_two_peaks_give_two_pieces():
    belief = pk.from_draws(NORMAL_DRAWS + np.tile([-5, 5], 5000))
    assert belief.modes(local=True) == approx((-5, 5), abs=0.15)
    assert np.ravel(belief.hdi(0.5)) == approx([-5.674, -4.326, 4.326, 5.674], abs=0.12)


def test_the_kind_follows_the_draws():
    for steps in (NORMAL_DRAWS > 1, np.round(1e6 * NORMAL_DRAWS), NORMAL_DRAWS.round(2)):
        assert isinstance(pk.from_draws(steps), pk.Discrete)
    floored = pk.from_draws(np.maximum(NORMAL_DRAWS, 0))
    assert floored.pmf([0, NORMAL_DRAWS.max()]) == approx([0.5, 0], abs=0.02)
    chain = np.repeat(NORMAL_DRAWS, np.random.default_rng(0).geometric(0.3, 10_000))
    assert pk.from_draws(chain).hdi(0.95) == [approx((-1.96, 1.96), abs=0.2)]
    assert pk.from_draws(NORMAL_DRAWS).transform(lambda x: x > 0).pmf(1) == approx(0.5, abs=0.02)


@pytest.mark.parametrize("mean", [300, 1e4, 1e8])
def test_a_simulated_count_has_a_region_in_one_piece(mean):
    belief = pk.from_draws(stats.poisson.rvs(mean, size=10_000, random_state=0))
    ((low, high),) = belief.hdi(0.9)
    assert (low, high) == approx(stats.poisson.interval(0.9, mean), abs=0.15 * mean**0.5)
    assert belief.probability(low - 1, high) >= 0.9


def test_rounding_makes_neither_new_values_nor_point_masses():
    a, b = stats.binom.rvs(200, 0.3, size=(2, 10_000), random_state=0) / 200
    assert pk.from_draws(a - b).pmf(0) == approx(0.0435, abs=0.006)
    assert pk.from_draws(a - b).hdi(0.9) == [approx((-0.075, 0.075), abs=0.011)]
    assert not pk.from_draws(stats.beta.rvs(0.01, 1, size=10_000, random_state=0)).has_point_masses


def test_what_too_few_draws_would_decide_is_refused():
    belief = pk.Simulated(NORMAL_DRAWS)
    with pytest.raises(pk.AccuracyError, match="simulate more"):
        belief.update(pk.NormalMean(sd=0.3), 6)
    with pytest.raises(pk.AccuracyError, match="simulate more"):
        belief.truncate(3.5)
    with pytest.raises(pk.AccuracyError, match="may well be infinite"):
        belief.transform(lambda x: 1 / x).mean()
    assert belief.transform("exp").std() == approx(stats.lognorm(1).std(), rel=0.15)


def test_in_a_robust_mixture_it_gives_way_to_surprising_data():
    heavy, model = pk.Cauchy(0, scale=1), pk.NormalMean(sd=1)
    posterior = pk.Mixture([pk.Simulated(NORMAL_DRAWS), heavy]).update(model, 12)
    assert posterior.mean() == approx(heavy.update(model, 12).mean())
