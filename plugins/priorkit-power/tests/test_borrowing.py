"""The methods, against the definition of a power prior integrated by scipy."""

import pickle

import numpy as np
import pytest
from scipy import integrate, stats

import priorkit as pk
from priorkit_power import HistoricalTrial

OLD = HistoricalTrial(pk.Binomial(n=200), 57, initial=pk.Beta(1, 1))
# A trial, its initial density, each observation's likelihood, and a range that holds the mass.
TRIALS = {
    "binomial": (
        HistoricalTrial(pk.Binomial(n=[20, 30]), [4, 11], initial=pk.Beta(2, 3)),
        stats.beta(2, 3).pdf,
        lambda theta: stats.binom.pmf([4, 11], [20, 30], theta),
        (0, 1),
    ),
    "bernoulli": (
        HistoricalTrial(pk.Bernoulli(), [1, 0, 0], initial=pk.Beta(2, 3)),
        stats.beta(2, 3).pdf,
        lambda theta: stats.bernoulli.pmf([1, 0, 0], theta),
        (0, 1),
    ),
    "poisson": (
        HistoricalTrial(pk.Poisson(exposure=2), [3, 0, 5], initial=pk.Gamma(2, rate=0.5)),
        stats.gamma(2, scale=2).pdf,
        lambda theta: stats.poisson.pmf([3, 0, 5], 2 * theta),
        (0, 30),
    ),
    "normal, flat": (
        HistoricalTrial(pk.NormalMean(sd=[1, 2]), [0.5, 3], initial=pk.Flat()),
        lambda theta: 1,
        lambda theta: stats.norm.pdf([0.5, 3], theta, [1, 2]),
        (-20, 20),
    ),
    "not conjugate": (
        HistoricalTrial(pk.ExponentialRate(), [0.5, 2, 1.2], initial=pk.LogNormal(sigma=1)),
        stats.lognorm(1).pdf,
        lambda theta: stats.expon.pdf([0.5, 2, 1.2], scale=1 / theta),
        (0, 40),
    ),
}


@pytest.mark.parametrize("name", TRIALS)
def test_a_power_prior_is_the_initial_prior_times_a_power_of_the_likelihood(name):
    trial, initial, likelihood, span = TRIALS[name]

    def moment(power):
        return integrate.quad(
            lambda theta: theta**power * initial(theta) * likelihood(theta).prod() ** 0.3, *span
        )[0]

    prior = pickle.loads(pickle.dumps(trial.power_prior(0.3)))
    mean = moment(1) / moment(0)
    assert prior.mean() == pytest.approx(mean, rel=1e-6)
    assert prior.var() == pytest.approx(moment(2) / moment(0) - mean**2, rel=1e-6)


@pytest.mark.parametrize("name", TRIALS)
def test_weight_0_ignores_the_trial_and_weight_1_pools_it(name):
    trial = TRIALS[name][0]
    assert trial.power_prior(0) == trial.initial
    pooled = trial.initial.update(trial.model, trial.data)
    assert trial.power_prior(1).interval() == pytest.approx(pooled.interval(), rel=1e-7)


def test_an_uncertain_weight_is_judged_by_each_normalised_prediction():
    values, chances = np.array([0, 0.3, 1]), np.array([0.5, 0.2, 0.3])
    weight, new = pk.Discrete(values, chances), pk.Binomial(n=40)
    alpha, beta = 1 + 57 * values, 1 + 143 * values
    expected = chances * stats.betabinom.pmf(17, 40, alpha, beta)
    expected /= expected.sum()

    assert OLD.weight_posterior(weight, new, 17).probabilities == pytest.approx(expected)
    mean = expected @ ((alpha + 17) / (alpha + beta + 40))
    assert OLD.power_prior(weight).update(new, 17).mean() == pytest.approx(mean)


@pytest.mark.parametrize("weight", [-0.1, 1.5, float("nan"), pk.Discrete([0.5, 2])])
def test_a_weight_outside_0_to_1_is_refused(weight):
    with pytest.raises(pk.BayesError, match="between 0 and 1"):
        OLD.power_prior(weight)


@pytest.mark.parametrize("weight", [pk.Beta(1, 1), [0, 0.5, 1]])
def test_an_uncertain_weight_must_be_a_discrete_prior(weight):
    with pytest.raises(pk.BayesError, match="a discrete prior"):
        OLD.power_prior(weight)
    with pytest.raises(pk.BayesError, match="a discrete prior"):
        OLD.weight_posterior(weight, pk.Binomial(n=40), 17)


def test_a_flat_initial_prior_takes_the_range_of_the_model():
    flat = HistoricalTrial(OLD.model, OLD.data, initial=pk.Flat())
    arguments = pk.Discrete([0, 0.5, 1]), pk.Binomial(n=40), 17
    expected = OLD.weight_posterior(*arguments).probabilities
    assert flat.weight_posterior(*arguments).probabilities == pytest.approx(expected)


def test_an_improper_power_prior_cannot_be_normalised():
    with pytest.raises(pk.ImproperError, match="at the weight 0,"):
        TRIALS["normal, flat"][0].power_prior(pk.Discrete([0, 1]))


def test_impossible_data_and_several_parameters_are_refused():
    with pytest.raises(pk.DataError):
        HistoricalTrial(pk.Binomial(n=20), 57, initial=pk.Beta(1, 1))
    with pytest.raises(pk.BayesError, match="one parameter"):
        HistoricalTrial(pk.Multinomial(), [3, 4, 5], initial=pk.Flat())
