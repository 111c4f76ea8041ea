import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy import exp, inf, log
from numpy.testing import assert_allclose
from scipy import special, stats

import priorkit as pk

UNIT_NORMAL = pk.NormalMean(sd=1)
TWO_HUMPS = pk.Mixture([pk.Normal(-15, sd=1), pk.Normal(5, sd=0.2)], [0.6, 0.4])


@pytest.mark.parametrize(
    ("belief", "loss", "expected"),
    [
        (TWO_HUMPS, lambda a, t: abs(a - t) > 0.1, 5),
        (TWO_HUMPS, lambda a, t: 1 - exp(-((a - t) ** 2) / 8), -15),
        (pk.Gamma(3, rate=1), lambda a, t: (a - t**2) ** 2, 12),
        (pk.Gamma(3, rate=1e-9), lambda a, t: a / t - log(a / t), 2e9),
        (pk.Normal(0, sd=3), lambda a, t: exp(2 * (a - t)) - 2 * (a - t), -9),
        (pk.PoissonCount(3), lambda a, t: a - 3 * min(a, t), stats.poisson(3).ppf(2 / 3)),
    ],
)
def test_the_global_minimum_of_any_loss(belief, loss, expected):
    assert_allclose(belief.bayes_action(loss), expected, 1e-8)


def test_restricted_actions():
    belief = pk.Beta(2, 8)
    assert belief.bayes_action(lambda a, t: (a - t) ** 2, bounds=(0.5, 1)) == 0.5
    assert belief.bayes_action(lambda a, t: t if a == "go" else 0.3, actions=["stop", "go"]) == "go"
    assert_allclose(belief.expected_loss("squared", 0.5), belief.var() + 0.09, 1e-10)


@pytest.mark.parametrize(
    ("belief", "loss", "cause"),
    [
        (pk.Cauchy(3, scale=1), "squared", "infinite"),
        (pk.Cauchy(3, scale=1), lambda a, t: (a - t) ** 2, "infinite"),
        (pk.Discrete([1, 2]), lambda a, t: -a, "keeps falling"),
        (pk.Beta(1, 1), "cubic", "loss must be"),
    ],
)
def test_no_best_action(belief, loss, cause):
    with pytest.raises(pk.BayesError, match=cause):
        belief.bayes_action(loss)


@pytest.mark.parametrize(
    ("estimator", "model", "thetas", "expected"),
    [
        (lambda x: x / 10, pk.Binomial(n=10), [0, 0.3, 1], [0, 0.021, 0]),
        (pk.Beta(2, 2), pk.Binomial(n=16), [0, 0.3, 0.9], [0.01] * 3),
        (lambda x: x, pk.Poisson(), [0, 3, 1e5], [0, 3, 1e5]),
        (lambda x: x if abs(x) > 2 else 0, UNIT_NORMAL, 0, stats.chi2(3).sf(4)),
        (lambda x: 1 / x, pk.ExponentialRate(), 1, inf),
        (pk.Flat(), pk.NormalMean(sd=0.01), [0, 1e6], [1e-4] * 2),
    ],
)
def test_exact_risk(estimator, model, thetas, expected):
    assert_allclose(pk.risk(estimator, model, thetas), expected, 1e-8)


def test_risk_under_another_loss():
    assert_allclose(pk.risk(lambda x: x, UNIT_NORMAL, 3, loss="absolute"), (2 / np.pi) ** 0.5, 1e-8)


def test_simulated_risk():
    of_the_mean = pk.simulate_risk(np.mean, UNIT_NORMAL, [0, 5], size=4, draws=3000)
    assert np.all(abs(of_the_mean.risk - 0.25) < 4 * of_the_mean.standard_error)
    james_stein = pk.simulate_risk(
        lambda x: (1 - 8 / (x @ x)) * x, UNIT_NORMAL, np.zeros((1, 10)), draws=3000
    )
    assert abs(james_stein.risk[0] - 2) < 4 * james_stein.standard_error[0] < 0.4


@pytest.mark.parametrize("width", [0.1, 0.005])
def test_a_large_loss_on_a_narrow_window(width):
    belief = pk.Normal(0, sd=10)
    chance = stats.norm.cdf(0.11 + width / 10) - stats.norm.cdf(0.11)

    def inside(theta):
        return (theta > 1.1) & (theta < 1.1 + width)

    def stop_or_go(action, theta):
        return 2 / chance * inside(theta) if action == "go" else 1 + 0 * theta

    assert_allclose(belief.expected_loss(lambda a, t: t * t + inside(t) / chance, 0), 101, 1e-9)
    assert belief.bayes_action(stop_or_go, actions=["go", "stop"]) == "stop"
    model = pk.NormalMean(sd=10)
    assert_allclose(pk.risk(inside, model, 0), chance, 1e-8)
    # Under this prior the posterior mean is half the observation.
    assert_allclose(pk.risk(belief, model, 0, loss=lambda a, t: inside(2 * a)), chance, 1e-8)


def test_a_narrow_window_moves_the_best_action():
    chance = stats.norm.cdf(0.112) - stats.norm.cdf(0.11)
    best = pk.Normal(0, sd=10).bayes_action(
        lambda a, t: (a - t) ** 2 + 1e5 * a * ((t > 1.1) & (t < 1.12))
    )
    assert_allclose(best, -5e4 * chance, 1e-8)


def cauchy_posterior_mean(x):
    """From the Voigt profile, by Tweedie's formula."""
    z = (x + 1j) / 2**0.5
    return x - 2**0.5 * (z * special.wofz(z)).real / special.wofz(z).real


def test_the_risk_of_a_prior_without_a_closed_form():
    prior, thetas = pk.Cauchy(0, scale=1), [0, 2]
    exact = pk.risk(cauchy_posterior_mean, UNIT_NORMAL, thetas, loss="absolute")
    assert_allclose(pk.risk(prior, UNIT_NORMAL, thetas, loss="absolute"), exact, 1e-8)
    simulated = [
        pk.simulate_risk(rule, UNIT_NORMAL, thetas, draws=400).risk
        for rule in (prior, cauchy_posterior_mean)
    ]
    assert_allclose(*simulated, 1e-8)


@pytest.mark.parametrize(
    ("model", "rule"),
    [
        (pk.ExponentialRate(), lambda x: 7 / (1 + x.sum())),
        (pk.Poisson(), lambda x: (2 + x.sum()) / 6),
    ],
)
def test_the_simulated_risk_of_a_prior_on_samples(model, rule):
    risks = [
        pk.simulate_risk(estimator, model, [0.5, 3], size=5, draws=300).risk
        for estimator in (pk.Gamma(2, rate=1), rule)
    ]
    assert_allclose(*risks, 1e-8)


def test_a_loss_that_cannot_tell_actions_apart():
    with pytest.raises(pk.NotUniqueError, match=r"same expected loss, 1\..*mode"):
        pk.Normal(3, sd=1).bayes_action(lambda action, theta: action != theta)
    assert pk.Discrete([1, 2], [0.3, 0.7]).bayes_action(lambda action, theta: action != theta) == 2


def test_a_loss_that_broadcasts_into_nonsense():
    def loss(action, theta):
        return (np.mean(action) - theta) ** 2

    assert_allclose(TWO_HUMPS.bayes_action(loss), -7, 1e-7)


def test_a_scipy_prior_stands_for_its_posterior_mean():
    assert_allclose(pk.risk(stats.norm(), UNIT_NORMAL, [0, 2]), [0.25, 1.25], 1e-9)
    simulated = pk.simulate_risk(stats.norm(), UNIT_NORMAL, [0, 2], draws=1000)
    assert np.all(abs(simulated.risk - [0.25, 1.25]) < 4 * simulated.standard_error)


@pytest.mark.parametrize("thetas", [1, [0, 2], np.zeros((2, 3))])
def test_a_simulated_risk_shows_itself(thetas):
    result = pk.simulate_risk(lambda x: x, UNIT_NORMAL, thetas, draws=50)
    assert "50 sets of data" in result.explain()
    assert list(result.plot(Figure().subplots()).lines[0].get_ydata()) == list(
        np.ravel(result.risk)
    )
