"""Likelihoods with narrow peaks, jumps and windows: found, or refused by name."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk
from tests.bayes.likelihood_problems import judge

DAYS = np.arange(365)
WEEKLY = np.sin(2 * np.pi * DAYS / 7) + np.random.default_rng(3).normal(size=365)
NIGHTS = np.sort(np.random.default_rng(0).uniform(0, 365, 50))
BRIGHTNESS = np.sin(2 * np.pi * NIGHTS / 3.52) + 0.5 * np.random.default_rng(1).normal(size=50)


def cycle(frequency, y):
    return -0.5 * (y - np.sin(2 * np.pi * frequency * DAYS)) ** 2


def orbit(period, y):
    return -2 * (y - np.sin(2 * np.pi * NIGHTS / period)) ** 2


def mean_on_grid(log_prior, terms, data, low, high):
    theta = np.linspace(low, high, 2001)
    return special.softmax(log_prior(theta) + terms(theta[:, None], data).sum(axis=1)) @ theta


@pytest.mark.parametrize("seeds", [range(16), pytest.param(range(16, 96), marks=pytest.mark.sweep)])
def test_generated_problems_agree_with_a_dense_grid(seeds):
    verdicts = {seed: judge(seed) for seed in seeds}
    assert {seed: told for seed, told in verdicts.items() if told[1] != "right"} == {}


def test_a_weekly_cycle_in_a_year_of_data():
    posterior = pk.Uniform(0, 0.5).update(pk.CustomModel(cycle), WEEKLY)
    assert_allclose(posterior.mean(), mean_on_grid(np.zeros_like, cycle, WEEKLY, 0.14, 0.145), 1e-9)
    assert_allclose(posterior.expect(lambda f: 1 + 0 * f), 1, 1e-9)
    peaks = pk.likelihood_peaks(pk.CustomModel(cycle, (0, 0.5)), WEEKLY, [0, 0.5])
    assert np.abs(peaks - posterior.mode()).min() < posterior.std()


@pytest.mark.parametrize(
    "prior",
    [
        pk.Uniform(2, 30),
        pk.Uniform(0, 5).transform("exp"),
        pk.from_logpdf(lambda period: -np.log(period), (1, 1000)),
        pk.Mixture([pk.Uniform(2, 5), pk.Uniform(5, 50)]),
        pytest.param(pk.Gamma(2, rate=0.2), marks=pytest.mark.sweep),
    ],
)
def test_a_period_from_uneven_times(prior):
    right = mean_on_grid(prior.logpdf, orbit, BRIGHTNESS, 3.5, 3.54)
    assert_allclose(prior.update(pk.CustomModel(orbit), BRIGHTNESS).mean(), right, 1e-8)


def test_endless_aliases_are_refused():
    days = DAYS[:30]
    model = pk.CustomModel(lambda period, y: -0.5 * (y - np.sin(2 * np.pi * days / period)) ** 2)
    with pytest.raises(pk.AccuracyError, match="oscillates too fast"):
        pk.Uniform(0, 30).update(model, WEEKLY[:30])


def test_a_change_point_under_a_uniform_prior():
    years = np.arange(1851, 1963)
    counts = np.random.default_rng(1).poisson(np.where(years < 1890, 3, 1))

    def terms(change, counts):
        return np.where(years < change, counts * np.log(3) - 3, -1)

    middles = years[:-1] + 0.5
    chances = special.softmax(terms(middles[:, None], counts).sum(axis=1))
    posterior = pk.Uniform(1851, 1962).update(pk.CustomModel(terms), counts)
    assert_allclose(posterior.mean(), chances @ middles, 1e-12)
    assert_allclose(posterior.cdf(years[1:]), np.cumsum(chances), atol=1e-9)


@pytest.mark.parametrize("prior", [pk.Flat(), pk.Normal(0, sd=10), pk.Normal(0, sd=1000)])
@pytest.mark.parametrize("total_only", [False, True])
def test_a_slope_with_uniform_errors(prior, total_only):
    rng = np.random.default_rng(1)
    x = rng.uniform(1, 10, 30)
    y = 2.345 * x + rng.uniform(-0.5, 0.5, 30)

    def log_likelihood(slope, y):
        fits = abs(y - slope * x) <= 0.5
        return (0 if fits.all() else -math.inf) if total_only else np.where(fits, 0, -np.inf)

    ends = prior.update(pk.CustomModel(log_likelihood), y).interval(1 - 1e-12)
    assert_allclose(ends, [np.max((y - 0.5) / x), np.min((y + 0.5) / x)], 1e-10)


def test_mass_that_turns_up_later_spoils_every_answer():
    def log_density(x):
        return np.logaddexp(-x * x / 2, np.log(1e8) - ((x - 0.123456) / 1e-8) ** 2 / 2)

    distribution = pk.from_logpdf(log_density)
    distribution.mean()
    for ask in (
        lambda: distribution.expect(np.cos, points=[0.123456]),
        distribution.mean,
        distribution.median,
        distribution.hdi,
    ):
        with pytest.raises(pk.AccuracyError, match=r"missed.*points=\[0.12345"):
            ask()


def test_one_odd_value_holds_no_mass():
    distribution = pk.from_logpdf(lambda x: np.where(x == 0.123456, 1, -x * x / 2))
    distribution.pdf(0.123456)
    assert_allclose(distribution.cdf(1), special.ndtr(1), 1e-9)


def test_a_large_sample_is_summarised_in_few_calls():
    data, calls = np.random.default_rng(0).normal(size=30_000), []

    def terms(mu, data):
        calls.append(mu)
        return -0.5 * (data - mu) ** 2

    posterior = pk.Normal(0, sd=10).update(pk.CustomModel(terms), data)
    for_the_update = len(calls)
    exact = stats.norm(data.sum() / 30_000.01, 30_000.01**-0.5)
    assert_allclose(posterior.hdi(0.95), [exact.interval(0.95)], atol=1e-8 * exact.std())
    assert_allclose(posterior.std(), exact.std(), 1e-8)
    assert len(calls) - for_the_update < 200 < for_the_update
