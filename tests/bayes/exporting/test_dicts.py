import copy
import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import priorkit as pk
import priorkit_convenience as pc
import priorkit_empirical as pe
import priorkit_objective as po
import priorkit_subjective as ps

BETA = pk.Beta(2, 8)
EXACT = [
    BETA,
    pk.Beta(0, 0),
    pk.Beta([2, 3], 8),
    pk.Flat(),
    pk.Flat(0),
    pk.Uniform(1, 2),
    pk.Exponential(rate=2),
    pk.Gamma(2, rate=3),
    pk.InverseGamma(2, scale=3),
    pk.LogNormal(1, sigma=2),
    pk.HalfNormal(scale=2),
    pk.Pareto(2, minimum=3),
    pk.Lomax(2, start=1, scale=-3),
    pk.Normal(1, sd=2),
    pk.Laplace(1, scale=2),
    pk.Cauchy(1, scale=2),
    pk.StudentT(3, 1, scale=2),
    pk.BinomialCount(5, 0.3),
    pk.PoissonCount(3),
    pk.NegativeBinomialCount(3, 0.2),
    pk.BetaBinomial(5, 1, 2),
    pk.Dirichlet([1, 2, 3]),
    pk.NormalGamma(0, kappa=1, shape=2, rate=3),
    pk.BilateralPareto(np.inf, -np.inf, 0),
    pk.Discrete([1, 2, 5], [0.3, 0, 0.7]),
    pk.Mixture([pk.Discrete([0]), pk.Mixture([BETA, pk.Beta(1, 1)])], [0.3, 0.7]),
    pk.Mixture(pk.Beta(np.arange(1, 2000), 3)),
    pk.Simulated([0.1, 0.5, 0.7]),
    pk.Cauchy(scale=1).truncate(0),
    BETA.transform("odds"),
    pk.Normal([0, 1], sd=1).truncate(0),
    10 * BETA + 3,
    pk.Independent({"rate": BETA, "shift": pk.Flat()}),
    ps.from_quantiles(pk.Beta, {0.05: 0.05, 0.95: 0.45}),
]
CLOSE = {
    "scipy by name": lambda: pk.from_scipy(stats.weibull_min(2, scale=3)),
    "scipy by table": lambda: pk.from_scipy(stats.exponnorm(2)),
    "scipy counts": lambda: pk.from_scipy(stats.hypergeom(20, 7, 12)),
    "a kink": lambda: pk.from_logpdf(lambda x: -abs(x - 3)),
    "a jump": lambda: pk.from_logpdf(lambda x: np.where(x < 0.3, 0, -2.0), (0, 1)),
    "a gap": lambda: pk.from_logpdf(lambda x: np.where(abs(x) < 1, -np.inf, -(x**2))),
    "poles": lambda: pk.from_logpdf(lambda x: -0.5 * np.log(x * (1 - x)), (0, 1)),
    "no variance": lambda: pk.from_logpdf(lambda x: -3 * np.log1p(x), (0, np.inf)),
    "narrow": lambda: pk.Cauchy(scale=1).update(pk.NormalMean(sd=1e-3), 5000),
    "own transform": lambda: BETA.transform(lambda x: x**3),
    "maximum entropy": lambda: pc.max_entropy((0, 1), mean=0.2, probabilities={(0.5, 1): 0.1}),
    "Jeffreys": lambda: po.jeffreys(pk.Binomial(n=5)),
    "hierarchical": lambda: pe.hierarchical_bayes(pk.Binomial(n=30), [2, 11, 7, 20, 4]).prior,
}


def through_json(prior):
    return pk.from_dict(json.loads(json.dumps(prior.to_dict(), allow_nan=False)))


@pytest.mark.parametrize("prior", EXACT, ids=repr)
def test_a_prior_with_a_formula_comes_back_equal(prior):
    assert prior == through_json(prior)


@pytest.mark.parametrize("name", CLOSE)
def test_any_other_comes_back_with_the_same_numbers(name):
    prior = CLOSE[name]()
    back, x = through_json(prior), prior.ppf([1e-5, 0.1, 0.5, 0.9, 0.999])
    assert back.cdf(x) == approx(prior.cdf(x), rel=1e-6)
    assert back.logpdf(x) == approx(prior.logpdf(x), abs=1e-6)
    assert (back.mean(), back.std()) == approx((prior.mean(), prior.std()), 1e-6, 1e-8)


def test_an_improper_function_stays_improper_and_updates_alike():
    back = through_json(pk.from_logpdf(lambda x: -np.log(x), (0, np.inf)))
    assert not back.is_proper
    assert back.update(pk.Poisson(), [3, 4]).mean() == approx(3.5, rel=1e-8)


@pytest.mark.parametrize("sd", [None, 2])
def test_a_regression_posterior_comes_back(sd):
    design = pd.DataFrame({"one": np.ones(6), "dose": np.arange(6)})
    parts = [pk.Normal(sd=1), pk.Normal(3, sd=0.5), pk.HalfNormal(scale=2)][: 2 if sd else 3]
    posterior = pk.Independent(parts).update(pk.LinearRegression(design, sd=sd), [1, 3, 2, 6, 7, 7])
    back = through_json(posterior)
    assert back.names == posterior.names
    assert back.mean() == approx(posterior.mean())
    assert back.cov() == approx(posterior.cov(), rel=1e-5)


def test_labels_are_kept():
    alpha = pd.Series([1, 2], index=["red", "blue"])
    assert through_json(pk.Dirichlet(alpha)).labels == ("red", "blue")
    assert through_json(pk.Beta(alpha, 3))["blue"] == pk.Beta(2, 3)


def nested(levels, width):
    data = {"kind": "Beta", "alpha": 1, "beta": 1}
    for _ in range(levels):
        data = {"kind": "Mixture", "components": [data] * width}
    return data


CUT = {"kind": "Truncated", "base": nested(0, 1), "low": 0.1, "high": 0.5}
NOISE = {"kind": "Tabulated", "support": [0, 1], "centre": 0, "scale": 1, "breaks": []}
NOISE |= {"edges": np.linspace(-5, 5, 701).tolist(), "log_density": [[0.0, 5.0] * 6] * 700}
REFUSED = [
    ({**CUT, "base": NOISE}, "rough or ill-fitting"),
    ({"kind": "Mixture", "components": [NOISE] * 11}, "10 tables"),
    ({"version": 2}, "later priorkit"),
    ({"version": True}, "version must be"),
    ({"kind": "eval"}, "kind must be"),
    ({"kind": "Beta", "alpha": 1}, "missing .*beta"),
    ({"kind": "Beta", "alpha": 1, "beta": 1, "gamma": 1}, "unexpected .*gamma"),
    ({"kind": "Beta", "alpha": "2", "beta": 1}, "alpha must be a number"),
    ({"kind": "Beta", "alpha": -1, "beta": 1}, "alpha must be zero or positive"),
    ({"kind": "Beta", "alpha": 10**5000, "beta": 1}, "bits"),
    ({"kind": "Beta", "alpha": print, "beta": 1}, "only dicts, lists"),
    ({"kind": "Beta", "alpha": [[1.0]] * 2000, "beta": [1.0] * 2000}, "2,000,000 numbers"),
    ({"kind": "Discrete", "values": [0.0] * 2_000_001}, "2,000,000 numbers"),
    ({"kind": "scipy", "name": "test", "parameters": {}}, "name must be one of"),
    (nested(5000, 1), "levels"),
    (nested(8, 50), "1,000 parts"),
    ({"kind": "Mixture", "components": [CUT] * 51}, "50 truncations"),
    ({**CUT, "base": nested(1, 2)}, "not a mixture"),
]


@pytest.mark.parametrize(("data", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_bad_data_is_refused_by_name(data, cause):
    with pytest.raises(pk.BayesError, match=cause):
        pk.from_dict({"version": 1, **data})


def test_any_one_wrong_value_gives_a_distribution_or_a_named_error():
    sound = [prior.to_dict() for prior in (*EXACT[:26], *EXACT[27:], CLOSE["poles"]())]
    outcomes = set()
    for data in sound:
        for key in data:
            for wrong in (None, "x", "nan", -1, [], [[1], 2], [1.0, 2.0], {}, {"kind": []}, True):
                try:
                    outcomes.add(isinstance(pk.from_dict({**data, key: wrong}), pk.Distribution))
                except pk.BayesError:
                    outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_reading_leaves_the_data_as_it_was():
    data = EXACT[25].to_dict()
    before = copy.deepcopy(data)
    pk.from_dict(data)
    assert data == before
