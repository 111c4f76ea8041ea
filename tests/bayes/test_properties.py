"""Laws that hold for any prior and any data, on seeded random cases."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import priorkit as pk


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


def sizes(low, high):
    return st.floats(np.log(low), np.log(high)).map(np.exp)


def summary(belief):
    return [belief.mean(), belief.std(), *belief.ppf([0.01, 0.5, 0.9])]


seeds = st.integers(0, 2**32)
CONJUGATE = {
    "binomial": (pk.Beta, pk.Binomial(n=30)),
    "negative binomial": (pk.Beta, pk.NegativeBinomial(successes=3)),
    "poisson": (lambda a, b: pk.Gamma(a, rate=b), pk.Poisson(exposure=2.5)),
    "exponential": (lambda a, b: pk.Gamma(a, rate=b), pk.ExponentialRate()),
    "mean": (lambda a, b: pk.Normal(a, sd=b), pk.NormalMean(sd=2)),
    "precision": (lambda a, b: pk.Gamma(a, rate=b), pk.NormalPrecision(mean=1)),
    "variance": (lambda a, b: pk.InverseGamma(a, scale=b), pk.NormalVariance(mean=1)),
    "scale": (lambda a, b: pk.InverseGamma(a, scale=b).transform("sqrt"), pk.NormalScale(mean=1)),
    "upper end": (lambda a, b: pk.Pareto(a, minimum=b), pk.UniformUpper()),
}
ON_THE_UNIT_INTERVAL = [
    pk.Beta(0.5, 2),
    pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1)], [0.8, 0.2]),
    pk.Mixture([pk.Discrete([0.5]), pk.Uniform(0, 1)]),
    pk.Beta(2, 2).truncate(0.1, 0.6),
    pk.Normal(0, sd=2).transform("expit"),
    pk.from_scipy(stats.triang(0.3)),
    pk.from_logpdf(lambda theta: np.cos(9 * theta), (0, 1)),
    pk.Discrete([0.1, 0.4, 0.8]),
]


@pytest.mark.parametrize("prior", ON_THE_UNIT_INTERVAL, ids=repr)
@seeded(8)
@given(seeds, st.integers(1, 3000))
def test_two_steps_equal_one(prior, seed, n):
    rng, model = np.random.default_rng(seed), pk.Binomial(n=n)
    first, second = model.sample(rng.random(), 2, rng)
    halfway = prior.update(model, first)
    assert_allclose(
        summary(halfway.update(model, second)),
        summary(prior.update(model, [first, second])),
        1e-8,
        atol=1e-12,
    )
    chained = prior.log_marginal(model, first) + halfway.log_marginal(model, second)
    assert_allclose(chained, prior.log_marginal(model, [first, second]), 1e-9)


@pytest.mark.parametrize("pair", CONJUGATE)
@seeded(10)
@given(sizes(0.2, 300), sizes(0.2, 300), st.integers(5, 200), seeds)
def test_numerical_equals_closed_form(pair, a, b, count, seed):
    family, model = CONJUGATE[pair]
    prior, data = family(a, b), model.sample(0.4, count, seed)
    disguised = pk.from_logpdf(prior.logpdf, prior.support())
    exact, numerical = prior.update(model, data), disguised.update(model, data)
    assert (exact.derivation.route, numerical.derivation.route) == ("conjugate", "numerical")
    assert_allclose(summary(numerical), summary(exact), 1e-8, atol=1e-9 * exact.std())
    assert_allclose(disguised.log_marginal(model, data), prior.log_marginal(model, data), 1e-9)


@pytest.mark.parametrize("pair", CONJUGATE)
def test_numerical_predictives_equal_closed_forms(pair):
    family, model = CONJUGATE[pair]
    prior, x = family(3.5, 2), [1, 4, 25]
    exact = prior.predictive(model)
    numerical = pk.from_logpdf(prior.logpdf, prior.support()).predictive(model)
    for method in ("logpdf", "logcdf", "logsf"):
        assert_allclose(getattr(numerical, method)(x), getattr(exact, method)(x), 1e-8, atol=1e-9)
    assert_allclose(
        [numerical.mean(), numerical.std(), numerical.ppf(0.8)],
        [exact.mean(), exact.std(), exact.ppf(0.8)],
        1e-8,
    )
    assert_allclose(exact.logpdf(4), prior.log_marginal(model, 4), 1e-10)


@seeded(20)
@given(st.integers(1, 5000), st.floats(0, 1))
def test_jeffreys_commutes_with_reparameterising(n, share):
    k = round(n * share)
    # Half the log of the Fisher information, worked out afresh for the log-odds.
    jeffreys = pk.from_logpdf(lambda eta: eta / 2 - np.logaddexp(0, eta))
    model = pk.CustomModel(
        lambda eta, x: -x * np.logaddexp(0, -eta) - (n - x) * np.logaddexp(0, eta)
    )
    carried_over = pk.Beta(0.5, 0.5).update(pk.Binomial(n=n), k).transform("logit")
    assert_allclose(summary(jeffreys.update(model, k)), summary(carried_over), 1e-8, atol=1e-9)


@pytest.mark.parametrize(
    "family",
    [
        lambda m, s: pk.Normal(m, sd=s),
        lambda m, s: pk.Cauchy(m, scale=s),
        lambda m, s: pk.Laplace(m, scale=s),
    ],
)
@seeded(15)
@given(st.floats(-1e6, 1e6), sizes(1e-40, 1e40), seeds)
def test_shifting_and_scaling_changes_nothing_else(family, shift, scale, seed):
    data = np.random.default_rng(seed).normal(3, 2, 5)
    plain, moved = (
        (family(0, 1), pk.NormalMean(sd=2), data),
        (family(shift * scale, scale), pk.NormalMean(sd=2 * scale), (data + shift) * scale),
    )
    before, after = (np.array(summary(prior.update(*rest))) for prior, *rest in (plain, moved))
    assert_allclose(after / scale - shift * np.array([1, 0, 1, 1, 1]), before, atol=1e-8)
    assert_allclose(
        moved[0].log_marginal(*moved[1:]) + 5 * np.log(scale),
        plain[0].log_marginal(*plain[1:]),
        1e-8,
    )


@seeded(8)
@given(sizes(0.5, 20), sizes(0.01, 10), st.floats(-12, 12))
@mp.workdps(20)
def test_a_student_prior_against_mpmath(df, scale, x):
    def joint(mu):
        return (1 + (mu / scale) ** 2 / df) ** (-(df + 1) / 2) * mp.exp(-((x - mu) ** 2) / 2)

    cuts = sorted({-30, -1, -0.05, 0, 0.05, 1, x - 3, x, x + 3, 30})
    unit = max(joint(mp.mpf(0)), joint(mp.mpf(x)))
    total = mp.quad(lambda mu: joint(mu) / unit, cuts)
    mean = mp.quad(lambda mu: mu * joint(mu) / unit, cuts) / total
    negative = mp.quad(lambda mu: joint(mu) / unit, [c for c in cuts if c <= 0]) / total
    posterior = pk.StudentT(df, scale=scale).update(pk.NormalMean(sd=1), x)
    assert_allclose(
        [posterior.mean(), posterior.cdf(0)], [float(mean), float(negative)], 1e-8, atol=1e-11
    )


@seeded(60)
@given(sizes(1.05, 1e7), sizes(1.05, 1e7), st.floats(0.05, 0.999), st.sampled_from(range(4)))
def test_an_hdi_has_its_mass_and_level_ends(a, b, mass, family):
    belief = [
        pk.Beta(a, b + 1),
        pk.Gamma(a, rate=b),
        pk.InverseGamma(a, scale=b),
        pk.LogNormal(np.log(b), sigma=2 / a),
    ][family]
    [(low, high)] = belief.hdi(mass)
    assert_allclose(belief.probability(low, high), mass, 1e-7)
    assert_allclose(belief.logpdf(low), belief.logpdf(high), atol=1e-6)
