"""Hierarchical posteriors, against brute-force grids."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk
from priorkit_empirical import eight_schools, hierarchical_bayes, simulated_flippers, strawderman
from tests.empirical import oracles

EFFECTS, ERRORS = eight_schools()
SCHOOLS = pk.NormalMean(sd=ERRORS)


def agrees(fit, grid, groups, probability):
    lows, highs = fit.intervals(0.9)
    for group in groups:
        assert fit.means[group] == pytest.approx(grid.mean(group), rel=1e-6)
        tails = [grid.cdf(group, lows[group]), 1 - grid.cdf(group, highs[group])]
        assert_allclose(tails, 0.05, atol=probability)
        posterior = fit.posterior(group)
        assert_allclose(posterior.cdf([lows[group], highs[group]]), [0.05, 0.95], atol=1e-5)


def test_the_eight_schools():
    fit = hierarchical_bayes(SCHOOLS, EFFECTS)
    expected = [11.400260870444297, 7.894552283685993, 6.130746856933375, 7.644678624276224]
    expected += [5.12642411193921, 6.138536242916732, 10.666983328144896, 8.456817827561537]
    assert_allclose(fit.means, expected, rtol=1e-9)
    assert fit.hyper_means == pytest.approx({"mu": 7.932375018237783, "tau": 6.5754833467215965})
    assert fit.hyperposterior.mean() == pytest.approx(6.5754833467215965)


@pytest.mark.parametrize(
    ("successes", "trials", "groups", "probability"),
    [
        ([2, 11, 7, 19, 0], [20, 25, 30, 24, 0], [1, 4], 2e-5),
        ([4, 5, 6, 5, 4, 6], [15] * 6, [0, 2], 2e-5),  # much of the mass is near complete pooling
        ([0, 1, 0, 0], [9, 6, 12, 3], [1], 2e-5),  # one success in all
    ],
)
def test_beta_binomial_with_the_default_hyperprior(successes, trials, groups, probability):
    fit = hierarchical_bayes(pk.Binomial(n=trials), successes)
    # The grid of centres is fine where narrow posteriors need it to be.
    logits = np.linspace(-16, 10, 700) if sum(successes) == 1 else np.linspace(-6, 5, 1200)
    grid = oracles.beta_binomial_grid(
        successes, trials, logits, np.arange(-30, 36, 0.6), lambda mean, size: -1.5 * np.log(size)
    )
    agrees(fit, grid, groups, probability)


@pytest.mark.parametrize("counts", [[0, 14, 3, 40, 7, 1], [3, 9, 5, 15, 4, 4]])
def test_gamma_poisson_with_the_default_hyperprior(counts):
    exposures = np.array([1, 2.5, 1.5, 4, 1.2, 0.8])
    fit = hierarchical_bayes(pk.Poisson(exposures), counts)
    grid = oracles.gamma_poisson_grid(
        counts,
        exposures,
        1.3 + 0.3 * np.sinh(np.linspace(-3.6, 7, 4000)),
        np.arange(-8, 36, 0.5),
        lambda mean, shape: -1.5 * np.log(shape) - np.log(mean),
    )
    agrees(fit, grid, [0], 1e-5)


@pytest.mark.parametrize(
    ("hyperprior", "density"),
    [
        (pk.Cauchy(0, scale=5), stats.halfcauchy(0, 5)),
        (pk.LogNormal(3, sigma=0.2), stats.lognorm(0.2, scale=np.exp(3))),
    ],
)
@pytest.mark.parametrize("centre", [None, 2.0, pk.Normal(-5, sd=3)])
def test_normal_groups_with_chosen_hyperpriors(hyperprior, density, centre):
    fit = hierarchical_bayes(SCHOOLS, EFFECTS, hyperprior=hyperprior, centre=centre)

    def log_prior(mu, tau):
        informed = isinstance(centre, pk.Normal)
        return density.logpdf(tau) + (stats.norm.logpdf(mu, -5, 3) if informed else 0)

    mus = [2.0] if centre == 2.0 else np.linspace(-90, 100, 700)
    grid = oracles.normal_grid(EFFECTS, ERRORS, mus, np.arange(-16, 6, 0.15), log_prior)
    agrees(fit, grid, [0], 3e-4)


@pytest.mark.parametrize(
    ("hyperprior", "low", "high"),
    [(pk.Uniform(0, 12), 1e-3, 12), (pk.Pareto(1.5, minimum=4), 4, 1e6)],
)
def test_a_hyperprior_with_an_end(hyperprior, low, high):
    successes, trials = [2, 11, 7, 9], [20, 25, 30, 12]
    model = pk.Binomial(n=trials)
    fit = hierarchical_bayes(model, successes, hyperprior=hyperprior, centre=pk.Beta(2, 5))
    edges = np.linspace(np.log(low), np.log(high), 2001)
    grid = oracles.beta_binomial_grid(
        successes,
        trials,
        np.linspace(-6, 4, 101),
        (edges[1:] + edges[:-1]) / 2,
        lambda mean, size: stats.beta.logpdf(mean, 2, 5) + hyperprior.logpdf(size),
    )
    assert_allclose(fit.means, [grid.mean(group) for group in range(4)], rtol=2e-6)


def test_a_known_centre_and_strawdermans_hyperprior_give_his_rule():
    # z = 1 / (1 + tau^2) with density z^(-1/2) is this density of tau.
    tau = pk.from_logpdf(lambda t: np.log(t) - 1.5 * np.logaddexp(0, 2 * np.log(t)), (0, np.inf))
    x = np.array([0.3, -2, 1.1, 4, 0.7])
    fit = hierarchical_bayes(pk.NormalMean(sd=1), x, hyperprior=tau, centre=0)
    assert_allclose(fit.means, strawderman(x), rtol=1e-8)


def test_a_posterior_with_two_peaks():
    effects, errors = np.array([-0.1, 0.1, 0, 29, -29]), np.array([0.01] * 3 + [8] * 2)
    fit = hierarchical_bayes(pk.NormalMean(sd=errors), effects, centre=0)
    grid = oracles.normal_grid(effects, errors, [0], np.arange(-8, 12, 0.02), lambda mu, tau: 0)
    agrees(fit, grid, [3], 1e-5)
    assert len(fit.hyperposterior.modes(local=True)) == 2


@pytest.mark.parametrize("size", [30, 1e9])
def test_intervals_for_many_groups_equal_those_found_one_by_one(size):
    rng = np.random.default_rng(0)
    trials = rng.integers(1, 500, 600)
    successes = rng.binomial(trials, rng.beta(size / 4, 3 * size / 4, 600))
    fit = hierarchical_bayes(pk.Binomial(n=trials), successes)
    ends = np.array(fit.intervals())
    for group in (0, 1, fit.means.argmax()):
        assert_allclose(fit.posterior(group).cdf(ends[:, group]), [0.025, 0.975], atol=2e-5)


def _many_groups(kind, rng, count=4000):
    sizes, trials = rng.lognormal(0, 1, count), rng.integers(0, 3000, count)
    if kind == "sparse":
        return pk.Poisson(sizes), rng.poisson(sizes * rng.gamma(0.002, 1, count))
    if kind == "few events":
        return pk.Poisson(sizes), rng.poisson(sizes * 15 / count)
    if kind == "normal":
        return pk.NormalMean(sd=sizes), rng.normal(0, sizes) + 12 * (np.arange(count) == 0)
    chances = rng.beta(0.05, 0.05, count) if kind == "extreme" else 0.3
    return pk.Binomial(n=trials), rng.binomial(trials, chances)


@pytest.mark.parametrize("kind", ["sparse", "few events", "normal", "extreme", "pooled"])
def test_interpolated_intervals_are_right_for_rare_groups_too(kind):
    model, data = _many_groups(kind, np.random.default_rng(1))
    fit = hierarchical_bayes(model, data)
    ends = np.array(fit.intervals())
    for group in (0, 1, 2, fit.means.argmin(), *np.argsort(data)[-9::2]):
        found = ends[:, group]
        unrounded = (np.abs(found) > 1e-280) & (np.abs(found - 1) > 1e-10)
        misses = fit.posterior(group).cdf(found) - [0.025, 0.975]
        assert_allclose(misses[unrounded], 0, atol=3e-6)
    assert np.all(ends[0] <= ends[1])


def test_ends_that_round_to_0_or_1():
    fit = hierarchical_bayes(pk.Binomial(n=50), [0] * 40 + [50] * 40 + [25])
    lows, highs = fit.intervals()
    assert lows[0] < 1e-300
    assert highs[40] == pytest.approx(1, abs=3e-16)
    assert highs[0] == pytest.approx(1 - lows[40], rel=1e-4)


def test_a_group_without_data_has_the_prior_for_a_new_group():
    fit = hierarchical_bayes(pk.Binomial(n=[20, 25, 30, 0]), [2, 11, 7, 0])
    assert fit.prior.mean() == pytest.approx(fit.means[3])
    assert fit.hyper_means["mean"] == pytest.approx(fit.means[3])
    # Updating it is the same as having had the new group all along.
    extended = hierarchical_bayes(pk.Binomial(n=[20, 25, 30, 9]), [2, 11, 7, 6])
    updated = fit.prior.update(pk.Binomial(n=9), 6)
    assert updated.mean() == pytest.approx(extended.means[3], abs=2e-4)


def test_infinite_means_are_named():
    successes, trials = simulated_flippers()
    fit = hierarchical_bayes(pk.Binomial(n=trials), successes)
    assert fit.hyper_means["alpha"] == fit.hyper_means["beta"] == np.inf
    assert fit.hyperposterior.mean() == np.inf
    assert "alpha infinite" in repr(fit)
    assert "beta infinite" in str(fit.explain())
    light = hierarchical_bayes(pk.Binomial(n=trials), successes, hyperprior=pk.Gamma(1, rate=1e-3))
    total = light.hyper_means["alpha"] + light.hyper_means["beta"]
    assert total == pytest.approx(light.hyperposterior.mean())


def test_few_normal_groups_leave_moments_infinite():
    fits = {n: hierarchical_bayes(pk.NormalMean(sd=ERRORS[:n]), EFFECTS[:n]) for n in (3, 4, 5)}
    assert "mu undefined, tau infinite" in repr(fits[3])
    with pytest.warns(RuntimeWarning, match="has no mean"):
        assert np.isnan(fits[3].prior.mean())
    assert fits[4].hyper_means["tau"] == pytest.approx(fits[4].hyperposterior.mean())
    assert fits[4].prior.std() == np.inf
    assert fits[5].prior.std() < np.inf


def test_the_mean_rate_is_finite_only_under_a_proper_centre():
    counts = [0, 14, 3, 40, 7, 1]
    vague = hierarchical_bayes(pk.Poisson(), counts)
    assert vague.hyper_means["mean"] == vague.prior.mean() == np.inf
    informed = hierarchical_bayes(pk.Poisson(), counts, centre=pk.Gamma(1, rate=0.1))
    grid = oracles.gamma_poisson_grid(
        [*counts, 0],
        [1] * 6 + [0],
        np.arange(-4, 7, 0.1),
        np.arange(-8, 36, 0.25),
        lambda mean, shape: -1.5 * np.log(shape) - 0.1 * mean,
    )
    assert informed.hyper_means["mean"] == pytest.approx(grid.mean(6))


@pytest.mark.parametrize(
    ("model", "data", "hyperprior", "cause"),
    [
        (pk.Binomial(n=1), [1, 0, 1], None, "no group has both a success and a failure"),
        (pk.Binomial(n=5), [0, 5, 5], None, "goes to 0"),
        (pk.Binomial(n=9), [2, 5, 7], pk.Flat(), "goes to infinity"),
        (pk.Binomial(n=9), [2, 5, 7], pk.Gamma(0, rate=0), "all groups are the same"),
        (pk.NormalMean(sd=1), [1, 5], None, "too few groups"),
        (SCHOOLS, EFFECTS, pk.Gamma(0, rate=0), "tau goes to 0"),
        (pk.Poisson(), [0, 0, 0], pk.Gamma(2, rate=1), "every count is 0"),
        (pk.Poisson(), [0, 4, 0], None, "too few groups"),
    ],
)
def test_an_improper_posterior_is_named(model, data, hyperprior, cause):
    with pytest.raises(pk.ImproperError, match=cause):
        hierarchical_bayes(model, data, hyperprior=hyperprior)


def test_single_trials_leave_a_proper_hyperprior_as_it_was():
    hyperprior = pk.Gamma(3, rate=0.5)
    fit = hierarchical_bayes(pk.Bernoulli(), [1, 0, 1, 1], hyperprior=hyperprior)
    assert_allclose(fit.hyperposterior.interval(), hyperprior.interval(), rtol=1e-6)
    assert fit.hyper_means["mean"] == pytest.approx(4 / 6)
    assert "not identified" in str(fit.explain())
    assert "not identified" in repr(fit)


@pytest.mark.parametrize(
    "hyperprior", [3.0, pk.Discrete([1, 2]), pk.Uniform(-2, -1), pk.Dirichlet([1, 1])]
)
def test_a_hyperprior_of_the_wrong_kind_is_refused(hyperprior):
    with pytest.raises(pk.BayesError, match="hyperprior must be"):
        hierarchical_bayes(SCHOOLS, EFFECTS, hyperprior=hyperprior)


def test_a_hyperprior_spread_beyond_floating_point_is_refused():
    with pytest.raises(pk.AccuracyError, match="lighter tails"):
        hierarchical_bayes(SCHOOLS, EFFECTS, hyperprior=pk.Gamma(0.001, rate=0.001))
