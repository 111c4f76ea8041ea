import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_objective import flat, jeffreys, kl_divergence, kl_neighbourhood, total_variation

STANDARD = pk.Normal(0, sd=1)
SPIKE_AND_SLAB = pk.Mixture([pk.Discrete([0.0]), STANDARD], [0.3, 0.7])
SHAPES = st.floats(0.3, 300)


def test_four_readers_of_the_coin_study():
    model = pk.Binomial(n=350_757)
    coins = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], [0.8, 0.15, 0.05])
    priors = [flat(model), jeffreys(model), coins, pk.Beta(100, 0.1)]
    posteriors = [prior.update(model, 178_079) for prior in priors]
    means = [0.5076990184143528, 0.5076990403640117, 0.5076816235807587, 0.5078392314135869]
    assert [posterior.mean() for posterior in posteriors] == approx(means, rel=1e-10)
    assert total_variation(posteriors[0], posteriors[3]) == approx(0.06619376799927396, rel=1e-6)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(centre=st.floats(-1e3, 1e3), log_sd=st.floats(-8, 8), log_ratio=st.floats(0.01, 12))
def test_normals_of_different_widths_at_any_place_and_scale(centre, log_sd, log_ratio):
    sd, ratio = math.exp(log_sd), math.exp(log_ratio)
    crossing = math.sqrt(2 * log_ratio / (1 - ratio**-2))
    exact = 2 * (special.ndtr(crossing) - special.ndtr(crossing / ratio))
    found = total_variation(pk.Normal(centre, sd=sd), pk.Normal(centre, sd=sd * ratio))
    assert found == approx(exact, abs=1e-9)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(a=SHAPES, b=SHAPES, c=SHAPES, d=SHAPES)
def test_betas_against_mpmath_and_under_a_change_of_variables(a, b, c, d):
    p, q = pk.Beta(a, b), pk.Beta(c, d)
    with mpmath.workdps(40):
        psi = [mpmath.digamma(each) - mpmath.digamma(mpmath.mpf(a) + b) for each in (a, b)]
        exact = mpmath.log(mpmath.beta(c, d) / mpmath.beta(a, b)) + (a - c) * psi[0]
        exact += (b - d) * psi[1]
    assert kl_divergence(p, q) == approx(float(exact), rel=1e-7, abs=1e-10)
    distance = total_variation(p, q)
    assert distance == approx(total_variation(q.transform("logit"), p.transform("logit")), abs=1e-8)
    assert distance <= math.sqrt(max(float(exact), 0) / 2) + 1e-9


def test_ranges_that_differ():
    narrow, wide = pk.Uniform(0, 1), pk.Uniform(-1, 3)
    assert total_variation(narrow, wide) == approx(0.75)
    assert total_variation(narrow, pk.Uniform(2, 3)) == 1
    assert kl_divergence(narrow, wide) == approx(math.log(4))
    assert kl_divergence(wide, narrow) == math.inf
    assert kl_divergence(pk.Cauchy(0, scale=1), STANDARD) == math.inf


def test_a_narrow_component_is_not_missed():
    spiked = pk.Mixture([STANDARD, pk.Normal(0.7, sd=1e-9)], [0.9, 0.1])
    assert total_variation(STANDARD, spiked) == approx(0.1, abs=1e-8)


def test_counts():
    p, q, k = pk.BinomialCount(10, 0.3), pk.PoissonCount(3), np.arange(60)
    masses = stats.binom.pmf(k, 10, 0.3), stats.poisson.pmf(k, 3)
    assert total_variation(p, q) == approx(np.abs(masses[0] - masses[1]).sum() / 2, rel=1e-10)
    assert kl_divergence(p, q) == approx(stats.entropy(*masses), rel=1e-10)
    assert kl_divergence(q, p) == math.inf
    assert total_variation(STANDARD, p) == approx(1)


def test_spikes():
    assert total_variation(SPIKE_AND_SLAB, STANDARD) == approx(0.3)
    assert total_variation(SPIKE_AND_SLAB, pk.Discrete([0.0])) == approx(0.7)
    assert kl_divergence(STANDARD, SPIKE_AND_SLAB) == approx(-math.log(0.7))
    assert kl_divergence(SPIKE_AND_SLAB, STANDARD) == math.inf
    even = pk.Mixture([pk.Discrete([0.0]), STANDARD])
    assert kl_divergence(SPIKE_AND_SLAB, even) == approx(stats.entropy([0.3, 0.7], [0.5, 0.5]))


@pytest.mark.parametrize("distance", [total_variation, kl_divergence])
def test_what_has_no_distance_is_refused(distance):
    with pytest.raises(pk.ImproperError):
        distance(pk.Flat(), STANDARD)
    with pytest.raises(pk.BayesError, match="one parameter"):
        distance(STANDARD, pk.Dirichlet([1, 1]))
    with pytest.raises(pk.BayesError, match="one distribution, not an array"):
        distance(pk.Beta([1, 2], 3), STANDARD)


@pytest.mark.parametrize("theta", [0.001, 0.2, 0.5, 0.97])
def test_jeffreys_gives_small_neighbourhoods_equal_mass(theta):
    ends = np.array(kl_neighbourhood(pk.Bernoulli(), theta, 1e-8))
    divergences = special.rel_entr(theta, ends) + special.rel_entr(1 - theta, 1 - ends)
    assert divergences == approx(1e-8, rel=1e-6, abs=0)
    mass = jeffreys(pk.Bernoulli()).probability(*ends)
    assert mass == approx(2 * math.sqrt(2e-8) / math.pi, rel=1e-5)


def test_neighbourhoods_that_are_narrow_or_one_sided():
    low, high = kl_neighbourhood(pk.NormalMean(sd=1e-3), 1e4, 0.5)
    assert (low - 1e4, high - 1e4) == approx((-1e-3, 1e-3), rel=1e-5)
    assert kl_neighbourhood(pk.UniformUpper(), 3, 0.01) == approx((3, 3 * math.exp(0.01)))


@pytest.mark.parametrize("small", [0.3, 0.02, 0.01, 1e-3, 1e-4, 1e-6])
@pytest.mark.parametrize("ratio", [1.1, 2, 3, 30])
def test_spikes_that_cross_closer_to_an_end_than_floats_reach(small, ratio):
    # The distribution functions are u and u ** ratio, for u = x ** small.
    expected = ratio ** (1 / (1 - ratio)) - ratio ** (ratio / (1 - ratio))
    large = small * ratio
    assert total_variation(pk.Beta(small, 1), pk.Beta(large, 1)) == approx(expected, rel=1e-6)
    assert total_variation(pk.Beta(1, large), pk.Beta(1, small)) == approx(expected, rel=1e-6)


def test_a_hidden_crossing_with_no_power_law_is_refused():
    spikes = pk.Mixture([pk.Beta(1, 0.01), pk.Beta(1, 0.03)], [0.5, 0.5])
    with pytest.raises(pk.AccuracyError, match="closer to 1"):
        total_variation(spikes, pk.Beta(1, 0.005))


def test_divergence_from_a_vague_prior():
    gamma = kl_divergence(pk.Gamma(0.001, rate=0.002), pk.Gamma(1, rate=3))
    assert gamma == approx(-stats.gamma.entropy(0.001, scale=500) - math.log(3) + 3 * 0.5)
    assert kl_divergence(pk.Beta(0.001, 2), pk.Beta(1, 1)) == approx(-stats.beta.entropy(0.001, 2))


def test_divergence_between_normals_of_nearly_one_width():
    assert kl_divergence(STANDARD, pk.Normal(0, sd=1 + 1e-9)) == approx(1e-18, rel=1e-5, abs=0)


@pytest.mark.parametrize(
    "model",
    [
        pk.Binomial(n=9),
        pk.NegativeBinomial(3),
        pk.ExponentialRate(),
        pk.NormalPrecision(),
        pk.NormalVariance(),
        pk.NormalScale(),
    ],
    ids=repr,
)
def test_a_neighbourhoods_formula_agrees_with_summing_or_integrating(model):
    for end in kl_neighbourhood(model, 0.3, 0.2):
        assert kl_divergence(model.given(0.3), model.given(end)) == approx(0.2, rel=1e-7)


def test_a_narrow_gap_in_a_mixture_makes_the_divergence_infinite():
    gapped = pk.Mixture([pk.Uniform(0, 0.41), pk.Uniform(0.41001, 1)])
    assert kl_divergence(pk.Beta(2, 2), gapped) == math.inf


def test_many_components_and_a_narrow_one_against_a_grid():
    means, sds = np.random.default_rng(0).uniform([[-3], [0.3]], [[3], [1]], (2, 30))
    sds[0] = 1e-4
    many = pk.Mixture([pk.Normal(mean, sd=sd) for mean, sd in zip(means, sds, strict=True)])
    x = np.union1d(np.linspace(-12, 12, 60_001), means[0] + np.linspace(-2e-3, 2e-3, 4001))
    q, p = stats.norm.pdf(x[:, None], means, sds).mean(axis=1), stats.norm.pdf(x)
    assert kl_divergence(STANDARD, many) == approx(np.trapezoid(p * np.log(p / q), x), rel=1e-6)
    assert total_variation(STANDARD, many) == approx(np.trapezoid(abs(p - q), x) / 2, rel=1e-6)


def test_neighbourhoods_at_extreme_scales():
    assert kl_neighbourhood(pk.NormalMean(sd=1e-20), 0, 0.5) == approx((-1e-20, 1e-20), abs=0)
    for end in kl_neighbourhood(pk.Poisson(), 1e8, 0.5):
        with mpmath.workdps(40):
            assert float(1e8 * mpmath.log(1e8 / mpmath.mpf(end)) + end - 1e8) == approx(0.5)
