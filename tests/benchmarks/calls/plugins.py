"""Calls of the four built-in plugins."""

import contextlib
from functools import partial

import numpy as np
from scipy import special

import priorkit as pk
import priorkit_convenience as pc
import priorkit_empirical as pe
import priorkit_objective as po
import priorkit_subjective as ps

from .inputs import (
    COMPONENTS,
    GROUPS,
    OBSERVATIONS,
    ONE,
    POINTS,
    Call,
    groups,
    integrated,
    mixture,
    noise,
    outliers,
    rng,
    shares,
)


def function(module, names, case, sizes, arguments, options=lambda n: {}):
    """A call of the first of `names`, with `arguments(n)` and `options(n)`."""

    def prepare(n):
        return partial(getattr(module, names.split()[0]), *arguments(n), **options(n))

    return Call(names, case, sizes, prepare)


def methods(owner, case, sizes, make, **arguments):
    """A call of each named method of `make(n)`, with its arguments."""

    def call(name):
        def prepare(n):
            return partial(getattr(make(n), name), *arguments[name])

        return Call(f"{owner}.{name}", case, sizes, prepare)

    return map(call, arguments)


def nothing(_):
    return ()


def quantiles(n):
    return {p: special.gammaincinv(3, p) ** 1.1 for p in shares(n)}


def elicited(n):
    return ps.from_quantiles(pk.Gamma, quantiles(n))


subjective = partial(function, ps)
SUBJECTIVE = [
    subjective(
        "from_quantiles Judgement", "n quantiles", (3, 99), lambda n: (pk.Gamma, quantiles(n))
    ),
    subjective(
        "from_chips",
        "n bins",
        (5, 500),
        lambda n: (pk.Beta, np.linspace(0, 1, n + 1), 1 + np.arange(n)),
    ),
    subjective(
        "from_moments", "a Gamma", ONE, lambda _: [pk.Gamma], lambda _: {"mean": 9, "sd": 2}
    ),
    subjective(
        "from_sample_size",
        "n trials",
        POINTS,
        lambda _: [pk.Beta],
        lambda n: {"mean": 0.2, "size": n},
    ),
    subjective(
        "from_proportions", "n categories", POINTS, lambda n: [shares(n)], lambda _: {"size": 9}
    ),
    subjective("linear_pool", "n experts", COMPONENTS, lambda n: [mixture(n).components]),
    Call(
        "log_pool",
        "n experts of two families, and the mean",
        (4, 40),
        lambda n: lambda: ps.log_pool([pk.Normal(0.4, sd=1), *mixture(n).components]).mean(),
    ),
    Call(
        "log_pool",
        "two mixtures of n, and the mean",
        COMPONENTS,
        lambda n: lambda: ps.log_pool([mixture(n), mixture(n, seed=1)]).mean(),
    ),
    subjective(
        "prior_predictive",
        "n weeks",
        POINTS,
        lambda _: (pk.Gamma(5, rate=0.25), pk.Poisson()),
        lambda n: {"size": 7, "draws": n},
    ),
    subjective(
        "prior_predictive",
        "two parameters, n samples",
        (100, 10_000),
        lambda _: (pk.NormalGamma(0, kappa=1, shape=2, rate=1), pk.NormalMeanPrecision()),
        lambda n: {"size": 7, "draws": n},
    ),
    subjective(
        "effective_sample_size", "moments, n components", COMPONENTS, lambda n: [mixture(n)]
    ),
    *methods("Elicited", "n quantiles", (3, 99), elicited, explain=(), plot=()),
]


def logistic_prior(n):
    dose = np.linspace(-1, 2, n)

    def logistic(beta, responded):
        return special.log_expit((2 * responded - 1) * (beta[0] + beta[1] * dose))

    return po.jeffreys(logistic, support=[(-np.inf, np.inf)] * 2)


def refused_update(prior):
    with contextlib.suppress(pk.BayesError):
        prior.update(None, None)


def waiting(rate, x):
    return np.log(rate) - rate * x


objective = partial(function, po)
PLANE = rng().normal(size=(100, 2))
OBJECTIVE = [
    *(
        objective(name, "closed form", ONE, lambda _: [pk.Binomial(n=20)])
        for name in ("flat", "haldane", "jeffreys")
    ),
    objective(
        "fisher_information", "closed form, n values", POINTS, lambda n: (pk.Poisson(), shares(n))
    ),
    objective(
        "fisher_information",
        "numerical, n values",
        (1, 100),
        lambda n: (waiting, shares(n)),
        lambda _: {"support": (0, np.inf)},
    ),
    *methods(
        "JointJeffreys",
        "100 points, n doses",
        (4, 40),
        logistic_prior,
        logpdf=[PLANE],
        pdf=[PLANE],
        explain=(),
        plot=(),
    ),
    Call(
        "JointJeffreys.update",
        "its refusal",
        ONE,
        lambda _: partial(refused_update, logistic_prior(4)),
    ),
    objective(
        "kl_divergence",
        "integrated, n trials",
        OBSERVATIONS,
        lambda n: (integrated(n), pk.Beta(2, 2)),
    ),
    objective(
        "total_variation",
        "integrated, n trials",
        OBSERVATIONS,
        lambda n: (integrated(n), pk.Beta(2, 2)),
    ),
    objective(
        "total_variation",
        "two mixtures of n",
        COMPONENTS,
        lambda n: (mixture(n), mixture(n, seed=1)),
    ),
    objective("kl_neighbourhood", "n trials", OBSERVATIONS, lambda n: (pk.Binomial(n=n), 0.3, 0.1)),
    objective(
        "kl_neighbourhood", "a waiting time", ONE, lambda _: (pk.ExponentialRate(), 0.3, 0.1)
    ),
    objective(
        "normal_approximation", "n observations", (10, 1000), lambda n: (outliers(), noise(n))
    ),
    objective("laplace_approximation", "a mixture of n", COMPONENTS, lambda n: [mixture(n)]),
    objective(
        "posterior_is_proper Propriety",
        "n observations",
        (10, 1000),
        lambda n: (pk.Flat(), outliers(), noise(n)),
    ),
    *methods(
        "Propriety",
        "no success in n trials",
        OBSERVATIONS,
        lambda n: po.posterior_is_proper(pk.Beta(0, 0), pk.Binomial(n=n), 0),
        explain=(),
        plot=(),
    ),
    Call(
        "reparameterise",
        "update by n observations",
        OBSERVATIONS,
        lambda n: partial(
            pk.Normal(0, sd=2).update,
            po.reparameterise(pk.Bernoulli(), special.expit),
            shares(n) < 0.4,
        ),
    ),
    objective(
        "implied_prior", "a mixture of n", (2, 20), lambda n: (mixture(n), lambda p: p * (1 - p))
    ),
    objective(
        "simulate_implied_prior",
        "n draws",
        POINTS,
        lambda _: ([pk.Beta(2, 3)] * 2, lambda p: p[0] - p[1]),
        lambda n: {"draws": n},
    ),
    Call(
        "squared_length",
        "n entries, and the interval",
        OBSERVATIONS,
        lambda n: lambda: po.squared_length(noise(n)).interval(),
    ),
    objective("soft_threshold", "n entries", POINTS, lambda n: (noise(n), 1)),
]


def fit_calls(name, owner, family):
    def fit(n):
        return getattr(pe, name)(*groups(family, n))

    case = f"n {family} groups"
    yield function(pe, name, case, (100_000, 1_000_000), lambda n: groups(family, n))
    yield from methods(
        owner, case, (20, 2000), fit, intervals=(), table=(), posterior=[0], explain=(), plot=()
    )
    if name == "hierarchical_bayes":
        yield Call(f"{owner}.prior", case, (20, 2000), lambda n: partial(getattr, fit(n), "prior"))


empirical = partial(function, pe)
EMPIRICAL = [
    *(
        call
        for names in (
            ("empirical_bayes", "EmpiricalFit"),
            ("hierarchical_bayes", "HierarchicalFit"),
        )
        for family in ("binomial", "normal", "Poisson")
        for call in fit_calls(*names, family)
    ),
    *(
        empirical(name, "n means", POINTS, lambda n: [noise(n)])
        for name in ("james_stein", "lindley", "strawderman")
    ),
    empirical(
        "grand_mean_bayes", "n means", POINTS, lambda n: [noise(n)], lambda _: {"nu": 3, "lam": 2}
    ),
    empirical(
        "mean_shrinkage",
        "n values",
        POINTS,
        lambda n: (30 * shares(n), 10),
        lambda _: {"k": 2, "s": 2},
    ),
    empirical(
        "shrinkage_risk", "n norms", (10, 1000), lambda n: ("strawderman", 10, 9 * shares(n))
    ),
    empirical("robbins", "n groups", GROUPS, lambda n: [rng().poisson(2, n)]),
    *(
        empirical(name, "the data", ONE, nothing)
        for name in ("batting", "eight_schools", "simulated_flippers")
    ),
]


def process(n):
    return pc.DirichletProcess(5, pk.Normal(0, sd=1)).update(noise(n))


def natural(n):
    return pc.conjugate_prior(lambda x: x, np.exp, m=n, s=2 * n)


def normal_check(n):
    return pk.Normal(0, sd=1), pk.NormalMean(sd=1), 3 + noise(n)


def tilted(n):
    return pc.solve_max_entropy(support=range(n), mean=n / 3)


convenience = partial(function, pc)
COUNTS = [3, 0, 2, 5]
CONVENIENCE = [
    convenience("conflict", "conjugate, n observations", OBSERVATIONS, normal_check),
    convenience(
        "conflict",
        "Cauchy prior, n observations",
        OBSERVATIONS,
        lambda n: (pk.Cauchy(0, scale=1), *normal_check(n)[1:]),
    ),
    convenience(
        "conflict",
        "n waiting times",
        OBSERVATIONS,
        lambda n: (pk.LogNormal(0, sigma=1), pk.ExponentialRate(), shares(n)),
    ),
    convenience(
        "conflict", "a mixture of n", COMPONENTS, lambda n: (mixture(n), pk.Binomial(n=100), 7)
    ),
    convenience(
        "conflict",
        "integrated, n trials",
        OBSERVATIONS,
        lambda n: (integrated(10), pk.Binomial(n=n), n // 2),
    ),
    convenience(
        "conflict",
        "simulated, n draws",
        (100, 10_000),
        lambda _: normal_check(9),
        lambda n: {"statistic": np.max, "draws": n},
    ),
    *methods(
        "Conflict",
        "n observations",
        OBSERVATIONS,
        lambda n: pc.conflict(*normal_check(n)),
        explain=(),
        plot=(),
    ),
    convenience("sensitivity", "n observations", OBSERVATIONS, normal_check),
    convenience(
        "sensitivity", "a mixture of n", COMPONENTS, lambda n: (mixture(n), pk.Binomial(n=100), 7)
    ),
    convenience(
        "sensitivity",
        "a custom model, n observations",
        (10, 1000),
        lambda n: (pk.Normal(0, sd=1), outliers(), noise(n)),
    ),
    *methods(
        "Sensitivity",
        "n observations",
        OBSERVATIONS,
        lambda n: pc.sensitivity(*normal_check(n)),
        explain=(),
        plot=(),
    ),
    convenience("robustify", "a mixture of n", COMPONENTS, lambda n: [mixture(n)]),
    convenience("max_entropy", "n values", POINTS, lambda n: [range(n)], lambda n: {"mean": n / 3}),
    convenience(
        "solve_max_entropy",
        "an interval, n probabilities",
        (1, 10),
        lambda _: [(0, np.inf)],
        lambda n: {"mean": 2, "probabilities": {(i / n, (i + 1) / n): 0.5 / n for i in range(n)}},
    ),
    convenience(
        "max_entropy",
        "relative to a mixture of n",
        (5, 50),
        nothing,
        lambda n: {"base": mixture(n), "mean": 0.4},
    ),
    *methods("MaxEntropy", "n values", (6, 6000), tilted, explain=(), plot=()),
    convenience("widest", "a Beta, 1/n wide", (3, 3000), lambda n: (pk.Beta, 0.1, 0.1 + 1 / n)),
    Call(
        "conjugate_prior",
        "worth n, and the mean",
        OBSERVATIONS,
        lambda n: lambda: natural(n).distribution.mean(),
    ),
    *methods(
        "NaturalConjugate",
        "worth n",
        OBSERVATIONS,
        natural,
        update=[COUNTS],
        log_kernel=[shares(100)],
        log_marginal=(COUNTS, lambda x: -special.gammaln(x + 1)),
        explain=(),
        plot=(),
    ),
    *methods(
        "DirichletProcess",
        "n observations",
        OBSERVATIONS,
        process,
        update=[COUNTS],
        pseudo_counts=[shares(100)],
        mean_cdf=[shares(100)],
        cdf_at=[0],
        quantile=(),
        draw=[0],
        simulate=(np.dot, 200, 0),
        explain=(),
        plot=(),
    ),
    *methods(
        "Quantile",
        "n observations",
        OBSERVATIONS,
        lambda n: process(n).quantile(),
        cdf=[shares(100)],
        ppf=[shares(100)],
        median=(),
        interval=(),
        explain=(),
        plot=(),
    ),
    convenience("bayesian_bootstrap", "n observations", OBSERVATIONS, lambda n: [noise(n)]),
    convenience("newcomb", "the data", ONE, nothing),
]

CALLS = [*SUBJECTIVE, *OBJECTIVE, *EMPIRICAL, *CONVENIENCE]
