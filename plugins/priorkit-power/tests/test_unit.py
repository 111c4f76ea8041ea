"""Every part of the unit is sound, and a right answer by another method passes."""

import math

import numpy as np
import pytest
from scipy import optimize, stats

import priorkit as pk
from priorkit_power.plugin import UNIT


def gamma_by_reading_the_log_density(shape, rate, old_events, old_years, weight, events, years):
    def log_density(x):
        old = stats.poisson.logpmf(old_events, x * old_years)
        new = stats.poisson.logpmf(events, x * years)
        return stats.gamma.logpdf(x, shape, scale=1 / rate) + weight * old + new

    x = np.array([0.1, 0.2, 0.4])
    power, slope, _ = np.linalg.solve(np.column_stack([np.log(x), x, np.ones(3)]), log_density(x))
    return [power + 1, -slope]


def best_weight_by_search(old_mean, old_se, mean, se):
    def surprise(weight):
        variance = old_se**2 / weight + se**2
        return math.log(variance) + (mean - old_mean) ** 2 / variance

    return optimize.minimize_scalar(surprise, bounds=(0, 1), method="bounded").x


def best_weight_on_a_grid(old_mean, old_se, mean, se):
    weights = np.linspace(0.001, 1, 1000)
    return weights[stats.norm.pdf(mean, old_mean, np.sqrt(old_se**2 / weights + se**2)).argmax()]


def weights_by_integrating(weights, old_successes, old_trials, successes, trials):
    theta = (np.arange(2000) + 0.5) / 2000
    old = stats.binom.logpmf(old_successes, old_trials, theta)
    priors = np.exp(np.outer(weights, old - old.max()))
    evidence = priors @ stats.binom.pmf(successes, trials, theta) / priors.sum(axis=1)
    return list(evidence / evidence.sum())


def false_positives_by_the_threshold(old_successes, old_trials, weight, trials, null_rate, level):
    results = np.arange(trials + 1)
    alpha = 1 + weight * old_successes + results
    lower_bounds = stats.beta.ppf(1 - level, alpha, 2 + weight * old_trials + trials - alpha)
    fewest_needed = np.searchsorted(lower_bounds, null_rate)
    return stats.binom.sf(fewest_needed - 1, trials, null_rate)


SOLUTIONS = {
    "power_gamma_posterior": gamma_by_reading_the_log_density,
    "power_best_weight": best_weight_by_search,
    "power_weight_posterior": weights_by_integrating,
    "power_false_positive_rate": false_positives_by_the_threshold,
}


def test_the_unit_is_sound():
    assert SOLUTIONS.keys() == {exercise.name for exercise in UNIT.exercises}
    pk.verify(UNIT, seeds=200, solutions=SOLUTIONS)


def test_a_fine_grid_is_good_enough_for_the_best_weight():
    pk.verify(UNIT.exercises[1], solutions={"power_best_weight": best_weight_on_a_grid})


def test_the_trials_are_the_simulation_that_the_lesson_names():
    assert np.random.default_rng(11).binomial([200, 40], [0.3, 0.4]).tolist() == [57, 17]


def test_the_recipe_is_a_fifth_of_the_old_trial():
    prior = UNIT.recipes[0].build(pk.Binomial(n=40), 17)
    assert (prior.alpha, prior.beta) == pytest.approx((1 + 57 / 5, 1 + 143 / 5))
