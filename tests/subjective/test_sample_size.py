"""How many observations a prior is worth."""

import math

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

import priorkit as pk
from priorkit_empirical import hierarchical_bayes
from priorkit_subjective import effective_sample_size

ROBUST = pk.Mixture([pk.Beta(20, 80), pk.Beta(2, 2)], weights=[0.9, 0.1])
COIN = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], weights=[0.8, 0.15, 0.05])


@pytest.mark.parametrize("method", ["moments", "elir"])
@pytest.mark.parametrize(
    ("prior", "model", "size"),
    [
        (pk.Beta(0.5, 8), None, 8.5),
        (pk.Gamma(3, rate=5), pk.Poisson(), 5),
        (pk.Gamma(3, rate=5), pk.ExponentialRate(), 3),
        (pk.Gamma(3, rate=5), pk.NormalPrecision(), 6),
        (pk.Normal(1, sd=2), pk.NormalMean(sd=3), 2.25),
    ],
)
def test_a_conjugate_prior_is_worth_its_pseudo_sample(prior, model, size, method):
    assert effective_sample_size(prior, model, method=method) == approx(size)
    twice = pk.Mixture([prior, prior], weights=[0.3, 0.7])
    assert effective_sample_size(twice, model, method=method) == approx(size)


def test_the_size_of_other_priors():
    assert effective_sample_size(pk.Dirichlet([1, 2, 3])) == 6
    assert effective_sample_size(pk.Beta(0, 0)) == 0
    assert effective_sample_size(pk.Flat(), pk.Bernoulli()) == approx(2)
    assert effective_sample_size(pk.StudentT(4, scale=1), pk.NormalMean(sd=2)) == approx(2)
    assert effective_sample_size(pk.Discrete([0.5]), pk.Bernoulli()) == math.inf
    variance = np.dot([0.8, 0.15, 0.05], stats.beta.var([400, 0.1, 1], [400, 0.1, 1]))
    assert effective_sample_size(COIN) == approx(0.25 / variance - 1)


def _beta(a, b):
    return lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mpmath.beta(a, b)


def _gamma(a, b):
    return lambda x: b**a * x ** (a - 1) * mpmath.exp(-b * x) / mpmath.gamma(a)


@pytest.mark.parametrize(
    ("parts", "model", "densities", "information", "cuts"),
    [
        (
            [pk.Beta(20, 30), pk.Beta(2, 3)],
            pk.Bernoulli(),
            [_beta(20, 30), _beta(2, 3)],
            lambda x: 1 / (x * (1 - x)),
            [1e-12, 0.2, 0.4, 0.6, 1 - 1e-12],
        ),
        (
            [pk.Gamma(30, rate=10), pk.Gamma(3, rate=2)],
            pk.Poisson(),
            [_gamma(30, 10), _gamma(3, 2)],
            lambda x: 1 / x,
            [1e-12, 1.5, 3, 5, 8, 30],
        ),
        (
            [pk.Normal(-2, sd=2), pk.Normal(2, sd=1)],
            pk.NormalMean(sd=10),
            [lambda x: mpmath.npdf(x, -2, 2), lambda x: mpmath.npdf(x, 2, 1)],
            lambda x: 0.01,
            [-20, -2, 2, 6, 20],
        ),
    ],
)
def test_elir_against_its_definition(parts, model, densities, information, cuts):
    def density(x):
        return 0.75 * densities[0](x) + 0.25 * densities[1](x)

    def ratio(x):
        return -mpmath.diff(lambda t: mpmath.log(density(t)), x, 2) / information(x)

    expected = mpmath.quad(lambda x: ratio(x) * density(x), cuts, maxdegree=4)
    found = effective_sample_size(pk.Mixture(parts, weights=[0.75, 0.25]), model, method="elir")
    assert found == approx(float(expected), rel=1e-6)


def test_elir_of_many_components_against_second_differences():
    alphas, betas = np.random.default_rng(0).uniform(3, 60, (2, 40))
    eta, step = np.linspace(-14, 14, 14_001, retstep=True)
    p = special.expit(eta)
    density = stats.beta.pdf(p[:, None], alphas, betas).mean(axis=1) * p * (1 - p)
    expected = np.sum(-np.diff(np.log(density), 2) / step * (density / p / (1 - p))[1:-1])
    prior = pk.Mixture(list(map(pk.Beta, alphas, betas)))
    assert effective_sample_size(prior, method="elir") == approx(expected, rel=1e-5)


def test_elir_of_a_hierarchical_prior_is_its_average_over_the_central_99_percent():
    model = pk.Binomial(n=[107, 44, 51, 39, 139, 20, 78, 35])
    prior = hierarchical_bayes(model, [23, 12, 19, 9, 39, 6, 9, 10]).prior
    low, high = special.logit(prior.interval(0.99))
    step = (high - low) / 1500
    p = special.expit(low + step * (np.arange(-1, 1501) + 0.5))
    density = prior.pdf(p)
    bends = -np.diff(np.log(density * p * (1 - p)), 2)
    size = effective_sample_size(prior, method="elir")
    assert size == approx(bends @ density[1:-1] / step / 0.99, rel=1e-4)
    hedged = pk.Mixture([prior, pk.Beta(1, 1)], [0.8, 0.2])
    assert 0.5 * size < effective_sample_size(hedged, method="elir") < 0.8 * size


def test_elir_grows_on_average_by_the_sample_size():
    model = pk.Binomial(n=4)
    after = [effective_sample_size(ROBUST.update(model, x), method="elir") for x in range(5)]
    chances = ROBUST.predictive(model).pmf(np.arange(5))
    assert chances @ after == approx(effective_sample_size(ROBUST, method="elir") + 4, rel=1e-7)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: effective_sample_size(pk.Gamma(2, rate=1)), "give a model"),
        (lambda: effective_sample_size(COIN, method="elir"), "negative or infinitely"),
        (lambda: effective_sample_size(COIN, method="other"), "method must be"),
        (lambda: effective_sample_size(pk.Uniform(0, 1), pk.Poisson(), method="elir"), "of Gamma"),
        (lambda: effective_sample_size(pk.Cauchy(scale=1), pk.NormalMean(sd=1)), "finite variance"),
        (lambda: effective_sample_size(pk.Normal(sd=1), pk.Bernoulli()), "truncate"),
        (lambda: effective_sample_size(pk.Normal(sd=1), pk.NormalMean(sd=[1, 2])), "single sd"),
        (lambda: effective_sample_size(pk.Beta(1, 1), pk.UniformUpper()), "no effective"),
        (lambda: effective_sample_size(pk.Beta([1, 2], [1, 2])), "not an array"),
        (lambda: effective_sample_size(0.5), "prior must be a distribution"),
    ],
)
def test_a_question_without_an_answer_is_refused_with_the_cause(call, cause):
    with pytest.raises(pk.BayesError, match=cause):
        call()
