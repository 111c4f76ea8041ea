import copy
import math
import pickle

import numpy as np
import pytest
from numpy import inf
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import special, stats

import priorkit as pk


def gumbel(x):
    return -x - np.exp(-x)


TWINS = [
    (pk.Beta(2, 8), stats.beta(2, 8)),
    (pk.Gamma(shape=2, scale=3), stats.gamma(2, scale=3)),
    (pk.Exponential(rate=4), stats.expon(scale=0.25)),
    (pk.InverseGamma(5, scale=2), stats.invgamma(5, scale=2)),
    (pk.Normal(1, sd=2), stats.norm(1, 2)),
    (pk.LogNormal(1, sigma=0.5), stats.lognorm(0.5, scale=math.e)),
    (pk.StudentT(5, 1, scale=2), stats.t(5, 1, 2)),
    (pk.Laplace(1, scale=2), stats.laplace(1, 2)),
    (pk.Uniform(1, 4), stats.uniform(1, 3)),
    (pk.Pareto(5, minimum=2), stats.pareto(5, scale=2)),
    (pk.Lomax(5, scale=2), stats.lomax(5, scale=2)),
    (pk.Normal(0, sd=1).truncate(-1, 2), stats.truncnorm(-1, 2)),
    (pk.Beta(3, 6).transform("odds"), stats.betaprime(3, 6)),
    (pk.Gamma(3, rate=1).transform("log"), stats.loggamma(3)),
    (pk.Gamma(2, rate=0.5).transform("sqrt"), stats.chi(4)),
    (pk.Uniform(0, 1).transform("logit"), stats.logistic()),
    (pk.Exponential(rate=1).transform(np.cbrt), stats.weibull_min(3)),
    (pk.from_logpdf(gumbel), stats.gumbel_r()),
    (pk.from_scipy(stats.rayleigh(1, 2)), stats.rayleigh(1, 2)),
    (pk.from_scipy(stats.Normal(mu=1, sigma=2)), stats.norm(1, 2)),
    (pk.Mixture([pk.Beta(2, 3), pk.Beta(3, 2)]), stats.beta(2, 2)),
    (pk.BinomialCount(12, 0.3), stats.binom(12, 0.3)),
    (pk.PoissonCount(3.5), stats.poisson(3.5)),
    (pk.NegativeBinomialCount(2.5, 0.3), stats.nbinom(2.5, 0.3)),
    (pk.BetaBinomial(12, 2, 3), stats.betabinom(12, 2, 3)),
    (pk.from_scipy(stats.geom(0.2)), stats.geom(0.2)),
    (
        pk.Discrete([3, 1, 2, 1], [0.5, 0.125, 0.25, 0.125]),
        stats.rv_discrete(values=([1, 2, 3], [0.25, 0.25, 0.5]))(),
    ),
]
twins = pytest.mark.parametrize(("ours", "theirs"), TWINS, ids=[repr(ours) for ours, _ in TWINS])


@twins
def test_it_agrees_with_scipy(ours, theirs):
    q = np.array([[0.001, 0.3], [0.6, 0.98]])
    x = np.concatenate([theirs.ppf(q).ravel(), [-7.5, 1.25, np.nan]])
    density = theirs.pmf(x) if ours.is_discrete else theirs.pdf(x)
    assert_allclose(ours.pdf(x), density, 1e-8)
    assert_allclose([ours.cdf(x), ours.sf(x)], [theirs.cdf(x), theirs.sf(x)], 1e-8)
    assert_allclose(np.exp([ours.logcdf(x), ours.logsf(x)]), [theirs.cdf(x), theirs.sf(x)], 1e-8)
    assert_allclose([ours.ppf(q), ours.isf(q)], [theirs.ppf(q), theirs.isf(q)], 1e-8)
    for name in ("mean", "var", "std", "entropy", "support"):
        assert_allclose(getattr(ours, name)(), getattr(theirs, name)(), 1e-8, atol=1e-10)
    assert_array_equal([ours.cdf([-inf, inf]), ours.pdf([-inf, inf])], [[0, 1], [0, 0]])
    assert_array_equal(ours.ppf([0, 1]), ours.support())
    assert {type(value) for value in (ours.pdf(1), ours.cdf(1), ours.ppf(0.5), ours.mean())} == {
        float
    }


@twins
def test_draws(ours, theirs):
    draws = ours.rvs((40, 50), rng=1)
    x = theirs.ppf([0.1, 0.5, 0.9])
    assert_allclose([(draws <= cut).mean() for cut in x], theirs.cdf(x), atol=0.04)
    assert_array_equal(draws, ours.rvs((40, 50), random_state=np.random.default_rng(1)))
    assert np.ndim(ours.rvs(rng=1)) == 0


@twins
def test_to_scipy(ours, theirs):
    if not isinstance(getattr(ours, "frozen", None), stats.Normal):
        converted = ours.to_scipy()
        assert_allclose(
            [converted.cdf(1), converted.ppf(0.4), converted.mean()],
            [theirs.cdf(1), theirs.ppf(0.4), theirs.mean()],
            1e-8,
            atol=1e-10,
        )
    assert_allclose(pk.from_scipy(theirs).cdf(1), ours.cdf(1), 1e-8)


@twins
def test_posteriors_are_immutable_and_survive_pickling(ours, theirs):
    posterior = ours.update(pk.NormalMean(sd=2), [theirs.median()] * 2)
    interval = posterior.interval()
    for twin in (pickle.loads(pickle.dumps(posterior)), copy.deepcopy(posterior)):
        assert twin.interval() == interval
        assert twin.derivation.route == posterior.derivation.route
    with pytest.raises(AttributeError, match="immutable"):
        posterior.derivation = None


def test_array_parameters_are_copied_and_broadcast():
    alpha = np.array([1.0, 2, 3])
    many = pk.Beta(alpha, 2)
    alpha[0] = 99
    assert_allclose(many.mean(), [1 / 3, 1 / 2, 3 / 5])
    assert_allclose(many.interval(0.9), stats.beta([1, 2, 3], 2).interval(0.9))
    assert many.cdf([[0.2], [0.4]]).shape == many.rvs((2, 3)).shape == (2, 3)
    assert many[1] == pk.Beta(2, 2)
    assert len({many, pk.Beta([1, 2, 3], 2)}) == 1
    with pytest.raises(ValueError, match="read-only"):
        pickle.loads(pickle.dumps(many)).alpha[0] = 5
    with pytest.raises(pk.BayesError, match="pick one"):
        many.hdi()


def test_many_mixture_quantiles_at_once():
    coin = pk.Mixture([pk.Beta(400, 400), pk.Beta(0.1, 0.1), pk.Beta(1, 1)], [0.8, 0.15, 0.05])
    q = np.linspace(0.001, 0.97, 60)
    assert_allclose(coin.ppf(q), [coin.ppf(level) for level in q], 1e-8)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: pk.Beta(-1, 2), "alpha must be zero or positive"),
        (lambda: pk.Beta("two", 2), "alpha must be a number"),
        (lambda: pk.Beta([1, 2], [1, 2, 3]), "shapes do not match"),
        (lambda: pk.Normal(np.nan, sd=1), "mean must be a finite number"),
        (lambda: pk.Normal(0, sd=0), "sd must be positive"),
        (lambda: pk.Gamma(2), "either rate= or scale="),
        (lambda: pk.Gamma(2, rate=1, scale=1), "either rate= or scale="),
        (lambda: pk.Uniform(2, 1), "low < high"),
        (lambda: pk.Mixture([pk.Beta(1, 1)] * 2, [0.5, 0.6]), "sum to 1, not 1.1"),
        (lambda: pk.Mixture([pk.Beta(1, 1)] * 2, [1]), "weights must be 2 numbers, not 1"),
        (lambda: pk.Mixture([pk.Beta(1, 1), pk.Flat()]), "improper"),
        (lambda: pk.Beta(1, 1).ppf(1.2), "between 0 and 1"),
        (lambda: pk.Beta(1, 1).interval(95), "between 0 and 1"),
        (lambda: pk.Beta(1, 1).hdi(95), "at most 1"),
        (lambda: pk.Beta(1, 1).mode(), "flat on top"),
        (lambda: pk.Beta(1, 1).truncate(2, 3), "no mass"),
        (lambda: pk.Flat().cdf(0), "improper"),
        (lambda: pk.Normal(0, sd=1).transform("log"), "truncate"),
        (lambda: pk.Normal(0, sd=1).transform("tan"), "unknown transformation"),
        (lambda: pk.Normal(0, sd=1).transform(np.square), "monotone"),
        (lambda: pk.Normal(0, sd=1).transform(np.exp, np.exp), "does not undo"),
        (lambda: pk.Normal(0, sd=1).transform(lambda x: max(x, 0)), "constant over a stretch"),
        (lambda: pk.from_scipy(stats.gamma), "parameters filled in"),
        (lambda: pk.from_scipy(stats.gamma(-1)), "does not accept"),
        (lambda: pk.Dirichlet([1, 2]).cdf(0.5), "marginal"),
    ],
)
def test_bad_requests_name_their_cause(build, cause):
    with pytest.raises(pk.BayesError, match=cause):
        build()


def test_ambiguous_parameters_must_be_named():
    for family in (pk.Normal, pk.Gamma, pk.Cauchy, pk.InverseGamma, pk.LogNormal):
        with pytest.raises(TypeError, match="positional"):
            family(1, 2)


def test_named_transformations_stay_exact_in_the_far_tails():
    assert_allclose(pk.Beta(0, 0).transform("logit").logpdf([-1e5, 0, 40, 800]), 0, atol=1e-9)
    spread = pk.Beta(0.01, 0.02).transform("logit")
    assert_allclose(
        [spread.mean(), spread.var()],
        [special.digamma(0.01) - special.digamma(0.02), special.polygamma(1, [0.01, 0.02]).sum()],
        1e-8,
    )
    assert_allclose(spread.logsf(spread.isf(1e-40)), np.log(1e-40), 1e-9)
    vague = pk.Gamma(0.001, rate=0.001).transform("log")
    assert_allclose(vague.mean(), special.digamma(0.001) - np.log(0.001), 1e-8)


def test_a_transformations_density_at_its_ends():
    x = [0, 1e-30, 1]
    assert_allclose(pk.Uniform(0, 1).transform(np.sqrt).pdf(x), [0, 2e-30, 2], 1e-8)
    assert_allclose(pk.Uniform(0, 1).transform(np.square).pdf(x), [inf, 0.5e15, 0.5], 1e-8)


def test_discrete_summaries():
    belief = pk.Discrete([1, 2, 3, 4], [0.4, 0.1, 0.1, 0.4])
    assert (belief.modes(), belief.hdi(0.8), belief.median()) == ((1, 4), [(1, 1), (4, 4)], 2)
    assert pk.PoissonCount(3).modes() == (2, 3)
    assert_allclose(pk.PoissonCount(3).truncate(1).mean(), 3 / (1 - np.exp(-3)), 1e-12)


def test_joint_families():
    point = [0.2, 0.3, 0.5]
    ours, theirs = pk.Dirichlet([2, 3, 4]), stats.dirichlet([2, 3, 4])
    assert_allclose(
        [ours.logpdf(point), ours.entropy(), *ours.var()],
        [theirs.logpdf(point), theirs.entropy(), *theirs.var()],
    )
    counts = ours.predictive(pk.Multinomial(n=7))
    assert_allclose(
        counts.logpmf([5, 0, 2]), stats.dirichlet_multinomial([2, 3, 4], 7).logpmf([5, 0, 2])
    )
    assert_allclose(counts.logpmf([5, 0, 2]), ours.log_marginal(pk.Multinomial(), [5, 0, 2]))
    joint = pk.NormalGamma(1, kappa=2, shape=3, rate=4)
    assert_allclose(
        joint.logpdf([0.5, 2]),
        stats.norm(1, 0.5).logpdf(0.5) + stats.gamma(3, scale=0.25).logpdf(2),
    )


@pytest.mark.parametrize(
    ("belief", "model"),
    [
        (pk.NormalGamma(1, kappa=2, shape=3, rate=4), pk.NormalMeanPrecision()),
        (pk.BilateralPareto(1, 2, 6), pk.UniformEndpoints()),
    ],
)
def test_joint_families_against_their_own_draws(belief, model):
    draws = belief.rvs(40_000, rng=0)
    assert_allclose(draws.mean(axis=0), belief.mean(), atol=0.02)
    assert_allclose(-belief.logpdf(draws).mean(), belief.entropy(), atol=0.03)
    for x in (0.2, 1.5, 3):
        assert_allclose(belief.predictive(model).logpdf(x), belief.log_marginal(model, x), 1e-10)
        assert_allclose(
            np.exp(model.log_likelihood(draws, x)).mean(), belief.predictive(model).pdf(x), 0.15
        )


def test_a_t_with_infinite_df_is_normal():
    assert pk.StudentT(np.inf, 1, scale=2) == pk.Normal(1, sd=2)
    both = pk.StudentT([3, np.inf])
    assert both.logsf(50) == approx([stats.t.logsf(50, 3), stats.norm.logsf(50)])


def test_extreme_parameters():
    assert_allclose(pk.Gamma(1e22, rate=1e22).cdf([0.997, 1, 1.003]), [0, 0.5, 1], 1e-9)
    pooled = stats.binom.logpmf(7, 20, 0.3)
    assert_allclose(pk.Beta(3e60, 7e60).log_marginal(pk.Binomial(20), 7), pooled, 1e-10)
    noncentral = stats.ncx2(10_000, 10_000)
    assert_allclose(pk.from_scipy(noncentral).pdf(20_000), noncentral.pdf(20_000), 1e-9)
